// Maths functions for a CPU driver whose own are calls, which keep it from vectorising a loop.
//
// These have no branches, and are as exact as OpenCL requires, on all inputs. Each reduces its
// argument to a short interval and sums a Taylor series there. This file has what differs between
// `float` and `double`, and the next ones are compiled once for each, as `REAL`.

#pragma clang diagnostic ignored "-Weverything"
#pragma OPENCL FP_CONTRACT OFF
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

#define ROUTINE static inline __attribute__((always_inline, overloadable))

#define INSTRUCTION(name, parameters, ...)                                             \
    ROUTINE float own_##name parameters(float) { return __builtin_##name##f(__VA_ARGS__); } \
    ROUTINE double own_##name parameters(double) { return __builtin_##name(__VA_ARGS__); }
#define ONE(T) (T x)
#define TWO(T) (T x, T y)
#define THREE(T) (T x, T y, T z)
INSTRUCTION(fabs, ONE, x)
INSTRUCTION(floor, ONE, x)
INSTRUCTION(ceil, ONE, x)
INSTRUCTION(trunc, ONE, x)
INSTRUCTION(rint, ONE, x)
INSTRUCTION(sqrt, ONE, x)
INSTRUCTION(copysign, TWO, x, y)
INSTRUCTION(fma, THREE, x, y, z)

// A constant as two numbers, from its nearest `double` and the rest.
#define HIGH(name) ((REAL)name##_NEAREST)
#define LOW(name) ((REAL)(name##_NEAREST - HIGH(name) + name##_REST))
#define LN_2_NEAREST 0x1.62e42fefa39efp-1
#define LN_2_REST 0x1.abc9e3b39803fp-56
#define LOG10_E_NEAREST 0x1.bcb7b1526e50ep-2
#define LOG10_E_REST 0x1.95355baaafad3p-57
#define HALF_PI_NEAREST 0x1.921fb54442d18p+0
#define HALF_PI_REST 0x1.1a62633145c07p-54
#define THIRD_NEAREST 0x1.5555555555555p-2
#define THIRD_REST 0x1.5555555555555p-56

constant double factorials[] = {
    1, 1, 2, 6, 24, 120, 720, 5040, 40320, 362880, 3628800, 39916800, 479001600, 6227020800,
    87178291200, 1307674368000, 20922789888000, 355687428096000,
};

// `angle` less the nearest multiple of pi/2. The low bits of `*quarters` are those of that multiple.
//
// A large angle is a multiple of a large power of two, so the leading bits of 2/pi add only whole
// turns, and are left out.
ROUTINE float reduce_angle(float angle, uint* quarters) {
    const double x = angle;
#define BY_SIZE(a, b, c, d) (angle < 0x1p76f ? (angle < 0x1p50f ? a : b) : (angle < 0x1p102f ? c : d))
    const double high = BY_SIZE(0x1.45f306dc9c883p-1, -0x1.1b1bbead603d9p-28, -0x1.5ac07b1505c16p-53, -0x1.505c1596447e5p-81);
    const double low = BY_SIZE(-0x1.6b01ec5417056p-55, 0x1.5f47d4d377037p-82, 0x1.a6ee06db14acdp-107, 0x1.b14acc9e21c82p-135);
    const double rounded = own_fma(x, high, 0x1.8p52);
    *quarters = as_ulong(rounded);
    return own_fma(x, low, own_fma(x, high, 0x1.8p52 - rounded)) * HALF_PI_NEAREST;
}

// The bits of 2/pi, after 64 zeros.
constant ulong two_over_pi[] = {
    0, 0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041,
    0xfe5163abdebbc561, 0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e,
    0xe88235f52ebb4484, 0xe99c7026b45f7e41, 0x3991d639835339f4, 0x9c845f8bbdf9283b,
    0x1ff897ffde05980f, 0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d,
    0x7527bac7ebe5f17b, 0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b6bab,
};

// The top 48 bits of `word` as a fraction of `unit`, which is a power of two.
ROUTINE double fraction_of(double unit, ulong word) {
    return as_double(word >> 16 << 4 | as_ulong(unit)) - unit;
}

ROUTINE double less_whole_turns(double quarters) {
    return own_fma(own_rint(quarters * 0.25), -4.0, quarters);
}

// The angle's digits, as an integer, times the 192 bits of 2/pi that matter at its exponent. No
// `double` is within 2^-62 of a multiple of pi/2, so 53 bits are left after any cancellation.
ROUTINE double reduce_angle(double angle, ulong* quarters) {
    const bool is_small = angle < 0.5;
    const ulong bits = as_ulong(is_small ? 0.5 : angle) & LONG_MAX;
    const ulong first = (bits >> 52) - 1013, word = first / 64, shift = first % 64;
#define WINDOW(k) (two_over_pi[word + k] << shift | two_over_pi[word + k + 1] >> 1 >> (63 - shift))
    const ulong w0 = WINDOW(0), w1 = WINDOW(1), w2 = WINDOW(2);
    const double c0 = fraction_of(0x1p2, w0), c1 = fraction_of(0x1p-46, w0 << 48 | w1 >> 16);
    const double c2 = fraction_of(0x1p-94, w1 << 32 | w2 >> 32), c3 = fraction_of(0x1p-142, w2 << 16);

    const double digits = as_double(bits << 12 >> 12 | as_ulong(0x1p52));
    const double p0 = digits * c0, p1 = digits * c1, p2 = digits * c2;
    const double coarse = less_whole_turns(p0) + own_fma(digits, c0, -p0), fine = less_whole_turns(p1);
    const double rounded = coarse + fine + 0x1.8p52, start = coarse - (rounded - 0x1.8p52);
    // Each sum's rounding error is carried on.
    const double s1 = start + fine, e1 = start - s1 + fine + own_fma(digits, c1, -p1);
    const double s2 = s1 + e1, s3 = s2 + p2;
    const double low = (s1 - s2 + e1) + (s2 - s3 + p2) + own_fma(digits, c3, own_fma(digits, c2, -p2));
    const double rest = own_fma(s3, HALF_PI_NEAREST, own_fma(s3, HALF_PI_REST, low * HALF_PI_NEAREST));
    *quarters = is_small ? 0 : as_ulong(rounded);
    // The difference makes NaN of infinity.
    return is_small ? angle : rest + (angle - angle);
}

// This one has a branch, as only a loop can take a quotient that has more digits than a `double`.
ROUTINE double own_fmod(double x, double y) {
    const double a = own_fabs(x), b = own_fabs(y), quotient = a / b;
    if (!(quotient < 0x1p52 && b < INFINITY)) return fmod(x, y);
    const double rest = own_fma(-own_trunc(quotient), b, a);
    return own_copysign(rest + (rest < 0 ? b : 0.0), x);
}

ROUTINE float own_fmod(float x, float y) { return own_fmod((double)x, (double)y); }

#define FOR_TYPE(single, double_) (sizeof(REAL) == 4 ? single : double_)
#define FRACTION_BITS FOR_TYPE(23, 52)
#define BIAS FOR_TYPE(127, 1023)
// From here on, all numbers are whole.
#define WHOLE ((REAL)(1UL << FRACTION_BITS))
// Adding -0 changes no number, so it costs nothing.
#define NOTHING ((REAL)-0.0)
#define TO_BITS(x) __builtin_astype((REAL)(x), BITS)
#define FROM_BITS(x) __builtin_astype((BITS)(x), REAL)
#define FMA(a, b, c) own_fma((REAL)(a), (REAL)(b), (REAL)(c))

// Declares `sum`, a polynomial in `x` with `count` coefficients, which are a function of `k`.
#define POLYNOMIAL(sum, x, count, coefficient)                                 \
    REAL sum = 0;                                                              \
    _Pragma("unroll") for (int k = (count) - 1; k >= 0; k--)                   \
        sum = k == (count) - 1 ? (REAL)(coefficient) : FMA(sum, x, coefficient)
