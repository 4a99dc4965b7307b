"""Random operations on composites and memory, and calls. Each returns a type and a result, or None.

Every variable is initialised before use, and every index is in bounds.
"""

from . import spirv
from .module import BUFFER_WORDS, READ_ONLY_START, WORDS_PER_INVOCATION
from .spirv import STORAGE_BUFFER, U32, VOID

WORD_POINTER = spirv.pointer(STORAGE_BUFFER, U32)


def composite_type(code):
    return code.rng.choice([type_ for type_ in code.program.types if type_.members])


def vector_type(code):
    return code.rng.choice([type_ for type_ in code.program.types if type_.kind == "vector"])


def random_path(rng, type_):
    """The type of a member at some depth, and the indices that lead to it."""
    path = []
    while type_.members and (not path or rng.random() < 0.6):
        path.append(rng.randrange(len(type_.members)))
        type_ = type_.members[path[-1]]
    return type_, path


def extract(code):
    type_ = composite_type(code)
    member, path = random_path(code.rng, type_)
    return code.compute("CompositeExtract", member, code.pick(type_), *path)


def insert(code):
    type_ = composite_type(code)
    value = code.pick(type_)
    for _ in range(code.rng.choice((1, 1, 2, 4))):
        member, path = random_path(code.rng, type_)
        _, value = code.compute("CompositeInsert", type_, code.pick(member), value, *path)
    return type_, value


def construct(code):
    """From members; from another composite's members, nearly in order; or from smaller vectors."""
    rng, type_ = code.rng, composite_type(code)
    members = list(type_.members)
    if rng.random() < 0.3:
        source = code.pick(type_)
        parts = [code.op("CompositeExtract", m, source, i) for i, m in enumerate(members)]
        if type_.kind != "struct" and rng.random() < 0.5:
            rng.shuffle(parts)
        return code.compute("CompositeConstruct", type_, *parts)
    if type_.kind == "vector" and len(members) > 2 and rng.random() < 0.5:
        at = rng.randrange(len(members) - 1)
        members[at : at + 2] = [spirv.vector(type_.scalar, 2)]
    return code.compute("CompositeConstruct", type_, *map(code.pick, members))


def shuffle(code):
    rng, type_ = code.rng, vector_type(code)
    value = code.pick(type_)
    for _ in range(rng.choice((1, 2))):
        other = rng.choice((type_, spirv.vector(type_.scalar, rng.randint(2, 4))))
        result = rng.choice((type_, other))
        lanes = rng.choices(range(len(type_.members + other.members)), k=len(result.members))
        operands = rng.sample([value, code.pick(other)], 2)
        type_, value = code.compute("VectorShuffle", result, *operands, *lanes)
    return type_, value


def index_below(code, limit):
    if code.rng.random() < 0.6:
        return code.word(code.rng.randrange(limit))
    if code.rng.random() < 0.5:
        return code.below(limit)
    return code.op("UMod", U32, code.pick(U32), code.word(limit))


def dynamic_component(code):
    type_ = vector_type(code)
    value, index = code.pick(type_), index_below(code, len(type_.members))
    if code.rng.random() < 0.5:
        return code.compute("VectorExtractDynamic", type_.scalar, value, index)
    return code.compute("VectorInsertDynamic", type_, value, code.pick(type_.scalar), index)


def copy(code):
    type_ = code.rng.choice(code.program.types)
    return code.compute("CopyObject", type_, code.pick(type_))


def buffer_word(code, index, binding=None):
    return code.op("AccessChain", WORD_POINTER, binding or code.module.buffer, code.word(0), index)


def own_word(code, offset):
    """A pointer to one of the words that only this invocation touches."""
    return buffer_word(code, code.op("IAdd", U32, code.recall("first word"), offset))


def read_only_load(code):
    offset = index_below(code, BUFFER_WORDS - READ_ONLY_START)
    index = code.op("IAdd", U32, offset, code.word(READ_ONLY_START))
    return code.compute("Load", U32, buffer_word(code, index))


def new_pointer(code):
    """An access chain, which any block that this one dominates may use."""
    rng = code.rng
    bases = [(t, base) for t, base in code.visible.get("pointers", ()) if t.members[0].members]
    if not bases or rng.random() < 0.2:
        word = own_word(code, index_below(code, WORDS_PER_INVOCATION))
        code.keep("pointers", (WORD_POINTER, word))
        return
    base_type, base = rng.choice(bases)
    type_, indices = base_type.members[0], []
    while type_.members and (not indices or rng.random() < 0.6):
        member = rng.randrange(len(type_.members))
        is_fixed = type_.kind == "struct"
        indices.append(code.word(member) if is_fixed else index_below(code, len(type_.members)))
        type_ = type_.members[member]
    type_ = spirv.pointer(base_type.storage, type_)
    name = "AccessChain" if rng.random() < 0.8 else "InBoundsAccessChain"
    code.keep("pointers", (type_, code.op(name, type_, base, *indices)))


def some_pointer(code):
    """A pointee type and a pointer."""
    if "pointers" not in code.visible or code.rng.random() < 0.3:
        new_pointer(code)
    type_, pointer = code.recall("pointers")
    return type_.members[0], pointer


def load(code):
    type_, pointer = some_pointer(code)
    return code.compute("Load", type_, pointer)


def store(code):
    type_, pointer = some_pointer(code)
    others = [p for t, p in code.visible["pointers"] if t.members[0] is type_ and p != pointer]
    if others and code.program.is_rich and code.rng.random() < 0.15:
        code.emit("CopyMemory", pointer, code.rng.choice(others))
    else:
        code.emit("Store", pointer, code.pick(type_))


def call(code):
    """Pointer arguments are whole variables, as SPIR-V asks; two of them may be the same one."""
    program = code.program
    if not program.callees or not program.calls_left:
        return load(code)
    program.calls_left -= 1
    callee, signature = code.rng.choice(program.callees)
    result, _checksum, *parameters = signature.members
    arguments = [code.recall(t) if t.kind == "pointer" else code.pick(t) for t in parameters]
    value = code.op("FunctionCall", result, callee, code.checksum, *arguments)
    if result is not VOID:
        code.observe(result, code.keep(result, value))
    written = [(t, a) for t, a in zip(parameters, arguments, strict=True) if t.kind == "pointer"]
    return code.compute("Load", written[0][0].members[0], written[0][1]) if written else None
