// Extraction from, insertion into and construction of composites. lanes.c has more for vectors.
#include "ir/passes/fold/rules.h"

// A part of a composite. The indices stand at the end of the array, so that both dropping the first
// and adding some before it are cheap.
typedef struct {
  Value composite;
  uint32_t start, indices[MAX_INDICES];
} Part;

static Words part_path(const Part *part) {
  return (Words){part->indices + part->start, MAX_INDICES - part->start};
}

static bool part_prepend(Part *part, Value composite, Words path) {
  if (path.count > part->start) return false;
  part->start -= path.count;
  copy_array(part->indices, part->start, path.at, path.count, sizeof *path.at);
  part->composite = composite;
  return true;
}

static bool part_descend(Part *part, Value member, uint32_t levels) {
  if (!member.id) return false;
  part->composite = member;
  part->start += levels;
  return true;
}

static bool starts_with(Words path, Words prefix) {
  return prefix.count <= path.count && words_equal((Words){path.at, prefix.count}, prefix);
}

static Value type_at(const Module *m, Value type, Words path) {
  FOR_EACH (const uint32_t, index, path) type = type_member(m, type, *index);
  return type;
}

// Moves to where the part comes from, if its composite was put together from others.
static bool step_back(Module *m, Part *part) {
  Words path = part_path(part);
  if (is_constant(m, part->composite))
    return part_descend(part, constant_member(m, part->composite, path.at[0]), 1);
  const Node *def = look_through(m, part->composite);
  switch (def->opcode) {
  case SpvOpCompositeExtract: return part_prepend(part, def->args[0], node_literals(def));
  case SpvOpCopyLogical:
    return SAME(type_at(m, type_of(m, def->args[0]), path),
                type_at(m, type_of(m, def->result), path)) &&
           part_descend(part, def->args[0], 0);
  case SpvOpCompositeInsert:
    if (starts_with(path, node_literals(def)))
      return part_descend(part, def->args[0], def->literal_count);
    return !starts_with(node_literals(def), path) && part_descend(part, def->args[1], 0);
  case SpvOpCompositeConstruct:
    if (def->arg_count == type_member_count(m, type_of(m, def->result)) &&
        SAME(type_of(m, node_arg(def, path.at[0])),
             type_member(m, type_of(m, def->result), path.at[0])))
      return part_descend(part, node_arg(def, path.at[0]), 1);
    break;
  default: break;
  }
  Lane lane = {.vector = part->composite, .index = path.at[0]};
  if (path.count != 1 || !lane_step_back(m, &lane)) return false;
  if (lane.scalar.id) return part_descend(part, lane.scalar, 1);
  part->indices[part->start] = lane.index;
  return part_descend(part, lane.vector, 0);
}

Value fold_extract(Module *m, Node *op) {
  Part part = {.start = MAX_INDICES};
  if (!part_prepend(&part, op->args[0], node_literals(op))) return NO_VALUE;
  for (int step = 0; step < MAX_CHAIN_STEPS && part_path(&part).count; step++) {
    if (!step_back(m, &part)) break;
  }
  if (!part_path(&part).count) return part.composite;
  return rewrite(m, op, SpvOpCompositeExtract, VALUES(part.composite), part_path(&part));
}

// Turns a chain of insertions into one construction, if it leaves no member unknown.
static Value insertions_to_construct(Module *m, Node *op) {
  uint32_t count = type_member_count(m, type_of(m, op->result)), known = 0;
  // Each link of a chain would otherwise become a construction as wide as the whole.
  bool is_worthwhile = count <= MAX_LANES || node_literal(op, 0) == count - 1;
  if (!count || count > MAX_MEMBERS || !is_worthwhile) return NO_VALUE;
  Value members[MAX_MEMBERS] = {0}, base = op->result;
  const Node *def = op;
  for (int step = 0; def->opcode == SpvOpCompositeInsert && known < count; step++) {
    uint32_t index = node_literal(def, 0);
    if (step == MAX_CHAIN_STEPS || index >= count) return NO_VALUE;
    if (!members[index].id) {
      if (def->literal_count != 1) return NO_VALUE;
      members[index] = def->args[0];
      known++;
    }
    base = def->args[1];
    def = look_through(m, base);
  }
  bool is_spelled_out = def->opcode == SpvOpCompositeConstruct && def->arg_count == count;
  for (uint32_t i = 0; i < count; i++) {
    if (!members[i].id) members[i] = is_spelled_out ? def->args[i] : constant_member(m, base, i);
    if (!members[i].id) return NO_VALUE;
  }
  return rewrite(m, op, SpvOpCompositeConstruct, (Values){members, count}, NO_WORDS);
}

Value fold_insert(Module *m, Node *op) {
  Value object = op->args[0], composite = op->args[1];
  const Node *source = look_through(m, object), *earlier = look_through(m, composite);
  bool puts_back = source->opcode == SpvOpCompositeExtract && SAME(source->args[0], composite) &&
                   words_equal(node_literals(source), node_literals(op));
  if (puts_back || (value_is_undef(m, object) && value_can_stand_for_undef(m, composite)))
    return composite;
  if (earlier->opcode == SpvOpCompositeInsert &&
      starts_with(node_literals(earlier), node_literals(op)))
    return rewrite(m, op, op->opcode, VALUES(object, earlier->args[1]), node_literals(op));
  Value result = fold_lanes(m, op);
  return result.id ? result : insertions_to_construct(m, op);
}

// A composite of all the members of another, in their order, is that one.
static Value reassemble(Module *m, Node *op) {
  Value type = type_of(m, op->result), source = NO_VALUE;
  Words prefix = NO_WORDS;
  bool has_gaps = false;
  if (op->arg_count != type_member_count(m, type)) return NO_VALUE;
  for (uint32_t i = 0; i < op->arg_count; i++) {
    has_gaps |= value_is_undef(m, op->args[i]);
    if (value_is_undef(m, op->args[i])) continue;
    const Node *def = look_through(m, op->args[i]);
    if (def->opcode != SpvOpCompositeExtract || !def->literal_count) return NO_VALUE;
    Words path = node_literals(def);
    if (path.at[--path.count] != i) return NO_VALUE;
    if (source.id && (!SAME(source, def->args[0]) || !words_equal(prefix, path))) return NO_VALUE;
    source = def->args[0];
    prefix = path;
  }
  if (!source.id || !SAME(type_at(m, type_of(m, source), prefix), type)) return NO_VALUE;
  if (has_gaps && !value_can_stand_for_undef(m, source)) return NO_VALUE;
  return prefix.count ? rewrite(m, op, SpvOpCompositeExtract, VALUES(source), prefix) : source;
}

Value fold_construct(Module *m, Node *op) {
  Value result = reassemble(m, op);
  return result.id ? result : fold_lanes(m, op);
}

Value fold_dynamic_index(Module *m, Node *op) {
  Value vector = op->args[0];
  uint64_t index;
  if (!const_get_int(m, op->args[op->arg_count - 1], &index) ||
      index >= vector_length(m, type_of(m, vector)))
    return NO_VALUE;
  if (op->opcode == SpvOpVectorExtractDynamic)
    return rewrite(m, op, SpvOpCompositeExtract, VALUES(vector), WORDS((uint32_t)index));
  return rewrite(m, op, SpvOpCompositeInsert, VALUES(op->args[1], vector), WORDS((uint32_t)index));
}
