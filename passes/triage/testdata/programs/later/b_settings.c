#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
static char *trim(char *s) { while (isspace((unsigned char)*s)) s++; for (char *e = s + strlen(s); e > s && isspace((unsigned char)e[-1]);) *--e = 0; return s; }
int main(void) {
  char *text = strdup(" Width = 0x20 \n# none\nname= fir tree\nFast=YES");
  for (char *line = strtok(text, "\n"); line; line = strtok(0, "\n")) {
    char *is = strchr(line, '=');
    if (!is) continue;
    *is = 0;
    char *value = trim(is + 1);
    if (isdigit(*value)) printf("%s: %ld\n", trim(line), strtol(value, 0, 0));
    else printf("%s: %s\n", trim(line), strcasecmp(value, "yes") ? value : "true");
  }
  free(text);
}
