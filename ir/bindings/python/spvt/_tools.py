"""What works on several modules, or on none: checking a binary, linking, comparing, reducing."""

from __future__ import annotations

import contextlib
import ctypes
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ._callbacks import calling_back
from ._calls import BAD_INPUT, MISUSE, locked
from ._enums import Feature, Severity, Verdict
from ._errors import Diagnostic, Error, MisuseError
from ._module import Module
from ._native import CONSTANTS, decode, flags
from ._running import bytes_of

if TYPE_CHECKING:
    from ._running import Buffer


def check(
    data: Buffer, target: str, features: Feature = Feature.NONE, *, name: str = "<input>"
) -> None:
    """The whole check of a binary, as `spvt check --target-env` makes it."""
    module, binary = Module(name), bytes_of(data)
    module.set_target(target, features)
    module._job("check_whole_binary", binary, len(binary), name, 0)


def link(modules: Iterable[Module], *, library: bool = False, partial: bool = False) -> Module:
    """A new module with each import replaced by its export.

    In a `library`, exports stay exported. With `partial`, imports may stay unresolved.
    """
    inputs, output = list(modules), Module()
    with locked(*inputs):
        addresses = (ctypes.c_void_p * len(inputs))(*(module._address for module in inputs))
        output._job("link", addresses, len(inputs), flags("LINK", library=library, partial=partial))
    return output


@contextlib.contextmanager
def _failing_in_either(other: Module) -> Iterator[None]:
    """For a call on one module whose error may be among the diagnostics of another."""
    other.verify()
    first = other._diagnostic_count()
    try:
        yield
    except Error as error:
        if all(found.severity is Severity.WARNING for found in other._diagnostics_from(first)):
            raise
        status = MISUSE if isinstance(error, MisuseError) else BAD_INPUT
        raise other._failure(status, first) from None


def diff(
    before: Module,
    after: Module,
    *,
    context: int = 3,
    ignore_debug: bool = False,
    stat: bool = False,
    html: bool = False,
) -> str:
    """What differs in structure, as `spvt diff` shows it. Empty if nothing does."""
    form = flags("DIFF", ignore_debug=ignore_debug, stat=stat, html=html)
    differ = ctypes.c_bool()
    with locked(before, after), _failing_in_either(after):
        text = before._text("diff", after._address, form, context, ctypes.byref(differ))
    return text if differ.value else ""


@dataclass(frozen=True)
class Comparison:
    """It prints as `spvt diff --run` reports."""

    verdict: Verdict
    text: str
    warnings: list[Diagnostic]  # which say why a verdict is unknown

    def __str__(self) -> str:
        return self.text


def compare(
    before: Module,
    after: Module,
    *,
    entry_point: str | None = None,
    tolerance: float = 0,
    first_seed: int = 1,
    seeds: int = 0,
    local_size: int | Iterable[int] | None = None,
    subgroup_size: int | None = None,
    step_limit: int = 0,
) -> Comparison:
    """Runs both on the same seeded inputs, as `spvt diff --run` does."""
    verdict, text, size = ctypes.c_uint32(), ctypes.c_void_p(), ctypes.c_size_t()
    with locked(before, after), _failing_in_either(after), before._runner(step_limit) as runner:
        known = {module: module._diagnostic_count() for module in (before, after)}
        runner.set_sizes(local_size, subgroup_size)
        runner.call("set_seeds", first_seed, seeds)
        runner.call("set_tolerance", tolerance)
        outputs = map(ctypes.byref, (verdict, text, size))
        runner.call("compare", after._address, entry_point, *outputs)
        return Comparison(
            Verdict(verdict.value),
            decode(ctypes.string_at(text, size.value)),
            [new for module, first in known.items() for new in module._diagnostics_from(first)],
        )


def reduce(module: Module, test: Callable[[Module], object]) -> Module:
    """The smallest module that was found for which `test` is true, as with `spvt reduce`.

    The test gets a copy of each candidate, to change or keep. An exception ends the search.
    """

    def judge(candidate: int, _step: int, _context: int) -> int:
        holds = test(module._derive("module_clone", candidate))
        return CONSTANTS["REDUCE_KEEP" if holds else "REDUCE_REJECT"]

    with calling_back() as callbacks:
        function = callbacks.make("spvt_reduce_test", judge, CONSTANTS["REDUCE_STOP"])
        original = module.clone()  # so that the test may use `module` as well
        return module._derive("reduce", original._address, 0, function, None)
