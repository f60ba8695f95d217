// The buffers that a chain reads at each item's own index (its streams), and those that it writes.
// The host defines `INPUT_PARAMS` and `INPUTS`: the streams as parameters, and as an initialiser.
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

#define RUN_BYTES(T) (RUN * sizeof(T))
#define RUN_OF(T) union { T items[RUN]; uint by4[RUN_BYTES(T) / 4 + 1]; \
                          uint2 by8[RUN_BYTES(T) / 8 + 1]; uint4 by16[RUN_BYTES(T) / 16 + 1]; }
// Applies `MOVE(type, member, index)` or `MOVE_16(index)` to the widest pieces that make up a run.
#define FOR_PIECES(T, MOVE)                                                        \
    if (RUN == 1 || RUN_BYTES(T) < 4) {                                            \
        UNROLL for (uint p = 0; p < RUN; p++) MOVE(T, items, p);                   \
    } else if (RUN_BYTES(T) == 4) {                                                \
        MOVE(uint, by4, 0);                                                        \
    } else if (RUN_BYTES(T) == 8) {                                                \
        MOVE(uint2, by8, 0);                                                       \
    } else {                                                                       \
        UNROLL for (uint p = 0; p < RUN_BYTES(T) / 16; p++) MOVE##_16(p);          \
    }
#define MISALIGNMENT(T, U, k) | (size_t)streams.f##k % (RUN_BYTES(T) < 16 ? RUN_BYTES(T) : 16)

#define INPUT_MEMBER(T, U, k) global const T* f##k;
typedef struct { global const void* none; Row_FIELDS(INPUT_MEMBER) } Inputs;

INLINE bool inputs_aligned(Inputs streams) { return (0 Row_FIELDS(MISALIGNMENT)) == 0; }

INLINE Row read_row(Inputs inputs, ulong index) {
    Row row = {0};
#define READ(T, U, k) row.f##k = inputs.f##k[index];
    Row_FIELDS(READ)
    return row;
}

// Reads this lane's part of a whole strip of aligned inputs.
INLINE void read_whole_strip(Row* rows, Inputs inputs, ulong first) {
#define READ_PIECE(P, member, p) run.member[p] = ((global const P*)address)[p]
#define READ_PIECE_16(p) run.by16[p] = load_16_bytes((global const uint4*)address + p)
#define READ_RUN(T, U, k) {                                                  \
        global const T* address = inputs.f##k + first + strip_offset(i);     \
        RUN_OF(T) run;                                                       \
        FOR_PIECES(T, READ_PIECE)                                            \
        UNROLL for (uint j = 0; j < RUN; j++) rows[i + j].f##k = run.items[j]; \
    }
    UNROLL for (uint i = 0; i < ITEMS; i += RUN) { Row_FIELDS(READ_RUN) }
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
#define PREFETCH(T, U, k)                                                                    \
    UNROLL for (uint done = 0; done < TILE; done += GROUP * (LINE_BYTES / sizeof(T))) {      \
        const uint offset = done + thread_id() * (LINE_BYTES / sizeof(T));                   \
        if (offset < TILE) prefetch_line(inputs.f##k + first + offset);                      \
    }
    if (first + TILE <= len) { Row_FIELDS(PREFETCH) }
}

#ifdef Output_FIELDS

#define OUTPUT_MEMBER(T, U, k) global T* f##k;
#define OUTPUT_PARAM(T, U, k) , global T* output##k, ulong output##k##_start
#define OUTPUT_START(T, U, k) output##k + output##k##_start,
typedef struct { Output_FIELDS(OUTPUT_MEMBER) } Outputs;
#define OUTPUT_PARAMS Output_FIELDS(OUTPUT_PARAM)
#define OUTPUTS {Output_FIELDS(OUTPUT_START)}

INLINE bool outputs_aligned(Outputs streams) { return (0 Output_FIELDS(MISALIGNMENT)) == 0; }

INLINE void write_item(Outputs outputs, ulong index, Output item) {
#define WRITE(T, U, k) outputs.f##k[index] = item.f##k;
    Output_FIELDS(WRITE)
}

// Writes a whole run to aligned outputs.
INLINE void write_run(Outputs outputs, ulong index, const Output* items) {
#define WRITE_PIECE(P, member, p) ((global P*)address)[p] = run.member[p]
#define WRITE_PIECE_16(p) WRITE_PIECE(uint4, by16, p)
#define WRITE_RUN(T, U, k) {                                                 \
        global T* address = outputs.f##k + index;                            \
        RUN_OF(T) run;                                                       \
        UNROLL for (uint j = 0; j < RUN; j++) run.items[j] = items[j].f##k;  \
        FOR_PIECES(T, WRITE_PIECE)                                           \
    }
    Output_FIELDS(WRITE_RUN)
}

#endif
