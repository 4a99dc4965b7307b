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

spvt_status module_break(Module *m, spvt_status status) {
  if (status == SPVT_OK) return status;
  m->is_broken = true;
  return m->failure = status;
}

void guard_enter(Module *m, Guard *guard) {
  guard->outer = m->heap.on_failure;
  m->heap.on_failure = &guard->on_failure;
}

// An allocation that fails knows nothing of diagnostics, and jumps with no status. Reporting it
// here jumps to the guard a second time.
void guard_catch(Module *m) {
  if (m->failure != SPVT_OK) return;
  if (m->heap.passed_limit) fail(m, "%s", m->heap.passed_limit);
  fail_no_memory(m);
}

spvt_status guard_leave(Module *m, const Guard *guard) {
  m->heap.on_failure = guard->outer;
  if (!guard->outer && !m->heap.holds_temporary) {
    heap_free_temporary(&m->heap);
    m->analyses = NULL;
    m->input.text = NULL;
  }
  spvt_status status = m->failure;
  if (!m->is_broken) m->failure = SPVT_OK;
  return status;
}

spvt_status module_guard(Module *m, Job *job, void *context) {
  if (m->is_broken) return m->failure;
  Guard guard;
  guard_enter(m, &guard);
  if (setjmp(guard.on_failure))
    guard_catch(m);
  else
    job(m, context);
  return guard_leave(m, &guard);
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
