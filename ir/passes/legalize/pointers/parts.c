// Finds the member of an object that an access is to. This is how an offset becomes an access
// chain: at an array, the quotient is the index and the remainder goes on; at a struct, the offsets
// must all fall into one member.
#include "ir/core/attrs.h"
#include "ir/passes/legalize/expressions.h"
#include "ir/passes/legalize/pointers/pointers.h"

// ---- Members of structs ----

static int64_t member_offset(Legalizer *l, Value type, uint32_t index) {
  IndexStep member;
  return member_at(l, type, index, &member) ? member.offset : FAR_OFFSET;
}

static MemberSlot slot_by_scan(Legalizer *l, Value type, int64_t offset) {
  MemberSlot slot = {0, NO_VALUE, 0, FAR_OFFSET};
  IndexStep member;
  for (uint32_t i = 0; member_at(l, type, i, &member); i++) {
    if (!extent_of(l, member.type)) continue;
    if (member.offset > offset)
      slot.end = MIN(slot.end, member.offset);
    else if (member.offset >= slot.start)
      slot = (MemberSlot){i, member.type, member.offset, slot.end};
  }
  return slot;
}

// Members nearly always stand in the order of their offsets, but need not.
MemberSlot slot_at(Legalizer *l, Value type, int64_t offset) {
  uint32_t low = 0, high = type_member_count(l->m, type);
  while (high - low > 1) {
    uint32_t middle = (low + high) / 2;
    *(member_offset(l, type, middle) <= offset ? &low : &high) = middle;
  }
  Value member = type_member(l->m, type, low);
  int64_t start = member_offset(l, type, low), end = start + extent_of(l, member);
  return start <= offset && offset < end ? (MemberSlot){low, member, start, end}
                                         : slot_by_scan(l, type, offset);
}

// ---- Steps ----

Value build_member_chain(const PointerLowering *p, Builder *b, const RawObject *object, Value base,
                         Value index, Value member) {
  Module *m = p->m;
  Value type = type_pointer(m, object->storage, stored_type(p, member));
  Value chain = build_op(b, SpvOpAccessChain, type, VALUES(base, index), NO_WORDS);
  if (object->is_non_uniform) value_decorate(m, chain, WORDS(SpvDecorationNonUniform));
  return chain;
}

ObjectPart part_shift(ObjectPart part, int64_t distance) {
  part.offsets = offsets_shift(part.offsets, distance);
  part.offset.constant += distance;
  return part;
}

ObjectPart part_enter_slot(const PointerLowering *p, Builder *b, ObjectPart part, MemberSlot slot) {
  if (b)
    part.pointer =
        build_member_chain(p, b, part.object, part.pointer, const_u32(p->m, slot.index), slot.type);
  part.type = slot.type;
  return part_shift(part, -slot.start);
}

ObjectPart part_enter_element(const PointerLowering *p, Builder *b, ObjectPart part) {
  IndexStep element;
  member_at(p->l, part.type, 0, &element);
  int64_t first = part.offsets.low / element.stride;
  bool is_one_element = first == part.offsets.high / element.stride;
  part.type = element.type;
  part.offsets = offsets_modulo(part.offsets, element.stride);
  part.has_divided |= !is_one_element && !offsets_are_constant(part.offsets);
  if (!b) return part;
  Value index = is_one_element ? const_u32(p->m, (uint32_t)first)
                               : offset_as_index(b, part.offset, element.stride);
  part.pointer = build_member_chain(p, b, part.object, part.pointer, index, element.type);
  if (offsets_are_constant(part.offsets))
    part.offset = (ByteOffset){.constant = part.offsets.low};
  else if (is_one_element)
    part.offset.constant -= first * element.stride;
  else
    part.offset = offset_modulo(b, part.offset, element.stride);
  return part;
}

static bool step_down(const PointerLowering *p, Builder *b, ObjectPart *part, int64_t size) {
  Legalizer *l = p->l;
  IndexStep element;
  if (part->offsets.low >= extent_of(l, part->type) || !member_at(l, part->type, 0, &element))
    return false;
  if (opcode_of(p->m, part->type) == SpvOpTypeStruct) {
    MemberSlot slot = slot_at(l, part->type, part->offsets.low);
    int64_t extent = extent_of(l, slot.type);
    bool is_last = extent == FAR_OFFSET;
    if (!slot.type.id || (!is_last && part->offsets.high + size > slot.start + extent))
      return false;
    *part = part_enter_slot(p, b, *part, slot);
    return true;
  }
  int64_t extent = filled_extent_of(l, part->type);
  if (!element.stride || (extent != FAR_OFFSET && part->offsets.high + size > extent) ||
      offsets_modulo(part->offsets, element.stride).high + size > extent_of(l, element.type))
    return false;
  *part = part_enter_element(p, b, *part);
  return true;
}

ObjectPart part_narrow(const PointerLowering *p, Builder *b, ObjectPart part, Value wanted,
                       int64_t size) {
  while (!part_is(&part, wanted) && step_down(p, b, &part, size)) continue;
  return part;
}
