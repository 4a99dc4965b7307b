// Vulkan's rules for built-ins: their types, and which stages read and write them. usage.txt has
// them as rows.
#include "ir/verify/rules/validator.h"

typedef struct {
  const SpvEntry *entry;
  Value global; // the variable or constant
  Value type;   // of the built-in: a member's, or all that the variable holds
  uint32_t storage;
  bool is_member, is_per_primitive;
  bool has_per_primitive_company; // some member of its block is, which is all that spirv-val asks
} RuledBuiltIn;

static void expect_built_in_type(Validator *v, const RuledBuiltIn *b, bool may_be_array) {
  uint32_t pattern = spv_rules(b->entry)->type;
  if (type_fits(v, b->type, pattern) ||
      (may_be_array && type_fits(v, without_array(v->m, b->type), pattern)))
    return;
  fault_type(v, format_text(v->m, "BuiltIn %s", b->entry->name), describe_pattern(v, pattern),
             b->type);
}

static void validate_declaration(Validator *v, const RuledBuiltIn *b) {
  const SpvRules *rules = spv_rules(b->entry);
  if (!(rules->usage & (USAGE_PER_VERTEX | USAGE_PER_PRIMITIVE))) expect_built_in_type(v, b, false);
  if (is_any_constant(v, b->global) || (!rules->stages && !rules->outputs)) return;
  if (b->storage == SpvStorageClassInput ? !rules->stages
                                         : b->storage != SpvStorageClassOutput || !rules->outputs)
    fault(v, "BuiltIn %s must be in %s, not %s", b->entry->name,
          !rules->outputs  ? "Input"
          : !rules->stages ? "Output"
                           : "Input or Output",
          spv_storage_class(b->storage)->name);
  bool is_level =
      b->entry->number == SpvBuiltInTessLevelOuter || b->entry->number == SpvBuiltInTessLevelInner;
  if (is_level && !b->is_member && !has_decoration(v, b->global, SpvDecorationPatch))
    fault(v, "BuiltIn %s needs the decoration Patch", b->entry->name);
}

static void expect_primitive_count(Validator *v, const RuledBuiltIn *b, const EntryScope *entry) {
  const Node *mode = entry->modes->groups[GROUP_PRIMITIVE_COUNT];
  uint32_t length = type_member_count(v->m, variable_type(v->m, def_of(v->m, b->global)));
  if (mode && length && length != node_literal(mode, 1))
    fault(v, "BuiltIn %s needs an element for each of the %u primitives of \"%s\", but has %u",
          b->entry->name, node_literal(mode, 1), entry->name, length);
}

static uint32_t topology_of(uint32_t built_in) {
  switch (built_in) {
  case SpvBuiltInPrimitivePointIndicesEXT: return SpvExecutionModeOutputPoints;
  case SpvBuiltInPrimitiveLineIndicesEXT: return SpvExecutionModeOutputLinesNV;
  case SpvBuiltInPrimitiveTriangleIndicesEXT: return SpvExecutionModeOutputTrianglesNV;
  default: return 0;
  }
}

static void validate_mesh_output(Validator *v, const RuledBuiltIn *b, const EntryScope *entry) {
  const Node *mode = entry->modes->groups[GROUP_OUTPUT_PRIMITIVE];
  uint32_t topology = topology_of(b->entry->number);
  bool is_per_primitive = spv_rules(b->entry)->usage & USAGE_PER_PRIMITIVE;
  if (topology && mode && node_literal(mode, 0) != topology)
    fault(v, "BuiltIn %s needs the execution mode %s", b->entry->name,
          name_enumerant(&spv_kind_ExecutionMode, topology));
  if (is_per_primitive && !b->is_per_primitive)
    (b->has_per_primitive_company ? caution : fault)(
        v, "in a mesh shader, BuiltIn %s needs the decoration PerPrimitiveEXT", b->entry->name);
  if (topology || is_per_primitive) expect_primitive_count(v, b, entry);
}

// What a built-in needs only in some stages.
static void validate_stage_needs(Validator *v, const RuledBuiltIn *b, const EntryScope *entry) {
  uint32_t number = b->entry->number;
  if (number == SpvBuiltInFragDepth && !entry->modes->groups[GROUP_DEPTH_OUTPUT])
    fault(v, "BuiltIn FragDepth needs the execution mode DepthReplacing on \"%s\"", entry->name);
  if ((number == SpvBuiltInLayer || number == SpvBuiltInViewportIndex) &&
      (entry->stage & (STAGE_VERT | STAGE_TESE)) &&
      !has_capability(v, SpvCapabilityShaderViewportIndexLayerEXT))
    need_capability(
        v, number == SpvBuiltInLayer ? SpvCapabilityShaderLayer : SpvCapabilityShaderViewportIndex,
        format_text(v->m, "before the geometry stage, BuiltIn %s", b->entry->name));
  if (node_literal(entry->node, 0) == SpvExecutionModelMeshEXT &&
      b->storage == SpvStorageClassOutput)
    validate_mesh_output(v, b, entry);
}

static void validate_use(Validator *v, const RuledBuiltIn *b, const EntryScope *entry) {
  const SpvRules *rules = spv_rules(b->entry);
  bool is_input = b->storage == SpvStorageClassInput;
  uint32_t stages = is_input ? rules->stages : rules->outputs;
  if (!stages || !entry->stage) return;
  if (!(stages & entry->stage))
    fault_stage(
        v, entry,
        format_text(v->m, "the %s BuiltIn %s", is_input ? "input" : "output", b->entry->name));
  bool has_vertices = !(entry->stage & (STAGE_VERT | STAGE_FRAG));
  if (rules->usage & (USAGE_PER_VERTEX | USAGE_PER_PRIMITIVE))
    expect_built_in_type(v, b,
                         !b->is_member && (has_vertices || (rules->usage & USAGE_PER_PRIMITIVE)));
  validate_stage_needs(v, b, entry);
}

static void validate_built_in(Validator *v, RuledBuiltIn b, uint32_t number,
                              const EntryScope *entry) {
  b.entry = spv_find_number(&spv_kind_BuiltIn.enumerants, number);
  if (!b.entry) return;
  if (entry)
    validate_use(v, &b, entry);
  else
    validate_declaration(v, &b);
}

void validate_built_ins(Validator *v, Value global, const EntryScope *entry) {
  Module *m = v->m;
  const Node *def = def_of(m, global);
  Value type = spv_is_variable(def->opcode) ? variable_type(m, def) : type_of(m, global);
  RuledBuiltIn b = {.global = global,
                    .type = type,
                    .storage = type_storage_class(m, type_of(m, global)),
                    .is_per_primitive = has_decoration(v, global, SpvDecorationPerPrimitiveNV)};
  Words built_in;
  if (value_decoration(m, global, SpvDecorationBuiltIn, &built_in))
    validate_built_in(v, b, built_in.at[0], entry);
  Value block = notes_of(v, type)->element;
  const TypeNotes *notes = notes_of(v, block);
  if (!notes->has_built_ins || !spv_is_variable(def->opcode)) return;
  b.is_member = true;
  for (uint32_t i = 0; i < def_of(m, block)->arg_count; i++)
    b.has_per_primitive_company |= notes->members[i].is_per_primitive;
  for (uint32_t i = 0; i < def_of(m, block)->arg_count; i++) {
    RuledBuiltIn member = b;
    member.type = type_member(m, block, i);
    member.is_per_primitive |= notes->members[i].is_per_primitive;
    if (member_has(&notes->members[i], SpvDecorationBuiltIn))
      validate_built_in(v, member, notes->members[i].built_in, entry);
  }
}
