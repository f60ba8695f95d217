// Scan by tiles. Writes `finish(index, item, before, through)` for each item, where `before` and
// `through` are the totals without and with that item; before the first item, all fields are zero.
//
// With COMPACT, the first field of an accumulator counts the items to be written, and they are
// written next to each other, as far as `capacity` allows.

INLINE Acc lift_present(Item item, bool present ENV_PARAMS) {
    Acc acc = lift(item ENV);
    if (COMPACT && !present) acc.f0 = 0;
    return acc;
}

KERNEL void scan(SLOTS_PARAMS, ulong len, ulong share, ulong capacity, uint totals_only
                 OUTPUT_PARAMS INPUT_PARAMS ENV_PARAMS) {
    EXCHANGE_MEMORY;
    local Acc warp_totals[WARPS];
    local uint ticket;
#if LOOK_BACK
    local Acc levels[LEVELS];
#endif
#if COMPACT
    local Output staged[TILE];
#endif
    const Inputs inputs = INPUTS;
    const Outputs outputs = OUTPUTS;
    const Slots slots = SLOTS;
    const ulong tile = group_ticket(scratch, &ticket), first = tile * TILE + warp_id() * STRIP;
    const uint count = items_from(first, STRIP, len);

    // What stands in for items past the end comes after all the real ones, so it affects none.
    Row rows[ITEMS];
    Item items[ITEMS];
    read_strip(rows, inputs, first, len);
    UNROLL for (uint i = 0; i < ITEMS; i++) items[i] = load(clamped_index(first, i, len), rows[i] ENV);
#define LIFT(i) lift_present(items[i], strip_offset(i) < count ENV)

    // For each run, the total of the strip before it. The strip's first run has none.
    Acc before_run[ROWS];
    Acc strip_total = {0};
    UNROLL for (uint r = 0; r < ROWS; r++) {
        Acc acc = LIFT(r * RUN);
        UNROLL for (uint j = 1; j < RUN; j++) acc = combine(acc, LIFT(r * RUN + j) ENV);
        acc = warp_scan(acc, exchange ENV);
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

#if LOOK_BACK
    Prefix prefix = look_back(slots, tile, tile_total, levels, exchange ENV);
#else
    if (totals_only) {
        if (thread_id() == 0) publish(slots, 1 + tile, tile_total);
        return;
    }
    Prefix prefix = published_prefix(slots, tile);
#endif
    if (COMPACT && tile == get_num_groups(0) - 1 && thread_id() == 0) {
        publish(slots, 0, extend(prefix, tile_total ENV).acc);
    }
    if (warp_id() > 0) prefix = extend(prefix, before_strip ENV);

    UNROLL for (uint i = 0; i < ITEMS; i += RUN) {
        const uint offset = strip_offset(i);
        Prefix before = prefix;
        if (i > 0 || lane_id() > 0) before = extend(prefix, before_run[i / RUN] ENV);
        Output run[RUN];
        UNROLL for (uint j = 0; j < RUN; j++) {
            const Acc acc = LIFT(i + j);
            const Prefix through = extend(before, acc ENV);
            run[j] = finish(first + offset + j, items[i + j], before.acc, through.acc ENV);
#if COMPACT
            if (acc.f0) staged[warp_id() * STRIP + (uint)(before.acc.f0 - prefix.acc.f0)] = run[j];
#endif
            before = through;
        }
#if !COMPACT
        if (count == STRIP && outputs_aligned(outputs)) {
            write_run(outputs, first + offset, run);
        } else {
            UNROLL for (uint j = 0; j < RUN; j++) {
                if (offset + j < count) write_item(outputs, first + offset + j, run[j]);
            }
        }
#endif
    }

#if COMPACT
    // Through local memory, neighbouring lanes write neighbouring items.
    warp_barrier();
    const ulong start = prefix.acc.f0;
    const uint kept = items_from(start, strip_total.f0, capacity);
    for (uint k = lane_id(); k < kept; k += WARP) {
        write_item(outputs, start + k, staged[warp_id() * STRIP + k]);
    }
#endif
}
