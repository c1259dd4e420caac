#include <stdio.h>
#include <string.h>
int main(void) {
  unsigned limbs[8] = {1}; int n = 1; char text[80], *at = text;
  for (unsigned k = 2; k <= 25; k++) {
    unsigned long long carry = 0;
    for (int i = 0; i < n; i++) { carry += (unsigned long long)limbs[i] * k; limbs[i] = carry % 1000000000; carry /= 1000000000; }
    if (carry) limbs[n++] = carry;
  }
  for (int i = n; i--;) at += sprintf(at, i == n - 1 ? "%u" : "%09u", limbs[i]);
  printf("%s has %zu digits\n", text, strlen(text));
}
