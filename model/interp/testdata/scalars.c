// Arithmetic of every width, the idioms that become intrinsics, and switches.
#include <stdint.h>
int printf(const char *, ...);

uint32_t gcd(uint32_t a, uint32_t b) { while (b) { uint32_t t = a % b; a = b; b = t; } return a; }
int ones(uint64_t x) { int n = 0; for (; x; x &= x - 1) n++; return n; }
uint32_t rotate(uint32_t x, unsigned n) { return x << (n & 31) | x >> (-n & 31); }
uint32_t swapped(uint32_t x) { return x << 24 | (x & 0xFF00) << 8 | (x >> 8 & 0xFF00) | x >> 24; }
uint8_t saturate(uint8_t a, uint8_t b) { unsigned s = a + b; return s > 255 ? 255 : s; }
int16_t clamp(int16_t a, int16_t b) { int s = a - b; return s > 32767 ? 32767 : s < -32768 ? -32768 : s; }
int order(long a, long b) { return (a > b) - (a < b); }
int distance(short a, short b) { int d = a - b; return d < 0 ? -d : d; }
int quotient(int a, int b) { return b == 0 || b == -1 ? 0 : a / b + a % b + a / 8; }
uint64_t high(uint64_t a, uint64_t b) { return (unsigned __int128)a * b >> 64; }
uint64_t modulo(uint64_t a, uint64_t b) { __int128 p = -(__int128)a * (int32_t)b; return p / 1000003 + p % 97; }
int overflows(int a, int b) { int r; return __builtin_mul_overflow(a, b, &r) + 2 * __builtin_add_overflow(a, b, &r) + (r & 4); }
int zeros(uint32_t x) { return x ? __builtin_clz(x) * 32 + __builtin_ctz(x) : -1; }
unsigned triangle(uint8_t n) { unsigned s = 0; for (unsigned i = 0; i <= n; i++) s += i * i; return s; }
unsigned collatz(uint8_t start) { unsigned n = start | 1, steps = 0; while (n != 1) { n = n & 1 ? 3 * n + 1 : n / 2; steps++; } return steps; }
static unsigned fibonacci(unsigned n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
unsigned recursive(unsigned n) { return fibonacci(n % 9); }
int days(int month, int leap) {
  switch (month) {
  case 2: return leap ? 29 : 28;
  case 4: case 6: case 9: case 11: return 30;
  case 1000: return -1;
  default: return month > 0 && month < 13 ? 31 : 0;
  }
}
unsigned tangle(unsigned x) {
  unsigned n = 0;
  if (x & 1) goto odd;
even: x = x * 5 + 1; if (++n > 6) return x;
odd: x ^= x >> 3; if (x & 4) goto even;
  return x + n;
}
double polynomial(double x) { return (x * 0.5 - 3) * x + __builtin_fabs(x) / 4; }
int rounded(float x) { return x > -1000 && x < 1000 ? (int)(x * 2) + (int)__builtin_floorf(x) : 0; }

int main(void) {
  uint64_t x = 1;
  for (int i = 0; i < 40; i++) {
    x = x * 6364136223846793005u + 1442695040888963407u;
    uint32_t a = x >> 32 >> i % 32, b = x >> 13;
    printf("%u %d %x %08x %u %d %d %d %d\n", gcd(a, b), ones(x), rotate(a, b), swapped(a), saturate(a, b), clamp(a, b), order(a, b), distance(a, b), quotient(b, a));
    printf("%lu %lu %d %d %u %u %u %d %u\n", high(x, ~x), modulo(x, b), overflows(a, b), zeros(a), triangle(a), collatz(b), recursive(a), days(i, b & 1), tangle(a));
    printf("%.3f %d %c%5s\n", polynomial(i / 4.0 - 3), rounded(i * 0.37f - 5), 'a' + i % 26, "end");
  }
  return 0;
}
