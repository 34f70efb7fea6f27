//! What the families with one a1 and one a5 share: Pohst's bounds, and all that follows from them.

use bytemuck::Zeroable;

use super::Region;
use super::bound::{Bound, Norms};
use super::family::Family;
use super::position::Position;
use super::thresholds::Thresholds;
use crate::Element;
use crate::lattice::quadratic_form;

/// The part of a family that depends on a1 and a5 alone.
pub(super) struct FamilyTemplate {
    /// A family with nothing yet that depends on the vector or on a2.
    template: Family,
    /// How far X and Y of a3 can be from the point at which p3 vanishes, and from zero.
    p3_reach: [f64; 2],
    a3_reach: [f64; 2],
}

/// What the families of one vector share.
#[derive(Clone, Copy)]
pub(super) struct Origins {
    pub vector: usize,
    /// The a3 and a4 of the vector that are nearest to zero, and X and Y of each.
    points: [Element; 2],
    offsets: [[f64; 2]; 2],
}

impl Origins {
    pub(super) fn new(region: &Region, vector: usize) -> Self {
        let (lattice, [_, _, a3, a4, _]) = (region.lattice(), region.unit().vectors[vector]);
        let points = [lattice.nearest_to_zero(a3), lattice.nearest_to_zero(a4)];
        Self { vector, points, offsets: points.map(|z| lattice.coordinates(z)) }
    }
}

impl FamilyTemplate {
    #[inline]
    fn new(region: &Region, [a1, a5]: [Element; 2], thresholds: &Thresholds) -> Self {
        let (field, lattice) = (region.unit().field, region.lattice());
        let size_reach = |sizes: [i64; 2]| {
            let real = |size: i64| size as f64 / Thresholds::UNIT as f64;
            lattice.reach_of_sizes(field, [real(sizes[0]), real(sizes[1])])
        };
        let single = |[x, y]: [f64; 2]| [x as f32, y as f32];
        // s₋₂·b10² = Tr (a4·ā5)² − 2·b10·Tr (a3·ā5).
        let products = lattice.basis.map(|e| field.mul(e, field.conjugate(a5)));
        let trace_of_product = |x: Element, y: Element| {
            let traces = i128::from(field.trace(x)) * i128::from(field.trace(y));
            let across = i128::from(field.discriminant()) * i128::from(x.v) * i128::from(y.v);
            to_single(traces + across) / 2.0
        };
        Self {
            template: Family {
                a1,
                a5,
                thresholds: *thresholds,
                p4_reach: single(lattice.reach_of_length(thresholds.p4_length as f64 / 16.0)),
                size_reach: single(size_reach(thresholds.a4_size)),
                inverse_square_form: quadratic_form(products, trace_of_product),
                inverse_square_bound: to_single(thresholds.inverse_square_bound() as i128),
                ..Family::zeroed()
            },
            p3_reach: lattice.reach_of_length(thresholds.p3_length as f64 / 9.0),
            a3_reach: size_reach(thresholds.a3_size),
        }
    }

    /// The family with this vector and a2, unless its box of a3 is empty.
    #[inline]
    pub(super) fn family(&self, region: &Region, origins: &Origins, a2: Element) -> Option<Family> {
        let (field, lattice, a1) = (region.unit().field, region.lattice(), self.template.a1);
        // p3 = 3·a1·a2 − a1³ − 3·a3.
        let centre = lattice.coordinates(field.mul(a1, a2 * 3 - field.mul(a1, a1)));
        let side = |i: usize| {
            let low = (centre[i] / 3.0 - self.p3_reach[i]).max(-self.a3_reach[i]);
            let high = (centre[i] / 3.0 + self.p3_reach[i]).min(self.a3_reach[i]);
            let offset = origins.offsets[0][i];
            (-floor(offset - low), floor(high - offset))
        };
        let ((left, right), (bottom, top)) = (side(0), side(1));
        (left <= right && bottom <= top).then(|| Family {
            a2,
            vector: origins.vector as u64,
            a3_corner: lattice.point(origins.points[0], left, bottom),
            a3_box: [(right - left) as u32 + 1, (top - bottom) as u32 + 1],
            a4_origin: origins.points[1],
            origin: origins.offsets[1].map(|x| x as f32),
            ..self.template
        })
    }
}

impl Region {
    /// The family of one of the region's pairs, unless it is proved empty.
    pub(super) fn family(&self, Position { vector, a5, a2 }: Position) -> Option<Family> {
        let (bound, origins) = (self.bound(vector as usize), Origins::new(self, vector as usize));
        let thresholds = Thresholds::new(bound, a5)?;
        FamilyTemplate::new(self, [bound.a1, a5], &thresholds).family(self, &origins, a2)
    }
}

/// `x as f32`, which is a call into a library unless x is known to fit 64 bits.
#[inline]
fn to_single(x: i128) -> f32 {
    #[cold]
    #[inline(never)]
    fn wide(x: i128) -> f32 {
        x as f32
    }
    i64::try_from(x).map_or_else(|_| wide(x), |x| x as f32)
}

/// ⌊x⌋ for |x| < 2⁵³. Plain x86-64 has no instruction for `f64::floor`.
#[inline]
fn floor(x: f64) -> i64 {
    x as i64 - i64::from(x as i64 as f64 > x)
}

/// Templates are asked for one by one, and computed several at a time in vector instructions. The
/// latest are kept, since in sparse units the same a5 recur from vector to vector.
#[derive(Default)]
pub(super) struct TemplateCache {
    /// By a hash of a1 and a5, an index into `keys` that may be stale.
    slots: Vec<u16>,
    /// a1 and a5 of each template that was asked for.
    keys: Vec<[Element; 2]>,
    /// Those not yet computed, which are the last.
    wanted: Vec<Norms>,
    templates: Vec<FamilyTemplate>,
}

impl TemplateCache {
    const KEPT: usize = 1024;
    const HASH_BITS: u32 = 13;
    const SIDE_BY_SIDE: usize = 8;

    /// Begins a round of at most 2¹⁵ requests. Indices from earlier rounds lose their meaning.
    pub(super) fn begin(&mut self) {
        self.slots.resize(1 << Self::HASH_BITS, 0);
        if self.keys.len() > Self::KEPT {
            self.keys.clear();
            self.templates.clear();
        }
    }

    /// The index that the template will have, or `None` if a5 is not in the region.
    #[inline]
    pub(super) fn request(&mut self, bound: &Bound, a5: Element) -> Option<usize> {
        let key = [bound.a1, a5];
        let mix = |hash: u64, x: i64| (hash ^ x as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let hash = [key[0].u, key[0].v, a5.u, a5.v].into_iter().fold(0, mix);
        let slot = &mut self.slots[(hash >> (64 - Self::HASH_BITS)) as usize];
        if self.keys.get(usize::from(*slot)) != Some(&key) {
            self.wanted.push(bound.norms(a5)?);
            *slot = self.keys.len() as u16;
            self.keys.push(key);
        }
        Some(usize::from(*slot))
    }

    /// Computes all that were asked for.
    pub(super) fn compute(&mut self, region: &Region) {
        for norms in self.wanted.chunks(Self::SIDE_BY_SIDE) {
            let filled: [Norms; Self::SIDE_BY_SIDE] =
                std::array::from_fn(|i| norms[i.min(norms.len() - 1)]);
            let all = Thresholds::side_by_side(&filled, region.unit().field);
            let keys = self.keys[self.templates.len()..].iter().zip(&all);
            self.templates.extend(keys.map(|(&key, own)| FamilyTemplate::new(region, key, own)));
        }
        self.wanted.clear();
    }

    #[inline]
    pub(super) fn get(&self, index: usize) -> &FamilyTemplate {
        &self.templates[index]
    }
}
