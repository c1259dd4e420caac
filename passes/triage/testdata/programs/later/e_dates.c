#include <stdio.h>
#include <stdlib.h>
struct date { int year; unsigned month : 4, day : 5; };
static int weekday(struct date d) { static const int t[] = {0, 3, 2, 5, 0, 3, 5, 1, 4, 6, 2, 4}; int y = d.year - (d.month < 3); return (y + y / 4 - y / 100 + y / 400 + t[d.month - 1] + d.day) % 7; }
int main(void) {
  const char *texts[] = {"2000-02-29", "1969-07-20"};
  for (int i = 0; i < 2; i++) {
    struct date d = {atoi(texts[i]), atoi(texts[i] + 5), atoi(texts[i] + 8)};
    printf("%.3s %02u/%02u\n", "SunMonTueWedThuFriSat" + 3 * weekday(d), d.day, d.month);
  }
}
