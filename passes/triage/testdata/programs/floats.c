#include <math.h>
#include <stdio.h>
int main(void) {
  long double total = 0;
  for (int i = 1; i < 7; i++) {
    double x = i * 1.75 - 5, whole; int e;
    double fraction = modf(x, &whole), m = frexp(x, &e);
    printf("%g %g %g %d %ld %ld %g %g %.4f\n", fraction, whole, m, e, lround(x), lrint(x), ldexp(x, i), fmod(x, 2), hypot(sin(x), x));
    total += (long double)x / 3 + 1.0L / i;
  }
  printf("%.19Lf %d %ld %g\n", total, total > 4, (long)(total * 1000), (double)-total);
}
