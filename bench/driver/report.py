"""The results as Markdown tables and as a chart."""

import math
import os
import platform
import re
from dataclasses import dataclass, field
from html import escape
from pathlib import Path

from rows import ALL_PEERS, Row

CONDITIONS = ("one core", "busy machine")

HEAD = ["Workload", "xuv", "libuv", "Ratio", "Target", *CONDITIONS, *ALL_PEERS]
SCALED_HEAD = ["Operation", "Among", "xuv", "xuv, ten times as many", "libuv",
               "libuv, ten times as many"]


@dataclass
class Result:
    row: Row
    times: dict[str, float]
    stressed: dict[str, float] = field(default_factory=dict)

    @property
    def ratio(self) -> float:
        return ratio_of(self.times)


def ratio_of(times: dict[str, float]) -> float:
    return times["libuv"] / max(times["xuv"], 1)


def digits(value: float) -> str:
    return f"{value:.0f}" if value >= 100 else f"{value:.1f}" if value >= 10 else f"{value:.2f}"


def duration(ns: float | None) -> str:
    if ns is None:
        return ""
    scale, unit = (1e6, "ms") if ns >= 1e6 else (1e3, "µs") if ns >= 1e3 else (1, "ns")
    return f"{digits(ns / scale)} {unit}"


def factor(ratio: float | None) -> str:
    return "" if ratio is None else f"{digits(ratio)}×"


def line(cells: list[str]) -> str:
    return "| " + " | ".join(cells) + " |"


def heading(cells: list[str]) -> str:
    return line(cells) + "\n|---|" + "--:|" * (len(cells) - 1)


def result_line(result: Result) -> str:
    row, times = result.row, result.times
    target = "" if row.target is None else f"{row.target:.3g}×"
    if row.target is not None and round(result.ratio, 2) < round(row.target, 2):
        target += " **missed**"
    return line([row.title, duration(times["xuv"]), duration(times["libuv"]), factor(result.ratio),
                 target, *(factor(result.stressed.get(name)) for name in CONDITIONS),
                 *(duration(times.get(peer)) for peer in ALL_PEERS)])


def scaled_line(row: Row, few: dict[str, float], many: dict[str, float]) -> str:
    times = (duration(size[library]) for library in ("xuv", "libuv") for size in (few, many))
    return line([row.title, f"{row.size:,}", *times])


def machine() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    kernel = platform.release().split("-")[0]
    return (f"{len(os.sched_getaffinity(0))} cores of {model[1] if model else platform.machine()}, "
            f"Linux {kernel}, {' '.join(platform.libc_ver())}")


def chart(results: list[Result]) -> str:
    """A bar for each ratio, on a logarithmic axis that starts from libuv's own speed."""
    step, axis, decade, top = 22, 370, 130, 52
    height = top + step * len(results) + 10
    parts = [f'<svg xmlns="http://www.w3.org/2000/svg" width="820" height="{height}" '
             'font-family="sans-serif" font-size="13">',
             '<rect width="100%" height="100%" fill="#fff"/>',
             '<text x="10" y="20" font-weight="bold">How many times as fast as libuv 1.52.1</text>']
    for power in range(4):
        x = axis + power * decade
        parts.append(f'<path d="M{x} {top - 6}V{height - 6}" stroke="#ccc"/>'
                     f'<text x="{x}" y="{top - 12}" text-anchor="middle">{10**power}×</text>')
    for index, result in enumerate(sorted(results, key=lambda each: -each.ratio)):
        y = top + index * step
        width = math.log10(result.ratio) * decade
        parts.append(
            f'<text x="{axis - 50}" y="{y + 13}" text-anchor="end">{escape(result.row.title)}</text>'
            f'<rect x="{axis + min(width, 0):.0f}" y="{y}" width="{max(abs(width), 1):.0f}" '
            f'height="16" fill="{"#2b6cb0" if width >= 0 else "#c53030"}"/>'
            f'<text x="{axis + max(width, 0) + 6:.0f}" y="{y + 13}">{factor(result.ratio)}</text>')
    return "\n".join(parts) + "\n</svg>\n"


def replace_section(page: Path, name: str, text: str) -> None:
    """Replaces what stands between two of the page's markers."""
    start, end = f"<!-- {name} -->", f"<!-- end of {name} -->"
    before, rest = page.read_text().split(start)
    page.write_text(f"{before}{start}\n{text}\n{end}{rest.split(end)[1]}")


def publish(page: Path, tables: str, results: list[Result]) -> None:
    """Replaces the page's results, and the chart beside the page."""
    replace_section(page, "results", tables)
    page.with_suffix(".svg").write_text(chart([each for each in results if each.row.stressed]))
