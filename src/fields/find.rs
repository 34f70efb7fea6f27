//! Tells which polynomials define given fields, without factoring any integer.
//!
//! The number of roots of a polynomial among the p-adic numbers depends only on its field. If each
//! of its roots modulo p is simple, it has just as many there, by Hensel's lemma. A few primes thus
//! prove nearly every polynomial to define another field, and PARI/GP decides on the rest.

use martinet::Decic;
use rug::Integer;

use super::field::Field;
use super::naming;
use super::pari::{self, Canonical, Pari};
use super::table::Table;
use crate::error::{Error, Result};
use crate::monitor::Monitor;
use crate::scope::pasted::PastedPolynomial;

/// The number of primes that are compared.
const PRIMES: usize = 48;

/// The fields that are looked for.
pub struct Wanted {
    fields: Vec<Sought>,
    /// Those from 11 to 2¹⁴.
    primes: Vec<u32>,
    pari: Pari,
}

struct Sought {
    coefficients: Vec<Integer>,
    /// The indices of some primes, each with the number of p-adic roots.
    roots: Vec<(usize, usize)>,
}

impl Wanted {
    pub fn new(texts: &[String], monitor: &Monitor) -> Result<Self> {
        let bad = |index: usize, cause: &str| {
            let which = format!(", number {}, {:.80}", index + 1, texts[index]);
            let which = if texts.len() > 1 { &which } else { "" };
            Error::BadInput(format!("the polynomial to find{which}: {cause}"))
        };
        let parse = |(i, text): (usize, &String)| text.parse().map_err(|why: String| bad(i, &why));
        let polynomials: Vec<PastedPolynomial<10>> =
            texts.iter().enumerate().map(parse).collect::<Result<_>>()?;
        let calls = Vec::from_iter(polynomials.iter().map(|it| format!("irreducible({:?})", it.0)));
        let pari = Pari::new(None, monitor);
        if let Some(index) = pari.evaluate::<bool>(&calls)?.iter().position(|is| !is) {
            return Err(bad(index, "it is reducible"));
        }
        let primes = (11..1 << 14).filter(|&p: &u32| (2..=p.isqrt()).all(|q| p % q != 0));
        let primes = Vec::from_iter(primes);
        let sought = |PastedPolynomial(coefficients)| {
            let residues = |p| std::array::from_fn(|i| coefficients[i].mod_u(p));
            let roots = |(index, &p)| Some((index, simple_roots(residues(p), p)?));
            let roots = primes.iter().enumerate().filter_map(roots).take(PRIMES).collect();
            Sought { roots, coefficients }
        };
        Ok(Self { fields: polynomials.into_iter().map(sought).collect(), primes, pari })
    }

    /// The indices of the fields that the decic, which may be reducible, defines.
    pub fn defined_by(&self, decic: Decic) -> Result<Vec<usize>> {
        // Its roots are counted once, and for no more primes than are needed.
        let mut counts = Vec::new();
        let mut differs = |&(index, count): &(usize, usize)| {
            for &p in self.primes.get(counts.len()..=index).unwrap_or_default() {
                counts.push(simple_roots(decic.0.map(|c| c.rem_euclid(p.into()) as u32), p));
            }
            counts[index].is_some_and(|own| own != count)
        };
        let mut defined = Vec::new();
        for (index, Sought { coefficients, roots }) in self.fields.iter().enumerate() {
            let call = || format!("has_root({}, {coefficients:?})", pari::key(&decic));
            if !roots.iter().any(&mut differs) && self.pari.evaluate::<bool>(&[call()])? == [true] {
                defined.push(index);
            }
        }
        Ok(defined)
    }

    /// The row of each field in a table.
    pub fn rows(&self, table: &Table) -> Result<Vec<Option<Field>>> {
        let (mut rows, mut open) = (vec![None; self.fields.len()], self.fields.len());
        let mut fields = table.fields.watched(&self.pari.monitor);
        while let Some(field) = fields.next().filter(|_| open > 0).transpose()? {
            for index in self.defined_by(field.polynomial())? {
                open -= usize::from(rows[index].replace(field.clone()).is_none());
            }
        }
        Ok(rows)
    }

    /// One of the fields with its subfields, unless that needs a hard factorisation.
    pub fn field(&self, index: usize) -> Result<Option<Field>> {
        let call = format!("canonical({:?})", self.fields[index].coefficients);
        let name = match self.pari.evaluate(&[call])?[..] {
            [Canonical::Field(name) | Canonical::Wreath(name, ..)] => Decic(name),
            _ => return Ok(None),
        };
        let mut field = Vec::from_iter(naming::fields(&[name], &self.pari)?.into_iter().flatten());
        naming::add_subfields(&mut field, &self.pari).map(|()| field.pop())
    }
}

/// The number of roots modulo a prime below 2¹⁴, unless one of them is multiple.
fn simple_roots(residues: [u32; 11], p: u32) -> Option<usize> {
    (0..p).try_fold(0, |count, x| {
        let horner = |(value, slope), &c| ((value * x + c) % p, (slope * x + value) % p);
        match residues.iter().fold((0, 0), horner) {
            (0, 0) => None,
            (value, _) => Some(count + usize::from(value == 0)),
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn simple_roots_are_as_many_as_the_p_adic_ones() {
        let (mut random, mut calls, mut counts) = (fastrand::Rng::with_seed(1), vec![], vec![]);
        for p in [11, 13, 16381].repeat(20) {
            let f: [u32; 11] = std::array::from_fn(|i| if i == 0 { 1 } else { random.u32(..p) });
            if let Some(count) = simple_roots(f, p) {
                calls.push(format!("print(#polrootspadic(Pol({f:?}), {p}, 20))"));
                counts.push(count);
            }
        }
        assert!(counts.len() > 40 && counts.contains(&2));
        assert_eq!(Pari::new(None, &Monitor::default()).evaluate::<usize>(&calls).unwrap(), counts);
    }

    #[test]
    fn what_the_primes_leave_open_is_decided_by_pari() {
        let mut wanted = Wanted::new(&["x^10 - 125".into()], &Monitor::default()).unwrap();
        wanted.fields[0].roots.clear();
        let is = |text: &str| wanted.defined_by(text.parse().unwrap()).unwrap() == [0];
        assert_eq!(["x^10 - 5120", "x^10 - 160", "x^10 - 25"].map(is), [true, false, false]);
    }
}
