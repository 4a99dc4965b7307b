// hoist-invariants: hoists costly loop-invariant ops out of their loop.
//
// A hoisted value takes a register for the whole loop, so a cheap op moves only as an operand of a
// costly one. Only ops directly in the loop's regions move, not those under further conditions. An
// op that may have undefined behaviour, such as a division or a load, moves only if the first
// iteration is sure to run it.
#include "ir/analysis/aliasing.h"
#include "ir/analysis/facts.h"
#include "ir/analysis/loops.h"
#include "ir/analysis/positions.h"
#include "ir/analysis/speculation.h"
#include "ir/core/edit.h"
#include "ir/passes/fold/fold.h"
#include "ir/passes/manager.h"

#include <spirv/unified1/GLSL.std.450.h>

enum { MAX_TEST_ARGS = 2, MAX_SEARCHED_INPUTS = 64, MAX_HOISTED = 64 };

typedef struct {
  Module *m;
  const Positions *positions;
  IdMap *invariant_in; // op -> the loop that it could leave
  IdMap *is_wanted;    // by op
  NodeVec invariants;  // of the loop at hand
} Hoister;

static bool is_costly(const Node *op) {
  if (op->ext_set == SPV_SET_GLSL) {
    uint32_t number = node_literal(op, 0);
    return (number >= GLSLstd450Sin && number <= GLSLstd450MatrixInverse) ||
           (number >= GLSLstd450Length && number <= GLSLstd450Refract);
  }
  switch (op->opcode) {
  case SpvOpUDiv:
  case SpvOpSDiv:
  case SpvOpUMod:
  case SpvOpSRem:
  case SpvOpSMod:
  case SpvOpFDiv:
  case SpvOpFRem:
  case SpvOpFMod:
  case SpvOpVectorTimesMatrix:
  case SpvOpMatrixTimesVector:
  case SpvOpMatrixTimesMatrix: return true;
  default: return op->ext_set == SPV_SET_OPENCL;
  }
}

static bool is_invariant(const Hoister *h, const Node *loop, Value value) {
  const Node *def = def_of(h->m, value);
  if (node_is_global(def) || idmap_get(h->invariant_in, def->self.id) == loop->self.id) return true;
  const Region *region = region_at(h->m, value_at(h->m, value)->region);
  const Node *definer = region ? region_owner(h->m, region) : def;
  return definer != loop && !node_holds(h->positions, loop, position_of(h->positions, definer));
}

static bool can_hoist(const Hoister *h, const Node *loop, const Node *op, bool is_sure_to_run) {
  Module *m = h->m;
  bool is_fixed_load =
      op->opcode == SpvOpLoad && access_is_plain(m, op) && pointer_is_read_only(m, op->args[0]);
  if ((!op_is_pure(op) && !is_fixed_load) || op_is(op, OP_BLOCK_LOCAL) ||
      value_is_decorated(m, op->result, DECORATION_UNKNOWN | DECORATION_PROMISES_VALUE) ||
      !type_is_computable(m, type_of(m, op->result)) ||
      type_is(m, type_of(m, op->result), OP_OPAQUE))
    return false;
  if (!is_sure_to_run && !op_can_speculate(m, op)) return false;
  FOR_EACH (const Value, arg, node_args(op)) {
    if (!is_invariant(h, loop, *arg)) return false;
  }
  return true;
}

// Whether the first iteration goes on past a conditional exit, as it does past `i < 4` from 0.
static bool first_trip_passes(Module *m, const Node *loop, const Node *exit) {
  const Node *test = def_of(m, exit->args[0]);
  if (!op_is_pure(test) || test->arg_count > MAX_TEST_ARGS) return false;
  Values inputs = region_inputs(first_region(m, loop));
  Value args[MAX_TEST_ARGS];
  for (uint32_t a = 0; a < test->arg_count; a++) {
    args[a] = test->args[a];
    for (uint32_t i = 0; i < MIN(inputs.count, MAX_SEARCHED_INPUTS); i++) {
      if (SAME(inputs.at[i], test->args[a])) args[a] = loop->args[i];
    }
  }
  bool truth;
  return const_get_bool(m, fold_with_args(m, test, (Values){args, test->arg_count}), &truth) &&
         truth == jump_is_negated(exit);
}

static void find_invariants(Hoister *h, const Node *loop) {
  Module *m = h->m;
  h->invariants.count = 0;
  bool is_sure_to_run = true;
  FOR_REGIONS (m, region, loop) {
    FOR_NODES (m, node, region) {
      if (node->kind != NODE_OP) {
        is_sure_to_run &= node->kind == NODE_JUMP_IF && first_trip_passes(m, loop, node);
      } else if (can_hoist(h, loop, node, is_sure_to_run)) {
        idmap_set(h->invariant_in, node->self.id, loop->self.id);
        PUSH(m, h->invariants, node);
      } else if (op_may(node, OP_WRITES) && node->opcode != SpvOpStore) {
        is_sure_to_run = false; // it may not come back
      }
    }
  }
}

static bool hoist_from(Hoister *h, Node *loop) {
  Module *m = h->m;
  find_invariants(h, loop);
  uint32_t costly = 0;
  idmap_clear(h->is_wanted);
  for (uint32_t i = h->invariants.count; i--;) {
    const Node *op = h->invariants.at[i];
    if (!idmap_get(h->is_wanted, op->self.id) && (!is_costly(op) || costly++ >= MAX_HOISTED))
      continue;
    idmap_set(h->is_wanted, op->self.id, true);
    FOR_EACH (const Value, arg, node_args(op))
      idmap_set(h->is_wanted, def_of(m, *arg)->self.id, true);
  }
  FOR_EACH (Node *, op, h->invariants) {
    if (idmap_get(h->is_wanted, (*op)->self.id))
      nodes_move(m, *op, node_at(m, (*op)->next), node_parent(m, loop), loop);
  }
  return costly;
}

bool pass_hoist_invariants(PassManager *pm, Node *function) {
  Module *m = pm->m;
  const Loops *loops = function_loops(m, function);
  if (!loops->all.count) return false;
  Hoister h = {m, function_positions(m, function), idmap_take(m), .is_wanted = idmap_take(m)};
  bool changed = false;
  FOR_EACH (const Loop, loop, loops->all) changed |= hoist_from(&h, loop->node);
  VEC_FREE(h.invariants);
  idmap_return(h.is_wanted);
  idmap_return(h.invariant_in);
  return changed;
}
