//! The first stage of the sieve against the last, and the walk of large planes against the reference.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};

use fastrand::Rng;
use martinet::native::{
    Backend, Discriminant, Family, Ideal, Outcome, Pending, Region, SLABS, SLOPES, Slice, Tuning,
    Unit, v2,
};
use martinet::{Control, Device, Element, QuadraticField};

use super::blocks::BlockSieve;
use super::last_stage::LastStage;
use super::plane_box::{PlaneBox, point};
use super::points::PointSieve;
use super::tables::{IDEALS, STEP, Tables};
use super::{Sieve, signs};
use crate::native::cover::polygons::Sides;
use crate::native::reference::Reference;
use crate::simd::{Floats, InstructionSet, MAX_LANES, Vectorised, Words};

/// The quintics over Q(i) with a1 = a2 = a3 = 0 and a rational a4, where D = 2^`exponent`. They have
/// no congruence, and the sieve passes many: it has as few ideals as it may from `ideals` on, and
/// 2^`rank` random square classes.
fn unit(exponent: u32, ideals: usize, rank: usize) -> Unit {
    let with_ideals = |ideals: usize| {
        let (mut rng, mut characters) = (Rng::with_seed(1), vec![0]);
        for generator in (0..rank).map(|_| rng.u64(..1 << ideals)) {
            characters.extend(characters.clone().iter().map(|bits| bits ^ generator));
        }
        let text = format!(
            r#"{{"format": "getdecics native unit", "version": 1, "field": [0, 1], "primes": [2],
            "slices": [{{"discriminant_norm": {}, "a1": [0, 0], "ideals": {ideals},
            "characters": {characters:?}, "congruences": [], "from": [0, 0, 0, 0, 0],
            "parts": [[1, 1, [0, 0, 0, 0, 1]]]}}]}}"#,
            1_u64 << exponent
        );
        Unit::parse(&text).ok()
    };
    (ideals..48).find_map(with_ideals).unwrap()
}

/// Sieves random boxes of up to this size, whose coordinates have up to 28 bits. Gives the number
/// of survivors.
struct RandomBoxes<'a>(&'a Slice, &'a Family, [i32; 2], usize);

impl Vectorised for RandomBoxes<'_> {
    type Output = usize;

    #[inline(always)]
    fn run<F: Floats>(self) -> usize {
        let (Self(slice, family, most, count), mut rng) = (self, Rng::with_seed(2));
        let [mut fast, mut plain] = [(); 2].map(|()| BlockSieve::new(slice));
        let mut single_points = PointSieve::new(slice);
        fast.last_stage.forget_family();
        plain.last_stage.forget_family();
        let mut survivors = 0;
        for _ in 0..count {
            let reach = 1 << rng.u32(..28);
            let [a4, a5] = [(); 2].map(|()| [(); 2].map(|()| rng.i32(-reach..reach)));
            let size = most.map(|side| rng.i32(side / 2..=side));
            // The polygon cuts a random piece off each corner of the box.
            let [x, y] = size.map(|side| (side - 1) as f32 / 2.0);
            let sides: Sides = std::array::from_fn(|k| {
                let (slab, sign) = (k % SLABS, if k < SLABS { 1.0 } else { -1.0 });
                let (centre, radius) = match slab {
                    0 => (x, x),
                    _ => (y + SLOPES[slab] * x, y + SLOPES[slab].abs() * x),
                };
                let share = if SLOPES[slab] == 0.0 { 1.0 } else { 0.7 + 0.3 * rng.f32() };
                // No side passes through a lattice point, where rounding would decide.
                ((sign * centre + share * radius) * 16.0).floor() / 16.0 + 1.0 / 32.0
            });
            let plane_box = PlaneBox::new(&slice.geometry, a4, a5, &sides, [0, 0], size);
            let deltas =
                rng.u32(..1 << slice.square_classes) | rng.u32(..1 << slice.square_classes) | 1;
            if !single_points.sieve::<F>(&mut fast.last_stage, family, &plane_box, deltas) {
                fast.sieve::<F>(family, &plane_box, deltas);
            }
            let points = (0..size[1]).flat_map(|y| (0..size[0]).map(move |x| [x, y]));
            for place in points.filter(|&place| plane_box.holds(place)) {
                let [first, end] = plane_box.rows(place[0] / 32 * 32, 32);
                assert!((first..end).contains(&place[1]), "{place:?} {size:?}");
                plain.last_stage.sieve(family, a4, point(&slice.geometry, a5, place), deltas);
            }
            let [found, expected] = [&mut fast, &mut plain].map(|sieve| {
                let mut survivors = std::mem::take(&mut sieve.last_stage.survivors);
                survivors.sort_unstable_by_key(|g| g.0);
                survivors
            });
            assert_eq!(found, expected, "{a4:?} {a5:?} {size:?}");
            survivors += found.len();
        }
        survivors
    }
}

#[test]
fn single_points_patterns_and_tables_each_keep_all_that_the_last_stage_passes() {
    let region = Region::new(unit(8, 10, 3));
    let span = region.spans(0..1).next().unwrap();
    let family = span.each_family(|family| Err(Box::new(*family))).unwrap_err();
    for set in InstructionSet::available() {
        for (size, count) in [([6, 6], 4000), ([70, 30], 60), ([300, 200], 12)] {
            let survivors = set.run(RandomBoxes(span.slice, &family, size, count));
            assert!(survivors > 200, "{set} {size:?}: {survivors}");
        }
    }
}

#[test]
fn planes_of_several_boxes_give_the_witnesses_of_the_reference() {
    let (unit, control) = (unit(31, 1, 5), Control::default());
    let expected = Reference.search(unit.clone(), &control).unwrap().parts;
    assert!(expected[0].witnesses > 200, "{expected:?}");
    for set in InstructionSet::available() {
        let found = Sieve::new(set).search(unit.clone(), &control).unwrap();
        assert_eq!(found.parts, expected, "{set}");
    }
}

/// Looks up random runs of lanes with so many columns, whose coordinates have up to 28 bits. Gives the
/// number of points that passed all the ideals.
struct RandomRuns<'a>(&'a Slice, &'a Family, i32);

impl Vectorised for RandomRuns<'_> {
    type Output = usize;

    #[inline(always)]
    fn run<F: Floats>(self) -> usize {
        let (Self(slice, family, width), mut rng, mut passed) = (self, Rng::with_seed(3), 0);
        let first_stage = slice.row_sieve_of(&slice.ideals_of(0), 1, 0.0);
        let (rows, mut last_stage) =
            (&first_stage.ideals[..IDEALS], LastStage::new(slice, &first_stage));
        let mut tables = Tables::new(slice, rows, width as u32);
        let ideals = rows.iter().map(|row| &slice.ideals[row.index as usize]);
        let [b, c, d, e] = family.centred;
        let wide = |[u, v]: [i32; 2]| Element::new(u.into(), v.into());
        last_stage.forget_family();
        for _ in 0..4000 / F::LANES {
            let (reach, delta) = (1 << rng.u32(..28), rng.usize(..slice.square_classes));
            let [a4, origin, corner] = [(); 3].map(|()| [(); 2].map(|()| rng.i32(-reach..reach)));
            let with_quartic = |ideal| {
                let [b, c, d] = [b, c, d + wide(a4) * 625].map(|x| Ideal::residue(ideal, x));
                (ideal, Discriminant::new(ideal, b, c).quartic(ideal, d).map(i64::from))
            };
            let quartics: Vec<_> = ideals.clone().map(with_quartic).collect();
            // For each bit, how many ideals pass it before one does not.
            let passing = |bit: i32| {
                let place = [bit / 8 * width + bit % width, bit % 8 / width];
                let a5 = wide(point(&slice.geometry, corner, place)) + wide(origin);
                let passes = |(ideal, k): &&(&Ideal, [i64; 4])| {
                    let e = i64::from(ideal.residue(e + a5 * 3125));
                    let value =
                        ideal.reduce((((3125 * e + k[3]) * e + k[2]) * e + k[1]) * e + k[0]);
                    value == 0
                        || ideal.is_non_residue(value) == (ideal.characters >> delta & 1 == 1)
                };
                quartics.iter().take_while(passes).count()
            };
            let passing: Vec<_> = (0..(32 * STEP * F::LANES) as i32).map(passing).collect();
            passed += passing.iter().filter(|&&count| count == IDEALS).count();
            for (count, by_pairs) in [(8, false), (12, false), (IDEALS, false), (IDEALS, true)] {
                tables.take_sheet::<F>(&mut last_stage, family, a4, count);
                if by_pairs {
                    tables.join::<F>(rng.u32(..1 << slice.square_classes));
                    tables.join::<F>(1 << delta);
                }
                let lookup = &tables.lookups[usize::from(by_pairs)];
                let places =
                    (lookup.coset_places::<F>(origin, delta), lookup.corner_places::<F>(corner));
                let left = lookup.sieve::<F, STEP>(&tables.bytes, &places.0, &places.1);
                let mut words = [0; STEP * MAX_LANES];
                for (k, left) in left.into_iter().enumerate() {
                    left.store(&mut words[k * F::LANES..]);
                }
                for (bit, &own) in passing.iter().enumerate() {
                    assert_eq!(words[bit / 32] >> (bit % 32) & 1 == 1, own >= count, "{by_pairs}");
                }
            }
        }
        passed
    }
}

#[test]
fn tables_and_their_pairs_pass_exactly_what_their_ideals_pass() {
    let region = Region::new(unit(8, 20, 2));
    let span = region.spans(0..1).next().unwrap();
    let mut family = span.each_family(|family| Err(Box::new(*family))).unwrap_err();
    family.centred[..2].copy_from_slice(&[Element::new(7, -3), Element::new(-2, 5)]);
    for set in InstructionSet::available() {
        for width in [1, 2, 4, 8] {
            assert!(set.run(RandomRuns(span.slice, &family, width)) > 2, "{set} {width}");
        }
    }
}

struct SignCells([f64; 5]);

impl Vectorised for SignCells {
    type Output = [u32; 2];

    #[inline(always)]
    fn run<F: Floats>(self) -> [u32; 2] {
        signs::cells::<F>(self.0)
    }
}

#[test]
fn the_cells_of_a_sign_hold_it_however_close_the_roots_are() {
    let (mut rng, sets, mut cells) = (Rng::with_seed(4), InstructionSet::available(), 0);
    for case in 0..20_000 {
        // Two quadratic factors, each with a centre and the square of half the gap between its roots.
        let (centre, scale) = (2.4 * rng.f64() - 1.2, 10_f64.powf(-9.0 + 5.0 * rng.f64()));
        let [[x, s], [y, r]] = [0.0, rng.f64().powi(3)]
            .map(|apart| [centre + apart, rng.f64().powi(9) * [-1.0, 1.0][rng.usize(..2)]]);
        let ([p, q], [u, v]) = ([-2.0 * x, x * x - s], [-2.0 * y, y * y - r]);
        let quartic = [q * v, p * v + q * u, q + p * u + v, p + u, 1.0].map(|k| k * scale);
        let found = sets[case % sets.len()].run(SignCells(quartic));
        cells += found[0].count_ones() + found[1].count_ones();
        for t in [x, y, (x + y) / 2.0, 2.0 * rng.f64() - 1.0].into_iter().filter(|t| t.abs() < 1.0)
        {
            let is_negative = ((t - x).powi(2) - s) * ((t - y).powi(2) - r) < 0.0;
            let holds = |[centre, radius]: [f32; 2]| (t as f32 - centre).abs() <= radius + 1e-6;
            assert!(
                signs::intervals(found[usize::from(is_negative)]).any(holds),
                "{quartic:?} {t}"
            );
        }
    }
    assert!(cells < 20_000 * 40, "{cells}");
}

/// Searches each slice with so few ideals that its survivors fill the region, both for one δ at a time
/// and for all together. Counts the survivors in the region.
struct BothWays(AtomicUsize);

impl Device for BothWays {
    fn describe(&self) -> String {
        "both ways".into()
    }
}

impl Backend for BothWays {
    fn batch_cost(&self) -> f64 {
        1e6
    }

    fn tuning(&self) -> Tuning {
        Tuning::PROCESSOR
    }

    fn start<'a>(
        &'a self,
        region: &Region,
        parts: Range<usize>,
        control: &'a Control,
    ) -> anyhow::Result<Pending<'a>> {
        for span in region.spans(parts.clone()) {
            let in_region = |separates: bool, negative: Option<[u32; 2]>, set: InstructionSet| {
                let (mut slice, mut span) = (span.slice.clone(), span);
                slice.ideals.truncate(6);
                (slice.separates, slice.negative) = (separates, negative);
                span.slice = &slice;
                let survivors = Sieve::new(set).survivors(&span, control).unwrap().into_iter();
                survivors.filter(|g| slice.accepts(g)).map(|g| g.0).collect::<BTreeSet<_>>()
            };
            // With each choice of signs for all the δ, the searches share out the survivors.
            let choices = match span.slice.negative {
                Some(_) => [[0, 0], [0, !0], [!0, 0], [!0, !0]].map(Some).to_vec(),
                None => vec![None],
            };
            let expected = in_region(false, None, InstructionSet::default());
            for set in InstructionSet::available() {
                let found = choices.iter().flat_map(|&negative| in_region(true, negative, set));
                assert!(found.collect::<BTreeSet<_>>() == expected, "{set}");
            }
            self.0.fetch_add(expected.len(), Ordering::Relaxed);
        }
        Ok(Box::new(move || Ok(vec![Outcome::default(); parts.len()])))
    }
}

#[test]
fn strips_staircases_and_signs_lose_no_survivor_of_the_region() {
    for (field, primes, from) in [
        ([1, -1], [2, 5], vec![4, 10, 0, 0, 0, -5, 0, 10]),
        ([0, -6], [2, 3], vec![19, 9, 1, 2, 6, 10, 22]),
        ([0, 1], [2, 5], vec![8, 5, 5, 0, 0]),
    ] {
        let (field, mut until) = (QuadraticField::new(field[0], field[1]).unwrap(), from.clone());
        *until.last_mut().unwrap() += 1;
        for magnification in [1.0, 300.0] {
            let mut tuning = Tuning::PROCESSOR;
            (tuning.magnification, tuning.most_classes) = (magnification, 3e3);
            let search = v2::Search::new(field, &primes, None, tuning).unwrap();
            let plan = v2::Plan::new(search.into(), 1e9);
            let blocks = vec![v2::Block { ideals: 0, until: v2::Position(until.clone()) }];
            let unit = plan.unit_between(v2::Position(from.clone()), blocks);
            let backend = BothWays(0.into());
            plan.search().run(&unit, &backend, &Control::default()).unwrap();
            let count = backend.0.into_inner();
            assert!(count > 300, "{count} in {unit}");
        }
    }
}
