// Loads and stores any type at any offset of an object, whatever type the object has.
//
// An access to a member of just that type is one op. Any other aggregate goes member by member, and
// a scalar goes as bits: out of a wider scalar by a shift and a mask, or in halves where it may lie
// across two. An object that is an array of words is no special case of this.
#include "ir/core/attrs.h"
#include "ir/passes/legalize/expressions.h"
#include "ir/passes/legalize/pointers/pointers.h"

enum { WORD = 4 };

static const char reinterprets[] = "this takes a handle or the like for something else";

int64_t scalar_size(Legalizer *l, Value type) {
  Footprint footprint = footprint_of(l, type);
  return footprint.depth || type_contains(l, type, CONTENT_OPAQUE) ? 0 : (int64_t)footprint.size;
}

static uint32_t mask_of(int64_t size) {
  return (uint32_t)truncate_bits(UINT64_MAX, 8 * (uint32_t)size);
}

// ---- Whole parts ----

static Value load_whole(const AccessBuilder *a, Builder *b, const ObjectPart *part) {
  Value value = build_load_as(b, stored_type(a->p, part->type), part->pointer, a->operands);
  if (part->object->is_non_uniform && type_is_handle(b->m, part->type))
    value_decorate(b->m, value, WORDS(SpvDecorationNonUniform));
  return value;
}

static Value load_scalar_bits(const AccessBuilder *a, Builder *b, const ObjectPart *part) {
  return build_bits(b, load_whole(a, b, part));
}

static void store_scalar_bits(const AccessBuilder *a, Builder *b, const ObjectPart *part,
                              Value bits) {
  Value value = build_from_bits(b, stored_type(a->p, part->type), bits);
  build_store_as(b, part->pointer, value, a->operands);
}

// ---- Pieces of a scalar ----

// An access to a word or less. It is a store of `stored`, or a load if that is none.
typedef struct {
  int64_t size;
  Value stored;
} BitsAccess;

static Value access_bits(AccessBuilder *a, Builder *b, ObjectPart part, BitsAccess access);

// Other invocations may store to the rest of the word at the same time.
static void store_atomically(AccessBuilder *a, Builder *b, const ObjectPart *part, Value kept,
                             Value bits) {
  Module *m = b->m;
  if (opcode_of(m, part->type) != SpvOpTypeInt || type_width(m, part->type) != 32)
    a->problem = "this stores to a part of a shared number, in memory that must keep its type";
  bool is_buffer = spv_storage_class(part->object->storage)->space == SPACE_BUFFERS;
  Value scope = const_u32(m, is_buffer ? a->p->buffer_scope : SpvScopeWorkgroup);
  Value relaxed = const_u32(m, 0);
  kept = build_bitcast(b, part->type, kept);
  bits = build_bitcast(b, part->type, bits);
  build_op(b, SpvOpAtomicAnd, part->type, VALUES(part->pointer, scope, relaxed, kept), NO_WORDS);
  build_op(b, SpvOpAtomicOr, part->type, VALUES(part->pointer, scope, relaxed, bits), NO_WORDS);
}

static bool is_shared(const RawObject *object) {
  Space space = spv_storage_class(object->storage)->space;
  return space == SPACE_BUFFERS || space == SPACE_WORKGROUP ||
         object->storage == SpvStorageClassTaskPayloadWorkgroupEXT;
}

static Value access_within_scalar(AccessBuilder *a, Builder *b, ObjectPart part,
                                  BitsAccess access) {
  Module *m = b->m;
  Value word = type_word(m), mask = const_u32(m, mask_of(access.size));
  bool is_wide = extent_of(a->p->l, part.type) > WORD;
  Value lane = offset_in_units(b, part.offset, WORD);
  Value byte = offset_in_units(b, is_wide ? offset_modulo(b, part.offset, WORD) : part.offset, 1);
  Value shift = build_word_by(b, SpvOpShiftLeftLogical, byte, 3);
  Value kept = NO_VALUE, bits = NO_VALUE;
  if (access.stored.id) {
    kept =
        build_folded(b, SpvOpNot, word, VALUES(build_word(b, SpvOpShiftLeftLogical, mask, shift)));
    bits = build_word(b, SpvOpShiftLeftLogical, access.stored, shift);
  }
  if (access.stored.id && is_shared(part.object)) {
    store_atomically(a, b, &part, kept, bits);
    return NO_VALUE;
  }
  Value all = load_scalar_bits(a, b, &part);
  Value old = is_wide ? build_folded(b, SpvOpVectorExtractDynamic, word, VALUES(all, lane)) : all;
  if (!access.stored.id)
    return build_word(b, SpvOpBitwiseAnd, build_word(b, SpvOpShiftRightLogical, old, shift), mask);
  bits = build_word(b, SpvOpBitwiseOr, build_word(b, SpvOpBitwiseAnd, old, kept), bits);
  if (is_wide)
    bits = build_folded(b, SpvOpVectorInsertDynamic, type_of(m, all), VALUES(all, bits, lane));
  store_scalar_bits(a, b, &part, bits);
  return NO_VALUE;
}

static Value access_in_halves(AccessBuilder *a, Builder *b, ObjectPart part, BitsAccess access) {
  BitsAccess low = {access.size / 2, NO_VALUE}, high = low;
  uint32_t shift = 8 * (uint32_t)low.size;
  if (access.stored.id) {
    low.stored = build_word_by(b, SpvOpBitwiseAnd, access.stored, mask_of(low.size));
    high.stored = build_word_by(b, SpvOpShiftRightLogical, access.stored, shift);
  }
  Value lower = access_bits(a, b, part, low);
  Value upper = access_bits(a, b, part_shift(part, low.size), high);
  if (access.stored.id) return NO_VALUE;
  return build_word(b, SpvOpBitwiseOr, lower,
                    build_word_by(b, SpvOpShiftLeftLogical, upper, shift));
}

// Only the running code can tell on which side of `border` the access starts.
static Value access_either_side(AccessBuilder *a, Builder *b, ObjectPart part, BitsAccess access,
                                int64_t border) {
  check_growth(a->p->l, a->op);
  Value offset = offset_in_units(b, part.offset, 1);
  TwoWays ways =
      ways_begin(b, build_test(b, SpvOpULessThan, offset, const_u32(b->m, (uint32_t)border)));
  ObjectPart below = part, above = part;
  below.offsets = offsets_within(part.offsets, 0, border - 1);
  above.offsets = offsets_within(part.offsets, border, FAR_OFFSET);
  Value if_below = access_bits(a, &ways.then, below, access);
  return ways_end(&ways, if_below, access_bits(a, &ways.otherwise, above, access));
}

// Only an object that must keep its type has padding that is accessed. It holds zeros.
static Value access_padding(Module *m, BitsAccess access) {
  return access.stored.id ? NO_VALUE : const_u32(m, 0);
}

static Value access_in_struct(AccessBuilder *a, Builder *b, ObjectPart part, BitsAccess access) {
  OffsetSet offsets = part.offsets;
  int64_t last = MIN(offsets.high, (int64_t)footprint_of(a->p->l, part.type).size);
  MemberSlot slot = slot_at(a->p->l, part.type, (offsets.low + MAX(offsets.low, last)) / 2);
  if (slot.start > offsets.low) return access_either_side(a, b, part, access, slot.start);
  if (slot.end < FAR_OFFSET && slot.end <= offsets.high)
    return access_either_side(a, b, part, access, slot.end);
  if (slot.end < FAR_OFFSET && offsets.high + access.size > slot.end)
    return access_in_halves(a, b, part, access);
  if (!slot.type.id) return access_padding(b->m, access);
  return access_bits(a, b, part_enter_slot(a->p, b, part, slot), access);
}

static Value access_bits(AccessBuilder *a, Builder *b, ObjectPart part, BitsAccess access) {
  Legalizer *l = a->p->l;
  if (offsets_are_constant(part.offsets)) part.offset = (ByteOffset){.constant = part.offsets.low};
  part = part_narrow(a->p, b, part, NO_VALUE, access.size);
  int64_t extent = filled_extent_of(l, part.type);
  if (part.offsets.low >= extent) return access_padding(b->m, access);
  if (extent < FAR_OFFSET && part.offsets.high >= extent)
    return access_either_side(a, b, part, access, extent);
  if (scalar_size(l, part.type) == access.size && part_is(&part, part.type)) {
    if (!access.stored.id) return load_scalar_bits(a, b, &part);
    store_scalar_bits(a, b, &part, access.stored);
    return NO_VALUE;
  }
  if (access.size > MIN(offsets_alignment(part.offsets), extent))
    return access_in_halves(a, b, part, access);
  if (scalar_size(l, part.type)) return access_within_scalar(a, b, part, access);
  IndexStep element;
  bool has_members = member_at(l, part.type, 0, &element);
  if (has_members && opcode_of(b->m, part.type) == SpvOpTypeStruct)
    return access_in_struct(a, b, part, access);
  if (has_members && element.stride)
    return element.stride % access.size
               ? access_in_halves(a, b, part, access)
               : access_bits(a, b, part_enter_element(a->p, b, part), access);
  a->problem = reinterprets;
  return access_padding(b->m, access);
}

// ---- Any type ----

static bool is_scalar_of_size(Legalizer *l, const ObjectPart *part, int64_t size) {
  return scalar_size(l, part->type) == size && part_is(part, part->type);
}

static Value load_scalar(AccessBuilder *a, Builder *b, ObjectPart part, Value type, int64_t size) {
  if (is_scalar_of_size(a->p->l, &part, size))
    return build_from_bits(b, stored_type(a->p, type), load_scalar_bits(a, b, &part));
  BitsAccess access = {MIN(size, WORD), NO_VALUE};
  Value bits = access_bits(a, b, part, access);
  if (size > WORD)
    bits = build_word_pair(b, bits, access_bits(a, b, part_shift(part, WORD), access));
  return build_from_bits(b, stored_type(a->p, type), bits);
}

static void store_scalar(AccessBuilder *a, Builder *b, ObjectPart part, Value value, int64_t size) {
  Value bits = build_bits(b, value);
  if (is_scalar_of_size(a->p->l, &part, size)) {
    store_scalar_bits(a, b, &part, bits);
  } else if (size <= WORD) {
    access_bits(a, b, part, (BitsAccess){size, bits});
  } else {
    access_bits(a, b, part, (BitsAccess){WORD, build_extract(b, bits, 0)});
    access_bits(a, b, part_shift(part, WORD), (BitsAccess){WORD, build_extract(b, bits, 1)});
  }
}

// Whether a vector of narrow numbers goes into wider ones in whole words.
static bool fills_words(Legalizer *l, const ObjectPart *part, Value type) {
  return opcode_of(l->m, type) == SpvOpTypeVector && type_contains(l, type, CONTENT_NARROW) &&
         filled_extent_of(l, type) % WORD == 0 && !type_contains(l, part->type, CONTENT_NARROW);
}

// Lane by lane, each store to shared memory would take two atomics.
static void store_in_words(AccessBuilder *a, Builder *b, ObjectPart part, Value type, Value value) {
  uint32_t width = type_width(b->m, type_member(b->m, type, 0));
  Value word = NO_VALUE;
  for (uint32_t i = 0, bit = 0; i < type_member_count(b->m, type); i++, bit += width) {
    Value lane = build_bits(b, build_extract(b, value, i));
    lane = build_word_by(b, SpvOpShiftLeftLogical, lane, bit % 32);
    word = bit % 32 ? build_word(b, SpvOpBitwiseOr, word, lane) : lane;
    if ((bit + width) % 32 == 0)
      access_bits(a, b, part_shift(part, (int64_t)(bit / 32) * WORD), (BitsAccess){WORD, word});
  }
}

// How many members to access one by one. None for a type that cannot be taken apart.
static uint32_t members_to_access(AccessBuilder *a, Value type) {
  Legalizer *l = a->p->l;
  uint32_t count = type_member_count(l->m, type);
  check_growth(l, a->op);
  if (count >= MAX_INSTRUCTION_WORDS - 3)
    a->problem = "this array is too long to be put together from memory of another type";
  else if (!count || extent_of(l, type) == FAR_OFFSET)
    a->problem = reinterprets;
  return a->problem ? 0 : count;
}

Value part_load(AccessBuilder *a, Builder *b, ObjectPart part, Value type) {
  Legalizer *l = a->p->l;
  if (!extent_of(l, type)) return const_undef(b->m, type);
  part = part_narrow(a->p, b, part, type, extent_of(l, type));
  if (part_is(&part, type)) return load_whole(a, b, &part);
  if (scalar_size(l, type)) return load_scalar(a, b, part, type, scalar_size(l, type));
  ValueVec members = {0};
  IndexStep member;
  for (uint32_t count = members_to_access(a, type);
       members.count < count && member_at(l, type, members.count, &member);) {
    Value value = part_load(a, b, part_shift(part, member.offset), member.type);
    PUSH(b->m, members, value);
  }
  Value whole = build_op(b, SpvOpCompositeConstruct, type, VALUES_OF(members), NO_WORDS);
  VEC_FREE(members);
  return whole;
}

void part_store(AccessBuilder *a, Builder *b, ObjectPart part, Value type, Value value) {
  Legalizer *l = a->p->l;
  if (!extent_of(l, type)) return;
  part = part_narrow(a->p, b, part, type, extent_of(l, type));
  if (part_is(&part, type)) {
    build_store_as(b, part.pointer, value, a->operands);
    return;
  }
  if (scalar_size(l, type)) {
    store_scalar(a, b, part, value, scalar_size(l, type));
    return;
  }
  if (fills_words(l, &part, type)) {
    store_in_words(a, b, part, type, value);
    return;
  }
  IndexStep member;
  for (uint32_t i = 0, count = members_to_access(a, type);
       i < count && member_at(l, type, i, &member); i++) {
    Value piece =
        build_op(b, SpvOpCompositeExtract, stored_type(a->p, member.type), VALUES(value), WORDS(i));
    part_store(a, b, part_shift(part, member.offset), member.type, piece);
  }
}
