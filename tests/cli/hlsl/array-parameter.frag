Texture2D<float4> pictures[300];
SamplerState how;

float4 pick(Texture2D<float4> from[300], uint n, float2 at) { return from[n].Sample(how, at); }

float4 main(float2 at : AT, nointerpolation uint n : N) : SV_Target { return pick(pictures, n, at); }
