// Writes every item. Each group takes one tile.

KERNEL void map(ulong first_tile, ulong len OUTPUT_PARAMS INPUT_PARAMS ENV_PARAMS) {
    const Inputs inputs = INPUTS;
    const Outputs outputs = OUTPUTS;
    const ulong tile = (first_tile + get_group_id(0)) * TILE;
#if CPU && GROUP == 1
    ONLY_WORK_ITEM;
    const ulong end = min(tile + TILE, len);
    ITEM_LOOP for (ulong index = tile + NEIGHBOURS; index < end - NEIGHBOURS; index++) WRITE_AT(index, true);
    if (NEIGHBOURS) {
        WRITE_AT(tile, false);
        if (end - 1 > tile) WRITE_AT(end - 1, false);
    }
#else
    write_tile(outputs, inputs, tile, len ENV);
#endif
}
