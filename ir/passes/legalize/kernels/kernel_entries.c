// Gives each kernel a compute entry point, which makes the arguments of variables and calls it.
//
// A buffer starts as an array of words, and the kernel gets a cast pointer to that. Lowering then
// finds the type that the code really uses.
#include "ir/core/diagnostic.h"
#include "ir/core/globals.h"
#include "ir/passes/legalize/expressions.h"
#include "ir/passes/legalize/kernels/kernels.h"

enum { WORD = 4 };

typedef struct {
  Module *m;
  Value free_size;     // of a kernel that requires none: made of specialization constants
  Value size_variable; // only if the kernels differ in their sizes
} EntryBuilder;

// ---- Arguments ----

static Value spec_constant(Module *m, uint32_t id) {
  Value constant = declare_global(m, SpvOpSpecConstant, type_word(m), NO_VALUES, WORDS(1));
  value_decorate(m, constant, WORDS(SpvDecorationSpecId, id));
  return constant;
}

static bool may_alias(const Module *m, const KernelArgument *argument) {
  return argument->kind == ARGUMENT_BUFFER &&
         !parameter_has_attribute(m, argument->parameter, SpvFunctionParameterAttributeNoAlias);
}

static Value declare_buffer(Module *m, const KernelArgument *argument, uint32_t binding,
                            bool is_aliased) {
  Value block = declare_block_of_array(m, type_word(m), NO_VALUE, WORD);
  Value buffer = declare_variable(m, SpvStorageClassStorageBuffer, block);
  value_decorate(m, buffer, WORDS(SpvDecorationDescriptorSet, 0));
  value_decorate(m, buffer, WORDS(SpvDecorationBinding, binding));
  if (argument->is_read_only) value_decorate(m, buffer, WORDS(SpvDecorationNonWritable));
  if (is_aliased) value_decorate(m, buffer, WORDS(SpvDecorationAliased));
  return buffer;
}

static Value push_constant_type(Module *m, const KernelArgument *argument) {
  uint32_t words = (argument->size + WORD - 1) / WORD;
  if (!argument->is_in_words) return argument->type;
  if (words == 1) return type_word(m);
  Value array = declare_global(m, SpvOpTypeArray, NO_VALUE,
                               VALUES(type_word(m), const_u32(m, words)), NO_WORDS);
  value_decorate(m, array, WORDS(SpvDecorationArrayStride, WORD));
  return array;
}

// None if the kernel has no plain argument.
static Value declare_push_constants(Module *m, const KernelPlan *plan) {
  ValueVec members = {0};
  WordVec attrs = {0};
  attrs_add(m, &attrs, (Inst){SpvOpDecorate, NO_VALUES, WORDS(SpvDecorationBlock)});
  FOR_EACH (const KernelArgument, argument, *plan) {
    if (argument->kind != ARGUMENT_PUSH_CONSTANT) continue;
    Words offset = WORDS(members.count, SpvDecorationOffset, argument->offset);
    attrs_add(m, &attrs, (Inst){SpvOpMemberDecorate, NO_VALUES, offset});
    PUSH(m, members, push_constant_type(m, argument));
  }
  Value variable = NO_VALUE;
  if (members.count) {
    Value block = declare_global(m, SpvOpTypeStruct, NO_VALUE, VALUES_OF(members), NO_WORDS);
    value_set_attrs(m, block, attrs_intern(m, &attrs));
    variable = declare_variable(m, SpvStorageClassPushConstant, block);
  }
  VEC_FREE(attrs);
  VEC_FREE(members);
  return variable;
}

// An aggregate is passed as a pointer, of which the kernel makes its own copy.
static Value build_plain_argument(Builder *b, const KernelArgument *argument, Value constants,
                                  uint32_t member) {
  Module *m = b->m;
  Value type = type_of(m, argument->parameter);
  Value stored = type_member(m, type_pointee(m, type_of(m, constants)), member);
  Value pointer =
      build_op(b, SpvOpAccessChain, type_pointer(m, SpvStorageClassPushConstant, stored),
               VALUES(constants, const_u32(m, member)), NO_WORDS);
  if (type_is_pointer(m, type)) return build_pointer_cast(b, type, pointer);
  return build_load(
      b, build_pointer_cast(b, type_pointer(m, SpvStorageClassPushConstant, type), pointer));
}

static Value declare_memory(Module *m, const KernelArgument *argument, uint32_t index,
                            uint32_t aliasing_buffers) {
  Value variable;
  if (argument->kind == ARGUMENT_BUFFER) {
    variable = declare_buffer(m, argument, index, aliasing_buffers > 1 && may_alias(m, argument));
  } else {
    Value element = argument->type.id ? argument->type : type_int(m, 8, false);
    Value array = type_array(m, element, spec_constant(m, argument->spec_id));
    variable = declare_variable(m, SpvStorageClassWorkgroup, array);
  }
  value_at(m, variable)->name = value_at(m, argument->parameter)->name;
  return variable;
}

// LLVM's translator wraps each kernel in a function that only calls it. Going past that keeps it
// out of the calls that an error lists.
static Value unwrapped(const Module *m, Value function) {
  const Region *body = first_region(m, def_of(m, function));
  const Node *call = code_first(m, body);
  bool only_calls = call && call->opcode == SpvOpFunctionCall &&
                    code_after(m, call)->kind == NODE_RETURN &&
                    SAME(def_of(m, call->args[0])->args[0], def_of(m, function)->args[0]) &&
                    values_equal(values_from(node_args(call), 1), region_inputs(body));
  return only_calls && !value_at(m, function)->name.id ? call->args[0] : function;
}

static void build_kernel_call(Builder *b, const KernelPlan *plan) {
  Module *m = b->m;
  Value constants = declare_push_constants(m, plan),
        kernel = unwrapped(m, plan->entry_point->args[0]);
  uint32_t members = 0, aliasing_buffers = 0;
  FOR_EACH (const KernelArgument, argument, *plan) aliasing_buffers += may_alias(m, argument);
  ValueVec args = {0};
  PUSH(m, args, kernel);
  for (uint32_t i = 0; i < plan->count; i++) {
    const KernelArgument *argument = &plan->at[i];
    Value type = type_of(m, argument->parameter), value;
    if (argument->kind == ARGUMENT_UNSUPPORTED)
      value = build_op(b, SpvOpUndef, type, NO_VALUES, NO_WORDS);
    else if (argument->kind == ARGUMENT_PUSH_CONSTANT)
      value = build_plain_argument(b, argument, constants, members++);
    else
      value = build_pointer_cast(b, type, declare_memory(m, argument, i, aliasing_buffers));
    PUSH(m, args, value);
  }
  build_op(b, SpvOpFunctionCall, type_of(m, kernel), VALUES_OF(args), NO_WORDS);
  VEC_FREE(args);
}

// ---- Workgroup sizes ----

static Value size_of(EntryBuilder *e, const KernelPlan *plan) {
  Module *m = e->m;
  Value lanes[SIZE_SPEC_IDS], type = type_vector(m, type_word(m), SIZE_SPEC_IDS);
  if (plan->required_size) {
    for (uint32_t i = 0; i < SIZE_SPEC_IDS; i++)
      lanes[i] = const_u32(m, node_literal(plan->required_size, i + 1));
    return const_composite(m, type, (Values){lanes, SIZE_SPEC_IDS});
  }
  if (e->free_size.id) return e->free_size;
  FOR_NODES (m, node, m->globals) {
    Words id;
    if (value_decoration(m, node->result, SpvDecorationSpecId, &id) && id.at[0] < SIZE_SPEC_IDS)
      fail_on(m, node, "SpecId %u is needed for the workgroup size of a kernel that requires none",
              id.at[0]);
  }
  for (uint32_t i = 0; i < SIZE_SPEC_IDS; i++) lanes[i] = spec_constant(m, i);
  e->free_size =
      declare_global(m, SpvOpSpecConstantComposite, type, (Values){lanes, SIZE_SPEC_IDS}, NO_WORDS);
  return e->free_size;
}

// The built-in WorkgroupSize works on any Vulkan, but holds for all entry points of the module.
static void declare_size(EntryBuilder *e, const KernelPlan *plan, Value function) {
  Module *m = e->m;
  Builder b = builder_at_end(m, m->header);
  if (plan->required_size) {
    build_op(&b, SpvOpExecutionMode, NO_VALUE, VALUES(function),
             node_literals(plan->required_size));
  } else if (!e->size_variable.id) {
    value_decorate(m, e->free_size, WORDS(SpvDecorationBuiltIn, SpvBuiltInWorkgroupSize));
    build_op(&b, SpvOpExecutionMode, NO_VALUE, VALUES(function),
             WORDS(SpvExecutionModeLocalSize, 1, 1, 1));
  } else if (m->target.environment->vulkan >= VERSION_OF(1, 3)) {
    const Value *lanes = def_of(m, e->free_size)->args;
    build_op(&b, SpvOpExecutionModeId, NO_VALUE, VALUES(function, lanes[0], lanes[1], lanes[2]),
             WORDS(SpvExecutionModeLocalSizeId));
  } else {
    fail_on(m, plan->entry_point,
            "before Vulkan 1.3, either all kernels of a module require a workgroup size, or none");
  }
}

// ---- Entry points ----

static Value build_entry(EntryBuilder *e, const KernelPlan *plan) {
  Module *m = e->m;
  Value type =
      global_intern(m, (Inst){SpvOpTypeFunction, VALUES(type_void(m)), NO_WORDS}, NO_VALUE);
  Node *function = function_create(m, NO_VALUE, type_void(m), type, 0);
  Builder b = builder_at_end(m, first_region(m, function));
  b.origin = function->origin = plan->entry_point->origin;
  const char *name = kernel_name(plan);
  value_at(m, function->result)->name = str_intern(m, name, strlen(name));
  if (e->size_variable.id) build_store(&b, e->size_variable, size_of(e, plan));
  build_kernel_call(&b, plan);
  build_return(&b, NO_VALUE);
  return function->result;
}

static void retarget_entry_point(Module *m, Node *entry_point, Value function) {
  WordVec literals = {0};
  Words name = words_from(node_literals(entry_point), 1);
  PUSH(m, literals, SpvExecutionModelGLCompute);
  APPEND(m, literals, name.at, name.count);
  node_set_inst(m, entry_point, (Inst){SpvOpEntryPoint, VALUES(function), WORDS_OF(literals)});
  VEC_FREE(literals);
}

// Modes that Vulkan has too, such as those for floats, go over to the new entry point.
static void retarget_modes(Module *m, const IdMap *entry_of) {
  FOR_NODES (m, mode, m->header) {
    Value function = {idmap_get(entry_of, node_arg(mode, 0).id)};
    if (spv_section(mode->opcode) != SECTION_MODES || !function.id) continue;
    uint32_t number = node_literal(mode, 0);
    if (number == SpvExecutionModeLocalSize || only_kernels_have(&spv_kind_ExecutionMode, number))
      node_remove(m, mode);
    else
      node_set_arg(m, mode, 0, function);
  }
}

Value replace_kernel_entries(Legalizer *l) {
  Module *m = l->m;
  KernelPlans plans = plan_kernels(m);
  if (!plans.count) fail(m, "this module has no kernel to make a compute shader of");
  EntryBuilder e = {.m = m};
  Value size = size_of(&e, &plans.at[0]);
  FOR_EACH (const KernelPlan, plan, plans) {
    if (!SAME(size_of(&e, plan), size) && !e.size_variable.id)
      e.size_variable = declare_variable(m, SpvStorageClassPrivate, type_of(m, size));
  }
  IdMap *entry_of = idmap_take(m);
  FOR_EACH (const KernelPlan, plan, plans) {
    Value function = build_entry(&e, plan);
    idmap_set(entry_of, plan->entry_point->args[0].id, function.id);
    retarget_entry_point(m, plan->entry_point, function);
    declare_size(&e, plan, function);
    temp_free(plan->at);
  }
  retarget_modes(m, entry_of);
  idmap_return(entry_of);
  VEC_FREE(plans);
  return e.size_variable.id ? e.size_variable : size;
}
