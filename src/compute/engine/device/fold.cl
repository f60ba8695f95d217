// For CPUs: one work-item folds a long chunk of items, in a loop that the compiler can vectorise.

INLINE Acc accumulator_at(Inputs inputs, ulong index, bool inner ENV_PARAMS) {
#ifdef Item_FIELDS
    return lift(load(index, read_row(inputs, index), inner ENV) ENV);
#else
    return load(index, read_row(inputs, index), inner ENV);
#endif
}

// Advances `index` through the runs that end by `end`. With the next index in the condition, LLVM
// 15 would lose the UNROLL of a loop inside.
#define FOR_WHOLE_RUNS(index, end) for (ulong runs = sub_sat(end, index) / RUN; runs > 0; runs--, index += RUN)

// The combination of the items `first..end`, of which there is at least one.
//
// A compiler regroups integer operations by itself, but must not regroup floats. With REGROUP,
// RUN items are in flight at once: in separate totals if order is free, or else as a short run that
// does not wait for the total so far.
INLINE Acc fold_chunk(Inputs inputs, ulong first, ulong end ENV_PARAMS) {
    Acc total = accumulator_at(inputs, first, false ENV);
    const ulong inner_end = end - NEIGHBOURS;
    ulong index = first + 1;
#define INNER(index) accumulator_at(inputs, index, true ENV)
#if REGROUP && COMMUTATIVE
    if (first + RUN <= inner_end) {
        Acc totals[RUN] = {total};
        UNROLL for (uint j = 1; j < RUN; j++) totals[j] = INNER(first + j);
        index = first + RUN;
        FOR_WHOLE_RUNS(index, inner_end) {
            UNROLL for (uint j = 0; j < RUN; j++) totals[j] = combine(totals[j], INNER(index + j) ENV);
        }
        total = totals[0];
        for (uint j = 1; j < RUN; j++) total = combine(total, totals[j] ENV);
    }
#elif REGROUP
    FOR_WHOLE_RUNS(index, inner_end) {
        Acc run = INNER(index);
        UNROLL for (uint j = 1; j < RUN; j++) run = combine(run, INNER(index + j) ENV);
        total = combine(total, run ENV);
    }
#endif
    for (; index < inner_end; index++) total = combine(total, INNER(index) ENV);
    if (NEIGHBOURS && end - 1 > first) total = combine(total, accumulator_at(inputs, end - 1, false ENV) ENV);
    return total;
}
