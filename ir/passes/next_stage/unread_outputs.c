// Removes the stores to outputs that nothing reads, and the code that computes the stored values.
//
// Each input that the next stage declares must have a matching output, even if it is never read. So
// an output's declaration is removed only if the next stage declares no input for it.
#include "ir/analysis/aliasing.h"
#include "ir/analysis/facts.h"
#include "ir/analysis/type_questions.h"
#include "ir/core/builder.h"
#include "ir/core/constants.h"
#include "ir/core/diagnostic.h"
#include "ir/passes/next_stage/next_stage.h"

enum { MAX_BLANKING_STEPS = 64 }; // for each store

typedef struct {
  PassManager *pm;
  Module *m;
  const StagePair *pair;
  Traffic outputs;
  bool has_feedback;
  SlotSet wanted;    // what the next stage reads, and what this one reads back
  IdMap *is_pinned;  // by variable: it stays as it is
  IdMap *stand_ins;  // an output -> the Private variable that takes its place in the code
  IdMap *changed;    // functions
  IdMap *use_counts; // by value, as they were at the start
  uint32_t steps;
} OutputTrimmer;

static void warn_of_missing_outputs(const OutputTrimmer *t) {
  const SlotSet *read = &t->pair->demand.read, *declared = &t->outputs.declared;
  if (declared->has_all || (t->pair->followers & (t->pair->followers - 1))) return;
  for (uint32_t i = 0; i < TRACKED_LOCATIONS; i++) {
    for (int patch = 0; patch < 2; patch++) {
      if (!read->components[patch][i] || declared->components[patch][i]) continue;
      report(t->m, SPVT_WARNING, (Spot){0},
             "the next stage reads Location %u, but this one has no output there", i);
      return;
    }
  }
}

// ---- Outputs that stay as they are ----

static bool has_mode(const Module *m, uint32_t mode) {
  FOR_NODES (m, node, m->header) {
    if (spv_section(node->opcode) == SECTION_MODES && node_literal(node, 0) == mode) return true;
  }
  return false;
}

// Transform feedback captures what has an Offset.
static bool is_captured(const OutputTrimmer *t, Value variable) {
  const Module *m = t->m;
  if (!t->has_feedback) return false;
  Value type = variable_type(m, def_of(m, variable));
  while (is_array_type(m, type)) type = without_array(m, type);
  return value_decoration(m, variable, SpvDecorationOffset, NULL) ||
         any_member_has(m, type, SpvDecorationOffset);
}

static void pin_outputs(OutputTrimmer *t) {
  IdMap *of_other_stages = reached_by_stages(t->m, ~t->pair->stage);
  FOR_EACH (const Value, variable, t->outputs.variables) {
    if (idmap_get(of_other_stages, variable->id) ||
        idmap_get(t->outputs.is_escaped, variable->id) || is_captured(t, *variable))
      idmap_set(t->is_pinned, variable->id, true);
  }
  idmap_return(of_other_stages);
  FOR_EACH (const StageAccess, access, t->outputs.accesses) {
    if (!pass_may_optimize(t->pm, access->function))
      idmap_set(t->is_pinned, access->variable.id, true);
  }
}

// ---- Outputs that only this stage reads ----

// Structs and decorated types may say what no Private variable can have.
static bool suits_private(Module *m, Value type) {
  for (; is_array_type(m, type); type = without_array(m, type)) {
    if (value_at(m, type)->attrs.id) return false;
  }
  return opcode_of(m, type) != SpvOpTypeStruct && type_is_computable(m, type);
}

static bool needs_stand_in(const OutputTrimmer *t, Value variable) {
  // The invocations of a patch or a mesh see each other's outputs.
  return !(t->pair->stage & (STAGE_TESC | STAGE_MESH)) &&
         idmap_get(t->outputs.is_read, variable.id) && !idmap_get(t->is_pinned, variable.id) &&
         !span_meets(&t->outputs, span_of(&t->outputs, variable), &t->pair->demand.read) &&
         suits_private(t->m, variable_type(t->m, def_of(t->m, variable)));
}

static Value private_pointer(Module *m, Value pointer) {
  return type_pointer(m, SpvStorageClassPrivate, type_pointee(m, type_of(m, pointer)));
}

static void declare_stand_in(OutputTrimmer *t, Value output) {
  Module *m = t->m;
  Value type = private_pointer(m, output);
  Builder b = builder_at_end(m, m->globals);
  Value variable = build_op(&b, SpvOpVariable, type, node_args(def_of(m, output)),
                            WORDS(SpvStorageClassPrivate));
  value_at(m, variable)->name = value_at(m, output)->name;
  idmap_set(t->stand_ins, output.id, variable.id);
}

static void list_stand_ins(const OutputTrimmer *t, Node *entry_point) {
  for (uint32_t i = 1, count = entry_point->arg_count; i < count; i++) {
    Value stand_in = {idmap_get(t->stand_ins, entry_point->args[i].id)};
    if (stand_in.id) node_add_arg(t->m, entry_point, stand_in);
  }
}

static void declare_stand_ins(OutputTrimmer *t) {
  Module *m = t->m;
  ValueVec outputs = {0};
  FOR_EACH (const Value, variable, t->outputs.variables) {
    if (needs_stand_in(t, *variable)) PUSH(m, outputs, *variable);
  }
  FOR_EACH (const Value, output, outputs) declare_stand_in(t, *output);
  VEC_FREE(outputs);
  FOR_NODES (m, node, m->header) {
    if (node->opcode == SpvOpEntryPoint && m->version >= SPIRV_1_4) list_stand_ins(t, node);
  }
}

static void use_stand_in(const OutputTrimmer *t, const StageAccess *access) {
  Module *m = t->m;
  Node *node = access->node;
  for (uint32_t i = 0; i < node->arg_count; i++) {
    if (SAME(node->args[i], access->variable))
      node_set_arg(m, node, i, (Value){idmap_get(t->stand_ins, access->variable.id)});
  }
  if (is_access_chain(node)) value_set_type(m, node->result, private_pointer(m, node->result));
}

// ---- Stores of which only a part is read ----
//
// The other parts become zeros, where that cuts off the code that computes them.

static void count_uses(OutputTrimmer *t) {
  FOR_FUNCTIONS (t->m, function) {
    FOR_TREE (t->m, node, first_region(t->m, function)) {
      if (op_is_debug(node)) continue;
      FOR_EACH (const Value, arg, node_args(node))
        idmap_set(t->use_counts, arg->id, idmap_get(t->use_counts, arg->id) + 1);
    }
  }
}

static bool is_wanted(const OutputTrimmer *t, StageSpan span) {
  return span_meets(&t->outputs, span, &t->wanted);
}

static Value blank_unread(OutputTrimmer *t, Builder *b, Value value, StageSpan span);

// One operand of a vector's construction may give several lanes.
static Value blank_lanes(OutputTrimmer *t, Value operand, StageSpan vector, uint32_t *lane) {
  Value type = type_of(t->m, operand);
  bool is_read = is_constant(t->m, operand);
  for (uint32_t end = *lane + lane_count(t->m, type); *lane < end; ++*lane)
    is_read |= is_wanted(t, span_member(&t->outputs, vector, *lane));
  return is_read ? operand : const_null(t->m, type);
}

static Value blank_construction(OutputTrimmer *t, Builder *b, const Node *op, StageSpan span) {
  Module *m = t->m;
  Value type = type_of(m, op->result), result = op->result;
  ValueVec members = {0};
  for (uint32_t i = 0, lane = 0; i < op->arg_count; i++) {
    Value member = opcode_of(m, type) == SpvOpTypeVector
                       ? blank_lanes(t, op->args[i], span, &lane)
                       : blank_unread(t, b, op->args[i], span_member(&t->outputs, span, i));
    PUSH(m, members, member);
  }
  if (!values_equal(VALUES_OF(members), node_args(op)))
    result = build_op(b, SpvOpCompositeConstruct, type, VALUES_OF(members), NO_WORDS);
  VEC_FREE(members);
  return result;
}

static Value blank_insertion(OutputTrimmer *t, Builder *b, const Node *op, StageSpan span) {
  StageSpan part = span;
  FOR_EACH (const uint32_t, index, node_literals(op)) part = span_member(&t->outputs, part, *index);
  Value member = blank_unread(t, b, op->args[0], part);
  Value rest = blank_unread(t, b, op->args[1], span);
  if (values_equal(VALUES(member, rest), node_args(op))) return op->result;
  return build_op(b, op->opcode, type_of(t->m, op->result), VALUES(member, rest),
                  node_literals(op));
}

static bool is_local_aggregate(Module *m, const Node *load) {
  return load->opcode == SpvOpLoad && pointer_space(m, load->args[0]) == SPACE_FUNCTION &&
         opcode_of(m, type_of(m, load->result)) != SpvOpTypeVector;
}

// The members' code shows only once the variable has become values. Then these insertions fold.
static Value blank_members(OutputTrimmer *t, Builder *b, Value value, StageSpan span) {
  Module *m = t->m;
  Value type = type_of(m, value);
  for (uint32_t i = 0; i < type_member_count(m, type) && t->steps; i++, t->steps--) {
    if (is_wanted(t, span_member(&t->outputs, span, i))) continue;
    Value zero = const_null(m, type_member(m, type, i));
    value = build_op(b, SpvOpCompositeInsert, type, VALUES(zero, value), WORDS(i));
  }
  return value;
}

static Value blank_unread(OutputTrimmer *t, Builder *b, Value value, StageSpan span) {
  Module *m = t->m;
  const Node *def = def_of(m, value);
  if (!t->steps || node_is_global(def)) return value;
  t->steps--;
  if (!is_wanted(t, span)) return const_null(m, type_of(m, value));
  if (idmap_get(t->use_counts, value.id) > 1) return value; // all of it is computed anyway
  if (span.is_vague || !type_member_count(m, type_of(m, value))) return value;
  if (def->opcode == SpvOpCompositeConstruct) return blank_construction(t, b, def, span);
  if (def->opcode == SpvOpCompositeInsert) return blank_insertion(t, b, def, span);
  return is_local_aggregate(m, def) ? blank_members(t, b, value, span) : value;
}

static bool blank_store(OutputTrimmer *t, Node *store, StageSpan span) {
  Value stored = store->args[1], type = type_of(t->m, stored);
  // A buffer address has no null constant.
  if (!type_is_computable(t->m, type) ||
      module_facts(t->m)->addressing != SpvAddressingModelLogical)
    return false;
  Builder b = builder_before(t->m, store);
  t->steps = MAX_BLANKING_STEPS;
  Value blanked = blank_unread(t, &b, stored, span);
  node_set_arg(t->m, store, 1, blanked);
  return !SAME(blanked, stored);
}

// ---- The whole ----

static bool trim_access(OutputTrimmer *t, const StageAccess *access) {
  Node *op = access->node;
  if (idmap_get(t->is_pinned, access->variable.id)) return false;
  if (idmap_get(t->stand_ins, access->variable.id)) {
    use_stand_in(t, access);
    return true;
  }
  if (!access->is_write || op_may(op, OP_READS_SHARED)) return false;
  StageSpan span = span_of(&t->outputs, op->args[0]);
  if (is_wanted(t, span)) return op->opcode == SpvOpStore && blank_store(t, op, span);
  node_remove(t->m, op);
  return true;
}

// An output with XfbStride sets the stride of its buffer, even if it is not captured.
static bool remove_declarations(const OutputTrimmer *t) {
  IdMap *expendable = idmap_take(t->m);
  FOR_EACH (const Value, variable, t->outputs.variables) {
    StageSpan span = span_of(&t->outputs, *variable);
    if (!idmap_get(t->is_pinned, variable->id) &&
        !span_meets(&t->outputs, span, &t->pair->demand.declared) &&
        !(t->has_feedback && has_trait(t->m, *variable, TRAIT_WORKS_UNUSED)))
      idmap_set(expendable, variable->id, true);
  }
  bool changed = module_remove_dead_globals(t->m, expendable);
  idmap_return(expendable);
  return changed;
}

bool module_remove_unread_outputs(PassManager *pm, const StagePair *pair) {
  Module *m = pm->m;
  if (pair->stage == STAGE_TASK) return false; // it writes a payload, which has no locations
  OutputTrimmer t = {pm,
                     m,
                     pair,
                     traffic_survey(m, pair->stage, SpvStorageClassOutput),
                     has_mode(m, SpvExecutionModeXfb),
                     pair->demand.read,
                     .is_pinned = idmap_take(m),
                     .stand_ins = idmap_take(m),
                     .changed = idmap_take(m),
                     .use_counts = idmap_take(m)};
  warn_of_missing_outputs(&t);
  slots_unite(&t.wanted, &t.outputs.read);
  count_uses(&t);
  pin_outputs(&t);
  declare_stand_ins(&t);
  FOR_EACH (const StageAccess, access, t.outputs.accesses) {
    if (trim_access(&t, access)) idmap_set(t.changed, access->function->self.id, true);
  }
  bool changed = t.changed->keys.count != 0;
  pass_run_on(pm, pass_dead_code, t.changed, NULL);
  changed |= remove_declarations(&t);
  IdMap *maps[] = {t.use_counts, t.changed, t.stand_ins, t.is_pinned};
  for (size_t i = 0; i < LENGTH(maps); i++) idmap_return(maps[i]);
  traffic_free(&t.outputs);
  return changed;
}
