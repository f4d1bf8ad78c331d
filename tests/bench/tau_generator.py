"""Writes the text profiles of an invented MPI run, as TAU would with call paths and the communication matrix on."""

import random
from dataclasses import dataclass, field
from pathlib import Path

FUNCTIONS = 130
CALL_PATHS = 230
DEEPEST = 7
RANKS_PER_HOST = 64
MPI_CALLS = "Isend Irecv Waitall Allreduce Bcast Barrier Gather Send Recv Comm_rank Comm_size File_write_all".split()


@dataclass
class Call:
    name: str
    group: str
    calls: int
    microseconds: float  # exclusive
    every: int = 1  # only the ranks that are multiples of this make it
    callees: list["Call"] = field(default_factory=list)


def program(rng: random.Random) -> Call:
    root = Call(".TAU application", "TAU_DEFAULT", 1, 900)
    callers = [(root, [root.name])]
    for index in range(CALL_PATHS):
        caller, path = rng.choice(callers[-40:])
        number = index if index < FUNCTIONS else rng.randrange(FUNCTIONS)
        is_mpi = index >= FUNCTIONS and rng.random() < 0.6
        function = f"update_field_{number} [{{solver.c}} {{{number + 9},0}}]"
        name = f"MPI_{rng.choice(MPI_CALLS)}()  " if is_mpi else function
        if name in path or any(name == callee.name for callee in caller.callees):
            continue
        every = rng.choice([1] * 30 + [2, 16, RANKS_PER_HOST]) if index >= FUNCTIONS else 1
        calls = caller.calls * rng.choice([1, 1, 2, 10])
        call = Call(name, "MPI" if is_mpi else "TAU_USER", calls, 10 ** rng.uniform(1, 7), every)
        caller.callees.append(call)
        if not is_mpi and len(path) + 1 < DEEPEST:
            callers.append((call, [*path, name]))
    return root


def timer_rows(root: Call, rank: int, rng: random.Random) -> list[str]:
    sums: dict[tuple[str, str], list[int]] = {}

    def visit(call: Call, path: str) -> int:
        keys = [(call.name, call.group)] + ([] if call is root else [(path, f"TAU_CALLPATH|{call.group}")])
        rows = [sums.setdefault(key, [0, 0, 0, 0]) for key in keys]
        callees = [callee for callee in call.callees if rank % callee.every == 0]
        exclusive = int(call.microseconds * (0.9 + 0.2 * rng.random()))
        inclusive = exclusive + sum(visit(callee, f"{path} => {callee.name}") for callee in callees)
        numbers = (call.calls, sum(callee.calls for callee in callees), exclusive, inclusive)
        for row in rows:
            row[:] = map(int.__add__, row, numbers)
        return inclusive

    visit(root, root.name)
    return [f'"{name}" {a} {b} {c} {d} 0 GROUP="{group}" ' for (name, group), (a, b, c, d) in sums.items()]


def metadata(rank: int, rng: random.Random) -> str:
    host = f"node{rank // RANKS_PER_HOST:04}"
    start = 1_700_000_000_000_000 + rng.randrange(1_000_000)
    values: dict[str, object] = {
        "Metric Name": "TIME",
        "CPU MHz": f"{rng.uniform(2400, 3600):.3f}",
        "CPU Type": "64-core server processor",
        "CPUs Allowed List": rank % RANKS_PER_HOST,
        "Command Line": "./solver --steps 500 &lt; input.txt",
        "Ending Timestamp": start + 600_000_000,
        "Hostname": host,
        "Node Name": host,
        "Starting Timestamp": start,
        **{f"TAU_MEASUREMENT_OPTION_{number}": "off" for number in range(70)},
        "Timestamp": start + 80,
        "pid": 20_000 + rank,
        "tid": 20_000 + rank,
    }
    return "".join(f"<attribute><name>{key}</name><value>{text}</value></attribute>" for key, text in values.items())


def event_rows(rank: int, ranks: int, rng: random.Random) -> list[str]:
    names = [f"Message size for {operation}" for operation in ("all-reduce", "broadcast", "gather")]
    names += ["Message size sent to all nodes", "Message size received from all nodes"]
    peers = sorted({(rank + step) % ranks for step in (-16, -1, 1, 16)})
    names += [f"Message size sent to node {peer}" for peer in peers]
    means = [rng.uniform(512, 8192) for _ in names]
    return [f'"{name}" 500 8192 512 {mean:.16G} {550 * mean**2:.16G}' for name, mean in zip(names, means)]


def write_profiles(folder: Path, ranks: int) -> None:
    rng = random.Random(1)
    root = program(rng)
    folder.mkdir(parents=True, exist_ok=True)
    for rank in range(ranks):
        timers, events = timer_rows(root, rank, rng), event_rows(rank, ranks, rng)
        lines = [
            f"{len(timers)} templated_functions_MULTI_TIME",
            f"# Name Calls Subrs Excl Incl ProfileCalls # <metadata>{metadata(rank, rng)}</metadata>",
            *timers,
            "0 aggregates",
            f"{len(events)} userevents",
            "# eventname numevents max min mean sumsqr",
            *events,
        ]
        (folder / f"profile.{rank}.0.0").write_text("\n".join(lines) + "\n")
