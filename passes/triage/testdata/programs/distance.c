#include <stdio.h>
#include <string.h>
static int least(int a, int b) { return a < b ? a : b; }
static int distance(const char *a, const char *b) {
  size_t m = strlen(b);
  int row[m + 1];
  for (size_t j = 0; j <= m; j++) row[j] = j;
  for (; *a; a++) {
    int old[m + 1];
    memcpy(old, row, sizeof old);
    row[0]++;
    for (size_t j = 1; j <= m; j++) row[j] = least(least(old[j], row[j - 1]) + 1, old[j - 1] + (*a != b[j - 1]));
  }
  return row[m];
}
int main(void) { printf("%d %d\n", distance("kitten", "sitting"), distance("flaw", "a lawn mower, red")); }
