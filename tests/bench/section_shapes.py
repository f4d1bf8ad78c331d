"""Every command and view on wide and deep runs, at two sizes a factor of ten apart.

By default the larger is a tenth of the full size. `--size full` and `--size SHAPE-COUNT` choose others.
"""

import re
import sys
import tempfile
from pathlib import Path

from measuring import (
    WIDESHOT,
    BenchError,
    Command,
    Result,
    Settings,
    execute,
    format_time,
    print_heading,
    print_row,
    read_into_page_cache,
)
from shape_generator import SHAPES

TIMEOUT_SECONDS = 60
TIMED_OUT = 124  # the status of `timeout`
NOTHING_TO_SHOW = 1
# Ten times the input may cost this much more, for sorting and cache misses. Below the floors, noise decides.
LINEAR_GROWTH = 20
FLOOR_SECONDS = 0.02
COMMANDS = [
    "info",
    "diagnose",
    "profile",
    "profile --by path",
    "profile --by lane",
    "breakdown",
    "breakdown --by process",
    "waits",
    "waits --by path",
    "waits --by cause",
    "critical-path",
    "steps",
    "kernel",
    "events",
    "counters",
    "messages",
    "messages --name Recv",
    "compare",
    "report",
    "convert",
    "render --expand",
    "render --show waits,critical-path",
    "render --view flame --bottom-up",
]


def views() -> list[str]:
    listed = re.search(r"--view (\S+\|\S+)", execute([WIDESHOT, "render", "--help"]).output)
    if not listed:
        raise BenchError("render --help lists no views")
    return listed[1].split("|")


def chosen_counts(sizes: list[str]) -> list[tuple[str, int]]:
    if sizes in ([], ["full"]):
        return [(name, shape.full_count // (1 if sizes else 10)) for name, shape in SHAPES.items()]
    parts = [size.partition("-") for size in sizes]
    if not all(name in SHAPES and count.isdigit() for name, _, count in parts):
        raise BenchError(f"a size is full, or SHAPE-COUNT with one of {', '.join(SHAPES)}")
    return [(name, int(count)) for name, _, count in parts]


def generated_shape(name: str, count: int, folder: Path) -> Path:
    path = folder / f"{name}-{count}{SHAPES[name].suffix}"
    if not path.exists():
        print(f"Generating {path}", file=sys.stderr)
        draft = path.with_suffix(".partial")
        with draft.open("w") as file:
            file.writelines(SHAPES[name].text(count))
        draft.rename(path)
    read_into_page_cache(path)
    return path


def run(words: str, path: Path, picture: Path) -> Result:
    verb, *options = words.split()
    command: Command = ["timeout", str(TIMEOUT_SECONDS), WIDESHOT, verb, path, "--no-cache", *options]
    further: dict[str, Command] = {
        "compare": [path],
        "render": ["-o", picture],
        "report": ["-o", picture.with_suffix(".html")],
        "convert": ["-o", picture.with_suffix(".wshot")],
    }
    return execute(command + further.get(verb, []), allowed=(TIMED_OUT, NOTHING_TO_SHOW))


def print_growth(words: str, small: Result, large: Result) -> None:
    if large.status == TIMED_OUT:
        print_row(words, f"over {TIMEOUT_SECONDS} s", f"a tenth: {format_time(small.seconds)}", "", "", "MISSED")
    elif large.status == NOTHING_TO_SHOW:
        print_row(words, "refused")
    else:
        time = large.seconds / max(small.seconds, FLOOR_SECONDS)
        memory = large.peak_bytes / small.peak_bytes
        figure = f"{format_time(large.seconds)}, {large.peak_bytes / 2**20:.0f} MiB"
        verdict = "must" if max(time, memory) <= LINEAR_GROWTH else "MISSED"
        print_row(words, figure, f"a tenth's time {time:.1f}x, memory {memory:.1f}x", f"{LINEAR_GROWTH}x", "", verdict)


def measure(settings: Settings) -> None:
    commands = COMMANDS + [f"render --view {view}" for view in views()]
    with tempfile.TemporaryDirectory() as folder:
        picture = Path(folder, "view.png")
        for name, count in chosen_counts(settings.sizes):
            small, large = (generated_shape(name, size, settings.data) for size in (count // 10, count))
            print_heading(f"{name.capitalize()}: {count:,}")
            for words in commands:
                print_growth(words, run(words, small, picture), run(words, large, picture))
