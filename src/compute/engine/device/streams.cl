// The buffers that a chain reads at each item's own index (its streams), and those that it writes.
// An element is N words of type T. The host defines:
//   INPUT_PARAMS, INPUTS                 the streams as parameters, and as an initialiser
//   INPUT_BUFFERS(F), OUTPUT_BUFFERS(F)  `F(T, N, k)` for buffer number k
//   UNPACK_k(row, words, at)             copies an element from `words[at]` on into its fields
//   PACK_k(item, words, at)              the reverse, for an output
//   MOST_WORDS                           the largest N
//   REWRITES_WORDS                       if elements of several words are changed in place
//
// A warp works on a strip of ROWS rows. In each row, each lane has a run of RUN neighbouring items,
// which is one wide access if the buffers are aligned. The strips of a group's warps make a tile.

#define ITEMS (ROWS * RUN)
#define STRIP (WARP * ITEMS)
#define TILE (GROUP * ITEMS)

// Where in its strip this lane's item number `i` lies.
INLINE uint strip_offset(uint i) { return (i / RUN * WARP + lane_id()) * RUN + i % RUN; }

// How many of the `size` items from `first` on exist.
INLINE uint items_from(ulong first, uint size, ulong len) {
    return first < len ? (uint)min(len - first, (ulong)size) : 0;
}

// A load that the driver repeats could see a word of the element that has been stored since.
#if defined(REPEATS_LOADS) && defined(REWRITES_WORDS)
#define INPUT_WORD global const volatile
#else
#define INPUT_WORD global const
#endif

// The widest access that suits `count` words, which start on a multiple of their size.
#define BYTES(T, count) ((count) * sizeof(T))
#define PIECE_BYTES(T, count) (BYTES(T, count) % 16 == 0 ? 16 : BYTES(T, count) & -BYTES(T, count))
#define WORDS_OF(T, count) union { T words[count]; uint by4[BYTES(T, count) / 4 + 1]; \
                                   uint2 by8[BYTES(T, count) / 8 + 1]; uint4 by16[BYTES(T, count) / 16 + 1]; }
// Applies `MOVE(type, member, index)` to the widest pieces that make up `count` words.
#define FOR_PIECES(T, count, MOVE)                                                     \
    if (PIECE_BYTES(T, count) == sizeof(T) || PIECE_BYTES(T, count) < 4) {             \
        UNROLL for (uint p = 0; p < (count); p++) MOVE(T, words, p);                   \
    } else if (PIECE_BYTES(T, count) == 4) {                                           \
        UNROLL for (uint p = 0; p < BYTES(T, count) / 4; p++) MOVE(uint, by4, p);      \
    } else if (PIECE_BYTES(T, count) == 8) {                                           \
        UNROLL for (uint p = 0; p < BYTES(T, count) / 8; p++) MOVE(uint2, by8, p);     \
    } else {                                                                           \
        UNROLL for (uint p = 0; p < BYTES(T, count) / 16; p++) MOVE(uint4, by16, p);   \
    }
#define READ_PIECE(P, member, p) run.member[p] = ((INPUT_WORD P*)address)[p]
#define WRITE_PIECE(P, member, p) ((global P*)address)[p] = run.member[p]
#define MISALIGNMENT(T, N, k) | (size_t)streams.f##k % PIECE_BYTES(T, RUN * N)

// A CPU's compiler vectorises across items, which wide accesses within one would prevent. For long
// elements it would use gathers and scatters, which are several times slower than such accesses.
#define LONG_ELEMENT 8
#define BY_WORDS(N) (N == 1 || (CPU && N < LONG_ELEMENT))
#if MOST_WORDS < LONG_ELEMENT
#define ITEM_LOOP INDEPENDENT
#else
#define ITEM_LOOP _Pragma("clang loop vectorize(disable)")
#endif

#define INPUT_MEMBER(T, N, k) global const T* f##k;
// A kernel that keeps to one row of a matrix sets `y` to its number.
typedef struct { ulong y; INPUT_BUFFERS(INPUT_MEMBER) } Inputs;

INLINE bool inputs_aligned(Inputs streams) { return (0 INPUT_BUFFERS(MISALIGNMENT)) == 0; }

INLINE Row read_row(Inputs inputs, ulong index) {
    Row row = {0};
#define READ(T, N, k) {                                     \
        INPUT_WORD T* address = inputs.f##k + index * N;    \
        if (BY_WORDS(N)) {                                  \
            UNPACK_##k(row, address, 0)                     \
        } else {                                            \
            WORDS_OF(T, N) run;                             \
            FOR_PIECES(T, N, READ_PIECE)                    \
            UNPACK_##k(row, run.words, 0)                   \
        }                                                   \
    }
    INPUT_BUFFERS(READ)
    return row;
}

// Reads this lane's part of a whole strip of aligned inputs. A load from `load_16_bytes` is never
// dropped, so it is only for elements that are needed whole.
INLINE void read_whole_strip(Row* rows, Inputs inputs, ulong first) {
#define READ_RUN(T, N, k) {                                                                  \
        global const T* address = inputs.f##k + (first + strip_offset(i)) * N;               \
        WORDS_OF(T, RUN * N) run;                                                            \
        if (N == 1 && PIECE_BYTES(T, RUN) == 16) {                                           \
            UNROLL for (uint p = 0; p < BYTES(T, RUN) / 16; p++) {                           \
                run.by16[p] = load_16_bytes((global const uint4*)address + p);               \
            }                                                                                \
        } else FOR_PIECES(T, RUN * N, READ_PIECE)                                            \
        UNROLL for (uint j = 0; j < RUN; j++) { UNPACK_##k(rows[i + j], run.words, j * N) }  \
    }
    UNROLL for (uint i = 0; i < ITEMS; i += RUN) { INPUT_BUFFERS(READ_RUN) }
}

// The index of this lane's item `i`. Past the end, the last item stands in for the missing ones.
INLINE ulong clamped_index(ulong first, uint i, ulong len) {
    const ulong start = min(first, len - 1);
    return start + min(strip_offset(i), items_from(start, STRIP, len) - 1);
}

// Reads this lane's part of any strip.
INLINE void read_strip(Row* rows, Inputs inputs, ulong first, ulong len) {
    if (first + STRIP <= len && inputs_aligned(inputs)) {
        read_whole_strip(rows, inputs, first);
    } else {
        UNROLL for (uint i = 0; i < ITEMS; i++) rows[i] = read_row(inputs, clamped_index(first, i, len));
    }
}

#define LINE_BYTES 128

// Starts to fetch the tile at `first`, if it is whole.
INLINE void prefetch_tile(Inputs inputs, ulong first, ulong len) {
#define PREFETCH(T, N, k)                                                                    \
    UNROLL for (uint done = 0; done < TILE * N; done += GROUP * (LINE_BYTES / sizeof(T))) {  \
        const uint offset = done + thread_id() * (LINE_BYTES / sizeof(T));                   \
        if (offset < TILE * N) prefetch_line(inputs.f##k + first * N + offset);              \
    }
    if (first + TILE <= len) { INPUT_BUFFERS(PREFETCH) }
}

#ifdef Output_FIELDS

#define OUTPUT_MEMBER(T, N, k) global T* f##k;
#define OUTPUT_PARAM(T, N, k) , global T* output##k, ulong output##k##_start
#define OUTPUT_START(T, N, k) output##k + output##k##_start,
typedef struct { OUTPUT_BUFFERS(OUTPUT_MEMBER) } Outputs;
#define OUTPUT_PARAMS OUTPUT_BUFFERS(OUTPUT_PARAM)
#define OUTPUTS {OUTPUT_BUFFERS(OUTPUT_START)}

INLINE bool outputs_aligned(Outputs streams) { return (0 OUTPUT_BUFFERS(MISALIGNMENT)) == 0; }

// The outputs from item `index` on.
INLINE Outputs outputs_from(Outputs outputs, ulong index) {
#define ADVANCE(T, N, k) outputs.f##k += index * N;
    OUTPUT_BUFFERS(ADVANCE)
    return outputs;
}

INLINE void write_item(Outputs outputs, ulong index, Output item) {
#define WRITE(T, N, k) {                                \
        global T* address = outputs.f##k + index * N;   \
        if (BY_WORDS(N)) {                              \
            PACK_##k(item, address, 0)                  \
        } else {                                        \
            WORDS_OF(T, N) run;                         \
            PACK_##k(item, run.words, 0)                \
            FOR_PIECES(T, N, WRITE_PIECE)               \
        }                                               \
    }
    OUTPUT_BUFFERS(WRITE)
}

// Writes a whole run to aligned outputs.
INLINE void write_run(Outputs outputs, ulong index, const Output* items) {
#define WRITE_RUN(T, N, k) {                                                            \
        global T* address = outputs.f##k + index * N;                                   \
        WORDS_OF(T, RUN * N) run;                                                       \
        UNROLL for (uint j = 0; j < RUN; j++) { PACK_##k(items[j], run.words, j * N) }  \
        FOR_PIECES(T, RUN * N, WRITE_PIECE)                                             \
    }
    OUTPUT_BUFFERS(WRITE_RUN)
}

#endif
