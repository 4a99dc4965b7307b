#include "print/text/source.h"

#include "ir/support/number_text.h"

enum { DEBUG_SOURCE = 35, DEBUG_SOURCE_CONTINUED = 102, MAX_HASHED_NAME = 1024 };

static uint32_t *line_slot(Sources *s, const char *file, uint32_t number) {
  size_t length = 0;
  while (length < MAX_HASHED_NAME && file[length]) length++;
  return pairmap_at(s->m, &s->index, (uint32_t)hash_bytes(file, length, 0), number);
}

// glslang starts the text with lines of its own, and then a `#line 1`.
static bool read_line_directive(const char *text, Range line, uint32_t *number) {
  static const char directive[] = "#line ";
  const uint32_t skip = sizeof directive - 1;
  uint64_t bits = 0;
  if (line.end - line.start <= skip || memcmp(text + line.start, directive, skip) != 0 ||
      !read_number(text + line.start + skip, line.end - line.start - skip, NUMBER_U32, &bits))
    return false;
  *number = (uint32_t)bits;
  return true;
}

// Indexes the text from `start` on as one file.
static void index_file(Sources *s, const char *file, uint32_t start) {
  const char *text = s->text.at;
  for (uint32_t number = 1; start < s->text.count;) {
    const char *newline = memchr(text + start, '\n', s->text.count - start);
    Range line = {start, newline ? (uint32_t)(newline - text) : s->text.count};
    start = line.end + 1;
    while (line.start < line.end && strchr(" \t", text[line.start])) line.start++;
    while (line.start < line.end && strchr(" \t\r", text[line.end - 1])) line.end--;
    if (read_line_directive(text, line, &number)) continue;
    PUSH(s->m, s->lines, line);
    *line_slot(s, file, number++) = s->lines.count;
  }
}

// Each string counts once, so that sharing one cannot make the work quadratic.
static const char *take_string(const Module *m, IdMap *seen, Value value) {
  if (opcode_of(m, value) != SpvOpString || (seen && idmap_get(seen, value.id))) return "";
  if (seen) idmap_set(seen, value.id, true);
  return node_string(def_of(m, value));
}

// Returns the piece of source that a node holds, or null. Sets `file` if the piece starts one.
static const char *source_piece(const Module *m, IdMap *seen, const Node *node, const char **file) {
  if (node->opcode == SpvOpSourceContinued) return node_string(node);
  if (node->opcode == SpvOpSource) {
    *file = take_string(m, NULL, node_arg(node, 0));
    return node->literal_count > 2 ? (const char *)(node_literals(node).at + 2) : "";
  }
  if (!spv_is_ext_inst(node->opcode) || !op_is_debug(node)) return NULL;
  if (node_literal(node, 0) == DEBUG_SOURCE_CONTINUED)
    return take_string(m, seen, node_arg(node, 1));
  if (node_literal(node, 0) != DEBUG_SOURCE) return NULL;
  *file = take_string(m, NULL, node_arg(node, 1));
  return take_string(m, seen, node_arg(node, 2));
}

static void collect_from(Sources *s, const Region *region) {
  IdMap *seen = idmap_take(s->m);
  const char *file = "";
  uint32_t start = s->text.count;
  FOR_NODES (s->m, node, region) {
    const char *next_file = NULL;
    const char *piece = source_piece(s->m, seen, node, &next_file);
    if (next_file) {
      index_file(s, file, start);
      file = next_file;
      start = s->text.count;
    }
    if (piece) APPEND(s->m, s->text, piece, strlen(piece));
  }
  index_file(s, file, start);
  idmap_return(seen);
}

Sources sources_collect(Module *m) {
  Sources s = {.m = m};
  collect_from(&s, m->header);
  collect_from(&s, m->globals);
  return s;
}

Range sources_line(Sources *sources, SourceLine where) {
  uint32_t line = *line_slot(sources, where.file, where.line);
  return line ? sources->lines.at[line - 1] : (Range){0};
}
