#include "lift/writer.h"

#include "ir/core/operands.h"
#include "ir/core/types.h"

void fail_too_long(const Writer *w, uint32_t opcode, size_t size) {
  fail(w->m, "an Op%s would have %zu words, but SPIR-V's limit is %d",
       spv_instruction(opcode)->name, size, MAX_INSTRUCTION_WORDS);
}

uint32_t writer_first_mention(Writer *w, Value value) {
  Value source = writer_resolve(w, value);
  if (!SAME(source, value)) return writer_id(w, source);
  const Node *def = def_of(w->m, value);
  if (def->flags & NODE_INTERNED) write_global(w, def);
  return writer_own_id(w, value);
}

// Mentioning a value may write declarations, so it must not happen in the middle of one.
static void mention(Writer *w, Values values) {
  FOR_EACH (const Value, value, values) writer_id(w, *value);
}

static void interleave_operands(Writer *w, uint32_t *out, Inst inst) {
  OperandReader reader;
  operands_begin(&reader, w->m, inst);
  for (Operand operand; operands_next(&reader, &operand);) {
    if (operand.kind->form == SPV_OPERAND_ID) *out++ = writer_id(w, operand.value);
    FOR_EACH (const uint32_t, word, operand.words) *out++ = *word;
  }
  if (reader.is_malformed)
    fail(w->m, "the operands do not fit Op%s", spv_instruction(inst.opcode)->name);
}

// Most instructions need no walk through the grammar: all their ids come first.
static inline void put_operands(Writer *w, uint32_t *out, Inst inst) {
  if (inst.opcode == SpvOpExtInst && inst.literals.count == 1) {
    *out++ = writer_id(w, inst.args.at[0]);
    *out++ = inst.literals.at[0];
    inst = (Inst){.args = values_from(inst.args, 1)};
  } else if (inst.literals.count && inst.args.count &&
             (inst.args.count != spv_instruction(inst.opcode)->leading_ids ||
              spv_opcode_is(inst.opcode, OP_ANNOTATION))) {
    interleave_operands(w, out, inst);
    return;
  }
  FOR_EACH (const Value, arg, inst.args) *out++ = writer_id(w, *arg);
  FOR_EACH (const uint32_t, word, inst.literals) *out++ = *word;
}

// `prefix` is what stands before the operands: an annotation's target, or a marker's type and
// result.
static void write_with_prefix(Writer *w, Section *section, Words prefix, Inst inst) {
  if (section != &w->code) mention(w, inst.args);
  size_t size = 1 + (size_t)prefix.count + inst.args.count + inst.literals.count;
  uint32_t *out = section_add(w, section, inst.opcode, size);
  for (uint32_t i = 0; i < prefix.count; i++) *out++ = prefix.at[i];
  put_operands(w, out, inst);
}

void write_annotations(Writer *w, Value value) {
  const ValueData *data = value_at(w->m, value);
  if (!data->name.id && !data->attrs.id) return;
  Words target = WORDS(writer_id(w, value));
  if (data->name.id)
    write_with_prefix(w, &w->names, target,
                      (Inst){SpvOpName, NO_VALUES, str_words(w->m, data->name)});
  FOR_ATTRS (w->m, attr, data->attrs) {
    if (attr.opcode == SpvOpTypeForwardPointer) continue;
    bool is_name = attr.opcode == SpvOpName || attr.opcode == SpvOpMemberName;
    write_with_prefix(w, is_name ? &w->names : &w->decorations, target, attr);
  }
}

void write_inst(Writer *w, Section *section, Inst inst, Value result) {
  const ValueData *data = value_at(w->m, result);
  uint32_t type_id = data->type.id ? writer_id(w, data->type) : 0;
  uint32_t result_id = result.id ? writer_own_id(w, result) : 0;
  if (section != &w->code) mention(w, inst.args);
  size_t size =
      (size_t)1 + (type_id != 0) + (result_id != 0) + inst.args.count + inst.literals.count;
  uint32_t *out = section_add(w, section, inst.opcode, size);
  if (type_id) *out++ = type_id;
  if (result_id) *out++ = result_id;
  put_operands(w, out, inst);
  if (data->name.id || data->attrs.id) write_annotations(w, result);
}

// Whether a node's operands are in SPIR-V's order as they are stored: the ids, then the literals.
static bool has_ids_first(const Node *node) {
  return !node->literal_count || node->arg_count == spv_instruction(node->opcode)->leading_ids ||
         !node->arg_count;
}

// Nearly all of a module passes here, so this is write_inst() cut down to the usual case.
static void write_plain_code(Writer *w, const Node *node) {
  const ValueData *data = value_at(w->m, node->result);
  uint32_t has_type = data->type.id != 0;
  uint32_t has_result = node->result.id != 0;
  uint32_t count = node->arg_count + node->literal_count;
  uint32_t *out = section_add(w, &w->code, node->opcode, (size_t)1 + has_type + has_result + count);
  if (has_type) *out++ = writer_id(w, data->type);
  if (has_result) *out++ = writer_own_id(w, node->result);
  const Value *operands = node->args;
  for (uint32_t i = 0, ids = node->arg_count; i < count; i++)
    out[i] = i < ids ? writer_id(w, operands[i]) : operands[i].id;
  if (data->name.id | data->attrs.id) write_annotations(w, node->result);
}

void write_node(Writer *w, Section *section, const Node *node) {
  write_place(w, section, node->place);
  if (section == &w->code && has_ids_first(node))
    write_plain_code(w, node);
  else
    write_inst(w, section, node_inst(node), node->result);
}

static void write_debug_marker(Writer *w, Section *section, Inst marker) {
  uint32_t type = writer_id(w, type_void(w->m));
  write_with_prefix(w, section, WORDS(type, writer_new_id(w)), marker);
}

void write_place_change(Writer *w, Section *section, Attrs place) {
  Place before = place_split(w->m, section->place);
  Place after = place_split(w->m, place);
  section->place = place;
  for (int part = 0; part < PLACE_PARTS; part++) {
    Inst old = before.parts[part];
    Inst new = after.parts[part];
    if (inst_equal(old, new)) continue;
    if (part == PLACE_LINE)
      write_with_prefix(w, section, NO_WORDS, new.opcode ? new : (Inst){.opcode = SpvOpNoLine});
    else if (new.opcode)
      write_debug_marker(w, section, new);
    else
      write_debug_marker(w, section,
                         (Inst){SpvOpExtInst,
                                {old.args.at, 1},
                                WORDS(part == PLACE_SCOPE ? DEBUG_NO_SCOPE : DEBUG_NO_LINE)});
  }
}
