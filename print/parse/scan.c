// The parser's lowest level: spaces, words, strings, names and symbol tables.
#include "print/parse/parser.h"

static const char no_break_space[] = "\xC2\xA0";

static const char end_of_text[] = "";

void syntax_error(Parser *p, Token token, const char *format, ...) {
  va_list args;
  va_start(args, format);
  const char *message = format_list(p->m, format, args);
  va_end(args);
  if (token.text == end_of_text) token = (Token){p->end - 1, 0, token.line - 1};
  token.text = input_locate(p, token.text);
  const char *line = token.text;
  while (line > p->start && line[-1] != '\n') line--;
  Spot spot = {.origin = token.line, .column = (uint32_t)(token.text - line) + 1};
  fail_at(p->m, spot, "%s", message);
}

static const char *describe_next(Parser *p) {
  Token word = peek_word(p);
  if (word.length) return format_text(p->m, "'%.*s'", SHOWN(word));
  if (is_line_end(*p->at)) return *p->at ? "the end of the line" : "the end of the text";
  int length = (int)printable_length(p->at, (size_t)(p->end - p->at));
  if (strncmp(p->at, no_break_space, 2) == 0) return "a no-break space: type a plain one";
  if (*p->at == '\x1b') return "a terminal's colour code";
  if (length > 1) return format_text(p->m, "'%.*s', which is not ASCII", length, p->at);
  if (length) return format_text(p->m, "'%c'", *p->at);
  return format_text(p->m, "the byte 0x%02x", (unsigned char)*p->at);
}

void expected(Parser *p, const char *what) {
  syntax_error(p, position(p), "expected %s, but found %s", what, describe_next(p));
}

// ---- Punctuation ----

void skip_lines(Parser *p) {
  while (*p->at == '\n' || *p->at == '\r') {
    p->line += *p->at == '\n';
    const char *at = p->at + 1;
    // Most of a deeply nested function is indentation.
    while (p->end - at > 8 && memcmp(at, "        ", 8) == 0) at += 8;
    if (at == p->end) at = input_more(p);
    advance(p, at ? at : end_of_text);
  }
}

void end_statement(Parser *p) {
  if (!at_statement_end(p)) expected(p, "the end of the line");
  skip_lines(p);
}

void expect(Parser *p, char c) {
  if (!accept(p, c)) expected(p, (char[]){'\'', c, '\'', '\0'});
}

bool accept_comma(Parser *p) {
  if (!accept(p, ',')) return false;
  skip_lines(p);
  return true;
}

void open_bracket(Parser *p, char c) {
  expect(p, c);
  skip_lines(p);
}

// An error is shown where the bracket is missing, not in a later line.
void close_bracket(Parser *p, char c) {
  Token before = position(p);
  skip_lines(p);
  if (accept(p, c)) return;
  rewind_to(p, before);
  expect(p, c);
}

void open_brace(Parser *p) {
  close_bracket(p, '{');
  skip_lines(p);
}

bool begin_list(Parser *p, char open, char close) {
  open_bracket(p, open);
  return !accept(p, close);
}

bool continue_list(Parser *p, char close) {
  if (accept_comma(p)) return !accept(p, close);
  close_bracket(p, close);
  return false;
}

// ---- Words and numbers ----

Token peek_word(const Parser *p) {
  const char *end = p->at;
  bool is_number = is_digit(*end) || (*end == '-' && is_word_char(end[1]));
  end += is_number;
  while (is_word_char(*end) ||
         (is_number && (*end == '-' || *end == '+') && (end[-1] == 'e' || end[-1] == 'E')))
    end++;
  return (Token){p->at, (uint32_t)(end - p->at), p->line};
}

Token take_word(Parser *p, const char *what) {
  Token word = peek_word(p);
  if (!word.length) expected(p, what);
  advance(p, p->at + word.length);
  return word;
}

bool accept_word(Parser *p, const char *word) {
  const char *end = p->at;
  for (; *word; word++, end++) {
    if (*word != *end) return false;
  }
  if (is_word_char(*end)) return false;
  advance(p, end);
  return true;
}

bool accept_clause(Parser *p, const char *keyword) {
  Token before = position(p);
  skip_lines(p);
  if (accept_word(p, keyword)) return true;
  rewind_to(p, before);
  return false;
}

uint64_t token_number(Parser *p, Token token, NumberType type) {
  uint64_t bits = 0;
  if (!read_number(token.text, token.length, type, &bits))
    syntax_error(p, token, "'%.*s' is not a number that fits %c%u", SHOWN(token), type.kind,
                 type.width);
  return bits;
}

uint64_t parse_number(Parser *p, NumberType type) {
  return token_number(p, take_word(p, "a number"), type);
}

// ---- Strings ----

static char escaped_byte(Parser *p, const char **at, uint32_t line) {
  const char *c = *at;
  *at += 2;
  switch (c[1]) {
  case 'n': return '\n';
  case 'r': return '\r';
  case 't': return '\t';
  case '"':
  case '\\': return c[1];
  default:
    if (c[1] != 'x' || digit_value(c[2]) > 15 || digit_value(c[3]) > 15)
      syntax_error(p, (Token){c, 1, line},
                   "unknown escape: there are \\\\, \\\", \\n, \\r, \\t and \\x with two digits");
    *at += 2;
    return (char)(digit_value(c[2]) * 16 + digit_value(c[3]));
  }
}

// Adds the bytes between two quotes to p->string, and returns what follows.
static const char *unquote(Parser *p, const char *quote, uint32_t line) {
  const char *c = quote + 1;
  while (*c != '"') {
    if (is_line_end(*c)) syntax_error(p, (Token){quote, 1, line}, "this string has no end");
    char byte = (char)(*c == '\\' ? escaped_byte(p, &c, line) : *c++);
    if (!byte) syntax_error(p, (Token){quote, 1, line}, "a string cannot hold a NUL");
    PUSH(p->m, p->string, byte);
  }
  return c + 1;
}

// A piece that ends in \n goes on with a string that starts the next line.
void parse_string(Parser *p) {
  p->string.count = 0;
  RESERVE(p->m, p->string, 1);
  for (bool is_first = true;; is_first = false) {
    Token before = position(p);
    skip_lines(p);
    if (*p->at != '"') {
      rewind_to(p, before);
      if (is_first) expected(p, "a string");
      return;
    }
    advance(p, unquote(p, p->at, p->line));
    if (!p->string.count || LAST(p->string) != '\n') return;
  }
}

void add_string_literal(Parser *p) {
  words_add_string(p->m, &p->literals, p->string.at, p->string.count);
}

// ---- Names ----

Token take_name(Parser *p) {
  const char *end = p->at + 1;
  if (*end == '"') {
    p->string.count = 0;
    end = unquote(p, end, p->line);
  } else {
    while (is_word_char(*end)) end++;
  }
  if ((*end & 0x80) && strncmp(end, no_break_space, 2) != 0)
    syntax_error(p, position(p), "a name that is not ASCII goes in quotes, as in %c\"...\"",
                 *p->at);
  if (end == p->at + 1)
    syntax_error(p, position(p), "expected a name or a number behind '%c'", *p->at);
  if (*end == '#' && is_word_char(end[1])) {
    for (end++; is_word_char(*end);) end++;
  }
  Token name = {p->at, (uint32_t)(end - p->at), p->line};
  advance(p, end);
  return name;
}

Str name_of(Parser *p, Token name) {
  if (!name.length || is_digit(name.text[1])) return (Str){0};
  if (name.text[1] != '"') {
    const char *tag = memchr(name.text, '#', name.length);
    return str_intern(p->m, name.text + 1, (tag ? (size_t)(tag - name.text) : name.length) - 1);
  }
  p->string.count = 0;
  RESERVE(p->m, p->string, 1);
  unquote(p, name.text + 1, name.line);
  return str_intern(p->m, p->string.at, p->string.count);
}

typedef struct {
  const SymbolTable *table;
  Token token;
} SymbolKey;

static bool matches_symbol(const void *context, uint32_t id) {
  const SymbolKey *key = context;
  Token known = key->table->symbols.at[id - 1].token;
  return known.length == key->token.length &&
         memcmp(known.text, key->token.text, known.length) == 0;
}

Symbol *symbol_at(Parser *p, SymbolTable *table, Token token) {
  uint32_t *id = hash_find(p->m, &table->index, hash_bytes(token.text, token.length, 0),
                           matches_symbol, &(SymbolKey){table, token});
  if (!*id) {
    PUSH(p->m, table->symbols, (Symbol){.token = token});
    *id = table->symbols.count;
  }
  return &table->symbols.at[*id - 1];
}

void symbols_clear(SymbolTable *table) {
  hash_free(&table->index);
  table->symbols.count = 0;
}
