#include "ir/core/lifetime.h"

#include "ir/core/attrs.h"
#include "ir/core/diagnostic.h"
#include "ir/core/edit.h"

#include <stdlib.h>

enum { DEFAULT_SPIRV_VERSION = 0x00010300 };

Module *module_allocate(void) {
  Module *m = calloc(1, sizeof *m);
  if (!m) return NULL;
  heap_init(&m->heap);
  m->blob_index.lasting = m->global_index.lasting = true;
  m->version = DEFAULT_SPIRV_VERSION;
  m->input.name = "";
  return m;
}

void module_begin(Module *m) {
  // Handle 0 is none, and has a blank record.
  pages_add(m, &m->values, sizeof(ValueData));
  pages_add(m, &m->nodes, sizeof(Node));
  pages_add(m, &m->regions, sizeof(Region));
  pages_add(m, &m->blobs, sizeof(Blob));
  m->header = region_create(m, REGION_MODULE);
  m->globals = region_create(m, REGION_MODULE);
  m->functions = region_create(m, REGION_MODULE);
}

void module_free(Module *m) {
  heap_free_all(&m->heap);
  free(m);
}

static spvt_status attempt(Module *m, Job *job, void *context) {
  jmp_buf on_failure;
  m->heap.on_failure = &on_failure;
  switch (setjmp(on_failure)) {
  case 0: job(m, context); return SPVT_OK;
  case HEAP_EXHAUSTED: // both of these come back here
    if (m->heap.passed_limit) fail(m, "%s", m->heap.passed_limit);
    fail_no_memory(m);
  default: return m->failure;
  }
}

spvt_status module_guard(Module *m, Job *job, void *context) {
  if (m->is_broken) return m->failure;
  jmp_buf *outer = m->heap.on_failure;
  spvt_status status = attempt(m, job, context);
  m->heap.on_failure = outer;
  if (!outer) {
    heap_free_temporary(&m->heap);
    m->analyses = NULL;
    m->input.text = NULL;
  }
  return status;
}

void module_set_name(Module *m, const char *name) {
  if (name) m->input.name = str_text(m, str_intern(m, name, strlen(name)));
}

void module_begin_input(Module *m, const char *name, bool is_text) {
  if (m->nodes.count > 1) fail_misuse(m, "input can only be read into an empty module");
  module_set_name(m, name);
  m->input.is_text = is_text;
}

void module_set_output(Module *m, void *storage) {
  temp_free(m->output);
  temp_keep(m, storage);
  m->output = storage;
}
