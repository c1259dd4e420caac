#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
static int by_text(const void *a, const void *b) { return strcmp(*(char *const *)a, *(char *const *)b); }
static void bye(void) { puts("bye"); }
int main(void) {
  char text[] = "pear, Apple;fig 0x1F,-077 99999999999999999999 2.5e3x", **words = 0, joined[80] = "";
  size_t n = 0;
  atexit(bye);
  for (char *w = strtok(text, " ,;"); w; w = strtok(0, " ,;")) { words = realloc(words, ++n * sizeof *words); words[n - 1] = strdup(w); }
  qsort(words, n, sizeof *words, by_text);
  for (size_t i = 0; i < n; i++) {
    char *end, *w = words[i];
    errno = 0;
    long value = strtol(w, &end, 0);
    int range = errno == ERANGE;
    printf("%s %ld %d %d %g %c %d\n", w, value, (int)(end - w), range, strtod(w, 0), toupper(w[0]), !!ispunct(w[0]) + 2 * !!isalpha(w[1]));
    strncat(joined, w, 3);
    strcat(joined, "/");
  }
  const char *key = "fig";
  printf("%td\n", (char **)bsearch(&key, words, n, sizeof *words, by_text) - words);
  printf("%s %s %s %zu\n", strstr(joined, "App"), strchr(joined, '9'), strrchr(joined, 'p'), strcspn(joined, "x"));
  printf("%d %d %d\n", strcasecmp(words[4], "APPLE"), memcmp(joined, "-07/", 4), strncmp(joined, "-1", 2) < 0);
  char field[8];
  strncpy(field, key, sizeof field);
  printf("%d %d %d\n", field[7], ffs(n * 8), atoi(words[0]));
  printf("%d\n", rand());
  srand(42);
  printf("%d\n", rand());
  while (n) free(words[--n]);
  free(words);
  exit(0);
}
