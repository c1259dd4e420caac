#include <stdio.h>
#include <stdlib.h>
#include <string.h>
struct record { char name[10]; short age; double score; };
static int by_score(const void *a, const void *b) {
  const struct record *x = a, *y = b;
  return x->score != y->score ? (x->score < y->score) - (x->score > y->score) : strcmp(x->name, y->name);
}
int main(void) {
  char csv[] = "oak,31,7.5\nelm,4,9\nash,77,7.5\nfir,12,0.25", *rest;
  struct record all[4]; int n = 0;
  for (char *line = strtok_r(csv, "\n", &rest); line; line = strtok_r(0, "\n", &rest), n++) {
    size_t k = strcspn(line, ",");
    snprintf(all[n].name, sizeof all[n].name, "%.*s", (int)k, line);
    all[n].age = strtoul(line + k + 1, &line, 10);
    all[n].score = atof(line + 1);
  }
  qsort(all, n, sizeof *all, by_score);
  for (int i = 0; i < n; i++) printf("%s\t%3hd %6.2f\n", all[i].name, all[i].age, all[i].score);
}
