"""The table of jobs that could hold the loop, each at two sizes."""

import statistics
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

import report
from measure import TIMEOUT
from rows import Row

HEAD = ["Job", "Size", "Longest wait, CPU", "Longest wait, elapsed", "Whole job"]
WATCH_LIMIT = Path("/proc/sys/fs/inotify/max_user_watches")


def sizes_of(row: Row) -> list[int]:
    """A watch can have no more folders than the system allows a user; a few are left over."""
    sizes = {row.size, row.size * 10}
    if row.workload.startswith("watch_"):
        most = (int(WATCH_LIMIT.read_text()) - 2000) // 5000 * 5000
        sizes = {min(size, most) for size in sizes}
    return sorted(sizes)


def measure(command: list[str], library: Path, folder: str, rounds: int) -> list[str]:
    try:
        runs = [subprocess.check_output(command, cwd=folder, env={"LD_PRELOAD": str(library)},
                                        timeout=TIMEOUT).split() for _ in range(rounds)]
    except subprocess.TimeoutExpired:
        return ["", "", f"over {TIMEOUT} s"]
    elapsed, cpu, whole = (statistics.median(map(float, column)) for column in zip(*runs))
    return [report.duration(figure) for figure in (cpu, elapsed, whole)]


def table(rows: list[Row], programs: Path, library: Path, rounds: int) -> Iterator[str]:
    yield report.heading(HEAD)
    # In memory, since a disk can take minutes to make and remove so many folders.
    with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
        for row in rows:
            for size in sizes_of(row):
                command = [str(programs / "on_uv"), row.workload, str(size), "0"]
                figures = measure(command, library, folder, rounds)
                yield report.line([row.title, f"{size:,}", *figures])
