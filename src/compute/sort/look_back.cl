// Finds where a tile's keys go while the pass runs: the Onesweep method of Adinets and Merrill.
//
// One kernel counts the digits of all passes beforehand. In a pass, each tile posts its count of
// each digit in the table, then adds up the counts of the tiles before it until it meets one that
// has posted where its keys end, and posts its own end. Tiles are handed out by ticket, so a group
// waits only for groups that are already running.

// The top two bits of an entry tell what the rest is. The higher one is inverted in every other
// pass, which makes the ends that a pass leaves behind read as "nothing yet" in the next.
#define IS_COUNT ((Offset)1 << (8 * sizeof(Offset) - 2))
#define IS_END (IS_COUNT * 2)

#if WIDE_OFFSETS
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#define add_to_offset atom_add
#define load_entry load_shared_word
#define store_entry store_shared_word
#else
#define add_to_offset atomic_add
#define load_entry(entry) (*(volatile global uint*)(entry))
#define store_entry(entry, word) (*(volatile global uint*)(entry) = (word))
#endif

// Also clears the table. No group may get 2^32 keys.
KERNEL void count_all(SORT_PARAMS, global State* state, global Offset* table) {
    EXCHANGE_MEMORY;
    local uint histograms[PASSES][DIGITS], warp_totals[WARPS], needed_passes;
    for (uint pass = 0; pass < PASSES; pass++) EACH_OWN_DIGIT(own, digit) histograms[pass][digit] = 0;
    if (thread_id() == 0) needed_passes = 0;
    barrier(CLK_LOCAL_MEM_FENCE);

    keys += keys_start;
    const Key first = fold_sign(keys[0]);
    Key differences = 0;
    for (ulong index = get_group_id(0); index * TILE < len; index += get_num_groups(0)) {
        const uint size = min(len - index * TILE, (ulong)TILE);
        Key rows[ITEMS];
        LOAD_ROWS(rows, keys + index * TILE, size, 0);
        EACH_OWN_DIGIT(own, digit) table[index * DIGITS + digit] = 0;
        EACH_ROW(row) {
            if (position_of(row) >= size) continue;
            differences |= fold_sign(rows[row]) ^ first;
            UNROLLED for (uint pass = 0; pass < PASSES; pass++) {
                atomic_inc(&histograms[pass][digit_of(rows[row], flip, pass)]);
            }
        }
    }
    atomic_or(&needed_passes, passes_for(differences));

    for (uint pass = 0; pass < PASSES; pass++) {
        barrier(CLK_LOCAL_MEM_FENCE);
        uint counts[OWN_DIGITS], starts[OWN_DIGITS];
        EACH_OWN_DIGIT(own, digit) counts[own] = histograms[pass][digit];
        find_starts(counts, starts, warp_totals, exchange);
        EACH_OWN_DIGIT(own, digit) add_to_offset(&state->digit_starts[pass][digit], (Offset)starts[own]);
    }
    if (thread_id() == 0) atomic_or(&state->needed_passes, needed_passes);
}

INLINE uint take_tile(global State* state, uint pass) { return atomic_inc(&state->tickets[pass]); }

INLINE Offset inversion(Route route) { return route.from_spare ? IS_END : 0; }

INLINE void post_count(global Offset* table, Route route, uint index, uint digit, uint count) {
    store_entry(table + (size_t)index * DIGITS + digit, (count | IS_COUNT) ^ inversion(route));
}

INLINE Offset first_place(global State* state, global Offset* table, Route route, uint pass, uint index,
                          uint digit, uint count) {
    Offset place = 0, entry = 0;
    for (uint earlier = index; earlier > 0 && entry < IS_END; earlier -= entry >= IS_COUNT) {
        entry = load_entry(table + (size_t)(earlier - 1) * DIGITS + digit) ^ inversion(route);
        if (entry >= IS_COUNT) place += entry % IS_COUNT;
    }
    if (entry < IS_END) place += state->digit_starts[pass][digit];
    store_entry(table + (size_t)index * DIGITS + digit, ((place + count) | IS_END) ^ inversion(route));
    return place;
}
