// Exponentials, logarithms and roots, for `REAL`. See common.cl.

ROUTINE REAL own_round(REAL x) {
    return own_trunc(x + own_copysign(FROM_BITS(TO_BITS(0.5) - 1), x));
}

ROUTINE REAL own_rsqrt(REAL x) { return 1 / own_sqrt(x); }

// NaN stays NaN.
ROUTINE REAL within(REAL x, REAL least, REAL most) {
    const REAL raised = x < least ? least : x;
    return raised > most ? most : raised;
}

// `n` is whole, and the result is a normal number.
ROUTINE REAL two_to_the(REAL n) { return FROM_BITS(TO_BITS(n + (WHOLE + BIAS)) << FRACTION_BITS); }

// (e^r - 1 - r) / r^2, for |r| up to ln(2) / 2.
ROUTINE REAL exp_series(REAL r) {
    POLYNOMIAL(sum, r, FOR_TYPE(6, 12), 1 / factorials[k + 2]);
    return sum;
}

// 2^n e^(r + low). It takes two factors to reach infinity and the subnormal numbers.
ROUTINE REAL scaled_exp(REAL n, REAL r, REAL low) {
    const REAL first = 1 + r, rest = FMA(r * r, exp_series(r), FMA(low, first, 1 - first + r));
    const REAL part = own_rint(n / 2);
    return (first + rest) * two_to_the(part) * two_to_the(n - part);
}

// 2^doublings e^(x + low)
ROUTINE REAL exp_of_sum(REAL x, REAL low, REAL doublings) {
    x = within(x, (REAL)-BIAS, (REAL)BIAS);
    const REAL n = own_rint(x * (REAL)M_LOG2E), r = FMA(n, -HIGH(LN_2), x);
    const REAL correction = FMA(n, -LOW(LN_2), low), sum = r + correction;
    return scaled_exp(n + doublings, sum, r - sum + correction);
}

ROUTINE REAL own_exp(REAL x) { return exp_of_sum(x, NOTHING, NOTHING); }

ROUTINE REAL own_exp2(REAL x) {
    x = within(x, (REAL)(-1.5 * BIAS), (REAL)(1.5 * BIAS));
    const REAL n = own_rint(x);
    return scaled_exp(n, (x - n) * HIGH(LN_2), (x - n) * LOW(LN_2));
}

ROUTINE REAL own_expm1(REAL x) {
    const REAL bounded = within(x, (REAL)-64, (REAL)((BIAS + 1.25) * M_LN2));
    const REAL n = own_rint(bounded * (REAL)M_LOG2E), rough = FMA(n, -HIGH(LN_2), bounded);
    const REAL r = FMA(n, -LOW(LN_2), rough), near = FMA(r * r, exp_series(r), r);
    // Half of 2^n, which cannot overflow.
    const REAL scale = two_to_the(n - 1), far = 2 * FMA(scale, near, scale - 0.5f);
    return own_copysign(n == 0 ? near : far, x);
}

// (sinh(x) / x - 1) / x^2 from x^2, for |x| up to 1. From -x^2, it serves `sin`.
ROUTINE REAL sinh_series(REAL square) {
    POLYNOMIAL(sum, square, FOR_TYPE(4, 8), 1 / factorials[2 * k + 3]);
    return sum;
}

ROUTINE REAL own_sinh(REAL x) {
    const REAL a = own_fabs(x), rising = exp_of_sum(a, NOTHING, (REAL)-1);
    const REAL near = FMA(a * a * a, sinh_series(a * a), a), far = rising - 0.25f / rising;
    return own_copysign(a < 1 ? near : far, x);
}

ROUTINE REAL own_cosh(REAL x) {
    const REAL rising = exp_of_sum(own_fabs(x), NOTHING, (REAL)-1);
    return rising + 0.25f / rising;
}

ROUTINE REAL own_tanh(REAL x) {
    const REAL a = own_fabs(x), grown = own_expm1(a > 20 ? 40 : 2 * a);
    return own_copysign(grown / (grown + 2), x);
}

// The m between sqrt(1/2) and sqrt(2) for which a positive `x` is m 2^exponent.
ROUTINE REAL significand(REAL x, REAL* exponent) {
    const bool is_subnormal = x < FROM_BITS((BITS)1 << FRACTION_BITS);
    const BITS least = TO_BITS(M_SQRT1_2);
    const BITS bits = TO_BITS(x * (is_subnormal ? WHOLE : 1)) + (TO_BITS(1) - least);
    const REAL offset = is_subnormal ? WHOLE + BIAS + FRACTION_BITS : WHOLE + BIAS;
    *exponent = FROM_BITS(bits >> FRACTION_BITS | TO_BITS(WHOLE)) - offset;
    return FROM_BITS((bits & (((BITS)1 << FRACTION_BITS) - 1)) + least);
}

// ln(m) + low, from ln(m) = 2 atanh((m - 1) / (m + 1)).
ROUTINE REAL log_of_significand(REAL m, REAL low) {
    const REAL f = m - 1, s = f / (m + 1), square = s * s;
    POLYNOMIAL(sum, square, FOR_TYPE(4, 10), 2.0 / (2 * k + 3));
    return f + FMA(s, FMA(square, sum, -f), low);
}

// `value`, unless `x` has no finite logarithm.
ROUTINE REAL if_log_is_finite(REAL x, REAL value) {
    const REAL other = x == 0 ? -INFINITY : x < 0 ? NAN : x;
    return (x > 0) & (x < INFINITY) ? value : other;
}

// ln(2^doublings x) + low
ROUTINE REAL log_plus(REAL x, REAL low, REAL doublings) {
    REAL n;
    const REAL m = significand(x, &n);
    n += doublings;
    return if_log_is_finite(x, FMA(n, HIGH(LN_2), log_of_significand(m, FMA(n, LOW(LN_2), low))));
}

ROUTINE REAL own_log(REAL x) { return log_plus(x, NOTHING, NOTHING); }

ROUTINE REAL own_log2(REAL x) {
    REAL n;
    const REAL m = significand(x, &n);
    return if_log_is_finite(x, FMA(log_of_significand(m, NOTHING), M_LOG2E, n));
}

// ln(2^doublings (1 + x))
ROUTINE REAL log1p_doubled(REAL x, REAL doublings) {
    const REAL sum = 1 + x;
    return log_plus(sum, (x - (sum - 1)) / sum, doublings);
}

ROUTINE REAL own_log1p(REAL x) { return own_copysign(log1p_doubled(x, NOTHING), x); }

// ln(1 + near), or ln(2 x) if `x` is so large that its square could overflow.
ROUTINE REAL inverse_hyperbolic(REAL x, REAL near) {
    return log1p_doubled(x > WHOLE ? x : near, (REAL)(x > WHOLE ? 1.0f : 0.0f));
}

ROUTINE REAL own_asinh(REAL x) {
    const REAL a = own_fabs(x);
    return own_copysign(inverse_hyperbolic(a, FMA(a, a / (1 + own_sqrt(FMA(a, a, 1))), a)), x);
}

ROUTINE REAL own_acosh(REAL x) {
    const REAL t = x < 1 ? NAN : x - 1;
    return inverse_hyperbolic(x, t + own_sqrt(FMA(t, t, 2 * t)));
}

ROUTINE REAL own_atanh(REAL x) {
    const REAL a = own_fabs(x);
    return own_copysign(log1p_doubled(2 * a / (1 - a), NOTHING) / 2, x);
}

// ln(x) as the result plus `*low`, with some ten bits more than one number holds.
ROUTINE REAL long_log(REAL x, REAL* low) {
    REAL n;
    const REAL m = significand(x, &n), f = m - 1, d = m + 1, inverse = 1 / d;
    const REAL s = f * inverse, s_low = FMA(-s, m - (d - 1), FMA(-s, d, f)) * inverse;
    const REAL square = s * s, cube = square * s;
    const REAL cube_low = FMA(FMA(s, s, -square), s, FMA(square, s, -cube));
    const REAL term = cube * HIGH(THIRD);
    const REAL term_low = FMA(cube_low, HIGH(THIRD), FMA(cube, LOW(THIRD), FMA(cube, HIGH(THIRD), -term)));
    POLYNOMIAL(sum, square, FOR_TYPE(4, 10), 1.0 / (2 * k + 5));
    const REAL series = s + term;
    const REAL series_low = FMA(cube * square, sum, s - series + term + term_low + FMA(s_low, square, s_low));

    const REAL whole = n * HIGH(LN_2), whole_low = FMA(n, LOW(LN_2), FMA(n, HIGH(LN_2), -whole));
    const REAL total = FMA(2, series, whole);
    const REAL total_low = FMA(2, series_low, FMA(2, series, whole - total) + whole_low);
    const REAL high = total + total_low;
    *low = total - high + total_low;
    return high;
}

// The extra bits make it exact for powers of ten.
ROUTINE REAL own_log10(REAL x) {
    REAL low;
    const REAL high = long_log(x, &low);
    return if_log_is_finite(x, FMA(high, HIGH(LOG10_E), FMA(high, LOW(LOG10_E), low * HIGH(LOG10_E))));
}

ROUTINE REAL own_pow(REAL x, REAL y) {
    REAL low;
    const REAL a = own_fabs(x), high = if_log_is_finite(a, long_log(a, &low));
    const REAL product = y * high, product_low = FMA(y, low, FMA(y, high, -product));
    const REAL power = exp_of_sum(product, own_fabs(product) < BIAS ? product_low : 0, NOTHING);
    const REAL size = (a == 1) & (y == y) ? 1 : power;

    const bool is_whole = own_rint(y) == y, is_even = own_rint(y / 2) == y / 2;
    const REAL with_sign = is_whole & !is_even ? own_copysign(size, x) : size;
    const REAL real = (x < 0) & (a < INFINITY) & !is_whole ? NAN : with_sign;
    return (y == 0) | (x == 1) ? 1 : real;
}

// A guess that is right to 1%, and two steps of Halley's method.
ROUTINE REAL own_cbrt(REAL x) {
    REAL n;
    const REAL a = own_fabs(x), m = significand(a, &n), f = m - 1;
    const REAL third = own_rint(n * HIGH(THIRD)), left = FMA(third, -3, n), cube = m * two_to_the(left);
    const REAL log_of_root = FMA(left, HIGH(LN_2), FMA(f * -0.5f, f, f)) * HIGH(THIRD);
    REAL root = FMA(FMA(log_of_root, 0.5f, 1), log_of_root, 1);
    _Pragma("unroll") for (int step = 0; step < 2; step++) {
        const REAL excess = FMA(root * root, root, -cube);
        root = FMA(-root, excess / FMA(2, excess, 3 * cube), root);
    }
    return (a > 0) & (a < INFINITY) ? own_copysign(root * two_to_the(third), x) : x;
}

ROUTINE REAL own_hypot(REAL x, REAL y) {
    const REAL a = own_fabs(x), b = own_fabs(y);
    // Scaling keeps the squares within range.
    const REAL limit = two_to_the((REAL)(BIAS * 3 / 8)), factor = two_to_the((REAL)(BIAS * 3 / 4));
    const bool is_large = a + b > limit, is_small = a + b < 1 / limit;
    const REAL scale = is_large ? 1 / factor : is_small ? factor : 1;
    const REAL back = is_large ? factor : is_small ? 1 / factor : 1;
    const REAL length = own_sqrt(FMA(a * scale, a * scale, (b * scale) * (b * scale))) * back;
    return (a == INFINITY) | (b == INFINITY) ? INFINITY : length;
}
