//! Amounts of YARN's resources, small enough to copy.

use std::ops::{Add, Index, IndexMut};

/// In MiB.
pub(crate) const MEMORY: usize = 0;
pub(crate) const VCORES: usize = 1;

/// By the index of each type in [`Cluster::types`](super::Cluster::types).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Amounts(pub [i64; Self::TYPES]);

impl Amounts {
    /// Memory, cores and four custom types. Further types are known by name, but not counted.
    pub(crate) const TYPES: usize = 6;
    pub(crate) const NONE: Self = Self([0; Self::TYPES]);

    pub(crate) const fn new(memory: i64, vcores: i64) -> Self {
        Self([memory, vcores, 0, 0, 0, 0])
    }

    pub(crate) fn from_fn(amount: impl FnMut(usize) -> i64) -> Self {
        Self(std::array::from_fn(amount))
    }

    pub(crate) fn set(&mut self, resource: usize, amount: i64) {
        if let Some(slot) = self.0.get_mut(resource) {
            *slot = amount;
        }
    }

    pub(crate) fn is_none(self) -> bool {
        self == Self::NONE
    }

    pub(crate) fn fits_in(self, other: Self) -> bool {
        self.0.iter().zip(other.0).all(|(own, other)| *own <= other)
    }

    pub(crate) fn each(self, other: Self, combine: impl Fn(i64, i64) -> i64) -> Self {
        Self::from_fn(|resource| combine(self[resource], other[resource]))
    }
}

impl Add for Amounts {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        self.each(other, i64::saturating_add)
    }
}

impl std::iter::Sum for Amounts {
    fn sum<I: Iterator<Item = Self>>(amounts: I) -> Self {
        amounts.fold(Self::NONE, Add::add)
    }
}

impl Index<usize> for Amounts {
    type Output = i64;

    fn index(&self, resource: usize) -> &i64 {
        &self.0[resource]
    }
}

impl IndexMut<usize> for Amounts {
    fn index_mut(&mut self, resource: usize) -> &mut i64 {
        &mut self.0[resource]
    }
}
