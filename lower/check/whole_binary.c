// spvt_check_whole_binary(): the whole check of a binary. Most rules are checked on its IR. Those
// here are about what lowering does not keep: the order of sections, equal types, and blocks.
#include "ir/api/jobs.h"
#include "ir/core/globals.h"
#include "ir/spv/signatures.h"
#include "lower/check/checker.h"

// The parts of a module that follow those of SpvSection, with the names among them.
typedef enum {
  PART_NAMES = SECTION_SOURCES + 1,
  PART_PROCESSES,
  PART_DECORATIONS,
  PART_DECLARATIONS,
  PART_IMPORTED_FUNCTIONS,
  PART_FUNCTIONS,
} ModulePart;

typedef struct {
  Module *m;
  Binary binary;
  uint32_t *offsets; // by id: where it is defined or declared forward, if that was before
  HashIndex types;
  RawOperands operands;
  uint32_t part, function, label; // the last two are offsets, 0 outside
  uint32_t debug_set;             // the id of the import of NonSemantic.Shader.DebugInfo, or 0
  bool has_sampled_images;
  uint32_t *mended; // a lasting copy of the words, once a label had to be changed
} BinaryChecker;

static RawInst earlier_inst(const BinaryChecker *c, uint32_t id) {
  bool is_known = id < c->binary.id_limit && c->offsets[id];
  return is_known ? binary_inst(&c->binary, c->offsets[id]) : (RawInst){0};
}

// ---- Before the functions ----

static uint32_t part_of(const RawInst *inst) {
  switch (inst->opcode) {
  case SpvOpName:
  case SpvOpMemberName: return PART_NAMES;
  case SpvOpModuleProcessed: return PART_PROCESSES;
  case SpvOpTypeForwardPointer: return PART_DECLARATIONS;
  case SpvOpDecorationGroup:
  case SpvOpGroupDecorate:
  case SpvOpGroupMemberDecorate: return PART_DECORATIONS;
  default:
    if (inst->entry->properties & OP_HEADER) return inst->entry->section;
    return inst->entry->properties & OP_ANNOTATION ? PART_DECORATIONS : PART_DECLARATIONS;
  }
}

static void enter_part(BinaryChecker *c, const RawInst *inst, uint32_t part) {
  static const char *const names[] = {
      "capabilities",       "extensions",           "imports",
      "memory model",       "addressing mode",      "entry points",
      "execution modes",    "strings and sources",  "names",
      "OpModuleProcessed",  "decorations",          "types, constants and variables",
      "imported functions", "functions with a body"};
  if (part < c->part)
    fail_at(c->m, raw_spot(inst), "this belongs to the %s, which must come before the %s",
            names[part], names[c->part]);
  c->part = part;
}

typedef struct {
  const Binary *binary;
  const RawInst *type;
} RawTypeKey;

static bool is_same_type(const void *context, uint32_t offset) {
  const RawTypeKey *key = context;
  RawInst other = binary_inst(key->binary, offset);
  return other.opcode == key->type->opcode && words_equal(other.operands, key->type->operands);
}

static void check_declared_once(BinaryChecker *c, const RawInst *type) {
  uint64_t hash =
      hash_bytes(type->operands.at, type->operands.count * sizeof(uint32_t), type->opcode);
  uint32_t *first = hash_find(c->m, &c->types, hash, is_same_type, &(RawTypeKey){&c->binary, type});
  if (*first)
    fail_at(c->m, raw_spot(type),
            "this repeats the declaration at word %u, as only aggregates and pointers may", *first);
  *first = type->offset;
}

static void check_is_earlier(const BinaryChecker *c, const RawInst *inst, uint32_t id) {
  if (!earlier_inst(c, id).opcode)
    fail_at(c->m, raw_spot(inst), "%%%u is used before its definition", id);
}

// Only the older debug sets, and an instruction that says so, may refer forward.
static void check_declaration_order(BinaryChecker *c, const RawInst *inst) {
  if (inst->type) check_is_earlier(c, inst, inst->type);
  if (inst->opcode == SpvOpExtInst) {
    RawInst set = earlier_inst(c, raw_operand(inst, 0));
    if (set.opcode != SpvOpExtInstImport || !spv_is_non_semantic((const char *)set.operands.at))
      return;
    FOR_EACH (const uint32_t, id, words_from(inst->operands, 2)) check_is_earlier(c, inst, *id);
  } else if (inst->entry->rules) {
    binary_operands(&c->binary, inst, NULL, &c->operands);
    FOR_EACH (const uint32_t, id, c->operands.ids) check_is_earlier(c, inst, *id);
  }
}

static void check_group_targets(const BinaryChecker *c, const RawInst *inst) {
  FOR_EACH (const uint32_t, id, words_from(inst->operands, 1)) {
    if (earlier_inst(c, *id).opcode == SpvOpDecorationGroup)
      fail_at(c->m, raw_spot(inst), "a group cannot be applied to the group %%%u", *id);
  }
}

static void check_declaration(BinaryChecker *c, const RawInst *inst) {
  uint32_t part = part_of(inst);
  bool may_trail =
      spv_is_ext_inst(inst->opcode) || inst->opcode == SpvOpLine || inst->opcode == SpvOpNoLine;
  if (inst->opcode == SpvOpNop)
    fail_at(c->m, raw_spot(inst), "this instruction must be in a block");
  if (c->part <= PART_DECLARATIONS || (!may_trail && (inst->entry->properties & OP_KNOWN)))
    enter_part(c, inst, part);
  if (inst->opcode == SpvOpGroupDecorate) check_group_targets(c, inst);
  c->m->input.had_groups |= inst->opcode == SpvOpDecorationGroup;
  if (inst->opcode == SpvOpExtInstImport &&
      spv_find_set((const char *)inst->operands.at) == SPV_SET_SHADER_DEBUG)
    c->debug_set = inst->result;
  if (part != PART_DECLARATIONS) return;
  if (inst->opcode == SpvOpTypeForwardPointer)
    c->offsets[raw_operand(inst, 0)] = inst->offset;
  else
    check_declaration_order(c, inst);
  if (opcode_is_declared_once(inst->opcode) || inst->opcode == SpvOpTypeForwardPointer)
    check_declared_once(c, inst);
}

// ---- In functions ----

// The IR would compute a sampled image again where it is used.
static void check_sampled_image_uses(BinaryChecker *c, const RawInst *inst) {
  uint32_t count = inst->opcode == SpvOpFunctionCall
                       ? inst->operands.count
                       : MIN(inst->entry->leading_ids, inst->operands.count);
  for (uint32_t i = 0; i < count; i++) {
    RawInst def = earlier_inst(c, inst->operands.at[i]);
    if (def.opcode != SpvOpSampledImage) continue;
    if (def.offset < c->label)
      fail_at(c->m, raw_spot(inst), "the sampled image %%%u must be made in the block that uses it",
              def.result);
    if (inst->opcode == SpvOpFunctionCall)
      fail_at(c->m, raw_spot(inst), "the result %%%u of OpSampledImage cannot be an argument",
              def.result);
  }
}

// spirv-val lets a switch have a label twice, but the IR does not. So that the other rules can
// still be checked, the second gets a label that is free.
static void check_labels(BinaryChecker *c, const RawInst *inst) {
  RawInst type = earlier_inst(c, earlier_inst(c, raw_operand(inst, 0)).type);
  uint32_t stride = raw_operand(&type, 0) > 32 ? 3 : 2, free_label = 0;
  PairMap first_at = {0};
  for (uint32_t i = inst->operands.count; i > 2; i -= stride) {
    const uint32_t *label = inst->operands.at + i - stride;
    *pairmap_at(c->m, &first_at, label[0], stride == 3 ? label[1] : 0) = i - stride;
  }
  for (uint32_t i = 2; i < inst->operands.count; i += stride) {
    const uint32_t *label = inst->operands.at + i;
    uint32_t high = stride == 3 ? label[1] : 0;
    if (*pairmap_at(c->m, &first_at, label[0], high) == i) continue;
    if (!c->mended) {
      report(c->m, SPVT_WARNING, raw_spot(inst), "the label %u appears twice", label[0]);
      c->mended = ARENA(c->m, &c->m->heap.arena, uint32_t, c->binary.count);
      memcpy(c->mended, c->binary.words, c->binary.count * sizeof *c->mended);
    }
    while (*pairmap_at(c->m, &first_at, free_label, high)) free_label++;
    c->mended[label - c->binary.words] = free_label++;
  }
  pairmap_free(&first_at);
}

// Lines and scopes become the places of nodes, which have no type.
static void check_debug_result(const BinaryChecker *c, const RawInst *inst) {
  if (raw_operand(inst, 0) == c->debug_set && earlier_inst(c, inst->type).opcode != SpvOpTypeVoid)
    fail_at(c->m, raw_spot(inst), "the result of a debug instruction must be void");
}

static void check_code(BinaryChecker *c, const RawInst *inst) {
  if (inst->opcode == SpvOpExtInst) check_debug_result(c, inst);
  c->has_sampled_images |= inst->opcode == SpvOpSampledImage;
  if (c->has_sampled_images) check_sampled_image_uses(c, inst);
  if (inst->opcode == SpvOpSwitch && earlier_inst(c, raw_operand(inst, 0)).type)
    check_labels(c, inst);
  if (inst->opcode == SpvOpLabel) c->label = inst->offset;
  if (inst->opcode != SpvOpFunctionEnd) return;
  RawInst function = binary_inst(&c->binary, c->function);
  enter_part(c, &function, c->label ? PART_FUNCTIONS : PART_IMPORTED_FUNCTIONS);
  c->function = c->label = 0;
}

// A block has no attributes in the IR.
static void check_decorated_labels(const BinaryChecker *c) {
  FOR_INSTS (&c->binary, inst, HEADER_WORDS, c->binary.first_function) {
    bool on_member = inst.opcode == SpvOpMemberDecorate || inst.opcode == SpvOpMemberName;
    if ((!on_member && inst.opcode != SpvOpDecorate) ||
        earlier_inst(c, raw_operand(&inst, 0)).opcode != SpvOpLabel)
      continue;
    const SpvEntry *kind = spv_find_number(&spv_kind_Decoration.enumerants, raw_operand(&inst, 1));
    if (on_member || (spv_rules(kind)->usage && !(spv_rules(kind)->usage & USAGE_ON_ANYTHING)))
      fail_at(c->m, raw_spot(&inst), "%%%u is a block, which cannot have this",
              raw_operand(&inst, 0));
  }
}

typedef struct {
  const void *bytes;
  size_t size;
} BinaryBytes;

// spvt_check_binary() has seen to it that each instruction fits the grammar, and each id is
// defined.
static void check_form_job(Module *m, void *context) {
  BinaryBytes *input = context;
  BinaryChecker c = {.m = m};
  binary_open(&c.binary, m, input->bytes, input->size);
  c.offsets = TEMP(m, uint32_t, c.binary.id_limit);
  FOR_INSTS (&c.binary, inst, HEADER_WORDS, c.binary.count) {
    if (inst.opcode == SpvOpFunction) c.function = inst.offset;
    if (c.function)
      check_code(&c, &inst);
    else
      check_declaration(&c, &inst);
    if (inst.result) c.offsets[inst.result] = inst.offset;
  }
  check_decorated_labels(&c);
  if (c.mended) input->bytes = c.mended;
}

// Lowering leaves the ops of blocks that no branch reaches in a region that belongs to nothing.
static void gather_unreached_job(Module *m, void *unused) {
  (void)unused;
  for (uint32_t id = 1; id < m->nodes.count; id++) {
    Node *node = node_at(m, (NodeId){id});
    const Region *parent = node_parent(m, node);
    if (node->opcode && parent && parent->kind != REGION_MODULE && !parent->owner.id)
      PUSH(m, m->input.unreached, node);
  }
  if (m->input.unreached.count) temp_keep(m, m->input.unreached.at);
}

spvt_status spvt_check_whole_binary(spvt_module *module, const void *bytes, size_t size,
                                    const char *name, uint32_t flags) {
  spvt_status status = spvt_check_binary(module, bytes, size, name);
  BinaryBytes input = {bytes, size};
  if (!status) status = module_change(module, check_form_job, &input);
  if (!status) status = spvt_lower(module, input.bytes, size, name);
  if (!status) status = module_read(module, gather_unreached_job, NULL);
  if (status) return status;
  status = spvt_check(module, flags);
  VEC_FREE(module->input.unreached);
  return status;
}
