"""Not a timing: that a recording of LAMMPS on 4 ranks has each rank's calls as EZTrace counts them, and is whole."""

import json
import re
import tempfile
from collections import Counter
from pathlib import Path

from measuring import WIDESHOT, BenchError, Settings, execute, info_command, print_heading, print_row
from section_lammps import run_lammps

RANKS = 4
SENDS = ("MPI_Send", "MPI_Sendrecv")

Calls = Counter[tuple[int, str]]  # by rank and function


def calls_of_eztrace(folder: Path) -> Calls:
    """As otf2-print lists them, so that no code of Wideshot's has a part in it."""
    # Counted in the pipe: this script's own memory is the floor of every peak that it measures later.
    count = """otf2-print "$0" | awk '$1 == "ENTER" {print $2, $5}' | sort | uniq -c"""
    rows = re.findall(r'(\d+) (\d+) "(MPI_\w+)"', execute(["sh", "-c", count, next(folder.rglob("*.otf2"))]).output)
    locations = sorted({int(location) for _, location, _ in rows})
    return Counter({(locations.index(int(location)), name): int(calls) for calls, location, name in rows})


def calls_of_wideshot(recording: Path) -> Calls:
    rows = json.loads(execute([WIDESHOT, "profile", recording, "--by", "lane", "--format", "json"]).output)
    return Counter({(row["rank"], row["name"]): row["calls"] for row in rows})


def measure(_settings: Settings) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for tracer in ("Wideshot", "EZTrace"):
            run_lammps(tracer, RANKS, folder)
        recording = folder / "run.wsrec"
        theirs, ours = calls_of_eztrace(folder), calls_of_wideshot(recording)
        info = json.loads(execute(info_command(recording)).output)
        execute([WIDESHOT, "diagnose", recording])
    functions = {function for _, function in theirs}
    shared = Counter({key: calls for key, calls in ours.items() if key[1] in functions})
    sends = sum(calls for (_, function), calls in theirs.items() if function in SENDS)
    if sends == 0 or shared != theirs:
        raise BenchError(f"Wideshot has more of {shared - theirs}, and EZTrace of {theirs - shared}")
    if info["messages"] != sends or info["problems"]:
        raise BenchError(f"{sends} messages were sent, but the recording holds {info}")
    print_heading(f"LAMMPS on {RANKS} ranks")
    print_row(f"Equal calls of {len(functions)} functions", f"{shared.total():,}", f"EZTrace: {theirs.total():,}")
    print_row("Messages matched", f"{info['messages']:,}", f"sends in EZTrace's trace: {sends:,}")
