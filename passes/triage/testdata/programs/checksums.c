#include <inttypes.h>
#include <stdio.h>
#include <string.h>
static uint32_t crc(const char *s) { uint32_t c = ~0u; while (*s) { c ^= (uint8_t)*s++; for (int k = 0; k < 8; k++) c = c & 1 ? c >> 1 ^ 0xEDB88320 : c >> 1; } return ~c; }
static uint64_t mix(const char *s, size_t n) {
  uint64_t h = n, w;
  for (; n >= 8; n -= 8, s += 8) { memcpy(&w, s, 8); unsigned __int128 m = (unsigned __int128)(h ^ __builtin_bswap64(w)) * 0x9E3779B97F4A7C15; h = m ^ m >> 64; h = h << 13 | h >> 51; }
  return h;
}
int main(void) {
  char text[40];
  for (int i = 0; i < 3; i++) { int n = sprintf(text, "message number %04x", i * 4099); printf("%08" PRIx32 " %016" PRIX64 "\n", crc(text), mix(text, n)); }
}
