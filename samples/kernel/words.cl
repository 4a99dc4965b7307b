// Each invocation finds the longest word in its line of text, and writes that word in capitals.
// This is plain C: byte cursors, a struct of pointers, a null test, and a table of strings.
enum { LINE = 32 };

typedef struct {
  global char *start, *end;
} Word;

constant char *constant skipped[] = {"because", "through"};

static bool is_skipped(Word word) {
  for (int i = 0; i < 2; i++) {
    constant char *other = skipped[i];
    global char *p = word.start;
    while (p < word.end && *p == *other) p++, other++;
    if (p == word.end && !*other) return true;
  }
  return false;
}

static Word next_word(global char **cursor, global char *end) {
  while (*cursor < end && **cursor == ' ') ++*cursor;
  Word word = {*cursor, *cursor};
  while (word.end < end && *word.end != ' ') word.end++;
  *cursor = word.end;
  return word;
}

kernel void shout(global char *text, global uint *lengths, int lines) {
  size_t line = get_global_id(0);
  if (line >= lines) return;
  global char *cursor = text + line * LINE, *end = cursor + LINE;
  Word longest = {0, 0};
  while (cursor < end) {
    Word word = next_word(&cursor, end);
    if (is_skipped(word)) continue;
    if (!longest.start || word.end - word.start > longest.end - longest.start) longest = word;
  }
  for (global char *p = longest.start; p != longest.end; p++) *p &= ~0x20;
  lengths[line] = longest.end - longest.start;
}
