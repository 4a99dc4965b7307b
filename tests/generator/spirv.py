"""The part of SPIR-V that generated programs use: numbers, types and the binary form."""

import struct
from dataclasses import dataclass
from functools import cache


def _numbered(runs):
    """A name-to-number table from runs of consecutive names."""
    return {
        name: first + offset
        for first, names in runs.items()
        for offset, name in enumerate(names.split())
    }


OPCODES = _numbered(
    {
        0: "Nop Undef SourceContinued Source SourceExtension Name MemberName String Line",
        10: "Extension ExtInstImport ExtInst",
        14: "MemoryModel EntryPoint ExecutionMode Capability",
        19: "TypeVoid TypeBool TypeInt TypeFloat TypeVector",
        28: "TypeArray TypeRuntimeArray TypeStruct TypeOpaque TypePointer TypeFunction",
        41: "ConstantTrue ConstantFalse Constant ConstantComposite ConstantSampler ConstantNull",
        48: "SpecConstantTrue SpecConstantFalse SpecConstant SpecConstantComposite",
        54: "Function FunctionParameter FunctionEnd FunctionCall",
        59: "Variable ImageTexelPointer Load Store CopyMemory",
        65: "AccessChain InBoundsAccessChain",
        71: "Decorate MemberDecorate",
        77: "VectorExtractDynamic VectorInsertDynamic VectorShuffle CompositeConstruct",
        81: "CompositeExtract CompositeInsert CopyObject",
        109: "ConvertFToU ConvertFToS ConvertSToF ConvertUToF UConvert SConvert FConvert",
        124: "Bitcast",
        126: "SNegate FNegate IAdd FAdd ISub FSub IMul FMul UDiv SDiv FDiv UMod SRem SMod",
        142: "VectorTimesScalar",
        148: "Dot",
        154: "Any All IsNan IsInf",
        164: "LogicalEqual LogicalNotEqual LogicalOr LogicalAnd LogicalNot Select IEqual INotEqual",
        172: "UGreaterThan SGreaterThan UGreaterThanEqual SGreaterThanEqual",
        176: "ULessThan SLessThan ULessThanEqual SLessThanEqual",
        180: "FOrdEqual FUnordEqual FOrdNotEqual FUnordNotEqual FOrdLessThan FUnordLessThan",
        186: "FOrdGreaterThan FUnordGreaterThan FOrdLessThanEqual FUnordLessThanEqual",
        190: "FOrdGreaterThanEqual FUnordGreaterThanEqual",
        194: "ShiftRightLogical ShiftRightArithmetic ShiftLeftLogical",
        197: "BitwiseOr BitwiseXor BitwiseAnd Not",
        201: "BitFieldInsert BitFieldSExtract BitFieldUExtract BitReverse BitCount",
        245: "Phi LoopMerge SelectionMerge Label Branch BranchConditional Switch Kill",
        253: "Return ReturnValue Unreachable",
        317: "NoLine",
    }
)
GLSL_OPCODES = _numbered(
    {
        1: "Round RoundEven Trunc FAbs SAbs FSign SSign Floor Ceil Fract",
        31: "Sqrt",
        37: "FMin UMin SMin FMax UMax SMax FClamp UClamp SClamp FMix IMix Step SmoothStep Fma",
        73: "FindILsb FindSMsb FindUMsb",
    }
)
DEBUG_OPCODES = _numbered(
    {
        1: "CompilationUnit TypeBasic TypePointer TypeQualifier TypeArray TypeVector",
        8: "TypeFunction TypeEnum TypeComposite TypeMember",
        18: "GlobalVariable FunctionDeclaration Function LexicalBlock",
        23: "Scope NoScope InlinedAt LocalVariable InlinedVariable Declare Value Operation",
        31: "Expression",
        35: "Source",
        101: "FunctionDefinition SourceContinued Line NoLine",
    }
)
OPCODE_NAMES = {number: name for name, number in OPCODES.items()}
GLSL_NAMES = {number: name for name, number in GLSL_OPCODES.items()}

MAGIC = 0x07230203
INPUT, PRIVATE, FUNCTION, STORAGE_BUFFER = 1, 6, 7, 12


@dataclass(frozen=True, eq=False)
class Type:
    """Interned by the functions below, so that equal types are one object."""

    kind: str
    width: int = 0
    signed: bool = False
    members: tuple = ()  # Of a composite, one an element; of a pointer, its pointee.
    storage: int = 0

    @property
    def scalar(self):
        return self.members[0] if self.kind == "vector" else self

    def with_scalar(self, scalar):
        """The type of the same shape with other components."""
        return vector(scalar, len(self.members)) if self.kind == "vector" else scalar


@cache
def integer(width, signed):
    return Type("int", width, signed)


@cache
def floating(width):
    return Type("float", width)


@cache
def vector(component, count):
    return Type("vector", members=(component,) * count)


@cache
def array(element, count):
    return Type("array", members=(element,) * count)


@cache
def structure(*members):
    return Type("struct", members=members)


@cache
def pointer(storage, pointee):
    return Type("pointer", members=(pointee,), storage=storage)


@cache
def signature(result, *parameters):
    return Type("function", members=(result, *parameters))


VOID, BOOL, F32 = Type("void"), Type("bool"), floating(32)
U32, I32 = integer(32, False), integer(32, True)
RUNTIME_ARRAY = Type("runtime array", members=(U32,))


FLOAT_CODES = {16: "<e", 32: "<f", 64: "<d"}


def float_to_bits(value, width):
    return int.from_bytes(struct.pack(FLOAT_CODES[width], value), "little")


def float_from_bits(bits, width):
    return struct.unpack(FLOAT_CODES[width], bits.to_bytes(width // 8, "little"))[0]


def to_signed(value, width):
    return value - (value >> (width - 1) << width)


def literal_words(type_, value):
    """A number as OpConstant and OpSwitch hold it."""
    if type_.kind == "float":
        value = float_to_bits(value, type_.width)
    if type_.width == 64:
        return (value & 0xFFFFFFFF, value >> 32)
    return ((to_signed(value, type_.width) if type_.signed else value) & 0xFFFFFFFF,)


def literal_value(type_, words):
    bits = sum(word << 32 * i for i, word in enumerate(words)) % (1 << type_.width)
    return float_from_bits(bits, type_.width) if type_.kind == "float" else bits


def string_words(text):
    count = len(text) // 4 + 1
    return struct.unpack(f"<{count}I", text.encode().ljust(4 * count, b"\0"))


def encode(version, bound, instructions):
    """An instruction is a sequence: its name without `Op`, then its words."""
    words = [MAGIC, version, 0, bound, 0]
    for instruction in instructions:
        words.append(len(instruction) << 16 | OPCODES[instruction[0]])
        words += instruction[1:]
    return struct.pack(f"<{len(words)}I", *words)


def decode(binary):
    """Yields each instruction's name and words."""
    words = struct.unpack(f"<{len(binary) // 4}I", binary)
    at = 5
    while at < len(words):
        count, opcode = divmod(words[at], 1 << 16)
        yield OPCODE_NAMES.get(opcode, f"opcode {opcode}"), words[at + 1 : at + count]
        at += count
