"""Calls on a module: its lock, checking and converting arguments, and turning failures into
exceptions. Every call on a module goes through here, and follows the function's C signature."""

from __future__ import annotations

import contextlib
import ctypes
import threading
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any, ClassVar, cast

from ._enums import Severity
from ._errors import BadInputError, Diagnostic, Error, MisuseError, StaleHandleError
from ._native import CONSTANTS, FUNCTIONS, RawHandle, ctype, decode, encode, raw, unsigned

if TYPE_CHECKING:
    from ._module import Module

OK, BAD_INPUT, MISUSE = CONSTANTS["OK"], CONSTANTS["BAD_INPUT"], CONSTANTS["MISUSE"]
ARRAYS = {f"const {kind} *": kind for kind in ("spvt_value", "uint32_t", "uint64_t")}


class Handle:
    """What values, nodes and regions share. Two handles of one entity are equal."""

    __slots__ = ("id", "module")
    _noun: ClassVar[str]
    _classes: ClassVar[dict[str, type[Handle]]] = {}

    def __init_subclass__(cls) -> None:
        if cls.__base__ is Handle:
            cls._noun = cls.__name__.lower()
            Handle._classes[f"spvt_{cls._noun}"] = cls

    def __init__(self, module: Module, id: int) -> None:
        self.module = module
        self.id = id

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and (other.module, other.id) == (self.module, self.id)

    def __hash__(self) -> int:
        return self.id

    def __str__(self) -> str:
        return self.module._text(f"print_{self._noun}", self)

    def __repr__(self) -> str:
        try:
            return str(self)
        except Error:
            return f"<stale {self._noun} {self.id}>"

    @property
    def exists(self) -> bool:
        """False once it has been erased, by you or by a pass."""
        with self.module._lock:
            return bool(raw(f"{self._noun}_exists", self.module._address, RawHandle(self.id)))

    def _ask(self, query: str, *arguments: object) -> Any:
        return self.module._ask(f"{self._noun}_{query}", self, *arguments)

    def _edit(self, edit: str, *arguments: object) -> Any:
        return self.module._edit(f"{self._noun}_{edit}", self, *arguments)

    def _list(self, item: str) -> list[Any]:
        """For a pair of queries such as spvt_node_arg_count() and spvt_node_arg()."""
        return [self._ask(item, index) for index in range(self._ask(f"{item}_count"))]


class ModuleCalls:
    """Owns a C module. That takes one thread at a time, hence the lock."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._address: int | None = raw("module_create")
        if not self._address:
            raise MemoryError

    def __del__(self, destroy: Any = FUNCTIONS["module_destroy"].call) -> None:
        address, self._address = getattr(self, "_address", None), None
        destroy(address)

    # ---- Diagnostics ----

    @property
    def diagnostics(self) -> list[Diagnostic]:
        """All warnings and errors so far, oldest first."""
        return self._diagnostics_from(0)

    def _diagnostic_count(self) -> int:
        with self._lock:
            return int(raw("diagnostic_count", self._address))

    def _diagnostics_from(self, first: int) -> list[Diagnostic]:
        with self._lock:
            indices = range(first, self._diagnostic_count())
            return [_diagnostic(raw("diagnostic_at", self._address, index)) for index in indices]

    def _failure(self, status: int, first: int = 0) -> Exception:
        """On a module that had failed before, a call leaves no diagnostics of its own."""
        if status not in (BAD_INPUT, MISUSE):
            return MemoryError()
        diagnostics = self._diagnostics_from(first) or self.diagnostics
        text = "\n".join(d.text for d in diagnostics if d.severity is Severity.ERROR)
        return (BadInputError if status == BAD_INPUT else MisuseError)(text, diagnostics)

    # ---- Arguments and results ----

    def _raw_handle(self, c_type: str, handle: object) -> RawHandle:
        """The library would fail the module for a bad handle, so this finds it first."""
        wanted = Handle._classes[c_type]
        if not isinstance(handle, wanted):
            raise TypeError(f"expected a {wanted.__name__}, not {type(handle).__name__}")
        if handle.module is not cast("Module", self):
            raise StaleHandleError(f"this {wanted._noun} belongs to another module")
        if handle.exists:
            return RawHandle(handle.id)
        if not raw("module_is_readable", self._address):
            raise self._failure(raw("module_status", self._address))
        raise StaleHandleError(f"{wanted._noun} {handle.id} has been erased")

    def _convert(self, c_type: str, argument: Any) -> object:
        if isinstance(argument, RawHandle):
            return argument
        if c_type in Handle._classes:
            return self._raw_handle(c_type, argument)
        if c_type == "const char *":
            return argument if isinstance(argument, bytes | None) else encode(argument)
        kind = ctype(c_type)
        if kind is ctypes.c_double:
            return float(argument)
        return argument if kind in (ctypes.c_void_p, ctypes.c_bool) else unsigned(argument, kind)

    def _arguments(self, c_types: Iterable[str], arguments: Iterable[Any]) -> Iterator[object]:
        """One iterable stands for an array and its count."""
        parameters = iter(c_types)
        for argument in arguments:
            c_type = next(parameters)
            if c_type not in ARRAYS:
                yield self._convert(c_type, argument)
                continue
            items = [self._convert(ARRAYS[c_type], item) for item in list(argument)]
            yield (ctype(ARRAYS[c_type]) * len(items))(*items)
            yield len(items)
            next(parameters)

    def _wrap(self, c_type: str, result: Any) -> Any:
        if c_type in Handle._classes:
            return Handle._classes[c_type](cast("Module", self), result.id) if result.id else None
        return decode(result) if isinstance(result, bytes) else result

    # ---- Calls ----

    def _call(self, name: str, arguments: Iterable[object]) -> Any:
        function = FUNCTIONS[name]
        result = function.call(self._address, *self._arguments(function.parameters[1:], arguments))
        return self._wrap(function.result, result)

    def _ask(self, name: str, *arguments: object) -> Any:
        """A query, which may go on answering after the module has failed."""
        with self._lock:
            before = raw("module_status", self._address)
            result = self._call(name, arguments)
            status = raw("module_status", self._address)
            if status != OK and (status != before or not raw("module_is_readable", self._address)):
                raise self._failure(status)
            return result

    def _edit(self, name: str, *arguments: object) -> Any:
        """A call that gives no status of its own."""
        with self._lock:
            result = self._call(name, arguments)
            if (status := raw("module_status", self._address)) != OK:
                raise self._failure(status)
            return result

    def _job(self, name: str, *arguments: object) -> None:
        """A call that gives a status."""
        with self._lock:
            first = self._diagnostic_count()
            if (status := self._call(name, arguments)) != OK:
                raise self._failure(status, first)

    def _output(self, name: str, *arguments: object, unit: int = 1) -> bytes:
        """A job whose last two parameters get its output."""
        start, size = ctypes.c_void_p(), ctypes.c_size_t()
        with self._lock:
            self._job(name, *arguments, ctypes.byref(start), ctypes.byref(size))
            return ctypes.string_at(start, size.value * unit)

    def _text(self, name: str, *arguments: object) -> str:
        return decode(self._output(name, *arguments))


def _diagnostic(address: int) -> Diagnostic:
    message, text, file = (
        decode(raw(f"diagnostic_{n}", address)) for n in ("message", "text", "file")
    )
    line, column, word = (raw(f"diagnostic_{n}", address) for n in ("line", "column", "word"))
    return Diagnostic(
        Severity(raw("diagnostic_severity", address)), message, text, file, line, column, word
    )


def optional(handle: Handle | None) -> Handle | RawHandle:
    """For a parameter that may be none."""
    return RawHandle(0) if handle is None else handle


@contextlib.contextmanager
def locked(*modules: ModuleCalls) -> Iterator[None]:
    """Locks are taken in one order, so that two threads cannot wait for each other."""
    with contextlib.ExitStack() as stack:
        for module in sorted(modules, key=id):
            if not isinstance(module, ModuleCalls):
                raise TypeError(f"expected a Module, not {type(module).__name__}")
            stack.enter_context(module._lock)
        yield
