// Nested structs of textures are passed down two calls.
struct Layer { Texture2D image; SamplerState how; float weight; };
struct Material { Layer base; Layer detail; };
Texture2D albedo, noise;
SamplerState repeat, edge;

float4 shade(Layer layer, float2 uv) { return layer.image.Sample(layer.how, uv) * layer.weight; }
float4 blend(Material material, float2 uv) {
  return shade(material.base, uv) + shade(material.detail, uv * 8);
}

float4 main(float2 uv : UV) : SV_Target {
  Material material;
  material.base.image = albedo;
  material.base.how = edge;
  material.base.weight = 0.75;
  material.detail.image = noise;
  material.detail.how = repeat;
  material.detail.weight = 0.25;
  return blend(material, uv);
}
