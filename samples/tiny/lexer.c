#include "lexer.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void reject(const Lexer *lexer, Token token, const char *problem) {
  const char *text = token.kind == TOKEN_END ? "end of file" : token.text;
  fprintf(stderr, "%s:%u: error: '%s' %s\n", lexer->path, token.line, text, problem);
  exit(1);
}

static void skip_blanks(Lexer *lexer) {
  while (isspace((unsigned char)*lexer->rest) || *lexer->rest == '#') {
    lexer->line += *lexer->rest == '\n';
    lexer->rest += *lexer->rest == '#' ? strcspn(lexer->rest, "\n") : 1;
  }
}

static Token scan(Lexer *lexer) {
  skip_blanks(lexer);
  const char *start = lexer->rest;
  Token token = {*start ? TOKEN_SIGN : TOKEN_END, "", lexer->line};
  size_t length = 0;
  while (isalnum((unsigned char)start[length]) || start[length] == '_') length++;
  if (length)
    token.kind = isdigit((unsigned char)*start) ? TOKEN_NUMBER : TOKEN_WORD;
  else if (*start)
    length = strncmp(start, "==", 2) == 0 || strncmp(start, "->", 2) == 0 ? 2 : 1;
  for (size_t i = 0; i < length && i < MAX_TOKEN; i++)
    token.text[i] = isprint((unsigned char)start[i]) ? start[i] : '?';
  if (length > MAX_TOKEN) reject(lexer, token, "is too long");
  lexer->rest += length;
  return token;
}

Lexer lexer_begin(const char *path, const char *source) {
  static const char byte_order_mark[] = "\xEF\xBB\xBF";
  if (strncmp(source, byte_order_mark, strlen(byte_order_mark)) == 0)
    source += strlen(byte_order_mark);
  Lexer lexer = {.path = path, .rest = source, .line = 1};
  lexer.next = scan(&lexer);
  return lexer;
}

Token take(Lexer *lexer) {
  Token token = lexer->next;
  lexer->next = scan(lexer);
  return token;
}

bool take_if(Lexer *lexer, const char *text) {
  bool matches = strcmp(lexer->next.text, text) == 0;
  if (matches) take(lexer);
  return matches;
}

void expect(Lexer *lexer, const char *text) {
  if (take_if(lexer, text)) return;
  char problem[2 * MAX_TOKEN];
  snprintf(problem, sizeof problem, "stands where '%s' should", text);
  reject(lexer, lexer->next, problem);
}

Token expect_word(Lexer *lexer) {
  if (lexer->next.kind != TOKEN_WORD) reject(lexer, lexer->next, "stands where a name should");
  return take(lexer);
}
