// The rules for offsets and strides: which types need them, and in Vulkan, which may have none and
// how they are aligned.
#include "ir/analysis/layout.h"
#include "ir/verify/rules/validator.h"

#include <stdlib.h>

enum { MAX_CHECKED_DEPTH = 512, VECTOR_LINE = 16 };

// Which of a type's three alignments counts.
typedef enum { ALIGN_SCALAR, ALIGN_BASE, ALIGN_EXTENDED } BlockAlignment;

typedef struct {
  Validator *v;
  Layouts *layouts;
  PairMap done; // by type and alignment
  BlockAlignment alignment;
  const char *storage;
  bool is_aligned; // whether offsets and strides have rules, beyond that they are there
} BlockChecker;

// From Vulkan 1.1 on, a vector that is a member needs only the alignment of its components.
static bool is_relaxed(const BlockChecker *c, Value type) {
  bool is_allowed = c->v->vulkan >= VERSION_OF(1, 1) ||
                    (c->v->m->target.flags & SPVT_TARGET_RELAXED_BLOCK_LAYOUT);
  return c->alignment != ALIGN_SCALAR && is_allowed && opcode_of(c->v->m, type) == SpvOpTypeVector;
}

static uint32_t alignment_of(const BlockChecker *c, LaidType laid) {
  Footprint footprint = layout_footprint(c->layouts, laid);
  uint32_t alignment = c->alignment == ALIGN_SCALAR || is_relaxed(c, laid.type)
                           ? footprint.alignment
                       : c->alignment == ALIGN_BASE ? footprint.base_alignment
                                                    : footprint.extended_alignment;
  return MAX(alignment, 1U);
}

static const char *rules_name(const BlockChecker *c) {
  static const char *const names[] = {"scalar", "std430", "std140"};
  return names[c->alignment];
}

// The size by which spirv-val looks for overlaps, and by which one is an error here. Of a struct it
// counts the last member only, and that as empty if it is a matrix.
static uint64_t counted_size(const BlockChecker *c, LaidType laid) {
  const Module *m = c->v->m;
  uint32_t opcode = opcode_of(m, laid.type), count = type_member_count(m, laid.type);
  if (opcode == SpvOpTypeMatrix && !laid.is_row_major) return (uint64_t)count * laid.matrix_stride;
  if (opcode == SpvOpTypeMatrix && !laid.matrix_stride) return 0;
  if (opcode != SpvOpTypeStruct && !is_array_type(m, laid.type))
    return layout_footprint(c->layouts, laid).size;
  LaidMember last;
  if (!count || !layout_member(c->layouts, laid, count - 1, &last)) return 0;
  if (opcode == SpvOpTypeStruct)
    last.laid = (LaidType){.type = last.laid.type, .rules = LAYOUT_EXPLICIT};
  return last.offset + counted_size(c, last.laid);
}

static void check_alignment(BlockChecker *c, LaidType laid, const char *name, uint32_t stride) {
  uint32_t alignment = alignment_of(c, laid);
  if (stride % alignment)
    fault(c->v, "the %s of %s is %u, but the %s layout of %s needs a multiple of %u", name,
          spell(c->v, laid.type), stride, rules_name(c), c->storage, alignment);
}

static void check_matrix(BlockChecker *c, LaidType laid) {
  Validator *v = c->v;
  Value column = type_member(v->m, laid.type, 0);
  uint32_t lanes =
      laid.is_row_major ? type_member_count(v->m, laid.type) : lane_count(v->m, column);
  uint32_t size = lanes * notes_of(v, column)->largest_scalar;
  if (!c->is_aligned || !laid.matrix_stride) return;
  check_alignment(c, laid, "MatrixStride", laid.matrix_stride);
  if (laid.matrix_stride < size)
    caution(v, "the MatrixStride of %s is %u, less than the %u bytes of a %s", spell(v, laid.type),
            laid.matrix_stride, size, laid.is_row_major ? "row" : "column");
}

static void check_type(BlockChecker *c, LaidType laid, const Node *holder, bool is_direct);

static void check_array(BlockChecker *c, LaidType laid, const Node *holder, bool is_direct) {
  Validator *v = c->v;
  LaidMember element;
  Words stride;
  if (!layout_member(c->layouts, laid, 0, &element)) return;
  uint64_t size = layout_footprint(c->layouts, element.laid).size,
           counted = counted_size(c, element.laid);
  if (!value_decoration(v->m, laid.type, SpvDecorationArrayStride, &stride)) {
    bool is_error =
        (is_direct && opcode_of(v->m, laid.type) == SpvOpTypeArray) || (c->is_aligned && counted);
    if (!attrs_have_opcode(v->m, value_at(v->m, laid.type)->attrs, SpvOpDecorateId))
      (is_error ? fault : caution)(v, "%s is in %s, so it needs an ArrayStride",
                                   spell(v, laid.type), c->storage);
  } else if (c->is_aligned) {
    bool is_error = stride.at[0] < MAX(counted, 1U);
    check_alignment(c, laid, "ArrayStride", stride.at[0]);
    if (is_error || stride.at[0] < size)
      (is_error ? fault
                : caution)(v, "the ArrayStride of %s is %u, less than the %u bytes of an element",
                           spell(v, laid.type), stride.at[0], (uint32_t)MAX(size, counted));
  }
  check_type(c, element.laid, holder, false);
}

typedef struct {
  LaidMember member;
  uint32_t index;
} PlacedMember;

static int compare_offsets(const void *left, const void *right) {
  const PlacedMember *a = left, *b = right;
  if (a->member.offset != b->member.offset) return a->member.offset < b->member.offset ? -1 : 1;
  return (a->index > b->index) - (a->index < b->index);
}

static void check_member_decorations(BlockChecker *c, const Node *type, uint32_t index,
                                     bool is_direct) {
  Validator *v = c->v;
  const MemberNotes *member = &notes_of(v, type->result)->members[index];
  bool has_order =
      member_has(member, SpvDecorationRowMajor) || member_has(member, SpvDecorationColMajor);
  bool has_stride = member_has(member, SpvDecorationMatrixStride);
  if (!member_has(member, SpvDecorationOffset))
    fault(v, "member %u is in %s, so it needs an Offset", index, c->storage);
  if (opcode_of(v->m, notes_of(v, type->args[index])->element) == SpvOpTypeMatrix &&
      (!member->matrix_stride || !has_order))
    (is_direct && !(has_stride && has_order) ? fault : caution)(
        v, "member %u is a matrix in %s, so it needs a MatrixStride, and RowMajor or ColMajor",
        index, c->storage);
}

// Where a member ends, with the padding that no other may use.
static uint64_t padded_end(const BlockChecker *c, LaidMember member, uint64_t size) {
  uint32_t opcode = opcode_of(c->v->m, member.laid.type);
  if (opcode == SpvOpTypeRuntimeArray) return MAX_TYPE_BYTES;
  bool is_padded =
      c->alignment != ALIGN_SCALAR && (opcode == SpvOpTypeArray || opcode == SpvOpTypeStruct);
  return align_up(member.offset + size, is_padded ? alignment_of(c, member.laid) : 1);
}

static void check_overlap(BlockChecker *c, const PlacedMember *placed, const PlacedMember *before) {
  uint64_t offset = placed->member.offset;
  uint64_t end =
      padded_end(c, before->member, layout_footprint(c->layouts, before->member.laid).size);
  uint64_t counted_end = padded_end(c, before->member, counted_size(c, before->member.laid));
  if (offset < MAX(end, counted_end))
    (offset < counted_end ? fault : caution)(
        c->v, "member %u has the Offset %u, which is within member %u or its padding",
        placed->index, (uint32_t)offset, before->index);
}

static void check_offset(BlockChecker *c, const PlacedMember *placed) {
  Validator *v = c->v;
  LaidType laid = placed->member.laid;
  uint32_t offset = (uint32_t)placed->member.offset, alignment = alignment_of(c, laid);
  if (offset % alignment)
    fault(v, "member %u has the Offset %u, but the %s layout of %s aligns %s to %u", placed->index,
          offset, rules_name(c), c->storage, spell(v, laid.type), alignment);
  if (is_relaxed(c, laid.type) && offset % VECTOR_LINE &&
      offset % VECTOR_LINE + layout_footprint(c->layouts, laid).size > VECTOR_LINE)
    fault(v, "member %u has the Offset %u, where %s straddles a multiple of 16", placed->index,
          offset, spell(v, laid.type));
}

static void check_struct(BlockChecker *c, LaidType laid, bool is_direct) {
  Validator *v = c->v;
  const Node *type = def_of(v->m, laid.type);
  if (attrs_have_opcode(v->m, value_at(v->m, laid.type)->attrs, OP_MEMBER_DECORATE_ID))
    return; // offsets by ids
  uint32_t faults = v->fault_count, count = 0;
  PlacedMember *members = TEMP(v->m, PlacedMember, type->arg_count);
  for (uint32_t i = 0; i < type->arg_count; i++) {
    visit(v, type);
    check_member_decorations(c, type, i, is_direct);
    members[count].index = i;
    count += layout_member(c->layouts, laid, i, &members[count].member);
  }
  // Offsets mean little while some are missing.
  bool checks_offsets = c->is_aligned && v->fault_count == faults;
  qsort(members, count, sizeof *members, compare_offsets);
  for (uint32_t i = 0; i < count; i++) {
    visit(v, type);
    if (checks_offsets) check_offset(c, &members[i]);
    if (checks_offsets && i) check_overlap(c, &members[i], &members[i - 1]);
    check_type(c, members[i].member.laid, type, is_direct);
  }
  temp_free(members);
}

// A fault in an array or a matrix is shown at `holder`, the nearest struct or variable around it.
// `is_direct` says that only structs lie between the type and a variable.
static void check_type(BlockChecker *c, LaidType laid, const Node *holder, bool is_direct) {
  Validator *v = c->v;
  uint32_t opcode = opcode_of(v->m, laid.type);
  if (!notes_of(v, laid.type)->depth || notes_of(v, laid.type)->depth > MAX_CHECKED_DEPTH) return;
  uint32_t way = laid.matrix_stride << 4 | (uint32_t)c->is_aligned << 3 |
                 (uint32_t)laid.is_row_major << 2 | c->alignment;
  uint32_t *strictness = pairmap_at(v->m, &c->done, laid.type.id, way);
  if (*strictness > is_direct) return;
  *strictness = 1U + is_direct;
  visit(v, holder);
  if (opcode == SpvOpTypeStruct) check_struct(c, laid, is_direct);
  if (opcode == SpvOpTypeMatrix) check_matrix(c, laid);
  if (is_array_type(v->m, laid.type)) check_array(c, laid, holder, is_direct);
}

static void check_root(BlockChecker *c, const Node *holder, Value type, uint32_t storage) {
  Validator *v = c->v;
  bool is_uniform =
      storage == SpvStorageClassUniform && !has_decoration(v, type, SpvDecorationBufferBlock);
  bool is_scalar = v->m->target.flags &
                   (storage == SpvStorageClassWorkgroup ? SPVT_TARGET_WORKGROUP_SCALAR_BLOCK_LAYOUT
                                                        : SPVT_TARGET_SCALAR_BLOCK_LAYOUT);
  c->alignment = is_scalar ? ALIGN_SCALAR : is_uniform ? ALIGN_EXTENDED : ALIGN_BASE;
  c->is_aligned = (v->vulkan || storage == SpvStorageClassPhysicalStorageBuffer) &&
                  !(v->m->target.flags & SPVT_TARGET_ANY_BLOCK_LAYOUT);
  c->storage = spv_storage_class(storage)->name;
  check_type(c, (LaidType){.type = type, .rules = LAYOUT_EXPLICIT}, holder,
             spv_is_variable(holder->opcode));
}

static bool forbids_layout(const Validator *v, uint32_t storage) {
  switch (storage) {
  case SpvStorageClassFunction:
  case SpvStorageClassPrivate: return !is_before_version(v, 5);
  case SpvStorageClassWorkgroup:
    return !has_capability(v, SpvCapabilityWorkgroupMemoryExplicitLayoutKHR);
  case SpvStorageClassUniformConstant: return !has_capability(v, CAPABILITY_DESCRIPTOR_HEAP);
  default: return false;
  }
}

static void check_variable(BlockChecker *c, const Node *variable) {
  Validator *v = c->v;
  Value type = variable_type(v->m, variable), pointer = type_of(v->m, variable->result);
  uint32_t storage = node_literal(variable, 0);
  Value block = storage == SpvStorageClassWorkgroup ? type : without_array(v->m, type);
  bool is_laid_out = storage == SpvStorageClassUniform || storage == SpvStorageClassStorageBuffer ||
                     storage == SpvStorageClassPushConstant || storage == SpvStorageClassWorkgroup;
  visit(v, variable);
  if (!forbids_layout(v, storage)) {
    bool is_block = storage == SpvStorageClassUniform
                        ? is_block_type(v, block)
                        : has_decoration(v, block, SpvDecorationBlock);
    if (is_laid_out && is_block) check_root(c, variable, block, storage);
  } else if (v->vulkan && (type_holds(v, type, HOLDS_LAYOUT) ||
                           has_decoration(v, pointer, SpvDecorationArrayStride))) {
    fault(v, "%s has offsets, strides or a Block, which Vulkan does not allow in %s",
          spell(v, type), spv_storage_class(storage)->name);
  }
}

static void check_address(BlockChecker *c, const Node *holder, Value value) {
  Value type = type_of(c->v->m, value), pointee = type_pointee(c->v->m, type);
  if (pointee.id && type_storage_class(c->v->m, type) == SpvStorageClassPhysicalStorageBuffer)
    check_root(c, holder, pointee, SpvStorageClassPhysicalStorageBuffer);
}

// Memory is also reached by its address, or through an untyped pointer as whatever an op says.
static void check_node(BlockChecker *c, const Node *node) {
  Module *m = c->v->m;
  Value type = type_of(m, node->result);
  if (spv_is_variable(node->opcode)) check_variable(c, node);
  if (!type_is_pointer(m, type) || node->kind != NODE_OP) return;
  uint32_t storage = type_storage_class(m, type);
  check_address(c, node, node->result);
  if (spv_rules(spv_instruction(node->opcode))->rule == RULE_ACCESS_CHAIN &&
      value_is_type(m, node->args[0]) && c->v->vulkan &&
      !has_capability(c->v, CAPABILITY_DESCRIPTOR_HEAP)) {
    Value element = without_array(m, node->args[0]);
    check_root(c, node, is_block_type(c->v, element) ? element : node->args[0], storage);
  }
}

void validate_block_layouts(Validator *v) {
  Module *m = v->m;
  BlockChecker c = {v, module_layouts(m), .alignment = ALIGN_SCALAR};
  bool has_other_roots = module_has_capability(m, SpvCapabilityPhysicalStorageBufferAddresses) ||
                         has_capability(v, CAPABILITY_UNTYPED_POINTERS);
  FOR_NODES (m, node, m->globals) check_node(&c, node);
  FOR_FUNCTIONS (m, function) {
    if (has_other_roots) {
      FOR_EACH (const Value, parameter, region_inputs(first_region(m, function)))
        check_address(&c, function, *parameter);
      FOR_TREE (m, node, first_region(m, function)) check_node(&c, node);
    } else {
      FOR_NODES (m, node, first_region(m, function)) check_node(&c, node);
    }
  }
  pairmap_free(&c.done);
}
