#include <stdio.h>
#include <stdlib.h>
#include <string.h>
int main(void) {
  const char *s = "aaabccddddde"; char *out = 0; size_t n = 0;
  for (size_t k; *s; s += k) {
    char one[] = {*s, 0};
    k = strspn(s, one);
    int more = snprintf(0, 0, "%zu%c", k, *s);
    out = realloc(out, n + more + 1);
    n += snprintf(out + n, more + 1, "%zu%c", k, *s);
  }
  memmove(out, out + 2, n - 1);
  puts(out);
  free(out);
}
