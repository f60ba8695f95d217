// The scan of tiles.cl for CPUs: each work-item loops over a chunk of `share` items.
// A first pass publishes the total of each chunk.

// How many items a compaction gathers before it copies them out.
#define BATCH 256

// Writes the outputs of `first..end`, which is not empty, and returns the total through its end.
// `before` counts only if the chunk `follows` other items.
INLINE Acc scan_chunk(Inputs inputs, Outputs outputs, ulong first, ulong end, bool follows, Acc before,
                      ulong capacity ENV_PARAMS) {
#if COMPACT
    // Each item is stored, and overwritten by the next unless it is kept: no branch to mispredict.
    Output staged[BATCH + 1];
    uint kept = 0;
    ulong written = before.f0;
#define EMIT(index, output, acc) staged[kept] = output, kept += acc.f0
#else
#define EMIT(index, output, acc) write_item(outputs, index, output)
#endif
#define STEP(index, inner, THROUGH) {                                       \
        const Item item = load(index, read_row(inputs, index), inner ENV);  \
        const Acc acc = lift(item ENV), through = THROUGH;                  \
        EMIT(index, finish(index, item, before, through ENV), acc);         \
        before = through;                                                   \
    }

    STEP(first, false, follows ? combine(before, acc ENV) : acc)
    ulong index = first + 1;
    do {
        const ulong stop = COMPACT ? min(index + BATCH, end) : end;
        FOR_WHOLE_RUNS(index, min(stop, end - NEIGHBOURS)) {
#if REGROUP
            // Within a run, items do not wait for the total so far.
            const Acc before_run = before;
            Acc run = before;
            UNROLL for (uint j = 0; j < RUN; j++) {
                STEP(index + j, true, combine(before_run, run = j == 0 ? acc : combine(run, acc ENV) ENV))
            }
#else
            UNROLL for (uint j = 0; j < RUN; j++) STEP(index + j, true, combine(before, acc ENV))
#endif
        }
        for (; index < stop; index++) STEP(index, false, combine(before, acc ENV))
#if COMPACT
        const uint fitting = items_from(written, kept, capacity);
        for (uint k = 0; k < fitting; k++) write_item(outputs, written + k, staged[k]);
        written += kept;
        kept = 0;
#endif
    } while (index < end);
    return before;
}

#if IN_ROWS

// Each row of `width` items has its own scan. A chunk has whole rows, so it needs no first pass.
KERNEL void scan(ulong len, ulong share, ulong width OUTPUT_PARAMS INPUT_PARAMS ENV_PARAMS) {
    ONLY_WORK_ITEM;
    const Inputs inputs = INPUTS;
    const Outputs outputs = OUTPUTS;
    const Acc none = {0};
    const ulong first = get_group_id(0) * share, end = min(first + share, len);
    for (ulong row = first; row < end; row += width) {
        scan_chunk(inputs, outputs, row, row + width, false, none, len ENV);
    }
}

#else

KERNEL void scan(PARTIALS_PARAMS, ulong len, ulong share, ulong capacity, uint totals_only
                 OUTPUT_PARAMS INPUT_PARAMS ENV_PARAMS) {
    ONLY_WORK_ITEM;
    const Inputs inputs = INPUTS;
    const Outputs outputs = OUTPUTS;
    const Partials partials = PARTIALS;
    const ulong group = get_group_id(0), first = group * share, end = min(first + share, len);
    if (totals_only) {
        publish(partials, group, fold_chunk(inputs, first, end ENV));
        return;
    }
    Acc total = {0};
    if (group > 0) total = fold_partials(partials, 0, group ENV);
    total = scan_chunk(inputs, outputs, first, end, group > 0, total, capacity ENV);
    if (COMPACT && end == len) report(partials, total);
}

#endif
