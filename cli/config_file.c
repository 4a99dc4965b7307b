// Splits the file that -Oconfig names into words. White space separates words, quotes hold one
// together, and a word that starts with # begins a comment. A backslash is special only at the end
// of a line.
#include "opt_settings.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
  const char *path;
  const char *next;
  char *out;
  unsigned line;
} WordSplitter;

static const char blanks[] = " \t\r\n\f\v";

static _Noreturn void refuse(const WordSplitter *s, const char *problem) {
  exit((int)complain("%s:%u: %s", s->path, s->line, problem));
}

static bool ends_line(const char *c) {
  return !*c || *c == '\n' || *c == '\r';
}

// Returns whether a word follows.
static bool skip_to_word(WordSplitter *s) {
  static const char byte_order_mark[] = "\xEF\xBB\xBF";
  for (const char *c; *(c = s->next);) {
    if (*c == '#')
      s->next += strcspn(c, "\r\n");
    else if (strncmp(c, byte_order_mark, strlen(byte_order_mark)) == 0)
      s->next += strlen(byte_order_mark);
    else if (strchr(blanks, *c) || (*c == '\\' && ends_line(c + 1)))
      s->next++;
    else
      return true;
    s->line += *c == '\n' || (*c == '\r' && c[1] != '\n');
  }
  return false;
}

static char *take_word(WordSplitter *s) {
  char *word = s->out, quote = 0;
  for (; quote || !strchr(blanks, *s->next); s->next++) {
    if (ends_line(s->next)) refuse(s, "a quote is not closed");
    if (*s->next == quote)
      quote = 0;
    else if (!quote && (*s->next == '"' || *s->next == '\''))
      quote = *s->next;
    else
      *s->out++ = *s->next;
  }
  *s->out++ = '\0';
  return word;
}

ConfigFile config_file_read(const char *path) {
  File file;
  if (file_read(&file, path)) exit(STATUS_TROUBLE);
  char *text = allocate(file.size + 1, 1);
  if (file.size) memcpy(text, file.bytes, file.size);
  size_t most_words = file.size / 2 + 2;
  ConfigFile config = {allocate(file.size + 1, 1), allocate(most_words, sizeof *config.words),
                       allocate(most_words, sizeof *config.lines), 1};
  WordSplitter s = {path, text, config.text, 1};
  if (strlen(text) != file.size)
    refuse(&s, "this is no UTF-8 text; if it is UTF-16, save it as UTF-8");
  while (skip_to_word(&s)) {
    config.lines[config.count] = s.line;
    config.words[config.count++] = take_word(&s);
  }
  free(text);
  file_close(&file);
  return config;
}
