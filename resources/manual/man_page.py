"""A program's help as a man page."""

import re
from collections.abc import Iterator

from help_page import HelpPage, Option

ESCAPES = {"\\": r"\e", "-": r"\-", "'": r"\(aq", '"': r"\(dq", "`": r"\(ga", "^": r"\(ha", "~": r"\(ti", "|": r"|\:"}


def roff(text: str) -> str:
    escaped = "".join(ESCAPES.get(each, each if each.isascii() else f"\\[u{ord(each):04X}]") for each in text)
    return r"\&" + escaped if escaped.startswith(".") else escaped


def command_lines(lines: list[str]) -> Iterator[str]:
    """Each may have a remark after two spaces."""
    for line in lines:
        command, *remark = re.split("  +", line.strip(), maxsplit=1)
        yield from [".TP", rf"\fB{roff(command)}\fR", roff(remark[0])] if remark else [".HP", rf"\fB{roff(command)}\fR"]


def paragraphs(blocks: list[list[str]]) -> Iterator[str]:
    for lines in blocks:
        yield ".PP"
        for line in lines:
            yield from [".RS 2", roff(line.strip()), ".RE"] if line.startswith(" ") else [roff(line)]


def option_list(options: list[Option]) -> Iterator[str]:
    for option in options:
        names = ", ".join(rf"\fB{roff(name)}\fR" for name in option.names)
        value = rf" \fI{roff(option.placeholder)}\fR" if option.placeholder else ""
        yield from [".TP", names + value, roff(option.text)]


def examples(page: HelpPage) -> Iterator[str]:
    yield from [".PD 0", *command_lines(page.examples), ".PD"]


def command_section(name: str, page: HelpPage, program: HelpPage) -> Iterator[str]:
    """Leaves out what the program's own help says too."""
    yield from [f".SS {roff(name)}", *command_lines(page.usage[:1]), ".PP", roff(page.summary + ".")]
    said = [lines[0] for lines in program.paragraphs]
    yield from paragraphs([lines for lines in page.paragraphs if lines[0] not in said])
    shared = [title for title, options in page.groups.items() if program.groups.get(title) == options]
    for title, options in page.groups.items():
        if title not in shared:
            yield from [".PP", roff(title + ":"), ".RS 2", *option_list(options), ".RE"]
    if shared:
        yield from [".PP", "From OPTIONS above: " + ", ".join(rf"\fI{roff(title)}\fR" for title in shared) + "."]
    if page.exit_status != program.exit_status:
        yield from [".PP", roff("Exit status: " + page.exit_status)]
    yield from [".PP", "Examples:", ".RS 2", *examples(page), ".RE"]


def man_page(name: str, version: str, page: HelpPage, closing: str) -> Iterator[str]:
    summary = page.summary.removeprefix("Wideshot ")
    yield from [f'.TH {roff(name.upper())} 1 "" "Wideshot {version}" "User Commands"', ".nh", ".ad l"]
    yield from [".SH NAME", rf"{roff(name)} \- {roff(summary[0].lower() + summary[1:])}"]
    yield from [".SH SYNOPSIS", *command_lines(page.usage)]
    yield from [".SH DESCRIPTION", roff(page.summary + "."), *paragraphs(page.paragraphs)]
    yield ".SH OPTIONS"
    for title, options in page.groups.items():
        if len(page.groups) > 1:
            yield f".SS {roff(title)}"
        yield from option_list(options)
    if page.commands:
        yield ".SH COMMANDS"
    for command, its_page in page.commands.items():
        yield from command_section(command, its_page, page)
    if page.exit_status:
        yield from [".SH EXIT STATUS", roff(page.exit_status)]
    yield from [".SH EXAMPLES", *examples(page), *closing.splitlines()]
