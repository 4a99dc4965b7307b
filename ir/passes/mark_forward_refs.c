// mark-forward-refs: gives each non-semantic instruction the right opcode. That is
// OpExtInstWithForwardRefsKHR if it uses something that is declared later, and OpExtInst otherwise.
// A front end that sorts its debug types as a last step cannot know this when it builds them.
#include "ir/core/attrs.h"
#include "ir/core/builder.h"
#include "ir/passes/manager.h"

static const char extension[] = "SPV_KHR_relaxed_extended_instruction";

// Lifting puts any other declaration before its first use.
static bool refers_forward(const Module *m, const Node *node, const IdMap *seen) {
  FOR_EACH (const Value, arg, node_args(node)) {
    const Node *def = def_of(m, *arg);
    if ((spv_is_ext_inst(def->opcode) || def->kind == NODE_FUNCTION) && !idmap_get(seen, arg->id))
      return true;
  }
  return false;
}

static bool mark_region(Module *m, const Region *region, IdMap *seen, bool *has_any) {
  bool changed = false;
  FOR_NODES (m, node, region) {
    if (spv_is_ext_inst(node->opcode) &&
        spv_is_non_semantic(node_string(def_of(m, node->args[0])))) {
      Inst inst = node_inst(node);
      inst.opcode = refers_forward(m, node, seen) ? OP_EXT_INST_WITH_FORWARD_REFS : SpvOpExtInst;
      *has_any |= inst.opcode != SpvOpExtInst;
      changed |= inst.opcode != node->opcode;
      if (inst.opcode != node->opcode) node_set_inst(m, node, inst);
    }
    idmap_set(seen, node->result.id, true);
  }
  return changed;
}

static bool declare_extension(Module *m) {
  Node *next = node_at(m, m->header->first);
  for (; next && spv_section(next->opcode) <= SECTION_EXTENSIONS; next = node_at(m, next->next)) {
    if (next->opcode == SpvOpExtension && strcmp(node_string(next), extension) == 0) return false;
  }
  Builder b = {m, m->header, .before = next};
  build_op(&b, SpvOpExtension, NO_VALUE, NO_VALUES,
           str_words(m, str_intern(m, extension, strlen(extension))));
  return true;
}

bool pass_mark_forward_refs(PassManager *pm) {
  Module *m = pm->m;
  if (!spv_find_opcode(OP_EXT_INST_WITH_FORWARD_REFS)) return false; // the headers are too old
  IdMap *seen = idmap_take(m);
  bool has_any = false;
  bool changed = mark_region(m, m->globals, seen, &has_any);
  changed |= mark_region(m, m->functions, seen, &has_any);
  idmap_return(seen);
  return (has_any && declare_extension(m)) || changed;
}
