// Formats what OpenCL's printf and DebugPrintf write.
#include "ir/eval/ops/handlers.h"

#include <spirv/unified1/OpenCL.std.h>

enum { MAX_STRING_BYTES = 1 << 16, MAX_FIELD_DIGITS = 3, MAX_FLAGS = 5 };

bool is_debug_printf(const Module *m, const Node *node) {
  return spv_is_ext_inst(node->opcode) &&
         !strcmp(node_string(def_of(m, node->args[0])), "NonSemantic.DebugPrintf");
}

bool step_is_printf(const Module *m, const Step *step) {
  return step_number_in(step, SPV_SET_OPENCL) == OpenCLstd_Printf || is_debug_printf(m, step->node);
}

const char *operand_string(Machine *vm, uint32_t index) {
  if (step_operand(vm, index).format->kind != KIND_POINTER) {
    const Node *def = def_of(vm->m, vm->step->args.at[index]);
    require_types(vm, def->opcode == SpvOpString);
    return node_string(def);
  }
  Cell pointer = step_scalar(vm, index, KIND_POINTER), byte = cell_of(1);
  CharVec text = {0};
  while (byte.bits && text.count < MAX_STRING_BYTES) {
    machine_spend(vm, 1);
    memory_load(vm, pointer_plus(pointer, text.count), (Cells){&byte, format_of_bytes(1)});
    PUSH(vm->m, text, (char)machine_decide(vm, byte, "a string with"));
  }
  char *kept = memcpy(machine_allocate(vm, text.count + 1, 1), text.at, text.count);
  VEC_FREE(text);
  return kept;
}

// One conversion, as in %-8.2v4hlf.
typedef struct {
  const char *field; // the flags, the width and the precision
  int field_length;
  char letter;
} Conversion;

static const char *skip_some(const char *text, const char *characters, size_t most) {
  return text + MIN(strspn(text, characters), most);
}

// The operand's type says how many lanes it has and how wide they are, so that part is passed over.
static const char *read_conversion(const char *text, Conversion *conversion) {
  static const char digits[] = "0123456789";
  conversion->field = text;
  text = skip_some(skip_some(text, "-+ #0", MAX_FLAGS), digits, MAX_FIELD_DIGITS);
  if (*text == '.') text = skip_some(text + 1, digits, MAX_FIELD_DIGITS);
  conversion->field_length = (int)(text - conversion->field);
  if (*text == 'v') text = skip_some(text + 1, digits, MAX_FIELD_DIGITS);
  text = skip_some(text, "hl", 2);
  conversion->letter = *text;
  return text + (*text != '\0');
}

void add_escaped(Module *m, CharVec *text, const char *bytes, size_t size) {
  for (const unsigned char *c = (const unsigned char *)bytes; size; size--, c++) {
    bool is_c1 = c[0] == 0xC2 && size > 1 && c[1] >= 0x80 && c[1] < 0xA0;
    if (is_c1 || *c == 0x7F || (*c < ' ' && *c != '\n' && *c != '\t')) {
      c += is_c1;
      size -= is_c1;
      APPEND(m, *text, ((char[]){'\\', 'x', hex_digit(*c >> 4), hex_digit(*c & 15)}), 4);
    } else {
      PUSH(m, *text, (char)*c);
    }
  }
}

// C's own printf does the work, with a format that is put together from checked parts.
static void add_field(Module *m, CharVec *text, Conversion conversion, const char *ending, ...) {
  char *format = format_text(m, "%%%.*s%s", conversion.field_length, conversion.field, ending);
  va_list args;
  va_start(args, ending);
  char *field = format_list(m, format, args);
  va_end(args);
  char *comma = conversion.letter == 's' || conversion.letter == 'c' ? NULL : strchr(field, ',');
  if (comma) *comma = '.'; // the host's locale has no say
  add_escaped(m, text, field, strlen(field));
  temp_free(format);
  temp_free(field);
}

static void add_scalar(Module *m, CharVec *text, Conversion conversion, Cells scalar) {
  uint64_t bits = scalar.at->bits;
  uint32_t width = scalar.format->width;
  char letter = conversion.letter;
  if (scalar.at->undefined || !strchr("diuoxXcfFeEgGaA", letter))
    cells_print(m, text, scalar, 1);
  else if (letter == 'd' || letter == 'i')
    add_field(m, text, conversion, "lld", (long long)(width > 1 ? sign_extend(bits, width) : bits));
  else if (strchr("uoxX", letter))
    add_field(m, text, conversion, (char[]){'l', 'l', letter, 0}, (unsigned long long)bits);
  else if (letter == 'c')
    add_field(m, text, conversion, "c", (int)(uint8_t)bits);
  else
    add_field(m, text, conversion, (char[]){letter, 0}, cell_number(*scalar.at, width));
}

static void add_operand(Machine *vm, CharVec *text, Conversion conversion, uint32_t index) {
  Cells operand = step_operand(vm, index);
  if (conversion.letter == 's') {
    add_field(vm->m, text, conversion, "s", operand_string(vm, index));
    return;
  }
  const char *separator = vm->step->set == SPV_SET_OPENCL ? "," : ", ";
  for (uint32_t i = 0; i < operand.format->cells; i++) {
    if (i) APPEND(vm->m, *text, separator, strlen(separator));
    add_scalar(vm->m, text, conversion, (Cells){&operand.at[i], format_of_cell(operand.format, i)});
  }
}

void format_printf(Machine *vm, CharVec *text) {
  uint32_t next = 1;
  for (const char *format = operand_string(vm, 0); *format;) {
    size_t plain = strcspn(format, "%");
    add_escaped(vm->m, text, format, plain);
    if (!format[plain]) break;
    Conversion conversion;
    format = read_conversion(format + plain + 1, &conversion);
    if (conversion.letter == '%')
      PUSH(vm->m, *text, '%');
    else if (conversion.letter && next < vm->step->args.count)
      add_operand(vm, text, conversion, next++);
    else
      halt(vm, HALT_UNDEFINED, "the format of a printf does not fit its operands");
  }
  machine_spend(vm, text->count);
}
