// The order of the steps for kernels, and the parts of OpenCL's dialect that are just dropped.
#include "ir/passes/legalize/kernels/kernels.h"

#include "ir/core/diagnostic.h"
#include "ir/core/globals.h"
#include "ir/passes/legalize/expressions.h"
#include "ir/transform/reshape.h"

#include <spirv/unified1/GLSL.std.450.h>

// ---- Before pointers are lowered ----

// LLVM's translator writes debug info that is not valid, and that describes raw pointers. Source
// lines stay.
static void drop_debug_info(Module *m, const Region *root) {
  FOR_NODES (m, node, root) {
    FOR_REGIONS (m, region, node) drop_debug_info(m, region);
    if (op_is_debug(node)) node_remove(m, node);
    if (!node->place.id) continue;
    Place place = {.parts[PLACE_LINE] = place_split(m, node->place).parts[PLACE_LINE]};
    node->place = place_intern(m, &place);
  }
}

// An import stays one, and calling it is an error.
static void drop_exports(Module *m, const Region *region) {
  FOR_NODES (m, node, region) {
    Words linkage;
    if (value_decoration(m, node->result, SpvDecorationLinkageAttributes, &linkage) &&
        LAST(linkage) != SpvLinkageTypeImport)
      value_undecorate(m, node->result, SpvDecorationLinkageAttributes);
  }
}

// A parameter that is passed by value points to the caller's memory, which the callee must copy.
static bool copy_by_value_parameters(Legalizer *l, Node *function) {
  Module *m = l->m;
  Region *body = first_region(m, function);
  for (uint32_t i = 0; i < body->input_count; i++) {
    Value type = type_of(m, body->inputs[i]), pointee = type_pointee(m, type);
    if (!pointee.id ||
        !parameter_has_attribute(m, body->inputs[i], SpvFunctionParameterAttributeByVal))
      continue;
    Value copy = build_variable(m, function, pointee);
    Builder b = builder_after(m, def_of(m, copy));
    input_replace(m, body, i, build_pointer_cast(&b, type, copy));
    value_undecorate(m, body->inputs[i], SpvDecorationFuncParamAttr);
    Footprint footprint =
        layout_footprint(&l->layouts, (LaidType){pointee, LAYOUT_NATURAL, 0, false});
    build_op(&b, SpvOpCopyMemorySized, NO_VALUE,
             VALUES(copy, body->inputs[i], const_u32(m, (uint32_t)footprint.size)),
             WORDS(SpvMemoryAccessAlignedMask, MAX(footprint.alignment, 1)));
  }
  return true;
}

// The type of the variable follows when casts are made explicit.
static void place_variable(Module *m, Node *variable) {
  uint32_t storage = node_literal(variable, 0);
  bool is_constant_data = storage == SpvStorageClassUniformConstant ||
                          value_decoration(m, variable->result, SpvDecorationConstant, NULL);
  if (value_is_undef(m, variable_initializer(variable))) node_truncate_args(m, variable, 0);
  // LLVM's translator gives Function to a global in the default address space.
  if (storage == SpvStorageClassFunction ||
      (is_constant_data && storage != SpvStorageClassInput && storage != SpvStorageClassWorkgroup))
    node_set_inst(m, variable,
                  (Inst){SpvOpVariable, node_args(variable), WORDS(SpvStorageClassPrivate)});
}

static bool asks_for_no_contraction(const Module *m) {
  FOR_NODES (m, mode, m->header) {
    if (mode->opcode == SpvOpExecutionMode &&
        node_literal(mode, 0) == SpvExecutionModeContractionOff)
      return true;
  }
  return false;
}

static bool forbid_contraction(Legalizer *l, Node *function) {
  const Region *body = first_region(l->m, function);
  FOR_TREE (l->m, op, body) {
    if (op->opcode == SpvOpFMul || op->opcode == SpvOpFAdd || op->opcode == SpvOpFSub)
      value_decorate(l->m, op->result, WORDS(SpvDecorationNoContraction));
  }
  return true;
}

static Value import_glsl(Module *m) {
  Builder b = builder_at_end(m, m->header);
  Str name = str_intern(m, "GLSL.std.450", strlen("GLSL.std.450"));
  return build_op(&b, SpvOpExtInstImport, NO_VALUE, NO_VALUES, str_words(m, name));
}

void kernels_begin(Legalizer *l) {
  Module *m = l->m;
  m->version = MIN(m->target.environment->newest_spirv, SPIRV_1_4);
  const Region *regions[] = {m->header, m->globals, m->functions};
  for (size_t i = 0; i < LENGTH(regions); i++) {
    drop_debug_info(m, regions[i]);
    drop_exports(m, regions[i]);
  }
  if (asks_for_no_contraction(m)) run_step_on_all(l, forbid_contraction);
  BuiltInMapper built_ins = {m, .workgroup_size = replace_kernel_entries(l)};
  replace_built_ins(&built_ins);
  FOR_FUNCTIONS (m, function) function_replace_group_copies(&built_ins, function);
  pairmap_free(&built_ins.inputs);
  run_step_on_all(l, copy_by_value_parameters);
  run_step_on_all(l, function_translate_synchronization);
  FOR_NODES (m, node, m->globals) {
    if (node->opcode == SpvOpVariable) place_variable(m, node);
  }
  Value glsl = import_glsl(m);
  FOR_FUNCTIONS (m, function) {
    function_replace_library_calls(l, function, glsl);
    function_hoist_variables(m, function);
  }
  run_step_on_all(l, function_split_vector_ops);
  module_replace_vector_types(m, true);
  rules_restrict(l, l->restriction);
}

// ---- Afterwards ----

bool only_kernels_have(const SpvKind *kind, uint32_t number) {
  const SpvEntry *entry = spv_find_number(&kind->enumerants, number);
  SpvCapabilities any = entry ? spv_capabilities(entry) : (SpvCapabilities){0};
  return any.count && capability_is_for_kernels(any.at[0]);
}

// Those that change a result stay, to be reported. The others are promises and hints, some of
// which LLVM's translator writes twice.
static void drop_kernel_decorations(Module *m, Value value) {
  Attrs attrs = attrs_without_repeats(m, value_at(m, value)->attrs);
  value_set_attrs(m, value, attrs);
  FOR_ATTRS (m, attr, attrs) {
    uint32_t decoration = attr.literals.at[0];
    bool is_hint = !(spv_decoration_properties(decoration) & DECORATION_CHANGES_RESULT);
    bool may_wrap =
        decoration == SpvDecorationNoSignedWrap || decoration == SpvDecorationNoUnsignedWrap;
    if (attr_decorates_value(attr) && is_hint &&
        (only_kernels_have(&spv_kind_Decoration, decoration) ||
         (may_wrap && m->version < SPIRV_1_4)))
      value_undecorate(m, value, decoration);
  }
}

static void translate_declarations(Module *m, const Region *root) {
  FOR_NODES (m, node, root) {
    drop_kernel_decorations(m, node->result);
    FOR_REGIONS (m, region, node) {
      FOR_EACH (const Value, input, region_inputs(region)) drop_kernel_decorations(m, *input);
      translate_declarations(m, region);
    }
    if (node_is_control(node))
      FOR_EACH (const Value, result, region_inputs(node_merge(m, node)))
        drop_kernel_decorations(m, *result);
    uint64_t length = 0;
    if (node->opcode == SpvOpTypeArray && const_get_int(m, node->args[1], &length) &&
        length <= UINT32_MAX)
      node_set_arg(m, node, 1, const_u32(m, (uint32_t)length));
    if (node->kind == NODE_FUNCTION) {
      uint32_t control = node_literal(node, 0) & ~(uint32_t)FUNCTION_CONTROL_OPT_NONE;
      node_set_inst(m, node, (Inst){SpvOpFunction, node_args(node), WORDS(control)});
    }
  }
}

void kernels_drop_features(Module *m) {
  FOR_NODES (m, node, m->header) {
    if (node->opcode == SpvOpCapability || node->opcode == SpvOpExtension) node_remove(m, node);
  }
}

// Without these capabilities, passes would take narrow numbers for ones that may only be stored,
// and fold nothing on them.
void kernels_end(Legalizer *l) {
  static const uint32_t for_now[] = {SpvCapabilityShader, SpvCapabilityInt8, SpvCapabilityInt16,
                                     SpvCapabilityFloat16};
  Module *m = l->m;
  translate_declarations(m, m->globals);
  translate_declarations(m, m->functions);
  run_step_on_all(l, function_split_vector_ops);
  module_replace_vector_types(m, false);
  kernels_drop_features(m);
  Builder b = builder_before(m, node_at(m, m->header->first));
  for (size_t i = 0; i < LENGTH(for_now); i++)
    build_op(&b, SpvOpCapability, NO_VALUE, NO_VALUES, WORDS(for_now[i]));
}

// ---- What is left ----

static bool is_kernel_object(const Module *m, Value value) {
  return type_is(m, type_of(m, value), OP_HANDLE | OP_OPAQUE);
}

static bool lacks_doubles(const Module *m, const Node *call) {
  Shape shape;
  return node_literal(call, 0) >= GLSLstd450Radians && node_literal(call, 0) <= GLSLstd450Log2 &&
         type_shape(m, type_of(m, call->result), &shape) && shape.width == 64;
}

const char *kernel_problem(const Legalizer *l, const Node *op) {
  Module *m = l->m;
  if (op->ext_set == SPV_SET_OPENCL)
    return format_text(m, "Vulkan has nothing like this call of %s", node_entry(op)->name);
  if (op->ext_set == SPV_SET_GLSL && lacks_doubles(m, op))
    return format_text(m, "Vulkan has no %s of doubles", node_entry(op)->name);
  SpvCapabilities any = spv_capabilities(spv_instruction(op->opcode));
  if (any.count == 1 && any.at[0] == SpvCapabilityGroups)
    return format_text(m, "Vulkan has no %s across a workgroup", node_entry(op)->name);
  const Node *callee = def_of(m, node_arg(op, 0));
  if (op->opcode == SpvOpFunctionCall && function_is_imported(m, callee))
    return format_text(m, "this calls %s, which is not defined", describe_value(m, callee->result));
  if (op->opcode == SpvOpFunctionCall || op->opcode == SpvOpUndef) return NULL;
  FOR_EACH (const Value, arg, node_args(op)) {
    if (is_kernel_object(m, *arg))
      return "a kernel's images, samplers, events and pipes are not supported";
    if (value_decoration(m, *arg, SpvDecorationLinkageAttributes, NULL) &&
        value_decoration(m, *arg, SpvDecorationBuiltIn, NULL))
      return format_text(m, "Vulkan has nothing like the built-in %s", describe_value(m, *arg));
    if (type_storage_class(m, type_of(m, *arg)) == SpvStorageClassCrossWorkgroup &&
        !value_is_undef(m, *arg))
      return "this uses a global variable, for which no buffer is bound";
  }
  return NULL;
}
