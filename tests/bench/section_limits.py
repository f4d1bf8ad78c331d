"""The targets for opening, frames, queries and analyses, on runs that are extreme in one way each.

`--size` is as for the part "shapes".
"""

import json
import tempfile
from pathlib import Path

from measuring import (
    TOOLS,
    Settings,
    Subject,
    bench_frames,
    execute,
    format_time,
    given_subject,
    in_turns,
    info_command,
    print_heading,
    print_row,
    targets,
    timings,
)
from opening import bench_open, bench_queries
from section_analysis import bench_diagnose, bench_ranges
from section_shapes import chosen_counts, generated_shape


def bench_window(subject: Subject, runs: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        first = in_turns({"first": [TOOLS / "bench_first_frame", subject.any_file(), Path(folder)]}, runs)["first"]
        print_row("First frame, opening included", format_time(first.seconds))
        panels = timings("bench_panels", subject, folder)
    name = max(panels, key=lambda panel: panels[panel][0])
    print_row("The panel that fills last", format_time(panels[name][0] / 1000), name)
    name = max(panels, key=lambda panel: panels[panel][1])
    _, median, worst = panels[name]
    beside = f"{name}; worst {worst:.1f} ms"
    print_row("A new range holds the window, median", f"{median:.1f} ms", beside, *targets(median, 16, 8, " ms"))


def measure(settings: Settings) -> None:
    runs = settings.runs or 3
    for name, count in chosen_counts(settings.sizes):
        path = generated_shape(name, count, settings.data)
        subject = given_subject(name, path)
        print_heading(f"{name.capitalize()}: {count:,}")
        bench_open(subject, runs)
        bench_frames(subject)
        bench_window(subject, runs)
        bench_queries(subject)
        bench_ranges(subject, json.loads(execute(info_command(path)).output)["messages"] > 0)
        bench_diagnose(path, runs)
