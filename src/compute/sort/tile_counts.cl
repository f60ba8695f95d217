// Finds where a tile's keys go without any group waiting for another: before each pass, one kernel
// counts the digits of every tile, and the host has the table of counts summed.

KERNEL void count(SORT_PARAMS, global State* state, global Offset* table, uint pass) {
    local uint histogram[DIGITS], needed_passes;
    const Route route = COUNT_ROUTE;
    const ulong start = (ulong)get_group_id(0) * TILE;
    const uint size = route.skipped ? 0 : min(len - start, (ulong)TILE);
    EACH_OWN_DIGIT(own, digit) histogram[digit] = 0;
    if (thread_id() == 0) needed_passes = 0;
    barrier(CLK_LOCAL_MEM_FENCE);

    const Key first = fold_sign(route.from.keys[0]);
    Key differences = 0;
    for (uint position = thread_id(); position < size; position += GROUP) {
        const Key key = route.from.keys[start + position];
        differences |= fold_sign(key) ^ first;
        atomic_inc(&histogram[digit_of(key, flip, pass)]);
    }
    if (pass == 0) atomic_or(&needed_passes, passes_for(differences));
    barrier(CLK_LOCAL_MEM_FENCE);

    EACH_OWN_DIGIT(own, digit) table[table_index(digit)] = histogram[digit];
    if (pass == 0 && thread_id() == 0) atomic_or(&state->needed_passes, needed_passes);
}

INLINE uint take_tile(global State* state, uint pass) { return get_group_id(0); }

INLINE void post_count(global Offset* table, Route route, uint index, uint digit, uint count) {}

INLINE Offset first_place(global State* state, global Offset* table, Route route, uint pass, uint index,
                          uint digit, uint count) {
    return table[table_index(digit)];
}
