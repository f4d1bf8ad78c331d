"""Opening a recording, against the same simulated run as an OTF2 archive."""

import json
import shutil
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

RANKS = 16
STATE_COUNTS = [1_000_000, 10_000_000]


def generated_run(data: Path, states: int) -> Path:
    folder = data / f"wsrec-{states}-{RANKS}"
    if not folder.exists():
        print(f"Generating {folder}", file=sys.stderr)
        partial = folder.with_name(f"partial-{folder.name}")
        shutil.rmtree(partial, ignore_errors=True)
        partial.mkdir()
        execute([TOOLS / "bench_generate", str(states), str(RANKS), partial / "run.wsrec", partial / "otf2"])
        partial.rename(folder)
    return folder


def bytes_in(folder: Path) -> int:
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file())


def measure(settings: Settings) -> None:
    folders = [generated_run(settings.data, states) for states in STATE_COUNTS]
    print_heading(f"Recordings of {RANKS} ranks")
    for folder in folders:
        paths = {"own": folder / "run.wsrec", "otf2": folder / "otf2"}
        results = in_turns({name: info_command(path) for name, path in paths.items()}, settings.runs or 5)
        own, otf2 = results["own"], results["otf2"]
        info, expected = json.loads(own.output), json.loads(otf2.output)
        if info["problems"] or any(info[key] != expected[key] for key in ("states", "messages", "counters")):
            raise BenchError(f"{paths['own']} does not hold what {paths['otf2']} holds")
        states = info["states"]
        ratio = own.seconds / otf2.seconds
        print_row(
            f"Open {states / 1e6:.0f} M states",
            f"{format_time(own.seconds)} = {ratio:.2f}x",
            f"as OTF2: {format_time(otf2.seconds)}",
            *targets(ratio, 1, 0.7, "x"),
        )
        print_row("States a second", *(f"{states / each.seconds / 1e6:.1f} M" for each in (own, otf2)))
        print_row("Peak memory, bytes a state", *(f"{each.peak_bytes / states:.1f}" for each in (own, otf2)))
        print_row("On disk, bytes a state", *(f"{bytes_in(path) / states:.1f}" for path in paths.values()))
