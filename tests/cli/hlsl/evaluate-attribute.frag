// An input is interpolated anew, through the copy that the entry point's wrapper makes.
struct Input { float2 uv : UV; float4 color : COLOR; };

float4 main(Input input) : SV_Target {
  return EvaluateAttributeSnapped(input.color, int2(1, 1)) + input.uv.x;
}
