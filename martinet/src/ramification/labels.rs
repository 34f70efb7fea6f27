//! The *label* of a congruence class at a prime P: a set that holds the local square class of Δ for
//! each of its quintics that ramifies in one of the given ways.
//!
//! Up to a square, Δ is the product of the discriminants of the local factors. So each factor is
//! labelled, from what the class fixes of its discriminant and from what its ramification allows.
//!
//! Proof: "The labels of the congruence classes" in docs/proofs.md.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use super::classes::{Class, ResidueRing};
use super::completion::{Completion, LocalClasses, members, product};
use super::discriminant::{Term, terms};
use super::prime::PrimeIdeal;
use super::structure::{Detail, Factor, Structure};
use crate::{Element, Modulus};

/// The classes modulo P^`level` with their labels, in order. No label is empty, and `level` ≥ 1.
pub(crate) fn labelled_classes(
    prime: &PrimeIdeal,
    completion: &Completion,
    structures: &[Structure],
    a1: Element,
    level: usize,
) -> Vec<(Class, LocalClasses)> {
    let labeller = Labeller::new(completion, structures, level as u32, prime.powers[level]);
    let mut classes = Vec::new();
    let ring = ResidueRing::new(completion.field, prime, level);
    let labelling = |factor, b: &[Element]| labeller.label(factor, b);
    ring.each_product(structures, Detail::Sharp, a1, &labelling, |class, label| {
        classes.push((class, label));
    });
    merged(classes)
}

/// Each class once, in order, with the union of its labels.
pub(crate) fn merged(mut classes: Vec<(Class, LocalClasses)>) -> Vec<(Class, LocalClasses)> {
    classes.sort_unstable_by_key(|&(class, _)| class);
    classes.dedup_by(|later, first| {
        first.1 |= if later.0 == first.0 { later.1 } else { 0 };
        later.0 == first.0
    });
    classes.shrink_to_fit();
    classes
}

/// The classes that a completion with this ramification allows its discriminant.
fn allowed(completion: &Completion, Factor { e, f, different }: Factor) -> LocalClasses {
    let set = completion.of_exponent(f * different);
    if e % 2 == 1 && different == e - 1 + e * completion.place.valuation(e) {
        // As for the binomials x³ − π and x⁵ − π.
        let constant = if e == 3 { -3 } else { 5 };
        set & 1 << completion.split_large([constant.into(), 0.into()]).1
    } else if (e, f) == (2, 1) {
        members(set)
            .filter(|&c| completion.conductor(c) == different)
            .fold(0, |set, c| set | 1 << c)
    } else {
        set
    }
}

/// The classes that Δ can have with these ways to ramify.
pub(crate) fn possible(completion: &Completion, structures: &[Structure]) -> LocalClasses {
    let of_structure = |structure: &Structure| {
        let unramified = 5 - structure.iter().map(|factor| factor.e * factor.f).sum::<u32>();
        let first = if unramified > 1 { completion.of_exponent(0) } else { 1 };
        structure.iter().fold(first, |set, &factor| product(set, allowed(completion, factor)))
    };
    structures.iter().map(of_structure).fold(0, |all, set| all | set)
}

/// A factor, its degree, and the valuations of its coefficients.
type Shape = (Option<Factor>, usize, [u32; 5]);

struct Labeller<'a> {
    completion: &'a Completion,
    level: u32,
    /// By degree less 1, each term of the discriminant with the valuation of its factor.
    terms: [Vec<(Term, u32)>; 5],
    /// For each factor, what it allows, and the power of P modulo which each coefficient is known.
    factors: Vec<(Option<Factor>, LocalClasses, Vec<u32>)>,
    /// The valuation of each residue modulo P^`level`, by its coordinates v and u, up to the level.
    valuations: Vec<Vec<u32>>,
    /// By the number of known digits of an element and by k: how many of its k-th power are known.
    excesses: [[u32; 6]; 17],
    /// The answers of [`Self::terms`] so far.
    needed: RefCell<FxHashMap<Shape, (u32, Vec<Term>)>>,
}

impl<'a> Labeller<'a> {
    fn new(
        completion: &'a Completion,
        structures: &[Structure],
        level: u32,
        power: Modulus,
    ) -> Self {
        let place = completion.place;
        let with_valuation = |term: Term| (term, place.valuation(term.0.unsigned_abs() as u32));
        let known = |&factor: &Factor| {
            let levels = place.least_valuations(factor).into_iter().map(|nu| nu.max(level));
            (Some(factor), allowed(completion, factor), levels.collect())
        };
        let unramified = (None, completion.of_exponent(0), vec![level; 5]);
        let binomial = |k: usize, j: usize| (0..j).fold(1, |c, i| c * (k - i) / (i + 1)) as u32;
        let excess = |digits: usize, k: usize| {
            let of_term = |j: usize| place.valuation(binomial(k, j)) + (j * digits) as u32;
            (1..=k).map(of_term).min().unwrap_or(completion.precision)
        };
        let [Element { u: columns, .. }, Element { v: rows, .. }] = power.basis();
        let valuation =
            |u, v| completion.split(Element::new(u, v)).map_or(level, |it| it.0.min(level));
        Self {
            completion,
            level,
            valuations: (0..rows)
                .map(|v| (0..columns).map(|u| valuation(u, v)).collect())
                .collect(),
            terms: [1, 2, 3, 4, 5].map(|k| terms(k).into_iter().map(with_valuation).collect()),
            factors: structures.iter().flatten().map(known).chain([unramified]).collect(),
            needed: RefCell::default(),
            excesses: std::array::from_fn(|digits| std::array::from_fn(|k| excess(digits, k))),
        }
    }

    /// A power of P modulo which all of a class share their discriminant, and the terms that matter
    /// modulo that power and 4P. Coefficient i is known modulo P^`levels[i]`, and has at least the
    /// valuation `valuations[i]`.
    fn terms(&self, degree: usize, levels: &[u32], valuations: [u32; 5]) -> (u32, Vec<Term>) {
        let (local, terms) = (self.completion, &self.terms[degree - 1]);
        let mut excesses = [[local.precision; 6]; 5];
        for (i, excesses) in excesses.iter_mut().enumerate().take(degree) {
            *excesses = self.excesses[(levels[i] - valuations[i]) as usize];
        }
        let (mut of_terms, mut known) = ([0; 59], local.precision);
        for (own, &((_, exponents), of_factor)) in of_terms.iter_mut().zip(terms) {
            *own = (0..5).fold(of_factor, |sum, i| sum + exponents[i] * valuations[i]);
            known = (0..5).fold(known, |it, i| it.min(*own + excesses[i][exponents[i] as usize]));
        }
        let needed = known.max(2 * local.place.valuation(2) + 1);
        (known, terms.iter().zip(of_terms).filter(|it| it.1 < needed).map(|it| it.0.0).collect())
    }

    fn value(&self, terms: &[Term], b: &[Element]) -> Element {
        let local = self.completion;
        terms.iter().fold(Element::ZERO, |sum, &(factor, exponents)| {
            let mut term = Element::new(factor, 0);
            for (&x, k) in b.iter().zip(exponents) {
                (0..k).for_each(|_| term = local.reduce(local.field.mul(term, x)));
            }
            sum + term
        })
    }

    /// The [`Labelling`](super::classes::Labelling) of a factor.
    fn label(&self, factor: Option<Factor>, b: &[Element]) -> Option<LocalClasses> {
        let own = self.factors.iter().find(|(own, ..)| *own == factor);
        let (local, (_, allowed, levels)) = (self.completion, own.expect("one of the factors"));
        if b.len() < 2 {
            return Some(if b.is_empty() { *allowed } else { 1 });
        }
        // A coefficient that is known beyond the level has the residue 0.
        let mut valuations = [0; 5];
        for (i, &x) in b.iter().enumerate() {
            let is_zero = x == Element::ZERO;
            valuations[i] =
                if is_zero { levels[i] } else { self.valuations[x.v as usize][x.u as usize] };
        }
        // The least and the greatest valuation of the discriminant.
        let (mut least, mut most) = (0, u32::MAX);
        if let Some(Factor { e, different, .. }) = factor {
            // The polynomial is irreducible or a power, so its roots have one valuation.
            let last = valuations[e as usize - 1];
            let is_low =
                |i: usize| valuations[i] < levels[i] && e * valuations[i] < (i as u32 + 1) * last;
            if (0..b.len()).any(is_low) {
                return None;
            }
            least = different + 2 * (1..e).map(|k| k * last / e).sum::<u32>();
            if last < self.level && num_integer::gcd(last, e) == 1 {
                most = least;
            }
        }
        let mut needed = self.needed.borrow_mut();
        let entry = needed.entry((factor, b.len(), valuations));
        let (known, terms) = entry.or_insert_with(|| self.terms(b.len(), levels, valuations));
        let (known, discriminant) = (*known, self.value(terms, b));
        let label = match local.split(discriminant).filter(|&(valuation, _)| valuation < known) {
            // By Hensel's lemma the residue fixes the algebra.
            Some((0, class)) => 1 << class,
            Some((valuation, class)) if (least..=most).contains(&valuation) => {
                product(1 << class, local.near_one(known - valuation))
            }
            None if known <= most => *allowed,
            _ => 0,
        };
        Some(label & allowed).filter(|&label| label != 0)
    }
}
