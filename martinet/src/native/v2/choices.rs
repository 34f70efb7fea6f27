//! The labelled congruences that a slice may take at one prime. Each holds every witness of the
//! slice; they differ only in cost.
//!
//! Proof: "The labels of the congruence classes" in docs/proofs.md.

use super::targets::{Prime, Role};
use crate::Element;
use crate::native::choices::{Choice, List};
use crate::native::classes::Classes;
use crate::native::sieve::ideals::Ideal;
use crate::ramification::classes::{Class, ResidueRing};
use crate::ramification::completion::LocalClasses;
use crate::ramification::labels::{labelled_classes, merged};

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

/// The [choices](List::choices) up to the power `level` of the prime, for a [listed a1](listed_a1).
pub(super) fn choices(
    prime: &Prime,
    exponent: u32,
    a1: Element,
    level: usize,
    is_labelled: bool,
) -> Vec<Choice> {
    let (structures, completion) = (&prime.ways[&exponent].0, &prime.completion);
    let finest = if is_labelled && level > 0 {
        let classes = labelled_classes(&prime.ideal, completion, structures, a1, level);
        List { levels: [level as u8; 4], classes }
    } else {
        List::unlabelled(completion.field, &prime.ideal, structures, a1, level)
    };
    finest.choices(&prime.ideal, moves(prime))
}

/// No congruence, or the wheel at an ideal of degree 1 and norm p.
pub(super) fn wheel_choices(prime: &Prime) -> Vec<Choice> {
    let list = |level: u8, count: usize| {
        let class = |a5| (Class::of_indices([0, 0, 0, a5]), LocalClasses::MAX);
        List { levels: [0, 0, 0, level], classes: (0..count).map(class).collect() }
            .choice(&prime.ideal)
    };
    let p = prime.ideal.place.p;
    let by_class = [Ideal::passing(p); 16];
    vec![list(0, 1), Choice { by_class, is_wheel: true, ..list(1, p as usize) }]
}

/// The classes and the labels of a choice for the a1 of a slice, with the same or lower levels.
pub(super) fn for_a1(choice: &Choice, prime: &Prime, a1: Element) -> (Classes, Vec<LocalClasses>) {
    let Classes { levels, moduli, ref list } = choice.classes;
    if choice.is_wheel || !moves(prime) || levels == [0; 4] {
        return (choice.classes.clone(), choice.labels.clone());
    }
    assert!(levels.is_sorted_by(|x, y| x >= y), "a class must fix its image");
    let ring = ResidueRing::new(prime.completion.field, &prime.ideal, levels[0].into());
    let images = list.iter().copied().map(ring.mover(moduli, a1));
    let classes = merged(images.zip(choice.labels.iter().copied()).collect());
    List { levels, classes }.shortened(&prime.ideal, false).split(&prime.ideal)
}
