// Sorts declarations into a valid order, so that other code can add them wherever it is convenient.
#include "ir/core/edit.h"
#include "ir/core/globals.h"
#include "ir/core/types.h"

static void sort_header(Module *m) {
  NodeVec nodes = {0};
  for (SpvSection section = 0; section <= SECTION_NONE; section++) {
    FOR_NODES (m, node, m->header) {
      if (spv_section(node->opcode) == section) PUSH(m, nodes, node);
    }
  }
  FOR_EACH (Node *, node, nodes) {
    node_unlink(m, *node);
    node_insert(m, m->header, NULL, *node);
  }
  VEC_FREE(nodes);
}

typedef struct {
  Node *node;
  uint32_t next; // 0 for its type, then its args
} HoistFrame;

// A depth-first search from `user`, which moves each global that it finds to just before it.
static void hoist_uses(Module *m, IdMap *seen, Node *user) {
  VEC(HoistFrame) waiting = {0};
  for (HoistFrame frame = {user, 0};;) {
    if (frame.next > frame.node->arg_count) {
      if (!waiting.count) break;
      node_unlink(m, frame.node);
      node_insert(m, m->globals, user, frame.node);
      frame = POP(waiting);
      continue;
    }
    Value used = frame.next ? frame.node->args[frame.next - 1] : type_of(m, frame.node->result);
    frame.next++;
    Node *def = def_of(m, used);
    if (!SAME(def->parent, m->globals->self) || idmap_get(seen, def->self.id) ||
        !global_must_precede(def, frame.node) || type_is_forward_pointer(m, used))
      continue;
    idmap_set(seen, def->self.id, true);
    PUSH(m, waiting, frame);
    frame = (HoistFrame){def, 0};
  }
  VEC_FREE(waiting);
}

void module_sort_declarations(Module *m) {
  sort_header(m);
  IdMap *seen = idmap_take(m);
  FOR_NODES (m, node, m->globals) {
    idmap_set(seen, node->self.id, true);
    hoist_uses(m, seen, node);
  }
  idmap_return(seen);
}
