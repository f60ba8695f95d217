// The steps of conjugate gradients, for a CPU. Totals stay on the device. A sum is made of PARTS
// partial sums, each by one work-item on vectors; the length is a multiple of 8 * PARTS.

kernel void multiply(global float* restrict product, global const uint* restrict starts,
                     global const uint* restrict columns, global const float* restrict values,
                     global const float* restrict x) {
    const size_t row = get_global_id(0);
    float sum = 0.0f;
    for (uint k = starts[row], end = starts[row + 1]; k < end; k++) sum += values[k] * x[columns[k]];
    product[row] = sum;
}

kernel void dot_parts(global float* restrict parts, global const float* a, global const float* b,
                      uint vectors) {
    const size_t part = get_global_id(0);
    float8 sums = 0.0f;
    for (size_t k = part * vectors; k < (part + 1) * vectors; k++) sums += vload8(k, a) * vload8(k, b);
    parts[part] = dot(sums.lo + sums.hi, (float4)1.0f);
}

// `totals` holds the squared residual, alpha and beta.
kernel void find_alpha(global float* restrict totals, global const float* restrict parts) {
    float sum = 0.0f;
    for (uint k = 0; k < PARTS; k++) sum += parts[k];
    totals[1] = totals[0] / sum;
}

kernel void find_beta(global float* restrict totals, global const float* restrict parts) {
    float sum = 0.0f;
    for (uint k = 0; k < PARTS; k++) sum += parts[k];
    totals[2] = sum / totals[0];
    totals[0] = sum;
}

kernel void advance(global float* restrict x, global float* restrict residual,
                    global const float* restrict direction, global const float* restrict product,
                    global const float* restrict totals) {
    const size_t k = get_global_id(0);
    x[k] += totals[1] * direction[k];
    residual[k] -= totals[1] * product[k];
}

kernel void turn(global float* restrict direction, global const float* restrict residual,
                 global const float* restrict totals) {
    const size_t k = get_global_id(0);
    direction[k] = residual[k] + totals[2] * direction[k];
}
