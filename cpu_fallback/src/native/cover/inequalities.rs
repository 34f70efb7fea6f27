//! Two inequalities Σ|Vᵢ|² ≤ 1 that the scaled coefficients meet in the region over an imaginary
//! field. Each Vᵢ is a polynomial in b, c and their conjugates, and has degree at most 1 in d and e.
//! The coefficients were fitted to leave little volume, and the test below proves the inequalities.
//!
//! Proof: "The covers of small families" in docs/proofs.md.

use num_complex::Complex64;

/// A coefficient, the exponents of b, b̄, c and c̄, and 1 or 2 for a factor d or e.
pub(super) struct Term(f64, [u8; 4], u8);

/// A capital stands for a conjugate.
const fn t(coefficient: f64, monomial: &str) -> Term {
    let (mut term, mut i) = (Term(coefficient, [0; 4], 0), 0);
    while i < monomial.len() {
        match monomial.as_bytes()[i] {
            letter @ (b'd' | b'e') => term.2 = letter - b'c',
            letter @ (b'b' | b'c') => term.1[2 * (letter - b'b') as usize] += 1,
            letter => term.1[2 * (letter - b'B') as usize + 1] += 1,
        }
        i += 1;
    }
    term
}

/// The first has no e. Each has at most 11 Vᵢ, of at most 6 terms.
#[rustfmt::skip]
pub(super) const INEQUALITIES: [&[&[Term]]; 2] = [
    &[
        &[t(-5.99, "cC"), t(1.71, "bB"), t(-3.58, "bbBB"), t(-20.97, "BBd")],
        &[t(-6.68, "Bc"), t(47.56, "bBBc"), t(14.83, "bbC")],
        &[t(2.17, "b"), t(-68.82, "bcC"), t(-4.06, "bbB"), t(-26.21, "Bd")],
        &[t(-2.94, "c"), t(179.39, "ccC"), t(6.97, "bBc"), t(44.44, "bbbC"), t(-233.74, "bCd")],
        &[t(-0.47, "c"), t(14.87, "bBc"), t(9.54, "bbbC"), t(-94.94, "bCd")],
        &[t(60.55, "Bcc"), t(-5.06, "bb"), t(31.33, "bbbB"), t(1.38, "d"), t(-81.87, "bBd")],
        &[t(-3.58, "Bcc"), t(0.41, "bb"), t(12.30, "d"), t(-61.24, "bBd")],
        &[t(-6.05, "Bcc"), t(-0.63, "bb"), t(21.20, "bBd")],
        &[t(0.5, "d")],
    ],
    &[
        &[t(-7.85, "cC"), t(4.57, "bB"), t(-8.87, "bbBB"), t(-20.96, "BBd")],
        &[t(10.68, "Bc"), t(-51.22, "bBBc"), t(-10.36, "bbC"), t(-6.96, "Cd"), t(11.80, "BBe")],
        &[t(1.67, "b"), t(-35.35, "bcC"), t(-1.99, "bbB"), t(-9.03, "Bd"), t(-115.22, "Ce")],
        &[t(14.39, "bcC"), t(0.49, "bbB"), t(-1.28, "Bd"), t(137.97, "Ce")],
        &[t(0.71, "c"), t(-69.17, "ccC"), t(-12.10, "bBc"), t(-14.64, "bbbC"), t(196.37, "bCd"),
          t(49.01, "Be")],
        &[t(-0.84, "c"), t(40.22, "ccC"), t(2.14, "bBc"), t(25.33, "bbbC"), t(39.32, "Be")],
        &[t(-25.48, "Bcc"), t(4.52, "bb"), t(-21.45, "bbbB"), t(-9.81, "d"), t(86.94, "bBd")],
        &[t(-18.96, "Bcc"), t(-5.65, "bbbB"), t(-4.72, "d"), t(51.09, "bBd")],
        &[t(16.91, "bbBc"), t(-16.05, "Bcd"), t(50.13, "e"), t(-89.64, "bBe")],
        &[t(7.56, "bc"), t(-5.13, "bbBc"), t(147.09, "Bcd"), t(-201.17, "bBe")],
        &[t(0.5, "e")],
    ],
];

/// For each Vᵢ of an inequality at these b and c: its constant term, and its factors of d and e. Zeros
/// follow the last.
#[inline(always)]
pub(super) fn forms(inequality: &[&[Term]], [b, c]: [Complex64; 2]) -> [[Complex64; 3]; 11] {
    assert!(inequality.len() <= 11 && inequality.iter().all(|terms| terms.len() <= 6));
    let mut forms = [[Complex64::ZERO; 3]; 11];
    // With no loop, the compiler works out what each term needs.
    macro_rules! add_terms {
        ($($row:literal)*) => { $(add_terms!($row: 0 1 2 3 4 5);)* };
        ($row:literal: $($k:literal)*) => {$(
            if let Some(term) = inequality.get($row).and_then(|terms| terms.get($k)) {
                forms[$row][usize::from(term.2)] += term.at(b, c);
            }
        )*};
    }
    add_terms!(0 1 2 3 4 5 6 7 8 9 10);
    forms
}

impl Term {
    /// Without its factor d or e.
    #[inline(always)]
    fn at(&self, b: Complex64, c: Complex64) -> Complex64 {
        let &Self(coefficient, [i, j, k, l], _) = self;
        coefficient
            * match (i + j, k + l) {
                (_, 0) => power(b, i, j),
                (0, _) => power(c, k, l),
                _ => power(b, i, j) * power(c, k, l),
            }
    }
}

/// xⁱ·x̄ʲ.
#[inline(always)]
fn power(x: Complex64, i: u8, j: u8) -> Complex64 {
    let y = if i > j { x } else { x.conj() };
    let turned = [Complex64::ONE, y, y * y, y * y * y][usize::from(i.abs_diff(j))];
    turned * [1.0, x.norm_sqr(), x.norm_sqr() * x.norm_sqr()][usize::from(i.min(j))]
}

#[cfg(test)]
mod tests {
    use martinet::native::{BUDGET, UNIT_RADII};

    use super::*;

    /// No Vᵢ has a greater degree in the roots.
    const DEGREE: f64 = 9.0;

    /// Whether no point of a box of roots is where ‖V‖ is greatest, if that exceeds `bound`. The
    /// roots are 1 and −1/4 + (±x ± y ± z)/2 with an even number of minus signs, up to a scale. The
    /// box holds the real parts of x, y and z and then their imaginary parts.
    fn is_clear<const I: usize>(bound: f64, centre: [f64; 6], radii: [f64; 6]) -> bool {
        let ([x, y, z], [r, s, t, u, v, w]) =
            ([0, 1, 2].map(|i| Complex64::new(centre[i], centre[i + 3])), radii);
        let roots = [x + y + z, x - y - z, y - x - z, z - x - y].map(|sum| 0.5 * sum - 0.25);
        let reach = 1.000_001 + 0.5 * Complex64::new(r + s + t, u + v + w).norm_sqr().sqrt();
        // By symmetry 1 is a largest root, Re x ≥ Re y ≥ |Re z|, and Im x ≥ 0.
        if x.re + r < y.re - s
            || y.re + s < z.re.abs() - t
            || x.im + u < 0.0
            || roots.iter().any(|root| root.norm_sqr() > reach * reach)
        {
            return true;
        }
        let tau = 1.25 + x.norm_sqr() + y.norm_sqr() + z.norm_sqr();
        let distance: f64 = radii.iter().map(|radius| radius * radius).sum();
        // The square of the angle from the centre to any point of the box is less than this.
        let angle = distance / (tau - distance).max(1e-9);
        let limit = bound * (1.0 - 0.5 * DEGREE * DEGREE * angle);
        if limit > 0.5 {
            let (scale, mut g) = ((f64::from(BUDGET) / tau).sqrt(), [Complex64::ZERO; 6]);
            (g[0], g[1]) = (Complex64::ONE, (-scale).into());
            for (i, root) in roots.into_iter().enumerate() {
                (1..i + 3).rev().for_each(|k| g[k] -= g[k - 1] * root * scale);
            }
            let values =
                forms(INEQUALITIES[I], [g[2], g[3]]).map(|[x, y, z]| x + y * g[4] + z * g[5]);
            let square: f64 = values.iter().map(|value| value.norm_sqr()).sum();
            if square <= limit * limit || square > bound * bound {
                return square <= limit * limit;
            }
        }
        let longest = (0..6).find(|&i| radii[i] > radii[(i + 5) % 6]).unwrap_or(0);
        [-0.5, 0.5].into_iter().all(|side| {
            let (mut centre, mut radii) = (centre, radii);
            centre[longest] += side * radii[longest];
            radii[longest] /= 2.0;
            is_clear::<I>(bound, centre, radii)
        })
    }

    #[test]
    fn both_inequalities_hold_in_the_whole_region() {
        let searches: [fn(_, _, _) -> _; INEQUALITIES.len()] = [is_clear::<0>, is_clear::<1>];
        for (inequality, is_clear) in INEQUALITIES.into_iter().zip(searches) {
            let mut size = 0.0;
            for terms in inequality {
                let degree = |&Term(_, [i, j, k, l], last): &Term, sign: i32| {
                    let [b, c] = [(i, j), (k, l)].map(|(x, y)| i32::from(x) + sign * i32::from(y));
                    2 * b + 3 * c + [0, 4, 5][usize::from(last)]
                };
                for term @ &Term(coefficient, [i, j, k, l], last) in *terms {
                    assert!(f64::from(degree(term, 1)) <= DEGREE);
                    // So turning the roots keeps |Vᵢ|.
                    assert_eq!(degree(term, -1), degree(&terms[0], -1));
                    let [b, c, d, e] = UNIT_RADII.map(f64::from);
                    let powers = libm::pow(b, (i + j).into()) * libm::pow(c, (k + l).into());
                    size += coefficient.abs() * powers * [1.0, d, e][usize::from(last)];
                }
            }
            assert!(size < 40.0);
            assert!(is_clear(0.998, [0.0; 6], [2.0; 6]));
            assert!(!is_clear(0.94, [0.0; 6], [2.0; 6]));
        }
    }
}
