"""What recording adds to a function call, in time and on disk, against uftrace."""

import json
import shutil
import statistics
import tempfile
from pathlib import Path

from measuring import ROOT, WIDESHOT, BenchError, Command, Settings, execute, info_command
from measuring import print_heading, print_row, targets

CALLS = 5_000_000


def build(program: Path, *options: str) -> Path:
    source = Path(__file__).with_name("function_calls.c")
    execute(["cc", "-O2", "-I", ROOT / "build/include", *options, source, "-o", program])
    return program


def require_every_call(recorder: Command, output: Path) -> None:
    if "--no-throttle" in recorder:
        info = json.loads(execute(info_command(output)).output)
        if info["states"] < CALLS or info["problems"]:
            raise BenchError(f"{CALLS} calls were made, but the recording holds {info}")


def time_and_size(command: Command, output: Path) -> tuple[float, float]:
    """The nanoseconds of a call, and the bytes of an enter or a leave."""
    nanoseconds = float(execute([*command, str(CALLS)]).output)
    size = sum(file.stat().st_size for file in output.glob("*"))
    require_every_call(command, output)
    shutil.rmtree(output, ignore_errors=True)
    return nanoseconds, size / (2 * CALLS)


def measure(settings: Settings) -> None:
    print_heading("Recording a function call")
    if not shutil.which("uftrace"):
        print_row("Needs uftrace")
        return
    with tempfile.TemporaryDirectory(dir=settings.data) as name:
        folder = Path(name)
        output = folder / "run.wsrec"
        hooked = build(folder / "hooked", "-finstrument-functions")
        regions = build(folder / "regions", "-DREGIONS")
        record: Command = [WIDESHOT, "record", "-o", output]
        commands: dict[str, Command] = {
            "hooked": [hooked],
            "kept": [*record, "--no-throttle", "--", hooked],
            "uftrace": ["uftrace", "record", "--no-libcall", "--no-event", "-d", output, hooked],
            "throttled": [*record, "--", hooked],
            "plain": [build(folder / "plain")],
            "idle regions": [regions],
            "regions": [*record, "--no-throttle", "--", regions],
        }
        runs = range(settings.runs or 5)
        rounds = [{key: time_and_size(command, output) for key, command in commands.items()} for _ in runs]

    def added(key: str, base: str, place: int = 0) -> float:
        return statistics.median(results[key][place] - results[base][place] for results in rounds)

    for place, title, unit, must, aim in [(0, "Time added", "ns", 0.6, 0.4), (1, "Event on disk", "bytes", 0.5, 0.3)]:
        own, peer = added("kept", "hooked", place), added("uftrace", "hooked", place)
        cells = f"{own:.1f} {unit} = {own / peer:.2f}x", f"uftrace record: {peer:.1f} {unit}"
        print_row(title, *cells, *targets(own / peer, must, aim, "x"))
    print_row("Time added to a throttled call", f"{added('throttled', 'hooked'):.1f} ns")
    print_row("A region of wideshot.h", f"{added('regions', 'plain'):.1f} ns")
    print_row("A region, when not recording", f"{added('idle regions', 'plain'):.2f} ns")
