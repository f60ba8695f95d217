// Reverses, each in place, the elements before `middle` and those from `middle` to `len`.

#if PIECE_BYTES == 16
typedef uint4 Piece;
#else
typedef Word Piece;
#endif

// Not a struct, since rusticl 22 copies a struct of bytes wrongly.
typedef Piece Element[PIECES];
#define COPY(to, from) UNROLL for (uint piece = 0; piece < PIECES; piece++) (to)[piece] = (from)[piece]

// Swaps the pairs of one tile, counted from both ends inward.
INLINE void swap_tile(global Element* elements, ulong len, ulong tile) {
    const ulong first = tile * (GROUP * ITEMS);
    const uint pairs = min(len / 2 - first, (ulong)(GROUP * ITEMS));
    global Element* const front = elements + first;
    global Element* const back = elements + (len - 1 - first);
#if CPU
    INDEPENDENT for (long i = 0; i < pairs; i++) {
        UNROLL for (uint piece = 0; piece < PIECES; piece++) {
            const Piece early = front[i][piece], late = back[-i][piece];
            front[i][piece] = late;
            back[-i][piece] = early;
        }
    }
#else
    // All the reads come first, so that they are in flight together.
    Element early[ITEMS], late[ITEMS];
    UNROLL for (int k = 0; k < ITEMS; k++) {
        const int i = k * GROUP + thread_id();
        if (i < pairs) {
            COPY(early[k], front[i]);
            COPY(late[k], back[-i]);
        }
    }
    UNROLL for (int k = 0; k < ITEMS; k++) {
        const int i = k * GROUP + thread_id();
        if (i < pairs) {
            COPY(front[i], late[k]);
            COPY(back[-i], early[k]);
        }
    }
#endif
}

KERNEL void reverse(global Element* elements, ulong start, ulong middle, ulong len, ulong first_tiles) {
    if (CPU) ONLY_WORK_ITEM;
    const ulong tile = get_group_id(0);
    const bool is_first = tile < first_tiles;
    swap_tile(elements + start + (is_first ? 0 : middle), is_first ? middle : len - middle,
              is_first ? tile : tile - first_tiles);
}
