//! Maths functions that a CPU's compiler can vectorise. See `common.cl`.

use crate::compute::ir::{Node, Op};

const FUNCTIONS: &str = "fabs copysign floor ceil trunc round rint fma fmod sqrt rsqrt cbrt hypot \
    pow exp exp2 expm1 log log2 log10 log1p sin cos tan asin acos atan atan2 sinh cosh tanh asinh \
    acosh atanh";

/// Left to itself, the compiler takes some of them to be too costly to vectorise.
const VECTORISE: &str = "#define AROUND_ROUTINES _Pragma(\"clang loop vectorize(enable)\")\n";

pub(super) fn is_used_by(node: &Node) -> bool {
    node.op >= Op::Fma || node.is_long_routine()
}

/// Source that puts them in the place of the driver's, on a processor that has fused
/// multiplication and addition.
pub(super) fn source() -> String {
    let generic = concat!(include_str!("powers.cl"), include_str!("angles.cl"));
    let for_type = |(real, bits)| {
        format!("#define REAL {real}\n#define BITS {bits}\n{generic}#undef REAL\n#undef BITS\n")
    };
    let replace = |name| format!("#undef {name}\n#define {name} own_{name}\n");
    // The templates that follow have macros of their own.
    let macros = include_str!("common.cl").lines().filter_map(|line| line.strip_prefix("#define "));
    let forget = |definition: &str| {
        format!("#undef {}\n", definition.split(['(', ' ']).next().unwrap_or_default())
    };
    format!(
        "#if defined(cl_khr_fp64) && (defined(__FMA__) || defined(__ARM_FEATURE_FMA))\n{}{}{}{}{VECTORISE}#endif\n",
        include_str!("common.cl"),
        [("float", "uint"), ("double", "ulong")].map(for_type).concat(),
        String::from_iter(macros.map(forget)),
        String::from_iter(FUNCTIONS.split(' ').map(replace)),
    )
}
