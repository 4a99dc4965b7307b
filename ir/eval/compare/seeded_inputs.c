#include "ir/eval/compare/seeded_inputs.h"

#include <math.h>

enum { LARGE_BUFFER_BYTES = 1 << 17, SPREAD_OF_INDICES = 2000, ADDRESS_SHIFT = 20, MAX_KEPT = 64 };

// A stream of random numbers.
typedef struct {
  uint64_t state;
} Dice;

static uint64_t roll(Dice *dice, uint64_t sides) {
  dice->state = mix(dice->state, 0);
  return sides ? dice->state % sides : dice->state;
}

static bool one_in(Dice *dice, uint64_t count) {
  return count && !roll(dice, count);
}

// Each seed has its own taste, so that many inputs are small, or positive, or odd all at once.
typedef enum {
  TASTE_INTEGERS,
  TASTE_FLOATS,
  TASTE_ODD,
  TASTE_COMPARED,
  TASTE_DIVISORS,
  TASTE_PARENT
} Taste;

static uint64_t taste(const SeededInputs *inputs, Taste what, uint64_t choices) {
  return inputs->is_cautious ? 0 : mix(inputs->seed, what) % choices;
}

// ---- Choosing values ----

static uint64_t choose_float(const SeededInputs *inputs, Dice *dice, uint32_t width) {
  static const double plain[] = {0, 1, -1, 0.5, 2, 0, 1, 3};
  static const double odd[] = {-0.0, INFINITY, -INFINITY, NAN, 0x1p-130, 0x1p100, -0x1p31, 0x1p24};
  static const double scales[] = {1, 1, 2, 2, 8, 0.25, 50, 4};
  uint64_t kind = taste(inputs, TASTE_FLOATS, LENGTH(scales));
  double number = ldexp((double)(1 + roll(dice, (1 << 24) - 1)), -24);
  bool is_signed = kind % 2;
  number = (is_signed ? 2 * number - 1 : number) * scales[kind];
  uint64_t oddness = taste(inputs, TASTE_ODD, 8);
  if (oddness >= 5 && one_in(dice, 6)) number = plain[roll(dice, LENGTH(plain))];
  if (oddness == 7 && !inputs->has_tolerance && one_in(dice, 12))
    number = odd[roll(dice, LENGTH(odd))];
  return float_encode(number, width);
}

static uint64_t choose_integer(const SeededInputs *inputs, Dice *dice, uint32_t width) {
  static const uint64_t firsts[] = {1, 0, 0, 1, 0, 2, 0, 0}, counts[] = {3, 2, 4, 8, 16, 6, 64, 4};
  uint64_t kind = taste(inputs, TASTE_INTEGERS, LENGTH(counts)), sign = UINT64_C(1) << (width - 1);
  uint64_t number = firsts[kind] + roll(dice, counts[kind]);
  if (taste(inputs, TASTE_ODD, 8) < 6 || !one_in(dice, 4)) return number;
  uint64_t any = roll(dice, 0), choice = roll(dice, 12);
  uint64_t odd[] = {-number, UINT64_MAX, sign, sign - 1, UINT64_C(1) << any % width};
  return choice < LENGTH(odd) ? odd[choice] : any;
}

// Indices into a large buffer lie far apart, so that the records they lead to do not overlap.
static uint64_t choose_index(Dice *dice, const InputHints *hints, uint64_t small) {
  if (hints->range) return (one_in(dice, 2) ? roll(dice, 0) : small) % hints->range;
  return roll(dice, SPREAD_OF_INDICES);
}

static uint64_t choose_bits(const SeededInputs *inputs, Dice *dice, const CellFormat *format,
                            const InputHints *hints) {
  static const uint64_t rarities[] = {0, 2, 4, 16};
  uint32_t width = format->width;
  if (format->kind == KIND_BOOL) return roll(dice, 2);
  if (format->kind == KIND_POINTER || hints->is_address)
    return (1 + roll(dice, 64)) << ADDRESS_SHIFT;
  bool is_float = format->kind == KIND_FLOAT || (hints->is_float && width >= 16);
  uint64_t rarity = rarities[taste(inputs, TASTE_COMPARED, LENGTH(rarities))];
  if (hints->comparisons && one_in(dice, rarity * (hints->is_index || is_float ? 4 : 1))) {
    uint64_t other = hints->compared[roll(dice, MIN(hints->comparisons, MAX_COMPARED_VALUES))];
    if (!is_float) return one_in(dice, 2) ? other : other + 1 - 2 * roll(dice, 2);
    double number = float_decode(other, width), step = (double)roll(dice, 3) - 1;
    if (isfinite(number) && (step != 0 || !inputs->has_tolerance))
      return float_encode(number + step * (fabs(number) + 1) / 16, width);
  }
  if (is_float) return choose_float(inputs, dice, width);
  uint64_t number = choose_integer(inputs, dice, width);
  if (hints->unit > 1 && !inputs->is_cautious &&
      one_in(dice, 2)) // else the quotient would nearly always be 0
    number = number % 4 * hints->unit + (one_in(dice, 2) ? roll(dice, hints->unit) : 0);
  if (hints->is_index && (hints->range || (inputs->has_measured_buffers && !one_in(dice, 4))))
    number = choose_index(dice, hints, number);
  // The division may be guarded in one module alone, so some seeds still try a zero.
  return hints->is_divisor && !number && taste(inputs, TASTE_DIVISORS, 6) < 5 ? 1 : number;
}

// ---- Keeping them ----

typedef struct {
  const SeededInputs *inputs;
  ResourceKey key;
} SeededQuery;

static bool is_same_resource(const void *context, uint32_t number) {
  const SeededQuery *query = context;
  return !memcmp(&query->inputs->resources.at[number - 1], &query->key, sizeof query->key);
}

uint32_t inputs_resource(SeededInputs *inputs, ResourceKey key) {
  uint32_t *number = hash_find(inputs->m, &inputs->resource_index, hash_bytes(&key, sizeof key, 0),
                               is_same_resource, &(SeededQuery){inputs, key});
  if (!*number) {
    PUSH(inputs->m, inputs->resources, key);
    *number = inputs->resources.count;
  }
  return *number;
}

static SeededWord *word_at(Module *m, InputSet *set, uint32_t resource, uint64_t offset) {
  uint32_t *number = pairmap_at(m, &set->index, resource, (uint32_t)(offset / GRANULE_BYTES));
  if (!*number) {
    PUSH(m, set->words, (SeededWord){0});
    *number = set->words.count;
  }
  return &set->words.at[*number - 1];
}

// Gives the bytes of a scalar that have no value yet those of `given`, if that is not null. Returns
// whether all had one, and sets `found` to what they have now.
static bool settle_bytes(Module *m, InputSet *set, uint32_t resource, Leaf leaf, const Cell *given,
                         Cell *found) {
  SeededWord *word = NULL;
  bool were_chosen = true;
  *found = cell_of(0);
  for (uint32_t i = 0; i < scalar_bytes(leaf.format); i++) {
    uint32_t at = (leaf.offset + i) % GRANULE_BYTES;
    if (!i || !at) word = word_at(m, set, resource, leaf.offset + i);
    bool is_chosen = word->chosen >> at & 1;
    were_chosen &= is_chosen;
    if (given && !is_chosen) {
      word->bytes[at] = (uint8_t)(given->bits >> 8 * i);
      word->chosen |= (uint8_t)(1 << at);
      word->site = given->tag;
    }
    found->bits |= (uint64_t)word->bytes[at] << 8 * i;
    found->tag = word->site;
  }
  return were_chosen;
}

// A seed that varies another takes most of its values, above all those that lead to others.
static bool inherit_bits(SeededInputs *inputs, Dice *dice, uint32_t resource, Leaf leaf,
                         const InputHints *hints, Cell *found) {
  static const uint64_t rarities[] = {3, 8, 24};
  uint64_t rarity = rarities[mix(inputs->seed, TASTE_PARENT) % LENGTH(rarities)];
  return inputs->parent && !one_in(dice, hints->is_index ? 4 * rarity : rarity) &&
         settle_bytes(inputs->m, inputs->parent, resource, leaf, NULL, found);
}

Cell inputs_read(SeededInputs *inputs, ResourceKey key, Leaf leaf, uint32_t site) {
  static const InputHints no_hints = {0};
  const InputHints *hints = site ? &inputs->hints.at[site - 1] : &no_hints;
  uint32_t resource = inputs_resource(inputs, key);
  if (leaf.format->kind == KIND_HANDLE) return cell_of(resource);
  Cell cell;
  if (!settle_bytes(inputs->m, &inputs->current, resource, leaf, NULL, &cell)) {
    Dice dice = {mix(hash_bytes(&key, sizeof key, inputs->seed), leaf.offset)};
    Cell chosen;
    if (!inherit_bits(inputs, &dice, resource, leaf, hints, &chosen))
      chosen = cell_of(choose_bits(inputs, &dice, leaf.format, hints));
    chosen.tag = site;
    settle_bytes(inputs->m, &inputs->current, resource, leaf, &chosen, &cell);
    PUSH(inputs->m, inputs->readings, (InputReading){resource, leaf.offset, cell, leaf.format});
  }
  if (leaf.format->kind == KIND_BOOL) cell.bits = cell.bits != 0;
  return cell;
}

uint64_t inputs_tail_size(SeededInputs *inputs, ResourceKey key, bool is_unsized) {
  uint32_t resource = inputs_resource(inputs, key);
  uint32_t size = idmap_get(inputs->current.sizes, resource);
  if (size) return size;
  Dice dice = {hash_bytes(&key, sizeof key, inputs->current.weather)};
  bool is_small = is_unsized && inputs->has_measured_buffers && one_in(&dice, 4);
  size = is_small ? 16U << roll(&dice, 7) : LARGE_BUFFER_BYTES;
  idmap_set(inputs->current.sizes, resource, size);
  return size;
}

// ---- From seed to seed ----

static void free_set(InputSet *set) {
  pairmap_free(&set->index);
  VEC_FREE(set->words);
  if (set->sizes) idmap_return(set->sizes);
  *set = (InputSet){0};
}

void inputs_start_seed(SeededInputs *inputs, uint64_t seed, bool is_cautious) {
  Dice dice = {seed};
  free_set(&inputs->current);
  inputs->seed = seed;
  inputs->is_cautious = is_cautious;
  inputs->readings.count = 0;
  inputs->parent = NULL;
  if (inputs->kept.count && !is_cautious && one_in(&dice, 2)) { // the later ones have come further
    uint64_t first = roll(&dice, inputs->kept.count), second = roll(&dice, inputs->kept.count);
    inputs->parent = &inputs->kept.at[MAX(first, second)];
  }
  inputs->current.sizes = idmap_take(inputs->m);
  inputs->current.weather =
      inputs->parent && !one_in(&dice, 4) ? inputs->parent->weather : roll(&dice, 0);
}

void inputs_keep(SeededInputs *inputs) {
  inputs->parent = NULL;
  idmap_return(inputs->current.sizes);
  inputs->current.sizes = NULL;
  if (inputs->kept.count == MAX_KEPT) {
    free_set(&inputs->kept.at[0]);
    memmove(inputs->kept.at, inputs->kept.at + 1, --inputs->kept.count * sizeof(InputSet));
  }
  PUSH(inputs->m, inputs->kept, inputs->current);
  inputs->current = (InputSet){0};
}

void inputs_forget(SeededInputs *inputs) {
  FOR_EACH (InputSet, set, inputs->kept) free_set(set);
  inputs->kept.count = inputs->hints.count = inputs->resources.count = 0;
  hash_free(&inputs->resource_index);
  pairmap_free(&inputs->site_index);
}

// ---- Learning ----

uint32_t inputs_site(SeededInputs *inputs, const Node *node, uint32_t scalar, bool is_old) {
  uint32_t *site = pairmap_at(inputs->m, &inputs->site_index, node->self.id, 2 * scalar + is_old);
  if (!*site) {
    PUSH(inputs->m, inputs->hints, (InputHints){0});
    *site = inputs->hints.count;
  }
  return *site;
}

static void learn_comparison(InputHints *hints, uint64_t other) {
  for (uint32_t i = 0; i < MIN(hints->comparisons, MAX_COMPARED_VALUES); i++) {
    if (hints->compared[i] == other) return;
  }
  // The first half stays, so that a loop's counter does not push out all the constants.
  uint32_t count = hints->comparisons++, half = MAX_COMPARED_VALUES / 2;
  hints->compared[count < half ? count : half + count % half] = other;
}

void inputs_learn(SeededInputs *inputs, InputUse use, Cell input, uint64_t number) {
  if (input.tag > inputs->hints.count) return;
  InputHints *hints = &inputs->hints.at[input.tag - 1];
  bool is_direct = !(input.flags & CELL_DERIVED);
  switch (use) {
  case INPUT_AS_FLOAT: hints->is_float |= is_direct; break;
  case INPUT_AS_ADDRESS: hints->is_address = true; break;
  case INPUT_AS_DIVISOR: hints->is_divisor = true; break;
  case INPUT_AS_DIVIDEND: hints->unit = MAX(hints->unit, number); break;
  case INPUT_AS_INDEX:
    hints->is_index |= is_direct || !number;
    if (number && is_direct) hints->range = hints->range ? MIN(hints->range, number) : number;
    break;
  case INPUT_COMPARED:
    if (is_direct) learn_comparison(hints, number);
    break;
  }
}
