"""Opening DVM statistics, against inflating all of the file with zlib on one thread."""

import json
import sys
from pathlib import Path

from measuring import (
    TOOLS,
    BenchError,
    Settings,
    execute,
    format_time,
    in_turns,
    info_command,
    print_heading,
    print_row,
    targets,
)

BUFFER_BYTES = 128 * 2**20
MOST_MEGABYTES = 64
# Processors, intervals, stamps of each processor, and container.
RUNS = [(1, 1, 150_000, "gz+"), (8, 20, 150_000, "gz+"), (32, 100, 6000, "gz+"), (4, 20, 6000, "gz")]


def generated_file(folder: Path, processors: int, intervals: int, stamps: int, container: str) -> Path:
    path = folder / f"dvm-{processors}-{intervals}-{stamps}.sts.{container}"
    if not path.exists():
        print(f"Generating {path}", file=sys.stderr)
        partial = path.with_name(f"partial-{path.name}")
        execute([TOOLS / "bench_dvm_generate", str(processors), str(intervals), str(stamps), partial])
        partial.rename(path)
    return path


def measure(settings: Settings) -> None:
    paths = [generated_file(settings.data, *run) for run in RUNS]
    print_heading("DVM statistics: processors x intervals x stamps, in buffers of 128 MiB")
    for (processors, intervals, stamps, container), path in zip(RUNS, paths):
        results = in_turns({"own": info_command(path), "zlib": [TOOLS / "bench_dvm_inflate", path]}, settings.runs or 3)
        own, zlib = results["own"], results["zlib"]
        info = json.loads(own.output)
        read = (info["processes"], 2 * info["states"] + info["instants"], int(zlib.output))
        if read != (processors, processors * stamps, processors * BUFFER_BYTES):
            raise BenchError(f"{path} was not read whole")
        name = f"{processors} x {intervals} x {stamps:,} in {container}"
        ratio = own.seconds / zlib.seconds
        figure = f"{format_time(own.seconds)} = {ratio:.3f}x"
        print_row(f"Open {name}", figure, f"zlib: {format_time(zlib.seconds)}", *targets(ratio, 0.5, 0.1, "x"))
        megabytes = own.peak_bytes / 1e6
        verdict = "must" if megabytes <= MOST_MEGABYTES else "MISSED"
        print_row("Its peak memory", f"{megabytes:.0f} MB", "", f"{MOST_MEGABYTES} MB", "", verdict)
