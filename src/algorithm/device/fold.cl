// For CPUs: one work-item folds a long stretch of items, in a loop that the compiler can vectorise.

INLINE Acc accumulator_at(Inputs inputs, ulong index ENV_PARAMS) {
#ifdef Item_FIELDS
    return lift(load(index, read_row(inputs, index) ENV) ENV);
#else
    return load(index, read_row(inputs, index) ENV);
#endif
}

// The combination of the items `first..end`, of which there is at least one.
//
// A compiler regroups integer operations by itself, but must not regroup floats. With REGROUP,
// RUN items are in flight at once: in separate totals if order is free, or else as a short run that
// does not wait for the total so far.
INLINE Acc fold_stretch(Inputs inputs, ulong first, ulong end ENV_PARAMS) {
    Acc total = accumulator_at(inputs, first ENV);
    ulong index = first + 1;
#if REGROUP && COMMUTATIVE
    if (end - first >= RUN) {
        Acc totals[RUN];
        UNROLL for (uint j = 0; j < RUN; j++) totals[j] = accumulator_at(inputs, first + j ENV);
        for (index = first + RUN; index + RUN <= end; index += RUN) {
            UNROLL for (uint j = 0; j < RUN; j++) {
                totals[j] = combine(totals[j], accumulator_at(inputs, index + j ENV) ENV);
            }
        }
        total = totals[0];
        for (uint j = 1; j < RUN; j++) total = combine(total, totals[j] ENV);
    }
#elif REGROUP
    for (; index + RUN <= end; index += RUN) {
        Acc run = accumulator_at(inputs, index ENV);
        UNROLL for (uint j = 1; j < RUN; j++) run = combine(run, accumulator_at(inputs, index + j ENV) ENV);
        total = combine(total, run ENV);
    }
#endif
    for (; index < end; index++) total = combine(total, accumulator_at(inputs, index ENV) ENV);
    return total;
}
