// Counts the items of each bin. With LOCAL_BINS, a group first counts its own in local memory.

// Adds to a count of 64 bits with atomics of 32, which every device has.
INLINE void add_count(global uint* counts, ulong bin, uint count) {
#ifdef __ENDIAN_LITTLE__
    global uint *low = counts + 2 * bin, *high = low + 1;
#else
    global uint *high = counts + 2 * bin, *low = high + 1;
#endif
    // An atomic whose result is not needed is quicker.
    if (count != 0 && atomic_add(low, count) > ~count && CARRIES) atomic_inc(high);
}

KERNEL void histogram(FOR_EACH_PARAMS, global uint* counts, ulong bins INPUT_PARAMS ENV_PARAMS) {
    BEGIN_FOR_EACH;
#if LOCAL_BINS
    // The last takes the items that are not counted, which saves a CPU a branch.
    local uint own[LOCAL_BINS + 1];
    for (uint bin = thread_id(); bin <= bins; bin += GROUP) own[bin] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
#if CPU
    FOR_EACH_ITEM(first, end, own[min(item.f0 | ((ulong)item.f1 - 1), bins)]++;)
#else
    FOR_EACH_ITEM(first, end, if (item.f1 && item.f0 < bins) atomic_inc(own + (uint)item.f0);)
#endif
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint bin = thread_id(); bin < bins; bin += GROUP) add_count(counts, bin, own[bin]);
#else
    // Atomics on one address are serialised, so a work-item's repeats are added at once.
    ulong bin = 0;
    uint repeats = 0;
    FOR_EACH_ITEM(first, end, if (item.f1 && item.f0 < bins) {
        if (item.f0 != bin) {
            add_count(counts, bin, repeats);
            repeats = 0;
        }
        bin = item.f0;
        repeats++;
    })
    add_count(counts, bin, repeats);
#endif
}
