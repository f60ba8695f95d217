// A long segment is folded in levels: each launch folds parts of it into partial totals, which are
// the items of the next. All levels keep theirs in one buffer. Which operands meet depends only on
// the lengths, so floats give the same bits every time.

// A launch reads the partials from number `from` on, and writes those from `to` on. With CHAIN for
// a number, it reads the chain, or writes the outputs.
#define CHAIN (~(ulong)0)
#define LEVEL_PARAMS global uint* partials, ulong from, ulong to

INLINE Acc read_partial(global const uint* partials, ulong index) {
    uint words[ACC_WORDS];
    UNROLL for (uint w = 0; w < ACC_WORDS; w++) words[w] = partials[index * ACC_WORDS + w];
    return from_words(words);
}

INLINE void write_partial(global uint* partials, ulong index, Acc acc) {
    uint words[ACC_WORDS];
    to_words(acc, words);
    UNROLL for (uint w = 0; w < ACC_WORDS; w++) partials[index * ACC_WORDS + w] = words[w];
}

// The parameters that tell where items come from. Where `is_chain` is a constant, the other way of
// reading drops out of the loops.
#define SOURCE_PARAMS Inputs inputs, global uint* partials, ulong from, bool is_chain
#define SOURCE inputs, partials, from, is_chain
#define CHAIN_SOURCE inputs, partials, 0, true
#define PARTIALS_SOURCE inputs, partials, from, false

INLINE Acc item_at(SOURCE_PARAMS, ulong index ENV_PARAMS) {
    if (is_chain) return accumulator_at(inputs, index, false ENV);
    return read_partial(partials, from + index);
}

// Reads BATCH items that are `step` apart, all at once. The last of `count` stands in for any more.
INLINE void read_batch(Acc* batch, SOURCE_PARAMS, ulong first, ulong step, uint count ENV_PARAMS) {
    UNROLL for (uint j = 0; j < BATCH; j++) batch[j] = item_at(SOURCE, first + min(j, count - 1) * step ENV);
}

INLINE Acc fold_batches(SOURCE_PARAMS, ulong first, ulong step, uint count ENV_PARAMS) {
    Acc total = {0};
    for (uint done = 0; done < count; done += BATCH, first += BATCH * step) {
        Acc batch[BATCH];
        read_batch(batch, SOURCE, first, step, count - done ENV);
        if (done > 0) batch[0] = combine(total, batch[0] ENV);
        total = batch[0];
        UNROLL for (uint j = 1; j < BATCH; j++) {
            if (j < count - done) total = combine(total, batch[j] ENV);
        }
    }
    return total;
}

// The total of `count` items that are `step` apart, of which there is at least one.
INLINE Acc fold_strided(Inputs inputs, global uint* partials, ulong from, ulong first, ulong step,
                        uint count ENV_PARAMS) {
    if (from == CHAIN) return fold_batches(CHAIN_SOURCE, first, step, count ENV);
    return fold_batches(PARTIALS_SOURCE, first, step, count ENV);
}

INLINE void store_total(Outputs outputs, global uint* partials, ulong to, ulong index, Acc total ENV_PARAMS) {
#if !SCAN
    if (to == CHAIN) {
        write_item(outputs, index, finish(index, total ENV));
        return;
    }
#endif
    write_partial(partials, to + index, total);
}
