// Two steps of a stencil in local memory. Groups overlap by two cells, and write their interiors.

#define SIDE 16
#define STEPS 2
#define INTERIOR (SIDE - 2 * STEPS)

kernel __attribute__((reqd_work_group_size(SIDE, SIDE, 1)))
void simulate(global float* restrict next, global const float* restrict now,
              global const float* restrict powers, uint width, uint height) {
    local float all[SIDE][SIDE];
    const uint column = get_local_id(0), row = get_local_id(1);
    const uint x = get_group_id(0) * INTERIOR + column - STEPS;
    const uint y = get_group_id(1) * INTERIOR + row - STEPS;
    const uint west = column - (column > 0 && x != 0), north = row - (row > 0 && y != 0);
    const uint east = column + (column < SIDE - 1 && x != width - 1);
    const uint south = row + (row < SIDE - 1 && y != height - 1);

    const bool on_chip = x < width && y < height;
    float own = 0.0f, power = 0.0f;
    if (on_chip) own = now[y * width + x], power = powers[y * width + x];
#pragma unroll
    for (uint step = 0; step < STEPS; step++) {
        if (step > 0) barrier(CLK_LOCAL_MEM_FENCE);
        all[row][column] = own;
        barrier(CLK_LOCAL_MEM_FENCE);
        const float around = (all[row][west] + all[row][east]) + (all[north][column] + all[south][column]);
        own = fma(fma(own, -4.0f, around), 0.125f, fma(power, 0.5f, own));
    }
    if (on_chip && column - STEPS < INTERIOR && row - STEPS < INTERIOR) next[y * width + x] = own;
}
