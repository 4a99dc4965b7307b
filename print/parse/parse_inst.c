// Parses instructions by their grammar, and the directives that set source locations.
#include "ir/core/constants.h"
#include "ir/core/operands.h"
#include "print/parse/parser.h"

static void push_literal(Parser *p, uint64_t word) {
  PUSH(p->m, p->literals, (uint32_t)word);
}

// ---- Operands ----

// An entry by its name or its number. It is null for a number that the grammar lacks.
static const SpvEntry *find_entry(Parser *p, const SpvTable *table, Token word, const char *what,
                                  uint32_t *number) {
  const SpvEntry *entry = spv_find_name(table, word.text, word.length);
  if (!entry && !is_digit(*word.text))
    syntax_error(p, word, "'%.*s' is no %s in this build's grammar (SPIR-V %s)", SHOWN(word), what,
                 spv_grammar_version);
  *number = entry ? entry->number : (uint32_t)token_number(p, word, NUMBER_U32);
  return entry ? entry : spv_find_number(table, *number);
}

static void parse_parameters(Parser *p, const SpvEntry *entry) {
  bool has_list = entry->operands->kind && *p->at == '(';
  if (has_list) open_bracket(p, '(');
  const SpvOperand *rest = has_list ? parse_operands(p, entry->operands) : entry->operands;
  if (!has_list && rest->kind && rest->quantifier == SPV_ONE)
    expected(p, format_text(p->m, "'(' and the parameters of %s", entry->name));
  require_operands(p, rest, entry->name);
  if (has_list) close_bracket(p, ')');
}

void parse_enumerant(Parser *p, const SpvKind *kind) {
  uint32_t slot = p->literals.count;
  uint32_t with_parameters = 0; // the bits so far that have any
  push_literal(p, 0);
  do {
    Token word = take_word(p, kind->name);
    uint32_t number = 0;
    const SpvEntry *entry = find_entry(p, &kind->enumerants, word, kind->name, &number);
    if (!entry && kind->has_parameters)
      syntax_error(p, word, "%.*s is no %s in this build's grammar (SPIR-V %s)", SHOWN(word),
                   kind->name, spv_grammar_version);
    p->literals.at[slot] |= number;
    if (!entry || !entry->operands->kind) continue;
    if (with_parameters && number <= with_parameters)
      syntax_error(p, word, "flags with parameters go in the order of their bits: move %s forward",
                   entry->name);
    with_parameters |= number;
    parse_parameters(p, entry);
  } while (kind->form == SPV_OPERAND_MASK && accept(p, '|'));
}

// The instruction within an OpExtInst or OpSpecConstantOp, with its operands.
static void parse_inner_op(Parser *p, const SpvKind *kind, Token word, const Node *set) {
  bool is_core = kind->form == SPV_OPERAND_OPCODE;
  if (!is_core && set->opcode != SpvOpExtInstImport)
    syntax_error(p, word, "the set of this instruction is no ExtInstImport from before it");
  const char *what = is_core ? "instruction" : "instruction of this set";
  uint32_t number = 0;
  const SpvEntry *entry = find_entry(p, is_core ? &spv_core : &spv_sets[set->ext_set].instructions,
                                     word, what, &number);
  const SpvOperand *operands = operands_behind(kind, number, set);
  if (!operands) syntax_error(p, word, "'%.*s' is no %s that can stand here", SHOWN(word), what);
  push_literal(p, number);
  require_operands(p, parse_operands(p, operands), entry ? entry->name : "the instruction");
}

static void parse_raw_words(Parser *p) {
  if (!accept_word(p, "words")) expected(p, "a number");
  open_bracket(p, '(');
  do push_literal(p, parse_number(p, NUMBER_U32));
  while (continue_list(p, ')'));
}

static void parse_operand(Parser *p, const SpvKind *kind) {
  switch (kind->form) {
  case SPV_OPERAND_ID: push_value(p, parse_value(p)); break;
  case SPV_OPERAND_ENUM:
  case SPV_OPERAND_MASK: parse_enumerant(p, kind); break;
  case SPV_OPERAND_STRING:
    parse_string(p);
    add_string_literal(p);
    break;
  case SPV_OPERAND_TYPED_NUMBER: parse_raw_words(p); break;
  case SPV_OPERAND_FLOAT: push_literal(p, parse_number(p, NUMBER_F32)); break;
  default: push_literal(p, parse_number(p, NUMBER_U32));
  }
}

static bool at_operand(const Parser *p, const SpvOperand *place) {
  // A long string starts in the next line.
  if (place->kind->form == SPV_OPERAND_STRING && place->quantifier == SPV_ONE) return true;
  char c = *p->at;
  return !at_statement_end(p) && c != ':' && c != '[' && c != ')' && c != '>';
}

const SpvOperand *parse_operands(Parser *p, const SpvOperand *list) {
  if (!list->kind || !at_operand(p, list)) return list;
  do {
    SpvForm form = list->kind->form;
    if (form == SPV_OPERAND_EXT_OPCODE || form == SPV_OPERAND_OPCODE) {
      const Node *set = def_of(p->m, form == SPV_OPERAND_OPCODE ? NO_VALUE : LAST(p->args));
      parse_inner_op(p, list->kind, take_word(p, "an instruction"), set);
      while (list->kind) list++;
      break;
    }
    parse_operand(p, list->kind);
    list += list->quantifier != SPV_MANY;
  } while (list->kind && accept_comma(p));
  return list;
}

void require_operands(Parser *p, const SpvOperand *rest, const char *owner) {
  if (!rest->kind && *p->at == ',')
    syntax_error(p, position(p), "%s takes no more operands", owner);
  if (!rest->kind || rest->quantifier != SPV_ONE) return;
  const char *kind = rest->kind->form == SPV_OPERAND_ID ? "value" : rest->kind->name;
  expected(p, format_text(p->m, "another operand of %s (%s)", owner, kind));
}

// ---- Instructions ----

static SetPrefix prefix_at(const Parser *p) {
  SetPrefix prefix = 0;
  while (prefix < PREFIX_NONE &&
         (*p->at != *set_prefixes[prefix] ||
          strncmp(p->at, set_prefixes[prefix], strlen(set_prefixes[prefix])) != 0))
    prefix++;
  return prefix;
}

bool at_instruction(const Parser *p) {
  return is_upper(*p->at) || prefix_at(p) != PREFIX_NONE || token_is(peek_word(p), "call");
}

static Value prefixed_set(Parser *p, SetPrefix prefix, Token where) {
  static const char *const imports[] = {"GLSL.std.450", "OpenCL.std",
                                        "NonSemantic.Shader.DebugInfo.100"};
  if (!p->prefixed_sets[prefix].id)
    syntax_error(p, where, "this needs an earlier line ExtInstImport \"%s\"", imports[prefix]);
  return p->prefixed_sets[prefix];
}

static Pending parse_prefixed(Parser *p, SetPrefix prefix) {
  Pending inst = begin_inst(p, SpvOpExtInst);
  Value set = prefixed_set(p, prefix, position(p));
  push_value(p, set);
  p->at += strlen(set_prefixes[prefix]);
  parse_inner_op(p, &spv_plain_kinds[SPV_OPERAND_EXT_OPCODE], take_word(p, "an instruction"),
                 def_of(p->m, set));
  return inst;
}

static Pending parse_call(Parser *p) {
  Pending inst = begin_inst(p, SpvOpFunctionCall);
  push_value(p, parse_reference(p));
  for (bool more = begin_list(p, '(', ')'); more; more = continue_list(p, ')'))
    push_value(p, parse_value(p));
  return inst;
}

static const SpvEntry *find_opcode(Parser *p, Token word) {
  const SpvEntry *entry = spv_find_name(&spv_core, word.text, word.length);
  if (!entry && word.length > 2 && memcmp(word.text, "Op", 2) == 0 &&
      spv_find_name(&spv_core, word.text + 2, word.length - 2))
    syntax_error(p, word, "instructions are written without 'Op'");
  if (!entry)
    syntax_error(p, word, "'%.*s' is no instruction in this build's grammar (SPIR-V %s)",
                 SHOWN(word), spv_grammar_version);
  if (spv_opcode_is(entry->number, OP_ANNOTATION))
    syntax_error(p, word,
                 "names and decorations are written on what they describe, as in "
                 "@x = ... [Binding(0)]");
  if (spv_opcode_is(entry->number, OP_STRUCTURAL))
    syntax_error(p, word,
                 "%s is no instruction here: the text has func, if, switch, loop, return "
                 "and #line for that",
                 entry->name);
  return entry;
}

static const SpvEntry *parse_opcode(Parser *p) {
  Token word = take_word(p, "an instruction");
  Symbol *known = symbol_at(p, &p->opcodes, word);
  if (!known->meaning) known->meaning = find_opcode(p, word)->number;
  return spv_instruction(known->meaning);
}

// A constant's number can be read only once its type is known: it is left in `number`.
static Pending parse_inst(Parser *p, Token *number) {
  if (!is_upper(*p->at)) {
    if (accept_word(p, "call")) return parse_call(p);
    if (prefix_at(p) != PREFIX_NONE) return parse_prefixed(p, prefix_at(p));
  }
  const SpvEntry *entry = parse_opcode(p);
  Pending inst = begin_inst(p, entry->number);
  bool has_number = inst.opcode == SpvOpConstant || inst.opcode == SpvOpSpecConstant;
  if (has_number && !token_is(peek_word(p), "words"))
    *number = take_word(p, "a number");
  else
    require_operands(p, parse_operands(p, entry->operands), entry->name);
  return inst;
}

Pending parse_op(Parser *p, bool has_result) {
  Token where = position(p);
  Token number = {0};
  bool is_debug = *p->at == 'd' && prefix_at(p) == PREFIX_DEBUG;
  Pending op = parse_inst(p, &number);
  const SpvEntry *entry = spv_instruction(op.opcode);
  if (has_result && !(entry->flags & SPV_HAS_RESULT))
    syntax_error(p, where, "%s has no result", entry->name);
  if (!(entry->flags & SPV_HAS_TYPE)) return op;

  bool may_be_void = op.opcode == SpvOpFunctionCall || op.opcode == SpvOpExtInst;
  if (accept(p, ':'))
    op.type = parse_value(p);
  else if (is_debug || (may_be_void && !has_result))
    op.type = type_void(p->m);
  else
    expected(p, "':' and the result's type");
  if (!number.length) return op;

  NumberType type = number_type_of(p->m, op.type);
  if (!type.kind) syntax_error(p, number, "this type has no numbers: write words(...)");
  uint32_t storage[2];
  Words words = scalar_words(p->m, op.type, token_number(p, number, type), storage);
  APPEND(p->m, p->literals, words.at, words.count);
  return op;
}

// ---- Places ----

static uint32_t parse_digits(Parser *p) {
  Token digits = position(p);
  while (is_digit(digits.text[digits.length])) digits.length++;
  if (!digits.length) expected(p, "a number");
  advance(p, p->at + digits.length);
  return (uint32_t)token_number(p, digits, NUMBER_U32);
}

static void parse_range(Parser *p, PlacePart part, uint32_t range[2]) {
  range[0] = parse_digits(p);
  range[1] = part == PLACE_DEBUG_LINE && accept(p, '-') ? parse_digits(p) : range[0];
}

static Pending begin_debug_inst(Parser *p, uint32_t number) {
  Pending inst = begin_inst(p, SpvOpExtInst);
  push_value(p, prefixed_set(p, PREFIX_DEBUG, position(p)));
  push_literal(p, number);
  return inst;
}

static Pending parse_position(Parser *p, PlacePart part) {
  uint32_t numbers[4] = {0};
  parse_range(p, part, numbers);
  if (accept(p, ':')) parse_range(p, part, numbers + 2);
  if (!at_statement_end(p) || !p->files[part].id) {
    if (at_statement_end(p)) expected(p, "a file, since this item has named none yet");
    p->files[part] = parse_value(p);
  }
  Pending inst = part == PLACE_LINE ? begin_inst(p, SpvOpLine) : begin_debug_inst(p, DEBUG_LINE);
  push_value(p, p->files[part]);
  for (uint32_t i = 0; i < 4; i++) {
    if (part == PLACE_DEBUG_LINE)
      push_value(p, const_u32(p->m, numbers[i]));
    else if (i % 2 == 0)
      push_literal(p, numbers[i]);
  }
  return inst;
}

static Inst parse_place_part(Parser *p, PlacePart part) {
  Token where = position(p);
  Pending pending;
  if (accept_word(p, "none")) return (Inst){0};
  if (part != PLACE_LINE && at_instruction(p)) {
    pending = parse_inst(p, &(Token){0});
  } else if (part == PLACE_SCOPE) {
    pending = begin_debug_inst(p, DEBUG_SCOPE);
    push_value(p, parse_reference(p));
  } else {
    pending = parse_position(p, part);
  }
  Inst inst = end_inst(p, pending);
  uint32_t wanted = part == PLACE_SCOPE ? DEBUG_SCOPE : DEBUG_LINE;
  if (part != PLACE_LINE && (!spv_is_ext_inst(inst.opcode) || inst.literals.at[0] != wanted ||
                             !spv_is_debug_set(def_of(p->m, inst.args.at[0])->ext_set)))
    syntax_error(p, where, "this instruction does not belong to %s", place_directives[part]);
  require_globals(p, inst, where);
  inst_check(p->m, inst, (Spot){.origin = where.line});
  return inst;
}

void parse_place(Parser *p) {
  PlacePart part = 0;
  while (part < PLACE_PARTS && !accept_word(p, place_directives[part])) part++;
  if (part == PLACE_PARTS) expected(p, "#line, #debug_line or #scope (comments start with //)");
  Place place = place_split(p->m, p->place);
  place.parts[part] = parse_place_part(p, part);
  p->place = place_intern(p->m, &place);
}
