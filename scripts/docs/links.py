#!/usr/bin/env python3
"""links.py PAGE...: checks that each local link in the Markdown pages leads to a file or heading."""

import re
import sys
from pathlib import Path


def without_blocks(page: Path) -> str:
    return re.sub(r"^ *```.*?^ *```", "", page.read_text(), flags=re.DOTALL | re.MULTILINE)


def anchors(page: Path) -> set[str]:
    """As GitHub makes them."""
    headings = re.findall(r"^#+ (.*)", without_blocks(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def leads_somewhere(page: Path, link: str) -> bool:
    file, _, anchor = link.partition("#")
    target = page.parent / file if file else page
    return target.exists() and (not anchor or target.suffix != ".md" or anchor in anchors(target))


def main() -> int:
    links = [
        (page, link)
        for page in map(Path, sys.argv[1:])
        for link in re.findall(r"\]\(([^) ]+)", re.sub(r"`[^`]*`", "", without_blocks(page)))
        if not re.match(r"\w+:", link)
    ]
    broken = [f"{page}: broken link {link}" for page, link in links if not leads_somewhere(page, link)]
    print("\n".join(broken) or f"All {len(links)} local links lead somewhere")
    return 1 if broken else 0


if __name__ == "__main__":
    sys.exit(main())
