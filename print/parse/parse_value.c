// Parses values: names, and types and constants in their inline spelling.
//
// A global may be mentioned before its declaration. A value is then reserved for it, which the
// declaration defines later.
#include "ir/core/constants.h"
#include "ir/core/globals.h"
#include "print/parse/parser.h"

enum { MAX_VALUE_DEPTH = 64, MAX_NUMBERED_DIGITS = 6 };

void push_value(Parser *p, Value value) {
  PUSH(p->m, p->args, value);
}

Inst end_inst(Parser *p, Pending pending) {
  Inst inst = {pending.opcode, values_from(VALUES_OF(p->args), pending.first_arg),
               words_from(WORDS_OF(p->literals), pending.first_literal)};
  if (inst.literals.count > MAX_INSTRUCTION_WORDS)
    syntax_error(p, position(p), "an instruction has over %d words, SPIR-V's limit",
                 MAX_INSTRUCTION_WORDS);
  p->args.count = pending.first_arg;
  p->literals.count = pending.first_literal;
  return inst;
}

// ---- Names ----

// Most locals are small numbers, which need no hashing. 0 for any other name.
static uint32_t local_number(Token name) {
  uint32_t number = 0;
  if (name.length > MAX_NUMBERED_DIGITS + 1 || name.text[1] == '0') return 0;
  for (uint32_t i = 1; i < name.length; i++) {
    if (!is_digit(name.text[i])) return 0;
    number = number * 10 + digit_value(name.text[i]);
  }
  return number;
}

static Value find_local(Parser *p, Token name, uint32_t number) {
  return (Value){number ? idmap_get(p->numbered, number) : symbol_at(p, &p->locals, name)->meaning};
}

void define_local(Parser *p, Token name, Value value) {
  uint32_t number = local_number(name);
  if (find_local(p, name, number).id)
    syntax_error(p, name, "%.*s is defined twice in this function", SHOWN(name));
  if (number)
    idmap_set(p->numbered, number, value.id);
  else
    symbol_at(p, &p->locals, name)->meaning = value.id;
}

// The usual case in one scan. Returns no value, having taken nothing, for any other.
static Value parse_numbered_local(Parser *p) {
  const char *end = p->at + 1;
  uint32_t number = 0;
  for (; is_digit(*end) && end - p->at <= MAX_NUMBERED_DIGITS; end++)
    number = number * 10 + digit_value(*end);
  if (p->at[1] == '0' || is_word_char(*end) || *end == '#') return NO_VALUE;
  Value local = {idmap_get(p->numbered, number)};
  if (local.id) advance(p, end);
  return local;
}

Value parse_reference(Parser *p) {
  Value local = *p->at == '%' ? parse_numbered_local(p) : NO_VALUE;
  if (local.id) return local;
  if (*p->at != '%' && *p->at != '@') expected(p, "a name");
  Token name = take_name(p);
  if (*name.text == '@') {
    Symbol *symbol = symbol_at(p, &p->globals, name);
    if (!symbol->meaning) symbol->meaning = value_create(p->m, NO_VALUE).id;
    return (Value){symbol->meaning};
  }
  local = find_local(p, name, local_number(name));
  if (!local.id) syntax_error(p, name, "%.*s is not defined before this use", SHOWN(name));
  return local;
}

static Value parse_string_value(Parser *p) {
  Token where = position(p);
  parse_string(p);
  Str text = str_intern(p->m, p->string.at, p->string.count);
  Value string = {idmap_get(p->strings, text.id)};
  if (!string.id) syntax_error(p, where, "no String instruction before this has that text");
  return string;
}

// ---- Constants ----

static Pending scalar_constant(Parser *p, Token number, Value type) {
  Pending constant = begin_inst(p, SpvOpConstant);
  uint32_t storage[2];
  Words words =
      scalar_words(p->m, type, token_number(p, number, number_type_of(p->m, type)), storage);
  APPEND(p->m, p->literals, words.at, words.count);
  constant.type = type;
  return constant;
}

// Cuts the type off a number such as 1.5f32. In hexadecimal, f is a digit.
static NumberType take_suffix(Token *number) {
  uint32_t start = number->length;
  while (start > 1 && is_digit(number->text[start - 1])) start--;
  start--;
  NumberType type = number_type_named(number->text + start, number->length - start);
  bool is_hex = number->length > 1 && (number->text[1] == 'x' || number->text[1] == 'X');
  if (!type.kind || (is_hex && type.kind == 'f')) return (NumberType){0};
  number->length = start;
  return type;
}

static Pending parse_scalar(Parser *p, Token number, Value expected_type) {
  NumberType suffix = take_suffix(&number);
  if (suffix.kind) return scalar_constant(p, number, number_type_intern(p->m, suffix));
  if (!number_type_of(p->m, expected_type).kind)
    syntax_error(p, number, "this number needs a type, as in 1u32, -1i32 or 1.5f32");
  return scalar_constant(p, number, expected_type);
}

static Pending bool_constant(Parser *p, bool truth, Value type) {
  Pending constant = begin_inst(p, truth ? SpvOpConstantTrue : SpvOpConstantFalse);
  constant.type = type;
  return constant;
}

// What follows a type in `f32(inf)` or `vec2<u32>(1, 2)`.
static Pending parse_typed_constant(Parser *p, Value type) {
  Module *m = p->m;
  uint32_t opcode = opcode_of(m, type);
  Pending constant = begin_inst(p, SpvOpConstantComposite);
  if (opcode == SpvOpTypeBool || number_type_of(m, type).kind) {
    open_bracket(p, '(');
    Token word = peek_word(p);
    if (opcode == SpvOpTypeBool && !token_is(word, "true") && !token_is(word, "false"))
      expected(p, "true or false");
    take_word(p, "a number");
    close_bracket(p, ')');
    if (opcode == SpvOpTypeBool) return bool_constant(p, token_is(word, "true"), type);
    return scalar_constant(p, word, type);
  }
  bool is_uniform = opcode == SpvOpTypeVector || opcode == SpvOpTypeArray;
  for (bool more = begin_list(p, '(', ')'); more; more = continue_list(p, ')'))
    push_value(p, parse_value_as(p, is_uniform ? type_member(m, type, 0) : NO_VALUE));
  constant.type = type;
  return constant;
}

// ---- Types ----

static Value parse_argument(Parser *p) {
  open_bracket(p, '<');
  Value value = parse_value(p);
  close_bracket(p, '>');
  return value;
}

static Pending with_count(Parser *p, uint32_t opcode, Value member, uint32_t count) {
  Pending type = begin_inst(p, opcode);
  push_value(p, member);
  PUSH(p->m, p->literals, count);
  return type;
}

static Value intern(Parser *p, Pending pending) {
  if (!pending.opcode) return pending.type;
  Value value = global_intern(p->m, end_inst(p, pending), pending.type);
  Node *node = def_of(p->m, value);
  if (!node->origin) node->origin = p->line;
  return value;
}

// vec3<T>, mat4x3<T>, or mat4<Column>.
static Pending parse_vector_or_matrix(Parser *p, Token word) {
  bool is_matrix = *word.text == 'm';
  const char *end = word.text + word.length;
  const char *x = is_matrix ? memchr(word.text, 'x', word.length) : NULL;
  Token first = {word.text + 3, (uint32_t)((x ? x : end) - word.text - 3), word.line};
  uint32_t count = (uint32_t)token_number(p, first, NUMBER_U32);
  Value member = parse_argument(p);
  if (x) {
    Token rows = {x + 1, (uint32_t)(end - x - 1), word.line};
    uint32_t row_count = (uint32_t)token_number(p, rows, NUMBER_U32);
    member = intern(p, with_count(p, SpvOpTypeVector, member, row_count));
  }
  return with_count(p, is_matrix ? SpvOpTypeMatrix : SpvOpTypeVector, member, count);
}

static Pending parse_array(Parser *p) {
  Pending type = begin_inst(p, SpvOpTypeRuntimeArray);
  open_bracket(p, '<');
  push_value(p, parse_value(p));
  if (accept_comma(p)) {
    Token length = peek_word(p);
    bool is_bare = is_digit(*p->at) && !take_suffix(&length).kind;
    type.opcode = SpvOpTypeArray;
    push_value(p, parse_value_as(p, is_bare ? type_int(p->m, 32, false) : NO_VALUE));
  }
  close_bracket(p, '>');
  return type;
}

static Pending parse_keyword_type(Parser *p, const TypeKeyword *keyword) {
  if (keyword->opcode == SpvOpTypeArray) return parse_array(p);
  Pending type = begin_inst(p, keyword->opcode);
  const SpvOperand *operands = spv_instruction(type.opcode)->operands;
  if (!operands->kind) return type;
  open_bracket(p, '<');
  const SpvOperand *rest = parse_operands(p, operands);
  if (type.opcode == SpvOpTypePointer && rest == operands + 1 &&
      type_keyword(OP_TYPE_UNTYPED_POINTER))
    type.opcode = OP_TYPE_UNTYPED_POINTER;
  else
    require_operands(p, rest, keyword->keyword);
  close_bracket(p, '>');
  return type;
}

static Pending parse_word(Parser *p, Value expected_type) {
  Token word = take_word(p, "a value");
  if (!is_letter(*word.text) || token_is(word, "inf") || token_is(word, "nan"))
    return parse_scalar(p, word, expected_type);
  NumberType number = number_type_named(word.text, word.length);
  if (number.kind) {
    Pending type = begin_inst(p, number.kind == 'f' ? SpvOpTypeFloat : SpvOpTypeInt);
    PUSH(p->m, p->literals, number.width);
    if (number.kind != 'f') PUSH(p->m, p->literals, number.kind == 'i');
    return type;
  }
  if (word.length > 3 && is_digit(word.text[3]) &&
      (memcmp(word.text, "vec", 3) == 0 || memcmp(word.text, "mat", 3) == 0))
    return parse_vector_or_matrix(p, word);
  const TypeKeyword *keyword = find_type_keyword(word.text, word.length);
  if (keyword) return parse_keyword_type(p, keyword);
  if (token_is(word, "true") || token_is(word, "false"))
    return bool_constant(p, token_is(word, "true"), type_bool(p->m));
  if (!token_is(word, "null") && !token_is(word, "undef"))
    syntax_error(p, word, "'%.*s' is no type or constant; names start with %% or @", SHOWN(word));
  Pending constant = begin_inst(p, token_is(word, "null") ? SpvOpConstantNull : SpvOpUndef);
  constant.type = parse_argument(p);
  return constant;
}

// ---- Any value ----

Pending parse_spelled(Parser *p, Value expected_type) {
  if (*p->at == '%') return (Pending){.type = parse_reference(p)};
  if (*p->at == '"') return (Pending){.type = parse_string_value(p)};
  if (++p->value_depth > MAX_VALUE_DEPTH)
    syntax_error(p, position(p), "this is nested over %d deep: declare a part of it by itself",
                 MAX_VALUE_DEPTH);
  Pending value =
      *p->at == '@' ? (Pending){.type = parse_reference(p)} : parse_word(p, expected_type);
  if (*p->at == '(') value = parse_typed_constant(p, intern(p, value));
  p->value_depth--;
  return value;
}

// The text of a type or constant, if that alone says what it is.
static Token peek_spelling(const Parser *p) {
  const char *end = p->at;
  for (uint32_t depth = 0;; end++) {
    if (is_word_char(*end) || (depth && (*end == ',' || *end == ' ' || *end == '@'))) continue;
    if (*end != '<' && (*end != '>' || !depth)) break;
    depth = *end == '<' ? depth + 1 : depth - 1;
  }
  const char *next = end;
  while (*next == ' ' || *next == '\t') next++;
  bool goes_on = *next == '(' || *next == '<' || *end == '-' || *end == '+';
  return (Token){p->at, goes_on ? 0 : (uint32_t)(end - p->at), p->line};
}

// The same few spellings come again and again, so each is parsed once.
Value parse_value_as(Parser *p, Value type) {
  if (*p->at == '%') return parse_reference(p);
  Token spelling = type.id || p->value_depth ? (Token){0} : peek_spelling(p);
  if (!spelling.length) return intern(p, parse_spelled(p, type));
  Value value = {symbol_at(p, &p->spellings, spelling)->meaning};
  advance(p, spelling.text + spelling.length);
  if (value.id) return value;

  const char *behind = p->at;
  rewind_to(p, spelling);
  value = intern(p, parse_spelled(p, type));
  if (p->at == behind) symbol_at(p, &p->spellings, spelling)->meaning = value.id;
  return value;
}

Value parse_value(Parser *p) {
  return parse_value_as(p, NO_VALUE);
}
