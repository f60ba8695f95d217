// Folds segments of unequal length, each by a team as in rows.cl.
//
// A segment of more than `limit` items would keep the device waiting for its team. If there is one,
// a tree of partial totals is made first. A node of level 1 has the total of an aligned block of
// items, a node of level 2 that of a block of those nodes, and so on. A long segment is then a few
// nodes from each level, and a few items at each end.

#define BLOCK (1 << BLOCK_BITS)
#define OFFSET_PARAMS global uint* partials, global const uint* offsets, uint segments, uint limit

// The first segment whose start is at least `target`, where each earlier segment adds `weight`.
INLINE uint first_segment_from(global const uint* offsets, uint segments, ulong target, uint weight) {
    uint low = 0, high = segments;
    while (low < high) {
        const uint middle = low + (high - low) / 2;
        if (offsets[middle] + (ulong)middle * weight < target) low = middle + 1;
        else high = middle;
    }
    return low;
}

// Makes level 1. Only the blocks that lie within a long segment are read.
KERNEL void fold_blocks(OFFSET_PARAMS, uint team OUTPUT_PARAMS INPUT_PARAMS ENV_PARAMS) {
    const Inputs inputs = INPUTS;
#if CPU
    ONLY_WORK_ITEM;
    const ulong block = get_group_id(0);
#else
    local Acc totals[GROUP];
    const ulong block = team_number(team);
#endif
    const ulong first = block * BLOCK;
    const bool exists = first + BLOCK <= offsets[segments];
    uint count = 0;
    if (exists) {
        const uint next = first_segment_from(offsets, segments, first + 1, 0), end = offsets[next];
        if (first + BLOCK <= end && end - offsets[next - 1] > limit) count = BLOCK;
    }
#if CPU
    write_partial(partials, block, fold_run(inputs, partials, CHAIN, first, count ENV));
#else
    const Acc total = team_total(fold_own(inputs, partials, CHAIN, first, count, team ENV), team, totals ENV);
    if (exists && team_member(team) == 0) write_partial(partials, block, total);
#endif
}

// The total of the items `first..end` of a long segment, from a tree over `len` items.
INLINE Acc fold_tree(Inputs inputs, global uint* partials, ulong len, uint levels, ulong first, ulong end
                     ENV_PARAMS) {
    Acc total = identity(0 ENV);
    while (first < end) {
        // Climbs to the highest node that starts here and fits.
        uint shift = 0;
        ulong from = CHAIN;
        while (shift < levels * BLOCK_BITS && (first >> shift) % BLOCK == 0 && end - first >> shift >= BLOCK) {
            from = shift == 0 ? 0 : from + (len >> shift);
            shift += BLOCK_BITS;
        }
        const uint node = first >> shift;
        uint count = end - first >> shift;
        if (shift < levels * BLOCK_BITS) count = min(count, BLOCK - node % BLOCK);
        total = combine(total, fold_run(inputs, partials, from, node, count ENV) ENV);
        first += (ulong)count << shift;
    }
    return total;
}

#if CPU
// For a few items, as in a sparse matrix's row, vectors and unrolling cost more than they gain.
INLINE Acc fold_short(Inputs inputs, ulong first, ulong end ENV_PARAMS) {
    if (first == end) return identity(0 ENV);
    Acc total = accumulator_at(inputs, first, false ENV);
    _Pragma("clang loop unroll(disable) vectorize(disable)")
    for (ulong index = first + 1; index < end; index++) {
        total = combine(total, accumulator_at(inputs, index, false ENV) ENV);
    }
    return total;
}
#endif

// On a CPU, `team` is how many items and segments a work-item takes together.
KERNEL void fold_segments(OFFSET_PARAMS, uint levels, uint team OUTPUT_PARAMS INPUT_PARAMS ENV_PARAMS) {
    const Inputs inputs = INPUTS;
    const Outputs outputs = OUTPUTS;
#if CPU
    ONLY_WORK_ITEM;
    const ulong start = get_group_id(0) * (ulong)team;
    const ulong stop = first_segment_from(offsets, segments, start + team, 1);
    for (ulong segment = first_segment_from(offsets, segments, start, 1); segment < stop; segment++) {
        const uint first = offsets[segment], end = offsets[segment + 1];
        Acc total;
        if (TREE && end - first > limit) total = fold_tree(inputs, partials, offsets[segments], levels, first, end ENV);
        else if (ALL_SHORT) total = fold_short(inputs, first, end ENV);
        else total = fold_run(inputs, partials, CHAIN, first, end - first ENV);
        write_item(outputs, segment, finish(segment, total ENV));
    }
#else
    local Acc totals[GROUP];
    const ulong segment = team_number(team);
    const bool exists = segment < segments;
    const uint first = exists ? offsets[segment] : 0, end = exists ? offsets[segment + 1] : 0;
    Acc own;
    if (TREE && end - first > limit) {
        // The members meet where blocks do.
        const ulong base = first / BLOCK * BLOCK;
        const ulong each = ((end - base - 1) / BLOCK + team >> team_bits(team)) * BLOCK;
        const ulong start = base + team_member(team) * each;
        own = fold_tree(inputs, partials, offsets[segments], levels, max(start, (ulong)first),
                        min(start + each, (ulong)end) ENV);
    } else {
        own = fold_own(inputs, partials, CHAIN, first, end - first, team ENV);
    }
    const Acc total = team_total(own, team, totals ENV);
    if (exists && team_member(team) == 0) write_item(outputs, segment, finish(segment, total ENV));
#endif
}
