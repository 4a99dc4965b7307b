"""Joins the pages' markup, style sheet and scripts, and writes them as C arrays.

Usage: embed.py OUTPUT

A page is one file, so the script's modules become one: each follows those that it imports, and
they share one scope. Their top-level names must therefore differ.
"""

import re
import sys
from pathlib import Path

FOLDER = Path(__file__).parent
IMPORT = re.compile(r'^import \{[^}]*\} from "\./(\w+\.js)";\n', re.M)
BYTES_PER_LINE = 32


def read(name: str) -> str:
    return (FOLDER / name).read_text(encoding="utf-8")


def bundle(name: str, done: set[str]) -> str:
    """A module's code, after that of the modules that it imports and that are not `done`."""
    if name in done:
        return ""
    done.add(name)
    text = read(name)
    imported = "".join(bundle(other, done) for other in IMPORT.findall(text))
    return imported + re.sub(r"^export ", "", IMPORT.sub("", text), flags=re.M)


def c_array(name: str, text: str) -> str:
    """An array and not a string literal, whose length compilers limit."""
    data = text.encode() + b"\0"
    lines = (data[i : i + BYTES_PER_LINE] for i in range(0, len(data), BYTES_PER_LINE))
    body = "".join(f"  {','.join(map(str, line))},\n" for line in lines)
    return f"const unsigned char {name}[] = {{\n{body}}};\n"


def main(output: str) -> None:
    start, end = read("frame.html").split("{{data}}")
    start = start.replace("{{style}}", read("style.css"))
    end = end.replace("{{script}}", bundle("main.js", set()))
    arrays = c_array("page_frame_start", start) + c_array("page_frame_end", end)
    Path(output).write_text(f'#include "print/html/page.h"\n\n{arrays}', encoding="ascii")


if __name__ == "__main__":
    main(sys.argv[1])
