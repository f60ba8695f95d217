// Hashes the five words of `seed` with each of `count` nonces from `first` on. `found` becomes the
// lowest distance from `first` at which the hash starts with at most `target`.

#include "sha1.h"

kernel void scan(global uint* found, global const uint* seed, ulong target, ulong first, uint count,
                 volatile global const uint* stop) {
    for (uint at = get_global_id(0), tries = 0; at < count; at += get_global_size(0), tries++) {
        if (tries % 32 == 0 && *stop) return;
        ulong nonce = first + at;
        uint block[16] = {seed[0], seed[1], seed[2], seed[3], seed[4], (uint)(nonce >> 32), (uint)nonce,
                          0x80000000, 0, 0, 0, 0, 0, 0, 0, 28 * 8};
        if (sha1_start(block) <= target) atomic_min(found, at);
    }
}
