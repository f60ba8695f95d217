// The doctor's kernels, which use what most OpenCL C does.

typedef struct { uint factor, offset; } Line;

// Maps each value by `line`, and reverses each group's values through local memory.
kernel void mirror(global uint* out, global const uint* in, local uint* shared, Line line,
                   global uint* groups) {
    size_t lane = get_local_id(0);
    shared[lane] = in[get_global_id(0)] * line.factor + line.offset;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = shared[get_local_size(0) - 1 - lane];
    if (lane == 0) atomic_inc(groups);
}

#ifdef IMAGES
kernel void transpose(write_only image2d_t out, read_only image2d_t in, sampler_t sampler) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    write_imageui(out, at, read_imageui(in, sampler, at.yx));
}
#endif
