// Reverses, each in place, the elements before `middle` and those from `middle` to `len`.

// Swaps the pairs of one tile, counted from both ends inward.
INLINE void swap_tile(global Word* elements, ulong len, ulong tile) {
    const ulong first = tile * (GROUP * ITEMS);
    const uint pairs = min(len / 2 - first, (ulong)(GROUP * ITEMS));
    global Word* const front = elements + first;
    global Word* const back = elements + (len - 1 - first);
#if CPU
    INDEPENDENT for (long i = 0; i < pairs; i++) {
        const Word early = front[i], late = back[-i];
        front[i] = late;
        back[-i] = early;
    }
#else
    // All the reads come first, so that they are in flight together.
    Word early[ITEMS], late[ITEMS];
    UNROLL for (int k = 0; k < ITEMS; k++) {
        const int i = k * GROUP + thread_id();
        if (i < pairs) early[k] = front[i], late[k] = back[-i];
    }
    UNROLL for (int k = 0; k < ITEMS; k++) {
        const int i = k * GROUP + thread_id();
        if (i < pairs) front[i] = late[k], back[-i] = early[k];
    }
#endif
}

KERNEL void reverse(global Word* elements, ulong start, ulong middle, ulong len, ulong first_tiles) {
    if (CPU) ONLY_WORK_ITEM;
    const ulong tile = get_group_id(0);
    const bool is_first = tile < first_tiles;
    swap_tile(elements + start + (is_first ? 0 : middle), is_first ? middle : len - middle,
              is_first ? tile : tile - first_tiles);
}

// One group moves the element at `middle` to the front, where one tile holds all the pairs.
KERNEL void rotate_tile(global Word* elements, ulong start, ulong middle, ulong len) {
    elements += start;
#if CPU
    ONLY_WORK_ITEM;
    swap_tile(elements, middle, 0);
    swap_tile(elements + middle, len - middle, 0);
    swap_tile(elements, len, 0);
#else
    // A tile of pairs leaves at most one element over. They cannot wait in registers, since PoCL 7
    // may repeat a load after a barrier.
    local Word staged[2 * GROUP * ITEMS + 1];
    for (uint i = thread_id(); i < len; i += GROUP) staged[i] = elements[i];
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    for (uint i = thread_id(); i < len; i += GROUP) elements[i] = staged[(i + (uint)middle) % (uint)len];
#endif
}
