// What the ops on pointers mean in bytes, whichever of their many spellings they have.
#include "ir/analysis/aliasing.h"
#include "ir/core/constants.h"
#include "ir/passes/legalize/pointers/pointers.h"

enum { MAX_TYPE_DEPTH = 64 }; // bounds the recursion of all that walks a type
enum { CONTENT_KNOWN = 1 << 8 };

// ---- Chains and casts ----

bool op_is_chain(const Module *m, const Node *op, PointerChain *chain) {
  bool has_element = false, is_untyped = false;
  switch (op->opcode) {
  case SpvOpAccessChain:
  case SpvOpInBoundsAccessChain: break;
  case SpvOpPtrAccessChain:
  case SpvOpInBoundsPtrAccessChain: has_element = true; break;
  case OP_UNTYPED_ACCESS_CHAIN:
  case OP_UNTYPED_IN_BOUNDS_ACCESS_CHAIN: is_untyped = true; break;
  case OP_UNTYPED_PTR_ACCESS_CHAIN:
  case OP_UNTYPED_IN_BOUNDS_PTR_ACCESS_CHAIN: has_element = is_untyped = true; break;
  default: return false;
  }
  uint64_t bits = 0;
  Value base = op->args[is_untyped], element = has_element ? op->args[is_untyped + 1] : NO_VALUE;
  *chain = (PointerChain){base, is_untyped ? op->args[0] : type_pointee(m, type_of(m, base)),
                          const_get_int(m, element, &bits) && !bits ? NO_VALUE : element,
                          values_from(node_args(op), 1U + is_untyped + has_element)};
  return true;
}

bool op_is_cast(const Node *op) {
  switch (op->opcode) {
  case SpvOpCopyObject:
  case SpvOpBitcast:
  case SpvOpConvertPtrToU:
  case SpvOpConvertUToPtr:
  case SpvOpPtrCastToGeneric:
  case SpvOpGenericCastToPtr: return true;
  default: return false;
  }
}

// ---- Layout ----

static LaidType laid(const Legalizer *l, Value type) {
  return (LaidType){type, l->layout_rules, 0, false};
}

Footprint footprint_of(Legalizer *l, Value type) {
  Footprint footprint = layout_footprint(&l->layouts, laid(l, type));
  bool is_too_large = footprint.size > INT32_MAX || footprint.stride > INT32_MAX;
  return is_too_large || footprint.depth > MAX_TYPE_DEPTH ? (Footprint){.flags = FOOTPRINT_UNKNOWN}
                                                          : footprint;
}

int64_t extent_of(Legalizer *l, Value type) {
  Footprint footprint = footprint_of(l, type);
  return footprint.flags & (FOOTPRINT_UNKNOWN | FOOTPRINT_UNSIZED) ? FAR_OFFSET
                                                                   : (int64_t)footprint.size;
}

int64_t filled_extent_of(Legalizer *l, Value type) {
  if (opcode_of(l->m, type) != SpvOpTypeVector) return extent_of(l, type);
  int64_t lanes = (int64_t)footprint_of(l, type).stride * type_member_count(l->m, type);
  return lanes ? lanes : extent_of(l, type);
}

bool member_at(Legalizer *l, Value composite, uint64_t index, IndexStep *member) {
  Footprint whole = footprint_of(l, composite);
  LaidMember found;
  if ((whole.flags & FOOTPRINT_UNKNOWN) ||
      !layout_member(&l->layouts, laid(l, composite), index, &found))
    return false;
  *member = (IndexStep){found.laid.type, (int64_t)found.offset, (int64_t)whole.stride};
  return !type_is(l->m, composite, OP_SEQUENCE) || extent_of(l, member->type) != FAR_OFFSET;
}

bool index_step(Legalizer *l, Value composite, Value index, IndexStep *step) {
  if (opcode_of(l->m, type_of(l->m, index)) != SpvOpTypeInt) return false;
  uint64_t member = 0;
  if (opcode_of(l->m, composite) == SpvOpTypeStruct && !const_get_int(l->m, index, &member))
    return false;
  return member_at(l, composite, member, step);
}

// A pointer to an array's element that names no stride of its own steps as the array does.
bool chain_stride(Legalizer *l, const PointerChain *chain, int64_t *stride) {
  Module *m = l->m;
  Value pointer = type_of(m, chain->base);
  const Node *base = def_of(m, chain->base);
  if (is_access_chain(base) && base->arg_count > 1 &&
      !value_decoration(m, pointer, SpvDecorationArrayStride, NULL)) {
    Value parent = chain_parent_type(m, base);
    if (SAME(type_member(m, parent, 0), chain->pointee) && type_is(m, parent, OP_SEQUENCE))
      pointer = parent;
  }
  uint64_t bytes = 0;
  bool is_known = layout_pointer_stride(&l->layouts, pointer, laid(l, chain->pointee), &bytes);
  *stride = (int64_t)bytes;
  return is_known && bytes <= INT32_MAX && opcode_of(m, type_of(m, chain->element)) == SpvOpTypeInt;
}

bool type_is_block_array(const Module *m, Value type) {
  Value element = type_is(m, type, OP_SEQUENCE) ? type_member(m, type, 0) : NO_VALUE;
  return value_decoration(m, element, SpvDecorationBlock, NULL) ||
         value_decoration(m, element, SpvDecorationBufferBlock, NULL);
}

// ---- Contents ----

static uint32_t contents_of(Legalizer *l, Value type);

static bool is_odd_matrix(Legalizer *l, LaidType member) {
  Value column = member.type;
  while (type_is(l->m, column, OP_SEQUENCE) && opcode_of(l->m, column) != SpvOpTypeVector)
    column = type_member(l->m, column, 0);
  return member.is_row_major ||
         (member.matrix_stride && member.matrix_stride != footprint_of(l, column).size);
}

static uint32_t composite_contents(Legalizer *l, Value type, Footprint whole) {
  bool is_struct = opcode_of(l->m, type) == SpvOpTypeStruct;
  uint32_t count = type_member_count(l->m, type), contents = 0;
  uint64_t filled = 0;
  for (uint32_t i = 0; i < (is_struct ? count : 1); i++) {
    LaidMember member;
    layout_member(&l->layouts, laid(l, type), i, &member);
    contents |= contents_of(l, member.laid.type);
    if (is_odd_matrix(l, member.laid)) contents |= CONTENT_ODD_MATRIX;
    filled += footprint_of(l, member.laid.type).size * (is_struct ? 1 : count);
  }
  return filled == whole.size ? contents : contents | CONTENT_PADDING;
}

static uint32_t classify(Legalizer *l, Value type) {
  const Module *m = l->m;
  Footprint footprint = footprint_of(l, type);
  if (footprint.flags & FOOTPRINT_UNKNOWN) return CONTENT_OPAQUE;
  if (footprint.depth) return composite_contents(l, type, footprint);
  if (opcode_of(m, type) == SpvOpTypeBool) return CONTENT_BOOL;
  uint32_t width = type_width(m, type);
  if (width) return width > 64 ? CONTENT_OPAQUE : width < 32 ? CONTENT_NARROW : 0;
  bool is_address = type_is_lowered(l, type) ||
                    type_storage_class(m, type) == SpvStorageClassPhysicalStorageBuffer;
  return is_address ? 0 : CONTENT_OPAQUE;
}

static uint32_t contents_of(Legalizer *l, Value type) {
  if (!idmap_get(l->contents, type.id))
    idmap_set(l->contents, type.id, CONTENT_KNOWN | classify(l, type));
  return idmap_get(l->contents, type.id);
}

bool type_contains(Legalizer *l, Value type, uint32_t contents) {
  return contents_of(l, type) & contents;
}

// ---- Memory operands ----

enum {
  MAKE_AVAILABLE = SpvMemoryAccessMakePointerAvailableMask,
  MAKE_VISIBLE = SpvMemoryAccessMakePointerVisibleMask,
  KEPT_OPERANDS = SpvMemoryAccessVolatileMask | SpvMemoryAccessNontemporalMask |
                  SpvMemoryAccessNonPrivatePointerMask,
};

// A copy has one set of operands for both sides, or the target's and then the source's.
AccessOperands access_operands(const Node *op, bool is_store) {
  uint32_t literal = 0, mask = node_literal(op, 0);
  uint32_t scope = op->opcode == SpvOpLoad ? 1 : op->opcode == SpvOpCopyMemorySized ? 3 : 2;
  uint32_t second = mask & SpvMemoryAccessAlignedMask ? 2 : 1;
  if (!is_store && (mask & MAKE_AVAILABLE)) scope++;
  if (!is_store && second < op->literal_count) literal = second;
  mask = node_literal(op, literal);
  uint32_t scoped = mask & (is_store ? MAKE_AVAILABLE : MAKE_VISIBLE);
  return (AccessOperands){(mask & KEPT_OPERANDS) | scoped,
                          mask & SpvMemoryAccessAlignedMask ? node_literal(op, literal + 1) : 0,
                          scoped ? node_arg(op, scope) : NO_VALUE};
}

// The last of `args` is the scope, which may be none.
static Value build_access(Builder *b, uint32_t opcode, Value type, Values args,
                          AccessOperands operands) {
  uint32_t mask = operands.mask | (operands.alignment ? SpvMemoryAccessAlignedMask : 0);
  Words literals = WORDS(mask, operands.alignment);
  literals.count = operands.alignment ? 2 : mask != 0;
  args.count -= !operands.scope.id;
  return build_op(b, opcode, type, args, literals);
}

Value build_load_as(Builder *b, Value type, Value pointer, AccessOperands operands) {
  return build_access(b, SpvOpLoad, type, VALUES(pointer, operands.scope), operands);
}

void build_store_as(Builder *b, Value pointer, Value value, AccessOperands operands) {
  build_access(b, SpvOpStore, NO_VALUE, VALUES(pointer, value, operands.scope), operands);
}
