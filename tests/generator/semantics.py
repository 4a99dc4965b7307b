"""What the pure instructions compute.

Integers are unsigned Python ints within their width, and composites are tuples.
"""

import operator
from functools import cache, reduce

from . import ieee
from .ieee import EQUALITIES, RELATIONS
from .spirv import float_from_bits, float_to_bits, to_signed

JUNK = 0xDEADBEEFDEADBEEF


class ModelError(Exception):
    """The program does something undefined, or something that the model does not know."""


def junk(type_):
    """What stands for an undefined value: conspicuous if it ever reaches a result."""
    if type_.members:
        return tuple(map(junk, type_.members))
    return {"bool": False, "float": 77.0, "int": JUNK % (1 << type_.width)}[type_.kind]


def zero(type_):
    if type_.members:
        return tuple(map(zero, type_.members))
    return {"bool": False, "float": 0.0, "int": 0}[type_.kind]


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


# Functions of integers and bools. Results are cut or rounded to the result type afterwards.
ON_SIGNED = {
    "SDiv": truncating_division,
    "SRem": lambda a, b: a - b * truncating_division(a, b),
    "SMod": operator.mod,
    "SConvert": int,
    "ConvertSToF": int,
    "SAbs": abs,
    "SSign": sign,
    "SMin": min,
    "SMax": max,
    "SClamp": clamp,
    "FindSMsb": lambda a: max(a, ~a).bit_length() - 1,
    **{"S" + name: relation for name, relation in RELATIONS.items()},
}
ON_UNSIGNED = {
    "IAdd": operator.add,
    "ISub": operator.sub,
    "IMul": operator.mul,
    "SNegate": operator.neg,
    "UMin": min,
    "UMax": max,
    "UClamp": clamp,
    **dict.fromkeys(("BitwiseAnd", "LogicalAnd"), operator.and_),
    **dict.fromkeys(("BitwiseOr", "LogicalOr"), operator.or_),
    **dict.fromkeys(("UConvert", "ConvertUToF"), int),
    **{"U" + name: relation for name, relation in RELATIONS.items()},
    **{prefix + name: f for prefix in ("I", "Logical") for name, f in EQUALITIES.items()},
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
}
SHIFTS = {
    "ShiftLeftLogical": lambda a, count, _width: a << count,
    "ShiftRightLogical": lambda a, count, _width: a >> count,
    "ShiftRightArithmetic": lambda a, count, width: to_signed(a, width) >> count,
}


def scalar_function(name, width, modes):
    """`width` is that of the first operand."""
    if function := ieee.FUNCTIONS.get(name):
        return lambda *operands: function(*[modes.flushed(operand, width) for operand in operands])
    if function := ON_UNSIGNED.get(name):
        return function
    if function := ON_SIGNED.get(name):
        return lambda *operands: function(*[to_signed(operand, width) for operand in operands])
    if function := SHIFTS.get(name):
        return lambda a, count: function(a, count, width) if count < width else JUNK
    raise ModelError(f"the model does not know {name}")


def on_lanes(function, result):
    return (lambda *operands: tuple(map(function, *operands))) if result.members else function


def componentwise(name, result, first, modes):
    raw, width = scalar_function(name, first.scalar.width, modes), result.scalar.width
    mask = (1 << width) - 1
    function = {
        "bool": raw,
        "int": lambda *operands: raw(*operands) & mask,
        "float": lambda *operands: modes.rounded(raw(*operands), width),
    }[result.scalar.kind]
    return on_lanes(function, result)


def bitcast(result, source):
    """Between types with as many lanes."""
    width = result.scalar.width
    if result.scalar.kind == source.scalar.kind:
        return lambda value: value
    convert = float_from_bits if result.scalar.kind == "float" else float_to_bits
    return on_lanes(lambda value: convert(value, width), result)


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
def meaning(name, result, first, literals, modes):
    """A function of the values of the id operands, the first of which has type `first`."""
    match name:
        case "CopyObject":
            return lambda value: value
        case "Bitcast":
            return bitcast(result, first)
        case "Select":
            return select
        case "Any" | "All":
            return any if name == "Any" else all
        case "Dot":
            add, times = (componentwise(n, result, result, modes) for n in ("FAdd", "FMul"))
            return lambda a, b: reduce(add, map(times, a, b))
        case "VectorTimesScalar":
            times = componentwise("FMul", result, result, modes)
            return lambda a, factor: times(a, (factor,) * len(a))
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
    return componentwise(name, result, first, modes)
