// Inlines one call. The callee's nodes go into a scope, and each return becomes a break from that
// scope. If the only return is at the end, the scope is dissolved again.
#include "ir/analysis/aliasing.h"
#include "ir/analysis/facts.h"
#include "ir/core/attrs.h"
#include "ir/core/constants.h"
#include "ir/core/diagnostic.h"
#include "ir/core/globals.h"
#include "ir/core/trail.h"
#include "ir/passes/inline/inline.h"
#include "ir/transform/clone.h"
#include "ir/transform/debug_info.h"
#include "ir/transform/reshape.h"

// Each inlining copies the chains of calls in the callee's scopes. So that this stays linear, a
// longer chain forgets the calls in between.
enum { MAX_DEBUG_CHAIN = 32 };

typedef struct {
  Module *m;
  Node *caller, *call;
  InlineOptions options;
  Inst call_scope; // the call's DebugScope, if it has one
  IdMap *places;   // the callee's -> the same, marked as inlined
  IdMap *chains;   // a DebugInlinedAt in the callee, or 0 -> the same, going on to this call
} Splice;

// ---- Debug scopes ----

// DebugInlinedAt has a line, a scope, and last the DebugInlinedAt of that scope, if any. The line
// is an arg in the shader set and a literal in the others.
static Value declare_inlined_at(Splice *s, Inst inst, Value outer) {
  Node *node = global_declare(s->m, inst, type_void(s->m), NO_VALUE, true);
  if (outer.id) node_add_arg(s->m, node, outer);
  return node->result;
}

static uint32_t outer_link_index(const Node *inlined_at) {
  return inlined_at->ext_set == SPV_SET_SHADER_DEBUG ? 3 : 2;
}

static Value inlined_at_call(Splice *s) {
  Module *m = s->m;
  Values scope = s->call_scope.args;
  uint32_t line = place_source_line(m, s->call->place).line;
  Inst inst =
      def_of(m, scope.at[0])->ext_set == SPV_SET_SHADER_DEBUG
          ? (Inst){SpvOpExtInst, VALUES(scope.at[0], const_u32(m, line), scope.at[1]),
                   WORDS(DEBUG_INLINED_AT)}
          : (Inst){SpvOpExtInst, VALUES(scope.at[0], scope.at[1]), WORDS(DEBUG_INLINED_AT, line)};
  return declare_inlined_at(s, inst, scope.count > 2 ? scope.at[2] : NO_VALUE);
}

static Value outer_link(const Node *link) {
  return op_is_debug_number(link, DEBUG_INLINED_AT) ? node_arg(link, outer_link_index(link))
                                                    : NO_VALUE;
}

static Value copy_chain(Splice *s, Value chain) {
  if (!idmap_get(s->chains, chain.id)) {
    const Node *link = def_of(s->m, chain);
    Inst inst = node_inst(link);
    inst.args.count = MIN(inst.args.count, outer_link_index(link));
    Value outer = copy_chain(s, outer_link(link));
    bool is_link = op_is_debug_number(link, DEBUG_INLINED_AT);
    idmap_set(s->chains, chain.id, is_link ? declare_inlined_at(s, inst, outer).id : outer.id);
  }
  return (Value){idmap_get(s->chains, chain.id)};
}

static Value extend_chain(Splice *s, Value chain) {
  if (!idmap_get(s->chains, 0)) idmap_set(s->chains, 0, inlined_at_call(s).id);
  Value rest = chain;
  for (int i = 1; rest.id && i < MAX_DEBUG_CHAIN; i++) rest = outer_link(def_of(s->m, rest));
  return copy_chain(s, rest.id ? NO_VALUE : chain);
}

static Attrs inlined_place(Splice *s, Attrs callee_place) {
  if (!callee_place.id || s->call_scope.args.count < 2) return callee_place;
  if (!idmap_get(s->places, callee_place.id)) {
    Place place = place_split(s->m, callee_place);
    Values scope = place.parts[PLACE_SCOPE].args;
    if (scope.count < 2) return callee_place;
    Value chain = extend_chain(s, scope.count > 2 ? scope.at[2] : NO_VALUE);
    place.parts[PLACE_SCOPE].args = VALUES(scope.at[0], scope.at[1], chain);
    idmap_set(s->places, callee_place.id, place_intern(s->m, &place).id);
  }
  return (Attrs){idmap_get(s->places, callee_place.id)};
}

// ---- The body ----

// A variable starts anew at each call. Without an initial value it is undefined, and saying so in a
// loop spares it a phi.
static void hoist_variable(Splice *s, Node *variable) {
  Module *m = s->m;
  Builder b = builder_before(m, variable);
  Value type = variable_type(m, variable), initial = variable_initializer(variable);
  if (initial.id) {
    build_store(&b, variable->result, initial);
    node_truncate_args(m, variable, variable->arg_count - 1);
  } else if (s->options.is_in_loop && variable->opcode == SpvOpVariable &&
             type_is(m, type, OP_DATA) && !type_is(m, type, OP_OPAQUE) &&
             !type_is_handle(m, type) && type_is_computable(m, type) &&
             !is_declared_volatile(m, variable->result)) {
    build_store(&b, variable->result, const_undef(m, type));
  }
  Region *top = first_region(m, s->caller);
  nodes_move(m, variable, node_at(m, variable->next), top, node_at(m, top->first));
  variable->place = (Attrs){0}; // a debug scope may not stand among the variables
}

// A DebugDeclare of a parameter now has the argument, but may only have a variable or parameter.
// A plain value gets a DebugValue instead. Nothing can describe a pointer into a variable.
static void adapt_declare(Module *m, Node *declare) {
  Value declared = value_resolve(m, node_arg(declare, DEBUG_ARG_VALUE));
  const Region *home = region_at(m, value_at(m, declared)->region);
  if (spv_is_variable(opcode_of(m, declared)) || (home && home->kind == REGION_FUNCTION)) return;
  if (type_is_pointer(m, type_of(m, declared)))
    node_remove(m, declare);
  else if (type_of(m, declared).id && !spv_is_debug_set(def_of(m, declared)->ext_set))
    node_set_inst(m, declare, (Inst){declare->opcode, node_args(declare), WORDS(DEBUG_VALUE)});
}

// Returns how many returns there were.
static uint32_t adapt_nodes(Splice *s, const Node *scope) {
  Module *m = s->m;
  const Region *inside = first_region(m, scope);
  uint32_t returns = 0;
  for (Node *node = node_at(m, inside->first), *next; node; node = next) {
    next = tree_next(m, node, inside);
    node->place = inlined_place(s, node->place);
    if (s->options.keeps_trail)
      node->origin = origin_via_call(m, node->origin, s->call->args[0], s->call);
    if (spv_is_variable(node->opcode)) hoist_variable(s, node);
    if (node->ext_set == SPV_SET_SHADER_DEBUG && node_literal(node, 0) == DEBUG_FUNCTION_DEFINITION)
      node_remove(m, node);
    if (op_is_debug_number(node, DEBUG_DECLARE)) adapt_declare(m, node);
    if (node->kind != NODE_RETURN) continue;
    node_become(m, node, NODE_JUMP, node_inst(node), node_merge(m, scope));
    returns++;
  }
  return returns;
}

// A pointer to memory that is no resource needs no copy to carry NonUniform, and a call may take
// none.
static void bind_parameter(Builder *b, Value parameter, Value argument) {
  uint32_t storage = type_storage_class(b->m, type_of(b->m, parameter));
  if (spv_storage_class(storage)->properties & STORAGE_INTERNAL)
    value_replace(b->m, parameter, argument);
  else
    build_replacement(b, parameter, argument);
}

static void take_body(Module *m, const Node *call, Region *inside, bool consumes) {
  Node *callee = def_of(m, call->args[0]);
  Region *body = first_region(m, callee);
  Builder b = builder_at_end(m, inside);
  Cloner cloner = cloner_begin(m);
  for (uint32_t i = 0; i < body->input_count; i++) {
    Value parameter = body->inputs[i];
    if (!consumes) {
      parameter = value_create(m, type_of(m, parameter));
      value_copy_annotations(m, parameter, body->inputs[i]);
      idmap_set(cloner.values, body->inputs[i].id, parameter.id);
    }
    bind_parameter(&b, parameter, call->args[i + 1]);
  }
  if (consumes) {
    nodes_move(m, node_at(m, body->first), NULL, inside, NULL);
    node_remove(m, callee);
  } else {
    FOR_NODES (m, node, body) clone_node(&cloner, &b, node);
  }
  cloner_end(&cloner);
}

Node *inline_call(Module *m, Node *caller, Node *call, InlineOptions options) {
  Builder b = builder_before(m, call);
  Node *scope = build_scope(&b);
  if (opcode_of(m, type_of(m, call->result)) != SpvOpTypeVoid)
    region_adopt_input(m, node_merge(m, scope), call->result);
  take_body(m, call, first_region(m, scope), options.consumes);
  node_remove(m, call);

  Splice s = {m,
              caller,
              call,
              options,
              place_split(m, call->place).parts[PLACE_SCOPE],
              idmap_take(m),
              idmap_take(m)};
  uint32_t returns = adapt_nodes(&s, scope);
  idmap_return(s.chains);
  idmap_return(s.places);
  if (returns != 1 || region_terminator(m, first_region(m, scope))->kind != NODE_JUMP) return scope;
  const Node *before = node_at(m, scope->prev);
  scope_dissolve(m, scope);
  return node_at(m, before ? before->next : b.region->first);
}
