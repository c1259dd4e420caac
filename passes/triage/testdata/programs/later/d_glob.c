#include <stdio.h>
#include <string.h>
static int match(const char *p, const char *s) {
  if (*p == '*') return match(p + 1, s) || (*s && match(p, s + 1));
  if (*p == '[') { const char *end = strchr(p, ']'); return *s && memchr(p + 1, *s, end - p - 1) && match(end + 1, s + 1); }
  return *p ? *s && (*p == '?' || *p == *s) && match(p + 1, s + 1) : !*s;
}
int main(void) {
  const char *names[] = {"main.c", "a.h", "notes.txt"};
  for (int i = 0; i < 3; i++) printf("%-10s %s\n", names[i], match("*?.[ch]", names[i]) ? "yes" : "no");
}
