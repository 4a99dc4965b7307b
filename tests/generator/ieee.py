"""Float arithmetic by IEEE 754, worked out in fractions and rounded once.

A float of any width is held as a Python float. Where SPIR-V leaves a result to the device, as for
the lesser of 0.0 and -0.0, this makes one choice, and a pass that makes another is found out.
"""

import math
import operator
from dataclasses import dataclass
from fractions import Fraction

# By width: the bits of precision, and the exponent of the least normal number.
FORMATS = {16: (11, -14), 32: (24, -126), 64: (53, -1022)}


@dataclass(frozen=True)
class Modes:
    """The widths for which the entry point asks for each mode."""

    round_to_zero: frozenset = frozenset()
    flush_to_zero: frozenset = frozenset()

    def flushed(self, value, width):
        is_flushed = width in self.flush_to_zero and abs(value) < 2.0 ** FORMATS[width][1]
        return math.copysign(0, value) if is_flushed else value

    def rounded(self, value, width):
        """`value` is exact: a float, an integer or a fraction."""
        if not is_ordinary(value):
            return float(value)
        magnitude = nearest(abs(Fraction(value)), width, width in self.round_to_zero)
        return self.flushed(magnitude if value > 0 else -magnitude, width)


DEFAULT_MODES = Modes()


def is_ordinary(value):
    return 0 < abs(value) < math.inf


def largest(width):
    precision, least = FORMATS[width]
    return math.ldexp((1 << precision) - 1, 2 - least - precision)


def nearest(magnitude, width, is_toward_zero):
    precision, least = FORMATS[width]
    exponent = magnitude.numerator.bit_length() - magnitude.denominator.bit_length()
    exponent -= magnitude < Fraction(2) ** exponent
    unit = Fraction(2) ** (max(exponent, least) + 1 - precision)
    result = (int if is_toward_zero else round)(magnitude / unit) * unit
    if result > largest(width):
        return largest(width) if is_toward_zero else math.inf
    return float(result)


def exactly(function):
    """Zeros, infinities and NaNs need no rounding, so the host's arithmetic is right for them."""
    return lambda *xs: function(*map(Fraction, xs)) if all(map(is_ordinary, xs)) else function(*xs)


def divide(a, b):
    return a / b if b else a * math.copysign(math.inf, b)


def square_root(a):
    """An inexact root is given as a fraction so close that it rounds the same way."""
    if not is_ordinary(a):
        return a
    scale = 1 << 640
    square = int(Fraction(a) * scale * scale)
    root = math.isqrt(square)
    return Fraction(2 * root + (root * root != square), 2 * scale)


def whole(function):
    return lambda a: math.copysign(function(a), a) if math.isfinite(a) else a


def lesser(a, b):
    return b if b < a else a


def greater(a, b):
    return b if a < b else a


def ordered(relation):
    return lambda a, b: not (math.isnan(a) or math.isnan(b)) and relation(a, b)


def unordered(relation):
    return lambda a, b: math.isnan(a) or math.isnan(b) or relation(a, b)


RELATIONS = {
    "LessThan": operator.lt,
    "LessThanEqual": operator.le,
    "GreaterThan": operator.gt,
    "GreaterThanEqual": operator.ge,
}
EQUALITIES = {"Equal": operator.eq, "NotEqual": operator.ne}

# Functions whose operands are floats. A float result is yet to be rounded.
FUNCTIONS = {
    "FNegate": operator.neg,
    "FAdd": exactly(operator.add),
    "FSub": exactly(operator.sub),
    "FMul": exactly(operator.mul),
    "FDiv": exactly(divide),
    "Fma": exactly(lambda a, b, c: a * b + c),
    "FMix": exactly(lambda a, b, t: a * (1 - t) + b * t),
    "Sqrt": square_root,
    "FAbs": abs,
    "FSign": lambda a: (a > 0) - (a < 0),
    "Floor": whole(math.floor),
    "Ceil": whole(math.ceil),
    "Trunc": whole(math.trunc),
    "RoundEven": whole(round),
    "Round": whole(lambda a: math.floor(abs(Fraction(a)) + Fraction(1, 2))),
    "Fract": exactly(lambda a: a - whole(math.floor)(a) if type(a) is float else a % 1),
    "Step": lambda edge, a: not a < edge,
    "FMin": lesser,
    "FMax": greater,
    "FClamp": lambda a, low, high: lesser(greater(a, low), high),
    "FConvert": float,
    "ConvertFToS": int,
    "ConvertFToU": int,
    "IsNan": math.isnan,
    "IsInf": math.isinf,
    **{"FOrd" + name: ordered(f) for name, f in (RELATIONS | EQUALITIES).items()},
    **{"FUnord" + name: unordered(f) for name, f in (RELATIONS | EQUALITIES).items()},
}
