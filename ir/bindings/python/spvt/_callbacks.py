"""Python functions that the library calls. C cannot carry an exception, so one that a callback
raises is kept, and raised again once the library has returned."""

from __future__ import annotations

import contextlib
import functools
import signal
import threading
from collections.abc import Callable, Iterator
from types import FrameType

from ._errors import Error
from ._native import CONSTANTS, callback


class Callbacks:
    def __init__(self) -> None:
        self.caught: list[BaseException] = []
        self._kept: list[object] = []

    def make(
        self, c_type: str, work: Callable[..., int], failure: int = CONSTANTS["BAD_INPUT"]
    ) -> object:
        """A C function, which gives `failure` from the first exception on."""
        self._kept.append(callback(c_type, functools.partial(self._enter, work, failure)))
        return self._kept[-1]

    def _enter(self, work: Callable[..., int], failure: int, *arguments: object) -> int:
        try:
            return failure if self.caught else work(*arguments)
        except BaseException as exception:
            self.caught.append(exception)
            return failure


def _interrupt(_signal: int, frame: FrameType | None) -> None:
    """Python handles a Ctrl-C from the time in C on entering the next callback, ahead of its `try`.
    There ctypes would swallow an exception."""
    if frame is None or frame.f_code is not Callbacks._enter.__code__:
        raise KeyboardInterrupt
    frame.f_locals["self"].caught.append(KeyboardInterrupt())


@contextlib.contextmanager
def calling_back() -> Iterator[Callbacks]:
    callbacks = Callbacks()
    takes_interrupts = (
        threading.current_thread() is threading.main_thread()
        and signal.getsignal(signal.SIGINT) is signal.default_int_handler
    )
    try:
        if takes_interrupts:
            signal.signal(signal.SIGINT, _interrupt)
        yield callbacks
    except Error:
        if not callbacks.caught:  # which is the cause, and says more
            raise
    finally:
        callbacks._kept.clear()
        if takes_interrupts and signal.getsignal(signal.SIGINT) is _interrupt:
            signal.signal(signal.SIGINT, signal.default_int_handler)
    if callbacks.caught:
        raise callbacks.caught.pop()
