// An encoder's layers in int8, as in torch_stack.py. binding.py declares the same structures.
#include <cpuid.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "attention.h"
#include "linear.h"

typedef struct {
    float *weight, *bias;
    float epsilon;
} Norm;

typedef struct {
    long heads;
    Linear project, cls_query, attention_output, expand, contract;  // `cls_query` has outputs in the last layer only.
    Norm attention_norm, output_norm;
    Matrix position_queries, position_keys;  // [width, distances], from distance 0.
} Layer;

typedef struct {
    float *states, *wide, *cls_queries, *mixed;
    uint8_t *bytes;
    Squares squares;
} Room;

int is_supported(void) {
#if defined(__AMX_INT8__)
    enum { HAS_AMX_INT8 = 1 << 25, REQUEST_PERMISSION = 0x1023, TILE_DATA = 18 };  // Linux must allow the tiles.
    unsigned a, b, c, d;
    return __builtin_cpu_supports("avx512bw") && __get_cpuid_count(7, 0, &a, &b, &c, &d) && (d & HAS_AMX_INT8) &&
           !syscall(SYS_arch_prctl, REQUEST_PERMISSION, TILE_DATA);
#elif defined(__AVX512VNNI__)
    return __builtin_cpu_supports("avx512vnni") && __builtin_cpu_supports("avx512bw");
#elif defined(__AVX512BW__)
    return __builtin_cpu_supports("avx512bw");
#elif defined(__AVXVNNI__)
    unsigned a, b, c, d;  // Clang has no name for it.
    return __builtin_cpu_supports("avx2") && __get_cpuid_count(7, 1, &a, &b, &c, &d) && (a & bit_AVXVNNI);
#else
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
#endif
}

static void normalise(const Norm *norm, float *x, long rows, long width) {
    for (; rows; rows--, x += width) {
        Floats sum = all(0), squares = all(0);
        for (long n = 0; n < width; n += VECTOR) sum += FLOATS(x + n);
        float mean = total(sum) / width;
        for (long n = 0; n < width; n += VECTOR) squares += (FLOATS(x + n) - mean) * (FLOATS(x + n) - mean);
        float scale = 1 / sqrtf(total(squares) / width + norm->epsilon);
        for (long n = 0; n < width; n += VECTOR)
            FLOATS(x + n) = (FLOATS(x + n) - mean) * scale * FLOATS(norm->weight + n) + FLOATS(norm->bias + n);
    }
}

static Matrix of_head(Matrix table, long first) { return table.values ? from(table, first, 0) : table; }

static void run_layer(const Layer *layer, const int32_t *lengths, long sequences, long rows, const Room *room) {
    long width = layer->project.inputs, head_width = width / layer->heads, is_last = layer->cls_query.outputs > 0;
    apply(&layer->project, room->states, rows, room->bytes, room->wide, PLAIN);
    if (is_last) {
        for (long n = 0, start = 0; n < sequences; start += lengths[n++])
            memmove(room->states + n * width, room->states + start * width, width * sizeof(float));
        rows = sequences;
        apply(&layer->cls_query, room->states, rows, room->bytes, room->cls_queries, PLAIN);
    }
    Matrix projected = {room->wide, layer->project.outputs}, mixed = {room->mixed, width};
    Matrix queries = is_last ? (Matrix){room->cls_queries, width} : projected;
    Matrix keys = from(projected, 0, is_last ? 0 : width), values = from(keys, 0, width);
    for (long at = 0; at < width; at += head_width)
        for (long n = 0, start = 0; n < sequences; start += lengths[n++]) {
            long asker = is_last ? n : start;
            attend(from(queries, asker, at), from(keys, start, at), from(values, start, at), is_last ? 1 : lengths[n],
                   lengths[n], head_width, of_head(layer->position_queries, at), of_head(layer->position_keys, at),
                   &room->squares, from(mixed, asker, at));
        }
    apply(&layer->attention_output, room->mixed, rows, room->bytes, room->states, THEN_ADD);
    normalise(&layer->attention_norm, room->states, rows, width);
    apply(&layer->expand, room->states, rows, room->bytes, room->wide, THEN_GELU);
    apply(&layer->contract, room->wide, rows, room->bytes, room->states, THEN_ADD);
    normalise(&layer->output_norm, room->states, rows, width);
}

// The next [rows, stride] floats of a block.
static Matrix take(float **next, long rows, long stride) {
    Matrix matrix = {*next, stride};
    *next += rows * stride;
    return matrix;
}

// One block that starts at `states`, which is NULL if there is no memory. `side` is the longest row of any square.
static Room make_room(long tokens, long width, long widest, long side) {
    long rows = rounded_up(tokens + BLOCK_ROWS, LINE), square_rows = side + TILE_ROWS;
    long stride = (rounded_up(side, LINE) + 2 * MARGIN) | LINE;  // Odd in lines, so that a column fits in the cache.
    size_t size = (rows * (3 * width + widest + widest / 4) + 5 * square_rows * stride) * sizeof(float);
    float *next = aligned_alloc(LINE * sizeof(float), size);
    if (!next) return (Room){0};
    memset(next, 0, size);
    Room room;
    room.states = take(&next, rows, width).values;
    room.cls_queries = take(&next, rows, width).values;
    room.mixed = take(&next, rows, width).values;
    room.wide = take(&next, rows, widest).values;
    room.bytes = (uint8_t *)take(&next, rows, widest / 4).values;
    Squares *own = &room.squares;
    Matrix *squares[] = {&own->keys, &own->scores, &own->to_position, &own->from_position, &own->mixed};
    for (int n = 0; n < 5; n++) *squares[n] = from(take(&next, square_rows, stride), 0, MARGIN);
    return room;
}

// Reads the sequences whose embeddings lie end to end in `states`. It leaves there what the last layer is given, and in
// `cls` what that layer makes of each [CLS]. Returns 0 if there is not enough memory.
int run_layers(const Layer *layers, long depth, float *states, float *cls, const int32_t *lengths, long sequences) {
    long width = layers->project.inputs, tokens = 0, side = width / layers->heads;
    for (long n = 0; n < sequences; n++) {
        tokens += lengths[n];
        side = lengths[n] > side ? lengths[n] : side;
    }
    Room room = make_room(tokens, width, layers->expand.outputs > 3 * width ? layers->expand.outputs : 3 * width, side);
    if (!room.states) return 0;
    memcpy(room.states, states, tokens * width * sizeof(float));
    begin_products();
    for (long n = 0; n < depth - 1; n++) run_layer(layers + n, lengths, sequences, tokens, &room);
    memcpy(states, room.states, tokens * width * sizeof(float));
    run_layer(layers + depth - 1, lengths, sequences, tokens, &room);
    end_products();
    memcpy(cls, room.states, sequences * width * sizeof(float));
    free(room.states);
    return 1;
}
