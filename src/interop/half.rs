//! The `half` crate's numbers as elements.

use half::{bf16, f16};

use crate::element::{Element, ElementType, ScalarType, Shape, vectors};

impl Element for f16 {
    const TYPE: &'static ElementType =
        &ElementType::new::<Self>("f16", Shape::Scalar(ScalarType::Half));
}

/// OpenCL C has no such type, so kernels take its bits as a `ushort`.
impl Element for bf16 {
    const TYPE: &'static ElementType =
        &ElementType::new::<Self>("bf16", Shape::Scalar(ScalarType::UShort));
}

vectors!(f16, Half: Half2 2 4, Half3 3 8, Half4 4 8, Half8 8 16, Half16 16 32);
