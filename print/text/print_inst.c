// Prints instructions by their grammar, and the directives that set source locations.
#include "ir/core/constants.h"
#include "ir/core/operands.h"
#include "print/text/printer.h"

static uint32_t take_word(Inst *rest) {
  uint32_t word = rest->literals.at[0];
  rest->literals = words_from(rest->literals, 1);
  return word;
}

static void print_hex(Printer *p, uint32_t word) {
  char text[NUMBER_SIZE];
  text[format_hex(text, word)] = '\0';
  put_word(p, STYLE_NUMBER, text);
}

static void print_case(Printer *p, const SpvEntry *entry, Inst *rest) {
  put_word(p, STYLE_ENUMERANT, entry->name);
  if (print_operands(p, entry->operands, rest, "(")) put(p, ")");
}

void print_enumerant(Printer *p, const SpvKind *kind, Inst *rest) {
  uint32_t word = take_word(rest);
  do {
    uint32_t part = kind->form == SPV_OPERAND_MASK ? word & (0 - word) : word;
    const SpvEntry *entry = spv_find_number(&kind->enumerants, part);
    if (entry)
      print_case(p, entry, rest);
    else
      print_hex(p, part);
    word -= part;
    if (word) put(p, "|");
  } while (word);
}

static void print_raw_words(Printer *p, Inst *rest) {
  put_word(p, STYLE_KEYWORD, "words");
  for (const char *lead = "("; rest->literals.count; lead = ", ") {
    put(p, lead);
    print_hex(p, take_word(rest));
  }
  put(p, ")");
}

// The instruction within an OpExtInst or OpSpecConstantOp, with its operands.
static void print_inner_op(Printer *p, const SpvKind *kind, Inst *rest, const Node *set,
                           const char *prefix) {
  uint32_t start = here(p);
  uint32_t number = take_word(rest);
  const SpvTable *table =
      kind->form == SPV_OPERAND_OPCODE ? &spv_core : &spv_sets[set->ext_set].instructions;
  const SpvEntry *entry = spv_find_number(table, number);
  put(p, prefix);
  if (entry)
    put(p, entry->name);
  else
    put_decimal(p, number);
  mark(p, start, STYLE_OPCODE, 0, false);
  const SpvOperand *operands = operands_behind(kind, number, set);
  if (operands) print_operands(p, operands, rest, " ");
}

static void print_literal(Printer *p, const SpvKind *kind, Inst *rest, const Node *set) {
  switch (kind->form) {
  case SPV_OPERAND_ENUM:
  case SPV_OPERAND_MASK: print_enumerant(p, kind, rest); break;
  case SPV_OPERAND_STRING: {
    Words string = {rest->literals.at, string_word_count(rest->literals)};
    print_string(p, string);
    rest->literals = words_from(rest->literals, MAX(string.count, 1U));
    break;
  }
  case SPV_OPERAND_TYPED_NUMBER: print_raw_words(p, rest); break;
  case SPV_OPERAND_EXT_OPCODE:
  case SPV_OPERAND_OPCODE: print_inner_op(p, kind, rest, set, ""); break;
  case SPV_OPERAND_FLOAT: print_number(p, NUMBER_F32, take_word(rest)); break;
  default: print_number(p, NUMBER_U32, take_word(rest));
  }
}

bool print_operands(Printer *p, const SpvOperand *list, Inst *rest, const char *lead) {
  Value first = rest->args.count ? rest->args.at[0] : NO_VALUE;
  bool has_any = false;
  for (; list->kind; list += list->quantifier != SPV_MANY) {
    bool is_id = list->kind->form == SPV_OPERAND_ID;
    if (!(is_id ? rest->args.count : rest->literals.count)) break;
    put(p, has_any ? ", " : lead);
    has_any = true;
    if (is_id) {
      print_value(p, rest->args.at[0]);
      rest->args = values_from(rest->args, 1);
    } else {
      print_literal(p, list->kind, rest, def_of(p->m, first));
    }
  }
  return has_any;
}

static void print_inst(Printer *p, Inst inst) {
  SetPrefix prefix = op_prefix(p, inst);
  if (prefix != PREFIX_NONE) {
    const Node *set = def_of(p->m, inst.args.at[0]);
    inst.args = values_from(inst.args, 1);
    print_inner_op(p, &spv_plain_kinds[SPV_OPERAND_EXT_OPCODE], &inst, set, set_prefixes[prefix]);
  } else if (inst.opcode == SpvOpFunctionCall) {
    put_word(p, STYLE_KEYWORD, "call");
    put(p, " ");
    print_name(p, inst.args.at[0], false);
    print_values(p, values_from(inst.args, 1));
  } else {
    const SpvEntry *entry = spv_instruction(inst.opcode);
    put_word(p, STYLE_OPCODE, entry->name);
    print_operands(p, entry->operands, &inst, " ");
  }
}

static bool implies_type(const Printer *p, const Node *op, Value type) {
  if (opcode_of(p->m, type) != SpvOpTypeVoid || !is_inline(p, type)) return false;
  if (op_prefix(p, node_inst(op)) == PREFIX_DEBUG) return true;
  return (op->opcode == SpvOpFunctionCall || op->opcode == SpvOpExtInst) && !shows_result(p, op);
}

void print_result(Printer *p, const Node *op) {
  if (!shows_result(p, op)) return;
  print_name(p, op->result, true);
  put(p, " = ");
}

void print_op(Printer *p, const Node *op) {
  Value type = type_of(p->m, op->result);
  uint64_t bits = 0;
  if (op->opcode == SpvOpSpecConstant && number_of_constant(p->m, op, &bits)) {
    put_word(p, STYLE_OPCODE, "SpecConstant");
    put(p, " ");
    print_number(p, number_type_of(p->m, type), bits);
  } else {
    print_inst(p, node_inst(op));
  }
  if (type.id && !implies_type(p, op, type)) {
    put(p, " : ");
    print_value(p, type);
  }
  print_attrs(p, op->result);
}

// ---- Places ----

static void put_range(Printer *p, uint32_t first, uint32_t last) {
  put_decimal(p, first);
  if (last == first) return;
  put(p, "-");
  put_decimal(p, last);
}

// `numbers` are the first and last line, then the first and last column.
static void print_position(Printer *p, PlacePart part, Value file, const uint32_t numbers[4]) {
  uint32_t start = here(p);
  put_range(p, numbers[0], numbers[1]);
  if (numbers[2] || numbers[3]) {
    put(p, ":");
    put_range(p, numbers[2], numbers[3]);
  }
  mark(p, start, STYLE_PLACE, 0, false);
  if (SAME(file, p->files[part])) return;
  p->files[part] = file;
  put(p, " ");
  print_value(p, file);
}

// The args of a DebugLine are the set, the source and four numbers.
static bool debug_line_numbers(const Printer *p, Inst line, uint32_t numbers[4]) {
  if (line.args.count != 6 || line.literals.at[0] != DEBUG_LINE) return false;
  for (uint32_t i = 0; i < 4; i++) {
    if (!is_inline_u32(p, line.args.at[i + 2])) return false;
    numbers[i] = node_literal(def_of(p->m, line.args.at[i + 2]), 0);
  }
  return true;
}

static void print_place_part(Printer *p, PlacePart part, Inst inst) {
  bool has_prefix = op_prefix(p, inst) == PREFIX_DEBUG;
  uint32_t numbers[4];
  if (!inst.opcode) {
    put_word(p, STYLE_PLACE, "none");
  } else if (part == PLACE_LINE) {
    const uint32_t *at = inst.literals.at;
    print_position(p, part, inst.args.at[0], (uint32_t[]){at[0], at[0], at[1], at[1]});
  } else if (part == PLACE_DEBUG_LINE && has_prefix && debug_line_numbers(p, inst, numbers)) {
    print_position(p, part, inst.args.at[1], numbers);
  } else if (part == PLACE_SCOPE && has_prefix && inst.args.count == 2 &&
             !is_inline(p, inst.args.at[1])) {
    print_name(p, inst.args.at[1], false);
  } else {
    print_inst(p, inst);
  }
}

void print_place(Printer *p, const Node *node) {
  if (SAME(node->place, p->place)) return;
  Place before = place_split(p->m, p->place);
  Place after = place_split(p->m, node->place);
  p->place = node->place;
  for (PlacePart part = 0; part < PLACE_PARTS; part++) {
    if (inst_equal(before.parts[part], after.parts[part])) continue;
    begin_line(p, node);
    set_line_kind(p, LINE_PLACE);
    put_word(p, STYLE_PLACE, place_directives[part]);
    put(p, " ");
    print_place_part(p, part, after.parts[part]);
  }
}
