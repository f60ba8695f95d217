// How a group learns the total of all the tiles before its own.

// The total of some items, or of none: an operation need not have an identity.
typedef struct { Acc acc; Acc_UNIT exists; } Prefix;

INLINE Prefix no_prefix(void) {
    const Prefix none = {{0}, false};
    return none;
}

INLINE Prefix extend(Prefix prefix, Acc next ENV_PARAMS) {
    if (prefix.exists) next = combine(prefix.acc, next ENV);
    const Prefix extended = {next, true};
    return extended;
}

#if LOOK_BACK

// In one pass, through a tree of partial totals with WARP children to a node. Level 0 has the
// tiles' totals, and the tile that ends a node publishes that node's total. What precedes a tile is
// then, on each level, the earlier siblings of its ancestor: one read for one warp.
//
// No group waits for a running total that ripples through all the others, and the grouping of
// operands is fixed, so floats give the same bits every time.

#define LEVELS 8
#define LEVEL_BITS (31 - clz((uint)WARP))

INLINE uint ancestor(uint tile, uint level) { return (ulong)tile >> (level * LEVEL_BITS); }

INLINE ulong node_partial(uint node, uint level) {
    ulong partial = node;
    for (uint below = 0; below < level; below++) partial += ancestor(get_num_groups(0), below);
    return partial;
}

// The tile has published its `total` on level 0.
INLINE Prefix look_back(Partials partials, uint tile, Acc total, local Acc* levels,
                        local uint* exchange ENV_PARAMS) {
    for (uint level = warp_id(); level < LEVELS && ancestor(tile, level) != 0; level += WARPS) {
        const uint node = ancestor(tile, level), siblings = node % WARP;
        Acc acc = total;
        if (lane_id() < siblings) acc = receive(partials, node_partial(node - siblings + lane_id(), level));
        acc = warp_scan(acc, exchange ENV);
        if (lane_id() + 1 == siblings) levels[level] = acc;
        // The next tiles need this at once: it must not wait for the higher levels.
        if (level == 0 && lane_id() == WARP - 1 && siblings == WARP - 1) {
            publish(partials, node_partial(node / WARP, 1), acc);
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    Prefix prefix = no_prefix();
    bool ends_node = true;
    for (uint level = 0; ancestor(tile, level) != 0; level++) {
        const uint node = ancestor(tile, level), siblings = node % WARP;
        if (siblings != 0) {
            prefix.acc = prefix.exists ? combine(levels[level], prefix.acc ENV) : levels[level];
            prefix.exists = true;
        }
        ends_node &= siblings == WARP - 1;
        if (ends_node && level > 0 && thread_id() == 0) {
            publish(partials, node_partial(node / WARP, level + 1), combine(prefix.acc, total ENV));
        }
    }
    return prefix;
}

#else

// In three passes: the groups publish their totals, one group replaces each by the total up to and
// including it, and the groups run again.

INLINE Prefix published_prefix(Partials partials, ulong tile) {
    Prefix prefix = no_prefix();
    if (tile > 0) {
        prefix.acc = receive(partials, tile - 1);
        prefix.exists = true;
    }
    return prefix;
}

KERNEL void scan_partials(PARTIALS_PARAMS, ulong count OUTPUT_PARAMS INPUT_PARAMS ENV_PARAMS) {
    local Acc totals[GROUP];
    const Partials partials = PARTIALS;
    const uint id = get_local_id(0);
    const ulong share = (count + GROUP - 1) / GROUP;
    const ulong first = id * share, end = min((id + 1) * share, count);

    if (first < end) totals[id] = fold_partials(partials, first, end ENV);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (first < end) {
        Prefix prefix = no_prefix();
        for (uint earlier = 0; earlier < id; earlier++) prefix = extend(prefix, totals[earlier] ENV);
        for (ulong partial = first; partial < end; partial++) {
            prefix = extend(prefix, receive(partials, partial) ENV);
            publish(partials, partial, prefix.acc);
        }
    }
}

#endif
