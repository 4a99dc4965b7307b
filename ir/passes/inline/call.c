// Puts a callee's nodes in the place of one call. They go into a scope, whose breaks are the
// returns; with one return at the end, the scope goes again.
#include "ir/core/attrs.h"
#include "ir/core/constants.h"
#include "ir/core/diagnostic.h"
#include "ir/core/globals.h"
#include "ir/core/trail.h"
#include "ir/passes/inline/inline.h"
#include "ir/transform/clone.h"
#include "ir/transform/reshape.h"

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

static Value extend_chain(Splice *s, Value chain) {
  Module *m = s->m;
  if (!idmap_get(s->chains, 0)) idmap_set(s->chains, 0, inlined_at_call(s).id);
  NodeVec links = {0};
  for (; !idmap_get(s->chains, chain.id) && links.count < MAX_NESTING;
       chain = node_arg(LAST(links), outer_link_index(LAST(links))))
    PUSH(m, links, def_of(m, chain));
  Value extended = {idmap_get(s->chains, chain.id)};
  while (links.count) {
    const Node *link = POP(links);
    if (!spv_is_debug_set(link->ext_set) || node_literal(link, 0) != DEBUG_INLINED_AT) continue;
    Inst inst = node_inst(link);
    inst.args.count = MIN(inst.args.count, outer_link_index(link));
    extended = declare_inlined_at(s, inst, extended);
    idmap_set(s->chains, link->result.id, extended.id);
  }
  VEC_FREE(links);
  return extended.id ? extended : (Value){idmap_get(s->chains, 0)};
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
  uint32_t initial = variable->opcode == SpvOpVariable ? 0 : 1;
  Value type = type_pointee(m, type_of(m, variable->result));
  if (initial < variable->arg_count) {
    build_store(&b, variable->result, variable->args[initial]);
    node_truncate_args(variable, initial);
  } else if (s->options.is_in_loop &&
             (type_width(m, type) || type_member_count(m, type) ||
              opcode_of(m, type) == SpvOpTypeBool) &&
             !type_is_handle(m, type)) {
    build_store(&b, variable->result, const_undef(m, type));
  }
  Region *top = first_region(m, s->caller);
  nodes_move(m, variable, node_at(m, variable->next), top, node_at(m, top->first));
  variable->place = (Attrs){0}; // a debug scope may not stand among the variables
}

// A DebugDeclare of a parameter now has the argument, but may only have a variable or parameter.
// A plain value gets a DebugValue instead. Nothing can describe a pointer into a variable.
static void adapt_declare(Module *m, Node *declare) {
  enum { DECLARED_ARG = 2 };
  Value declared = value_resolve(m, node_arg(declare, DECLARED_ARG));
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
    if (spv_is_debug_set(node->ext_set) && node_literal(node, 0) == DEBUG_DECLARE)
      adapt_declare(m, node);
    if (node->kind != NODE_RETURN) continue;
    node->kind = NODE_JUMP;
    node->target = scope->merge;
    returns++;
  }
  return returns;
}

// A pointer to memory that is no resource needs no copy to carry NonUniform, and a call may take
// none.
static void bind_parameter(Builder *b, Value parameter, Value argument) {
  uint32_t storage = type_storage_class(b->m, type_of(b->m, parameter));
  if (storage == SpvStorageClassFunction || storage == SpvStorageClassPrivate ||
      storage == SpvStorageClassWorkgroup)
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
