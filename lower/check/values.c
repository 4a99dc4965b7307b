// The rules for values: each is defined, its definition dominates its uses, and a phi has one value
// for each predecessor. Dominance is not checked in unreachable code.
#include "lower/check/checker.h"

// The ids among an instruction's operands, less the target of an annotation.
static Words operand_ids(Checker *c, const RawInst *inst) {
  static const Node no_set;
  if (inst->opcode == SpvOpGroupMemberDecorate) return NO_WORDS;
  const Node *set =
      spv_is_ext_inst(inst->opcode) ? definition_of(c, raw_operand(inst, 0))->set : NULL;
  binary_operands(&c->binary, inst, set ? set : &no_set, &c->operands);
  return WORDS_OF(c->operands.ids);
}

static void check_defined(const Checker *c, const RawInst *inst, uint32_t id) {
  if (!definition_of(c, id)->offset)
    fail_at(c->m, raw_spot(inst), "%s is not defined", describe_id(c, id));
}

void check_ids_are_defined(Checker *c, const RawInst *inst) {
  Words ids = operand_ids(c, inst);
  FOR_EACH (const uint32_t, id, ids) check_defined(c, inst, *id);
  if (inst->entry->flags & SPV_HAS_TYPE) check_defined(c, inst, inst->type);
  if (spv_opcode_is(inst->opcode, OP_ANNOTATION)) check_defined(c, inst, raw_operand(inst, 0));
}

// `block` is where the value is needed: for a phi, in the predecessor.
static void check_visible(const Body *body, const RawInst *user, uint32_t id, uint32_t block) {
  const Checker *c = body->checker;
  const Definition *definition = definition_of(c, id);
  if (definition->home == OUTSIDE_FUNCTIONS) return;
  if (definition->home == IN_BLOCK && !is_reached(&body->dominators, block)) return;
  if (definition->offset < body->function.offset || definition->offset > body->end)
    refuse(body, user->offset, "%s belongs to another function", describe_id(c, id));
  if (definition->home == PARAMETER || dominates(&body->dominators, definition->block, block))
    return;
  refuse(body, user->offset, "%s is defined in block %s, which does not dominate %s %s",
         describe_id(c, id), describe_block(body, definition->block),
         user->opcode == SpvOpPhi ? "the phi's predecessor" : "its use in block",
         describe_block(body, block));
}

static void check_use(const Body *body, const RawInst *user, uint32_t id, uint32_t block) {
  const Checker *c = body->checker;
  uint32_t offset = definition_of(c, id)->offset;
  if (!offset) refuse(body, user->offset, "%s is not defined", describe_id(c, id));
  check_visible(body, user, id, block);
  if (offset >= user->offset && inst_of(c, id).opcode != SpvOpFunction &&
      user->opcode != OP_EXT_INST_WITH_FORWARD_REFS)
    refuse(body, user->offset, "%s is used before its definition at word %u", describe_id(c, id),
           offset);
}

// ---- Phis ----

static void check_phi_type(const Body *body, const RawInst *phi) {
  const Checker *c = body->checker;
  uint32_t type = inst_of(c, phi->type).opcode;
  if (type == SpvOpTypeVoid) refuse(body, phi->offset, "a phi cannot be of type void");
  if ((type == SpvOpTypePointer || type == OP_TYPE_UNTYPED_POINTER) && !c->allows_pointer_phis)
    refuse(body, phi->offset,
           "a phi of logical pointers needs the capability VariablePointers or "
           "VariablePointersStorageBuffer");
  bool is_image = type == SpvOpTypeSampledImage ||
                  (c->is_shader && (type == SpvOpTypeImage || type == SpvOpTypeSampler));
  if (is_image && !c->allows_image_phis)
    refuse(body, phi->offset, "an image or a sampler cannot pass through a phi");
}

// Which predecessors the current block has, and which phi last named each.
typedef struct {
  uint32_t block, count;
  struct Source {
    uint32_t leads_to, named_by;
  } * by_block;
} PhiSources;

static void find_sources(const Body *body, PhiSources *sources, uint32_t block) {
  sources->block = block;
  sources->count = 0;
  FOR_EACH (const uint32_t, from, graph_neighbours(&body->predecessors, block)) {
    sources->count += sources->by_block[*from].leads_to != block;
    sources->by_block[*from].leads_to = block;
  }
}

static void check_phi_pair(const Body *body, const PhiSources *sources, const RawInst *phi,
                           Words pair) {
  const Checker *c = body->checker;
  uint32_t value = pair.at[0];
  uint32_t from = body_block_named(body, phi, pair.at[1]);
  struct Source *source = &sources->by_block[from];
  if (source->leads_to != sources->block)
    refuse(body, phi->offset, "the phi names block %s, which does not branch to %s",
           describe_block(body, from), describe_block(body, sources->block));
  if (source->named_by == phi->offset)
    refuse(body, phi->offset, "the phi names block %s twice", describe_block(body, from));
  source->named_by = phi->offset;
  if (!definition_of(c, value)->offset)
    refuse(body, phi->offset, "%s is not defined", describe_id(c, value));
  if (inst_of(c, value).type != phi->type)
    refuse(body, phi->offset, "%s, from block %s, does not have the phi's type %s",
           describe_id(c, value), describe_block(body, from), describe_id(c, phi->type));
  check_visible(body, phi, value, from);
}

static void check_phi(const Body *body, const PhiSources *sources, const RawInst *phi) {
  check_phi_type(body, phi);
  if (phi->operands.count % 2) refuse(body, phi->offset, "the phi's last value has no block");
  for (uint32_t i = 0; i < phi->operands.count; i += 2)
    check_phi_pair(body, sources, phi, words_from(phi->operands, i));
  if (phi->operands.count / 2 == sources->count) return;
  FOR_EACH (const uint32_t, from, graph_neighbours(&body->predecessors, sources->block)) {
    if (sources->by_block[*from].named_by != phi->offset)
      refuse(body, phi->offset, "the phi has no value for %s",
             describe_edge(body, *from, sources->block));
  }
}

// ---- Instructions ----

static void check_return(const Body *body, const RawInst *inst) {
  const Checker *c = body->checker;
  bool is_void = inst_of(c, body->function.type).opcode == SpvOpTypeVoid;
  if (inst->opcode == SpvOpReturn && !is_void)
    refuse(body, inst->offset, "the function must return a value");
  if (inst->opcode == SpvOpReturn) return;
  if (is_void) refuse(body, inst->offset, "the function returns no value");
  if (inst_of(c, inst->operands.at[0]).type != body->function.type)
    refuse(body, inst->offset, "%s does not have the function's return type %s",
           describe_id(c, inst->operands.at[0]), describe_id(c, body->function.type));
}

// Labels were checked as the graph was built.
static Words used_values(const Body *body, const RawInst *inst) {
  switch (inst->opcode) {
  case SpvOpPhi:
  case SpvOpSelectionMerge:
  case SpvOpLoopMerge:
  case SpvOpBranch: return NO_WORDS;
  case SpvOpBranchConditional:
  case SpvOpSwitch: return (Words){inst->operands.at, 1};
  default: return operand_ids(body->checker, inst);
  }
}

static void check_block(const Body *body, PhiSources *sources, uint32_t block) {
  const CheckedBlock *extent = &body->blocks.at[block];
  find_sources(body, sources, block);
  FOR_INSTS (&body->checker->binary, inst, extent->label, extent->terminator + 1) {
    if (inst.entry->flags & SPV_HAS_TYPE) check_use(body, &inst, inst.type, block);
    Words ids = used_values(body, &inst);
    FOR_EACH (const uint32_t, id, ids) check_use(body, &inst, *id, block);
    if (inst.opcode == SpvOpPhi) check_phi(body, sources, &inst);
    if (inst.opcode == SpvOpReturn || inst.opcode == SpvOpReturnValue) check_return(body, &inst);
  }
}

void check_values(const Body *body) {
  PhiSources sources = {.by_block = TEMP(body->m, struct Source, body->blocks.count)};
  for (uint32_t block = 0; block < body->blocks.count; block++) check_block(body, &sources, block);
  temp_free(sources.by_block);
}
