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

static Inst need_global_inst(Module *m, Inst given, Value type) {
  Inst inst = need_inst(m, given, type);
  // Where a type has operands, the first is a type. Later ones may be values, such as a length.
  bool takes_types = inst.opcode == SpvOpTypeStruct || inst.opcode == SpvOpTypeFunction;
  for (uint32_t i = 0; i < inst.args.count; i++) {
    if (!value_is_global(m, inst.args.at[i]))
      fail_call(m, "%s is inside a function", describe_value(m, inst.args.at[i]));
    if (takes_types || (i == 0 && (spv_instruction(inst.opcode)->flags & SPV_IS_TYPE)))
      need_type(m, inst.args.at[i]);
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

static Value declare(Module *m, Inst given, Value type) {
  Inst inst = need_global_inst(m, given, type);
  if (spv_section(inst.opcode) != SECTION_NONE) return add_to_header(m, inst);
  Node *node = global_declare(m, inst, type, NO_VALUE, !opcode_is_declared_once(inst.opcode));
  if (spv_is_variable(inst.opcode)) node->place = line_of_cursor(m);
  return node->result;
}

spvt_value spvt_declare(spvt_module *m, uint32_t opcode, spvt_value type, const spvt_value *args,
                        size_t arg_count, const uint32_t *literals, size_t literal_count) {
  volatile Value declared = NO_VALUE;
  EDIT (m) {
    Inst given = need_arrays(m, opcode, args, arg_count, literals, literal_count);
    declared = declare(m, given, type);
  }
  return declared;
}

// Asking for a shared value is no change to the code, though the value may be new.
static Value intern(Module *m, Inst given, Value type) {
  Inst inst = need_global_inst(m, given, type);
  if (!spv_opcode_is(inst.opcode, OP_INTERNED))
    fail_call(m, "an Op%s cannot be shared: use spvt_declare()", spvt_opcode_name(inst.opcode));
  uint32_t known = m->values.count;
  Value shared = global_intern(m, inst, type);
  // A new type can change a fact about the module, as the first physical pointer does.
  m->revisions.declarations += shared.id >= known && !type.id;
  return shared;
}

spvt_value spvt_intern(spvt_module *m, uint32_t opcode, spvt_value type, const spvt_value *args,
                       size_t arg_count, const uint32_t *literals, size_t literal_count) {
  volatile Value shared = NO_VALUE;
  EDIT_NO_CODE (m) {
    Inst given = need_arrays(m, opcode, args, arg_count, literals, literal_count);
    shared = intern(m, given, type);
  }
  return shared;
}

// ---- The header ----

void spvt_set_spirv_version(spvt_module *m, uint32_t version) {
  EDIT (m) {
    if ((version & 0xFFFF00FF) != 0x00010000 || version > SpvVersion)
      fail_call(m, "0x%08x is no version of SPIR-V up to %s", version, spv_grammar_version);
    m->version = version;
  }
}

void spvt_set_memory_model(spvt_module *m, uint32_t addressing, uint32_t memory) {
  EDIT (m) declare(m, (Inst){SpvOpMemoryModel, NO_VALUES, WORDS(addressing, memory)}, NO_VALUE);
}

void spvt_add_capability(spvt_module *m, uint32_t capability) {
  EDIT (m) declare(m, (Inst){SpvOpCapability, NO_VALUES, WORDS(capability)}, NO_VALUE);
}

static Value declare_text(Module *m, uint32_t opcode, const char *text) {
  Words words = str_words(m, str_intern(m, text, strlen(need_text(m, text))));
  return declare(m, need_arrays(m, opcode, NULL, 0, words.at, words.count), NO_VALUE);
}

void spvt_add_extension(spvt_module *m, const char *name) {
  EDIT (m) declare_text(m, SpvOpExtension, name);
}

spvt_value spvt_import_set(spvt_module *m, const char *name) {
  volatile Value set = NO_VALUE;
  EDIT (m) set = declare_text(m, SpvOpExtInstImport, name);
  return set;
}

spvt_value spvt_add_string(spvt_module *m, const char *text) {
  volatile Value string = NO_VALUE;
  EDIT (m) string = declare_text(m, SpvOpString, text);
  return string;
}

// Adds an entry point or an execution mode, whose literals are its `kind` and then the `rest`.
static void describe_entry_point(Module *m, uint32_t opcode, Values args, uint32_t kind,
                                 Words rest) {
  WordVec literals = {0};
  PUSH(m, literals, kind);
  APPEND(m, literals, rest.at, rest.count);
  Inst inst = {opcode, args, WORDS_OF(literals)};
  need_fit(m, inst);
  add_to_header(m, inst);
  VEC_FREE(literals);
}

void spvt_add_entry_point(spvt_module *m, uint32_t model, spvt_value function, const char *name,
                          const spvt_value *variables, size_t count) {
  EDIT (m) {
    Value entry = need_function(m, function)->result;
    Values args = need_operands(m, entry, need_values(m, variables, count));
    Str spelled = str_intern(m, name, strlen(need_text(m, name)));
    describe_entry_point(m, SpvOpEntryPoint, args, model, str_words(m, spelled));
  }
}

void spvt_add_execution_mode(spvt_module *m, spvt_value function, uint32_t mode,
                             const uint32_t *literals, size_t count) {
  EDIT (m) {
    Value entry = need_function(m, function)->result;
    Words parameters = need_words(m, literals, count);
    describe_entry_point(m, SpvOpExecutionMode, VALUES(entry), mode, parameters);
  }
}

// ---- Types ----

// All that a public function for one kind of shared type has to do.
static Value share_type(Module *m, const char *caller, uint32_t opcode, Values args,
                        Words literals) {
  volatile Value type = NO_VALUE;
  GUARD_CALL (m, caller, KEEPS_CODE) type = intern(m, (Inst){opcode, args, literals}, NO_VALUE);
  return type;
}

spvt_value spvt_type_void(spvt_module *m) {
  return share_type(m, __func__, SpvOpTypeVoid, NO_VALUES, NO_WORDS);
}

spvt_value spvt_type_bool(spvt_module *m) {
  return share_type(m, __func__, SpvOpTypeBool, NO_VALUES, NO_WORDS);
}

spvt_value spvt_type_int(spvt_module *m, uint32_t width, bool is_signed) {
  return share_type(m, __func__, SpvOpTypeInt, NO_VALUES, WORDS(width, is_signed));
}

spvt_value spvt_type_float(spvt_module *m, uint32_t width) {
  return share_type(m, __func__, SpvOpTypeFloat, NO_VALUES, WORDS(width));
}

spvt_value spvt_type_vector(spvt_module *m, spvt_value element, uint32_t count) {
  return share_type(m, __func__, SpvOpTypeVector, VALUES(element), WORDS(count));
}

spvt_value spvt_type_array(spvt_module *m, spvt_value element, uint32_t length) {
  Value count = spvt_const_bits(m, spvt_type_int(m, 32, false), length);
  return share_type(m, __func__, SpvOpTypeArray, VALUES(element, count), NO_WORDS);
}

spvt_value spvt_type_pointer(spvt_module *m, uint32_t storage_class, spvt_value pointee) {
  return share_type(m, __func__, SpvOpTypePointer, VALUES(pointee), WORDS(storage_class));
}

spvt_value spvt_type_struct(spvt_module *m, const spvt_value *members, size_t count) {
  volatile Value type = NO_VALUE;
  EDIT (m) {
    Inst given = {SpvOpTypeStruct, need_values(m, members, count), NO_WORDS};
    type = declare(m, given, NO_VALUE);
  }
  return type;
}

spvt_value spvt_type_function(spvt_module *m, spvt_value result, const spvt_value *parameters,
                              size_t count) {
  volatile Value type = NO_VALUE;
  EDIT_NO_CODE (m) {
    need_type(m, result);
    Values parts = need_operands(m, result, need_values(m, parameters, count));
    FOR_EACH (const Value, part, parts) need_type(m, *part);
    type = global_intern(m, (Inst){SpvOpTypeFunction, parts, NO_WORDS}, NO_VALUE);
  }
  return type;
}

// ---- Constants ----

// The same for a constant that has no operands.
static Value share_constant(Module *m, const char *caller, uint32_t opcode, Value type) {
  volatile Value constant = NO_VALUE;
  GUARD_CALL (m, caller, KEEPS_CODE) constant = intern(m, (Inst){.opcode = opcode}, type);
  return constant;
}

spvt_value spvt_const_bool(spvt_module *m, bool truth) {
  uint32_t opcode = truth ? SpvOpConstantTrue : SpvOpConstantFalse;
  return share_constant(m, __func__, opcode, spvt_type_bool(m));
}

spvt_value spvt_const_null(spvt_module *m, spvt_value type) {
  return share_constant(m, __func__, SpvOpConstantNull, type);
}

spvt_value spvt_const_undef(spvt_module *m, spvt_value type) {
  return share_constant(m, __func__, SpvOpUndef, type);
}

spvt_value spvt_const_bits(spvt_module *m, spvt_value type, uint64_t bits) {
  volatile Value constant = NO_VALUE;
  EDIT_NO_CODE (m) {
    uint32_t width = type_width(m, need_type(m, type));
    if (!width || width > 64) fail_call(m, "the type is no integer or float of up to 64 bits");
    constant = const_scalar(m, type, bits);
  }
  return constant;
}

spvt_value spvt_const_float(spvt_module *m, spvt_value type, double number) {
  volatile Value constant = NO_VALUE;
  EDIT_NO_CODE (m) {
    uint32_t width = type_width(m, need_type(m, type));
    if (opcode_of(m, type) != SpvOpTypeFloat || (width != 32 && width != 64))
      fail_call(m, "the type is no float of 32 or 64 bits");
    constant = const_scalar(m, type, float_encode(number, width));
  }
  return constant;
}

spvt_value spvt_const_composite(spvt_module *m, spvt_value type, const spvt_value *members,
                                size_t count) {
  volatile Value constant = NO_VALUE;
  EDIT_NO_CODE (m) {
    Inst given = {SpvOpConstantComposite, need_values(m, members, count), NO_WORDS};
    constant = intern(m, given, type);
  }
  return constant;
}

// ---- Variables and functions ----

// Puts a variable at the start of the cursor's function.
static Value add_local(Module *m, Inst given, Value pointer) {
  Inst inst = need_global_inst(m, given, pointer);
  Builder b = need_cursor(m);
  const Node *function = region_owner(m, b.region);
  if (function->kind != NODE_FUNCTION) function = node_enclosing(m, function, NODE_FUNCTION);
  b.region = first_region(m, function);
  b.before = node_at(m, b.region->first);
  return build_op(&b, inst.opcode, pointer, inst.args, inst.literals);
}

spvt_value spvt_add_variable(spvt_module *m, uint32_t storage_class, spvt_value type,
                             spvt_value initializer) {
  volatile Value variable = NO_VALUE;
  EDIT (m) {
    Value pointer = type_pointer(m, storage_class, need_type(m, type));
    Inst given = {SpvOpVariable, {&initializer, initializer.id != 0}, WORDS(storage_class)};
    bool is_local = storage_class == SpvStorageClassFunction;
    variable = is_local ? add_local(m, given, pointer) : declare(m, given, pointer);
  }
  return variable;
}

spvt_value spvt_add_function(spvt_module *m, spvt_value type) {
  volatile Value added = NO_VALUE;
  EDIT (m) {
    const Node *signature = def_of(m, need_type(m, type));
    if (signature->opcode != SpvOpTypeFunction) fail_call(m, "the type is no function type");
    Node *function = function_create(m, NO_VALUE, signature->args[0], type, 0);
    function->place = line_of_cursor(m);
    FOR_EACH (const Value, parameter, values_from(node_args(signature), 1))
      region_add_input(m, first_region(m, function), *parameter);
    added = function->result;
  }
  return added;
}
