// Numbers the lines of embedded source files as a preprocessor would, without running one. It
// cannot tell whether a `#line` inside an `#if` takes effect, so a line may have several possible
// numbers.
#include "print/text/source.h"

#include "ir/core/attrs.h"
#include "ir/support/number_text.h"
#include "print/text/syntax.h"

enum { DEBUG_SOURCE = 35, DEBUG_SOURCE_CONTINUED = 102, MAX_NUMBERINGS = 8 };

// After `#line 1 2`, which numbers the file, glslang goes on with whichever name it wrote last.
#define ANY_FILE UINT32_MAX
#define AMBIGUOUS UINT32_MAX

typedef struct {
  const char *name;
  CharVec text; // with a NUL, once it is complete
} SourceFile;

typedef VEC(SourceFile) SourceFileVec;

// ---- Collecting the files ----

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

static void collect_from(Module *m, const Region *region, SourceFileVec *files) {
  IdMap *seen = idmap_take(m);
  FOR_NODES (m, node, region) {
    const char *name = NULL;
    const char *piece = source_piece(m, seen, node, &name);
    if (name) PUSH(m, *files, (SourceFile){.name = name});
    if (piece && files->count) APPEND(m, LAST(*files).text, piece, strlen(piece));
  }
  idmap_return(seen);
}

// ---- Scanning ----

typedef struct {
  const char *start, *at, *end; // the current line, and the position in it
  const char *next;             // the line after it
  bool in_comment;
  bool is_continued; // the line before ended in a backslash
} SourceScanner;

static bool is_space(char c) {
  return c == ' ' || c == '\t' || c == '\r';
}

static bool starts_with(const char *text, const char *prefix) {
  return strncmp(text, prefix, strlen(prefix)) == 0;
}

// For SPIR-V 1.0, glslang starts the text with comments of its own, and then a `#line 1`.
static SourceScanner scan_file(const SourceFile *file) {
  static const char restart[] = "\n#line 1\n";
  static const char byte_order_mark[] = "\xEF\xBB\xBF";
  const char *text = file->text.at;
  const char *own = starts_with(text, "// OpModuleProcessed") ? strstr(text, restart) : NULL;
  if (own) text = own + strlen(restart);
  if (starts_with(text, byte_order_mark)) text += strlen(byte_order_mark);
  return (SourceScanner){text, text, text, .next = text};
}

// Skips spaces and comments. Returns whether there is more in the line.
static bool skip_blanks(SourceScanner *s) {
  while (s->at < s->end) {
    if (starts_with(s->at, s->in_comment ? "*/" : "/*")) {
      s->in_comment = !s->in_comment;
      s->at += 2;
    } else if (s->in_comment || is_space(*s->at)) {
      s->at++;
    } else if (starts_with(s->at, "//")) {
      s->at = s->end;
    } else {
      return true;
    }
  }
  return false;
}

typedef struct {
  const char *at;
  size_t length; // 0 at the end of the line
} SourceToken;

// A word, a string with its quotes, or any other character.
static SourceToken take_token(SourceScanner *s) {
  if (!skip_blanks(s)) return (SourceToken){"", 0};
  const char *start = s->at++;
  const char *quote = *start == '"' ? memchr(s->at, '"', (size_t)(s->end - s->at)) : NULL;
  if (quote) s->at = quote + 1;
  while (is_word_char(*start) && s->at < s->end && is_word_char(*s->at)) s->at++;
  return (SourceToken){start, (size_t)(s->at - start)};
}

static bool token_is(SourceToken token, const char *word) {
  return token.length == strlen(word) && starts_with(token.at, word);
}

static bool token_number(SourceToken token, uint32_t *number) {
  uint64_t bits = 0;
  if (!token.length || !read_number(token.at, token.length, NUMBER_U32, &bits)) return false;
  *number = (uint32_t)bits;
  return true;
}

// Goes to the next line, without the spaces around it. The rest of this one may open a comment.
static bool next_source_line(SourceScanner *s) {
  while (take_token(s).length) continue;
  if (!*s->next) return false;
  s->is_continued = s->start < s->end && s->end[-1] == '\\';
  s->start = s->next;
  s->end = s->start + strcspn(s->start, "\n");
  s->next = s->end + (*s->end == '\n');
  while (s->start < s->end && is_space(*s->start)) s->start++;
  while (s->start < s->end && is_space(s->end[-1])) s->end--;
  s->at = s->start;
  return true;
}

// Takes the `#` that starts a directive.
static bool take_hash(SourceScanner *s) {
  if (s->is_continued || !skip_blanks(s) || *s->at != '#') return false;
  s->at++;
  return true;
}

// Before GLSL 3.30, `#line` gives the number of the directive itself, and not of the next line.
static bool is_old_glsl(const SourceFile *file) {
  SourceScanner s = scan_file(file);
  while (next_source_line(&s)) {
    uint32_t version = 0;
    if (take_hash(&s) && token_is(take_token(&s), "version"))
      return token_number(take_token(&s), &version) && version < 330 &&
             !token_is(take_token(&s), "es");
  }
  return false;
}

// ---- Numbering ----

typedef struct {
  uint32_t file, line;
} Numbering;

typedef struct {
  Sources *sources;
  SourceScanner scanner;
  bool is_old_glsl;
  uint32_t open_conditions;
  Numbering possible[MAX_NUMBERINGS]; // for the current line
  uint32_t count;
} Indexer;

// What follows the number of a `#line`. Gives 0 if the file stays the same.
static uint32_t read_file_name(Sources *sources, SourceToken token) {
  uint32_t number = 0;
  if (token.length >= 2 && *token.at == '"') {
    if (memchr(token.at, '\\', token.length)) return ANY_FILE; // compilers differ on escapes
    return str_intern(sources->m, token.at + 1, token.length - 2).id;
  }
  if (token_number(token, &number)) return ANY_FILE;
  sources->is_unreliable |= token.length > 0;
  return 0;
}

// `number` is that of the directive's own line.
static void renumber(Indexer *x, uint32_t number, uint32_t file) {
  uint32_t before = x->count;
  Numbering fresh[MAX_NUMBERINGS];
  uint32_t fresh_count = 0;
  for (uint32_t i = 0; i < before; i++) {
    Numbering next = {file ? file : x->possible[i].file, number};
    if (!fresh_count || fresh[fresh_count - 1].file != next.file) fresh[fresh_count++] = next;
  }
  if (!x->open_conditions) x->count = 0;
  x->sources->is_unreliable |= x->count + fresh_count > MAX_NUMBERINGS;
  for (uint32_t i = 0; i < fresh_count && x->count < MAX_NUMBERINGS; i++)
    x->possible[x->count++] = fresh[i];
}

static void read_directive(Indexer *x) {
  SourceToken word = take_token(&x->scanner);
  uint32_t number = 0;
  if (starts_with(word.at, "if")) {
    x->open_conditions++;
  } else if (token_is(word, "endif")) {
    x->open_conditions -= x->open_conditions > 0;
  } else if (token_is(word, "line") || token_number(word, &number)) { // cpp writes `# 12 "file"`
    if (token_is(word, "line") && !token_number(take_token(&x->scanner), &number))
      x->sources->is_unreliable = true;
    renumber(x, number - !x->is_old_glsl, read_file_name(x->sources, take_token(&x->scanner)));
  }
}

// Two lines with the same text are as good as one.
static uint32_t merge_found(const Sources *s, uint32_t a, uint32_t b) {
  if (!a || !b) return a | b;
  if (a == AMBIGUOUS || b == AMBIGUOUS) return AMBIGUOUS;
  return strcmp(sources_text(s, a), sources_text(s, b)) == 0 ? a : AMBIGUOUS;
}

static void index_line(Indexer *x) {
  Sources *s = x->sources;
  uint32_t found = s->text.count + 1;
  for (const char *c = x->scanner.start; c < x->scanner.end; c++)
    PUSH(s->m, s->text, (char)(is_space(*c) ? ' ' : *c));
  PUSH(s->m, s->text, '\0');
  for (uint32_t i = 0; i < x->count; i++) {
    uint32_t *slot = pairmap_at(s->m, &s->index, x->possible[i].file, x->possible[i].line);
    *slot = merge_found(s, *slot, found);
  }
}

// No code comes from a directive, a comment or a blank line, so those compete for no number.
static void index_file(Sources *s, const SourceFile *file, bool is_old) {
  Indexer x = {s, scan_file(file), is_old, .possible = {{sources_file(s, file->name), 1}},
               .count = 1};
  while (next_source_line(&x.scanner)) {
    if (take_hash(&x.scanner))
      read_directive(&x);
    else if (skip_blanks(&x.scanner))
      index_line(&x);
    for (uint32_t i = 0; i < x.count; i++) x.possible[i].line++;
  }
}

Sources sources_collect(Module *m) {
  Sources s = {.m = m};
  SourceFileVec files = {0};
  collect_from(m, m->header, &files);
  collect_from(m, m->globals, &files);
  bool is_old = false; // an included file has the version of the one that includes it
  FOR_EACH (SourceFile, file, files) {
    PUSH(m, file->text, '\0');
    is_old |= is_old_glsl(file);
  }
  FOR_EACH (SourceFile, file, files) {
    index_file(&s, file, is_old);
    VEC_FREE(file->text);
  }
  VEC_FREE(files);
  return s;
}

uint32_t sources_file(Sources *sources, const char *name) {
  uint64_t address = (uintptr_t)name;
  uint32_t *id =
      pairmap_at(sources->m, &sources->file_ids, (uint32_t)address, (uint32_t)(address >> 32));
  if (!*id) *id = str_intern(sources->m, name, strlen(name)).id;
  return *id;
}

uint32_t sources_find(Sources *sources, SourceLine where) {
  uint32_t file = sources_file(sources, where.file);
  uint32_t found = merge_found(sources, pairmap_get(&sources->index, file, where.line),
                               pairmap_get(&sources->index, ANY_FILE, where.line));
  return sources->is_unreliable || found == AMBIGUOUS ? 0 : found;
}
