// Reads names and decorations. In SPIR-V they come before what they describe, so they wait in a
// list for each id.
//
// Decoration groups are flattened: each target gets the group's decorations as its own. A
// decoration that arrives through several groups counts once, since SPIR-V forbids repeating most
// of them.
#include "lower/read/reader.h"

enum { MAX_ATTR_WORDS = 1 << 26 }; // groups multiply; all else is bounded by the input

bool is_annotation_or_group(uint32_t opcode) {
  return spv_opcode_is(opcode, OP_ANNOTATION) || opcode == SpvOpDecorationGroup ||
         opcode == SpvOpGroupDecorate || opcode == SpvOpGroupMemberDecorate;
}

static uint32_t id_operand(const Reader *r, const RawInst *inst, uint32_t index) {
  if (index >= inst->operands.count) fail_at(r->m, raw_spot(inst), "an operand is missing: id");
  uint32_t id = inst->operands.at[index];
  if (!id || id >= r->binary.id_limit) fail_at(r->m, raw_spot(inst), "id %u is never defined", id);
  return id;
}

// For now `next` holds the target.
static void note(Reader *r, const RawInst *inst, uint32_t operand, uint32_t member) {
  PUSH(r->m, r->annotations, (Annotation){inst->offset, member, id_operand(r, inst, operand)});
}

static void note_group(Reader *r, const RawInst *inst) {
  uint32_t group = id_operand(r, inst, 0);
  if (r->ids[group] != ID_WITHOUT_USE)
    fail_at(r->m, raw_spot(inst), "id %u is not an earlier OpDecorationGroup", group);
  bool has_members = inst->opcode == SpvOpGroupMemberDecorate;
  if (has_members && inst->operands.count % 2 == 0)
    fail_at(r->m, raw_spot(inst), "an operand is missing: member");
  for (uint32_t i = 1; i < inst->operands.count; i += has_members ? 2 : 1)
    note(r, inst, i, has_members ? inst->operands.at[i + 1] : 0);
}

void read_annotations(Reader *r) {
  for (uint32_t offset = HEADER_WORDS; offset < r->binary.first_function;) {
    RawInst inst = binary_inst(&r->binary, offset);
    offset += inst.size;
    if (spv_opcode_is(inst.opcode, OP_ANNOTATION))
      note(r, &inst, 0, 0);
    else if (inst.opcode == SpvOpDecorationGroup)
      read_other_result(r, &inst, ID_WITHOUT_USE);
    else if (is_annotation_or_group(inst.opcode))
      note_group(r, &inst);
  }
  for (uint32_t i = r->annotations.count; i > 0; i--) {
    Annotation *annotation = &r->annotations.at[i - 1];
    uint32_t *first = &r->first_annotation[annotation->next];
    annotation->next = *first;
    *first = i;
  }
}

#define FOR_ANNOTATIONS(r, annotation, id)                                                         \
  for (const Annotation *annotation = annotation_at(r, (r)->first_annotation[id]); annotation;     \
       annotation = annotation_at(r, annotation->next))

static const Annotation *annotation_at(const Reader *r, uint32_t link) {
  return link ? &r->annotations.at[link - 1] : NULL;
}

static void add_attr(Reader *r, const RawInst *inst, Inst attr) {
  FOR_EACH (const Value, arg, attr.args) {
    if (type_of(r->m, *arg).id && !value_is_global(r->m, *arg))
      fail_at(r->m, raw_spot(inst), "a decoration cannot refer to a value inside a function");
  }
  attrs_add(r->m, &r->attr_list, attr);
}

static Inst as_member_decoration(Reader *r, const RawInst *inst, Inst attr, uint32_t member) {
  if (attr.opcode != SpvOpDecorate && attr.opcode != SpvOpDecorateString)
    fail_at(r->m, raw_spot(inst), "this decoration cannot be applied to a member through a group");
  WordVec *literals = &r->operands.literals;
  PUSH(r->m, *literals, 0);
  memmove(literals->at + 1, literals->at, (literals->count - 1) * sizeof(uint32_t));
  literals->at[0] = member;
  uint32_t opcode = attr.opcode == SpvOpDecorate ? SpvOpMemberDecorate : SpvOpMemberDecorateString;
  return (Inst){opcode, attr.args, WORDS_OF(*literals)};
}

static void add_group(Reader *r, const RawInst *use, uint32_t member) {
  FOR_ANNOTATIONS (r, annotation, use->operands.at[0]) {
    RawInst inst = binary_inst(&r->binary, annotation->offset);
    if ((r->attr_words += inst.size) > MAX_ATTR_WORDS)
      fail_at(r->m, raw_spot(use), "decoration groups expand to over %d words", MAX_ATTR_WORDS);
    if (inst.opcode == SpvOpName || !spv_opcode_is(inst.opcode, OP_ANNOTATION)) continue;
    Inst attr = read_inst(r, &inst);
    if (use->opcode == SpvOpGroupMemberDecorate)
      attr = as_member_decoration(r, &inst, attr, member);
    add_attr(r, &inst, attr);
  }
}

void apply_annotations(Reader *r, uint32_t id) {
  Module *m = r->m;
  ValueData *value = value_at(m, (Value){r->ids[id]});
  Words before = attrs_words(m, value->attrs); // two ids can stand for one type
  r->attr_list.count = 0;
  APPEND(m, r->attr_list, before.at, before.count);
  bool may_repeat = before.count != 0;
  FOR_ANNOTATIONS (r, annotation, id) {
    RawInst inst = binary_inst(&r->binary, annotation->offset);
    if (!spv_opcode_is(inst.opcode, OP_ANNOTATION)) {
      may_repeat = true;
      add_group(r, &inst, annotation->member);
      continue;
    }
    Inst attr = read_inst(r, &inst);
    const char *text = (const char *)attr.literals.at;
    if (inst.opcode == SpvOpName && !value->name.id)
      value->name = str_intern(m, text, strlen(text));
    else
      add_attr(r, &inst, attr);
  }
  value->attrs = attrs_intern(m, &r->attr_list);
  if (may_repeat) value->attrs = attrs_without_repeats(m, value->attrs);
}
