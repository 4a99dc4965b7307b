// The public functions that declare: the header, types, constants, variables and functions.
#include "ir/api/handles.h"
#include "ir/core/attrs.h"
#include "ir/core/constants.h"
#include "ir/core/globals.h"
#include "ir/support/float_bits.h"

// ---- Any instruction ----

// The cursor's source line is for code. Its debug scope means nothing outside a function.
static Attrs line_of_cursor(Module *m) {
  Place place = {.parts[PLACE_LINE] = place_split(m, m->editor->cursor.place).parts[PLACE_LINE]};
  return place_intern(m, &place);
}

static Inst need_global_inst(Module *m, const Call *call) {
  Inst inst = need_inst(m, call);
  // Where a type has operands, the first is a type. Later ones may be values, such as a length.
  bool takes_types = inst.opcode == SpvOpTypeStruct || inst.opcode == SpvOpTypeFunction;
  for (uint32_t i = 0; i < inst.args.count; i++) {
    if (!value_is_global(m, inst.args.at[i]))
      fail_call(m, call, "%s is inside a function", describe_value(m, inst.args.at[i]));
    if (takes_types || (i == 0 && (spv_instruction(inst.opcode)->flags & SPV_IS_TYPE)))
      need_type(m, call, inst.args.at[i]);
  }
  return inst;
}

static Value add_to_header(Module *m, Inst inst) {
  bool is_set = spv_section(inst.opcode) <= SECTION_MEMORY_MODEL;
  for (Node *node = node_at(m, m->header->first); is_set && node; node = node_at(m, node->next)) {
    if (inst.opcode == SpvOpMemoryModel && node->opcode == SpvOpMemoryModel)
      node_set_inst(m, node, inst);
    if (inst_equal(node_inst(node), inst)) return node->result;
  }
  Builder b = builder_at_end(m, m->header);
  return build_op(&b, inst.opcode, NO_VALUE, inst.args, inst.literals);
}

static uint32_t declare(Module *m, const Call *call) {
  Inst inst = need_global_inst(m, call);
  if (spv_section(inst.opcode) != SECTION_NONE) return add_to_header(m, inst).id;
  if (spv_opcode_is(inst.opcode, OP_DECLARED_ONCE)) return global_intern(m, inst, NO_VALUE).id;
  Node *node = global_declare(m, inst, call->type, NO_VALUE, true);
  if (spv_is_variable(inst.opcode)) node->place = line_of_cursor(m);
  return node->result.id;
}

spvt_value spvt_declare(spvt_module *module, uint32_t opcode, spvt_value type,
                        const spvt_value *args, size_t arg_count, const uint32_t *literals,
                        size_t literal_count) {
  return (Value){EDIT(module, declare, INST_FIELDS, .type = type)};
}

static uint32_t intern(Module *m, const Call *call) {
  Inst inst = need_global_inst(m, call);
  if (!spv_opcode_is(inst.opcode, OP_INTERNED))
    fail_call(m, call, "an Op%s cannot be shared: use spvt_declare()",
              spvt_opcode_name(inst.opcode));
  return global_intern(m, inst, call->type).id;
}

// Asking for a shared value is no change, though it may be new.
#define INTERN(m, edit, ...) ((Value){EDIT(m, edit, .keeps_code = true, __VA_ARGS__)})

spvt_value spvt_intern(spvt_module *module, uint32_t opcode, spvt_value type,
                       const spvt_value *args, size_t arg_count, const uint32_t *literals,
                       size_t literal_count) {
  return INTERN(module, intern, INST_FIELDS, .type = type);
}

// ---- The header ----

static uint32_t set_version(Module *m, const Call *call) {
  if ((call->number & 0xFFFF00FF) != 0x00010000 || call->number > SpvVersion)
    fail_call(m, call, "0x%08x is no version of SPIR-V up to %s", call->number,
              spv_grammar_version);
  m->version = call->number;
  return 0;
}

void spvt_set_spirv_version(spvt_module *module, uint32_t version) {
  EDIT(module, set_version, .number = version);
}

void spvt_set_memory_model(spvt_module *module, uint32_t addressing, uint32_t memory) {
  EDIT(module, declare, .opcode = SpvOpMemoryModel, LITERALS(addressing, memory));
}

void spvt_add_capability(spvt_module *module, uint32_t capability) {
  EDIT(module, declare, .opcode = SpvOpCapability, LITERALS(capability));
}

static uint32_t declare_text(Module *m, const Call *call) {
  const char *text = need_text(m, call);
  Words words = str_words(m, str_intern(m, text, strlen(text)));
  return declare(m, &(Call){call->caller, .opcode = call->opcode, .literals = words.at,
                            .literal_count = words.count});
}

void spvt_add_extension(spvt_module *module, const char *name) {
  EDIT(module, declare_text, .opcode = SpvOpExtension, .text = name);
}

spvt_value spvt_import_set(spvt_module *module, const char *name) {
  return (Value){EDIT(module, declare_text, .opcode = SpvOpExtInstImport, .text = name)};
}

spvt_value spvt_add_string(spvt_module *module, const char *text) {
  return (Value){EDIT(module, declare_text, .opcode = SpvOpString, .text = text)};
}

// An entry point or execution mode: the function and args, then the number, literals and text.
static uint32_t describe_entry_point(Module *m, const Call *call) {
  Values args = need_args(m, call, need_function(m, call, call->value)->result);
  Words given = need_literals(m, call);
  WordVec literals = {0};
  PUSH(m, literals, call->number);
  APPEND(m, literals, given.at, given.count);
  if (call->opcode == SpvOpEntryPoint)
    words_add_string(m, &literals, call->text, strlen(need_text(m, call)));
  Inst inst = {call->opcode, args, WORDS_OF(literals)};
  need_fit(m, call, inst);
  add_to_header(m, inst);
  VEC_FREE(literals);
  return 0;
}

void spvt_add_entry_point(spvt_module *module, uint32_t model, spvt_value function,
                          const char *name, const spvt_value *variables, size_t count) {
  EDIT(module, describe_entry_point, .opcode = SpvOpEntryPoint, .number = model, .value = function,
       .text = name, .args = variables, .arg_count = count);
}

void spvt_add_execution_mode(spvt_module *module, spvt_value function, uint32_t mode,
                             const uint32_t *literals, size_t count) {
  EDIT(module, describe_entry_point, .opcode = SpvOpExecutionMode, .number = mode,
       .value = function, .literals = literals, .literal_count = count);
}

// ---- Types ----

spvt_value spvt_type_void(spvt_module *module) {
  return INTERN(module, intern, .opcode = SpvOpTypeVoid);
}

spvt_value spvt_type_bool(spvt_module *module) {
  return INTERN(module, intern, .opcode = SpvOpTypeBool);
}

spvt_value spvt_type_int(spvt_module *module, uint32_t width, bool is_signed) {
  return INTERN(module, intern, .opcode = SpvOpTypeInt, LITERALS(width, is_signed));
}

spvt_value spvt_type_float(spvt_module *module, uint32_t width) {
  return INTERN(module, intern, .opcode = SpvOpTypeFloat, LITERALS(width));
}

spvt_value spvt_type_vector(spvt_module *module, spvt_value element, uint32_t count) {
  return INTERN(module, intern, .opcode = SpvOpTypeVector, ARGS(element), LITERALS(count));
}

spvt_value spvt_type_array(spvt_module *module, spvt_value element, uint32_t length) {
  Value count = spvt_const_bits(module, spvt_type_int(module, 32, false), length);
  return INTERN(module, intern, .opcode = SpvOpTypeArray, ARGS(element, count));
}

spvt_value spvt_type_struct(spvt_module *module, const spvt_value *members, size_t count) {
  return (Value){
      EDIT(module, declare, .opcode = SpvOpTypeStruct, .args = members, .arg_count = count)};
}

spvt_value spvt_type_pointer(spvt_module *module, uint32_t storage_class, spvt_value pointee) {
  return INTERN(module, intern, .opcode = SpvOpTypePointer, ARGS(pointee), LITERALS(storage_class));
}

static uint32_t intern_function_type(Module *m, const Call *call) {
  Values types = need_args(m, call, need_type(m, call, call->type));
  FOR_EACH (const Value, type, types) need_type(m, call, *type);
  return global_intern(m, (Inst){SpvOpTypeFunction, types, NO_WORDS}, NO_VALUE).id;
}

spvt_value spvt_type_function(spvt_module *module, spvt_value result, const spvt_value *parameters,
                              size_t count) {
  return INTERN(module, intern_function_type, .type = result, .args = parameters,
                .arg_count = count);
}

// ---- Constants ----

spvt_value spvt_const_bool(spvt_module *module, bool truth) {
  return INTERN(module, intern, .opcode = truth ? SpvOpConstantTrue : SpvOpConstantFalse,
                .type = spvt_type_bool(module));
}

static uint32_t intern_bits(Module *m, const Call *call) {
  uint32_t width = type_width(m, need_type(m, call, call->type));
  if (!width || width > 64) fail_call(m, call, "the type is no integer or float of up to 64 bits");
  return const_scalar(m, call->type, call->wide_number).id;
}

spvt_value spvt_const_bits(spvt_module *module, spvt_value type, uint64_t bits) {
  return INTERN(module, intern_bits, .type = type, .wide_number = bits);
}

static uint32_t intern_float(Module *m, const Call *call) {
  uint32_t width = type_width(m, need_type(m, call, call->type));
  if (opcode_of(m, call->type) != SpvOpTypeFloat || (width != 32 && width != 64))
    fail_call(m, call, "the type is no float of 32 or 64 bits");
  return const_scalar(m, call->type, float_encode(call->real, width)).id;
}

spvt_value spvt_const_float(spvt_module *module, spvt_value type, double number) {
  return INTERN(module, intern_float, .type = type, .real = number);
}

spvt_value spvt_const_composite(spvt_module *module, spvt_value type, const spvt_value *members,
                                size_t count) {
  return INTERN(module, intern, .opcode = SpvOpConstantComposite, .type = type, .args = members,
                .arg_count = count);
}

spvt_value spvt_const_null(spvt_module *module, spvt_value type) {
  return INTERN(module, intern, .opcode = SpvOpConstantNull, .type = type);
}

spvt_value spvt_const_undef(spvt_module *module, spvt_value type) {
  return INTERN(module, intern, .opcode = SpvOpUndef, .type = type);
}

// ---- Variables and functions ----

static uint32_t add_variable(Module *m, const Call *call) {
  Value pointer = type_pointer(m, call->number, need_type(m, call, call->type));
  Call variable = {call->caller,         .opcode = SpvOpVariable,          .type = pointer,
                   .args = &call->value, .arg_count = call->value.id != 0, LITERALS(call->number)};
  if (call->number != SpvStorageClassFunction) return declare(m, &variable);
  Inst inst = need_global_inst(m, &variable);
  Builder b = need_cursor(m, call);
  const Node *function = region_owner(m, b.region);
  while (function->kind != NODE_FUNCTION) function = region_owner(m, node_parent(m, function));
  b.region = first_region(m, function);
  b.before = node_at(m, b.region->first);
  return build_op(&b, inst.opcode, pointer, inst.args, inst.literals).id;
}

spvt_value spvt_add_variable(spvt_module *module, uint32_t storage_class, spvt_value type,
                             spvt_value initializer) {
  return (Value){
      EDIT(module, add_variable, .number = storage_class, .type = type, .value = initializer)};
}

static uint32_t add_function(Module *m, const Call *call) {
  const Node *type = def_of(m, need_type(m, call, call->type));
  if (type->opcode != SpvOpTypeFunction) fail_call(m, call, "the type is no function type");
  Node *function = function_create(m, NO_VALUE, type->args[0], type->result, 0);
  function->place = line_of_cursor(m);
  for (uint32_t i = 1; i < type->arg_count; i++)
    region_add_input(m, first_region(m, function), type->args[i]);
  return function->result.id;
}

spvt_value spvt_add_function(spvt_module *module, spvt_value type) {
  return (Value){EDIT(module, add_function, .type = type)};
}
