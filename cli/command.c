// Parses options, and prints help, from a command's table.
#include "command.h"

#include <assert.h>
#include <ctype.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { FIRST_LONG_CODE = 256, HELP_COLUMN = 28 };

static const Option help_option = {"help", 'h', NULL, "print this help"};

// Every command has --help, after its own options.
static const Option *option_at(const Command *command, size_t index) {
  return index < command->option_count ? &command->options[index] : &help_option;
}

void arguments_begin(Arguments *arguments, const Command *command, int count, char **words) {
  assert(command->option_count <= MAX_OPTIONS);
  *arguments = (Arguments){.command = command, .count = count, .words = words};
  char *letters = arguments->short_options;
  *letters++ = ':'; // tells a missing value from an unknown option, and keeps getopt quiet
  for (size_t i = 0; i <= command->option_count; i++) {
    const Option *option = option_at(command, i);
    arguments->long_options[i] =
        (struct option){option->name, option->value ? required_argument : no_argument, NULL,
                        option->letter ? option->letter : FIRST_LONG_CODE + (int)i};
    if (option->letter) *letters++ = option->letter;
    if (option->letter && option->value) *letters++ = ':';
  }
}

void misuse(const Arguments *arguments, const char *format, ...) {
  char message[1024];
  va_list args;
  va_start(args, format);
  (void)vsnprintf(message, sizeof message, format, args);
  va_end(args);
  exit((int)complain("%s (see 'spvt %s --help')", message, arguments->command->name));
}

// The index of the option that getopt gives this code for, or -1.
static int find_option(const Arguments *arguments, int code) {
  for (int i = 0; arguments->long_options[i].name; i++) {
    if (arguments->long_options[i].val == code) return i;
  }
  return -1;
}

static _Noreturn void refuse_option(const Arguments *arguments) {
  int index = find_option(arguments, optopt);
  if (index < 0 && optopt) misuse(arguments, "unknown option '-%c'", optopt);
  if (index < 0) misuse(arguments, "unknown option '%s'", arguments->words[optind - 1]);
  const Option *option = option_at(arguments->command, (size_t)index);
  if (!option->value) misuse(arguments, "--%s takes no value", option->name);
  misuse(arguments, "--%s needs a value: %s", option->name, option->value);
}

static int find_choice(const Arguments *arguments, const Option *option) {
  const char *choice = option->value;
  for (int index = 0; *choice; index++) {
    size_t length = strcspn(choice, "|");
    if (strlen(optarg) == length && memcmp(choice, optarg, length) == 0) return index;
    choice += length + (choice[length] == '|');
  }
  misuse(arguments, "--%s takes %s, not '%s'", option->name, option->value, optarg);
}

bool next_option(Arguments *arguments) {
  int code = getopt_long(arguments->count, arguments->words, arguments->short_options,
                         arguments->long_options, NULL);
  if (code == -1) {
    arguments->operands = arguments->words + optind;
    arguments->operand_count = arguments->count - optind;
    return false;
  }
  arguments->option = find_option(arguments, code);
  if (arguments->option < 0) refuse_option(arguments);
  const Option *option = option_at(arguments->command, (size_t)arguments->option);
  if (option == &help_option) {
    print_command_help(arguments->command);
    exit((int)finish_printing());
  }
  arguments->value = optarg;
  if (!option->value) return true;
  if (!*optarg) misuse(arguments, "--%s needs a value: %s", option->name, option->value);
  if (strchr(option->value, '|')) arguments->choice = find_choice(arguments, option);
  return true;
}

void allow_one_standard_input(const Arguments *arguments) {
  int streams = 0;
  for (int i = 0; i < arguments->operand_count; i++)
    streams += is_standard_stream(arguments->operands[i]);
  if (streams > 1) misuse(arguments, "only one input can be standard input");
}

const char *single_input(const Arguments *arguments) {
  if (arguments->operand_count > 1)
    misuse(arguments, "there is more than one input: '%s' and '%s'", arguments->operands[0],
           arguments->operands[1]);
  if (arguments->operand_count) return arguments->operands[0];
  if (isatty(STDIN_FILENO)) misuse(arguments, "no input: name a file, or '-' to type it in");
  return NULL;
}

unsigned option_number(const Arguments *arguments, unsigned least, unsigned most) {
  char *end = NULL;
  unsigned long number = strtoul(arguments->value, &end, 10);
  if (!isdigit((unsigned char)*arguments->value) || *end || number < least || number > most)
    misuse(arguments, "--%s takes a number from %u to %u, not '%s'",
           arguments->command->options[arguments->option].name, least, most, arguments->value);
  return (unsigned)number;
}

static void print_option(const Option *option) {
  int width = option->letter ? printf("  -%c, ", option->letter) : printf("      ");
  width += printf("--%s", option->name);
  if (option->value) width += printf(" %s", option->value);
  if (width + 2 > HELP_COLUMN) {
    printf("\n");
    width = 0;
  }
  printf("%*s%s\n", HELP_COLUMN - width, "", option->help);
}

void print_command_help(const Command *command) {
  printf("spvt %s: %s\n\nUsage: spvt %s [OPTIONS] %s\n\nOptions:\n", command->name,
         command->summary, command->name, command->operands);
  for (size_t i = 0; i <= command->option_count; i++) print_option(option_at(command, i));
  printf("\nExamples:\n%s", command->examples);
}

Status finish_printing(void) {
  if (fflush(stdout) == 0 && !ferror(stdout)) return STATUS_OK;
  if (errno == EPIPE) return STATUS_TROUBLE;
  return complain("cannot write standard output: %s", strerror(errno));
}
