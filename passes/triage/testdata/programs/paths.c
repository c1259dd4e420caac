#define _FORTIFY_SOURCE 2
#include <stdio.h>
#include <string.h>
static void clean(char *out, const char *path) {
  *out = 0;
  for (size_t n; *path; path += n + (path[n] == '/')) {
    n = strcspn(path, "/");
    if (n == 2 && !memcmp(path, "..", 2)) { char *last = strrchr(out, '/'); if (last) *last = 0; }
    else if (n > 1 || (n && *path != '.')) { strcat(out, "/"); strncat(out, path, n); }
  }
  if (!strlen(out)) strcpy(out, "/");
}
int main(void) {
  const char *all[] = {"/a/./b//c", "a/b/../../..", "/usr/lib/../bin/cc"};
  char out[32], copy[32];
  for (int i = 0; i < 3; i++) { clean(out, all[i]); snprintf(copy, sizeof copy, "<%s>", out); printf("%s %d\n", copy, !strcmp(out, "/")); }
}
