// Names and source lines for the checker's error. They are looked up only when there is one.
#include "ir/core/attrs.h"
#include "ir/core/edit.h"
#include "ir/core/operands.h"
#include "lower/check/checker.h"

// The string that starts these words, or an empty one if it has no end.
static const char *string_in(Words words) {
  return string_word_count(words) ? (const char *)words.at : "";
}

const char *describe_id(const Checker *c, uint32_t id) {
  FOR_INSTS (&c->binary, inst, HEADER_WORDS, c->binary.first_function) {
    if (inst.opcode != SpvOpName || raw_operand(&inst, 0) != id) continue;
    const char *name = string_in(words_from(inst.operands, 1));
    if (*name) return format_text(c->m, "%%%u '%s'", id, name);
  }
  return format_text(c->m, "%%%u", id);
}

static const char *string_of(const Checker *c, uint32_t id) {
  RawInst string = inst_of(c, id);
  return string.opcode == SpvOpString ? string_in(string.operands) : "";
}

static uint32_t constant_of(const Checker *c, uint32_t id) {
  RawInst constant = inst_of(c, id);
  return constant.opcode == SpvOpConstant ? raw_operand(&constant, 0) : 0;
}

// The line that is in force behind an instruction, given the one before it.
static SourceLine line_after(const Checker *c, const RawInst *inst, SourceLine line) {
  if (inst->opcode == SpvOpLine)
    return (SourceLine){string_of(c, raw_operand(inst, 0)), raw_operand(inst, 1),
                        raw_operand(inst, 2)};
  if (inst->opcode == SpvOpNoLine) return (SourceLine){0};
  const Node *set =
      inst->opcode == SpvOpExtInst ? definition_of(c, raw_operand(inst, 0))->set : NULL;
  if (!set || set->ext_set != SPV_SET_SHADER_DEBUG) return line;
  if (raw_operand(inst, 1) == DEBUG_NO_LINE) return (SourceLine){0};
  if (raw_operand(inst, 1) != DEBUG_LINE) return line;
  // Behind set and number, DebugLine has its DebugSource, two lines and two columns.
  RawInst source = inst_of(c, raw_operand(inst, 2));
  return (SourceLine){string_of(c, raw_operand(&source, 2)), constant_of(c, raw_operand(inst, 3)),
                      constant_of(c, raw_operand(inst, 5))};
}

static SourceLine line_at(const Body *body, uint32_t offset) {
  SourceLine line = {0};
  FOR_INSTS (&body->checker->binary, inst, body->function.offset, offset)
    line = ends_block(&inst) ? (SourceLine){0} : line_after(body->checker, &inst, line);
  return line;
}

// A header is known by the line of its branch, and any other block by its first.
static SourceLine line_of_block(const Body *body, const CheckedBlock *block) {
  if (block->heads) return line_at(body, block->terminator);
  FOR_INSTS (&body->checker->binary, inst, block->label, block->terminator) {
    SourceLine line = line_after(body->checker, &inst, (SourceLine){0});
    if (line.line) return line;
  }
  return (SourceLine){0};
}

const char *describe_block(const Body *body, uint32_t block) {
  const char *name =
      describe_id(body->checker, body_inst(body, body->blocks.at[block].label).result);
  SourceLine line = line_of_block(body, &body->blocks.at[block]);
  if (!line.line) return name;
  const char *slash = strrchr(line.file, '/');
  return format_text(body->m, "%s (%s:%u)", name, slash ? slash + 1 : line.file, line.line);
}

const char *describe_edge(const Body *body, uint32_t from, uint32_t to) {
  return format_text(body->m, "the branch from %s to %s", describe_block(body, from),
                     describe_block(body, to));
}

// Diagnostics take a source line as the IR holds it.
static Attrs place_of(Module *m, SourceLine line) {
  if (!line.line) return (Attrs){0};
  Words name = str_words(m, str_intern(m, line.file, strlen(line.file)));
  Node *string = node_create(m, NODE_OP, (Inst){SpvOpString, NO_VALUES, name});
  Value file = node_define(m, string, NO_VALUE, NO_VALUE);
  return place_intern(
      m, &(Place){.parts[PLACE_LINE] = {SpvOpLine, VALUES(file), WORDS(line.line, line.column)}});
}

void refuse(const Body *body, uint32_t offset, const char *format, ...) {
  va_list args;
  va_start(args, format);
  const char *message = format_list(body->m, format, args);
  va_end(args);
  RawInst inst = body_inst(body, offset);
  Spot spot = raw_spot(&inst);
  spot.place = place_of(body->m, line_at(body, offset));
  fail_at(body->m, spot, "in function %s: %s", describe_id(body->checker, body->function.result),
          message);
}
