#!/usr/bin/env python3
"""Checks that the commands in the manual run as written, and that its links lead somewhere.

Each shell block, and each `wideshot ...` in the text, runs in a folder of its own and with no display. The names that
the manual uses for its inputs are made there when a command first reads them. A `console` block must also print what
it shows. A command that cannot run here, or is only mentioned, must be known to --help with all its options.
"""

import argparse
import functools
import itertools
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SECONDS_FOR_A_COMMAND = 60
EXCEEDED = 3  # a verdict, which two recordings of one program may get by chance

# What is not run, by a pattern for the command.
REASONS = {
    r"^sudo ": "needs root",
    r"^(ssh|srun) ": "needs a cluster",
    r"^(\./dev|cmake|ctest) |^build(-collect)?/": "builds or installs Wideshot itself",
    r"wideshot-index ": "needs the MPI that it was built with, as in tst_index",
    r"^wideshot attach": "would find the user's other recordings; tst_live covers it",
    r"^wideshot record -[pa]\b": "records what is not this test's, until Ctrl+C; tst_collect covers it",
    r"^wideshot record .*(cycles|cache-misses)": "needs a PMU",
    r"^wideshot .*(--sample |--metric page-faults)|^perf ": "needs perf events, which most containers forbid",
}

APP = "int solve(int step) { return step * step; } int main(int count, char **) { return solve(count) == 0; }"

# The manual's names for inputs, and how each is made as $NAME.
INPUTS = {
    "ranks run.wsrec app.wsrec old new next before after RUN PATH A B": 'cp -r "$DEMO" $NAME',
    "traces": '"$GENERATOR" 5 4 $NAME',
    "traces.otf2": 'for end in "" .def .otf2; do cp -r "$DATA/otf2/scripted-matching/run$end" traces$end; done',
    "scorep-run": 'cp -r "$DATA/otf2/scripted-matching" $NAME',
    "sts.gz+": 'cp "$DATA/dvm/mixed-p4.sts.gz+" $NAME',
    "perf.csv": 'cp "$DATA/perf-stat/stderr-mixed.csv" $NAME',
    "a.json": 'cp "$DATA/command_line/small.json" $NAME',
    "b.alog": 'cp "$DATA/alog/rollover.log" $NAME',
    "tau.trc": 'cp "$DATA/tau-trace/ring/tautrace.0.0.0.trc" $NAME',
    "tau.edf": 'cp "$DATA/tau-trace/ring/events.0.edf" $NAME',
    "run.wshot trace.json.gz": "wideshot convert --demo -o $NAME",
    "np1.json": "wideshot convert --demo --lanes 0 --to 1s -o $NAME",
    "np8.json np64.json": "wideshot convert --demo --to 1s -o $NAME",
    "run.tar.gz": 'tar czf $NAME -C "$DEMO" .',
    "runs.zip": 'mkdir results; cp -r "$DATA/otf2/scripted-matching" results/large; cp -r results/{large,small};'
                '"$PYTHON" -m zipfile -c $NAME results; rm -r results',
    "slow.wsview": """cp -r "$DEMO" ranks; echo '{"wideshot_view": 1, "run": "ranks", "notes": "Late."}' >$NAME""",
    "app.cpp": f"echo '{APP}' >$NAME",
    "app": f"echo '{APP}' | g++ -finstrument-functions -x c++ - -o $NAME",
    "old.wsrec": "wideshot record -o $NAME -- mpirun -n 4 ../app/app",
}
RECIPES = {name: recipe for names, recipe in INPUTS.items() for name in names.split()}

# One of each fault, which the check must find before it is believed.
WRONG_PAGE = """# Wrong
[A page](missing.md), [a heading](#missing), [its own](#wrong), `wideshot profil`, `wideshot profile --bye` and
`wideshot profile ranks/ --lanes 99`.
```sh
wideshot info ranks/
wideshot info missing/ | cat
sudo wideshot record --colonel -- ./app
```
```console
$ wideshot info --demo
  Processes  9 on 1 host
```
"""
WRONG_LINES = [2, 2, 2, 2, 3, 6, 7, 10]


@dataclass
class Command:
    line: int
    text: str
    shown: list[str] = field(default_factory=list)  # lines that it must print
    is_in_text: bool = False

    @property
    def words(self) -> list[str]:
        return shlex.split(self.text, comments=True)

    @property
    def inputs(self) -> list[str]:
        read = (word for before, word in zip(["", *self.words], self.words) if before != "-o")
        return [name for word in read if (name := word.removeprefix("./").partition("/")[0]) in RECIPES]

    @property
    def is_mention(self) -> bool:
        return self.is_in_text and not self.inputs and "--demo" not in self.words

    @property
    def reason_not_to_run(self) -> str | None:
        plain = " ".join(self.words)
        return next((reason for pattern, reason in REASONS.items() if re.search(pattern, plain)), None)


Fault = tuple[int, str]


class Page:
    FENCE = re.compile(r"^( *)```(\w*)\n(.*?)^\1```$", re.MULTILINE | re.DOTALL)

    def __init__(self, path: Path) -> None:
        self.path = path
        self.text = path.read_text(encoding="utf-8")
        self.prose = self.FENCE.sub(lambda block: "\n" * block[0].count("\n"), self.text)

    def find(self, pattern: str) -> Iterator[tuple[int, str]]:
        for match in re.finditer(pattern, self.prose, re.MULTILINE):
            yield self.prose.count("\n", 0, match.start()) + 1, match[1]

    def anchors(self) -> set[str]:
        """As GitHub makes them."""
        return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for _, title in self.find(r"^#+ (.*)")}

    def blocks(self) -> Iterator[tuple[int, str, str]]:
        for block in self.FENCE.finditer(self.text):
            yield self.text.count("\n", 0, block.start()) + 1, block[2], block[3]

    def scripts(self) -> Iterator[list[Command]]:
        """The commands of one script share a folder."""
        for start, language, body in self.blocks():
            script: list[Command] = []
            for line, text in enumerate(body.splitlines(), start + 1):
                if language == "console" and text.startswith("$ "):
                    script.append(Command(line, text[2:]))
                elif language == "console":
                    script[-1].shown.append(text)
                elif language == "sh" and script and script[-1].text.endswith("\\"):
                    script[-1].text = script[-1].text[:-1] + text
                elif language == "sh" and text.strip()[:1] not in ("", "#"):
                    script.append(Command(line, text.strip()))
            if script:
                yield script
        for line, text in self.find(r"`([^`]+)`"):
            if re.match(r"(sudo )?wideshot\s", text):
                yield [Command(line, text.replace("\n", " ").replace("\\|", "|"), is_in_text=True)]

    def faults(self) -> Iterator[Fault]:
        for line, language, _ in self.blocks():
            if not language:
                yield line, "a block needs a language: sh or console to be run, or else such as text"
        for line, _ in self.find(r"^ {4}(wideshot) "):
            yield line, "an indented block is not run; fence it"
        for line, link in self.find(r"\]\((?!https?:)([^)\s]+)\)"):
            name, _, anchor = link.partition("#")
            target = self.path.parent / name if name else self.path
            if not target.exists() or (anchor and anchor not in Page(target).anchors()):
                yield line, f"the link {link} leads nowhere"


class Runner:
    def __init__(self, programs: Path, generator: Path, scratch: Path) -> None:
        self.scratch = scratch
        self.environment = {
            "PATH": f"{programs}:{os.environ['PATH']}", "LANG": "C.UTF-8", "WIDESHOT_CACHE_SIZE": "0",
            "HOME": str(scratch), "XDG_RUNTIME_DIR": str(scratch), "SCRATCH": str(scratch),
            "DATA": str(ROOT / "tests/data"), "DEMO": str(ROOT / "resources/demo/fire.wsrec"),
            "GENERATOR": str(generator), "PYTHON": sys.executable,
            "OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
            "OMPI_MCA_rmaps_base_oversubscribe": "1", "OMPI_MCA_oob_tcp_if_include": "lo", "HYDRA_IFACE": "lo",
        }
        self.help_of = functools.cache(lambda command: self.shell(f"{command} --help", scratch)[1])
        for name, recipe in RECIPES.items():
            (scratch / name).mkdir()
            status, output = self.shell(f"NAME={name}; {recipe}", scratch / name)
            if status != 0:
                sys.exit(f"{name} could not be made: {output}")

    def shell(self, text: str, folder: Path) -> tuple[int, str]:
        with subprocess.Popen(["bash", "-eo", "pipefail", "-c", text], cwd=folder, env=self.environment,
                              stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                              encoding="utf-8", errors="replace", start_new_session=True) as process:
            try:
                output = process.communicate(timeout=SECONDS_FOR_A_COMMAND)[0]
            except subprocess.TimeoutExpired:
                os.killpg(process.pid, signal.SIGKILL)
                output = "it did not end"
        return process.returncode, output

    def unknown_words(self, command: Command) -> list[str]:
        """The subcommand and options that --help lacks. Placeholders, in capitals, stand for any."""
        words = command.words
        if words[0] == "./dev":
            helped, asked = self.help_of(shlex.quote(str(ROOT / "dev"))), words[1:2]
        elif "wideshot" in words and "apt" not in words:
            words = list(itertools.takewhile(lambda word: word != "--", words[words.index("wideshot") + 1:]))
            name = words[0] if re.fullmatch(r"[a-z][a-z-]*", words[0]) else ""
            if name and f"\n  {name} " not in self.help_of("wideshot"):
                return [name]
            helped, asked = self.help_of(f"wideshot {name}"), [word for word in words if re.match(r"--?\w", word)]
        else:
            return []
        return [word for word in asked if not re.search(rf"[ ,]{re.escape(word)}[ ,\n]", helped)]

    def fault_of(self, command: Command, folder: Path) -> str | None:
        if command.is_mention or command.reason_not_to_run:
            unknown = self.unknown_words(command)
            return f"--help does not know {', '.join(unknown)}" if unknown else None
        for name in command.inputs:
            if not (folder / name).exists():
                shutil.copytree(self.scratch / name, folder, dirs_exist_ok=True)
        status, output = self.shell(command.text, folder)
        if status != 0 and not (status == EXCEEDED and "--fail-above" in command.words):
            return f"status {status}: {output.strip()[-400:]}"
        lacking = [line for line in command.shown if line not in output.splitlines()]
        return f"it does not print {lacking[0]!r}, but:\n{output}" if lacking else None

    def faults_of(self, script: list[Command]) -> list[Fault]:
        with tempfile.TemporaryDirectory(dir=self.scratch) as folder:
            return [(command.line, f"`{command.text}`: {fault}") for command in script
                    if (fault := self.fault_of(command, Path(folder)))]

    def check(self, page: Page) -> list[Fault]:
        return sorted(itertools.chain(page.faults(), *map(self.faults_of, page.scripts())))


def print_coverage(pages: list[Page]) -> None:
    commands = [command for page in pages for script in page.scripts() for command in script if not command.is_mention]
    for reason in REASONS.values():
        print(f"Not run, as it {reason}:")
        for text in dict.fromkeys(" ".join(each.words) for each in commands if each.reason_not_to_run == reason):
            print("   ", text)
    print(f"Ran {sum(not command.reason_not_to_run for command in commands)} commands of {len(pages)} pages.")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--programs", type=Path, default=ROOT / "build/bin", help="the folder of wideshot")
    parser.add_argument("--generator", type=Path, default=ROOT / "build/bench/bench_kineto_generate")
    parser.add_argument("pages", type=Path, nargs="*", help="by default, all")
    options = parser.parse_args()
    pages = [Page(path) for path in options.pages or sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])]
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(os.cpu_count()) as pool:
        runner = Runner(options.programs.resolve(), options.generator.resolve(), Path(scratch))
        wrong = Path(scratch, "wrong.md")
        wrong.write_text(WRONG_PAGE, encoding="utf-8")
        planted = runner.check(Page(wrong))
        if [line for line, _ in planted] != WRONG_LINES:
            sys.exit(f"The check is broken. In a page with faults on lines {WRONG_LINES} it finds {planted}.")
        faults = [f"{page.path}:{line}: {fault}" for page, found in zip(pages, pool.map(runner.check, pages))
                  for line, fault in found]
    print_coverage(pages)
    print("\n".join(faults) or "All is as written.")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
