// For kernels that write to computed indices. `item.f0` is an item's destination, and the last
// field says whether the item passed the filters.

// Runs BODY with each `index` in `first..end` and its `item`, shared out among the group.
#if GROUP == 1
#define FOR_EACH_ITEM(first, end, BODY)                                    \
    IN_ORDER for (ulong index = first; index < end; index++) {             \
        const Item item = load(index, read_row(inputs, index), false ENV); \
        BODY                                                               \
    }
#else
#define FOR_EACH_ITEM(first, end, BODY)                                           \
    for (ulong strip = first + warp_id() * STRIP; strip < end; strip += TILE) {   \
        Row rows[ITEMS];                                                          \
        read_strip(rows, inputs, strip, end);                                     \
        const uint present = items_from(strip, STRIP, end);                       \
        UNROLL for (uint i = 0; i < ITEMS; i++) {                                 \
            if (strip_offset(i) < present) {                                      \
                const ulong index = strip + strip_offset(i);                      \
                const Item item = load(index, rows[i], false ENV);                \
                BODY                                                              \
            }                                                                     \
        }                                                                         \
    }
#endif

#define FOR_EACH_PARAMS ulong len, ulong share
#define BEGIN_FOR_EACH                  \
    if (CPU) ONLY_WORK_ITEM;        \
    const Inputs inputs = INPUTS;   \
    const ulong first = get_group_id(0) * share, end = min(first + share, len)
