// A matrix in compressed rows times a vector. 32 work-items share a row, and add up their sums in
// the way that suits the device.

#define LANES 32
#define ROWS 4

kernel __attribute__((reqd_work_group_size(LANES, ROWS, 1)))
void multiply(global float* restrict product, global const uint* restrict starts,
              global const uint* restrict columns, global const float* restrict values,
              global const float* restrict vector, uint rows) {
    const uint lane = get_local_id(0), row = get_global_id(1);
    float sum = 0.0f;
    if (row < rows) {
        for (uint k = starts[row] + lane, end = starts[row + 1]; k < end; k += LANES)
            sum = fma(values[k], vector[columns[k]], sum);
    }
#if NVIDIA
#pragma unroll
    for (uint step = LANES / 2; step > 0; step /= 2) {
        float other;
        asm volatile("shfl.sync.down.b32 %0, %1, %2, 31, -1;" : "=f"(other) : "f"(sum), "r"(step));
        sum += other;
    }
#else
    local float all_sums[ROWS][LANES];
    local float* sums = all_sums[get_local_id(1)];
    sums[lane] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
#if CPU
    if (lane == 0) {
        for (uint k = 1; k < LANES; k++) sum += sums[k];
    }
#else
    for (uint step = LANES / 2; step > 0; step /= 2) {
        if (lane < step) sums[lane] = sum += sums[lane + step];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
#endif
#endif
    if (lane == 0 && row < rows) product[row] = sum;
}
