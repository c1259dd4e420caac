#version 450
// Every exact operation on floats and matrices. Each result is written as a
// float, and compared within a tolerance.
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_spirv_intrinsics : require
layout(local_size_x = 1) in;
layout(binding = 0, std430) buffer Buf {
  uint seed[8];
  layout(row_major) mat2x3 rows;
  mat3 columns;
  float w[];
};

spirv_instruction(id = 140) float frem(float x, float y);
spirv_instruction(id = 116) float quantize(float x);
spirv_instruction(id = 181) bool unorderedEqual(float x, float y);
spirv_instruction(id = 182) bool orderedUnequal(float x, float y);
spirv_instruction(id = 185) bool unorderedLess(float x, float y);
spirv_instruction(id = 187) bool unorderedGreater(float x, float y);
spirv_instruction(id = 189) bool unorderedAtMost(float x, float y);
spirv_instruction(id = 191) bool unorderedAtLeast(float x, float y);
spirv_instruction(set = "GLSL.std.450", id = 79) float nmin(float x, float y);
spirv_instruction(set = "GLSL.std.450", id = 80) float nmax(float x, float y);
spirv_instruction(set = "GLSL.std.450", id = 81) float nclamp(float x, float low, float high);
spirv_instruction(set = "GLSL.std.450", id = 35) float modfStoring(float x, spirv_by_reference float whole);
spirv_instruction(set = "GLSL.std.450", id = 51) float frexpStoring(float x, spirv_by_reference int exponent);

uint next = 0u;
void put(float x) { w[next++] = x; }
void put(bool x) { put(x ? 1.0 : 0.0); }
void put(vec2 v) { put(v.x); put(v.y); }
void put(vec3 v) { put(v.xy); put(v.z); }
void put(vec4 v) { put(v.xy); put(v.zw); }
void put(mat3 m) { for (int i = 0; i < 3; i++) put(m[i]); }
void putBits(uint x) { put(vec4(unpack8(x))); }
float number(int i) { return float(int(seed[i] % 509u) - 254) / 64.0 + 0.00390625; }

void main() {
  float a = number(0), b = number(1), c = number(2), unit = a / 4.5, big = abs(b) + 1.0, whole;
  vec3 u = vec3(a, b, c), v = vec3(number(3), number(4), number(5));
  int exponent;
  put(a + b); put(a - b); put(a * b); put(a / b); put(-a); put(mod(a, 0.75)); put(frem(a, 0.75)); put(fma(a, b, c)); put(quantize(a / 3.0));
  put(a < b); put(a <= b); put(a > b); put(a >= b); put(a == b); put(a != b); put(isnan(a)); put(isinf(a));
  put(unorderedEqual(a, b)); put(orderedUnequal(a, b)); put(unorderedLess(a, b)); put(unorderedGreater(a, b));
  put(unorderedAtMost(a, b)); put(unorderedAtLeast(a, b));
  put(float(int(a * 9.0))); put(float(uint(big * 9.0))); put(float(int64_t(a * 1e12))); put(float(uint64_t(big * 1e12)));
  put(float(double(a) / double(b) + 1.0lf)); put(float(float16_t(a) * float16_t(b))); putBits(floatBitsToUint(a));
  put(round(a)); put(roundEven(a)); put(trunc(a)); put(floor(a)); put(ceil(a)); put(fract(a)); put(abs(a)); put(sign(a));
  put(radians(a)); put(degrees(a)); put(sin(a)); put(cos(a)); put(tan(unit)); put(asin(unit)); put(acos(unit)); put(atan(a)); put(atan(a, b));
  put(sinh(a)); put(cosh(a)); put(tanh(a)); put(asinh(a)); put(acosh(big)); put(atanh(unit));
  put(pow(big, a)); put(exp(a)); put(log(big)); put(exp2(a)); put(log2(big)); put(sqrt(big)); put(inversesqrt(big));
  put(min(a, b)); put(max(a, b)); put(clamp(a, -1.0, big)); put(nmin(a, b)); put(nmax(a, b)); put(nclamp(a, -1.0, big));
  put(mix(u, v, unit)); put(step(u, v)); put(smoothstep(-1.0, big, a));
  put(modf(a, whole)); put(whole); put(frexp(a, exponent)); put(float(exponent)); put(ldexp(b, exponent));
  put(modfStoring(b, whole)); put(whole); put(frexpStoring(b, exponent)); put(float(exponent));
  putBits(packSnorm4x8(vec4(u, unit) / 3.1)); putBits(packUnorm4x8(vec4(u, unit) / 3.1));
  putBits(packSnorm2x16(u.xy / 3.1)); putBits(packUnorm2x16(u.xy / 3.1)); putBits(packHalf2x16(u.xy));
  put(unpackSnorm4x8(seed[6])); put(unpackUnorm4x8(seed[6])); put(unpackSnorm2x16(seed[7])); put(unpackUnorm2x16(seed[7]));
  put(unpackHalf2x16(seed[7] & 0xBFFFBFFFu | 0x04000400u)); put(float(packDouble2x32(unpackDouble2x32(double(a)))));
  put(dot(u, v)); put(length(u)); put(distance(u, v)); put(cross(u, v)); put(normalize(u)); put(u * a);
  put(faceforward(u, v, u.zxy)); put(reflect(u, normalize(v))); put(refract(normalize(u), normalize(v), 0.7));

  mat3 m = outerProduct(u, v) / 16.0 + mat3(4.0);
  mat2x3 narrow = mat2x3(u, v);
  put(m * a); put(transpose(m)); put(m * u); put(u * m); put(m * mat3(v, u, v.zyx)); put(determinant(m)); put(inverse(m));
  put(narrow * u.xy); put(u * narrow); put(narrow * transpose(narrow));
  put(determinant(mat2(m))); put(inverse(mat2(m))[1]); put(determinant(mat4(m) + mat4(1.0))); put(inverse(mat4(m))[2]);
  rows = narrow; rows[seed[6] & 1u][seed[7] % 3u] = c; put(rows[seed[7] & 1u]);
  columns = m; columns[seed[6] % 3u] = v; put(columns * u);
}
