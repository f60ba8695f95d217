// Goes down each column in `parts` parts of `share` rows. The totals of the parts make a grid of the
// same width, which is the next level.
//
// On a GPU a work-item takes one column, so that its neighbours read the rest of the row. On a CPU
// it takes up to COLUMNS of them, in a loop that the compiler can vectorise.

#define COLUMN_PARAMS LEVEL_PARAMS, ulong width, ulong height, ulong parts, ulong share

// This work-item's part, its first column, and how many columns and rows it takes.
typedef struct { ulong part, left, across, down; } Place;

INLINE Place place_of(ulong width, ulong height, ulong parts, ulong share) {
    const ulong id = (ulong)get_group_id(0) * GROUP + thread_id(), strips = (width + COLUMNS - 1) / COLUMNS;
    Place place;
    place.part = parts == 1 ? (ulong)(id >= strips) : id / strips;
    place.left = (id - place.part * strips) * COLUMNS;
    place.across = min(width - place.left, (ulong)COLUMNS);
    place.down = place.part < parts ? min(height - place.part * share, share) : 0;
    return place;
}

#if CPU

INLINE void fold_strip(Acc* totals, SOURCE_PARAMS, Place place, ulong first, ulong width ENV_PARAMS) {
    // If order is free, several short rows are taken as one.
    const ulong together = COMMUTATIVE && width <= COLUMNS ? min(COLUMNS / width, place.down) : 1;
    for (size_t x = 0; x < together * place.across; x++) totals[x] = item_at(SOURCE, first + x ENV);
    for (ulong y = together; y < place.down; y += together) {
        const ulong count = min(together, place.down - y) * place.across, row = first + y * width;
        for (size_t x = 0; x < count; x++) totals[x] = combine(totals[x], item_at(SOURCE, row + x ENV) ENV);
    }
    for (ulong y = 1; y < together; y++) {
        for (size_t x = 0; x < width; x++) totals[x] = combine(totals[x], totals[y * width + x] ENV);
    }
}

#endif

KERNEL void fold_columns(COLUMN_PARAMS OUTPUT_PARAMS INPUT_PARAMS ENV_PARAMS) {
    if (CPU) ONLY_WORK_ITEM;
    const Inputs inputs = INPUTS;
    const Outputs outputs = OUTPUTS;
    const Place place = place_of(width, height, parts, share);
    const ulong first = place.part * share * width + place.left, result = place.part * width + place.left;
    if (place.down == 0) return;
#if CPU
    Acc totals[COLUMNS];
    if (from == CHAIN) fold_strip(totals, CHAIN_SOURCE, place, first, width ENV);
    else fold_strip(totals, PARTIALS_SOURCE, place, first, width ENV);
    for (size_t x = 0; x < place.across; x++) store_total(outputs, partials, to, result + x, totals[x] ENV);
#elif COMMUTATIVE
    // The parts take turns at the rows, so that neighbours read neighbours however short those are.
    const uint count = parts == 1 ? height : (height - place.part - 1) / parts + 1;
    const Acc total = fold_strided(inputs, partials, from, result, parts * width, count ENV);
    store_total(outputs, partials, to, result, total ENV);
#else
    const Acc total = fold_strided(inputs, partials, from, first, width, place.down ENV);
    store_total(outputs, partials, to, result, total ENV);
#endif
}

#if SCAN

// Adds an item to `*total`, and writes its output. A partial is replaced by its running total.
INLINE void advance(Outputs outputs, SOURCE_PARAMS, ulong index, Acc item, Acc* total, bool is_first ENV_PARAMS) {
    const Acc before = *total;
    if (!is_first) item = combine(before, item ENV);
    *total = item;
    if (is_chain) write_item(outputs, index, finish(is_first, before, item ENV));
    else write_partial(partials, from + index, item);
}

// Each part starts from the running total of the part before, in the level at `to`.
INLINE void scan_strip(Outputs outputs, SOURCE_PARAMS, ulong to, Place place, ulong first, ulong width ENV_PARAMS) {
    Acc totals[COLUMNS];
    for (size_t x = 0; x < (CPU ? place.across : 1); x++) {
        const Acc none = {0};
        totals[x] = none;
        if (place.part > 0) totals[x] = read_partial(partials, to + (place.part - 1) * width + place.left + x);
    }
    for (ulong y = 0; y < place.down; y += BATCH, first += BATCH * width) {
        const bool is_first = place.part == 0 && y == 0;
#if CPU
        for (size_t x = 0; x < place.across; x++) {
            advance(outputs, SOURCE, first + x, item_at(SOURCE, first + x ENV), totals + x, is_first ENV);
        }
#else
        const uint count = min(place.down - y, (ulong)BATCH);
        Acc batch[BATCH];
        read_batch(batch, SOURCE, first, width, count ENV);
        UNROLL for (uint j = 0; j < BATCH; j++) {
            if (j < count) advance(outputs, SOURCE, first + j * width, batch[j], totals, is_first && j == 0 ENV);
        }
#endif
    }
}

KERNEL void scan_columns(COLUMN_PARAMS OUTPUT_PARAMS INPUT_PARAMS ENV_PARAMS) {
    if (CPU) ONLY_WORK_ITEM;
    const Inputs inputs = INPUTS;
    const Outputs outputs = OUTPUTS;
    const Place place = place_of(width, height, parts, share);
    const ulong first = place.part * share * width + place.left;
    if (place.down == 0) return;
    if (from == CHAIN) scan_strip(outputs, CHAIN_SOURCE, to, place, first, width ENV);
    else scan_strip(outputs, PARTIALS_SOURCE, to, place, first, width ENV);
}

#endif
