"""What recording adds to an MPI call, in time and on disk, against EZTrace."""

import json
import re
import shutil
import statistics
import tempfile
from pathlib import Path

from measuring import WIDESHOT, BenchError, Command, Settings, execute, info_command, print_heading, print_row, targets

KINDS = {"null": "Send to PROC_NULL", "messages": "Irecv, Send, Wait", "reduce": "Allreduce"}
MPIS = {"openmpi": "Open MPI", "mpich": "MPICH"}
# One rank needs neither a launcher nor a network.
ALONE: Command = ["env", "OMPI_MCA_ess_singleton_isolated=1", "OMPI_MCA_pml=ob1", "OMPI_MCA_btl=self", "UCX_TLS=self"]


def measure_calls(command: Command, output: Path) -> tuple[float, float]:
    """The nanoseconds of a call, and the bytes that were written for each."""
    match = re.search(r"calls: (\d+) (\S+)", execute([*ALONE, *command]).output)
    if not match:
        raise BenchError(f"{command} printed no time")
    calls = int(match[1])
    size = sum(file.stat().st_size for file in output.rglob("*") if file.is_file())
    if command[0] == WIDESHOT:
        info = json.loads(execute(info_command(output)).output)
        if info["states"] < calls or info["problems"]:
            raise BenchError(f"{calls} calls were made, but the recording holds {info}")
    shutil.rmtree(output, ignore_errors=True)
    return float(match[2]), size / calls


def compare(mpi: str, program: Path, kind: str, runs: int) -> None:
    output = program.with_name("run.wsrec")
    recorders: list[Command] = [[], [WIDESHOT, "record", "-o", output, "--"], ["eztrace", "-t", mpi, "-o", output]]
    rounds = [[measure_calls([*recorder, program, kind], output) for recorder in recorders] for _ in range(runs)]
    alone, ours, theirs = ([statistics.median(values) for values in zip(*results)] for results in zip(*rounds))
    for place, (title, unit) in enumerate([("time added", "ns"), ("on disk", "bytes")]):
        own, peer = ours[place] - alone[place], theirs[place] - alone[place]
        cells = f"{own:.1f} {unit} = {own / peer:.2f}x", f"EZTrace: {peer:.1f} {unit}"
        print_row(f"{KINDS[kind]}: {title}", *cells, *targets(own / peer, 0.5, 0.3, "x"))


def measure(settings: Settings) -> None:
    for mpi, name in MPIS.items():
        print_heading(f"Recording a call of {name}")
        if not (shutil.which(f"mpicc.{mpi}") and shutil.which("eztrace")):
            print_row(f"Needs mpicc.{mpi} and eztrace")
            continue
        with tempfile.TemporaryDirectory(dir=settings.data) as folder:
            program = Path(folder) / "calls"
            execute([f"mpicc.{mpi}", "-O2", Path(__file__).with_name("mpi_calls.c"), "-o", program])
            for kind in KINDS:
                compare(mpi, program, kind, settings.runs or 5)
