// One pass, with a tile to each work-group. The tile is ordered in local memory first, so that
// neighbouring work-items write to neighbouring places.
//
// `take_tile`, `post_count` and `first_place` come from look_back.cl or tile_counts.cl.

#define EACH_RANK(row, rank, size, body)             \
    EACH_ROW(row) {                                  \
        const uint rank = row * GROUP + thread_id(); \
        if (size == TILE || rank < size) body        \
    }

// Keeps each key's digit for the values, four to a register.
INLINE void write_keys(local Tile* tile, global Key* to, uint size, Key flip, uint pass, uint* digits) {
    EACH_RANK(row, rank, size, {
        const Key key = tile->ranked.keys[rank];
        const uint digit = digit_of(key, flip, pass);
        to[tile->shifts[digit] + rank] = key;
        digits[row / 4] |= digit << row % 4 * 8;
    })
}

INLINE void write_values(local Tile* tile, global Value* to, uint size, const uint* digits) {
    EACH_RANK(row, rank, size, {
        to[tile->shifts[(digits[row / 4] >> row % 4 * 8) % DIGITS] + rank] = tile->ranked.values[rank];
    })
}

KERNEL void scatter(SORT_PARAMS, global State* state, global Offset* table, uint pass) {
    EXCHANGE_MEMORY;
    local Tile tile;
    const Route route = SCATTER_ROUTE;
    if (route.skipped) return;
    if (thread_id() == 0) tile.index = take_tile(state, pass);
    clear_counts(&tile);
    barrier(CLK_LOCAL_MEM_FENCE);
    const uint index = tile.index;
    const ulong start = (ulong)index * TILE;
    const uint size = min(len - start, (ulong)TILE);

    // The padding of the last tile takes its last ranks, which are not written.
    Key key_rows[ITEMS];
    uint counts[OWN_DIGITS], starts[OWN_DIGITS], ranks[ITEMS];
    LOAD_ROWS(key_rows, route.from.keys + start, size, last_key(flip));
    count_digits(&tile, key_rows, flip, pass, counts);
    EACH_OWN_DIGIT(own, digit) post_count(table, route, index, digit, counts[own]);
    arrange_keys(&tile, key_rows, flip, counts, starts, ranks, exchange);

    Value value_rows[ITEMS];
    if (HAS_VALUES) LOAD_ROWS(value_rows, route.from.values + start, size, 0);
    EACH_OWN_DIGIT(own, digit) {
        tile.shifts[digit] = first_place(state, table, route, pass, index, digit, counts[own]) - starts[own];
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    // A full tile gets its own copy of the code, without bounds checks.
    uint digits[(ITEMS + 3) / 4] = {0};
    if (size == TILE) write_keys(&tile, route.to.keys, TILE, flip, pass, digits);
    else write_keys(&tile, route.to.keys, size, flip, pass, digits);
    if (HAS_VALUES) {
        arrange_values(&tile, value_rows, ranks);
        if (size == TILE) write_values(&tile, route.to.values, TILE, digits);
        else write_values(&tile, route.to.values, size, digits);
    }
}
