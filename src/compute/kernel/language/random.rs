use super::{OnDevice, device_methods};

/// One stream of a [`Random`](crate::Random), whose numbers a kernel can take in any order.
///
/// The host passes `&mut random`, and each launch takes the next stream. A call gives the four
/// numbers from `4 * index` on of the iterator that `Random` would have made of that stream. So give
/// each work-item indices of its own.
///
/// ```
/// use safecl::{Random, compute::{Item, Out, RandomStream}};
///
/// #[safecl::kernel]
/// fn words(item: Item, words: Out<[u32; 4]>, random: RandomStream) {
///     words.set(random.bits(item.index()));
/// }
///
/// # let queue = safecl::Queue::new(&safecl::Context::new(&safecl::Device::best()?)?)?;
/// let mut result = safecl::Buffer::zeroed(&queue, 1)?;
/// words(&queue, 1, &mut result, &mut Random::new(0))?;
/// assert_eq!(result.to_vec(&queue)?[0][..2], [0x6627_e8d5, 0xe169_c58d]);
/// # Ok::<(), safecl::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct RandomStream(OnDevice);

impl RandomStream {
    device_methods! {
        /// Words in which every bit is random.
        pub fn bits(&self, index: usize) -> [u32; 4];
        /// Numbers that are spread evenly over `0.0..1.0`.
        pub fn uniform(&self, index: usize) -> [f32; 4];
        /// Numbers from the standard normal distribution.
        pub fn normal(&self, index: usize) -> [f32; 4];
    }
}
