// Folds each row in `parts` parts of `share` items.
//
// On a GPU, a team of neighbouring work-items takes each part. Their number, `team`, is a power of
// two. On a CPU, a work-item takes `team` parts, one after the other.

// The total of `count` neighbouring items.
INLINE Acc fold_run(Inputs inputs, global uint* partials, ulong from, ulong first, uint count ENV_PARAMS) {
    if (count == 0) return identity(0 ENV);
#if CPU
    if (from == CHAIN) return fold_chunk(inputs, first, first + count ENV);
#endif
    return fold_strided(inputs, partials, from, first, 1, count ENV);
}

#if !CPU

INLINE uint team_bits(uint team) { return 31 - clz(team); }
INLINE uint team_member(uint team) { return thread_id() & (team - 1); }
INLINE ulong team_number(uint team) {
    return (ulong)get_group_id(0) * GROUP + thread_id() >> team_bits(team);
}

// This work-item's part of the total of its team's `count` items.
INLINE Acc fold_own(Inputs inputs, global uint* partials, ulong from, ulong first, uint count,
                    uint team ENV_PARAMS) {
    const uint member = team_member(team);
#if COMMUTATIVE
    if (member >= count) return identity(0 ENV);
    const uint own = (count - member - 1 >> team_bits(team)) + 1;
    return fold_strided(inputs, partials, from, first + member, team, own ENV);
#else
    const uint each = count + team - 1 >> team_bits(team), before = min(member * each, count);
    return fold_run(inputs, partials, from, first + before, min(each, count - before) ENV);
#endif
}

// The team's total, in its first member. The whole group must call this.
INLINE Acc team_total(Acc acc, uint team, local Acc* totals ENV_PARAMS) {
    for (uint distance = 1; distance < team; distance *= 2) {
        const uint place = thread_id() & (2 * distance - 1);
        if (place == distance) totals[thread_id()] = acc;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (place == 0) acc = combine(acc, totals[thread_id() + distance] ENV);
    }
    return acc;
}

#endif

INLINE ulong row_of(ulong part, ulong parts) { return parts == 1 ? part : part / parts; }

// How many items part number `part` has, and in `*first` where it starts.
INLINE uint find_part(ulong part, ulong row, ulong width, ulong parts, uint share, ulong* first) {
    const ulong before = (part - row * parts) * share;
    *first = row * width + before;
    return min(width - before, (ulong)share);
}

KERNEL void fold_rows(LEVEL_PARAMS, ulong width, ulong height, ulong parts, uint share, uint team
                      OUTPUT_PARAMS INPUT_PARAMS ENV_PARAMS) {
    Inputs inputs = INPUTS;
    const Outputs outputs = OUTPUTS;
    ulong first;
#if CPU
    ONLY_WORK_ITEM;
    const ulong end = min((get_group_id(0) + 1) * (ulong)team, height * parts);
    for (ulong part = get_group_id(0) * (ulong)team; part < end; part++) {
        inputs.y = row_of(part, parts);
        const uint count = find_part(part, inputs.y, width, parts, share, &first);
        store_total(outputs, partials, to, part, fold_run(inputs, partials, from, first, count ENV) ENV);
    }
#else
    local Acc totals[GROUP];
    const ulong part = team_number(team);
    const bool exists = part < height * parts;
    inputs.y = row_of(part, parts);
    const uint count = find_part(part, inputs.y, width, parts, share, &first);
    const Acc own = fold_own(inputs, partials, from, first, exists ? count : 0, team ENV);
    const Acc total = team_total(own, team, totals ENV);
    if (exists && team_member(team) == 0) store_total(outputs, partials, to, part, total ENV);
#endif
}
