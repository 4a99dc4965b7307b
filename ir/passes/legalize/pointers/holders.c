#include "ir/passes/legalize/pointers/holders.h"

#include "ir/core/constants.h"
#include "ir/core/diagnostic.h"

enum {
  MAX_CHANGES = 4,   // of one referent in later runs, before its moving bounds are given up
  MAX_IN_NUMBER = 8, // objects that one number, or the numbers in one memory, tell apart
  MAX_SLOTS = 16,    // places that one holder tells apart, of the pointers into one object
};

OffsetSet referent_reach(const Referent *referent) {
  return offsets_join(referent->offsets, offsets_shift(referent->offsets, referent->slack));
}

typedef struct {
  const PointerLowering *p;
  const Referent *wanted;
} ReferentKey;

static bool matches_referent(const void *key, uint32_t number) {
  const Referent *wanted = ((const ReferentKey *)key)->wanted;
  const Referent *found = referent_at(((const ReferentKey *)key)->p, number);
  return found->holder == wanted->holder && found->object == wanted->object &&
         found->slot == wanted->slot;
}

static uint32_t *find_referent(ReferentSolver *s, const Referent *wanted) {
  const int64_t key[] = {wanted->holder, wanted->object, wanted->slot};
  return hash_find(s->m, &s->index, hash_bytes(key, sizeof key, 0), matches_referent,
                   &(ReferentKey){s->p, wanted});
}

void holder_note_reader(ReferentSolver *s, Value holder) {
  PUSH(s->m, s->readers, (HolderReader){s->rule->self, idmap_get(s->first_reader, holder.id)});
  idmap_set(s->first_reader, holder.id, s->readers.count - 1);
}

static void wake_readers(ReferentSolver *s, Value holder) {
  for (uint32_t i = idmap_get(s->first_reader, holder.id); i; i = s->readers.at[i].next) {
    NodeId reader = s->readers.at[i].node;
    if (!idmap_get(s->is_queued, reader.id)) PUSH(s->m, s->queue, node_at(s->m, reader));
    idmap_set(s->is_queued, reader.id, true);
  }
}

Value holder_watched(ReferentSolver *s, Value holder) {
  if (!(*pairmap_at(s->m, &s->has_read, holder.id, s->rule->self.id))++)
    holder_note_reader(s, holder);
  return holder;
}

// Returns whether `known` has changed. A cursor in a loop would move its bound without end.
static bool merge_referent(Referent *known, Referent more, bool counts) {
  Referent before = *known;
  known->offsets = offsets_join(before.offsets, more.offsets);
  if (more.slack && before.slack && more.slack != before.slack)
    known->offsets = offsets_join(known->offsets, referent_reach(&more));
  known->slack = before.slack ? before.slack : more.slack;
  known->is_cast |= more.is_cast;
  known->is_lost |= more.is_lost;
  if (offsets_equal(known->offsets, before.offsets))
    return known->slack != before.slack || known->is_cast != before.is_cast ||
           known->is_lost != before.is_lost;
  if (before.changes < MAX_CHANGES) {
    known->changes = (uint8_t)(before.changes + counts);
    return true;
  }
  if (known->offsets.low < before.offsets.low) known->offsets.low = -FAR_OFFSET;
  if (known->offsets.high > before.offsets.high) known->offsets.high = FAR_OFFSET;
  return true;
}

void holder_insert(ReferentSolver *s, Value holder, Referent referent) {
  PointerLowering *p = s->p;
  referent.holder = holder.id;
  uint32_t *number = find_referent(s, &referent);
  if (*number) {
    if (merge_referent(&p->referents.at[*number], referent, !s->is_first_run))
      wake_readers(s, holder);
    return;
  }
  // Each load from a long table would otherwise go through all its entries.
  if (referent.slot > 0 &&
      ++*pairmap_at(s->m, &s->slot_counts, holder.id, referent.object) > MAX_SLOTS) {
    referent.slot = ANY_SLOT;
    holder_insert(s, holder, referent);
    return;
  }
  uint32_t numbers = idmap_get(s->in_numbers, holder.id);
  if (referent.is_number && numbers >= MAX_IN_NUMBER) {
    // A checksum over many addresses would hand them all on to everything that it reaches.
    Referent any = {referent.object, 0, offsets_any(), .is_cast = true};
    if (any.object != EXPOSED_OBJECT) holder_insert(s, s->memories.at[EXPOSED_OBJECT], any);
    holder_insert(s, holder,
                  (Referent){EXPOSED_OBJECT, .slot = ANY_SLOT, .offsets = offsets_any()});
    return;
  }
  idmap_set(s->in_numbers, holder.id, numbers + referent.is_number);
  referent.changes = 0;
  referent.next = idmap_get(p->first_referent, holder.id);
  *number = p->referents.count;
  idmap_set(p->first_referent, holder.id, p->referents.count);
  PUSH(s->m, p->referents, referent);
  wake_readers(s, holder);
}

Referent holder_step(ReferentSolver *s, uint32_t number) {
  if (!s->steps_left--)
    fail_on(s->m, s->rule, "too many pointers here may each refer to too many variables");
  return *referent_at(s->p, number);
}

void holder_add(ReferentSolver *s, Value holder, Referent referent) {
  Value type = type_of(s->m, holder);
  if (type_is_lowered(s->l, type)) {
    referent.slot = 0;
    referent.is_number = false;
    if (value_decoration(s->m, holder, SpvDecorationNonUniform, NULL))
      object_of(s->p, &referent)->is_non_uniform = true;
    if (referent.object != EXPOSED_OBJECT) {
      holder_insert(s, holder, referent);
      return;
    }
    Value exposed = holder_watched(s, s->memories.at[EXPOSED_OBJECT]);
    FOR_HELD(s, any, exposed) holder_insert(s, holder, any);
    return;
  }
  // Whatever is decoded may be null anyway.
  if (referent.object == NULL_OBJECT || opcode_of(s->m, type) == SpvOpTypeBool) return;
  if (type_width(s->m, type)) referent.slot = 0;
  referent.is_number |= type.id && !type_holds_pointer(s->l, type);
  object_of(s->p, &referent)->is_encoded = true;
  holder_insert(s, holder, referent);
}

void holder_put(ReferentSolver *s, Value value, Value holder, OffsetSet places) {
  FOR_HELD(s, referent, value) {
    bool is_known = referent.slot != ANY_SLOT && offsets_are_constant(places) && places.low >= 0;
    referent.slot = is_known ? referent.slot + places.low : ANY_SLOT;
    holder_add(s, holder, referent);
  }
}

void holder_flow(ReferentSolver *s, Value from, Value to) {
  holder_put(s, from, to, offsets_exactly(0));
}

void holder_take(ReferentSolver *s, Value holder, OffsetSet places, Value value) {
  int64_t size = extent_of(s->l, type_of(s->m, value));
  FOR_HELD(s, referent, holder) {
    if (referent.slot != ANY_SLOT) {
      OffsetSet starts = offsets_within(places, referent.slot - size + 1, referent.slot);
      if (offsets_are_empty(starts)) continue;
      referent.slot = offsets_are_constant(starts) ? referent.slot - starts.low : ANY_SLOT;
    }
    holder_add(s, value, referent);
  }
}
