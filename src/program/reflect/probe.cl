// Classifies types while compiling. This follows the user's source; the host adds the classes,
// a list of questions, and kernels that carry the answers in their parameters' array lengths.

// The lists that show a struct's scalars would give thousands of warnings.
#pragma clang diagnostic ignored "-Weverything"

#define SAFECL_IS(T, U) __builtin_types_compatible_p(T, U)

// An enum is compatible with its integer type, but unlike that type, with no other enum.
enum safecl_unsigned { safecl_zero };
enum safecl_signed { safecl_minus_one = -1 };
#define SAFECL_IS_ENUM(T)                                                                          \
    ((SAFECL_IS(T, unsigned int) && !SAFECL_IS(T, enum safecl_unsigned)) ||                        \
     (SAFECL_IS(T, int) && !SAFECL_IS(T, enum safecl_signed)))

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define SAFECL_FP64(test) (test)
#else
#define SAFECL_FP64(test) 0
#endif

#ifdef cl_khr_fp16
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#define SAFECL_FP16(test) (test)
#else
#define SAFECL_FP16(test) 0
#endif

#define SAFECL_ACCESS_1_2(T, I) (SAFECL_IS(T, __read_only I) || SAFECL_IS(T, __write_only I))
#if __OPENCL_C_VERSION__ == 200 || defined(__opencl_c_read_write_images)
#define SAFECL_IS_IMAGE(T, I) (SAFECL_ACCESS_1_2(T, I) || SAFECL_IS(T, __read_write I))
#else
#define SAFECL_IS_IMAGE(T, I) SAFECL_ACCESS_1_2(T, I)
#endif

// Which of three classes, from `other` on, a type has that is not simple: array, union, or neither.
// Only an array decays after a comma. Old compilers cannot classify a vector, so none is shown one.
#define SAFECL_COMPOUND(T, other) __builtin_choose_expr(SAFECL_SIMPLE(T) == other, *(T*)0, 0)
#define SAFECL_KIND(value, other)                                                                  \
    (!SAFECL_IS(__typeof__(value), __typeof__(((void)0, value))) ? other + 1                       \
     : __builtin_classify_type(value) == 13                      ? other + 2                       \
                                                                 : other + 3)
#define SAFECL_CLASS(T)                                                                            \
    (SAFECL_SIMPLE(T) != SAFECL_OTHER ? SAFECL_SIMPLE(T)                                           \
                                      : SAFECL_KIND(SAFECL_COMPOUND(T, SAFECL_OTHER), SAFECL_OTHER))

// The type of a constant that starts with a `T`, or with a `char` if that has more than `len`
// bytes. Excess initialisers are an error, so an array takes them. The call is never made: its
// result is a way to name the type without an address space.
#define SAFECL_HOLDER(n, T, len)                                                                   \
    struct safecl_box##n { T safecl_boxed; } safecl_make##n(void);                                 \
    __constant struct {                                                                            \
        __typeof__(__builtin_choose_expr(sizeof(T) <= len, safecl_make##n(), (char)0)) safecl_value; \
        char safecl_excess[len];                                                                   \
    }

// NVIDIA stores a constant's 3-vectors without their padding, which moves all that follows. In an
// unrolled loop the compiler reads the bytes itself, and it has them in the right places.
#ifdef cl_nv_pragma_unroll
#define SAFECL_COPY(holder, start)                                                                 \
    if (get_global_id(0) == 0)                                                                     \
        _Pragma("unroll") for (int safecl_i = 0; safecl_i < sizeof(holder.safecl_value); safecl_i++)\
            ((volatile __global char*)safecl_out)[start + safecl_i] = ((__constant char*)&holder)[safecl_i];
#else
#define SAFECL_COPY(holder, start)                                                                 \
    if (get_global_id(0) < sizeof(holder.safecl_value))                                            \
        safecl_out[start + get_global_id(0)] = ((__constant char*)&holder)[get_global_id(0)];
#endif
