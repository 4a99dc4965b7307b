// Splits a function into blocks and builds its graph, checking on the way where each instruction
// may stand, what branches and merge instructions may name, and the order of the blocks.
#include "lower/check/checker.h"

enum { VERSION_1_6 = 0x00010600 };

bool ends_block(const RawInst *inst) {
  switch (inst->opcode) {
  case SpvOpBranch:
  case SpvOpBranchConditional:
  case SpvOpSwitch:
  case SpvOpReturn:
  case SpvOpReturnValue:
  case SpvOpUnreachable: return true;
  default: return inst->entry->effect == EFFECT_ABORT;
  }
}

// ---- Where instructions stand ----

// Lines, and the older debug sets, may stand anywhere but behind a merge instruction.
static bool stands_anywhere(const Cfg *cfg, const RawInst *inst) {
  if (inst->opcode == SpvOpLine || inst->opcode == SpvOpNoLine) return true;
  if (!spv_is_ext_inst(inst->opcode)) return false;
  const Node *set = definition_of(cfg->checker, raw_operand(inst, 0))->set;
  return set && (set->ext_set == SPV_SET_OPENCL_DEBUG || set->ext_set == SPV_SET_DEBUG);
}

static RawInst inst_after(const Cfg *cfg, const RawInst *inst) {
  uint32_t offset = inst->offset + inst->size;
  if (offset == cfg->checker->binary.count)
    refuse(cfg, inst->offset, "the module ends here, with no OpFunctionEnd");
  return cfg_inst(cfg, offset);
}

static Heads kind_of_header(const Cfg *cfg, const RawInst *merge) {
  uint32_t next = inst_after(cfg, merge).opcode;
  if (merge->opcode == SpvOpLoopMerge) {
    if (next == SpvOpBranch || next == SpvOpBranchConditional) return HEADS_LOOP;
    refuse(cfg, merge->offset,
           "OpLoopMerge must come directly before an OpBranch or OpBranchConditional");
  }
  if (next == SpvOpBranchConditional) return HEADS_IF;
  if (next == SpvOpSwitch) return HEADS_SWITCH;
  refuse(cfg, merge->offset,
         "OpSelectionMerge must come directly before an OpBranchConditional or OpSwitch");
}

// The first block opens with the variables, and the others with their phis.
static bool may_open_block(const RawInst *inst, bool is_first_block) {
  return is_first_block ? spv_is_variable(inst->opcode) : inst->opcode == SpvOpPhi;
}

static void check_placement(const Cfg *cfg, const RawInst *inst, uint32_t label) {
  if (inst->opcode == SpvOpPhi)
    refuse(cfg, inst->offset, "%s",
           cfg->blocks.count ? "an OpPhi must come before all other instructions of its block"
                             : "the first block of a function cannot have an OpPhi");
  if (spv_is_variable(inst->opcode))
    refuse(cfg, inst->offset, "a variable must be at the start of the function's first block");
  if (inst->opcode == SpvOpFunctionParameter)
    refuse(cfg, inst->offset, "a parameter must come before the function's first block");
  if (inst->opcode == SpvOpLabel || inst->opcode == SpvOpFunctionEnd ||
      inst->opcode == SpvOpFunction)
    refuse(cfg, inst->offset, "block %s must first end in a branch, a return or the like",
           describe_id(cfg->checker, label));
}

// Returns the terminator.
static RawInst read_block(Cfg *cfg, const RawInst *label) {
  Block block = {.label = label->offset,
                 .merge = NO_BLOCK,
                 .continue_target = NO_BLOCK,
                 .merge_of = NO_BLOCK,
                 .continue_of = NO_BLOCK};
  RawInst inst = inst_after(cfg, label);
  while (may_open_block(&inst, !cfg->blocks.count) || stands_anywhere(cfg, &inst))
    inst = inst_after(cfg, &inst);
  for (; !ends_block(&inst); inst = inst_after(cfg, &inst)) {
    check_placement(cfg, &inst, label->result);
    if (inst.opcode != SpvOpSelectionMerge && inst.opcode != SpvOpLoopMerge) continue;
    block.heads = kind_of_header(cfg, &inst);
    block.merge_inst = inst.offset;
  }
  block.terminator = inst.offset;
  PUSH(cfg->m, cfg->blocks, block);
  return inst;
}

static void read_blocks(Cfg *cfg) {
  RawInst inst = inst_after(cfg, &cfg->function);
  for (; inst.opcode != SpvOpFunctionEnd; inst = inst_after(cfg, &inst)) {
    bool is_parameter = inst.opcode == SpvOpFunctionParameter && !cfg->blocks.count;
    if (inst.opcode == SpvOpLabel)
      inst = read_block(cfg, &inst);
    else if (!is_parameter && !stands_anywhere(cfg, &inst))
      refuse(cfg, inst.offset,
             "this instruction is in no block: an OpLabel or OpFunctionEnd is due");
  }
  cfg->end = inst.offset;
}

// ---- Edges ----

uint32_t cfg_block_named(const Cfg *cfg, const RawInst *inst, uint32_t label) {
  const Definition *definition = definition_of(cfg->checker, label);
  bool is_here = definition->offset > cfg->function.offset && definition->offset < cfg->end;
  if (is_here && cfg_inst(cfg, definition->offset).opcode == SpvOpLabel) return definition->block;
  refuse(cfg, inst->offset, "%s is not a block of this function", describe_id(cfg->checker, label));
}

static void read_merge(Cfg *cfg, uint32_t header) {
  Block *block = &cfg->blocks.at[header];
  RawInst inst = cfg_inst(cfg, block->merge_inst);
  binary_operands(&cfg->checker->binary, &inst, NULL, &cfg->checker->operands);
  block->merge = cfg_block_named(cfg, &inst, inst.operands.at[0]);
  uint32_t *merge_of = &cfg->blocks.at[block->merge].merge_of;
  if (*merge_of != NO_BLOCK)
    refuse(cfg, inst.offset, "%s is the merge block of both %s and %s; each header needs its own",
           describe_block(cfg, block->merge), describe_block(cfg, *merge_of),
           describe_block(cfg, header));
  *merge_of = header;
  if (block->heads != HEADS_LOOP) return;

  block->continue_target = cfg_block_named(cfg, &inst, inst.operands.at[1]);
  cfg->blocks.at[block->continue_target].continue_of = header;
  if (block->merge == header || block->merge == block->continue_target)
    refuse(cfg, inst.offset, "the merge block %s of a loop cannot also be its %s",
           describe_block(cfg, block->merge),
           block->merge == header ? "header" : "continue target");
}

static void add_edge(Cfg *cfg, const RawInst *branch, uint32_t label) {
  uint32_t target = cfg_block_named(cfg, branch, label);
  if (!target)
    refuse(cfg, branch->offset, "%s goes to the function's first block, which no branch may",
           describe_edge(cfg, graph_size(&cfg->successors) - 1, target));
  graph_add_edge(cfg->m, &cfg->successors, target);
}

static RawInst type_of_operand(const Cfg *cfg, const RawInst *inst) {
  return inst_of(cfg->checker, inst_of(cfg->checker, raw_operand(inst, 0)).type);
}

static void read_conditional(Cfg *cfg, const RawInst *inst) {
  Words operands = inst->operands;
  if (operands.count != 3 && operands.count != 5)
    refuse(cfg, inst->offset,
           "a conditional branch has a condition, two labels and 0 or 2 weights");
  if (type_of_operand(cfg, inst).opcode != SpvOpTypeBool)
    refuse(cfg, inst->offset, "the condition %s is not a bool",
           describe_id(cfg->checker, operands.at[0]));
  if (operands.at[1] == operands.at[2] && cfg->checker->binary.words[1] >= VERSION_1_6)
    refuse(cfg, inst->offset, "both labels are %s; since SPIR-V 1.6 they must differ",
           describe_id(cfg->checker, operands.at[1]));
  add_edge(cfg, inst, operands.at[1]);
  add_edge(cfg, inst, operands.at[2]);
}

// The default is the first edge.
static void read_switch(Cfg *cfg, const RawInst *inst) {
  RawInst type = type_of_operand(cfg, inst);
  if (type.opcode != SpvOpTypeInt)
    refuse(cfg, inst->offset, "the selector %s is not an integer",
           describe_id(cfg->checker, raw_operand(inst, 0)));
  uint32_t stride = raw_operand(&type, 0) > 32 ? 3 : 2;
  if (inst->operands.count < 2 || (inst->operands.count - 2) % stride)
    refuse(cfg, inst->offset, "a switch has a default, then pairs of a literal and a label");
  for (uint32_t i = 1; i < inst->operands.count; i += stride)
    add_edge(cfg, inst, inst->operands.at[i]);
}

static void read_edges(Cfg *cfg, uint32_t block) {
  if (cfg->blocks.at[block].merge_inst) read_merge(cfg, block);
  graph_add_vertex(cfg->m, &cfg->successors);
  RawInst inst = cfg_inst(cfg, cfg->blocks.at[block].terminator);
  if (inst.opcode == SpvOpBranchConditional) read_conditional(cfg, &inst);
  if (inst.opcode == SpvOpSwitch) read_switch(cfg, &inst);
  if (inst.opcode != SpvOpBranch) return;
  binary_operands(&cfg->checker->binary, &inst, NULL, &cfg->checker->operands);
  add_edge(cfg, &inst, inst.operands.at[0]);
}

static void check_order(const Cfg *cfg) {
  for (uint32_t block = 1; block < cfg->blocks.count; block++) {
    uint32_t idom = cfg->dominators.vertices[block].idom;
    if (idom != NO_BLOCK && idom > block)
      refuse(cfg, cfg->blocks.at[block].label, "block %s must come after %s, which dominates it",
             describe_block(cfg, block), describe_block(cfg, idom));
  }
}

void cfg_read(Cfg *cfg, Checker *c, uint32_t offset) {
  *cfg = (Cfg){.m = c->m, .checker = c, .function = binary_inst(&c->binary, offset)};
  check_ids_are_defined(c, &cfg->function);
  read_blocks(cfg);
  if (!cfg->blocks.count) return;
  for (uint32_t block = 0; block < cfg->blocks.count; block++) read_edges(cfg, block);
  cfg->predecessors = graph_reversed(c->m, &cfg->successors);
  cfg->dominators = dominators_compute(c->m, &cfg->successors, 0);
  check_order(cfg);
}

void cfg_free(Cfg *cfg) {
  VEC_FREE(cfg->blocks);
  graph_free(&cfg->successors);
  graph_free(&cfg->predecessors);
  dominators_free(&cfg->dominators);
}
