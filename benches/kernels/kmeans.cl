// A round of k-means on colours: find each pixel's nearest centre, and add up each centre's pixels.

#define GROUP 256
#define PIXELS_FOR_AN_ITEM 16

kernel __attribute__((reqd_work_group_size(GROUP, 1, 1)))
void assign(global uchar* restrict labels, global const uchar4* restrict pixels,
            global const float3* restrict centres, uint len, uint count) {
    const uint index = get_global_id(0);
    if (index >= len) return;
    const float3 colour = convert_float3(pixels[index].xyz);
    uint best = 0;
    float least = INFINITY;
    for (uint k = 0; k < count; k++) {
        const float3 gap = colour - centres[k];
        const float distance = fma(gap.x, gap.x, fma(gap.y, gap.y, gap.z * gap.z));
        if (distance < least) best = k, least = distance;
    }
    labels[index] = best;
}

kernel __attribute__((reqd_work_group_size(GROUP, 1, 1)))
void add_up(global uint* restrict totals, local uint* restrict subtotals,
            global const uchar4* restrict pixels, global const uchar* restrict labels, uint len,
            uint count) {
    const uint lane = get_local_id(0), first = get_group_id(0) * GROUP * PIXELS_FOR_AN_ITEM + lane;
    for (uint k = lane; k < count; k += GROUP) subtotals[k] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint k = 0; k < PIXELS_FOR_AN_ITEM; k++) {
        const uint index = first + k * GROUP;
        if (index < len) {
            const uchar4 pixel = pixels[index];
            local uint* sums = subtotals + 4 * labels[index];
            atomic_add(sums, pixel.x);
            atomic_add(sums + 1, pixel.y);
            atomic_add(sums + 2, pixel.z);
            atomic_add(sums + 3, 1);
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint k = lane; k < count; k += GROUP) atomic_add(totals + k, subtotals[k]);
}
