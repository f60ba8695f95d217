// Writes `load(index, row)` for every index. An output may also be an input: a work-item reads an
// item's row before it writes that item.

#define WRITE_AT(index, inner) write_item(outputs, index, load(index, read_row(inputs, index), inner ENV))

KERNEL void map(ulong first_tile, ulong len OUTPUT_PARAMS INPUT_PARAMS ENV_PARAMS) {
    const Inputs inputs = INPUTS;
    const Outputs outputs = OUTPUTS;
    const ulong tile = (first_tile + get_group_id(0)) * TILE;
#if CPU && GROUP == 1
    ONLY_WORK_ITEM;
    const ulong end = min(tile + TILE, len);
    INDEPENDENT for (ulong index = tile + NEIGHBOURS; index < end - NEIGHBOURS; index++) WRITE_AT(index, true);
    if (NEIGHBOURS) {
        WRITE_AT(tile, false);
        if (end - 1 > tile) WRITE_AT(end - 1, false);
    }
#else
    Row rows[ITEMS];

    if (tile + TILE <= len && inputs_aligned(inputs) && outputs_aligned(outputs)) {
#if ITEMS == 1
        // In this form, compilers for CPUs vectorise across work-items.
        WRITE_AT(tile + get_local_id(0), false);
#else
        const ulong first = tile + warp_id() * STRIP;
        read_whole_strip(rows, inputs, first);
        UNROLL for (uint i = 0; i < ITEMS; i += RUN) {
            // Spelling out the alignment lets the compiler share work within a run.
            const ulong index = (first + strip_offset(i)) / RUN * RUN;
            Output run[RUN];
            UNROLL for (uint j = 0; j < RUN; j++) run[j] = load(index | j, rows[i + j], false ENV);
            write_run(outputs, index, run);
        }
#endif
    } else {
        // Neighbouring work-items take neighbouring items, which is fast at any alignment.
        const uint count = items_from(tile, TILE, len);
        UNROLL for (uint i = 0; i < ITEMS; i++) {
            const uint offset = i * GROUP + get_local_id(0);
            if (offset < count) rows[i] = read_row(inputs, tile + offset);
        }
        UNROLL for (uint i = 0; i < ITEMS; i++) {
            const uint offset = i * GROUP + get_local_id(0);
            if (offset < count) write_item(outputs, tile + offset, load(tile + offset, rows[i], false ENV));
        }
    }
#endif
}
