#version 450
// Constants that size the workgroup and an array, with a barrier and atomics between lanes.
layout(local_size_x_id = 0) in;
layout(constant_id = 1) const uint slots = 2u;
layout(constant_id = 2) const bool doubles = false;
layout(binding = 0) buffer B { uint total; uint w[]; };
shared uint counts[slots + 1u];
void main() {
  uint i = gl_LocalInvocationIndex;
  if (i == 0u) for (uint k = 0u; k <= slots; k++) counts[k] = 0u;
  barrier();
  atomicAdd(counts[i % (slots + 1u)], doubles ? 2u * i : i);
  barrier();
  w[i] = counts[(i + 1u) % (slots + 1u)] + gl_WorkGroupSize.x;
  atomicAdd(total, w[i]);
}
