// Parses attributes, and structs, whose members have their own.
#include "ir/core/operands.h"
#include "print/parse/parser.h"

enum { NOT_A_MEMBER = -1 };

void require_globals(Parser *p, Inst attr, Token where) {
  for (uint32_t i = 0; i < attr.args.count; i++) {
    const ValueData *data = value_at(p->m, attr.args.at[i]);
    bool is_defined = data->node.id || data->region.id;
    if (is_defined && !value_is_global(p->m, attr.args.at[i]))
      syntax_error(p, where, "attributes and places can refer to globals only");
  }
}

// An instruction less its target, as in OpMemberName(0, "x").
static Pending parse_annotation(Parser *p) {
  Token word = take_word(p, "an attribute");
  const SpvEntry *entry = spv_find_name(&spv_core, word.text + 2, word.length - 2);
  if (!entry || !spv_opcode_is(entry->number, OP_ANNOTATION))
    syntax_error(p, word, "'%.*s' is no instruction that names or decorates", SHOWN(word));
  Pending attr = begin_inst(p, entry->number);
  open_bracket(p, '(');
  require_operands(p, parse_operands(p, entry->operands + 1), entry->name);
  close_bracket(p, ')');
  return attr;
}

static Pending parse_decoration(Parser *p, int64_t member) {
  bool on_member = member != NOT_A_MEMBER;
  Pending attr = begin_inst(p, 0);
  if (on_member) PUSH(p->m, p->literals, (uint32_t)member);
  parse_enumerant(p, &spv_kind_Decoration);
  attr.opcode = decoration_opcode(p->literals.at[attr.first_literal + on_member], on_member);
  return attr;
}

static void parse_list(Parser *p, int64_t member) {
  if (*p->at != '[') return;
  for (bool more = begin_list(p, '[', ']'); more; more = continue_list(p, ']')) {
    Token where = position(p);
    bool is_instruction =
        member == NOT_A_MEMBER && strncmp(p->at, "Op", 2) == 0 && is_upper(p->at[2]);
    Inst attr = end_inst(p, is_instruction ? parse_annotation(p) : parse_decoration(p, member));
    require_globals(p, attr, where);
    inst_check(p->m, attr, (Spot){.origin = where.line});
    attrs_add(p->m, &p->attrs, attr);
  }
}

void parse_attrs(Parser *p) {
  parse_list(p, NOT_A_MEMBER);
}

// Takes `name:` if the member starts so.
static void parse_member_name(Parser *p, uint32_t member, WordVec *names) {
  Token before = position(p);
  Token word = peek_word(p);
  if (*p->at == '"') {
    parse_string(p);
  } else {
    p->string.count = 0;
    APPEND(p->m, p->string, word.text, word.length);
    advance(p, p->at + word.length);
  }
  if (p->at == before.text || !accept(p, ':')) {
    rewind_to(p, before);
    return;
  }
  Pending name = begin_inst(p, SpvOpMemberName);
  PUSH(p->m, p->literals, member);
  add_string_literal(p);
  attrs_add(p->m, names, end_inst(p, name));
}

// The members' names come first in the list, as they do in a binary.
Pending parse_struct(Parser *p) {
  Pending type = begin_inst(p, SpvOpTypeStruct);
  WordVec list = {0};
  parse_attrs(p);
  open_brace(p);
  for (uint32_t member = 0; !accept(p, '}'); member++) {
    parse_member_name(p, member, &list);
    push_value(p, parse_value(p));
    parse_list(p, member);
    if (!accept_comma(p)) end_statement(p);
  }
  APPEND(p->m, list, p->attrs.at, p->attrs.count);
  VEC_FREE(p->attrs);
  p->attrs = list;
  return type;
}

// An unnamed value takes its name from the first OpName among its attributes.
static Str take_name_attr(Parser *p) {
  Words list = WORDS_OF(p->attrs);
  for (Inst attr = attr_at(list, 0); attr.opcode; attr = attr_after(list, attr)) {
    if (attr.opcode != SpvOpName) continue;
    const char *text = (const char *)attr.literals.at;
    Str name = str_intern(p->m, text, strlen(text));
    uint32_t end = (uint32_t)(attr.literals.at - list.at) + attr.literals.count;
    uint32_t size = ATTR_HEAD + attr.literals.count;
    memmove(p->attrs.at + end - size, list.at + end, (list.count - end) * sizeof *list.at);
    p->attrs.count -= size;
    return name;
  }
  return (Str){0};
}

void annotate(Parser *p, Value value, Token name) {
  ValueData *data = value_at(p->m, value);
  Str text = name_of(p, name);
  if (!text.id) text = take_name_attr(p);
  if (text.id) data->name = text;
  if (p->attrs.count) data->attrs = attrs_intern(p->m, &p->attrs);
  p->attrs.count = 0;
}
