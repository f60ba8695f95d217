// Moving accumulators between lanes and between groups. `Acc` and `combine` are generated.
//
// Groups hand each other partial totals, or partials. Each 64-bit word of one holds 32 bits of the
// total and the epoch, a number that is new for each run of an algorithm. So a partial needs no
// memory fence and no clearing: it is ready when all its words show the epoch.

#define COUNT_WORDS(T, U, k) +(sizeof(T) + 3) / 4
#define ACC_WORDS (0 Acc_FIELDS(COUNT_WORDS))

INLINE void to_words(Acc acc, uint* words) {
#define TO_WORDS(T, U, k)           \
    *words++ = as_##U((T)acc.f##k);    \
    if (sizeof(T) == 8) *words++ = (ulong)as_##U((T)acc.f##k) >> 32;
    Acc_FIELDS(TO_WORDS)
}

INLINE Acc from_words(const uint* words) {
    Acc acc;
#define FROM_WORDS(T, U, k)                                                      \
    acc.f##k = as_##T((U)(sizeof(T) == 8 ? (ulong)words[1] << 32 | words[0] : words[0])); \
    words += (sizeof(T) + 3) / 4;
    Acc_FIELDS(FROM_WORDS)
    return acc;
}

INLINE Acc shuffle_acc(Acc acc, uint lane, local uint* exchange) {
    uint words[ACC_WORDS];
    to_words(acc, words);
    warp_shuffle_words(words, ACC_WORDS, lane, exchange);
    return from_words(words);
}

// The combination of the accumulators of all lanes up to this one.
INLINE Acc warp_scan(Acc acc, local uint* exchange ENV_PARAMS) {
#if !HEAVY && (defined(WARP_PTX) || defined(WARP_SUB_GROUP))
    UNROLL
#endif
    for (uint distance = 1; distance < WARP; distance *= 2) {
        const Acc earlier = shuffle_acc(acc, lane_id() - distance, exchange);
        if (lane_id() >= distance) acc = combine(earlier, acc ENV);
    }
    return acc;
}

// Partials that are polled have cache lines to themselves: a write to a line that others read is
// slow.
#define LINE_WORDS 16
#define PARTIAL_WORDS (LOOK_BACK ? (ACC_WORDS + LINE_WORDS - 1) / LINE_WORDS * LINE_WORDS : ACC_WORDS)

typedef struct { global ulong* words; ulong epoch; global ulong* result; } Partials;
// `scratch` is null for a single group, and `result` for a kernel that does not report.
#define PARTIALS_PARAMS global ulong* scratch, uint epoch, global ulong* result
// The first line of the scratch buffer is for the ticket counter.
#define PARTIALS {scratch + LINE_WORDS, epoch, result}

INLINE void publish(Partials partials, ulong partial, Acc acc) {
    uint words[ACC_WORDS];
    to_words(acc, words);
    UNROLL for (uint w = 0; w < ACC_WORDS; w++) {
        store_shared_word(partials.words + partial * PARTIAL_WORDS + w, partials.epoch << 32 | words[w]);
    }
}

// Leaves the grand total for the host.
INLINE void report(Partials partials, Acc acc) {
    uint words[ACC_WORDS];
    to_words(acc, words);
    UNROLL for (uint w = 0; w < ACC_WORDS; w++) report_word(partials.result + w, partials.epoch, words[w]);
}

// Reads a partial. Without LOOK_BACK, an earlier kernel has filled it and there is no waiting.
INLINE Acc receive(Partials partials, ulong partial) {
    uint words[ACC_WORDS];
    bool ready;
    do {
        ready = true;
        UNROLL for (uint w = 0; w < ACC_WORDS; w++) {
            const ulong word = load_shared_word(partials.words + partial * PARTIAL_WORDS + w);
            ready &= word >> 32 == partials.epoch;
            words[w] = word;
        }
    } while (LOOK_BACK && !ready);
    return from_words(words);
}

// The combination of the partials `first..end`, of which there is at least one.
INLINE Acc fold_partials(Partials partials, ulong first, ulong end ENV_PARAMS) {
    Acc acc = receive(partials, first);
    for (ulong index = first + 1; index < end; index++) acc = combine(acc, receive(partials, index) ENV);
    return acc;
}

// Numbers the groups in the order in which they start, so that a group that waits for those with
// lower numbers waits only for groups that are running. The last one resets the counter.
// NVIDIA starts groups in the order of their ids, which CUB's scan relies on too.
INLINE ulong group_ticket(global ulong* scratch, local uint* ticket) {
#if LOOK_BACK && !defined(WARP_PTX)
    if (thread_id() == 0) {
        *ticket = scratch ? atomic_inc((global uint*)scratch) : 0;
        if (scratch && *ticket == get_num_groups(0) - 1) atomic_xchg((global uint*)scratch, 0);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    return *ticket;
#else
    return get_group_id(0);
#endif
}
