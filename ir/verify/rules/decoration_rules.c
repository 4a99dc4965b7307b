// The rules for decorations: what each may stand on, and which exclude each other.
#include "ir/verify/rules/validator.h"

typedef struct {
  Value target;
  int64_t member;
  const SpvEntry *entry;
  Words parameters;
  // About a wrong target or a repetition, which spirv-val does not look for in strings and groups.
  Complaint *complain;
} RuledDecoration;

static bool is_parameter(const Module *m, Value value) {
  const Region *region = region_at(m, value_at(m, value)->region);
  return !opcode_of(m, value) && region && region->kind == REGION_FUNCTION;
}

// The USAGE_ON bits that a target answers to.
static uint32_t target_usage(const Validator *v, const RuledDecoration *d) {
  const Module *m = v->m;
  uint32_t opcode = opcode_of(m, d->target), usage = USAGE_ON_ANYTHING;
  if (d->member != NO_MEMBER) return USAGE_ON_MEMBER;
  if (opcode == SpvOpTypeStruct) usage |= USAGE_ON_STRUCT;
  if (is_array_type(m, d->target) || type_is_pointer(m, d->target)) usage |= USAGE_ON_ARRAY;
  if (spv_is_variable(opcode)) usage |= USAGE_ON_VARIABLE;
  if ((is_parameter(m, d->target) || opcode == OP_RAW_ACCESS_CHAIN ||
       opcode == OP_BUFFER_POINTER) &&
      type_is_pointer(m, type_of(m, d->target)))
    usage |= USAGE_ON_PARAMETER;
  if (is_any_constant(v, d->target)) usage |= USAGE_ON_CONSTANT;
  if (opcode >= SpvOpSpecConstantTrue && opcode <= SpvOpSpecConstant)
    usage |= USAGE_ON_SPEC_CONSTANT;
  return usage;
}

static const char *describe_targets(Module *m, uint32_t usage) {
  static const char *const names[] = {"a struct's member",
                                      "a struct type",
                                      "an array or pointer type",
                                      "a variable",
                                      "a pointer parameter",
                                      "a constant",
                                      "a scalar specialization constant",
                                      "a whole value or type"};
  const char *text = NULL;
  for (size_t i = 0; i < LENGTH(names); i++) {
    if (usage & (uint32_t)USAGE_ON_MEMBER << i)
      text = text ? format_text(m, "%s or %s", text, names[i]) : names[i];
  }
  return text;
}

static void validate_target(Validator *v, const RuledDecoration *d) {
  Module *m = v->m;
  const SpvRules *rules = spv_rules(d->entry);
  if (!rules->usage) return;
  if (!(rules->usage & target_usage(v, d)))
    d->complain(v, "%s can only decorate %s", d->entry->name, describe_targets(m, rules->usage));
  Value type = type_of(m, d->target);
  if (v->vulkan && d->member == NO_MEMBER && type_is_pointer(m, type) &&
      !type_fits(v, type, rules->type))
    d->complain(v, "in Vulkan, nothing in %s can have %s",
                spv_storage_class(type_storage_class(m, type))->name, d->entry->name);
}

// ---- Single decorations ----

static Value decorated_type(const Validator *v, const RuledDecoration *d) {
  if (d->member != NO_MEMBER) return type_member(v->m, d->target, (uint32_t)d->member);
  return type_pointee(v->m, type_of(v->m, d->target));
}

static void validate_component(Validator *v, const RuledDecoration *d) {
  Module *m = v->m;
  Value type = notes_of(v, decorated_type(v, d))->element;
  uint32_t storage = type_storage_class(m, type_of(m, d->target));
  if (spv_is_variable(opcode_of(m, d->target)) && storage != SpvStorageClassInput &&
      storage != SpvStorageClassOutput)
    fault(v, "only inputs and outputs can have a Component");
  if (!v->vulkan) return;
  uint32_t width = type_width(m, lane_type(m, type)), step = width == 64 ? 2 : 1;
  uint64_t first = d->parameters.at[0];
  if (!width)
    fault(v, "only numbers, vectors and arrays of them can have a Component, not %s",
          spell(v, type));
  else if (first % step || first + (uint64_t)step * lane_count(m, type) > 4)
    fault(v, "%s does not fit in a location from Component %u on", spell(v, type),
          d->parameters.at[0]);
}

static void validate_access_decoration(Validator *v, const RuledDecoration *d) {
  Module *m = v->m;
  uint32_t storage = type_storage_class(m, type_of(m, d->target));
  const Node *content = def_of(m, without_array(m, decorated_type(v, d)));
  if (d->member != NO_MEMBER || !content->opcode || !op_is(content, OP_KNOWN)) return;
  if (storage == SpvStorageClassFunction || storage == SpvStorageClassPrivate) {
    if (d->entry->number == SpvDecorationNonWritable && !is_parameter(m, d->target)) {
      need_version(v, 4, "NonWritable on a Function or Private variable");
      return;
    }
  }
  bool is_storage_image = content->opcode == SpvOpTypeImage && node_literal(content, 4) == 2;
  bool is_buffer = spv_storage_class(storage)->space == SPACE_BUFFERS;
  if (!is_storage_image && !is_buffer && storage != STORAGE_CLASS_TILE_ATTACHMENT)
    fault(v, "%s is for buffers and storage images, not for %s", d->entry->name,
          spell(v, type_of(m, d->target)));
}

static void validate_wrap(Validator *v, const RuledDecoration *d) {
  switch (opcode_of(v->m, d->target)) {
  case SpvOpIAdd:
  case SpvOpISub:
  case SpvOpIMul:
  case SpvOpShiftLeftLogical:
  case SpvOpSNegate:
  case SpvOpExtInst: return;
  default: fault(v, "%s is for IAdd, ISub, IMul, ShiftLeftLogical and SNegate", d->entry->name);
  }
}

static void validate_rounding(Validator *v, const RuledDecoration *d) {
  if (v->is_shader && opcode_of(v->m, d->target) != SpvOpFConvert)
    fault(v, "in a shader, FPRoundingMode is for FConvert");
  if (v->vulkan && !may_store_width(v, 16))
    fault(v, "in Vulkan, FPRoundingMode needs a capability to store 16-bit numbers");
  if (v->vulkan && d->parameters.at[0] > SpvFPRoundingModeRTZ)
    fault(v, "Vulkan rounds only by RTE and RTZ");
}

static void validate_built_in_target(Validator *v, const RuledDecoration *d) {
  bool wants_constant = v->is_shader && d->parameters.at[0] == SpvBuiltInWorkgroupSize;
  if (d->member == NO_MEMBER && is_any_constant(v, d->target) != wants_constant)
    fault(v, "BuiltIn %s must decorate a %s",
          name_enumerant(&spv_kind_BuiltIn, d->parameters.at[0]),
          wants_constant ? "constant" : "variable");
}

static bool is_import(const Validator *v, Value value) {
  Words linkage;
  return value_decoration(v->m, value, SpvDecorationLinkageAttributes, &linkage) &&
         LAST(linkage) == SpvLinkageTypeImport;
}

static void validate_meaning(Validator *v, const RuledDecoration *d) {
  Module *m = v->m;
  switch (d->entry->number) {
  case SpvDecorationRelaxedPrecision:
    if (d->member == NO_MEMBER && value_is_type(m, d->target))
      fault(v, "RelaxedPrecision cannot decorate a type");
    break;
  case SpvDecorationUniform:
  case SpvDecorationUniformId:
    if (!type_of(m, d->target).id || opcode_of(m, type_of(m, d->target)) == SpvOpTypeVoid)
      fault(v, "%s must decorate a value", d->entry->name);
    break;
  case SpvDecorationComponent: validate_component(v, d); break;
  case SpvDecorationCoherent:
  case SpvDecorationVolatile:
    if (v->memory_model == SpvMemoryModelVulkan)
      fault(v, "Vulkan's memory model has no decoration %s: each access says so", d->entry->name);
    break;
  case SpvDecorationNonWritable:
  case SpvDecorationNonReadable: validate_access_decoration(v, d); break;
  case SpvDecorationNoSignedWrap:
  case SpvDecorationNoUnsignedWrap: validate_wrap(v, d); break;
  case SpvDecorationFPRoundingMode: validate_rounding(v, d); break;
  case SpvDecorationBuiltIn: validate_built_in_target(v, d); break;
  case SpvDecorationLinkageAttributes:
    if (spv_is_variable(opcode_of(m, d->target)) && is_import(v, d->target) &&
        variable_initializer(def_of(m, d->target)).id)
      fault(v, "an imported variable cannot have an initializer");
    break;
  default: break;
  }
}

// ---- Lists of decorations ----

// `seen` holds, by member and by kind or group, 1 + the kind that came first.
static void validate_company(Validator *v, const RuledDecoration *d, PairMap *seen) {
  const SpvRules *rules = spv_rules(d->entry);
  if (rules->usage & USAGE_REPEATS) return;
  uint32_t key = rules->group ? UINT32_MAX - rules->group : d->entry->number;
  uint32_t *earlier = pairmap_at(v->m, seen, (uint32_t)(d->member + 1), key);
  if (*earlier == d->entry->number + 1)
    d->complain(v, "%s is given twice", d->entry->name);
  else if (*earlier)
    d->complain(v, "%s and %s exclude each other",
                name_enumerant(&spv_kind_Decoration, *earlier - 1), d->entry->name);
  *earlier = d->entry->number + 1;
}

static bool has_member(Validator *v, Value target, int64_t member, Complaint *complain) {
  const Node *def = def_of(v->m, target);
  if (def->opcode == SpvOpTypeStruct && member < def->arg_count) return true;
  complain(v, "there is no member %u to name or decorate", (uint32_t)member);
  return false;
}

static void validate_attribute(Validator *v, Value value, Inst attr, PairMap *seen) {
  bool is_string = attr.opcode == SpvOpDecorateString || attr.opcode == SpvOpMemberDecorateString;
  RuledDecoration d = {.target = value,
                       .complain = is_string || v->m->input.had_groups ? caution : fault};
  Words words;
  validate_features(v, attr);
  if (attr.opcode == SpvOpMemberName) has_member(v, value, attr.literals.at[0], fault);
  if (attr.opcode == SpvOpTypeForwardPointer && !type_is_pointer(v->m, value))
    fault(v, "only a pointer type can be declared forward");
  if (!split_decoration(attr, &d.member, &words)) return;
  if (d.member != NO_MEMBER && !has_member(v, value, d.member, is_string ? caution : fault)) return;
  d.entry = spv_find_number(&spv_kind_Decoration.enumerants, words.at[0]);
  d.parameters = words_from(words, 1);
  if ((attr.opcode == SpvOpDecorateId || attr.opcode == OP_MEMBER_DECORATE_ID) !=
      (attr.args.count > 0))
    (d.member == NO_MEMBER ? fault : caution)(v, "%s must be given %s OpDecorateId", d.entry->name,
                                              attr.args.count ? "with" : "without");
  FOR_EACH (const Value, id, attr.args) {
    if ((d.entry->number == DECORATION_ARRAY_STRIDE_ID ||
         d.entry->number == DECORATION_OFFSET_ID) &&
        type_width(v->m, type_of(v->m, *id)) != 32)
      fault(v, "%s takes a 32-bit integer", d.entry->name);
  }
  validate_target(v, &d);
  if (!v->is_faulted) validate_meaning(v, &d);
  if (seen && !attr.args.count) validate_company(v, &d, seen);
}

void validate_decorations(Validator *v, const Node *owner, Value value) {
  Module *m = v->m;
  if (owner->kind == NODE_FUNCTION && SAME(owner->result, value) &&
      function_is_imported(m, owner) != is_import(v, value))
    fault(v, function_is_imported(m, owner)
                 ? "a function without a body needs LinkageAttributes with Import"
                 : "an imported function cannot have a body");
  Words list = attrs_words(m, value_at(m, value)->attrs);
  if (!list.count) return;
  bool has_several = attr_after(list, attr_at(list, 0)).opcode;
  PairMap seen = {0};
  FOR_ATTRS (m, attr, value_at(m, value)->attrs) {
    visit(v, owner);
    validate_attribute(v, value, attr, has_several ? &seen : NULL);
  }
  pairmap_free(&seen);
}
