// Sorts rows of a few keys. A group takes as many whole rows as fit its tile, and each key's place
// is the number of keys in its row that come before it.

#define TILE (GROUP * ITEMS)

KERNEL void sort_all(ARRAY_PARAMS, ulong rows) {
    // As unsigned numbers, these are in the order that is wanted.
    local Key ordered[TILE];
    local Value held[HAS_VALUES ? TILE : 1];
#if GROUP == 1
    ONLY_WORK_ITEM;
#endif
    const uint width = len, share = TILE / width;
    const ulong first_row = (ulong)get_group_id(0) * share;
    const uint size = min(rows - first_row, (ulong)share) * width;
    const Arrays arrays = arrays_from(OWN_ARRAYS, first_row * width);

    for (uint index = thread_id(); index < size; index += GROUP) {
        ordered[index] = fold_sign(arrays.keys[index]) ^ (Key)flip;
        if (HAS_VALUES) held[index] = arrays.values[index];
    }
#if GROUP > 1
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
#endif

    // Divides exactly while `index * width` is below 2^20.
    const uint reciprocal = (1 << 20) / width + 1;
    for (uint index = thread_id(); index < size; index += GROUP) {
        const uint start = (index * reciprocal >> 20) * width, column = index - start;
        local const Key* const row = ordered + start;
        const Key own = ordered[index];
        uint place = start;
        for (uint other = 0; other < width; other++) {
            place += (row[other] < own) | (row[other] == own) & (other < column);
        }
        arrays.keys[place] = fold_sign(own ^ (Key)flip);
        if (HAS_VALUES) arrays.values[place] = held[index];
    }
}
