// A group computes 128 x 128 results, 16 terms at a time. A work-item's 8 x 8 lie 16 apart, and it
// reads its next factors before it multiplies the present ones.

#define FROM_A(i) (term + lx < n && y + 16 * (i) < n ? a[(y + 16 * (i)) * n + term + lx] : 0.0f)
#define FROM_B(i) (term + ly < n && x + 16 * (i) < n ? b[(term + ly) * n + x + 16 * (i)] : 0.0f)
#define GATHER(FROM, i) (float4)(FROM(i), FROM(i + 1), FROM(i + 2), FROM(i + 3))
#define FETCH (a0 = GATHER(FROM_A, 0), a1 = GATHER(FROM_A, 4), b0 = GATHER(FROM_B, 0), b1 = GATHER(FROM_B, 4))
#define UNROLL _Pragma("unroll")

kernel __attribute__((reqd_work_group_size(16, 16, 1)))
void multiply(global float* restrict c, global const float* restrict a, global const float* restrict b, int n) {
    local float4 left[2][16][16], right[2][16][16];
    const int lx = get_local_id(0), ly = get_local_id(1);
    const int x = get_group_id(0) * 128 + lx, y = get_group_id(1) * 128 + ly;
    float sums[8][8] = {{0}};
    float4 a0, a1, b0, b1;
    int term = 0;
    FETCH;
    while (term < n) {
        barrier(CLK_LOCAL_MEM_FENCE);
        left[0][ly][lx] = a0, left[1][ly][lx] = a1, right[0][ly][lx] = b0, right[1][ly][lx] = b1;
        barrier(CLK_LOCAL_MEM_FENCE);
        term += 16;
        FETCH;
        UNROLL for (int k = 0; k < 16; k++) {
            const float4 u0 = left[0][ly][k], u1 = left[1][ly][k], v0 = right[0][k][lx], v1 = right[1][k][lx];
            const float u[8] = {u0.x, u0.y, u0.z, u0.w, u1.x, u1.y, u1.z, u1.w};
            const float v[8] = {v0.x, v0.y, v0.z, v0.w, v1.x, v1.y, v1.z, v1.w};
            UNROLL for (int j = 0; j < 8; j++) UNROLL for (int i = 0; i < 8; i++) sums[j][i] = fma(u[j], v[i], sums[j][i]);
        }
    }
    UNROLL for (int j = 0; j < 8; j++) UNROLL for (int i = 0; i < 8; i++)
        if (x + 16 * i < n && y + 16 * j < n) c[(y + 16 * j) * n + x + 16 * i] = sums[j][i];
}
