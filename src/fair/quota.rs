//! Counts what each namespace holds, against its own share and against a cap on all of them.

use std::collections::BTreeMap;
use std::sync::Arc;

/// The last fifth of the cap is kept for small namespaces, so that a few floods cannot use it all.
const RESERVED_PART: usize = 5;
/// A small namespace holds at most this part of the cap, so the reserve has room for a hundred.
const SMALL_PART: usize = 500;

/// The limit that leaves no room.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Full {
    /// The namespace's own share.
    Share,
    /// The cap on all namespaces together.
    Cap,
}

/// Amounts are in any one unit. The namespace `None` is the cluster's operator, whose objects always
/// fit and are not counted.
#[derive(Clone, Debug)]
pub struct Quota {
    share: usize,
    cap: usize,
    held: BTreeMap<Arc<str>, usize>,
    total: usize,
}

impl Quota {
    pub fn new(share: usize, cap: usize) -> Self {
        Self {
            share,
            cap,
            held: BTreeMap::new(),
            total: 0,
        }
    }

    pub fn held(&self, namespace: Option<&str>) -> usize {
        let held = namespace.and_then(|namespace| self.held.get(namespace));
        held.copied().unwrap_or(0)
    }

    /// Whether a namespace that holds this much may use the reserve.
    pub fn is_small(&self, held: usize) -> bool {
        held <= self.cap / SMALL_PART
    }

    /// Whether `amount` more would fit.
    pub fn check(&self, namespace: Option<&str>, amount: usize) -> Result<(), Full> {
        self.check_with_reserve(namespace, amount)?;
        let may_use_reserve = namespace.is_none() || self.is_small(self.held(namespace) + amount);
        if !may_use_reserve && self.total + amount > self.cap - self.cap / RESERVED_PART {
            return Err(Full::Cap);
        }
        Ok(())
    }

    /// As `check`, for what is in use already and may take the reserve in any namespace.
    pub fn check_with_reserve(&self, namespace: Option<&str>, amount: usize) -> Result<(), Full> {
        if namespace.is_none() {
            return Ok(());
        }
        if self.held(namespace).saturating_add(amount) > self.share {
            return Err(Full::Share);
        }
        if self.total + amount > self.cap {
            return Err(Full::Cap);
        }
        Ok(())
    }

    /// Counts `amount` if it fits.
    pub fn charge(&mut self, namespace: Option<&str>, amount: usize) -> Result<(), Full> {
        self.check(namespace, amount)?;
        self.force(namespace, amount);
        Ok(())
    }

    /// Counts what must be kept whether or not it fits, such as a stored revocation.
    pub fn force(&mut self, namespace: Option<&str>, amount: usize) {
        let Some(namespace) = namespace.filter(|_| amount > 0) else {
            return;
        };
        self.total += amount;
        match self.held.get_mut(namespace) {
            Some(held) => *held += amount,
            None => drop(self.held.insert(namespace.into(), amount)),
        }
    }

    pub fn release(&mut self, namespace: Option<&str>, amount: usize) {
        let Some(namespace) = namespace else {
            return;
        };
        let Some(held) = self.held.get_mut(namespace) else {
            return;
        };
        let amount = amount.min(*held);
        *held -= amount;
        self.total -= amount;
        if *held == 0 {
            self.held.remove(namespace);
        }
    }

    /// For a cache that can let go of things: the namespace that should, so that `amount` fits under
    /// the cap. It is the largest, provided that it holds over twice what `namespace` then would.
    /// That margin keeps two namespaces from pushing each other out in turn.
    pub fn who_gives_way(&self, namespace: Option<&str>, amount: usize) -> Option<Arc<str>> {
        if self.check(namespace, amount) != Err(Full::Cap) {
            return None;
        }
        let (largest, held) = self.held.iter().max_by_key(|(_, held)| **held)?;
        (*held > 2 * (self.held(namespace) + amount)).then(|| largest.clone())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn floods_stop_at_their_share_or_the_reserve_and_small_namespaces_at_the_cap() {
        let mut quota = Quota::new(3000, 5000);
        for (namespace, amount, expected) in [
            (Some("a"), 3000, Ok(())),
            (Some("a"), 1, Err(Full::Share)),
            (Some("b"), usize::MAX, Err(Full::Share)),
            (Some("b"), 1001, Err(Full::Cap)),
            (Some("b"), 1000, Ok(())),
            (Some("c"), 11, Err(Full::Cap)),
            (Some("c"), 10, Ok(())),
            (None, usize::MAX, Ok(())),
        ] {
            let charged = quota.charge(namespace, amount);
            assert_eq!(charged, expected, "{namespace:?} {amount}");
        }
        let small = (0..200).filter(|n| quota.charge(Some(&n.to_string()), 10).is_ok());
        assert_eq!(small.count(), 99);
    }

    #[test]
    fn what_is_forced_counts_until_it_is_released() {
        let mut quota = Quota::new(10, 100);
        quota.force(Some("a"), 200);
        assert_eq!(quota.check(Some("b"), 1), Err(Full::Cap));
        quota.release(Some("a"), 200);
        assert_eq!(quota.check(Some("b"), 1), Ok(()));
        assert!(quota.held.is_empty());
    }

    #[test]
    fn only_a_much_larger_namespace_gives_way() {
        let mut quota = Quota::new(60, 100);
        quota.force(Some("a"), 60);
        quota.force(Some("b"), 20);
        for (namespace, amount, expected) in [
            ("c", 29, Some("a")),
            ("c", 30, None),
            ("b", 9, Some("a")),
            ("a", 1, None),
        ] {
            let largest = quota.who_gives_way(Some(namespace), amount);
            assert_eq!(largest.as_deref(), expected, "{namespace} {amount}");
        }
    }
}
