// A five-point stencil with clamped edges, and one work-item for each cell.

kernel __attribute__((reqd_work_group_size(64, 4, 1)))
void diffuse(global float* restrict next, global const float* restrict now, int width, int height) {
    const int x = get_global_id(0), y = get_global_id(1), cell = y * width + x;
    if (x >= width || y >= height) return;
    const float beside = now[cell - (x > 0)] + now[cell + (x + 1 < width)];
    const float above = now[cell - (y > 0 ? width : 0)];
    const float below = now[cell + (y + 1 < height ? width : 0)];
    next[cell] = 0.2f * (now[cell] + beside + (above + below));
}
