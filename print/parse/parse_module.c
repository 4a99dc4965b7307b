// Parses a module's top-level items, and recognises input that is not spvt's text form.
#include "ir/api/jobs.h"
#include "ir/core/globals.h"
#include "ir/verify/verify.h"
#include "print/parse/parser.h"

enum { MAX_SPIRV_MINOR = 255, MAX_GENERATOR_PART = 16 };

// ---- Globals ----

Value reserved_global(Parser *p, Token name) {
  if (!name.length) return NO_VALUE;
  const Symbol *symbol = symbol_at(p, &p->globals, name);
  if (symbol->is_defined) syntax_error(p, name, "%.*s is declared twice", SHOWN(name));
  return (Value){symbol->meaning};
}

void define_global(Parser *p, Token name, Value value) {
  if (!name.length) return;
  Symbol *symbol = symbol_at(p, &p->globals, name);
  if (symbol->meaning) value_replace(p->m, (Value){symbol->meaning}, value);
  symbol->meaning = value.id;
  symbol->is_defined = true;
}

static Node *add_op(Parser *p, Region *region, Inst inst, Value type, Value reserved) {
  Node *node = node_create(p->m, NODE_OP, inst);
  node_insert(p->m, region, NULL, node);
  if (spv_instruction(inst.opcode)->flags & SPV_HAS_RESULT) node_define(p->m, node, reserved, type);
  return node;
}

static void note_header_op(Parser *p, const Node *op) {
  SetPrefix prefix = set_prefix(op);
  if (prefix != PREFIX_NONE && !p->prefixed_sets[prefix].id) p->prefixed_sets[prefix] = op->result;
  if (op->opcode != SpvOpString) return;
  Str text = str_intern(p->m, node_string(op), strlen(node_string(op)));
  if (!idmap_get(p->strings, text.id)) idmap_set(p->strings, text.id, op->result.id);
}

// What can be interned does not take the value that was reserved for it, but replaces it. Only a
// pointer that keeps its identity anyway does, since types may hold it already.
static Node *declare(Parser *p, Inst inst, Value type, Value reserved, bool is_distinct) {
  if (opcode_is_declared_once(inst.opcode))
    return global_declare(p->m, inst, type, NO_VALUE, is_distinct);
  if (!spv_opcode_is(inst.opcode, OP_INTERNED) || (is_distinct && inst.opcode == SpvOpTypePointer))
    return add_op(p, p->m->globals, inst, type, reserved);
  if (is_distinct) return global_declare(p->m, inst, type, NO_VALUE, true);
  return def_of(p->m, global_intern(p->m, inst, type));
}

static Pending parse_declared(Parser *p, bool has_name) {
  Token where = position(p);
  if (accept_word(p, "struct")) return parse_struct(p);
  if (at_instruction(p)) return parse_op(p, has_name);
  Pending spelled = parse_spelled(p, NO_VALUE);
  if (!spelled.opcode) syntax_error(p, where, "a declaration cannot be another name for a value");
  return spelled;
}

// Takes `@name =`, which an instruction and what is unused can do without.
static Token parse_declared_name(Parser *p, bool is_unused) {
  if (*p->at == '%') syntax_error(p, position(p), "names outside functions start with @");
  if (*p->at != '@') {
    if (!is_unused && !at_instruction(p) && !token_is(peek_word(p), "distinct"))
      expected(p, "a declaration or a function");
    return (Token){0};
  }
  Token name = take_name(p);
  if (is_unused && *p->at == '(') {
    rewind_to(p, name); // it was a constant's type
    return (Token){0};
  }
  expect(p, '=');
  return name;
}

// The rest of a long struct or constant must follow it directly. So the values that were interned
// for one line of that rest, which now stand between `previous` and it, move before the whole.
static void keep_together(Parser *p, const Node *previous, Node *rest) {
  Module *m = p->m;
  if (p->last_declared)
    nodes_move(m, node_at(m, previous->next), rest, m->globals, p->last_declared);
}

static void parse_declaration(Parser *p) {
  Module *m = p->m;
  uint32_t line = p->line;
  const Node *previous = node_at(m, m->globals->last);
  bool is_trailing = accept_word(p, "trailing");
  bool is_unused = accept_word(p, "unused");
  Token name = parse_declared_name(p, is_unused);
  bool is_distinct = accept_word(p, "distinct") || p->place.id || name_of(p, name).id;
  Pending pending = parse_declared(p, name.length);
  if (spv_instruction(pending.opcode)->flags & SPV_HAS_RESULT) parse_attrs(p);

  Inst inst = end_inst(p, pending);
  Value reserved = reserved_global(p, name);
  bool is_header = spv_section(inst.opcode) != SECTION_NONE;
  Node *node = is_trailing || is_header
                   ? add_op(p, is_trailing ? m->functions : m->header, inst, pending.type, reserved)
                   : declare(p, inst, pending.type, reserved, is_distinct || p->attrs.count);
  if (SAME(node->self, m->globals->last) && !node->result.id) keep_together(p, previous, node);
  if (SAME(node->self, m->globals->last) && node->result.id) p->last_declared = node;
  node->origin = line;
  if (p->place.id) node->place = p->place;
  if (is_header) note_header_op(p, node);
  if (node->result.id) annotate(p, node->result, name);
  define_global(p, name, node->result);
}

static void resolve_globals(Parser *p) {
  FOR_EACH (const Symbol, symbol, p->globals.symbols) {
    if (!symbol->is_defined)
      syntax_error(p, symbol->token, "%.*s is not declared", SHOWN(symbol->token));
  }
  if (p->m->has_replacements) globals_reintern(p->m);
}

// ---- The first lines ----

static const char *foreign_text_advice(const Parser *p) {
  const char *text = format_text(p->m, "%.*s", (int)(p->end - p->at), p->at);
  static const char *const assembly[] = {"OpCapability", "OpMemoryModel", "; SPIR-V"};
  static const char *const ours[] = {"func @", "MemoryModel "};
  static const char *const source[] = {"#version",  "main(",      "main (",   "SV_",      "cbuffer",
                                       "float4",    "numthreads", "[shader(", "@compute", "@vertex",
                                       "@fragment", "kernel ",    "#include", "layout("};
  for (size_t i = 0; i < LENGTH(assembly); i++) {
    if (strstr(text, assembly[i]))
      return "this is SPIR-V assembly, not spvt's text: assemble it with spirv-as first";
  }
  if (*p->at == '\x1b')
    return "this text holds a terminal's colour codes: print it again with --color never";
  for (size_t i = 0; i < LENGTH(ours); i++) {
    if (strstr(text, ours[i])) return "the text must start with the version line 'spvt 1'";
  }
  for (size_t i = 0; i < LENGTH(source); i++) {
    if (strstr(text, source[i]))
      return "this is shader source such as GLSL or HLSL, not spvt's text: compile it to SPIR-V "
             "first, as with glslang -V or dxc -spirv";
  }
  return "this is neither SPIR-V nor spvt's text, which starts with the version line 'spvt 1'";
}

static void parse_text_version(Parser *p) {
  skip_lines(p);
  if (!*p->at) fail(p->m, "the input is empty: expected SPIR-V, or text that starts with 'spvt 1'");
  if (!accept_word(p, "spvt")) syntax_error(p, position(p), "%s", foreign_text_advice(p));
  Token where = position(p);
  uint32_t version = (uint32_t)parse_number(p, NUMBER_U32);
  if (version > TEXT_VERSION)
    syntax_error(p, where,
                 "this text has version %u, but this spvt reads up to %d: use a newer one", version,
                 TEXT_VERSION);
  if (!version) syntax_error(p, where, "versions of the text start at 1");
  end_statement(p);
}

static void parse_spirv_version(Parser *p) {
  Token word = take_word(p, "a version such as 1.3");
  uint64_t minor = 0;
  if (word.length < 3 || memcmp(word.text, "1.", 2) != 0 ||
      !read_number(word.text + 2, word.length - 2, NUMBER_U32, &minor) || minor > MAX_SPIRV_MINOR)
    syntax_error(p, word, "'%.*s' is no SPIR-V version, such as 1.3", SHOWN(word));
  p->m->version = 1 << 16 | (uint32_t)minor << 8;
}

static void parse_generator(Parser *p) {
  NumberType half = {'u', MAX_GENERATOR_PART};
  p->m->generator = (uint32_t)parse_number(p, half) << 16;
  expect(p, ',');
  p->m->generator |= (uint32_t)parse_number(p, half);
}

// ---- The module ----

static void parse_item(Parser *p) {
  while (*p->at == '#') {
    parse_place(p);
    end_statement(p);
  }
  if (accept_word(p, "func"))
    parse_function(p);
  else if (accept_word(p, "spirv"))
    parse_spirv_version(p);
  else if (accept_word(p, "generator"))
    parse_generator(p);
  else
    parse_declaration(p);
  end_statement(p);
  p->place = (Attrs){0};
  memset(p->files, 0, sizeof p->files);
}

static void parse_text(Parser *p) {
  Module *m = p->m;
  p->line = 1;
  p->b.m = m;
  p->numbered = idmap_take(m);
  p->strings = idmap_take(m);
  PUSH(m, p->frames, (Frame){0});
  advance(p, p->start);
  parse_text_version(p);
  while (*p->at) parse_item(p);
  resolve_globals(p);
  module_verify(m, SPVT_FORM_OPEN);
}

typedef struct {
  const char *name, *text;
  size_t size;
  spvt_text_source reader; // in place of the text
  void *context;
} ParseRequest;

static void parse_job(Module *m, void *context) {
  const ParseRequest *request = context;
  if (!request->text && request->size) fail_misuse(m, "spvt_parse: the input is null");
  module_begin_input(m, request->name, true);
  Parser p = {.m = m};
  input_take_text(&p, request->text, request->size);
  parse_text(&p);
}

static void parse_stream_job(Module *m, void *context) {
  const ParseRequest *request = context;
  if (!request->reader) fail_misuse(m, "spvt_parse_stream: the reader is null");
  module_begin_input(m, request->name, true);
  Parser p = {.m = m};
  input_take_stream(&p, request->reader, request->context);
  parse_text(&p);
}

spvt_status spvt_parse(spvt_module *module, const char *text, size_t size, const char *name) {
  return module_change(module, parse_job, &(ParseRequest){name, .text = text, .size = size});
}

spvt_status spvt_parse_stream(spvt_module *module, spvt_text_source reader, void *context,
                              const char *name) {
  return module_change(module, parse_stream_job,
                       &(ParseRequest){name, .reader = reader, .context = context});
}
