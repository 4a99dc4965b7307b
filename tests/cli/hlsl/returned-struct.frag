// A struct with a texture is returned from two places.
struct Pick { Texture2D image; float scale; };
Texture2D near, far;
SamplerState how;

Pick pick(float depth) {
  Pick result;
  if (depth < 1) {
    result.image = near;
    result.scale = 1;
    return result;
  }
  result.image = far;
  result.scale = depth;
  return result;
}

float4 main(float3 place : PLACE) : SV_Target {
  Pick chosen = pick(place.z);
  return chosen.image.Sample(how, place.xy * chosen.scale);
}
