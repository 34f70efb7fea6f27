//! The slices of a plan: each target that is not void, with each a1.

use std::collections::HashMap;

use super::cost::{Size, Volume, descend};
use super::local;
use super::selmer::Selmer;
use super::targets::Plan;
use crate::Element;
use crate::native::bounds::martinet_bound;
use crate::native::choices::{Choice, List};
use crate::native::limits::MAX_IDEALS;
use crate::native::sieve::ideals::{Ideal, fewest_ideals, ideals_to_leave};
use crate::native::stored::StoredSlice;
use crate::native::symmetry::{self, Symmetry};

/// The sieve gets so many ideals that at most about this many quintics of a part pass it by chance.
/// In a large slice, at least half as many do.
const WITNESSES: f64 = 32.0;

// The seconds that planning takes for a square class, for a congruence class that is listed, and
// for a choice of congruences that is weighed.
const CLASS_EFFORT: f64 = 8e-6;
const LISTING_EFFORT: f64 = 1e-6;
const CHOICE_EFFORT: f64 = 2e-6;

/// Makes slices, and remembers what they share.
pub(in crate::native) struct Slicer<'a> {
    plan: &'a Plan,
    part_seconds: f64,
    traces: Vec<Element>,
    ideals: Vec<[u32; 2]>,
    selmer: Selmer,
    /// By prime, exponent, a1 and level.
    choices: HashMap<(usize, u32, Element, usize), Vec<Choice>>,
    /// For estimates only: at primes that are not above 5, one a1 lends its congruences to all
    /// others but 0. Theirs are the same but for a shift of the roots.
    pub shares_congruences: bool,
    /// About the seconds that it has worked, by a count that is the same on every machine.
    pub effort: f64,
}

impl<'a> Slicer<'a> {
    pub fn new(plan: &'a Plan, part_seconds: f64) -> Self {
        Self {
            plan,
            part_seconds,
            traces: symmetry::traces(plan.field),
            ideals: Ideal::all(plan.field, &plan.primes).take(MAX_IDEALS).collect(),
            selmer: Selmer::default(),
            choices: HashMap::new(),
            shares_congruences: false,
            effort: 0.0,
        }
    }

    /// The slices of the target with these exponents, without their parts.
    pub fn slices(&mut self, exponents: &[u32]) -> Vec<(StoredSlice, Size)> {
        let characters = self.characters(exponents);
        (self.traces.clone().into_iter())
            .filter_map(|a1| self.slice(exponents, a1, &characters))
            .collect()
    }

    /// The characters of the classes δ of a target. It is void if there is none.
    pub fn characters(&mut self, exponents: &[u32]) -> Vec<u64> {
        let Plan { field, above, .. } = self.plan;
        let classes = self.selmer.classes(*field, above, exponents);
        self.effort += CLASS_EFFORT * (1 + classes.len()) as f64;
        (classes.iter()).map(|class| class.character(*field, &self.ideals)).collect()
    }

    /// `None` if the target is void, or no quintic with this a1 meets the congruences.
    pub fn slice(
        &mut self,
        exponents: &[u32],
        a1: Element,
        characters: &[u64],
    ) -> Option<(StoredSlice, Size)> {
        if characters.is_empty() {
            return None;
        }
        let Plan { field, above, structures, .. } = self.plan;
        let (discriminant, discriminant_norm) =
            (field.discriminant() as f64, self.plan.norm(exponents));
        let bound = martinet_bound(discriminant, discriminant_norm as f64);
        let volume = Volume::new(discriminant, bound, Symmetry::fixing(*field, a1).len() as f64);

        // Long lists of classes are made only for slices that repay them.
        let own = |i: usize| &structures[i][&exponents[i]];
        let density = |i: usize| above[i].place.total_density(own(i), u32::MAX);
        let seconds = volume.rough_seconds((0..above.len()).map(density).product());
        let most = (2e4 * seconds).clamp(300.0, 3e5);
        let key = |i: usize| {
            let is_shared = self.shares_congruences && above[i].place.p != 5 && a1 != Element::ZERO;
            let a1 = if is_shared { self.traces[self.traces.len() / 2] } else { a1 };
            (i, exponents[i], a1, local::level(&above[i], own(i), most))
        };
        let keys: Vec<_> = (0..above.len()).map(key).collect();
        for &key @ (i, _, a1, level) in &keys {
            self.choices.entry(key).or_insert_with(|| {
                let place = above[i].place;
                let all = libm::pow(place.norm as f64, 4.0 * level as f64);
                self.effort +=
                    LISTING_EFFORT * (10.0 + all * place.total_density(own(i), level as u32));
                List::unlabelled(*field, &above[i], own(i), a1, level).choices(&above[i], false)
            });
        }
        let choices: Vec<_> = keys.iter().map(|key| &self.choices[key][..]).collect();
        if choices.iter().any(|all| all.is_empty()) {
            return None;
        }
        let size =
            |picks: &[usize]| volume.size(choices.iter().zip(picks).map(|(all, &i)| &all[i]));
        let (picks, size) = descend(&choices, vec![0; choices.len()], 1.0, size);
        let count = choices.iter().map(|all| all.len()).sum::<usize>() as f64;
        self.effort +=
            CHOICE_EFFORT * count * if size.seconds > 0.1 { 1.0 + count / 40.0 } else { 1.0 };
        let congruence = |i: usize| {
            let (classes, p) = (&choices[i][picks[i]].classes, above[i].place.p);
            let is_second = i > 0 && above[i - 1].place.p == p;
            (classes.levels != [0; 4]).then(|| classes.encode(p, is_second.into()))
        };

        let distinct = |ideals: usize| {
            let mut masked: Vec<_> =
                characters.iter().map(|bits| bits & ((1 << ideals) - 1)).collect();
            masked.sort_unstable();
            masked.dedup();
            masked
        };
        let in_a_part = size.candidates * (self.part_seconds / size.seconds).min(1.0);
        let fitting = in_a_part * distinct(MAX_IDEALS).len() as f64;
        let ideals = ideals_to_leave(&self.ideals, fitting, WITNESSES)
            .max(fewest_ideals(&self.ideals, bound));
        let stored = StoredSlice {
            discriminant_norm,
            a1: [a1.u as i32, a1.v as i32],
            ideals,
            characters: distinct(ideals),
            congruences: (0..above.len()).filter_map(congruence).collect(),
            from: Vec::new(),
            parts: Vec::new(),
        };
        Some((stored, size))
    }
}
