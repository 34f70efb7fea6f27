//! Factors small polynomials modulo a word-sized prime, after Cantor and Zassenhaus.

use rug::Integer;
use rug::ops::Pow;

/// Residues, leading coefficient first and not zero. The zero polynomial is empty.
pub type Polynomial = Vec<u64>;

/// The field with this many elements: an odd prime below 2³¹, so that sums of two products of
/// residues fit in a `u64`.
#[derive(Clone, Copy)]
pub struct FiniteField(pub u64);

impl FiniteField {
    /// That of the first prime above 2³⁰ that is wanted and does not divide the discriminant of a
    /// decic, which is not zero. Fewer than 50 primes of this size divide it.
    pub fn prime_to(discriminant: &Integer, is_wanted: impl Fn(&Integer) -> bool) -> Self {
        let mut p = Integer::from(1 << 30).next_prime();
        while !is_wanted(&p) || discriminant.is_divisible(&p) {
            p.next_prime_mut();
        }
        Self(p.to_u64_wrapping())
    }

    pub fn residue(self, n: i64) -> u64 {
        n.rem_euclid(self.0 as i64) as u64
    }

    /// The integer of least absolute value that is congruent to n.
    pub fn centred(self, n: i64) -> i64 {
        let half = self.0 as i64 / 2;
        self.residue(n + half) as i64 - half
    }

    /// The inverse of a residue that is not zero.
    pub fn inverse(self, a: u64) -> u64 {
        let inverse = Integer::from(a).invert(&self.0.into());
        inverse.expect("the modulus is prime").to_u64_wrapping()
    }

    pub fn product(self, a: &[u64], b: &[u64]) -> Polynomial {
        let mut product = vec![0; (a.len() + b.len()).saturating_sub(1)];
        for (i, x) in a.iter().enumerate() {
            for (sum, y) in product[i..].iter_mut().zip(b) {
                *sum = (*sum + x * y) % self.0;
            }
        }
        trimmed(product)
    }

    /// The quotient and the remainder by a monic divisor.
    pub fn divide(self, mut a: Polynomial, divisor: &[u64]) -> (Polynomial, Polynomial) {
        let steps = (a.len() + 1).saturating_sub(divisor.len());
        for i in 0..steps {
            let factor = self.0 - a[i];
            for (c, d) in a[i + 1..].iter_mut().zip(&divisor[1..]) {
                *c = (*c + factor * d) % self.0;
            }
        }
        let remainder = trimmed(a.split_off(steps));
        (a, remainder)
    }

    /// The monic greatest common divisor of a monic polynomial and another.
    fn gcd(self, mut monic: Polynomial, mut other: Polynomial) -> Polynomial {
        while let Some(&lead) = other.first() {
            let divisor = self.product(&other, &[self.inverse(lead)]);
            other = self.divide(monic, &divisor).1;
            monic = divisor;
        }
        monic
    }

    /// base^exponent modulo the monic f.
    pub fn power(self, base: &[u64], exponent: &Integer, f: &[u64]) -> Polynomial {
        (0..exponent.significant_bits()).rev().fold(vec![1], |power, bit| {
            let mut power = self.product(&power, &power);
            if exponent.get_bit(bit) {
                power = self.product(&power, base);
            }
            self.divide(power, f).1
        })
    }

    /// a − xᵏ.
    fn minus_monomial(self, mut a: Polynomial, k: usize) -> Polynomial {
        while a.len() <= k {
            a.insert(0, 0);
        }
        let index = a.len() - 1 - k;
        a[index] = (a[index] + self.0 - 1) % self.0;
        trimmed(a)
    }

    /// The monic irreducible factors of a monic squarefree polynomial, by rising degree.
    pub fn factors(self, mut f: Polynomial) -> Vec<Polynomial> {
        let mut factors = Vec::new();
        // x^(p^degree) − x is the product of the irreducibles whose degree divides `degree`.
        let (mut frobenius, mut degree) = (vec![1, 0], 1);
        while 2 * degree < f.len() {
            frobenius = self.power(&frobenius, &self.0.into(), &f);
            let part = self.gcd(f.clone(), self.minus_monomial(frobenius.clone(), 1));
            f = self.divide(f, &part).0;
            factors.extend(self.equal_degree_factors(part, degree));
            degree += 1;
        }
        factors.extend((f.len() > 1).then_some(f));
        factors
    }

    /// The factors of a product of distinct monic irreducibles of one degree.
    ///
    /// x + shift is a square modulo some factors and not modulo others. By Weil's bound on
    /// character sums, about half of all shifts tell any two factors apart.
    fn equal_degree_factors(self, f: Polynomial, degree: usize) -> Vec<Polynomial> {
        let half_order = Integer::from(self.0).pow(degree as u32) / 2;
        let (mut factors, mut pending, mut shift) = (Vec::new(), vec![f], 0);
        while let Some(g) = pending.pop() {
            if g.len() == degree + 1 {
                factors.push(g);
            } else if g.len() > 1 {
                shift += 1;
                let symbol = self.power(&[1, shift], &half_order, &g);
                let squares = self.gcd(g.clone(), self.minus_monomial(symbol, 0));
                pending.extend([self.divide(g, &squares).0, squares]);
            }
        }
        factors
    }
}

fn trimmed(mut a: Polynomial) -> Polynomial {
    a.drain(..a.iter().take_while(|&&c| c == 0).count());
    a
}
