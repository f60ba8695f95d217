// Transposes a tile at a time through local memory, so that reads and writes both go along rows.
// A tile has TILE_WIDTH columns and TILE_HEIGHT rows of the input.

// With a spare item in each row, those of a column lie in different banks.
#define PITCH (TILE_WIDTH + 1)

KERNEL void transpose(ulong width, ulong height, uint tiles_across OUTPUT_PARAMS INPUT_PARAMS ENV_PARAMS) {
    local Output staged[TILE_HEIGHT * PITCH];
    const Inputs inputs = INPUTS;
    const Outputs outputs = OUTPUTS;
    const uint tile = get_group_id(0);
    const ulong left = (ulong)(tile % tiles_across) * TILE_WIDTH, top = (ulong)(tile / tiles_across) * TILE_HEIGHT;
    const uint across = items_from(left, TILE_WIDTH, width), down = items_from(top, TILE_HEIGHT, height);
    const ulong from = top * width + left, to = left * height + top;

#if GROUP == 1
    ONLY_WORK_ITEM;
    for (size_t y = 0; y < down; y++) {
        for (size_t x = 0; x < across; x++) {
            const ulong index = from + y * width + x;
            staged[y * PITCH + x] = load(index, read_row(inputs, index), false ENV);
        }
    }
    for (size_t x = 0; x < across; x++) {
        for (size_t y = 0; y < down; y++) write_item(outputs, to + x * height + y, staged[y * PITCH + x]);
    }
#else
    // Runs BODY for this work-item's places in the tile, of which `near` is the one that its
    // neighbours continue. In this form, the places differ by constants.
#define FOR_PLACES(near, far, SIDE, BODY)                           \
    UNROLL for (uint i = 0; i < ITEMS; i++) {                       \
        const uint near = thread_id() % SIDE + i * GROUP % SIDE;    \
        const uint far = thread_id() / SIDE + i * GROUP / SIDE;     \
        if (x < across && y < down) BODY;                           \
    }
    // All the reads come first, so that they are in flight together.
    Row rows[ITEMS];
    FOR_PLACES(x, y, TILE_WIDTH, rows[i] = read_row(inputs, from + y * width + x))
    FOR_PLACES(x, y, TILE_WIDTH, staged[y * PITCH + x] = load(from + y * width + x, rows[i], false ENV))
    barrier(CLK_LOCAL_MEM_FENCE);
    FOR_PLACES(y, x, TILE_HEIGHT, write_item(outputs, to + x * height + y, staged[y * PITCH + x]))
#endif
}
