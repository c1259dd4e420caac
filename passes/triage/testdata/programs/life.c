#include <stdio.h>
#include <string.h>
int main(void) {
  unsigned char now[6][6] = {{0, 1}, {0, 0, 1}, {1, 1, 1}}, next[6][6];
  for (int step = 0; step < 2; step++) {
    for (int y = 0; y < 6; y++) for (int x = 0; x < 6; x++) {
      int n = -now[y][x];
      for (int d = 0; d < 9; d++) n += now[(y + 5 + d / 3) % 6][(x + 5 + d % 3) % 6];
      next[y][x] = n == 3 || (n == 2 && now[y][x]);
    }
    if (!memcmp(now, next, sizeof now)) break;
    memcpy(now, next, sizeof now);
  }
  for (int y = 0; y < 6; y++) { for (int x = 0; x < 6; x++) fputc(".#"[now[y][x]], stdout); fputs("\n", stdout); }
}
