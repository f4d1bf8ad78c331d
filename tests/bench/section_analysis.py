"""The analyses on generated OTF2 traces: against opening, for a new range, and as commands and pictures."""

import os
import tempfile
from pathlib import Path

from measuring import (
    WIDESHOT,
    Command,
    Settings,
    Subject,
    format_time,
    generated_subject,
    in_turns,
    info_command,
    print_heading,
    print_row,
    read_into_page_cache,
    targets,
    timings,
)

SIZES = ["2m-64", "20m-64", "2m-4096", "20m-4096"]
# By their names in bench_queries.cpp.
RANGE_QUERIES = {"breakdown": "Breakdown", "flame": "Flame graph", "matrix": "Matrix", "histogram": "Histogram"}
COMMANDS = ["breakdown", "waits", "waits --by cause", "critical-path", "steps"]
CAUSES = "timeline --show waits,critical-path"
VIEWS = [CAUSES, "summary", "breakdown", "steps", "flame", "histogram", "mountain", "matrix"]


def bench_diagnose(path: Path, runs: int) -> float:
    """Gives the time that opening takes."""
    with tempfile.TemporaryDirectory() as folder:
        commands: dict[str, Command] = {
            "info": info_command(path),
            "diagnose": [WIDESHOT, "diagnose", path, "--no-cache"],
            "report": [WIDESHOT, "report", path, "--no-cache", "-o", Path(folder, "report.html")],
        }
        info, diagnose, report = in_turns(commands, runs).values()
    ratio = report.seconds / diagnose.seconds
    figure = f"{format_time(report.seconds)} = {ratio:.2f}x"
    print_row("report", figure, f"diagnose: {format_time(diagnose.seconds)}", *targets(ratio, 2, 1.5, "x"))
    ratio = diagnose.seconds / info.seconds
    figure = f"{format_time(diagnose.seconds)} = {ratio:.2f}x"
    print_row("diagnose, time", figure, f"info: {format_time(info.seconds)}", *targets(ratio, 3, 1.5, "x"))
    ratio = diagnose.peak_bytes / info.peak_bytes
    figure = f"{diagnose.peak_bytes / 2**20:.0f} MiB = {ratio:.2f}x"
    beside = f"info: {info.peak_bytes / 2**20:.0f} MiB"
    print_row("diagnose, peak memory", figure, beside, *targets(ratio, 1.5, 1.2, "x"))
    return info.seconds


def bench_ranges(subject: Subject, has_messages: bool = True) -> None:
    queries = [name for name in RANGE_QUERIES if has_messages or name != "matrix"]
    for name, (median, p99, worst) in timings("bench_queries", subject, *queries).items():
        beside = f"median {median:.1f} ms; worst {worst:.1f} ms"
        print_row(f"{RANGE_QUERIES[name]} of a range, p99", f"{p99:.1f} ms", beside, *targets(p99, 100, 30, " ms"))


def bench_outputs(path: Path, opening: float, runs: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        commands: dict[str, Command] = {
            name: [WIDESHOT, *name.split(), path, "--no-cache", "-o", Path(folder, "table.csv")] for name in COMMANDS
        }
        for view in VIEWS:
            name = "timeline with causes" if view == CAUSES else view
            picture = Path(folder, "view.png")
            options: Command = ["--no-cache", "--view", *view.split(), "-o", picture]
            commands[f"render {name}"] = [WIDESHOT, "render", path, *options]
        for name, result in in_turns(commands, runs).items():
            figure = f"{format_time(result.seconds)} = {result.seconds / opening:.2f}x"
            print_row(f"Open and {name}", figure, f"info: {format_time(opening)}")


def measure(settings: Settings) -> None:
    subjects = [generated_subject(size, settings.data, ["OTF2"]) for size in settings.sizes or SIZES]
    os.sync()
    for subject in subjects:
        is_large = subject.states > 5_000_000
        print_heading(f"Analyses of {subject.name}: {subject.states:,} states on {subject.lanes:,} lanes")
        read_into_page_cache(subject.any_file())
        opening = bench_diagnose(subject.any_file(), settings.runs or (3 if is_large else 5))
        bench_ranges(subject)
        bench_outputs(subject.any_file(), opening, settings.runs or (1 if is_large else 3))
