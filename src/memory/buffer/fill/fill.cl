// Fills the bytes `start..end` with a pattern that begins at the vector which holds `start`, and
// repeats after `period` vectors. Each work-item stores four vectors, a group's width apart, so that
// every store of a warp is one contiguous run. That width is a multiple of the period.

typedef struct { uint4 vectors[8]; } Pattern;

kernel void fill(global uchar* memory, ulong start, ulong end, uint period, Pattern pattern) {
    // A computed index would move the pattern out of the registers.
    const uint phase = (uint)get_local_id(0) % period;
    uint4 vector = pattern.vectors[0];
    #pragma unroll
    for (uint i = 1; i < 8; i++) if (i == phase) vector = pattern.vectors[i];

    ulong at = (start / 16 + get_group_id(0) * get_local_size(0) * 4 + get_local_id(0)) * 16;
    for (int store = 0; store < 4; store++, at += get_local_size(0) * 16) {
        if (at >= start && at + 16 <= end) {
            *(global uint4*)(memory + at) = vector;
        } else if (at < end) {
            const uchar16 bytes = as_uchar16(vector);
#define STORE(i) if (at + 0x##i >= start && at + 0x##i < end) memory[at + 0x##i] = bytes.s##i;
            STORE(0) STORE(1) STORE(2) STORE(3) STORE(4) STORE(5) STORE(6) STORE(7)
            STORE(8) STORE(9) STORE(a) STORE(b) STORE(c) STORE(d) STORE(e) STORE(f)
        }
    }
}
