"""Seeded straight-line programs, dense in what `fold` and `vectorize` look for.

Each runs on lavapipe before and after the passes. Operands are mostly recent values and edge
constants, so that rules meet each other. Nothing undefined is computed, and floats stay exact.
"""

import random
import tempfile
import unittest
from pathlib import Path

import support

PROGRAMS, STEPS = 60, 90
PASSES = "fold,number-values,dead-code,vectorize,fold,dead-code"
EDGES = [0, 1, 2, 3, 7, 24, 31, 255, 0x7FFFFFFF, 0x80000000, 0xFFFFFF00, 0xFFFFFFFF]
ARITHMETIC = ["IAdd", "ISub", "IMul", "BitwiseAnd", "BitwiseOr", "BitwiseXor"]
SHIFTS = ["ShiftLeftLogical", "ShiftRightLogical", "ShiftRightArithmetic"]
ORDERINGS = [f"{s}{d}Than{e}" for s in "US" for d in ("Less", "Greater") for e in ("", "Equal")]
LOGIC = ["LogicalAnd", "LogicalOr", "LogicalEqual", "LogicalNotEqual"]

HEAD = """OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main" %id
OpExecutionMode %main LocalSize 1 1 1
OpDecorate %id BuiltIn GlobalInvocationId
OpDecorate %words ArrayStride 4
OpDecorate %Data Block  OpMemberDecorate %Data 0 Offset 0
OpDecorate %data DescriptorSet 0  OpDecorate %data Binding 0
%void = OpTypeVoid  %action = OpTypeFunction %void
%bool = OpTypeBool  %uint = OpTypeInt 32 0  %int = OpTypeInt 32 1  %float = OpTypeFloat 32
%vec2 = OpTypeVector %uint 2  %vec3 = OpTypeVector %uint 3  %Box = OpTypeStruct %uint %vec3
%words = OpTypeRuntimeArray %uint  %Data = OpTypeStruct %words
%block = OpTypePointer StorageBuffer %Data  %cell = OpTypePointer StorageBuffer %uint
%input = OpTypePointer Input %vec3
%data = OpVariable %block StorageBuffer  %id = OpVariable %input Input
%true = OpConstantTrue %bool  %false = OpConstantFalse %bool
%no_vec3 = OpConstantNull %vec3  %no_box = OpConstantNull %Box
%one = OpConstant %float 1  %half = OpConstant %float 0.5
"""


class Program:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.lines = []
        self.values = {"uint": [], "bool": ["%true", "%false"], "Box": ["%no_box"]}
        self.values["vec3"] = ["%no_vec3"]
        self.x = self.op("uint", "CompositeExtract", self.op("vec3", "Load", "%id"), 0)
        self.op("uint", "IMul", self.x, "%c2654435761")

    def op(self, type_name, name, *operands, offer=True):
        result = f"%v{len(self.lines)}"
        self.lines.append(f"{result} = Op{name} %{type_name} {' '.join(map(str, operands))}")
        if offer:
            self.values.setdefault(type_name, []).append(result)
        return result

    def pick(self, type_name="uint"):
        if type_name == "uint" and self.random.random() < 0.35:
            return f"%c{self.random.choice(EDGES)}"
        return self.random.choice(self.values[type_name][-self.random.choice([1, 2, 4, 50]) :])

    def integer(self):
        choice = self.random.choice
        match self.random.randrange(6):
            case 0:
                self.op("uint", choice(SHIFTS), self.pick(), f"%c{choice(EDGES[:7])}")
            case 1:
                self.op("uint", choice(["UDiv", "UMod"]), self.pick(), f"%c{choice(EDGES[1:])}")
            case 2:
                self.op("uint", choice(["SNegate", "Not"]), self.pick())
            case 3:
                signed = self.op("int", choice(ARITHMETIC), self.pick(), self.pick())
                self.op("uint", "Bitcast", signed)
            case _:
                self.op("uint", choice(ARITHMETIC), self.pick(), self.pick())

    def logic(self):
        choice = self.random.choice
        match self.random.randrange(6):
            case 0 | 1:
                name = choice([*ORDERINGS, "IEqual", "INotEqual", "IEqual"])
                self.op("bool", name, self.pick(), self.pick())
            case 2:
                self.op("bool", choice(LOGIC), self.pick("bool"), self.pick("bool"))
            case 3:
                self.op("bool", "LogicalNot", self.pick("bool"))
            case _:
                kind = choice(["uint", "uint", "bool"])
                self.op(kind, "Select", self.pick("bool"), self.pick(kind), self.pick(kind))

    def composite(self):
        lane, pick = self.random.randrange(3), self.pick
        match self.random.randrange(9):
            case 0:
                self.op("vec3", "CompositeConstruct", pick(), pick(), pick())
            case 1:
                lanes = self.random.choices(range(6), k=3)
                self.op("vec3", "VectorShuffle", pick("vec3"), pick("vec3"), *lanes)
            case 2:
                pair = self.op("vec2", "VectorShuffle", pick("vec3"), pick("vec3"), lane, 4)
                self.op("vec3", "CompositeConstruct", *self.random.sample([pair, pick()], 2))
            case 3:
                self.op("vec3", "CompositeInsert", pick(), pick("vec3"), lane)
            case 4 | 5:
                kind, *path = self.random.choice([("uint", 0), ("vec3", 1), ("uint", 1, lane)])
                self.op("Box", "CompositeInsert", pick(kind), pick("Box"), *path)
            case 6:
                kind, *path = self.random.choice([("uint", 0), ("vec3", 1), ("uint", 1, lane)])
                self.op(kind, "CompositeExtract", pick("Box"), *path)
            case _:
                self.op("uint", "CompositeExtract", pick("vec3"), lane)

    def lane_by_lane(self):
        vector = self.pick("vec3")
        lanes = [self.op("uint", "CompositeExtract", vector, i) for i in range(3)]
        for _ in range(self.random.randint(1, 3)):
            name, is_shared = self.random.choice(ARITHMETIC), self.random.random() < 0.2
            lanes = [self.op("uint", name, x, self.pick(), offer=is_shared) for x in lanes]
        if self.random.random() < 0.3:
            lanes[2] = self.pick()
        self.op("vec3", "CompositeConstruct", *lanes)

    def real(self):
        def small():
            return self.op(
                "float", "ConvertUToF", self.op("uint", "BitwiseAnd", self.pick(), "%c7")
            )

        values = ["%one", "%half", small(), small()]
        values.append(self.op("float", "FNegate", values[-1]))
        for _ in range(2):
            name = self.random.choice(["FAdd", "FSub", "FMul"])
            values.append(self.op("float", name, *self.random.sample(values[-4:] + ["%one"], 2)))
        name = self.random.choice(["FOrdLessThan", "FUnordGreaterThanEqual", "FOrdEqual"])
        self.op("bool", name, values[-1], self.random.choice(values))

    def text(self):
        kinds = [self.integer, self.logic, self.composite, self.lane_by_lane, self.real]
        total = self.x
        for _ in range(STEPS):
            self.random.choices(kinds, [6, 6, 6, 1, 1])[0]()
            scaled = self.op("uint", "IMul", total, "%c2654435761", offer=False)
            flag = self.op("uint", "Select", self.values["bool"][-1], scaled, total, offer=False)
            total = self.op("uint", "IAdd", flag, self.values["uint"][-1], offer=False)
        slot = self.op("cell", "AccessChain", "%data", "%c0", self.x)
        constants = [f"%c{n} = OpConstant %uint {n}" for n in [*EDGES, 2654435761]]
        start = "%main = OpFunction %void None %action  %entry = OpLabel"
        end = f"OpStore {slot} {total}  OpReturn  OpFunctionEnd"
        return "\n".join([HEAD, *constants, start, *self.lines, end])


class Expressions(unittest.TestCase):
    def test_the_passes_keep_what_is_computed(self):
        with tempfile.TemporaryDirectory() as folder:
            paths = []
            for seed in range(PROGRAMS):
                before = support.assemble(Program(seed).text())
                after = support.spvt("opt", "-p", PASSES, "--verify-each", stdin=before)
                support.validate(after, "vulkan1.1")
                self.assertLess(len(after), len(before))
                for binary in (before, after):
                    paths.append(Path(folder, f"{len(paths)}.spv"))
                    paths[-1].write_bytes(binary)
            results = support.execute_files(paths)
        for seed in range(PROGRAMS):
            with self.subTest(seed=seed):
                self.assertIsInstance(results[2 * seed], list)
                self.assertEqual(results[2 * seed + 1], results[2 * seed])
