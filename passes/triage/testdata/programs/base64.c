#include <stdio.h>
#include <string.h>
static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
static void encode(const unsigned char *s, size_t n, char *out) {
  for (size_t i = 0; i < n; i += 3) {
    unsigned char part[3] = {0};
    memcpy(part, s + i, n - i < 3 ? n - i : 3);
    unsigned v = part[0] << 16 | part[1] << 8 | part[2];
    for (size_t k = 0; k < 4; k++) *out++ = k > n - i ? '=' : digits[v >> (18 - 6 * k) & 63];
  }
  *out = 0;
}
int main(void) {
  char out[40];
  encode((const unsigned char *)"Many hands, one", 14, out);
  puts(out);
  for (unsigned v = 0, bits = 0, i = 0; out[i] && out[i] != '='; i++) {
    v = v << 6 | (strchr(digits, out[i]) - digits);
    if ((bits += 6) >= 8) putchar(v >> (bits -= 8) & 255);
  }
  putchar('\n');
}
