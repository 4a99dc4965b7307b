// The rules for debug info that go beyond a signature, such as that its lines lie in the source.
#include "ir/verify/rules/validator.h"

enum { DEBUG_LEXICAL_BLOCK = 21, DEBUG_SOURCE = 35, DEBUG_SOURCE_CONTINUED = 102 };

// Many sources can share one long string. Those past this total count as having no text.
enum { MAX_SOURCE_BYTES = 16 << 20 };

// ---- The text ----

static bool is_debug_op(const Node *node, uint32_t number) {
  return node && spv_is_ext_inst(node->opcode) && op_is_debug(node) &&
         node_literal(node, 0) == number;
}

// The last entry of Validator.line_ends is the line in the making.
static void note_text(Validator *v, Value string) {
  if (opcode_of(v->m, string) != SpvOpString) return;
  v->source_bytes += def_of(v->m, string)->literal_count * sizeof(uint32_t);
  if (v->source_bytes > MAX_SOURCE_BYTES) return;
  for (const char *c = node_string(def_of(v->m, string)); *c; c++) {
    if (*c == '\r' && c[1] == '\n') continue;
    if (*c == '\r' || *c == '\n')
      PUSH(v->m, v->line_ends, 1);
    else
      LAST(v->line_ends)++;
  }
}

// For each line of a DebugSource, the column behind its last character. None if it has no text.
static Words line_ends_of(Validator *v, Value source) {
  Module *m = v->m;
  const Node *node = def_of(m, source), *next = node_at(m, node->next);
  Value text = node_arg(node, 2);
  if (!is_debug_op(node, DEBUG_SOURCE) || !text.id) return NO_WORDS;
  if (!idmap_get(v->source_index, source.id)) {
    uint32_t start = v->line_ends.count;
    APPEND(m, v->line_ends, ((const uint32_t[]){0, 1}), 2); // the count, and the first line
    note_text(v, text);
    for (; is_debug_op(next, DEBUG_SOURCE_CONTINUED); next = node_at(m, next->next))
      note_text(v, node_arg(next, 1));
    v->line_ends.count -= LAST(v->line_ends) == 1; // nothing follows the last line break
    if (v->source_bytes > MAX_SOURCE_BYTES) v->line_ends.count = start + 1;
    v->line_ends.at[start] = v->line_ends.count - start - 1;
    idmap_set(v->source_index, source.id, start + 1);
  }
  const uint32_t *ends = v->line_ends.at + idmap_get(v->source_index, source.id);
  return (Words){ends, ends[-1]};
}

// ---- Places ----

static bool read_numbers(const Validator *v, Values operands, uint64_t *numbers, uint32_t count) {
  for (uint32_t i = 0; i < count; i++) {
    if (i >= operands.count || !const_get_int(v->m, operands.at[i], &numbers[i])) return false;
  }
  return true;
}

static void expect_in_source(Validator *v, Value source, uint64_t line, uint64_t column) {
  Words ends = line_ends_of(v, source);
  if (!ends.count || !line) return;
  if (line > ends.count)
    fault(v, "debug info names line %u, but its source has %u", (uint32_t)line, ends.count);
  else if (column > ends.at[line - 1])
    fault(v, "debug info names column %u of line %u, which ends at %u", (uint32_t)column,
          (uint32_t)line, ends.at[line - 1]);
}

// A source, a line and a column follow a name and a type, which a block does not have.
void validate_debug_place(Validator *v, const RuledOp *op) {
  uint32_t source = op->entry->number == DEBUG_LEXICAL_BLOCK ? 0 : 2;
  uint64_t place[2];
  if (v->is_whole && read_numbers(v, values_from(op->operands, source + 1), place, LENGTH(place)))
    expect_in_source(v, operand_at(op, source), place[0], place[1]);
}

void validate_debug_line(Validator *v, const RuledOp *op) {
  enum { FIRST_LINE, LAST_LINE, FIRST_COLUMN, LAST_COLUMN, NUMBERS };
  uint64_t n[NUMBERS];
  if (!v->is_whole || !read_numbers(v, values_from(op->operands, 1), n, NUMBERS)) return;
  if (!n[FIRST_LINE]) fault(v, "the lines of a DebugLine count from 1");
  if (n[LAST_LINE] < n[FIRST_LINE] ||
      (n[LAST_LINE] == n[FIRST_LINE] && n[LAST_COLUMN] < n[FIRST_COLUMN]))
    fault(v, "a DebugLine cannot end before it starts");
  expect_in_source(v, operand_at(op, 0), n[FIRST_LINE], n[FIRST_COLUMN]);
  expect_in_source(v, operand_at(op, 0), n[LAST_LINE], n[LAST_COLUMN]);
}

void validate_debug_declare(Validator *v, const RuledOp *op) {
  uint32_t opcode = opcode_of(v->m, operand_at(op, 1));
  if (v->is_whole && opcode && !spv_is_variable(opcode))
    fault(v, "%s must be a variable or a parameter", name_operand(v, op, 1));
}
