// Needleman-Wunsch. A group fills one pair's matrix block by block, and each block diagonal by
// diagonal in local memory.

#define SIDE 32
#define GAP -2

static inline int score(global const int* scores, uint len, uint x, uint y) {
    if (x == 0 || y == 0) return GAP * (int)(x + y);
    return x <= len && y <= len ? scores[(y - 1) * len + x - 1] : 0;
}

kernel __attribute__((reqd_work_group_size(SIDE, 1, 1)))
void align(global int* restrict all_scores, global const uchar* restrict across,
           global const uchar* restrict down, uint len) {
    local int block[SIDE + 1][SIDE + 2];
    local uchar letters[SIDE];
    const uint pair = get_group_id(0), lane = get_local_id(0);
    global int* scores = all_scores + pair * len * len;
    for (uint top = 0; top < len; top += SIDE) {
        const uchar letter = top + lane < len ? down[pair * len + top + lane] : 0;
        for (uint left = 0; left < len; left += SIDE) {
            block[0][lane + 1] = score(scores, len, left + lane + 1, top);
            block[lane + 1][0] = score(scores, len, left, top + lane + 1);
            if (lane == 0) block[0][0] = score(scores, len, left, top);
            letters[lane] = left + lane < len ? across[pair * len + left + lane] : 0;
            barrier(CLK_LOCAL_MEM_FENCE);
            for (uint diagonal = 0; diagonal < 2 * SIDE - 1; diagonal++) {
                const uint x = diagonal - lane;
                if (x < SIDE) {
                    const int paired = block[lane][x] + (letters[x] == letter ? 3 : -1);
                    block[lane + 1][x + 1] = max(paired, max(block[lane + 1][x], block[lane][x + 1]) + GAP);
                }
                barrier(CLK_LOCAL_MEM_FENCE);
            }
            for (uint y = 0; y < SIDE; y++) {
                if (left + lane < len && top + y < len)
                    scores[(top + y) * len + left + lane] = block[y + 1][lane + 1];
            }
            barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
        }
    }
}
