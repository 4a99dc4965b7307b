// The entry point around a Tiny program: declarations, decorations and straight code.
#include "compiler.h"

#include <spirv/unified1/spirv.h>

static const spvt_value none = {0};

static void decorate(spvt_module *m, spvt_value value, SpvDecoration decoration, uint32_t literal) {
  spvt_decorate(m, value, decoration, &literal, 1);
}

static spvt_value add_buffer(spvt_module *m, spvt_value u32) {
  // A type that takes decorations is declared, not shared.
  spvt_value words = spvt_declare(m, SpvOpTypeRuntimeArray, none, &u32, 1, NULL, 0);
  decorate(m, words, SpvDecorationArrayStride, sizeof(uint32_t));
  spvt_value block = spvt_type_struct(m, &words, 1);
  spvt_decorate(m, block, SpvDecorationBlock, NULL, 0);
  spvt_decorate_member(m, block, 0, SpvDecorationOffset, (uint32_t[]){0}, 1);

  spvt_value buffer = spvt_add_variable(m, SpvStorageClassStorageBuffer, block, none);
  spvt_set_name(m, buffer, "results");
  decorate(m, buffer, SpvDecorationDescriptorSet, 0);
  decorate(m, buffer, SpvDecorationBinding, 0);
  return buffer;
}

void add_kernel(spvt_module *m, spvt_value program) {
  spvt_value u32 = spvt_type_int(m, 32, false), buffer = add_buffer(m, u32);
  spvt_value ids = spvt_add_variable(m, SpvStorageClassInput, spvt_type_vector(m, u32, 3), none);
  decorate(m, ids, SpvDecorationBuiltIn, SpvBuiltInGlobalInvocationId);

  spvt_value kernel = spvt_add_function(m, spvt_type_function(m, spvt_type_void(m), NULL, 0));
  spvt_set_name(m, kernel, "kernel");
  spvt_cursor_at_end(m, spvt_function_body(m, kernel));
  spvt_value vector = spvt_build_load(m, ids);
  spvt_value id = spvt_build_op(m, SpvOpCompositeExtract, u32, &vector, 1, (uint32_t[]){0}, 1);
  const spvt_value path[] = {buffer, spvt_const_bits(m, u32, 0), id};
  spvt_value pointer = spvt_type_pointer(m, SpvStorageClassStorageBuffer, u32);
  spvt_value word = spvt_build_op(m, SpvOpAccessChain, pointer, path, 3, NULL, 0);
  spvt_build_store(m, word, spvt_build_call(m, program, &id, 1));
  spvt_build_return(m, none);

  // Linking and legalizing fill in the interface.
  spvt_add_entry_point(m, SpvExecutionModelGLCompute, kernel, "main", NULL, 0);
  spvt_add_execution_mode(m, kernel, SpvExecutionModeLocalSize, (uint32_t[]){1, 1, 1}, 3);
}
