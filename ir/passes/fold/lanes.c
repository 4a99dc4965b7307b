// Folds vectors that are put together by constructions, insertions and shuffles.
//
// Each lane is traced back to where it was computed. If one instruction can take all lanes straight
// from there, it replaces the op, and the ops in between may become dead.
#include "ir/passes/fold/rules.h"
#include "ir/support/float_bits.h"

static bool step_into_construct(const Module *m, const Node *construct, Lane *lane) {
  uint32_t index = lane->index;
  Value scalar_type = vector_element(m, type_of(m, construct->result));
  FOR_EACH (const Value, part, node_args(construct)) {
    Value type = type_of(m, *part);
    bool is_scalar = SAME(type, scalar_type);
    uint32_t count = is_scalar ? 0 : vector_length(m, type);
    if (!count && !is_scalar) return false;
    if (index < MAX(count, 1)) {
      *lane = count ? (Lane){.vector = *part, .index = index} : (Lane){.scalar = *part};
      return true;
    }
    index -= MAX(count, 1);
  }
  return false;
}

static bool step_into_shuffle(Module *m, const Node *shuffle, Lane *lane) {
  uint32_t index = node_literal(shuffle, lane->index);
  uint32_t first_count = vector_length(m, type_of(m, shuffle->args[0]));
  if (!first_count || !vector_length(m, type_of(m, shuffle->args[1]))) return false;
  if (index == UINT32_MAX)
    *lane = (Lane){.scalar = const_undef(m, vector_element(m, type_of(m, shuffle->result)))};
  else if (index < first_count)
    *lane = (Lane){.vector = shuffle->args[0], .index = index};
  else
    *lane = (Lane){.vector = shuffle->args[1], .index = index - first_count};
  return true;
}

bool lane_step_back(Module *m, Lane *lane) {
  if (lane->index >= vector_length(m, type_of(m, lane->vector))) return false;
  const Node *def = look_through(m, lane->vector);
  switch (def->opcode) {
  case SpvOpCompositeConstruct: return step_into_construct(m, def, lane);
  case SpvOpVectorShuffle: return step_into_shuffle(m, def, lane);
  case SpvOpCompositeInsert:
    if (node_literal(def, 0) == lane->index)
      *lane = (Lane){.scalar = def->args[0]};
    else
      lane->vector = def->args[1];
    return true;
  default: return false;
  }
}

// The result has a scalar, a vector, or both.
static Lane trace(Module *m, Value vector, uint32_t index) {
  Lane lane = {.vector = vector, .index = index};
  for (int step = 0; step < MAX_LANES && lane_step_back(m, &lane);) step++;
  if (is_constant(m, lane.vector)) {
    Value member = constant_member(m, lane.vector, lane.index);
    return member.id ? (Lane){.scalar = member} : lane;
  }
  const Node *def = look_through(m, lane.scalar);
  if (def->opcode == SpvOpCompositeExtract && def->literal_count == 1 &&
      vector_length(m, type_of(m, def->args[0])))
    return (Lane){lane.scalar, def->args[0], node_literal(def, 0)};
  return lane;
}

typedef struct {
  Lane at[MAX_LANES];
  uint32_t count;
} Lanes;

// Whether these lanes, from `start` on, are all those of one vector.
static bool is_whole_vector(Module *m, const Lanes *lanes, uint32_t start) {
  Value vector = lanes->at[start].vector;
  uint32_t count = vector_length(m, type_of(m, vector));
  if (!count || count > lanes->count - start) return false;
  for (uint32_t i = 0; i < count; i++) {
    const Lane *lane = &lanes->at[start + i];
    bool is_own = SAME(lane->vector, vector) && lane->index == i;
    if (!is_own && !(value_is_undef(m, lane->scalar) && value_can_stand_for_undef(m, vector)))
      return false;
  }
  return true;
}

// A construction from scalars and whole vectors. Unless `may_extract`, it does without the scalars
// that are extracted from vectors.
static Value as_construct(Module *m, Node *op, const Lanes *lanes, bool may_extract, bool *fits) {
  Value parts[MAX_LANES];
  uint32_t count = 0;
  *fits = false;
  for (uint32_t i = 0; i < lanes->count; count++) {
    const Lane *lane = &lanes->at[i];
    bool is_whole = is_whole_vector(m, lanes, i);
    if (!is_whole && (!lane->scalar.id || (lane->vector.id && !may_extract))) return NO_VALUE;
    parts[count] = is_whole ? lane->vector : lane->scalar;
    i += is_whole ? vector_length(m, type_of(m, lane->vector)) : 1;
  }
  *fits = true;
  if (count == 1) return parts[0];
  return rewrite(m, op, SpvOpCompositeConstruct, (Values){parts, count}, NO_WORDS);
}

// The constants among the lanes, as a vector of the op's type.
static Value gather_constants(Module *m, const Node *op, const Lanes *lanes, Value filler) {
  Value members[MAX_LANES];
  for (uint32_t i = 0; i < lanes->count; i++) {
    Value scalar = lanes->at[i].scalar;
    members[i] = is_constant(m, scalar) && !value_is_undef(m, scalar) ? scalar : filler;
  }
  return const_composite(m, type_of(m, op->result), (Values){members, lanes->count});
}

// A shuffle of two vectors, or of one and some constants.
static Value as_shuffle(Module *m, Node *op, const Lanes *lanes, bool *fits) {
  Value sources[2] = {0}, constant = NO_VALUE;
  bool has_gaps = false;
  *fits = false;
  FOR_EACH (const Lane, lane, *lanes) {
    if (!lane->vector.id) {
      if (!is_constant(m, lane->scalar)) return NO_VALUE;
      if (value_is_undef(m, lane->scalar))
        has_gaps = true;
      else
        constant = lane->scalar;
      continue;
    }
    Value *source = &sources[sources[0].id && !SAME(sources[0], lane->vector)];
    if (source->id && !SAME(*source, lane->vector)) return NO_VALUE;
    *source = lane->vector;
  }
  if (!sources[0].id || (constant.id && sources[1].id)) return NO_VALUE;
  if (has_gaps && !value_can_stand_for_undef(m, sources[0])) return NO_VALUE;
  if (!sources[1].id)
    sources[1] = constant.id ? gather_constants(m, op, lanes, constant) : sources[0];

  uint32_t indices[MAX_LANES], first_count = vector_length(m, type_of(m, sources[0]));
  for (uint32_t i = 0; i < lanes->count; i++) {
    const Lane *lane = &lanes->at[i];
    if (lane->vector.id)
      indices[i] = lane->index + (SAME(lane->vector, sources[0]) ? 0 : first_count);
    else
      indices[i] = value_is_undef(m, lane->scalar) ? 0 : first_count + i;
  }
  *fits = true;
  return rewrite(m, op, SpvOpVectorShuffle, (Values){sources, 2}, (Words){indices, lanes->count});
}

Value fold_lanes(Module *m, Node *op) {
  Lanes lanes;
  lanes.count = vector_length(m, type_of(m, op->result));
  if (lanes.count < 2 || lanes.count > MAX_LANES) return NO_VALUE;
  for (uint32_t i = 0; i < lanes.count; i++) {
    lanes.at[i] = trace(m, op->result, i);
    if (SAME(lanes.at[i].vector, op->result)) return NO_VALUE;
  }
  bool fits;
  Value result = as_construct(m, op, &lanes, false, &fits);
  if (!fits) result = as_shuffle(m, op, &lanes, &fits);
  return fits ? result : as_construct(m, op, &lanes, true, &fits);
}

// ---- Products with a scalar ----

// The scalar that a vector is built from in all lanes, or NO_VALUE.
static Value repeated_scalar(const Module *m, Value vector) {
  const Node *def = look_through(m, vector);
  if (def->opcode != SpvOpCompositeConstruct || !def->arg_count ||
      def->arg_count != vector_length(m, type_of(m, vector)))
    return NO_VALUE;
  for (uint32_t i = 1; i < def->arg_count; i++) {
    if (!SAME(def->args[i], def->args[0])) return NO_VALUE;
  }
  bool is_scalar = SAME(type_of(m, def->args[0]), vector_element(m, type_of(m, vector)));
  return is_scalar ? def->args[0] : NO_VALUE;
}

Value fold_vector_product(Module *m, Node *op) {
  for (int side = 1; side >= 0 && vector_length(m, type_of(m, op->result)); side--) {
    Value scalar = repeated_scalar(m, op->args[side]);
    if (scalar.id)
      return rewrite(m, op, SpvOpVectorTimesScalar, VALUES(op->args[!side], scalar), NO_WORDS);
  }
  return NO_VALUE;
}

Value fold_matrix_product(Module *m, Node *op) {
  Shape shape;
  uint64_t bits;
  bool is_one = type_shape(m, type_of(m, op->args[1]), &shape) && shape.opcode == SpvOpTypeFloat &&
                constant_splat_bits(m, op->args[1], &bits) && float_decode(bits, shape.width) == 1;
  return is_one && opcode_of(m, type_of(m, op->result)) == SpvOpTypeMatrix &&
                 floats_are_plain(m, shape.width)
             ? op->args[0]
             : NO_VALUE;
}
