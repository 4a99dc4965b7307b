#include "ir/core/diagnostic.h"

#include "ir/core/attrs.h"
#include "ir/core/constants.h"
#include "ir/core/trail.h"

#include <stdio.h>

enum { MAX_EXCERPT = 200 };

struct spvt_diagnostic {
  spvt_severity severity;
  const char *message, *text;
  SourceLine source;
  uint32_t word;
};

static const spvt_diagnostic no_memory = {
    SPVT_ERROR, "out of memory", "error: out of memory", {"", 0, 0}, 0};

char *format_list(Module *m, const char *format, va_list args) {
  va_list again;
  va_copy(again, args);
  int length = vsnprintf(NULL, 0, format, again);
  va_end(again);
  size_t size = (size_t)MAX(length, 0) + 1;
  char *text = TEMP(m, char, size);
  (void)vsnprintf(text, size, format, args);
  return text;
}

char *format_text(Module *m, const char *format, ...) {
  va_list args;
  va_start(args, format);
  char *text = format_list(m, format, args);
  va_end(args);
  return text;
}

// Messages quote names from the input, which must not reach a terminal as commands: C0 controls,
// and C1 controls in UTF-8. A message may have several lines.
static const char *keep_escaped(Module *m, const char *text) {
  CharVec safe = {0};
  for (const unsigned char *c = (const unsigned char *)text; *c; c++) {
    bool is_c1 = c[0] == 0xC2 && c[1] >= 0x80 && c[1] < 0xA0;
    c += is_c1;
    if (is_c1 || *c == 0x7F || (*c < ' ' && *c != '\n' && *c != '\t')) {
      const char escape[] = {'\\', 'x', "0123456789abcdef"[*c >> 4], "0123456789abcdef"[*c & 15]};
      APPEND(m, safe, escape, sizeof escape);
    } else {
      PUSH(m, safe, (char)*c);
    }
  }
  PUSH(m, safe, '\0');
  temp_keep(m, safe.at);
  return safe.at;
}

static uint32_t constant_or_zero(const Module *m, Value value) {
  uint64_t bits = 0;
  return const_get_int(m, value, &bits) ? (uint32_t)bits : 0;
}

static const char *string_or_empty(const Module *m, Value value) {
  return opcode_of(m, value) == SpvOpString ? node_string(def_of(m, value)) : "";
}

SourceLine place_source_line(const Module *m, Attrs place) {
  FOR_ATTRS (m, attr, place) {
    const Value *args = attr.args.at;
    if (attr.opcode == SpvOpLine)
      return (SourceLine){string_or_empty(m, args[0]), attr.literals.at[0], attr.literals.at[1]};
    // DebugLine: set, source, first line, last line, first column, last column.
    if (attr.literals.at[0] == DEBUG_LINE && attr.args.count >= 5)
      return (SourceLine){string_or_empty(m, node_arg(def_of(m, args[1]), 1)),
                          constant_or_zero(m, args[2]), constant_or_zero(m, args[4])};
  }
  return (SourceLine){"", 0, 0};
}

const char *describe_value(Module *m, Value value) {
  Str name = value_at(m, value)->name;
  if (name.id) return format_text(m, "'%s'", str_text(m, name));
  const Node *def = def_of(m, value);
  if (!def->opcode) return "a value";
  const char *what = format_text(m, "the Op%s", spv_instruction(def->opcode)->name);
  uint32_t origin = origin_in_input(m, def->origin);
  if (!origin) return what;
  return format_text(m, "%s at %s %u", what, m->input.is_text ? "line" : "word", origin);
}

// The line of the input that a spot is on, with a caret under it. Fills in a missing column.
static const char *excerpt(Module *m, Spot *spot) {
  const char *line = m->input.text;
  const char *end = line + m->input.text_size;
  for (uint32_t number = 1; number < spot->origin && line < end; line++) number += *line == '\n';
  size_t length = 0;
  while (line + length < end && line[length] != '\n' && line[length] != '\r') length++;
  if (!spot->column) {
    while (spot->column < length && strchr(" \t", line[spot->column])) spot->column++;
    spot->column++;
  }
  size_t caret = MIN((size_t)spot->column - 1, length);
  size_t start = caret > MAX_EXCERPT / 2 ? caret - MAX_EXCERPT / 2 : 0;
  CharVec indent = {0};
  for (size_t i = start; i < caret; i++) {
    bool continues_character = (line[i] & 0xC0) == 0x80;
    if (!continues_character) PUSH(m, indent, line[i] == '\t' ? '\t' : ' ');
  }
  PUSH(m, indent, '\0');
  return format_text(m, "\n%.*s\n%s^", (int)MIN(length - start, (size_t)MAX_EXCERPT), line + start,
                     indent.at);
}

static const char *input_place(Module *m, Spot spot) {
  const char *name = m->input.name;
  if (!spot.origin) return *name ? format_text(m, "%s: ", name) : "";
  if (m->input.is_text && spot.column)
    return format_text(m, "%s:%u:%u: ", name, spot.origin, spot.column);
  if (m->input.is_text) return format_text(m, "%s:%u: ", name, spot.origin);
  const SpvEntry *entry = spot.opcode ? spv_find_opcode(spot.opcode) : NULL;
  if (entry) return format_text(m, "%s: word %u (Op%s): ", name, spot.origin, entry->name);
  return format_text(m, "%s: word %u: ", name, spot.origin);
}

static void record(Module *m, spvt_severity severity, Spot spot, const char *message) {
  SourceLine source = place_source_line(m, spot.place);
  const char *calls = describe_calls(m, spot.origin);
  spot.origin = origin_in_input(m, spot.origin);
  const char *line = m->input.text && spot.origin ? excerpt(m, &spot) : "";
  const char *from = source.line ? format_text(m, "\n  from %s:%u", source.file, source.line) : "";
  const char *text =
      format_text(m, "%s%s: %s%s%s%s", input_place(m, spot),
                  severity == SPVT_ERROR ? "error" : "warning", message, line, from, calls);
  if (!source.line && m->input.is_text && spot.origin)
    source = (SourceLine){m->input.name, spot.origin, spot.column};

  spvt_diagnostic *diagnostic = ARENA(m, &m->heap.arena, spvt_diagnostic, 1);
  *diagnostic = (spvt_diagnostic){severity, keep_escaped(m, message), keep_escaped(m, text), source,
                                  m->input.is_text ? 0 : spot.origin};
  PUSH(m, m->diagnostics, diagnostic);
  temp_keep(m, m->diagnostics.at);
}

// Formats a variadic function's message and records it.
#define RECORD(m, severity, spot, format)                                                          \
  do {                                                                                             \
    va_list args;                                                                                  \
    va_start(args, format);                                                                        \
    const char *message = format_list(m, format, args);                                            \
    va_end(args);                                                                                  \
    record(m, severity, spot, message);                                                            \
  } while (0)

void report(Module *m, spvt_severity severity, Spot spot, const char *format, ...) {
  RECORD(m, severity, spot, format);
}

void give_up(Module *m, spvt_status status) {
  m->failure = status;
  longjmp(*m->heap.on_failure, 1);
}

void fail(Module *m, const char *format, ...) {
  RECORD(m, SPVT_ERROR, (Spot){0}, format);
  give_up(m, SPVT_BAD_INPUT);
}

void fail_at(Module *m, Spot spot, const char *format, ...) {
  RECORD(m, SPVT_ERROR, spot, format);
  give_up(m, SPVT_BAD_INPUT);
}

void fail_on(Module *m, const Node *node, const char *format, ...) {
  RECORD(m, SPVT_ERROR, node_spot(node), format);
  give_up(m, SPVT_BAD_INPUT);
}

void fail_misuse(Module *m, const char *format, ...) {
  RECORD(m, SPVT_ERROR, (Spot){0}, format);
  give_up(m, SPVT_MISUSE);
}

void fail_no_memory(Module *m) {
  m->ran_out_of_memory = true;
  give_up(m, SPVT_NO_MEMORY);
}

size_t spvt_diagnostic_count(const spvt_module *module) {
  if (!module) return 1;
  return (size_t)module->diagnostics.count + module->ran_out_of_memory;
}

const spvt_diagnostic *spvt_diagnostic_at(const spvt_module *module, size_t index) {
  if (module && index < module->diagnostics.count) return module->diagnostics.at[index];
  return index < spvt_diagnostic_count(module) ? &no_memory : NULL;
}

static const spvt_diagnostic *or_blank(const spvt_diagnostic *diagnostic) {
  static const spvt_diagnostic blank = {SPVT_WARNING, "", "", {"", 0, 0}, 0};
  return diagnostic ? diagnostic : &blank;
}

spvt_severity spvt_diagnostic_severity(const spvt_diagnostic *diagnostic) {
  return or_blank(diagnostic)->severity;
}

const char *spvt_diagnostic_message(const spvt_diagnostic *diagnostic) {
  return or_blank(diagnostic)->message;
}

const char *spvt_diagnostic_text(const spvt_diagnostic *diagnostic) {
  return or_blank(diagnostic)->text;
}

const char *spvt_diagnostic_file(const spvt_diagnostic *diagnostic) {
  return or_blank(diagnostic)->source.file;
}

uint32_t spvt_diagnostic_line(const spvt_diagnostic *diagnostic) {
  return or_blank(diagnostic)->source.line;
}

uint32_t spvt_diagnostic_column(const spvt_diagnostic *diagnostic) {
  return or_blank(diagnostic)->source.column;
}

uint32_t spvt_diagnostic_word(const spvt_diagnostic *diagnostic) {
  return or_blank(diagnostic)->word;
}
