#include <math.h>
#include <stdio.h>
int main(void) {
  double a[3][4] = {{2, 1, -1, 8}, {-3, -1, 2, -11}, {-2, 1, 2, -3}};
  for (int c = 0; c < 3; c++) {
    int best = c;
    for (int r = c; r < 3; r++) if (fabs(a[r][c]) > fabs(a[best][c])) best = r;
    for (int k = 0; k < 4; k++) { double t = a[c][k]; a[c][k] = a[best][k]; a[best][k] = t; }
    for (int r = 0; r < 3; r++) if (r != c) { double f = a[r][c] / a[c][c]; for (int k = 0; k < 4; k++) a[r][k] -= f * a[c][k]; }
  }
  for (int r = 0; r < 3; r++) printf("%.3f %.3f\n", a[r][3] / a[r][r], pow(a[r][3] / a[r][r], 2));
}
