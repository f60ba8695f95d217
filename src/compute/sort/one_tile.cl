// Sorts up to one tile with one work-group, which makes every pass in local memory. With several
// groups, each sorts its own `len` keys.

KERNEL void sort_all(ARRAY_PARAMS) {
    EXCHANGE_MEMORY;
    local Tile tile;
    const Arrays arrays = arrays_from(OWN_ARRAYS, get_group_id(0) * len);
    const uint size = len;

    Key key_rows[ITEMS];
    Value value_rows[ITEMS];
    LOAD_ROWS(key_rows, arrays.keys, size, last_key(flip));
    if (HAS_VALUES) LOAD_ROWS(value_rows, arrays.values, size, 0);

#pragma unroll 1
    for (uint pass = 0; pass < PASSES; pass++) {
        uint counts[OWN_DIGITS], starts[OWN_DIGITS], ranks[ITEMS];
        clear_counts(&tile);
        warp_barrier();
        count_digits(&tile, key_rows, flip, pass, counts);
        arrange_keys(&tile, key_rows, flip, counts, starts, ranks, exchange);
        barrier(CLK_LOCAL_MEM_FENCE);
        EACH_ROW(row) key_rows[row] = tile.ranked.keys[position_of(row)];
        if (HAS_VALUES) {
            arrange_values(&tile, value_rows, ranks);
            EACH_ROW(row) value_rows[row] = tile.ranked.values[position_of(row)];
        }
    }

    EACH_ROW(row) {
        if (position_of(row) >= size) continue;
        arrays.keys[position_of(row)] = key_rows[row];
        if (HAS_VALUES) arrays.values[position_of(row)] = value_rows[row];
    }
}
