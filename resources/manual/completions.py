"""A program's help as completion scripts."""

import re
from collections.abc import Iterator
from pathlib import Path
from shlex import quote

from help_page import HelpPage, Option


def bash_cases(page: HelpPage) -> Iterator[str]:
    operand = "command" if page.runs_command() else "file" if page.takes_paths() else "none"
    yield f"operand={operand}"
    yield "options=" + quote(" ".join(name for option in page.options() for name in option.names))
    values = [f"[{name}]={quote('/' if option.takes_file() else ' '.join(option.words()))}"
              for option in page.options() if option.placeholder for name in option.names]
    yield f"values=({' '.join(values)})"


def bash(name: str, page: HelpPage) -> Iterator[str]:
    cases = [f"    {command}) {'; '.join(bash_cases(its_page))} ;;"
             for command, its_page in [*page.commands.items(), ("*", page)]]
    script = Path(__file__).with_name("completion.bash.in").read_text(encoding="utf-8")
    for key, value in {"name": name, "function": "_" + name.replace("-", "_"), "cases": "\n".join(cases),
                       "commands": " ".join(page.commands)}.items():
        script = script.replace(f"@{key}@", value)
    yield from script.splitlines()


def zsh_text(text: str) -> str:
    return re.sub(r"([][:\\])", r"\\\1", text)


def zsh_option(option: Option, name: str) -> str:
    if not option.placeholder:
        return f"*{name}[{zsh_text(option.text)}]"
    action = "_files" if option.takes_file() else f"({' '.join(option.words())})" if option.words() else " "
    joint = "=" if name.startswith("--") else "+"
    return f"*{name}{joint}[{zsh_text(option.text)}]:{zsh_text(option.placeholder)}:{action}"


def zsh_arguments(page: HelpPage) -> str:
    specs = [zsh_option(option, name) for option in page.options() for name in option.names]
    if page.runs_command():
        specs.append("(-)*::command:_normal")
    elif page.takes_paths():
        specs.append("*:path:_files")
    return " \\\n        ".join(["_arguments -S", *map(quote, specs)])


def zsh(name: str, page: HelpPage) -> Iterator[str]:
    yield from [f"#compdef {name}", ""]
    if page.commands:
        described = " ".join(quote(f"{command}:{its_page.summary}") for command, its_page in page.commands.items())
        yield f"local -a subcommands=({described})"
        yield "if ((CURRENT == 2)) && [[ $PREFIX != -* ]]; then"
        yield "    _alternative 'commands:command:{_describe command subcommands}' 'files:path:_files'"
        yield from ["    return", "fi"]
    yield "case $words[2] in"
    for command, its_page in page.commands.items():
        yield from [f"{command})", "    shift words; ((CURRENT--))", f"    {zsh_arguments(its_page)} ;;"]
    yield from ["*)", f"    {zsh_arguments(page)} ;;", "esac"]


def fish_rules(start: str, page: HelpPage) -> Iterator[str]:
    for option in page.options():
        names = " ".join(f"-l {name[2:]}" if name.startswith("--") else f"-s {name[1:]}" for name in option.names)
        value = " -rF" if option.takes_file() else f" -xa {quote(' '.join(option.words()))}"
        yield f"{start} {names}{value if option.placeholder else ''} -d {quote(option.text)}"
    if page.runs_command():
        yield f"{start} -a '(__fish_complete_command)'"
    elif not page.takes_paths():
        yield f"{start} -f"


def fish(name: str, page: HelpPage) -> Iterator[str]:
    start = f"complete -c {name}"
    for command, its_page in page.commands.items():
        yield f"{start} -n 'test (count (commandline -opc)) = 1' -a {command} -d {quote(its_page.summary)}"
        yield from fish_rules(f"{start} -n 'contains -- {command} (commandline -opc)[2]'", its_page)
    if page.commands:
        start += f" -n 'not __fish_seen_subcommand_from {' '.join(page.commands)}'"
    yield from fish_rules(start, page)
