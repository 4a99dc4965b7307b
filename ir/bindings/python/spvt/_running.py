"""Running a module with no driver, on anything with the buffer protocol."""

from __future__ import annotations

import array
import contextlib
import ctypes
import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import groupby
from typing import TYPE_CHECKING, Any, Protocol, TextIO, TypeVar, cast

from ._callbacks import Callbacks, calling_back
from ._calls import OK, ModuleCalls
from ._native import FUNCTIONS, decode, raw

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer

    class Array(Protocol):
        """Before Python 3.12, NumPy's stubs do not say that an array is a buffer."""

        @property
        def __array_interface__(self) -> object: ...

    Buffer = ReadableBuffer | Array


@dataclass(frozen=True)
class Address:
    """Where a buffer lies that the module reaches through a physical pointer."""

    address: int


# A binding of set 0, (set, binding), (set, binding, element of an array), or an address.
Place = int | tuple[int, int] | tuple[int, int, int] | Address
_P = TypeVar("_P", bound=Place)


def bytes_of(buffer: Buffer) -> bytes:
    """A copy in C's order, which no other thread can change while the library reads it."""
    if isinstance(buffer, bytes):
        return buffer
    with memoryview(cast("ReadableBuffer", buffer)) as view:
        if "O" in re.sub(r":.*?:", "", view.format):  # the names of fields stand between colons
            raise TypeError("a buffer must hold numbers, not objects")
        return view.tobytes()


def _like(original: Any, data: bytearray) -> Any:
    """The bytes, as the same kind of buffer with the same shape."""
    if isinstance(original, bytes | bytearray):
        return bytes(data) if isinstance(original, bytes) else data
    if isinstance(original, array.array):
        return array.array(original.typecode, data)
    if isinstance(original, ctypes.Array | ctypes.Structure):
        return type(original).from_buffer(data)
    numpy = sys.modules.get("numpy")
    if numpy and isinstance(original, numpy.ndarray):
        return numpy.frombuffer(data, original.dtype).reshape(original.shape)
    with contextlib.suppress(TypeError, ValueError), memoryview(original) as view:
        return memoryview(data).cast(view.format, view.shape)  # type: ignore[call-overload]
    return memoryview(data)


def scalars_text(value: object) -> str:
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, Iterable) and not isinstance(value, str):
        return ", ".join(map(scalars_text, value))
    return str(value).lower() if isinstance(value, bool) else str(value)


def _three(size: int | Iterable[int]) -> list[int]:
    sizes = list(size) if isinstance(size, Iterable) else [size]
    if not 1 <= len(sizes) <= 3:
        raise ValueError("a size has one to three dimensions")
    return [*sizes, 1, 1][:3]


class Runner:
    """A C runner, with what must last as long as it does. The caller holds the module's lock."""

    def __init__(self, module: ModuleCalls, callbacks: Callbacks) -> None:
        self.callbacks = callbacks
        self.module = module
        self.kept: list[object] = []
        self.texts: list[tuple[TextIO, bytes]] = []
        self.address = raw("runner_create", module._address)
        if not self.address:
            raise module._failure(raw("module_status", module._address))

    def call(self, name: str, *arguments: object) -> None:
        function, first = FUNCTIONS[f"runner_{name}"], self.module._diagnostic_count()
        status = function.call(
            self.address, *self.module._arguments(function.parameters[1:], arguments)
        )
        if status != OK:
            raise self.module._failure(status, first)

    def set_sizes(self, local: int | Iterable[int] | None, subgroup: int | None) -> None:
        if local is not None:
            self.call("set_local_size", *_three(local))
        if subgroup is not None:
            self.call("set_subgroup_size", subgroup)

    def bind(self, place: Place, data: bytearray) -> None:
        memory = (ctypes.c_char * len(data)).from_buffer(data)
        self.kept.append(memory)
        if isinstance(place, Address):
            self.call("bind_address", place.address, memory, len(data))
        elif isinstance(place, tuple) and len(place) not in (2, 3):
            raise ValueError(f"{place} is neither (set, binding) nor (set, binding, element)")
        else:
            where = [*place, 0][:3] if isinstance(place, tuple) else [0, place, 0]
            self.call("bind", *where, memory, len(data))

    def collect(self, setter: str, stream: TextIO) -> None:
        """The text is written afterwards, since a stream may do anything, even use the module."""

        def sink(text: int, size: int, _context: int) -> int:
            self.texts.append((stream, ctypes.string_at(text, size)))
            return OK

        self.call(setter, self.callbacks.make("spvt_text_sink", sink), None)

    def close(self) -> None:
        raw("runner_destroy", self.address)
        self.kept.clear()
        for stream, pieces in groupby(self.texts, lambda piece: piece[0]):
            stream.write(b"".join(text for _, text in pieces).decode(errors="replace"))


class ModuleRunning(ModuleCalls):
    @contextlib.contextmanager
    def _runner(
        self,
        step_limit: int,
        arguments: Iterable[object] = (),
        output: TextIO | None = None,
        trace: TextIO | None = None,
    ) -> Iterator[Runner]:
        with (
            self._lock,
            calling_back() as callbacks,
            contextlib.closing(Runner(self, callbacks)) as runner,
        ):
            runner.call("set_step_limit", step_limit)
            runner.collect("set_output", output or sys.stdout)
            if trace:
                runner.collect("set_trace", trace)
            for argument in arguments:
                runner.call("add_argument", scalars_text(argument))
            yield runner

    def run(
        self,
        buffers: Mapping[_P, Buffer],
        groups: int | Iterable[int] = 1,
        *,
        entry_point: str | None = None,
        push_constants: Buffer | None = None,
        arguments: Iterable[object] = (),
        local_size: int | Iterable[int] | None = None,
        subgroup_size: int | None = None,
        step_limit: int = 0,
        output: TextIO | None = None,
        trace: TextIO | None = None,
    ) -> dict[_P, Any]:
        """Runs a compute shader or kernel, and gives what each buffer then holds.

        The buffers that are given stay as they are. Each result is a new buffer of the same kind
        and shape. `arguments` are for a kernel's parameters that have no buffer. The module's
        printf writes to `output`, or else to standard output.
        """
        given = dict(buffers)
        # One object at two places is one buffer.
        copies = {id(buffer): bytearray(bytes_of(buffer)) for buffer in given.values()}
        with self._runner(step_limit, arguments, output, trace) as runner:
            runner.call("set_groups", *_three(groups))
            runner.set_sizes(local_size, subgroup_size)
            if push_constants is not None:
                constants = bytes_of(push_constants)
                runner.call("push_constants", constants, len(constants))
            for place, buffer in given.items():
                runner.bind(place, copies[id(buffer)])
            runner.call("dispatch", entry_point)
        return {place: _like(buffer, copies[id(buffer)]) for place, buffer in given.items()}

    def call(
        self,
        function: str,
        *arguments: object,
        step_limit: int = 0,
        output: TextIO | None = None,
        trace: TextIO | None = None,
    ) -> str:
        """Runs one function, and gives its result as `spvt run --call` prints it."""
        text, size = ctypes.c_void_p(), ctypes.c_size_t()
        with self._runner(step_limit, arguments, output, trace) as runner:
            runner.call("call", function, ctypes.byref(text), ctypes.byref(size))
            return decode(ctypes.string_at(text, size.value))
