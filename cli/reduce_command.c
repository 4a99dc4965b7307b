// spvt reduce: shrinks a module for as long as the user's test command still accepts it.
#include "target_options.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { OUTPUT, TEST, TIMEOUT, TARGET_ENV, SCALAR_LAYOUT, EMIT, QUIET };

static const Option options[] = {
    [OUTPUT] = OUTPUT_OPTION,
    [TEST] = {"test", 0, "COMMAND", "keep a candidate if `COMMAND FILE` exits with 0"},
    [TIMEOUT] = {"timeout", 0, "SECONDS",
                 "reject after this long (default: 10 times the first run)"},
    [TARGET_ENV] = TARGET_ENV_OPTION("test only what is valid in ENV, such as vulkan1.3"),
    [SCALAR_LAYOUT] = SCALAR_LAYOUT_OPTION,
    [EMIT] = {"emit", 0, "spv|text", "the form to test and write (default: that of the input)"},
    [QUIET] = {"quiet", 'q', NULL, "show no progress"},
};

// In seconds, but for the factor.
enum { FIRST_TIMEOUT = 600, LEAST_TIMEOUT = 5, TIMEOUT_FACTOR = 10, MOST_TIMEOUT = 1000000 };
enum { SHOWN_LOG_LINES = 10 };

typedef struct {
  const char *output, *command;
  unsigned timeout; // or 0
  TargetSettings target;
  Emit emit;
  bool is_quiet;
} ReduceSettings;

typedef struct {
  const ReduceSettings *settings;
  char *candidate_path, *log_path;
  bool is_binary;
  bool saves_each_gain; // the output is a file, so it can be replaced again and again
  double timeout;
  File best; // has no bytes until the input has passed
  size_t first_size;
  unsigned tests, timeouts;
  bool is_interrupted;
  Status status;
} Reducing;

static void read_options(Arguments *arguments, ReduceSettings *settings) {
  while (next_option(arguments)) {
    switch (arguments->option) {
    case OUTPUT: settings->output = arguments->value; break;
    case TEST: // a line end would make the file a command of its own
      for (size_t end = strlen(arguments->value);
           end && isspace((unsigned char)arguments->value[end - 1]);)
        arguments->value[--end] = '\0';
      settings->command = arguments->value;
      break;
    case TIMEOUT: settings->timeout = option_number(arguments, 1, MOST_TIMEOUT); break;
    case TARGET_ENV: settings->target.environment = option_environment(arguments); break;
    case SCALAR_LAYOUT: settings->target.flags |= SPVT_TARGET_SCALAR_BLOCK_LAYOUT; break;
    case EMIT: settings->emit = (Emit)arguments->choice; break;
    case QUIET: settings->is_quiet = true; break;
    default: break;
    }
  }
  if (!settings->command || !*settings->command)
    misuse(arguments, "there is no test: give --test COMMAND");
  require_environment(arguments, settings->target);
}

// ---- Messages ----

static void show_log(const char *path) {
  File log;
  if (file_read(&log, path)) return;
  size_t start = 0;
  for (int lines = 0; lines < SHOWN_LOG_LINES && start < log.size; lines++) {
    const char *end = memchr(log.bytes + start, '\n', log.size - start);
    size_t length = end ? (size_t)(end - log.bytes) - start : log.size - start;
    tell("  %.*s", (int)length, log.bytes + start);
    start += length + 1;
  }
  file_close(&log);
}

static void explain_first_failure(const Reducing *r, ChildResult result) {
  if (result.end == CHILD_TIMED_OUT)
    tell("the test did not end within %.0f s: see --timeout", r->timeout);
  else if (result.end == CHILD_KILLED)
    tell("the test was ended by signal %d, and must exit with 0", result.number);
  else
    tell("the test exited with %d, and must exit with 0", result.number);
  show_log(r->log_path);
}

// A terminal shows every test in one line, and a log gets a line for each gain.
static void show_test(const Reducing *r, const char *step, bool is_kept) {
  if (r->settings->is_quiet) return;
  char *line = format_string("%zu bytes after %u tests (%s)", r->best.size, r->tests, step);
  if (is_capable_terminal(STANDARD_ERROR))
    show_progress(line);
  else if (is_kept)
    tell("%s", line);
  free(line);
}

static void show_summary(const Reducing *r) {
  if (r->settings->is_quiet && !r->is_interrupted) return;
  tell("%s %zu to %zu bytes in %u tests", r->is_interrupted ? "interrupted: from" : "reduced from",
       r->first_size, r->best.size, r->tests);
  if (r->timeouts) tell("%u of them passed the time limit of %.0f s", r->timeouts, r->timeout);
}

// ---- One test ----

static spvt_status encode(spvt_module *module, bool is_binary, const void **bytes, size_t *size) {
  const uint32_t *words = NULL;
  const char *text = NULL;
  spvt_status status =
      is_binary ? spvt_lift(module, &words, size) : spvt_print(module, 0, &text, size);
  *bytes = is_binary ? (const void *)words : text;
  *size *= is_binary ? sizeof *words : 1;
  return status;
}

static void keep(Reducing *r, const void *bytes, size_t size, double seconds) {
  if (!r->best.bytes) {
    r->first_size = size;
    seconds *= TIMEOUT_FACTOR;
    if (!r->settings->timeout) r->timeout = seconds > LEAST_TIMEOUT ? seconds : LEAST_TIMEOUT;
  }
  file_close(&r->best);
  r->best = (File){.bytes = memcpy(allocate(size, 1), bytes, size), .size = size};
  if (r->saves_each_gain) r->status = file_write(r->settings->output, bytes, size, r->is_binary);
}

// Returns whether the test holds.
static bool run_test(Reducing *r, const void *bytes, size_t size) {
  (void)system_remove(r->candidate_path); // replacing it would wait for the disk
  r->status = file_write(r->candidate_path, bytes, size, r->is_binary);
  if (r->status) return false;
  ChildResult result =
      system_run_child(r->settings->command, r->candidate_path, r->log_path, r->timeout);
  r->is_interrupted = result.end == CHILD_INTERRUPTED;
  if (result.end == CHILD_NOT_STARTED)
    r->status = complain("cannot start the test: %s", system_error_text(result.number));
  if (r->status || r->is_interrupted) return false;
  r->tests++;
  r->timeouts += result.end == CHILD_TIMED_OUT;
  bool holds = result.end == CHILD_EXITED && result.number == 0;
  if (holds) keep(r, bytes, size, result.seconds);
  if (!r->best.bytes) explain_first_failure(r, result);
  return holds;
}

static spvt_reduce_verdict judge(spvt_module *candidate, const char *step, void *context) {
  Reducing *r = context;
  const void *bytes = NULL;
  size_t size = 0;
  spvt_status encoded = encode(candidate, r->is_binary, &bytes, &size);
  if (encoded == SPVT_NO_MEMORY || (encoded != SPVT_OK && !r->best.bytes))
    r->status = document_report(&(Document){.module = candidate}, encoded);
  bool holds = encoded == SPVT_OK && run_test(r, bytes, size);
  if (r->status || r->is_interrupted) return SPVT_REDUCE_STOP;
  if (r->best.bytes) show_test(r, step, holds);
  return holds ? SPVT_REDUCE_KEEP : SPVT_REDUCE_REJECT;
}

// ---- The whole ----

static bool is_plain_file(const char *path) {
  EntryFacts facts;
  return !is_standard_stream(path) &&
         (system_describe(path, false, &facts) != 0 || facts.kind == ENTRY_FILE);
}

// What is written are the very bytes that last passed the test.
static Status reduce_in(Reducing *r, spvt_module *input) {
  Document reduced;
  if (document_create(&reduced)) return STATUS_TROUBLE;
  spvt_status ended = spvt_reduce(reduced.module, input, 0, judge, r);
  show_progress("");
  Status status = document_report(&reduced, ended);
  document_close(&reduced);
  if (r->status) status = r->status;
  if (!r->best.bytes) return status;
  if (!r->saves_each_gain &&
      file_write(r->settings->output, r->best.bytes, r->best.size, r->is_binary))
    status = STATUS_TROUBLE;
  if (!status) show_summary(r);
  file_close(&r->best);
  return status;
}

static Status reduce(const Document *input, const ReduceSettings *settings) {
  bool is_binary = settings->emit == EMIT_AS_INPUT ? input->is_binary : settings->emit == EMIT_SPV;
  // Writing nothing tells now, and not after hours, whether standard output takes the form.
  if (is_standard_stream(settings->output) && file_write(NULL, "", 0, is_binary))
    return STATUS_TROUBLE;
  system_catch_interrupts(false);
  char *folder = scratch_create();
  if (!folder) return STATUS_TROUBLE;
  Reducing r = {settings,
                format_string("%s/candidate.%s", folder, is_binary ? "spv" : "spvt"),
                format_string("%s/log", folder),
                is_binary,
                is_plain_file(settings->output),
                .timeout = settings->timeout ? settings->timeout : FIRST_TIMEOUT};
  Status status = reduce_in(&r, input->module);
  free(r.candidate_path);
  free(r.log_path);
  scratch_remove(folder);
  system_pass_on_interrupt();
  return status;
}

static Status run(Arguments *arguments) {
  ReduceSettings settings = {.emit = EMIT_AS_INPUT};
  read_options(arguments, &settings);
  Document input;
  Status status = document_open(&input, single_input(arguments));
  if (!status) status = document_set_target(&input, settings.target);
  if (!status && settings.target.environment)
    status = document_report(&input, spvt_check(input.module, 0));
  if (!status) status = reduce(&input, &settings);
  document_close(&input);
  return status;
}

const Command reduce_command = {
    .name = "reduce",
    .operands = "[INPUT] --test COMMAND",
    .summary = "shrink a module while a command holds",
    .examples = "  spvt reduce shader.spv --test ./crashes.sh -o small.spv\n"
                "  spvt reduce shader.spv --test '! my-compiler' -o small.spv\n"
                "  spvt reduce shader.spv --emit text --test 'grep -q Sqrt' -o small.spvt\n",
    .options = options,
    .option_count = LENGTH(options),
    .run = run,
};
