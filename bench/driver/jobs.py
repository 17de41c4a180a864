"""Whole programs: how each is run on a library, and how its result is checked."""

import gzip
import os
import re
import shutil
import socket
import stat
import subprocess
import tarfile
import tempfile
import time
import urllib.request
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from measure import SYSTEM_PYTHON, TIMEOUT, check_preload, load

SCRIPTS = Path(__file__).resolve().parent.parent / "whole"
SERVED = "lodash-es/debounce.js"
HOSTS = 5000


def expect(found: object, wanted: object) -> None:
    if found != wanted:
        raise SystemExit(f"a job gave {found!r:.500} in place of {wanted!r:.500}")


def files_in(tree: Path) -> dict[str, int]:
    """The size of each regular file, by its path within the tree."""
    return {os.path.join(folder, name)[len(str(tree)) + 1:]: status.st_size
            for folder, _, names in os.walk(tree) for name in names
            if stat.S_ISREG((status := os.lstat(os.path.join(folder, name))).st_mode)}


@dataclass
class Inputs:
    """What bench/run has installed: `packages` has a node_modules, its archive and npm's cache."""

    node: Path
    packages: Path

    def check_preload(self, library: Path) -> None:
        check_preload(library, self.node, *(shutil.which(name) or name for name in ("nvim", "named")))

    @property
    def tree(self) -> Path:
        return self.packages / "node_modules"

    @cached_property
    def files(self) -> dict[str, int]:
        return files_in(self.tree)

    @cached_property
    def totals(self) -> str:
        return f"{len(self.files)} {sum(self.files.values())}"

    @cached_property
    def files_with_functions(self) -> int:
        return sum(b"function" in (self.tree / name).read_bytes() for name in self.files)


@dataclass
class Run:
    """One run of a job, in the empty folder `output`. It leaves its figure in `ns`."""

    inputs: Inputs
    library: Path
    output: Path
    ns: float = 0

    @contextmanager
    def start(self, *command: str | Path,
              stderr: int | None = None) -> Iterator[subprocess.Popen[str]]:
        environment = {"PATH": os.environ["PATH"], "HOME": str(self.output),
                       "TREE": str(self.inputs.tree), "LD_PRELOAD": str(self.library)}
        with subprocess.Popen(command, cwd=self.output, env=environment, text=True,
                              stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                              stderr=stderr) as process:
            try:
                yield process
            finally:
                process.kill()

    def time(self, *command: str | Path) -> str:
        """Times a process from its start to its exit, and gives what it printed."""
        began = time.monotonic_ns()
        with self.start(*command) as process:
            printed = process.communicate(timeout=TIMEOUT)[0]
            self.ns = time.monotonic_ns() - began
        expect(process.returncode, 0)
        return printed.strip()

    def serve(self, *command: str | Path, warm_up: bool = False) -> None:
        """Times the requests that a server for the tree answers."""
        with self.start(*command) as server:
            assert server.stdout
            url = f"http://127.0.0.1:{server.stdout.readline().split()[-1]}/{SERVED}"
            for _ in range(1 + warm_up):
                self.ns = load(url, 50)
            with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url) as reply:
                expect(reply.read(), (self.inputs.tree / SERVED).read_bytes())

    def node(self, job: str) -> list[str | Path]:
        return [self.inputs.node, SCRIPTS / "jobs.cjs", job, self.inputs.tree,
                self.inputs.packages / "tree.tgz", self.output]

    def expect_tree(self) -> None:
        expect(files_in(self.output / "node_modules"), self.inputs.files)


def glob(run: Run) -> None:
    expect(run.time(*run.node("glob")), run.inputs.totals)


def extract(run: Run) -> None:
    run.time(*run.node("extract"))
    run.expect_tree()


def pack(run: Run) -> None:
    run.time(*run.node("pack"))
    with tarfile.open(run.output / "tree.tar") as archive:
        expect({entry.name.split("/", 1)[1]: entry.size for entry in archive if entry.isfile()},
               run.inputs.files)


def copy(run: Run) -> None:
    run.time(*run.node("copy"))
    run.expect_tree()


def webpack(run: Run) -> None:
    expect(run.time(*run.node("webpack")), "false 6")


def append(run: Run) -> None:
    run.time(*run.node("append"))
    expect((run.output / "log").read_text(), "".join(f"line {n}\n" for n in range(20_000)))


def search(run: Run) -> None:
    expect(run.time(*run.node("search")), str(run.inputs.files_with_functions))


def compress(run: Run) -> None:
    run.time(*run.node("compress"))
    for source in run.inputs.tree.glob("lodash-es/*.js"):
        expect(gzip.decompress((run.output / f"{source.name}.gz").read_bytes()),
               source.read_bytes())


def commands(run: Run) -> None:
    sizes = (source.stat().st_size for source in run.inputs.tree.glob("lodash-es/_*.js"))
    expect(run.time(*run.node("commands")), str(sum(sizes)))


def npm_ci(run: Run) -> None:
    node, packages = run.inputs.node, run.inputs.packages
    for name in ("package.json", "package-lock.json"):
        (run.output / name).write_bytes((packages / name).read_bytes())
    run.time(node, node.with_name("npm"), "ci", "--offline", "--ignore-scripts", "--no-audit",
             "--no-fund", "--no-update-notifier", "--logs-max=0", "--cache", packages / "cache")
    expect(files_in(run.output / "node_modules").keys(), run.inputs.files.keys())


def express(run: Run) -> None:
    run.serve(*run.node("express"), warm_up=True)


def neovim(run: Run) -> None:
    printed = run.time("nvim", "--headless", "--clean", "-n", "-S", SCRIPTS / "index.lua")
    expect(printed, run.inputs.totals)


def uvloop(run: Run) -> None:
    run.serve(SYSTEM_PYTHON, SCRIPTS / "uvloop_server.py", run.inputs.tree)


def bind(run: Run) -> None:
    with socket.create_server(("127.0.0.1", 0)) as unused:
        port = unused.getsockname()[1]
    (run.output / "named.conf").write_text(
        f'options {{ directory "."; pid-file none; session-keyfile none; recursion no; notify no;'
        f' dnssec-validation no; listen-on port {port} {{ 127.0.0.1; }}; listen-on-v6 {{ none; }};'
        ' }; controls { }; zone "xuv.test" { type primary; file "zone"; };')
    (run.output / "zone").write_text("@ 60 SOA ns root 1 60 60 60 60\n@ NS ns\nns A 127.0.0.1\n" +
                                     "".join(f"host{n} TXT {n}\n" for n in range(HOSTS)))
    (run.output / "queries").write_text("".join(f"host{n}.xuv.test TXT\n" for n in range(HOSTS)))
    with run.start("named", "-g", "-c", "named.conf", stderr=subprocess.STDOUT) as server:
        assert server.stdout
        expect(any(line.endswith(" running\n") for line in server.stdout), True)
        report = subprocess.check_output(
            ["dnsperf", "-s", "127.0.0.1", "-p", str(port), "-c", "8", "-q", "50", "-n", "10",
             "-d", "queries"], cwd=run.output, text=True)
    expect(re.findall(r"Response codes: +(.*)", report), [f"NOERROR {10 * HOSTS} (100.00%)"])
    run.ns = 1e9 / float(re.findall(r"Queries per second: +([\d.]+)", report)[0])


@dataclass(frozen=True)
class Job:
    host: str
    work: str
    perform: Callable[[Run], None]
    is_close: bool = False  # noise could decide it, so it gets three times the rounds

    @property
    def title(self) -> str:
        return f"{self.host}: {self.work}"

    def once(self, inputs: Inputs, library: Path, scratch: Path) -> float:
        with tempfile.TemporaryDirectory(dir=scratch) as output:
            run = Run(inputs, library, Path(output))
            self.perform(run)
        return run.ns


NODE = "Node.js"
JOBS = (
    Job(NODE, "`fast-glob` lists the tree, with stats", glob, is_close=True),
    Job(NODE, "`tar` extracts the tree", extract),
    Job(NODE, "`tar` packs the tree", pack),
    Job(NODE, "`fs.promises.cp` copies the tree", copy, is_close=True),
    Job(NODE, "`npm ci` installs the tree from its cache", npm_ci),
    Job(NODE, "`webpack` bundles `lodash-es`", webpack, is_close=True),
    Job(NODE, "search the tree, a file at a time", search),
    Job(NODE, "gzip 640 files through streams, 8 at a time", compress, is_close=True),
    Job(NODE, "run 300 commands, 4 at a time", commands),
    Job(NODE, "20,000 awaited appends to a log", append),
    Job(NODE, "`express.static` under `wrk`, a request", express),
    Job("Neovim", "a Lua plug-in reads the tree", neovim),
    Job("uvloop", "an HTTP server under `wrk`, a request", uvloop, is_close=True),
    Job("BIND", "`named` under `dnsperf`, a query", bind, is_close=True),
)
