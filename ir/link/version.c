// Gives the output the newest SPIR-V version of any input. Whatever an older input uses that this
// version has dropped must be rewritten or refused.
#include "ir/core/attrs.h"
#include "ir/core/edit.h"
#include "ir/core/types.h"
#include "ir/link/linker.h"

enum { SPIRV_1_5 = 0x00010500, SPIRV_1_6 = 0x00010600 };

// Whether the input that a node comes from is older than a version, and the result is not.
static bool is_raised_to(const Linker *l, const Node *node, uint32_t version) {
  return l->m->version >= version &&
         l->inputs[idmap_get(l->input_of, node->self.id)]->version < version;
}

// What a declaration is, if the result's version no longer has it. Else null.
static const char *dropped_declaration(const Linker *l, const Node *node) {
  const Module *m = l->m;
  if (is_raised_to(l, node, SPIRV_1_4) &&
      value_decoration(m, node->result, SpvDecorationBufferBlock, NULL))
    return "a BufferBlock";
  if (node->opcode != SpvOpTypeSampledImage || !is_raised_to(l, node, SPIRV_1_6)) return NULL;
  const Node *image = def_of(m, node->args[0]);
  return node_literal(image, 0) == SpvDimBuffer ? "a sampled image of a buffer" : NULL;
}

static void refuse_dropped_declarations(Linker *l, uint32_t newest) {
  FOR_NODES (l->m, node, l->m->globals) {
    const char *what = dropped_declaration(l, node);
    if (!what) continue;
    link_error(l, node, "%s has %s, which the SPIR-V version of %s no longer allows",
               file_of(l, node), what, input_name(l, newest));
    return;
  }
}

static bool states_layout(Inst attr) {
  return (attr.opcode == SpvOpMemberDecorate && attr.literals.at[1] == SpvDecorationOffset) ||
         (attr.opcode == SpvOpDecorate && attr.literals.at[0] == SpvDecorationArrayStride);
}

// Whether a struct or array has a layout, or holds one of the earlier types that do.
static bool is_laid_out(const Module *m, const IdMap *laid_out, const Node *type) {
  if (!op_is(type, OP_DATA)) return false;
  FOR_ATTRS (m, attr, value_at(m, type->result)->attrs) {
    if (states_layout(attr)) return true;
  }
  FOR_EACH (const Value, member, node_args(type)) {
    if (idmap_get(laid_out, member->id)) return true;
  }
  return false;
}

// SPIR-V itself allows this in each version, and the inputs do not say that they are for Vulkan.
static void warn_of_local_layouts(Linker *l, uint32_t newest) {
  Module *m = l->m;
  IdMap *laid_out = idmap_take(m);
  FOR_NODES (m, node, m->globals) {
    if (!is_raised_to(l, node, SPIRV_1_5)) continue;
    if (is_laid_out(m, laid_out, node)) idmap_set(laid_out, node->result.id, true);
    uint32_t storage = type_storage_class(m, node->result);
    if ((storage != SpvStorageClassFunction && storage != SpvStorageClassPrivate) ||
        !idmap_get(laid_out, type_pointee(m, node->result).id))
      continue;
    report(m, SPVT_WARNING, node_spot(node),
           "%s keeps a type with offsets or strides in Function or Private memory, which Vulkan "
           "does not allow in the SPIR-V version of %s",
           file_of(l, node), input_name(l, newest));
    break;
  }
  idmap_return(laid_out);
}

// Each of the two has an op with the same operands and meaning.
static void replace_dropped_ops(Linker *l, const Node *function) {
  const Region *body = first_region(l->m, function);
  FOR_TREE (l->m, node, body) {
    Inst inst = node_inst(node);
    if (inst.opcode == SpvOpAtomicCompareExchangeWeak && is_raised_to(l, function, SPIRV_1_4))
      inst.opcode = SpvOpAtomicCompareExchange;
    if (inst.opcode == SpvOpLessOrGreater && is_raised_to(l, function, SPIRV_1_6))
      inst.opcode = SpvOpFOrdNotEqual;
    if (inst.opcode != node->opcode) node_set_inst(l->m, node, inst);
  }
}

void link_settle_version(Linker *l) {
  Module *m = l->m;
  uint32_t newest = 0;
  for (uint32_t i = 0; i < l->input_count; i++) {
    if (l->inputs[i]->version > l->inputs[newest]->version) newest = i;
  }
  m->version = l->inputs[newest]->version;
  m->generator = l->inputs[0]->generator;
  refuse_dropped_declarations(l, newest);
  warn_of_local_layouts(l, newest);
  FOR_FUNCTIONS (m, function) replace_dropped_ops(l, function);
}
