#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
struct entry { struct entry *next; int count; char word[]; };
static struct entry *table[8];
static void add(const char *word, size_t n) {
  unsigned h = 5381;
  for (size_t i = 0; i < n; i++) h = h * 33 + word[i];
  struct entry **at = &table[h % 8];
  while (*at && (strlen((*at)->word) != n || memcmp((*at)->word, word, n))) at = &(*at)->next;
  if (!*at) { *at = calloc(1, sizeof **at + n + 1); memcpy((*at)->word, word, n); }
  (*at)->count++;
}
int main(void) {
  char word[16]; size_t n = 0;
  for (const char *p = "The cat, the dog and THE other cat."; *p; p++)
    if (isalpha(*p)) word[n++] = tolower(*p);
    else if (n) { add(word, n); n = 0; }
  for (int i = 0; i < 8; i++)
    for (struct entry *e = table[i]; e; e = e->next) printf("%-8s%d\n", e->word, e->count);
}
