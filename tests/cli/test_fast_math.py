"""What fast-math makes of ops on constants, against Python's own arithmetic."""

import math
import re
import unittest

import support

HEAD = """spvt 1
Capability Shader
Capability Float64
Capability Linkage
ExtInstImport "GLSL.std.450"
MemoryModel Logical, GLSL450
"""
NUMBERS = -7.5, -0.75, -2e-5, 0.0, 3e-5, 0.3, 1.0, 2.25, 40.0
IN_MATH = "Sin Cos Tan Sinh Cosh Tanh Asin Acos Atan Asinh Acosh Atanh Radians Degrees Exp Log Log2"
OF_ONE = {
    **{name: getattr(math, name.lower()) for name in IN_MATH.split()},
    "Exp2": lambda x: 2**x,
    "InverseSqrt": lambda x: 1 / math.sqrt(x),
}
A, B = (1.1, -2.3, 3.7, 0.9), (0.7, 5.3, -1.9, 2.9)
COLUMNS = A, B, (0.3, 0.1, 7.7, -4.1), (6.1, -0.2, 1.3, 0.6)


def constant(value):
    if not isinstance(value, tuple):
        return f"f64({value!r})"
    return f"{type_of(value)}({', '.join(map(constant, value))})"


def type_of(value):
    if not isinstance(value, tuple):
        return "f64"
    is_matrix = isinstance(value[0], tuple)
    return f"mat{len(value)}x{len(value[0])}<f64>" if is_matrix else f"vec{len(value)}<f64>"


def flattened(value):
    return [x for part in value for x in flattened(part)] if isinstance(value, tuple) else [value]


def dot(a, b):
    return math.fsum(x * y for x, y in zip(a, b, strict=True))


def product(columns, vector):
    return tuple(dot(row, vector) for row in zip(*columns, strict=True))


def defined(function, *operands):
    try:
        return function(*operands)
    except (ValueError, ZeroDivisionError):
        return None


class Constants(unittest.TestCase):
    def check(self, *cases):
        """A case is an op, its operands and its result, which is None if the op must stay."""
        functions = (
            f"func @f{i}() -> {type_of(result)} {{\n"
            f"%r = {op} {', '.join(map(constant, operands))} : {type_of(result)}\nreturn %r }}\n"
            for i, (op, operands, result) in enumerate(cases)
        )
        text = support.spvt("opt", "-p", "fast-math", stdin=HEAD + "".join(functions)).decode()
        text = text.replace("\n  vec", "vec")  # a large constant has a name, and a line a column
        for name, spelling in reversed(re.findall(r"^(@\d+) = (.*)", text, re.M)):
            text = re.sub(rf"{name}\b", spelling, text)
        for (op, operands, result), found in zip(
            cases, re.findall(r"return (.*)", text), strict=True
        ):
            with self.subTest(op=op, operands=operands):
                self.assertEqual(found == "%r", result is None, found)
                if result is None:
                    continue
                numbers = re.findall(r"-?\d+\.\d+(?:e[-+]?\d+)?", found)
                for number, wanted in zip(numbers, flattened(result), strict=True):
                    self.assertLessEqual(abs(float(number) - wanted), 1e-9 * abs(wanted))

    def test_functions_of_one_number(self):
        self.check(
            *((f"glsl.{name}", [x], defined(f, x)) for name, f in OF_ONE.items() for x in NUMBERS)
        )

    def test_functions_of_several_numbers(self):
        self.check(
            *(("glsl.Atan2", [y, x], math.atan2(y, x)) for y in A for x in B),
            *(("glsl.Pow", [x, y], x**y if x > 0 else None) for x in A for y in B),
            ("glsl.Pow", [0.0, 0.5], 0.0),
            ("glsl.Pow", [0.0, 0.0], None),
            ("FRem", [-7.5, 2.0], -1.5),
            ("FMod", [-7.5, 2.0], 0.5),
            ("glsl.FMix", [1.1, 3.1, 0.3], 1.7),
            ("glsl.Fma", [1.1, 3.1, 0.3], 3.71),
            ("glsl.SmoothStep", [1.0, 5.0, 2.0], 0.15625),
            ("glsl.SmoothStep", [1.0, 5.0, -2.0], 0.0),
            ("glsl.SmoothStep", [1.0, 5.0, 7.0], 1.0),
            ("glsl.SmoothStep", [5.0, 5.0, 7.0], None),
            ("glsl.Atan", [math.inf], None),
        )

    def test_vectors_and_matrices(self):
        (ax, ay, az, _), (bx, by, bz, _) = A, B
        cross = ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx
        reflected = tuple(a - 2 * dot(A, B) * b for a, b in zip(A, B, strict=True))
        self.check(
            ("Dot", [A, B], dot(A, B)),
            ("glsl.Length", [A], math.hypot(*A)),
            ("glsl.Distance", [A, B], math.dist(A, B)),
            ("glsl.Normalize", [A], tuple(a / math.hypot(*A) for a in A)),
            ("glsl.Cross", [A[:3], B[:3]], cross),
            ("glsl.Reflect", [A, B], reflected),
            ("glsl.Cos", [A[:2]], tuple(map(math.cos, A[:2]))),
            ("MatrixTimesVector", [COLUMNS, B], product(COLUMNS, B)),
            ("VectorTimesMatrix", [B, COLUMNS[:3]], tuple(dot(B, c) for c in COLUMNS[:3])),
            ("MatrixTimesMatrix", [COLUMNS, (A, B)], (product(COLUMNS, A), product(COLUMNS, B))),
        )
