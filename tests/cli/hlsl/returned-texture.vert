// A switch returns one of three textures.
Texture2D<float> hills, dunes, waves;

Texture2D<float> terrain(uint kind) {
  switch (kind) {
  case 0: return hills;
  case 1: return dunes;
  default: return waves;
  }
}

float4 main(int2 cell : CELL, uint kind : KIND) : SV_Position {
  Texture2D<float> heights = terrain(kind);
  return float4(cell, heights.Load(int3(cell, 0)), 1);
}
