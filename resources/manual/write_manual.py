"""Usage: write_manual.py NAME VERSION PROGRAM FOLDER

Writes the man page of NAME and its completion for bash, zsh and fish, from what PROGRAM prints for --help.
"""

import sys
from pathlib import Path

import completions
from help_page import read_help
from man_page import man_page


def write_manual(name: str, version: str, program: str, folder: str) -> None:
    page = read_help(program)
    closing = Path(__file__).with_name(f"{name}.roff").read_text(encoding="utf-8")
    Path(folder).mkdir(parents=True, exist_ok=True)
    for file, lines in {f"{name}.1": man_page(name, version, page, closing),
                        name: completions.bash(name, page),
                        f"_{name}": completions.zsh(name, page),
                        f"{name}.fish": completions.fish(name, page)}.items():
        Path(folder, file).write_text("\n".join(lines) + "\n", encoding="utf-8")


if __name__ == "__main__":
    write_manual(*sys.argv[1:])
