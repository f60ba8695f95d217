// Counts with atomics in global memory. Those on a popular bin would wait for each other, so a group
// keeps some counts in local memory. Each slot there goes to the first bin that hashes to it, and a
// popular bin comes early.

#define SLOTS (LOCAL_WORDS / 2)
#define FREE UINT_MAX

INLINE void add_to_slot(local uint* owners, local uint* own, global uint* counts, ulong bin, uint repeats) {
    if (bin < FREE) {
        const uint slot = mul_hi((uint)bin * 0x9e3779b1u, (uint)SLOTS);
        const uint owner = atomic_cmpxchg(owners + slot, FREE, (uint)bin);
        if (owner == FREE || owner == bin) {
            atomic_add(own + slot, repeats);
            return;
        }
    }
    add_count(counts, bin, repeats);
}

KERNEL void count_many_bins(FOR_EACH_PARAMS, global uint* counts, ulong bins INPUT_PARAMS ENV_PARAMS) {
    BEGIN_FOR_EACH;
#if CPU
    // A CPU's local atomics are as slow as its global ones.
    FOR_EACH_REPEATED(first, end, ulong, item.f0, item.f0 < bins, add_count(counts, bin, repeats))
#else
    local uint owners[SLOTS], own[SLOTS];
    for (uint slot = thread_id(); slot < SLOTS; slot += GROUP) {
        owners[slot] = FREE;
        own[slot] = 0;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    FOR_EACH_REPEATED(first, end, ulong, item.f0, item.f0 < bins,
                      add_to_slot(owners, own, counts, bin, repeats))
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint slot = thread_id(); slot < SLOTS; slot += GROUP) add_count(counts, owners[slot], own[slot]);
#endif
}
