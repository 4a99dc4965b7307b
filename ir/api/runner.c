// The public functions that run a module. A runner, and all that it holds, is allocated from its
// module's lasting memory.
#include "ir/api/runner.h"

#include "ir/api/jobs.h"
#include "ir/passes/legalize/kernels/kernels.h"

enum { DEFAULT_SUBGROUP_SIZE = 32 };

static void create_job(Module *m, void *result) {
  spvt_runner *runner = TEMP(m, spvt_runner, 1);
  temp_keep(m, runner);
  runner->m = m;
  runner->seeds.first = 1;
  runner->settings = (RunSettings){.groups = {1, 1, 1}, .subgroup_size = DEFAULT_SUBGROUP_SIZE};
  *(spvt_runner **)result = runner;
}

spvt_runner *spvt_runner_create(spvt_module *module) {
  spvt_runner *runner = NULL;
  if (module) module_guard(module, create_job, &runner);
  return runner;
}

static void forget_arguments(RunSettings *settings) {
  FOR_EACH (char *, argument, settings->arguments) temp_free(*argument);
  VEC_FREE(settings->arguments);
}

void spvt_runner_destroy(spvt_runner *runner) {
  if (!runner) return;
  forget_arguments(&runner->settings);
  VEC_FREE(runner->settings.buffers);
  temp_free(runner);
}

// ---- Settings ----

static void refuse_job(Module *m, void *message) {
  fail_misuse(m, "%s", *(const char **)message);
}

static spvt_status require(spvt_runner *runner, bool holds, const char *message) {
  if (!runner) return SPVT_NO_MEMORY;
  return holds ? SPVT_OK : module_guard(runner->m, refuse_job, &message);
}

spvt_status spvt_runner_set_groups(spvt_runner *runner, uint32_t x, uint32_t y, uint32_t z) {
  spvt_status status = require(runner, x && y && z, "a count of workgroups is 0");
  if (!status) memcpy(runner->settings.groups, (uint32_t[]){x, y, z}, 3 * sizeof x);
  return status;
}

spvt_status spvt_runner_set_local_size(spvt_runner *runner, uint32_t x, uint32_t y, uint32_t z) {
  spvt_status status = require(runner, x && y && z, "a side of the workgroup is 0");
  if (!status) memcpy(runner->settings.local_size, (uint32_t[]){x, y, z}, 3 * sizeof x);
  return status;
}

spvt_status spvt_runner_set_subgroup_size(spvt_runner *runner, uint32_t size) {
  spvt_status status = require(runner, size && size <= MAX_SUBGROUP_SIZE && !(size & (size - 1)),
                               "the size of a subgroup must be a power of two up to 128");
  if (!status) runner->settings.subgroup_size = size;
  return status;
}

spvt_status spvt_runner_set_step_limit(spvt_runner *runner, uint64_t steps) {
  if (!runner) return SPVT_NO_MEMORY;
  runner->settings.step_limit = MIN(steps, INT64_MAX);
  return SPVT_OK;
}

spvt_status spvt_runner_set_output(spvt_runner *runner, spvt_text_sink sink, void *context) {
  if (!runner) return SPVT_NO_MEMORY;
  runner->settings.output = (TextSink){sink, context};
  return SPVT_OK;
}

typedef struct {
  RunSettings *settings;
  BoundBuffer buffer;
} BindRequest;

static bool addresses_overlap(const BoundBuffer *a, const BoundBuffer *b) {
  return a->key.kind == RESOURCE_ADDRESS && b->key.kind == RESOURCE_ADDRESS &&
         (resource_address(a->key) - resource_address(b->key) < b->size ||
          resource_address(b->key) - resource_address(a->key) < a->size);
}

// Push constants are only read.
static bool bytes_overlap(const BoundBuffer *a, const BoundBuffer *b) {
  uintptr_t first = (uintptr_t)a->bytes, second = (uintptr_t)b->bytes;
  return a->key.kind != RESOURCE_STORAGE_CLASS && b->key.kind != RESOURCE_STORAGE_CLASS &&
         a->size && b->size && !buffers_are_one(a, b) &&
         (first - second < b->size || second - first < a->size);
}

static void bind_job(Module *m, void *context) {
  const BindRequest *request = context;
  BoundBuffer *earlier = NULL;
  FOR_EACH (BoundBuffer, buffer, request->settings->buffers) {
    if (!memcmp(&buffer->key, &request->buffer.key, sizeof buffer->key))
      earlier = buffer;
    else if (addresses_overlap(buffer, &request->buffer) || bytes_overlap(buffer, &request->buffer))
      fail_misuse(m, "%s overlaps %s", resource_name(m, request->buffer.key),
                  resource_name(m, buffer->key));
  }
  if (earlier)
    *earlier = request->buffer;
  else
    PUSH(m, request->settings->buffers, request->buffer);
  temp_keep(m, request->settings->buffers.at);
}

static spvt_status bind(spvt_runner *runner, BoundBuffer buffer) {
  spvt_status status = require(runner, buffer.bytes || !buffer.size, "a buffer's bytes are null");
  return status ? status
                : module_guard(runner->m, bind_job, &(BindRequest){&runner->settings, buffer});
}

spvt_status spvt_runner_bind(spvt_runner *runner, uint32_t set, uint32_t binding, uint32_t element,
                             void *bytes, size_t size) {
  return bind(runner, (BoundBuffer){{RESOURCE_DESCRIPTOR, {set, binding, element}}, bytes, size});
}

spvt_status spvt_runner_bind_address(spvt_runner *runner, uint64_t address, void *bytes,
                                     size_t size) {
  spvt_status status = require(runner, address && size <= -address, "a buffer includes address 0");
  return status ? status : bind(runner, (BoundBuffer){address_resource(address), bytes, size});
}

// A run never writes these bytes back.
spvt_status spvt_runner_push_constants(spvt_runner *runner, const void *bytes, size_t size) {
  ResourceKey key = {RESOURCE_STORAGE_CLASS, {SpvStorageClassPushConstant}};
  return bind(runner, (BoundBuffer){key, (uint8_t *)bytes, size});
}

typedef struct {
  spvt_runner *runner;
  const char *name; // or an argument's text
  const char **text;
  size_t *size;
} RunRequest;

static void add_argument_job(Module *m, void *context) {
  const RunRequest *request = context;
  RunSettings *settings = &request->runner->settings;
  char *copy = format_text(m, "%s", request->name);
  PUSH(m, settings->arguments, copy);
  temp_keep(m, settings->arguments.at);
  temp_keep(m, copy);
}

spvt_status spvt_runner_add_argument(spvt_runner *runner, const char *text) {
  if (!runner) return SPVT_NO_MEMORY;
  if (text)
    return module_guard(runner->m, add_argument_job, &(RunRequest){runner, text, NULL, NULL});
  forget_arguments(&runner->settings);
  return SPVT_OK;
}

// ---- Running ----

static Tracer *tracer_for(const spvt_runner *runner) {
  return runner->trace.write ? runner->make_tracer(runner->m, runner->trace) : NULL;
}

static void dispatch_job(Module *m, void *context) {
  const RunRequest *request = context;
  run_entry_point(m, &request->runner->settings, tracer_for(request->runner), request->name);
}

spvt_status spvt_runner_dispatch(spvt_runner *runner, const char *entry_point) {
  if (!runner) return SPVT_NO_MEMORY;
  return module_read(runner->m, dispatch_job, &(RunRequest){runner, entry_point, NULL, NULL});
}

static void hand_over(Module *m, CharVec *text, const RunRequest *request) {
  PUSH(m, *text, '\0');
  module_set_output(m, text->at);
  *request->text = text->at;
  *request->size = text->count - 1;
}

typedef struct {
  RunRequest run;
  FunctionFinder *find;
} CallRequest;

static void call_job(Module *m, void *context) {
  const CallRequest *request = context;
  const spvt_runner *runner = request->run.runner;
  CharVec text = {0};
  run_function(m, &runner->settings, tracer_for(runner), request->find(m, request->run.name),
               &text);
  hand_over(m, &text, &request->run);
}

spvt_status runner_call(spvt_runner *runner, FunctionFinder *find, const char *name,
                        const char **text, size_t *size) {
  spvt_status status = require(runner, name && text && size, "an argument of the call is null");
  return status
             ? status
             : module_read(runner->m, call_job, &(CallRequest){{runner, name, text, size}, find});
}

// ---- Comparing ----

spvt_status spvt_runner_set_seeds(spvt_runner *runner, uint64_t first, uint32_t count) {
  if (!runner) return SPVT_NO_MEMORY;
  runner->seeds.first = first;
  runner->seeds.count = count;
  return SPVT_OK;
}

spvt_status spvt_runner_set_tolerance(spvt_runner *runner, double tolerance) {
  spvt_status status =
      require(runner, tolerance >= 0 && tolerance < 1, "a tolerance must be from 0 to below 1");
  if (!status) runner->seeds.tolerance = tolerance;
  return status;
}

typedef struct {
  RunRequest run;
  Module *after;
  spvt_verdict *verdict;
  spvt_status status; // of the guards within the outermost
} CompareRequest;

static IdMap *find_push_offsets(Module *m) {
  IdMap *offsets = idmap_take(m);
  KernelPlans plans = plan_kernels(m);
  FOR_EACH (const KernelPlan, plan, plans) {
    FOR_EACH (const KernelArgument, argument, *plan) {
      if (argument->kind == ARGUMENT_PUSH_CONSTANT)
        idmap_set(offsets, argument->parameter.id, 1 + argument->offset);
    }
  }
  return offsets;
}

static void compare_job(Module *before, void *context) {
  const CompareRequest *request = context;
  const spvt_runner *runner = request->run.runner;
  CharVec text = {0};
  IdMap *offsets = is_kernel_made_shader(before, request->after) ? find_push_offsets(before) : NULL;
  *request->verdict = compare_behaviour(before, request->after, &runner->settings, runner->seeds,
                                        offsets, request->run.name, &text);
  hand_over(request->after, &text, &request->run);
}

// The work may fail in either module, and both must keep their temporary memory until it is over.
// So it runs within a guard of `before`, within one of `after`, within one of `before`. A failure
// of `after` jumps over the innermost guard, and the outermost then tidies up for it.
static void guard_before_again(Module *after, void *context) {
  CompareRequest *request = context;
  (void)after;
  request->status = module_guard(request->run.runner->m, compare_job, request);
}

static void guard_after(Module *before, void *context) {
  CompareRequest *request = context;
  (void)before;
  spvt_status status = module_read(request->after, guard_before_again, request);
  if (status) request->status = status;
}

spvt_status spvt_runner_compare(spvt_runner *runner, spvt_module *after, const char *name,
                                spvt_verdict *verdict, const char **text, size_t *size) {
  spvt_status status = require(runner, verdict && text && size, "an argument of the call is null");
  if (status) return status;
  CompareRequest request = {.run = {runner, name, text, NULL}, .after = after};
  request.run.size = size;
  request.verdict = verdict;
  status = module_read(runner->m, guard_after, &request);
  return status ? status : request.status;
}
