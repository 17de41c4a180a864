"""Measures xuv beside libuv and other loops, and prints Markdown tables of the results."""

import argparse
import resource
import tempfile
from dataclasses import replace
from pathlib import Path

import report
import stalls
from measure import Bench, busy_machine, one_core
from rows import ROWS, SCALED, STALLS, Row

LIBRARIES = ("xuv", "libuv")
PAGE = Path(__file__).resolve().parents[2] / "docs/performance.md"


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("bench/run", description=__doc__)
    parser.add_argument("words", nargs="*", help="run only the rows with one of these in the title")
    parser.add_argument("--rounds", type=int, default=9, help="runs for each median (default 9)")
    parser.add_argument("--seconds", type=float, default=0.2, help="length of a run (default 0.2)")
    parser.add_argument("--quick", action="store_true", help="skip one core and the busy machine")
    parser.add_argument("--stalls", action="store_true", help="run only the table of stalls")
    parser.add_argument("--publish", action="store_true", help="rewrite docs/performance.md")
    for name in (*LIBRARIES, "node", "programs"):
        parser.add_argument(f"--{name}", type=Path, required=True, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.rounds < 1 or not 0 < options.seconds <= 30:
        parser.error("--rounds must be at least 1, and --seconds above 0 and at most 30")
    if options.publish and (options.words or options.quick):
        parser.error("--publish needs the whole table")
    if not chosen(STALLS if options.stalls else ROWS + SCALED + STALLS, options.words):
        parser.error("no row has any of these words in its title")
    return options


def chosen(rows: tuple[Row, ...], words: list[str]) -> list[Row]:
    wanted = [word.strip().lower() for word in words] or [""]
    return [row for row in rows if any(word in row.title.lower() for word in wanted)]


def measure_row(bench: Bench, row: Row, options: argparse.Namespace) -> report.Result:
    rounds = min(options.rounds, 5) if row.is_server else options.rounds
    if row.is_close:
        rounds, bench = rounds * 3, replace(bench, seconds=bench.seconds / 3)
    result = report.Result(row, bench.medians(row, LIBRARIES + row.peers, rounds))
    if row.stressed and not options.quick:
        for name, condition in zip(report.CONDITIONS, (one_core, busy_machine)):
            with condition():
                times = bench.medians(row, LIBRARIES, (rounds + 1) // 2)
            result.stressed[name] = report.ratio_of(times)
    return result


def measure_all(bench: Bench, options: argparse.Namespace) -> None:
    lines: list[str] = []

    def show(text: str) -> None:
        print(text, flush=True)
        lines.append(text)

    show(f"Measured on {report.machine()}.\n\n{report.heading(report.HEAD)}")
    results = []
    for row in chosen(ROWS, options.words):
        results.append(measure_row(bench, row, options))
        show(report.result_line(results[-1]))
    scaled = chosen(SCALED, options.words)
    if scaled:
        show("\n" + report.heading(report.SCALED_HEAD))
    for row in scaled:
        few, many = (bench.medians(replace(row, size=size), LIBRARIES, min(options.rounds, 3))
                     for size in (row.size, row.size * 10))
        show(report.scaled_line(row, few, many))
    if options.publish:
        report.publish(PAGE, "\n".join(lines), results)


def measure_stalls(options: argparse.Namespace) -> None:
    lines = [f"Measured on {report.machine()}.\n"]
    print(lines[0])
    for line in stalls.table(chosen(STALLS, options.words), options.programs.resolve(),
                             options.xuv.absolute(), min(options.rounds, 3)):
        print(line, flush=True)
        lines.append(line)
    if options.publish:
        report.replace_section(PAGE, "stalls", "\n".join(lines))


def main() -> None:
    options = parse_arguments()
    if chosen(STALLS, options.words):
        measure_stalls(options)
        print()
    if options.stalls or not chosen(ROWS + SCALED, options.words):
        return
    most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    libraries = {name: getattr(options, name).absolute() for name in LIBRARIES}
    programs = options.programs.resolve()
    # Beside the programs, because the usual temporary folder may have no disk under it.
    with tempfile.TemporaryDirectory(dir=programs) as folder:
        bench = Bench(libraries, programs, options.node, Path(folder), options.seconds)
        bench.prepare()
        measure_all(bench, options)


main()
