"""What recording adds to a system call, against perf record on the same tracepoints."""

import json
import os
import re
import shutil
import statistics
import tempfile
from dataclasses import dataclass
from pathlib import Path

from measuring import ROOT, WIDESHOT, BenchError, Command, Settings, execute, print_heading, print_row, targets

CALLS = 500_000
CASES = {
    "--kernel": "raw_syscalls:sys_enter,raw_syscalls:sys_exit",
    "--probe=getppid": "syscalls:sys_enter_getppid,syscalls:sys_exit_getppid",
}
# perf would leave tracefs mounted.
WITH_TRACEFS: Command = ["unshare", "-m", "sh", "-c", 'mount -t tracefs nodev /sys/kernel/tracing; exec "$@"', "sh"]


@dataclass(frozen=True)
class Cost:
    """Of one call."""

    nanoseconds: float
    recorder_nanoseconds: float  # of CPU time, with its start and its end
    bytes: float


def cost_under(recorder: Command, program: Path, output: Path) -> Cost:
    before = os.times()
    printed = execute([*recorder, program, "time", str(CALLS)]).output
    after = os.times()
    match = re.fullmatch(r"(\S+) (\S+)\n", printed)
    if not match:
        raise BenchError(f"{program} printed no time")
    cpu = after.children_user + after.children_system - before.children_user - before.children_system
    size = sum(file.stat().st_size for file in output.rglob("*") if file.is_file())
    return Cost(float(match[1]), (cpu - float(match[2])) * 1e9 / CALLS, size / CALLS)


def check_every_call_is_kept(recording: Path) -> None:
    table = json.loads(execute([WIDESHOT, "profile", recording, "--name", "sys_getppid", "--format", "json"]).output)
    if [row["calls"] for row in table] not in ([CALLS], [CALLS + 1]):
        raise BenchError(f"{CALLS} calls were made, but the recording holds {table}")


def compare(option: str, tracepoints: str, program: Path, runs: int) -> None:
    output = program.with_name("output")
    recorders: list[Command] = [
        [],
        [WIDESHOT, "record", "-o", output / "run.wsrec", option, "--"],
        # With its default of 512 KiB a CPU, perf loses events.
        [*WITH_TRACEFS, "perf", "record", "-q", "-B", "-m", "8M", "-e", tracepoints, "-o", output / "perf.data", "--"],
    ]
    costs: list[list[Cost]] = [[] for _ in recorders]
    for _ in range(runs):
        for recorder, results in zip(recorders, costs):
            output.mkdir()
            results.append(cost_under(recorder, program, output))
            if WIDESHOT in recorder:
                check_every_call_is_kept(output / "run.wsrec")
            shutil.rmtree(output)
    alone, ours, theirs = (statistics.median(cost.nanoseconds for cost in results) for results in costs)
    ratio = (ours - alone) / (theirs - alone)
    cells = f"{ours - alone:.0f} ns = {ratio:.2f}x", f"perf record: {theirs - alone:.0f} ns"
    print_row(f"{option}: time added", *cells, *targets(ratio, 1, 1, "x"))
    for title, field, unit in [("recorder's CPU", "recorder_nanoseconds", "ns"), ("on disk", "bytes", "bytes")]:
        own, peer = (statistics.median(getattr(cost, field) for cost in results) for results in costs[1:])
        print_row(f"{option}: {title}", f"{own:.0f} {unit} = {own / peer:.2f}x", f"perf record: {peer:.0f} {unit}")


def measure(settings: Settings) -> None:
    print_heading("Recording a system call")
    if os.geteuid() != 0 or not shutil.which("perf"):
        print_row("Needs root and perf")
        return
    with tempfile.TemporaryDirectory(dir=settings.data) as folder:
        program = Path(folder) / "kernel_work"
        execute(["c++", "-O2", "-pthread", ROOT / "tests/collectors/programs/kernel_work.cpp", "-o", program])
        for option, tracepoints in CASES.items():
            compare(option, tracepoints, program, settings.runs or 5)
