#include "ir/verify/hazards.h"

#include "ir/analysis/aliasing.h"
#include "ir/analysis/facts.h"
#include "ir/analysis/references.h"
#include "ir/analysis/uniformity.h"
#include "ir/core/constants.h"
#include "ir/core/diagnostic.h"
#include "ir/core/trail.h"

enum { MAX_LINT_WARNINGS = 100, MAX_CALLS_FOLLOWED = 33 };

typedef struct {
  Module *m;
  const Speller *speller;
  const Uniformity *uniformity;
  IdMap *first_call; // function -> the node of a call on a shortest way from an entry point
  uint32_t warnings;
} Linter;

// ---- What an op needs ----

// The level up to which control flow may diverge around an op.
static UniformityLevel tolerated_level(Module *m, const Node *op) {
  // The interpolation functions are the only extended instructions with that property. Drivers may
  // use derivatives for them, but their results are defined anywhere.
  if (op_is(op, OP_DERIVATIVE) && !op->ext_set) return UNIFORM_IN_QUAD;
  uint64_t scope = 0;
  if (!op_is(op, OP_BARRIER) || !const_get_int(m, node_arg(op, 0), &scope)) return DIVERGENT;
  if (scope == SpvScopeWorkgroup) return UNIFORM_IN_WORKGROUP;
  // In a shader, a subgroup's barrier waits only for those that are active.
  bool waits_for_all = scope == SpvScopeSubgroup && module_has_capability(m, SpvCapabilityKernel);
  return waits_for_all ? UNIFORM_IN_SUBGROUP : DIVERGENT;
}

static const char *describe_need(const Node *op, UniformityLevel tolerated) {
  if (tolerated == UNIFORM_IN_WORKGROUP) return "a barrier that only some of a workgroup may reach";
  if (tolerated == UNIFORM_IN_SUBGROUP) return "a barrier that only some of a subgroup may reach";
  return strstr(node_entry(op)->name, "ImplicitLod")
             ? "an implicit-LOD sample that only some of a quad may reach"
             : "a derivative that only some of a quad may reach";
}

// ---- Messages ----

static const char *describe_place(Module *m, const Node *node) {
  SourceLine source = place_source_line(m, node->place);
  uint32_t origin = origin_in_input(m, node->origin);
  if (source.line) return format_text(m, " at %s:%u", source.file, source.line);
  return origin ? format_text(m, " at %s %u", m->input.is_text ? "line" : "word", origin) : "";
}

static const char *name_of_node(const Module *m, const Node *node) {
  if (node->opcode == SpvOpFunctionCall) return "call";
  if (node->opcode) return node_entry(node) ? node_entry(node)->name : "instruction";
  if (node_is_jump(node))
    return jump_target(m, node)->kind == REGION_CONTINUING ? "continue" : "break";
  return node->kind == NODE_IF ? "if" : node->kind == NODE_SWITCH ? "switch" : "return";
}

static const char *describe_node(Module *m, const Node *node) {
  return format_text(m, "the %s%s%s", node->kind == NODE_JUMP_IF ? "conditional " : "",
                     name_of_node(m, node), describe_place(m, node));
}

// Null if nothing tells it from others. Without names, an input is still known by its decoration.
static const char *name_of_variable(Module *m, Value variable) {
  Words words;
  if (*str_text(m, value_at(m, variable)->name)) return describe_value(m, variable);
  if (value_decoration(m, variable, SpvDecorationLocation, &words))
    return format_text(m, "Location %u", words.at[0]);
  if (!value_decoration(m, variable, SpvDecorationBuiltIn, &words)) return NULL;
  const SpvEntry *built_in = spv_find_number(&spv_kind_BuiltIn.enumerants, words.at[0]);
  return built_in ? built_in->name : NULL;
}

static const char *describe_source(Module *m, const Node *source) {
  Value variable = source->opcode == SpvOpLoad ? pointer_root(m, source->args[0]) : NO_VALUE;
  const char *name = name_of_variable(m, variable);
  if (!name) return describe_node(m, source);
  return format_text(m, "%s, loaded%s", name, describe_place(m, source));
}

static const char *describe_cause(const Linter *l, Divergence cause) {
  Module *m = l->m;
  const Node *branch = node_at(m, cause.branch), *exit = node_at(m, cause.exit);
  const char *leaving =
      exit ? format_text(m, ", where some leave by %s", describe_node(m, exit)) : "";
  bool is_kill = exit && (exit->opcode == SpvOpKill || exit->opcode == SpvOpTerminateInvocation);
  return format_text(m, "\n  they diverge at %s%s%s\n  which depends on %s%s",
                     describe_node(m, branch), leaving, quote_node(m, l->speller, branch),
                     describe_source(m, node_at(m, cause.source)),
                     is_kill ? "\n  DemoteToHelperInvocation would keep the quad whole" : "");
}

// The op's spot, with the calls that lead to it: those that diverge, as far as there are any.
static Spot spot_with_calls(const Linter *l, const Node *op) {
  Module *m = l->m;
  Spot spot = node_spot(op);
  const Node *node = op;
  for (int depth = 0; node && depth < MAX_CALLS_FOLLOWED; depth++) {
    Value function = uniformity_function_of(l->uniformity, node)->result;
    const Node *call = node_at(m, control_divergence(l->uniformity, node).call);
    if (!call || call->opcode != SpvOpFunctionCall)
      call = node_at(m, (NodeId){idmap_get(l->first_call, function.id)});
    spot.origin = origin_via_call(m, spot.origin, function, call);
    node = call;
  }
  return spot;
}

// ---- The walk ----

static void lint_op(Linter *l, const Node *op) {
  UniformityLevel tolerated = tolerated_level(l->m, op);
  Divergence control = control_divergence(l->uniformity, op);
  if (control.level <= tolerated || control.level == UNIFORMITY_UNKNOWN) return;
  if (++l->warnings > MAX_LINT_WARNINGS) return;
  report(l->m, SPVT_WARNING, spot_with_calls(l, op), "%s%s%s", describe_need(op, tolerated),
         quote_node(l->m, l->speller, op), describe_cause(l, control));
}

// The functions that an entry point or another module can reach.
static IdMap *find_reached(Linter *l) {
  Module *m = l->m;
  const ReferenceGraph *graph = module_references(m);
  IdMap *reached = idmap_take(m);
  FOR_NODES (m, node, m->header) {
    if (node->opcode == SpvOpEntryPoint) idmap_set(reached, node->args[0].id, node->args[0].id);
  }
  FOR_FUNCTIONS (m, function) {
    if (value_decoration(m, function->result, SpvDecorationLinkageAttributes, NULL))
      idmap_set(reached, function->result.id, function->result.id);
  }
  references_follow(graph, reached);
  FOR_EACH (const uint32_t, caller, reached->keys) {
    FOR_EACH (const Reference, reference, references_of(graph, (Value){*caller})) {
      if (idmap_get(reached, reference->target.id) == *caller && reference->target.id != *caller &&
          reference->user->opcode == SpvOpFunctionCall)
        idmap_set(l->first_call, reference->target.id, reference->user->self.id);
    }
  }
  return reached;
}

void module_lint(Module *m, const Speller *speller) {
  Uniformity *uniformity = uniformity_analyze(m);
  Linter l = {m, speller, uniformity, .first_call = idmap_take(m)};
  IdMap *reached = find_reached(&l);
  FOR_FUNCTIONS (m, function) {
    if (!idmap_get(reached, function->result.id)) continue;
    const Region *body = first_region(m, function);
    FOR_TREE (m, node, body) {
      if (node->kind == NODE_OP) lint_op(&l, node);
    }
  }
  if (l.warnings > MAX_LINT_WARNINGS)
    report(m, SPVT_WARNING, (Spot){0}, "%u more such places are not shown",
           l.warnings - MAX_LINT_WARNINGS);
  idmap_return(reached);
  idmap_return(l.first_call);
  uniformity_free(uniformity);
}
