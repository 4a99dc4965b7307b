// Declares types, constants and other globals, each after those that it uses.
#include "ir/core/types.h"
#include "lift/writer.h"

enum { BEGUN = 1, FORWARD_DECLARED = 2 }; // bits of Writer.progress

typedef struct {
  const Node *node;
  uint32_t next; // 0 for its type, then its args
} DeclarationFrame;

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

// Debug info may refer to what is declared later, and does so in cycles.
static bool must_come_first(Writer *w, const Node *user, Value value) {
  const Node *def = def_of(w->m, value);
  if (!SAME(def->parent, w->m->globals->self) || (idmap_get(w->progress, value.id) & BEGUN))
    return false;
  if (def->flags & NODE_INTERNED) return true;
  return !declare_forward(w, value) && !spv_is_ext_inst(user->opcode);
}

void write_global(Writer *w, const Node *node) {
  Module *m = w->m;
  if (!mark(w, node->result, BEGUN)) return;
  declare_forward(w, node->result);
  // The constants in a decoration must stand before its target.
  FOR_ATTRS (m, attr, value_at(m, node->result)->attrs) {
    FOR_EACH (const Value, arg, attr.args) writer_id(w, *arg);
  }
  VEC(DeclarationFrame) waiting = {0};
  for (DeclarationFrame frame = {node, 0};;) {
    if (frame.next > frame.node->arg_count) {
      write_node(w, &w->globals, frame.node);
      if (!waiting.count) break;
      frame = POP(waiting);
      continue;
    }
    Value used = frame.next ? frame.node->args[frame.next - 1] : type_of(m, frame.node->result);
    frame.next++;
    if (!must_come_first(w, frame.node, used)) continue;
    mark(w, used, BEGUN);
    PUSH(m, waiting, frame);
    frame = (DeclarationFrame){def_of(m, used), 0};
  }
  VEC_FREE(waiting);
}
