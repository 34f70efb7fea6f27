use fastrand::Rng;
use rug::Integer;

use super::band::DISCRIMINANT_FACTORS;
use super::index_test::IndexTest;
use super::quartic::{Quartics, norm_and_negatives};
use super::trial_division::{primes_of, small_squarefree_part, squared_primes};
use super::{BandDivision, Bands, real_roots};
use crate::native::centring::{centred, generator};
use crate::native::v2::Division;
use crate::primes::is_prime;
use crate::ramification::discriminant::by_terms;
use crate::testing::{cases, gp_numbers, polynomial};
use crate::{Element, FieldTests, QuadraticField, Quintic};

/// With 2 and 3 split, inert and ramified, and with ideals that are not principal.
fn fields() -> impl Iterator<Item = QuadraticField> {
    let bases =
        [(1, 1), (0, 1), (1, -1), (1, 2), (0, -2), (0, 2), (1, -3), (1, -4), (1, 6), (0, -10)];
    bases.into_iter().map(|(t, n)| QuadraticField::new(t, n).unwrap())
}

fn quintic(random: &mut Rng, sizes: [i64; 5]) -> Quintic {
    Quintic(sizes.map(|size| Element::new(random.i64(-size..=size), random.i64(-size..=size))))
}

fn discriminant(field: QuadraticField, g: &Quintic) -> Element {
    Quartics::new(field, g.0[0], &centred(field, g)).plane(Element::ZERO).at(Element::ZERO)
}

fn in_gp(field: QuadraticField, g: &Quintic) -> String {
    let terms = g.0.iter().map(|a| format!("{}+({})*y", a.u, a.v));
    format!(
        "[{}, Pol([1,{}])]",
        polynomial(field).replace('x', "y"),
        Vec::from_iter(terms).join(",")
    )
}

#[test]
fn the_quartic_of_a_plane_gives_each_discriminant() {
    let mut random = Rng::with_seed(1);
    for field in fields().flat_map(|field| vec![field; cases(50)]) {
        let (mut g, change) =
            (quintic(&mut random, [2, 6, 12, 20, 20]), quintic(&mut random, [9; 5]));
        let value =
            Quartics::new(field, g.0[0], &centred(field, &g)).plane(change.0[3]).at(change.0[4]);
        (3..5).for_each(|k| g.0[k] = g.0[k] + change.0[k]);
        assert_eq!(by_terms(field, &g), [value.u, value.v]);
    }
}

#[test]
fn trial_division_agrees_with_the_definitions() {
    let mut random = Rng::with_seed(2);
    for n in (1..300).chain((0..cases(300)).map(|_| random.u32(1..3000) * random.u32(1..40).pow(2)))
    {
        let primes = || (2..=n.min(3000)).filter(|&p| n % p == 0 && is_prime(p));
        assert!(primes().eq(primes_of(n)), "{n}");
        assert!(primes().filter(|p| n % (p * p) == 0).eq(squared_primes(n.into())), "{n}");
        let root = (1..=n.isqrt()).rfind(|root| n % (root * root) == 0).unwrap();
        let (part, large) = (u64::from(n / (root * root)), 1_000_003_u128.pow(2));
        let expected = (part <= 500).then_some((part, u128::from(root) * large));
        assert_eq!(small_squarefree_part(u128::from(n) * large * large, 500), expected, "{n}");
    }
    assert_eq!(squared_primes(7 * 1_000_003 * 1_000_003), [1_000_003]);
}

#[test]
fn the_index_test_finds_each_d_that_the_norm_of_an_ideal_gives() {
    let mut random = Rng::with_seed(3);
    // From a band that is searched for D to the highest, whose norms pass 2⁶⁴.
    for (field, most) in
        fields().flat_map(|field| [40, 3_000, 5_000_000, (1 << 40) - 1].map(|it| (field, it)))
    {
        let least = most / 2 + 1;
        let test = IndexTest::new(field, [least, most], 40_000.0 * (least as f64).sqrt()).unwrap();
        assert_eq!(test.has_trials(), most > 40);
        let is_norm = |i: u32| {
            let is_inert =
                |&p: &u32| Integer::from(field.discriminant()).kronecker(&p.into()) == -1;
            primes_of(i)
                .into_iter()
                .filter(is_inert)
                .all(|p| Integer::from(i).remove_factor(&p.into()).1 % 2 == 0)
        };
        for case in 0..cases(300) {
            let own = [least, most, least - 1, most + 1]
                .get(case % 16)
                .copied()
                .unwrap_or(random.u64(least..=most));
            let small = [1, 1, 2, 3, 4, 9, 36, 64, 81][random.usize(..9)];
            let index = small * random.u32(1..=(28_000 / small) >> (case % 3 * 4) | 1);
            let norm = u128::from(own) * u128::from(index).pow(2);
            let window =
                (norm / u128::from(most)).isqrt().max(1)..=(norm / u128::from(least)).isqrt();
            let indices = window
                .filter(|&i| norm % (i * i) == 0 && (!test.has_trials() || is_norm(i as u32)));
            let expected: Vec<_> = indices
                .rev()
                .map(|i| (norm / (i * i)) as u64)
                .filter(|&it| test.holds(it))
                .collect();
            let mut found = test.quotients(norm);
            found.sort_unstable();
            assert_eq!(found, expected, "{field:?} {own} {index}");
        }
    }
}

/// PARI/GP gives the D and the real places of random quintics, many with wild or large primes in the
/// index. Each must be a witness of the band of that D, and of no other.
#[test]
fn a_quintic_is_a_witness_of_the_band_of_its_field() {
    let mut random = Rng::with_seed(4);
    let mut quintics = Vec::new();
    for field in fields().take(8) {
        let has_index = |g: &Quintic| {
            let Element { u, v } = discriminant(field, g);
            let norm = Integer::from(u) * (u + field.t() * v) + Integer::from(v) * v * field.n();
            let primes =
                norm.abs().to_u64().filter(|norm| (1..1 << 31).contains(norm)).map(squared_primes);
            primes.is_some_and(|primes| primes.len() > 1 || primes.last().is_some_and(|&p| p > 20))
        };
        let all =
            std::iter::repeat_with(|| quintic(&mut random, [1, 1, 2, 2, 1])).filter(has_index);
        quintics.extend(all.take(cases(120)).map(|g| (field, g)));
    }
    let lines =
        quintics.iter().map(|(field, g)| format!("f({});\n", in_gp(*field, &generator(*field, g))));
    let script = "f(v) = my(F = polresultant(v[1], v[2], y)); \
        print(if(polisirreducible(F), [abs(nfdisc(F) / poldisc(v[1])^5), polsturm(F)], [0, 0]));\n";
    let Some(answers) = gp_numbers(script.to_owned() + &lines.collect::<String>()) else {
        return;
    };
    let mut witnesses = 0;
    for ((field, g), answer) in quintics.into_iter().zip(answers) {
        let (own, places, tests) =
            (answer[0] as u64, answer[1] as u32, FieldTests::of_field(field));
        let top = |least_norm, most: u64, real_places| {
            let bands = Bands { least_norm, real_places, square_norm: false };
            // Higher bands would take long to list their norms.
            let is_low = most * field.discriminant().unsigned_abs().pow(5) < 1 << 39;
            let division =
                BandDivision::new(field, &[], &bands, Some(most.into())).ok().filter(|_| is_low)?;
            let slice = division.prepare((division.count() - 1, 100), g.0[0], 0)?.slice;
            Some((slice.accepts(&g), slice.band.as_ref()?.integers(&g, &tests).is_some()))
        };
        for most in [
            own,
            own + 1,
            2 * own,
            (2 * own).saturating_sub(1),
            own.saturating_sub(1),
            4 * own + 3,
            999,
        ] {
            if let Some((is_accepted, is_witness)) = top(1, most, Vec::new()) {
                assert_eq!(
                    is_witness,
                    is_accepted && (most / 2 + 1..=most).contains(&own),
                    "{field:?} {g:?} {most}"
                );
                witnesses += usize::from(is_witness);
            }
        }
        for wanted in (2..=10).step_by(2).filter(|_| field.is_real()) {
            if let Some((is_accepted, is_witness)) = top(own, own, vec![wanted]) {
                assert_eq!(is_witness, is_accepted && wanted == places, "{field:?} {g:?} {wanted}");
            }
        }
    }
    assert!(witnesses > 200, "{witnesses}");
}

/// A quintic near the product of five linear factors, so that many have real roots.
fn nearly_split(random: &mut Rng, field: QuadraticField) -> Quintic {
    let mut g = quintic(random, [0; 5]);
    for root in quintic(random, [2; 5]).0 {
        for k in (0..5).rev() {
            g.0[k] = g.0[k] - field.mul(root, if k == 0 { Element::ONE } else { g.0[k - 1] });
        }
    }
    let change = quintic(random, [0, 0, 1, 1, 2]);
    Quintic(std::array::from_fn(|k| g.0[k] + change.0[k]))
}

#[test]
fn real_roots_are_counted_as_by_sturm_and_lie_within_their_intervals() {
    let (mut random, field) = (Rng::with_seed(5), QuadraticField::new(1, -1).unwrap());
    let all = std::iter::repeat_with(|| nearly_split(&mut random, field));
    let quintics: Vec<_> =
        all.filter(|g| discriminant(field, g) != Element::ZERO).take(cases(1200)).collect();
    let lines = quintics.iter().map(|g| format!("f({});\n", in_gp(field, g)));
    let script = "f(v) = print([#[r | r <- polroots(subst(v[2], y, w)), abs(imag(r)) < 1e-20] | w <- Vecrev(polrootsreal(v[1]))]);\n";
    let Some(counts) = gp_numbers(script.to_owned() + &lines.collect::<String>()) else {
        return;
    };
    let bands = Bands { least_norm: 1 << 38, real_places: vec![10], square_norm: false };
    let (division, mut held) = (BandDivision::new(field, &[], &bands, Some(1 << 39)).unwrap(), 0);
    for (g, counts) in quintics.iter().zip(counts) {
        let own = centred(field, g);
        assert_eq!(
            i64::from(real_roots::count(field, &own, discriminant(field, g))),
            counts[0] + counts[1]
        );
        let mut slice = (*division.prepare((1, 100), g.0[0], 0).unwrap().slice).clone();
        slice.symmetries.clear();
        if !slice.accepts(g) {
            continue;
        }
        let a2 = slice.a2(g.0[1]).unwrap();
        let family = slice.family(&a2, g.0[2], &a2.classes, [-1 << 30, 1 << 30]).unwrap();
        let a4 = [g.0[3].u as i32 - family.anchor[2][0], g.0[3].v as i32 - family.anchor[2][1]];
        let [d, e] = [2, 3].map(|k| slice.bounds.of_centred[k].of(own[k]).map(|x| x as f32));
        for i in (0..2).filter(|&i| counts[i] == 5) {
            let [low, high] = slice.d_ranges_of_real_roots(&family)[i].unwrap();
            let [centre, radius] = slice.e_range_of_real_roots(&family, a4, i).unwrap();
            assert!(low <= d[i] && d[i] <= high && (e[i] - centre).abs() <= radius, "{g:?}");
            held += 1;
        }
    }
    assert!(held > 100, "{held}");
}

#[test]
fn the_bands_tile_the_range_and_bound_every_discriminant() {
    let field = QuadraticField::new(1, 1).unwrap();
    for (least_norm, most) in [(1, 1), (1, 1000), (501, 1000), (500, 1000), (77, 123_456_789)] {
        let bands = Bands { least_norm, real_places: Vec::new(), square_norm: false };
        let (division, mut next) =
            (BandDivision::new(field, &[], &bands, Some(most.into())).unwrap(), least_norm);
        for band in 0..division.count() {
            let slice = division.prepare((band, 100), Element::ZERO, 0).unwrap().slice;
            let test = &slice.band.as_ref().unwrap().test;
            assert_eq!(test.ends[0], std::mem::replace(&mut next, test.ends[1] + 1));
            // The roots of x⁵ + e are a regular pentagon, whose discriminant is the largest known.
            let pentagon = |e| Quintic([0, 0, 0, 0, e].map(|u| Element::new(u, 0)));
            let e = (0..).take_while(|&e| slice.accepts(&pentagon(e))).last().unwrap();
            assert!((3125 * (e as u128).pow(4)).pow(2) <= test.largest);
        }
        assert_eq!(next, most + 1);
    }
}

/// Each climb ends near the largest discriminant that its τ and b allow.
#[test]
fn no_roots_pass_the_bound_on_the_discriminant() {
    let ratio = |roots: &[[f64; 2]; 5]| {
        let mean = [0, 1].map(|i| roots.iter().map(|z| z[i]).sum::<f64>() / 5.0);
        let z = roots.map(|[x, y]| [x - mean[0], y - mean[1]]);
        let sum = |term: fn(f64, f64) -> f64| z.iter().map(|z| term(z[0], z[1])).sum::<f64>();
        let tau = sum(|x, y| x * x + y * y);
        let b = libm::hypot(sum(|x, y| x * x - y * y), sum(|x, y| 2.0 * x * y)) / 2.0 / tau;
        let pairs = (0..5).flat_map(|j| (0..j).map(move |k| [0, 1].map(|i| z[j][i] - z[k][i])));
        let discriminant: f64 = pairs.map(|[x, y]| (x * x + y * y) / tau).product();
        discriminant / (DISCRIMINANT_FACTORS[0] * libm::pow(1.0 - b * b, 6.0))
    };
    let (mut random, mut highest) = (Rng::with_seed(6), 0.0_f64);
    for _ in 0..cases(40) {
        let mut roots = [[0.0; 2]; 5].map(|z| z.map(|_| random.f64()));
        for step in 1..2000 {
            let near = roots.map(|z| z.map(|x| x + (random.f64() - 0.5) * 20.0 / f64::from(step)));
            roots = if ratio(&near) > ratio(&roots) { near } else { roots };
        }
        highest = highest.max(ratio(&roots));
    }
    assert!((0.85..1.0).contains(&highest), "{highest}");
}

#[test]
fn no_quintic_passes_the_bound_of_its_family() {
    let (mut random, mut near) = (Rng::with_seed(7), 0);
    for field in fields().take(4) {
        let bands = Bands { least_norm: 1, real_places: Vec::new(), square_norm: false };
        let division = BandDivision::new(field, &[], &bands, Some(1 << 24)).unwrap();
        let slice = |band| {
            let mut slice = (*division.prepare((band, 100), Element::ZERO, 0)?.slice).clone();
            slice.symmetries.clear();
            Some(slice)
        };
        let slices = Vec::from_iter((0..division.count()).filter_map(slice));
        for _ in 0..cases(2000) {
            let g = quintic(&mut random, [0, 1, 1, 1, 2]);
            let Some(slice) = slices.iter().find(|slice| slice.accepts(&g)) else { continue };
            let (band, a2) = (slice.band.as_ref().unwrap(), slice.a2(g.0[1]).unwrap());
            let largest = band
                .largest_in(&slice.family(&a2, g.0[2], &a2.classes, [-1 << 30, 1 << 30]).unwrap());
            let norm = norm_and_negatives(field, discriminant(field, &g)).0;
            assert!(norm <= largest, "{field:?} {g:?}");
            near += usize::from(largest < band.test.largest * 3 / 4 && norm > largest / 4);
        }
    }
    assert!(near > 5, "{near}");
}
