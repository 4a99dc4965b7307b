// The printer's state and its parts. Everyone else uses listing.h.
#pragma once

#include "ir/analysis/uniformity.h"
#include "ir/support/number_text.h"
#include "print/text/listing.h"
#include "print/text/syntax.h"

enum {
  USED = 1,
  USED_BY_HEADER = 2,
  USED_EARLY = 4,     // perhaps before its own operands are declared
  IS_LIVE = 8,        // used by something other than interned values
  IS_INLINE = 16,     // spelled out where it is used
  NAMES_GLOBALS = 32, // that spelling refers to a declaration
};

typedef struct {
  uint32_t start, length; // where the text has its name or inline spelling already
  uint8_t flags;
  uint8_t weight; // how many types and constants that spelling holds
} ValuePlan;

// Hands out tags within one function, or among the globals.
typedef struct {
  IdMap *name_counts;
  uint32_t unnamed_count;
} Namespace;

// A part of the comment that will end the current line.
typedef struct {
  const char *subject; // null to name the value, and empty where it goes without saying
  Value value;
  UniformityLevel level;
} Remark;

typedef struct {
  Module *m;
  ListingOptions options;
  Listing out;
  uint32_t written; // bytes that the options' sink has been given

  ValuePlan *values;
  Value prefixed_sets[PREFIX_NONE];
  Namespace globals, locals;

  uint32_t depth;
  bool in_header;
  Attrs place;              // the source location that the directives so far have set
  Value files[PLACE_PARTS]; // the files that they last named

  IdMap *labels;    // node -> its label's number from 1; any number before it is printed
  IdMap *continues; // loop -> how many jumps go to its continuing region
  uint32_t open_labels;

  Uniformity *uniformity; // null unless divergence is marked
  VEC(Remark) remarks;
} Printer;

// ---- Output ----

static inline void put_chars(Printer *p, const char *text, size_t length) {
  APPEND(p->m, p->out.text, text, length);
}

static inline void put(Printer *p, const char *text) {
  put_chars(p, text, strlen(text));
}

// Makes a span of what was put since `start`.
static inline void mark(Printer *p, uint32_t start, Style style, uint32_t id, bool defines) {
  if (p->options.with_spans)
    PUSH(p->m, p->out.spans, (Span){start, p->out.text.count, id, (uint8_t)style, defines});
}

static inline uint32_t here(const Printer *p) {
  return p->out.text.count;
}

static inline void put_word(Printer *p, Style style, const char *text) {
  uint32_t start = here(p);
  put(p, text);
  mark(p, start, style, 0, false);
}

// Ends the line before, if any. The node may be null.
void begin_line(Printer *p, const Node *node);

static inline void set_line_kind(Printer *p, LineKind kind) {
  if (p->options.with_spans) LAST(p->out.lines).kind = kind;
}

// Goes on in a new line, one level further in than the statement.
void continue_line(Printer *p);
void put_decimal(Printer *p, uint64_t number);

// ---- naming.c ----

void plan_values(Printer *p);
SetPrefix op_prefix(const Printer *p, Inst inst);
bool has_inline_spelling(const Printer *p, const Node *global);

// Whether a value is interned, and so needs no declaration of its own.
bool is_anonymous(const Module *m, const Node *global);
bool shows_result(const Printer *p, const Node *op);
uint32_t value_tag(Printer *p, Value value);

static inline bool is_inline(const Printer *p, Value value) {
  return p->values[value.id].flags & IS_INLINE;
}

// ---- print_value.c ----

void print_string(Printer *p, Words words);
void print_member_name(Printer *p, Words words);
void print_number(Printer *p, NumberType type, uint64_t bits);
void print_name(Printer *p, Value value, bool defines);
void print_value(Printer *p, Value value);
void print_values(Printer *p, Values values); // in parentheses

// Where the context gives the type, numbers need no suffix.
void print_value_as(Printer *p, Value value, Value type);
void print_spelled(Printer *p, const Node *global);

// Whether a value reads as a plain u32 number.
bool is_inline_u32(const Printer *p, Value value);

// ---- print_inst.c ----

// Prints the operands that a list describes, and removes them from `rest`. `lead` goes before the
// first. Returns whether there were any.
bool print_operands(Printer *p, const SpvOperand *list, Inst *rest, const char *lead);
void print_enumerant(Printer *p, const SpvKind *kind, Inst *rest);
void print_result(Printer *p, const Node *op); // with its `=`, if it is shown
void print_op(Printer *p, const Node *op);     // all behind the `=`

// Prints the directives that set this node's source location.
void print_place(Printer *p, const Node *node);

// ---- print_attrs.c ----

void print_attrs(Printer *p, Value value);
void print_struct(Printer *p, const Node *type); // with its attributes

// ---- print_remarks.c ----

// These do nothing for what is uniform in a draw, or unless divergence is marked.
void remark_on_result(Printer *p, const Node *op);
void remark_on_input(Printer *p, Value input);
void remark_on_branch(Printer *p, const Node *branch);

// Ends the line with the remarks that were made on it. There must be some.
void print_remarks(Printer *p);

// ---- print_function.c ----

void print_function(Printer *p, const Node *function);
