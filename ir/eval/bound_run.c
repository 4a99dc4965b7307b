#include "ir/eval/bound_run.h"

#include "ir/eval/ops/handlers.h"

#include <inttypes.h>

#define DEFAULT_STEP_LIMIT UINT64_C(100000000)

typedef struct {
  const RunSettings *settings;
  const Node *target; // an entry point, or a function to call
  CharVec *text;      // for a call
  WordVec shown;      // the parameters that point to a value that was given as text
} BoundRun;

static const RunSettings *settings_of(const Machine *vm) {
  return ((const BoundRun *)vm->host_context)->settings;
}

// ---- The host ----

static BoundBuffer *find_buffer(const Machine *vm, ResourceKey key) {
  FOR_EACH (BoundBuffer, buffer, settings_of(vm)->buffers) {
    if (!memcmp(&buffer->key, &key, sizeof key)) return buffer;
  }
  return NULL;
}

static void join_alias(Machine *vm, Allocation *allocation) {
  FOR_EACH (Allocation *, other, vm->memory.resources) {
    if (!(*other)->host_data || !buffers_are_one((*other)->host_data, allocation->host_data))
      continue;
    allocation_share(vm, allocation, *other);
    return;
  }
}

static void open_buffer(Machine *vm, Allocation *allocation, Value type) {
  BoundBuffer *buffer = find_buffer(vm, allocation->resource);
  if (type_is_handle(vm->m, type)) { // it can be loaded, and the op that needs the image says so
    allocation->size = sizeof(uint64_t);
    allocation->fill = FILL_ZERO;
  } else if (buffer) {
    allocation->size = buffer->size;
    allocation->host_data = buffer;
    join_alias(vm, allocation);
  } else {
    allocation->fill = FILL_UNDEFINED;
  }
}

static Cell read_buffer(Machine *vm, Allocation *allocation, Leaf leaf) {
  const BoundBuffer *buffer = allocation->host_data;
  if (!buffer)
    halt(vm, HALT_UNABLE, "the interpreter has no value for the input %s",
         allocation_name(vm->m, allocation));
  Cell cell = {0};
  for (uint32_t i = 0; i < scalar_bytes(leaf.format); i++)
    cell.bits |= (uint64_t)buffer->bytes[leaf.offset + i] << 8 * i;
  if (leaf.format->kind == KIND_BOOL) cell.bits = cell.bits != 0;
  return cell;
}

static Allocation *find_address(Machine *vm, uint64_t address) {
  FOR_EACH (const BoundBuffer, buffer, settings_of(vm)->buffers) {
    if (buffer->key.kind == RESOURCE_ADDRESS &&
        address - resource_address(buffer->key) < buffer->size)
      return resource_allocation(vm, buffer->key, SpvStorageClassCrossWorkgroup, NO_VALUE);
  }
  return NULL;
}

static void print_or_refuse(Machine *vm) {
  Module *m = vm->m;
  const Step *step = vm->step;
  if (step->opcode == SpvOpFunctionCall) {
    const char *name = linkage_name(m, step->args.at[0]);
    halt(vm, HALT_UNABLE, "cannot call the import '%s': link the module first", name ? name : "");
  }
  if (!step_is_printf(m, step))
    halt(vm, HALT_UNABLE, "the interpreter cannot compute this %s", step_name(m, step));
  CharVec text = {0};
  format_printf(vm, &text);
  bool ends_line = text.count && LAST(text) == '\n';
  if (step->set != SPV_SET_OPENCL && !ends_line) PUSH(m, text, '\n'); // each is a message
  sink_write(m, settings_of(vm)->output, text.at, text.count);
  VEC_FREE(text);
  if (step->result.format->cells) *step_result(vm).at = cell_of(0);
}

static const MachineHost bound_host = {open_buffer,     read_buffer, find_address,
                                       print_or_refuse, NULL,        NULL};

// ---- Arguments ----

static void read_argument(Machine *vm, const char *text, uint32_t index, Cells value) {
  if (cells_parse(text, value)) return;
  for (uint32_t i = 0; i < value.format->cells; i++) value.at[i] = cell_of(0);
  halt(vm, HALT_MISUSE, "parameter %u takes a value like %s, not '%s'", index,
       cells_text(vm->m, value, 16), text);
}

static Cell point_to_argument(Machine *vm, const char *text, uint32_t index, Value type) {
  uint32_t storage = type_storage_class(vm->m, type);
  if (storage == SpvStorageClassWorkgroup && vm->launch.model == SpvExecutionModelKernel) {
    Cell size;
    read_argument(vm, text, index, (Cells){&size, format_of_bytes(4)});
    return pointer_to(workgroup_allocation(vm, size.bits, FILL_UNDEFINED));
  }
  const CellFormat *format = machine_format(vm, type_pointee(vm->m, type));
  if (!format->cells)
    halt(vm, HALT_MISUSE, "parameter %u needs a buffer, as binding 0.%u", index, index);
  Cells value = machine_scratch(vm, format);
  read_argument(vm, text, index, value);
  uint64_t size = pointee_footprint(vm, cell_of(0), format->type).size;
  Cell pointer = pointer_to(allocation_create(vm, storage, size, FILL_UNDEFINED));
  memory_store(vm, pointer, value);
  PUSH(vm->m, ((BoundRun *)vm->host_context)->shown, index);
  return pointer;
}

static void pass_arguments(Machine *vm) {
  const RunSettings *settings = settings_of(vm);
  uint32_t used = 0;
  for (uint32_t i = 0; i < first_region(vm->m, vm->launch.function)->input_count; i++) {
    Cells argument = launch_argument(vm, i);
    Value type = argument.format->type;
    bool is_pointer = argument.format->kind == KIND_POINTER;
    ResourceKey key = {RESOURCE_DESCRIPTOR, {0, i}};
    if (is_pointer && find_buffer(vm, key))
      *argument.at =
          pointer_to(resource_allocation(vm, key, type_storage_class(vm->m, type), NO_VALUE));
    else if (used == settings->arguments.count && is_pointer)
      halt(vm, HALT_MISUSE, "parameter %u has no argument, and nothing is bound to 0.%u", i, i);
    else if (used == settings->arguments.count)
      halt(vm, HALT_MISUSE, "parameter %u has no argument", i);
    else if (is_pointer)
      *argument.at = point_to_argument(vm, settings->arguments.at[used++], i, type);
    else
      read_argument(vm, settings->arguments.at[used++], i, argument);
  }
  if (used < settings->arguments.count)
    halt(vm, HALT_MISUSE, "no parameter is left for the argument '%s'",
         settings->arguments.at[used]);
}

// ---- Results ----

// Returns how many of the bytes were undefined.
static uint64_t save_buffer(Machine *vm, Allocation *allocation) {
  const BoundBuffer *buffer = allocation->host_data;
  uint64_t undefined = 0;
  for (uint64_t offset = allocation_next_written(allocation, 0); offset < allocation->size;
       offset = allocation_next_written(allocation, offset + 1)) {
    Cell byte = allocation_read(vm, allocation, (Leaf){offset, format_of_bytes(1)});
    buffer->bytes[offset] = (uint8_t)(byte.bits & ~byte.undefined);
    undefined += byte.undefined != 0;
  }
  return undefined;
}

static void save_buffers(Machine *vm) {
  FOR_EACH (Allocation *, resource, vm->memory.resources) {
    if (!(*resource)->host_data || (*resource)->resource.kind == RESOURCE_STORAGE_CLASS) continue;
    uint64_t undefined = save_buffer(vm, *resource);
    if (undefined)
      report(vm->m, SPVT_WARNING, (Spot){0},
             "%" PRIu64 " bytes of %s were given poison or an uninitialised value, and are 0",
             undefined, allocation_name(vm->m, *resource));
  }
}

static void print_line(Module *m, CharVec *text, const char *start, Cells value) {
  APPEND(m, *text, start, strlen(start));
  cells_print(m, text, value, UINT32_MAX);
  PUSH(m, *text, '\n');
}

static void print_results(Machine *vm, const BoundRun *run) {
  Module *m = vm->m;
  const CellFormat *result = machine_format(vm, type_of(m, vm->launch.function->result));
  if (vm->invocation->has_aborted)
    report(m, SPVT_WARNING, node_spot(vm->step->node), "the function ends here, with no result");
  else if (result->cells)
    print_line(m, run->text, "", (Cells){vm->returned, result});
  FOR_EACH (const uint32_t, index, run->shown) {
    Cells pointer = launch_argument(vm, *index);
    Cells value = machine_scratch(vm, machine_format(vm, type_pointee(m, pointer.format->type)));
    memory_load(vm, *pointer.at, value);
    print_line(m, run->text, format_text(m, "argument %u: ", *index), value);
  }
}

// ---- The run ----

static void apply_sizes(Machine *vm, const RunSettings *settings) {
  Launch *launch = &vm->launch;
  const uint32_t *own = launch->local_size;
  memcpy(launch->group_counts, settings->groups, sizeof settings->groups);
  if (!settings->local_size[0]) return;
  if (launch->has_local_size && memcmp(own, settings->local_size, sizeof settings->local_size) != 0)
    halt(vm, HALT_MISUSE, "the module fixes the size of a workgroup at %u,%u,%u", own[0], own[1],
         own[2]);
  memcpy(launch->local_size, settings->local_size, sizeof settings->local_size);
}

static void run_workgroups(Machine *vm) {
  const uint32_t *counts = vm->launch.group_counts;
  uint32_t *group = vm->group;
  for (group[2] = 0; group[2] < counts[2]; group[2]++) {
    for (group[1] = 0; group[1] < counts[1]; group[1]++) {
      for (group[0] = 0; group[0] < counts[0]; group[0]++) {
        vm->steps = 0;
        machine_run_workgroup(vm, NO_WORDS);
      }
    }
  }
}

static void run_job(Machine *vm, void *context) {
  const BoundRun *run = context;
  machine_begin(vm);
  launch_prepare(vm, run->target);
  if (!run->text) apply_sizes(vm, run->settings);
  machine_reset(vm);
  pass_arguments(vm);
  run_workgroups(vm);
  if (run->text) print_results(vm, run);
  save_buffers(vm);
}

static void run_to_end(Module *m, BoundRun run, Tracer *tracer) {
  Machine *vm = TEMP(m, Machine, 1);
  *vm = (Machine){.m = m, .host = &bound_host, .host_context = &run, .tracer = tracer};
  vm->step_limit = run.settings->step_limit ? run.settings->step_limit : DEFAULT_STEP_LIMIT;
  vm->launch.subgroup_size = run.settings->subgroup_size;
  HaltKind kind = machine_try(vm, run_job, &run);
  if (kind == HALT_NONE) return;
  report(m, SPVT_ERROR, machine_spot(vm), "%s%s",
         kind == HALT_UNDEFINED ? "undefined behaviour: " : "", machine_halt_text(vm));
  give_up(m, kind == HALT_MISUSE ? SPVT_MISUSE : SPVT_BAD_INPUT);
}

// ---- What to run ----

void run_entry_point(Module *m, const RunSettings *settings, Tracer *tracer, const char *name) {
  const Node *found = NULL;
  bool has_other_stage = false;
  FOR_NODES (m, node, m->header) {
    if (node->opcode != SpvOpEntryPoint || (name && strcmp(entry_point_name(node), name) != 0))
      continue;
    uint32_t model = node_literal(node, 0);
    if (model != SpvExecutionModelGLCompute && model != SpvExecutionModelKernel)
      has_other_stage = true;
    else if (found)
      fail_misuse(m, "name one of the entry points, such as '%s' or '%s'", entry_point_name(found),
                  entry_point_name(node));
    else
      found = node;
  }
  if (!found && name && !has_other_stage) fail_misuse(m, "no entry point is called '%s'", name);
  if (!found) fail(m, "there is no compute or kernel entry point to run");
  run_to_end(m, (BoundRun){.settings = settings, .target = found}, tracer);
}

void run_function(Module *m, const RunSettings *settings, Tracer *tracer, const Node *function,
                  CharVec *text) {
  run_to_end(m, (BoundRun){.settings = settings, .target = function, .text = text}, tracer);
}
