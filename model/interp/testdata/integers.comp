#version 450
// Every exact operation on integers, Booleans, composites and memory.
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_spirv_intrinsics : require
#extension GL_KHR_memory_scope_semantics : require
layout(local_size_x = 1) in;
layout(binding = 0, std430) buffer Buf { uint w[]; };

spirv_instruction(id = 138) int srem(int x, int y);
spirv_instruction(id = 78) uvec4 insertAt(uvec4 v, uint x, uint i);
spirv_instruction(id = 77) uint extractAt(uvec4 v, uint i);
spirv_instruction(id = 83) uint copy(uint x);
spirv_instruction(id = 63) void copyMemory(spirv_by_reference uint to, spirv_by_reference uint from);
spirv_instruction(id = 232) uint increment(spirv_by_reference uint p, uint scope, uint semantics);
spirv_instruction(id = 233) uint decrement(spirv_by_reference uint p, uint scope, uint semantics);
spirv_instruction(id = 235) uint subtract(spirv_by_reference uint p, uint scope, uint semantics, uint x);

struct Pair { uint key; ivec2 rest[2]; };
uint next = 8u;
shared int cell;
const uint primes[5] = uint[](2u, 3u, 5u, 7u, 11u);
layout(constant_id = 0) const uint size = 3u;
const uint twice = size * 2u + 1u;

void put(uint x) { w[next++] = x; }
void put(int x) { put(uint(x)); }
void put(bool x) { put(x ? 1u : 0u); }
void put(uvec4 v) { for (int i = 0; i < 4; i++) put(v[i]); }
void put(uint64_t x) { u32vec2 parts = unpack32(x); put(parts.x); put(parts.y); }
void swap(inout uint a, inout uint b) { uint t = a; a = b; b = t; }

#define WIDTH(U, S, bits) { \
  U a = U(x), b = U(y) | U(1); S c = S(a), d = S(b >> 1) | S(1); uint n = w[4] % bits; \
  put(uint64_t(a + b)); put(uint64_t(a - b)); put(uint64_t(a * b)); put(uint64_t(a / b)); put(uint64_t(a % b)); \
  put(uint64_t(int64_t(c / d))); put(uint64_t(int64_t(-c))); put(uint64_t(~a)); put(uint64_t(a & b)); put(uint64_t(a | b)); put(uint64_t(a ^ b)); \
  put(uint64_t(a << n)); put(uint64_t(a >> n)); put(uint64_t(int64_t(c >> n))); \
  put(a < b); put(a <= b); put(a > b); put(a >= b); put(a == b); put(a != b); put(c < d); put(c <= d); put(c > d); put(c >= d); \
  put(uint64_t(min(a, b))); put(uint64_t(max(a, b))); put(uint64_t(int64_t(min(c, d)))); put(uint64_t(int64_t(max(c, d)))); \
  put(uint64_t(int64_t(abs(c)))); put(uint64_t(int64_t(sign(c)))); }

void main() {
  uint64_t x = pack64(u32vec2(w[0], w[1])), y = pack64(u32vec2(w[2], w[3]));
  WIDTH(uint8_t, int8_t, 8u) WIDTH(uint16_t, int16_t, 16u) WIDTH(uint, int, 32u) WIDTH(uint64_t, int64_t, 64u)

  uint a = w[0], b = w[1], high, low; int c = int(a), d = int(b) >> 8 | 1, shigh, slow;
  int offset = int(w[4] % 16u), count = int(w[5] % 17u);
  put(int(a >> 1) % abs(d)); // for negative operands, lavapipe gives OpSRem's result
  put(srem(c, d)); put(clamp(a, 5u, 1000u)); put(clamp(c, -5, 1000));
  put(bitCount(a)); put(bitfieldReverse(a)); put(findLSB(a)); put(findMSB(a)); put(findMSB(c));
  put(bitfieldExtract(a, offset, count)); put(bitfieldExtract(c, offset, count)); put(bitfieldInsert(a, b, offset, count));
  put(uaddCarry(a, b, high)); put(high); put(usubBorrow(a, b, high)); put(high);
  umulExtended(a, b, high, low); put(high); put(low); imulExtended(c, d, shigh, slow); put(shigh); put(slow);

  bool p = (a & 1u) == 0u, q = (b & 2u) == 0u;
  put(p && q); put(p || q); put(!p); put(p == q); put(p != q);
  uvec4 u = uvec4(a, b, w[2], w[3]), v = u.wzxx + uvec4(1u);
  put(any(lessThan(u, v))); put(all(lessThan(u, v))); put(mix(u, v, greaterThan(u, v)));
  put(insertAt(u, 9u, w[6] & 3u)); put(extractAt(v, w[7] & 3u)); put(copy(a)); put(uvec4(unpack8(a)));

  Pair pairs[2] = Pair[](Pair(a, ivec2[](ivec2(c, d), ivec2(1))), Pair(b, ivec2[](ivec2(2), ivec2(d, c))));
  pairs[w[6] & 1u].rest[w[7] & 1u].y += 5;
  Pair chosen = pairs[w[5] & 1u];
  put(chosen.key); put(chosen.rest[0].y); put(chosen.rest[1].y); put(primes[a % 5u]); put(twice); put(w.length());
  swap(a, b); copyMemory(low, a); put(low);
  switch (w[5] % 5u) { case 0u: put(1u); case 1u: put(2u); break; case 3u: put(3u); break; default: put(4u); }

  put(atomicAdd(w[7], a)); put(atomicMin(w[7], b)); put(atomicMax(w[7], a)); put(atomicAnd(w[7], b)); put(atomicOr(w[7], a));
  put(atomicXor(w[7], b)); put(atomicExchange(w[7], a)); put(atomicCompSwap(w[7], a, b)); put(atomicCompSwap(w[7], a, 1u));
  put(increment(w[7], 1u, 0u)); put(decrement(w[7], 1u, 0u)); put(subtract(w[7], 1u, 0u, a));
  atomicStore(cell, c, gl_ScopeWorkgroup, 0, 0); put(atomicMin(cell, d)); put(atomicMax(cell, -7));
  put(atomicLoad(cell, gl_ScopeWorkgroup, 0, 0));
}
