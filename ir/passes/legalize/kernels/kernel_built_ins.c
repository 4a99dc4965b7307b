// A kernel's built-ins are as wide as a pointer, and it has some that Vulkan lacks. So each
// function computes those that it uses from Vulkan's, into a variable of its own.
#include "ir/passes/legalize/expressions.h"
#include "ir/passes/legalize/kernels/kernels.h"

static const struct {
  uint32_t kernel, shader, lanes;
} same_values[] = {
    {SpvBuiltInGlobalInvocationId, SpvBuiltInGlobalInvocationId, 3},
    {SpvBuiltInLocalInvocationId, SpvBuiltInLocalInvocationId, 3},
    {SpvBuiltInWorkgroupId, SpvBuiltInWorkgroupId, 3},
    {SpvBuiltInNumWorkgroups, SpvBuiltInNumWorkgroups, 3},
    {SpvBuiltInLocalInvocationIndex, SpvBuiltInLocalInvocationIndex, 1},
    {SpvBuiltInSubgroupSize, SpvBuiltInSubgroupSize, 1},
    {SpvBuiltInSubgroupMaxSize, SpvBuiltInSubgroupSize, 1},
    {SpvBuiltInNumSubgroups, SpvBuiltInNumSubgroups, 1},
    {SpvBuiltInNumEnqueuedSubgroups, SpvBuiltInNumSubgroups, 1},
    {SpvBuiltInSubgroupId, SpvBuiltInSubgroupId, 1},
    {SpvBuiltInSubgroupLocalInvocationId, SpvBuiltInSubgroupLocalInvocationId, 1},
    {SpvBuiltInSubgroupEqMask, SpvBuiltInSubgroupEqMask, 4},
    {SpvBuiltInSubgroupGeMask, SpvBuiltInSubgroupGeMask, 4},
    {SpvBuiltInSubgroupGtMask, SpvBuiltInSubgroupGtMask, 4},
    {SpvBuiltInSubgroupLeMask, SpvBuiltInSubgroupLeMask, 4},
    {SpvBuiltInSubgroupLtMask, SpvBuiltInSubgroupLtMask, 4},
};

static Value load_input(BuiltInMapper *mapper, Builder *b, uint32_t built_in, uint32_t lanes) {
  Module *m = mapper->m;
  uint32_t *variable = pairmap_at(m, &mapper->inputs, built_in, 0);
  if (!*variable) {
    *variable = declare_variable(m, SpvStorageClassInput, type_lanes(m, type_word(m), lanes)).id;
    value_decorate(m, (Value){*variable}, WORDS(SpvDecorationBuiltIn, built_in));
  }
  return build_load(b, (Value){*variable});
}

static Value build_linear_id(BuiltInMapper *mapper, Builder *b) {
  Value id = build_built_in(mapper, b, SpvBuiltInGlobalInvocationId);
  Value size = build_built_in(mapper, b, SpvBuiltInGlobalSize), linear = build_extract(b, id, 2);
  for (uint32_t i = 2; i-- > 0;) {
    linear = build_word(b, SpvOpIMul, linear, build_extract(b, size, i));
    linear = build_word(b, SpvOpIAdd, linear, build_extract(b, id, i));
  }
  return linear;
}

Value build_built_in(BuiltInMapper *mapper, Builder *b, uint32_t built_in) {
  Module *m = mapper->m;
  Value size = mapper->workgroup_size, triple = type_vector(m, type_word(m), 3);
  for (size_t i = 0; i < LENGTH(same_values); i++) {
    if (same_values[i].kernel == built_in)
      return load_input(mapper, b, same_values[i].shader, same_values[i].lanes);
  }
  switch (built_in) {
  case SpvBuiltInWorkgroupSize:
  case SpvBuiltInEnqueuedWorkgroupSize:
    return SAME(type_of(m, size), triple) ? size : build_load(b, size);
  case SpvBuiltInGlobalSize:
    size = build_built_in(mapper, b, SpvBuiltInWorkgroupSize);
    return build_folded(b, SpvOpIMul, triple,
                        VALUES(size, build_built_in(mapper, b, SpvBuiltInNumWorkgroups)));
  case SpvBuiltInGlobalOffset: return const_null(m, triple);
  case SpvBuiltInGlobalLinearId: return build_linear_id(mapper, b);
  default: return NO_VALUE;
  }
}

// What stands for a built-in variable in a function. That is the variable itself if nothing can.
static Value build_stand_in(BuiltInMapper *mapper, Node *function, const Node *variable,
                            uint32_t built_in) {
  Module *m = mapper->m;
  Value type = variable_type(m, variable), local = build_variable(m, function, type);
  Builder b = builder_after(m, def_of(m, local));
  Value words = build_built_in(mapper, &b, built_in), lanes[MAX_KERNEL_LANES];
  Shape shape;
  if (!words.id || !type_shape(m, type, &shape) || shape.opcode != SpvOpTypeInt ||
      shape.lanes != lanes_of(m, words))
    return variable->result;
  for (uint32_t i = 0; i < shape.lanes; i++)
    lanes[i] = build_resize(&b, shape.lane, build_lane(&b, words, i), false);
  build_store(&b, local, build_from_lanes(&b, type, lanes));
  return build_pointer_cast(&b, type_of(m, variable->result), local);
}

static void replace_in_function(BuiltInMapper *mapper, Node *function, const IdMap *is_old) {
  Module *m = mapper->m;
  IdMap *stand_ins = idmap_take(m);
  const Region *body = first_region(m, function);
  FOR_TREE (m, node, body) {
    for (uint32_t i = 0; i < node->arg_count; i++) {
      Value arg = node->args[i];
      Words built_in;
      if (!idmap_get(is_old, arg.id) || !value_decoration(m, arg, SpvDecorationBuiltIn, &built_in))
        continue;
      if (!idmap_get(stand_ins, arg.id))
        idmap_set(stand_ins, arg.id,
                  build_stand_in(mapper, function, def_of(m, arg), built_in.at[0]).id);
      node_set_arg(m, node, i, (Value){idmap_get(stand_ins, arg.id)});
    }
  }
  idmap_return(stand_ins);
}

void replace_built_ins(BuiltInMapper *mapper) {
  Module *m = mapper->m;
  IdMap *is_old = idmap_take(m);
  FOR_NODES (m, node, m->globals) {
    if (node->opcode == SpvOpVariable && node_literal(node, 0) == SpvStorageClassInput)
      idmap_set(is_old, node->result.id, true);
  }
  FOR_FUNCTIONS (m, function) replace_in_function(mapper, function, is_old);
  module_remove_dead_globals(m, is_old);
  idmap_return(is_old);
}
