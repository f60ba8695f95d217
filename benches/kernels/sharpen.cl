// An unsharp mask. A group loads the brightness of its pixels and their halo, and blurs that across
// and then down.

#define SIDE 16

constant sampler_t nearest = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

static inline float brightness(float4 colour) {
    return fma(colour.x, 0.25f, fma(colour.y, 0.625f, colour.z * 0.125f));
}

kernel __attribute__((reqd_work_group_size(SIDE, SIDE, 1)))
void sharpen(write_only image2d_t sharp, read_only image2d_t image,
             global const float* restrict weights, local float* restrict patch,
             local float* restrict across, int radius) {
    const int column = get_local_id(0), row = get_local_id(1), wide = SIDE + 2 * radius;
    const int2 origin = (int2)(get_group_id(0), get_group_id(1)) * SIDE;
    for (int y = row; y < wide; y += SIDE) {
        for (int x = column; x < wide; x += SIDE)
            patch[y * wide + x] = brightness(read_imagef(image, nearest, origin + (int2)(x, y) - radius));
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int y = row; y < wide; y += SIDE) {
        float sum = 0.0f;
        for (int k = 0; k <= 2 * radius; k++) sum = fma(weights[k], patch[y * wide + column + k], sum);
        across[y * SIDE + column] = sum;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    float sum = 0.0f;
    for (int k = 0; k <= 2 * radius; k++) sum = fma(weights[k], across[(row + k) * SIDE + column], sum);

    const int2 position = origin + (int2)(column, row);
    if (position.x >= get_image_width(sharp) || position.y >= get_image_height(sharp)) return;
    const float4 colour = read_imagef(image, nearest, position);
    write_imagef(sharp, position, colour + (float4)((float3)(brightness(colour) - sum), 0.0f));
}
