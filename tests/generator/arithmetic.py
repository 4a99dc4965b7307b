"""Random operations on values. Each emits a few instructions and returns a type and a result.

None is ever undefined: divisors are not zero, shifts stay under the width, floats stay exact.
Operands repeat and are often special constants, so that algebraic identities turn up.
"""

from . import spirv
from .code import FLOAT_LIMIT
from .spirv import BOOL, F32, I32, U32

RELATIONS = ("LessThan", "LessThanEqual", "GreaterThan", "GreaterThanEqual")
INTEGER_COMPARISONS = ("IEqual", "INotEqual") * 2 + tuple(s + r for s in "US" for r in RELATIONS)
FLOAT_COMPARISONS = [o + r for o in ("FOrd", "FUnord") for r in ("Equal", "NotEqual", *RELATIONS)]
LOGICAL = ("LogicalAnd", "LogicalOr", "LogicalEqual", "LogicalNotEqual")
SHIFTS = ("ShiftLeftLogical", "ShiftRightLogical", "ShiftRightArithmetic")
# Operations that simplify when they follow one another.
CHAINS = (
    ("IAdd", "ISub"),
    ("IAdd", "ISub", "IMul", "SNegate"),
    ("BitwiseAnd", "BitwiseOr", "BitwiseXor", "Not"),
    ("IAdd", "IMul", "BitwiseAnd", "BitwiseXor"),
)


def numeric_type(code, kind):
    return code.rng.choice([type_ for type_ in code.program.types if type_.scalar.kind == kind])


def two_operands(code, type_):
    first = code.pick(type_)
    return first, first if code.rng.random() < 0.12 else code.pick(type_)


def integer_chain(code):
    """Such as (a + b) - b. The result's signedness need not be that of the operands."""
    rng, type_ = code.rng, numeric_type(code, "int")
    value, other = two_operands(code, type_)
    if code.program.is_rich and rng.random() < 0.15:
        type_ = type_.with_scalar(spirv.integer(type_.scalar.width, not type_.scalar.signed))
    for name in rng.choices(rng.choice(CHAINS), k=rng.choice((1, 1, 2, 3))):
        operands = [value] if name in ("Not", "SNegate") else rng.sample([value, other], 2)
        _, value = code.compute(name, type_, *operands)
        other = other if rng.random() < 0.4 else code.constant(type_)
    return type_, value


def shift(code):
    rng, type_ = code.rng, numeric_type(code, "int")
    value, width = code.pick(type_), type_.scalar.width
    for name in rng.choices(SHIFTS, k=rng.choice((1, 1, 2))):
        if rng.random() < 0.7:
            count = rng.choice((0, 1, width // 2, width - 1, rng.randrange(width)))
            amount = code.splat(type_.with_scalar(U32), count)
        else:
            amount = code.op("BitwiseAnd", type_, code.pick(type_), code.splat(type_, width - 1))
        _, value = code.compute(name, type_, value, amount)
    return type_, value


def division(code):
    rng, type_ = code.rng, numeric_type(code, "int")
    name = rng.choice(("SDiv", "SRem", "SMod") if type_.scalar.signed else ("UDiv", "UMod"))
    dividend, negatives = code.pick(type_), (-2, -5)
    # Vulkan leaves SMod of negative numbers undefined, and lavapipe is right on constants only.
    if name == "SMod" and rng.random() < 0.5:
        return code.compute(
            name, type_, code.constant(type_), code.splat(type_, rng.choice((3, -5)))
        )
    if name == "SMod":
        dividend, negatives = code.op("BitwiseAnd", type_, dividend, code.splat(type_, 127)), ()
    if rng.random() < 0.7:
        divisor = code.splat(type_, rng.choice((1, 2, 3, 4, 7, 16, *negatives)))
    else:
        small = code.op("BitwiseAnd", type_, code.pick(type_), code.splat(type_, 15))
        divisor = code.op("IAdd", type_, small, code.splat(type_, 1))
    return code.compute(name, type_, dividend, divisor)


def integer_function(code):
    rng, type_ = code.rng, numeric_type(code, "int")
    name = rng.choice(("SAbs", "SSign", "UMin", "UMax", "SMin", "SMax", "UClamp", "SClamp"))
    if name.endswith("Clamp"):
        bounds = sorted(rng.choices(range(-20 if name == "SClamp" else 0, 100), k=2))
        return code.compute(name, type_, code.pick(type_), *(code.splat(type_, b) for b in bounds))
    operands = [code.pick(type_)] if name in ("SAbs", "SSign") else two_operands(code, type_)
    return code.compute(name, type_, *operands)


def bit_function(code):
    rng, type_ = code.rng, code.rng.choice((U32, I32))
    operands = [code.pick(type_)]
    if rng.random() < 0.5:
        name = rng.choice(("BitCount", "BitReverse", "FindILsb", "FindSMsb", "FindUMsb"))
        return code.compute(name, type_, *operands)
    name = rng.choice(("BitFieldInsert", "BitFieldSExtract", "BitFieldUExtract"))
    if name == "BitFieldInsert":
        operands.append(code.pick(type_))
    offset = rng.choice((0, rng.randrange(32)))
    count = rng.choice((32 - offset, rng.randint(0, 32 - offset)))
    return code.compute(name, type_, *operands, code.word(offset), code.word(count))


def conversion(code):
    type_ = numeric_type(code, "int")
    value = code.pick(type_)
    for _ in range(code.rng.choice((1, 2))):
        target = type_.with_scalar(numeric_type(code, "int").scalar)
        type_, value = target, code.keep(target, code.convert(type_, value, target))
    return type_, value


def comparison(code, type_=None):
    type_ = type_ or numeric_type(code, code.rng.choice(("int", "int", "float")))
    is_float = type_.scalar.kind == "float"
    name = code.rng.choice(FLOAT_COMPARISONS if is_float else INTEGER_COMPARISONS)
    return code.compute(name, type_.with_scalar(BOOL), *two_operands(code, type_))


def logic(code):
    rng = code.rng
    type_, value = comparison(code) if rng.random() < 0.5 else (BOOL, code.pick(BOOL))
    for name in rng.choices((*LOGICAL, "LogicalNot", "LogicalNot"), k=rng.choice((1, 2))):
        operands = [value] if name == "LogicalNot" else rng.sample([value, code.pick(type_)], 2)
        _, value = code.compute(name, type_, *operands)
    return (
        (type_, value) if type_ is BOOL else code.compute(rng.choice(("Any", "All")), BOOL, value)
    )


def select(code):
    type_ = code.rng.choice([type_ for type_ in code.program.types if not type_.scalar.members])
    condition = code.pick(type_.with_scalar(BOOL))
    return code.compute("Select", type_, condition, *two_operands(code, type_))


def tame_float(code):
    """Operations that take tame floats to tame floats."""
    rng, type_ = code.rng, numeric_type(code, "float")
    if rng.random() < 0.3:
        return code.compute(rng.choice(("FMin", "FMax", "Step")), type_, *two_operands(code, type_))
    if rng.random() < 0.2:
        whole = type_.with_scalar(I32)
        _, value = code.compute("ConvertFToS", whole, code.pick(type_))
        return code.compute("ConvertSToF", type_, value)
    names = ("FNegate", "FNegate", "FAbs", "FSign", "Floor", "Ceil", "Trunc", "RoundEven", "Fract")
    value = code.pick(type_)
    for name in rng.choices(names, k=rng.choice((1, 2))):
        _, value = code.compute(name, type_, value)
    return type_, value


def float_arithmetic(code):
    """The exact result is observed, and a tamed one is kept."""
    rng, type_ = code.rng, numeric_type(code, "float")
    names = ("FAdd", "FSub", "FMul") * 2 + ("FDiv", "Fma", "FMix")
    name = rng.choice(names + ("Dot", "VectorTimesScalar") * 2 * (type_.kind == "vector"))
    operands = list(two_operands(code, type_))
    if name == "FDiv":
        operands[1] = code.splat(type_, rng.choice((1.0, -1.0, 2.0, 4.0, 0.5)))
    elif name == "VectorTimesScalar":
        operands[1] = code.pick(F32)
    elif name == "Fma":
        operands.append(code.pick(type_))
    elif name == "FMix":
        operands.append(code.splat(type_, rng.choice((0.0, 0.5, 1.0))))
    elif name == "Dot":
        type_ = F32
    value = code.op(name, type_, *operands)
    code.observe(type_, value)
    limits = (code.splat(type_, float(limit)) for limit in (-FLOAT_LIMIT, FLOAT_LIMIT))
    return code.compute("FClamp", type_, code.op("Floor", type_, value), *limits)


def recompute(code):
    """An earlier instruction again, loads included: work for value numbering."""
    if "computations" not in code.visible:
        return integer_chain(code)
    name, type_, *operands = code.recall("computations")
    if name in ("IAdd", "ISub", "IMul", "BitwiseAnd", *INTEGER_COMPARISONS):
        code.rng.shuffle(operands)
    return code.compute(name, type_, *operands)
