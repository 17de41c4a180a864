"""Echo on uvloop, both ends on one loop: `uvloop_echo.py echo CONNECTIONS SECONDS`."""

import asyncio
import importlib
import os
import sys
import time
from typing import cast


class Echo(asyncio.Protocol):
    """Sends back whatever it gets."""

    messages = 0
    transport: asyncio.Transport

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = cast(asyncio.Transport, transport)

    def data_received(self, data: bytes) -> None:
        Echo.messages += 1
        self.transport.write(data)


async def measure(connections: int, seconds: float) -> None:
    loop = asyncio.get_running_loop()
    server = await loop.create_server(Echo, "127.0.0.1", 0)
    address = server.sockets[0].getsockname()
    clients = [await loop.create_connection(Echo, *address) for _ in range(connections)]
    for _, client in clients:
        client.transport.write(bytes(64))
    start, cpu = time.monotonic_ns(), time.process_time_ns()
    await asyncio.sleep(seconds)
    elapsed, used = time.monotonic_ns() - start, time.process_time_ns() - cpu
    print(elapsed / Echo.messages, used / Echo.messages, flush=True)
    os._exit(0)


importlib.import_module("uvloop").install()
asyncio.run(measure(int(sys.argv[2]), float(sys.argv[3])))
