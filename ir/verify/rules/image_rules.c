// The rules for image types, and for the ops on images: what their types say of coordinates,
// texels and image operands.
#include "ir/verify/rules/validator.h"

enum { SAMPLED_UNKNOWN, SAMPLED_WITH_SAMPLER, SAMPLED_STORAGE };

// The operands of an OpTypeImage.
typedef struct {
  Value type, sampled_type;
  uint32_t dim, depth, arrayed, multisampled, sampled, format;
} ImageKind;

// For an image or a sampled image. Blank for any other type.
static ImageKind image_kind(const Module *m, Value type) {
  if (opcode_of(m, type) == SpvOpTypeSampledImage) type = def_of(m, type)->args[0];
  const Node *def = def_of(m, type);
  if (def->opcode != SpvOpTypeImage) return (ImageKind){.type = type};
  const uint32_t *word = node_literals(def).at;
  return (ImageKind){type, def->args[0], word[0], word[1], word[2], word[3], word[4], word[5]};
}

static bool has_levels(ImageKind image) {
  return image.dim <= SpvDimCube && !image.multisampled;
}

// How many numbers give a place in one layer.
static uint32_t plane_size(ImageKind image) {
  if (image.dim == SpvDim1D || image.dim == SpvDimBuffer) return 1;
  return image.dim == SpvDim3D || image.dim == SpvDimCube ? 3 : 2;
}

static const SpvEntry *format_of(ImageKind image) {
  return spv_find_number(&spv_kind_ImageFormat.enumerants, image.format);
}

// ---- Types ----

static void validate_vulkan_image_type(Validator *v, ImageKind image) {
  uint32_t width = type_width(v->m, image.sampled_type);
  if (width != 32 && (width != 64 || opcode_of(v->m, image.sampled_type) != SpvOpTypeInt))
    fault_type(v, "in Vulkan, an image's sampled type", "f32, or an integer of 32 or 64 bits",
               image.sampled_type);
  if (image.sampled == SAMPLED_UNKNOWN)
    fault(v, "in Vulkan, an image is sampled (1) or storage (2), not 0");
  if (image.dim == SpvDimRect) fault(v, "Vulkan has no Rect images");
  if (image.dim == SpvDimSubpassData && image.arrayed)
    fault(v, "in Vulkan, a subpass input cannot be arrayed");
  const SpvEntry *format = format_of(image);
  if (format && !type_fits(v, image.sampled_type, spv_rules(format)->type))
    fault_type(v, format_text(v->m, "the sampled type of %s", format->name),
               describe_pattern(v, spv_rules(format)->type), image.sampled_type);
}

void validate_image_type(Validator *v, const RuledOp *op) {
  ImageKind image = image_kind(v->m, op->result);
  if (image.depth > 2 || image.sampled > 2) fault(v, "an image's Depth and Sampled are 0, 1 or 2");
  if (image.arrayed > 1 || image.multisampled > 1) fault(v, "an image's Arrayed and MS are 0 or 1");
  if (image.dim >= SpvDimSubpassData) {
    if (image.sampled != SAMPLED_STORAGE || image.format != SpvImageFormatUnknown)
      fault(v, "an attachment has Sampled 2 and the format Unknown");
  } else if (image.multisampled && image.sampled == SAMPLED_STORAGE) {
    need_capability(v, SpvCapabilityStorageImageMultisample, "a multisampled storage image");
  }
  if (opcode_of(v->m, image.sampled_type) == SpvOpTypeInt &&
      type_width(v->m, image.sampled_type) == 64)
    need_capability(v, SpvCapabilityInt64ImageEXT, "an image of 64-bit integers");
  if (v->vulkan) validate_vulkan_image_type(v, image);
}

void validate_sampled_image_type(Validator *v, const RuledOp *op) {
  ImageKind image = image_kind(v->m, operand_at(op, 0));
  if (image.sampled > SAMPLED_WITH_SAMPLER)
    fault(v, "%s is a storage image, and takes no sampler", spell(v, image.type));
  if (image.dim == SpvDimBuffer && v->is_whole && !is_before_version(v, 6))
    fault(v, "since SPIR-V 1.6, a Buffer image takes no sampler");
}

// OpSampledImage, whose two images may differ in Depth, and OpImage.
void validate_sampled_image(Validator *v, const RuledOp *op) {
  ImageKind given = image_kind(v->m, operand_type(v, op, 0)), made = image_kind(v->m, op->type);
  if (op->opcode == SpvOpImage) {
    expect_type(v, "the result of Image", op->type, given.type);
    return;
  }
  if (!SAME(given.sampled_type, made.sampled_type) || given.dim != made.dim ||
      given.arrayed != made.arrayed || given.multisampled != made.multisampled ||
      given.sampled != made.sampled || given.format != made.format)
    expect_type(v, name_operand(v, op, 0), given.type, made.type);
}

// ---- Reading and writing texels ----

typedef enum {
  TEXEL_IMPLICIT_LOD = 1 << 0,
  TEXEL_EXPLICIT_LOD = 1 << 1,
  TEXEL_GATHER = 1 << 2,
  TEXEL_FETCH = 1 << 3,
  TEXEL_READ = 1 << 4,
  TEXEL_WRITE = 1 << 5,
  TEXEL_PROJECTS = 1 << 6,
  TEXEL_COMPARES = 1 << 7,
} TexelAction;

static uint32_t texel_action(uint32_t opcode) {
  switch (opcode) {
  case SpvOpImageSampleImplicitLod:
  case SpvOpImageSparseSampleImplicitLod: return TEXEL_IMPLICIT_LOD;
  case SpvOpImageSampleExplicitLod:
  case SpvOpImageSparseSampleExplicitLod: return TEXEL_EXPLICIT_LOD;
  case SpvOpImageSampleDrefImplicitLod:
  case SpvOpImageSparseSampleDrefImplicitLod: return TEXEL_IMPLICIT_LOD | TEXEL_COMPARES;
  case SpvOpImageSampleDrefExplicitLod:
  case SpvOpImageSparseSampleDrefExplicitLod: return TEXEL_EXPLICIT_LOD | TEXEL_COMPARES;
  case SpvOpImageSampleProjImplicitLod: return TEXEL_IMPLICIT_LOD | TEXEL_PROJECTS;
  case SpvOpImageSampleProjExplicitLod: return TEXEL_EXPLICIT_LOD | TEXEL_PROJECTS;
  case SpvOpImageSampleProjDrefImplicitLod:
    return TEXEL_IMPLICIT_LOD | TEXEL_PROJECTS | TEXEL_COMPARES;
  case SpvOpImageSampleProjDrefExplicitLod:
    return TEXEL_EXPLICIT_LOD | TEXEL_PROJECTS | TEXEL_COMPARES;
  case SpvOpImageGather:
  case SpvOpImageSparseGather: return TEXEL_GATHER;
  case SpvOpImageDrefGather:
  case SpvOpImageSparseDrefGather: return TEXEL_GATHER | TEXEL_COMPARES;
  case SpvOpImageFetch:
  case SpvOpImageSparseFetch: return TEXEL_FETCH;
  case SpvOpImageWrite: return TEXEL_WRITE;
  default: return TEXEL_READ;
  }
}

typedef struct {
  const RuledOp *op;
  ImageKind image;
  uint32_t action, mask;
  uint32_t next; // the operand that the next image operand takes
  Value texel;   // the type
} TexelAccess;

static void refuse_image(Validator *v, const RuledOp *op, ImageKind image, const char *wanted) {
  fault(v, "%s needs %s, not %s", op->entry->name, wanted, spell(v, image.type));
}

static void validate_storage_access(Validator *v, const TexelAccess *a) {
  ImageKind image = a->image;
  bool is_attachment = image.dim >= SpvDimSubpassData;
  if (image.sampled == SAMPLED_WITH_SAMPLER || (is_attachment && a->op->opcode != SpvOpImageRead))
    refuse_image(v, a->op, image, "a storage image");
  if (is_attachment) limit_stages(v, STAGE_FRAG, "a read of a subpass input", RULE_NONE);
  if (image.sampled == SAMPLED_STORAGE) {
    const char *what = "access to such a storage image";
    if (image.dim == SpvDim1D) need_capability(v, SpvCapabilityImage1D, what);
    if (image.dim == SpvDimRect) need_capability(v, SpvCapabilityImageRect, what);
    if (image.dim == SpvDimBuffer) need_capability(v, SpvCapabilityImageBuffer, what);
    if (image.dim == SpvDimCube && image.arrayed)
      need_capability(v, SpvCapabilityImageCubeArray, what);
    if (image.multisampled && image.arrayed) need_capability(v, SpvCapabilityImageMSArray, what);
  }
  if (!v->vulkan) return;
  if (image.format == SpvImageFormatUnknown && !is_attachment)
    need_capability(v,
                    a->action & TEXEL_WRITE ? SpvCapabilityStorageImageWriteWithoutFormat
                                            : SpvCapabilityStorageImageReadWithoutFormat,
                    "access to an image of the format Unknown");
  if ((a->action & TEXEL_READ) && lane_count(v->m, a->texel) != 4)
    fault_type(v, "in Vulkan, a texel that is read", "a vec4", a->texel);
}

static void validate_image_use(Validator *v, const TexelAccess *a) {
  ImageKind image = a->image;
  bool is_flat = image.dim == SpvDim2D || image.dim == SpvDimRect;
  if (a->action & (TEXEL_READ | TEXEL_WRITE))
    validate_storage_access(v, a);
  else if (!(a->action & TEXEL_FETCH) && image.multisampled)
    refuse_image(v, a->op, image, "an image that is not multisampled");
  if ((a->action & TEXEL_FETCH) &&
      (image.sampled != SAMPLED_WITH_SAMPLER || image.dim == SpvDimCube))
    refuse_image(v, a->op, image, "an image with Sampled 1 that is no Cube");
  if ((a->action & TEXEL_GATHER) && !is_flat && image.dim != SpvDimCube)
    refuse_image(v, a->op, image, "a 2D, Cube or Rect image");
  if ((a->action & TEXEL_PROJECTS) &&
      (image.arrayed || image.dim == SpvDimCube || image.dim > SpvDimRect))
    refuse_image(v, a->op, image, "a 1D, 2D, 3D or Rect image that is not arrayed");
  if ((a->action & TEXEL_COMPARES) && v->vulkan && image.dim == SpvDim3D)
    refuse_image(v, a->op, image, "an image that is not 3D");
  if (a->action == TEXEL_GATHER && v->vulkan && !is_any_constant(v, operand_at(a->op, 2)))
    fault(v, "in Vulkan, the component to gather must be a constant");
}

static bool is_zero(const Module *m, Value value) {
  uint64_t bits = 0;
  return opcode_of(m, value) == SpvOpConstantNull || (const_get_int(m, value, &bits) && !bits);
}

static void validate_coordinate(Validator *v, const RuledOp *op, ImageKind image, uint32_t least) {
  Module *m = v->m;
  Value coordinate = operand_at(op, 1), type = type_of(m, coordinate);
  uint32_t lanes = lane_count(m, type);
  if (lanes < least || (op->opcode == SpvOpImageTexelPointer && lanes != least))
    fault(v, "the coordinate for %s needs %u components, but is %s", spell(v, image.type), least,
          spell(v, type));
  const Node *def = def_of(m, coordinate);
  bool is_origin =
      is_zero(m, coordinate) || (def->opcode == SpvOpConstantComposite && def->arg_count == 2 &&
                                 is_zero(m, def->args[0]) && is_zero(m, def->args[1]));
  if (image.dim == SpvDimSubpassData && v->is_whole && !is_origin)
    fault(v, "the coordinate of a subpass input must be the constant (0, 0)");
}

// ---- Image operands ----

static void refuse_operand(Validator *v, const TexelAccess *a, uint32_t bit, bool fits_op,
                           bool fits_image) {
  const char *name = name_enumerant(&spv_kind_ImageOperands, bit);
  if (!fits_op) fault(v, "%s cannot have %s here", a->op->entry->name, name);
  if (!fits_image) fault(v, "there is no %s for %s", name, spell(v, a->image.type));
}

// Takes the next operand, which must have this many 32-bit numbers.
static Value take_numbers(Validator *v, TexelAccess *a, uint32_t bit, uint32_t opcode,
                          uint32_t lanes) {
  Module *m = v->m;
  Value operand = operand_at(a->op, a->next++), type = type_of(m, operand),
        lane = lane_type(m, type);
  if (opcode_of(m, lane) == opcode && type_width(m, lane) == 32 && lane_count(m, type) == lanes)
    return operand;
  const char *scalar = opcode == SpvOpTypeFloat ? "f32" : "i32|u32";
  fault_type(v, name_enumerant(&spv_kind_ImageOperands, bit),
             lanes > 1 ? format_text(m, "vec%u<%s>", lanes, scalar) : scalar, type);
  return operand;
}

static void validate_four_offsets(Validator *v, Value offsets) {
  Module *m = v->m;
  Value type = type_of(m, offsets), offset = without_array(m, type), lane = lane_type(m, offset);
  if (opcode_of(m, type) != SpvOpTypeArray || type_member_count(m, type) != 4 ||
      lane_count(m, offset) != 2 || opcode_of(m, lane) != SpvOpTypeInt || type_width(m, lane) != 32)
    fault_type(v, "ConstOffsets", "array<vec2<i32|u32>, 4>", type);
  if (!is_any_constant(v, offsets)) fault(v, "ConstOffsets must be a constant");
}

static void validate_level_operand(Validator *v, TexelAccess *a, uint32_t bit) {
  bool is_amd_gather =
      a->action == TEXEL_GATHER && has_capability(v, SpvCapabilityImageGatherBiasLodAMD);
  bool is_amd_storage = (a->action & (TEXEL_READ | TEXEL_WRITE)) &&
                        has_capability(v, SpvCapabilityImageReadWriteLodAMD);
  bool is_implicit = a->action & TEXEL_IMPLICIT_LOD, has_grad = a->mask & SpvImageOperandsGradMask;
  bool is_integer = (a->action & TEXEL_FETCH) || is_amd_storage;
  bool fits = bit == SpvImageOperandsBiasMask ? is_implicit || is_amd_gather
              : bit == SpvImageOperandsLodMask
                  ? !has_grad && ((a->action & TEXEL_EXPLICIT_LOD) || is_integer || is_amd_gather)
                  : is_implicit || has_grad;
  refuse_operand(v, a, bit, fits, has_levels(a->image));
  take_numbers(v, a, bit, is_integer ? SpvOpTypeInt : SpvOpTypeFloat, 1);
}

static void validate_image_operand(Validator *v, TexelAccess *a, uint32_t bit) {
  uint32_t plane = plane_size(a->image);
  bool is_cube = a->image.dim == SpvDimCube;
  switch (bit) {
  case SpvImageOperandsBiasMask:
  case SpvImageOperandsLodMask:
  case SpvImageOperandsMinLodMask: validate_level_operand(v, a, bit); break;
  case SpvImageOperandsGradMask:
    refuse_operand(v, a, bit, a->action & TEXEL_EXPLICIT_LOD, true);
    take_numbers(v, a, bit, SpvOpTypeFloat, plane);
    take_numbers(v, a, bit, SpvOpTypeFloat, plane);
    break;
  case SpvImageOperandsConstOffsetMask:
    refuse_operand(v, a, bit, true, !is_cube);
    if (!is_any_constant(v, take_numbers(v, a, bit, SpvOpTypeInt, plane)) && v->is_whole)
      fault(v, "ConstOffset must be a constant");
    break;
  case SpvImageOperandsOffsetMask:
    if (v->vulkan && !(a->action & TEXEL_GATHER))
      fault(v, "in Vulkan, only a gather can have an Offset that is no ConstOffset");
    refuse_operand(v, a, bit, true, !is_cube);
    take_numbers(v, a, bit, SpvOpTypeInt, plane);
    break;
  case SpvImageOperandsConstOffsetsMask:
    refuse_operand(v, a, bit, a->action & TEXEL_GATHER, !is_cube);
    validate_four_offsets(v, operand_at(a->op, a->next++));
    break;
  case SpvImageOperandsSampleMask:
    refuse_operand(v, a, bit, a->action & (TEXEL_FETCH | TEXEL_READ | TEXEL_WRITE),
                   a->image.multisampled);
    take_numbers(v, a, bit, SpvOpTypeInt, 1);
    break;
  case SpvImageOperandsMakeTexelAvailableMask:
  case SpvImageOperandsMakeTexelVisibleMask: {
    uint32_t action = bit == SpvImageOperandsMakeTexelVisibleMask ? TEXEL_READ : TEXEL_WRITE;
    refuse_operand(v, a, bit,
                   (a->action & action) && (a->mask & SpvImageOperandsNonPrivateTexelMask), true);
    Value scope = take_numbers(v, a, bit, SpvOpTypeInt, 1);
    if (v->is_whole) validate_memory_scope(v, scope);
    break;
  }
  case SpvImageOperandsSignExtendMask:
  case SpvImageOperandsZeroExtendMask:
    refuse_operand(v, a, bit, true, opcode_of(v->m, lane_type(v->m, a->texel)) == SpvOpTypeInt);
    break;
  default: break;
  }
}

static void validate_signedness(Validator *v, const TexelAccess *a) {
  const Node *sampled = def_of(v->m, a->image.sampled_type);
  const SpvEntry *format = format_of(a->image);
  if (!v->vulkan || !format || !a->image.format || sampled->opcode != SpvOpTypeInt) return;
  bool is_signed = (a->mask & SpvImageOperandsSignExtendMask) ||
                   (node_literal(sampled, 1) && !(a->mask & SpvImageOperandsZeroExtendMask));
  if (is_signed != ((spv_rules(format)->usage & USAGE_SIGNED) != 0))
    fault(v, "the texel is %s, but the format %s is not", is_signed ? "signed" : "unsigned",
          format->name);
}

static void validate_image_operands(Validator *v, TexelAccess *a) {
  uint32_t offsets = a->mask & (SpvImageOperandsConstOffsetMask | SpvImageOperandsOffsetMask |
                                SpvImageOperandsConstOffsetsMask | SpvImageOperandsOffsetsMask);
  if (offsets & (offsets - 1)) fault(v, "an op has at most one kind of offset");
  if (a->image.multisampled && !(a->mask & SpvImageOperandsSampleMask))
    fault(v, "a multisampled image needs the operand Sample");
  if ((a->action & TEXEL_EXPLICIT_LOD) &&
      !(a->mask & (SpvImageOperandsLodMask | SpvImageOperandsGradMask)))
    (a->mask ? caution : fault)(v, "%s needs Lod or Grad", a->op->entry->name);
  for (uint32_t rest = a->mask; rest; rest &= rest - 1) validate_image_operand(v, a, rest & -rest);
  validate_signedness(v, a);
}

void validate_texel(Validator *v, const RuledOp *op) {
  Module *m = v->m;
  TexelAccess a = {op,
                   image_kind(m, operand_type(v, op, 0)),
                   texel_action(op->opcode),
                   literal_at(op, 0),
                   op->entry->leading_ids,
                   op->type};
  if (a.action & TEXEL_WRITE) a.texel = operand_type(v, op, 2);
  if (opcode_of(m, a.texel) == SpvOpTypeStruct) a.texel = type_member(m, a.texel, 1); // sparse
  if (opcode_of(m, a.image.sampled_type) != SpvOpTypeVoid &&
      !SAME(lane_type(m, a.texel), a.image.sampled_type))
    fault(v, "a texel of %s is made of %s, but this is %s", spell(v, a.image.type),
          spell(v, a.image.sampled_type), spell(v, a.texel));
  validate_image_use(v, &a);
  // A storage image that is a cube counts its faces as layers.
  bool has_faces = a.image.dim == SpvDimCube && (a.action & (TEXEL_READ | TEXEL_WRITE));
  validate_coordinate(
      v, op, a.image,
      has_faces ? 3 : plane_size(a.image) + a.image.arrayed + !!(a.action & TEXEL_PROJECTS));
  validate_image_operands(v, &a);
}

// ---- Other ops ----

static bool has_atomic_format(const Validator *v, uint32_t format) {
  return format == SpvImageFormatR32f || format == SpvImageFormatR32i ||
         format == SpvImageFormatR32ui || format == SpvImageFormatR64i ||
         format == SpvImageFormatR64ui || has_capability(v, CAPABILITY_ATOMIC_FLOAT16_VECTOR);
}

void validate_texel_pointer(Validator *v, const RuledOp *op) {
  Module *m = v->m;
  Value pointee = type_pointee(m, operand_type(v, op, 0)), texel = type_pointee(m, op->type);
  if (!pointee.id) fault_type(v, name_operand(v, op, 0), "a typed pointer", operand_type(v, op, 0));
  ImageKind image = image_kind(m, pointee);
  if (texel.id && !has_capability(v, CAPABILITY_ATOMIC_FLOAT16_VECTOR))
    expect_type(v, "what the result points to", texel, image.sampled_type);
  if (image.dim >= SpvDimSubpassData) refuse_image(v, op, image, "a storage image");
  if (v->vulkan && !has_atomic_format(v, image.format))
    refuse_image(v, op, image, "the format R32f, R32i, R32ui, R64i or R64ui");
  validate_coordinate(v, op, image,
                      image.dim == SpvDimCube ? 3 : plane_size(image) + image.arrayed);
  if (!image.multisampled && !is_zero(m, operand_at(op, 2)))
    fault(v, "the sample of an image that is not multisampled must be the constant 0");
}

void validate_image_query(Validator *v, const RuledOp *op) {
  ImageKind image = image_kind(v->m, operand_type(v, op, 0));
  bool is_sampled = image.sampled == SAMPLED_WITH_SAMPLER;
  switch (op->opcode) {
  case SpvOpImageQuerySamples:
    if (image.dim != SpvDim2D || !image.multisampled)
      refuse_image(v, op, image, "a multisampled 2D image");
    return;
  case SpvOpImageQuerySize:
    if (image.dim >= SpvDimSubpassData || (has_levels(image) && is_sampled))
      refuse_image(v, op, image, "an image without levels");
    break;
  case SpvOpImageQuerySizeLod:
    if (image.multisampled) refuse_image(v, op, image, "an image that is not multisampled");
    // fall through
  default:
    if (image.dim > SpvDimCube || (v->vulkan && !is_sampled))
      refuse_image(v, op, image, "a sampled 1D, 2D, 3D or Cube image");
  }
  if (op->opcode == SpvOpImageQueryLod) validate_coordinate(v, op, image, plane_size(image));
  if (op->opcode != SpvOpImageQuerySize && op->opcode != SpvOpImageQuerySizeLod) return;
  uint32_t lanes = (image.dim == SpvDimCube ? 2 : plane_size(image)) + image.arrayed;
  if (lane_count(v->m, op->type) != lanes)
    fault(v, "the size of %s has %u components, but the result is %s", spell(v, image.type), lanes,
          spell(v, op->type));
}
