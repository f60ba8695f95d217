// The bins are cut into bands that fit in local memory, at two counts of 16 bits to a word. Each
// group counts one band, and neighbouring groups read the same items at about the same time, so all
// but the first find them in the cache.

// An atomic gives the old word, so the work-item that makes a count overflow knows what the word
// has lost and gained, and corrects the global counts for it.
INLINE void add_to_band(local uint* own, global uint* counts, uint width, uint bin, uint repeats) {
    const uint shift = bin % 2 * 16, old = atomic_add(own + bin / 2, repeats << shift);
    if ((old >> shift & USHRT_MAX) + repeats > USHRT_MAX) {
        add_count(counts, bin, USHRT_MAX + 1);
        if (shift == 0 && bin + 1 < width) {
            const bool wrapped = old >> 16 == USHRT_MAX;
            add_signed_count(counts, bin + 1, wrapped ? USHRT_MAX : ~0u, !wrapped);
        }
    }
}

KERNEL void count_bands(FOR_EACH_PARAMS, global uint* counts, ulong bins, uint bands, uint full_width
                        INPUT_PARAMS ENV_PARAMS) {
    const Inputs inputs = INPUTS;
    const uint group = get_group_id(0);
    const ulong first = group / bands * share, end = min(first + share, len);
    const uint start = group % bands * full_width, width = min(full_width, (uint)bins - start);
    counts += 2 * start;

    local uint own[LOCAL_WORDS];
    for (uint word = thread_id(); 2 * word < width; word += GROUP) own[word] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    FOR_EACH_REPEATED(first, end, uint, (uint)item.f0 - start,
                      item.f0 <= UINT_MAX && (uint)item.f0 - start < width,
                      add_to_band(own, counts, width, bin, repeats))
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint bin = thread_id(); bin < width; bin += GROUP) {
        add_count(counts, bin, own[bin / 2] >> bin % 2 * 16 & USHRT_MAX);
    }
}
