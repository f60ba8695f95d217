// Classifies types while compiling. This follows the user's source; the host adds the classes,
// a list of questions, and kernels that carry the answers in their parameters' array lengths.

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
