// Parses a command's options and prints its help, both from the command's table of options.
#include "command.h"

#include <ctype.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { HELP_COLUMN = 28 };

static const Option help_option = {"help", 'h', NULL, "print this help"};

// Every command has --help, after its own options.
static const Option *option_at(const Command *command, size_t index) {
  return index < command->option_count ? &command->options[index] : &help_option;
}

void arguments_begin(Arguments *arguments, const Command *command, int count, char **words) {
  // The operands move to the front of the words, over those that have been read.
  *arguments = (Arguments){command, words, count, .next = 1, .operands = words + 1};
}

void misuse(const Arguments *arguments, const char *format, ...) {
  char message[1024];
  va_list args;
  va_start(args, format);
  (void)vsnprintf(message, sizeof message, format, args);
  va_end(args);
  if (arguments->place) exit((int)complain("%s: %s", arguments->place, message));
  exit((int)complain("%s (see 'spvt %s --help')", message, arguments->command->name));
}

char *next_word(Arguments *arguments) {
  return arguments->next < arguments->count ? arguments->words[arguments->next++] : NULL;
}

static int find_choice(const Arguments *arguments, const Option *option) {
  const char *choice = option->value, *value = arguments->value;
  for (int index = 0; *choice; index++) {
    size_t length = strcspn(choice, "|");
    if (strlen(value) == length && memcmp(choice, value, length) == 0) return index;
    choice += length + (choice[length] == '|');
  }
  misuse(arguments, "--%s takes %s, not '%s'", option->name, option->value, value);
}

// Makes an option the current one. `attached` is a value within the option's own word, or null.
static void take_option(Arguments *arguments, size_t index, char *attached) {
  const Option *option = option_at(arguments->command, index);
  if (attached && !option->value) misuse(arguments, "--%s takes no value", option->name);
  if (option == &help_option) {
    print_command_help(arguments->command);
    exit((int)finish_printing());
  }
  arguments->option = (int)index;
  arguments->value = option->value && !attached ? next_word(arguments) : attached;
  if (!option->value) return;
  if (!arguments->value || !*arguments->value)
    misuse(arguments, "--%s needs a value: %s", option->name, option->value);
  if (strchr(option->value, '|')) arguments->choice = find_choice(arguments, option);
}

static void take_letter(Arguments *arguments) {
  const Command *command = arguments->command;
  char letter = *arguments->letters++;
  size_t index = 0;
  while (option_at(command, index)->letter != letter) {
    if (index++ == command->option_count) misuse(arguments, "unknown option '-%c'", letter);
  }
  char *rest = *arguments->letters ? arguments->letters : NULL;
  bool takes_value = option_at(command, index)->value;
  arguments->letters = takes_value ? NULL : rest;
  take_option(arguments, index, takes_value ? rest : NULL);
}

// An abbreviation that a release took keeps its meaning when a later option starts the same way.
static const char *kept_meaning(const Command *command, const char *name, size_t length) {
  static const struct {
    const Command *command;
    const char *abbreviation, *meaning;
  } kept[] = {
      {&lower_command, "d", "dot"},       {&opt_command, "s", "spec"},
      {&opt_command, "t", "time-report"}, {&opt_command, "e", "emit"},
      {&link_command, "e", "emit"},       {&diff_command, "s", "stat"},
  };
  for (size_t i = 0; i < LENGTH(kept); i++) {
    if (kept[i].command == command && strlen(kept[i].abbreviation) == length &&
        memcmp(kept[i].abbreviation, name, length) == 0)
      return kept[i].meaning;
  }
  return NULL;
}

// The start of a name will do, if no other name starts so.
static void take_long_option(Arguments *arguments, char *word) {
  char *name = word + 2;
  size_t length = strcspn(name, "="), found = 0, earlier = 0, matches = 0;
  const char *meaning = kept_meaning(arguments->command, name, length);
  for (size_t i = 0; i <= arguments->command->option_count; i++) {
    const char *known = option_at(arguments->command, i)->name;
    if (meaning ? strcmp(known, meaning) != 0 : strncmp(known, name, length) != 0) continue;
    earlier = found;
    found = i;
    matches = known[length] ? matches + 1 : 1;
    if (!known[length]) break;
  }
  if (!matches) misuse(arguments, "unknown option '%s'", word);
  if (matches > 1)
    misuse(arguments, "'%s' is ambiguous: it could be --%s or --%s%s", word,
           option_at(arguments->command, earlier)->name, option_at(arguments->command, found)->name,
           matches > 2 ? ", among others" : "");
  take_option(arguments, found, name[length] ? name + length + 1 : NULL);
}

// Collects operands up to the next option, and returns its word. Null if there is none.
static char *next_option_word(Arguments *arguments) {
  bool has_ended = false;
  for (char *word; (word = next_word(arguments));) {
    if (has_ended || word[0] != '-' || !word[1])
      arguments->operands[arguments->operand_count++] = word;
    else if (strcmp(word, "--") == 0)
      has_ended = true;
    else
      return word;
  }
  return NULL;
}

bool next_option(Arguments *arguments) {
  if (arguments->letters) {
    take_letter(arguments);
    return true;
  }
  char *word = next_option_word(arguments);
  if (!word) return false;
  if (arguments->command->is_foreign && arguments->command->is_foreign(word)) {
    arguments->option = FOREIGN_OPTION;
    arguments->value = word;
  } else if (word[1] == '-') {
    take_long_option(arguments, word);
  } else {
    arguments->letters = word + 1;
    take_letter(arguments);
  }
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
  if (system_is_terminal(STANDARD_INPUT))
    misuse(arguments, "no input: name a file, or '-' to type it in");
  return NULL;
}

bool take_number(const char **text, uint64_t most, uint64_t *number) {
  if (!isdigit((unsigned char)**text)) return false;
  char *end = NULL;
  errno = 0;
  *number = strtoull(*text, &end, (*text)[1] == 'x' ? 16 : 10);
  *text = end;
  return !errno && *number <= most;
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
