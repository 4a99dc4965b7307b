// Gives the parser its text, whole or as it arrives: UTF-8 with no byte order mark, in whole lines.
#include "print/parse/parser.h"

// Memory that is never written costs nothing, so buffers are made large.
enum { FIRST_CAPACITY = 4 << 20, GROWTH = 4 };

static void check_not_utf16(Module *m, const char *text, size_t size) {
  bool has_mark =
      size >= 2 && (memcmp(text, "\xFF\xFE", 2) == 0 || memcmp(text, "\xFE\xFF", 2) == 0);
  if (has_mark ||
      (size >= 4 && !text[0] == !text[2] && !text[1] == !text[3] && !text[0] != !text[1]))
    fail(m, "the input is UTF-16: save it as UTF-8");
}

// The first `checked` bytes have been through this before.
static void check_bytes(Module *m, const char *text, size_t checked, size_t size) {
  if (size > MAX_INPUT_BYTES) fail(m, "the input is over %d bytes", MAX_INPUT_BYTES);
  check_not_utf16(m, text, size);
  const char *nul = size > checked ? memchr(text + checked, 0, size - checked) : NULL;
  if (nul)
    fail(m, "this is not SPIR-V, for it lacks the magic number, nor text, for byte %zu is a NUL",
         (size_t)(nul - text));
}

static void set_text(Parser *p, const char *text, size_t size) {
  p->start = text + (size >= 3 && memcmp(text, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0);
  p->end = text + size;
  p->m->input.text = p->start;
  p->m->input.text_size = (size_t)(p->end - p->start);
}

void input_take_text(Parser *p, const char *text, size_t size) {
  check_bytes(p->m, text, 0, size);
  if (!size || text[size - 1] != '\n') {
    char *copy = TEMP(p->m, char, size + 1);
    copy_array(copy, 0, text, size, 1);
    copy[size++] = '\n';
    text = copy;
  }
  set_text(p, text, size);
}

// ---- Streams ----

static TextBuffer *buffer_with_room(Parser *p) {
  TextStream *stream = &p->stream;
  TextBuffer old = stream->buffers.count ? LAST(stream->buffers) : (TextBuffer){0};
  if (old.size == old.capacity) {
    size_t capacity = old.capacity > MAX_INPUT_BYTES / GROWTH / 2
                          ? (size_t)MAX_INPUT_BYTES + 1
                          : MAX(old.capacity * GROWTH, (size_t)FIRST_CAPACITY);
    Arena arena = {0};
    char *bytes = arena_alloc(p->m, &arena, capacity);
    copy_array(bytes, 0, old.bytes, old.size, 1);
    PUSH(p->m, stream->buffers, (TextBuffer){bytes, old.size, capacity});
  }
  return &LAST(stream->buffers);
}

// Reads until a line or the text ends, and gives the parser all whole lines.
static void read_lines(Parser *p) {
  TextStream *stream = &p->stream;
  for (;;) {
    TextBuffer *buffer = buffer_with_room(p);
    size_t before = buffer->size, room = buffer->capacity - before;
    size_t count = stream->reader(buffer->bytes + before, room, stream->context);
    if (count > room) fail_misuse(p->m, "spvt_parse_stream: the reader gave more than fits");
    buffer->size += count;
    check_bytes(p->m, buffer->bytes, before, buffer->size);
    if (!count) {
      stream->reader = NULL;
      if (!before || buffer->bytes[before - 1] != '\n') buffer->bytes[buffer->size++] = '\n';
    }
    size_t end = buffer->size;
    while (end > before && buffer->bytes[end - 1] != '\n') end--;
    if (end == before && count) continue;
    set_text(p, buffer->bytes, end);
    return;
  }
}

void input_take_stream(Parser *p, spvt_text_source reader, void *context) {
  p->stream = (TextStream){.reader = reader, .context = context};
  read_lines(p);
}

const char *input_more(Parser *p) {
  size_t parsed = (size_t)(p->end - p->start);
  if (p->stream.reader) read_lines(p);
  return p->start + parsed < p->end ? p->start + parsed : NULL;
}

const char *input_locate(const Parser *p, const char *at) {
  FOR_EACH (const TextBuffer, buffer, p->stream.buffers) {
    size_t offset = (uintptr_t)at - (uintptr_t)buffer->bytes;
    if (offset < buffer->size) return LAST(p->stream.buffers).bytes + offset;
  }
  return at;
}
