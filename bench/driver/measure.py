"""Running the programs: on which library, under what conditions, and how often."""

import os
import re
import statistics
import subprocess
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from rows import Row

SCRIPTS = Path(__file__).resolve().parent.parent / "scripts"
PEER_PROGRAMS = {"libev": "on_ev", "libevent": "on_event", "bare epoll": "on_epoll"}
SYSTEM_PYTHON = "/usr/bin/python3"  # the one that Debian's uvloop is for
TIMEOUT = 120


@dataclass
class Bench:
    libraries: dict[str, Path]
    programs: Path
    node: Path
    folder: Path
    seconds: float

    def prepare(self) -> None:
        """Writes the files that workloads read, and checks that the preload decides the library."""
        (self.folder / "site").mkdir()
        (self.folder / "site/4k.bin").write_bytes(os.urandom(4096))
        with open(self.folder / "data", "wb") as data:
            for _ in range(256):
                data.write(os.urandom(1 << 20))
            os.fsync(data.fileno())
        for library in self.libraries.values():
            check_preload(library, self.programs / "on_uv", self.programs / "file_server", self.node)

    def command(self, row: Row, column: str) -> list[str]:
        if row.program == "file_server":
            return [str(self.programs / "file_server"), "--port", "0", "site"]
        start = {
            "c": [str(self.programs / PEER_PROGRAMS.get(column, "on_uv"))],
            "node": [str(self.node), str(SCRIPTS / "node.mjs")],
            "uvloop": [SYSTEM_PYTHON, str(SCRIPTS / "uvloop_echo.py")],
        }[row.program]
        return [*start, row.workload, str(row.size), str(self.seconds)]

    def once(self, row: Row, column: str) -> float:
        """Nanoseconds for one operation of `row` on a library or a peer."""
        environment = {"PATH": os.defpath}
        if column in self.libraries:
            environment["LD_PRELOAD"] = str(self.libraries[column])
        if row.setting:
            environment[row.setting] = "1"
        with subprocess.Popen(self.command(row, column), cwd=self.folder, env=environment,
                              stdout=subprocess.PIPE, text=True) as process:
            try:
                if row.is_server:
                    assert process.stdout
                    url = process.stdout.readline().split()[-1] + "/4k.bin"
                    if row.program == "node":
                        load(url, row.size)  # lets the compiler warm up
                    return load(url, row.size)
                figures = process.communicate(timeout=TIMEOUT)[0].split()
            finally:
                process.kill()
        if process.returncode != 0:
            raise SystemExit(f"{row.title} failed on {column}")
        return float(figures[row.cpu])

    def medians(self, row: Row, columns: tuple[str, ...], rounds: int) -> dict[str, float]:
        return interleave({column: partial(self.once, row, column) for column in columns}, rounds)


def interleave(runs: Mapping[str, Callable[[], float]], rounds: int) -> dict[str, float]:
    """Makes the runs in an order that is reversed each round. The machine's speed drifts, so each
    is compared with the first in the same round."""
    columns = list(runs)
    samples: dict[str, list[float]] = {column: [] for column in columns}
    for turn in range(rounds):
        for column in columns[:: -1 if turn % 2 else 1]:
            samples[column].append(runs[column]())
    first = [max(sample, 1) for sample in samples[columns[0]]]
    usual = statistics.median(first)
    return {column: usual * statistics.median(a / b for a, b in zip(found, first))
            for column, found in samples.items()}


def check_preload(library: Path, *programs: Path | str) -> None:
    """Checks that the preload decides which library each program runs on."""
    for program in programs:
        environment = {"LD_PRELOAD": str(library), "LD_TRACE_LOADED_OBJECTS": "1"}
        loaded = subprocess.check_output([program], env=environment, text=True)
        if re.findall(r"/\S*libuv\.so\S*", loaded) != [str(library)]:
            raise SystemExit(f"{program} would not run on {library} alone:\n{loaded}")


def load(url: str, connections: int) -> float:
    report = subprocess.check_output(
        ["wrk", "-t1", f"-c{connections}", "-d1s", "--timeout=10s", url], text=True)
    rate = re.search(r"Requests/sec:\s*([\d.]+)", report)
    if not rate or "Socket errors" in report or "Non-2xx" in report:
        raise SystemExit(f"wrk met errors:\n{report}")
    return 1e9 / float(rate[1])


@contextmanager
def one_core() -> Iterator[None]:
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


@contextmanager
def busy_machine() -> Iterator[None]:
    """Keeps a process spinning on each core."""
    with ExitStack() as stack:
        for core in os.sched_getaffinity(0):
            spinner = stack.enter_context(
                subprocess.Popen(["sh", "-c", "ulimit -t 600; while :; do :; done"]))
            stack.callback(spinner.kill)
            os.sched_setaffinity(spinner.pid, {core})
        yield
