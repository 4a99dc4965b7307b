// Parses and builds in one pass, as naively as can be: every name is a variable, a reference is a
// variable that holds a pointer, and every label starts a block. spvt makes that legal and fast.
#include "compiler.h"

#include "lexer.h"

#include <spirv/unified1/spirv.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_SYMBOLS = 256, MAX_PARAMETERS = 16, MAX_PARENTHESES = 64 };

typedef struct {
  Token name;
  spvt_value value;  // of a function or variable
  spvt_region block; // of a label
  bool is_placed;    // likewise
} Symbol;

typedef struct {
  Symbol at[MAX_SYMBOLS];
  size_t count;
} Symbols;

typedef struct {
  Lexer lexer;
  spvt_module *m;
  spvt_value file, u32, pointer;
  spvt_value function; // the one being compiled
  Symbols functions, variables, labels;
  unsigned parentheses;
} Compiler;

static const spvt_value none = {0};

// ---- Names ----

static Symbol *find(Symbols *symbols, Token name) {
  for (size_t i = 0; i < symbols->count; i++) {
    if (strcmp(symbols->at[i].name.text, name.text) == 0) return &symbols->at[i];
  }
  return NULL;
}

static Symbol *define(Compiler *c, Symbols *symbols, Token name, spvt_value value) {
  if (find(symbols, name)) reject(&c->lexer, name, "is defined twice");
  if (symbols->count == MAX_SYMBOLS) reject(&c->lexer, name, "is one name too many");
  symbols->at[symbols->count] = (Symbol){.name = name, .value = value};
  return &symbols->at[symbols->count++];
}

static spvt_value look_up(Compiler *c, Symbols *symbols, Token name) {
  const Symbol *symbol = find(symbols, name);
  if (!symbol) reject(&c->lexer, name, "is not defined");
  return symbol->value;
}

static Symbol *label(Compiler *c, Token name) {
  Symbol *symbol = find(&c->labels, name);
  if (!symbol) {
    symbol = define(c, &c->labels, name, none);
    symbol->block = spvt_add_block(c->m, c->function);
  }
  return symbol;
}

static void define_variable(Compiler *c, Token name, spvt_value initial) {
  spvt_value type = spvt_value_type(c->m, initial);
  spvt_value variable = spvt_add_variable(c->m, SpvStorageClassFunction, type, none);
  spvt_set_name(c->m, variable, name.text);
  spvt_build_store(c->m, variable, initial);
  define(c, &c->variables, name, variable);
}

static bool is_pointer(const Compiler *c, spvt_value value) {
  return spvt_value_type(c->m, value).id == c->pointer.id;
}

// Where the number is that a name stands for.
static spvt_value address(Compiler *c, Token name) {
  spvt_value variable = look_up(c, &c->variables, name);
  return is_pointer(c, variable) ? variable : spvt_build_load(c->m, variable);
}

// ---- Expressions ----

static spvt_value expression(Compiler *c, int least_precedence);

static spvt_value number(const Compiler *c, uint64_t value) {
  return spvt_const_bits(c->m, c->u32, value);
}

static spvt_value call(Compiler *c, Token name) {
  spvt_value callee = look_up(c, &c->functions, name), args[MAX_PARAMETERS];
  spvt_region body = spvt_function_body(c->m, callee);
  size_t count = spvt_region_input_count(c->m, body);
  for (size_t i = 0; i < count; i++) {
    if (i) expect(&c->lexer, ",");
    bool by_reference = is_pointer(c, spvt_region_input(c->m, body, i));
    args[i] = by_reference ? address(c, expect_word(&c->lexer)) : expression(c, 0);
  }
  expect(&c->lexer, ")");
  return spvt_build_call(c->m, callee, args, count);
}

static spvt_value operand(Compiler *c) {
  if (take_if(&c->lexer, "(")) {
    spvt_value value = expression(c, 0);
    expect(&c->lexer, ")");
    return value;
  }
  if (c->lexer.next.kind == TOKEN_NUMBER) {
    Token digits = take(&c->lexer);
    char *end = NULL;
    unsigned long long value = strtoull(digits.text, &end, 10);
    if (*end || value > UINT32_MAX) reject(&c->lexer, digits, "is no 32-bit number");
    return number(c, value);
  }
  Token name = expect_word(&c->lexer);
  return take_if(&c->lexer, "(") ? call(c, name) : spvt_build_load(c->m, address(c, name));
}

typedef struct {
  const char *sign;
  int precedence;
  SpvOp opcode;
} Operator;

static const Operator *take_operator(Compiler *c, int least_precedence) {
  static const Operator operators[] = {
      {"==", 0, SpvOpIEqual}, {"<", 1, SpvOpULessThan}, {"+", 2, SpvOpIAdd}, {"-", 2, SpvOpISub},
      {"*", 3, SpvOpIMul},    {"/", 3, SpvOpUDiv},      {"%", 3, SpvOpUMod}, {0},
  };
  for (const Operator *op = operators; op->sign; op++) {
    if (op->precedence >= least_precedence && take_if(&c->lexer, op->sign)) return op;
  }
  return NULL;
}

// A comparison gives 1 or 0.
static spvt_value apply(const Compiler *c, SpvOp opcode, spvt_value left, spvt_value right) {
  if (opcode != SpvOpIEqual && opcode != SpvOpULessThan)
    return spvt_build_binary(c->m, opcode, c->u32, left, right);
  spvt_value truth = spvt_build_binary(c->m, opcode, spvt_type_bool(c->m), left, right);
  const spvt_value args[] = {truth, number(c, 1), number(c, 0)};
  return spvt_build_op(c->m, SpvOpSelect, c->u32, args, 3, NULL, 0);
}

static spvt_value expression(Compiler *c, int least_precedence) {
  if (++c->parentheses > MAX_PARENTHESES) reject(&c->lexer, c->lexer.next, "is nested too deep");
  spvt_value value = operand(c);
  for (const Operator *op; (op = take_operator(c, least_precedence));)
    value = apply(c, op->opcode, value, expression(c, op->precedence + 1));
  c->parentheses--;
  return value;
}

// ---- Statements ----

// What follows a goto or return is unreachable, until the next label.
static void begin_dead_block(const Compiler *c) {
  spvt_cursor_at_end(c->m, spvt_add_block(c->m, c->function));
}

static void place_label(Compiler *c, Token name) {
  Symbol *symbol = label(c, name);
  if (symbol->is_placed) reject(&c->lexer, name, "is defined twice");
  symbol->is_placed = true;
  spvt_build_jump(c->m, symbol->block, NULL, 0);
  spvt_cursor_at_end(c->m, symbol->block);
}

static void conditional_goto(Compiler *c) {
  spvt_value value = expression(c, 0);
  spvt_value is_zero =
      spvt_build_binary(c->m, SpvOpIEqual, spvt_type_bool(c->m), value, number(c, 0));
  expect(&c->lexer, "goto");
  spvt_build_jump_if(c->m, is_zero, false, label(c, expect_word(&c->lexer))->block, NULL, 0);
}

static void definition(Compiler *c, bool is_reference) {
  Token name = expect_word(&c->lexer);
  expect(&c->lexer, "=");
  define_variable(c, name, is_reference ? address(c, expect_word(&c->lexer)) : expression(c, 0));
}

static void statement_on_name(Compiler *c, Token name) {
  if (take_if(&c->lexer, "(")) {
    call(c, name);
  } else if (take_if(&c->lexer, "->")) {
    spvt_value reference = look_up(c, &c->variables, name);
    if (is_pointer(c, reference)) reject(&c->lexer, name, "is no reference");
    spvt_build_store(c->m, reference, address(c, expect_word(&c->lexer)));
  } else {
    expect(&c->lexer, "=");
    spvt_value value = expression(c, 0);
    spvt_build_store(c->m, address(c, name), value);
  }
}

static void statement(Compiler *c) {
  Token first = expect_word(&c->lexer);
  spvt_cursor_set_line(c->m, c->file, first.line, 0);
  if (take_if(&c->lexer, ":")) {
    place_label(c, first);
    return;
  }
  if (strcmp(first.text, "var") == 0 || strcmp(first.text, "ref") == 0) {
    definition(c, first.text[0] == 'r');
  } else if (strcmp(first.text, "if") == 0) {
    conditional_goto(c);
  } else if (strcmp(first.text, "goto") == 0) {
    spvt_build_jump(c->m, label(c, expect_word(&c->lexer))->block, NULL, 0);
    begin_dead_block(c);
  } else if (strcmp(first.text, "return") == 0) {
    spvt_build_return(c->m, expression(c, 0));
    begin_dead_block(c);
  } else {
    statement_on_name(c, first);
  }
  expect(&c->lexer, ";");
}

// ---- Functions ----

typedef struct {
  Token name, parameters[MAX_PARAMETERS];
  spvt_value types[MAX_PARAMETERS];
  size_t count;
} Signature;

static void signature(Compiler *c, Signature *s) {
  expect(&c->lexer, "fn");
  s->name = expect_word(&c->lexer);
  expect(&c->lexer, "(");
  for (s->count = 0; !take_if(&c->lexer, ")"); s->count++) {
    if (s->count) expect(&c->lexer, ",");
    if (s->count == MAX_PARAMETERS) reject(&c->lexer, s->name, "has too many parameters");
    s->types[s->count] = take_if(&c->lexer, "&") ? c->pointer : c->u32;
    s->parameters[s->count] = expect_word(&c->lexer);
  }
}

static void body(Compiler *c, const Signature *s) {
  spvt_region start = spvt_function_body(c->m, c->function);
  spvt_cursor_at_end(c->m, start);
  c->variables.count = c->labels.count = 0;
  for (size_t i = 0; i < s->count; i++)
    define_variable(c, s->parameters[i], spvt_region_input(c->m, start, i));
  expect(&c->lexer, "{");
  while (!take_if(&c->lexer, "}")) statement(c);
  spvt_build_return(c->m, number(c, 0));
  for (size_t i = 0; i < c->labels.count; i++) {
    if (!c->labels.at[i].is_placed) reject(&c->lexer, c->labels.at[i].name, "is not defined");
  }
  spvt_structurize(c->m, c->function);
}

static void function(Compiler *c) {
  bool is_import = take_if(&c->lexer, "import");
  Signature s;
  signature(c, &s);
  spvt_cursor_set_line(c->m, c->file, s.name.line, 0);
  c->function = spvt_add_function(c->m, spvt_type_function(c->m, c->u32, s.types, s.count));
  define(c, &c->functions, s.name, c->function);
  spvt_set_name(c->m, c->function, s.name.text);
  spvt_set_linkage(c->m, c->function, s.name.text,
                   is_import ? SpvLinkageTypeImport : SpvLinkageTypeExport);
  if (is_import) {
    expect(&c->lexer, ";");
    return;
  }
  body(c, &s);
  if (strcmp(s.name.text, "main") != 0) return;
  if (s.count != 1 || s.types[0].id != c->u32.id) reject(&c->lexer, s.name, "must take one number");
  spvt_cursor_set_line(c->m, c->file, s.name.line, 0);
  add_kernel(c->m, c->function);
}

void compile(spvt_module *m, const char *path, const char *source) {
  spvt_module_set_name(m, path);
  spvt_add_capability(m, SpvCapabilityShader);
  spvt_add_capability(m, SpvCapabilityLinkage);
  spvt_set_memory_model(m, SpvAddressingModelLogical, SpvMemoryModelGLSL450);
  Compiler c = {.lexer = lexer_begin(path, source), .m = m, .file = spvt_add_string(m, path)};
  c.u32 = spvt_type_int(m, 32, false);
  c.pointer = spvt_type_pointer(m, SpvStorageClassFunction, c.u32);
  while (c.lexer.next.kind != TOKEN_END) function(&c);
}
