#include "print/text/syntax.h"

#include "ir/core/operands.h"

const char *const set_prefixes[] = {"glsl.", "opencl.", "debug."};
const char *const place_directives[] = {"#scope", "#debug_line", "#line"};

static const TypeKeyword type_keywords[] = {
    {"ptr", SpvOpTypePointer},
    {"ptr", OP_TYPE_UNTYPED_POINTER},
    {"bool", SpvOpTypeBool},
    {"void", SpvOpTypeVoid},
    {"array", SpvOpTypeArray},
    {"array", SpvOpTypeRuntimeArray},
    {"image", SpvOpTypeImage},
    {"sampler", SpvOpTypeSampler},
    {"sampled_image", SpvOpTypeSampledImage},
    {"function", SpvOpTypeFunction},
    {"ray_query", SpvOpTypeRayQueryKHR},
    {"acceleration_structure", SpvOpTypeAccelerationStructureKHR},
};

static bool is_printable(uint32_t c) {
  bool is_control = c < 0x20 || (c >= 0x7F && c < 0xA0);
  bool reorders = c == 0x61C || c == 0x200E || c == 0x200F || (c >= 0x2028 && c <= 0x202E) ||
                  (c >= 0x2066 && c <= 0x2069);
  bool is_character = c <= 0x10FFFF && (c < 0xD800 || c > 0xDFFF) && (c & 0xFFFE) != 0xFFFE;
  return is_character && !is_control && !reorders;
}

size_t printable_length(const char *text, size_t size) {
  static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
  uint32_t c = (unsigned char)text[0];
  if (c < 0x80) return is_printable(c);
  size_t length = c < 0xC0 ? 0 : c < 0xE0 ? 2 : c < 0xF0 ? 3 : c < 0xF8 ? 4 : 0;
  if (!length || length > size) return 0;
  c &= 0x7FU >> length;
  for (size_t i = 1; i < length; i++) {
    if ((text[i] & 0xC0) != 0x80) return 0;
    c = c << 6 | (text[i] & 0x3F);
  }
  return c >= smallest[length] && is_printable(c) ? length : 0;
}

const char *type_keyword(uint32_t opcode) {
  for (size_t i = 0; i < LENGTH(type_keywords); i++) {
    if (type_keywords[i].opcode == opcode && spv_find_opcode(opcode))
      return type_keywords[i].keyword;
  }
  return NULL;
}

const TypeKeyword *find_type_keyword(const char *text, size_t length) {
  for (size_t i = 0; i < LENGTH(type_keywords); i++) {
    const char *keyword = type_keywords[i].keyword;
    if (*keyword == *text && strncmp(keyword, text, length) == 0 && !keyword[length])
      return &type_keywords[i];
  }
  return NULL;
}

SetPrefix set_prefix(const Node *import) {
  if (import->opcode != SpvOpExtInstImport) return PREFIX_NONE;
  if (import->ext_set == SPV_SET_GLSL) return PREFIX_GLSL;
  if (import->ext_set == SPV_SET_OPENCL) return PREFIX_OPENCL;
  return op_is_debug(import) ? PREFIX_DEBUG : PREFIX_NONE;
}

const SpvOperand *operands_behind(const SpvKind *kind, uint32_t number, const Node *set) {
  Layout layout;
  layout.depth = 0;
  return layout_literal(&layout, kind, number, set) ? layout.lists[0] : NULL;
}

static bool takes_only(const SpvEntry *entry, SpvForm form) {
  if (!entry || !entry->operands->kind) return false;
  for (const SpvOperand *operand = entry->operands; operand->kind; operand++) {
    if (operand->kind->form != form) return false;
  }
  return true;
}

uint32_t decoration_opcode(uint32_t decoration, bool on_member) {
  const SpvEntry *entry = spv_find_number(&spv_kind_Decoration.enumerants, decoration);
  if (takes_only(entry, SPV_OPERAND_STRING))
    return on_member ? SpvOpMemberDecorateString : SpvOpDecorateString;
  if (takes_only(entry, SPV_OPERAND_ID)) return on_member ? OP_MEMBER_DECORATE_ID : SpvOpDecorateId;
  return on_member ? SpvOpMemberDecorate : SpvOpDecorate;
}
