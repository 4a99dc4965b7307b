"""Random operations on floats of any value: results round, and zeros have signs.

Only the model can judge these, since a driver may fuse operations or flush denormals.
"""

from . import spirv
from .arithmetic import FLOAT_COMPARISONS, numeric_type, two_operands
from .spirv import BOOL

ROUNDINGS = ("Floor", "Ceil", "Trunc", "RoundEven", "Round", "Fract")
ARITHMETIC = ("FAdd", "FSub", "FMul", "FDiv")
LOW_BOUNDS, HIGH_BOUNDS = (-100.0, -2.5, -1.0, -0.0), (0.0, 0.5, 1.0, 100.0)


def operands(code, type_):
    """Constants alone are for `fold` to evaluate; a negation is for it to absorb."""
    if code.rng.random() < 0.3:
        return [code.constant(type_), code.constant(type_)]
    pair = two_operands(code, type_)
    return [code.op("FNegate", type_, x) if code.rng.random() < 0.15 else x for x in pair]


def arithmetic(code):
    rng, type_ = code.rng, numeric_type(code, "float")
    value, other = operands(code, type_)
    for name in rng.choices(ARITHMETIC, k=rng.choice((1, 1, 2))):
        _, value = code.compute(name, type_, *rng.sample([value, other], 2))
        other = code.constant(type_)
    return type_, value


def product(code):
    type_ = numeric_type(code, "float")
    if type_.kind != "vector":
        return code.compute("Fma", type_, *operands(code, type_), code.pick(type_))
    if code.rng.random() < 0.5:
        return code.compute("Dot", type_.scalar, *operands(code, type_))
    vector, factor = operands(code, type_)[0], operands(code, type_.scalar)[0]
    return code.compute("VectorTimesScalar", type_, vector, factor)


def function(code):
    rng, type_ = code.rng, numeric_type(code, "float")
    value, _ = operands(code, type_)
    for name in rng.choices((*ROUNDINGS, "FNegate", "FAbs", "FSign", "Sqrt"), k=rng.choice((1, 2))):
        operand = code.op("FAbs", type_, value) if name == "Sqrt" else value
        _, value = code.compute(name, type_, operand)
    return type_, value


def clamp(code):
    rng, type_ = code.rng, numeric_type(code, "float")
    bounds = (code.splat(type_, rng.choice(bounds)) for bounds in (LOW_BOUNDS, HIGH_BOUNDS))
    return code.compute("FClamp", type_, operands(code, type_)[0], *bounds)


def both_ways(code):
    """An operation on x and y, then it or a relative on y and x. Few such pairs are equal."""
    rng, type_ = code.rng, numeric_type(code, "float")
    names = rng.choice((FLOAT_COMPARISONS, FLOAT_COMPARISONS, ARITHMETIC, ("FMin", "FMax", "Step")))
    result = type_.with_scalar(BOOL) if names is FLOAT_COMPARISONS else type_
    name, (x, y) = rng.choice(names), operands(code, type_)
    code.observe(*code.compute(name, result, x, y))
    _, value = code.compute(name if rng.random() < 0.6 else rng.choice(names), result, y, x)
    if result is not type_ and rng.random() < 0.3:
        _, value = code.compute("LogicalNot", result, value)
    return result, value


def classification(code):
    type_ = numeric_type(code, "float")
    name = code.rng.choice(("IsNan", "IsInf"))
    return code.compute(name, type_.with_scalar(BOOL), operands(code, type_)[0])


def to_integer(code, type_):
    """A number that would not fit is replaced first."""
    target = type_.with_scalar(numeric_type(code, "int").scalar)
    is_signed, value = target.scalar.signed, operands(code, type_)[0]
    magnitude = code.op("FAbs", type_, value)
    limit = code.splat(type_, 2.0 ** min(target.scalar.width - is_signed, 15))
    fits = code.op("FOrdLessThan", type_.with_scalar(BOOL), magnitude, limit)
    value = code.op(
        "Select", type_, fits, value if is_signed else magnitude, code.splat(type_, 1.5)
    )
    return code.compute("ConvertFToS" if is_signed else "ConvertFToU", target, value)


def conversion(code):
    rng, type_ = code.rng, numeric_type(code, "float")
    roll = rng.random()
    if roll < 0.3:
        return to_integer(code, type_)
    if roll < 0.6:
        source = type_.with_scalar(numeric_type(code, "int").scalar)
        return code.compute(rng.choice(("ConvertSToF", "ConvertUToF")), type_, code.pick(source))
    # There and back: a narrower type on the way loses bits.
    width = rng.choice([width for width in (16, 32, 64) if width != type_.scalar.width])
    other = type_.with_scalar(spirv.floating(width))
    _, value = code.compute("FConvert", other, operands(code, type_)[0])
    return code.compute("FConvert", type_, value)
