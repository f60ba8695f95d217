// Scan by tiles. Writes `finish(index, item, before, through)` for each item, where `before` and
// `through` are the totals without and with that item; before the first item, all fields are zero.
//
// With COMPACT, the first field of an accumulator counts the items to be written, and they are
// written next to each other, as far as `capacity` allows.

// A bit for each of this lane's items that is to be written, in a strip of `count` items.
INLINE uint chosen_items(const Item* items, uint count ENV_PARAMS) {
    uint chosen = 0;
#if COMPACT
    UNROLL for (uint i = 0; i < ITEMS; i++) chosen |= (uint)lift(items[i] ENV).f0 << i;
    if (count < STRIP) {
        UNROLL for (uint i = 0; i < ITEMS; i++) chosen &= ~((uint)(strip_offset(i) >= count) << i);
    }
#endif
    return chosen;
}

// The total of `size` items of this lane, from item `i` on.
INLINE Acc fold_items(const Item* items, uint chosen, uint i, uint size ENV_PARAMS) {
    Acc acc = lift(items[i] ENV);
    UNROLL for (uint j = 1; j < size; j++) acc = combine(acc, lift(items[i + j] ENV) ENV);
#if COMPACT
    acc.f0 = popcount(chosen >> i & 0xffffffffU >> (32 - size));
#endif
    return acc;
}

// Writes the `count` items of a row that is partial or misaligned.
INLINE void write_row(Outputs outputs, local Output* staged, const Output* run, ulong first, uint count) {
#ifdef WARP_EMULATED
    UNROLL for (uint j = 0; j < RUN; j++) {
        if (lane_id() * RUN + j < count) write_item(outputs, first + lane_id() * RUN + j, run[j]);
    }
#else
    UNROLL for (uint j = 0; j < RUN; j++) staged[lane_id() * RUN + j] = run[j];
    warp_barrier();
    UNROLL for (uint j = 0; j < RUN; j++) {
        const uint offset = j * WARP + lane_id();
        if (offset < count) write_item(outputs, first + offset, staged[offset]);
    }
    warp_barrier();
#endif
}

// Finishes this lane's items. With COMPACT they go to `staged`, and otherwise to the outputs.
INLINE void emit_strip(Outputs outputs, local Output* staged, const Item* items, uint chosen,
                       const Acc* before_run, Prefix prefix, ulong first, uint count ENV_PARAMS) {
    UNROLL for (uint i = 0; i < ITEMS; i += RUN) {
        const uint offset = strip_offset(i);
        Prefix before = prefix;
        if (i > 0 || lane_id() > 0) before = extend(prefix, before_run[i / RUN] ENV);
        Output run[RUN];
        UNROLL for (uint j = 0; j < RUN; j++) {
            const Acc acc = fold_items(items, chosen, i + j, 1 ENV);
            const Prefix through = extend(before, acc ENV);
            run[j] = finish(first + offset + j, items[i + j], before.acc, through.acc ENV);
#if COMPACT
            if (acc.f0) staged[(uint)(before.acc.f0 - prefix.acc.f0)] = run[j];
#endif
            before = through;
        }
#if !COMPACT
        if (count == STRIP && outputs_aligned(outputs)) {
            write_run(outputs, first + offset, run);
        } else {
            write_row(outputs, staged, run, first + i * WARP, items_from(i * WARP, WARP * RUN, count));
        }
#endif
    }
}

// A plain filter needs the prefix only to place its items. It stages them first, which frees their
// registers while the group waits.
#define ONLY_COUNTS (COMPACT && sizeof(Acc) == sizeof(((Acc*)0)->f0))

KERNEL void scan(PARTIALS_PARAMS, ulong len, ulong share, ulong capacity, uint totals_only
                 OUTPUT_PARAMS INPUT_PARAMS ENV_PARAMS) {
    EXCHANGE_MEMORY_FOR(ACC_WORDS);
    local Acc warp_totals[WARPS];
    local uint ticket;
#if LOOK_BACK
    local Acc levels[LEVELS];
#endif
    local Output staging[WARPS][COMPACT ? STRIP : WARP * RUN];
    local Output* const staged = staging[warp_id()];
    const Inputs inputs = INPUTS;
    const Outputs outputs = OUTPUTS;
    const Partials partials = PARTIALS;
    const ulong tile = group_ticket(scratch, &ticket), first = tile * TILE + warp_id() * STRIP;
    const uint count = items_from(first, STRIP, len);

    // What stands in for items past the end comes after all the real ones, so it affects none.
    Row rows[ITEMS];
    Item items[ITEMS];
    read_strip(rows, inputs, first, len);
    UNROLL for (uint i = 0; i < ITEMS; i++) items[i] = load(clamped_index(first, i, len), rows[i], false ENV);
    const uint chosen = chosen_items(items, count ENV);

    // For each run, the total of the strip before it. The strip's first run has none.
    Acc before_run[ROWS];
    Acc strip_total = {0};
    UNROLL for (uint r = 0; r < ROWS; r++) {
        Acc acc = warp_scan(fold_items(items, chosen, r * RUN, RUN ENV), exchange ENV);
        if (r > 0) acc = combine(strip_total, acc ENV);
        before_run[r] = shuffle_acc(acc, lane_id() - 1, exchange);
        if (lane_id() == 0) before_run[r] = strip_total;
        strip_total = shuffle_acc(acc, WARP - 1, exchange);
    }

    if (lane_id() == 0) warp_totals[warp_id()] = strip_total;
    barrier(CLK_LOCAL_MEM_FENCE);
    Acc tile_total = warp_totals[0], before_strip = tile_total;
    for (uint w = 1; w < WARPS; w++) {
        if (w == warp_id()) before_strip = tile_total;
        tile_total = combine(tile_total, warp_totals[w] ENV);
    }

    if ((LOOK_BACK ? get_num_groups(0) > 1 : totals_only) && thread_id() == 0) {
        publish(partials, tile, tile_total);
    }
    if (!LOOK_BACK && totals_only) return;
    if (ONLY_COUNTS) emit_strip(outputs, staged, items, chosen, before_run, no_prefix(), first, count ENV);

#if TILES_AHEAD
    // Groups tend to wait at the same time. This keeps the memory busy meanwhile.
    prefetch_tile(inputs, (tile + TILES_AHEAD) * TILE, len);
#endif
#if LOOK_BACK
    Prefix prefix = look_back(partials, tile, tile_total, levels, exchange ENV);
#else
    Prefix prefix = published_prefix(partials, tile);
#endif
    if (COMPACT && tile == get_num_groups(0) - 1 && thread_id() == 0) {
        report(partials, extend(prefix, tile_total ENV).acc);
    }
    if (warp_id() > 0) prefix = extend(prefix, before_strip ENV);

    if (!ONLY_COUNTS) emit_strip(outputs, staged, items, chosen, before_run, prefix, first, count ENV);

#if COMPACT
    // Through local memory, neighbouring lanes write neighbouring items.
    warp_barrier();
    const ulong start = prefix.acc.f0;
    const uint kept = items_from(start, strip_total.f0, capacity);
    for (uint k = lane_id(); k < kept; k += WARP) {
        write_item(outputs, start + k, staged[k]);
    }
#endif
}
