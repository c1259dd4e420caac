// The intrinsics of SSE that the interpreter knows, on values that change each round.
#include <immintrin.h>
#include <stdio.h>

static void show(__m128i v) { printf("%llx %llx\n", v[0], v[1]); }

__attribute__((target("sse4.1"))) int main(void) {
  volatile __m128i seed = {0x8123456789abcdefULL, 0x7fff80000001fffeULL};
  __m128i a = seed, b = _mm_shuffle_epi32(a, 0x1b);
  for (volatile int n = 0; n < 70; n += 7) {
    __m128i count = _mm_set_epi64x(-1, n);
    show(_mm_slli_epi16(a, n)); show(_mm_srli_epi32(a, n)); show(_mm_srai_epi16(a, n)); show(_mm_slli_epi64(a, n));
    show(_mm_sll_epi32(a, count)); show(_mm_srl_epi64(a, count)); show(_mm_sra_epi32(a, count));
    printf("%x %x\n", _mm_movemask_epi8(a), _mm_movemask_ps(_mm_castsi128_ps(a)));
    show(_mm_blendv_epi8(a, b, _mm_add_epi8(a, b)));
    show(_mm_packs_epi16(a, b)); show(_mm_packus_epi16(a, b)); show(_mm_packs_epi32(a, b)); show(_mm_packus_epi32(a, b));
    show(_mm_mulhi_epi16(a, b)); show(_mm_mulhi_epu16(a, b));
    show(_mm_madd_epi16(a, b)); show(_mm_maddubs_epi16(a, b));
    show(_mm_shuffle_epi8(a, b));
    a = _mm_add_epi32(_mm_mullo_epi32(a, _mm_set1_epi32(1664525)), b);
    b = _mm_srai_epi16(_mm_xor_si128(a, b), n & 7);
  }
}
