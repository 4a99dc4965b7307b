// Commands and their options.
//
// Each command is one file. It has a table of options, a function that loops over next_option(),
// and a Command that main.c lists. Its --help is generated from those.
#pragma once

#include "cli.h"

typedef struct {
  const char *name;  // the long form
  char letter;       // the short form, or 0
  const char *value; // what its value is called, or null if it takes none. For a choice: "a|b|c"
  const char *help;
} Option;

// clang-format off
#define OUTPUT_OPTION {"output", 'o', "PATH", "write to PATH, not to standard output"}
#define COLOR_OPTION {"color", 0, "auto|always|never", "colour the text (auto: on a terminal)"}
// clang-format on

typedef struct Arguments Arguments;

typedef struct {
  const char *name;
  const char *operands; // for the usage line
  const char *summary;
  const char *examples;
  const Option *options;
  size_t option_count;
  Status (*run)(Arguments *arguments);
  // Whether a word is an option that the command parses itself, outside its table. May be null.
  bool (*is_foreign)(const char *word);
} Command;

extern const Command check_command, diff_command, lift_command, link_command, lower_command,
    opt_command, reduce_command, run_command;

enum { FOREIGN_OPTION = -1 };

struct Arguments {
  const Command *command;
  char **words;      // the command's name and all after it
  int count, next;   // of `words`, and the first that is still to be read
  char *letters;     // what is left of a word such as -Oj4
  const char *place; // where the words come from, for messages; null for the command line

  // The option that next_option() last found.
  int option; // its index in the command's table, or FOREIGN_OPTION with the word as its value
  char *value;
  int choice; // for a choice, the index of the value

  // What is not an option. It is complete once next_option() has returned false.
  char **operands;
  int operand_count;
};

void arguments_begin(Arguments *arguments, const Command *command, int count, char **words);

// False after the last option. Ends the program on --help and on misuse.
bool next_option(Arguments *arguments);

// Takes the next word, whatever it is. Null after the last.
char *next_word(Arguments *arguments);

// The path of a command's one input, or null for standard input.
const char *single_input(const Arguments *arguments);

// Ends the program if several operands name standard input.
void allow_one_standard_input(const Arguments *arguments);

// Reads a decimal number, or a hexadecimal one with 0x, and moves the text past it.
bool take_number(const char **text, uint64_t most, uint64_t *number);

// The current option's value as a whole number within a range.
unsigned option_number(const Arguments *arguments, unsigned least, unsigned most);

// Prints the message with a pointer to --help, and ends the program.
PRINTF_LIKE(2) _Noreturn void misuse(const Arguments *arguments, const char *format, ...);

void print_command_help(const Command *command);

// The exit status after printing to `stdout`.
Status finish_printing(void);
