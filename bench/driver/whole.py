"""Runs whole programs on xuv and on libuv, and prints a Markdown table of the ratios."""

import argparse
import statistics
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import report
from jobs import JOBS, NODE, Inputs, Job
from measure import busy_machine, interleave, one_core

ROOT = Path(__file__).resolve().parents[2]
LIBRARIES = ("xuv", "libuv")
CONDITIONS: dict[str, Callable[[], AbstractContextManager[None]]] = {
    "idle": nullcontext, "one": one_core, "busy": busy_machine}
TITLES = dict(zip(CONDITIONS, ("Ratio", *report.CONDITIONS)))
TIE = 1.1


@dataclass
class Result:
    job: Job
    times: dict[str, float]  # under the first condition
    ratios: list[float]  # under each


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("bench/run --whole", description=__doc__)
    parser.add_argument("words", nargs="*", help="run only the jobs with one of these in the title")
    parser.add_argument("--rounds", type=int, default=5, help="runs for each median (default 5)")
    parser.add_argument("--on", action="append", choices=list(CONDITIONS),
                        help="only on the idle machine, on one core, or on a busy machine")
    parser.add_argument("--scratch", type=Path, default=Path("/dev/shm"),
                        help="where the jobs write (default /dev/shm)")
    parser.add_argument("--publish", action="store_true",
                        help="rewrite the figures in docs/performance.md and README.md")
    for name in (*LIBRARIES, "node", "packages"):
        parser.add_argument(f"--{name}", type=Path, required=True, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.rounds < 1 or not options.scratch.is_dir():
        parser.error("--rounds must be at least 1, and --scratch a folder")
    if options.publish and (options.words or options.on):
        parser.error("--publish needs the whole table")
    options.on = options.on or list(CONDITIONS)
    words = [word.strip().lower() for word in options.words] or [""]
    options.jobs = [job for job in JOBS if any(word in job.title.lower() for word in words)]
    if not options.jobs:
        parser.error("no job has any of these words in its title")
    return options


def measure(job: Job, inputs: Inputs, options: argparse.Namespace) -> Result:
    runs = {name: partial(job.once, inputs, getattr(options, name).absolute(),
                          options.scratch.absolute()) for name in LIBRARIES}
    rounds = options.rounds * (3 if job.is_close else 1)
    found: list[dict[str, float]] = []
    for condition in options.on:
        with CONDITIONS[condition]():
            found.append(interleave(runs, (rounds + 1) // 2 if found else rounds))
    return Result(job, found[0], [report.ratio_of(times) for times in found])


def mean_line(results: list[Result]) -> str:
    means = map(statistics.geometric_mean, zip(*(result.ratios for result in results)))
    return report.line([f"**Geometric mean of the {len(results)} {NODE} jobs**", "", "",
                        *(f"**{report.factor(mean)}**" for mean in means)])


def summary(results: list[Result]) -> str:
    """The rows that the README starts with."""
    node = [result.ratios[0] for result in results if result.job.host == NODE]
    rows = {f"{len(node)} {NODE} jobs, geometric mean":
            f"**{report.factor(statistics.geometric_mean(node))}**",
            f"Their range, with {sum(1 / TIE < each < TIE for each in node)} ties":
            f"{report.factor(min(node))} to {report.factor(max(node))}"}
    rows |= {result.job.title: report.factor(result.ratios[0])
             for result in results if result.job.host != NODE}
    return "\n".join([report.heading(["Whole programs", "Ratio"]),
                      *(report.line(list(row)) for row in rows.items())])


def main() -> None:
    options = parse_arguments()
    inputs = Inputs(options.node, options.packages)
    for name in LIBRARIES:
        inputs.check_preload(getattr(options, name).absolute())
    lines: list[str] = []

    def show(text: str) -> None:
        print(text, flush=True)
        lines.append(text)

    show(f"Measured on {report.machine()}.\n")
    show(report.heading(["Job", *LIBRARIES, *(TITLES[name] for name in options.on)]))
    results = []
    for job in options.jobs:
        result = measure(job, inputs, options)
        results.append(result)
        show(report.line([job.title, *(report.duration(result.times[name]) for name in LIBRARIES),
                          *map(report.factor, result.ratios)]))
    if of_node := [result for result in results if result.job.host == NODE]:
        show(mean_line(of_node))
    if options.publish:
        report.replace_section(ROOT / "docs/performance.md", "whole programs",
                               "\n".join(lines) + "\n")
        report.replace_section(ROOT / "README.md", "whole programs", f"\n{summary(results)}\n")


main()
