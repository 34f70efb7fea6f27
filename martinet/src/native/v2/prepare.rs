//! Makes a slice ready for the back ends, with the congruences that are expected to be quickest.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock};

use super::choices::{LONG_LIST, choices, for_a1, level, listed_a1, wheel_choices};
use super::cost::{Model, Picks};
use super::ruler::Ruler;
use super::targets::{Delta, Role, Target, Targets};
use crate::native::bounds::Bounds;
use crate::native::choices::Choice;
use crate::native::congruences::Congruences;
use crate::native::local_tests::{LocalTests, PrimeTest};
use crate::native::sieve::ideals::{Ideal, fewest_ideals};
use crate::native::slice::Slice;
use crate::native::symmetry::Symmetry;
use crate::native::tuning::Tuning;
use crate::ramification::discriminant::discriminant;
use crate::{Element, QuadraticField, Quintic};

/// Once the lists of classes have so many entries, of ten bytes each, the older half is forgotten.
const MOST_REMEMBERED: usize = 6_000_000;

/// The many small slices of a survey share their lists above S, which may be so many times as long.
const SHARED: f64 = 8.0;

/// Lists beyond [`LONG_LIST`] take much memory, and serve only slices of so many seconds.
const LONG_SLICE: f64 = 400.0;

/// A prime, its exponent, a listed a1 and a level.
type ChoiceKey = (usize, u32, Element, usize);

type Listed = Arc<OnceLock<Vec<Choice>>>;

/// The choices that have been listed or are being listed.
#[derive(Default)]
struct Remembered {
    /// Each with the number of the last request for it.
    lists: HashMap<ChoiceKey, (Listed, u64)>,
    requests: u64,
    entries: usize,
}

impl Remembered {
    fn get(&mut self, key: ChoiceKey) -> Listed {
        let (list, last) = self.lists.entry(key).or_default();
        (*last, self.requests) = (self.requests, self.requests + 1);
        list.clone()
    }

    /// Counts a new list.
    fn add(&mut self, choices: &[Choice]) {
        let entries = |all: &[Choice]| all.iter().map(|it| 30 + it.labels.len()).sum::<usize>();
        if self.entries + entries(choices) > MOST_REMEMBERED {
            let mut lists: Vec<_> = self.lists.drain().collect();
            lists.sort_unstable_by_key(|&(_, (_, last))| Reverse(last));
            self.entries = 0;
            for (key, own) in lists {
                let size = own.0.get().map_or(0, |all| entries(all));
                if self.entries + size <= MOST_REMEMBERED / 2 {
                    self.entries += size;
                    self.lists.insert(key, own);
                }
            }
        }
        self.entries += entries(choices);
    }
}

/// Prepares the slices of one search, and remembers what they share.
pub(super) struct Preparer {
    pub field: QuadraticField,
    pub primes: Vec<u32>,
    pub targets: Targets,
    pub tuning: Tuning,
    remembered: Mutex<Remembered>,
}

impl Preparer {
    pub fn new(field: QuadraticField, primes: &[u32], targets: Targets, tuning: Tuning) -> Self {
        Self { field, primes: primes.to_vec(), targets, tuning, remembered: Mutex::default() }
    }

    fn choices(&self, key @ (i, exponent, a1, level): ChoiceKey) -> Listed {
        let lock = || self.remembered.lock().expect("nothing panics under this lock");
        let entry = lock().get(key);
        entry.get_or_init(|| {
            let prime = &self.targets.primes[i];
            let all = match prime.wheel_ideal() {
                Some(_) if level > 0 => wheel_choices(prime),
                _ => choices(prime, exponent, a1, level, self.tuning.labels),
            };
            lock().add(&all);
            all
        });
        entry
    }

    /// The cost of the slice with this a1, which these symmetries fix.
    pub fn model<'a>(
        &'a self,
        target: &'a Target,
        a1: Element,
        symmetries: &[Symmetry],
    ) -> Model<'a> {
        Model::new(self.field, &self.targets, target, a1, symmetries, self.tuning)
    }

    /// The slice with at least so many ideals, and its ruler. `None` if it has no witness.
    pub fn prepare(&self, target: &Target, a1: Element, ideals: usize) -> Option<Ruler> {
        let Self { field, ref targets, tuning, .. } = *self;
        let model = self.model(target, a1, &Symmetry::fixing(field, a1));
        let (fewest, seconds) =
            (fewest_ideals(&targets.ideals, target.bound(field)), model.rough().seconds);
        let longest =
            tuning.most_classes.min(if seconds < LONG_SLICE { LONG_LIST } else { f64::MAX });

        let list = |i: usize, most: f64| {
            let is_shared = target.is_surveyed() && targets.primes[i].role == Role::Ramified;
            let most = if is_shared { (SHARED * most).min(longest) } else { most };
            let is_wanted = match targets.primes[i].role {
                Role::Ramified => tuning.congruences,
                Role::Small => tuning.wheel && most > 1e3,
                Role::Sieve(index) => tuning.wheel && most > 1e3 && index < fewest,
            };
            let (prime, exponent) = (&targets.primes[i], target.exponent(i));
            self.choices(match prime.wheel_ideal() {
                _ if !is_wanted => (i, exponent, Element::ZERO, 0),
                Some(_) => (i, exponent, Element::ZERO, 1),
                None => (i, exponent, listed_a1(prime, a1), level(prime, exponent, most)),
            })
        };
        // Long lists of classes are made only for slices that repay them. They begin short, and grow
        // until they suit the time that they give.
        let mut most = (model.classes_a_second() * seconds / 8.0).max(300.0);
        let mut last: Option<(Vec<Listed>, Picks)> = None;
        let (lists, picks) = loop {
            most = most.min(longest);
            let lists: Vec<_> = (0..targets.primes.len()).map(|i| list(i, most)).collect();
            if listed(&lists).iter().any(|list| list.is_empty()) {
                return None;
            }
            let same =
                last.filter(|(own, _)| own.iter().zip(&lists).all(|(x, y)| Arc::ptr_eq(x, y)));
            let picks = same.map_or_else(|| model.best(&listed(&lists)), |(_, picks)| picks);
            if most >= longest.min(model.classes_a_second() * picks.size.seconds) {
                break (lists, picks);
            }
            (last, most) = (Some((lists, picks)), 4.0 * most);
        };
        let lists = listed(&lists);

        // A class that fits no δ is left out.
        let (mut locals, mut fits, mut wheel) = (Vec::new(), Vec::new(), Vec::new());
        for (i, (list, k)) in lists.iter().zip(picks.indices).enumerate() {
            let (mut classes, labels) = for_a1(&list[k], &targets.primes[i], a1);
            let fitting = |&label: &u16| bits(target, |delta| label >> delta.classes[i] & 1 == 1);
            let own: Vec<u32> = labels.iter().map(fitting).collect();
            let mut each = own.iter();
            classes.list.retain(|_| each.next() != Some(&0));
            if classes.list.is_empty() {
                return None;
            } else if classes.levels != [0; 4] {
                let ideal = targets.primes[i].wheel_ideal().filter(|_| list[k].is_wheel);
                let characters = bits(target, |delta| delta.classes[i] != 0);
                wheel.push(ideal.map(|ideal| Ideal::new(ideal, characters)));
                locals.push((&targets.primes[i].ideal, classes));
                fits.extend(own.into_iter().filter(|&bits| bits != 0));
            }
        }
        let locals: Vec<_> = locals.iter().map(|(prime, classes)| (*prime, classes)).collect();
        let mut slice = self.bare_slice(target, a1, ideals, Congruences::of(field, &locals));
        (slice.fits, slice.wheel, slice.separates) = (fits, wheel, picks.separates);
        slice.negative = (slice.local_tests.as_ref().map(|tests| tests.negative))
            .filter(|_| tuning.signs && field.is_real());
        Some(Ruler::new(slice, picks.size))
    }

    /// The valuations of Δ at the primes, unless it is zero.
    pub fn valuations(&self, g: &Quintic) -> Option<Vec<u32>> {
        let discriminant = Some(discriminant(self.field, g)).filter(|x| *x != [0, 0])?;
        let tested = self.targets.primes.iter().take_while(|it| !matches!(it.role, Role::Sieve(_)));
        Some(tested.map(|it| it.completion.split_large(discriminant.clone()).0).collect())
    }

    /// The slice with these congruences, and with no other shortcut.
    pub fn bare_slice(
        &self,
        target: &Target,
        a1: Element,
        ideals: usize,
        congruences: Congruences,
    ) -> Slice {
        let Self { field, ref targets, ref primes, .. } = *self;
        let count = ideals.max(fewest_ideals(&targets.ideals, target.bound(field)));
        let ideals = targets.ideals[..count].iter().copied();
        let characters: Vec<_> = target.deltas.iter().map(|delta| delta.character).collect();
        let test = |i: usize| PrimeTest {
            completion: targets.primes[i].completion.clone(),
            exponent: target.exponent(i),
            classes: target.deltas.iter().map(|delta| delta.classes[i]).collect(),
        };
        let is_tested = |&i: &usize| !matches!(targets.primes[i].role, Role::Sieve(_));
        let bounds = Bounds::with_martinet(field, target.bound(field));
        let mut slice = Slice::of(field, primes, a1, bounds, congruences, ideals, &characters);
        slice.local_tests = Some(LocalTests {
            field,
            primes: (0..targets.primes.len()).filter(is_tested).map(test).collect(),
            negative: [0, 1].map(|i| bits(target, |delta| delta.is_negative[i])),
        });
        slice
    }
}

fn listed(lists: &[Listed]) -> Vec<&[Choice]> {
    lists.iter().map(|list| &list.get().expect("it is listed")[..]).collect()
}

/// A bit for each δ of the target of which something holds.
fn bits(target: &Target, holds: impl Fn(&Delta) -> bool) -> u32 {
    target.deltas.iter().rev().fold(0, |bits, delta| bits << 1 | u32::from(holds(delta)))
}
