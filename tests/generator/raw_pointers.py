"""Random programs with raw pointers: casts, unions, cursors, copies and pointers in memory.

Every pointer that a program hands around is a *window*: a Generic byte pointer, aligned to a word,
with WINDOW bytes of initialized memory behind it. So no program is undefined, whatever it picks.
Each program uses only some of the features, so that some of its objects can keep their types.
"""

from __future__ import annotations

import random
import re
from collections.abc import Callable
from typing import TypeVar

Item = TypeVar("Item")

WINDOW = 16
OBJECT = 32  # the bytes of each object

PRELUDE = """spvt 1
spirv VERSION
Capability Shader
MemoryModel Logical, GLSL450
EntryPoint GLCompute, @main, "main"
ExecutionMode @main, LocalSize(1, 1, 1)
@quad = distinct array<u32, 4> [ArrayStride(4)]
@Row = struct { u32 [Offset(0)]
  f32 [Offset(4)]
  vec2<u32> [Offset(8)]
  @quad [Offset(16)] }
@results = distinct array<u32, 64> [ArrayStride(4)]
@rows = distinct array<@Row> [ArrayStride(32)]
@Block = struct [Block] { @results [Offset(0)]
  @rows [Offset(256)] }
@Padded = struct { u8
  u32
  u16
  u64
  array<u32, 2> }
@Mixed = struct { f32
  array<u32, 3>
  vec4<f32> }
@Pair = struct { u32
  f32 }
@Slice = struct { P
  u32 }
@buffer = Variable StorageBuffer : ptr<StorageBuffer, @Block> [DescriptorSet(0), Binding(0)]
@ids = Variable Input : ptr<Input, vec3<u32>> [BuiltIn(GlobalInvocationId)]
@table = Variable Private, array<u32, 8>(9, 8, 7, 6, 5, 4, 3, 2) : ptr<Private, array<u32, 8>>
@shared = Variable Workgroup : ptr<Workgroup, array<vec2<f32>, 4>>
@holder = Variable Private : ptr<Private, @Slice>
@sum = Variable Private, 1u32 : ptr<Private, u32>
func @pick(%c: bool, %p: P, %q: P) -> P {
  if %c { return %p }
  return %q
}
func @mix(%x: u32) {
  %old = Load @sum : u32
  %scaled = IMul %old, 31u32 : u32
  %high = ShiftRightLogical %old, 19u32 : u32
  %stirred = BitwiseXor %scaled, %high : u32
  %new = IAdd %stirred, %x : u32
  Store @sum, %new
}
func @held() -> u32 {
  %slice = Load @holder : @Slice
  %bytes = CompositeExtract %slice, 0 : P
  %word = Bitcast %bytes : ptr<Generic, u32>
  %x = Load %word : u32
  return %x
}
func @check(%fails: bool) {
  if %fails { Kill }
}
func @main() {
  %grid = Variable Function, array<array<u32, 4>, 2>(array<u32, 4>(1, 2, 3, 4), \
array<u32, 4>(5, 6, 7, 8)) : ptr<Function, array<array<u32, 4>, 2>>
  %mixed = Variable Function, @Mixed(0.5f32, array<u32, 3>(11, 12, 13), vec4<f32>(1, 2, 3, 4)) \
: ptr<Generic, @Mixed>
  %longs = Variable Function, array<u64, 4>(0x100000002, 3, 4, 5) : ptr<Function, array<u64, 4>>
  %blob = Variable Function, null<array<u8, 32>> : ptr<Function, array<u8, 32>>
  %padded = Variable Function : ptr<Function, @Padded>
  %spare = Variable Function : ptr<Function, array<u32, 4>>
  %slot = Variable Function : ptr<Function, P>
  %slots = Variable Function : ptr<Function, array<P, 2>>
  %stash = Variable Function : ptr<Function, array<u8, 16>>
  %ids = Load @ids : vec3<u32>
  %id = CompositeExtract %ids, 0 : u32
  %row = AccessChain @buffer, 1u32, %id : ptr<StorageBuffer, @Row>
  %result = AccessChain @buffer, 0u32, %id : ptr<StorageBuffer, u32>
"""
OBJECTS = ["%grid", "%mixed", "%longs", "%blob", "%padded", "%row", "@table", "@shared"]
ACCESSES = {"u8": 1, "u16": 2, "u32": 4, "i32": 4, "f32": 4, "u64": 8, "vec2<u32>": 8, "@Pair": 8}


class RawPointerProgram:
    def __init__(self, seed: int, statements: int = 6) -> None:
        self.random = random.Random(seed)
        self.statements = statements
        self.lines: list[str] = []
        self.objects = self.some(OBJECTS)
        self.types = self.some(list(ACCESSES))
        self.address = self.random.choice(["u32", "u64"])
        self.windows: list[str] = []
        self.slots = self.some([self.variable_slot, self.table_slot, self.held_slot, self.raw_slot])
        self.sources = self.some(
            [self.selected, self.picked, self.loaded, self.numbered, self.sliced, self.optional]
        )
        self.actions = self.some(
            [
                self.keep,
                self.copy,
                self.walk,
                self.compare,
                self.atomic,
                self.move_slice,
                self.panic,
            ]
        )

    def some(self, items: list[Item]) -> list[Item]:
        return self.random.sample(items, self.random.randint(1, len(items)))

    def name(self) -> str:
        self.lines.append("")
        return f"%v{len(self.lines)}"

    def op(self, text: str, result_type: str) -> str:
        name = self.name()
        self.lines.append(f"{name} = {text} : {result_type}")
        return name

    # ---- Numbers ----

    def word(self) -> str:
        return self.op(f"IAdd {self.op('Load @sum', 'u32')}, %id", "u32")

    def below(self, bound: int) -> str:
        if self.random.random() < 0.4:
            return f"{self.random.randrange(bound)}u32"
        return self.op(f"UMod {self.word()}, {bound}u32", "u32")

    def condition(self) -> str:
        return self.op(f"IEqual {self.op(f'BitwiseAnd {self.word()}, 4u32', 'u32')}, 0u32", "bool")

    def mix(self, value: str) -> None:
        self.lines.append(f"call @mix({value})")

    # ---- Pointers ----

    def cast(self, pointer: str, pointee: str) -> str:
        return self.op(f"Bitcast {pointer}", f"ptr<Generic, {pointee}>")

    def step(self, pointer: str, pointee: str, count: str) -> str:
        return self.op(
            f"PtrAccessChain {self.cast(pointer, pointee)}, {count}", f"ptr<Generic, {pointee}>"
        )

    def are_equal(self, *pointers: str) -> str:
        """LLVM compares pointers as integers."""
        if self.random.random() < 0.5:
            return self.op(f"PtrEqual {', '.join(pointers)}", "bool")
        numbers = [self.op(f"ConvertPtrToU {pointer}", self.address) for pointer in pointers]
        return self.op(f"IEqual {', '.join(numbers)}", "bool")

    def into_object(self) -> str:
        name = self.random.choice(self.objects)
        members = {"%grid": f"{self.below(2)}, 0u32", "%mixed": f"1u32, {self.below(3)}"}
        if name in members and self.random.random() < 0.5:
            return self.cast(
                self.op(f"AccessChain {name}, {members[name]}", "ptr<Generic, u32>"), "u8"
            )
        return self.cast(self.step(name, "u32", self.below((OBJECT - WINDOW) // 4 + 1)), "u8")

    def window(self, depth: int = 0) -> str:
        if self.windows and self.random.random() < 0.3:
            return self.random.choice(self.windows)
        if depth >= 2 or self.random.random() < 0.4:
            return self.into_object()
        source: Callable[[int], str] = self.random.choice(self.sources)
        return source(depth + 1)

    def selected(self, depth: int) -> str:
        return self.op(
            f"Select {self.condition()}, {self.window(depth)}, {self.window(depth)}", "P"
        )

    def picked(self, depth: int) -> str:
        return self.op(
            f"call @pick({self.condition()}, {self.window(depth)}, {self.window(depth)})", "P"
        )

    def loaded(self, depth: int) -> str:
        return self.op(f"Load {self.random.choice(self.slots)()}", "P")

    def numbered(self, depth: int) -> str:
        number = self.op(f"ConvertPtrToU {self.window(depth)}", self.address)
        there, back = self.random.choice([("IAdd", "ISub"), ("BitwiseXor", "BitwiseXor")])
        for opcode in (there, back):
            number = self.op(f"{opcode} {number}, 3{self.address}", self.address)
        return self.op(f"ConvertUToPtr {number}", "P")

    def sliced(self, depth: int) -> str:
        condition, name = self.condition(), self.name()
        self.lines.append(f"{name}: @Slice = if {condition} {{")
        for end in ("} else {", "}"):
            whole = self.op(f"CompositeConstruct {self.window(depth)}, {self.word()}", "@Slice")
            self.lines.append(f"yield ({whole})\n{end}")
        self.mix(self.op(f"CompositeExtract {name}, 1", "u32"))
        return self.op(f"CompositeExtract {name}, 0", "P")

    def optional(self, depth: int) -> str:
        maybe = self.op(f"Select {self.condition()}, {self.window(depth)}, null<P>", "P")
        is_null = self.are_equal(maybe, "null<P>")
        return self.op(f"Select {is_null}, {self.window(depth)}, {maybe}", "P")

    # ---- Memory that holds a window ----

    def variable_slot(self) -> str:
        return "%slot"

    def table_slot(self) -> str:
        return self.op(f"AccessChain %slots, {self.below(2)}", "ptr<Function, P>")

    def held_slot(self) -> str:
        return self.op("AccessChain @holder, 0u32", "ptr<Generic, P>")

    def raw_slot(self) -> str:
        return self.cast("%stash", "P")

    # ---- Statements ----

    def place(self, pointee: str) -> tuple[str, str]:
        """A pointer to that type within a window, and the memory operands to go with it."""
        size = ACCESSES[pointee]
        unit = self.random.choice(["u8", "u32", "u32"] if size >= 4 else ["u8", pointee])
        count = self.below((WINDOW - size) // ACCESSES[unit] + 1)
        pointer = self.cast(self.step(self.window(), unit, count), pointee)
        return pointer, self.random.choice(["", f", Aligned({min(ACCESSES[unit], size)})"])

    def load(self) -> None:
        pointee = self.random.choice(self.types)
        value = self.op("Load {}{}".format(*self.place(pointee)), pointee)
        if pointee == "u64":
            value = self.op(f"Bitcast {value}", "vec2<u32>")
        if ACCESSES[pointee] == 8:
            self.mix(self.op(f"CompositeExtract {value}, 0", "u32"))
            value = self.op(f"CompositeExtract {value}, 1", "f32" if pointee == "@Pair" else "u32")
        self.mix(self.op(f"{'UConvert' if ACCESSES[pointee] < 4 else 'Bitcast'} {value}", "u32"))

    def store(self) -> None:
        pointee = self.random.choice(self.types)
        value = self.word()
        if pointee == "@Pair":
            value = self.op(f"CompositeConstruct {value}, 1.5f32", pointee)
        elif ACCESSES[pointee] == 8:
            value = self.op(f"CompositeConstruct {value}, %id", "vec2<u32>")
        if pointee != "@Pair":
            value = self.op(
                f"{'UConvert' if ACCESSES[pointee] < 4 else 'Bitcast'} {value}", pointee
            )
        pointer, operands = self.place(pointee)
        self.lines.append(f"Store {pointer}, {value}{operands}")

    def keep(self) -> None:
        window = self.window()
        self.lines.append(f"Store {self.random.choice(self.slots)()}, {window}")

    def copy(self) -> None:
        size = self.op(f"IAdd {self.below(WINDOW - 1)}, 1u32", "u32")
        source, target = self.window(), self.step(self.window(), "u8", self.below(2))
        self.lines.append(f"CopyMemorySized %spare, {source}, {size}")
        self.lines.append(f"CopyMemorySized {target}, %spare, {size}")

    def move_slice(self) -> None:
        self.lines.append("CopyMemorySized %stash, @holder, 12u32")
        self.keep()
        self.lines.append("CopyMemorySized @holder, %stash, 12u32")
        self.mix(self.op("call @held()", "u32"))

    def walk(self) -> None:
        pointee = self.random.choice([t for t in self.types if t in ("u8", "u16")] + ["u32"])
        pointer = f"ptr<Generic, {pointee}>"
        start = self.cast(self.window(), pointee)
        end = self.step(start, pointee, self.below(WINDOW // ACCESSES[pointee] + 1))
        first, last, stride = self.random.choice([(start, end, 1), (end, start, -1)])
        cursor = self.name()
        self.lines.append(f"loop ({cursor}: {pointer} = {first}) {{")
        self.lines.append(f"break if {self.op(f'PtrEqual {cursor}, {last}', 'bool')}")
        following = self.op(f"PtrAccessChain {cursor}, {stride}i32", pointer)
        value = self.op(f"Load {cursor if stride > 0 else following}", pointee)
        self.mix(value if pointee == "u32" else self.op(f"UConvert {value}", "u32"))
        self.mix(self.op(f"PtrDiff {cursor}, {last}", "u32"))
        self.lines.append(f"repeat ({following})\n}}")

    def compare(self) -> None:
        self.mix(
            self.op(f"Select {self.are_equal(self.window(), self.window())}, 3u32, 5u32", "u32")
        )

    def atomic(self) -> None:
        opcode = self.random.choice(["AtomicIAdd", "AtomicUMax", "AtomicSMin", "AtomicExchange"])
        pointer = self.step(self.window(), "u32", self.below(4))
        self.mix(self.op(f"{opcode} {pointer}, 1u32, 0u32, {self.word()}", "u32"))

    def panic(self) -> None:
        self.lines.append(f"Store %result, {self.word()}")
        rarely = self.op(f"IEqual {self.op(f'UMod {self.word()}, 11u32', 'u32')}, 0u32", "bool")
        self.lines.append(f"call @check({rarely})")

    def block(self, depth: int, exit_word: str) -> None:
        """Some statements, and a jump that hands on a window."""
        visible = len(self.windows)
        for _ in range(self.random.randint(1, 2)):
            self.statement(depth + 1)
        self.lines.append(f"{exit_word} ({self.window()})")
        del self.windows[visible:]

    def branch(self, depth: int) -> None:
        selector, result = self.op(f"UMod {self.word()}, 3u32", "u32"), self.name()
        entering, inside = self.window(), self.name()
        self.lines.append(f"{result}: P = switch {selector} {{\ncase 0 {{")
        self.block(depth, "fallthrough")
        self.lines.append(f"}}\ncase 1 ({inside}: P = {entering}) {{")
        self.windows.append(inside)
        self.block(depth, "yield")
        self.windows[-1] = entering
        self.lines.append("}\ncase default {")
        self.block(depth, "yield")
        self.lines.append("}\n}")
        self.windows[-1] = result

    def loop(self, depth: int) -> None:
        first, trips = self.window(), self.below(4)
        carried, counter, following = self.name(), self.name(), self.name()
        self.lines.append(f"loop ({carried}: P = {first}, {counter}: u32 = 0) {{")
        self.lines.append(f"break if {self.op(f'IEqual {counter}, {trips}', 'bool')}")
        self.windows.append(carried)
        self.block(depth, "continue")
        self.lines.append(f"}} continuing ({following}: P) {{")
        self.lines.append(f"repeat ({following}, {self.op(f'IAdd {counter}, 1u32', 'u32')})\n}}")

    def statement(self, depth: int) -> None:
        if depth < 2 and self.random.random() < 0.25:
            self.random.choice([self.branch, self.loop])(depth)
        else:
            self.random.choice([self.load, self.store, self.random.choice(self.actions)])()

    # ---- The whole ----

    def initialize(self) -> None:
        for name in ("%padded", "@shared"):
            if name in self.objects:
                self.lines.append(f"CopyMemorySized {name}, @table, {OBJECT}u32")
        pair = self.op(
            f"CompositeConstruct {self.into_object()}, {self.into_object()}", "array<P, 2>"
        )
        self.lines.append(f"Store %slots, {pair}")
        self.lines.append(
            f"Store @holder, {self.op(f'CompositeConstruct {self.into_object()}, 7u32', '@Slice')}"
        )
        for slot in (self.variable_slot, self.raw_slot):
            window = self.into_object()
            self.lines.append(f"Store {slot()}, {window}")

    def text(self) -> str:
        self.initialize()
        for _ in range(self.statements):
            self.statement(0)
        for _ in range(4):
            self.load()
        self.lines.append(f"Store %result, {self.op('Load @sum', 'u32')}\n}}\n")
        prelude = PRELUDE.replace("VERSION", self.random.choice(["1.3", "1.4", "1.5"]))
        return re.sub(r"\bP\b", "ptr<Generic, u8>", prelude + "\n".join(filter(None, self.lines)))
