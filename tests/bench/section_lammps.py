"""The CPU time that recording with default options adds to LAMMPS on 2 ranks, beside EZTrace."""

import json
import resource
import shutil
import statistics
import tempfile
from pathlib import Path

from measuring import (
    WIDESHOT,
    BenchError,
    Command,
    Settings,
    execute,
    format_time,
    info_command,
    print_heading,
    print_row,
    targets,
)

RANKS = 2
STEPS = 600
INPUT = f"""units lj
lattice fcc 0.8442
region box block 0 16 0 16 0 16
create_box 1 box
create_atoms 1 box
mass 1 1.0
velocity all create 1.5 1
pair_style lj/cut 2.5
pair_coeff * * 1 1
fix 1 all nve
run {STEPS}
"""
MPIRUN: Command = ["mpirun.openmpi", "--allow-run-as-root", "--oversubscribe"]
MPIRUN += ["--mca", "btl", "self,vader", "--mca", "oob_tcp_if_include", "lo", "-x", "OMP_NUM_THREADS=1"]
TRACERS: dict[str, Command] = {
    "alone": [],
    "Wideshot": [WIDESHOT, "record", "-o", "run.wsrec", "--"],
    "EZTrace": ["eztrace", "-t", "openmpi"],
}


def children_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def check_recording(path: Path) -> None:
    info = json.loads(execute(info_command(path)).output)
    if info["messages"] < STEPS or info["counter_samples"] == 0 or info["problems"]:
        raise BenchError(f"the recording of LAMMPS is not whole: {info}")


def run_lammps(tracer: str, ranks: int, folder: Path) -> None:
    (folder / "in.lj").write_text(INPUT)
    execute([*MPIRUN, "-n", str(ranks), "--wdir", folder, *TRACERS[tracer], "lmp", "-in", "in.lj", "-log", "none"])


def cpu_seconds(tracer: str, data: Path) -> float:
    """Of the launcher and all below it, collectors included."""
    with tempfile.TemporaryDirectory(dir=data.resolve()) as folder:
        before = children_cpu_seconds()
        run_lammps(tracer, RANKS, Path(folder))
        seconds = children_cpu_seconds() - before
        if tracer == "Wideshot":
            check_recording(Path(folder, "run.wsrec"))
        return seconds


def measure(settings: Settings) -> None:
    if missing := [name for name in ("mpirun.openmpi", "lmp", "eztrace") if not shutil.which(name)]:
        raise BenchError(f"{', '.join(missing)} not found. Install Debian's openmpi-bin, lammps and eztrace")
    runs = settings.runs or 10
    # The run alone is next to each of the others, which take turns before and after it.
    orders = (["Wideshot", "alone", "EZTrace"], ["EZTrace", "alone", "Wideshot"])
    rounds = [{name: cpu_seconds(name, settings.data) for name in orders[run % 2]} for run in range(runs)]
    ours, theirs = ([100 * (run[name] / run["alone"] - 1) for run in rounds] for name in ("Wideshot", "EZTrace"))
    alone = format_time(statistics.median(run["alone"] for run in rounds))
    print_heading(f"Recording LAMMPS on {RANKS} ranks: {alone} of CPU time alone, {len(rounds)} paired runs")
    added = statistics.median(ours)
    beside = f"EZTrace: {statistics.median(theirs):+.1f}%"
    print_row("CPU time added, median", f"{added:+.1f}%", beside, *targets(added, 2, 0.5, "%"))
    spreads = [f"{min(shares):+.1f}% to {max(shares):+.1f}%" for shares in (ours, theirs)]
    print_row("CPU time added, least to most", spreads[0], f"EZTrace: {spreads[1]}")
