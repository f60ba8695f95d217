// Each group counts its items in local memory, which has room for all the bins.

KERNEL void count_few_bins(FOR_EACH_PARAMS, global uint* counts, ulong bins INPUT_PARAMS ENV_PARAMS) {
    BEGIN_FOR_EACH;
    // The last takes the items that are not counted, which saves a CPU a branch.
    local uint own[LOCAL_WORDS + 1];
    for (uint bin = thread_id(); bin <= bins; bin += GROUP) own[bin] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
#if CPU
    FOR_EACH_ITEM(first, end, own[min(item.f0 | ((ulong)item.f1 - 1), bins)]++;)
#else
    FOR_EACH_ITEM(first, end, if (item.f1 && item.f0 < bins) atomic_inc(own + (uint)item.f0);)
#endif
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint bin = thread_id(); bin < bins; bin += GROUP) add_count(counts, bin, own[bin]);
}
