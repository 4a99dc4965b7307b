// The rules for execution modes: which stages take each, and which each stage needs.
#include "ir/verify/rules/validator.h"

static const char *mode_name(const Node *mode) {
  return name_enumerant(&spv_kind_ExecutionMode, node_literal(mode, 0));
}

static void validate_mode_operands(Validator *v, const Node *mode) {
  Values ids = values_from(node_args(mode), 1);
  if ((mode->opcode == SpvOpExecutionModeId) != (ids.count > 0))
    fault(v, "%s must be given with %s", mode_name(mode),
          ids.count ? "ExecutionModeId" : "ExecutionMode");
  // The first operand of FPFastMathDefault is a type.
  bool names_type = node_literal(mode, 0) == MODE_FP_FAST_MATH_DEFAULT;
  if (names_type && opcode_of(v->m, ids.at[0]) != SpvOpTypeFloat)
    fault(v, "%s must name a float type", mode_name(mode));
  FOR_EACH (const Value, id, values_from(ids, names_type)) {
    if (!is_any_constant(v, *id) && opcode_of(v->m, *id) != SpvOpString)
      fault(v, "the operands of %s must be constants", mode_name(mode));
  }
  if (node_literal(mode, 0) == SpvExecutionModeLocalSizeId && v->vulkan &&
      v->vulkan < VERSION_OF(1, 3))
    fault(v, "LocalSizeId needs vulkan1.3");
}

static void note_mode(Validator *v, EntryModes *modes, const Node *mode, PairMap *seen) {
  uint32_t number = node_literal(mode, 0);
  const SpvRules *rules = spv_rules(spv_find_number(&spv_kind_ExecutionMode.enumerants, number));
  if (rules->stages && (modes->stages & ~(uint32_t)rules->stages))
    fault(v, "%s is a mode only for %s", mode_name(mode), describe_stages(v, rules->stages));
  if (!(rules->usage & USAGE_REPEATS) && (*pairmap_at(v->m, seen, mode->args[0].id, number))++)
    fault(v, "%s is given twice", mode_name(mode));
  if (rules->group && modes->groups[rules->group])
    fault(v, "%s and %s exclude each other", mode_name(modes->groups[rules->group]),
          mode_name(mode));
  modes->groups[rules->group] = mode;
  if (number == SpvExecutionModeLocalSize || number == SpvExecutionModeLocalSizeId)
    modes->local_size = mode;
  if (number == SpvExecutionModeDerivativeGroupQuadsNV ||
      number == SpvExecutionModeDerivativeGroupLinearNV)
    modes->derivative_groups = mode;
  bool is_count = rules->group == GROUP_VERTEX_COUNT || rules->group == GROUP_PRIMITIVE_COUNT;
  if (is_count && !node_literal(mode, 1) && v->vulkan &&
      has_capability(v, SpvCapabilityMeshShadingEXT))
    fault(v, "%s must be at least 1", mode_name(mode));
}

// Gathers the modes of each function that is an entry point.
void validate_modes(Validator *v) {
  Module *m = v->m;
  FOR_NODES (m, node, m->header) {
    if (spv_section(node->opcode) != SECTION_ENTRY_POINTS) continue;
    Value function = node_arg(node, node->opcode != SpvOpEntryPoint);
    if (!idmap_get(v->mode_index, function.id)) {
      PUSH(m, v->modes, (EntryModes){0});
      idmap_set(v->mode_index, function.id, v->modes.count);
    }
    v->modes.at[idmap_get(v->mode_index, function.id) - 1].stages |=
        stage_of_model(node_literal(node, 0));
  }
  PairMap seen = {0};
  FOR_NODES (m, node, m->header) {
    if (spv_section(node->opcode) != SECTION_MODES) continue;
    uint32_t index = idmap_get(v->mode_index, node->args[0].id);
    visit(v, node);
    if (!index) fault(v, "%s is not an entry point", spell(v, node->args[0]));
    validate_mode_operands(v, node);
    if (index) note_mode(v, &v->modes.at[index - 1], node, &seen);
  }
  pairmap_free(&seen);
}

static void need_mode(Validator *v, const EntryScope *entry, uint32_t stages, SpvGroup group,
                      const char *modes) {
  visit(v, entry->node);
  if ((entry->stage & stages) && !entry->modes->groups[group])
    fault(v, "%s need the execution mode %s", describe_stages(v, entry->stage), modes);
}

// False where a specialization constant decides. The built-in overrides the mode.
static bool read_workgroup_size(const Validator *v, const Node *mode, uint64_t size[3]) {
  const Node *source = v->workgroup_size.id ? def_of(v->m, v->workgroup_size) : mode;
  if (!source) return false;
  for (uint32_t i = 0; i < 3; i++) {
    size[i] = node_literal(source, i + 1);
    if (source->opcode == SpvOpExecutionMode && source->literal_count == 4) continue;
    if (!const_get_int(v->m, node_arg(source, i + (source == mode)), &size[i])) return false;
  }
  return true;
}

static void validate_workgroup_size(Validator *v, const EntryScope *entry) {
  const Node *groups = entry->modes->derivative_groups;
  uint64_t size[3];
  visit(v, entry->node);
  if (v->vulkan && (entry->stage & STAGE_WORKGROUP) && !entry->modes->local_size &&
      !v->workgroup_size.id && !has_capability(v, CAPABILITY_TILE_SHADING))
    fault(v, "%s need the execution mode LocalSize or LocalSizeId, or a WorkgroupSize",
          describe_stages(v, entry->stage));
  if (!read_workgroup_size(v, entry->modes->local_size, size)) return;
  if (!size[0] || !size[1] || !size[2]) fault(v, "a workgroup's size cannot be 0");
  if (!groups) return;
  if (node_literal(groups, 0) == SpvExecutionModeDerivativeGroupQuadsNV
          ? (size[0] | size[1]) % 2
          : size[0] * size[1] * size[2] % 4)
    fault(v, "the workgroup cannot be cut into the groups of four of %s", mode_name(groups));
}

void validate_entry_modes(Validator *v, const EntryScope *entry) {
  uint32_t mesh = node_literal(entry->node, 0) == SpvExecutionModelMeshEXT ? STAGE_MESH : 0;
  validate_workgroup_size(v, entry);
  need_mode(v, entry, STAGE_FRAG, GROUP_ORIGIN, "OriginUpperLeft");
  need_mode(v, entry, STAGE_GEOM, GROUP_INPUT_PRIMITIVE, "of their input, such as Triangles");
  need_mode(v, entry, STAGE_GEOM | mesh, GROUP_OUTPUT_PRIMITIVE,
            "of their output, such as OutputPoints");
  need_mode(v, entry, mesh, GROUP_VERTEX_COUNT, "OutputVertices");
  need_mode(v, entry, mesh, GROUP_PRIMITIVE_COUNT, "OutputPrimitivesEXT");
}
