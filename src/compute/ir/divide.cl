// Integer division by a multiplication, for a divisor whose reciprocal the host has computed. The
// method is Granlund and Montgomery's. What depends on the divisor alone moves out of loops.

#pragma clang diagnostic ignored "-Weverything"

#define DIVIDES static inline __attribute__((always_inline))

DIVIDES ushort high_ushort(ushort a, ushort b) { return (uint)a * b >> 16; }
DIVIDES short high_short(short a, short b) { return (int)a * b >> 16; }
#if defined(OWN_MATHS) && (defined(__x86_64__) || defined(__aarch64__))
// Here `mul_hi` takes several multiplications.
DIVIDES uint high_uint(uint a, uint b) { return (ulong)a * b >> 32; }
DIVIDES int high_int(int a, int b) { return (long)a * b >> 32; }
DIVIDES ulong high_ulong(ulong a, ulong b) { return (unsigned __int128)a * b >> 64; }
DIVIDES long high_long(long a, long b) { return (__int128)a * b >> 64; }
#else
#define high_uint mul_hi
#define high_int mul_hi
#define high_ulong mul_hi
#define high_long mul_hi
#endif

// `S` is a signed type of `BITS` bits, and `U` its unsigned twin. Signed bytes are divided as `short`.
#define DEFINE_DIVISION(S, U, BITS)                                                                  \
    DIVIDES U divide_##U(U a, U b, U reciprocal) {                                                   \
        const U width = BITS - clz((U)(b - 1)), high = high_##U(a, reciprocal);                      \
        const U first = b == 0 ? BITS - 1 : b != 1, second = b == 1 ? 0 : width - 1;                 \
        const U sum = high + ((U)(a - high) >> (first & (BITS - 1)));                                \
        return sum >> (second & (BITS - 1));                                                         \
    }                                                                                                \
    DIVIDES U remainder_##U(U a, U b, U reciprocal) {                                                \
        return a - divide_##U(a, b, reciprocal) * b;                                                 \
    }                                                                                                \
    DIVIDES U divide_by_size_##S(S a, U size, S reciprocal) {                                        \
        const U shift = BITS - 1 - clz((U)((size - 1) | 1));                                         \
        return (U)((S)((U)a + (U)high_##S(a, reciprocal)) >> shift) + ((U)a >> (BITS - 1));          \
    }                                                                                                \
    DIVIDES S divide_##S(S a, S b, S reciprocal) {                                                   \
        const U minus = b >> (BITS - 1), kept = b == 0 ? 0 : -1;                                     \
        return ((divide_by_size_##S(a, ((U)b ^ minus) - minus, reciprocal) ^ minus) - minus) & kept; \
    }                                                                                                \
    DIVIDES S remainder_##S(S a, S b, S reciprocal) {                                                \
        const U minus = b >> (BITS - 1), size = ((U)b ^ minus) - minus;                              \
        return (U)a - 1U * divide_by_size_##S(a, size, reciprocal) * size;                           \
    }

DEFINE_DIVISION(short, ushort, 16)
DEFINE_DIVISION(int, uint, 32)
DEFINE_DIVISION(long, ulong, 64)

// With 16 bits of a reciprocal that is rounded down, a byte needs no shifts of its own. Each half is
// multiplied by itself, or LLVM would use lanes of 32 bits.
DIVIDES uchar divide_uchar(uchar a, uchar b, ushort reciprocal) {
    const ushort next = a + 1, low = next * (uchar)reciprocal;
    return (ushort)(next * (reciprocal >> 8) + (low >> 8)) >> 8;
}
DIVIDES uchar remainder_uchar(uchar a, uchar b, ushort reciprocal) { return a - divide_uchar(a, b, reciprocal) * b; }
