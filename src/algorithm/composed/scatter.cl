// Writes the value `item.f1` of each item to `target[item.f0]`.

#if CPU

// How many items are picked out before they are written.
#define BATCH 256

// Each group owns a part of the target, and goes through all the items in order.
KERNEL void scatter(WALK_PARAMS, global Value* target, ulong start, ulong target_len INPUT_PARAMS ENV_PARAMS) {
    ONLY_WORK_ITEM;
    const Inputs inputs = INPUTS;
    const ulong part = (target_len + get_num_groups(0) - 1) / get_num_groups(0);
    const ulong own = min(get_group_id(0) * part, target_len), own_len = min(part, target_len - own);
    for (ulong first = 0; first < len; first += BATCH) {
        // Each item is stored, and overwritten by the next unless it is wanted: no branch.
        ulong places[BATCH];
        Value values[BATCH];
        ulong count = 0;
        const ulong end = min(first + BATCH, len);
        FOR_EACH_ITEM(first, end, {
            places[count] = item.f0;
            values[count] = item.f1;
            count += item.f2 & (item.f0 - own < own_len);
        })
        for (ulong k = 0; k < count; k++) target[start + places[k]] = values[k];
    }
}

#else

// No two items have the same place.
KERNEL void scatter(WALK_PARAMS, global Value* target, ulong start, ulong target_len INPUT_PARAMS ENV_PARAMS) {
    BEGIN_WALK;
    FOR_EACH_ITEM(first, end, if (item.f2 && item.f0 < target_len) target[start + item.f0] = item.f1;)
}

#endif
