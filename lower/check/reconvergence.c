// SPV_KHR_maximal_reconvergence: paths may join only where a merge instruction or a switch says so.
#include "lower/check/checker.h"

static void mark(Checker *c, WordVec *pending, uint32_t function) {
  Definition *definition = definition_of(c, function);
  if (definition->reconverges || inst_of(c, function).opcode != SpvOpFunction) return;
  definition->reconverges = true;
  PUSH(c->m, *pending, definition->offset + inst_of(c, function).size);
}

void mark_reconverging_functions(Checker *c) {
  WordVec pending = {0}; // the offsets of bodies
  FOR_INSTS (&c->binary, inst, HEADER_WORDS, c->binary.first_function) {
    if (inst.opcode == SpvOpExecutionMode && raw_operand(&inst, 1) == MODE_MAXIMALLY_RECONVERGES)
      mark(c, &pending, inst.operands.at[0]);
  }
  while (pending.count) {
    uint32_t body = POP(pending);
    FOR_INSTS (&c->binary, inst, body, c->binary.count) {
      if (inst.opcode == SpvOpFunctionEnd || inst.opcode == SpvOpFunction) break;
      if (inst.opcode == SpvOpFunctionCall) mark(c, &pending, raw_operand(&inst, 0));
    }
  }
  VEC_FREE(pending);
}

static bool is_declared_join(const Body *body, uint32_t b) {
  const CheckedBlock *block = &body->blocks.at[b];
  if (block->heads == HEADS_LOOP || block->merge_of != NO_BLOCK || block->continue_of != NO_BLOCK)
    return true;
  FOR_EACH (const uint32_t, from, graph_neighbours(&body->predecessors, b)) {
    if (body_inst(body, body->blocks.at[*from].terminator).opcode == SpvOpSwitch) return true;
  }
  return false;
}

void check_reconvergence(const Body *body) {
  for (uint32_t b = 0; b < body->blocks.count; b++) {
    RawInst branch = body_inst(body, body->blocks.at[b].terminator);
    if (branch.opcode == SpvOpBranchConditional && branch.operands.at[1] == branch.operands.at[2])
      refuse(body, branch.offset,
             "both labels are %s; under MaximallyReconvergesKHR they must differ",
             describe_id(body->checker, branch.operands.at[1]));
  }
  for (uint32_t b = 0; b < body->blocks.count; b++) {
    Words sources = graph_neighbours(&body->predecessors, b);
    if (sources.count > 1 && !is_declared_join(body, b))
      refuse(body, body->blocks.at[sources.at[1]].terminator,
             "%s joins that from %s; under MaximallyReconvergesKHR, paths may only join at a loop "
             "header, a merge block, a continue target or a case",
             describe_edge(body, sources.at[1], b), describe_block(body, sources.at[0]));
  }
}
