#!/usr/bin/env python3
"""Measures Wideshot beside its baselines, as docs/benchmarks.md describes, and prints Markdown tables."""

import argparse
import json
import os
import re
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
WIDESHOT = ROOT / "build/bin/wideshot"
TOOLS = ROOT / "build/bench"
SIZES = ["2m-64", "20m-64", "2m-10000", "demo"]
PARTS = ["open", "frames", "queries", "export"]
SUFFIXES = {"JSON": ".json", "gzipped JSON": ".json.gz", "OTF2": "-otf2", "ALOG": ".alog"}
MANY_LANES = 10_000
# Must and aim, as multiples of the baseline's time. ALOG's baseline is Wideshot's own time for the JSON.
OPEN_TARGETS = {"JSON": (0.6, 0.3), "gzipped JSON": (0.6, 0.3), "OTF2": (0.5, 0.25), "ALOG": (1.0, 0.5)}
QUERIES = {"profile": "Profile of a range", "find": "First hit of a find", "nth-event": "The n-th event"}

Command = list[str | Path]
# The program, and the files of a run that it is given.
BASELINES: dict[str, tuple[Command, str]] = {
    "JSON": ([TOOLS / "bench_simdjson"], "*.json"),
    "gzipped JSON": (["gzip", "-t"], "*.json.gz"),
    "OTF2": (["otf2-print", "--silent"], "*.otf2"),
}


class BenchError(Exception):
    pass


@dataclass(frozen=True)
class Result:
    seconds: float
    peak_bytes: int
    output: str


@dataclass(frozen=True)
class Subject:
    """One run, in one or more formats."""

    name: str
    files: dict[str, Path]
    states: int
    lanes: int
    is_generated: bool = False

    def any_file(self) -> Path:
        return self.files.get("OTF2") or next(iter(self.files.values()))


def execute(command: Command) -> Result:
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        start = time.perf_counter()
        process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=output, stderr=errors)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        errors.seek(0)
        if process.returncode != 0:
            message = errors.read().decode(errors="replace").strip()[-500:]
            raise BenchError(f"{' '.join(map(str, command))} ended with status {process.returncode}: {message}")
        return Result(seconds, usage.ru_maxrss * 1024, output.read().decode(errors="replace"))


def in_turns(commands: dict[str, Command], runs: int) -> dict[str, Result]:
    """The median time and memory of each command. Taking turns spreads the machine's moods over all of them."""
    rounds = [{name: execute(command) for name, command in commands.items()} for _ in range(runs)]
    return {
        name: Result(
            statistics.median(results[name].seconds for results in rounds),
            statistics.median_low(results[name].peak_bytes for results in rounds),
            rounds[0][name].output,
        )
        for name in commands
    }


def read_into_page_cache(path: Path) -> None:
    whole = path.parent if path.suffix == ".otf2" else path
    for file in whole.rglob("*") if whole.is_dir() else [whole]:
        if file.is_file():
            with file.open("rb") as stream:
                while stream.read(1 << 20):
                    pass


def info_command(path: Path) -> Command:
    return [WIDESHOT, "info", path, "--format", "json"]


def generated_subject(size: str, folder: Path, formats: list[str]) -> Subject:
    match = re.fullmatch(r"(\d+)([km]?)-(\d+)", size)
    if not match:
        raise BenchError(f"the size {size} is not STATES-LANES, such as 500k-64, or demo")
    states = int(match[1]) * {"": 1, "k": 1000, "m": 1_000_000}[match[2]]
    files = {name: folder / (size + suffix) for name, suffix in SUFFIXES.items()}
    counts = folder / f"{size}.counts"  # written last, so it marks the files as whole
    folder.mkdir(parents=True, exist_ok=True)
    generated = [files["JSON"], files["OTF2"], files["ALOG"]]
    if not all(path.exists() for path in [counts, *generated]):
        print(f"Generating {size} in {folder}", file=sys.stderr)
        counts.unlink(missing_ok=True)
        files["gzipped JSON"].unlink(missing_ok=True)
        shutil.rmtree(files["OTF2"], ignore_errors=True)
        counts.write_text(execute([TOOLS / "bench_generate", str(states), match[3], *generated]).output)
    if "gzipped JSON" in formats and not files["gzipped JSON"].exists():
        print(f"Compressing {files['JSON']}", file=sys.stderr)
        execute(["gzip", "--keep", "--suffix", ".partial", "--force", files["JSON"]])
        Path(f"{files['JSON']}.partial").rename(files["gzipped JSON"])
    written = json.loads(counts.read_text())
    return Subject(size, {name: files[name] for name in formats}, written["states"], written["lanes"], True)


def files_named(path: Path, pattern: str) -> list[Path]:
    return sorted(path.rglob(pattern)) if path.is_dir() else [path] if path.match(pattern) else []


def given_subject(name: str, path: Path) -> Subject:
    info = json.loads(execute(info_command(path)).output)
    json_kind = "gzipped JSON" if files_named(path, "*.json.gz") else "JSON"
    kind = {"otf2": "OTF2", "alog": "ALOG", "chrome-json": json_kind}.get(info["format"], info["format"])
    return Subject(name, {kind: path}, info["states"], info["lanes"])


def baseline(subject: Subject, kind: str) -> Command | None:
    if kind not in BASELINES:
        return None
    program, pattern = BASELINES[kind]
    files = files_named(subject.files[kind], pattern)
    if not files:
        return None
    command = [*program, *files]
    # A real file may be damaged in ways that only Wideshot reads past.
    if not subject.is_generated and subprocess.run(command, capture_output=True, check=False).returncode != 0:
        return None
    return command


def format_time(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.{0 if seconds >= 0.1 else 1}f} ms"


def print_row(*cells: str, fill: str = " ") -> None:
    widths = [38, 20, 35, 5, 5, 6]
    padded = [*cells, *[""] * (len(widths) - len(cells))]
    row = "|".join(f"{fill}{cell}{fill}".ljust(width + 2, fill) for cell, width in zip(padded, widths))
    print(f"|{row}|", flush=True)


def print_heading(title: str) -> None:
    print(f"\n### {title}\n")
    print_row("", "Wideshot", "Beside", "Must", "Aim", "Meets")
    print_row(fill="-")


def targets(value: float, must: float, aim: float, unit: str) -> tuple[str, str, str]:
    return f"{must:g}{unit}", f"{aim:g}{unit}", "aim" if value <= aim else "must" if value <= must else "MISSED"


def bench_open(subject: Subject, runs: int) -> dict[str, Result]:
    opened: dict[str, Result] = {}
    for kind, path in subject.files.items():
        read_into_page_cache(path)
        other = baseline(subject, kind)
        results = in_turns({"own": info_command(path)} | ({"other": other} if other else {}), runs)
        own = opened[kind] = results["own"]
        if (states := json.loads(own.output)["states"]) != subject.states:
            raise BenchError(f"{path} holds {subject.states} states, but Wideshot read {states}")
        if other:
            label, base = Path(other[0]).name.removeprefix("bench_"), results["other"].seconds
        elif kind == "ALOG" and "JSON" in opened:
            label, base = "the same as JSON", opened["JSON"].seconds
        else:
            print_row(f"Open {kind}", format_time(own.seconds), "no baseline")
            continue
        must, aim = OPEN_TARGETS[kind]
        if subject.lanes >= MANY_LANES and kind in ("JSON", "OTF2"):
            must = 1.0
        ratio = own.seconds / base
        rate = f" ({subject.states / own.seconds / 1e6:.1f} M states/s)" if subject.is_generated else ""
        figure = f"{format_time(own.seconds)} = {ratio:.2f}x"
        print_row(f"Open {kind}{rate}", figure, f"{label}: {format_time(base)}", *targets(ratio, must, aim, "x"))
    if not subject.is_generated:
        start = in_turns({"start": [WIDESHOT, "--version"]}, runs)["start"]
        print_row("Of that, starting the program", format_time(start.seconds))
    return opened


def timings(program: str, subject: Subject) -> dict[str, list[float]]:
    """The milliseconds on each line of a benchmark's output, by the name that starts it."""
    lines = [line.split() for line in execute([TOOLS / program, subject.any_file()]).output.splitlines()]
    return {name: [float(number) for number in numbers] for name, *numbers in lines}


def bench_frames(subject: Subject) -> None:
    for name, (median, p99, _, exact) in timings("bench_frames", subject).items():
        beside = f"median {median:.1f} ms; until exact {exact:.0f} ms"
        print_row(f"Frame, p99: {name}", f"{p99:.1f} ms", beside, *targets(p99, 16, 8, " ms"))


def bench_queries(subject: Subject) -> None:
    for name, (median, p99, worst) in timings("bench_queries", subject).items():
        limits = () if name == "nth-event" else targets(p99, 50, 10, " ms")
        print_row(f"{QUERIES[name]}, p99", f"{p99:.2f} ms", f"median {median:.2f} ms; worst {worst:.2f} ms", *limits)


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
            name: [WIDESHOT, command, path, "-o", Path(folder, file), *options]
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
    parser.add_argument("--part", action="append", choices=PARTS, help="default: all; memory comes with open")
    parser.add_argument("--format", action="append", choices=[suffix[1:] for suffix in SUFFIXES.values()])
    parser.add_argument("--runs", type=int, help="of each command; default: 5, or 3 above 5 million states")
    parser.add_argument("--data", type=Path, default=ROOT / "build/bench-data", help="where generated traces are kept")
    return parser.parse_args()


def main() -> None:
    arguments = parse_arguments()
    parts = arguments.part or PARTS
    formats = [name for name, suffix in SUFFIXES.items() if not arguments.format or suffix[1:] in arguments.format]
    # otf2-print keeps a file open for every lane.
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))

    subjects = [
        given_subject(size, ROOT / "resources/demo/trace")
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


if __name__ == "__main__":
    try:
        main()
    except (BenchError, OSError) as error:
        sys.exit(f"bench: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
