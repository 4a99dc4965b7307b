// Splits source text into words, numbers and signs. A # starts a comment.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { MAX_TOKEN = 63 };

typedef enum { TOKEN_END, TOKEN_WORD, TOKEN_NUMBER, TOKEN_SIGN } TokenKind;

typedef struct {
  TokenKind kind;
  char text[MAX_TOKEN + 1];
  uint32_t line;
} Token;

typedef struct {
  const char *path, *rest;
  uint32_t line;
  Token next;
} Lexer;

Lexer lexer_begin(const char *path, const char *source);
Token take(Lexer *lexer);

// Takes the next token if it is this one.
bool take_if(Lexer *lexer, const char *text);

// These take a token, or end the program with an error.
void expect(Lexer *lexer, const char *text);
Token expect_word(Lexer *lexer);

// Prints `path:line: error: 'token' problem`, and ends the program.
_Noreturn void reject(const Lexer *lexer, Token token, const char *problem);
