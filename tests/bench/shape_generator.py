"""Runs that are extreme in one way each. A shape gives the lines of a file, whose length is linear in `count`."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain

ALOG_STATES = ["step", "compute", "MPI_Send", "MPI_Recv", "MPI_Allreduce"]


@dataclass(frozen=True)
class Shape:
    full_count: int
    suffix: str
    lines: Callable[[int], Iterator[str]]

    def text(self, count: int) -> Iterator[str]:
        if self.suffix != ".json":
            return self.lines(count)
        return chain(["[\n"], (line.replace("\n", ",\n") for line in self.lines(count)), ["{}]\n"])


def ring(ranks: int, steps: int, messages_per_step: int) -> Iterator[str]:
    """ALOG in which each rank computes, sends to the next and waits for the one before. Steps end in a reduction."""
    for index, name in enumerate(ALOG_STATES):
        yield f"-13 0 {2 * index + 1} {2 * index + 2} 0 0 red:gray3 {name}\n"
    for rank in range(ranks):
        after, before = (rank + 1) % ranks, (rank - 1) % ranks
        time = 0
        for _ in range(steps):
            yield f"1 {rank} 0 0 0 {time}\n"
            for _ in range(messages_per_step):
                sent = time + 20 + (rank * 7 + time // 100) % 50
                yield (
                    f"3 {rank} 0 0 0 {time}\n4 {rank} 0 0 0 {sent}\n"
                    f"5 {rank} 0 0 0 {sent}\n-101 {rank} 0 {after} 0 {sent + 1} 0 64\n6 {rank} 0 0 0 {sent + 2}\n"
                    f"7 {rank} 0 0 0 {sent + 3}\n-102 {rank} 0 {before} 0 {time + 80} 0 64\n"
                    f"8 {rank} 0 0 0 {time + 81}\n"
                )
                time += 100
            yield f"9 {rank} 0 0 0 {time + rank % 40}\n10 {rank} 0 0 0 {time + 90}\n2 {rank} 0 0 0 {time + 95}\n"
            time += 100


def state(rank: int, name: str, begin: int, duration: int) -> str:
    return f'{{"ph":"X","pid":{rank},"tid":0,"name":"{name}","ts":{begin},"dur":{duration}}}\n'


def message(number: int, sender: int, receiver: int, sent: int, received: int) -> str:
    flow = f'"tid":0,"name":"flow","cat":"flow","id":{number}'
    return (
        f'{{"ph":"s","pid":{sender},{flow},"ts":{sent}}}\n'
        f'{{"ph":"f","bp":"e","pid":{receiver},{flow},"ts":{received}}}\n'
    )


def distinct_names(count: int) -> Iterator[str]:
    """A rank for every thousand names, so that a table of ranks by names would be quadratic."""
    ranks = max(2, count // 1000)
    for number in range(count):
        rank, turn = number % ranks, number // ranks
        begin = (turn + turn // 100) * 100
        yield state(rank, f"function_{number}", begin, 30 + number % 61)
        if turn % 100 == 99:
            yield state(rank, "MPI_Barrier", begin + 30 + number % 61, 160 - number % 61)


def deep_calls(count: int) -> Iterator[str]:
    """Four ranks go down ten times and wait at the bottom. Two recurse, and two call another function at each depth."""
    for rank in range(4):
        for descent in range(10):
            begin, end = descent * 10 * count, (descent + 1) * 10 * count - 1
            for depth in range(count):
                name = "recurse" if rank < 2 else f"level_{depth}"
                entered = begin + depth * (rank + 1)
                yield state(rank, name, entered, end - depth - entered)
            arrival = begin + count * (rank + 1)
            yield state(rank, "MPI_Barrier", arrival, end - count - arrival)


def many_counters(count: int) -> Iterator[str]:
    for rank in range(4):
        for sample in range(25):
            yield state(rank, "compute", sample * 100, 90)
            for counter in range(count):
                value = f'"args":{{"value":{(counter + sample * (rank + 3)) % 97}}}'
                yield f'{{"ph":"C","pid":{rank},"name":"counter_{counter}","ts":{sample * 100},{value}}}\n'


def overlapping_states(count: int) -> Iterator[str]:
    """All states of one lane overlap without nesting, and each sends a message. Some answers point backwards."""
    for number in range(count):
        yield state(0, f"task_{number % 50}", number * 10, count * 10)
        yield state(1, "MPI_Recv", number * 10, 8)
        yield message(number, 0, 1, number * 10 + 1, number * 10 + 7)
        if number % 2 == 0:
            yield message(count + number, 1, 0, number * 10 + 6, number * 10 + 2)


def one_lane(count: int) -> Iterator[str]:
    """Steps of ten phases, each of which calls nine functions."""
    for number in range(count * 9 // 10):
        begin = number * 100
        if number % 90 == 0:
            yield state(0, "step", begin, 9000)
        if number % 9 == 0:
            yield state(0, f"phase_{number // 9 % 10}", begin, 900)
        yield state(0, f"function_{number * 7 % 90}", begin + 1, 30 + number % 61)


def bare_messages(count: int) -> Iterator[str]:
    """64 ranks send to all the others, a hundred messages within each state."""
    for number in range(count):
        rank, turn = number % 64, number // 64
        if turn % 100 == 0:
            yield state(rank, "exchange", turn * 10, 1000)
        yield message(number, rank, (rank + 1 + turn % 63) % 64, turn * 10 + 1, turn * 10 + 2 + number % 7)


def many_samples(count: int) -> Iterator[str]:
    """Four ranks sample four counters, a thousand times within each state."""
    for number in range(count):
        rank, counter, turn = number % 4, number // 4 % 4, number // 16
        if counter == 0 and turn % 1000 == 0:
            yield state(rank, "compute", turn * 10, 9000)
        value = f'"args":{{"value":{number * 7919 % 1009 / 8}}}'
        yield f'{{"ph":"C","pid":{rank},"name":"counter_{counter}","ts":{turn * 10},{value}}}\n'


SHAPES = {
    "lane": Shape(10_000_000, ".json", one_lane),
    "flows": Shape(5_000_000, ".json", bare_messages),
    "samples": Shape(10_000_000, ".json", many_samples),
    "lanes": Shape(100_000, ".alog", lambda count: ring(count, 5, 1)),
    "names": Shape(1_000_000, ".json", distinct_names),
    "depth": Shape(10_000, ".json", deep_calls),
    "counters": Shape(10_000, ".json", many_counters),
    "messages": Shape(10_000_000, ".alog", lambda count: ring(10, max(1, count // 1000), 100)),
    "overlaps": Shape(20_000, ".json", overlapping_states),
}
