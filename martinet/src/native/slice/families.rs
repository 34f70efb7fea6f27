//! The families of a slice: the pairs (a2, a3) that the bounds, the congruences and the
//! symmetries leave.
//!
//! Proofs: "The symmetries" and "Bounds in closed form" in docs/proofs.md.

use std::array::from_fn;
use std::cmp::Ordering;
use std::convert::Infallible;
use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::Slice;
use crate::native::bounds::{BUDGET, b_radius, c_radius, d_radius, e_radius};
use crate::native::centring::centred;
use crate::native::congruences::{Ranges, narrow, widen};
use crate::native::embedding::{EmbeddedLattice, Point};
use crate::native::limits::MAX_CONGRUENCES;
use crate::native::square_planes::kinds::square_planes;
use crate::native::stored::Key;
use crate::native::symmetry::{self, Symmetry};
use crate::{Element, Quintic};

/// The quintics of a slice with one a2 and one a3.
///
/// Their a4 and a5 are given as differences from those of the *anchor*. That is a quintic near the
/// middle of the family, whose a4 and a5 are multiples of their moduli. Its centred coefficients
/// are known exactly, and the differences are small enough for single precision.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Family {
    /// 25b, 125c, 625d and 3125e of the anchor.
    pub centred: [Element; 4],
    /// Its a2 … a5, as coordinates (u, v).
    pub anchor: [[i32; 2]; 4],
    /// Its scaled b, c, d and e.
    pub scaled: [[f32; 2]; 4],
    /// A part may hold only some a4 of a family. Their coordinate v, less the anchor's, is at least
    /// the first of these numbers and less than the second.
    pub a4_range: [i32; 2],
    /// The a4 of each square plane, less the anchor's. Where there is none, both coordinates are
    /// `i32::MIN`. A cover leaves them to [`Slice::square_plane_survivors`]. A band sets none apart.
    pub square_planes: [[i32; 2]; 2],
    /// For each prime, the start and the end of the family's classes among the slice's lifts.
    pub congruence_classes: [[u32; 2]; MAX_CONGRUENCES],
    /// Lower bounds on τ₁ and τ₂.
    pub least: [f32; 2],
    /// For each coordinate of d, the least and the greatest value, with the margin.
    pub d_ranges: [[f32; 2]; 2],
    /// For each coordinate of e, the greatest absolute value.
    pub e_radii: [f32; 2],
}

/// A value of a2 that has families.
pub(in crate::native) struct A2 {
    pub value: Element,
    pub b: Point,
    pub classes: Ranges,
    least: [f64; 2],
    /// The symmetries that keep b.
    pub symmetries: Vec<Symmetry>,
}

/// A value of a3 that a plan counts with an [`A2`].
pub(in crate::native) struct A3 {
    pub value: Element,
    pub c: Point,
    pub classes: Ranges,
}

/// The values of a3 that may make families with one a2. Many short ranges share that a2, and each would
/// otherwise walk all its cosets of a3.
pub(in crate::native) struct A3List {
    /// The coordinates v and u of each, in order, and the place of its classes.
    values: Vec<([i32; 2], u32)>,
    classes: Vec<Ranges>,
}

impl Slice {
    /// The quintic with the slice's a1, these next coefficients, and zeros after them.
    #[inline]
    pub(in crate::native) fn padded(&self, next: &[Element]) -> Quintic {
        let mut g = [Element::ZERO; 5];
        g[0] = self.a1;
        g[1..=next.len()].copy_from_slice(next);
        Quintic(g)
    }

    /// Coefficient k of the centred quintic, from 0 for b, with these coefficients after a1.
    #[inline(always)]
    pub(in crate::native) fn scaled(&self, k: usize, next: &[Element]) -> Point {
        self.bounds.of_centred[k].of(centred(self.field, &self.padded(next))[k])
    }

    /// The values of a2 from `first` to `last`, in order.
    pub(in crate::native) fn a2_values(
        &self,
        first: Element,
        last: Element,
    ) -> impl Iterator<Item = A2> {
        let radius = b_radius(BUDGET.into());
        let embedded = EmbeddedLattice::new(self.bounds.of_change[0]);
        (embedded.rows(self.scaled(0, &[]), [[-radius, radius]; 2]))
            .filter(move |(v, _)| (first.v..=last.v).contains(v))
            .flat_map(|(v, row)| row.map(move |u| Element::new(u, v)))
            .filter(move |a2| (first..=last).contains(a2))
            .filter_map(|a2| self.a2(a2))
    }

    pub(in crate::native) fn a2(&self, value: Element) -> Option<A2> {
        let classes = self.congruences.narrowed(&self.congruences.all, 0, value)?;
        let exact = centred(self.field, &self.padded(&[value]))[0];
        let b = self.bounds.of_centred[0].of(exact);
        let least = self.bounds.least_by_b(b);
        self.bounds.most(least)?;
        Some(A2 {
            value,
            b,
            classes,
            least,
            symmetries: symmetry::keeping(self.field, &self.symmetries, exact)?.collect(),
        })
    }

    /// Visits the values of a3 that the congruences allow with an a2 and whose c is within these radii,
    /// in no order.
    #[inline(always)]
    fn each_a3<E>(
        &self,
        a2: &A2,
        radii: [f64; 2],
        mut visit: impl FnMut(Element, &Ranges) -> Result<(), E>,
    ) -> Result<(), E> {
        let (lattice, rectangle) = (&self.congruences.lattices[1], radii.map(|it| [-it, it]));
        let (at_zero, by_a3) = (self.scaled(1, &[a2.value]), self.bounds.of_change[1]);
        for (origin, classes) in self.congruences.a3_cosets(&a2.classes) {
            let change = by_a3.of(origin);
            let c = [at_zero[0] + change[0], at_zero[1] + change[1]];
            for (y, row) in self.scaled_lattices[0].rows(c, rectangle) {
                for x in row {
                    visit(lattice.point(origin, x, y), &classes)?;
                }
            }
        }
        Ok(())
    }

    /// The same for those of a family that can lie between two keys.
    #[inline(always)]
    fn each_a3_between<E>(
        &self,
        a2: &A2,
        keys: &Range<Key>,
        mut visit: impl FnMut(Element, &Ranges) -> Result<(), E>,
    ) -> Result<(), E> {
        let most = self.bounds.most(a2.least).expect("an a2 of the region");
        let (radii, whole) = (self.bounds.c_radii(a2.b, most), [[i32::MIN; 2], [i32::MAX; 2]]);
        let end =
            |key: Key, or| if widen([key[1], key[0]]) == a2.value { [key[2], key[3]] } else { or };
        let [first, last] = [end(keys.start, whole[0]), end(keys.end, whole[1])];
        if [first, last] == whole || self.congruences.len() == 0 {
            return self.each_a3(a2, radii, visit);
        } else if last == whole[0] {
            return Ok(());
        }
        let list = self.a3_lists.get(a2.value, || {
            let (mut values, mut classes) = (Vec::new(), Vec::new());
            let Ok(()) = self.each_a3(a2, radii, |a3, own| {
                classes.extend((classes.last() != Some(own)).then(|| own.clone()));
                let [u, v] = narrow(a3);
                values.push(([v, u], classes.len() as u32 - 1));
                Ok::<_, Infallible>(())
            });
            values.sort_unstable();
            A3List { values, classes }.into()
        });
        let values = &list.values[..list.values.partition_point(|it| it.0 <= last)];
        let mut values = values[values.partition_point(|it| it.0 < first)..].to_vec();
        // Back ends are quicker on families that follow one with the same classes.
        values.sort_unstable_by_key(|it| it.1);
        (values.into_iter())
            .try_for_each(|([v, u], k)| visit(widen([u, v]), &list.classes[k as usize]))
    }

    /// The values of a3 that a plan counts with an a2, in no order.
    pub(in crate::native) fn a3_values(&self, a2: &A2) -> Vec<A3> {
        let (most, mut values) =
            (self.bounds.most(a2.least).expect("an a2 of the region"), Vec::new());
        let Ok(()) = self.each_a3(a2, most.map(c_radius), |a3, classes| {
            let is_within =
                |c: &Point| self.bounds.most(self.bounds.least_by_c(a2.least, *c)).is_some();
            let c = self.c_if_greatest(a2, a3).filter(is_within);
            values.extend(c.map(|c| A3 { value: a3, c, classes: classes.clone() }));
            Ok::<_, Infallible>(())
        });
        values
    }

    /// The scaled c, unless a symmetry gives the family a greater one.
    #[inline(always)]
    fn c_if_greatest(&self, a2: &A2, a3: Element) -> Option<Point> {
        let exact = centred(self.field, &self.padded(&[a2.value, a3]))[1];
        (a2.symmetries.iter())
            .all(|symmetry| symmetry.image(self.field, 3, exact) <= exact)
            .then(|| self.bounds.of_centred[1].of(exact))
    }

    /// Lower bounds on τ₁ and τ₂, if a2 and a3 make a family.
    #[inline(always)]
    pub(super) fn least(&self, a2: &A2, a3: Element) -> Option<[f64; 2]> {
        let least = self.bounds.least_by_both(a2.b, self.c_if_greatest(a2, a3)?);
        self.bounds.most(least).and(Some(least))
    }

    /// Visits the families that have quintics between two keys, until `visit` fails.
    pub(in crate::native) fn each_family<E>(
        &self,
        keys: Range<Key>,
        mut visit: impl FnMut(&Family) -> Result<(), E>,
    ) -> Result<(), E> {
        let [first, last] = [keys.start, keys.end].map(|key| widen([key[1], key[0]]));
        for a2 in self.a2_values(first, last) {
            let a4_end = |key: &Key, a3: Element| {
                let prefix = (a2.value.v as i32, a2.value.u as i32, a3.v as i32, a3.u as i32);
                match (key[0], key[1], key[2], key[3]).cmp(&prefix) {
                    Ordering::Less => -1 << 30,
                    Ordering::Equal => key[4].clamp(-1 << 30, 1 << 30),
                    Ordering::Greater => 1 << 30,
                }
            };
            self.each_a3_between(&a2, &keys, |a3, classes| {
                let a4_range = [a4_end(&keys.start, a3), a4_end(&keys.end, a3)];
                if a4_range[0] < a4_range[1]
                    && let Some(family) = self.family(&a2, a3, classes, a4_range)
                {
                    visit(&family)?;
                }
                Ok(())
            })?;
        }
        Ok(())
    }

    /// The family, with its a4 limited to these values of v. `None` if that leaves nothing.
    #[inline(always)]
    pub(in crate::native) fn family(
        &self,
        a2: &A2,
        a3: Element,
        classes: &Ranges,
        a4_range: [i32; 2],
    ) -> Option<Family> {
        let least = self.least(a2, a3)?;
        let most = self.bounds.most(least)?;
        let mut anchor = [a2.value, a3, Element::ZERO, Element::ZERO];
        for k in [2, 3] {
            let [x, y] = self.scaled_lattices[k - 1].nearest(self.scaled(k, &anchor));
            anchor[k] = self.congruences.lattices[k].point(Element::ZERO, -x, -y);
        }
        let centred = centred(self.field, &self.padded(&anchor));
        let scaled: [Point; 4] = from_fn(|k| self.bounds.of_centred[k].of(centred[k]));
        let a4_range = a4_range.map(|v| v - anchor[2].v as i32);
        let mut d_ranges = most.map(d_radius).map(|radius| [-radius, radius]);
        if !self.bounds.is_real {
            let height = |v: i32| scaled[2][1] + f64::from(v) * self.bounds.of_change[2].0[1][1];
            let [low, high] = d_ranges[1];
            d_ranges[1] = [low.max(height(a4_range[0])), high.min(height(a4_range[1] - 1))];
        }
        let mut square_a4 = [[i32::MIN; 2]; 2];
        for (a4, plane) in
            square_a4.iter_mut().zip(square_planes(self.field, centred[0], centred[1]))
        {
            if let Some(Element { u, v }) = plane.map(|(_, d)| d - centred[2])
                && self.band.is_none()
                && u % 625 == 0
                && v % 625 == 0
            {
                *a4 = narrow(Element::new(u / 625, v / 625));
            }
        }
        let margin = self.geometry.d_margin;
        let d_ranges = d_ranges.map(|[low, high]| [low as f32 - margin, high as f32 + margin]);
        (d_ranges[1][0] < d_ranges[1][1]).then(|| Family {
            centred,
            anchor: from_fn(|k| narrow(anchor[k])),
            scaled: scaled.map(|point| point.map(|x| x as f32)),
            a4_range,
            square_planes: square_a4,
            congruence_classes: from_fn(|i| [classes[i].start, classes[i].end]),
            least: least.map(|tau| tau as f32),
            d_ranges,
            e_radii: most.map(|tau| e_radius(tau) as f32),
        })
    }

    /// The quintic of a family whose a4 and a5 exceed the anchor's by these.
    #[inline]
    pub fn quintic(&self, family: &Family, a4: [i32; 2], a5: [i32; 2]) -> Quintic {
        let [a2, a3, a4_anchor, a5_anchor] = family.anchor.map(widen);
        Quintic([self.a1, a2, a3, a4_anchor + widen(a4), a5_anchor + widen(a5)])
    }

    /// The values of a4, less the anchor's, that are congruent to `lift`, lie in the family's
    /// range, and have a d in the rectangle or at most a rounding error outside. Square planes are
    /// left out.
    #[inline(always)]
    pub fn a4_values(
        &self,
        family: &Family,
        lift: [i32; 2],
        rectangle: [[f32; 2]; 2],
    ) -> impl Iterator<Item = [i32; 2]> + use<> {
        let origin = self.bounds.of_centred[2].of(family.centred[2] + widen(lift) * 625);
        let ([e1, e2], [first, end], square_planes) =
            (self.geometry.a4_basis, family.a4_range, family.square_planes);
        let mut rows =
            self.scaled_lattices[1].rows(origin, rectangle.map(|ends| ends.map(f64::from)));
        let (mut y, mut row) = (0, 0..0);
        std::iter::from_fn(
            #[inline(always)]
            move || loop {
                let Some(x) = row.next() else {
                    (y, row) = rows.next()?;
                    continue;
                };
                let a4 = [0, 1].map(|i| lift[i] + x as i32 * e1[i] + y as i32 * e2[i]);
                if (first..end).contains(&a4[1]) && a4 != square_planes[0] && a4 != square_planes[1]
                {
                    return Some(a4);
                }
            },
        )
    }
}
