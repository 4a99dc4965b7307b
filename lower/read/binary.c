#include "lower/read/binary.h"

#include "ir/core/globals.h"
#include "ir/core/operands.h"

enum { NEWEST_VERSION = SPV_VERSION | 0xFF };

static uint32_t swap_bytes(uint32_t word) {
  return word << 24 | (word & 0xFF00) << 8 | (word >> 8 & 0xFF00) | word >> 24;
}

static uint32_t first_word(const void *bytes, size_t size) {
  uint32_t word = 0;
  if (size >= sizeof word) memcpy(&word, bytes, sizeof word);
  return word;
}

bool spvt_is_binary(const void *bytes, size_t size) {
  uint32_t magic = first_word(bytes, size);
  return magic == SpvMagicNumber || swap_bytes(magic) == SpvMagicNumber;
}

static void take_words(Binary *binary, const void *bytes, size_t size) {
  Module *m = binary->m;
  if (!bytes && size) fail_misuse(m, "the input is null");
  if (!spvt_is_binary(bytes, size))
    fail(m, "this is not SPIR-V: it does not start with the magic number 0x%08x", SpvMagicNumber);
  if (size > MAX_INPUT_BYTES) fail(m, "the input is over the limit of %d bytes", MAX_INPUT_BYTES);
  if (size % sizeof(uint32_t) || size < HEADER_WORDS * sizeof(uint32_t))
    fail(m, "the file is cut short or damaged: %zu bytes are not a header and whole words", size);
  binary->count = (uint32_t)(size / sizeof(uint32_t));
  bool is_swapped = first_word(bytes, size) != SpvMagicNumber;
  if (!is_swapped && (uintptr_t)bytes % _Alignof(uint32_t) == 0) {
    binary->words = bytes;
    return;
  }
  binary->words = binary->copy = memcpy(TEMP(m, uint32_t, binary->count), bytes, size);
  for (uint32_t i = 0; is_swapped && i < binary->count; i++)
    binary->copy[i] = swap_bytes(binary->copy[i]);
}

static void check_version(const Binary *binary) {
  uint32_t version = binary->words[1];
  if (version < 0x00010000 || version > NEWEST_VERSION || (version & 0xFF))
    fail_at(binary->m, (Spot){.origin = 1},
            "version %u.%u (0x%08x) is not one that this build's grammar knows (SPIR-V %s)",
            version >> 16 & 0xFF, version >> 8 & 0xFF, version, spv_grammar_version);
}

static uint32_t result_index(const SpvEntry *entry) {
  return (entry->flags & SPV_HAS_TYPE ? 1U : 0U) + (entry->flags & SPV_HAS_RESULT ? 1U : 0U);
}

static _Noreturn void fail_frame(const Binary *binary, uint32_t offset) {
  Module *m = binary->m;
  uint32_t size = binary->words[offset] >> 16;
  uint32_t opcode = binary->words[offset] & 0xFFFF;
  const SpvEntry *entry = spv_find_opcode(opcode);
  Spot spot = {.origin = offset, .opcode = opcode};
  if (!size) fail_at(m, spot, "the instruction claims to have 0 words");
  if (!entry)
    fail_at(m, spot,
            "opcode %u is not in this build's grammar (SPIR-V %s); if the module is sound, "
            "build spvt with newer SPIRV-Headers",
            opcode, spv_grammar_version);
  if (size > binary->count - offset)
    fail_at(m, spot, "the file is cut short: the instruction has %u words, but only %u are left",
            size, binary->count - offset);
  if (size <= result_index(entry)) fail_at(m, spot, "the instruction has no room for its result");
  uint32_t id = binary->words[offset + result_index(entry)];
  if (!id || id >= binary->words[3])
    fail_at(m, spot, "the result id %u is outside the header's bound of %u", id, binary->words[3]);
  fail_at(m, spot, "the result id %u is past SPIR-V's bound of %d", id, MAX_ID_BOUND);
}

static void end_declarations(Binary *binary, uint32_t offset) {
  binary->first_function = MIN(binary->first_function, offset);
}

// Returns whether there is an OpMemoryModel.
static bool check_frames(Binary *binary) {
  const uint32_t *words = binary->words;
  const uint32_t count = binary->count;
  const uint32_t bound = MIN(words[3], (uint32_t)MAX_ID_BOUND);
  uint32_t largest_id = 0;
  uint32_t blocks = 0;
  bool has_memory_model = false;
  for (uint32_t offset = HEADER_WORDS, size; offset < count; offset += size) {
    size = words[offset] >> 16;
    uint32_t opcode = words[offset] & 0xFFFF;
    const SpvEntry *entry = spv_find_opcode(opcode);
    if (!entry || size > count - offset || size <= result_index(entry)) fail_frame(binary, offset);
    if (!(entry->flags & SPV_HAS_RESULT)) {
      has_memory_model |= opcode == SpvOpMemoryModel;
      if (opcode == OP_GRAPH_ENTRY_POINT) end_declarations(binary, offset);
      continue;
    }
    uint32_t id = words[offset + result_index(entry)];
    if (!id || id >= bound) fail_frame(binary, offset);
    largest_id = MAX(largest_id, id);
    if (opcode == SpvOpLabel && ++blocks > binary->most_blocks) binary->most_blocks = blocks;
    if (opcode != SpvOpFunction && opcode != OP_GRAPH) continue;
    end_declarations(binary, offset);
    blocks = 0;
  }
  binary->id_limit = largest_id + 1;
  return has_memory_model;
}

void binary_open(Binary *binary, Module *m, const void *bytes, size_t size) {
  *binary = (Binary){.m = m};
  take_words(binary, bytes, size);
  check_version(binary);
  binary->first_function = binary->count;
  if (!check_frames(binary)) fail(m, "the file is cut short or damaged: it has no OpMemoryModel");
}

void binary_close(Binary *binary) {
  temp_free(binary->copy);
}

static _Noreturn void fail_unknown(Module *m, const RawInst *inst, const SpvKind *kind,
                                   uint32_t word, const Node *set) {
  if (kind->form != SPV_OPERAND_EXT_OPCODE)
    fail_at(m, raw_spot(inst), "%s %u is not in this build's grammar (SPIR-V %s)", kind->name, word,
            spv_grammar_version);
  if (set->opcode != SpvOpExtInstImport)
    fail_at(m, raw_spot(inst), "the instruction set is not an OpExtInstImport");
  fail_at(m, raw_spot(inst), "instruction %u of \"%s\" is not in this build's grammar (SPIR-V %s)",
          word, node_string(set), spv_grammar_version);
}

// Returns how many of the words the operand takes.
static uint32_t split_literal(Module *m, const RawInst *inst, const SpvKind *kind, Words rest,
                              WordVec *literals) {
  uint32_t count = kind->form == SPV_OPERAND_STRING         ? string_word_count(rest)
                   : kind->form == SPV_OPERAND_TYPED_NUMBER ? rest.count
                                                            : 1;
  if (!count) fail_at(m, raw_spot(inst), "a string has no end");
  for (uint32_t i = 0; i < count; i++) literals->at[literals->count++] = rest.at[i];
  if (kind->form == SPV_OPERAND_STRING) { // what follows the NUL is padding, whatever it holds
    char *last = (char *)&LAST(*literals);
    size_t length = strlen(last);
    memset(last + length, 0, sizeof(uint32_t) - length);
  }
  return count;
}

void binary_operands(const Binary *binary, const RawInst *inst, const Node *set, RawOperands *out) {
  Module *m = binary->m;
  out->ids.count = out->literals.count = 0;
  RESERVE(m, out->ids, inst->operands.count);
  RESERVE(m, out->literals, inst->operands.count);
  uint32_t next = MIN(inst->entry->leading_ids, inst->operands.count);
  out->last_decision = 0;
  out->id_bits = (1U << next) - 1;
  for (uint32_t i = spv_opcode_is(inst->opcode, OP_ANNOTATION); i < next; i++)
    out->ids.at[out->ids.count++] = inst->operands.at[i];
  Layout layout;
  layout_begin_at(&layout, inst->entry->operands + next);
  const SpvOperand *place = layout_next(&layout);
  for (; next < inst->operands.count; place = layout_next(&layout)) {
    if (!place) fail_at(m, raw_spot(inst), "the instruction has more operands than it takes");
    uint32_t word = inst->operands.at[next];
    if (place->kind->form == SPV_OPERAND_ID) {
      out->ids.at[out->ids.count++] = word;
      if (next < 32) out->id_bits |= 1U << next;
      next++;
      continue;
    }
    if (place->kind->form == SPV_OPERAND_NUMBER) {
      out->literals.at[out->literals.count++] = word;
      next++;
      continue;
    }
    uint32_t start = next;
    next += split_literal(m, inst, place->kind, words_from(inst->operands, next), &out->literals);
    out->last_decision =
        place->kind->form == SPV_OPERAND_STRING ? UINT32_MAX : MAX(out->last_decision, start + 1);
    if (!layout_literal(&layout, place->kind, word, set))
      fail_unknown(m, inst, place->kind, word, set);
  }
  if (place && place->quantifier == SPV_ONE)
    fail_at(m, raw_spot(inst), "an operand is missing: %s", place->kind->name);
}
