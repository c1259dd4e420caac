#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
static const char *p;
static double sum(void);
static double atom(void) {
  if (!strncmp(p, "sqrt", 4)) { p += 4; return sqrt(atom()); }
  if (*p == '(') { p++; double x = sum(); p++; return x; }
  char *end; double x = strtod(p, &end);
  if (end == p) { fprintf(stderr, "bad: %s\n", p); exit(2); }
  p = end;
  return x;
}
static double product(void) { double x = atom(); while (*p && strchr("*/", *p)) x = *p++ == '*' ? x * atom() : x / atom(); return x; }
static double sum(void) { double x = product(); while (*p == '+' || *p == '-') x = *p++ == '+' ? x + product() : x - product(); return x; }
int main(void) {
  const char *lines[] = {"1+2*3", "(1.5-4)/8", "sqrt(2)*1e3"};
  for (int i = 0; i < 3; i++) { p = lines[i]; printf("%s = %.6g\n", lines[i], sum()); }
}
