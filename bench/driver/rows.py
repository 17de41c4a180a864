"""What is measured, and the ratio that each row is held to."""

from dataclasses import dataclass

TIMER_PEERS = ("libev", "libevent")
ALL_PEERS = (*TIMER_PEERS, "bare epoll")


@dataclass(frozen=True)
class Row:
    """One workload. Its figure is a time, so lower is better and the ratio is libuv's to xuv's."""

    title: str
    workload: str
    size: int = 1
    target: float | None = 1.0
    program: str = "c"  # or "node", "uvloop", "file_server"
    cpu: bool = False  # the figure is CPU time, not elapsed time
    peers: tuple[str, ...] = ()
    setting: str = ""  # an environment variable that is set to 1
    stressed: bool = True  # also measured on one core and on a busy machine

    @property
    def is_server(self) -> bool:
        return self.workload == "http"

    @property
    def is_close(self) -> bool:
        """Whether noise could decide the row, so that it gets more and shorter runs."""
        return self.program == "c" and self.target is not None and self.target < 1.1


ROWS = (
    Row("Restart one of 100,000 timers, each in turn", "timer_turns", 100_000, 10,
        peers=TIMER_PEERS),
    Row("Restart one of 100,000 timers, at random", "timer_restart", 100_000, 10,
        peers=TIMER_PEERS),
    Row("The same, to a random deadline", "timer_shuffle", 100_000, peers=TIMER_PEERS),
    Row("Start and fire 300,000 timers, CPU", "timer_fire", 300_000, 4, cpu=True, peers=TIMER_PEERS),
    Row("Empty iteration with a listener", "empty_iteration", 1, 1.05, peers=ALL_PEERS),
    Row("One async among 10,000 handles", "async_one", 10_000, 100),
    Row("Pool round trip, 1 at a time", "pool", 1, 4),
    Row("Pool round trip, 1 at a time, CPU", "pool", 1, None, cpu=True, stressed=False),
    Row("Pool round trip, 32 at a time", "pool", 32, 2),
    Row("Cached 4 KiB read", "cached_read", 1, 10),
    Row("Cached stat", "cached_stat", 1, 3),
    Row("Spawn from a 512 MiB parent", "spawn", 512, 20),
    Row("TCP echo, 100 connections, server CPU", "echo", 100, 1.08, cpu=True, peers=ALL_PEERS),
    Row("File server, 4 KiB, 10 connections", "http", 10, 2, "file_server"),
    Row("File server, 4 KiB, 100 connections", "http", 100, 2, "file_server"),
    Row("File server, 4 KiB, 1,000 connections", "http", 1000, 2, "file_server"),
    Row("Node.js fs.promises.stat", "stat", 1, 2.5, "node"),
    Row("Node.js fs.promises.readFile, 4 KiB", "read_file", 1, 1.5, "node"),
    Row("Node.js execFile", "exec_file", 1, 2, "node"),
    Row("Node.js deflate of a short string", "deflate", 1, 1.1, "node"),
    Row("16 small writes, corked on xuv", "small_writes", 16, 8),
    Row("Bulk TCP, 64 KiB", "bulk_tcp"),
    Row("Bulk pipe, 64 KiB", "bulk_pipe"),
    Row("Accept and close, server CPU", "accepts", cpu=True, peers=ALL_PEERS),
    Row("UDP datagram, bursts of 32", "datagrams", 32),
    Row("UDP at 1,200 bytes, bursts of 50, in runs on xuv, CPU", "packets", 50, 6, cpu=True),
    Row("Async ping-pong between threads", "async_ping_pong"),
    Row("Uncached 4 KiB read", "uncached_read"),
    Row("Node.js HTTP server, 100 connections", "http", 100, 1, "node"),
    Row("uvloop echo, 100 connections", "echo", 100, 1, "uvloop"),
    Row("Direct read, depth 64", "direct_read", 64, None, stressed=False),
    Row("Direct read, depth 64, io_uring", "direct_read", 64, None, setting="XUV_IO_URING",
        stressed=False),
    Row("TCP echo on io_uring, server CPU", "echo", 100, 1.3, cpu=True, peers=("bare epoll",),
        setting="XUV_IO_URING", stressed=False),
    Row("Accept and close on io_uring, server CPU", "accepts", cpu=True, peers=("bare epoll",),
        setting="XUV_IO_URING", stressed=False),
    Row("Bulk TCP on io_uring, 64 KiB", "bulk_tcp", setting="XUV_IO_URING", stressed=False),
    Row("File server on io_uring, 100 connections", "http", 100, None, "file_server",
        setting="XUV_IO_URING", stressed=False),
    Row("Node.js HTTP server on io_uring, 100 connections", "http", 100, 1, "node",
        setting="XUV_IO_URING", stressed=False),
    Row("A pool job each ms, CPU", "pool_paced", 1, 1 / 1.2, cpu=True, stressed=False),
    Row("10,000 idle connections, CPU in 1 s", "idle", 10_000, None, cpu=True, stressed=False),
    Row("100 µs timer, median lateness", "timer_precise", 100, None, stressed=False),
    Row("1 ms timer in a flood of reads, p99 lateness", "flood_lateness", 256, None,
        stressed=False),
)

# Each is measured at its size and at ten times that.
SCALED = (
    Row("Restart a timer", "timer_restart", 1000),
    Row("One async", "async_one", 1000),
    Row("One ready watcher", "poll_one", 1000),
    Row("One signal", "signal_one", 1000),
    Row("One child's exit, CPU", "child_exits", 200, cpu=True),
)

# Jobs that could hold the loop. They run on xuv only, also at their size and at ten times that.
STALLS = (
    Row("A recursive watch starts", "watch_start", 50_000),
    Row("The top folder in that watch is renamed 100 times", "watch_rename", 50_000),
    Row("That watch stops", "watch_stop", 50_000),
    Row("A thread posts tasks as fast as it can", "post_flood", 1_000_000),
    Row("Queued writes are cancelled, newest first", "write_cancel", 100_000),
)
