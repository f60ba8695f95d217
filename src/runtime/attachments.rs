use std::{any::Any, sync::OnceLock};

/// Caches that higher layers keep with a context or a queue, one of each type. The list only
/// grows, so finding one takes no lock.
#[derive(Default)]
pub(crate) struct Attachments(OnceLock<(Box<dyn Any + Send + Sync>, Box<Self>)>);

impl Attachments {
    #[inline]
    pub(crate) fn get<T: Any + Default + Send + Sync>(&self) -> &T {
        let mut list = self;
        loop {
            let (first, rest) = list.0.get_or_init(|| (Box::<T>::default(), Box::default()));
            match first.downcast_ref() {
                Some(found) => return found,
                None => list = rest,
            }
        }
    }
}
