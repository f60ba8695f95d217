// A scatter in one launch. Each group owns `part` elements of the target, and goes through all the
// items. If `item.f1` says that an index is out of bounds, nothing is written, and that is
// reported.

KERNEL void scatter_parts(FOR_EACH_PARAMS, ulong target_len, ulong part, global void* discard,
                          uint epoch, global ulong* result OUTPUT_PARAMS INPUT_PARAMS ENV_PARAMS) {
    if (CPU) ONLY_WORK_ITEM;
    const Inputs inputs = INPUTS;
    const ulong own = get_group_id(0) * part, own_len = min(part, target_len - own);
    const Outputs outputs = OUTPUTS;
#define PLACE (item.f0 - own)
#define IS_OWN (item.f2 & (PLACE < own_len))

#if CPU
    uint out_of_bounds = 0;
    FOR_EACH_ITEM(0, len, out_of_bounds |= item.f2 & item.f1;)
    if (own == 0) report_word(result, epoch, out_of_bounds);
    if (out_of_bounds) return;

    // The items of other parts are written here, so there is no branch to mispredict.
    const Outputs spare = outputs_from((Outputs){discard}, get_group_id(0) * DISCARD_STRIDE);
    FOR_EACH_ITEM(0, len, {
        const Outputs place = outputs_from(outputs, item.f0);
        write_item((Outputs){IS_OWN ? place.f0 : spare.f0}, 0, finish(item ENV));
    })
#else
    // For each element, one more than the index of the last item that goes there.
    local uint winners[MAX_PART], out_of_bounds;
    for (uint place = thread_id(); place < own_len; place += GROUP) winners[place] = 0;
    if (thread_id() == 0) out_of_bounds = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    FOR_EACH_ITEM(0, len, {
        if (IS_OWN) atomic_max(winners + PLACE, (uint)index + 1);
        if (item.f2 & item.f1) atomic_or(&out_of_bounds, 1);
    })
    barrier(CLK_LOCAL_MEM_FENCE);
    if (own == 0 && thread_id() == 0) report_word(result, epoch, out_of_bounds);
    if (!out_of_bounds) {
        FOR_EACH_ITEM(0, len, if (IS_OWN && winners[PLACE] == index + 1) {
            write_item(outputs, item.f0, finish(item ENV));
        })
    }
#endif
}
