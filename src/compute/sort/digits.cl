// What every way of sorting shares: a stable radix sort that orders by one byte of the key a pass,
// lowest first, moving the elements back and forth between the caller's arrays and spare ones.
//
// Key and Value are unsigned types of the right widths, and Offset can number every element.

#define DIGITS 256
#define PASSES ((uint)sizeof(Key))

// Negative floats order by falling magnitude. This is its own inverse.
INLINE Key fold_sign(Key key) {
    const Key negative = 0 - (key >> (8 * PASSES - 1));
    return FLOAT_KEYS ? key ^ negative >> 1 : key;
}

// `flip` holds the bits of a key that order 1 before 0: the sign, or all the others if descending.
INLINE uint digit_of(Key key, Key flip, uint pass) {
    return ((uint)(fold_sign(key) >> 8 * pass) ^ (uint)(flip >> 8 * pass)) % DIGITS;
}

// A key that no other follows.
INLINE Key last_key(Key flip) { return fold_sign(~flip); }

// Turns the bits in which keys differ into one bit for each pass that has anything to do.
INLINE uint passes_for(Key differences) {
    uint passes = 0;
    for (uint pass = 0; pass < PASSES; pass++) passes |= ((uchar)(differences >> 8 * pass) != 0) << pass;
    return passes;
}

typedef struct {
    global Key* keys;
    global Value* values;
} Arrays;

INLINE Arrays arrays_from(Arrays arrays, ulong first) {
    return (Arrays){arrays.keys + first, arrays.values + (HAS_VALUES ? first : 0)};
}

#define ARRAY_PARAMS                                                                               \
    global Key *keys, ulong keys_start, global Value *values, ulong values_start, ulong len, ulong flip
#define SORT_PARAMS ARRAY_PARAMS, global Key *spare_keys, global Value *spare_values
#define OWN_ARRAYS ((Arrays){keys + keys_start, values + values_start})
#define SPARE_ARRAYS ((Arrays){spare_keys, spare_values})

// What the kernels of one sort share. The host zeroes it.
typedef struct {
    uint needed_passes;
    uint tickets[15];
    Offset digit_starts[PASSES][DIGITS];
} State;

typedef struct {
    // Not `bool`s: rusticl 22 miscopies structs with bytes or padding.
    uint skipped, from_spare;
    Arrays from, to;
} Route;

// Skips the passes in which all keys have the same digit, but for one if the elements would
// otherwise end in the spare arrays. Keys of one byte always end there.
INLINE Route route_of(uint pass, uint needed, Arrays own, Arrays spare) {
    const uint passes = PASSES == 1 ? 1 : popcount(needed) % 2 ? needed | (needed + 1) : needed;
    Route route;
    route.skipped = (passes >> pass & 1) == 0;
    route.from_spare = popcount(passes & ((1u << pass) - 1)) % 2;
    route.from = route.from_spare ? spare : own;
    route.to = route.from_spare ? own : spare;
    return route;
}

#define SCATTER_ROUTE route_of(pass, state->needed_passes, OWN_ARRAYS, SPARE_ARRAYS)

// The first count is the one that finds out which passes are needed.
#define COUNT_ROUTE route_of(pass, pass == 0 ? 1 : state->needed_passes, OWN_ARRAYS, SPARE_ARRAYS)

// Without look-back, a table holds each group's count of each digit. It is in this order so that
// its running sum is where each group puts its first key of each digit.
INLINE size_t table_index(uint digit) { return digit * get_num_groups(0) + get_group_id(0); }
