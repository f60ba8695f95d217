// Merges the sorted sequences `left(index)` and `right(index)`; of equal items, the left come
// first.
//
// A binary search finds how many of the first `place` outputs come from the left (the merge path of
// Odeh and others). So each work-item can merge a chunk of outputs by itself. No index relies on
// the order of the items to be in bounds, so unsorted input does no harm.

#define PRECEDES(a, b) (order(a ENV).f0 < order(b ENV).f0)

#define FIND_SPLIT(Index, split, place, LEFT, left_len, RIGHT, right_len)                  \
    Index split = place - min(place, right_len);                                           \
    for (Index most = min(place, left_len); split < most;) {                               \
        const Index middle = split + (most - split) / 2;                                   \
        if (PRECEDES(RIGHT(place - 1 - middle), LEFT(middle))) most = middle;              \
        else split = middle + 1;                                                           \
    }

// These take any index.
#define WHOLE_LEFT(index) ((index) < left_len ? left(index ENV) : (Item){0})
#define WHOLE_RIGHT(index) ((index) < right_len ? right(index ENV) : (Item){0})
#define LENGTH_PARAMS ulong left_len, ulong right_len

#define TAKES_RIGHT(a, b, i, i_end, j, j_end) ((j < j_end) & ((i >= i_end) | PRECEDES(b, a)))
