// Declares types, constants and other globals, each after those that it uses.
#include "ir/core/constants.h"
#include "ir/core/globals.h"
#include "lift/writer.h"

enum { BEGUN = 1, FORWARD_DECLARED = 2 }; // bits of Writer.progress

static bool mark(Writer *w, Value value, uint32_t bit) {
  uint32_t progress = idmap_get(w->progress, value.id);
  if (value.id) idmap_set(w->progress, value.id, progress | bit);
  return !(progress & bit);
}

// Returns whether the value is a forward pointer, which may be used from here on.
static bool declare_forward(Writer *w, Value value) {
  Module *m = w->m;
  if (!type_is_forward_pointer(m, value)) return false;
  if (mark(w, value, FORWARD_DECLARED))
    write_words(w, &w->globals, SpvOpTypeForwardPointer,
                WORDS(writer_id(w, value), type_storage_class(m, value)));
  return true;
}

static bool must_come_first(Writer *w, const Node *user, Value value) {
  const Node *def = def_of(w->m, value);
  if (!SAME(def->parent, w->m->globals->self) || (idmap_get(w->progress, value.id) & BEGUN))
    return false;
  if (def->flags & NODE_INTERNED) return true;
  return !declare_forward(w, value) && global_must_precede(def, user);
}

static void push_needs(Module *m, DeclarationSteps *steps, const Node *user, Values needs) {
  FOR_EACH (const Value, needed, needs) {
    if (needed->id) PUSH(m, *steps, (DeclarationStep){user, *needed});
  }
}

// Pushes the steps for one declaration, so that they are popped in their order.
static void push_declaration(Module *m, DeclarationSteps *steps, const Node *node) {
  PUSH(m, *steps, (DeclarationStep){node, NO_VALUE});
  uint32_t first = steps->count;
  // The ids in a decoration must stand before its target.
  FOR_ATTRS (m, attr, value_at(m, node->result)->attrs) push_needs(m, steps, node, attr.args);
  push_needs(m, steps, node, VALUES(type_of(m, node->result)));
  push_needs(m, steps, node, node_args(node));
  for (uint32_t last = steps->count - 1; first < last; first++, last--) {
    DeclarationStep step = steps->at[first];
    steps->at[first] = steps->at[last];
    steps->at[last] = step;
  }
}

void write_global(Writer *w, const Node *node) {
  Module *m = w->m;
  if (!mark(w, node->result, BEGUN)) return;
  declare_forward(w, node->result);
  uint32_t outer_steps = w->steps.count; // writing a place or a decoration can start another search
  push_declaration(m, &w->steps, node);
  while (w->steps.count > outer_steps) {
    DeclarationStep step = POP(w->steps);
    if (!step.needed.id) {
      write_node(w, &w->globals, step.user);
    } else if (must_come_first(w, step.user, step.needed)) {
      mark(w, step.needed, BEGUN);
      push_declaration(m, &w->steps, def_of(m, step.needed));
    }
  }
}

// ---- Rules of order beyond operands ----

static void write_operands_of(Writer *w, const Node *user) {
  FOR_EACH (const Value, arg, node_args(user)) {
    if (must_come_first(w, user, *arg)) write_global(w, def_of(w->m, *arg));
  }
}

static bool is_workgroup_matrix(const Module *m, const Node *node) {
  uint64_t scope;
  return (node->opcode == OP_TYPE_COOPERATIVE_MATRIX ||
          node->opcode == SpvOpTypeCooperativeMatrixNV) &&
         const_get_int(m, node_arg(node, 1), &scope) && scope == SpvScopeWorkgroup;
}

static void write_workgroup_sizes(Writer *w) {
  FOR_NODES (w->m, mode, w->m->header) {
    if (mode->opcode == SpvOpExecutionModeId &&
        node_literal(mode, 0) == SpvExecutionModeLocalSizeId)
      write_operands_of(w, mode);
  }
}

// The rest of a long struct or constant follows it in instructions with no result, and nothing may
// come between them.
static void write_operands_of_rest(Writer *w, const Node *start) {
  for (const Node *rest = node_at(w->m, start->next); rest && !rest->result.id;
       rest = node_at(w->m, rest->next))
    write_operands_of(w, rest);
}

void write_distinct_globals(Writer *w) {
  Module *m = w->m;
  bool has_sizes = false;
  FOR_NODES (m, node, m->globals) {
    if (node->flags & NODE_INTERNED) continue;
    // A matrix that is spread over a workgroup depends on the size of that.
    if (!has_sizes && is_workgroup_matrix(m, node)) {
      write_workgroup_sizes(w);
      has_sizes = true;
    }
    if (node->result.id) write_operands_of_rest(w, node);
    write_global(w, node);
  }
  write_place(w, &w->globals, (Attrs){0});
}
