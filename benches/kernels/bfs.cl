// One level of a breadth-first search, with a work-item for each vertex.

kernel __attribute__((reqd_work_group_size(256, 1, 1)))
void expand(global uint* restrict depths, global uint* restrict grew,
            global const uint* restrict starts, global const uint* restrict neighbours, uint len,
            uint depth) {
    const uint vertex = get_global_id(0);
    if (vertex >= len || depths[vertex] != depth) return;
    for (uint edge = starts[vertex], end = starts[vertex + 1]; edge < end; edge++) {
        const uint neighbour = neighbours[edge];
        if (depths[neighbour] == UINT_MAX) depths[neighbour] = depth + 1, *grew = 1;
    }
}
