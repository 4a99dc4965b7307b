// Prints strings, names, and the inline spelling of types and constants.
#include "ir/core/constants.h"
#include "print/text/printer.h"

enum {
  SHORT_SPELLING = 16, // a copy of fixed size takes no call
  MEMBERS_PER_LINE = 8
};

// ---- Strings and names ----

static void put_quoted(Printer *p, const char *text, size_t size) {
  put(p, "\"");
  for (size_t i = 0; i < size;) {
    unsigned char c = (unsigned char)text[i];
    size_t length = c == '"' || c == '\\' ? 0 : printable_length(text + i, size - i);
    const char *escape = c == '\n'   ? "\\n"
                         : c == '\t' ? "\\t"
                         : c == '\r' ? "\\r"
                         : c == '"'  ? "\\\""
                         : c == '\\' ? "\\\\"
                                     : NULL;
    if (length)
      put_chars(p, text + i, length);
    else if (escape)
      put(p, escape);
    else
      put_chars(p, (char[]){'\\', 'x', hex_digit(c / 16), hex_digit(c % 16)}, 4);
    i += MAX(length, (size_t)1);
  }
  put(p, "\"");
}

// Source text gets a line for each of its lines.
void print_string(Printer *p, Words words) {
  const char *text = (const char *)words.at;
  size_t size = strlen(text);
  bool has_lines = p->in_header && size && memchr(text, '\n', size - 1);
  do {
    const char *newline = has_lines ? memchr(text, '\n', size) : NULL;
    size_t length = newline ? (size_t)(newline + 1 - text) : size;
    if (has_lines) continue_line(p);
    uint32_t start = here(p);
    put_quoted(p, text, length);
    mark(p, start, STYLE_STRING, 0, false);
    text += length;
    size -= length;
  } while (size);
}

void print_member_name(Printer *p, Words words) {
  const char *text = (const char *)words.at;
  size_t size = strlen(text);
  bool is_word = is_letter(text[0]);
  for (size_t i = 1; is_word && i < size; i++) is_word = is_word_char(text[i]);
  if (is_word)
    put_chars(p, text, size);
  else
    put_quoted(p, text, size);
}

// A hash starts with a digit, like any tag, and its letters hardly spell words.
static void put_tag(Printer *p, uint32_t tag) {
  static const char letters[] = "0123456789bcdefghjklmnpqrstvwxyz";
  if (!p->options.tags_are_hashes) {
    put_decimal(p, tag);
    return;
  }
  put_decimal(p, tag >> HASH_TAG_BITS);
  for (uint32_t bit = 0; bit < HASH_TAG_BITS; bit += 5)
    put_chars(p, &letters[(tag >> bit) % 32], 1);
}

static void remember_spelling(Printer *p, Value value, uint32_t start) {
  if (p->options.with_spans) return;
  p->values[value.id].start = start;
  p->values[value.id].length = here(p) - start;
}

void print_name(Printer *p, Value value, bool defines) {
  uint32_t start = here(p);
  bool is_global = value_is_global(p->m, value);
  Str name = shown_name(p->m, value);
  uint32_t tag = value_tag(p, value);
  put_chars(p, is_global ? "@" : "%", 1);
  if (name.id) print_member_name(p, str_words(p->m, name));
  if (name.id && tag != 1) put(p, "#");
  if (!name.id || tag != 1) put_tag(p, tag);
  mark(p, start, is_global ? STYLE_GLOBAL : STYLE_LOCAL, value.id, defines);
  if (!is_inline(p, value)) remember_spelling(p, value, start);
}

// ---- Constants ----

static void put_number(Printer *p, NumberType type, uint64_t bits) {
  RESERVE(p->m, p->out.text, NUMBER_SIZE);
  p->out.text.count += (uint32_t)format_number(p->out.text.at + here(p), type, bits);
}

static void put_number_type(Printer *p, NumberType type) {
  put_chars(p, &type.kind, 1);
  put_decimal(p, type.width);
}

void print_number(Printer *p, NumberType type, uint64_t bits) {
  uint32_t start = here(p);
  put_number(p, type, bits);
  mark(p, start, STYLE_NUMBER, 0, false);
}

static void print_scalar(Printer *p, const Node *constant) {
  Value type = type_of(p->m, constant->result);
  NumberType number = number_type_of(p->m, type);
  uint64_t bits = 0;
  bool is_number = constant->opcode == SpvOpConstant && number_of_constant(p->m, constant, &bits);
  bool names_type = !is_inline(p, type) || !number_is_finite(number, bits);
  if (names_type) {
    print_value(p, type);
    put(p, "(");
  }
  uint32_t start = here(p);
  if (is_number) put_number(p, number, bits);
  if (is_number && !names_type) put_number_type(p, number);
  if (!is_number) put(p, constant->opcode == SpvOpConstantTrue ? "true" : "false");
  mark(p, start, STYLE_NUMBER, 0, false);
  if (names_type) put(p, ")");
}

// A long table is wrapped, so that a change to it is a change to one line.
static void print_composite(Printer *p, const Node *constant) {
  Module *m = p->m;
  Value type = type_of(m, constant->result);
  bool is_uniform = opcode_of(m, type) == SpvOpTypeVector || opcode_of(m, type) == SpvOpTypeArray;
  bool wraps = !is_inline(p, constant->result) || constant->arg_count > 2 * MEMBERS_PER_LINE;
  uint32_t filled = MEMBERS_PER_LINE;
  print_value(p, type);
  put(p, "(");
  for (uint32_t i = 0; i < constant->arg_count; i++) {
    uint32_t weight = MAX(p->values[constant->args[i].id].weight, 1U);
    bool breaks = wraps && constant->arg_count > 1 && filled + weight > MEMBERS_PER_LINE &&
                  (weight > 1 || constant->arg_count > MEMBERS_PER_LINE);
    if (i) put(p, ", ");
    if (breaks) continue_line(p);
    filled = breaks ? weight : filled + weight;
    print_value_as(p, constant->args[i], is_uniform ? type_member(m, type, 0) : NO_VALUE);
  }
  put(p, ")");
}

// ---- Types ----

static void print_argument(Printer *p, Value value) {
  put(p, "<");
  print_value(p, value);
  put(p, ">");
}

static void print_vector_or_matrix(Printer *p, const Node *type) {
  uint32_t start = here(p);
  Value member = type->args[0];
  put(p, type->opcode == SpvOpTypeVector ? "vec" : "mat");
  put_decimal(p, node_literal(type, 0));
  const Node *column = def_of(p->m, member);
  if (type->opcode == SpvOpTypeMatrix && column->opcode == SpvOpTypeVector &&
      is_inline(p, member)) {
    put(p, "x");
    put_decimal(p, node_literal(column, 0));
    member = column->args[0];
  }
  mark(p, start, STYLE_TYPE, 0, false);
  print_argument(p, member);
}

bool is_inline_u32(const Printer *p, Value value) {
  Value type = type_of(p->m, value);
  NumberType number = number_type_of(p->m, type);
  return opcode_of(p->m, value) == SpvOpConstant && is_inline(p, value) && is_inline(p, type) &&
         number.kind == 'u' && number.width == 32;
}

static void print_keyword_type(Printer *p, const Node *type) {
  Inst rest = node_inst(type);
  put_word(p, STYLE_TYPE, type_keyword(type->opcode));
  if (type->opcode == SpvOpTypeArray && is_inline_u32(p, type->args[1])) {
    put(p, "<");
    print_value(p, type->args[0]);
    put(p, ", ");
    print_value_as(p, type->args[1], type_of(p->m, type->args[1]));
    put(p, ">");
  } else if (print_operands(p, spv_instruction(type->opcode)->operands, &rest, "<")) {
    put(p, ">");
  }
}

void print_spelled(Printer *p, const Node *global) {
  uint32_t start = here(p);
  switch (global->opcode) {
  case SpvOpTypeInt:
  case SpvOpTypeFloat:
    put_number_type(p, number_type_of(p->m, global->result));
    mark(p, start, STYLE_TYPE, 0, false);
    break;
  case SpvOpTypeVector:
  case SpvOpTypeMatrix: print_vector_or_matrix(p, global); break;
  case SpvOpConstant:
  case SpvOpConstantTrue:
  case SpvOpConstantFalse: print_scalar(p, global); break;
  case SpvOpConstantComposite: print_composite(p, global); break;
  case SpvOpConstantNull:
  case SpvOpUndef:
    put_word(p, STYLE_NUMBER, global->opcode == SpvOpUndef ? "undef" : "null");
    print_argument(p, type_of(p->m, global->result));
    break;
  case SpvOpString: print_string(p, node_literals(global)); break;
  default: print_keyword_type(p, global);
  }
}

// ---- Any value ----

// Plain text copies a value's spelling from where it stood first.
void print_value(Printer *p, Value value) {
  ValuePlan *plan = &p->values[value.id];
  if (plan->length) {
    RESERVE(p->m, p->out.text, MAX(plan->length, (uint32_t)SHORT_SPELLING));
    char *text = p->out.text.at;
    if (plan->length <= SHORT_SPELLING)
      memmove(text + here(p), text + plan->start, SHORT_SPELLING);
    else
      memcpy(text + here(p), text + plan->start, plan->length);
    p->out.text.count += plan->length;
  } else if (is_inline(p, value) && !(p->in_header && opcode_of(p->m, value) == SpvOpString)) {
    uint32_t start = here(p);
    print_spelled(p, def_of(p->m, value));
    remember_spelling(p, value, start);
  } else {
    print_name(p, value, false);
  }
}

void print_value_as(Printer *p, Value value, Value type) {
  const Node *def = def_of(p->m, value);
  uint64_t bits = 0;
  if (def->opcode == SpvOpConstant && is_inline(p, value) && SAME(type_of(p->m, value), type) &&
      number_of_constant(p->m, def, &bits))
    print_number(p, number_type_of(p->m, type), bits);
  else
    print_value(p, value);
}

void print_values(Printer *p, Values values) {
  put(p, "(");
  for (uint32_t i = 0; i < values.count; i++) {
    if (i) put(p, ", ");
    print_value(p, values.at[i]);
  }
  put(p, ")");
}
