#include "ir/core/operands.h"

static const SpvOperand any_ids[] = {{&spv_plain_kinds[SPV_OPERAND_ID], SPV_MANY}, {0}};

void layout_begin(Layout *layout, uint32_t opcode) {
  layout_begin_at(layout, spv_instruction(opcode)->operands + spv_opcode_is(opcode, OP_ANNOTATION));
}

static bool push_parameters(Layout *layout, const SpvKind *kind, uint32_t number) {
  const SpvEntry *entry = spv_find_number(&kind->enumerants, number);
  if (!entry || layout->depth == MAX_OPERAND_LISTS) return false;
  if (entry->operands->kind) layout->lists[layout->depth++] = entry->operands;
  return true;
}

// Parameters follow in the order of their bits, so the highest goes on the stack first.
static bool push_mask_parameters(Layout *layout, const SpvKind *kind, uint32_t mask) {
  uint32_t bit = 1;
  while (bit <= mask / 2) bit *= 2;
  for (; bit; bit /= 2) {
    if ((mask & bit) && !push_parameters(layout, kind, bit)) return false;
  }
  return true;
}

static const SpvOperand *extended_operands(const Node *set, uint32_t number) {
  if (set->opcode != SpvOpExtInstImport) return NULL;
  // Non-semantic sets take ids only, and later versions may take more than the grammar lists.
  // A front end's own set has no grammar, so SPIR-V's general rule holds: its operands are ids.
  if (set->ext_set == SPV_SET_UNKNOWN ||
      (set->ext_set != SPV_SET_GLSL && spv_is_non_semantic(node_string(set))))
    return any_ids;
  const SpvEntry *entry = spv_find_number(&spv_sets[set->ext_set].instructions, number);
  return entry ? entry->operands : NULL;
}

static const SpvOperand *spec_constant_operands(uint32_t opcode) {
  const SpvEntry *entry = spv_find_opcode(opcode);
  bool computes = entry && (entry->flags & SPV_HAS_TYPE) && !(entry->flags & SPV_IS_CONSTANT) &&
                  !spv_is_ext_inst(opcode) && !spv_opcode_is(opcode, OP_STRUCTURAL);
  return computes ? entry->operands : NULL;
}

static bool replace_rest(Layout *layout, const SpvOperand *operands) {
  layout->lists[0] = operands;
  layout->depth = operands != NULL;
  return operands != NULL;
}

bool layout_literal(Layout *layout, const SpvKind *kind, uint32_t word, const Node *set) {
  switch (kind->form) {
  case SPV_OPERAND_ENUM: return !kind->has_parameters || push_parameters(layout, kind, word);
  case SPV_OPERAND_MASK: return !kind->has_parameters || push_mask_parameters(layout, kind, word);
  case SPV_OPERAND_EXT_OPCODE: return replace_rest(layout, extended_operands(set, word));
  case SPV_OPERAND_OPCODE: return replace_rest(layout, spec_constant_operands(word));
  default: return true;
  }
}

uint32_t string_word_count(Words words) {
  const char *end = words.count ? memchr(words.at, 0, words.count * sizeof(uint32_t)) : NULL;
  return end ? (uint32_t)((size_t)(end - (const char *)words.at) / sizeof(uint32_t)) + 1 : 0;
}

void operands_begin(OperandReader *reader, const Module *m, Inst inst) {
  layout_begin(&reader->layout, inst.opcode);
  reader->rest = inst;
  reader->set = def_of(m, inst.args.count ? inst.args.at[0] : NO_VALUE);
  reader->is_malformed = false;
}

static bool take_literal(OperandReader *reader, Operand *operand) {
  Words rest = reader->rest.literals;
  SpvForm form = operand->kind->form;
  uint32_t count = form == SPV_OPERAND_STRING         ? string_word_count(rest)
                   : form == SPV_OPERAND_TYPED_NUMBER ? rest.count
                                                      : MIN(rest.count, 1U);
  if (!count || !layout_literal(&reader->layout, operand->kind, rest.at[0], reader->set))
    return false;
  operand->words = (Words){rest.at, count};
  reader->rest.literals = words_from(rest, count);
  return true;
}

bool operands_next(OperandReader *reader, Operand *operand) {
  const SpvOperand *place = layout_next(&reader->layout);
  Inst *rest = &reader->rest;
  if (place) {
    *operand = (Operand){.kind = place->kind};
    if (place->kind->form != SPV_OPERAND_ID) {
      if (take_literal(reader, operand)) return true;
    } else if (rest->args.count) {
      operand->value = rest->args.at[0];
      rest->args = values_from(rest->args, 1);
      return true;
    }
  }
  reader->is_malformed =
      (place && place->quantifier == SPV_ONE) || rest->args.count || rest->literals.count;
  return false;
}

bool inst_fits(const Module *m, Inst inst) {
  OperandReader reader;
  operands_begin(&reader, m, inst);
  for (Operand operand; operands_next(&reader, &operand);) continue;
  return !reader.is_malformed;
}

void inst_check(Module *m, Inst inst, Spot spot) {
  const SpvEntry *entry = spv_find_opcode(inst.opcode);
  if (!entry)
    fail_at(m, spot, "opcode %u is not in this build's grammar (SPIR-V %s)", inst.opcode,
            spv_grammar_version);
  if (!inst_fits(m, inst)) fail_at(m, spot, "the operands do not fit Op%s", entry->name);
}
