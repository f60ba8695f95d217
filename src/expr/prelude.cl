// What generated functions need besides the built-in ones.

#pragma OPENCL FP_CONTRACT OFF

// Powers by squaring. With a literal exponent they fold to a few multiplications.
#define DEFINE_POWER(T)                                  \
    static inline T power_##T(T base, uint exponent) {   \
        T result = 1;                                    \
        for (; exponent != 0; exponent >>= 1) {          \
            if (exponent & 1) result *= base;            \
            base *= base;                                \
        }                                                \
        return result;                                   \
    }

DEFINE_POWER(uint)
DEFINE_POWER(ulong)
DEFINE_POWER(float)

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
DEFINE_POWER(double)
#endif
