//! What must hold of a unit for the search of it to stay within its ranges.

use crate::QuadraticField;
use crate::native::bounds::martinet_bound;
use crate::native::classes::Classes;
use crate::native::limits::{self, MAX_CHARACTERS, MAX_CONGRUENCES, MAX_IDEALS};
use crate::native::sieve::ideals::{Ideal, fewest_ideals};
use crate::native::stored::{StoredCongruence, StoredSlice};
use crate::primes::{is_prime, without};
use crate::quadratic::absolute_values;
use crate::ramification::prime::PrimeIdeal;

fn require(holds: bool, cause: impl Into<String>) -> Result<(), String> {
    if holds { Ok(()) } else { Err(cause.into()) }
}

/// The base field, where the primes are only a condition on the fields found.
pub(in crate::native) fn field_apart_from(
    [t, n]: [i64; 2],
    primes: &[u32],
) -> Result<QuadraticField, String> {
    let field = QuadraticField::new(t, n).ok_or(format!(
        "the trace {t} and the norm {n} give no basis of a quadratic field's integers"
    ))?;
    limits::check_field(field, &[]).map_err(|error| error.to_string())?;
    let are_primes = primes.is_sorted_by(|p, q| p < q) && primes.iter().all(|&p| is_prime(p));
    require(are_primes, "the primes must be primes, in rising order").map(|()| field)
}

pub(in crate::native) fn field(basis: [i64; 2], primes: &[u32]) -> Result<QuadraticField, String> {
    let field = field_apart_from(basis, primes)?;
    limits::check_field(field, primes).map_err(|error| error.to_string())?;
    let outside = without(field.discriminant().into(), primes);
    require(outside == 1, "a prime that ramifies in the base field is not among the primes")?;
    Ok(field)
}

pub(super) fn slice(
    field: QuadraticField,
    primes: &[u32],
    slice: &StoredSlice,
) -> Result<(), String> {
    let norm = slice.discriminant_norm;
    require(
        norm > 0 && without(norm.into(), primes) == 1,
        "the norm of the discriminant is no product of the primes",
    )?;
    let bound = martinet_bound(field.discriminant() as f64, norm as f64);
    limits::check_bound(bound, limits::MAX_BOUND).map_err(|error| error.to_string())?;
    require(
        slice.a1.iter().all(|x| (-64..=64).contains(x))
            && (slice.a1 == [0; 2]
                || absolute_values(field, slice.a1())
                    .iter()
                    .all(|&size| size <= limits::MAX_TRACE_SIZE)),
        "a1 is too large",
    )?;

    let ideals: Vec<_> = Ideal::all(field, primes).take(MAX_IDEALS).collect();
    let (fewest, most) = (fewest_ideals(&ideals, bound), ideals.len());
    require(
        (fewest..=most).contains(&slice.ideals),
        format!("the sieve must have from {fewest} to {most} ideals"),
    )?;
    require(
        (1..=MAX_CHARACTERS).contains(&slice.characters.len())
            && slice.characters.iter().all(|bits| bits >> slice.ideals == 0),
        format!("there must be from 1 to {MAX_CHARACTERS} characters, with a bit for each ideal"),
    )?;

    congruences(field, primes, &slice.congruences)?;

    let mut keys = slice.parts.iter().map(|part| &part.2).chain([&slice.from]);
    require(
        keys.all(|key| key.len() <= 5 && key.iter().all(|x| x.unsigned_abs() < 1 << 30)),
        "the end of a part must be at most five integers under 2^30",
    )?;
    require(
        !slice.parts.is_empty() && slice.cuts().is_sorted_by(|x, y| x < y),
        "there must be parts, and each must end after it begins",
    )
}

fn congruences(
    field: QuadraticField,
    primes: &[u32],
    all_stored: &[StoredCongruence],
) -> Result<(), String> {
    require(
        all_stored.len() <= MAX_CONGRUENCES
            && all_stored.is_sorted_by(|x, y| (x.p, x.prime) < (y.p, y.prime)),
        format!("there may be congruences at up to {MAX_CONGRUENCES} primes, in rising order"),
    )?;
    let (mut norms, mut pairs) = ([1.0; 4], 1.0);
    for stored in all_stored {
        let p = stored.p;
        require(primes.contains(&p), format!("{p} is not among the primes"))?;
        let above = PrimeIdeal::above(field, p);
        let prime = (above.get(stored.prime)).ok_or(format!("there is no such prime above {p}"))?;
        let classes = Classes::decode(prime, stored)
            .ok_or(format!("the levels or the classes at {p} are out of range"))?;
        (0..4).for_each(|k| norms[k] *= classes.moduli[k].norm() as f64);
        pairs *= classes.most_in_a_family() as f64;
    }
    require(
        norms.iter().all(|&norm| norm <= limits::MAX_MODULUS)
            && pairs <= limits::MAX_FAMILY_CLASSES,
        "the moduli are too large, or have too many classes",
    )
}
