//! The small integers of K that are tried as roots of a quintic.
//!
//! Proof: "Before the exact tests" in docs/proofs.md.

use std::array::from_fn;

use crate::native::slice::families::Family;
use crate::{Element, QuadraticField};

/// So many have digests.
const DIGESTED: usize = 32;

/// The digest of g at each root. That of u + v·w is u + 2¹⁶·v modulo 2³², and so is 0 for no other
/// element with coordinates under 2¹⁶.
pub type Digests = [u32; DIGESTED];

/// The integers that can be roots of the quintics of a region with one a1.
#[derive(Clone, Debug, Default)]
pub struct Roots {
    /// The likeliest first.
    pub list: Vec<Element>,
    /// At so many of them, g is 0 in the region only if its [digest](Digests) is.
    pub digested: usize,
    /// That is an affine form in the coordinates of a2 … a5. The constant comes last.
    forms: [Digests; 9],
}

impl Roots {
    /// A root is within √(4τ/5) of the mean, and τ₁ + τ₂ is at most `bound`.
    pub(super) fn new(field: QuadraticField, a1: Element, bound: f64) -> Self {
        let length = |&root: &Element| field.length_squared(root * 5 + a1);
        let all = (-8..=8).flat_map(|v| (-12..=12).map(move |u| Element::new(u, v)));
        let mut list: Vec<_> = all.filter(|root| length(root) as f64 <= 20.0 * bound).collect();
        list.sort_by_key(length);
        let is_near = |root: &Element| length(root) as f64 / 25.0 + bound / 5.0 <= 40.0;
        let (digested, mut forms) = (list.partition_point(is_near).min(DIGESTED), [[0; _]; 9]);
        for (i, &root) in list[..digested].iter().enumerate() {
            let (digest, mut power) = (|x: Element| (x.u + (x.v << 16)) as u32, Element::ONE);
            for k in (0..4).rev() {
                forms[2 * k][i] = digest(power);
                forms[2 * k + 1][i] = digest(field.mul(power, Element::new(0, 1)));
                power = field.mul(power, root);
            }
            forms[8][i] = digest(field.mul(power, root + a1));
        }
        Self { list, digested, forms }
    }

    /// Those of the anchor of a family.
    #[inline(always)]
    pub fn of_family(&self, family: &Family) -> Digests {
        (0..4).fold(self.forms[8], |sum, k| self.moved(&sum, k, family.anchor[k]))
    }

    /// Those of a quintic once this is added to its coefficient k, from 0 for a2.
    #[inline(always)]
    pub fn moved(&self, digests: &Digests, k: usize, [u, v]: [i32; 2]) -> Digests {
        let (by_u, by_v) = (&self.forms[2 * k], &self.forms[2 * k + 1]);
        let change =
            |i: usize| by_u[i].wrapping_mul(u as u32).wrapping_add(by_v[i].wrapping_mul(v as u32));
        from_fn(|i| digests[i].wrapping_add(change(i)))
    }
}
