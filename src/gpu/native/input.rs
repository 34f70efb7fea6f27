//! What the host sends the card for one pass: families, with their slices and their classes.

use std::sync::Arc;

use bytemuck::Zeroable;
use getdecics_cpu::native::Ellipsoid;
use martinet::native::bands::IndexTest;
use martinet::native::{Family, Slice, widen};
use rustc_hash::FxHashMap;

use super::bands::{band_prices, band_record, norm_words, norms_for_card, quartic_words};
use super::capacity::Capacity;
use super::records::{
    A4Class, A5Class, Disc, MAX_CONGRUENCES, NativeEllipsoid, NativeFamily, NativeSlice, WIDE_NORM,
};
use super::slices::{add_sieve, slice_record};

/// The words of a family of a band.
const QUARTIC_WORDS: usize = 30;

/// A pass of bands takes only this part of the families that have room. They are large enough to fill a
/// card, and every host thread holds an input.
const BAND_SHARE: usize = 8;

#[derive(Clone, Default)]
pub struct PassInput {
    pub slices: Vec<NativeSlice>,
    pub families: Vec<NativeFamily>,
    pub a4_classes: Vec<A4Class>,
    pub a5_classes: Vec<A5Class>,
    /// The norms of the bands, and the quartics of their families.
    pub words: Vec<u64>,
    /// Whether any slice has wide masks.
    pub has_wide: bool,
    /// The test of the last band, and where its norms begin.
    band: Option<(Arc<IndexTest>, usize)>,
    /// The ranges of the last slice's lifts that have been added, by their starts.
    added: FxHashMap<u32, Added>,
    /// The ranges of the last family, and what they gave. The next mostly has the same.
    last: Option<([[u32; 2]; MAX_CONGRUENCES], FamilyClasses)>,
}

/// The classes of a family at all its primes, as in its record.
#[derive(Clone, Copy)]
struct FamilyClasses {
    a4_classes: [[u32; 2]; MAX_CONGRUENCES],
    a4_class_count: u32,
    /// Zero if they fit no δ.
    planes: f32,
}

/// The classes of a family at one prime.
#[derive(Clone)]
struct Added {
    /// The first of its classes of a4, and their number.
    a4_classes: [u32; 2],
    /// A bit for each δ that any fits.
    deltas: u32,
    /// For each δ, the mean number that fit it in a class of a4.
    fitting: [f32; 32],
}

impl PassInput {
    /// Adds a family of the span with this number, unless there is no room.
    pub fn add(&mut self, span: usize, slice: &Slice, family: &Family, capacity: Capacity) -> bool {
        let ranges = &family.congruence_classes[..slice.geometry.primes as usize];
        let class_count: u32 = ranges.iter().map(|[start, end]| end - start).sum();
        let is_new = self.slices.last().is_none_or(|last| last.span as usize != span);
        // A band takes under half of the words, and the families the rest.
        let words = if is_new { capacity.words / 2 } else { capacity.words };
        if self.words.len() + QUARTIC_WORDS > words
            || self.families.len() == self.most_families(capacity)
            || self.a5_classes.len() + class_count as usize > capacity.classes
            || is_new && self.slices.len() == capacity.slices
        {
            return false;
        }
        let Some(mut record) = family_record(slice, family) else {
            return true;
        };
        if is_new {
            self.add_slice(span, slice, ranges, capacity);
        }
        if slice.band.is_some() {
            record.quartics = self.words.len() as u64;
            self.words.extend(quartic_words(slice, family));
        } else {
            let own = match self.last {
                Some((ranges, own)) if ranges == family.congruence_classes => own,
                _ => self.family_classes(slice, ranges),
            };
            self.last = Some((family.congruence_classes, own));
            if own.planes == 0.0 {
                return true;
            }
            (record.a4_classes, record.a4_class_count, record.planes) =
                (own.a4_classes, own.a4_class_count, own.planes);
        }
        record.slice = self.slices.len() as u32 - 1;
        self.families.push(record);
        true
    }

    fn most_families(&self, capacity: Capacity) -> usize {
        capacity.families.div_ceil(if self.words.is_empty() { 1 } else { BAND_SHARE })
    }

    fn family_classes(&mut self, slice: &Slice, ranges: &[[u32; 2]]) -> FamilyClasses {
        let &NativeSlice { mut deltas, spokes, rim, .. } = &self.slices[self.slices.len() - 1];
        let (mut a4_classes, mut a4_class_count) = ([[0; 2]; MAX_CONGRUENCES], 1);
        let fitting = &mut [spokes * rim; 32][..slice.square_classes];
        let labelled = ranges.iter().zip(&slice.wheel).filter(|(_, ideal)| ideal.is_none());
        for (own, (&range, _)) in a4_classes.iter_mut().zip(labelled) {
            let added = self.added.entry(range[0]).or_insert_with(|| {
                add_classes(slice, range, &mut self.a4_classes, &mut self.a5_classes)
            });
            *own = added.a4_classes;
            a4_class_count *= own[1];
            deltas &= added.deltas;
            fitting.iter_mut().zip(&added.fitting).for_each(|(product, own)| *product *= own);
        }
        let planes =
            if deltas == 0 { 0.0 } else { fitting.iter().sum::<f32>().max(f32::MIN_POSITIVE) };
        FamilyClasses { a4_classes, a4_class_count, planes }
    }

    /// `ranges` are those of any family, as all have the same at the ideals of the wheel.
    fn add_slice(&mut self, span: usize, slice: &Slice, ranges: &[[u32; 2]], capacity: Capacity) {
        let mut record = slice_record(span, slice);
        if let Some(band) = &slice.band {
            let norms = norms_for_card(band, capacity).expect("a band that is for the card");
            let known = self.band.take().filter(|(test, _)| Arc::ptr_eq(test, &band.test));
            let (_, place) = self.band.insert(known.unwrap_or_else(|| {
                let place = self.words.len();
                self.words.extend(norm_words(norms));
                (band.test.clone(), place)
            }));
            record.band = band_record(band, &slice.geometry, norms, *place);
            record.prices = band_prices(norms);
        } else {
            add_sieve(&mut record, slice);
            self.has_wide |= record.masked.iter().any(|it| it.prime.p.value >= WIDE_NORM);
        }
        let wheel = slice.wheel.iter().zip(ranges).filter_map(|(it, range)| it.zip(Some(*range)));
        for (place, (ideal, range)) in record.wheel_classes.iter_mut().zip(wheel) {
            *place = self.a5_classes.len() as u32;
            add_classes(slice, range, &mut self.a4_classes, &mut self.a5_classes);
            let residues =
                self.a5_classes[*place as usize..].iter().map(|it| ideal.residue(widen(it.a5)));
            assert!(residues.eq(0..ideal.p), "a wheel lists each residue of a5 in order");
            let mut lifts = slice.lifts()[range[0] as usize..range[1] as usize].iter();
            assert!(lifts.all(|it| slice.is_near_zero(it)), "a lift is within half a step of zero");
        }
        self.slices.push(record);
        self.added.clear();
        self.last = None;
    }

    /// The next family then begins a slice.
    pub fn clear(&mut self) {
        self.slices.clear();
        self.families.clear();
        self.a4_classes.clear();
        self.a5_classes.clear();
        self.words.clear();
        (self.band, self.has_wide) = (None, false);
    }

    /// Moves the second half of the families to an input of their own.
    pub fn split_off_half(&mut self) -> Self {
        let families = self.families.split_off(self.families.len() / 2);
        Self { families, ..self.clone() }
    }

    /// The share of the fullest buffer that it takes.
    pub fn fullness(&self, capacity: Capacity) -> f64 {
        let share = |count: usize, most: usize| count as f64 / most as f64;
        share(self.families.len(), self.most_families(capacity))
            .max(share(self.slices.len(), capacity.slices))
            .max(share(self.a5_classes.len(), capacity.classes))
            .max(share(self.words.len(), capacity.words))
    }
}

/// With no classes and no slice. `None` if the family's ellipsoid leaves nothing of it.
fn family_record(slice: &Slice, family: &Family) -> Option<NativeFamily> {
    let Family { anchor, scaled, a4_range, square_planes, least, mut d_ranges, e_radii, .. } =
        *family;
    let (mut ellipsoid, margin) = (NativeEllipsoid::zeroed(), slice.geometry.d_margin);
    if slice.geometry.is_real == 0 {
        let Ellipsoid { d_discs, e_centre, rectangle } = Ellipsoid::of(family, margin);
        if rectangle.iter().any(|[low, high]| low > high) {
            return None;
        }
        let d_discs =
            d_discs.map(|it| Disc { centre: it.centre, weight: it.weight, rest: it.rest });
        ellipsoid = NativeEllipsoid { d_discs, e_centre };
        d_ranges = rectangle.map(|[low, high]| [low - margin, high + margin]);
    }
    Some(NativeFamily {
        centred: family.centred.map(|x| [x.u, x.v]),
        anchor,
        scaled,
        a4_range,
        square_planes,
        least,
        d_ranges,
        e_radii,
        ellipsoid,
        a4_class_count: 1,
        planes: 1.0,
        ..Zeroable::zeroed()
    })
}

/// Adds a range of a slice's lifts to the two lists.
fn add_classes(
    slice: &Slice,
    [start, end]: [u32; 2],
    a4_classes: &mut Vec<A4Class>,
    a5_classes: &mut Vec<A5Class>,
) -> Added {
    let mut added =
        Added { a4_classes: [a4_classes.len() as u32, 0], deltas: 0, fitting: [0.0; 32] };
    let mut fits = slice.fits[start as usize..].iter();
    for lifts in slice.lifts()[start as usize..end as usize].chunk_by(|x, y| x.a4 == y.a4) {
        let (first, count) = (a5_classes.len() as u32, lifts.len() as u32);
        let mut class = A4Class { a4: lifts[0].a4, first, count, deltas: 0 };
        for (lift, &deltas) in lifts.iter().zip(&mut fits) {
            a5_classes.push(A5Class { a5: lift.a5, deltas });
            class.deltas |= deltas;
            for (j, count) in added.fitting[..slice.square_classes].iter_mut().enumerate() {
                *count += (deltas >> j & 1) as f32;
            }
        }
        a4_classes.push(class);
        added.a4_classes[1] += 1;
        added.deltas |= class.deltas;
    }
    added.fitting.iter_mut().for_each(|count| *count /= added.a4_classes[1] as f32);
    added
}
