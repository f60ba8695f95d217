// Combines the values of each bin in the order of their items, with no atomics, so that any
// operation gives the same bits on every run. `item.f0` is the bin, and `item.f1` says whether the
// item passed the filters.
//
// Each warp has a table with a total for every bin, and takes a long share of the items, one row of
// WARP items at a time. The lanes that have the same bin combine their values, and the last of them
// updates the table. The tables are then combined in order: first those of a group, and then by
// `merge_tables`. A CPU's work-item is a warp of one lane, and has its table in global memory.

// Tables hold words. In local memory a total's words are ROOM apart, which spares bank conflicts.
#define TABLE_ACCESS(space, STEP)                                                 \
    INLINE Acc get_##space(space const uint* place) {                             \
        uint words[ACC_WORDS];                                                    \
        UNROLL for (uint w = 0; w < ACC_WORDS; w++) words[w] = place[w * STEP];   \
        return from_words(words);                                                 \
    }                                                                             \
    INLINE void set_##space(space uint* place, Acc total) {                       \
        uint words[ACC_WORDS];                                                    \
        to_words(total, words);                                                   \
        UNROLL for (uint w = 0; w < ACC_WORDS; w++) place[w * STEP] = words[w];   \
    }
TABLE_ACCESS(global, 1)
TABLE_ACCESS(local, ROOM)

// Elsewhere rows have barriers in them, and unrolling only slows the compiler down. rusticl 22 aborts
// on a loop that is marked to stay rolled.
#if defined(WARP_PTX) && ITEMS > 1
#define UNROLLED_ROWS UNROLL
#define UNROLLED_TABLES _Pragma("unroll 8")
#define ROLLED _Pragma("unroll 1")
#else
#define UNROLLED_ROWS
#define UNROLLED_TABLES
#define ROLLED
#endif

// The tables in global memory, whose starts are `stride` totals apart.
#define TABLES_PARAMS global uint* tables, ulong stride, ulong bins
#define TOTAL_AT(table, bin) (tables + ((table) * stride + (bin)) * ACC_WORDS)

#if CPU

KERNEL void fill_tables(TABLES_PARAMS, ulong len, ulong share OUTPUT_PARAMS INPUT_PARAMS ENV_PARAMS) {
    ONLY_WORK_ITEM;
    const Inputs inputs = INPUTS;
    const ulong table = get_group_id(0), first = table * share, end = min(first + share, len);
    for (ulong bin = 0; bin < bins; bin++) set_global(TOTAL_AT(table, bin), identity(0 ENV));
    IN_ORDER for (ulong index = first; index < end; index++) {
        const Item item = load(index, read_row(inputs, index), false ENV);
        if (item.f1 && item.f0 < bins) {
            global uint* place = TOTAL_AT(table, item.f0);
            set_global(place, combine(get_global(place), value_of(item ENV) ENV));
        }
    }
}

#else

// One bit for each lane that has an item of the same bin, or none if this lane has no item.
INLINE uint lanes_with(uint bin, bool has_item, local uint* exchange) {
    uint lanes = 0;
#ifdef WARP_PTX
    lanes = warp_ballot(has_item) & lanes_agreeing(bin, ROOM);
#else
    const uint own = has_item ? bin : UINT_MAX;
#if !SHUFFLES
    // The group is then a single warp.
    exchange[thread_id()] = own;
    warp_barrier();
    for (uint lane = 0; lane < WARP; lane++) lanes |= (uint)(exchange[lane] == own) << lane;
    warp_barrier();
#else
    for (uint lane = 0; lane < WARP; lane++) lanes |= (uint)(warp_shuffle(own, lane, exchange) == own) << lane;
#endif
#endif
    return has_item ? lanes : 0;
}

// Elsewhere a vote would cost as much as the round that it might save.
#ifdef WARP_PTX
#define MAY_HOLD_FOR_ANY_LANE(condition) (warp_ballot(condition) != 0)
#else
#define MAY_HOLD_FOR_ANY_LANE(condition) true
#endif

// Combines the values of `lanes` up to this one. Each lane points to the one before, and each round
// doubles the distance, so even a row of one bin takes few rounds.
INLINE Acc scan_lanes(Acc value, uint lanes, local uint* exchange ENV_PARAMS) {
    const uint earlier = lanes & ((1u << lane_id()) - 1);
    if (!MAY_HOLD_FOR_ANY_LANE(earlier != 0)) return value;
    int before = 31 - (int)clz(earlier);
    uint span = 1;
    ROLLED do {
        uint words[ACC_WORDS + 1];
        to_words(value, words);
        words[ACC_WORDS] = before;
        warp_shuffle_words(words, ACC_WORDS + 1, before, exchange);
        if (before >= 0) {
            value = combine(from_words(words), value ENV);
            before = words[ACC_WORDS];
        }
        span *= 2;
    } while (span < WARP && MAY_HOLD_FOR_ANY_LANE(before >= 0));
    return value;
}

// `share` is a multiple of STRIP, and RUN is 1, so that the items of a row are in order.
KERNEL void fill_tables(TABLES_PARAMS, ulong len, ulong share OUTPUT_PARAMS INPUT_PARAMS ENV_PARAMS) {
    EXCHANGE_MEMORY_FOR(ACC_WORDS + 1);
    local uint of_warp[WARPS][ACC_WORDS * ROOM];
    local uint* const own = of_warp[warp_id()];
    const Inputs inputs = INPUTS;
    for (uint bin = lane_id(); bin < (uint)bins; bin += WARP) set_local(own + bin, identity(0 ENV));
    warp_barrier();

    const ulong first = (get_group_id(0) * WARPS + warp_id()) * share;
    for (ulong done = 0; done < share; done += STRIP) {
        const ulong strip = first + done;
        Row rows[ITEMS];
        read_strip(rows, inputs, strip, len);
        const uint present = items_from(strip, STRIP, len);
        UNROLLED_ROWS for (uint i = 0; i < ITEMS; i++) {
            const Item item = load(clamped_index(strip, i, len), rows[i], false ENV);
            const bool has_item = strip_offset(i) < present && item.f1 && item.f0 < bins;
            const uint bin = item.f0, lanes = lanes_with(bin, has_item, exchange);
            const Acc value = scan_lanes(value_of(item ENV), lanes, exchange ENV);
            if (lanes >> lane_id() == 1) set_local(own + bin, combine(get_local(own + bin), value ENV));
            warp_barrier();
        }
    }

    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint bin = thread_id(); bin < (uint)bins; bin += GROUP) {
        Acc total = get_local(of_warp[0] + bin);
        for (uint warp = 1; warp < WARPS; warp++) total = combine(total, get_local(of_warp[warp] + bin) ENV);
        set_global(TOTAL_AT(get_group_id(0), bin), total);
    }
}

#endif

// Combines each MERGED of the `count` tables into the first of them, or into the outputs if that
// leaves one. For each such set, `blocks` groups take MERGE_BLOCK bins each.
KERNEL void merge_tables(TABLES_PARAMS, ulong count, uint blocks OUTPUT_PARAMS INPUT_PARAMS ENV_PARAMS) {
    if (CPU) ONLY_WORK_ITEM;
    const Outputs outputs = OUTPUTS;
    const uint group = get_group_id(0);
    const ulong first = (ulong)(group / blocks) * MERGED, start = (ulong)(group % blocks) * MERGE_BLOCK;
    const uint merged = min(count - first, (ulong)MERGED);
    for (ulong bin = start + thread_id(); bin < min(start + MERGE_BLOCK, bins); bin += GROUP) {
        Acc total = get_global(TOTAL_AT(first, bin));
        UNROLLED_TABLES for (uint next = 1; next < merged; next++) {
            total = combine(total, get_global(TOTAL_AT(first + next, bin)) ENV);
        }
        if (count <= MERGED) write_item(outputs, bin, finish(total ENV));
        else set_global(TOTAL_AT(first, bin), total);
    }
}
