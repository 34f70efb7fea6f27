//! Costly values that threads share, of which the last few are kept.

use std::collections::VecDeque;
use std::fmt;
use std::sync::{Arc, Mutex, OnceLock};

/// A value that is cheap to clone.
pub trait Shared: Clone {
    /// Whether it has a clone.
    fn is_held(&self) -> bool;
}

impl<T> Shared for Arc<T> {
    fn is_held(&self) -> bool {
        Arc::strong_count(self) > 1
    }
}

impl<T: Shared> Shared for Option<T> {
    fn is_held(&self) -> bool {
        self.as_ref().is_some_and(T::is_held)
    }
}

/// Keeps the `KEPT` values that were last asked for, and those that are held elsewhere. A clone is empty.
pub struct Recent<K, V, const KEPT: usize>(Mutex<VecDeque<(K, Arc<OnceLock<V>>)>>);

impl<K: PartialEq, V: Shared, const KEPT: usize> Recent<K, V, KEPT> {
    /// With no value.
    pub const fn new() -> Self {
        Self(Mutex::new(VecDeque::new()))
    }

    /// The value of a key. While one thread makes it, only those wait that ask for the same.
    pub fn get(&self, key: K, make: impl FnOnce() -> V) -> V {
        let mut all = self.0.lock().expect("nothing panics under this lock");
        let known = all.iter().position(|(own, _)| *own == key);
        let entry = known.and_then(|i| all.remove(i)).map_or_else(Arc::default, |it| it.1);
        all.push_front((key, entry.clone()));
        let mut places = 0..;
        all.retain(|(_, own)| {
            places.next() < Some(KEPT) || own.is_held() || own.get().is_some_and(V::is_held)
        });
        drop(all);
        entry.get_or_init(make).clone()
    }
}

impl<K: PartialEq, V: Shared, const KEPT: usize> Default for Recent<K, V, KEPT> {
    fn default() -> Self {
        Self::new()
    }
}

impl<K: PartialEq, V: Shared, const KEPT: usize> Clone for Recent<K, V, KEPT> {
    fn clone(&self) -> Self {
        Self::new()
    }
}

impl<K, V, const KEPT: usize> fmt::Debug for Recent<K, V, KEPT> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Recent")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_is_made_again_only_if_it_is_neither_recent_nor_held() {
        let (recent, mut made) = (Recent::<_, _, 2>::new(), Vec::new());
        let mut get = |key: u8| {
            recent.get(key, || {
                made.push(key);
                Arc::new(key)
            })
        };
        let _held = get(0);
        for key in [1, 2, 1, 3, 1, 2, 0] {
            assert_eq!(*get(key), key);
        }
        assert_eq!(made, [0, 1, 2, 3, 2]);
    }
}
