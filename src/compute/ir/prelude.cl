// What generated functions need besides the built-in ones.

// Warnings would be about code that the user did not write.
#pragma clang diagnostic ignored "-Weverything"
#pragma OPENCL FP_CONTRACT OFF

// Zero, but the compiler does not know that.
#define OPAQUE_ZERO (get_group_id(0) == get_num_groups(0))

// A CPU's calling convention packs the fields of a struct of up to 16 bytes into registers. The
// shifts and masks for that outlast inlining, and keep loops from being vectorised, as do
// bytes that are stored in wider fields.
#if CPU
#define PADDING uint padding[4];
typedef char char_field;
typedef uchar uchar_field;
#else
#define PADDING
typedef short char_field;
typedef ushort uchar_field;
#endif

// One copy of a function with many long routines is enough, and one of each routine. Intel's
// compiler does not expand such routines, and needs to see them to vectorise them.
#if CPU && !defined(__SPIR__)
#define BULKY __attribute__((noinline))
#else
#define BULKY inline
#endif

// Powers by squaring. With a literal exponent the second form folds to a few multiplications, even
// where the compiler unrolls no loop unasked.
#define DEFINE_POWER(T)                                          \
    static inline T power_##T(T base, uint exponent) {           \
        T result = 1;                                            \
        for (; exponent != 0; exponent >>= 1) {                  \
            if (exponent & 1) result *= base;                    \
            base *= base;                                        \
        }                                                        \
        return result;                                           \
    }                                                            \
    static inline __attribute__((always_inline))                 \
    T fixed_power_##T(T base, uint exponent) {                   \
        T result = 1;                                            \
        _Pragma("unroll") for (uint k = 0; k < 32; k++) {        \
            result = exponent >> k & 1 ? result * base : result; \
            base *= base;                                        \
        }                                                        \
        return result;                                           \
    }

DEFINE_POWER(uint)
DEFINE_POWER(ulong)
DEFINE_POWER(float)

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
DEFINE_POWER(double)
#endif

// For a CPU's loop over work-items that has long routines in it.
#ifndef AROUND_ROUTINES
#define AROUND_ROUTINES
#endif

// For a loop in which one iteration may update what another has written.
#ifdef VECTORISES_DEPENDENT_UPDATES
#define IN_ORDER _Pragma("clang loop vectorize(disable)")
#else
#define IN_ORDER
#endif

// Keeps `fmod` out of the sight of a vectoriser that crashes on it.
#ifdef HIDE_FMOD
#define DEFINE_FMOD(T) \
    static __attribute__((noinline, overloadable)) T hidden_fmod(T a, T b) { return fmod(a, b); }
DEFINE_FMOD(float)
#ifdef cl_khr_fp64
DEFINE_FMOD(double)
#endif
#undef fmod
#define fmod hidden_fmod
#endif

// Keeps a constant NaN from the functions that lose it, under the names that PoCL gives them.
#ifdef GUARD_NAN
#define UNLESS_NAN(x, value) ((x) == (x) ? (value) : (x))
#define _cl_ceil(x) UNLESS_NAN(x, _cl_ceil(x))
#define _cl_floor(x) UNLESS_NAN(x, _cl_floor(x))
#define _cl_trunc(x) UNLESS_NAN(x, _cl_trunc(x))
#define _cl_round(x) UNLESS_NAN(x, _cl_round(x))
#define _cl_exp(x) UNLESS_NAN(x, _cl_exp(x))
#define _cl_exp2(x) UNLESS_NAN(x, _cl_exp2(x))
#define _cl_expm1(x) UNLESS_NAN(x, _cl_expm1(x))
#define _cl_sinh(x) UNLESS_NAN(x, _cl_sinh(x))
#define _cl_tanh(x) UNLESS_NAN(x, _cl_tanh(x))
// This one also loses large numbers, which are whole already.
#define _cl_rint(x) (fabs(x) < (sizeof(x) == 4 ? 0x1p23f : 0x1p52f) ? _cl_rint(x) : (x))
#endif

// One half of a block of Philox4x32-10. Once both calls are inlined, they share the rounds.
static inline __attribute__((always_inline)) ulong philox(ulong low, ulong high, ulong key, bool high_half) {
    uint c0 = low, c1 = low >> 32, c2 = high, c3 = high >> 32, k0 = key, k1 = key >> 32;
#define PHILOX_ROUND {                                                        \
        const ulong p0 = (ulong)c0 * 0xd2511f53U, p1 = (ulong)c2 * 0xcd9e8d57U; \
        c0 = (uint)(p1 >> 32) ^ c1 ^ k0, c1 = p1, k0 += 0x9e3779b9U;          \
        c2 = (uint)(p0 >> 32) ^ c3 ^ k1, c3 = p0, k1 += 0xbb67ae85U;          \
    }
    PHILOX_ROUND PHILOX_ROUND PHILOX_ROUND PHILOX_ROUND PHILOX_ROUND
    PHILOX_ROUND PHILOX_ROUND PHILOX_ROUND PHILOX_ROUND PHILOX_ROUND
    return high_half ? (ulong)c3 << 32 | c2 : (ulong)c1 << 32 | c0;
}
