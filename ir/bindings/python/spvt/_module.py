"""Modules: reading, writing, passes, checks and linking."""
# mypy: no-warn-return-any

from __future__ import annotations

import contextlib
import ctypes
import html
import json
import os
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ._building import ModuleBuilding
from ._callbacks import Callbacks, calling_back
from ._calls import OK, locked, optional
from ._enums import Feature, Form, Kind, Severity
from ._errors import Diagnostic, Error
from ._names import passes as built_in_passes
from ._native import decode, flags, raw
from ._node import Node
from ._region import Region
from ._running import ModuleRunning, bytes_of, scalars_text
from ._value import Value

if TYPE_CHECKING:
    from ._running import Buffer

Pass = Callable[["Module"], object]
# Gets the module, the name of a pass, whether that has run, and whether it has changed anything.
Observer = Callable[["Module", str, bool, bool], object]


class Module(ModuleBuilding, ModuleRunning):
    """A module of IR, empty at first. It prints as its IR, and iterates over its functions."""

    def __init__(self, name: str = "") -> None:
        super().__init__()
        self._observer: object = None
        self._target: tuple[str | None, Feature] = (None, Feature.NONE)
        self.name = name

    @property
    def name(self) -> str:
        """What diagnostics call the module."""
        return self._name

    @name.setter
    def name(self, name: str) -> None:
        self._edit("module_set_name", name)
        self._name = name

    def clone(self) -> Module:
        """An independent copy. Handles do not carry over."""
        with self._lock:
            return self._derive("module_clone", self._address)

    def _derive(self, job: str, *arguments: object) -> Module:
        """A new module with the same name and target, which a job fills."""
        module = Module(self.name)
        module._job(job, *arguments)
        module._target = self._target
        return module

    def __copy__(self) -> Module:
        return self.clone()

    def __deepcopy__(self, memo: object) -> Module:
        return self.clone()

    def __reduce__(self) -> tuple[object, ...]:
        return parse, (self.text(), self.name), self._target

    def __setstate__(self, target: tuple[str | None, Feature]) -> None:
        self.set_target(*target)

    # ---- Walking ----

    @property
    def header(self) -> Region:
        """Capabilities, entry points and all else before the types."""
        return self._ask("module_header")

    @property
    def globals(self) -> Region:
        """Types, constants and variables."""
        return self._ask("module_globals")

    @property
    def code(self) -> Region:
        """The region whose nodes are the functions."""
        return self._ask("module_functions")

    @property
    def functions(self) -> list[Value]:
        return [node._ask("result") for node in self]

    def __iter__(self) -> Iterator[Node]:
        return (node for node in self.code if node.kind is Kind.FUNCTION)

    def walk(self) -> Iterator[Node]:
        """The functions and all nodes in them, in the order of the text."""
        return self.code.walk()

    @property
    def id_bounds(self) -> tuple[int, int, int]:
        """Above the id of every value, node and region so far."""
        return self._ask("value_bound"), self._ask("node_bound"), self._ask("region_bound")

    @contextlib.contextmanager
    def holding_analyses(self) -> Iterator[None]:
        """Within this, answers may ignore your edits, so that an edit costs no new analysis."""
        self._ask("hold_analyses", True)
        try:
            yield
        finally:
            with self._lock:
                self._call("hold_analyses", [False])

    # ---- Writing ----

    def lift(self) -> bytes:
        """SPIR-V, in the host's byte order."""
        return self._output("lift", unit=4)

    def text(
        self,
        function: str | None = None,
        *,
        color: bool = False,
        stable_names: bool = False,
        divergence: bool = False,
    ) -> str:
        """Verified IR, which parse() reads back. str() shows it even if it does not verify."""
        form = flags("PRINT", color=color, stable_names=stable_names, divergence=divergence)
        return self._print(function, form)

    def html(self, function: str | None = None) -> str:
        """A page that needs no other file."""
        return self._print(function, flags("PRINT", html=True))

    def dot(self, function: str | None = None) -> str:
        """A graph of the regions, for Graphviz."""
        return self._print(function, flags("PRINT", dot=True))

    def kernel_map(self) -> dict[str, Any]:
        """How a host passes each kernel's arguments once it is a shader. Ask before legalize()."""
        return json.loads(self._text("print_kernel_map"))

    def _print(self, function: str | None, form: int) -> str:
        if function is None:
            return self._text("print", form)
        return self._text("print_function", function, form)

    def __str__(self) -> str:
        return self._text("print_draft")

    def __repr__(self) -> str:
        try:
            return str(self)
        except Error as error:
            return f"<module that has failed: {error}>"

    def _repr_html_(self) -> str:
        """A frame keeps the page's styles and script apart from the notebook's."""
        try:
            page = self.html()
        except Error as error:
            return f"<pre>{html.escape(str(error))}\n\n{html.escape(repr(self))}</pre>"
        # Without a base of its own, a link within the page would lead to the notebook.
        page = page.replace("<title>", "<base href='about:srcdoc'><title>", 1)
        frame = 'sandbox="allow-scripts" style="width:100%;height:32em;border:0;resize:vertical"'
        return f'<iframe {frame} srcdoc="{html.escape(page)}"></iframe>'

    # ---- Passes ----

    def optimize(self, *, size: bool = False, fast_math: bool = False) -> Module:
        """All of `spvt opt -O`, or of `-Os`. It gives this module back, so that calls chain."""
        return self.run_passes("optimize" + "-size" * size + "-fast-math" * fast_math)

    def legalize(self, target: str | None = None) -> Module:
        """All of `spvt opt --legalize`, for this environment or else the module's target."""
        if target is not None:
            self.set_target(target, self._target[1])
        return self.run_passes("legalize")

    def specialize(
        self, values: Mapping[int, bool | int | float | str], *, as_defaults: bool = False
    ) -> Module:
        """Makes the constants with these SpecIds plain ones, or only sets their defaults."""
        job = "set_spec_default" if as_defaults else "specialize"
        for spec_id, value in values.items():
            self._job(job, spec_id, scalars_text(value))
        return self

    def run_passes(self, *passes: str | Pass, observer: Observer | None = None) -> Module:
        """Each is the name of a built-in pass, or a function that takes the module.

        An exception in a function or the observer fails the module, and comes out of this call.
        """
        for each in passes:
            if not callable(each) and each not in built_in_passes():
                raise ValueError(f"there is no pass {each!r}; spvt.passes() names them")
        with self._lock, calling_back() as callbacks, self._observed(observer, callbacks):
            for each in passes:
                if isinstance(each, str):
                    self._job("run_pass", each)
                else:
                    self._apply(each, callbacks)
        return self

    def _apply(self, function: Pass, callbacks: Callbacks) -> None:
        def run(_module: int, _context: int) -> int:
            function(self)
            return OK

        name = getattr(function, "__name__", "pass")
        self._job("apply_pass", name, callbacks.make("spvt_pass", run), None)

    @contextlib.contextmanager
    def _observed(self, observer: Observer | None, callbacks: Callbacks) -> Iterator[None]:
        """A pass may run passes with another observer, so the outer one is put back."""
        if observer is None:
            yield
            return

        def notify(_module: int, name: int, after: bool, changed: bool, _context: int) -> int:
            observer(self, decode(ctypes.string_at(name)), after, changed)
            return OK

        outer, self._observer = self._observer, callbacks.make("spvt_pass_observer", notify)
        try:
            raw("observe_passes", self._address, self._observer, None)
            yield
        finally:
            raw("observe_passes", self._address, outer, None)
            self._observer = outer

    def preserve(
        self, *, bindings: bool = False, interface: bool = False, spec_constants: bool = False
    ) -> Module:
        """From now on no pass removes these for being unused."""
        kept = {"bindings": bindings, "interface": interface, "spec_constants": spec_constants}
        self._job("preserve", flags("PRESERVE", **kept))
        return self

    def warn(self, message: str, node: Node | None = None) -> None:
        """Adds a warning at the node's source line."""
        self._ask("diagnose", Severity.WARNING, optional(node), message)

    def error(self, message: str, node: Node | None = None) -> None:
        """Adds an error, which fails the module. A pass can go on to find more, but not to edit."""
        with self._lock:
            self._call("diagnose", [Severity.ERROR, optional(node), message])

    # ---- Entry points. A selector is "main", "main@Vertex" or "@Vertex" ----

    def keep_entry_point(self, selector: str) -> Module:
        """Removes the others, with all that only they need."""
        self._job("keep_entry_point", selector)
        return self

    def remove_entry_points(self) -> Module:
        """Leaves the exports."""
        self._job("remove_entry_points")
        return self

    def rename_entry_point(self, selector: str, name: str) -> Module:
        self._job("rename_entry_point", selector, name)
        return self

    def remove_unread_outputs(self, next_stage: Module) -> Module:
        """Dead code counts as reading, so optimize the next stage first."""
        with locked(self, next_stage):
            self._job("remove_unread_outputs", next_stage._address)
        return self

    # ---- Checks ----

    def verify(self, form: Form = Form.OPEN) -> None:
        """Checks the IR's own rules."""
        self._job("verify", form)

    def set_target(self, environment: str | None, features: Feature = Feature.NONE) -> Module:
        """Names the environment that check() holds the module to, and legalize() aims at."""
        self._job("set_target", environment, features)
        self._target = environment, features
        return self

    def check(self) -> None:
        """Checks the rules of the module's target, or without one, the types of all ops.

        A failure leaves the module usable.
        """
        self._job("check", flags("CHECK", types_only=self._target[0] is None))

    def lint(self) -> list[Diagnostic]:
        """Warnings for derivatives and barriers under divergent control flow."""
        with self._lock:
            first = self._diagnostic_count()
            self._job("lint", 0)
            return self._diagnostics_from(first)


def lower(data: Buffer, name: str = "<input>") -> Module:
    """Reads SPIR-V. `name` is what diagnostics call it."""
    module, binary = Module(name), bytes_of(data)
    module._job("lower", binary, len(binary), name)
    return module


def parse(text: str | bytes, name: str = "<input>") -> Module:
    """Reads IR text."""
    module = Module(name)
    data = text.encode("utf-8", "surrogateescape") if isinstance(text, str) else bytes_of(text)
    module._job("parse", data, len(data), name)
    return module


def load(path: str | os.PathLike[str]) -> Module:
    """Reads a file of either form."""
    data = Path(path).read_bytes()
    return (lower if raw("is_binary", data, len(data)) else parse)(data, os.fspath(path))
