//! The workunit file.

use std::fmt;

use super::{modulus, options};
use crate::getdecics::unit::{Unit, Vector};
use crate::primes::without;
use crate::syntax::cursor::{Cursor, Lines};
use crate::syntax::polynomial::{monic, write_monic};
use crate::syntax::{Result, Warning};
use crate::{Element, QuadraticField};

/// The most vectors in one file. Written tightly, they take seven times less room than in memory.
const MAX_VECTORS: usize = 1_000_000;

impl Unit {
    /// Reads a workunit, and checks everything that does not need its bound.
    pub fn parse(text: &str) -> Result<(Self, Vec<Warning>)> {
        let mut lines = Lines::new(text);
        let mut warnings = Vec::new();
        let field = base_field(lines.require("the base field")?)?;
        let primes = primes(lines.require("the set of primes")?, field)?;

        let mut line = lines.require("the line `[modulus, D, vector, ...]`")?;
        line.expect(b'[', "`[modulus, D, vector, ...]`")?;
        let modulus = modulus::parse(&mut line, field)?;
        line.expect(b',', "`,` and D after the modulus")?;
        let place = line.mark();
        let discriminant_norm = line.big_integer("D, a positive integer")?;
        if discriminant_norm <= 0 {
            return Err(place.error("D must be positive"));
        }
        let mut vectors = Vec::new();
        while line.eat(b',') {
            if vectors.len() == MAX_VECTORS {
                return Err(line.error(format!("a unit may hold at most {MAX_VECTORS} vectors")));
            }
            vectors.push(vector(&mut line)?);
        }
        line.expect(b']', "`,` and a vector, or the closing `]`")?;
        line.expect_end()?;
        if vectors.is_empty() {
            warnings.push(line.warning("the unit has no vectors: nothing is searched"));
        }

        let (scale, limits) = options::parse(lines, vectors.len(), &mut warnings)?;
        let unit = Self { field, primes, modulus, discriminant_norm, vectors, scale, limits };
        Ok((unit, warnings))
    }
}

fn base_field(mut line: Cursor) -> Result<QuadraticField> {
    let place = line.mark();
    if line.clone().eat_phrase("# The search") || monic::<11>(&mut line.clone(), "").is_ok() {
        return Err(place.error("this looks like a result, not a workunit"));
    }
    let [_, b, c] = monic(&mut line, "the base field, `x^2 + c`, `x^2 + x + c` or `x^2 - x + c`")?;
    if !(-1..=1).contains(&b) {
        return Err(place.error("the coefficient of x in the base polynomial must be 0, 1 or -1"));
    }
    // For x² − d with d ≡ 1 mod 4, w is (x − 1)/2.
    let (t, n) = if b == 0 && c.rem_euclid(4) == 3 { (-1, c.div_euclid(4) + 1) } else { (-b, c) };
    let max = QuadraticField::MAX_NORM;
    if !(-max..=max).contains(&n) {
        return Err(place
            .error(format!("the base field is too large: the limit for the norm of w is {max}")));
    }
    QuadraticField::new(t, n).ok_or_else(|| {
        let d = t * t - 4 * n;
        place.error(if d >= 0 && d.isqrt().pow(2) == d {
            "the base polynomial is reducible".into()
        } else {
            format!("the base polynomial does not give the full ring of integers: {d} is not a fundamental discriminant")
        })
    })
}

fn primes(mut line: Cursor, field: QuadraticField) -> Result<Vec<u32>> {
    let start = line.mark();
    line.expect(b'[', "the set of primes, such as `[2, 5]`")?;
    let mut primes = Vec::new();
    while !line.eat(b']') {
        if !primes.is_empty() {
            line.expect(b',', "`,` or `]` in the set of primes")?;
        }
        let place = line.mark();
        let p = line.prime()?;
        if primes.contains(&p) {
            return Err(place.error(format!("the prime {p} is listed twice")));
        }
        if primes.len() == Unit::MAX_PRIMES {
            return Err(place.error(format!("S may hold at most {} primes", Unit::MAX_PRIMES)));
        }
        primes.push(p);
    }
    line.eat(b'~');
    line.expect_end()?;
    primes.sort_unstable();

    let rest = without(field.discriminant().into(), &primes).to_u32_wrapping();
    if let Some(p) = (2..=rest).find(|p| rest.is_multiple_of(*p)) {
        let cause = format!("the prime {p} ramifies in the base field, so it must be in S");
        return Err(start.error(cause));
    }
    Ok(primes)
}

fn vector(line: &mut Cursor) -> Result<Vector> {
    line.expect(b'[', "a vector `[a1, c2, c3, c4, c5]`")?;
    let mut vector = [Element::ZERO; 5];
    for (k, element) in vector.iter_mut().enumerate() {
        if k > 0 {
            line.expect(b',', "`,` (a vector has five elements)")?;
        }
        *element = line.element(Unit::MAX_COORDINATE)?;
    }
    line.expect(b']', "`]` (a vector has five elements)")?;
    Ok(vector)
}

/// The workunit file, which GetDecics reads too.
impl fmt::Display for Unit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_monic(f, &[1, -self.field.t(), self.field.n()])?;
        write!(f, "\n{:?}\n[", self.primes)?;
        // The modulus is the first power of its Hermite basis.
        let [first, second] = self.modulus.basis();
        write!(f, "Mat([[{}, {}; 0, {}], 1])", first.u, second.u, second.v)?;
        write!(f, ", {}", self.discriminant_norm)?;
        // Generated searches are gigabytes of vectors, so these avoid the formatting machinery.
        let mut text = String::new();
        let mut digits = itoa::Buffer::new();
        for vector in &self.vectors {
            text.clear();
            for (k, element) in vector.iter().enumerate() {
                text.push_str(if k == 0 { ", [[" } else { "]~, [" });
                text.push_str(digits.format(element.u));
                text.push_str(", ");
                text.push_str(digits.format(element.v));
            }
            text.push_str("]~]");
            f.write_str(&text)?;
        }
        f.write_str("]\n")?;
        options::write(f, self.scale, self.limits)
    }
}
