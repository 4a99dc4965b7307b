"""Random accesses through further bindings of the one buffer."""

from .aggregates import WORD_POINTER, buffer_word, index_below
from .module import WORDS_PER_INVOCATION
from .spirv import U32


def own_index(code):
    offset = index_below(code, WORDS_PER_INVOCATION)
    return code.op("IAdd", U32, code.recall("first word"), offset)


def writable_word(code, index):
    binding = code.rng.choice((code.module.buffer, code.module.writable_alias))
    pointer = buffer_word(code, index, binding)
    code.keep("pointers", (WORD_POINTER, pointer))
    return pointer


def load(code):
    """Of a word that is NonWritable here. Other code may store to it, and then load it again."""
    if "read-only words" not in code.visible or code.rng.random() < 0.4:
        word = buffer_word(code, own_index(code), code.module.read_only_alias)
        code.keep("read-only words", word)
    return code.compute("Load", U32, code.recall("read-only words"))


def load_around_store(code):
    """The second load may not reuse the first."""
    index = own_index(code)
    word = buffer_word(code, index, code.module.read_only_alias)
    code.observe(*code.compute("Load", U32, word))
    code.emit("Store", writable_word(code, index), code.pick(U32))
    return code.compute("Load", U32, word)


def store_around_load(code):
    """The first store is overwritten, but is read before that."""
    index = own_index(code)
    word = writable_word(code, index)
    code.emit("Store", word, code.pick(U32))
    result = code.compute("Load", U32, buffer_word(code, index, code.module.read_only_alias))
    code.emit("Store", word, code.pick(U32))
    return result
