"""The C library, declared to ctypes as the build found it in the public headers."""

import ctypes
import json
import operator
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

_FOLDER = Path(__file__).parent
_SUFFIX = {"win32": ".dll", "darwin": ".dylib"}.get(sys.platform, ".so")
_DECLARED = json.loads((_FOLDER / "declarations.json").read_text())

# Calls through the first release the GIL, which costs more than a short call takes.
_RELEASING = ctypes.CDLL(str(_FOLDER / f"libspvt{_SUFFIX}"))
_HOLDING = ctypes.PyDLL(str(_FOLDER / f"libspvt{_SUFFIX}"))


class RawHandle(ctypes.Structure):
    _fields_ = [("id", ctypes.c_uint32)]


_TYPES: dict[str, Any] = {
    "void": None,
    "bool": ctypes.c_bool,
    "double": ctypes.c_double,
    "size_t": ctypes.c_size_t,
    "uint32_t": ctypes.c_uint32,
    "uint64_t": ctypes.c_uint64,
    **dict.fromkeys(_DECLARED["enums"], ctypes.c_uint32),
    **dict.fromkeys(_DECLARED["handles"], RawHandle),
}

CONSTANTS: dict[str, int] = {
    name.removeprefix("SPVT_"): number
    for enum in _DECLARED["enums"].values()
    for name, number in enum.items()
}


def flags(prefix: str, **wanted: bool) -> int:
    """As in `flags("LINK", library=True)` for SPVT_LINK_LIBRARY."""
    return sum(CONSTANTS[f"{prefix}_{name.upper()}"] for name, is_set in wanted.items() if is_set)


def ctype(c_type: str) -> Any:
    """Pointers and callbacks are all plain addresses."""
    return _TYPES.get(c_type, ctypes.c_void_p)


@dataclass(frozen=True)
class Function:
    call: Any
    result: str
    parameters: list[str]


def _declare(name: str, signature: dict[str, Any]) -> Function:
    result, parameters = signature["result"], [kind for kind, _ in signature["parameters"]]
    # Whatever works on a whole module reports how it ended. Only asking for that is short.
    is_long = result == "spvt_status" and name != "spvt_module_status"
    call = getattr(_RELEASING if is_long else _HOLDING, name)
    call.restype = ctypes.c_char_p if result == "const char *" else ctype(result)
    call.argtypes = [ctype(kind) for kind in parameters]
    return Function(call, result, parameters)


FUNCTIONS = {
    name.removeprefix("spvt_"): _declare(name, signature)
    for name, signature in _DECLARED["functions"].items()
}


def raw(name: str, *arguments: object) -> Any:
    """Calls spvt_<name> with no check at all."""
    return FUNCTIONS[name].call(*arguments)


def callback(c_type: str, function: object) -> Any:
    """A C function of a type such as "spvt_pass". It lasts as long as the returned object."""
    signature = _DECLARED["callbacks"][c_type]
    parameters = (ctype(kind) for kind, _ in signature["parameters"])
    return ctypes.CFUNCTYPE(ctype(signature["result"]), *parameters)(function)  # type: ignore[call-overload]


def encode(text: str) -> bytes:
    """SPIR-V's strings need not be valid UTF-8, so stray bytes go both ways as in file names."""
    if not isinstance(text, str):
        raise TypeError(f"expected a str, not {type(text).__name__}")
    if "\0" in text:
        raise ValueError("a string cannot hold a NUL")
    return text.encode("utf-8", "surrogateescape")


def decode(data: bytes) -> str:
    return data.decode("utf-8", "surrogateescape")


def unsigned(number: int, kind: Any = ctypes.c_uint32) -> int:
    """ctypes itself would drop the bits that do not fit."""
    number, bits = operator.index(number), 8 * ctypes.sizeof(kind)
    if number < 0 or number >> bits:
        raise OverflowError(f"{number} is no unsigned number of {bits} bits")
    return number
