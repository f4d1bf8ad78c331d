"""Reads what a program prints for --help, which it makes from its own tables of commands and options."""

import re
import subprocess
from dataclasses import dataclass, field

NAMES = re.compile(r"  (-[\w-]+(?:, ?-[\w-]+)*)(?: (\S+))? *")


@dataclass
class Option:
    names: list[str]
    placeholder: str  # empty for a flag
    text: str

    def words(self) -> list[str]:
        """The values that the placeholder spells out, as in `N|all`."""
        return [word for word in re.split("[|,]", self.placeholder) if re.fullmatch("[a-z][a-z0-9.-]*", word)]

    def takes_file(self) -> bool:
        return re.search(r"FILE|FOLDER|PATH|[A-Z]\.[a-z]", self.placeholder) is not None


@dataclass
class HelpPage:
    summary: str
    usage: list[str] = field(default_factory=list)
    paragraphs: list[list[str]] = field(default_factory=list)
    groups: dict[str, list[Option]] = field(default_factory=dict)
    commands: dict[str, "HelpPage"] = field(default_factory=dict)
    examples: list[str] = field(default_factory=list)
    exit_status: str = ""

    def options(self) -> list[Option]:
        return [option for group in self.groups.values() for option in group]

    def runs_command(self) -> bool:
        return "-- COMMAND" in self.usage[0]

    def takes_paths(self) -> bool:
        return "PATH" in self.usage[0] or any("PATH" in lines[0] for lines in self.paragraphs)


def parse_option(entry: str) -> Option:
    """The text follows two spaces or a line break, or one space where the names just fill their column."""
    line, *more = entry.split("\n")
    parts = re.fullmatch(r"(  \S.*?)  +(.*)", line) or re.fullmatch("(.*)()" if more else r"(  \S+ \S+) (.*)", line)
    names = parts and NAMES.fullmatch(parts[1])
    if not parts or not names:
        raise ValueError(f"this line of --help is no option: {line}")
    return Option(re.split(", ?", names[1]), names[2] or "", " ".join(" ".join([parts[2], *more]).split()))


def read_help(*command: str) -> HelpPage:
    text = subprocess.run([*command, "--help"], stdout=subprocess.PIPE, encoding="utf-8", check=True).stdout
    summary, *blocks = re.split("\n\n+", text.strip().replace("Usage: ", "Usage:\n  "))
    page = HelpPage(summary.rstrip("."))
    for block in blocks:
        title, _, body = block.partition(":\n")
        lines = [line[2:] for line in body.split("\n")]
        if title == "Usage":
            page.usage = lines
        elif title == "Commands":
            for name, line in (line.split(maxsplit=1) for line in lines):
                page.commands[name] = read_help(*command, name)
                page.commands[name].summary = line
        elif title == "Examples":
            page.examples = lines
        elif body.startswith("  -"):
            page.groups[title] = [parse_option(entry) for entry in re.split("\n(?=  -)", body)]
        elif block.startswith("Exit status: "):
            page.exit_status = " ".join(block.split()[2:])
        else:
            page.paragraphs.append(block.split("\n"))
    return page
