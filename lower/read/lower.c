// Lowers SPIR-V to the IR, one section of the module after the other.
#include "ir/api/jobs.h"
#include "ir/core/edit.h"
#include "ir/core/globals.h"
#include "ir/transform/flow.h"
#include "ir/verify/verify.h"
#include "lower/read/reader.h"

typedef struct {
  const void *bytes;
  size_t size;
  const char *name;
} LowerRequest;

// Entry points and modes are read after the globals, so that the constants in them can be interned.
static bool refers_forward(uint32_t opcode) {
  SpvSection section = spv_section(opcode);
  return section == SECTION_ENTRY_POINTS || section == SECTION_MODES;
}

static void reject_structural(Reader *r, const RawInst *inst) {
  if (spv_opcode_is(inst->opcode, OP_STRUCTURAL))
    fail_at(r->m, raw_spot(inst), "this cannot stand here");
}

// The rest of a long constant follows it, so it cannot be shared or move to where it is used.
static bool is_continued(const Reader *r, const RawInst *inst) {
  uint32_t next = inst->offset + inst->size;
  return next < r->binary.count &&
         (r->binary.words[next] & SpvOpCodeMask) == SpvOpConstantCompositeContinuedINTEL;
}

static void read_global(Reader *r, const RawInst *inst) {
  reject_structural(r, inst);
  Inst operands = read_inst(r, inst);
  Value type = read_type(r, inst);
  bool distinct = r->place.id || has_annotations(r, inst->result) || is_continued(r, inst);
  Node *node = global_declare(r->m, operands, type, read_reserved(r, inst), distinct);
  if (!node->origin) node->origin = inst->offset;
  if (r->place.id) node->place = r->place;
  r->ids[inst->result] = node->result.id;
}

static void read_declarations(Reader *r) {
  Module *m = r->m;
  WordVec waiting = {0}; // offsets of entry points and modes, and of what has annotations
  for (uint32_t offset = HEADER_WORDS; offset < r->binary.first_function;) {
    RawInst inst = binary_inst(&r->binary, offset);
    offset += inst.size;
    if (is_annotation_or_group(inst.opcode) || read_place(r, &inst, false)) continue;
    if (refers_forward(inst.opcode) || has_annotations(r, inst.result))
      PUSH(m, waiting, inst.offset);
    if (spv_section(inst.opcode) == SECTION_NONE)
      read_global(r, &inst);
    else if (!refers_forward(inst.opcode))
      node_insert(m, m->header, NULL, read_node(r, &inst, NODE_OP));
  }

  Node *sources = node_at(m, m->header->first);
  while (sources && spv_section(sources->opcode) < SECTION_SOURCES)
    sources = node_at(m, sources->next);
  FOR_EACH (uint32_t, offset, waiting) {
    RawInst inst = binary_inst(&r->binary, *offset);
    if (inst.result)
      apply_annotations(r, inst.result);
    else
      node_insert(m, m->header, sources, read_node(r, &inst, NODE_OP));
  }
  if (m->has_replacements) module_resolve(m); // a second equal type was used before it came
  FOR_NODES (m, node, m->header) node->place = (Attrs){0};
  VEC_FREE(waiting);
}

static void read_functions(Reader *r) {
  for (uint32_t offset = r->binary.first_function; offset < r->binary.count;) {
    RawInst inst = binary_inst(&r->binary, offset);
    offset = inst.opcode == SpvOpFunction ? read_function(r, &inst) : offset + inst.size;
    if (inst.opcode == SpvOpFunction || read_place(r, &inst, false)) continue;
    reject_structural(r, &inst);
    node_insert(r->m, r->m->functions, NULL, read_node(r, &inst, NODE_OP));
    if (has_annotations(r, inst.result)) apply_annotations(r, inst.result);
  }
}

static void check_all_defined(Reader *r) {
  Module *m = r->m;
  FOR_EACH (ForwardUse, use, r->forward_uses) {
    Value value = {r->ids[use->id]};
    RawInst user = binary_inst(&r->binary, use->offset);
    if (!type_of(m, value).id && !opcode_of(m, value))
      fail_at(m, raw_spot(&user), "id %u is never defined", use->id);
    if (spv_opcode_is(user.opcode, OP_ANNOTATION) && !value_is_global(m, value))
      fail_at(m, raw_spot(&user), "a decoration cannot refer to a value inside a function");
  }
  FOR_EACH (Annotation, annotation, r->annotations) {
    RawInst inst = binary_inst(&r->binary, annotation->offset);
    if (spv_opcode_is(inst.opcode, OP_ANNOTATION) && !r->ids[inst.operands.at[0]])
      fail_at(m, raw_spot(&inst), "id %u is never defined", inst.operands.at[0]);
  }
}

static void free_reader(Reader *r) {
  temp_free(r->ids);
  temp_free(r->first_annotation);
  VEC_FREE(r->forward_uses);
  VEC_FREE(r->annotations);
  cfg_free(&r->cfg);
  binary_close(&r->binary);
}

static void lower_job(Module *m, void *context) {
  const LowerRequest *request = context;
  module_begin_input(m, request->name, false);
  Reader r = {.m = m, .cfg = {.m = m}, .staging = region_create(m, REGION_ARM)};
  binary_open(&r.binary, m, request->bytes, request->size);
  m->version = r.binary.words[1];
  m->generator = r.binary.words[2];
  r.ids = TEMP(m, uint32_t, r.binary.id_limit);
  r.first_annotation = TEMP(m, uint32_t, r.binary.id_limit);
  RESERVE(m, r.cfg.blocks, r.binary.most_blocks);

  read_annotations(&r);
  read_declarations(&r);
  read_functions(&r);
  check_all_defined(&r);
  free_reader(&r);
  FOR_EACH (Node *, function, r.need_repair) function_repair(m, *function, SPVT_FORM_OPEN);
  module_verify(m, SPVT_FORM_OPEN);
}

spvt_status spvt_lower(spvt_module *module, const void *bytes, size_t size, const char *name) {
  return module_change(module, lower_job, &(LowerRequest){bytes, size, name});
}
