// Makes and finds allocations, and reads and writes their bytes.
#include "ir/eval/machine/machine.h"

#include <inttypes.h>

// Addresses start high, to leave room for those that the host chooses, and fit 32 bits unless the
// pointers have 64. The gap keeps the end of one allocation from being the start of the next.
#define FIRST_ADDRESS UINT64_C(0x40000000)
#define FIRST_WIDE_ADDRESS UINT64_C(0x700000000000)
enum { ADDRESS_ALIGNMENT = 256, ADDRESS_GAP = 64 };

void memory_reset(Machine *vm) {
  MachineMemory *memory = &vm->memory;
  bool is_wide = module_facts(vm->m)->addressing == SpvAddressingModelPhysical64;
  memory->allocations.count = memory->resources.count = 0;
  hash_free(&memory->resource_index);
  memory->next_address = is_wide ? FIRST_WIDE_ADDRESS : FIRST_ADDRESS;
}

// ---- Making them ----

static void give_address(Machine *vm, Allocation *allocation) {
  MachineMemory *memory = &vm->memory;
  bool is_narrow = module_facts(vm->m)->addressing == SpvAddressingModelPhysical32;
  uint64_t room = (is_narrow ? UINT32_MAX : INT64_MAX) - memory->next_address;
  if (allocation->size > MAX_TYPE_BYTES || allocation->size + 2 * ADDRESS_ALIGNMENT > room)
    halt(vm, HALT_UNABLE, "the module's pointers cannot address all its memory");
  allocation->address = memory->next_address;
  memory->next_address += align_up(allocation->size + ADDRESS_GAP, ADDRESS_ALIGNMENT);
  PUSH(vm->m, memory->allocations, allocation);
  allocation->tag = memory->allocations.count;
}

Allocation *allocation_create(Machine *vm, uint32_t storage_class, uint64_t size, Fill fill) {
  Allocation *allocation = machine_allocate(vm, 1, sizeof *allocation);
  *allocation = (Allocation){.size = size, .fill = fill, .storage_class = storage_class};
  give_address(vm, allocation);
  return allocation;
}

typedef struct {
  const MachineMemory *memory;
  ResourceKey key;
} ResourceQuery;

static bool is_resource(const void *context, uint32_t number) {
  const ResourceQuery *query = context;
  const ResourceKey *key = &query->memory->resources.at[number - 1]->resource;
  return !memcmp(key, &query->key, sizeof *key);
}

static uint32_t *resource_number(Machine *vm, ResourceKey key) {
  return hash_find(vm->m, &vm->memory.resource_index, hash_bytes(&key, sizeof key, 0), is_resource,
                   &(ResourceQuery){&vm->memory, key});
}

Allocation *resource_find(Machine *vm, ResourceKey key) {
  uint32_t number = *resource_number(vm, key);
  return number ? vm->memory.resources.at[number - 1] : NULL;
}

Allocation *resource_allocation(Machine *vm, ResourceKey key, uint32_t storage_class, Value type) {
  Allocation *allocation = resource_find(vm, key);
  if (allocation) return allocation;
  allocation = machine_allocate(vm, 1, sizeof *allocation);
  *allocation = (Allocation){.fill = FILL_HOST, .storage_class = storage_class, .resource = key};
  vm->host->open(vm, allocation, type);
  if (key.kind == RESOURCE_ADDRESS)
    allocation->address = resource_address(key);
  else
    give_address(vm, allocation);
  PUSH(vm->m, vm->memory.resources, allocation);
  *resource_number(vm, key) = vm->memory.resources.count;
  return allocation;
}

Allocation *descriptor_element(Machine *vm, const Allocation *array, uint32_t index, Value type) {
  ResourceKey key = array->resource;
  key.numbers[2] = index;
  return resource_allocation(vm, key, array->storage_class, type);
}

// ---- Finding them ----

Allocation *pointer_origin(const Machine *vm, Cell pointer) {
  const AllocationVec *all = &vm->memory.allocations;
  return pointer.tag && pointer.tag <= all->count ? all->at[pointer.tag - 1] : NULL;
}

Cell pointer_from_address(const Machine *vm, Cell address, Value pointer_type) {
  Cell pointer = {address.bits, address.undefined, .flags = address.flags & CELL_POISON};
  if (type_storage_class(vm->m, pointer_type) == SpvStorageClassPhysicalStorageBuffer)
    return pointer; // only the host has such memory
  const AllocationVec *all = &vm->memory.allocations;
  uint32_t low = 0, high = all->count;
  while (low < high) {
    uint32_t middle = low + (high - low) / 2;
    if (all->at[middle]->address <= address.bits)
      low = middle + 1;
    else
      high = middle;
  }
  if (low && address.bits - all->at[low - 1]->address <= all->at[low - 1]->size) pointer.tag = low;
  return pointer;
}

static const char *enumerant_name(const SpvKind *kind, uint32_t number) {
  const SpvEntry *entry = spv_find_number(&kind->enumerants, number);
  return entry ? entry->name : "unknown";
}

static char *interface_name(Module *m, ResourceKey key) {
  const uint32_t *n = key.numbers;
  bool is_input = n[0] == SpvStorageClassInput;
  const char *name = key.kind == RESOURCE_BUILT_IN
                         ? format_text(m, "%s[%u]", enumerant_name(&spv_kind_BuiltIn, n[1]), n[2])
                         : format_text(m, "location %u, component %u", n[1], n[2]);
  if (n[3]) name = format_text(m, "%s, vertex %u", name, n[3] - 1);
  if (n[4]) name = format_text(m, "%s, %s %u", name, is_input ? "invocation" : "index", n[4]);
  return format_text(m, "%s %s", is_input ? "input" : "output", name);
}

char *resource_name(Module *m, ResourceKey key) {
  const uint32_t *n = key.numbers;
  switch (key.kind) {
  case RESOURCE_DESCRIPTOR:
    if (n[2]) return format_text(m, "binding %u.%u[%u]", n[0], n[1], n[2]);
    return format_text(m, "binding %u.%u", n[0], n[1]);
  case RESOURCE_STORAGE_CLASS:
    return format_text(m, "the %s memory", enumerant_name(&spv_kind_StorageClass, n[0]));
  case RESOURCE_SYMBOL: return format_text(m, "a linked variable");
  case RESOURCE_ADDRESS: return format_text(m, "the memory at 0x%" PRIx64, resource_address(key));
  case RESOURCE_PARAMETER:
    if (n[1]) return format_text(m, "the buffer of argument %u", n[0]);
    return format_text(m, "argument %u, scalar %u", n[0], n[2]);
  case RESOURCE_SPEC_CONSTANT: return format_text(m, "specialization constant %u", n[0]);
  case RESOURCE_RESULT: return format_text(m, "the result, scalar %u", n[1]);
  case RESOURCE_LOCATION:
  case RESOURCE_BUILT_IN: return interface_name(m, key);
  case RESOURCE_TEXEL: return format_text(m, "texel (%u, %u, %u)", n[1], n[2], n[3]);
  default: return format_text(m, "a variable");
  }
}

const char *allocation_name(Module *m, const Allocation *allocation) {
  bool is_variable = allocation->variable.id && !allocation->resource.kind;
  return is_variable ? describe_value(m, allocation->variable)
                     : resource_name(m, allocation->resource);
}

// ---- Their bytes ----

static uint64_t page_count(const Allocation *allocation) {
  return align_up(allocation->size, PAGE_BYTES) / PAGE_BYTES;
}

static size_t granules_in_page(const Allocation *allocation, uint64_t page) {
  uint64_t size = MIN(allocation->size - page * PAGE_BYTES, PAGE_BYTES);
  return (size_t)align_up(size, GRANULE_BYTES) / GRANULE_BYTES;
}

void allocation_clear(Machine *vm, Allocation *allocation) {
  allocation->is_dead = false;
  if (!allocation->pages) return;
  machine_spend(vm, allocation->size / PAGE_BYTES);
  for (uint64_t page = 0; page < page_count(allocation); page++) {
    if (allocation->pages[page])
      memset(allocation->pages[page], 0, granules_in_page(allocation, page) * sizeof(Granule));
  }
}

static Granule *granule_at(const Allocation *allocation, uint64_t offset) {
  Granule *page = allocation->pages ? allocation->pages[offset / PAGE_BYTES] : NULL;
  return page ? page + offset % PAGE_BYTES / GRANULE_BYTES : NULL;
}

static void make_page_table(Machine *vm, Allocation *allocation) {
  if (!allocation->pages)
    allocation->pages = machine_allocate(vm, page_count(allocation), sizeof(Granule *));
}

void allocation_share(Machine *vm, Allocation *alias, Allocation *original) {
  if (original->size) make_page_table(vm, original);
  alias->pages = original->pages;
}

static Granule *granule_to_write(Machine *vm, Allocation *allocation, uint64_t offset) {
  uint64_t page = offset / PAGE_BYTES;
  make_page_table(vm, allocation);
  if (!allocation->pages[page])
    allocation->pages[page] =
        machine_allocate(vm, granules_in_page(allocation, page), sizeof(Granule));
  return granule_at(allocation, offset);
}

uint32_t allocation_flags(const Allocation *allocation, uint64_t offset) {
  const Granule *granule = offset < allocation->size ? granule_at(allocation, offset) : NULL;
  return granule ? granule->flags >> offset % GRANULE_BYTES * 8 & 0xFF : 0;
}

uint64_t allocation_next_written(const Allocation *allocation, uint64_t offset) {
  while (allocation->pages && offset < allocation->size) {
    if (allocation_flags(allocation, offset)) return offset;
    offset = allocation->pages[offset / PAGE_BYTES] ? offset + 1 : align_up(offset + 1, PAGE_BYTES);
  }
  return allocation->size;
}

// 0 to 3 for a scalar of 1, 2, 4 or 8 bytes.
static uint32_t size_logarithm(uint32_t size) {
  return (uint32_t)((size > 1) + (size > 2) + (size > 4));
}

const CellFormat *format_of_bytes(uint32_t size) {
  static const CellFormat formats[] = {
      {.kind = KIND_INT, .width = 8, .is_held = true, .cells = 1},
      {.kind = KIND_INT, .width = 16, .is_held = true, .cells = 1},
      {.kind = KIND_INT, .width = 32, .is_held = true, .cells = 1},
      {.kind = KIND_INT, .width = 64, .is_held = true, .cells = 1},
  };
  return &formats[size_logarithm(size)];
}

const CellFormat *format_of_float(uint32_t width) {
  static const CellFormat formats[] = {
      {.kind = KIND_FLOAT, .width = 16, .is_held = true, .cells = 1},
      {.kind = KIND_FLOAT, .width = 32, .is_held = true, .cells = 1},
      {.kind = KIND_FLOAT, .width = 64, .is_held = true, .cells = 1},
  };
  return &formats[(width > 16) + (width > 32)];
}

static Cell initial_cell(Machine *vm, Allocation *allocation, Leaf leaf) {
  if (allocation->fill == FILL_HOST) return vm->host->read(vm, allocation, leaf);
  if (allocation->fill == FILL_ZERO) return cell_of(0);
  return machine_undefined(vm, leaf.format->width, allocation->address + leaf.offset);
}

#define EACH_BYTE UINT32_C(0x01010101)

// The bytes of a scalar that lie in one granule.
typedef struct {
  uint32_t size, shift, mask; // the mask is for the granule's words
} GranulePart;

static GranulePart granule_part(uint64_t offset, uint32_t bytes_left) {
  uint32_t first = offset % GRANULE_BYTES, size = MIN(bytes_left, GRANULE_BYTES - first);
  return (GranulePart){size, 8 * first, UINT32_MAX >> (32 - 8 * size) << 8 * first};
}

// The scalar as far as it was written. `written` gets the bits of those bytes.
static Cell gather_bytes(const Allocation *allocation, Leaf leaf, uint64_t *written) {
  Cell cell = {0};
  GranulePart part;
  for (uint32_t done = 0, size = scalar_bytes(leaf.format); done < size; done += part.size) {
    part = granule_part(leaf.offset + done, size - done);
    const Granule *granule = granule_at(allocation, leaf.offset + done);
    uint32_t flags = granule ? (granule->flags & part.mask) >> part.shift : 0;
    if (!flags) continue;
    cell.bits |= (uint64_t)((granule->bits & part.mask) >> part.shift) << 8 * done;
    cell.undefined |= (uint64_t)((granule->undefined & part.mask) >> part.shift) << 8 * done;
    cell.flags |= (flags | flags >> 8 | flags >> 16 | flags >> 24) & BYTE_CELL_FLAGS;
    cell.tag = granule->tag;
    *written |= (uint64_t)(flags / BYTE_WRITTEN & EACH_BYTE) * 0xFF << 8 * done;
  }
  return cell;
}

// Whether the bytes are just those of one scalar that was stored.
static bool is_as_stored(const Allocation *allocation, Leaf leaf) {
  uint32_t flags = allocation_flags(allocation, leaf.offset);
  return (flags & BYTE_FIRST) &&
         (flags >> BYTE_SIZE_SHIFT & 3) == size_logarithm(scalar_bytes(leaf.format));
}

Cell allocation_read(Machine *vm, Allocation *allocation, Leaf leaf) {
  uint64_t written = 0, all = truncate_bits(UINT64_MAX, 8 * scalar_bytes(leaf.format));
  Cell cell = gather_bytes(allocation, leaf, &written);
  if (!written) return initial_cell(vm, allocation, leaf);
  if (written != all) {
    Cell initial = initial_cell(vm, allocation, leaf);
    cell.bits |= initial.bits & ~written;
    cell.undefined |= initial.undefined & ~written;
  }
  if (cell.flags & (CELL_FLOAT | CELL_ANY_NAN)) {
    bool is_same_scalar = is_as_stored(allocation, leaf);
    if (!is_same_scalar || leaf.format->kind != KIND_FLOAT) machine_expose_bits(vm, &cell);
    if (!is_same_scalar) cell.flags &= (uint8_t)~CELL_FLOAT;
  }
  if (leaf.format->kind == KIND_BOOL) cell.bits = cell.bits != 0;
  if (cell.flags & CELL_POISON) cell.undefined = UINT64_MAX;
  return cell;
}

static void set_part(uint32_t *word, GranulePart part, uint64_t bytes) {
  *word = (*word & ~part.mask) | ((uint32_t)bytes << part.shift & part.mask);
}

void allocation_write(Machine *vm, Allocation *allocation, Leaf leaf, Cell cell) {
  uint32_t size = scalar_bytes(leaf.format);
  uint32_t flags = BYTE_WRITTEN | size_logarithm(size) << BYTE_SIZE_SHIFT;
  flags |= (cell.flags & BYTE_CELL_FLAGS) | (leaf.format->kind == KIND_FLOAT ? CELL_FLOAT : 0);
  GranulePart part;
  for (uint32_t done = 0; done < size; done += part.size) {
    part = granule_part(leaf.offset + done, size - done);
    Granule *granule = granule_to_write(vm, allocation, leaf.offset + done);
    set_part(&granule->bits, part, cell.bits >> 8 * done);
    set_part(&granule->undefined, part, cell.undefined >> 8 * done);
    set_part(&granule->flags, part, flags * EACH_BYTE | (done ? 0 : BYTE_FIRST));
    granule->tag = format_is_number(leaf.format) ? cell.tag : 0;
  }
}
