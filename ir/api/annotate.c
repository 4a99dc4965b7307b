// The public functions for names, decorations and diagnostics.
#include "ir/api/accept.h"
#include "ir/api/handles.h"
#include "ir/core/attrs.h"
#include "ir/core/globals.h"

// A shared value may stand for others that the user never meant. There is only one u32, though.
static ValueData *need_own_value(Module *m, const Call *call) {
  Node *def = def_of(m, need_value(m, call, call->value));
  if ((def->flags & NODE_INTERNED) && !spv_opcode_is(def->opcode, OP_DECLARED_ONCE))
    fail_call(m, call, "%s is shared: spvt_declare() makes one that takes names and decorations",
              describe_value(m, call->value));
  if (def->self.id) def->flags &= (uint8_t)~NODE_INTERNED;
  return value_at(m, call->value);
}

static uint32_t set_name(Module *m, const Call *call) {
  Str name = call->text ? str_intern(m, call->text, strlen(call->text)) : (Str){0};
  need_own_value(m, call)->name = name;
  return 0;
}

void spvt_set_name(spvt_module *module, spvt_value value, const char *name) {
  EDIT(module, set_name, .value = value, .text = name);
}

void finish_annotating(Module *m) {
  Editor *editor = m->editor;
  ValueData *data = value_at(m, editor->annotated);
  if (editor->annotated.id && SAME(data->attrs, editor->draft))
    data->attrs = attrs_intern(m, &editor->draft_words);
  editor->annotated = NO_VALUE;
}

// Interning the list after each member of a large struct would take quadratic memory. So the list
// of the value that was annotated last grows in place.
static void append_attr(Module *m, Value value, Inst attr) {
  Editor *editor = m->editor;
  ValueData *data = value_at(m, value);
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
  data->attrs = editor->draft;
}

static void add_attr(Module *m, const Call *call, Inst attr) {
  ValueData *data = need_own_value(m, call);
  if (!spv_opcode_is(attr.opcode, OP_ANNOTATION))
    fail_call(m, call, "opcode %u is no annotation", attr.opcode);
  need_fit(m, call, attr);
  FOR_EACH (const Value, arg, attr.args) {
    if (!value_is_global(m, *arg))
      fail_call(m, call, "%s is inside a function", describe_value(m, *arg));
  }
  const char *text = (const char *)attr.literals.at;
  if (attr.opcode == SpvOpName && !data->name.id)
    data->name = str_intern(m, text, strlen(text));
  else
    append_attr(m, call->value, attr);
}

static uint32_t annotate(Module *m, const Call *call) {
  add_attr(m, call, (Inst){call->opcode, need_args(m, call, NO_VALUE), need_literals(m, call)});
  return 0;
}

void spvt_annotate(spvt_module *module, spvt_value target, uint32_t opcode, const spvt_value *args,
                   size_t arg_count, const uint32_t *literals, size_t literal_count) {
  EDIT(module, annotate, INST_FIELDS, .value = target);
}

// The literals are `head`, the call's text if it has one, and the call's literals.
static void add_joined_attr(Module *m, const Call *call, uint32_t opcode, Words head) {
  Words tail = need_literals(m, call);
  WordVec literals = {0};
  APPEND(m, literals, head.at, head.count);
  if (call->text) words_add_string(m, &literals, call->text, strlen(call->text));
  APPEND(m, literals, tail.at, tail.count);
  add_attr(m, call, (Inst){opcode, NO_VALUES, WORDS_OF(literals)});
  VEC_FREE(literals);
}

static uint32_t need_member(Module *m, const Call *call) {
  const Node *type = def_of(m, need_value(m, call, call->value));
  if (type->opcode != SpvOpTypeStruct || call->wide_number >= type->arg_count)
    fail_call(m, call, "%s is no struct with a member %u", describe_value(m, call->value),
              (uint32_t)call->wide_number);
  return (uint32_t)call->wide_number;
}

static bool names_member(Inst attr, uint32_t member) {
  return attr.opcode == SpvOpMemberName && attr.literals.at[0] == member;
}

static void remove_member_name(Module *m, ValueData *type, uint32_t member) {
  bool has_name = false;
  FOR_ATTRS (m, attr, type->attrs) has_name |= names_member(attr, member);
  if (!has_name) return;
  WordVec others = {0};
  FOR_ATTRS (m, attr, type->attrs) {
    if (!names_member(attr, member)) attrs_add(m, &others, attr);
  }
  type->attrs = attrs_intern(m, &others);
  VEC_FREE(others);
}

static uint32_t set_member_name(Module *m, const Call *call) {
  uint32_t member = need_member(m, call);
  remove_member_name(m, value_at(m, call->value), member);
  if (call->text) add_joined_attr(m, call, SpvOpMemberName, WORDS(member));
  return 0;
}

void spvt_set_member_name(spvt_module *module, spvt_value type, uint32_t member, const char *name) {
  EDIT(module, set_member_name, .value = type, .wide_number = member, .text = name);
}

static uint32_t decorate(Module *m, const Call *call) {
  add_joined_attr(m, call, SpvOpDecorate, WORDS(call->number));
  return 0;
}

void spvt_decorate(spvt_module *module, spvt_value value, uint32_t decoration,
                   const uint32_t *literals, size_t count) {
  EDIT(module, decorate, .value = value, .number = decoration, .literals = literals,
       .literal_count = count);
}

static uint32_t decorate_member(Module *m, const Call *call) {
  add_joined_attr(m, call, SpvOpMemberDecorate, WORDS(need_member(m, call), call->number));
  return 0;
}

void spvt_decorate_member(spvt_module *module, spvt_value type, uint32_t member,
                          uint32_t decoration, const uint32_t *literals, size_t count) {
  EDIT(module, decorate_member, .value = type, .wide_number = member, .number = decoration,
       .literals = literals, .literal_count = count);
}

static uint32_t undecorate(Module *m, const Call *call) {
  value_undecorate(m, need_value(m, call, call->value), call->number);
  return 0;
}

void spvt_undecorate(spvt_module *module, spvt_value value, uint32_t decoration) {
  EDIT(module, undecorate, .value = value, .number = decoration);
}

static uint32_t set_linkage(Module *m, const Call *call) {
  const Node *def = def_of(m, need_value(m, call, call->value));
  if (!node_is_global(def) || (def->kind != NODE_FUNCTION && !spv_is_variable(def->opcode)))
    fail_call(m, call, "%s is no function or global variable", describe_value(m, call->value));
  need_text(m, call);
  value_undecorate(m, call->value, SpvDecorationLinkageAttributes);
  add_joined_attr(m, call, SpvOpDecorate, WORDS(SpvDecorationLinkageAttributes));
  return 0;
}

void spvt_set_linkage(spvt_module *module, spvt_value value, const char *symbol,
                      uint32_t linkage_type) {
  EDIT(module, set_linkage, .value = value, .text = symbol, .literals = &linkage_type,
       .literal_count = 1);
  spvt_add_capability(module, SpvCapabilityLinkage);
}

static uint32_t add_diagnostic(Module *m, const Call *call) {
  Spot spot = call->node.id ? node_spot(need_node(m, call, call->node)) : (Spot){0};
  if (call->flag) fail_at(m, spot, "%s", need_text(m, call));
  report(m, SPVT_WARNING, spot, "%s", need_text(m, call));
  return 0;
}

void spvt_diagnose(spvt_module *module, spvt_severity severity, spvt_node node,
                   const char *message) {
  EDIT(module, add_diagnostic, .keeps_code = true, .flag = severity != SPVT_WARNING, .node = node,
       .text = message);
}
