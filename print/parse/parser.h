// The parser's state and its parts. It is a recursive-descent parser with no separate lexer,
// because what a word means depends on the operand that the grammar expects there.
#pragma once

#include "ir/core/builder.h"
#include "ir/core/diagnostic.h"
#include "ir/support/number_text.h"
#include "print/text/syntax.h"

typedef struct {
  const char *text;
  uint32_t length; // 0 for no token
  uint32_t line;
} Token;

typedef struct {
  Token token; // its first mention
  uint32_t meaning;
  bool is_defined;
} Symbol;

typedef struct {
  HashIndex index;
  VEC(Symbol) symbols;
} SymbolTable;

// An open control node.
typedef struct {
  Node *node;
  Token label;
  uint32_t shadowed;          // what the label meant outside
  uint32_t breaks, continues; // the frames that these go to without a label
  uint32_t result_end;        // in the parser's results
} Frame;

// A block of memory with the text from its start on.
typedef struct {
  char *bytes;
  size_t size, capacity;
} TextBuffer;

// Text that is still arriving. When it outgrows a buffer, it is copied to a larger one. The old one
// stays, since tokens point into it.
typedef struct {
  spvt_text_source reader; // null once the text has ended
  void *context;
  VEC(TextBuffer) buffers;
} TextStream;

typedef struct {
  Module *m;
  TextStream stream;
  // The text so far. It ends in a newline, at which every scan stops. Once that is passed, `at`
  // points to a NUL elsewhere.
  const char *start, *end;
  const char *at; // never at a space or a comment
  uint32_t line;

  SymbolTable globals, locals, labels; // values, and frames
  SymbolTable opcodes, spellings;      // those seen so far, the latter of types and constants
  IdMap *numbered;                     // the locals that are plain numbers
  IdMap *strings;                      // Str -> the first OpString with that text
  Value prefixed_sets[PREFIX_NONE];

  // The operands of all instructions that are being parsed, the innermost last.
  ValueVec args;
  WordVec literals;
  uint32_t value_depth;
  CharVec string;
  WordVec attrs;

  Attrs place;
  Value files[PLACE_PARTS];

  Node *last_declared; // the last global with a result that has a line of its own

  Builder b;          // its region is null outside functions
  VEC(Frame) frames;  // the first stands for none
  VEC(Token) results; // the names of those that open nodes will define
  VEC(uint64_t) case_labels;
} Parser;

// ---- text_input.c ----

// One of these two gives a parser its text.
void input_take_text(Parser *p, const char *text, size_t size);
void input_take_stream(Parser *p, spvt_text_source reader, void *context);

// Waits for at least one more line. Returns its start, or null at the end of the text.
const char *input_more(Parser *p);

// Where the text that a token points at is now.
const char *input_locate(const Parser *p, const char *at);

// ---- scan.c ----

PRINTF_LIKE(3) _Noreturn void syntax_error(Parser *p, Token token, const char *format, ...);
_Noreturn void expected(Parser *p, const char *what);

// For "%.*s". Long tokens are cut.
#define SHOWN(token) (int)MIN((token).length, 80U), (token).text

static inline Token position(const Parser *p) {
  return (Token){p->at, 0, p->line};
}

static inline void rewind_to(Parser *p, Token token) {
  p->at = input_locate(p, token.text);
  p->line = token.line;
}

static inline bool is_line_end(char c) {
  return c == '\n' || c == '\r' || !c;
}

// Moves to `at`, and past the spaces and the comment there.
static inline void advance(Parser *p, const char *at) {
  while (*at == ' ' || *at == '\t') at++;
  if (at[0] == '/' && at[1] == '/') {
    while (!is_line_end(*at)) at++;
  }
  p->at = at;
}

static inline bool accept(Parser *p, char c) {
  if (*p->at != c) return false;
  advance(p, p->at + 1);
  return true;
}

static inline bool token_is(Token token, const char *word) {
  return token.length == strlen(word) && memcmp(token.text, word, token.length) == 0;
}

static inline bool at_statement_end(const Parser *p) {
  return is_line_end(*p->at) || *p->at == '}';
}

void skip_lines(Parser *p);
void end_statement(Parser *p);
void expect(Parser *p, char c);

// A list may continue on the next line after an opening bracket or a comma, and before the closing
// bracket.
bool accept_comma(Parser *p);
void open_bracket(Parser *p, char c);
void close_bracket(Parser *p, char c);
void open_brace(Parser *p); // which may start the next line

// For `for (bool more = begin_list(p, '(', ')'); more; more = continue_list(p, ')'))`.
bool begin_list(Parser *p, char open, char close);
bool continue_list(Parser *p, char close);

// A word is letters, digits, dots and underscores; a number may have signs too.
Token peek_word(const Parser *p);
Token take_word(Parser *p, const char *what);
bool accept_word(Parser *p, const char *word);

// Takes the keyword of a clause, which may start the next line.
bool accept_clause(Parser *p, const char *keyword);

uint64_t token_number(Parser *p, Token token, NumberType type);
uint64_t parse_number(Parser *p, NumberType type);

// Leaves the bytes in p->string.
void parse_string(Parser *p);
void add_string_literal(Parser *p); // from p->string to p->literals

// A name with its sigil and tag, and the part of it that SPIR-V keeps.
Token take_name(Parser *p);
Str name_of(Parser *p, Token name);

// The symbol is new if its meaning is 0. The pointer is valid until the next call.
Symbol *symbol_at(Parser *p, SymbolTable *table, Token token);
void symbols_clear(SymbolTable *table);

// ---- parse_value.c ----

Value parse_value(Parser *p);
Value parse_value_as(Parser *p, Value type); // a bare number has that type, if there is one
Value parse_reference(Parser *p);            // a name alone
void push_value(Parser *p, Value value);
void define_local(Parser *p, Token name, Value value);

// Where an instruction's operands start on the parser's stacks.
typedef struct {
  uint32_t opcode, first_arg, first_literal;
  Value type;
} Pending;

static inline Pending begin_inst(const Parser *p, uint32_t opcode) {
  return (Pending){opcode, p->args.count, p->literals.count, NO_VALUE};
}

// Pops the operands, which stay readable until the next are pushed.
Inst end_inst(Parser *p, Pending pending);

// A type or constant in its inline spelling. If it is a mere name or string, the opcode is 0 and
// `type` is that value.
Pending parse_spelled(Parser *p, Value expected_type);

// ---- parse_inst.c ----

// Parses the operands that a list describes, up to the first optional one that is absent. Returns
// the entry of the list where it stopped, which is a required one if operands are missing.
const SpvOperand *parse_operands(Parser *p, const SpvOperand *list);
void require_operands(Parser *p, const SpvOperand *rest, const char *owner);
void parse_enumerant(Parser *p, const SpvKind *kind);

bool at_instruction(const Parser *p);
Pending parse_op(Parser *p, bool has_result); // with its type

void parse_place(Parser *p);

// ---- parse_attrs.c ----

void require_globals(Parser *p, Inst attr, Token where);

// These add to p->attrs.
void parse_attrs(Parser *p);
Pending parse_struct(Parser *p);

// Gives a value p->attrs, which it empties, and the name in a token.
void annotate(Parser *p, Value value, Token name);

// ---- parse_function.c, parse_module.c ----

void parse_function(Parser *p);

// The first returns the value that was reserved by earlier mentions of a global, if any. The second
// records the global's definition.
Value reserved_global(Parser *p, Token name);
void define_global(Parser *p, Token name, Value value);
