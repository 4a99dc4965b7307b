#include "ir/core/attrs.h"

#include "ir/core/edit.h"

enum { MAX_UNDIGESTED_WORDS = 64 };

typedef struct {
  const Module *m;
  Words words;
} BlobKey;

static bool matches_blob(const void *key, uint32_t id) {
  const BlobKey *blob = key;
  return words_equal(blob->words, attrs_words(blob->m, (Attrs){id}));
}

uint32_t words_intern(Module *m, Words words) {
  size_t size = words.count * sizeof(uint32_t);
  uint32_t *id = hash_find(m, &m->blob_index, hash_bytes(words.at, size, 0), matches_blob,
                           &(BlobKey){m, words});
  if (!*id) {
    const uint32_t *copy = memcpy(arena_alloc(m, &m->heap.arena, size), words.at, size);
    uint32_t index = pages_add(m, &m->blobs, sizeof(Blob));
    *PAGES_AT(Blob, m->blobs, index) = (Blob){.at = copy, .count = words.count};
    *id = index;
  }
  return *id;
}

void words_add_string(Module *m, WordVec *words, const char *text, size_t length) {
  size_t count = length / sizeof(uint32_t) + 1;
  RESERVE(m, *words, count);
  words->at[words->count + count - 1] = 0;
  copy_array(words->at + words->count, 0, text, length, 1);
  words->count += (uint32_t)count;
}

Str str_intern(Module *m, const char *text, size_t length) {
  WordVec words = {0};
  words_add_string(m, &words, text, length);
  Str str = {words_intern(m, WORDS_OF(words))};
  VEC_FREE(words);
  return str;
}

Words str_words(const Module *m, Str str) {
  return attrs_words(m, (Attrs){str.id});
}

const char *str_text(const Module *m, Str str) {
  return str.id ? (const char *)str_words(m, str).at : "";
}

void attrs_add(Module *m, WordVec *list, Inst attr) {
  const uint32_t head[ATTR_HEAD] = {attr.opcode, attr.args.count, attr.literals.count};
  APPEND(m, *list, head, ATTR_HEAD);
  APPEND(m, *list, attr.args.at, attr.args.count);
  APPEND(m, *list, attr.literals.at, attr.literals.count);
}

static Attrs make_digest(Module *m, Attrs attrs) {
  IdMap *seen = idmap_take(m);
  WordVec list = {0};
  FOR_ATTRS (m, attr, attrs) {
    uint32_t kind =
        attr.opcode == SpvOpDecorate ? spv_opcode_bound + attr.literals.at[0] : attr.opcode;
    if (!idmap_get(seen, kind)) attrs_add(m, &list, attr);
    idmap_set(seen, kind, true);
  }
  Attrs digest = {words_intern(m, WORDS_OF(list))};
  VEC_FREE(list);
  idmap_return(seen);
  return digest;
}

Attrs attrs_intern(Module *m, const WordVec *list) {
  Attrs attrs = {list->count ? words_intern(m, WORDS_OF(*list)) : 0};
  Blob *blob = PAGES_AT(Blob, m->blobs, attrs.id);
  if (list->count > MAX_UNDIGESTED_WORDS && !blob->digest.id) blob->digest = make_digest(m, attrs);
  return attrs;
}

Attrs attrs_with(Module *m, Attrs attrs, Inst attr) {
  FOR_ATTRS (m, present, attrs) {
    if (inst_equal(present, attr)) return attrs;
  }
  WordVec list = {0};
  Words before = attrs_words(m, attrs);
  APPEND(m, list, before.at, before.count);
  attrs_add(m, &list, attr);
  attrs = attrs_intern(m, &list);
  VEC_FREE(list);
  return attrs;
}

Attrs attrs_without_repeats(Module *m, Attrs attrs) {
  IdMap *seen = idmap_take(m);
  WordVec list = {0};
  FOR_ATTRS (m, attr, attrs) {
    uint32_t start = list.count;
    attrs_add(m, &list, attr);
    uint32_t key = words_intern(m, words_from(WORDS_OF(list), start));
    if (idmap_get(seen, key)) list.count = start;
    idmap_set(seen, key, true);
  }
  attrs = attrs_intern(m, &list);
  VEC_FREE(list);
  idmap_return(seen);
  return attrs;
}

bool value_decoration(const Module *m, Value value, uint32_t decoration, Words *parameters) {
  FOR_ATTRS (m, attr, attrs_digest(m, value_at(m, value)->attrs)) {
    if (attr.opcode != SpvOpDecorate || attr.literals.at[0] != decoration) continue;
    if (parameters) *parameters = words_from(attr.literals, 1);
    return true;
  }
  return false;
}

bool parameter_has_attribute(const Module *m, Value parameter, uint32_t attribute) {
  FOR_ATTRS (m, attr, value_at(m, parameter)->attrs) {
    if (attr.opcode == SpvOpDecorate && attr.literals.at[0] == SpvDecorationFuncParamAttr &&
        attr.literals.at[1] == attribute)
      return true;
  }
  return false;
}

uint32_t attrs_classify(const Module *m, Attrs attrs) {
  uint32_t properties = DECORATION_KNOWN;
  FOR_ATTRS (m, attr, attrs) {
    if (attr_decorates_value(attr)) properties |= spv_decoration_properties(attr.literals.at[0]);
  }
  return PAGES_AT(Blob, m->blobs, attrs.id)->decorations = properties;
}

void value_undecorate(Module *m, Value value, uint32_t decoration) {
  WordVec kept = {0};
  FOR_ATTRS (m, attr, value_at(m, value)->attrs) {
    if (!attr_decorates_value(attr) || attr.literals.at[0] != decoration) attrs_add(m, &kept, attr);
  }
  value_set_attrs(m, value, attrs_intern(m, &kept));
  VEC_FREE(kept);
}

Attrs attrs_for_phi(Module *m, Attrs attrs) {
  Attrs kept = {0};
  FOR_ATTRS (m, attr, attrs_digest(m, attrs)) {
    if (attr.opcode == SpvOpDecorate &&
        (spv_decoration_properties(attr.literals.at[0]) & DECORATION_FOLLOWS_VALUE))
      kept = attrs_with(m, kept, attr);
  }
  return kept;
}

bool attrs_have_opcode(const Module *m, Attrs attrs, uint32_t opcode) {
  FOR_ATTRS (m, attr, attrs_digest(m, attrs)) {
    if (attr.opcode == opcode) return true;
  }
  return false;
}

Place place_split(const Module *m, Attrs place) {
  Place split = {0};
  FOR_ATTRS (m, attr, place) {
    if (attr.opcode == SpvOpLine)
      split.parts[PLACE_LINE] = attr;
    else
      split.parts[attr.literals.at[0] == DEBUG_SCOPE ? PLACE_SCOPE : PLACE_DEBUG_LINE] = attr;
  }
  return split;
}

Attrs place_intern(Module *m, const Place *place) {
  WordVec list = {0};
  for (int part = 0; part < PLACE_PARTS; part++) {
    if (place->parts[part].opcode) attrs_add(m, &list, place->parts[part]);
  }
  Attrs attrs = attrs_intern(m, &list);
  VEC_FREE(list);
  return attrs;
}

bool value_can_stand_for(const Module *m, Value replacement, Value old) {
  return !value_at(m, old)->attrs.id || !value_decoration(m, old, SpvDecorationNonUniform, NULL) ||
         value_is_global(m, replacement) ||
         value_decoration(m, replacement, SpvDecorationNonUniform, NULL);
}
