// Ops that the invocations of a subgroup or a workgroup run together. Each invocation first waits
// at the step. dispatch.c then makes those that belong together the machine's party.
#include "ir/eval/machine/control.h"
#include "ir/eval/ops/handlers.h"

#include <math.h>
#include <spirv/unified1/GLSL.std.450.h>

enum { QUAD_SIZE = 4 };

// ---- The party ----

// The older ops for subgroups have no operand for the scope.
static bool has_scope(const Step *step) {
  return (step->opcode < SpvOpSubgroupBallotKHR || step->opcode > SpvOpSubgroupReadInvocationKHR ||
          step->opcode == SpvOpGroupNonUniformRotateKHR) &&
         step->opcode != OP_QUAD_ALL && step->opcode != OP_QUAD_ANY;
}

static void wait_for_others(Machine *vm) {
  bool is_workgroup = has_scope(vm->step) && step_scalar(vm, 0, KIND_INT).bits <= SpvScopeWorkgroup;
  if (vm->step->opcode == SpvOpControlBarrier) machine_note_effect(vm);
  invocation_wait(vm, is_workgroup);
}

// An operand of one member of the party, counted from behind the scope.
static Cells operand_of(Machine *vm, uint32_t member, uint32_t index) {
  invocation_select(vm, vm->party.at[member]);
  return step_operand(vm, index + has_scope(vm->step));
}

static Cells result_of(Machine *vm, uint32_t member) {
  invocation_select(vm, vm->party.at[member]);
  return step_result(vm);
}

// A member's number within the scope of the op.
static uint32_t id_of(const Machine *vm, uint32_t member) {
  const Invocation *invocation = vm->party.at[member];
  return invocation->waits_for_workgroup ? invocation->index
                                         : invocation->index % vm->launch.subgroup_size;
}

// The count of the party if none has this number.
static uint32_t member_with_id(const Machine *vm, uint64_t id) {
  uint32_t low = 0, high = vm->party.count;
  while (low < high) {
    uint32_t middle = low + (high - low) / 2;
    if (id_of(vm, middle) < id)
      low = middle + 1;
    else
      high = middle;
  }
  return low < vm->party.count && id_of(vm, low) == id ? low : vm->party.count;
}

static void give(Machine *vm, uint32_t member, Cell cell) {
  Cells result = result_of(vm, member);
  for (uint32_t i = 0; i < result.format->cells; i++) result.at[i] = cell;
}

#define FOR_PARTY(vm, member) for (uint32_t member = 0; member < (vm)->party.count; member++)

// ---- Votes ----

static void run_barrier(Machine *vm) {
  (void)vm;
}

static void run_elect(Machine *vm) {
  FOR_PARTY(vm, member) give(vm, member, cell_of(member == 0));
}

static void run_all_equal(Machine *vm) {
  Cells first = operand_of(vm, 0, 0);
  uint32_t opcode = first.format->kind == KIND_FLOAT ? SpvOpFOrdEqual : SpvOpIEqual;
  Cell truth = cell_of(1);
  FOR_PARTY(vm, member) {
    for (uint32_t i = 0; i < first.format->cells; i++) {
      Cell is_equal =
          compute_core(vm, opcode, first.format, first.at[i], operand_of(vm, member, 0).at[i]);
      truth.bits &= is_equal.bits;
      cell_inherit(&truth, is_equal);
    }
  }
  FOR_PARTY(vm, member) give(vm, member, truth);
}

// ---- Ballots ----

static void run_ballot(Machine *vm) {
  Cell words[MAX_SUBGROUP_SIZE / 32] = {0};
  FOR_PARTY(vm, member) {
    uint32_t id = id_of(vm, member) % MAX_SUBGROUP_SIZE;
    Cell vote = *operand_of(vm, member, 0).at;
    words[id / 32].bits |= (vote.bits & 1) << id % 32;
    cell_inherit(&words[id / 32], vote);
  }
  require_types(vm, step_result(vm).format->cells == LENGTH(words));
  FOR_PARTY(vm, member) memcpy(result_of(vm, member).at, words, sizeof words);
}

// Looks at the bits of a ballot from `first` up to `end`, as far as the subgroup has invocations.
static Cell count_ballot(Machine *vm, uint64_t first, uint64_t end, Cell *lowest, Cell *highest) {
  Cells ballot = step_operand(vm, 1);
  Cell count = {0};
  *lowest = *highest = cell_poison();
  for (uint64_t id = first; id < MIN(end, vm->launch.subgroup_size); id++) {
    Cell word = cells_lane(ballot, (uint32_t)id / 32);
    if (word.undefined >> id % 32 & 1) cell_inherit(&count, word);
    if (!(word.bits >> id % 32 & 1)) continue;
    *highest = cell_of(id);
    if (!count.bits++) *lowest = *highest;
  }
  cell_inherit(lowest, count);
  cell_inherit(highest, count);
  return count;
}

// These ask no other invocation.
static void run_ballot_query(Machine *vm) {
  uint32_t opcode = vm->step->opcode, own = vm->invocation->index % vm->launch.subgroup_size;
  uint64_t first = 0, end = MAX_SUBGROUP_SIZE;
  Cell index = cell_of(own), lowest, highest;
  if (opcode == SpvOpGroupNonUniformBallotBitExtract) index = step_scalar(vm, 2, KIND_INT);
  if (step_result(vm).format->kind == KIND_BOOL) {
    first = index.bits;
    end = first + 1;
  } else if (step_literal(vm, 0) != SpvGroupOperationReduce) {
    end = own + (step_literal(vm, 0) == SpvGroupOperationInclusiveScan);
  }
  Cell count = count_ballot(vm, first, end, &lowest, &highest);
  cell_inherit(&count, first < vm->launch.subgroup_size ? index : cell_poison());
  require_types(vm, step_result(vm).format->cells == 1);
  *step_result(vm).at = opcode == SpvOpGroupNonUniformBallotFindLSB   ? lowest
                        : opcode == SpvOpGroupNonUniformBallotFindMSB ? highest
                                                                      : count;
}

// ---- Taking another invocation's value ----

static uint64_t linear_id(const Machine *vm, Cells id) {
  uint64_t index = 0;
  for (uint32_t axis = MIN(id.format->cells, 3); axis--;)
    index = index * vm->launch.local_size[axis] + id.at[axis].bits;
  return index;
}

static uint64_t rotated_id(Machine *vm, uint32_t member, uint64_t delta) {
  uint64_t own = id_of(vm, member), size = vm->launch.subgroup_size;
  if (vm->step->args.count > 3) size = MAX(operand_of(vm, member, 2).at->bits, 1);
  return own / size * size + (own + delta) % size;
}

static uint64_t source_id(Machine *vm, uint32_t member, Cells operand) {
  uint64_t own = id_of(vm, member), given = operand.at->bits;
  switch (vm->step->opcode) {
  case SpvOpGroupBroadcast: return linear_id(vm, operand);
  case SpvOpGroupNonUniformShuffleXor: return own ^ given;
  case SpvOpGroupNonUniformShuffleUp: return own - given;
  case SpvOpGroupNonUniformShuffleDown: return own + given;
  case SpvOpGroupNonUniformRotateKHR: return rotated_id(vm, member, given);
  case SpvOpGroupNonUniformQuadBroadcast:
    return given < QUAD_SIZE ? own - own % QUAD_SIZE + given : UINT64_MAX;
  case SpvOpGroupNonUniformQuadSwap: return own ^ (given + 1);
  default: return given;
  }
}

// What comes from an invocation that takes no part is poison.
static void take_from(Machine *vm, uint32_t member, uint32_t source, Cell choice) {
  Cells value = operand_of(vm, source < vm->party.count ? source : member, 0);
  Cells result = result_of(vm, member);
  for (uint32_t i = 0; i < result.format->cells; i++) {
    result.at[i] = source < vm->party.count ? cells_lane(value, i) : cell_poison();
    cell_inherit(&result.at[i], choice);
  }
}

static void run_broadcast_first(Machine *vm) {
  FOR_PARTY(vm, member) take_from(vm, member, 0, cell_of(0));
}

static void run_exchange(Machine *vm) {
  FOR_PARTY(vm, member) {
    Cells operand = operand_of(vm, member, 1);
    take_from(vm, member, member_with_id(vm, source_id(vm, member, operand)), *operand.at);
  }
}

// ---- Reductions and scans ----

typedef enum { FROM_ZERO, FROM_ONE, FROM_ALL_BITS, FROM_GREATEST, FROM_LEAST } Neutral;

typedef struct {
  uint16_t opcodes[4]; // those that reduce in this way
  uint16_t core, glsl; // the op that joins two values
  Neutral neutral;
} Reduction;

// clang-format off
static const Reduction reductions[] = {
    {{SpvOpGroupNonUniformIAdd, SpvOpGroupIAdd, SpvOpGroupIAddNonUniformAMD}, SpvOpIAdd, 0, FROM_ZERO},
    {{SpvOpGroupNonUniformFAdd, SpvOpGroupFAdd, SpvOpGroupFAddNonUniformAMD}, SpvOpFAdd, 0, FROM_ZERO},
    {{SpvOpGroupNonUniformIMul, SpvOpGroupIMulKHR}, SpvOpIMul, 0, FROM_ONE},
    {{SpvOpGroupNonUniformFMul, SpvOpGroupFMulKHR}, SpvOpFMul, 0, FROM_ONE},
    {{SpvOpGroupNonUniformUMin, SpvOpGroupUMin, SpvOpGroupUMinNonUniformAMD}, 0, GLSLstd450UMin, FROM_ALL_BITS},
    {{SpvOpGroupNonUniformSMin, SpvOpGroupSMin, SpvOpGroupSMinNonUniformAMD}, 0, GLSLstd450SMin, FROM_GREATEST},
    {{SpvOpGroupNonUniformFMin, SpvOpGroupFMin, SpvOpGroupFMinNonUniformAMD}, 0, GLSLstd450NMin, FROM_GREATEST},
    {{SpvOpGroupNonUniformUMax, SpvOpGroupUMax, SpvOpGroupUMaxNonUniformAMD}, 0, GLSLstd450UMax, FROM_ZERO},
    {{SpvOpGroupNonUniformSMax, SpvOpGroupSMax, SpvOpGroupSMaxNonUniformAMD}, 0, GLSLstd450SMax, FROM_LEAST},
    {{SpvOpGroupNonUniformFMax, SpvOpGroupFMax, SpvOpGroupFMaxNonUniformAMD}, 0, GLSLstd450NMax, FROM_LEAST},
    {{SpvOpGroupNonUniformBitwiseAnd, SpvOpGroupBitwiseAndKHR, SpvOpGroupNonUniformLogicalAnd, SpvOpGroupLogicalAndKHR}, SpvOpBitwiseAnd, 0, FROM_ALL_BITS},
    {{SpvOpGroupNonUniformBitwiseOr, SpvOpGroupBitwiseOrKHR, SpvOpGroupNonUniformLogicalOr, SpvOpGroupLogicalOrKHR}, SpvOpBitwiseOr, 0, FROM_ZERO},
    {{SpvOpGroupNonUniformBitwiseXor, SpvOpGroupBitwiseXorKHR, SpvOpGroupNonUniformLogicalXor, SpvOpGroupLogicalXorKHR}, SpvOpBitwiseXor, 0, FROM_ZERO},
    {{SpvOpGroupNonUniformAll, SpvOpGroupAll, SpvOpSubgroupAllKHR, OP_QUAD_ALL}, SpvOpLogicalAnd, 0, FROM_ONE},
    {{SpvOpGroupNonUniformAny, SpvOpGroupAny, SpvOpSubgroupAnyKHR, OP_QUAD_ANY}, SpvOpLogicalOr, 0, FROM_ZERO},
};
// clang-format on

static const Reduction *reduction_of(uint32_t opcode) {
  for (size_t i = 0; opcode && i < LENGTH(reductions); i++) {
    for (size_t k = 0; k < LENGTH(reductions[i].opcodes); k++) {
      if (reductions[i].opcodes[k] == opcode) return &reductions[i];
    }
  }
  return NULL;
}

static Cell neutral_cell(Neutral neutral, const CellFormat *format) {
  static const double floats[] = {0, 1, 0, INFINITY, -INFINITY};
  if (format->kind == KIND_FLOAT) return float_cell(floats[neutral], format->width, cell_of(0));
  uint64_t all = truncate_bits(UINT64_MAX, format->width);
  return cell_of((uint64_t[]){0, 1, all, all >> 1, all ^ all >> 1}[neutral]);
}

// Reduces one lane over the members from `first` up to `end`.
static void reduce_lane(Machine *vm, uint32_t first, uint32_t end, uint32_t lane) {
  const Reduction *reduction = reduction_of(vm->step->opcode);
  const CellFormat *format = step_result(vm).format;
  uint32_t operation = step_literal(vm, 0);
  Cell total = neutral_cell(reduction->neutral, format);
  for (uint32_t member = first; member < end; member++) {
    Cell before = total, value = cells_lane(operand_of(vm, member, 0), lane);
    total = member == first   ? value
            : reduction->core ? compute_core(vm, reduction->core, format, before, value)
                              : compute_glsl(vm, reduction->glsl, format, before, value);
    step_result(vm).at[lane] = operation == SpvGroupOperationExclusiveScan ? before : total;
  }
  if (operation == SpvGroupOperationExclusiveScan || operation == SpvGroupOperationInclusiveScan)
    return;
  for (uint32_t member = first; member < end; member++) result_of(vm, member).at[lane] = total;
}

static uint64_t cluster_size(Machine *vm) {
  if (vm->step->opcode == OP_QUAD_ALL || vm->step->opcode == OP_QUAD_ANY) return QUAD_SIZE;
  if (step_literal(vm, 0) != SpvGroupOperationClusteredReduce) return MAX_WORKGROUP_SIZE;
  uint64_t size = operand_of(vm, 0, 1).at->bits;
  if (!size || (size & (size - 1)) || size > vm->launch.subgroup_size)
    halt(vm, HALT_UNDEFINED, "the size of a cluster is no power of two up to that of a subgroup");
  return size;
}

static void run_reduction(Machine *vm) {
  require_types(vm, format_is_number(step_result(vm).format));
  uint64_t size = cluster_size(vm);
  for (uint32_t first = 0, end = 0; first < vm->party.count; first = end) {
    while (end < vm->party.count && id_of(vm, end) / size == id_of(vm, first) / size) end++;
    for (uint32_t lane = 0; lane < step_result(vm).format->cells; lane++)
      reduce_lane(vm, first, end, lane);
  }
}

// ---- Copies ----

// The stride is on the side of the global memory.
static void run_async_copy(Machine *vm) {
  Cell to = step_scalar(vm, 1, KIND_POINTER), from = step_scalar(vm, 2, KIND_POINTER);
  uint64_t count = machine_decide(vm, step_scalar(vm, 3, KIND_INT), "a copy whose size is");
  uint64_t stride = machine_decide(vm, step_scalar(vm, 4, KIND_INT), "a copy whose stride is");
  Value type = step_operand(vm, 1).format->type;
  uint64_t size = pointee_footprint(vm, to, type_pointee(vm->m, type)).size;
  bool gathers = type_storage_class(vm->m, type) == SpvStorageClassWorkgroup;
  for (uint64_t i = 0; i < count; i++) {
    machine_spend(vm, 1);
    copy_bytes(vm, pointer_plus(to, i * size * (gathers ? 1 : stride)),
               pointer_plus(from, i * size * (gathers ? stride : 1)), size);
  }
  FOR_PARTY(vm, member) give(vm, member, cell_of(1));
}

static StepHandler *party_handler(const Step *step) {
  switch (step->opcode) {
  case SpvOpControlBarrier:
  case SpvOpGroupWaitEvents: return run_barrier;
  case SpvOpGroupAsyncCopy: return run_async_copy;
  case SpvOpGroupNonUniformElect: return run_elect;
  case SpvOpGroupNonUniformAllEqual:
  case SpvOpSubgroupAllEqualKHR: return run_all_equal;
  case SpvOpGroupNonUniformBallot:
  case SpvOpSubgroupBallotKHR: return run_ballot;
  case SpvOpGroupNonUniformBroadcastFirst:
  case SpvOpSubgroupFirstInvocationKHR: return run_broadcast_first;
  case SpvOpGroupBroadcast:
  case SpvOpGroupNonUniformBroadcast:
  case SpvOpSubgroupReadInvocationKHR:
  case SpvOpGroupNonUniformShuffle:
  case SpvOpGroupNonUniformShuffleXor:
  case SpvOpGroupNonUniformShuffleUp:
  case SpvOpGroupNonUniformShuffleDown:
  case SpvOpGroupNonUniformRotateKHR:
  case SpvOpGroupNonUniformQuadBroadcast:
  case SpvOpGroupNonUniformQuadSwap: return run_exchange;
  default: break;
  }
  bool is_partitioned =
      step->literals.count && step->literals.at[0] > SpvGroupOperationClusteredReduce;
  return reduction_of(step->opcode) && !is_partitioned ? run_reduction : NULL;
}

StepHandler *group_handler(Machine *vm, Step *step) {
  (void)vm;
  if (node_is_global(step->node)) return NULL;
  if (step->opcode >= SpvOpGroupNonUniformInverseBallot &&
      step->opcode <= SpvOpGroupNonUniformBallotFindMSB)
    return run_ballot_query;
  step->run_together = party_handler(step);
  return step->run_together ? wait_for_others : NULL;
}
