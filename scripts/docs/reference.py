#!/usr/bin/env python3
"""Writes docs/api.md from the public headers. With --check, only says whether it is up to date.

Either way it fails if an exported function has no /** comment */ of its own.
"""

import re
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PAGE = ROOT / "docs/api.md"
NO_API = {"uv/errno.h", "uv/layout.h", "uv/unix.h", "uv/win.h"}  # Numbers and private layouts.

# A comment in the first column, then a macro, or a declaration with at most one outer pair of braces.
ENTRY = re.compile(
    r"^/\*\*(?P<comment>(?:(?!\*/).)*)\*/\n"
    r"(?P<code>#define \w+(?:\(\w+\))?|[^#{;]*(?:;|\{.*?^\}[^;]*;))",
    re.DOTALL | re.MULTILINE,
)
FUNCTION = re.compile(r"^UV_EXTERN [^(]*?(\w+)\(")
IDENTIFIER = re.compile(r"`[^`]*`|(\b(?:x?uv|X?UV)_[\w*]*(?:\(\))?)")


def prose(comment: str) -> str:
    text = re.sub(r"^ \* *", "", comment.strip(), flags=re.MULTILINE)
    text = text.replace("@return", "\n*Returns:*").replace("\n\n\n", "\n\n")
    return IDENTIFIER.sub(lambda found: f"`{found[1]}`" if found[1] else found[0], text)


def preamble(source: str) -> str:
    return prose(source[len("/*") : source.index("*/")])


def entry(comment: str, code: str) -> str:
    function = FUNCTION.match(code)
    if function:
        code = code.removeprefix("UV_EXTERN ").replace("\n" + " " * len("UV_EXTERN "), "\n")
    code = re.sub(r"UV__LIBUV_\w+\((.*)\)", lambda found: found[1].replace(", ", ",\n  "), code)
    code = re.sub(r"^ +(UV__\w+|.*\breserved\w*(\[.*\])?;)\n", "", code, flags=re.MULTILINE)
    name = function or re.search(r"\(\*(\w+)\)|^(?:#define|struct|enum) (\w+)|(\w+);$", code)
    name = name or re.search(r"\b(X?UV_[A-Z_]+) =", code)  # An enum may have none.
    title = next(filter(None, name.groups())) if name else "Constants"
    return f"### {title}\n\n```c\n{code}\n```\n\n{prose(comment)}\n"


def generate() -> tuple[str, set[str]]:
    """The page, and the functions that it documents."""
    include = ROOT / "include"
    contents, sections, documented = [], [], set()
    for path in sorted(include.glob("*/*.h")):
        name = path.relative_to(include).as_posix()
        if name in NO_API:
            continue
        source = path.read_text()
        summary = preamble(source).replace("\n", " ").split(". ")[0].rstrip(".")
        contents.append(f"| [{name}](#{re.sub('[/.]', '', name)}) | {summary} |")
        sections.append(f"## {name}\n\n{preamble(source)}\n")
        for found in ENTRY.finditer(source):
            sections.append(entry(found["comment"], found["code"]))
            documented.update(FUNCTION.findall(found["code"]))
    opening = [
        "# API reference\n",
        "<!-- Generated from include/ by scripts/docs/reference.py. Edit the headers. -->\n",
        "Include `<uv.h>` for the headers under `uv/`, or `<xuv.h>` for those under `xuv/` too.",
        "Private fields are left out. These rules hold throughout:\n",
        preamble((include / "uv.h").read_text()).split("\n\n", 1)[1] + "\n",
        "| Header | Topic |\n|---|---|",
    ]
    return "\n".join([*opening, *contents, "", *sections]), documented


def main() -> int:
    page, documented = generate()
    exported = set(re.findall(r"^x?uv_\w+", (ROOT / "test/abi/exports.txt").read_text(), re.M))
    problems = [f"{name} is exported but not documented" for name in sorted(exported - documented)]
    if sys.argv[1:] != ["--check"]:
        PAGE.write_text(page)
    elif not PAGE.exists() or PAGE.read_text() != page:
        problems.append("docs/api.md is stale: run scripts/docs/reference.py")
    print("\n".join(problems) or f"docs/api.md documents all {len(exported)} functions")
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
