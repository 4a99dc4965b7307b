// Tags and offsets as values, and addresses as bits.
#include "ir/core/diagnostic.h"
#include "ir/passes/legalize/expressions.h"
#include "ir/passes/legalize/pointers/pointers.h"

enum {
  UNSIZED_TAGS = 1 << 20,   // for an array of blocks whose length is not known
  ASSURED_BUFFER_BITS = 27, // every Vulkan device binds buffers of this size
};

// ---- Offsets ----

static int64_t clamp_offset(int64_t offset) {
  return MAX(-FAR_OFFSET, MIN(offset, FAR_OFFSET));
}

ByteOffset offset_add(Builder *b, ByteOffset offset, Value index, int64_t stride) {
  uint64_t bits = 0;
  if (!stride) return offset;
  if (const_get_int(b->m, index, &bits)) {
    offset.constant = clamp_offset(offset.constant + offsets_of_index(b->m, index).phase * stride);
    return offset;
  }
  index = build_index(b, index, true);
  if (!offset.scale) return (ByteOffset){offset.constant, stride, index};
  int64_t scale = common_divisor(offset.scale, stride);
  Value before = build_word_by(b, SpvOpIMul, offset.index, (uint32_t)(offset.scale / scale));
  Value added = build_word_by(b, SpvOpIMul, index, (uint32_t)(stride / scale));
  return (ByteOffset){offset.constant, scale, build_word(b, SpvOpIAdd, before, added)};
}

int64_t offset_unit(ByteOffset offset) {
  return common_divisor(offset.constant, offset.scale);
}

Value offset_as_index(Builder *b, ByteOffset offset, int64_t unit) {
  int64_t common = common_divisor(offset.scale, unit);
  uint32_t constant =
      (uint32_t)((offset.constant - floor_remainder(offset.constant, common)) / common);
  if (!offset.scale) return const_u32(b->m, constant);
  Value scaled = build_word_by(b, SpvOpIMul, offset.index, (uint32_t)(offset.scale / common));
  Value sum = build_word_by(b, SpvOpIAdd, scaled, constant);
  return build_word_by(b, SpvOpUDiv, sum, (uint32_t)(unit / common));
}

Value offset_in_units(Builder *b, ByteOffset offset, int64_t unit) {
  return build_bitcast(b, type_word(b->m), offset_as_index(b, offset, unit));
}

ByteOffset offset_modulo(Builder *b, ByteOffset offset, int64_t divisor) {
  int64_t common = common_divisor(offset.scale, divisor);
  ByteOffset rest = {floor_remainder(offset.constant, common), 0, NO_VALUE};
  if (common == divisor) return rest;
  Value units = offset_as_index(b, offset, common);
  return offset_add(b, rest, build_word_by(b, SpvOpUMod, units, (uint32_t)(divisor / common)),
                    common);
}

// ---- Tags ----

static bool is_narrow_address(const Module *m, Value value) {
  uint32_t width = type_width(m, type_of(m, value));
  return width && width < 64;
}

// Under logical addressing, a front end may keep addresses in integers of any width. Under physical
// addressing, one that is narrower than a pointer has just lost the rest.
static bool needs_packed_addresses(const PointerLowering *p) {
  Module *m = p->m;
  if (p->l->is_physical) return module_facts(m)->addressing == SpvAddressingModelPhysical32;
  FOR_FUNCTIONS (m, function) {
    const Region *body = first_region(m, function);
    FOR_TREE (m, op, body) {
      if (op_is_cast(op) &&
          ((is_lowered_pointer(p, op->args[0]) && is_narrow_address(m, op->result)) ||
           (is_lowered_pointer(p, op->result) && is_narrow_address(m, op->args[0]))))
        return true;
    }
  }
  return false;
}

static uint32_t tag_objects(PointerLowering *p, bool is_encoded, uint32_t next) {
  for (uint32_t i = FIRST_OBJECT; i < p->objects.count; i++) {
    RawObject *object = &p->objects.at[i];
    if (object->is_encoded != is_encoded) continue;
    uint32_t count = object->tag_count ? object->tag_count : UNSIZED_TAGS;
    if (count > INT32_MAX - next)
      fail_on(p->m, def_of(p->m, object->root), "there are too many buffers to tell them apart");
    object->tag = next;
    next += count;
  }
  return next;
}

static void check_packed_size(const PointerLowering *p, const RawObject *object) {
  Module *m = p->m;
  const Node *root = def_of(m, object->root);
  uint64_t limit = UINT64_C(1) << p->packed_offset_bits;
  if (footprint_of(p->l, object->type).size >= limit)
    fail_on(m, root, "%s is too large for its share of addresses of 32 bits",
            describe_value(m, object->root));
  if (extent_of(p->l, object->type) == FAR_OFFSET && p->packed_offset_bits < ASSURED_BUFFER_BITS)
    report(m, SPVT_WARNING, node_spot(root),
           "addresses of 32 bits reach only the first %u bytes of %s", (uint32_t)limit,
           describe_value(m, object->root));
}

// Tag 0 is null. Objects whose addresses become bits get the next ones, which take the fewest.
void assign_tags(PointerLowering *p) {
  Module *m = p->m;
  uint32_t end = tag_objects(p, true, 1);
  tag_objects(p, false, end);
  bool is_packed = needs_packed_addresses(p);
  bool is_one_word = is_packed && p->l->is_physical;
  p->address_type = is_one_word ? type_word(m) : type_vector(m, type_word(m), 2);
  if (!is_packed) return;
  p->packed_offset_bits = 31;
  for (uint32_t rest = (end - 1) >> 1; rest; rest >>= 1) p->packed_offset_bits--;
  for (uint32_t i = FIRST_OBJECT; i < p->objects.count; i++) {
    if (p->objects.at[i].is_encoded) check_packed_size(p, &p->objects.at[i]);
  }
}

RawAddress address_of_root(const PointerLowering *p, Value pointer) {
  return (RawAddress){const_u32(p->m, p->objects.at[idmap_get(p->object_of, pointer.id)].tag), {0}};
}

RawAddress address_after_chain(Legalizer *l, Builder *b, RawAddress address,
                               const PointerChain *chain) {
  int64_t stride = 0;
  if (chain->element.id && chain_stride(l, chain, &stride))
    address.offset = offset_add(b, address.offset, chain->element, stride);
  IndexStep step = {chain->pointee, 0, 0};
  for (uint32_t i = 0; i < chain->indices.count; i++) {
    Value index = chain->indices.at[i];
    if (!i && type_is_block_array(l->m, step.type)) {
      address.tag = build_word(b, SpvOpIAdd, address.tag, build_index(b, index, true));
      step.type = type_member(l->m, step.type, 0);
    } else if (index_step(l, step.type, index, &step)) {
      address.offset = offset_add(b, address.offset, index, step.stride);
      address.offset.constant += step.offset;
    }
  }
  return address;
}

// ---- Bits ----

static Value pack(const PointerLowering *p, Builder *b, RawAddress address) {
  Value base = build_word_by(b, SpvOpShiftLeftLogical, address.tag, p->packed_offset_bits);
  return build_word(b, SpvOpIAdd, base, offset_in_units(b, address.offset, 1));
}

static RawAddress unpack(const PointerLowering *p, Builder *b, Value word) {
  uint32_t mask = (UINT32_C(1) << p->packed_offset_bits) - 1;
  Value tag = build_word_by(b, SpvOpShiftRightLogical, word, p->packed_offset_bits);
  Value offset = build_word_by(b, SpvOpBitwiseAnd, word, mask);
  return (RawAddress){tag, offset_add(b, (ByteOffset){0}, offset, 1)};
}

static Value to_words(const PointerLowering *p, Builder *b, RawAddress address) {
  if (p->packed_offset_bits) return build_word_pair(b, pack(p, b, address), const_u32(p->m, 0));
  return build_word_pair(b, offset_in_units(b, address.offset, 1), address.tag);
}

static RawAddress from_words(const PointerLowering *p, Builder *b, Value words) {
  Value low = build_extract(b, words, 0);
  if (p->packed_offset_bits) return unpack(p, b, low);
  return (RawAddress){build_extract(b, words, 1), {0, 1, low}};
}

Value address_to_number(const PointerLowering *p, Builder *b, RawAddress address, Value type) {
  uint32_t width = type_width(p->m, type);
  if (!width || (width == 64 && !p->packed_offset_bits))
    return build_bitcast(b, type, to_words(p, b, address));
  Value word = p->packed_offset_bits ? pack(p, b, address) : offset_in_units(b, address.offset, 1);
  return build_resize(b, type, word, false);
}

RawAddress address_from_number(const PointerLowering *p, Builder *b, Value number) {
  Module *m = p->m;
  uint32_t width = type_width(m, type_of(m, number));
  if (!width || (width == 64 && !p->packed_offset_bits))
    return from_words(p, b, build_bitcast(b, type_vector(m, type_word(m), 2), number));
  Value word = build_resize(b, type_word(m), number, false);
  if (p->packed_offset_bits) return unpack(p, b, word);
  return (RawAddress){const_u32(m, 0), offset_add(b, (ByteOffset){0}, word, 1)};
}

Value address_encode(const PointerLowering *p, Builder *b, RawAddress address) {
  return address_to_number(p, b, address, p->address_type);
}

RawAddress address_decode(const PointerLowering *p, Builder *b, Value encoded) {
  return address_from_number(p, b, encoded);
}

Value stored_type(const PointerLowering *p, Value type) {
  return type_is_lowered(p->l, type) ? p->address_type : type;
}
