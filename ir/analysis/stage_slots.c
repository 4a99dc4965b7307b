#include "ir/analysis/stage_slots.h"

#include "ir/analysis/type_questions.h"
#include "ir/core/attrs.h"
#include "ir/core/diagnostic.h"
#include "ir/core/types.h"

enum { MAX_COUNTED_DEPTH = 256 };

uint32_t stage_of_model(uint32_t execution_model) {
  // Both runs of models are in the order of SpvStage.
  if (execution_model <= SpvExecutionModelKernel) return 1U << execution_model;
  if (execution_model >= SpvExecutionModelRayGenerationKHR &&
      execution_model <= SpvExecutionModelCallableKHR)
    return (uint32_t)STAGE_RGEN << (execution_model - SpvExecutionModelRayGenerationKHR);
  if (execution_model == SpvExecutionModelTaskNV || execution_model == SpvExecutionModelTaskEXT)
    return STAGE_TASK;
  if (execution_model == SpvExecutionModelMeshNV || execution_model == SpvExecutionModelMeshEXT)
    return STAGE_MESH;
  return 0;
}

const char *stages_in_words(Module *m, uint32_t stages) {
  static const char *const names[] = {"vertex",
                                      "tessellation control",
                                      "tessellation evaluation",
                                      "geometry",
                                      "fragment",
                                      "compute",
                                      "kernel",
                                      "task",
                                      "mesh",
                                      "ray generation",
                                      "intersection",
                                      "any-hit",
                                      "closest-hit",
                                      "miss",
                                      "callable"};
  const char *text = "";
  for (size_t i = 0; i < LENGTH(names); i++) {
    if (!(stages >> i & 1)) continue;
    text = format_text(m, "%s%s%s", text, !*text ? "" : stages >> i > 1 ? ", " : " and ", names[i]);
  }
  return format_text(m, "%s shaders", text);
}

bool variable_is_arrayed(const Module *m, Value variable, uint32_t stage, bool is_patch) {
  bool is_input = node_literal(def_of(m, variable), 0) == SpvStorageClassInput;
  switch (stage) {
  case STAGE_TESC: return !is_patch;
  case STAGE_TESE: return is_input && !is_patch;
  case STAGE_GEOM: return is_input;
  case STAGE_MESH: return !is_input;
  default: return is_input && value_decoration(m, variable, SpvDecorationPerVertexKHR, NULL);
  }
}

static uint32_t components_of_lane(const Module *m, Value type) {
  return type_width(m, lane_type(m, type)) == 64 ? 2 : 1;
}

static LocationCount count_at_depth(const Module *m, IdMap *known, Value type, uint32_t depth);

static void add_copies(LocationCount *sum, LocationCount part, uint32_t copies) {
  uint64_t count = sum->count + (uint64_t)MAX(copies, 1U) * part.count;
  sum->count = (uint32_t)MIN(count, (uint64_t)MAX_LOCATION_COUNT);
  sum->is_exact &= part.is_exact && copies && count == sum->count;
}

static LocationCount count_anew(const Module *m, IdMap *known, Value type, uint32_t depth) {
  const Node *def = def_of(m, type);
  LocationCount sum = {0, true};
  if (def->opcode == SpvOpTypeStruct) {
    FOR_EACH (const Value, member, node_args(def))
      add_copies(&sum, count_at_depth(m, known, *member, depth + 1), 1);
  } else if (def->opcode == SpvOpTypeMatrix || is_array_type(m, type)) {
    add_copies(&sum, count_at_depth(m, known, def->args[0], depth + 1), type_member_count(m, type));
  } else {
    sum.count = components_of_lane(m, type) == 2 && lane_count(m, type) > 2 ? 2 : 1;
  }
  return sum;
}

static LocationCount count_at_depth(const Module *m, IdMap *known, Value type, uint32_t depth) {
  if (depth > MAX_COUNTED_DEPTH) return (LocationCount){1, false};
  if (!idmap_get(known, type.id)) {
    LocationCount locations = count_anew(m, known, type, depth);
    idmap_set(known, type.id, locations.count << 2 | (uint32_t)locations.is_exact << 1 | 1);
  }
  uint32_t packed = idmap_get(known, type.id);
  return (LocationCount){packed >> 2, packed & 2};
}

LocationCount type_locations(const Module *m, IdMap *known, Value type) {
  return count_at_depth(m, known, type, 0);
}

uint32_t components_taken(const Module *m, Value element, uint32_t first, uint32_t index) {
  if (!type_width(m, lane_type(m, element))) return ALL_COMPONENTS;
  uint32_t count =
      MIN(lane_count(m, element), (uint32_t)COMPONENTS) * components_of_lane(m, element);
  if (!count) return ALL_COMPONENTS;
  // A vector of three or four doubles goes on in a second location.
  uint32_t pattern = ((1U << count) - 1) << MIN(first, (uint32_t)COMPONENTS);
  return pattern >> (count > COMPONENTS ? index % 2 * COMPONENTS : 0) & ALL_COMPONENTS;
}
