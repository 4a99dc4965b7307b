"""What the pure instructions compute.

Integers are unsigned Python ints within their width, and composites are tuples.
"""

import math
import operator
import struct
from functools import cache

from .spirv import BOOL, F32, to_signed

JUNK = 0xDEADBEEFDEADBEEF


class ModelError(Exception):
    """The program does something undefined, or something that the model does not know."""


def junk(type_):
    """What stands for an undefined value: conspicuous if it ever reaches a result."""
    if type_.members:
        return tuple(map(junk, type_.members))
    return False if type_ is BOOL else 77.0 if type_ is F32 else JUNK % (1 << type_.width)


def zero(type_):
    if type_.members:
        return tuple(map(zero, type_.members))
    return False if type_ is BOOL else 0.0 if type_ is F32 else 0


def exact(value):
    if struct.unpack("f", struct.pack("f", value))[0] != value:
        raise ModelError(f"{value} is not a 32-bit float")
    return float(value)


def clamp(value, low, high):
    return min(max(value, low), high)


def sign(value):
    return (value > 0) - (value < 0)


def truncating_division(a, b):
    return abs(a) // abs(b) * sign(a) * sign(b)


def bit_field(value, offset, count):
    return value >> offset & (1 << count) - 1


def signed_bit_field(value, offset, count):
    return to_signed(bit_field(value, offset, count), count) if count else 0


def insert_bit_field(base, field, offset, count):
    return base ^ bit_field(base >> offset ^ field, 0, count) << offset


RELATIONS = {
    "LessThan": operator.lt,
    "LessThanEqual": operator.le,
    "GreaterThan": operator.gt,
    "GreaterThanEqual": operator.ge,
}
EQUALITIES = {"Equal": operator.eq, "NotEqual": operator.ne}

# Functions of scalars. Results are cut to the result type afterwards.
ON_SIGNED = {
    "SDiv": truncating_division,
    "SRem": lambda a, b: a - b * truncating_division(a, b),
    "SMod": operator.mod,
    "SConvert": int,
    "ConvertSToF": float,
    "SAbs": abs,
    "SSign": sign,
    "SMin": min,
    "SMax": max,
    "SClamp": clamp,
    "FindSMsb": lambda a: max(a, ~a).bit_length() - 1,
    **{"S" + name: relation for name, relation in RELATIONS.items()},
}
ON_UNSIGNED_OR_FLOAT = {
    **dict.fromkeys(("IAdd", "FAdd"), operator.add),
    **dict.fromkeys(("ISub", "FSub"), operator.sub),
    **dict.fromkeys(("IMul", "FMul"), operator.mul),
    **dict.fromkeys(("SNegate", "FNegate"), operator.neg),
    **dict.fromkeys(("BitwiseAnd", "LogicalAnd"), operator.and_),
    **dict.fromkeys(("BitwiseOr", "LogicalOr"), operator.or_),
    **dict.fromkeys(("UMin", "FMin"), min),
    **dict.fromkeys(("UMax", "FMax"), max),
    **dict.fromkeys(("UClamp", "FClamp"), clamp),
    **dict.fromkeys(("UConvert", "ConvertFToS", "ConvertFToU", "Trunc"), int),
    **{p + name: f for p in ("U", "FOrd", "FUnord") for name, f in RELATIONS.items()},
    **{p + name: f for p in ("I", "Logical", "FOrd", "FUnord") for name, f in EQUALITIES.items()},
    "BitwiseXor": operator.xor,
    "Not": operator.invert,
    "LogicalNot": operator.not_,
    "UDiv": operator.floordiv,
    "UMod": operator.mod,
    "BitCount": int.bit_count,
    "BitReverse": lambda a: int(f"{a:032b}"[::-1], 2),
    "BitFieldUExtract": bit_field,
    "BitFieldSExtract": signed_bit_field,
    "BitFieldInsert": insert_bit_field,
    "FindILsb": lambda a: (a & -a).bit_length() - 1,
    "FindUMsb": lambda a: a.bit_length() - 1,
    "ConvertUToF": float,
    "FDiv": operator.truediv,
    "FAbs": abs,
    "FSign": sign,
    "Floor": math.floor,
    "Ceil": math.ceil,
    "RoundEven": round,
    "Fract": lambda a: a - math.floor(a),
    "Step": lambda edge, a: a >= edge,
    "Fma": lambda a, b, c: a * b + c,
    "FMix": lambda a, b, t: a * (1 - t) + b * t,
}
SHIFTS = {
    "ShiftLeftLogical": lambda a, count, _width: a << count,
    "ShiftRightLogical": lambda a, count, _width: a >> count,
    "ShiftRightArithmetic": lambda a, count, width: to_signed(a, width) >> count,
}


def scalar_function(name, width):
    """`width` is that of the first operand."""
    if function := ON_UNSIGNED_OR_FLOAT.get(name):
        return function
    if function := ON_SIGNED.get(name):
        return lambda *operands: function(*[to_signed(operand, width) for operand in operands])
    if function := SHIFTS.get(name):
        return lambda a, count: function(a, count, width) if count < width else JUNK
    raise ModelError(f"the model does not know {name}")


def componentwise(name, result, first):
    raw, mask = scalar_function(name, first.scalar.width), (1 << result.scalar.width) - 1
    function = {
        "bool": raw,
        "int": lambda *operands: raw(*operands) & mask,
        "float": lambda *operands: exact(raw(*operands)),
    }[result.scalar.kind]
    return (lambda *operands: tuple(map(function, *operands))) if result.members else function


def inserted(composite, path, member):
    if not path:
        return member
    index = path[0]
    return *composite[:index], inserted(composite[index], path[1:], member), *composite[index + 1 :]


def extracted(composite, path):
    for index in path:
        composite = composite[index]
    return composite


def flattened(*parts):
    return tuple(x for part in parts for x in (part if isinstance(part, tuple) else (part,)))


def select(condition, a, b):
    if isinstance(condition, tuple):
        return tuple(map(select, condition, a, b))
    return a if condition else b


# How many operands are ids, where literals follow them.
ID_OPERANDS = {"CompositeExtract": 1, "CompositeInsert": 2, "VectorShuffle": 2}


@cache
def meaning(name, result, first, literals):
    """A function of the values of the id operands, the first of which has type `first`."""
    match name:
        case "CopyObject":
            return lambda value: value
        case "Bitcast" if result.scalar.kind == "int" == first.scalar.kind:
            return lambda value: value
        case "Select":
            return select
        case "Any" | "All":
            return any if name == "Any" else all
        case "Dot":
            return lambda a, b: exact(sum(map(operator.mul, a, b)))
        case "VectorTimesScalar":
            return lambda a, factor: tuple(exact(x * factor) for x in a)
        case "CompositeConstruct":
            return flattened if result.kind == "vector" else lambda *members: members
        case "CompositeExtract":
            return lambda composite: extracted(composite, literals)
        case "CompositeInsert":
            return lambda member, composite: inserted(composite, literals, member)
        case "VectorExtractDynamic":
            return operator.getitem
        case "VectorInsertDynamic":
            return lambda composite, member, index: inserted(composite, (index,), member)
        case "VectorShuffle":
            undefined = junk(result.scalar)
            return lambda a, b: tuple((a + b)[i] if i < 8 else undefined for i in literals)
    return componentwise(name, result, first)
