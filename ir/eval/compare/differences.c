// Compares two runs that have ended: the effects and outputs of each invocation, and then memory.
//
// The question is whether the new run is one of the behaviours that the old one allows. So what is
// undefined in the old run may be anything in the new one, but not the other way round.
#include "ir/eval/compare/trial.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

typedef struct {
  Trial *old, *new;
  Module *m; // for the texts
  double tolerance;
  PairMap *unstable; // the two halves of the hash of a place -> whether it is left out
  bool collects;     // each scalar that differs is left out from then on
  Difference found;
} Differ;

// ---- Scalars ----

static bool are_close(const Differ *differ, double a, double b) {
  if (isnan(a) || isnan(b)) return isnan(a) && isnan(b);
  return differ->tolerance > 0 && isfinite(a) && isfinite(b) &&
         fabs(a - b) <= differ->tolerance * fmax(1, fmax(fabs(a), fabs(b)));
}

static bool allows(Differ *differ, Cell old, Cell new, const CellFormat *format) {
  uint32_t width = format->kind == KIND_POINTER ? 64 : format->width;
  uint64_t defined = truncate_bits(~old.undefined, width);
  differ->found.poisoned += old.flags & CELL_POISON;
  differ->found.compared += defined != 0;
  if (!defined) return true;
  if (new.flags & CELL_POISON) return false;
  if (!((old.bits ^ new.bits) & defined)) return true;
  bool is_float = format->kind == KIND_FLOAT || ((old.flags & CELL_FLOAT) && width >= 16);
  return is_float && are_close(differ, cell_number(old, width), cell_number(new, width));
}

// A scalar's place is its key, and its observation or its offset.
static bool is_excused(Differ *differ, ResourceKey key, uint64_t position) {
  uint64_t hash = hash_bytes(&key, sizeof key, position);
  uint32_t *is_unstable =
      pairmap_at(differ->m, differ->unstable, (uint32_t)hash, (uint32_t)(hash >> 32));
  return *is_unstable |= differ->collects;
}

static const char *place_text(Module *m, ResourceKey key, uint64_t offset) {
  if (key.kind == RESOURCE_ADDRESS)
    return resource_name(m, address_resource(resource_address(key) + offset));
  bool has_bytes =
      key.kind <= RESOURCE_SYMBOL || (key.kind == RESOURCE_PARAMETER && key.numbers[1]);
  const char *name = resource_name(m, key);
  return has_bytes || offset ? format_text(m, "%s, byte %" PRIu64, name, offset) : name;
}

const char *input_place_text(const SeededInputs *inputs, uint32_t resource, uint64_t offset) {
  Module *m = inputs->m;
  ResourceKey key = inputs->resources.at[resource - 1];
  uint32_t image = key.numbers[0];
  if (key.kind != RESOURCE_TEXEL || !image || image > inputs->resources.count)
    return place_text(m, key, offset);
  return format_text(m, "%s, %s, lane %u", resource_name(m, inputs->resources.at[image - 1]),
                     resource_name(m, key), (uint32_t)offset / TEXEL_LANE_BYTES);
}

static const char *scalar_text(const Differ *differ, Cell cell, const CellFormat *format) {
  const SeededInputs *inputs = differ->old->inputs;
  uint64_t resource = format->kind == KIND_POINTER && cell.tag ? cell.bits >> 32
                      : format->kind == KIND_HANDLE            ? (uint32_t)cell.bits
                                                               : 0;
  if (cell.undefined && truncate_bits(~cell.undefined, format->width))
    return format_text(differ->m, "0x%" PRIx64 ", but for the undefined bits 0x%" PRIx64, cell.bits,
                       truncate_bits(cell.undefined, format->width));
  if (cell.undefined || !resource || resource > inputs->resources.count)
    return cells_text(differ->m, (Cells){&cell, format}, 1);
  if (format->kind == KIND_HANDLE)
    return resource_name(differ->m, inputs->resources.at[resource - 1]);
  return input_place_text(inputs, (uint32_t)resource, (uint32_t)cell.bits);
}

static bool differ_in(Differ *differ, const char *place, const char *old, const char *new) {
  differ->found.place = place;
  differ->found.old_value = old;
  differ->found.new_value = new;
  return true;
}

// ---- Effects and outputs ----

static int order_numbers(const uint32_t *a, const uint32_t *b, size_t count) {
  for (size_t i = 0; i < count; i++) {
    if (a[i] != b[i]) return a[i] < b[i] ? -1 : 1;
  }
  return 0;
}

static int order_sightings(const void *first, const void *second) {
  const ResourceKey *a = &((const Sighting *)first)->key, *b = &((const Sighting *)second)->key;
  if (a->kind != b->kind) return a->kind < b->kind ? -1 : 1;
  return order_numbers(a->numbers, b->numbers, LENGTH(a->numbers));
}

static int order_observations(const void *first, const void *second) {
  const Observation *a = first, *b = second;
  return order_numbers((uint32_t[]){a->invocation, a->order}, (uint32_t[]){b->invocation, b->order},
                       2);
}

typedef struct {
  Sighting *next, *end; // the first is null after the last one
} SightingCursor;

static SightingCursor sorted_sightings(const Trial *trial, const Observation *observation) {
  if (!observation->count) return (SightingCursor){0};
  Sighting *first = trial->sightings.at + observation->first;
  qsort(first, observation->count, sizeof *first, order_sightings);
  return (SightingCursor){first, first + observation->count};
}

static const Sighting *take_sighting(SightingCursor *cursor) {
  const Sighting *sighting = cursor->next;
  cursor->next = cursor->next + 1 == cursor->end ? NULL : cursor->next + 1;
  return sighting;
}

static const char *effect_name(const Trial *trial, const Observation *observation) {
  if (!observation || !observation->step) return "no further effect";
  const char *name = step_name(trial->vm.m, observation->step);
  if (observation->step->opcode != SpvOpFunctionCall) return name;
  const char *callee = linkage_name(trial->vm.m, observation->step->args.at[0]);
  return format_text(trial->vm.m, "a call of '%s'", callee ? callee : "");
}

static const char *in_invocation(const Differ *differ, const Observation *observation,
                                 const char *what) {
  const Machine *vm = &differ->old->vm;
  bool is_shared = !observation->step && launch_shares_outputs(&vm->launch);
  if (vm->invocations.count == 1 || is_shared) return what;
  return format_text(differ->m, "%s of invocation %u", what, observation->invocation);
}

static const char *sighting_place(const Differ *differ, const Observation *observation,
                                  ResourceKey key) {
  Module *m = differ->m;
  const char *what = key.kind ? resource_name(m, key)
                              : format_text(m, "%soperand %u, scalar %u",
                                            key.numbers[2] ? "what lies behind " : "",
                                            key.numbers[0], key.numbers[1]);
  if (observation->step)
    what = format_text(m, "%s, at effect %u (%s)", what, observation->order + 1,
                       effect_name(differ->old, observation));
  return in_invocation(differ, observation, what);
}

// An output that one side lacks is as good as one that it never writes.
static bool sightings_differ(Differ *differ, const Observation *in_old, const Observation *in_new) {
  SightingCursor old = sorted_sightings(differ->old, in_old),
                 new = sorted_sightings(differ->new, in_new);
  while (old.next || new.next) {
    int order = !old.next ? 1 : !new.next ? -1 : order_sightings(old.next, new.next);
    const Sighting *a = order <= 0 ? take_sighting(&old) : NULL;
    const Sighting *b = order >= 0 ? take_sighting(&new) : NULL;
    const Sighting *either = order <= 0 ? a : b;
    if (order ? either->cell.undefined : allows(differ, a->cell, b->cell, a->format)) continue;
    if (is_excused(differ, either->key, (uint64_t)in_old->invocation << 32 | in_old->order))
      continue;
    return differ_in(differ, sighting_place(differ, in_old, either->key),
                     order <= 0 ? scalar_text(differ, a->cell, a->format) : "none",
                     order >= 0 ? scalar_text(differ, b->cell, b->format) : "none");
  }
  return false;
}

static const Observation *observation_at(const Trial *trial, uint32_t index) {
  return index < trial->observations.count ? &trial->observations.at[index] : NULL;
}

static bool observations_differ(Differ *differ) {
  for (int side = 0; side < 2; side++) {
    Trial *trial = side ? differ->new : differ->old;
    if (trial->observations.count)
      qsort(trial->observations.at, trial->observations.count, sizeof(Observation),
            order_observations);
  }
  for (uint32_t i = 0; i < MAX(differ->old->observations.count, differ->new->observations.count);
       i++) {
    const Observation *a = observation_at(differ->old, i), *b = observation_at(differ->new, i);
    int order = !a ? 1 : !b ? -1 : order_observations(a, b);
    if (!order && a->kind == b->kind) {
      differ->found.compared += a->step != NULL;
      if (sightings_differ(differ, a, b)) return true;
      continue;
    }
    const Observation *first = order <= 0 ? a : b;
    const char *absent = first->order ? "no further effect" : "no effect, or it does not run";
    return differ_in(
        differ, in_invocation(differ, first, format_text(differ->m, "effect %u", first->order + 1)),
        order <= 0 ? effect_name(differ->old, a) : absent,
        order >= 0 ? effect_name(differ->new, b) : absent);
  }
  return false;
}

// ---- Memory ----

// The scalar that was stored at an offset, or one byte of what is left of it.
static Leaf stored_leaf(const Allocation *allocation, uint64_t offset) {
  uint32_t flags = allocation_flags(allocation, offset);
  uint32_t size = flags & BYTE_FIRST ? 1U << (flags >> BYTE_SIZE_SHIFT & 3) : 1;
  for (uint32_t i = 1; i < size; i++) {
    if (allocation_flags(allocation, offset + i) != (flags & ~(uint32_t)BYTE_FIRST)) size = 1;
  }
  return (Leaf){offset, size > 1 && (flags & CELL_FLOAT) ? format_of_float(8 * size)
                                                         : format_of_bytes(size)};
}

static Cell final_value(Trial *trial, ResourceKey key, Leaf leaf) {
  Allocation *allocation = resource_find(&trial->vm, key);
  if (allocation && leaf.offset + scalar_bytes(leaf.format) <= allocation->size)
    return allocation_read(&trial->vm, allocation, leaf);
  return inputs_read(trial->inputs, key, leaf, 0);
}

// These are seen by the effects that write them or pass them on.
static bool is_seen_in_effects(ResourceKey key) {
  return key.kind == RESOURCE_TEXEL || (key.kind == RESOURCE_STORAGE_CLASS &&
                                        (key.numbers[0] == SpvStorageClassHitAttributeKHR ||
                                         key.numbers[0] == SpvStorageClassTaskPayloadWorkgroupEXT));
}

static bool writes_differ(Differ *differ, const Allocation *written) {
  ResourceKey key = written->resource;
  if (is_seen_in_effects(key)) return false;
  for (uint64_t offset = allocation_next_written(written, 0); offset < written->size;) {
    Leaf leaf = stored_leaf(written, offset);
    Cell old = final_value(differ->old, key, leaf), new = final_value(differ->new, key, leaf);
    if (!allows(differ, old, new, leaf.format) && !is_excused(differ, key, offset))
      return differ_in(differ, place_text(differ->m, key, offset),
                       scalar_text(differ, old, leaf.format),
                       scalar_text(differ, new, leaf.format));
    offset = allocation_next_written(written, offset + scalar_bytes(leaf.format));
  }
  return false;
}

static bool memory_differs(Differ *differ, const Trial *writer) {
  FOR_EACH (Allocation *const, resource, writer->vm.memory.resources) {
    if (writes_differ(differ, *resource)) return true;
  }
  return false;
}

static Difference compare_runs(Differ differ) {
  if (!observations_differ(&differ) && !memory_differs(&differ, differ.old))
    memory_differs(&differ, differ.new);
  return differ.found;
}

Difference find_difference(Trial *old, Trial *new, double tolerance, PairMap *unstable) {
  return compare_runs((Differ){old, new, old->vm.m, tolerance, unstable, false, {0}});
}

bool collect_differences(Trial *old, Trial *noisy, double tolerance, PairMap *unstable) {
  return !compare_runs((Differ){old, noisy, old->vm.m, tolerance, unstable, true, {0}}).place;
}
