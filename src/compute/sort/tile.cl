// Orders a tile of keys by one digit, in local memory.
//
// The group is split into subwarps of at most 32 lanes. Each takes a part of the tile, as ITEMS
// rows of one key a lane. The subwarps count their digits, and a running sum tells each where its
// keys of each digit start. Row by row, each then gives its keys their ranks: their indices in the
// result.

#define TILE (GROUP * ITEMS)
#define SUBWARP (WARP < 32 ? WARP : 32)
#define SUBWARPS (GROUP / SUBWARP)

// Elsewhere rows have barriers in them, and unrolling is left to the compiler.
#ifdef WARP_PTX
#define UNROLLED UNROLL
#else
#define UNROLLED
#endif
#define EACH_ROW(row) UNROLLED for (uint row = 0; row < ITEMS; row++)

// Between the steps, each work-item looks after some neighbouring digits.
#define OWN_DIGITS (DIGITS / GROUP)
#define EACH_OWN_DIGIT(own, digit) \
    UNROLLED for (uint own = 0, digit = thread_id() * OWN_DIGITS; own < OWN_DIGITS; own++, digit++)

typedef struct {
    union {
        Key keys[TILE];
        Value values[TILE];
    } ranked;
    // What to add to a rank to get its place in the output, by digit.
    Offset shifts[DIGITS];
    // First a subwarp's count of each digit, then its next free rank for that digit.
    uint next[SUBWARPS][DIGITS];
#ifndef WARP_PTX
    uint lanes_with[SUBWARPS][DIGITS];
#endif
    uint warp_totals[WARPS];
    uint index, pass;
} Tile;

INLINE uint subwarp_id(void) { return thread_id() / SUBWARP; }
INLINE uint subwarp_lane(void) { return thread_id() % SUBWARP; }

// Where in the tile this work-item's element of a row is.
INLINE uint position_of(uint row) { return (subwarp_id() * ITEMS + row) * SUBWARP + subwarp_lane(); }

// The test for a full tile is made once, so that its loads all start together.
#define LOAD_ROWS(rows, from, size, padding)                                                            \
    do {                                                                                                \
        const uint lead = position_of(0);                                                               \
        if (size == TILE) {                                                                             \
            EACH_ROW(row) rows[row] = (from + lead)[row * SUBWARP];                                     \
        } else {                                                                                        \
            EACH_ROW(row) rows[row] = position_of(row) < size ? (from + lead)[row * SUBWARP] : padding; \
        }                                                                                               \
    } while (0)

// The sum of `own` over the work-items before this one. Two calls need a barrier between them.
INLINE uint sum_before(uint own, local uint* warp_totals, local uint* exchange) {
    uint sum = own;
    UNROLLED for (uint step = 1; step < WARP; step *= 2) {
        const uint earlier = warp_shuffle(sum, lane_id() - step, exchange);
        if (lane_id() >= step) sum += earlier;
    }
    if (lane_id() == WARP - 1) warp_totals[warp_id()] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLLED for (uint warp = 0; warp + 1 < WARPS; warp++) sum += warp < warp_id() ? warp_totals[warp] : 0;
    return sum - own;
}

// Turns the counts of this work-item's digits into the number of keys with a lower digit.
INLINE void find_starts(const uint* counts, uint* starts, local uint* warp_totals, local uint* exchange) {
    uint total = 0;
    EACH_OWN_DIGIT(own, digit) {
        starts[own] = total;
        total += counts[own];
    }
    const uint before = sum_before(total, warp_totals, exchange);
    EACH_OWN_DIGIT(own, digit) starts[own] += before;
}

// One bit for each lane of the subwarp that has the same digit.
INLINE uint lanes_with(uint digit, local Tile* tile) {
#ifdef WARP_PTX
    return lanes_agreeing(digit, DIGITS);
#else
    atomic_or(&tile->lanes_with[subwarp_id()][digit], 1u << subwarp_lane());
    warp_barrier();
    return tile->lanes_with[subwarp_id()][digit];
#endif
}

INLINE void set_next(local Tile* tile, uint digit, uint next) {
    tile->next[subwarp_id()][digit] = next;
#ifndef WARP_PTX
    tile->lanes_with[subwarp_id()][digit] = 0;
#endif
}

// A barrier must follow.
INLINE void clear_counts(local Tile* tile) {
    UNROLLED for (uint digit = 0; digit < DIGITS; digit += SUBWARP) set_next(tile, digit + subwarp_lane(), 0);
}

// Leaves the tile's counts of this work-item's digits in `counts`.
INLINE void count_digits(local Tile* tile, const Key* rows, Key flip, uint pass, uint* counts) {
    EACH_ROW(row) atomic_inc(&tile->next[subwarp_id()][digit_of(rows[row], flip, pass)]);
    if (thread_id() == 0) tile->pass = pass;
    barrier(CLK_LOCAL_MEM_FENCE);
    EACH_OWN_DIGIT(own, digit) {
        counts[own] = 0;
        UNROLLED for (uint subwarp = 0; subwarp < SUBWARPS; subwarp++) {
            counts[own] += tile->next[subwarp][digit];
        }
    }
}

// Stores the counted keys by rank, and tells each row's rank and where this work-item's digits
// start. A barrier must follow.
INLINE void arrange_keys(local Tile* tile, const Key* rows, Key flip, const uint* counts, uint* starts,
                         uint* ranks, local uint* exchange) {
    find_starts(counts, starts, tile->warp_totals, exchange);
    EACH_OWN_DIGIT(own, digit) {
        uint start = starts[own];
        UNROLLED for (uint subwarp = 0; subwarp < SUBWARPS; subwarp++) {
            const uint count = tile->next[subwarp][digit];
            tile->next[subwarp][digit] = start;
            start += count;
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    // Read from memory, or the compiler keeps every digit from the count and runs out of registers.
    const uint pass = *(volatile local uint*)&tile->pass;
    EACH_ROW(row) {
        const uint digit = digit_of(rows[row], flip, pass);
        const uint next = tile->next[subwarp_id()][digit], lanes = lanes_with(digit, tile);
        ranks[row] = next + popcount(lanes & ((1u << subwarp_lane()) - 1));
        warp_barrier();
        if ((lanes & ~1u << subwarp_lane()) == 0) set_next(tile, digit, ranks[row] + 1);
        tile->ranked.keys[ranks[row]] = rows[row];
        warp_barrier();
    }
}

// Replaces the ranked keys with their values.
INLINE void arrange_values(local Tile* tile, const Value* rows, const uint* ranks) {
    barrier(CLK_LOCAL_MEM_FENCE);
    EACH_ROW(row) tile->ranked.values[ranks[row]] = rows[row];
    barrier(CLK_LOCAL_MEM_FENCE);
}
