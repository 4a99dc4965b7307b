#include "lower/read/reader.h"

#include "ir/core/edit.h"

Value read_forward_use(Reader *r, const RawInst *user, uint32_t id) {
  if (!id || id >= r->binary.id_limit) fail_at(r->m, raw_spot(user), "id %u is never defined", id);
  if (r->ids[id]) fail_at(r->m, raw_spot(user), "id %u is used as a value, but is none", id);
  PUSH(r->m, r->forward_uses, (ForwardUse){id, user->offset});
  r->ids[id] = value_create(r->m, NO_VALUE).id;
  return (Value){r->ids[id]};
}

Value read_reserved(Reader *r, const RawInst *inst) {
  Value value = {r->ids[inst->result]};
  if (value.id &&
      ((value.id & ID_NOT_A_VALUE) || type_of(r->m, value).id || opcode_of(r->m, value)))
    fail_at(r->m, raw_spot(inst), "id %u is defined twice", inst->result);
  return value;
}

void read_other_result(Reader *r, const RawInst *inst, uint32_t meaning) {
  if (read_reserved(r, inst).id)
    fail_at(r->m, raw_spot(inst), "id %u is used as a value, but is none", inst->result);
  r->ids[inst->result] = meaning;
}

Inst read_inst(Reader *r, const RawInst *inst) {
  const Node *set = NULL;
  if (spv_is_ext_inst(inst->opcode) && inst->operands.count)
    set = def_of(r->m, read_value(r, inst, inst->operands.at[0]));
  binary_operands(&r->binary, inst, set, &r->operands);
  FOR_EACH (uint32_t, id, r->operands.ids) *id = read_value(r, inst, *id).id;
  Values args = {(const Value *)r->operands.ids.at, r->operands.ids.count};
  return (Inst){inst->opcode, args, WORDS_OF(r->operands.literals)};
}

// The entry for an instruction's split, and what it would hold if it were known.
static KnownSplit *find_split(Reader *r, const RawInst *inst, KnownSplit *wanted) {
  Words operands = inst->operands;
  uint32_t leading = inst->entry->leading_ids;
  wanted->first_word = r->binary.words[inst->offset];
  bool has_choice = (inst->entry->flags & SPV_HAS_CHOICE) && leading < operands.count;
  wanted->deciding_word = has_choice ? operands.at[leading] : 0;
  wanted->set = inst->opcode == SpvOpExtInst && operands.count ? operands.at[0] : 0;
  uint32_t mixed = (wanted->first_word + wanted->deciding_word * 0x10001000U) * 0x9E3779B1U;
  return &r->known_splits[mixed >> (32 - KNOWN_SPLIT_BITS)];
}

static Node *read_by_split(Reader *r, const RawInst *inst, NodeKind kind, const KnownSplit *split) {
  uint32_t count = inst->operands.count;
  Node *node = node_allocate(r->m, kind, inst->opcode, split->id_count, count - split->id_count);
  Value *arg = node->args;
  uint32_t *literal = (uint32_t *)(arg + split->id_count);
  for (uint32_t i = 0, bits = split->id_bits; i < count; i++, bits >>= 1) {
    if (bits & 1)
      *arg++ = read_value(r, inst, inst->operands.at[i]);
    else
      *literal++ = inst->operands.at[i];
  }
  node->ext_set = split->ext_set;
  node->effects = split->effects;
  return node;
}

// A module repeats a few dozen splits, so only the first of each needs a walk through the grammar.
static Node *read_operands(Reader *r, const RawInst *inst, NodeKind kind) {
  KnownSplit split;
  KnownSplit *known = find_split(r, inst, &split);
  if (known->first_word == split.first_word && known->deciding_word == split.deciding_word &&
      known->set == split.set)
    return read_by_split(r, inst, kind, known);
  Node *node = node_create(r->m, kind, read_inst(r, inst));
  split.id_bits = r->operands.id_bits;
  split.id_count = (uint8_t)node->arg_count;
  split.ext_set = node->ext_set;
  split.effects = node->effects;
  if (inst->operands.count <= 32 && r->operands.last_decision <= inst->entry->leading_ids + 1U &&
      inst->opcode != OP_EXT_INST_WITH_FORWARD_REFS)
    *known = split;
  return node;
}

Node *read_node(Reader *r, const RawInst *inst, NodeKind kind) {
  Node *node = read_operands(r, inst, kind);
  node->place = r->place;
  node->origin = inst->offset;
  if (inst->result) {
    Value type = read_type(r, inst);
    Value reserved = r->ids[inst->result] ? read_reserved(r, inst) : NO_VALUE;
    r->ids[inst->result] = node_define(r->m, node, reserved, type).id;
  }
  return node;
}

static void set_place_part(Reader *r, PlacePart part, Inst inst) {
  Place place = place_split(r->m, r->place);
  place.parts[part] = inst;
  r->place = place_intern(r->m, &place);
}

static bool are_global(const Module *m, Values values) {
  FOR_EACH (const Value, value, values) {
    if (!value_is_global(m, *value)) return false;
  }
  return true;
}

static bool read_debug_place(Reader *r, const RawInst *inst) {
  if (inst->operands.count < 2) return false;
  uint32_t number = inst->operands.at[1];
  bool is_scope = number == DEBUG_SCOPE || number == DEBUG_NO_SCOPE;
  if (!is_scope && number != DEBUG_LINE && number != DEBUG_NO_LINE) return false;
  uint32_t set = def_of(r->m, read_value(r, inst, inst->operands.at[0]))->ext_set;
  if (is_scope ? !spv_is_debug_set(set) : set != SPV_SET_SHADER_DEBUG) return false;
  Inst marker = read_inst(r, inst);
  if (!are_global(r->m, marker.args)) return false;
  read_other_result(r, inst, ID_WITHOUT_USE);
  bool ends = number == DEBUG_NO_SCOPE || number == DEBUG_NO_LINE;
  set_place_part(r, is_scope ? PLACE_SCOPE : PLACE_DEBUG_LINE, ends ? (Inst){0} : marker);
  return true;
}

bool read_place(Reader *r, const RawInst *inst, bool in_function) {
  switch (inst->opcode) {
  case SpvOpNop: return true;
  case SpvOpNoLine: set_place_part(r, PLACE_LINE, (Inst){0}); return true;
  case SpvOpLine: {
    Inst line = read_inst(r, inst);
    if (opcode_of(r->m, line.args.at[0]) != SpvOpString)
      fail_at(r->m, raw_spot(inst), "the file is not an OpString");
    set_place_part(r, PLACE_LINE, line);
    return true;
  }
  case SpvOpExtInst: return in_function && read_debug_place(r, inst);
  default: return false;
  }
}
