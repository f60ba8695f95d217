// A five-point stencil with clamped edges, and one work-item for each cell. A CPU's compiler can
// vectorise a choice between neighbours in a row, but not a clamped index.

kernel __attribute__((reqd_work_group_size(64, 4, 1)))
void diffuse(global float* restrict next, global const float* restrict now, int width, int height) {
    const int x = get_global_id(0), y = get_global_id(1), cell = y * width + x;
    if (x >= width || y >= height) return;
    const float own = now[cell];
    const float beside = (x > 0 ? now[cell - 1] : own) + (x + 1 < width ? now[cell + 1] : own);
    const float above = now[cell - (y > 0 ? width : 0)];
    const float below = now[cell + (y + 1 < height ? width : 0)];
    next[cell] = 0.2f * (own + beside + (above + below));
}
