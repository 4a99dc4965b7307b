// How the interpreter holds values: each is a row of cells, one for every scalar in it.
#pragma once

#include "ir/core/types.h"
#include "ir/support/bits.h"
#include "ir/support/float_bits.h"

enum { MAX_VALUE_CELLS = 1 << 20, MAX_VALUE_DEPTH = 64 };

typedef enum {
  CELL_POISON = 1 << 0,  // all its bits are undefined too
  CELL_ANY_NAN = 1 << 1, // a NaN from arithmetic, whose bits a device may choose
  CELL_FLOAT = 1 << 2,   // an integer that was cast from a float
  CELL_DERIVED = 1 << 3, // computed from the input in its tag. Of a pointer: from any input

  // Of pointers.
  CELL_STRAY = 1 << 4, // made with an index that is out of range
  CELL_VOLATILE = 1 << 5,
} CellFlag;

typedef struct {
  uint64_t bits;      // zero-extended. A pointer has its address here, and a handle its identity
  uint64_t undefined; // the bits that could as well be others
  // Of a pointer: the allocation that it was made from, or 0 if only its address is known. Of a
  // number: the host's name for the input that it came from, if any.
  uint32_t tag;
  uint16_t matrix; // of a pointer into a matrix: its layout, see pointee_layout()
  uint8_t flags;
} Cell;

typedef enum { KIND_OTHER, KIND_BOOL, KIND_INT, KIND_FLOAT, KIND_POINTER, KIND_HANDLE } CellKind;

// What the interpreter knows of a type.
typedef struct CellFormat {
  Value type;
  CellKind kind;  // of a scalar, or the lanes of a vector or matrix
  uint32_t width; // likewise
  bool is_signed;
  bool is_held; // values of this type can be held. If not, it has no cells
  uint32_t cells;
  uint32_t count, depth; // of members and of nesting; a runtime array counts none
  const struct CellFormat *element;
  const struct CellField *fields;
} CellFormat;

typedef struct CellField {
  const CellFormat *format;
  uint32_t first_cell;
  bool is_volatile;
} CellField;

// A value. There is always a cell at `at`, even if the value has none.
typedef struct {
  Cell *at;
  const CellFormat *format;
} Cells;

// The format of what is no value, such as a type or a string.
extern const CellFormat no_format;

typedef struct {
  Module *m;
  Arena arena;
  IdMap *index;   // type -> 1 + its place in `formats`
  IdMap *lengths; // as in Layouts
  uint32_t subgroup_size;
  VEC(const CellFormat *) formats;
} CellFormats;

// Takes each type in the order of the declarations. `pointer_width` is for a pointer type.
void formats_add(CellFormats *formats, Value type, uint32_t pointer_width);
const CellFormat *format_of(const CellFormats *formats, Value type);

// False for any type but a cooperative matrix of a subgroup.
bool cooperative_sides(const CellFormats *formats, Value type, uint32_t *rows, uint32_t *columns);

static inline bool format_is_number(const CellFormat *format) {
  return format->kind >= KIND_BOOL && format->kind <= KIND_FLOAT;
}

// The format of the scalar in one cell.
const CellFormat *format_of_cell(const CellFormat *format, uint32_t cell);

// The index must be below the format's count.
Cells cells_member(Cells composite, uint32_t index);

// A scalar stands for itself in every lane.
static inline Cell cells_lane(Cells value, uint32_t lane) {
  return value.at[lane < value.format->cells ? lane : 0];
}

static inline Cell cell_of(uint64_t bits) {
  return (Cell){.bits = bits};
}

static inline Cell cell_poison(void) {
  return (Cell){.undefined = UINT64_MAX, .flags = CELL_POISON};
}

// Makes a result as undefined as something that all its bits depend on.
static inline void cell_inherit(Cell *result, Cell from) {
  if (from.undefined) result->undefined = UINT64_MAX;
  result->flags |= from.flags & CELL_POISON;
}

static inline double cell_number(Cell cell, uint32_t width) {
  return float_decode(cell.bits, width);
}

bool cell_is_nan(Cell cell, uint32_t width);

// Appends a value as text, such as `(1, 2.5, undef)`. Past `limit` scalars comes `...`.
void cells_print(Module *m, CharVec *text, Cells value, uint32_t limit);

// The same as a string in temporary memory.
const char *cells_text(Module *m, Cells value, uint32_t limit);

// Reads a value's scalars in order. Commas and spaces part them, and brackets are ignored. False
// unless the text has just as many, and each fits.
bool cells_parse(const char *text, Cells value);
