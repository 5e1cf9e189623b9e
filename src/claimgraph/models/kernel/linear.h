// The arithmetic of quantised.py, which explains it. Rows are worked on a block at a time, so buffers need spare ones.
#pragma once

#include <math.h>
#include <string.h>

#include "products.h"

enum { LARGEST = 127, ZERO = 128 };

typedef struct {
    long inputs, outputs;
    float *centre, *shrink;  // For each input.
    float *steps, *bias;     // For each output.
    int32_t *offsets;        // For each output, what takes the inputs' ZERO out of its sum.
    int32_t *weights;        // [outputs / BLOCK_COLUMNS, inputs / 4, BLOCK_COLUMNS], four bytes in each.
} Linear;

typedef enum { PLAIN, THEN_GELU, THEN_ADD } Ending;

// Rounds (x - centre) * scale to bytes about `zero`, and returns the size of one step, which is `least_step` or more.
INLINE float quantise(const float *x, const float *centre, const float *scale, long count, float least_step, int zero,
                      uint8_t *restrict bytes) {
    Floats peak = all(1e-12f);
    for (long n = 0; n < count; n += VECTOR)
        peak = larger(peak, magnitude((FLOATS(x + n) - (centre ? FLOATS(centre + n) : all(0))) * FLOATS(scale + n)));
    float step = fmaxf(largest(peak) / LARGEST, least_step), inverse = 1 / step;
    for (long n = 0; n < count; n++)
        bytes[n] = (int)rintf((x[n] - (centre ? centre[n] : 0)) * scale[n] * inverse) + zero;
    return step;
}

// Fills in `steps`, `offsets` and `weights` from an [outputs, inputs] matrix, and adds the centre's part to `bias`.
void pack(const Linear *linear, const float *weight, const float *size, long limit) {
    long inputs = linear->inputs;
    int8_t row[inputs];
    for (long output = 0; output < linear->outputs; output++, weight += inputs) {
        Floats centred = all(0), pairs = all(0);
        for (long n = 0; n < inputs; n += VECTOR) {
            centred += FLOATS(weight + n) * FLOATS(linear->centre + n);
            pairs = larger(pairs, magnitude(pair_sums(FLOATS(weight + n) * FLOATS(size + n))));
        }
        linear->bias[output] += total(centred);
        linear->steps[output] = quantise(weight, NULL, size, inputs, largest(pairs) / limit, 0, (uint8_t *)row);
        int32_t sum = 0;
        for (long n = 0; n < inputs; n++) sum += row[n];
        linear->offsets[output] = -ZERO * sum;
        long column = output % BLOCK_COLUMNS;
        int32_t *packed = linear->weights + (output - column) * inputs / 4 + column;
        for (long n = 0; n < inputs / 4; n++) memcpy(packed + n * BLOCK_COLUMNS, row + 4 * n, 4);
    }
}

// From the error function of Abramowitz and Stegun, 7.1.28, which is within 3e-7.
INLINE Floats gelu(Floats x) {
    static const float terms[] = {.0002765672f, .0001520143f, .0092705272f, .0422820123f, .0705230784f, 1};
    Floats size = magnitude(x), z = -larger(size * -.70710678f, all(-8)), power = all(.0000430638f);
    UNROLLED for (int n = 0; n < 6; n++) power = power * z + terms[n];
    UNROLLED for (int n = 0; n < 4; n++) power *= power;
    return larger(x, all(0)) - .5f * size / power;
}

static void multiply_block(const Linear *linear, long column, const uint8_t *bytes, const float *steps, float *out,
                          Ending ending) {
    long inputs = linear->inputs;
    const int32_t *weights = linear->weights + column * inputs / 4;
    Ints sums[BLOCK_ROWS][BLOCK_VECTORS] __attribute__((aligned(64)));
    fetch_block(out + column, linear->outputs);
    sum_products(bytes, weights, inputs, linear->offsets + column, sums);
    UNROLLED for (int row = 0; row < BLOCK_ROWS; row++)
        UNROLLED for (int v = 0; v < BLOCK_VECTORS; v++) {
            long at = column + v * VECTOR;
            Floats y = as_floats(sums[row][v]) * FLOATS(linear->steps + at) * steps[row] + FLOATS(linear->bias + at);
            float *place = out + row * linear->outputs + at;
            if (ending == THEN_ADD) y += FLOATS(place);
            if (ending == THEN_GELU) y = gelu(y);
            FLOATS(place) = y;
        }
}

// out = x @ weight.T + bias, with its ending. `bytes` is room for x's rounded values.
static void apply(const Linear *linear, const float *x, long rows, uint8_t *bytes, float *out, Ending ending) {
    long inputs = linear->inputs, outputs = linear->outputs;
    float steps[rounded_up(rows, BLOCK_ROWS)];
    memset(steps, 0, sizeof steps);
    for (long row = 0, at = 0; row < rows; row++, at += inputs)
        steps[row] = quantise(x + at, linear->centre, linear->shrink, inputs, 0, ZERO, bytes + at);
    for (long column = 0; column < outputs; column += BLOCK_COLUMNS)
        for (long row = 0; row < rows; row += BLOCK_ROWS)
            multiply_block(linear, column, bytes + row * inputs, steps + row, out + row * outputs, ending);
}
