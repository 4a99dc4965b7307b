// A texture and a sampler come back through parameters, each chosen by itself.
TextureCube day, night;
SamplerState sharp, soft;

void choose(float3 ray, out TextureCube sky, inout SamplerState how) {
  sky = day;
  if (ray.y < 0) sky = night;
  if (ray.x < 0) how = soft;
}

float4 main(float3 ray : RAY) : SV_Target {
  TextureCube sky;
  SamplerState how = sharp;
  choose(ray, sky, how);
  return sky.SampleLevel(how, ray, 0);
}
