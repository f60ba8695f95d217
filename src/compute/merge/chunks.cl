// The merge for groups of one work-item.
//
// With SETS, equal items of the two sides alternate for as long as both last, so a partner is
// always next in line.

// The next item of each side, and whether the right one is the partner of the last output.
typedef struct { ulong i, j, partner_next; } Cursor;

// How many items of a side precede `item`, or with `or_equal`, do not follow it.
INLINE ulong bound(Item item, bool on_right, bool or_equal, LENGTH_PARAMS ENV_PARAMS) {
    ulong least = 0;
    for (ulong most = on_right ? right_len : left_len; least < most;) {
        const ulong middle = least + (most - least) / 2;
        const Item other = on_right ? right(middle ENV) : left(middle ENV);
        if (or_equal ? PRECEDES(item, other) : !PRECEDES(other, item)) most = middle;
        else least = middle + 1;
    }
    return least;
}

INLINE Cursor cursor_at(ulong place, LENGTH_PARAMS ENV_PARAMS) {
    FIND_SPLIT(ulong, i, place, WHOLE_LEFT, left_len, WHOLE_RIGHT, right_len)
    ulong partner_next = 0;
#if SETS
#define BOUND(on_right, or_equal) bound(item, on_right, or_equal, left_len, right_len ENV)
    const ulong j = place - i;
    const Item a = WHOLE_LEFT(i), b = WHOLE_RIGHT(j);
    const Item item = TAKES_RIGHT(a, b, i, left_len, j, right_len) ? b : a;
    const ulong left_start = BOUND(false, false), lefts = BOUND(false, true) - left_start;
    const ulong right_start = BOUND(true, false), rights = BOUND(true, true) - right_start;
    const ulong done = place - left_start - right_start;
    if (done < 2 * min(lefts, rights)) {
        i = left_start + (done + 1) / 2;
        partner_next = done % 2;
    } else {
        i = left_start + (lefts > rights ? done - rights : lefts);
    }
    i = clamp(i, place - min(place, right_len), min(place, left_len));
#endif
    const Cursor cursor = {i, place - i, partner_next};
    return cursor;
}

// Writes one output. `a` and `b` are the next items, if `has_a` and `has_b`.
INLINE void advance(Cursor* at, Item a, bool has_a, Item b, bool has_b, Outputs outputs ENV_PARAMS) {
    const ulong from_right = has_b & (!has_a | PRECEDES(b, a) | at->partner_next);
    const ulong pairs = SETS & has_a & has_b & (order(a ENV).f0 == order(b ENV).f0) & ~at->partner_next;
    // Indexing picks the item, so that there is no branch to mispredict.
    const Item next[2] = {a, b};
    write_item(outputs, at->i + at->j, finish(next[from_right], from_right, pairs | at->partner_next ENV));
    at->i += 1 - from_right;
    at->j += from_right;
    at->partner_next = pairs;
}

// How many steps can be made before the chunk or either side could end.
#define FREE_STEPS(at, end) min(end - at.i - at.j, min(left_len - at.i, right_len - at.j))
#define FREE_STEP(at) advance(&at, left(at.i ENV), true, right(at.j ENV), true, outputs ENV)
#define BLOCK 16

// Writes whole blocks for as long as they come from one side, or with SETS, are alike on both. Real
// sequences often are like that for long, and these loops need not wait for each comparison.
INLINE void skip_ahead(Cursor* at, ulong end, LENGTH_PARAMS, Outputs outputs ENV_PARAMS) {
#define WRITE_AT(place, item, from_right, matched) \
    write_item(outputs, i + j + place, finish(item, from_right, matched ENV))
#define FOR_BLOCK UNROLL for (ulong k = 0; k < BLOCK; k++)
    while (!at->partner_next && FREE_STEPS((*at), end) >= 2 * BLOCK) {
        const ulong i = at->i, j = at->j;
        if (PRECEDES(left(i + BLOCK - 1 ENV), right(j ENV))) {
            FOR_BLOCK WRITE_AT(k, left(i + k ENV), false, false);
            at->i += BLOCK;
        } else if (PRECEDES(right(j + BLOCK - 1 ENV), left(i ENV))) {
            FOR_BLOCK WRITE_AT(k, right(j + k ENV), true, false);
            at->j += BLOCK;
        } else {
            if (!SETS) return;
            uint differ = 0;
            for (ulong k = 0; k < BLOCK; k++) {
                differ |= order(left(i + k ENV) ENV).f0 != order(right(j + k ENV) ENV).f0;
            }
            if (differ) return;
            FOR_BLOCK {
                WRITE_AT(2 * k, left(i + k ENV), false, true);
                WRITE_AT(2 * k + 1, right(j + k ENV), true, true);
            }
            at->i += BLOCK;
            at->j += BLOCK;
        }
    }
}

#define FINISH(at, end)                                                                       \
    while (at.i + at.j < end)                                                                 \
        advance(&at, WHOLE_LEFT(at.i), at.i < left_len, WHOLE_RIGHT(at.j), at.j < right_len, outputs ENV)

KERNEL void merge(LENGTH_PARAMS, global const ulong* unused OUTPUT_PARAMS ENV_PARAMS) {
    ONLY_WORK_ITEM;
    const Outputs outputs = OUTPUTS;
    const ulong len = left_len + right_len, share = (len + get_num_groups(0) - 1) / get_num_groups(0);
    const ulong first = min(get_group_id(0) * share, len), end = min(first + share, len);
    // Each step waits for the one before, so two chunks are merged alternately.
    const ulong half_way = first + (end - first) / 2;
    Cursor early = cursor_at(first, left_len, right_len ENV);
    Cursor late = cursor_at(half_way, left_len, right_len ENV);
    for (ulong steps = 1; steps > 0;) {
#if !HEAVY
        skip_ahead(&early, half_way, left_len, right_len, outputs ENV);
        skip_ahead(&late, end, left_len, right_len, outputs ENV);
#endif
        // An odd number, so that sooner or later it ends between two pairs.
        steps = min(min(FREE_STEPS(early, half_way), FREE_STEPS(late, end)), 4UL * BLOCK + 1);
        for (ulong step = 0; step < steps; step++) {
            FREE_STEP(early);
            FREE_STEP(late);
        }
    }
    FINISH(early, half_way);
    FINISH(late, end);
}
