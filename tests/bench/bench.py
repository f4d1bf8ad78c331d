#!/usr/bin/env python3
"""Measures Wideshot beside its baselines, as docs/benchmarks.md describes, and prints Markdown tables."""

import argparse
import importlib
import os
import resource
import sys
import tempfile
from pathlib import Path

from measuring import (
    ROOT,
    SUFFIXES,
    WIDESHOT,
    BenchError,
    Command,
    Result,
    Settings,
    Subject,
    bench_frames,
    format_time,
    generated_subject,
    given_subject,
    in_turns,
    info_command,
    print_heading,
    print_row,
    read_into_page_cache,
    targets,
)
from opening import bench_open, bench_queries

SIZES = ["2m-64", "20m-64", "2m-10000", "demo"]
PARTS = ["open", "frames", "queries", "export"]
# A file section_NAME.py with a function measure(settings: Settings) is a further part, with inputs of its own.
SECTIONS = sorted(path.stem.removeprefix("section_") for path in Path(__file__).parent.glob("section_*.py"))


def bench_export(subject: Subject, runs: int) -> None:
    path = subject.any_file()
    read_into_page_cache(path)
    with tempfile.TemporaryDirectory() as folder:
        outputs = {
            "render to PNG": ["render", "timeline.png"],
            "render to SVG": ["render", "timeline.svg"],
            "render to PDF": ["render", "timeline.pdf"],
            "profile --by lane to CSV": ["profile", "profile.csv", "--by", "lane"],
            "events --limit 1000000 to CSV": ["events", "events.csv", "--limit", "1000000"],
        }
        commands: dict[str, Command] = {
            name: [WIDESHOT, command, path, "--no-cache", "-o", Path(folder, file), *options]
            for name, (command, file, *options) in outputs.items()
        }
        results = in_turns(commands | {"info": info_command(path)}, runs)
        for name, (_, file, *_) in outputs.items():
            figure = f"{format_time(results[name].seconds)}; {Path(folder, file).stat().st_size / 1e6:.2f} MB"
            print_row(f"Open and {name}", figure, f"open alone: {format_time(results['info'].seconds)}")


def print_memory(opened: list[tuple[Subject, dict[str, Result]]]) -> None:
    """What the largest generated run needs beyond the smallest with as many lanes."""
    for lanes in sorted({subject.lanes for subject, _ in opened}):
        alike = sorted((pair for pair in opened if pair[0].lanes == lanes), key=lambda pair: pair[0].states)
        (small, low), (large, high) = alike[0], alike[-1]
        if large.states == small.states:
            continue
        print_heading(f"Peak resident memory per further state, from {small.name} to {large.name}")
        for kind in low:
            each = (high[kind].peak_bytes - low[kind].peak_bytes) / (large.states - small.states)
            peaks = f"{low[kind].peak_bytes / 2**20:.0f} MiB to {high[kind].peak_bytes / 2**20:.0f} MiB"
            print_row(kind, f"{each:.1f} bytes", peaks, *targets(each, 40, 24, " B"))


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="./dev bench", description=__doc__, epilog="example: ./dev bench --size 2m-64 --part open --format otf2"
    )
    parser.add_argument("paths", nargs="*", type=Path, metavar="PATH", help="traces to measure in place of the sizes")
    parser.add_argument("--size", action="append", help=f"STATES-LANES or demo; default: {', '.join(SIZES)}")
    parser.add_argument("--part", action="append", choices=PARTS + SECTIONS, help="default: all; open has memory too")
    parser.add_argument("--format", action="append", choices=[suffix[1:] for suffix in SUFFIXES.values()])
    parser.add_argument("--runs", type=int, help="of each command; default: 5, or 3 above 5 million states")
    parser.add_argument("--data", type=Path, default=ROOT / "build/bench-data", help="where generated traces are kept")
    return parser.parse_args()


def bench_subjects(arguments: argparse.Namespace, parts: list[str]) -> None:
    formats = [name for name, suffix in SUFFIXES.items() if not arguments.format or suffix[1:] in arguments.format]
    subjects = [
        given_subject(size, ROOT / "resources/demo/fire.wsrec")
        if size == "demo"
        else generated_subject(size, arguments.data, formats)
        for size in arguments.size or ([] if arguments.paths else SIZES)
    ]
    subjects += [given_subject(str(path), path) for path in arguments.paths]
    os.sync()  # or writing the new files to disk would compete with the first measurements

    opened = []
    for subject in subjects:
        runs = max(1, arguments.runs or (3 if subject.states > 5_000_000 else 5))
        print_heading(f"{subject.name}: {subject.states:,} states on {subject.lanes:,} lanes")
        if "open" in parts:
            opened.append((subject, bench_open(subject, runs)))
        if "frames" in parts:
            bench_frames(subject)
        if "queries" in parts:
            bench_queries(subject)
        if "export" in parts:
            bench_export(subject, min(runs, 3))
    print_memory([pair for pair in opened if pair[0].is_generated])


def main() -> None:
    arguments = parse_arguments()
    parts = arguments.part or (PARTS if arguments.paths or arguments.size or arguments.format else PARTS + SECTIONS)
    # otf2-print keeps a file open for every lane.
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    if set(parts) & set(PARTS):
        bench_subjects(arguments, parts)
    for name in (name for name in SECTIONS if name in parts):
        arguments.data.mkdir(parents=True, exist_ok=True)
        settings = Settings(arguments.data, arguments.runs, arguments.size or [])
        importlib.import_module(f"section_{name}").measure(settings)


if __name__ == "__main__":
    try:
        main()
    except (BenchError, OSError) as error:
        sys.exit(f"bench: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
