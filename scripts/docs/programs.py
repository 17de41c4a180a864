#!/usr/bin/env python3
"""programs.py LIBRARY PAGE...: builds and runs each C block of the pages that has a main().

It must compile without warnings and exit with 0. If a `text` block follows, at most one line of
prose later, it must print just that. After a line "<!-- compile only -->" it is not run.
"""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

INCLUDE = Path(__file__).resolve().parents[2] / "include"
FLAGS = ["-std=gnu11", "-Wall", "-Wextra", "-Wno-unused-parameter", "-Werror", f"-I{INCLUDE}"]
BLOCK = re.compile(
    r"(?P<compile_only><!-- compile only -->\n+)?^```c\n(?P<code>.*?)^```\n"
    r"(?:\n(?:[^\n`][^\n]*\n\n)?```text\n(?P<output>.*?)^```)?",
    re.DOTALL | re.MULTILINE,
)


def problem_with(block: re.Match[str], library: Path) -> str:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "program.c").write_text(block["code"])
        link = [str(library), f"-Wl,-rpath,{library.parent}"]
        command = [os.environ.get("CC", "cc"), *FLAGS, "-o", "program", "program.c", *link]
        if subprocess.run(command, cwd=folder, check=False).returncode != 0:
            return "does not compile"
        if block["compile_only"]:
            return ""
        try:
            output = subprocess.check_output(
                "./program", cwd=folder, stdin=subprocess.DEVNULL, text=True, timeout=30
            )
        except subprocess.SubprocessError as error:
            return str(error)
    return "" if block["output"] in (None, output) else f"prints this instead:\n{output}"


def main() -> int:
    library = Path(sys.argv[1]).resolve()
    failed = False
    for page in sys.argv[2:]:
        text = Path(page).read_text()
        for block in BLOCK.finditer(text):
            if not re.search(r"^int main\(", block["code"], re.MULTILINE):
                continue
            line = text.count("\n", 0, block.start("code"))
            problem = problem_with(block, library)
            print(f"{page}:{line}: {problem or 'passed'}", flush=True)
            failed |= bool(problem)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
