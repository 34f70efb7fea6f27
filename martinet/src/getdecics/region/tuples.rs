//! Cuts one pair (a5, a2) at values of a3, where the pair alone is far more than a batch.

use super::Region;
use super::coefficients::Progression;
use super::family::Family;
use crate::Element;

/// The test of one a3, in polynomials' worth of time.
const A3_COST: f64 = 20.0;

impl Region {
    /// The tuples of a family from `first` on until `spent` reaches `cost`, each as a family of its
    /// own, and the a3 that they end before unless they are the last. At least one a3 is tested.
    pub(super) fn take_tuples(
        &self,
        family: Family,
        first: Option<Element>,
        spent: &mut f64,
        cost: f64,
    ) -> (Vec<Family>, Option<Element>) {
        let (vector, [low, high]) = (family.vector as usize, self.a3_extent(&family));
        let first = first.unwrap_or(low).clamp(low, high + Element::ONE);
        let (coset, each) = (self.coset(vector, 3), self.tuple_cost(vector));
        // Every a3 that is left, and some more of their class, in search order.
        let rows = coset.rows(first.v, high.v).filter_map(|start| {
            let least = if start.v == first.v { first.u } else { low.u };
            coset.between(start, least.clamp(low.u, high.u + 1), high.u)
        });
        let (mut candidates, mut tuples) = (rows.flat_map(Progression::elements), Vec::new());
        for a3 in &mut candidates {
            *spent += A3_COST;
            if family.thresholds.admits_a3(self.unit().field, [family.a1, family.a2, a3]) {
                *spent += each;
                tuples.push(Family { a3_corner: a3, a3_box: [1, 1], ..family });
            }
            if *spent >= cost {
                break;
            }
        }
        (tuples, candidates.next())
    }

    /// Roughly the share of a family that lies before this a3. It never falls as a3 rises.
    pub(super) fn share_before(&self, family: &Family, a3: Element) -> f64 {
        let [low, high] = self.a3_extent(family);
        let a3 = a3.clamp(low, high);
        let in_row = (a3.u.clamp(low.u, high.u) - low.u) as f64 / (high.u - low.u + 1) as f64;
        ((a3.v - low.v) as f64 + in_row) / (high.v - low.v + 1) as f64
    }

    /// The least and the greatest coordinates in a family's box of a3.
    fn a3_extent(&self, family: &Family) -> [Element; 2] {
        let [x, y] = family.a3_box.map(|points| i64::from(points) - 1);
        let corners = [(0, 0), (x, 0), (0, y), (x, y)];
        let corners = corners.map(|(x, y)| self.lattice().point(family.a3_corner, x, y));
        [i64::min, i64::max].map(|extreme| {
            let both = |a: Element, b: Element| Element::new(extreme(a.u, b.u), extreme(a.v, b.v));
            corners.into_iter().fold(corners[0], both)
        })
    }
}

#[cfg(test)]
mod tests {
    use crate::Element;
    use crate::getdecics::{Batch, Position, Region, Unit};

    fn tuples_of(batch: &Batch) -> Vec<[Element; 3]> {
        let (region, mut values, mut tuples) = (batch.region(), Vec::new(), Vec::new());
        for family in batch.families() {
            family.list_a3(region.unit().field, region.lattice(), &mut values);
            values.sort_unstable();
            tuples.extend(values.iter().map(|&a3| [family.a5, family.a2, a3]));
        }
        tuples
    }

    /// Real and imaginary fields, with moduli whose Hermite basis is and is not reduced.
    #[test]
    fn cut_pairs_hold_each_tuple_once_and_in_order_from_any_place() {
        for (field, modulus) in [
            ("x^2 + 1", "10, 0; 0, 10"),
            ("x^2 + 1", "125, 57; 0, 1"),
            ("x^2 - x + 1", "49, 18; 0, 1"),
            ("x^2 - x - 1", "121, 36; 0, 1"),
            ("x^2 - 2", "16, 0; 0, 8"),
        ] {
            let text = format!(
                "{field}\n[2, 3, 5]\n[Mat([[{modulus}], 1]), 10000000000000000, \
                 [[1, 0]~, [0, 1]~, [3, 0]~, [0, 0]~, [1, 0]~]]\n1\n0\n0\n1\n1\n0\n0\n-1\n0\n"
            );
            let region = Region::new(Unit::parse(&text).unwrap().0).unwrap();
            let whole = region.batches(Position::START).next(f64::INFINITY).unwrap();
            let mut batches = region.finer_batches(Position::START, None);
            let all: Vec<_> = std::iter::from_fn(|| batches.next(3e4)).collect();
            let cuts = all.iter().filter(|batch| batch.end_a3().is_some()).count();
            assert!(cuts > 50, "{field}: {cuts}");
            let tuples: Vec<_> = all.iter().flat_map(tuples_of).collect();
            assert!(tuples == tuples_of(&whole), "{field}");

            let fraction = |batch: &Batch| region.fraction_within(batch.end(), batch.end_a3());
            assert!(all.iter().map(fraction).is_sorted() && fraction(&all[cuts / 2]) > 0.0);
            for index in [1, cuts / 2, cuts - 1, all.len() - 1] {
                let mut rest = region.finer_batches(all[index].start(), all[index].start_a3());
                let rest = std::iter::from_fn(|| rest.next(f64::INFINITY));
                let expected = all[index..].iter().flat_map(tuples_of);
                assert!(rest.flat_map(|batch| tuples_of(&batch)).eq(expected));
            }
        }
    }
}
