"""An HTTP server on asyncio's streams and uvloop, which serves the files in a folder."""

import asyncio
import contextlib
import importlib
import sys
from pathlib import Path


async def answer(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    with contextlib.suppress(asyncio.IncompleteReadError, ConnectionError):
        while True:
            request = await reader.readuntil(b"\r\n\r\n")
            body = Path(sys.argv[1] + request.split()[1].decode()).read_bytes()
            writer.write(b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%b" % (len(body), body))
            await writer.drain()
    writer.close()


async def serve() -> None:
    server = await asyncio.start_server(answer, "127.0.0.1", 0)
    print("Listening on port", server.sockets[0].getsockname()[1], flush=True)
    await server.serve_forever()


importlib.import_module("uvloop").install()
asyncio.run(serve())
