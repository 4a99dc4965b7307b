// The rules for the variables that an entry point lists, and for their locations in Vulkan.
#include "ir/verify/rules/validator.h"

// No device has this many locations, so overlaps beyond them are not looked for.
enum { MAX_LOCATIONS = 4096 };

typedef struct {
  Validator *v;
  const EntryScope *entry;
  PairMap taken;     // by LocatedVariable.space and location: a bit for each component
  PairMap built_ins; // by storage class and built-in
  IdMap *singles;    // the storage classes of which an entry point has only one variable
  uint32_t workgroup_variables, workgroup_blocks, aliased_blocks;
} InterfaceChecker;

typedef struct {
  Value variable, type; // less the array over the vertices or primitives
  uint32_t storage;
  uint32_t space; // what must not overlap has the same: by direction, patch, stream and index
} LocatedVariable;

static uint32_t decoration_or_zero(const Validator *v, Value value, uint32_t decoration) {
  Words parameters;
  return value_decoration(v->m, value, decoration, &parameters) ? parameters.at[0] : 0;
}

// ---- Locations ----

static void take_components(InterfaceChecker *c, const LocatedVariable *var, uint64_t location,
                            uint32_t components) {
  if (location >= MAX_LOCATIONS) return;
  uint32_t *taken = pairmap_at(c->v->m, &c->taken, var->space, (uint32_t)location);
  if (*taken & components)
    fault(c->v, "%s overlaps another %s of \"%s\" at Location %u", spell(c->v, var->variable),
          var->storage == SpvStorageClassInput ? "input" : "output", c->entry->name,
          (uint32_t)location);
  *taken |= components;
}

static void take_locations(InterfaceChecker *c, const LocatedVariable *var, Value type,
                           uint32_t location, uint32_t component) {
  Validator *v = c->v;
  const TypeNotes *notes = notes_of(v, type);
  if (notes->holds & (HOLDS_BOOL | HOLDS_NO_NULL | HOLDS_OTHER_POINTER))
    fault(v, "%s cannot have a location", spell(v, type));
  uint32_t count = type_locations(v->m, v->location_counts, type).count;
  for (uint32_t i = 0; i < MIN(count, (uint32_t)MAX_LOCATIONS) && !v->is_faulted; i++)
    take_components(c, var, (uint64_t)location + i,
                    components_taken(v->m, notes->element, component, i));
}

static LocatedVariable locate(InterfaceChecker *c, Value variable, uint32_t storage) {
  Validator *v = c->v;
  Value type = variable_type(v->m, def_of(v->m, variable));
  bool has_streams =
      c->entry->stage == STAGE_GEOM && has_capability(v, SpvCapabilityGeometryStreams);
  uint32_t stream = has_streams ? decoration_or_zero(v, variable, SpvDecorationStream) : 0;
  bool is_patch = has_decoration(v, variable, SpvDecorationPatch);
  bool is_arrayed = variable_is_arrayed(v->m, variable, c->entry->stage, is_patch);
  uint32_t space = stream << 3 |
                   (uint32_t)(decoration_or_zero(v, variable, SpvDecorationIndex) == 1) << 2 |
                   (uint32_t)is_patch << 1 | (storage == SpvStorageClassInput);
  return (LocatedVariable){variable, is_arrayed ? without_array(v->m, type) : type, storage, space};
}

static void validate_member_locations(InterfaceChecker *c, const LocatedVariable *var,
                                      bool has_location) {
  Validator *v = c->v;
  const MemberNotes *members = notes_of(v, var->type)->members;
  for (uint32_t i = 0; i < def_of(v->m, var->type)->arg_count && !v->is_faulted; i++) {
    if (member_has(&members[i], SpvDecorationLocation) == has_location)
      fault(v,
            has_location ? "%s has a Location, so member %u cannot"
                         : "%s has no Location, so member %u needs one",
            spell(v, var->variable), i);
    if (!has_location)
      take_locations(c, var, type_member(v->m, var->type, i), members[i].location,
                     members[i].component);
  }
}

static void validate_locations(InterfaceChecker *c, Value variable, uint32_t storage) {
  Validator *v = c->v;
  LocatedVariable var = locate(c, variable, storage);
  const TypeNotes *notes = notes_of(v, var.type);
  if (has_decoration(v, variable, SpvDecorationBuiltIn) || notes->has_built_ins) return;
  bool has_location = has_decoration(v, variable, SpvDecorationLocation),
       is_fragment = c->entry->stage == STAGE_FRAG;
  if (has_decoration(v, variable, SpvDecorationIndex) && !is_fragment)
    fault(v, "only the outputs of fragment shaders can have an Index");
  if (has_decoration(v, variable, SpvDecorationPerVertexKHR) &&
      (!is_fragment || !is_array_type(v->m, variable_type(v->m, def_of(v->m, variable)))))
    fault(v, "PerVertexKHR is for arrays that are inputs of fragment shaders");
  if (!has_location && !has_decoration(v, var.type, SpvDecorationBlock))
    fault(v, "%s is no built-in, so it needs a Location", spell(v, variable));
  if (notes->members) validate_member_locations(c, &var, has_location);
  if (has_location)
    take_locations(c, &var, var.type, decoration_or_zero(v, variable, SpvDecorationLocation),
                   decoration_or_zero(v, variable, SpvDecorationComponent));
}

// ---- Inputs and outputs ----

static void validate_interpolation(InterfaceChecker *c, Value variable, Value type, bool is_input) {
  static const uint32_t modes[] = {SpvDecorationFlat, SpvDecorationNoPerspective,
                                   SpvDecorationSample, SpvDecorationCentroid};
  Validator *v = c->v;
  uint32_t stage = c->entry->stage;
  for (size_t i = 0; i < LENGTH(modes) && stage == (is_input ? STAGE_VERT : STAGE_FRAG); i++) {
    if (has_decoration(v, variable, modes[i]))
      fault(v, "the %s of %s are not interpolated, and cannot be %s",
            is_input ? "inputs" : "outputs", describe_stages(v, stage),
            name_enumerant(&spv_kind_Decoration, modes[i]));
  }
  bool is_exact =
      opcode_of(v->m, lane_type(v->m, type)) == SpvOpTypeInt || type_width(v->m, type) == 64;
  if (stage == STAGE_FRAG && is_input && is_exact &&
      !has_decoration(v, variable, SpvDecorationFlat))
    fault(v, "an input of %s to a fragment shader must be Flat", spell(v, type));
}

static void count_built_in(InterfaceChecker *c, uint32_t storage, uint32_t built_in) {
  if ((*pairmap_at(c->v->m, &c->built_ins, storage, built_in))++)
    fault(c->v, "\"%s\" has BuiltIn %s twice as an %s", c->entry->name,
          name_enumerant(&spv_kind_BuiltIn, built_in), spv_storage_class(storage)->name);
}

static void validate_listed_built_ins(InterfaceChecker *c, Value variable, Value type,
                                      uint32_t storage) {
  Validator *v = c->v;
  const TypeNotes *notes = notes_of(v, type);
  Words built_in;
  bool is_built_in = value_decoration(v->m, variable, SpvDecorationBuiltIn, &built_in);
  if (notes->has_built_ins && !has_decoration(v, type, SpvDecorationBlock))
    fault(v, "%s has built-ins, so it needs the decoration Block", spell(v, type));
  if (notes->has_built_ins && (*pairmap_at(v->m, &c->built_ins, storage, SpvBuiltInMax))++)
    fault(v, "\"%s\" has two blocks of built-ins as an %s", c->entry->name,
          spv_storage_class(storage)->name);
  if (!v->vulkan || (!is_built_in && !notes->has_built_ins)) return;
  if (has_decoration(v, variable, SpvDecorationLocation) ||
      has_decoration(v, variable, SpvDecorationComponent))
    fault(v, "a built-in cannot have a Location or a Component");
  if (is_built_in) count_built_in(c, storage, built_in.at[0]);
  for (uint32_t i = 0; notes->has_built_ins && i < def_of(v->m, type)->arg_count; i++)
    count_built_in(c, storage, notes->members[i].built_in);
}

static void validate_stage_variable(InterfaceChecker *c, Value variable, Value type,
                                    uint32_t storage) {
  enum { LOCATED = STAGE_VERT | STAGE_TESC | STAGE_TESE | STAGE_GEOM | STAGE_FRAG };
  Validator *v = c->v;
  bool is_input = storage == SpvStorageClassInput;
  validate_listed_built_ins(c, variable, type, storage);
  if (node_literal(c->entry->node, 0) == SpvExecutionModelMeshEXT && !is_input &&
      !is_array_type(v->m, type) && !has_decoration(v, variable, SpvDecorationBuiltIn))
    fault_type(v, "an output of a mesh shader", "an array", type);
  if (has_decoration(v, variable, SpvDecorationPerPrimitiveNV) &&
      c->entry->stage == (is_input ? STAGE_MESH : STAGE_FRAG))
    fault(v,
          "PerPrimitiveEXT is for the outputs of mesh shaders and the inputs of fragment shaders");
  if (!v->vulkan) return;
  validate_interpolation(c, variable, type, is_input);
  if (c->entry->stage & LOCATED) validate_locations(c, variable, storage);
}

// ---- The list ----

static bool is_single(const Validator *v, uint32_t storage) {
  if (storage == SpvStorageClassPushConstant)
    return v->vulkan && !has_capability(v, CAPABILITY_PUSH_CONSTANT_BANKS);
  return storage == SpvStorageClassTaskPayloadWorkgroupEXT ||
         (v->vulkan && (storage == SpvStorageClassIncomingRayPayloadKHR ||
                        storage == SpvStorageClassHitAttributeKHR ||
                        storage == SpvStorageClassIncomingCallableDataKHR));
}

static void validate_listed(InterfaceChecker *c, const Node *variable) {
  Validator *v = c->v;
  uint32_t storage = node_literal(variable, 0);
  const SpvEntry *entry = spv_storage_class(storage);
  Value type = variable_type(v->m, variable);
  if (!(entry->properties & STORAGE_ALWAYS_LISTED) && is_before_version(v, 4))
    fault(v, "before SPIR-V 1.4, an entry point lists only inputs and outputs, not %s",
          spell(v, variable->result));
  if (is_single(v, storage) && idmap_get(c->singles, storage))
    fault(v, "an entry point has only one variable in %s", entry->name);
  if (is_single(v, storage)) idmap_set(c->singles, storage, true);
  if (storage == SpvStorageClassWorkgroup) {
    bool is_block = has_decoration(v, type, SpvDecorationBlock);
    c->workgroup_variables++;
    c->workgroup_blocks += is_block;
    c->aliased_blocks += is_block && has_decoration(v, variable->result, SpvDecorationAliased);
  }
  if (!(entry->properties & STORAGE_ALWAYS_LISTED)) return;
  visit(v, variable);
  validate_stage_variable(c, variable->result, type, storage);
}

static void validate_workgroup_blocks(const InterfaceChecker *c) {
  Validator *v = c->v;
  if (!c->workgroup_blocks) return;
  need_capability(v, SpvCapabilityWorkgroupMemoryExplicitLayoutKHR, "a Block in Workgroup");
  if (has_capability(v, CAPABILITY_UNTYPED_POINTERS)) return;
  if (c->workgroup_blocks != c->workgroup_variables)
    fault(v, "if one Workgroup variable is a Block, all must be");
  if (c->workgroup_blocks > 1 && c->aliased_blocks != c->workgroup_blocks)
    fault(v, "Workgroup blocks share their memory, so each must be Aliased");
}

void validate_interface(Validator *v, const EntryScope *entry) {
  Module *m = v->m;
  InterfaceChecker c = {v, entry, .singles = idmap_take(m)};
  IdMap *listed = idmap_take(m);
  FOR_EACH (const Value, variable, values_from(node_args(entry->node), 1)) {
    visit(v, entry->node);
    if (!spv_is_variable(opcode_of(m, *variable)))
      fault(v, "an entry point lists variables, which %s is not", spell(v, *variable));
    else if (!idmap_get(listed, variable->id))
      validate_listed(&c, def_of(m, *variable));
    else if (!is_before_version(v, 4))
      fault(v, "%s is listed twice", spell(v, *variable));
    idmap_set(listed, variable->id, true);
  }
  visit(v, entry->node);
  validate_workgroup_blocks(&c);
  idmap_return(listed);
  idmap_return(c.singles);
  pairmap_free(&c.taken);
  pairmap_free(&c.built_ins);
}
