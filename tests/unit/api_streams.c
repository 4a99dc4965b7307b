// Text that is printed or parsed in pieces is the same as in one.
#include "api_support.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct {
  char *bytes;
  size_t size, taken, piece, calls;
} Stream;

static size_t give(char *buffer, size_t capacity, void *context) {
  Stream *s = context;
  size_t count = s->size - s->taken;
  if (count > s->piece) count = s->piece;
  if (count > capacity) count = capacity;
  memcpy(buffer, s->bytes + s->taken, count);
  s->taken += count;
  return count;
}

static spvt_status take(const char *text, size_t size, void *context) {
  Stream *s = context;
  if (size > s->size - s->taken) return SPVT_BAD_INPUT;
  memcpy(s->bytes + s->taken, text, size);
  s->taken += size;
  s->calls++;
  return SPVT_OK;
}

// The printed module, or the error.
static const char *outcome(spvt_module *m, spvt_status status) {
  const char *text = NULL;
  size_t size = 0;
  return status || spvt_print(m, 0, &text, &size) ? last_message(m) : text;
}

static void assert_parses_alike(char *text, size_t piece) {
  Stream s = {text, strlen(text), .piece = piece};
  spvt_module *whole = spvt_module_create(), *streamed = spvt_module_create();
  assert_string_equal(outcome(streamed, spvt_parse_stream(streamed, give, &s, "text")),
                      outcome(whole, spvt_parse(whole, text, s.size, "text")));
  spvt_module_destroy(whole);
  spvt_module_destroy(streamed);
}

#define FUNCTION                                                                                   \
  "func @f(%c: bool,\r\n  %x: u32\n) -> u32\n{\n  if %c {\n    return %x\n  }\n  else {\n  }\n"    \
  "  %y = IAdd %x, 1u32 : u32\n  return %y\n}"

static void any_start_of_a_text_parses_alike(void **state) {
  (void)state;
  char text[] = "\xEF\xBB\xBF" HEAD FUNCTION "\n";
  spvt_module_destroy(parsed(text));
  for (size_t size = sizeof text; size--;) {
    text[size] = '\0';
    for (size_t piece = 1; piece < 64; piece *= 3) assert_parses_alike(text, piece);
  }
}

// The parser's first buffer holds 4 MiB.
static void a_buffer_may_end_at_any_byte(void **state) {
  (void)state;
  const size_t buffer = 4 << 20;
  char *text = malloc(buffer + sizeof FUNCTION + 16);
  for (size_t before = 0; before < sizeof FUNCTION + 8; before += 3) {
    size_t head = (size_t)sprintf(text, HEAD "//");
    memset(text + head, '.', buffer - before - head);
    sprintf(text + buffer - before, "\n%s%s", FUNCTION, before % 2 ? "\n@x" : "");
    assert_parses_alike(text, SIZE_MAX);
  }
  free(text);
}

static void the_pieces_make_up_the_text(void **state) {
  (void)state;
  enum { COUNT = 8000, ROOM = 1 << 20 };
  Stream s = {malloc(ROOM), .size = ROOM};
  int length = sprintf(s.bytes, HEAD);
  for (int i = 0; i < COUNT; i++) length += sprintf(s.bytes + length, "@number%d = %du32\n", i, i);
  spvt_module *m = parsed(s.bytes);
  for (uint32_t flags = 0; flags <= SPVT_PRINT_COLOR; flags++) {
    const char *text = NULL;
    size_t size = 0;
    s.taken = s.calls = 0;
    assert_int_equal(spvt_print_stream(m, flags, take, &s), SPVT_OK);
    assert_int_equal(spvt_print(m, flags, &text, &size), SPVT_OK);
    assert_int_equal(s.taken, size);
    assert_memory_equal(s.bytes, text, size);
    assert_true(flags || s.calls > 1);
  }
  s.taken = ROOM;
  assert_int_equal(spvt_print_stream(m, 0, take, &s), SPVT_BAD_INPUT);
  assert_int_equal(spvt_print_stream(m, 0, NULL, NULL), SPVT_MISUSE);
  spvt_module_destroy(m);
  free(s.bytes);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(any_start_of_a_text_parses_alike),
      cmocka_unit_test(a_buffer_may_end_at_any_byte),
      cmocka_unit_test(the_pieces_make_up_the_text),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
