// The public queries for decorations and member names.
#include "ir/api/handles.h"
#include "ir/core/attrs.h"
#include "ir/core/operands.h"

#define VALUE(handle) find_value(module, handle, __func__)

static bool decorates_member(Inst attr) {
  return attr.opcode == SpvOpMemberDecorate || attr.opcode == OP_MEMBER_DECORATE_ID ||
         attr.opcode == SpvOpMemberDecorateString;
}

// A list that is still being added to may move, so a string in it needs a place of its own.
static const char *lasting_text(Module *m, const uint32_t *words, const char *caller) {
  const char *text = (const char *)words;
  const char *volatile kept = "";
  GUARD_CALL (m, caller, ONLY_ASKS) kept = str_text(m, str_intern(m, text, strlen(text)));
  return kept;
}

// ---- Looking one up ----

// `key` is how the literals start: the decoration, behind the member if it is for one.
static bool find_decoration(const Module *m, Attrs attrs, Words key, uint32_t *literal) {
  if (!attrs.id) return false;
  FOR_ATTRS (m, attr, attrs) {
    if (!(key.count == 1 ? attr_decorates_value(attr) : decorates_member(attr)) ||
        !words_equal(key, (Words){attr.literals.at, key.count}))
      continue;
    if (literal) *literal = attr.literals.count > key.count ? attr.literals.at[key.count] : 0;
    return true;
  }
  return false;
}

bool spvt_value_decoration(spvt_module *module, spvt_value value, uint32_t decoration,
                           uint32_t *literal) {
  return find_decoration(module, VALUE(value)->attrs, WORDS(decoration), literal);
}

bool spvt_member_decoration(spvt_module *module, spvt_value type, uint32_t member,
                            uint32_t decoration, uint32_t *literal) {
  return find_decoration(module, VALUE(type)->attrs, WORDS(member, decoration), literal);
}

const char *spvt_member_name(spvt_module *module, spvt_value type, uint32_t member) {
  Attrs attrs = VALUE(type)->attrs;
  if (!attrs.id) return "";
  FOR_ATTRS (module, attr, attrs) {
    if (attr.opcode == SpvOpMemberName && attr.literals.at[0] == member)
      return lasting_text(module, attr.literals.at + 1, __func__);
  }
  return "";
}

// ---- Listing them ----

// Where each decoration starts in the list that was last asked about. A struct can have thousands.
typedef struct DecorationIndex {
  Attrs attrs;
  uint64_t edits; // tells the stages of a draft apart
  WordVec starts;
} DecorationIndex;

static const DecorationIndex *index_decorations(Module *m, Value value) {
  if (!m->editor->decorations) m->editor->decorations = LASTING(m, DecorationIndex);
  DecorationIndex *index = m->editor->decorations;
  Attrs attrs = value_at(m, value)->attrs;
  Words list = attrs_words(m, attrs);
  bool is_draft = attrs.id && SAME(attrs, m->editor->draft);
  if (SAME(index->attrs, attrs) && (!is_draft || index->edits == m->editor->edits)) return index;
  index->attrs = attrs;
  index->edits = m->editor->edits;
  index->starts.count = 0;
  FOR_ATTRS (m, attr, attrs) {
    if (attr_decorates_value(attr) || decorates_member(attr))
      PUSH(m, index->starts, (uint32_t)((const uint32_t *)attr.args.at - ATTR_HEAD - list.at));
  }
  temp_keep(m, index->starts.at);
  return index;
}

size_t spvt_decoration_count(spvt_module *module, spvt_value value) {
  volatile size_t count = 0;
  QUESTION(module) {
    if (value.id) count = index_decorations(module, need_value(module, value))->starts.count;
  }
  return count;
}

// Its opcode is 0 if there is no such decoration.
static Inst decoration_at(Module *m, Value value, size_t index, const char *caller) {
  volatile uint32_t start = UINT32_MAX;
  GUARD_CALL (m, caller, ONLY_ASKS) {
    WordVec starts = value.id ? index_decorations(m, need_value(m, value))->starts : (WordVec){0};
    if (index < starts.count) start = starts.at[index];
  }
  if (start == UINT32_MAX) return (Inst){0};
  return attr_at(attrs_words(m, value_at(m, value)->attrs), start);
}

#define DECORATION decoration_at(module, value, index, __func__)

uint32_t spvt_decoration_kind(spvt_module *module, spvt_value value, size_t index) {
  Inst attr = DECORATION;
  return attr.opcode ? attr.literals.at[decorates_member(attr)] : 0;
}

bool spvt_decoration_member(spvt_module *module, spvt_value value, size_t index, uint32_t *member) {
  Inst attr = DECORATION;
  if (decorates_member(attr) && member) *member = attr.literals.at[0];
  return decorates_member(attr);
}

spvt_value spvt_decoration_arg(spvt_module *module, spvt_value value, size_t index, size_t which) {
  Values args = DECORATION.args;
  return which < args.count ? value_resolve(module, args.at[which]) : NO_VALUE;
}

// Counts the parameters that are strings, or else the words of the others, and finds one of them.
static size_t find_parameter(const Module *m, Inst attr, bool strings, size_t which,
                             const uint32_t **found) {
  if (!attr.opcode) return 0;
  const uint32_t *first = attr.literals.at + decorates_member(attr) + 1;
  size_t count = 0;
  OperandReader reader;
  operands_begin(&reader, m, attr);
  for (Operand operand; operands_next(&reader, &operand);) {
    SpvForm form = operand.kind->form;
    if (form == SPV_OPERAND_ID || operand.words.at < first) continue;
    if ((form == SPV_OPERAND_STRING) == strings && count++ == which) *found = operand.words.at;
  }
  return count;
}

const char *spvt_decoration_string(spvt_module *module, spvt_value value, size_t index,
                                   size_t which) {
  const uint32_t *words = NULL;
  find_parameter(module, DECORATION, true, which, &words);
  return words ? lasting_text(module, words, __func__) : NULL;
}

size_t spvt_decoration_literal_count(spvt_module *module, spvt_value value, size_t index) {
  const uint32_t *unused = NULL;
  return find_parameter(module, DECORATION, false, 0, &unused);
}

uint32_t spvt_decoration_literal(spvt_module *module, spvt_value value, size_t index,
                                 size_t which) {
  const uint32_t *word = NULL;
  find_parameter(module, DECORATION, false, which, &word);
  return word ? *word : 0;
}
