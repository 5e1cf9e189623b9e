// Vectors of the instruction set's size, and the shape of a tile of them.
#pragma once

#include <immintrin.h>
#include <stdint.h>

// A tile of TILE_ROWS by TILE_VECTORS sums stays in the registers.
#ifdef __AVX512BW__
enum { VECTOR = 16, TILE_ROWS = 6, TILE_VECTORS = 4 };
#define WIDE(name) _mm512_##name
typedef __m512i Register;
#else
enum { VECTOR = 8, TILE_ROWS = 6, TILE_VECTORS = 2 };
#define WIDE(name) _mm256_##name
typedef __m256i Register;
#endif
enum { TILE_COLUMNS = VECTOR * TILE_VECTORS, LINE = 16 };  // A line of the cache has 16 floats.

typedef float Floats __attribute__((vector_size(4 * VECTOR), aligned(4), may_alias));
typedef int32_t Ints __attribute__((vector_size(4 * VECTOR), aligned(4), may_alias));

#define FLOATS(address) (*(Floats *)(address))
#define INTS(address) (*(Ints *)(address))
#define UNROLLED _Pragma("GCC unroll 16")
#define INLINE static inline __attribute__((always_inline))

INLINE Floats all(float value) { return WIDE(set1_ps)(value); }
INLINE Floats larger(Floats a, Floats b) { return WIDE(max_ps)(a, b); }
INLINE Floats magnitude(Floats x) { return larger(x, -x); }
INLINE Floats pair_sums(Floats x) { return x + WIDE(permute_ps)(x, _MM_SHUFFLE(2, 3, 0, 1)); }
INLINE Ints nearest(Floats x) { return (Ints)WIDE(cvtps_epi32)(x); }
INLINE Floats as_floats(Ints x) { return __builtin_convertvector(x, Floats); }

INLINE float total(Floats x) {
    UNROLLED for (int half = VECTOR / 2; half; half /= 2)
        UNROLLED for (int n = 0; n < half; n++) x[n] += x[n + half];
    return x[0];
}

INLINE float largest(Floats x) {
    UNROLLED for (int half = VECTOR / 2; half; half /= 2)
        UNROLLED for (int n = 0; n < half; n++) x[n] = x[n] > x[n + half] ? x[n] : x[n + half];
    return x[0];
}

INLINE long rounded_up(long count, long step) { return (count + step - 1) / step * step; }
