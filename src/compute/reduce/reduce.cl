// Reduction. Each group folds `share` items into a partial total, and then one group folds those:
// the last to start if it may wait for the others, and otherwise a second kernel.
// Which operands meet depends only on the length, so floats give the same bits every time.
//
// With WRITES_ITEMS, which needs COMMUTATIVE, the groups write an output for each item as they go.
// Otherwise, if there are outputs, the total goes to their first element instead of the host.

#if WARPS > WARP
#error one warp must be able to fold the totals of all
#endif

#ifndef Output_FIELDS
#define OUTPUT_PARAMS
#endif

#if defined(Output_FIELDS) && !WRITES_ITEMS
#define DELIVER(total) write_item((Outputs)OUTPUTS, 0, finish(total ENV))
#else
#define DELIVER(total) report(partials, total)
#endif

// The total of the warps, in the last work-item. The last lane of each warp has that warp's total.
INLINE Acc group_total(Acc acc, local Acc* totals, local uint* exchange ENV_PARAMS) {
#if WARPS > 1
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lane_id() == WARP - 1) totals[warp_id()] = acc;
    barrier(CLK_LOCAL_MEM_FENCE);
    acc = identity(0 ENV);
    if (lane_id() < WARPS) acc = totals[lane_id()];
    acc = warp_scan(acc, exchange ENV);
#endif
    return acc;
}

// The total of the partials, in the last work-item.
INLINE Acc total_partials(Partials partials, ulong count, local Acc* totals,
                          local uint* exchange ENV_PARAMS) {
    const ulong share = (count + GROUP - 1) / GROUP, first = thread_id() * share;
    Acc acc = identity(0 ENV);
    if (first < count) acc = fold_partials(partials, first, min(first + share, count) ENV);
    return group_total(warp_scan(acc, exchange ENV), totals, exchange ENV);
}

#if WRITES_ITEMS

// The total of this warp's part of the group's share, in its last lane.
INLINE Acc write_share(Outputs outputs, Inputs inputs, ulong first, ulong end, local uint* exchange ENV_PARAMS) {
    Acc own = identity(0 ENV), *const total = &own;
#if CPU
    _Pragma("unroll 4") for (ulong index = first; index < end; index++) WRITE_AT(index, false);
#else
    for (ulong tile = first; tile < end; tile += TILE) write_tile(outputs, inputs, tile, end, total ENV);
#endif
    return warp_scan(own, exchange ENV);
}

#elif !CPU

// The total of each of this lane's runs in the strip at `first`.
INLINE void fold_runs(Acc* runs, Inputs inputs, ulong first, ulong len, bool whole ENV_PARAMS) {
    Row rows[ITEMS];
    read_strip(rows, inputs, first, whole ? first + STRIP : len);
    const uint count = whole ? STRIP : items_from(first, STRIP, len);
    UNROLL for (uint i = 0; i < ITEMS; i++) {
        const ulong index = first + strip_offset(i);
        Acc acc = identity(0 ENV);
        if (whole || strip_offset(i) < count) acc = load(index, rows[i], false ENV);
        runs[i / RUN] = i % RUN == 0 ? acc : combine(runs[i / RUN], acc ENV);
    }
}

// The total of this warp's part of the group's share, in its last lane.
INLINE Acc fold_share(Inputs inputs, ulong group, ulong share, ulong len, local uint* exchange ENV_PARAMS) {
#if COMMUTATIVE
    // All groups sweep through memory together.
    ulong first = group * TILE + warp_id() * STRIP;
    const ulong step = get_num_groups(0) * TILE;
#else
    ulong first = group * share + warp_id() * (share / WARPS);
    const ulong step = STRIP;
#endif
    Acc total = identity(0 ENV);
    for (ulong done = 0; done < share; done += TILE, first += step) {
        Acc runs[ROWS];
        // A second copy of heavy code would only slow the compiler down.
        if (!HEAVY && first + STRIP <= len) {
            fold_runs(runs, inputs, first, len, true ENV);
        } else if (first < len) {
            fold_runs(runs, inputs, first, len, false ENV);
        } else {
            UNROLL for (uint r = 0; r < ROWS; r++) runs[r] = identity(0 ENV);
        }
        UNROLL for (uint r = 0; r < ROWS; r++) {
#if !COMMUTATIVE
            runs[r] = warp_scan(runs[r], exchange ENV);
#endif
            if (r > 0) runs[0] = combine(runs[0], runs[r] ENV);
        }
        total = combine(total, runs[0] ENV);
    }
#if COMMUTATIVE
    total = warp_scan(total, exchange ENV);
#endif
    return total;
}

#endif

KERNEL void reduce(PARTIALS_PARAMS, ulong len, ulong share OUTPUT_PARAMS INPUT_PARAMS ENV_PARAMS) {
    EXCHANGE_MEMORY_FOR(ACC_WORDS);
    local Acc totals[WARPS];
    local uint ticket;
    const Inputs inputs = INPUTS;
    const Partials partials = PARTIALS;
    const ulong group = group_ticket(scratch, &ticket), groups = get_num_groups(0);
    const ulong first = group * share, end = min(first + share, len);

    if (CPU) ONLY_WORK_ITEM;
#if WRITES_ITEMS
    const Outputs outputs = OUTPUTS;
    const Acc own = write_share(outputs, inputs, first, end, exchange ENV);
#elif CPU
    const Acc own = fold_chunk(inputs, first, end ENV);
#else
    const Acc own = fold_share(inputs, group, share, len, exchange ENV);
#endif
    const Acc total = group_total(own, totals, exchange ENV);
    if (thread_id() == GROUP - 1) {
        if (groups == 1) DELIVER(total);
        else publish(partials, group, total);
    }
#if LOOK_BACK
    if (groups > 1 && group == groups - 1) {
        // This group's own partial is among those it waits for.
        barrier(CLK_GLOBAL_MEM_FENCE);
        const Acc all = total_partials(partials, groups, totals, exchange ENV);
        if (thread_id() == GROUP - 1) DELIVER(all);
    }
#endif
}

#if !LOOK_BACK
KERNEL void reduce_partials(PARTIALS_PARAMS, ulong count OUTPUT_PARAMS INPUT_PARAMS ENV_PARAMS) {
    EXCHANGE_MEMORY_FOR(ACC_WORDS);
    local Acc totals[WARPS];
    const Partials partials = PARTIALS;
    const Acc all = total_partials(partials, count, totals, exchange ENV);
    if (thread_id() == GROUP - 1) DELIVER(all);
}
#endif
