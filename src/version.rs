use std::fmt;

/// An OpenCL version, ordered by major and then minor number.
///
/// ```
/// use safecl::Version;
///
/// assert_eq!(Version::parse("OpenCL 2.0 AMD-APP (2431.0)"), Some(Version::V2_0));
/// assert!(Version::V1_2 < Version::new(3, 1));
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Version {
    /// The number before the dot.
    pub major: u32,
    /// The number after the dot.
    pub minor: u32,
}

impl Version {
    /// OpenCL 1.1.
    pub const V1_1: Self = Self::new(1, 1);
    /// OpenCL 1.2, the oldest that the crate computes on.
    pub const V1_2: Self = Self::new(1, 2);
    /// OpenCL 2.0.
    pub const V2_0: Self = Self::new(2, 0);
    /// OpenCL 2.1.
    pub const V2_1: Self = Self::new(2, 1);
    /// OpenCL 2.2.
    pub const V2_2: Self = Self::new(2, 2);
    /// OpenCL 3.0.
    pub const V3_0: Self = Self::new(3, 0);
    /// OpenCL 3.1.
    pub const V3_1: Self = Self::new(3, 1);

    /// Version `major.minor`.
    pub const fn new(major: u32, minor: u32) -> Self {
        Self { major, minor }
    }

    /// Reads `OpenCL 1.2 …`, `OpenCL C 1.2 …` or a bare `1.2`, ignoring what follows the number.
    pub fn parse(text: &str) -> Option<Self> {
        let word = text.split_whitespace().find(|word| !matches!(*word, "OpenCL" | "C"))?;
        let (major, rest) = word.split_once('.')?;
        let minor = rest.split(|c: char| !c.is_ascii_digit()).next()?;
        Some(Self::new(major.parse().ok()?, minor.parse().ok()?))
    }

    /// Unpacks a `cl_version`, dropping its patch number.
    pub(crate) const fn from_packed(packed: u32) -> Self {
        Self::new(packed >> 22, (packed >> 12) & 0x3ff)
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{}.{}", self.major, self.minor))
    }
}
