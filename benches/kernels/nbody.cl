// Gravity between all pairs. A group reads each body once, into local memory.

#define GROUP 128

kernel __attribute__((reqd_work_group_size(GROUP, 1, 1)))
void accelerate(global float3* restrict velocities, global const float4* restrict bodies, uint len,
                float time) {
    local float4 others[GROUP];
    const uint index = get_global_id(0), lane = get_local_id(0);
    const float4 body = bodies[min(index, len - 1)];
    float ax = 0.0f, ay = 0.0f, az = 0.0f;
    for (uint start = 0; start < len; start += GROUP) {
        others[lane] = start + lane < len ? bodies[start + lane] : (float4)0.0f;
        barrier(CLK_LOCAL_MEM_FENCE);
#if !CPU
#pragma unroll 16
#endif
        for (uint k = 0; k < GROUP; k++) {
            const float4 other = others[k];
            const float x = other.x - body.x, y = other.y - body.y, z = other.z - body.z;
            const float nearness = rsqrt(fma(x, x, fma(y, y, fma(z, z, 0.01f))));
            const float strength = other.w * nearness * (nearness * nearness);
            ax = fma(x, strength, ax), ay = fma(y, strength, ay), az = fma(z, strength, az);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (index < len) velocities[index] += (float3)(ax, ay, az) * time;
}
