"""Commands, exports and the window's first frame on small runs, where starting up is most of the time."""

import tempfile
from pathlib import Path

from measuring import (
    ROOT,
    TOOLS,
    WIDESHOT,
    Command,
    Settings,
    format_time,
    generated_subject,
    in_turns,
    print_heading,
    print_row,
    targets,
)

COMMANDS = ["info", "diagnose", "profile", "breakdown", "waits", "critical-path", "steps", "events", "counters"]
EXPORTS = ["profile a.xlsx", "convert a.wshot", "render a.png", "render a.pdf", "report a.html"]


def measure(settings: Settings) -> None:
    runs = {
        "10,000 states of JSON": generated_subject("10k-8", settings.data, ["JSON"]).any_file(),
        "The demo": ROOT / "resources/demo/fire.wsrec",
    }
    for title, path in runs.items():
        print_heading(title)
        with tempfile.TemporaryDirectory() as folder:
            commands: dict[str, Command] = {name: [WIDESHOT, name, path] for name in COMMANDS}
            commands["compare"] = [WIDESHOT, "compare", path, path]
            for verb, file in map(str.split, EXPORTS):
                commands[f"{verb} to {Path(file).suffix}"] = [WIDESHOT, verb, path, "-o", Path(folder, file)]
            commands["First frame"] = [TOOLS / "bench_first_frame", path, folder]
            for name, result in in_turns(commands, settings.runs or 9).items():
                must, aim = (200, 100) if name == "First frame" else (30, 10)
                print_row(name, format_time(result.seconds), "", *targets(result.seconds * 1000, must, aim, " ms"))
