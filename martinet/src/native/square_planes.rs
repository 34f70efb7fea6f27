//! *Square planes*, on which Δ is five times the square of a polynomial in e. The sieve can pass the
//! whole of one, so covers leave them out, and they are searched here.
//!
//! Each has an element q whose norm, apart from a few primes, is a power if the quintic gives a
//! field: see "Square planes" in `docs/native-proofs.md`.

use rug::Integer;

use super::centring::centred;
use super::congruences::widen;
use super::families::Family;
use super::ideals::is_prime;
use super::power_sieve::{PowerSieve, STRETCH};
use super::slice::Slice;
use crate::{Control, Element, Quintic, Stopped, plain};

/// The kinds of square plane.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Shape {
    /// x⁵ + e.
    Pure,
    /// x⁵ + 5β·x³ + 5β²·x + e.
    Dickson,
    /// x⁵ + 10β·x³ + 45β²·x + e.
    Brioschi,
    /// x⁵ + 30s²·x³ − 100s³·x² + 105s⁴·x + e.
    Klein,
}

/// What the quintics of a square plane must meet: apart from `primes`, the norm of
/// q = `factor`·(3125e)^`degree` + `constant` is a power with this exponent, and is not zero.
pub(super) struct PowerTest {
    pub factor: i64,
    pub degree: u32,
    /// As coordinates (u, v).
    pub constant: [Integer; 2],
    pub exponent: u32,
    pub primes: Vec<u32>,
}

impl Slice {
    /// The shapes of the square planes with these 25b and 125c of the region, each with its 625d.
    #[inline]
    pub(super) fn square_planes(&self, b: Element, c: Element) -> [Option<(Shape, Element)>; 2] {
        let square = self.field.mul(b, b);
        let plane = |shape, numerator: i64, denominator: i64| {
            let Element { u, v } = square * numerator;
            (u % denominator == 0 && v % denominator == 0)
                .then(|| (shape, Element::new(u / denominator, v / denominator)))
        };
        match (b == Element::ZERO, c == Element::ZERO) {
            (true, true) => [Some((Shape::Pure, b)), None],
            (false, true) => [plane(Shape::Dickson, 1, 5), plane(Shape::Brioschi, 9, 20)],
            _ if self.field.mul(c, c) * 27 == self.field.mul(square, b) * 10 => {
                [plane(Shape::Klein, 7, 60), None]
            }
            _ => [None; 2],
        }
    }

    fn power_test(&self, shape: Shape, b: Element, c: Element) -> PowerTest {
        let multiple = |factor: i64, elements: &[Element]| {
            (elements.iter()).fold([factor.into(), Integer::new()], |product, &x| {
                self.times(product, x)
            })
        };
        // The norm of 25b is under 2³².
        let norm = self.field.norm(b).unsigned_abs();
        let dividing = |power: u32| {
            let divides =
                move |&p: &u32| norm.is_multiple_of(u64::from(p).pow(power)) && is_prime(p);
            (2..=norm.isqrt() as u32).filter(divides).chain([2, 3])
        };
        let (factor, degree, constant, exponent, mut primes) = match shape {
            Shape::Pure => (1, 1, multiple(0, &[]), 5, Vec::new()),
            Shape::Dickson => (3125, 2, multiple(4, &[b; 5]), 2, Vec::new()),
            Shape::Brioschi => (3125, 2, multiple(54, &[b; 5]), 3, dividing(2).collect()),
            // Each prime greater than 5 that divides this norm does so twice.
            Shape::Klein => (250, 1, multiple(-147, &[b, c]), 2, dividing(2).collect()),
        };
        primes.extend(self.primes.iter().chain(&[5]));
        PowerTest {
            factor,
            degree,
            constant,
            exponent,
            primes,
        }
    }

    fn times(&self, [u, v]: [Integer; 2], x: Element) -> [Integer; 2] {
        let top = v.clone() * x.v;
        [
            u.clone() * x.u - top.clone() * self.field.n(),
            u * x.v + v * x.u + top * self.field.t(),
        ]
    }

    /// For 3125e.
    fn meets(&self, test: &PowerTest, e: Element) -> bool {
        let [u, v] = (0..test.degree).fold([test.factor.into(), Integer::new()], |power, _| {
            self.times(power, e)
        });
        let (u, v) = (u + &test.constant[0], v + &test.constant[1]);
        let norm = (u.clone() + v.clone() * self.field.t()) * u + v.square() * self.field.n();
        norm != 0
            && plain::without(norm, &test.primes)
                .root_rem(Integer::new(), test.exponent)
                .1
                == 0
    }

    /// For a quintic of a family. False only if it lies on a square plane, and cannot give a field.
    pub fn passes_power_test(&self, g: &Quintic) -> bool {
        let [b, c, d, e] = centred(self.field, g);
        let mut planes = self.square_planes(b, c).into_iter().flatten();
        planes.all(|(shape, own)| own != d || self.meets(&self.power_test(shape, b, c), e))
    }

    /// The quintics of a family's square planes that pass the sieve, within the bounds in closed form.
    #[inline]
    pub fn square_plane_survivors(
        &self,
        family: &Family,
        control: &Control,
    ) -> Result<Vec<Quintic>, Stopped> {
        let mut survivors = Vec::new();
        for (i, &a4) in family.square_planes.iter().enumerate() {
            if (family.rows[0]..family.rows[1]).contains(&a4[1]) {
                let [b, c, ..] = family.centred;
                let (shape, _) = self.square_planes(b, c)[i].expect("the family's own");
                self.search_square_plane(
                    family,
                    a4,
                    &self.power_test(shape, b, c),
                    &mut survivors,
                    control,
                )?;
            }
        }
        Ok(survivors)
    }

    fn search_square_plane(
        &self,
        family: &Family,
        a4: [i32; 2],
        test: &PowerTest,
        survivors: &mut Vec<Quintic>,
        control: &Control,
    ) -> Result<(), Stopped> {
        let (mut g, congruences) = (self.quintic(family, a4, [0; 2]), &self.congruences);
        let ranges = family.classes.map(|[start, end]| start..end);
        let Some(ranges) = congruences.narrowed(&ranges, 2, g.0[3]) else {
            return Ok(());
        };
        let (lattice, anchor) = (&congruences.lattices[3], g.0[4]);
        let rectangle = family
            .e_radii
            .map(|radius| [-f64::from(radius), f64::from(radius)]);
        let points = 4.0 * family.e_radii[0] * family.e_radii[1] * self.geometry.a5_density;
        let step = lattice.basis[0] * 3125;
        let sieve = PowerSieve::new(
            self.field,
            test,
            step,
            f64::from(points) * congruences.count(&ranges),
        );
        for share in congruences.a5_shares(&ranges) {
            g.0[4] = anchor + widen(share);
            let (origin, e) = (g.0[4], centred(self.field, &g)[3]);
            for (y, row) in self.grids[2].rows(self.bounds.of_centred[3].of(e), rectangle) {
                for start in row.clone().step_by(STRETCH) {
                    control.check()?;
                    let first = e + lattice.point(Element::ZERO, start, y) * 3125;
                    for x in sieve.survivors(first, (row.end - start) as usize) {
                        g.0[4] = lattice.point(origin, start + x, y);
                        if self.meets(test, first + step * x) && self.agrees_with_a_class(&g) {
                            survivors.push(g);
                        }
                    }
                }
            }
        }
        Ok(())
    }
}
