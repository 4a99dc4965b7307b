// Prints attributes, and structs, whose members show their own attributes.
//
// A round trip keeps the order among names and the order among decorations, since SPIR-V has a
// section for each. So attributes are printed beside their members only for as long as they come in
// the order of the members. The rest are written out after the struct.
#include "print/text/printer.h"

static bool is_name(Inst attr) {
  return attr.opcode == SpvOpName || attr.opcode == SpvOpMemberName;
}

static bool is_short_decoration(Inst attr, bool on_member) {
  return !is_name(attr) && attr.literals.count > on_member &&
         attr.opcode == decoration_opcode(attr.literals.at[on_member], on_member);
}

// Adds to a list in brackets. `count` tells how many it has.
static void print_attr(Printer *p, Inst attr, bool on_member, uint32_t *count) {
  put(p, (*count)++ ? ", " : " [");
  if (is_short_decoration(attr, on_member)) {
    attr.literals = words_from(attr.literals, on_member);
    print_enumerant(p, &spv_kind_Decoration, &attr);
    return;
  }
  const SpvEntry *entry = spv_instruction(attr.opcode);
  uint32_t start = here(p);
  put(p, "Op");
  put(p, entry->name);
  mark(p, start, STYLE_OPCODE, 0, false);
  if (print_operands(p, entry->operands + 1, &attr, "(")) put(p, ")");
}

static void end_attrs(Printer *p, uint32_t count) {
  if (count) put(p, "]");
}

// Starts a value's list with its name, if that is too long to be written at each use.
static uint32_t begin_attrs(Printer *p, Value value) {
  Str name = value_at(p->m, value)->name;
  uint32_t count = 0;
  if (name.id && !shown_name(p->m, value).id)
    print_attr(p, (Inst){SpvOpName, NO_VALUES, str_words(p->m, name)}, false, &count);
  return count;
}

void print_attrs(Printer *p, Value value) {
  uint32_t count = begin_attrs(p, value);
  FOR_ATTRS (p->m, attr, value_at(p->m, value)->attrs) print_attr(p, attr, false, &count);
  end_attrs(p, count);
}

// Walks either the names or the decorations in a list.
typedef struct {
  Words list;
  bool wants_names;
  Inst attr; // opcode 0 at the end
} Cursor;

static void cursor_move(Cursor *c, Inst attr) {
  while (attr.opcode && is_name(attr) != c->wants_names) attr = attr_after(c->list, attr);
  c->attr = attr;
}

static Cursor cursor_begin(Words list, bool wants_names) {
  Cursor c = {.list = list, .wants_names = wants_names};
  cursor_move(&c, attr_at(list, 0));
  return c;
}

static Inst cursor_take(Cursor *c) {
  Inst attr = c->attr;
  cursor_move(c, attr_after(c->list, attr));
  return attr;
}

static void print_member(Printer *p, const Node *type, uint32_t index, Cursor *names,
                         Cursor *decorations) {
  begin_line(p, type);
  if (names->attr.opcode == SpvOpMemberName && names->attr.literals.at[0] == index) {
    print_member_name(p, words_from(cursor_take(names).literals, 1));
    put(p, ": ");
  }
  print_value(p, type->args[index]);
  uint32_t count = 0;
  while (is_short_decoration(decorations->attr, true) && decorations->attr.literals.at[0] == index)
    print_attr(p, cursor_take(decorations), true, &count);
  end_attrs(p, count);
}

void print_struct(Printer *p, const Node *type) {
  Words list = attrs_words(p->m, value_at(p->m, type->result)->attrs);
  Cursor names = cursor_begin(list, true);
  Cursor decorations = cursor_begin(list, false);
  put_word(p, STYLE_KEYWORD, "struct");
  uint32_t count = begin_attrs(p, type->result);
  while (decorations.attr.opcode && !attr_is_on_member(decorations.attr))
    print_attr(p, cursor_take(&decorations), false, &count);
  end_attrs(p, count);

  put(p, " {");
  p->depth++;
  for (uint32_t i = 0; i < type->arg_count; i++) print_member(p, type, i, &names, &decorations);
  p->depth--;
  if (type->arg_count) begin_line(p, type);
  put(p, "}");

  count = 0;
  while (names.attr.opcode) print_attr(p, cursor_take(&names), false, &count);
  while (decorations.attr.opcode) print_attr(p, cursor_take(&decorations), false, &count);
  end_attrs(p, count);
}
