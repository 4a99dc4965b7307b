// A module's life, and the guard around every public call on it.
#include "ir/api/accept.h"
#include "ir/attrs.h"
#include "ir/diagnostic.h"
#include "ir/edit.h"

#include <stdlib.h>

enum { DEFAULT_SPIRV_VERSION = 0x00010300 };

const char *spvt_version(void) {
  return SPVT_VERSION;
}

const char *spvt_grammar_version(void) {
  return spv_grammar_version;
}

static void reserve_null_handles(Module *m, void *unused) {
  (void)unused;
  pages_add(m, &m->values, sizeof(ValueData));
  pages_add(m, &m->nodes, sizeof(Node));
  pages_add(m, &m->regions, sizeof(Region));
  pages_add(m, &m->blobs, sizeof(Blob));
  m->header = region_create(m, REGION_MODULE);
  m->globals = region_create(m, REGION_MODULE);
  m->functions = region_create(m, REGION_MODULE);
}

spvt_module *spvt_module_create(void) {
  Module *m = calloc(1, sizeof *m);
  if (!m) return NULL;
  heap_init(&m->lasting);
  heap_init(&m->temporary);
  m->arena.lasting = m->blob_index.lasting = m->global_index.lasting = true;
  m->version = DEFAULT_SPIRV_VERSION;
  m->input.name = "";
  if (module_change(m, reserve_null_handles, NULL) == SPVT_OK) return m;
  spvt_module_destroy(m);
  return NULL;
}

void spvt_module_destroy(spvt_module *module) {
  if (!module) return;
  heap_free_all(&module->temporary);
  heap_free_all(&module->lasting);
  free(module);
}

spvt_status spvt_module_status(const spvt_module *module) {
  if (!module) return SPVT_NO_MEMORY;
  return module->is_broken ? module->failure : SPVT_OK;
}

static spvt_status attempt(Module *m, Job *job, void *context) {
  jmp_buf on_failure;
  m->on_failure = &on_failure;
  if (setjmp(on_failure)) return m->failure;
  job(m, context);
  return SPVT_OK;
}

static spvt_status guard(Module *m, Job *job, void *context) {
  if (!m || m->is_broken) return spvt_module_status(m);
  jmp_buf *outer = m->on_failure;
  spvt_status status = attempt(m, job, context);
  m->on_failure = outer;
  if (!outer) {
    heap_free_all(&m->temporary);
    m->free_maps = NULL;
    m->facts = NULL;
    m->input.text = NULL;
  }
  return status;
}

static void accept_edits(Module *m, void *unused) {
  (void)unused;
  module_accept_edits(m);
}

spvt_status module_read(Module *m, Job *job, void *context) {
  spvt_status status = guard(m, accept_edits, NULL);
  if (m && status == SPVT_NO_MEMORY) m->is_broken = true; // a rule that is broken can be mended
  return status == SPVT_OK ? guard(m, job, context) : status;
}

spvt_status module_change(Module *m, Job *job, void *context) {
  spvt_status status = module_read(m, job, context);
  if (!m) return status;
  m->is_broken |= status != SPVT_OK;
  m->editor.knows_what_is_gone = false;
  return status;
}

spvt_status module_edit(Module *m, Job *job, void *context) {
  spvt_status status = guard(m, job, context);
  if (m) m->is_broken |= status != SPVT_OK;
  return status;
}

static void set_name(Module *m, void *context) {
  const char *name = *(const char **)context;
  if (name) m->input.name = str_text(m, str_intern(m, name, strlen(name)));
}

void spvt_module_set_name(spvt_module *module, const char *name) {
  module_edit(module, set_name, &name);
}

void module_begin_input(Module *m, const char *name, bool is_text) {
  if (m->nodes.count > 1) fail_misuse(m, "input can only be read into an empty module");
  set_name(m, &name);
  m->input.is_text = is_text;
}

void module_set_output(Module *m, void *storage) {
  temp_free(m->output);
  temp_keep(m, storage);
  m->output = storage;
}
