// The interpreter's memory. Each variable and buffer is an allocation of bytes with an address of
// its own, so pointers can be cast, moved, stored and turned into numbers, and still every access
// is checked against the allocation that its pointer came from.
#pragma once

#include "ir/analysis/layout.h"
#include "ir/eval/machine/steps.h"

// What the world outside a module calls a piece of memory.
typedef enum {
  RESOURCE_NONE,
  RESOURCE_DESCRIPTOR,    // set, binding, element of an array of them
  RESOURCE_STORAGE_CLASS, // the class, of which an entry point uses one variable
  RESOURCE_SYMBOL,        // a hash of the linkage name
  RESOURCE_ADDRESS,       // its low and its high word
  RESOURCE_PARAMETER,     // its index, whether it is what that points to, scalar in it
  RESOURCE_RESULT,        // 0, scalar in it
  RESOURCE_SPEC_CONSTANT, // SpecId
  RESOURCE_LOCATION,      // storage class, location, component, vertex, Index or else invocation
  RESOURCE_BUILT_IN,      // storage class, built-in, scalar in it, vertex
  RESOURCE_TEXEL,         // image, three coordinates, sample or level
} ResourceKind;

typedef struct {
  ResourceKind kind;
  uint32_t numbers[5];
} ResourceKey;

static inline ResourceKey address_resource(uint64_t address) {
  return (ResourceKey){RESOURCE_ADDRESS, {(uint32_t)address, (uint32_t)(address >> 32)}};
}

static inline uint64_t resource_address(ResourceKey key) {
  return (uint64_t)key.numbers[1] << 32 | key.numbers[0];
}

// What the bytes of an allocation hold until they are written.
typedef enum { FILL_UNDEFINED, FILL_ZERO, FILL_HOST } Fill;

// The flags of a byte. Its low bits are those of the cell that it was stored from.
enum {
  BYTE_CELL_FLAGS = CELL_POISON | CELL_ANY_NAN | CELL_FLOAT | CELL_DERIVED,
  BYTE_SIZE_SHIFT = 4, // two bits: the logarithm of the size of the scalar that it is part of
  BYTE_FIRST = 1 << 6, // of that scalar
  BYTE_WRITTEN = 1 << 7,
};

enum { GRANULE_BYTES = 4, PAGE_BYTES = 256 };

typedef struct {
  uint32_t bits, undefined, flags; // each has the first byte lowest. All are 0 for one not written
  uint32_t tag;
} Granule;

typedef struct {
  uint64_t address, size;
  Granule **pages; // null where nothing was written yet
  uint32_t tag;    // what its pointers have
  Fill fill;
  uint32_t storage_class;
  Value variable; // if it is one
  ResourceKey resource;
  void *host_data;
  bool is_descriptor_array; // its elements are allocations of their own
  bool is_dead;             // its function has returned
} Allocation;

typedef VEC(Allocation *) AllocationVec;

// A scalar within a value in memory.
typedef struct {
  uint64_t offset;
  const CellFormat *format;
} Leaf;

typedef struct {
  const Leaf *at;
  uint32_t count;
} Leaves;

typedef struct {
  // These last for one run.
  AllocationVec allocations; // by address
  AllocationVec resources;
  HashIndex resource_index;
  uint64_t next_address;

  VEC(LaidType) matrix_layouts; // those that cells name, less 1
  PairMap matrix_index, leaf_index;
  VEC(Leaves) leaves;
} MachineMemory;

// ---- allocations.c ----

void memory_reset(Machine *vm);

Allocation *allocation_create(Machine *vm, uint32_t storage_class, uint64_t size, Fill fill);

// Forgets all that was written.
void allocation_clear(Machine *vm, Allocation *allocation);

// From now on, what is written to either is in both. They have the same size.
void allocation_share(Machine *vm, Allocation *alias, Allocation *original);

// The one allocation of a resource. The host opens it on first use, for a value of this type.
Allocation *resource_allocation(Machine *vm, ResourceKey key, uint32_t storage_class, Value type);

// The same for an element of an array of descriptors.
Allocation *descriptor_element(Machine *vm, const Allocation *array, uint32_t index, Value type);

// Null if the run has not used the resource.
Allocation *resource_find(Machine *vm, ResourceKey key);

// Both are temporary memory.
char *resource_name(Module *m, ResourceKey key);
const char *allocation_name(Module *m, const Allocation *allocation);

static inline Cell pointer_to(const Allocation *allocation) {
  return (Cell){.bits = allocation->address, .tag = allocation->tag};
}

// Makes a number a pointer into the allocation that has this address, if one has.
Cell pointer_from_address(const Machine *vm, Cell address, Value pointer_type);

// The allocation that a pointer was made from, or null.
Allocation *pointer_origin(const Machine *vm, Cell pointer);

static inline uint32_t scalar_bytes(const CellFormat *scalar) {
  return (scalar->width + 7) / 8;
}

// The flags of a byte, 0 if it was not written.
uint32_t allocation_flags(const Allocation *allocation, uint64_t offset);

// The first byte from an offset on that was written, or the size if there is none.
uint64_t allocation_next_written(const Allocation *allocation, uint64_t offset);

// These two take a scalar that lies within the allocation.
Cell allocation_read(Machine *vm, Allocation *allocation, Leaf leaf);
void allocation_write(Machine *vm, Allocation *allocation, Leaf leaf, Cell cell);

// The format of an unsigned integer of 1, 2, 4 or 8 bytes.
const CellFormat *format_of_bytes(uint32_t size);
const CellFormat *format_of_float(uint32_t width);

// ---- accesses.c ----

// The layout of a type behind a pointer, and how a pointer comes to remember it.
LaidType pointee_layout(const Machine *vm, Cell pointer, Value type);
void pointer_set_layout(Machine *vm, Cell *pointer, LaidType laid);

// Halts if the type has no layout.
Footprint pointee_footprint(Machine *vm, Cell pointer, Value type);

// Where the cells of a value lie behind a pointer.
Leaves pointee_leaves(Machine *vm, Cell pointer, const CellFormat *format);

// The allocation that `size` bytes at a pointer are in. Halts if there is none.
Allocation *pointer_resolve(Machine *vm, Cell pointer, uint64_t size);

void memory_load(Machine *vm, Cell pointer, Cells value);
void memory_store(Machine *vm, Cell pointer, Cells value);

static inline Cell pointer_plus(Cell pointer, uint64_t offset) {
  pointer.bits += offset;
  return pointer;
}
