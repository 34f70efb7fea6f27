//! Names the field L = F(√u) of an even decic h(x²), where u is a root of h.
//!
//! The integers of L are the (a + z·√u)/2 for which a and w = z²·u are integers of F, and a² ≡ w
//! modulo 4. Twice the T2 of one is Σ|a|² + Σ|w|, so two lattices of rank 5 serve for one of rank 10.
//!
//! Proof: "The table" in docs/quintic.md.

use std::array::from_fn;

use rug::Integer;

use super::canonical::{NEAR, first_of};
use super::factors::{divide_by_square, factorise};
use super::galois;
use super::naming::{Name, Subfield};
use super::quintic_field::{Number, QuinticField, Short, combined, discriminant, newton, plus};
use crate::quintic::Coefficients;
use crate::{Decic, plain};

/// The most vectors that are tried at one prime.
const MAX_TRIALS: i128 = 1 << 14;

/// `None` unless the group is one of 10T34 and 10T36 to 10T39, or if anything is in doubt.
pub(super) fn name(h: &Coefficients) -> Option<Name> {
    let field = QuinticField::new(h)?;
    let group = galois::group_of_even(h, &field.discriminant.into())?;
    let (signs, denominator) = (field.signs()?, field.denominator);

    // |disc L| = dF²·2¹⁰·|N(u)|/index², where the index is that of the x + y·√u with x, y integral.
    let mut factors = factorise(h[4].unsigned_abs().into())?;
    let mut scalars = Scalars { field: &field, basis: field.basis, index: 1 };
    for (&p, &times) in &factors {
        for _ in 0..times / 2 {
            if !scalars.enlarge(p.into())? {
                break;
            }
        }
    }
    let partners = scalars.partners()?;
    for (&p, times) in field.factors.iter().chain([(&2, &5)]) {
        *factors.entry(p).or_default() += 2 * times;
    }
    let index = scalars.index as u128 * partners.iter().flatten().count() as u128;
    divide_by_square(&mut factors, index);

    // Each class modulo 2 has an a within the first bound, and twice a z has the partner 0.
    let (reach, mut traces) =
        field.short((&field.basis, denominator), false, |it| 1.01 * it.iter().sum::<f64>())?;
    traces.push(Short { number: [0; 5], class: 0, low: 0.0, high: 0.0 });
    let lattice = (&scalars.basis, denominator.checked_mul(scalars.index)?);
    let (most, all) = field.short(lattice, true, |heights| 4.04 * heights[0])?;
    let all = Vec::from_iter(all.into_iter().filter_map(|z| Some((partners[z.class]?, z))));
    let mut least = [f64::INFINITY; 32];
    traces.iter().for_each(|a| least[a.class] = least[a.class].min(a.high));
    let bound = above(all.iter().map(|(class, z)| least[*class] + z.high));
    (bound < most && all.iter().all(|(_, z)| bound < reach + z.low)).then_some(())?;
    let mut rivals = Vec::new();
    for (class, z) in all.iter().filter(|(_, z)| z.low <= bound) {
        for a in traces.iter().filter(|a| a.class == *class && a.low + z.low <= bound) {
            rivals.push((a.number, Some(scalars.square(&z.number)?)));
        }
    }
    let polynomial = Decic(first(&field, signs, &rivals)?);

    traces.retain(Short::is_irrational);
    let bound = above(traces.iter().map(|a| a.high));
    let rivals = Vec::from_iter(traces.iter().filter(|a| a.low <= bound).map(|a| (a.number, None)));
    let subfield = Subfield((bound < reach).then(|| first(&field, signs, &rivals))??[..6].into());
    Some(Name { polynomial, subfield, factors, real_places: 2 * signs[0], group: Some(group) })
}

/// A little more than the least of these.
fn above(lengths: impl Iterator<Item = f64>) -> f64 {
    lengths.fold(f64::INFINITY, f64::min) * (1.0 + NEAR)
}

/// A lattice of z for which z²·u is an integer.
struct Scalars<'a> {
    field: &'a QuinticField,
    /// Over the field's denominator times `index`.
    basis: [Number; 5],
    /// That of the integers of F in it, which is under 2¹⁴.
    index: i128,
}

impl Scalars<'_> {
    /// z²·u.
    fn square(&self, z: &Number) -> Option<Number> {
        let Self { field, index, .. } = *self;
        field.product(&field.times_u(z)?, z, field.denominator * index * index)
    }

    /// Adds a z/p to the lattice, and tells whether there is one. Then z·u/p is an integer too.
    fn enlarge(&mut self, p: i128) -> Option<bool> {
        let field = self.field;
        let row = |z| {
            let row = field.coordinates(field.times_u(z)?.map(|c| c / self.index))?;
            Some(Vec::from(row.map(Integer::from)))
        };
        let rows = self.basis.iter().map(row).collect::<Option<_>>()?;
        let kernel = plain::relations(rows, &p.into()).ok()?;
        let kernel: [Number; 5] =
            from_fn(|i| from_fn(|k| kernel.get(i).map_or(0, |it| it[k].to_i128_wrapping())));
        // Each relation ends in a 1, at a later place than those before it.
        for (last, top) in
            kernel.iter().map_while(|it| it.iter().rposition(|&c| c != 0)).enumerate()
        {
            let count = Some(p.pow(last as u32)).filter(|&count| count <= MAX_TRIALS)?;
            for digits in count..2 * count {
                let factors = combined(&kernel, from_fn(|k| digits / p.pow(k as u32) % p))?;
                let z = combined(&self.basis, factors.map(|c| c % p))?;
                if field.coordinates(self.square(&z)?)?.iter().all(|c| c % (p * p) == 0) {
                    for x in &mut self.basis {
                        *x = plus([0; 5], p, x)?;
                    }
                    (self.basis[top], self.index) = (z, self.index * p);
                    return Some(true);
                }
            }
        }
        Some(false)
    }

    /// For each class of z modulo 2, the class of the a with a² ≡ z²·u modulo 4, if there is one.
    fn partners(&self) -> Option<Vec<Option<usize>>> {
        let field = self.field;
        let member = |basis, class: usize| combined(basis, from_fn(|k| (class >> k & 1) as i128));
        let residue = |x| Some(field.coordinates(x)?.map(|c| c as u8 & 3));
        let square =
            |class| member(&field.basis, class).and_then(|a| residue(field.times(&a, &a)?));
        let squares = (0..32).map(square).collect::<Option<Vec<_>>>()?;
        let partner = |class| {
            let own = residue(self.square(&member(&self.basis, class)?)?)?;
            Some(squares.iter().position(|&it| it == own))
        };
        (0..32).map(partner).collect()
    }
}

/// The integer (a + √w)/2 of L, or else the integer a of F.
type Rival = (Number, Option<Number>);

/// The canonical polynomial, from integers that may have the least T2, one for each sign. A quintic
/// comes times x⁵. `None` unless their values of T2 are seen to differ by rational numbers.
fn first(
    field: &QuinticField,
    [positive, negative]: [u32; 2],
    rivals: &[Rival],
) -> Option<[i64; 11]> {
    // 5·(Σ|a|² + Σ|w|) is an integer, plus what the two numbers with it determine.
    let split = |(a, w): &Rival| {
        let (exact, rest) = if positive + negative == 5 {
            (field.trace(&field.times(a, a)?)?.checked_mul(5)?, [0; 5])
        } else {
            let rest = [0, a[1], a[2], a[3], a[4]];
            (field.trace(a)?.checked_pow(2)?, rest.max(rest.map(|c| -c)))
        };
        Some(match w.filter(|_| positive.max(negative) == 5) {
            Some(w) => (exact.checked_add(field.trace(&w)?.checked_mul(5)?.abs())?, (rest, None)),
            None => (exact, (rest, *w)),
        })
    };
    let parts = rivals.iter().map(split).collect::<Option<Vec<_>>>()?;
    let least = parts.iter().min().filter(|least| parts.iter().all(|it| it.1 == least.1))?;
    let shortest = Vec::from_iter(rivals.iter().zip(&parts).filter(|it| it.1 == least));
    let with_discriminant = |&(rival, _): &(&Rival, _)| {
        let b = polynomial(field, rival)?;
        let size = match rival.1 {
            _ if shortest.len() == 1 => Integer::new(),
            Some(_) => plain::discriminant(&Decic(b)),
            None => discriminant(&from_fn(|k| b[k + 1]))?.into(),
        };
        Some((size, b))
    };
    first_of(shortest.iter().map(with_discriminant))
}

/// The norm of x² − a·x + b, whose root is the rival.
fn polynomial(field: &QuinticField, (a, w): &Rival) -> Option<[i64; 11]> {
    let b = w.map_or(Some([0; 5]), |w| plus(field.times(a, a)?, -1, &w))?.map(|c| c / 4);
    let (mut powers, mut sums) = ([[2 * field.denominator, 0, 0, 0, 0], *a], [0; 11]);
    let mut coefficients = [1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0];
    for k in 1..=if w.is_some() { 10 } else { 5 } {
        if k > 1 {
            let next = plus(field.times(a, &powers[1])?, -1, &field.times(&b, &powers[0])?)?;
            powers = [powers[1], next];
        }
        sums[k] = field.trace(&powers[1])?;
        let sum = newton(&coefficients[1..k], &sums[1..k])?.checked_sub(sums[k])?;
        coefficients[k] = i64::try_from(sum / k as i128).ok().filter(|&c| c > i64::MIN)?;
    }
    Some(coefficients)
}
