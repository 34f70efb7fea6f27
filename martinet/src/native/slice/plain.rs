//! The quintics of a slice, one coefficient at a time and without a cover. The reference back end
//! and the checks of a result use these.

use super::Slice;
use crate::native::bounds::{b_radius, c_radius, d_radius, e_radius};
use crate::native::embedding::{EmbeddedLattice, LinearMap};
use crate::{Element, Quintic};

impl Slice {
    /// Whether the quintic is in a family of the slice, and meets the congruences.
    pub fn admits(&self, g: &Quintic) -> bool {
        let [a1, a2, a3, a4, a5] = g.0;
        let classes = || {
            let a2 = self.a2(a2)?;
            self.least(&a2, a3)?;
            let narrow = |ranges, (k, x)| self.congruences.narrowed(&ranges, k, x);
            (1..).zip([a3, a4, a5]).try_fold(a2.classes, narrow)
        };
        let is_small = |a: &Element| a.u.unsigned_abs().max(a.v.unsigned_abs()) < 1 << 29;
        a1 == self.a1 && g.0.iter().all(is_small) && classes().is_some()
    }

    /// The integers of K that the bounds in closed form allow as coefficient k, from 0 for a2,
    /// after the coefficients `before`. This is for a search that uses neither families nor covers.
    pub fn plain_values(&self, before: &[Element]) -> Vec<Element> {
        let (k, congruences) = (before.len(), &self.congruences);
        let mut least = [0.0; 2];
        if k > 0 {
            least = self.bounds.least_by_b(self.scaled(0, before));
        }
        if k > 1 {
            least = self.bounds.least_by_c(least, self.scaled(1, before));
        }
        let narrow = |ranges, (k, &x)| congruences.narrowed(&ranges, k, x);
        let classes = before.iter().enumerate().try_fold(congruences.all.clone(), narrow);
        let Some((most, classes)) = self.bounds.most(least).zip(classes) else {
            return Vec::new();
        };
        let radii = most.map([b_radius, c_radius, d_radius, e_radius][k]);
        let map: LinearMap = self.bounds.of_change[k];
        (EmbeddedLattice::new(map)
            .rows(self.scaled(k, before), radii.map(|radius| [-radius, radius])))
        .flat_map(|(v, row)| row.map(move |u| Element::new(u, v)))
        .filter(|&x| congruences.narrowed(&classes, k, x).is_some())
        .collect()
    }
}
