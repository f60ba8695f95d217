// Sorts with groups of one work-item, each of which loops over a long chunk of keys.

INLINE ulong chunk_start(ulong len, ulong group) {
    return min(group * ((len - 1) / get_num_groups(0) + 1), len);
}

// Returns the passes that these keys need, as far as they differ from the first of all.
INLINE uint count_chunk(global const Key* keys, ulong start, ulong end, Key flip, uint pass, Offset* counts) {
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

INLINE void scatter_singly(Route route, ulong start, ulong end, Key flip, uint pass, Offset* places) {
#pragma unroll 4
    for (ulong index = start; index < end; index++) {
        const Key key = route.from.keys[index];
        const Offset place = places[digit_of(key, flip, pass)]++;
        route.to.keys[place] = key;
        if (HAS_VALUES) route.to.values[place] = route.from.values[index];
    }
}

// Elements that wait until ITEMS of one digit can be written together.
typedef struct {
    Key keys[DIGITS][ITEMS];
    Value values[HAS_VALUES ? DIGITS : 1][ITEMS];
} Batches;

INLINE void write_batch(local Batches* batches, uint digit, Arrays to, Offset start, Offset end) {
    const size_t first = start % ITEMS, size = end - start;
    for (size_t i = 0; i < size; i++) to.keys[start + i] = batches->keys[digit][first + i];
    for (size_t i = 0; HAS_VALUES && i < size; i++) to.values[start + i] = batches->values[digit][first + i];
}

INLINE void scatter_in_batches(local Batches* batches, Route route, ulong start, ulong end, Key flip,
                               uint pass, Offset* places) {
    Offset written[DIGITS];
    for (uint digit = 0; digit < DIGITS; digit++) written[digit] = places[digit];
    for (ulong index = start; index < end; index++) {
        const Key key = route.from.keys[index];
        const uint digit = digit_of(key, flip, pass);
        const Offset place = places[digit]++;
        batches->keys[digit][place % ITEMS] = key;
        if (HAS_VALUES) batches->values[digit][place % ITEMS] = route.from.values[index];
        if (place % ITEMS == ITEMS - 1) {
            write_batch(batches, digit, route.to, written[digit], place + 1);
            written[digit] = place + 1;
        }
    }
    for (uint digit = 0; digit < DIGITS; digit++) {
        write_batch(batches, digit, route.to, written[digit], places[digit]);
    }
}

// Evenly spread keys, such as 0 to 2^n, put the digits' places a round distance apart, where they
// evict each other from the cache. Batches avoid that, but are slower on other keys.
INLINE bool places_collide(const Offset* places) {
    uint collisions = 0;
    for (uint digit = 1; digit < DIGITS; digit++) {
        const Offset distance = places[digit] - places[digit - 1];
        collisions += distance > 0 && distance * sizeof(Key) % 1024 == 0;
    }
    return collisions > 16;
}

KERNEL void count(SORT_PARAMS, global State* state, global Offset* table, uint pass) {
    ONLY_WORK_ITEM;
    const Route route = COUNT_ROUTE;
    const ulong start = chunk_start(len, get_group_id(0));
    const ulong end = route.skipped ? start : chunk_start(len, get_group_id(0) + 1);
    Offset counts[DIGITS];
    const uint needed_passes = count_chunk(route.from.keys, start, end, flip, pass, counts);
    for (uint digit = 0; digit < DIGITS; digit++) table[table_index(digit)] = counts[digit];
    if (pass == 0) atomic_or(&state->needed_passes, needed_passes);
}

KERNEL void scatter(SORT_PARAMS, global State* state, global Offset* table, uint pass) {
    local Batches batches;
    ONLY_WORK_ITEM;
    const Route route = SCATTER_ROUTE;
    if (route.skipped) return;
    Offset places[DIGITS];
    for (uint digit = 0; digit < DIGITS; digit++) places[digit] = table[table_index(digit)];
    const ulong start = chunk_start(len, get_group_id(0)), end = chunk_start(len, get_group_id(0) + 1);
    if (places_collide(places)) scatter_in_batches(&batches, route, start, end, flip, pass, places);
    else scatter_singly(route, start, end, flip, pass, places);
}

// Makes every pass over a single chunk.
INLINE void sort_chunk(Arrays own, Arrays spare, ulong len, Key flip) {
    uint needed_passes = 1;
    for (uint pass = 0; pass < PASSES; pass++) {
        Route route = route_of(pass, needed_passes, own, spare);
        if (route.skipped) continue;
        Offset places[DIGITS], total = 0;
        needed_passes = count_chunk(route.from.keys, 0, len, flip, pass, places);
        route = route_of(pass, needed_passes, own, spare);
        if (route.skipped) continue;
        for (uint digit = 0; digit < DIGITS; digit++) {
            const Offset count = places[digit];
            places[digit] = total;
            total += count;
        }
        scatter_singly(route, 0, len, flip, pass, places);
    }
    for (ulong index = 0; PASSES == 1 && index < len; index++) {
        own.keys[index] = spare.keys[index];
        if (HAS_VALUES) own.values[index] = spare.values[index];
    }
}

// Sorts each of `rows` chunks by itself. A group has `len` of the spare elements.
KERNEL void sort_all(SORT_PARAMS, ulong rows) {
    ONLY_WORK_ITEM;
    const Arrays spare = arrays_from(SPARE_ARRAYS, get_group_id(0) * len);
    const ulong end = chunk_start(rows, get_group_id(0) + 1);
    for (ulong row = chunk_start(rows, get_group_id(0)); row < end; row++) {
        sort_chunk(arrays_from(OWN_ARRAYS, row * len), spare, len, flip);
    }
}
