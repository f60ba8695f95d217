// The merge for groups of many work-items.

#if SETS

// Among equal items, the n-th of one side is matched if the other side has n or more. `Run` counts
// the equal items that came before from the same side.
typedef struct { ulong order; ulong earlier; ulong from_right; } Run;

// The run of the output before the one that comes from `left(i)` or `right(j)`, as far as it
// matters.
INLINE Run run_before(Item item, bool from_right, ulong i, ulong j, LENGTH_PARAMS ENV_PARAMS) {
#define OWN_SIDE(index) (from_right ? WHOLE_RIGHT(index) : WHOLE_LEFT(index))
    const ulong index = from_right ? j : i;
    ulong reach = 1;
    while (reach <= index && !PRECEDES(OWN_SIDE(index - reach), item)) reach *= 2;
    ulong earlier = reach / 2;
    for (ulong step = reach / 4; step > 0; step /= 2) {
        if (earlier + step <= index && !PRECEDES(OWN_SIDE(index - earlier - step), item)) earlier += step;
    }
    const Run run = {order(item ENV).f0, earlier - 1, from_right};
    return run;
}

INLINE bool is_matched(Run* run, Item item, bool from_right, ulong i, ulong j, LENGTH_PARAMS ENV_PARAMS) {
    const ulong key = order(item ENV).f0;
    run->earlier = (run->earlier + 1) & -(ulong)((key == run->order) & (from_right == run->from_right));
    run->order = key;
    run->from_right = from_right;
    // The left run is complete when the right one starts, so it is counted from its end.
    const ulong before = i - 1 - run->earlier, after = j + run->earlier;
    const bool in_left = (before < left_len) & (order(WHOLE_LEFT(before) ENV).f0 == key);
    const bool in_right = (after < right_len) & (order(WHOLE_RIGHT(after) ENV).f0 == key);
    return (from_right & in_left) | (!from_right & in_right);
}

#define BEGIN_RUN(item, from_right, i, j) Run run = run_before(item, from_right, i, j, left_len, right_len ENV)
#define MATCHED(item, from_right, i, j) is_matched(&run, item, from_right, i, j, left_len, right_len ENV)
#else
#define BEGIN_RUN(item, from_right, i, j)
#define MATCHED(item, from_right, i, j) false
#endif

// For each tile but the first, how many outputs before it come from the left.
KERNEL void split(LENGTH_PARAMS, global ulong* splits OUTPUT_PARAMS ENV_PARAMS) {
    const ulong place = (get_global_id(0) + 1) * (ulong)TILE;
    if (place < left_len + right_len) {
        FIND_SPLIT(ulong, i, place, WHOLE_LEFT, left_len, WHOLE_RIGHT, right_len)
        splits[get_global_id(0)] = i;
    }
}

// A tile goes through local memory both ways, so that neighbours read and write neighbouring items.
KERNEL void merge(LENGTH_PARAMS, global const ulong* splits OUTPUT_PARAMS ENV_PARAMS) {
    local union { Item items[TILE + 1]; Output merged[TILE]; } staged;
    const Outputs outputs = OUTPUTS;
    const ulong tile = get_group_id(0), first = tile * TILE;
    const uint count = items_from(first, TILE, left_len + right_len);
    const ulong left_first = tile == 0 ? 0 : splits[tile - 1], right_first = first - left_first;
    const ulong left_end = tile + 1 == get_num_groups(0) ? left_len : splits[tile];
    const uint lefts = items_from(left_first, count, left_end), rights = count - lefts;

    Item own[ITEMS];
    UNROLL for (uint k = 0; k < ITEMS; k++) {
        const uint offset = k * GROUP + thread_id();
        own[k] = offset < lefts ? WHOLE_LEFT(left_first + offset) : WHOLE_RIGHT(right_first + offset - lefts);
    }
    UNROLL for (uint k = 0; k < ITEMS; k++) staged.items[k * GROUP + thread_id()] = own[k];
    if (thread_id() == 0) staged.items[TILE] = own[0];
    barrier(CLK_LOCAL_MEM_FENCE);

#define TILE_LEFT(index) staged.items[index]
#define TILE_RIGHT(index) staged.items[lefts + (index)]
    const uint place = min(thread_id() * ITEMS, count);
    FIND_SPLIT(uint, i, place, TILE_LEFT, lefts, TILE_RIGHT, rights)
    uint j = place - i;
    Item a = TILE_LEFT(i), b = TILE_RIGHT(j);
    const bool starts_right = TAKES_RIGHT(a, b, i, lefts, j, rights);
    BEGIN_RUN(starts_right ? b : a, starts_right, left_first + i, right_first + j);
    Output merged[ITEMS];
    UNROLL for (uint k = 0; k < ITEMS; k++) {
        const bool from_right = TAKES_RIGHT(a, b, i, lefts, j, rights);
        const Item item = from_right ? b : a;
        merged[k] = finish(item, from_right, MATCHED(item, from_right, left_first + i, right_first + j) ENV);
        i += !from_right;
        j += from_right;
        const Item next = staged.items[min(from_right ? lefts + j : i, (uint)TILE)];
        if (from_right) b = next;
        else a = next;
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    UNROLL for (uint k = 0; k < ITEMS; k++) staged.merged[thread_id() * ITEMS + k] = merged[k];
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLL for (uint k = 0; k < ITEMS; k++) {
        const uint offset = k * GROUP + thread_id();
        if (offset < count) write_item(outputs, first + offset, staged.merged[offset]);
    }
}
