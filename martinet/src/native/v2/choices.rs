//! The labelled congruences that a slice may take at one prime. Each holds every witness of the
//! slice; they differ only in cost.
//!
//! Proof: "The labels of the congruence classes" in docs/proofs.md.

use super::targets::{Prime, Role};
use crate::native::classes::Classes;
use crate::native::sieve::ideals::Ideal;
use crate::ramification::classes::{Class, ResidueRing};
use crate::ramification::completion::{LocalClasses, members};
use crate::ramification::labels::{labelled_classes, merged};
use crate::ramification::structure::Detail;
use crate::{Element, ideal};

/// One list of classes, with what the cost of a search needs to know of it.
#[derive(Clone)]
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
struct List {
    levels: [u8; 4],
    /// In order.
    classes: Vec<(Class, LocalClasses)>,
}

/// No list outside S is longer, since such a prime saves half at most.
pub(super) const LONG_LIST: f64 = 3e5;

/// The first digit at a prime saves so much that a slice which repays a long list may have so many
/// classes for it. That serves the exponent 2 up to a norm of about 770.
const FIRST_DIGIT_CLASSES: f64 = 1.2e6;

/// Up to this norm, the first digit never has so many.
const ALWAYS_LISTED: u64 = 500;

/// Whether a prime has too many classes for any slice to list its first digit.
pub(super) fn is_unlisted(prime: &Prime, exponent: u32) -> bool {
    exponent > 1
        && prime.ideal.place.norm > ALWAYS_LISTED
        && level_within(prime, exponent, FIRST_DIGIT_CLASSES) == 0
}

/// The power of the prime for a slice that repays about `most` classes.
pub(super) fn level(prime: &Prime, exponent: u32, most: f64) -> usize {
    let most = if prime.role == Role::Ramified { most } else { most.min(LONG_LIST) };
    let has_first =
        most >= LONG_LIST && exponent > 1 && level_within(prime, exponent, FIRST_DIGIT_CLASSES) > 0;
    level_within(prime, exponent, most).max(has_first.into())
}

/// The highest useful power of the prime modulo which there are about `most` classes or fewer.
fn level_within(prime: &Prime, exponent: u32, most: f64) -> usize {
    let (place, structures) = (prime.ideal.place, &prime.ways[&exponent].0);
    let valuations = structures.iter().flatten().flat_map(|&it| place.least_valuations(it));
    let useful = match prime.role {
        // The square class of Δ needs a further digit, and above 2 several.
        Role::Ramified => valuations.max().map_or(1, |nu| nu + 1 + place.valuation(2)),
        // A witness need only pass the sieve at its ideals, which says nothing beyond one digit.
        Role::Small | Role::Sieve(_) => 1,
    };
    let fits = |&m: &u32| {
        place.total_density(structures, m) * libm::pow(place.norm as f64, f64::from(4 * m)) <= most
    };
    (1..=useful.min(prime.ideal.powers.len() as u32 - 1)).rev().find(fits).unwrap_or(0) as usize
}

/// The a1 whose classes are listed for a slice. Moving the roots changes neither the algebra nor Δ, so one list
/// serves every a1 at a prime that is not above 5.
pub(super) fn listed_a1(prime: &Prime, a1: Element) -> Element {
    if moves(prime) { Element::ZERO } else { a1 }
}

fn moves(prime: &Prime) -> bool {
    prime.ideal.place.p != 5
}

/// The congruences to choose from, up to the power `level` of the prime, for a [listed a1](listed_a1). The first
/// allows every quintic. The list is empty if there is no class. Without `is_labelled`, each label holds all
/// local classes.
pub(super) fn choices(
    prime: &Prime,
    exponent: u32,
    a1: Element,
    level: usize,
    is_labelled: bool,
) -> Vec<Choice> {
    let (structures, completion) = (&prime.ways[&exponent].0, &prime.completion);
    let classes = if is_labelled && level > 0 {
        labelled_classes(&prime.ideal, completion, structures, a1, level)
    } else {
        let ring = ResidueRing::new(completion.field, &prime.ideal, level);
        let classes = ring.classes(structures, Detail::Sharp, a1);
        classes.into_iter().map(|class| (class, LocalClasses::MAX)).collect()
    };
    let (mut finest, mut choices) = (List { levels: [level as u8; 4], classes }, Vec::new());
    let coarser = |list: &List, levels| list.coarser(prime, levels).shortened(prime, moves(prime));
    for m in (0..=level as u8).rev() {
        if finest.classes.is_empty() {
            break;
        }
        finest = coarser(&finest, finest.levels.map(|own| own.min(m)));
        let mut list = finest.clone();
        while choices.iter().all(|choice: &Choice| choice.classes.levels != list.levels) {
            choices.push(list.choice(prime));
            let [m2, m3, m4, m5] = list.levels;
            list = coarser(&list, [m2, m3, m4, m5.saturating_sub(1)]);
        }
    }
    choices.sort_by_key(|choice| choice.classes.levels);
    choices
}

/// No congruence, or the wheel at an ideal of degree 1 and norm p.
pub(super) fn wheel_choices(prime: &Prime) -> Vec<Choice> {
    let list = |level: u8, count: usize| {
        let class = |a5| (Class::of_indices([0, 0, 0, a5]), LocalClasses::MAX);
        List { levels: [0, 0, 0, level], classes: (0..count).map(class).collect() }.choice(prime)
    };
    let p = prime.ideal.place.p;
    let by_class = [Ideal::passing(p); 16];
    vec![list(0, 1), Choice { by_class, is_wheel: true, ..list(1, p as usize) }]
}

impl Choice {
    /// The same for the a1 of a slice, with the same or lower levels.
    pub fn with_a1(&self, prime: &Prime, a1: Element) -> Self {
        let Classes { levels, moduli, ref list } = self.classes;
        if self.is_wheel || !moves(prime) || levels == [0; 4] {
            return self.clone();
        }
        assert!(levels.is_sorted_by(|x, y| x >= y), "a class must fix its image");
        let ring = ResidueRing::new(prime.completion.field, &prime.ideal, levels[0].into());
        let images = list.iter().copied().map(ring.mover(moduli, a1));
        let classes = merged(images.zip(self.labels.iter().copied()).collect());
        List { levels, classes }.shortened(prime, false).choice(prime)
    }
}

impl List {
    /// The classes modulo lower powers.
    fn coarser(&self, prime: &Prime, levels: [u8; 4]) -> Self {
        if levels == self.levels {
            return self.clone();
        }
        let images: [Vec<usize>; 4] = std::array::from_fn(|k| {
            let [from, to] =
                [self.levels[k], levels[k]].map(|m| prime.ideal.powers[usize::from(m)]);
            ideal::residues(from).map(|x| ideal::index(to, x) as usize).collect()
        });
        let image = |&(class, label): &(Class, LocalClasses)| {
            (Class::of_indices(std::array::from_fn(|k| images[k][class.indices()[k]])), label)
        };
        Self { levels, classes: merged(self.classes.iter().map(image).collect()) }
    }

    /// The same quintics with the same labels, and with each level as low as it can be. If they must `fall`, none
    /// goes below the next.
    fn shortened(mut self, prime: &Prime, fall: bool) -> Self {
        let weight = |list: &Self| list.classes.iter().map(|it| u64::from(it.1.count_ones())).sum();
        for k in (0..4).rev() {
            let least = if fall && k < 3 { self.levels[k + 1] } else { 0 };
            while self.levels[k] > least && self.may_ignore_last_digit(prime, k) {
                let mut levels = self.levels;
                levels[k] -= 1;
                let lower = self.coarser(prime, levels);
                let [own, of_lower]: [u64; 2] = [weight(&self), weight(&lower)];
                if of_lower * prime.ideal.place.norm != own {
                    break;
                }
                self = lower;
            }
        }
        self
    }

    /// A look at a few classes mostly shows that the last digit of a coefficient matters.
    fn may_ignore_last_digit(&self, prime: &Prime, k: usize) -> bool {
        let [modulus, lower] = [0, 1].map(|i| prime.ideal.powers[usize::from(self.levels[k] - i)]);
        let stays = |(class, label): (Class, LocalClasses), step: Element| {
            let mut indices = class.indices();
            let moved = ideal::residue(modulus, indices[k] as i64) + step;
            indices[k] = ideal::index(modulus, moved) as usize;
            self.classes.binary_search(&(Class::of_indices(indices), label)).is_ok()
        };
        let mut few = self.classes.iter().step_by(1 + self.classes.len() / 64);
        few.all(|&class| lower.basis().iter().all(|&step| stays(class, step)))
    }

    fn choice(&self, prime: &Prime) -> Choice {
        let classes = Classes {
            levels: self.levels,
            moduli: self.levels.map(|m| prime.ideal.powers[usize::from(m)]),
            list: self.classes.iter().map(|(class, _)| class.indices().map(|i| i as u16)).collect(),
        };
        let norms = classes.moduli.map(|modulus| modulus.norm() as f64);
        let share = |k: usize| {
            let runs = self.classes.chunk_by(|x, y| x.0.agrees(y.0, k + 1)).count();
            runs as f64 / norms[..=k].iter().product::<f64>()
        };
        let labels: Vec<_> = self.classes.iter().map(|&(_, label)| label).collect();
        let (mut by_class, one) = ([0.0; 16], norms.iter().product::<f64>().recip());
        labels
            .iter()
            .flat_map(|&label| members(label))
            .for_each(|c| by_class[usize::from(c)] += one);
        let (shares, most_in_a_family) =
            ([0, 1, 2, 3].map(share), classes.most_in_a_family() as f64);
        Choice { classes, labels, norms, shares, by_class, most_in_a_family, is_wheel: false }
    }
}
