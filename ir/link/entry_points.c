// Checks each entry point after linking. It now reaches code and variables from other inputs, so it
// can break a rule although every input was valid. For example, two inputs may each declare a
// variable for the same built-in or location. Such variables are merged where that is possible.
#include "ir/analysis/references.h"
#include "ir/core/attrs.h"
#include "ir/core/builder.h"
#include "ir/core/types.h"
#include "ir/link/linker.h"

// Bits of EntryChecker.modes.
enum { HAS_FAST_MATH_DEFAULT = 1, REPLACES_DEPTH = 2 };

typedef struct {
  Linker *l;
  Module *m;
  IdMap *modes;        // of each entry point's function
  IdMap *old_float_op; // a function -> its first op with an older float control, or else itself
  IdMap *holders;      // a slot -> the variable that has it in this entry point
  const Node *entry_point;
  bool has_merged;
} EntryChecker;

static const char *entry_point_name(const EntryChecker *c) {
  return (const char *)(node_literals(c->entry_point).at + 1);
}

static bool are_of_one_input(const EntryChecker *c, const Node *a, const Node *b) {
  return idmap_get(c->l->input_of, a->self.id) == idmap_get(c->l->input_of, b->self.id);
}

// ---- Slots: what only one variable of an entry point may be ----

typedef enum { SLOT_STORAGE_CLASS, SLOT_BUILT_IN, SLOT_BUILT_IN_BLOCK, SLOT_LOCATION } SlotKind;

typedef struct {
  uint32_t kind, storage_class, number, component, index, is_patch;
} Slot;

static const char *enumerant_name(const SpvKind *kind, uint32_t number) {
  const SpvEntry *entry = spv_find_number(&kind->enumerants, number);
  return entry ? entry->name : "unknown";
}

static const char *describe_slot(Module *m, Slot slot) {
  const char *storage = enumerant_name(&spv_kind_StorageClass, slot.storage_class);
  switch (slot.kind) {
  case SLOT_BUILT_IN:
    return format_text(m, "the built-in %s", enumerant_name(&spv_kind_BuiltIn, slot.number));
  case SLOT_BUILT_IN_BLOCK: return format_text(m, "its block of %s built-ins", storage);
  case SLOT_LOCATION: return format_text(m, "%s location %u", storage, slot.number);
  default: return format_text(m, "its %s variable", storage);
  }
}

// Two variables that want one slot become one variable, if only the names in their types differ.
static void claim(EntryChecker *c, Node *variable, Slot slot) {
  Module *m = c->m;
  uint32_t words[sizeof slot / sizeof(uint32_t)];
  memcpy(words, &slot, sizeof slot);
  uint32_t key = words_intern(m, (Words){words, LENGTH(words)});
  Node *holder = def_of(m, value_resolve(m, (Value){idmap_get(c->holders, key)}));
  if (value_at(m, variable->result)->replacement.id) return;
  if (!holder->opcode) {
    idmap_set(c->holders, key, variable->result.id);
  } else if (are_of_one_input(c, holder, variable)) {
    return;
  } else if (variables_unify(m, holder, variable)) {
    c->has_merged = true;
  } else {
    link_error(
        c->l, variable,
        "the entry point '%s' would get %s from both %s and %s, which declare it differently",
        entry_point_name(c), describe_slot(m, slot), file_of(c->l, holder),
        file_of(c->l, variable));
  }
}

static uint32_t decoration_number(const Module *m, Value value, uint32_t decoration) {
  Words parameters = NO_WORDS;
  value_decoration(m, value, decoration, &parameters);
  return parameters.count ? parameters.at[0] : 0;
}

// A stage that has several vertices has an array of such blocks.
static void claim_member_built_ins(EntryChecker *c, Node *variable, uint32_t storage) {
  Module *m = c->m;
  Value type = value_resolve(m, variable_type(m, variable));
  if (opcode_of(m, type) == SpvOpTypeArray) type = value_resolve(m, type_member(m, type, 0));
  uint32_t errors = c->l->errors;
  bool is_first = true;
  FOR_ATTRS (m, attr, value_at(m, type)->attrs) {
    if (attr.opcode != SpvOpMemberDecorate || attr.literals.at[1] != SpvDecorationBuiltIn) continue;
    if (is_first) claim(c, variable, (Slot){.kind = SLOT_BUILT_IN_BLOCK, .storage_class = storage});
    is_first = false;
    if (c->l->errors > errors) return;
    claim(c, variable,
          (Slot){.kind = SLOT_BUILT_IN, .storage_class = storage, .number = attr.literals.at[2]});
  }
}

static void claim_stage_slots(EntryChecker *c, Node *variable, uint32_t storage) {
  Module *m = c->m;
  Value value = variable->result;
  if (value_decoration(m, value, SpvDecorationBuiltIn, NULL))
    claim(c, variable,
          (Slot){.kind = SLOT_BUILT_IN,
                 .storage_class = storage,
                 .number = decoration_number(m, value, SpvDecorationBuiltIn)});
  else if (value_decoration(m, value, SpvDecorationLocation, NULL))
    claim(c, variable,
          (Slot){SLOT_LOCATION, storage, decoration_number(m, value, SpvDecorationLocation),
                 decoration_number(m, value, SpvDecorationComponent),
                 decoration_number(m, value, SpvDecorationIndex),
                 value_decoration(m, value, SpvDecorationPatch, NULL)});
  else
    claim_member_built_ins(c, variable, storage);
}

static void claim_slots(EntryChecker *c, Node *variable) {
  // An unknown decoration may tell two apart, as a bank does push constants. So does
  // the name under which a kernel imports a built-in.
  if (value_is_decorated(c->m, variable->result, DECORATION_UNKNOWN) ||
      value_decoration(c->m, variable->result, SpvDecorationLinkageAttributes, NULL))
    return;
  uint32_t storage = node_literal(variable, 0);
  switch (storage) {
  case SpvStorageClassInput:
  case SpvStorageClassOutput: claim_stage_slots(c, variable, storage); break;
  case SpvStorageClassPushConstant:
  case SpvStorageClassShaderRecordBufferKHR:
  case SpvStorageClassIncomingRayPayloadKHR:
  case SpvStorageClassIncomingCallableDataKHR:
  case SpvStorageClassHitAttributeKHR:
  case STORAGE_CLASS_TASK_PAYLOAD:
    claim(c, variable, (Slot){.kind = SLOT_STORAGE_CLASS, .storage_class = storage});
    break;
  default: break;
  }
}

// ---- Workgroup memory ----

static bool is_block(const Module *m, const Node *variable) {
  return value_decoration(m, variable_type(m, variable), SpvDecorationBlock, NULL);
}

static bool is_aliased_block(const Module *m, const Node *variable) {
  return is_block(m, variable) && value_is_decorated(m, variable->result, DECORATION_ALIASED);
}

// A block lays out all of the workgroup's memory, so any other variable must be a view of the same.
static void check_workgroup_pair(EntryChecker *c, const Node *first, const Node *other) {
  const Module *m = c->m;
  if (are_of_one_input(c, first, other) || (!is_block(m, first) && !is_block(m, other)) ||
      (is_aliased_block(m, first) && is_aliased_block(m, other)))
    return;
  link_error(c->l, other,
             "the entry point '%s' would use Workgroup variables of both %s and %s; since one is a "
             "Block, all must be Aliased blocks",
             entry_point_name(c), file_of(c->l, first), file_of(c->l, other));
}

// ---- Execution modes ----

static bool has_old_float_control(const Module *m, Value value) {
  return value_decoration(m, value, SpvDecorationNoContraction, NULL) ||
         (decoration_number(m, value, SpvDecorationFPFastMathMode) & SpvFPFastMathModeFastMask);
}

static const Node *find_old_float_op(const Module *m, const Node *function) {
  const Region *body = first_region(m, function);
  FOR_TREE (m, node, body) {
    if (has_old_float_control(m, node->result)) return node;
  }
  return function;
}

// FPFastMathDefault replaces NoContraction and the flag Fast, and may not meet them.
static void check_float_controls(EntryChecker *c, const Node *function) {
  Module *m = c->m;
  if (!idmap_get(c->old_float_op, function->self.id))
    idmap_set(c->old_float_op, function->self.id, find_old_float_op(m, function)->self.id);
  const Node *op = node_at(m, (NodeId){idmap_get(c->old_float_op, function->self.id)});
  if (op == function) return;
  bool is_fence = value_decoration(m, op->result, SpvDecorationNoContraction, NULL);
  link_error(c->l, op,
             "the entry point '%s' of %s has FPFastMathDefault, so it cannot call code with %s, "
             "which %s has",
             entry_point_name(c), file_of(c->l, c->entry_point),
             is_fence ? "NoContraction" : "FPFastMathMode Fast", file_of(c->l, function));
}

// A shader that writes the depth must say so, and cannot know that a library does.
static void declare_depth(EntryChecker *c, const Node *variable) {
  Module *m = c->m;
  Value function = c->entry_point->args[0];
  uint32_t modes = idmap_get(c->modes, function.id);
  if (node_literal(c->entry_point, 0) != SpvExecutionModelFragment || (modes & REPLACES_DEPTH) ||
      are_of_one_input(c, c->entry_point, variable) ||
      decoration_number(m, variable->result, SpvDecorationBuiltIn) != SpvBuiltInFragDepth)
    return;
  Builder b = builder_at_end(m, m->header);
  build_op(&b, SpvOpExecutionMode, NO_VALUE, VALUES(function),
           WORDS(SpvExecutionModeDepthReplacing));
  idmap_set(c->modes, function.id, modes | REPLACES_DEPTH);
}

static void note_modes(EntryChecker *c) {
  FOR_NODES (c->m, node, c->m->header) {
    if (spv_section(node->opcode) != SECTION_MODES) continue;
    uint32_t mode = node_literal(node, 0), bits = idmap_get(c->modes, node->args[0].id);
    if (mode == MODE_FP_FAST_MATH_DEFAULT) bits |= HAS_FAST_MATH_DEFAULT;
    if (mode == SpvExecutionModeDepthReplacing) bits |= REPLACES_DEPTH;
    idmap_set(c->modes, node->args[0].id, bits);
  }
}

// ---- Each entry point ----

static void check_entry_point(EntryChecker *c, const ReferenceGraph *graph) {
  Module *m = c->m;
  IdMap *reached = idmap_take(m);
  FOR_EACH (const Value, arg, node_args(c->entry_point)) idmap_set(reached, arg->id, arg->id);
  references_follow(graph, reached);
  bool has_default = idmap_get(c->modes, c->entry_point->args[0].id) & HAS_FAST_MATH_DEFAULT;
  const Node *first_shared = NULL;
  idmap_clear(c->holders);
  FOR_EACH (const uint32_t, id, reached->keys) {
    Node *def = def_of(m, value_resolve(m, (Value){*id}));
    if (def->kind == NODE_FUNCTION && has_default) check_float_controls(c, def);
    if (!spv_is_variable(def->opcode)) continue;
    declare_depth(c, def);
    claim_slots(c, def);
    if (node_literal(def, 0) != SpvStorageClassWorkgroup) continue;
    if (first_shared) check_workgroup_pair(c, first_shared, def);
    if (!first_shared) first_shared = def;
  }
  idmap_return(reached);
}

bool link_settle_entry_points(Linker *l) {
  Module *m = l->m;
  EntryChecker c = {l, m, .modes = idmap_take(m), .old_float_op = idmap_take(m),
                    .holders = idmap_take(m)};
  note_modes(&c);
  const ReferenceGraph *graph = module_references(m);
  FOR_NODES (m, node, m->header) {
    c.entry_point = node;
    if (node->opcode == SpvOpEntryPoint) check_entry_point(&c, graph);
  }
  idmap_return(c.holders);
  idmap_return(c.old_float_op);
  idmap_return(c.modes);
  return c.has_merged;
}
