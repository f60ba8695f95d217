// Trigonometry, for `REAL`. See common.cl.

// The sine of `rest` plus so many quarter turns.
ROUTINE REAL sine_after(BITS quarters, REAL rest) {
    const REAL square = -rest * rest;
    POLYNOMIAL(even, square, FOR_TYPE(5, 8), 1 / factorials[2 * k + 2]);
    const REAL sine = FMA(rest * square, sinh_series(square), rest), cosine = FMA(square, even, 1);
    return FROM_BITS(TO_BITS(quarters & 1 ? cosine : sine) ^ quarters >> 1 << (8 * sizeof(REAL) - 1));
}

// `value`, negated if `x` has a minus sign.
ROUTINE REAL times_sign(REAL value, REAL x) {
    return FROM_BITS(TO_BITS(value) ^ (TO_BITS(x) & TO_BITS(-0.0)));
}

ROUTINE REAL own_sin(REAL x) {
    BITS quarters;
    const REAL rest = reduce_angle(own_fabs(x), &quarters);
    return times_sign(sine_after(quarters, rest), x);
}

ROUTINE REAL own_cos(REAL x) {
    BITS quarters;
    const REAL rest = reduce_angle(own_fabs(x), &quarters);
    return sine_after(quarters + 1, rest);
}

ROUTINE REAL own_tan(REAL x) { return own_sin(x) / own_cos(x); }

// The angle is a number of eighth turns, plus the arctangent of a ratio of at most tan(pi/8).
ROUTINE REAL own_atan2(REAL y, REAL x) {
    const REAL a = own_fabs(y), b = own_fabs(x);
    const bool is_steep = a > b;
    // Scaling keeps the sum finite, and the product from being subnormal.
    const REAL larger = is_steep ? a : b, scale = larger > 0x1p32f ? 0.25f : 0x1p32f;
    const REAL low = (is_steep ? b : a) * scale, high = larger * scale;
    const bool is_diagonal = (low > high * (REAL)(M_SQRT2 - 1)) | (low == INFINITY);
    const REAL ratio = (is_diagonal ? low - high : low) / (is_diagonal ? low + high : high);
    const REAL t = low == high ? 0 : ratio, square = -t * t;
    POLYNOMIAL(sum, square, FOR_TYPE(8, 19), 1.0 / (2 * k + 3));
    const REAL small = FMA(t * square, sum, t);

    const bool is_left = TO_BITS(x) >> (8 * sizeof(REAL) - 1);
    const REAL on_the_right = is_diagonal ? 0.5f : is_steep ? 1.0f : 0.0f;
    const REAL quarters = is_left ? 2 - on_the_right : on_the_right;
    const REAL rest = FMA(quarters, LOW(HALF_PI), is_steep != is_left ? -small : small);
    return own_copysign(FMA(quarters, HIGH(HALF_PI), rest), y);
}

ROUTINE REAL own_atan(REAL x) { return own_atan2(x, (REAL)1); }
ROUTINE REAL own_asin(REAL x) { return own_atan2(x, own_fabs(own_sqrt(FMA(-x, x, 1)))); }
ROUTINE REAL own_acos(REAL x) { return own_atan2(own_sqrt(FMA(-x, x, 1)), x); }
