// Arithmetic on integers and floats.
#include <math.h>
#include <stdint.h>

float dot(const float *a, const float *b, int n) { float s = 0; for (int i = 0; i < n; i++) s += a[i] * b[i]; return s; }
double poly(double x) { return ((2 * x + 3) * x - 1) / 10 + x / 4 - x * 0; }
float clamp(float x, float low, float high) { return x < low ? low : x > high ? high : x; }
float largest(const float *a, int n) { float m = a[0]; for (int i = 1; i < n; i++) m = fmaxf(m, a[i]); return m; }
double norm(double x, double y) { return sqrt(pow(x, 2) + y * y); }
float cancel(float x, float y) { return (x + y) - x; }
float ratio(float x, float y, float z) { return x / z + y / z; }
int is_odd_one(double x) { return x != x || isinf(x) || signbit(x); }
float magnitude(float x) { return x < 0 ? -x : x; }
float narrow(float x, float y) { return (double)x * (double)y; }
int whole(float x) { return (int)floor(x) + (int)(float)(short)x; }
double logs(double x) { return log(exp(x)) + sqrt(x) * sqrt(x); }
int above(float x, float y) { return x * 3 > y * 3 ? 1 : x - y == 0; }
uint32_t rotate(uint32_t x, unsigned n) { return x << (n & 31) | x >> (-n & 31); }
int ones(uint64_t x) { int n = 0; for (; x; x &= x - 1) n++; return n; }
int triangle(int n) { int s = 0; for (int i = 0; i < (n & 63); i++) s += i * i; return s; }
uint8_t saturate(uint8_t a, uint8_t b) { return a + b > 255 ? 255 : a + b; }
uint64_t product(uint64_t a, uint64_t b) { return a && a * b / a != b ? -1 : a * b; }
int order(long a, long b) { return (a > b) - (a < b); }
int digits(int x) { return x / 10 * 10 + x % 10 + (x < 0 ? -x : x) % 8; }
