"""From an event to its pixel in an attached window: at the start of a recording, and after an hour of data."""

import json
import subprocess
import tempfile
from pathlib import Path

from measuring import TOOLS, BenchError, Command, Settings, execute, print_heading, print_row, targets

STEPS_PER_SECOND = 200  # of 4 ranks, with 6 states and a message each
SECONDS_WATCHED = 5
PASTS = {"At the start": 0, "After an hour": 3600}
WAYS = {"whole": "whole run", "sliding": "last 2 s"}


def watch(folder: Path, past: int) -> tuple[int, dict[str, list[float]]]:
    """The states that were there at first, and the figures of each way to follow."""
    recording = folder / f"{past}.wsrec"
    command: Command = [TOOLS / "bench_wsrec_grow", recording, str(past), str(STEPS_PER_SECOND)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as writer:
        line = writer.stdout.readline() if writer.stdout else ""
        if not line:
            raise BenchError(f"{recording} was not written")
        output = execute([TOOLS / "bench_live", recording, str(SECONDS_WATCHED)]).output
    rows = [row.split() for row in output.splitlines()]
    return json.loads(line)["states"], {name: [float(number) for number in numbers] for name, *numbers in rows}


def measure(settings: Settings) -> None:
    print_heading("An attached window at 1920x1080: from an event to its pixel, 99th percentile")
    for when, past in PASTS.items():
        with tempfile.TemporaryDirectory(dir=settings.data) as folder:
            states, figures = watch(Path(folder), past)
        for way, (median, delay, frame, share) in figures.items():
            beside = f"median {median:.0f} ms" + (f"; {states / 1e6:.0f} M states" if states else "")
            print_row(f"{when}, {WAYS[way]}", f"{delay:.0f} ms", beside, *targets(delay, 200, 100, " ms"))
            verdict = "must" if frame <= 16 else "MISSED"
            print_row("Its frames", f"{frame:.1f} ms", f"viewer: {share:.0%} of a core", "16 ms", "", verdict)
