// Writing an output for each of some indices. An output may also be an input: a work-item reads an
// item's row before it writes that item.

#ifdef Output_FIELDS

// With accumulators, each item is also combined into the work-item's `*total`.
#ifdef Acc_FIELDS
INLINE Output fold_and_finish(Item item, Acc* total ENV_PARAMS) {
    *total = combine(*total, lift(item ENV) ENV);
    return finish(item ENV);
}
#define TOTAL_PARAM , Acc* total
#define OUTPUT_AT(index, row, inner) fold_and_finish(load(index, row, inner ENV), total ENV)
#else
#define TOTAL_PARAM
#define OUTPUT_AT(index, row, inner) load(index, row, inner ENV)
#endif

#define WRITE_AT(index, inner) write_item(outputs, index, OUTPUT_AT(index, read_row(inputs, index), inner))

// The group writes those of the TILE items from `tile` on that are below `len`.
INLINE void write_tile(Outputs outputs, Inputs inputs, ulong tile, ulong len TOTAL_PARAM ENV_PARAMS) {
    // All the reads come first, so that they are in flight together.
    Row rows[ITEMS];
    Output items[ITEMS];
    if (tile + TILE <= len && inputs_aligned(inputs) && outputs_aligned(outputs)) {
#if ITEMS == 1
        // In this form, compilers for CPUs vectorise across work-items.
        WRITE_AT(tile + get_local_id(0), false);
#else
        const ulong first = tile + warp_id() * STRIP;
        read_whole_strip(rows, inputs, first);
        // Spelling out the alignment lets the compiler share work within a run.
#define RUN_START(i) ((first + strip_offset(i / RUN * RUN)) / RUN * RUN)
        UNROLL for (uint i = 0; i < ITEMS; i++) items[i] = OUTPUT_AT(RUN_START(i) | i % RUN, rows[i], false);
        UNROLL for (uint i = 0; i < ITEMS; i += RUN) write_run(outputs, RUN_START(i), items + i);
#endif
    } else {
        // Neighbouring work-items take neighbouring items, which is fast at any alignment.
        const uint count = items_from(tile, TILE, len);
#define FOR_PRESENT(BODY) \
    UNROLL for (uint i = 0, offset = get_local_id(0); i < ITEMS; i++, offset += GROUP) if (offset < count) BODY
        FOR_PRESENT(rows[i] = read_row(inputs, tile + offset));
        FOR_PRESENT(items[i] = OUTPUT_AT(tile + offset, rows[i], false));
        FOR_PRESENT(write_item(outputs, tile + offset, items[i]));
    }
}

#endif
