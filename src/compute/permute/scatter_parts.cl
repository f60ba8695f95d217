// A scatter in one launch. Each group owns `part` elements of the target, and goes through all the
// items. If `item.f2` says that an index is out of bounds, nothing is written, and that is reported.

KERNEL void scatter_parts(FOR_EACH_PARAMS, global Value* target, ulong start, ulong target_len, ulong part,
                          global Value* waste, uint epoch, global ulong* result INPUT_PARAMS ENV_PARAMS) {
    if (CPU) ONLY_WORK_ITEM;
    const Inputs inputs = INPUTS;
    const ulong own = get_group_id(0) * part, own_len = min(part, target_len - own);
    target += start + own;
#define PLACE (item.f0 - own)
#define IS_OWN (item.f3 & (PLACE < own_len))

#if CPU
    uint strays = 0;
    FOR_EACH_ITEM(0, len, strays |= item.f3 & item.f2;)
    if (own == 0) report_word(result, epoch, strays);
    if (strays) return;

    // The items of other parts are written here, so there is no branch to mispredict.
    waste += get_group_id(0) * WASTE_STRIDE;
    FOR_EACH_ITEM(0, len, *(IS_OWN ? target + PLACE : waste) = item.f1;)
#else
    // For each element, one more than the index of the last item that goes there.
    local uint winners[MAX_PART], strays;
    for (uint place = thread_id(); place < own_len; place += GROUP) winners[place] = 0;
    if (thread_id() == 0) strays = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    FOR_EACH_ITEM(0, len, {
        if (IS_OWN) atomic_max(winners + PLACE, (uint)index + 1);
        if (item.f3 & item.f2) atomic_or(&strays, 1);
    })
    barrier(CLK_LOCAL_MEM_FENCE);
    if (own == 0 && thread_id() == 0) report_word(result, epoch, strays);
    if (!strays) FOR_EACH_ITEM(0, len, if (IS_OWN && winners[PLACE] == index + 1) target[PLACE] = item.f1;)
#endif
}
