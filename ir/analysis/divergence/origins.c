// The sources of divergence: the inputs, kinds of memory and ops whose values differ between
// invocations even when all operands are uniform.
#include "ir/analysis/aliasing.h"
#include "ir/analysis/divergence/tracer.h"
#include "ir/core/attrs.h"
#include "ir/core/constants.h"

enum { DIMENSIONS = 3, ALL_LANES = (1 << DIMENSIONS) - 1 };

// ---- Inputs ----

static uint32_t lanes_that_are_one(const Module *m, const Node *sizes, uint32_t first_arg) {
  uint32_t lanes = 0;
  for (uint32_t i = 0; i < DIMENSIONS; i++) {
    uint64_t size = node_literal(sizes, i + 1); // of LocalSize
    const_get_int(m, node_arg(sizes, first_arg + i), &size);
    if (size == 1) lanes |= 1U << i;
  }
  return lanes;
}

uint32_t find_single_lanes(const Module *m) {
  FOR_NODES (m, node, m->globals) {
    if (constant_is_workgroup_size(m, node->result)) return lanes_that_are_one(m, node, 0);
  }
  uint32_t lanes = ALL_LANES, entry_points = 0, sizes = 0;
  FOR_NODES (m, node, m->header) {
    uint32_t mode = node_literal(node, 0);
    entry_points += node->opcode == SpvOpEntryPoint;
    if (spv_section(node->opcode) != SECTION_MODES ||
        (mode != SpvExecutionModeLocalSize && mode != SpvExecutionModeLocalSizeId))
      continue;
    sizes++;
    lanes &= lanes_that_are_one(m, node, 1);
  }
  return sizes && sizes == entry_points ? lanes : 0;
}

static UniformityLevel built_in_level(const Tracing *t, uint32_t built_in, uint32_t lane) {
  bool is_single = lane < DIMENSIONS ? t->single_lanes >> lane & 1 : t->single_lanes == ALL_LANES;
  switch (built_in) {
  case SpvBuiltInNumWorkgroups:
  case SpvBuiltInEnqueuedWorkgroupSize:
  case SpvBuiltInWorkDim:
  case SpvBuiltInGlobalSize:
  case SpvBuiltInGlobalOffset:
  case SpvBuiltInSubgroupMaxSize:
  case SpvBuiltInNumEnqueuedSubgroups:
  case SpvBuiltInBaseVertex:
  case SpvBuiltInBaseInstance:
  case SpvBuiltInDrawIndex:
  case SpvBuiltInDeviceIndex:
  case SpvBuiltInPatchVertices:
  case SpvBuiltInLaunchSizeKHR: return UNIFORM_IN_DRAW;
  case SpvBuiltInWorkgroupId:
  case SpvBuiltInWorkgroupSize: // a kernel's last workgroup may be smaller
  case SpvBuiltInNumSubgroups:
  case SpvBuiltInSubgroupSize: return UNIFORM_IN_WORKGROUP;
  case SpvBuiltInSubgroupId: return UNIFORM_IN_SUBGROUP;
  case SpvBuiltInFrontFacing:
  case SpvBuiltInPrimitiveId:
  case SpvBuiltInLayer:
  case SpvBuiltInViewportIndex:
  case SpvBuiltInViewIndex:
  case SpvBuiltInShadingRateKHR: return UNIFORM_IN_QUAD;
  case SpvBuiltInLocalInvocationId: return is_single ? UNIFORM_IN_DRAW : DIVERGENT;
  case SpvBuiltInLocalInvocationIndex:
    return t->single_lanes == ALL_LANES ? UNIFORM_IN_DRAW : DIVERGENT;
  case SpvBuiltInGlobalInvocationId: return is_single ? UNIFORM_IN_WORKGROUP : DIVERGENT;
  default: return DIVERGENT;
  }
}

// The fragments of a quad belong to one primitive.
static bool is_per_primitive(uint32_t decoration) {
  return decoration == SpvDecorationFlat || decoration == SpvDecorationPerPrimitiveEXT ||
         decoration == SpvDecorationPerVertexKHR;
}

// Each struct is read once. The entry for ALL_MEMBERS says that it was.
static bool member_is_per_primitive(Tracing *t, Value type, uint32_t member) {
  if (!(*pairmap_at(t->m, &t->flat_members, type.id, ALL_MEMBERS))++) {
    FOR_ATTRS (t->m, attr, value_at(t->m, type)->attrs) {
      if (attr.opcode == SpvOpMemberDecorate && is_per_primitive(attr.literals.at[1]))
        *pairmap_at(t->m, &t->flat_members, type.id, attr.literals.at[0]) = true;
    }
  }
  return member != ALL_MEMBERS && pairmap_get(&t->flat_members, type.id, member);
}

static UniformityLevel input_level(Tracing *t, Value variable, uint32_t member) {
  Module *m = t->m;
  Words built_in;
  if (value_decoration(m, variable, SpvDecorationBuiltIn, &built_in))
    return built_in_level(t, built_in.at[0], member);
  FOR_ATTRS (m, attr, attrs_digest(m, value_at(m, variable)->attrs)) {
    if (attr.opcode == SpvOpDecorate && is_per_primitive(attr.literals.at[0]))
      return UNIFORM_IN_QUAD;
  }
  bool is_flat = member_is_per_primitive(t, type_pointee(m, type_of(m, variable)), member);
  return is_flat ? UNIFORM_IN_QUAD : DIVERGENT;
}

// The member of `root` that a pointer leads into.
static uint32_t first_index(const Module *m, Value pointer, Value root) {
  const Node *chain = def_of(m, pointer);
  uint64_t index = 0;
  bool is_known = is_access_chain(chain) && SAME(chain->args[0], root) &&
                  const_get_int(m, node_arg(chain, 1), &index);
  return is_known ? (uint32_t)MIN(index, ALL_MEMBERS) : ALL_MEMBERS;
}

// ---- Memory ----

// Invocations that load together from one address get one value, unless another writes there at the
// same time. That is a data race, except on memory that is declared for it.
UniformityLevel memory_level(Tracing *t, Value pointer, uint32_t member) {
  Module *m = t->m;
  Value root = pointer_root(m, pointer);
  uint32_t storage = type_storage_class(m, type_of(m, pointer));
  if (storage == SpvStorageClassInput && opcode_of(m, root) != SpvOpVariable)
    return UNIFORMITY_UNKNOWN;
  if (storage == SpvStorageClassInput)
    return input_level(t, root, SAME(pointer, root) ? member : first_index(m, pointer, root));
  if (storage == SpvStorageClassShaderRecordBufferKHR) return DIVERGENT;
  if (storage == SpvStorageClassTaskPayloadWorkgroupEXT) return UNIFORM_IN_WORKGROUP;
  Space space = pointer_space(m, pointer);
  if (space == SPACE_READ_ONLY) return UNIFORM_IN_DRAW;
  if (space == SPACE_PAYLOADS) return DIVERGENT;
  if ((space != SPACE_BUFFERS && space != SPACE_WORKGROUP) || pointer_is_volatile(m, pointer))
    return UNIFORMITY_UNKNOWN;
  return space == SPACE_WORKGROUP ? UNIFORM_IN_WORKGROUP : UNIFORM_IN_DRAW;
}

// ---- Ops ----

static UniformityLevel scope_level(const Module *m, Value scope) {
  uint64_t number = 0;
  bool is_workgroup = const_get_int(m, scope, &number) && number == SpvScopeWorkgroup;
  return is_workgroup ? UNIFORM_IN_WORKGROUP : UNIFORM_IN_SUBGROUP;
}

// By the grammar, a group operation follows the scope.
static bool is_reduction(const Node *op) {
  const SpvOperand *operands = spv_instruction(op->opcode)->operands;
  return operands[0].kind && operands[1].kind &&
         strcmp(operands[1].kind->name, "GroupOperation") == 0 &&
         node_literal(op, 0) == SpvGroupOperationReduce;
}

static OpOrigin group_origin(const Module *m, const Node *op) {
  switch (op->opcode) {
  case SpvOpGroupNonUniformBallotBitExtract:
  case SpvOpGroupNonUniformBallotFindLSB:
  case SpvOpGroupNonUniformBallotFindMSB: return (OpOrigin){UNIFORM_IN_DRAW, OPERANDS_COUNT};
  case SpvOpGroupNonUniformBallotBitCount:
    return (OpOrigin){is_reduction(op) ? UNIFORM_IN_DRAW : DIVERGENT, OPERANDS_COUNT};
  case SpvOpGroupNonUniformBallot: // it shows who is there
  case SpvOpSubgroupBallotKHR: return (OpOrigin){UNIFORM_IN_SUBGROUP, OPERANDS_IGNORED};
  case SpvOpGroupNonUniformQuadBroadcast: return (OpOrigin){UNIFORM_IN_QUAD, OPERANDS_IGNORED};
  case SpvOpSubgroupReadInvocationKHR: return (OpOrigin){UNIFORM_IN_DRAW, OPERANDS_CAPPED};
  case SpvOpGroupAll:
  case SpvOpGroupAny:
  case SpvOpGroupBroadcast: return (OpOrigin){scope_level(m, op->args[0]), OPERANDS_IGNORED};
  default: break;
  }
  if (op_is(op, OP_SAME_IN_SUBGROUP)) return (OpOrigin){UNIFORM_IN_DRAW, OPERANDS_CAPPED};
  return (OpOrigin){is_reduction(op) ? scope_level(m, op->args[0]) : DIVERGENT, OPERANDS_IGNORED};
}

// A subpass input is read at the fragment's own position.
static bool reads_by_coordinates(const Module *m, const Node *op) {
  const Node *type = def_of(m, type_of(m, node_arg(op, 0)));
  return type->opcode != SpvOpTypeImage || node_literal(type, 0) != SpvDimSubpassData;
}

OpOrigin op_origin(Module *m, const Node *op) {
  if (!op_is(op, OP_KNOWN) || op_may(op, OP_CALLS))
    return (OpOrigin){UNIFORMITY_UNKNOWN, OPERANDS_COUNT};
  uint32_t effects = node_entry(op)->properties; // without those of a Volatile operand
  if ((effects & OP_CONVERGENT) && !(effects & OP_DERIVATIVE)) return group_origin(m, op);
  bool is_divergent = (effects & OP_WRITES_SHARED) || op->opcode == SpvOpIsHelperInvocationEXT ||
                      ((effects & OP_READS_SHARED) && !reads_by_coordinates(m, op));
  bool is_volatile = op_may(op, OP_WRITES_SHARED) && op_may(op, OP_READS_POINTEES) &&
                     (op->opcode != SpvOpLoad || node_literal(op, 0) & SpvMemoryAccessVolatileMask);
  UniformityLevel level = is_volatile ? UNIFORMITY_UNKNOWN : UNIFORM_IN_DRAW;
  return (OpOrigin){is_divergent ? DIVERGENT : level, OPERANDS_COUNT};
}
