"""What the library knows by name: opcodes, enumerants, passes and targets."""

import ctypes
from itertools import count, takewhile

from ._native import decode, encode, raw, unsigned


def versions() -> tuple[str, str]:
    return decode(raw("version")), decode(raw("grammar_version"))


def opcode(name: str | int) -> int:
    """The number of an opcode such as "IAdd". A number stays as it is."""
    if not isinstance(name, str):
        return name
    number: int = raw("opcode_named", encode(name))
    if not number:
        hint = '; names go without "Op"' if name.startswith("Op") else ""
        raise ValueError(f"there is no opcode {name!r}{hint}")
    return number


def opcode_name(number: int) -> str:
    """Empty if there is no such opcode."""
    return decode(raw("opcode_name", unsigned(number)))


def enumerant(kind: str, name: str | int) -> int:
    """As in `enumerant("BuiltIn", "Position")` or `enumerant("GLSL.std.450", "Sqrt")`."""
    if not isinstance(name, str):
        return name
    number = ctypes.c_uint32()
    if not raw("enumerant_named", encode(kind), encode(name), ctypes.byref(number)):
        raise ValueError(f"there is no {kind} {name!r}")
    return number.value


def enumerant_name(kind: str, number: int) -> str:
    """Empty if there is no such enumerant."""
    return decode(raw("enumerant_name", encode(kind), unsigned(number)))


def _listed(function: str) -> list[str]:
    return [decode(text) for text in takewhile(bool, (raw(function, i) for i in count()))]


def passes() -> dict[str, str]:
    """The built-in passes, each with its summary."""
    return dict(zip(_listed("pass_name"), _listed("pass_summary"), strict=True))


def targets() -> list[str]:
    """The environments, such as "vulkan1.3"."""
    return _listed("target_name")
