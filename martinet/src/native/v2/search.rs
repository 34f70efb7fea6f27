//! The search over one base field: its slices in order, and which quintics are its witnesses.

use std::sync::{Arc, OnceLock};

use rug::Integer;

use super::cost::Rough;
use super::division::Division;
use super::position::Position;
use super::prepare::Preparer;
use super::ruler::{ENDS, Ruler};
use super::targets::Targets;
use super::unit::Unit;
use crate::native::bands::{BandDivision, Bands};
use crate::native::limits::{OutOfReach, check_field};
use crate::native::plan::targets::largest_norm;
use crate::native::stored::{Key, key};
use crate::native::symmetry::{Symmetry, traces};
use crate::native::tuning::Tuning;
use crate::{Decic, Element, FieldTests, QuadraticField, Quintic, Recent};

/// The search over one base field. Any number of threads may share it, and it remembers the
/// congruences that it has listed, so one should serve all the units of its field.
pub struct Search {
    /// What all its units share.
    pub(super) blank: Unit,
    pub(super) division: Box<dyn Division>,
    /// The values of a1 in rising order, each with the symmetries that fix it. Slice number i has
    /// the target i div their number, and the a1 i mod their number.
    traces: Vec<(Element, Vec<Symmetry>)>,
    pub(super) tests: Arc<OnceLock<FieldTests>>,
    /// The prepared slices, by slice, number of ideals and share. One is `None` if it has no witness.
    recent: Recent<(usize, usize, u8), Option<Arc<Ruler>>, 3>,
}

impl Search {
    /// The search for the decic fields that contain `field` and are unramified outside `primes`.
    /// With `max_disc`, only those are wanted whose discriminant is at most that in absolute value.
    ///
    /// The primes must be distinct and in rising order, and include those that ramify in `field`.
    pub fn new(
        field: QuadraticField,
        primes: &[u32],
        max_disc: Option<&Integer>,
        tuning: Tuning,
    ) -> Result<Self, OutOfReach> {
        Self::of_unit(&Unit::of_search(field, primes, Self::largest_norm(field, max_disc)), tuning)
    }

    /// The same for only those in which all the primes ramify.
    pub fn ramified_at(
        field: QuadraticField,
        primes: &[u32],
        max_disc: Option<&Integer>,
        tuning: Tuning,
    ) -> Result<Self, OutOfReach> {
        let blank = Unit::of_search(field, primes, Self::largest_norm(field, max_disc));
        Self::of_unit(&Unit { all_ramify: true, ..blank }, tuning)
    }

    /// The search by discriminant for those that contain `field` and have a D up to `largest_norm`.
    /// They must be unramified over `field` outside `primes`, if there are any.
    pub fn by_discriminant(
        field: QuadraticField,
        primes: &[u32],
        largest_norm: u128,
        bands: Bands,
    ) -> Result<Self, OutOfReach> {
        let blank = Unit::of_search(field, primes, Some(largest_norm));
        Self::of_unit(&Unit { bands: Some(bands), ..blank }, Tuning::PLAIN)
    }

    /// The [`Unit::largest_norm`] of the search for the fields up to this discriminant.
    pub fn largest_norm(field: QuadraticField, max_disc: Option<&Integer>) -> Option<u128> {
        largest_norm(&field.discriminant().into(), max_disc).and_then(|norm| norm.to_u128())
    }

    /// The search that a unit belongs to.
    pub fn of_unit(unit: &Unit, tuning: Tuning) -> Result<Self, OutOfReach> {
        let Unit { field, ref primes, largest_norm, all_ramify, .. } = *unit;
        let (division, tests): (Box<dyn Division>, _) = match &unit.bands {
            Some(bands) => {
                check_field(field, &[])?;
                let division = BandDivision::new(field, primes, bands, largest_norm)?;
                (Box::new(division), FieldTests::of_field(field).into())
            }
            None => {
                let mut targets = Targets::new(field, primes, largest_norm, tuning.labels)?;
                let ramifies = |p: u32, norm: u128| {
                    field.discriminant() % i64::from(p) == 0 || norm.is_multiple_of(p.into())
                };
                targets
                    .list
                    .retain(|it| !all_ramify || primes.iter().all(|&p| ramifies(p, it.norm)));
                (Box::new(Preparer::new(field, primes, targets, tuning)), OnceLock::new())
            }
        };
        let mut traces = traces(field);
        traces.sort_unstable();
        Ok(Self {
            blank: unit.blank(),
            division,
            traces: traces.into_iter().map(|a1| (a1, Symmetry::fixing(field, a1))).collect(),
            tests: tests.into(),
            recent: Recent::new(),
        })
    }

    /// Whether a unit belongs to this search.
    pub fn has_unit(&self, unit: &Unit) -> bool {
        unit.blank() == self.blank
    }

    /// The number of slices whose target is not void.
    pub(super) fn slice_count(&self) -> usize {
        self.division.count() * self.traces.len()
    }

    fn slice(&self, slice: usize) -> (usize, &(Element, Vec<Symmetry>)) {
        (slice / self.traces.len(), &self.traces[slice % self.traces.len()])
    }

    pub(super) fn rough(&self, slice: usize, share: u8) -> Rough {
        let (target, (a1, symmetries)) = self.slice(slice);
        self.division.rough((target, share), *a1, symmetries)
    }

    pub(super) fn survey_seconds(&self, slice: usize, share: u8) -> f64 {
        let (target, (a1, symmetries)) = self.slice(slice);
        self.division.survey_seconds((target, share), *a1, symmetries)
    }

    /// The position of a key of a slice. The end of a slice is the start of the next.
    pub(super) fn position(&self, slice: usize, key: Key) -> Position {
        if key == ENDS[1] {
            return self.position(slice + 1, ENDS[0]);
        } else if slice >= self.slice_count() {
            return Position::end();
        }
        let (target, (a1, _)) = self.slice(slice);
        let numbers = self.division.position(target).into_iter().chain([a1.v as i32, a1.u as i32]);
        Position(numbers.chain(key.into_iter().take_while(|&x| x > i32::MIN)).collect())
    }

    /// The first slice that does not lie wholly before a position, and the key of the position in it.
    pub(super) fn locate(&self, Position(numbers): &Position) -> (usize, Key) {
        let (mut low, mut high) = (0, self.slice_count());
        while low < high {
            let middle = (low + high) / 2;
            let start = self.position(middle, ENDS[0]).0;
            if start[..] < numbers[..start.len().min(numbers.len())] {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        let start = self.position(low, ENDS[0]).0;
        let rest = numbers.strip_prefix(&start[..]).filter(|_| low < self.slice_count());
        (low, std::array::from_fn(|i| *rest.and_then(|rest| rest.get(i)).unwrap_or(&i32::MIN)))
    }

    /// The slice with at least so many ideals. `None` if it has no witness.
    pub(super) fn prepared(&self, slice: usize, ideals: usize, share: u8) -> Option<Arc<Ruler>> {
        let (target, (a1, _)) = self.slice(slice);
        let prepare = || self.division.prepare((target, share), *a1, ideals).map(Arc::new);
        self.recent.get((slice, ideals, share), prepare)
    }

    /// The block of a unit of this search that has the quintic as a witness, if any does. It is
    /// found by the definition, without congruences. In a search by discriminant, only the witnesses
    /// that are listed count.
    pub fn block_of_witness(&self, unit: &Unit, g: &Quintic) -> Option<usize> {
        let Unit { field, primes, .. } = &self.blank;
        let trace = self.traces.iter().position(|(a1, _)| *a1 == g.0[0])?;
        let tests = self.tests.get_or_init(|| FieldTests::new(*field, primes));
        let [first, last] = [0, unit.blocks.len()].map(|block| self.locate(unit.start(block)).0);

        let slices =
            (first..self.slice_count().min(last + 1)).filter(|i| i % self.traces.len() == trace);
        slices.into_iter().find_map(|number| {
            let (target, position) = (self.slice(number).0, self.position(number, key(g)));
            let block = unit.blocks.partition_point(|block| block.until <= position);
            let ideals = unit.blocks.get(block).filter(|_| position >= unit.from)?.ideals;
            let share = unit.share(block);
            (share > 0 && self.division.lists((target, share), ideals, g, tests)).then_some(block)
        })
    }

    /// Checks that a decic gives a field that is wanted, and that it stands for a witness of a unit of
    /// this search. A search by primes uses the plain field tests. The error says which is false.
    pub fn confirm(&self, unit: &Unit, decic: &Decic) -> Result<(), String> {
        self.division.confirm(decic, &|g| self.block_of_witness(unit, g).is_some())
    }
}
