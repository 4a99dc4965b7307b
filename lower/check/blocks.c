// Splits a function into blocks and builds its control-flow graph. On the way it checks where each
// instruction may stand, which labels branches and merge instructions may name, and the order of
// the blocks.
#include "lower/check/checker.h"

enum { VERSION_1_6 = 0x00010600 };

bool ends_block(const RawInst *inst) {
  return inst->entry->properties & (OP_BRANCH | OP_ABORTS);
}

// ---- Where instructions stand ----

// Lines, and the older debug sets, may stand anywhere but behind a merge instruction.
static bool stands_anywhere(const Body *body, const RawInst *inst) {
  if (inst->opcode == SpvOpLine || inst->opcode == SpvOpNoLine) return true;
  if (!spv_is_ext_inst(inst->opcode)) return false;
  const Node *set = definition_of(body->checker, raw_operand(inst, 0))->set;
  return set && (set->ext_set == SPV_SET_OPENCL_DEBUG || set->ext_set == SPV_SET_DEBUG);
}

static RawInst inst_after(const Body *body, const RawInst *inst) {
  uint32_t offset = inst->offset + inst->size;
  if (offset == body->checker->binary.count)
    refuse(body, inst->offset, "the module ends here, with no OpFunctionEnd");
  return body_inst(body, offset);
}

static Heads kind_of_header(const Body *body, const RawInst *merge) {
  uint32_t next = inst_after(body, merge).opcode;
  if (merge->opcode == SpvOpLoopMerge) {
    if (next == SpvOpBranch || next == SpvOpBranchConditional) return HEADS_LOOP;
    refuse(body, merge->offset,
           "OpLoopMerge must come directly before an OpBranch or OpBranchConditional");
  }
  if (next == SpvOpBranchConditional) return HEADS_IF;
  if (next == SpvOpSwitch) return HEADS_SWITCH;
  refuse(body, merge->offset,
         "OpSelectionMerge must come directly before an OpBranchConditional or OpSwitch");
}

// The first block opens with the variables, and the others with their phis.
static bool may_open_block(const RawInst *inst, bool is_first_block) {
  return is_first_block ? spv_is_variable(inst->opcode) : inst->opcode == SpvOpPhi;
}

static void check_placement(const Body *body, const RawInst *inst, uint32_t label) {
  if (inst->opcode == SpvOpPhi)
    refuse(body, inst->offset, "%s",
           body->blocks.count ? "an OpPhi must come before all other instructions of its block"
                              : "the first block of a function cannot have an OpPhi");
  if (spv_is_variable(inst->opcode))
    refuse(body, inst->offset, "a variable must be at the start of the function's first block");
  if (inst->opcode == SpvOpFunctionParameter)
    refuse(body, inst->offset, "a parameter must come before the function's first block");
  if (inst->opcode == SpvOpLabel || inst->opcode == SpvOpFunctionEnd ||
      inst->opcode == SpvOpFunction)
    refuse(body, inst->offset, "block %s must first end in a branch, a return or the like",
           describe_id(body->checker, label));
}

// Returns the terminator.
static RawInst read_block(Body *body, const RawInst *label) {
  CheckedBlock block = {.label = label->offset,
                        .merge = NO_BLOCK,
                        .continue_target = NO_BLOCK,
                        .merge_of = NO_BLOCK,
                        .continue_of = NO_BLOCK};
  RawInst inst = inst_after(body, label);
  while (may_open_block(&inst, !body->blocks.count) || stands_anywhere(body, &inst))
    inst = inst_after(body, &inst);
  for (; !ends_block(&inst); inst = inst_after(body, &inst)) {
    check_placement(body, &inst, label->result);
    if (inst.opcode != SpvOpSelectionMerge && inst.opcode != SpvOpLoopMerge) continue;
    block.heads = kind_of_header(body, &inst);
    block.merge_inst = inst.offset;
  }
  block.terminator = inst.offset;
  PUSH(body->m, body->blocks, block);
  return inst;
}

static void read_blocks(Body *body) {
  RawInst inst = inst_after(body, &body->function);
  for (; inst.opcode != SpvOpFunctionEnd; inst = inst_after(body, &inst)) {
    bool is_parameter = inst.opcode == SpvOpFunctionParameter && !body->blocks.count;
    if (inst.opcode == SpvOpLabel)
      inst = read_block(body, &inst);
    else if (!is_parameter && !stands_anywhere(body, &inst))
      refuse(body, inst.offset,
             "this instruction is in no block: an OpLabel or OpFunctionEnd is due");
  }
  body->end = inst.offset;
}

// ---- Edges ----

uint32_t body_block_named(const Body *body, const RawInst *inst, uint32_t label) {
  const Definition *definition = definition_of(body->checker, label);
  bool is_here = definition->offset > body->function.offset && definition->offset < body->end;
  if (is_here && body_inst(body, definition->offset).opcode == SpvOpLabel) return definition->block;
  refuse(body, inst->offset, "%s is not a block of this function",
         describe_id(body->checker, label));
}

static void read_merge(Body *body, uint32_t header) {
  CheckedBlock *block = &body->blocks.at[header];
  RawInst inst = body_inst(body, block->merge_inst);
  binary_operands(&body->checker->binary, &inst, NULL, &body->checker->operands);
  block->merge = body_block_named(body, &inst, inst.operands.at[0]);
  uint32_t *merge_of = &body->blocks.at[block->merge].merge_of;
  if (*merge_of != NO_BLOCK)
    refuse(body, inst.offset, "%s is the merge block of both %s and %s; each header needs its own",
           describe_block(body, block->merge), describe_block(body, *merge_of),
           describe_block(body, header));
  *merge_of = header;
  if (block->heads != HEADS_LOOP) return;

  block->continue_target = body_block_named(body, &inst, inst.operands.at[1]);
  body->blocks.at[block->continue_target].continue_of = header;
  if (block->merge == header || block->merge == block->continue_target)
    refuse(body, inst.offset, "the merge block %s of a loop cannot also be its %s",
           describe_block(body, block->merge),
           block->merge == header ? "header" : "continue target");
}

static void add_edge(Body *body, const RawInst *branch, uint32_t label) {
  uint32_t target = body_block_named(body, branch, label);
  if (!target)
    refuse(body, branch->offset, "%s goes to the function's first block, which no branch may",
           describe_edge(body, graph_size(&body->successors) - 1, target));
  graph_add_edge(body->m, &body->successors, target);
}

static RawInst type_of_operand(const Body *body, const RawInst *inst) {
  return inst_of(body->checker, inst_of(body->checker, raw_operand(inst, 0)).type);
}

static void read_conditional(Body *body, const RawInst *inst) {
  Words operands = inst->operands;
  if (operands.count != 3 && operands.count != 5)
    refuse(body, inst->offset,
           "a conditional branch has a condition, two labels and 0 or 2 weights");
  if (type_of_operand(body, inst).opcode != SpvOpTypeBool)
    refuse(body, inst->offset, "the condition %s is not a bool",
           describe_id(body->checker, operands.at[0]));
  if (operands.at[1] == operands.at[2] && body->checker->binary.words[1] >= VERSION_1_6)
    refuse(body, inst->offset, "both labels are %s; since SPIR-V 1.6 they must differ",
           describe_id(body->checker, operands.at[1]));
  add_edge(body, inst, operands.at[1]);
  add_edge(body, inst, operands.at[2]);
}

// The default is the first edge.
static void read_switch(Body *body, const RawInst *inst) {
  RawInst type = type_of_operand(body, inst);
  if (type.opcode != SpvOpTypeInt)
    refuse(body, inst->offset, "the selector %s is not an integer",
           describe_id(body->checker, raw_operand(inst, 0)));
  uint32_t stride = raw_operand(&type, 0) > 32 ? 3 : 2;
  if (inst->operands.count < 2 || (inst->operands.count - 2) % stride)
    refuse(body, inst->offset, "a switch has a default, then pairs of a literal and a label");
  for (uint32_t i = 1; i < inst->operands.count; i += stride)
    add_edge(body, inst, inst->operands.at[i]);
}

static void read_edges(Body *body, uint32_t block) {
  if (body->blocks.at[block].merge_inst) read_merge(body, block);
  graph_add_vertex(body->m, &body->successors);
  RawInst inst = body_inst(body, body->blocks.at[block].terminator);
  if (inst.opcode == SpvOpBranchConditional) read_conditional(body, &inst);
  if (inst.opcode == SpvOpSwitch) read_switch(body, &inst);
  if (inst.opcode != SpvOpBranch) return;
  binary_operands(&body->checker->binary, &inst, NULL, &body->checker->operands);
  add_edge(body, &inst, inst.operands.at[0]);
}

static void check_order(const Body *body) {
  for (uint32_t block = 1; block < body->blocks.count; block++) {
    uint32_t idom = body->dominators.vertices[block].idom;
    if (idom != NO_BLOCK && idom > block)
      refuse(body, body->blocks.at[block].label, "block %s must come after %s, which dominates it",
             describe_block(body, block), describe_block(body, idom));
  }
}

void body_read(Body *body, Checker *c, uint32_t offset) {
  *body = (Body){.m = c->m, .checker = c, .function = binary_inst(&c->binary, offset)};
  check_ids_are_defined(c, &body->function);
  read_blocks(body);
  if (!body->blocks.count) return;
  for (uint32_t block = 0; block < body->blocks.count; block++) read_edges(body, block);
  body->predecessors = graph_reversed(c->m, &body->successors);
  body->dominators = dominators_compute(c->m, &body->successors, 0);
  check_order(body);
}

void body_free(Body *body) {
  VEC_FREE(body->blocks);
  graph_free(&body->successors);
  graph_free(&body->predecessors);
  dominators_free(&body->dominators);
}
