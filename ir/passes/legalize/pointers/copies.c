// Expands copies of memory into loads and stores.
//
// A sized copy names no type. It borrows one from what its pointers were before their casts, so
// that a memcpy of a struct is a load and a store of that struct. Bytes that such a type would not
// keep, its padding above all, may belong to another member of a union, and are copied as integers.
#include "ir/core/constants.h"
#include "ir/passes/legalize/expressions.h"
#include "ir/passes/legalize/pointers/pointers.h"

enum { WORD = 4, MAX_UNROLLED = 16 }; // elements; a longer copy is a loop
enum { LOSES_BYTES = CONTENT_NARROW | CONTENT_BOOL | CONTENT_PADDING | CONTENT_ODD_MATRIX };

typedef struct {
  Value pointer;
  AccessOperands operands;
} CopySide;

typedef struct {
  Legalizer *l;
  Builder b;
  CopySide to, from;
  bool is_zero_fill; // the source is a constant of zeros, which is how LLVM's memset arrives
} MemoryCopy;

// ---- One piece ----

// The side, so many bytes further on. That number is a multiple of `unit`.
static CopySide advance(Builder *b, CopySide side, Value count, int64_t unit) {
  Module *m = b->m;
  uint32_t storage = type_storage_class(m, type_of(m, side.pointer));
  Value byte = type_int(m, 8, false);
  Value element = type_array(m, byte, const_u32(m, (uint32_t)unit));
  Value type = type_pointer(m, storage, element), base = build_pointer_cast(b, type, side.pointer);
  side.pointer = build_op(b, SpvOpPtrAccessChain, type, VALUES(base, count), NO_WORDS);
  if (side.operands.alignment)
    side.operands.alignment = (uint32_t)common_divisor(side.operands.alignment, unit);
  return side;
}

static MemoryCopy copy_further(MemoryCopy copy, Value count, int64_t unit) {
  copy.to = advance(&copy.b, copy.to, count, unit);
  copy.from = advance(&copy.b, copy.from, count, unit);
  return copy;
}

static MemoryCopy copy_at(MemoryCopy copy, int64_t offset) {
  return offset ? copy_further(copy, const_u32(copy.b.m, 1), offset) : copy;
}

static Value pointer_to(Builder *b, Value type, Value pointer) {
  uint32_t storage = type_storage_class(b->m, type_of(b->m, pointer));
  if (SAME(type_pointee(b->m, type_of(b->m, pointer)), type)) return pointer;
  return build_pointer_cast(b, type_pointer(b->m, storage, type), pointer);
}

static void copy_value(MemoryCopy copy, Value type) {
  Builder *b = &copy.b;
  Value value = copy.is_zero_fill ? const_null(b->m, type)
                                  : build_load_as(b, type, pointer_to(b, type, copy.from.pointer),
                                                  copy.from.operands);
  build_store_as(b, pointer_to(b, type, copy.to.pointer), value, copy.to.operands);
}

// ---- Many pieces ----

static void copy_in_loop(MemoryCopy copy, Value type, int64_t stride, Value start, Value end) {
  CountedLoop loop = counted_loop_begin(&copy.b, start, end);
  copy.b = loop.body;
  copy_value(copy_further(copy, loop.index, stride), type);
  counted_loop_end(&loop, const_u32(copy.b.m, 1));
}

static void copy_elements(MemoryCopy copy, Value type, int64_t stride, int64_t count) {
  Module *m = copy.b.m;
  if (count > MAX_UNROLLED) {
    copy_in_loop(copy, type, stride, const_u32(m, 0), const_u32(m, (uint32_t)count));
    return;
  }
  for (int64_t i = 0; i < count; i++) copy_value(copy_at(copy, i * stride), type);
}

static void copy_bytes(MemoryCopy copy, int64_t start, int64_t end) {
  while (start < end) {
    int64_t size = common_divisor(start, WORD);
    while (size > end - start) size /= 2;
    int64_t count = size == WORD ? (end - start) / WORD : 1;
    copy_elements(copy_at(copy, start), type_int(copy.b.m, 8 * (uint32_t)size, false), size, count);
    start += count * size;
  }
}

// Copies those members of a type at `offset` that lose no bytes, and the bytes from `*done` up to
// each of them.
static void copy_members(MemoryCopy copy, Value type, int64_t offset, int64_t *done) {
  Legalizer *l = copy.l;
  if (!type_contains(l, type, LOSES_BYTES)) {
    copy_bytes(copy, *done, offset);
    copy_value(copy_at(copy, offset), type);
    *done = MAX(*done, offset + extent_of(l, type));
    return;
  }
  IndexStep member;
  for (uint32_t i = 0; opcode_of(l->m, type) == SpvOpTypeStruct && member_at(l, type, i, &member);
       i++) {
    if (extent_of(l, member.type) && !growth_is_over(l))
      copy_members(copy, member.type, offset + member.offset, done);
  }
}

// ---- Choosing the type ----

static int64_t stride_of(Legalizer *l, Value type) {
  Footprint footprint = footprint_of(l, type);
  return extent_of(l, type) == FAR_OFFSET ? 0
                                          : (int64_t)align_up(footprint.size, footprint.alignment);
}

// The largest type at the start of what a pointer was cast from, of which `size` bytes are a whole
// number. None if that is no better than integers.
static Value element_type(Legalizer *l, Value pointer, int64_t size) {
  Module *m = l->m;
  Value type = type_pointee(m, type_of(m, pointer_before_casts(l, pointer)));
  IndexStep first;
  while (!stride_of(l, type) || (size % stride_of(l, type) && size != extent_of(l, type))) {
    if (!member_at(l, type, 0, &first)) return NO_VALUE;
    type = first.type;
  }
  bool has_whole_members = opcode_of(m, type) == SpvOpTypeStruct && size <= stride_of(l, type);
  bool is_dense = !type_contains(l, type, LOSES_BYTES) && extent_of(l, type) == stride_of(l, type);
  return is_dense || has_whole_members ? type : NO_VALUE;
}

static Value either_element_type(MemoryCopy copy, int64_t size) {
  Value to = element_type(copy.l, copy.to.pointer, size);
  Value from = element_type(copy.l, copy.from.pointer, size);
  return !to.id || (from.id && stride_of(copy.l, from) > stride_of(copy.l, to)) ? from : to;
}

static void copy_fixed_size(MemoryCopy copy, int64_t size) {
  Value type = either_element_type(copy, size);
  int64_t stride = stride_of(copy.l, type), done = 0;
  if (type.id && size > stride) {
    copy_elements(copy, type, stride, size / stride);
    return;
  }
  if (type.id) copy_members(copy, type, 0, &done);
  copy_bytes(copy, done, size);
}

// Whole elements if the size is sure to be a multiple of one, and else words and then bytes.
static void copy_any_size(MemoryCopy copy, Value size) {
  Module *m = copy.b.m;
  int64_t multiple = offsets_alignment(offsets_of_index(m, size));
  Value type = either_element_type(copy, multiple), bytes = build_index(&copy.b, size, false);
  if (!type.id || type_contains(copy.l, type, LOSES_BYTES) ||
      extent_of(copy.l, type) != stride_of(copy.l, type))
    type = type_int(m, 32, false);
  uint32_t stride = (uint32_t)stride_of(copy.l, type);
  Value count = build_word_by(&copy.b, SpvOpUDiv, bytes, stride);
  copy_in_loop(copy, type, stride, const_u32(m, 0), count);
  if (multiple % stride == 0) return;
  copy_in_loop(copy, type_int(m, 8, false), 1, build_word_by(&copy.b, SpvOpIMul, count, stride),
               bytes);
}

// ---- The ops ----

static bool is_constant_zeros(const Legalizer *l, Value pointer) {
  const Node *variable = def_of(l->m, pointer_before_casts(l, pointer));
  return variable->opcode == SpvOpVariable &&
         opcode_of(l->m, variable_initializer(variable)) == SpvOpConstantNull &&
         value_decoration(l->m, variable->result, SpvDecorationConstant, NULL);
}

// The size of a copy may yet become constant, so others wait for `takes_all`.
static bool expand_copy(Legalizer *l, Node *op, bool takes_all) {
  Module *m = l->m;
  MemoryCopy copy = {l,
                     builder_before(m, op),
                     {op->args[0], access_operands(op, true)},
                     {op->args[1], access_operands(op, false)},
                     is_constant_zeros(l, op->args[1])};
  Value to = type_of(m, op->args[0]), from = type_of(m, op->args[1]);
  uint64_t size = 0;
  if (op->opcode == SpvOpCopyMemory) {
    Value type = type_pointee(m, type_pointee(m, to).id ? to : from);
    if (!takes_all || !type.id) return false;
    copy_value(copy, type);
  } else if (!type_is_lowered(l, to) || !type_is_lowered(l, from)) {
    return false;
  } else if (const_get_int(m, op->args[2], &size) && size <= INT32_MAX) {
    copy_fixed_size(copy, (int64_t)size);
  } else if (takes_all) {
    copy_any_size(copy, op->args[2]);
  } else {
    return false;
  }
  check_growth(l, op);
  node_remove(m, op);
  return true;
}

static bool expand_copies(Legalizer *l, Node *function, bool takes_all) {
  const Region *body = first_region(l->m, function);
  bool changed = false;
  FOR_TREE (l->m, node, body) {
    if (node->opcode == SpvOpCopyMemory || node->opcode == SpvOpCopyMemorySized)
      changed |= expand_copy(l, node, takes_all);
  }
  return changed;
}

bool function_expand_fixed_copies(Legalizer *l, Node *function) {
  return expand_copies(l, function, false);
}

void function_expand_all_copies(Legalizer *l, Node *function) {
  expand_copies(l, function, true);
}
