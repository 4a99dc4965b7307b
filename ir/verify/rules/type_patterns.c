// Matches an op against its signature, and says in the text form's types what a pattern wants.
//
// Matching gives each variable the first type or size that it meets. So for `T, T -> T:floats` with
// the result vec3<f32>, a wrong operand is told to be just that.
#include "ir/verify/rules/validator.h"

// The length of a cooperative matrix, which equals that of no vector.
#define MATRIX_LANES UINT32_MAX

typedef struct {
  uint32_t values[MAX_PATTERN_VARIABLES]; // a size, or a type's handle
  uint32_t is_bound;                      // a bit for each
} PatternBindings;

static bool known_size(const PatternBindings *bindings, int32_t size, uint32_t *value) {
  if (size == ANY_SIZE) return false;
  *value = size >= 0 ? (uint32_t)size : bindings->values[FIRST_VARIABLE - size];
  return size >= 0 || (bindings->is_bound >> (FIRST_VARIABLE - size) & 1);
}

static bool match_size(PatternBindings *bindings, int32_t size, uint32_t actual) {
  uint32_t wanted = 0;
  if (known_size(bindings, size, &wanted)) return wanted == actual;
  if (size == ANY_SIZE) return true;
  bindings->values[FIRST_VARIABLE - size] = actual;
  bindings->is_bound |= 1U << (FIRST_VARIABLE - size);
  return true;
}

// A length that only a specialization constant gives is 0 here, and could be any.
static bool match_length(PatternBindings *bindings, int32_t size, uint32_t length) {
  return !length || match_size(bindings, size, length);
}

static bool match_type(const Module *m, PatternBindings *bindings, uint32_t index, Value type);

static bool match_lanes(const Module *m, PatternBindings *bindings, const SpvPattern *pattern,
                        Value type) {
  Value lane = lane_type(m, type);
  bool is_matrix = !SAME(lane, type) && is_cooperative_matrix(m, type);
  if (pattern->kind == PATTERN_VEC && (SAME(lane, type) || is_matrix)) return false;
  if (pattern->kind == PATTERN_COOPERATIVE && !is_matrix) return false;
  return match_length(bindings, pattern->sizes[0],
                      is_matrix ? MATRIX_LANES : lane_count(m, type)) &&
         match_type(m, bindings, pattern->parts[0], lane);
}

static bool match_type(const Module *m, PatternBindings *b, uint32_t index, Value type) {
  if (!index) return true;
  const SpvPattern *pattern = &spv_patterns[index];
  const int32_t *sizes = pattern->sizes;
  const uint16_t *parts = pattern->parts;
  const Node *def = def_of(m, type);
  switch (pattern->kind) {
  case PATTERN_EITHER: {
    PatternBindings before = *b;
    if (match_type(m, b, parts[0], type)) return true;
    *b = before;
    return match_type(m, b, parts[1], type);
  }
  case PATTERN_VARIABLE:
    return match_size(b, sizes[0], type.id) && match_type(m, b, parts[0], type);
  case PATTERN_OPCODE: return def->opcode == sizes[0];
  case PATTERN_INT:
  case PATTERN_UINT:
    return def->opcode == SpvOpTypeInt && (pattern->kind == PATTERN_INT || !node_literal(def, 1)) &&
           match_size(b, sizes[0], node_literal(def, 0));
  case PATTERN_FLOAT:
    return def->opcode == SpvOpTypeFloat && match_size(b, sizes[0], node_literal(def, 0));
  case PATTERN_VEC:
  case PATTERN_GEN:
  case PATTERN_COOPERATIVE: return match_lanes(m, b, pattern, type);
  case PATTERN_ARRAY:
    return def->opcode == SpvOpTypeArray && match_length(b, sizes[0], type_member_count(m, type)) &&
           match_type(m, b, parts[0], def->args[0]);
  case PATTERN_MAT:
    return def->opcode == SpvOpTypeMatrix && match_size(b, sizes[0], node_literal(def, 0)) &&
           match_size(b, sizes[1], lane_count(m, def->args[0])) &&
           match_type(m, b, parts[0], lane_type(m, def->args[0]));
  case PATTERN_STRUCT:
    return def->opcode == SpvOpTypeStruct && def->arg_count == 2 &&
           match_type(m, b, parts[0], def->args[0]) && match_type(m, b, parts[1], def->args[1]);
  case PATTERN_PTR:
    return op_is(def, OP_POINTER) && match_size(b, sizes[0], node_literal(def, 0)) &&
           (!def->arg_count || match_type(m, b, parts[0], def->args[0]));
  default: return true;
  }
}

// A function has its return type as a type, but is no value of it.
static bool is_value(const Module *m, Value operand) {
  Value type = type_of(m, operand);
  return type.id && def_of(m, operand)->kind != NODE_FUNCTION &&
         opcode_of(m, type) != SpvOpTypeVoid;
}

static bool match_operand(const Validator *v, PatternBindings *b, uint32_t index, Value operand) {
  const Module *m = v->m;
  const SpvPattern *pattern = &spv_patterns[index];
  const Node *def = def_of(m, operand);
  Value type = type_of(m, operand);
  switch (pattern->kind) {
  case PATTERN_EITHER: {
    PatternBindings before = *b;
    if (match_operand(v, b, pattern->parts[0], operand)) return true;
    *b = before;
    return match_operand(v, b, pattern->parts[1], operand);
  }
  case PATTERN_CONST:
    return is_any_constant(v, operand) && match_type(m, b, pattern->parts[0], type);
  case PATTERN_EXECUTION_SCOPE:
  case PATTERN_MEMORY_SCOPE:
  case PATTERN_SEMANTICS: return opcode_of(m, type) == SpvOpTypeInt && type_width(m, type) == 32;
  case PATTERN_TYPE:
    return value_is_type(m, operand) && match_type(m, b, pattern->parts[0], operand);
  case PATTERN_DEFINED_BY: return def->opcode == pattern->sizes[0];
  case PATTERN_DEBUG:
    return spv_is_ext_inst(def->opcode) && op_is_debug(def) &&
           node_literal(def, 0) == (uint32_t)pattern->sizes[0];
  case PATTERN_ID: return true;
  default: return is_value(m, operand) && match_type(m, b, index, type);
  }
}

// ---- Descriptions ----

static const char *describe(Validator *v, const PatternBindings *b, uint32_t index,
                            const char * or);

static const char *describe_size(Validator *v, const PatternBindings *b, int32_t size,
                                 const char *unknown) {
  uint32_t value = 0;
  return known_size(b, size, &value) ? format_text(v->m, "%u", value) : unknown;
}

static const char *describe_number(Validator *v, const PatternBindings *b, const SpvPattern *number,
                                   const char * or) {
  uint32_t width = 0;
  if (!known_size(b, number->sizes[0], &width))
    return number->kind == PATTERN_INT    ? "integer"
           : number->kind == PATTERN_UINT ? "unsigned"
                                          : "float";
  if (number->kind == PATTERN_INT) return format_text(v->m, "i%u%su%u", width, or, width);
  return format_text(v->m, "%c%u", number->kind == PATTERN_UINT ? 'u' : 'f', width);
}

static const char *describe_lanes(Validator *v, const PatternBindings *b, const SpvPattern *pattern,
                                  const char * or) {
  uint32_t lanes = 0;
  bool is_known = known_size(b, pattern->sizes[0], &lanes);
  const char *lane = describe(v, b, pattern->parts[0], "|");
  if (pattern->kind == PATTERN_COOPERATIVE || (is_known && lanes == MATRIX_LANES))
    return format_text(v->m, "a cooperative matrix of %s", lane);
  if (is_known && lanes == 1) return describe(v, b, pattern->parts[0], or);
  if (is_known) return format_text(v->m, "vec%u<%s>", lanes, lane);
  if (pattern->kind == PATTERN_VEC) return format_text(v->m, "vecN<%s>", lane);
  return format_text(v->m, "%s%svecN<%s>", lane, or, lane);
}

static const char *describe_opcode(Validator *v, int32_t opcode) {
  const SpvEntry *entry = spv_find_opcode((uint32_t)opcode);
  if (opcode == SpvOpTypeBool) return "bool";
  if (opcode == SpvOpTypeVoid) return "void";
  return format_text(v->m, "an Op%s", entry ? entry->name : " of a newer grammar");
}

// `or` stands between choices: a word at the top, and a bar within brackets.
static const char *describe(Validator *v, const PatternBindings *b, uint32_t index,
                            const char * or) {
  Module *m = v->m;
  const SpvPattern *pattern = &spv_patterns[index];
  const uint16_t *parts = pattern->parts;
  uint32_t known = 0;
  bool is_known = known_size(b, pattern->sizes[0], &known);
  const char *first = parts[0] ? describe(v, b, parts[0], "|") : "_";
  switch (pattern->kind) {
  case PATTERN_EITHER:
    return format_text(m, "%s%s%s", describe(v, b, parts[0], or), or, describe(v, b, parts[1], or));
  case PATTERN_VARIABLE: return is_known ? spell(v, (Value){known}) : describe(v, b, parts[0], or);
  case PATTERN_OPCODE:
  case PATTERN_DEFINED_BY: return describe_opcode(v, pattern->sizes[0]);
  case PATTERN_INT:
  case PATTERN_UINT:
  case PATTERN_FLOAT: return describe_number(v, b, pattern, or);
  case PATTERN_VEC:
  case PATTERN_GEN:
  case PATTERN_COOPERATIVE: return describe_lanes(v, b, pattern, or);
  case PATTERN_ARRAY:
    return format_text(m, "array<%s, %s>", first, describe_size(v, b, pattern->sizes[0], "N"));
  case PATTERN_MAT:
    return format_text(
        m, "mat%sx%s<%s>", describe_size(v, b, pattern->sizes[0], "N"),
        describe_size(
            v, b, pattern->sizes[1],
            pattern->sizes[0] == pattern->sizes[1] && pattern->sizes[0] != ANY_SIZE ? "N" : "M"),
        first);
  case PATTERN_STRUCT:
    return format_text(m, "struct { %s, %s }", first, describe(v, b, parts[1], "|"));
  case PATTERN_PTR:
    return format_text(m, "ptr<%s, %s>", is_known ? spv_storage_class(known)->name : "_", first);
  case PATTERN_CONST: return format_text(m, "a constant %s", first);
  case PATTERN_EXECUTION_SCOPE:
  case PATTERN_MEMORY_SCOPE: return "a scope, i32 or u32";
  case PATTERN_SEMANTICS: return "memory semantics, i32 or u32";
  case PATTERN_TYPE:
    return parts[0] ? format_text(m, "the type %s", describe(v, b, parts[0], or)) : "a type";
  case PATTERN_DEBUG:
    return spv_find_number(&spv_sets[SPV_SET_SHADER_DEBUG].instructions, known)->name;
  default: return * or == '|' ? "_" : "a value";
  }
}

// What an operand is, in the terms in which its pattern would have taken it.
static const char *describe_operand(Validator *v, uint32_t pattern, Value operand) {
  Module *m = v->m;
  const Node *def = def_of(m, operand);
  if (value_is_type(m, operand)) return format_text(m, "the type %s", spell(v, operand));
  if (!is_value(m, operand)) {
    const SpvEntry *entry = node_entry(def);
    return format_text(m, "%s%s", entry == spv_instruction(def->opcode) ? "an Op" : "",
                       entry->name);
  }
  const char *type = spell(v, type_of(m, operand));
  bool lacks_constant = spv_patterns[pattern].kind == PATTERN_CONST && !is_any_constant(v, operand);
  return lacks_constant ? format_text(m, "a computed %s", type) : type;
}

const char *describe_pattern(Validator *v, uint32_t pattern) {
  return describe(v, &(PatternBindings){0}, pattern, " or ");
}

bool type_fits(Validator *v, Value type, uint32_t pattern) {
  return match_type(v->m, &(PatternBindings){0}, pattern, type);
}

// ---- Signatures ----

static uint32_t operand_pattern(const SpvRules *rules, uint32_t index) {
  if (index >= rules->operand_count && !rules->repeats_operand) return 0;
  return spv_operand_patterns[rules->operands + MIN(index, rules->operand_count - 1U)];
}

static void validate_role(Validator *v, const RuledOp *op, uint32_t index, SpvPatternKind kind) {
  if (kind == PATTERN_EXECUTION_SCOPE) validate_execution_scope(v, op, op->operands.at[index]);
  if (kind == PATTERN_MEMORY_SCOPE) validate_memory_scope(v, op->operands.at[index]);
  if (kind == PATTERN_SEMANTICS) validate_semantics(v, op, index);
}

// In arithmetic, spirv-val compares cooperative matrices by their shapes, and asks that floats go
// with floats.
static bool is_like_matrix(const Module *m, const RuledOp *op, Value type) {
  return op->opcode >= SpvOpSNegate && op->opcode <= SpvOpFDiv && is_cooperative_matrix(m, type) &&
         is_cooperative_matrix(m, op->type) &&
         (opcode_of(m, lane_type(m, op->type)) == SpvOpTypeInt ||
          opcode_of(m, lane_type(m, type)) == SpvOpTypeFloat);
}

// Even where spirv-val does not look at types, it takes no type, function or logical pointer.
static Complaint *complaint_about(const Validator *v, const RuledOp *op, Value operand) {
  Value type = type_of(v->m, operand);
  if (spv_rules(op->entry)->rule != RULE_ADVICE)
    return is_like_matrix(v->m, op, type) ? caution : fault;
  bool is_out_of_place = value_is_type(v->m, operand) ||
                         def_of(v->m, operand)->kind == NODE_FUNCTION ||
                         is_logical_pointer(v, type);
  return op->opcode && is_out_of_place ? fault : caution;
}

bool validate_signature(Validator *v, const RuledOp *op) {
  const SpvRules *rules = spv_rules(op->entry);
  PatternBindings bindings = {0};
  if (op->type.id && !match_type(v->m, &bindings, rules->type, op->type)) {
    (rules->rule == RULE_ADVICE ? caution : fault)(v, "%s must be %s, not %s", name_result(v, op),
                                                   describe_pattern(v, rules->type),
                                                   spell(v, op->type));
    return false;
  }
  for (uint32_t i = 0; i < op->operands.count; i++) {
    uint32_t pattern = operand_pattern(rules, i);
    Value operand = op->operands.at[i];
    PatternBindings before = bindings;
    if (!match_operand(v, &bindings, pattern, operand)) {
      complaint_about(v, op, operand)(v, "%s must be %s, not %s", name_operand(v, op, i),
                                      describe(v, &before, pattern, " or "),
                                      describe_operand(v, pattern, operand));
      if (v->is_faulted) return false;
      bindings = before;
    }
    if (v->is_whole) validate_role(v, op, i, spv_patterns[pattern].kind);
  }
  return true;
}
