// The scatter for CPUs. Each group owns a part of the target, and goes through all the items in order.
//
// If `item.f2` says that an index is out of bounds, nothing is written. `notes[0]` says whether that
// is so, and `notes[1]` is then the first such index. Each group has a later line of `notes` to itself.

KERNEL void scatter_parts(WALK_PARAMS, global Value* target, ulong start, ulong target_len, global ulong* notes
                          INPUT_PARAMS ENV_PARAMS) {
    ONLY_WORK_ITEM;
    const Inputs inputs = INPUTS;
    const ulong group = get_group_id(0);

    uint strays = 0;
    FOR_EACH_ITEM(0, len, strays |= item.f3 & item.f2;)
    if (group == 0) notes[0] = strays, notes[1] = 0;
    if (strays) {
        if (group == 0) FOR_EACH_ITEM(0, len, if (item.f3 & item.f2) { notes[1] = item.f0; break; })
        return;
    }

    const ulong part = (target_len + get_num_groups(0) - 1) / get_num_groups(0);
    const ulong own = min(group * part, target_len), own_len = min(part, target_len - own);
    // The items of other parts are written here, so there is no branch to mispredict.
    global Value* const waste = (global Value*)(notes + (group + 1) * LINE_WORDS);
    FOR_EACH_ITEM(0, len, *(item.f3 & (item.f0 - own < own_len) ? target + start + item.f0 : waste) = item.f1;)
}
