#include <math.h>
#include <stdarg.h>
#include <stdio.h>
static void say(const char *format, ...) { va_list ap; va_start(ap, format); vprintf(format, ap); va_end(ap); }
static int into(char *to, size_t n, const char *format, ...) {
  va_list ap; va_start(ap, format); int r = vsnprintf(to, n, format, ap); va_end(ap); return r;
}
int main(void) {
  const double xs[] = {0, -0.0, 0.5, 2.5, 1e-5, 999999.25, 1234567, -3.14159, 1e21, 5e-324, INFINITY};
  for (int i = 0; i < 11; i++)
    printf("%g|%#g|%10.3e|%-9.0f|%+08.2f|%#.0f|%G|%a|%.1A\n", xs[i], xs[i], xs[i], xs[i], xs[i], xs[i], xs[i], xs[i], xs[i]);
  for (long n = -300; n < 400; n += 150)
    say("%ld|%5d|%-5u|%#x|%#o|%.0d|%08.3d|% d|%hhd|%hu|%*d|%#010lX\n", n, (int)n, (int)n, (int)n, (int)n, (int)n, (int)n, (int)n, (int)n, (int)n, -6, (int)n, n);
  char line[32];
  printf("%d %s\n", into(line, 6, "%s=%.*f", "ratio", 2, 0.125), line);
  printf("%d %s\n", sprintf(line, "plain"), line);
  sprintf(line, "%s", "copied"); fputs(line, stdout); fprintf(stdout, "%c", '!'); fprintf(stdout, "%s", "\n");
  snprintf(line, sizeof line, "%c", 'x'); fwrite(line, 1, 1, stdout); printf("\n"); printf("%s\n", line);
  printf("%.2s|%5s|%-3c|%%|%p|%lld\n", "abc", "é", 'x', (void *)0, -9223372036854775807LL - 1);
  return fflush(stdout);
}
