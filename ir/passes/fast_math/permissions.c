// Works out the fast-math flags of each op, as Vulkan and SPV_KHR_float_controls2 define them.
#include "ir/analysis/aliasing.h"
#include "ir/analysis/facts.h"
#include "ir/analysis/references.h"
#include "ir/core/constants.h"
#include "ir/passes/fast_math/fast_math.h"

static uint32_t width_index(uint32_t width) {
  return width / 32;
}

// The width of the floats in a scalar, vector or matrix type, or 0.
static uint32_t float_width(const Module *m, Value type) {
  Shape shape;
  if (opcode_of(m, type) == SpvOpTypeMatrix) type = type_member(m, type, 0);
  return type_shape(m, type, &shape) && shape.opcode == SpvOpTypeFloat ? shape.width : 0;
}

static uint32_t flags_from_mode(uint64_t mode) {
  return mode & SpvFPFastMathModeFastMask ? FAST_ALL : (uint32_t)mode & FAST_ALL;
}

// An entry point with any FPFastMathDefault has no flags for the types that it gives none.
static void limit_by_defaults(FastMath *f) {
  Module *m = f->m;
  PairMap given = {0};
  IdMap *entry_points = idmap_take(m);
  FOR_NODES (m, node, m->header) {
    if (node->opcode != SpvOpExecutionModeId || node_literal(node, 0) != MODE_FP_FAST_MATH_DEFAULT)
      continue;
    uint64_t mode = 0;
    uint32_t width = float_width(m, node_arg(node, 1));
    if (width && const_get_int(m, node_arg(node, 2), &mode))
      *pairmap_at(m, &given, node->args[0].id, width_index(width)) = flags_from_mode(mode);
    idmap_set(entry_points, node->args[0].id, true);
  }
  FOR_EACH (const uint32_t, id, entry_points->keys) {
    for (uint32_t i = 0; i < LENGTH(f->defaults); i++)
      f->defaults[i] &= pairmap_get(&given, *id, i);
  }
  idmap_return(entry_points);
  pairmap_free(&given);
}

// A function may run for any entry point, so it gets only what all of them allow.
static void find_defaults(FastMath *f) {
  Module *m = f->m;
  bool is_shader = !module_has_capability(m, SpvCapabilityKernel);
  for (uint32_t i = 0; i < LENGTH(f->defaults); i++) f->defaults[i] = is_shader ? FAST_ALL : 0;
  FOR_NODES (m, node, m->header) {
    uint32_t width = node_literal(node, 1);
    if (node->opcode == SpvOpExecutionMode &&
        node_literal(node, 0) == SpvExecutionModeSignedZeroInfNanPreserve && width <= 64)
      f->defaults[width_index(width)] &= ~(uint32_t)FAST_PLAIN_NUMBERS;
  }
  limit_by_defaults(f);
}

static bool is_output(const Module *m, Value pointer) {
  return type_storage_class(m, type_of(m, pointer)) == SpvStorageClassOutput;
}

void permissions_begin(FastMath *f, Module *m) {
  *f = (FastMath){m, .entry_points = idmap_take(m), .precise = idmap_take(m)};
  find_defaults(f);
  // An import may write an Invariant output of another module.
  f->has_invariants = module_facts(m)->has_imports;
  FOR_NODES (m, node, m->globals) {
    if (spv_is_variable(node->opcode) && is_output(m, node->result) &&
        has_trait(m, node->result, TRAIT_INVARIANT))
      f->has_invariants = true;
  }
  if (!f->has_invariants) return;
  FOR_NODES (m, node, m->header) {
    if (node->opcode == SpvOpEntryPoint) idmap_set(f->entry_points, node->args[0].id, true);
  }
  const ReferenceGraph *graph = module_references(m);
  FOR_EACH (const Reference, reference, graph->references)
    idmap_set(f->entry_points, reference->target.id, false);
}

void permissions_end(FastMath *f) {
  idmap_return(f->precise);
  idmap_return(f->entry_points);
}

// ---- Invariant ----

static bool is_store_to_varying_output(Module *m, const Node *node) {
  if (node->opcode != SpvOpStore || !is_output(m, node->args[0])) return false;
  Value root = pointer_root(m, node->args[0]);
  return opcode_of(m, root) == SpvOpVariable && !has_trait(m, root, TRAIT_INVARIANT);
}

static bool reads_outputs(Module *m, const Slice *slice) {
  FOR_EACH (const uint32_t, id, slice->nodes->keys) {
    const Node *node = node_at(m, (NodeId){*id});
    if (node->kind == NODE_OP && op_may(node, OP_READS) &&
        (op_memory(m, node).reads & 1U << SPACE_OUTPUT))
      return true;
  }
  return false;
}

// Any effect but a store to another output may reach an Invariant one, through memory or a call.
static void find_precise(FastMath *f) {
  Slice slice;
  slice_begin(&slice, f->m, f->function);
  FOR_EACH (Node *, effect, slice.effects) {
    if (!is_store_to_varying_output(f->m, *effect)) slice_add(&slice, *effect);
  }
  if (reads_outputs(f->m, &slice))
    FOR_EACH (Node *, effect, slice.effects) slice_add(&slice, *effect);
  FOR_EACH (const uint32_t, id, slice.nodes->keys) idmap_set(f->precise, *id, true);
  slice_end(&slice);
}

bool permissions_enter(FastMath *f, Node *function) {
  f->function = function;
  idmap_clear(f->precise);
  if (!f->has_invariants) return true;
  if (!idmap_get(f->entry_points, function->result.id)) return false;
  find_precise(f);
  return true;
}

// ---- Ops ----

uint32_t fast_flags_of(const FastMath *f, const Node *op) {
  Module *m = f->m;
  uint32_t width = op_is_pure(op) ? float_width(m, type_of(m, op->result)) : 0;
  FloatModes modes = module_facts(m)->float_modes;
  if (!width || ((modes.may_flush | modes.may_round_otherwise) & width) ||
      idmap_get(f->precise, op->self.id) || !type_is_computable(m, type_of(m, op->result)) ||
      value_is_decorated(m, op->result,
                         DECORATION_FENCES | DECORATION_CHANGES_RESULT | DECORATION_UNKNOWN))
    return 0;
  Words mode;
  return value_decoration(m, op->result, SpvDecorationFPFastMathMode, &mode)
             ? flags_from_mode(mode.at[0])
             : f->defaults[width_index(width)];
}

// New ops get the default flags, so an op with its own takes no part. Distributing a product over a
// sum can change where infinities and NaNs come up.
bool may_rearrange(const FastMath *f, const Node *op) {
  const uint32_t needed = FAST_REARRANGE | FAST_PLAIN_NUMBERS;
  return (fast_flags_of(f, op) & needed) == needed &&
         !value_is_decorated(f->m, op->result, DECORATION_PROMISES_OP | DECORATION_PROMISES_VALUE);
}

bool may_absorb(const FastMath *f, const Node *user, const Node *op) {
  return may_rearrange(f, user) && may_rearrange(f, op) &&
         (!value_decoration(f->m, user->result, SpvDecorationRelaxedPrecision, NULL) ||
          value_decoration(f->m, op->result, SpvDecorationRelaxedPrecision, NULL));
}
