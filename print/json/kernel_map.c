// Prints as JSON how the host must pass the arguments of a module's kernels.
#include "ir/api/jobs.h"
#include "ir/core/diagnostic.h"
#include "ir/passes/legalize/kernels/kernels.h"
#include "print/text/syntax.h"

#include <spvt/kernel_map.h>

typedef struct {
  Module *m;
  CharVec text;
} JsonWriter;

static void put(JsonWriter *w, const char *text) {
  APPEND(w->m, w->text, text, strlen(text));
}

// A byte that is no UTF-8 is written as the character with its number.
static void put_string(JsonWriter *w, const char *text) {
  const char *end = text + strlen(text);
  put(w, "\"");
  for (size_t length; *text; text += MAX(length, 1)) {
    length = strchr("\"\\", *text) ? 0 : printable_length(text, (size_t)(end - text));
    if (length)
      APPEND(w->m, w->text, text, length);
    else
      put(w, format_text(w->m, "\\u%04x", (unsigned char)*text));
  }
  put(w, "\"");
}

static const char *describe_place(Module *m, const KernelArgument *argument, uint32_t index) {
  switch (argument->kind) {
  case ARGUMENT_BUFFER:
    return format_text(m, "\"kind\": \"buffer\", \"set\": 0, \"binding\": %u", index);
  case ARGUMENT_PUSH_CONSTANT:
    return format_text(m, "\"kind\": \"push_constant\", \"offset\": %u, \"size\": %u",
                       argument->offset, argument->size);
  case ARGUMENT_LOCAL:
    return format_text(m, "\"kind\": \"local\", \"length_spec_id\": %u, \"element_size\": %u",
                       argument->spec_id, argument->size);
  default: return "\"kind\": \"unsupported\"";
  }
}

static void put_argument(JsonWriter *w, const KernelArgument *argument, uint32_t index) {
  Str name = value_at(w->m, argument->parameter)->name;
  put(w, index ? ",\n      {" : "\n      {");
  if (name.id) {
    put(w, "\"name\": ");
    put_string(w, str_text(w->m, name));
    put(w, ", ");
  }
  put(w, describe_place(w->m, argument, index));
  put(w, "}");
}

static void put_kernel(JsonWriter *w, const KernelPlan *plan) {
  const Node *size = plan->required_size;
  put(w, "\n  {\n    \"name\": ");
  put_string(w, kernel_name(plan));
  put(w, size ? format_text(w->m, ",\n    \"workgroup_size\": [%u, %u, %u]", node_literal(size, 1),
                            node_literal(size, 2), node_literal(size, 3))
              : ",\n    \"workgroup_size_spec_ids\": [0, 1, 2]");
  put(w, ",\n    \"arguments\": [");
  for (uint32_t i = 0; i < plan->count; i++) put_argument(w, &plan->at[i], i);
  put(w, "\n    ]\n  }");
}

typedef struct {
  const char **text;
  size_t *size;
} KernelMapRequest;

static void print_job(Module *m, void *context) {
  const KernelMapRequest *request = context;
  if (!request->text || !request->size)
    fail_misuse(m, "spvt_print_kernel_map: a result pointer is null");
  JsonWriter w = {.m = m};
  KernelPlans plans = plan_kernels(m);
  put(&w, "{\"kernels\": [");
  for (uint32_t i = 0; i < plans.count; i++) {
    if (i) put(&w, ",");
    put_kernel(&w, &plans.at[i]);
  }
  put(&w, "\n]}\n");
  PUSH(m, w.text, '\0');
  module_set_output(m, w.text.at);
  *request->text = w.text.at;
  *request->size = w.text.count - 1;
}

spvt_status spvt_print_kernel_map(spvt_module *module, const char **text, size_t *size) {
  return module_read(module, print_job, &(KernelMapRequest){text, size});
}
