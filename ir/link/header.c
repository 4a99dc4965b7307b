// Merges the headers of the inputs. A setting such as the memory model applies to a whole module,
// so it must suit all inputs at once.
#include "ir/core/attrs.h"
#include "ir/core/constants.h"
#include "ir/core/edit.h"
#include "ir/link/linker.h"

// Logical code is also valid where there are buffer addresses.
static void merge_memory_model(Linker *l, Node *first, const Node *other) {
  uint32_t a = node_literal(first, 0), b = node_literal(other, 0);
  bool widens = MIN(a, b) == SpvAddressingModelLogical &&
                MAX(a, b) == SpvAddressingModelPhysicalStorageBuffer64;
  bool same_memory = node_literal(first, 1) == node_literal(other, 1);
  if (!same_memory || (a != b && !widens))
    link_error(l, other, "%s and %s have different %s models", file_of(l, first), file_of(l, other),
               same_memory ? "addressing" : "memory");
  node_set_inst(l->m, first,
                (Inst){SpvOpMemoryModel, NO_VALUES, WORDS(MAX(a, b), node_literal(first, 1))});
}

// Equal keys mean that only one of two nodes may stay. 0 for a node that may be repeated.
static uint32_t header_key(Module *m, const Node *node, WordVec *words) {
  Inst inst = {.opcode = node->opcode};
  switch (node->opcode) {
  case SpvOpCapability:
  case SpvOpExtension:
  case SpvOpExtInstImport:
  case SpvOpEntryPoint:
  case SpvOpString:
  case SpvOpSourceExtension:
  case SpvOpModuleProcessed: inst.literals = node_literals(node); break;
  case SpvOpMemoryModel:
  case SpvOpSamplerImageAddressingModeNV: break;
  default: return 0;
  }
  words->count = 0;
  attrs_add(m, words, inst);
  return words_intern(m, WORDS_OF(*words));
}

static void merge_duplicate(Linker *l, Node *first, Node *other) {
  if (other->opcode == SpvOpMemoryModel)
    merge_memory_model(l, first, other);
  else if (other->opcode == SpvOpEntryPoint)
    link_error(l, other, "the entry point '%s' is in both %s and %s",
               (const char *)(node_literals(other).at + 1), file_of(l, first), file_of(l, other));
  else if (!inst_equal(node_inst(first), node_inst(other)))
    link_error(l, other, "%s and %s differ in their Op%s", file_of(l, first), file_of(l, other),
               spv_instruction(other->opcode)->name);
  if (other->result.id) value_replace(l->m, other->result, first->result);
  node_remove(l->m, other);
}

void link_merge_headers(Linker *l) {
  Module *m = l->m;
  IdMap *first_with = idmap_take(m);
  WordVec words = {0};
  FOR_NODES (m, node, m->header) {
    uint32_t key = header_key(m, node, &words);
    Node *first = node_at(m, (NodeId){idmap_get(first_with, key)});
    if (first)
      merge_duplicate(l, first, node);
    else if (key)
      idmap_set(first_with, key, node->self.id);
  }
  VEC_FREE(words);
  idmap_return(first_with);
}

// ---- Workgroup sizes ----
//
// A constant that is the built-in WorkgroupSize overrides the size of every entry point in its
// module. It must not reach those of other inputs, so it turns into execution modes.

static bool has_workgroups(const Node *node) {
  uint32_t model = node_literal(node, 0);
  return node->opcode == SpvOpEntryPoint &&
         (model == SpvExecutionModelGLCompute || model == SpvExecutionModelKernel ||
          model == SpvExecutionModelTaskNV || model == SpvExecutionModelMeshNV ||
          model == SpvExecutionModelTaskEXT || model == SpvExecutionModelMeshEXT);
}

static bool get_fixed_size(const Module *m, const Node *constant, uint32_t size[3]) {
  for (uint32_t i = 0; i < 3; i++) {
    uint64_t bits = 0;
    if (!const_get_int(m, node_arg(constant, i), &bits)) return false;
    size[i] = (uint32_t)bits;
  }
  return true;
}

// `size_of` has the constant of each input, and `entry_points` each function that takes one.
static void write_sizes_as_modes(Linker *l, const IdMap *size_of, const IdMap *entry_points) {
  Module *m = l->m;
  FOR_NODES (m, node, m->header) {
    bool is_size = spv_section(node->opcode) == SECTION_MODES &&
                   (node_literal(node, 0) == SpvExecutionModeLocalSize ||
                    node_literal(node, 0) == SpvExecutionModeLocalSizeId);
    if (is_size && idmap_get(size_of, idmap_get(l->input_of, node->self.id))) node_remove(m, node);
  }
  FOR_EACH (const uint32_t, function, entry_points->keys) {
    const Node *constant = node_at(m, (NodeId){idmap_get(entry_points, *function)});
    uint32_t mode[4] = {SpvExecutionModeLocalSize};
    get_fixed_size(m, constant, mode + 1);
    Inst inst = {SpvOpExecutionMode, VALUES({*function}), {mode, 4}};
    node_insert(m, m->header, NULL, node_create(m, NODE_OP, inst));
  }
}

void link_settle_workgroup_sizes(Linker *l) {
  Module *m = l->m;
  IdMap *size_of = idmap_take(m), *entry_points = idmap_take(m), *users = idmap_take(m);
  FOR_NODES (m, node, m->globals) {
    if (constant_is_workgroup_size(m, node->result))
      idmap_set(size_of, idmap_get(l->input_of, node->self.id), node->self.id);
  }
  FOR_NODES (m, node, m->header) {
    if (!has_workgroups(node)) continue;
    uint32_t input = idmap_get(l->input_of, node->self.id);
    idmap_set(users, input, true);
    if (idmap_get(size_of, input))
      idmap_set(entry_points, node->args[0].id, idmap_get(size_of, input));
  }
  FOR_EACH (uint32_t, input, size_of->keys) {
    if (users->keys.count <= idmap_get(users, *input)) continue; // it reaches no other
    const Node *constant = node_at(m, (NodeId){idmap_get(size_of, *input)});
    uint32_t other = users->keys.at[users->keys.at[0] == *input];
    if (!get_fixed_size(m, constant, (uint32_t[3]){0}))
      link_error(l, constant, "the specializable WorkgroupSize of %s would override that of %s",
                 input_name(l, *input), input_name(l, other));
    value_undecorate(m, constant->result, SpvDecorationBuiltIn);
  }
  if (users->keys.count > 1) write_sizes_as_modes(l, size_of, entry_points);
  idmap_return(users);
  idmap_return(entry_points);
  idmap_return(size_of);
}
