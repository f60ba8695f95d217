// Fills `count` vectors from index `first`. Each work-item stores four, a group's width apart, so
// that every store of a warp is one contiguous run.
kernel void fill(global uint4* memory, ulong first, ulong count, uint4 pattern) {
    ulong index = get_group_id(0) * get_local_size(0) * 4 + get_local_id(0);
    for (int store = 0; store < 4; store++, index += get_local_size(0))
        if (index < count) memory[first + index] = pattern;
}
