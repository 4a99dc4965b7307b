// The spvt command: finds the subcommand and runs it.
#include "command.h"

#include <stdio.h>
#include <string.h>

static const Command *const commands[] = {
    &lower_command, &lift_command, &opt_command, &check_command,
    &diff_command,  &link_command, &run_command, &reduce_command,
};

static void print_help(FILE *stream) {
  (void)fputs("spvt lowers SPIR-V to a structured IR, simplifies it, and lifts it back.\n\n"
              "Usage: spvt COMMAND [OPTIONS] [INPUT]\n"
              "       spvt COMMAND --help\n"
              "       spvt --version\n\n"
              "Commands:\n",
              stream);
  for (size_t i = 0; i < LENGTH(commands); i++)
    (void)fprintf(stream, "  %-8s%s\n", commands[i]->name, commands[i]->summary);
  (void)fputs("\nInput is SPIR-V or IR text: a path, or standard input if it is '-' or absent.\n"
              "The exit status is 0, 1 for bad input, or 2 for misuse or an I/O error.\n\n"
              "Examples:\n"
              "  spvt lower shader.spv                   read a shader as structured code\n"
              "  spvt lower shader.spv -o shader.spvt    save it, to edit\n"
              "  spvt lift shader.spvt -o edited.spv     turn the text back into SPIR-V\n"
              "  spvt opt -O shader.spv -o small.spv     optimize\n"
              "  spvt check shader.spv                   check the control flow\n"
              "  spvt diff old.spv new.spv               see what changed\n"
              "  spvt diff --run old.spv new.spv         see whether they do the same\n"
              "  spvt reduce in.spv --test ./fails.sh    shrink a module that shows a fault\n",
              stream);
}

static const Command *find_command(const char *name) {
  for (size_t i = 0; i < LENGTH(commands); i++) {
    if (strcmp(commands[i]->name, name) == 0) return commands[i];
  }
  complain("unknown %s '%s' (see 'spvt --help')", *name == '-' ? "option" : "command", name);
  return NULL;
}

static Status help(const char *topic) {
  if (topic) {
    const Command *command = find_command(topic);
    if (!command) return STATUS_TROUBLE;
    print_command_help(command);
  } else {
    print_help(stdout);
  }
  return finish_printing();
}

static Status dispatch(int count, char **words) {
  const char *name = words[0];
  if (strcmp(name, "--help") == 0 || strcmp(name, "-h") == 0 || strcmp(name, "help") == 0)
    return help(words[1]);
  if (strcmp(name, "--version") == 0) {
    printf("spvt %s (SPIR-V %s)\n", spvt_version(), spvt_grammar_version());
    return finish_printing();
  }
  const Command *command = find_command(name);
  if (!command) return STATUS_TROUBLE;
  Arguments arguments;
  arguments_begin(&arguments, command, count, words);
  return command->run(&arguments);
}

int run_program(int count, char **words) {
  if (count > 1) return (int)dispatch(count - 1, words + 1);
  print_help(stderr);
  return STATUS_TROUBLE;
}
