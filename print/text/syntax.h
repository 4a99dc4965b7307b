// What the printer and the parser must agree on. docs/text.md describes the syntax.
#pragma once

#include "ir/core/attrs.h"
#include "ir/support/number_text.h"

enum { TEXT_VERSION = 1 };

static inline bool is_upper(char c) {
  return c >= 'A' && c <= 'Z';
}

static inline bool is_letter(char c) {
  return (c >= 'a' && c <= 'z') || is_upper(c) || c == '_';
}

static inline bool is_word_char(char c) {
  return is_letter(c) || is_digit(c) || c == '.';
}

// The length of the UTF-8 character that starts the text, or 0 if the first byte must be escaped:
// it is no UTF-8, or would command a terminal or reorder what is shown.
size_t printable_length(const char *text, size_t size);

// Types and constants that are spelled `keyword` or `keyword<operands>`. Where two share a keyword,
// the second is the first without its last operand.
typedef struct {
  const char *keyword;
  uint32_t opcode;
} TypeKeyword;

const char *type_keyword(uint32_t opcode); // null if it has none
const TypeKeyword *find_type_keyword(const char *text, size_t length);

// Extended instructions are spelled `glsl.Sqrt` if they use the first import with that prefix.
typedef enum { PREFIX_GLSL, PREFIX_OPENCL, PREFIX_DEBUG, PREFIX_NONE } SetPrefix;

extern const char *const set_prefixes[PREFIX_NONE];
SetPrefix set_prefix(const Node *import);

// The operands that follow the number of an extended instruction, or the opcode in an
// OpSpecConstantOp. Null if the grammar does not know that instruction.
const SpvOperand *operands_behind(const SpvKind *kind, uint32_t number, const Node *set);

// The instruction that a decoration stands for if none is named, on a value or on a member.
uint32_t decoration_opcode(uint32_t decoration, bool on_member);

static inline bool attr_is_on_member(Inst attr) {
  return attr.opcode == SpvOpMemberName || attr.opcode == SpvOpMemberDecorate ||
         attr.opcode == SpvOpMemberDecorateString || attr.opcode == OP_MEMBER_DECORATE_ID;
}

extern const char *const place_directives[PLACE_PARTS];

// Whether a `break` without a label stops at this node.
static inline bool node_catches_break(const Node *node) {
  return node->kind != NODE_IF;
}
