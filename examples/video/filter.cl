// Softens a frame: each pixel is mixed with the mean of its four neighbours.
kernel void soften(global uint* out, global const uint* in) {
    int width = get_global_size(0), height = get_global_size(1);
    int x = get_global_id(0), y = get_global_id(1);
    uchar4 centre = as_uchar4(in[y * width + x]);
    uchar4 left = as_uchar4(in[y * width + max(x - 1, 0)]);
    uchar4 right = as_uchar4(in[y * width + min(x + 1, width - 1)]);
    uchar4 above = as_uchar4(in[max(y - 1, 0) * width + x]);
    uchar4 below = as_uchar4(in[min(y + 1, height - 1) * width + x]);
    out[y * width + x] = as_uint(hadd(centre, hadd(hadd(left, right), hadd(above, below))));
}
