"""asyncio on uvloop."""

import asyncio
import os
import shutil
import signal
import socket
import ssl
import subprocess
import unittest
from asyncio import StreamReader, StreamWriter
from asyncio.subprocess import PIPE

import uvloop

HOST = "127.0.0.1"
PAYLOAD = os.urandom(4 << 20)


async def echo(reader: StreamReader, writer: StreamWriter) -> None:
    while data := await reader.read(1 << 16):
        writer.write(data)
        await writer.drain()
    writer.close()


class Inbox(asyncio.DatagramProtocol):
    def __init__(self) -> None:
        self.datagrams: asyncio.Queue[tuple[bytes, object]] = asyncio.Queue()

    def datagram_received(self, data: bytes, addr: object) -> None:
        self.datagrams.put_nowait((data, addr))


class Uvloop(unittest.IsolatedAsyncioTestCase):
    async def asyncSetUp(self) -> None:
        self.loop = asyncio.get_running_loop()
        self.loop.set_debug(False)
        self.assertEqual(type(self.loop).__module__, "uvloop")

    async def expect_echo(self, reader: StreamReader, writer: StreamWriter) -> None:
        writer.write(PAYLOAD)
        self.assertTrue(await reader.readexactly(len(PAYLOAD)) == PAYLOAD)
        writer.close()
        await writer.wait_closed()

    async def test_tcp_streams_echo(self) -> None:
        async with await asyncio.start_server(echo, HOST, 0) as server:
            port = server.sockets[0].getsockname()[1]
            clients = [
                await asyncio.open_connection("localhost", port, family=socket.AF_INET)
                for _ in range(8)
            ]
            await asyncio.gather(*(self.expect_echo(*client) for client in clients))

    async def test_unix_streams_echo_and_half_close(self) -> None:
        async with await asyncio.start_unix_server(echo, "echo.sock"):
            reader, writer = await asyncio.open_unix_connection("echo.sock")
            writer.write(PAYLOAD)
            writer.write_eof()
            self.assertTrue(await reader.read() == PAYLOAD)
            writer.close()

    async def test_tls_echoes(self) -> None:
        subprocess.run(
            "openssl req -x509 -newkey ed25519 -nodes -subj /CN=localhost -keyout key -out cert".split(),
            check=True,
            capture_output=True,
        )
        serving = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        serving.load_cert_chain("cert", "key")
        trusting = ssl.create_default_context(cafile="cert")
        async with await asyncio.start_server(echo, HOST, 0, ssl=serving) as server:
            port = server.sockets[0].getsockname()[1]
            client = asyncio.open_connection(HOST, port, ssl=trusting, server_hostname="localhost")
            await self.expect_echo(*await client)

    async def test_a_pipe_carries_data_to_its_end(self) -> None:
        read_end, write_end = os.pipe()
        reader = StreamReader()
        await self.loop.connect_read_pipe(
            lambda: asyncio.StreamReaderProtocol(reader), open(read_end, "rb")
        )
        writer, _ = await self.loop.connect_write_pipe(asyncio.Protocol, open(write_end, "wb"))
        writer.write(PAYLOAD)
        writer.close()
        self.assertTrue(await reader.read() == PAYLOAD)

    async def test_a_pipe_notices_that_its_reader_has_gone(self) -> None:
        lost = asyncio.Event()

        class Watcher(asyncio.Protocol):
            def connection_lost(self, exc: Exception | None) -> None:
                lost.set()

        read_end, write_end = os.pipe()
        await self.loop.connect_write_pipe(Watcher, open(write_end, "wb"))
        os.close(read_end)
        await asyncio.wait_for(lost.wait(), 30)

    async def test_bare_sockets_are_polled(self) -> None:
        for _ in range(20):  # Each pair reuses the descriptors of the last.
            left, right = socket.socketpair()
            with left, right:
                left.setblocking(False)
                self.loop.call_soon(right.send, b"ready")
                self.assertEqual(await self.loop.sock_recv(left, 16), b"ready")

    async def test_datagrams_arrive_with_their_sender(self) -> None:
        server, inbox = await self.loop.create_datagram_endpoint(Inbox, local_addr=(HOST, 0))
        address = server.get_extra_info("sockname")
        client, _ = await self.loop.create_datagram_endpoint(Inbox, remote_addr=address)
        for size in (1, 1400, 60000):
            client.sendto(PAYLOAD[:size])
            expected = (PAYLOAD[:size], client.get_extra_info("sockname"))
            self.assertEqual(await inbox.datagrams.get(), expected)
        client.close()
        server.close()

    async def test_a_subprocess_filters_and_exits(self) -> None:
        child = await asyncio.create_subprocess_shell("cat; exit 3", stdin=PIPE, stdout=PIPE)
        self.assertTrue((await child.communicate(PAYLOAD))[0] == PAYLOAD)
        self.assertEqual(child.returncode, 3)

    async def test_a_subprocess_can_be_killed(self) -> None:
        child = await asyncio.create_subprocess_exec("sleep", "60")
        child.terminate()
        self.assertEqual(await child.wait(), -signal.SIGTERM)

    async def test_preexec_fn_runs_in_the_child(self) -> None:
        child = await asyncio.create_subprocess_shell(
            "umask", stdout=PIPE, preexec_fn=lambda: os.umask(0o137)
        )
        self.assertEqual((await child.communicate())[0], b"0137\n")

    async def test_a_variable_that_preexec_fn_sets_reaches_the_program(self) -> None:
        child = await asyncio.create_subprocess_shell(
            'echo "$SET_LATE"', stdout=PIPE, preexec_fn=lambda: os.putenv("SET_LATE", "yes")
        )
        self.assertEqual((await child.communicate())[0], b"yes\n")

    async def test_a_failing_preexec_fn_or_a_missing_program_raises(self) -> None:
        with self.assertRaises(subprocess.SubprocessError):
            await asyncio.create_subprocess_exec("true", preexec_fn=lambda: 1 / 0)
        with self.assertRaises(FileNotFoundError):
            await asyncio.create_subprocess_exec("no-such-program")

    async def test_a_watcher_survives_an_overflow_of_the_kernel_s_queue(self) -> None:
        names: asyncio.Queue[bytes] = asyncio.Queue()
        os.mkdir("watched")
        watch = getattr(self.loop, "_monitor_fs")
        watcher = watch("watched", lambda name, _: names.put_nowait(name))
        with open("/proc/sys/fs/inotify/max_queued_events") as limit:
            events = int(limit.read())
        for name in ("a", "b"):
            os.mkdir(f"watched/{name}")
        for index in range(events):  # In turn, or the kernel would merge them.
            os.utime("watched/a" if index % 2 else "watched/b")
        while await names.get() != b"last":
            if names.empty():
                os.makedirs("watched/last", exist_ok=True)
                os.utime("watched/last")
        watcher.cancel()

    async def test_a_signal_reaches_its_handler(self) -> None:
        arrived = asyncio.Event()
        self.loop.add_signal_handler(signal.SIGUSR1, arrived.set)
        await asyncio.to_thread(os.kill, os.getpid(), signal.SIGUSR1)
        await asyncio.wait_for(arrived.wait(), 30)


shutil.copyfile("/proc/self/maps", "python.maps")
uvloop.install()
unittest.main(verbosity=2)
