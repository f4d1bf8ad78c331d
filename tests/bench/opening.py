"""Opening a run beside its baseline, and the queries that follow it."""

import json
import subprocess
from pathlib import Path

from measuring import (
    TOOLS,
    WIDESHOT,
    BenchError,
    Command,
    Result,
    Subject,
    files_named,
    format_time,
    in_turns,
    info_command,
    print_row,
    read_into_page_cache,
    targets,
    timings,
)

MANY_LANES = 10_000
# Must and aim, as multiples of the baseline's time. ALOG's baseline is Wideshot's own time for the JSON.
OPEN_TARGETS = {"JSON": (0.6, 0.3), "gzipped JSON": (0.6, 0.3), "OTF2": (0.5, 0.25), "ALOG": (1.0, 0.5)}
QUERIES = {"profile": "Profile of a range", "find": "First hit of a find", "nth-event": "The n-th event"}

# The program, and the files of a run that it is given.
BASELINES: dict[str, tuple[Command, str]] = {
    "JSON": ([TOOLS / "bench_simdjson"], "*.json"),
    "gzipped JSON": (["gzip", "-t"], "*.json.gz"),
    "OTF2": (["otf2-print", "--silent"], "*.otf2"),
}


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


def bench_queries(subject: Subject) -> None:
    for name, (median, p99, worst) in timings("bench_queries", subject, *QUERIES).items():
        limits = () if name == "nth-event" else targets(p99, 50, 10, " ms")
        print_row(f"{QUERIES[name]}, p99", f"{p99:.2f} ms", f"median {median:.2f} ms; worst {worst:.2f} ms", *limits)
