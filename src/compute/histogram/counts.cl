// What the kernels of a histogram share.

// Adds to a count of 64 bits with atomics of 32, which every device has. With `negative`, it adds
// `count - 2^32`.
INLINE void add_signed_count(global uint* counts, ulong bin, uint count, bool negative) {
#ifdef __ENDIAN_LITTLE__
    global uint *low = counts + 2 * bin, *high = low + 1;
#else
    global uint *high = counts + 2 * bin, *low = high + 1;
#endif
    // An atomic whose result is not needed is quicker.
    const bool carry = atomic_add(low, count) > ~count;
    if (CARRIES && carry != negative) atomic_add(high, carry ? 1u : ~0u);
}

INLINE void add_count(global uint* counts, ulong bin, uint count) {
    if (count != 0) add_signed_count(counts, bin, count, false);
}

// Runs ADD for each series of `repeats` items of one `bin` that this work-item meets, since atomics
// on one address are serialised. An item is in bin BIN if COUNTED holds.
#define FOR_EACH_REPEATED(first, end, Bin, BIN, COUNTED, ADD) { \
    Bin bin = 0;                                                \
    uint repeats = 0;                                           \
    FOR_EACH_ITEM(first, end, if (item.f1 && (COUNTED)) {       \
        if ((BIN) != bin || repeats == USHRT_MAX) {             \
            if (repeats != 0) ADD;                              \
            repeats = 0;                                        \
        }                                                       \
        bin = BIN;                                              \
        repeats++;                                              \
    })                                                          \
    if (repeats != 0) ADD;                                      \
}
