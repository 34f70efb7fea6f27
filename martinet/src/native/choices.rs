//! The lists of classes that a slice may choose from at one prime. Each is the finest list modulo lower
//! powers, so it holds every quintic that the finest does, and they differ only in cost.
//!
//! The plans of version 1 depend on which lists these are, and on their order.
//!
//! Proof: "The congruences" in docs/proofs.md.

use super::classes::Classes;
use crate::ramification::classes::{Class, ResidueRing};
use crate::ramification::completion::{LocalClasses, members};
use crate::ramification::labels::merged;
use crate::ramification::prime::PrimeIdeal;
use crate::ramification::structure::{Detail, Structure};
use crate::{Element, QuadraticField, ideal};

/// One list of classes, with what the cost of a search needs to know of it.
pub(super) struct Choice {
    pub classes: Classes,
    pub labels: Vec<LocalClasses>,
    /// The norms of the moduli of a2 … a5.
    pub norms: [f64; 4],
    /// The shares of all a2, of all (a2, a3), and so on, that it allows.
    pub shares: [f64; 4],
    /// For each local square class, the share of all quintics whose label holds it.
    pub by_class: [f64; 16],
    pub most_in_a_family: f64,
    /// Whether it lists each residue of a5 alone, for a back end to label on each sheet.
    pub is_wheel: bool,
}

/// Labelled classes, with the power of the prime for each of a2 … a5.
#[derive(Clone)]
pub(super) struct List {
    pub levels: [u8; 4],
    /// In order.
    pub classes: Vec<(Class, LocalClasses)>,
}

impl List {
    /// The classes of the quintics with this a1 that ramify in these ways. Each label holds all local classes.
    pub fn unlabelled(
        field: QuadraticField,
        prime: &PrimeIdeal,
        structures: &[Structure],
        a1: Element,
        level: usize,
    ) -> Self {
        let classes = ResidueRing::new(field, prime, level).classes(structures, Detail::Sharp, a1);
        let classes = classes.into_iter().map(|class| (class, LocalClasses::MAX)).collect();
        Self { levels: [level as u8; 4], classes }
    }

    /// The choices by their levels, so that the first allows every quintic. There is none if there is no
    /// class. If the levels must `fall`, none goes below the next.
    pub fn choices(mut self, prime: &PrimeIdeal, fall: bool) -> Vec<Choice> {
        let mut choices = Vec::<Choice>::new();
        if self.classes.is_empty() {
            return choices;
        }
        let coarser = |list: &Self, levels| list.coarser(prime, levels).shortened(prime, fall);
        for m in (0..=self.levels[0]).rev() {
            self = coarser(&self, self.levels.map(|own| own.min(m)));
            let mut list = self.clone();
            while choices.iter().all(|choice| choice.classes.levels != list.levels) {
                choices.push(list.choice(prime));
                let [m2, m3, m4, m5] = list.levels;
                list = coarser(&list, [m2, m3, m4, m5.saturating_sub(1)]);
            }
        }
        choices.sort_by_key(|choice| choice.classes.levels);
        choices
    }

    /// The classes modulo lower powers.
    fn coarser(&self, prime: &PrimeIdeal, levels: [u8; 4]) -> Self {
        if levels == self.levels {
            return self.clone();
        }
        let images: [Vec<usize>; 4] = std::array::from_fn(|k| {
            let [from, to] = [self.levels[k], levels[k]].map(|m| prime.powers[usize::from(m)]);
            ideal::residues(from).map(|x| ideal::index(to, x) as usize).collect()
        });
        let image = |&(class, label): &(Class, LocalClasses)| {
            (Class::of_indices(std::array::from_fn(|k| images[k][class.indices()[k]])), label)
        };
        Self { levels, classes: merged(self.classes.iter().map(image).collect()) }
    }

    /// The same quintics with the same labels, and with each level as low as it can be.
    pub fn shortened(mut self, prime: &PrimeIdeal, fall: bool) -> Self {
        let weight = |list: &Self| list.classes.iter().map(|it| u64::from(it.1.count_ones())).sum();
        for k in (0..4).rev() {
            let least = if fall && k < 3 { self.levels[k + 1] } else { 0 };
            while self.levels[k] > least && self.may_ignore_last_digit(prime, k) {
                let mut levels = self.levels;
                levels[k] -= 1;
                let lower = self.coarser(prime, levels);
                let [own, of_lower]: [u64; 2] = [weight(&self), weight(&lower)];
                if of_lower * prime.place.norm != own {
                    break;
                }
                self = lower;
            }
        }
        self
    }

    /// A look at a few classes mostly shows that the last digit of a coefficient matters.
    fn may_ignore_last_digit(&self, prime: &PrimeIdeal, k: usize) -> bool {
        let [modulus, lower] = [0, 1].map(|i| prime.powers[usize::from(self.levels[k] - i)]);
        let stays = |(class, label): (Class, LocalClasses), step: Element| {
            let mut indices = class.indices();
            let moved = ideal::residue(modulus, indices[k] as i64) + step;
            indices[k] = ideal::index(modulus, moved) as usize;
            self.classes.binary_search(&(Class::of_indices(indices), label)).is_ok()
        };
        let mut few = self.classes.iter().step_by(1 + self.classes.len() / 64);
        few.all(|&class| lower.basis().iter().all(|&step| stays(class, step)))
    }

    /// Its classes, and their labels.
    pub fn split(&self, prime: &PrimeIdeal) -> (Classes, Vec<LocalClasses>) {
        let (levels, all) = (self.levels, self.classes.iter());
        let (list, labels) =
            all.map(|(class, label)| (class.indices().map(|i| i as u16), *label)).unzip();
        (Classes { levels, moduli: levels.map(|m| prime.powers[usize::from(m)]), list }, labels)
    }

    pub fn choice(&self, prime: &PrimeIdeal) -> Choice {
        let (classes, labels) = self.split(prime);
        let norms = classes.moduli.map(|modulus| modulus.norm() as f64);
        let share = |k: usize| {
            let runs = self.classes.chunk_by(|x, y| x.0.agrees(y.0, k + 1)).count();
            runs as f64 / norms[..=k].iter().product::<f64>()
        };
        let (mut by_class, one) = ([0.0; 16], norms.iter().product::<f64>().recip());
        for class in labels.iter().flat_map(|&label| members(label)) {
            by_class[usize::from(class)] += one;
        }
        let (shares, most_in_a_family) =
            ([0, 1, 2, 3].map(share), classes.most_in_a_family() as f64);
        Choice { classes, labels, norms, shares, by_class, most_in_a_family, is_wheel: false }
    }
}
