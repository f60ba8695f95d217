// The rotations that are quicker than three reversals.

#if ROTATE_TILE
// One group moves the element at `middle` to the front, where one tile holds all the pairs.
KERNEL void rotate_tile(global Element* elements, ulong start, ulong middle, ulong len) {
    elements += start;
#if CPU
    ONLY_WORK_ITEM;
    swap_tile(elements, middle, 0);
    swap_tile(elements + middle, len - middle, 0);
    swap_tile(elements, len, 0);
#else
    // A tile of pairs leaves at most one element over. They cannot wait in registers, since PoCL 7
    // may repeat a load after a barrier.
    local Element staged[2 * GROUP * ITEMS + 1];
    for (uint i = thread_id(); i < len; i += GROUP) COPY(staged[i], elements[i]);
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    for (uint i = thread_id(); i < len; i += GROUP) COPY(elements[i], staged[(i + (uint)middle) % (uint)len]);
#endif
}
#endif

// A rotation by `step` that moves most elements only once. In rows of `step` elements, a work-item
// takes DEPTH of one column. It moves each up by a row, except the first, whose place is another's.
// That one waits in `saved` for the next kernel. With `backward`, elements count from the end.
#define SHIFT_PARAMS global Element* elements, ulong start, ulong len, ulong step, uint backward, global Element* saved
#define ELEMENT(index) elements[start + (backward ? len - 1 - (index) : (index))]

INLINE ulong column_top(ulong step) {
    const ulong id = get_global_id(0);
    return id + id / step * step * (DEPTH - 1);
}

KERNEL void shift_columns(SHIFT_PARAMS) {
    const ulong top = column_top(step);
    Element column[DEPTH];
    UNROLL for (uint row = 0; row < DEPTH; row++) {
        if (top + row * step < len) COPY(column[row], ELEMENT(top + row * step));
    }
    if (top < len) COPY(saved[get_global_id(0)], column[0]);
    UNROLL for (uint row = 1; row < DEPTH; row++) {
        if (top + row * step < len) COPY(ELEMENT(top + (row - 1) * step), column[row]);
    }
}

KERNEL void place_saved(SHIFT_PARAMS) {
    const ulong top = column_top(step);
    if (top < len) COPY(ELEMENT(top < step ? top + len - step : top - step), saved[get_global_id(0)]);
}
