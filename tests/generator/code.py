"""The code of one block, with the values that dominate it.

A running checksum makes values observable: whatever is mixed into it reaches the buffer.

Every float that is kept is *tame*, a multiple of 1/2 within FLOAT_LIMIT. One operation on tame
floats is exact, so neither rounding nor a driver's reassociation can change a result. Programs
with inexact floats are the exception: there a float may be anything, and all its bits are observed.
"""

import math

from . import ieee, spirv
from .spirv import BOOL, F32, I32, U32

FLOAT_LIMIT = 64
FLOAT_CONSTANTS = (0.0, 0.0, 1.0, 1.0, -1.0, 2.0, 0.5, -0.5, 1.5, 2.5, -2.5, 3.0, 8.0, -17.0)
CHECKSUM_MULTIPLIER = 0x9E3779B1


class Code:
    def __init__(self, program, parent=None):
        self.program = program
        self.rng = program.rng
        self.module = program.module
        self.instructions = []
        self.results = []  # Each with its type.
        # Keyed by type, or by a word for values with a role. Oldest first.
        self.visible = dict(parent.visible if parent else program.globals)
        self.checksum = parent and parent.checksum
        self.fuel = parent and parent.fuel

    def emit(self, *instruction):
        self.instructions.append(instruction)

    def op(self, name, type_, *operands):
        """Emits a core or GLSL.std.450 instruction, and returns its result."""
        if name in spirv.GLSL_OPCODES:
            name, operands = "ExtInst", (self.module.glsl, spirv.GLSL_OPCODES[name], *operands)
        id_ = self.module.new_id()
        self.instructions.append((name, self.module.type(type_), id_, *operands))
        self.results.append((type_, id_))
        return id_

    def keep(self, key, value):
        """Offers a value to all the code that this point dominates."""
        self.visible[key] = (*self.visible.get(key, ()), value)
        return value

    def compute(self, name, type_, *operands):
        """Like `op`, but later code may use the result, or compute it again."""
        self.keep("computations", (name, type_, *operands))
        return type_, self.keep(type_, self.op(name, type_, *operands))

    def recall(self, key):
        """The newest value, to make chains, or any, to make uses far from the definition."""
        values = self.visible[key]
        return values[-1] if self.rng.random() < 0.4 else self.rng.choice(values)

    def splat(self, type_, number):
        if type_.kind == "vector":
            components = (self.splat(type_.scalar, number),) * len(type_.members)
            return self.module.constant(type_, components)
        wrapped = number % (1 << type_.width) if type_.kind == "int" else number
        return self.module.constant(type_, wrapped)

    def word(self, number):
        return self.module.constant(U32, number)

    def random_integer(self, width):
        rng, sign = self.rng, 1 << width - 1
        edges = (-1, -1, -2, sign, sign - 1, 1 << rng.randrange(width), rng.getrandbits(width))
        return rng.choice((0, 0, 1, 1, 2, 3, 4, 7, rng.randrange(32), *edges))

    def random_float(self, width):
        """Mostly numbers of like size, whose sums round. The rest are halves and edges."""
        rng, (precision, least) = self.rng, ieee.FORMATS[width]
        tiny = 2.0**least, 2.0 ** (least - 1), 2.0 ** (least + 1 - precision)
        huge = 2.0**precision - 1, 2.0 ** (precision - 1) - 0.5, ieee.largest(width), math.inf
        edge = rng.choice((*tiny, *huge, math.nan, 2.0**-precision, 1 - 2.0**-precision))
        magnitudes = (rng.uniform(0, 1), rng.uniform(0, 9), rng.randrange(9) / 2, 0.0, 1.0, edge)
        value = rng.choices(magnitudes, (2, 3, 3, 1, 1, 2))[0] * rng.choice((1, 1, -1))
        return ieee.DEFAULT_MODES.rounded(value, width)

    def constant(self, type_):
        rng = self.rng
        if type_.kind == "int":
            return self.splat(type_, self.random_integer(type_.width))
        if type_.kind == "float" and self.program.is_inexact:
            return self.splat(type_, self.random_float(type_.width))
        if not type_.members:
            return self.splat(type_, rng.choice(FLOAT_CONSTANTS if type_ is F32 else (False, True)))
        if rng.random() < 0.15:
            return self.module.constant(type_, None)
        if type_.kind == "vector" and rng.random() < 0.4:
            return self.module.constant(type_, (self.constant(type_.scalar),) * len(type_.members))
        return self.module.constant(type_, tuple(map(self.constant, type_.members)))

    def existing(self, type_):
        """A value that needs no new instruction."""
        if type_ in self.visible and self.rng.random() >= self.program.constant_share:
            return self.recall(type_)
        return self.constant(type_)

    def pick(self, type_):
        if type_ not in self.visible and self.rng.random() >= self.program.constant_share:
            return self.keep(type_, self.derive(type_))
        return self.existing(type_)

    def below(self, limit):
        """A word under `limit` that differs between invocations."""
        shift = self.word(self.rng.randrange(8, 24))
        high = self.op("ShiftRightLogical", U32, self.checksum, shift)
        if limit & (limit - 1):
            return self.op("UMod", U32, high, self.word(limit))
        return self.op("BitwiseAnd", U32, high, self.word(limit - 1))

    def derive(self, type_):
        """A new value that is not known before run time."""
        if type_.members:
            return self.op("CompositeConstruct", type_, *map(self.pick, type_.members))
        if type_ is BOOL:
            return self.op("ULessThan", BOOL, self.below(4), self.word(self.rng.choice((1, 2, 3))))
        if type_.kind == "float" and self.program.is_inexact:
            whole = self.op("ConvertUToF", type_, self.below(64))
            centred = self.op("FSub", type_, whole, self.splat(type_, 20.0))
            return self.op("FDiv", type_, centred, self.splat(type_, self.rng.choice((2.0, 7.0))))
        if type_ is F32:
            whole = self.op("ConvertUToF", F32, self.below(16))
            return self.op("FSub", F32, whole, self.splat(F32, self.rng.choice((4.0, 7.5))))
        return self.convert(U32, self.checksum, type_)

    def convert(self, source, value, target):
        """Between integer types of one shape."""
        if source.scalar.width == target.scalar.width:
            return value if source is target else self.op("Bitcast", target, value)
        extends_sign = target.scalar.signed or self.rng.random() < 0.3
        return self.op("SConvert" if extends_sign else "UConvert", target, value)

    def to_word(self, type_, value):
        """A word that depends on the value; of a composite, on one member."""
        if type_.members:
            index = self.rng.randrange(len(type_.members))
            member = type_.members[index]
            return self.to_word(member, self.op("CompositeExtract", member, value, index))
        if type_ is BOOL:
            return self.op("Select", U32, value, self.word(5), self.word(2))
        if type_.kind == "float" and self.program.is_inexact:
            return self.float_bits(type_, value)
        if type_ is F32:
            scaled = self.op("FMul", F32, value, self.splat(F32, 16.0))
            return self.to_word(I32, self.op("ConvertFToS", I32, scaled))
        if type_.width == 64:
            high = self.op("ShiftRightLogical", type_, value, self.word(32))
            value = self.op("IAdd", type_, value, high)
        return self.convert(type_, value, U32)

    def float_bits(self, type_, value):
        """All NaNs give one word, since their bits are the device's choice."""
        bits = spirv.integer(type_.width, False)
        word = self.to_word(bits, self.op("Bitcast", bits, value))
        return self.op("Select", U32, self.op("IsNan", BOOL, value), self.word(3), word)

    def observe(self, type_, value):
        word = self.to_word(type_, value)
        scaled = self.op("IMul", U32, self.checksum, self.word(CHECKSUM_MULTIPLIER))
        self.checksum = self.keep(U32, self.op("IAdd", U32, scaled, word))
