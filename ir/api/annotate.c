// The public functions for names, decorations and diagnostics.
#include "ir/api/accept.h"
#include "ir/api/handles.h"
#include "ir/core/attrs.h"
#include "ir/core/edit.h"
#include "ir/core/types.h"

void spvt_set_name(spvt_module *m, spvt_value value, const char *name) {
  EDIT (m) {
    ValueData *data = need_own_value(m, value);
    data->name = name ? str_intern(m, name, strlen(name)) : (Str){0};
  }
}

void finish_annotating(Module *m) {
  Editor *editor = m->editor;
  if (editor->annotated.id && SAME(value_at(m, editor->annotated)->attrs, editor->draft))
    value_set_attrs(m, editor->annotated, attrs_intern(m, &editor->draft_words));
  editor->annotated = NO_VALUE;
}

// Interning the list after each member of a large struct would take quadratic memory. So the list
// of the value that was annotated last grows in place, as a draft. No analysis misses an addition:
// finish_annotating() runs before any is asked, and is an edit of its own.
static void append_attr(Module *m, Value value, Inst attr) {
  Editor *editor = m->editor;
  const ValueData *data = value_at(m, value);
  FOR_ATTRS (m, present, data->attrs) {
    if (inst_equal(present, attr)) return;
  }
  if (!editor->draft.id) editor->draft.id = pages_add(m, &m->blobs, sizeof(Blob));
  if (!SAME(data->attrs, editor->draft)) {
    finish_annotating(m);
    Words before = attrs_words(m, data->attrs);
    editor->draft_words.count = 0;
    APPEND(m, editor->draft_words, before.at, before.count);
  }
  attrs_add(m, &editor->draft_words, attr);
  temp_keep(m, editor->draft_words.at);
  *PAGES_AT(Blob, m->blobs, editor->draft.id) =
      (Blob){.at = editor->draft_words.at, .count = editor->draft_words.count};
  editor->annotated = value;
  value_set_attrs(m, value, editor->draft);
}

static void add_attr(Module *m, Value target, Inst attr) {
  ValueData *data = need_own_value(m, target);
  if (!spv_opcode_is(attr.opcode, OP_ANNOTATION))
    fail_call(m, "opcode %u is no annotation", attr.opcode);
  need_fit(m, attr);
  FOR_EACH (const Value, arg, attr.args) {
    if (!value_is_global(m, *arg)) fail_call(m, "%s is inside a function", describe_value(m, *arg));
  }
  const char *text = (const char *)attr.literals.at;
  if (attr.opcode == SpvOpName && !data->name.id)
    data->name = str_intern(m, text, strlen(text));
  else
    append_attr(m, target, attr);
}

void spvt_annotate(spvt_module *m, spvt_value target, uint32_t opcode, const spvt_value *args,
                   size_t arg_count, const uint32_t *literals, size_t literal_count) {
  EDIT (m) {
    Inst attr = need_arrays(m, opcode, args, arg_count, literals, literal_count);
    attr.args = need_operands(m, NO_VALUE, attr.args);
    add_attr(m, target, attr);
  }
}

// The attribute's literals are `head`, then `text` unless it is null, then `tail`.
static void add_joined_attr(Module *m, Value target, uint32_t opcode, Words head, const char *text,
                            Words tail) {
  WordVec literals = {0};
  APPEND(m, literals, head.at, head.count);
  if (text) words_add_string(m, &literals, text, strlen(text));
  APPEND(m, literals, tail.at, tail.count);
  add_attr(m, target, (Inst){opcode, NO_VALUES, WORDS_OF(literals)});
  VEC_FREE(literals);
}

static void need_member(Module *m, Value type, uint32_t member) {
  const Node *def = def_of(m, need_value(m, type));
  if (def->opcode != SpvOpTypeStruct || member >= def->arg_count)
    fail_call(m, "%s is no struct with a member %u", describe_value(m, type), member);
}

static bool names_member(Inst attr, uint32_t member) {
  return attr.opcode == SpvOpMemberName && attr.literals.at[0] == member;
}

static void remove_member_name(Module *m, Value type, uint32_t member) {
  Attrs attrs = value_at(m, type)->attrs;
  bool has_name = false;
  FOR_ATTRS (m, attr, attrs) has_name |= names_member(attr, member);
  if (!has_name) return;
  WordVec others = {0};
  FOR_ATTRS (m, attr, attrs) {
    if (!names_member(attr, member)) attrs_add(m, &others, attr);
  }
  value_set_attrs(m, type, attrs_intern(m, &others));
  VEC_FREE(others);
}

void spvt_set_member_name(spvt_module *m, spvt_value type, uint32_t member, const char *name) {
  EDIT (m) {
    need_member(m, type, member);
    remove_member_name(m, type, member);
    if (name) add_joined_attr(m, type, SpvOpMemberName, WORDS(member), name, NO_WORDS);
  }
}

void spvt_decorate(spvt_module *m, spvt_value value, uint32_t decoration, const uint32_t *literals,
                   size_t count) {
  EDIT (m) {
    Words parameters = need_words(m, literals, count);
    add_joined_attr(m, value, SpvOpDecorate, WORDS(decoration), NULL, parameters);
  }
}

void spvt_decorate_member(spvt_module *m, spvt_value type, uint32_t member, uint32_t decoration,
                          const uint32_t *literals, size_t count) {
  EDIT (m) {
    need_member(m, type, member);
    Words parameters = need_words(m, literals, count);
    add_joined_attr(m, type, SpvOpMemberDecorate, WORDS(member, decoration), NULL, parameters);
  }
}

void spvt_undecorate(spvt_module *m, spvt_value value, uint32_t decoration) {
  EDIT (m) value_undecorate(m, need_value(m, value), decoration);
}

void spvt_copy_annotations(spvt_module *m, spvt_value to, spvt_value from) {
  EDIT (m) {
    if (value_is_type(m, need_value(m, from)) != value_is_type(m, need_value(m, to)))
      fail_call(m, "one value is a type, and the other is not");
    need_own_value(m, to);
    finish_annotating(m);
    value_copy_annotations(m, to, from);
  }
}

void spvt_set_linkage(spvt_module *m, spvt_value value, const char *symbol, uint32_t linkage_type) {
  EDIT (m) {
    const Node *def = def_of(m, need_value(m, value));
    if (!node_is_global(def) || (def->kind != NODE_FUNCTION && !spv_is_variable(def->opcode)))
      fail_call(m, "%s is no function or global variable", describe_value(m, value));
    need_text(m, symbol);
    value_undecorate(m, value, SpvDecorationLinkageAttributes);
    add_joined_attr(m, value, SpvOpDecorate, WORDS(SpvDecorationLinkageAttributes), symbol,
                    WORDS(linkage_type));
  }
  spvt_add_capability(m, SpvCapabilityLinkage);
}

void spvt_diagnose(spvt_module *m, spvt_severity severity, spvt_node node, const char *message) {
  QUESTION(m) {
    Spot spot = node.id ? node_spot(need_node(m, node)) : (Spot){0};
    if (severity != SPVT_WARNING) fail_at(m, spot, "%s", need_text(m, message));
    report(m, SPVT_WARNING, spot, "%s", need_text(m, message));
  }
}
