"""Writes spvt's man page from the program's own help, so that the two cannot differ.

Usage: man_page.py PROGRAM OUTPUT
"""

import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

ENDING = """\
.SH ENVIRONMENT
.TP
.B NO_COLOR
If set and not empty, text is not coloured unless \\fB\\-\\-color always\\fR asks for it.
.SH "SEE ALSO"
.BR spirv\\-val (1),
.BR spirv\\-dis (1).
The manual, with the text form and the C API, is in \\fIshare/doc/spvt\\fR under the same prefix."""


def escape(text: str) -> str:
    return "\\&" + text.replace("\\", "\\e").replace("-", "\\-").replace("'", "\\(aq")


def sentence(text: str) -> str:
    return escape(text[0].upper() + text[1:] + ".")


def verbatim(block: str) -> Iterator[str]:
    yield from (".RS 4", ".nf")
    yield from (escape(line.strip()) for line in block.splitlines())
    yield from (".fi", ".RE")


def table(block: str) -> Iterator[str]:
    """Rows of a term and its meaning, which may stand on a line of its own."""
    for term, meaning in re.findall(r"^ +(\S+(?: \S+)*)\s{2,}(.+)$", block, re.MULTILINE):
        yield from (".TP", f"\\fB{escape(term)}\\fR", sentence(meaning))


def split_help(text: str) -> tuple[str, dict[str, str], list[str]]:
    """The first paragraph, those with a heading such as "Usage:", and the others."""
    first, *paragraphs = text.strip().split("\n\n")
    headed, plain = {}, []
    for paragraph in paragraphs:
        if match := re.fullmatch(r"(\w+):[ \n](.*)", paragraph, re.DOTALL):
            headed[match[1]] = match[2]
        else:
            plain.append(paragraph)
    return first, headed, plain


def prose(paragraphs: list[str]) -> Iterator[str]:
    for paragraph in paragraphs:
        yield from (".PP", *map(escape, paragraph.splitlines()))


def command_section(text: str) -> Iterator[str]:
    first, headed, plain = split_help(text)
    yield f'.SS "{escape(headed["Usage"])}"'
    yield sentence(first.partition(": ")[2])
    yield from prose(plain)
    yield from table(headed["Options"])
    yield from (".PP", "Examples:", *verbatim(headed["Examples"]))


def page(program: str) -> Iterator[str]:
    def ask(*arguments: str) -> str:
        return subprocess.check_output([program, *arguments], text=True)

    first, headed, plain = split_help(ask("--help"))
    yield f'.TH SPVT 1 "" "{ask("--version").partition(" (")[0]}" "User Commands"'
    yield from (".SH NAME", "spvt \\- read, link, legalize and optimize SPIR\\-V")
    yield from (".SH SYNOPSIS", *verbatim(headed["Usage"]))
    yield from (".SH DESCRIPTION", *prose([first, *plain]))
    yield ".SH COMMANDS"
    for line in headed["Commands"].splitlines():
        yield from command_section(ask(line.split()[0], "--help"))
    yield ".SH PASSES"
    yield from table(re.sub(r"(?m)^(\S+) +", r" \1  ", ask("opt", "--list-passes")))
    yield ENDING


if __name__ == "__main__":
    Path(sys.argv[2]).write_text("\n".join(page(sys.argv[1])) + "\n")
