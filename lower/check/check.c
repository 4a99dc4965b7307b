// spvt_check_binary(): indexes the module's ids, then checks each function.
#include "ir/api/jobs.h"
#include "lower/check/checker.h"

// binary_operands() wants an instruction set as a node. This one is in no region.
static const Node *import_node(Checker *c, const RawInst *inst) {
  binary_operands(&c->binary, inst, NULL, &c->operands);
  Words name = WORDS_OF(c->operands.literals);
  Node *node = TEMP(c->m, Node, 1);
  node->args = memcpy(TEMP(c->m, Value, name.count), name.at, name.count * sizeof *name.at);
  node->literal_count = (uint16_t)name.count;
  node->opcode = SpvOpExtInstImport;
  node->ext_set = spv_find_set(node_string(node));
  return node;
}

static void define(Checker *c, const RawInst *inst, Home home, uint32_t block) {
  uint32_t earlier = definition_of(c, inst->result)->offset;
  if (earlier)
    fail_at(c->m, raw_spot(inst), "%s is defined twice: here and at word %u",
            describe_id(c, inst->result), earlier);
  const Node *set = inst->opcode == SpvOpExtInstImport ? import_node(c, inst) : NULL;
  c->index[inst->result] = c->definitions.count;
  PUSH(c->m, c->definitions, (Definition){inst->offset, block, (uint8_t)home, .set = set});
}

static void index_definitions(Checker *c) {
  c->index = TEMP(c->m, uint32_t, c->binary.id_limit);
  PUSH(c->m, c->definitions, (Definition){0});
  Home home = OUTSIDE_FUNCTIONS;
  uint32_t block = 0;
  FOR_INSTS (&c->binary, inst, HEADER_WORDS, c->binary.count) {
    if (inst.opcode == SpvOpLabel) {
      block = home == IN_BLOCK ? block + 1 : 0;
      home = IN_BLOCK;
    }
    if (inst.result) define(c, &inst, home, block);
    if (inst.opcode == SpvOpFunction) home = PARAMETER;
    if (inst.opcode == SpvOpFunctionEnd) home = OUTSIDE_FUNCTIONS;
  }
}

static void take_capability(Checker *c, uint32_t capability) {
  const SpvEntry *entry = spv_find_number(&spv_kind_Capability.enumerants, capability);
  c->is_shader |= entry && (entry->flags & SPV_IMPLIES_SHADER);
  c->allows_image_phis |= capability == CAPABILITY_BINDLESS_TEXTURE;
  c->allows_pointer_phis |= capability == SpvCapabilityVariablePointers ||
                            capability == SpvCapabilityVariablePointersStorageBuffer;
}

static void read_features(Checker *c) {
  FOR_INSTS (&c->binary, inst, HEADER_WORDS, c->binary.first_function) {
    if (inst.opcode == SpvOpCapability) take_capability(c, raw_operand(&inst, 0));
    if (inst.opcode == SpvOpMemoryModel)
      c->allows_pointer_phis |= raw_operand(&inst, 0) != SpvAddressingModelLogical;
  }
}

static bool needs_function(const RawInst *inst) {
  switch (inst->opcode) {
  case SpvOpFunctionParameter:
  case SpvOpFunctionEnd:
  case SpvOpFunctionCall:
  case SpvOpLabel:
  case SpvOpPhi:
  case SpvOpSelectionMerge:
  case SpvOpLoopMerge: return true;
  default: return ends_block(inst);
  }
}

// Returns the offset behind the function.
static uint32_t check_function(Checker *c, uint32_t offset) {
  Body body;
  body_read(&body, c, offset);
  if (body.blocks.count) {
    check_values(&body);
    if (c->is_shader) check_structure(&body);
    if (definition_of(c, body.function.result)->reconverges) check_reconvergence(&body);
  }
  body_free(&body);
  return body.end + body_inst(&body, body.end).size;
}

typedef struct {
  const void *bytes;
  size_t size;
  const char *name;
} CheckRequest;

static void check_module(Module *m, void *context) {
  const CheckRequest *request = context;
  module_begin_input(m, request->name, false);
  Checker c = {.m = m};
  binary_open(&c.binary, m, request->bytes, request->size);
  index_definitions(&c);
  read_features(&c);
  mark_reconverging_functions(&c);
  for (uint32_t offset = HEADER_WORDS; offset < c.binary.count;) {
    RawInst inst = binary_inst(&c.binary, offset);
    if (inst.opcode == SpvOpFunction) {
      offset = check_function(&c, offset);
      continue;
    }
    if (needs_function(&inst))
      fail_at(m, raw_spot(&inst), "this instruction must be in a function");
    check_ids_are_defined(&c, &inst);
    offset += inst.size;
  }
}

spvt_status spvt_check_binary(spvt_module *module, const void *bytes, size_t size,
                              const char *name) {
  return module_change(module, check_module, &(CheckRequest){bytes, size, name});
}
