// Sorts with groups of one work-item, each of which walks through a long run of keys.

INLINE ulong run_start(ulong len, ulong group) {
    return min(group * ((len - 1) / get_num_groups(0) + 1), len);
}

// Returns the passes that these keys need, as far as they differ from the first of all.
INLINE uint count_run(global const Key* keys, ulong start, ulong end, Key flip, uint pass, Offset* counts) {
    const Key first = fold_sign(keys[0]);
    Key differences = 0;
    for (uint digit = 0; digit < DIGITS; digit++) counts[digit] = 0;
#pragma unroll 4
    for (ulong index = start; index < end; index++) {
        const Key key = keys[index];
        differences |= fold_sign(key) ^ first;
        counts[digit_of(key, flip, pass)]++;
    }
    return passes_for(differences);
}

INLINE void scatter_run(Route route, ulong start, ulong end, Key flip, uint pass, Offset* places) {
#pragma unroll 4
    for (ulong index = start; index < end; index++) {
        const Key key = route.from.keys[index];
        const Offset place = places[digit_of(key, flip, pass)]++;
        route.to.keys[place] = key;
        if (HAS_VALUES) route.to.values[place] = route.from.values[index];
    }
}

KERNEL void count(SORT_PARAMS, global State* state, global Offset* table, uint pass) {
    const Route route = COUNT_ROUTE;
    const ulong start = run_start(len, get_group_id(0));
    const ulong end = route.skipped ? start : run_start(len, get_group_id(0) + 1);
    Offset counts[DIGITS];
    const uint needed_passes = count_run(route.from.keys, start, end, flip, pass, counts);
    for (uint digit = 0; digit < DIGITS; digit++) table[table_index(digit)] = counts[digit];
    if (pass == 0) atomic_or(&state->needed_passes, needed_passes);
}

KERNEL void scatter(SORT_PARAMS, global State* state, global Offset* table, uint pass) {
    const Route route = SCATTER_ROUTE;
    if (route.skipped) return;
    Offset places[DIGITS];
    for (uint digit = 0; digit < DIGITS; digit++) places[digit] = table[table_index(digit)];
    scatter_run(route, run_start(len, get_group_id(0)), run_start(len, get_group_id(0) + 1), flip, pass, places);
}

// Makes every pass over a single run.
KERNEL void sort_all(SORT_PARAMS) {
    uint needed_passes = 1;
    for (uint pass = 0; pass < PASSES; pass++) {
        Route route = route_of(pass, needed_passes, OWN_ARRAYS, SPARE_ARRAYS);
        if (route.skipped) continue;
        Offset places[DIGITS], total = 0;
        needed_passes = count_run(route.from.keys, 0, len, flip, pass, places);
        route = route_of(pass, needed_passes, OWN_ARRAYS, SPARE_ARRAYS);
        if (route.skipped) continue;
        for (uint digit = 0; digit < DIGITS; digit++) {
            const Offset count = places[digit];
            places[digit] = total;
            total += count;
        }
        scatter_run(route, 0, len, flip, pass, places);
    }
}
