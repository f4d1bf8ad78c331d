"""The targets for opening, frames, queries and analyses, on runs that are extreme in one way each.

`--size` is as for the part "shapes".
"""

import json

from measuring import Settings, bench_frames, execute, given_subject, info_command, print_heading
from opening import bench_open, bench_queries
from section_analysis import bench_diagnose, bench_ranges
from section_shapes import chosen_counts, generated_shape


def measure(settings: Settings) -> None:
    runs = settings.runs or 3
    for name, count in chosen_counts(settings.sizes):
        path = generated_shape(name, count, settings.data)
        subject = given_subject(name, path)
        print_heading(f"{name.capitalize()}: {count:,}")
        bench_open(subject, runs)
        bench_frames(subject)
        bench_queries(subject)
        bench_ranges(subject, json.loads(execute(info_command(path)).output)["messages"] > 0)
        bench_diagnose(path, runs)
