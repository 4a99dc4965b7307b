#include "ir/eval/machine/cells.h"

#include "ir/core/attrs.h"
#include "ir/core/constants.h"

#include <math.h>

const CellFormat no_format = {.is_held = true};

static const CellFormat unknown_format = {0};

// ---- Formats ----

const CellFormat *format_of(const CellFormats *formats, Value type) {
  uint32_t number = idmap_get(formats->index, type.id);
  return number ? formats->formats.at[number - 1] : type.id ? &unknown_format : &no_format;
}

static CellFormat of_scalar(CellKind kind, uint32_t width) {
  return (CellFormat){.kind = kind, .width = width, .is_held = true, .cells = 1};
}

static CellFormat of_number(const Module *m, const Node *def) {
  Shape shape;
  if (!type_shape(m, def->result, &shape)) return unknown_format;
  CellFormat format = of_scalar(def->opcode == SpvOpTypeInt ? KIND_INT : KIND_FLOAT, shape.width);
  format.is_signed = def->opcode == SpvOpTypeInt && node_literal(def, 1);
  return format;
}

// Gives a composite its cells, unless it is too large or a part cannot be held.
static CellFormat holding(CellFormat format, uint64_t cells) {
  format.is_held &= cells <= MAX_VALUE_CELLS && format.depth <= MAX_VALUE_DEPTH;
  format.cells = format.is_held ? (uint32_t)cells : 0;
  if (!format.cells) format.kind = KIND_OTHER;
  return format;
}

static CellFormat of_sequence(const CellFormats *formats, const Node *def) {
  const CellFormat *element = format_of(formats, def->args[0]);
  CellFormat format = {.is_held = element->is_held && def->opcode != SpvOpTypeRuntimeArray,
                       .count = type_member_count(formats->m, def->result),
                       .depth = element->depth + 1,
                       .element = element};
  bool is_opaque = op_is(def, OP_OPAQUE);
  if (is_opaque || (def->opcode == SpvOpTypeArray && !format.count))
    format.count = idmap_get(formats->lengths, is_opaque ? def->result.id : def->args[1].id);
  bool is_vector = (def->opcode == SpvOpTypeVector || is_opaque) && element->depth == 0;
  bool is_matrix = def->opcode == SpvOpTypeMatrix && element->depth == 1;
  if ((is_vector || is_matrix) && format_is_number(element)) {
    format.kind = element->kind;
    format.width = element->width;
    format.is_signed = element->is_signed;
  }
  return holding(format, (uint64_t)format.count * element->cells);
}

static CellFormat of_struct(CellFormats *formats, const Node *def) {
  Module *m = formats->m;
  CellField *fields = ARENA(m, &formats->arena, CellField, def->arg_count);
  CellFormat format = {.is_held = true, .count = def->arg_count, .depth = 1, .fields = fields};
  uint64_t cells = 0;
  for (uint32_t i = 0; i < def->arg_count; i++) {
    const CellFormat *member = format_of(formats, def->args[i]);
    fields[i] = (CellField){member, (uint32_t)cells, false};
    cells += member->cells;
    format.is_held &= member->is_held;
    format.depth = MAX(format.depth, member->depth + 1);
  }
  FOR_ATTRS (m, attr, value_at(m, def->result)->attrs) {
    if (attr.opcode == SpvOpMemberDecorate && attr.literals.at[0] < def->arg_count &&
        attr.literals.at[1] == SpvDecorationVolatile)
      fields[attr.literals.at[0]].is_volatile = true;
  }
  return holding(format, cells);
}

static uint32_t length_operand(const CellFormats *formats, const Node *def, uint32_t index) {
  return idmap_get(formats->lengths, node_arg(def, index).id);
}

bool cooperative_sides(const CellFormats *formats, Value type, uint32_t *rows, uint32_t *columns) {
  const Node *def = def_of(formats->m, type);
  *rows = length_operand(formats, def, 2);
  *columns = length_operand(formats, def, 3);
  return (def->opcode == OP_TYPE_COOPERATIVE_MATRIX ||
          def->opcode == SpvOpTypeCooperativeMatrixNV) &&
         length_operand(formats, def, 1) == SpvScopeSubgroup;
}

// A vector whose length is an id, or one invocation's share of a cooperative matrix.
static CellFormat of_opaque(CellFormats *formats, const Node *def) {
  uint32_t rows, columns, shares = formats->subgroup_size;
  uint64_t count = def->opcode == OP_TYPE_VECTOR_ID ? length_operand(formats, def, 1)
                   : cooperative_sides(formats, def->result, &rows, &columns)
                       ? ((uint64_t)rows * columns + shares - 1) / shares
                       : 0;
  if (!count || count > MAX_VALUE_CELLS) return unknown_format;
  idmap_set(formats->lengths, def->result.id, (uint32_t)count);
  return of_sequence(formats, def);
}

static CellFormat of_type(CellFormats *formats, const Node *def, uint32_t pointer_width) {
  switch (def->opcode) {
  case SpvOpTypeVoid: return no_format;
  case SpvOpTypeBool: return of_scalar(KIND_BOOL, 1);
  case SpvOpTypeInt:
  case SpvOpTypeFloat: return of_number(formats->m, def);
  case SpvOpTypeStruct: return of_struct(formats, def);
  case SpvOpTypeEvent: return of_scalar(KIND_HANDLE, 64);
  default: break;
  }
  if (op_is(def, OP_SEQUENCE)) return of_sequence(formats, def);
  if (op_is(def, OP_OPAQUE)) return of_opaque(formats, def);
  if (op_is(def, OP_POINTER)) return of_scalar(KIND_POINTER, pointer_width);
  return op_is(def, OP_HANDLE) ? of_scalar(KIND_HANDLE, 64) : unknown_format;
}

void formats_add(CellFormats *formats, Value type, uint32_t pointer_width) {
  CellFormat *format = ARENA(formats->m, &formats->arena, CellFormat, 1);
  *format = of_type(formats, def_of(formats->m, type), pointer_width);
  format->type = type;
  PUSH(formats->m, formats->formats, format);
  idmap_set(formats->index, type.id, formats->formats.count);
}

// The last field that starts at or before a cell.
static const CellField *field_with_cell(const CellFormat *format, uint32_t cell) {
  uint32_t low = 0, high = format->count;
  while (high - low > 1) {
    uint32_t middle = low + (high - low) / 2;
    *(format->fields[middle].first_cell <= cell ? &low : &high) = middle;
  }
  return &format->fields[low];
}

const CellFormat *format_of_cell(const CellFormat *format, uint32_t cell) {
  while (format->depth && format->cells) {
    if (format->element) {
      format = format->element;
      cell %= format->cells;
    } else {
      const CellField *field = field_with_cell(format, cell);
      format = field->format;
      cell -= field->first_cell;
    }
  }
  return format;
}

Cells cells_member(Cells composite, uint32_t index) {
  const CellFormat *format = composite.format;
  if (format->element)
    return (Cells){composite.at + index * format->element->cells, format->element};
  return (Cells){composite.at + format->fields[index].first_cell, format->fields[index].format};
}

bool cell_is_nan(Cell cell, uint32_t width) {
  return isnan(cell_number(cell, width));
}

// ---- As text ----

static NumberType spelling_of(const CellFormat *scalar) {
  if (scalar->kind == KIND_FLOAT) return (NumberType){'f', scalar->width};
  return (NumberType){scalar->is_signed ? 'i' : 'u', scalar->width};
}

static void print_word(Module *m, CharVec *text, const char *word) {
  APPEND(m, *text, word, strlen(word));
}

static void print_scalar(Module *m, CharVec *text, Cell cell, const CellFormat *format) {
  char digits[NUMBER_SIZE + 1] = {0};
  uint64_t bits = truncate_bits(cell.bits, format->width);
  if (cell.undefined)
    print_word(m, text, cell.flags & CELL_POISON ? "poison" : "undef");
  else if (format->kind == KIND_BOOL)
    print_word(m, text, bits ? "true" : "false");
  else if (format->kind == KIND_INT && !format->is_signed) // never in hexadecimal
    format_decimal(digits, bits);
  else if (format_is_number(format))
    format_number(digits, spelling_of(format), bits);
  else
    format_hex(digits, bits);
  print_word(m, text, digits);
}

static void print_value(Module *m, CharVec *text, Cells value, uint32_t *scalars_left) {
  if (value.format->cells && !value.format->depth) {
    print_scalar(m, text, *value.at, value.format);
    --*scalars_left;
    return;
  }
  print_word(m, text, "(");
  for (uint32_t i = 0; value.format->cells && i < value.format->count; i++) {
    if (i) print_word(m, text, *scalars_left ? ", " : ", ...");
    if (!*scalars_left) break;
    print_value(m, text, cells_member(value, i), scalars_left);
  }
  print_word(m, text, ")");
}

void cells_print(Module *m, CharVec *text, Cells value, uint32_t limit) {
  print_value(m, text, value, &limit);
}

const char *cells_text(Module *m, Cells value, uint32_t limit) {
  CharVec text = {0};
  cells_print(m, &text, value, limit);
  PUSH(m, text, '\0');
  return text.at;
}

static bool is_word(const char *text, size_t length, const char *word) {
  return strlen(word) == length && !memcmp(text, word, length);
}

// A number may end in its type, as in the text form.
static size_t length_without_suffix(const char *text, size_t length, NumberType type) {
  char suffix[NUMBER_SIZE] = {type.kind};
  size_t size = 1 + format_decimal(suffix + 1, type.width);
  bool is_hex = length > 2 && text[1] == 'x';
  bool has_suffix = length > size && !memcmp(text + length - size, suffix, size);
  return has_suffix && !(is_hex && type.kind == 'f') ? length - size : length;
}

static bool parse_scalar(const char *text, size_t length, const CellFormat *format, Cell *cell) {
  *cell = cell_of(is_word(text, length, "true") || is_word(text, length, "1"));
  if (format->kind == KIND_BOOL)
    return cell->bits || is_word(text, length, "false") || is_word(text, length, "0");
  NumberType type = spelling_of(format);
  return read_number(text, length_without_suffix(text, length, type), type, &cell->bits);
}

bool cells_parse(const char *text, Cells value) {
  static const char separators[] = ", \t\r\n()[]";
  for (uint32_t i = 0; i < value.format->cells; i++) {
    text += strspn(text, separators);
    size_t length = strcspn(text, separators);
    if (!length || !parse_scalar(text, length, format_of_cell(value.format, i), &value.at[i]))
      return false;
    text += length;
  }
  return !text[strspn(text, separators)];
}
