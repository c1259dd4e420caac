#include <stdio.h>
#include <stdlib.h>
struct heap { int *at; size_t n, room; };
static void push(struct heap *h, int x) {
  if (h->n == h->room && !(h->at = realloc(h->at, (h->room = h->room * 2 + 1) * sizeof x))) abort();
  size_t i = h->n++;
  for (; i && h->at[(i - 1) / 2] > x; i = (i - 1) / 2) h->at[i] = h->at[(i - 1) / 2];
  h->at[i] = x;
}
static int pop(struct heap *h) {
  int top = h->at[0], x = h->at[--h->n]; size_t i = 0;
  for (size_t c; (c = 2 * i + 1) < h->n; i = c) {
    c += c + 1 < h->n && h->at[c + 1] < h->at[c];
    if (h->at[c] >= x) break;
    h->at[i] = h->at[c];
  }
  h->at[i] = x;
  return top;
}
int main(void) {
  struct heap h = {0};
  for (int i = 0; i < 12; i++) push(&h, abs(rand() % 100 - 50));
  while (h.n) printf("%d%c", h.at[0], h.n > 1 ? ' ' : '\n'), pop(&h);
  free(h.at);
}
