// Writes every item. Each group takes one tile.

KERNEL void map(ulong first_tile, ulong len OUTPUT_PARAMS INPUT_PARAMS ENV_PARAMS) {
    const Inputs inputs = INPUTS;
    const Outputs outputs = OUTPUTS;
    const ulong tile = (first_tile + get_group_id(0)) * TILE;
#if CPU && GROUP == 1
    ONLY_WORK_ITEM;
    write_stretch(outputs, inputs, tile, min(tile + TILE, len) ENV);
#else
    write_tile(outputs, inputs, tile, len ENV);
#endif
}
