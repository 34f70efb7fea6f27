//! The layouts, with their staircases and signs, against the region.

use std::collections::BTreeSet;
use std::convert::Infallible;
use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use fastrand::Rng;
use martinet::native::{Backend, Family, Outcome, Pending, Region, SLABS, Slice, Span, Tuning, v2};
use martinet::{Control, Device, QuadraticField};

use crate::native::cover::choice::ChosenCover;
use crate::native::cover::polygons::Weight;
use crate::native::sieve::Sieve;
use crate::native::sieve::layouts::Layouts;
use crate::native::sieve::plane_box::point;
use crate::native::sieve::planes::moved;
use crate::native::sieve::signs::{self, Signs};
use crate::simd::{Floats, InstructionSet, Vectorised};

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
            // These are the cells of the lower half of a range.
            let Signs(intervals) = Signs::of_cells(found.map(u64::from), [1.0, 2.0]);
            let holds = |[centre, radius]: &[f32; 2]| (t as f32 - centre).abs() <= radius + 1e-6;
            assert!(
                intervals[is_negative.into()..].iter().step_by(2).any(holds),
                "{quartic:?} {t}"
            );
        }
    }
    assert!(cells < 20_000 * 40, "{cells}");
}

/// Shows each span to a function, and finds nothing.
struct EachSpan<T>(T);

impl<T: Sync> Device for EachSpan<T> {
    fn describe(&self) -> String {
        "each span".into()
    }
}

impl<T: Fn(&Span) + Sync> Backend for EachSpan<T> {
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
        _: &'a Control,
    ) -> anyhow::Result<Pending<'a>> {
        region.spans(parts.clone()).for_each(|span| self.0(&span));
        Ok(Box::new(move || Ok(vec![Outcome::default(); parts.len()])))
    }
}

/// Searches with so few ideals that the survivors fill the region, both for one δ at a time and for all
/// together. Counts the survivors in the region.
fn search_both_ways(&span: &Span) -> usize {
    let in_region = |separates: bool, negative: Option<[u32; 2]>, set: InstructionSet| {
        let (mut slice, mut span) = (span.slice.clone(), span);
        // Without a wheel, the sieve must do its work.
        slice.ideals.truncate(6);
        slice.ideals.extend(slice.wheel.iter().flatten());
        slice.ideals.sort_by_key(|ideal| (ideal.p, ideal.root));
        slice.ideals.dedup_by_key(|ideal| (ideal.p, ideal.root));
        (slice.separates, slice.negative) = (separates, negative);
        span.slice = &slice;
        let survivors = Sieve::new(set).survivors(&span, &Control::default()).unwrap().into_iter();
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
    expected.len()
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
            let count = AtomicUsize::new(0);
            let backend = EachSpan(|span: &Span| {
                _ = count.fetch_add(search_both_ways(span), Ordering::Relaxed)
            });
            plan.search().run(&unit, &backend, &Control::default()).unwrap();
            let count = count.into_inner();
            assert!(count > 300, "{count} in {unit}");
        }
    }
}

/// Checks the layouts of a family, whose cover is made for this weight, on random quintics of the region.
/// Gives their number, and the cells of the cover along an axis.
struct RandomPoints<'a>(&'a Slice, &'a Family, InstructionSet, f32, [i32; 2]);

impl Vectorised for RandomPoints<'_> {
    type Output = [usize; 2];

    #[inline(always)]
    fn run<F: Floats>(self) -> [usize; 2] {
        let (Self(slice, family, set, classes, block), mut rng) = (self, Rng::with_seed(5));
        let (geometry, [by_x, by_y]) = (&slice.geometry, slice.geometry.slabs_by_e);
        let (mut cover, mut layouts) =
            (ChosenCover::new(geometry, set), Layouts::new(slice, block));
        assert!(cover.take::<F>(family, Weight { classes, laid_out: 1.0 }));
        layouts.take_cover(&cover);
        let (mut count, sheets) =
            (0, Vec::from_iter(slice.a4_values(family, [0; 2], family.d_ranges)));
        let steps =
            |e: [f32; 2]| [0, SLABS / 2].map(|k| (by_x[k] * e[0] + by_y[k] * e[1]).round() as i32);
        for _ in 0..10_000 {
            let a4 = *rng.choice(&sheets).unwrap();
            let [d, e] = [(2, &geometry.d_by_a4), (3, &geometry.e_by_a4)]
                .map(|(k, by_a4)| moved(family.scaled[k], by_a4, a4));
            let wanted =
                [0, 1].map(|i| family.e_radii[i] * (rng.f32() - rng.f32()) * rng.f32() - e[i]);
            let a5 = point(geometry, [0; 2], steps(wanted));
            if !slice.accepts(&slice.quintic(family, a4, a5)) {
                continue;
            }
            let (e, (layout, centre)) = (
                moved(e, &geometry.e_by_a5, a5),
                layouts.of_sheet::<F>(&cover, family, d).unwrap(),
            );
            let is_negative = |i: usize| {
                slice.negative.is_some()
                    && slice.quartics(family, i, [d[i]; 2], [e[i], 0.0])[0][0] < 0.0
            };
            let delta = u32::from(is_negative(0)) + 2 * u32::from(is_negative(1));
            let (place, corner) =
                (steps([e[0] - centre[0], e[1] - centre[1]]), layouts.all[layout].corner);
            let holds = |&own: &u32| {
                let own = [own & 0xffff, own >> 16].map(u32::cast_signed);
                (0..2).all(|i| (0..block[i]).contains(&(place[i] - corner[i] - own[i])))
            };
            assert!(layouts.all[layout].deltas >> delta & 1 == 1);
            assert!(
                layouts.blocks.corners()[layouts.range(layout, delta)].iter().any(holds),
                "{a4:?} {a5:?}"
            );
            count += 1;
        }
        [count, cover.grid().map_or(0, |[axis, _]| axis.cells)]
    }
}

#[test]
fn the_layouts_of_every_cover_hold_the_region_with_its_signs() {
    for (field, from) in [([1, -1], vec![4, 10, 0, 0, 0, -5]), ([0, 1], vec![8, 5, 5, 0, 0, 0, 5])]
    {
        let mut until = from.clone();
        *until.last_mut().unwrap() += 1;
        let search = v2::Search::new(
            QuadraticField::new(field[0], field[1]).unwrap(),
            &[2, 5],
            None,
            Tuning::PLAIN,
        );
        let plan = v2::Plan::new(search.unwrap().into(), 1e9);
        let blocks = vec![v2::Block { ideals: 0, until: v2::Position(until) }];
        let (unit, found) = (plan.unit_between(v2::Position(from), blocks), Mutex::new(None));
        let keep = |span: &Span| {
            // The family nearest to c = 0 is large.
            let mut families = Vec::new();
            let Ok(()) = span.each_family(|family| {
                families.push(*family);
                Ok::<_, Infallible>(())
            });
            let size = |it: &Family| it.centred[1].u.abs() + it.centred[1].v.abs();
            found.lock().unwrap().get_or_insert((
                span.slice.clone(),
                families.into_iter().min_by_key(size).unwrap(),
            ));
        };
        let control = Control::default();
        let batch = plan.search().batch(&unit, &unit.from, 1e9).unwrap();
        plan.search().start(&batch, &EachSpan(keep), &control).unwrap()().unwrap();
        let (mut slice, family) = found.into_inner().unwrap().unwrap();
        slice.square_classes = 4;
        slice.negative = (slice.geometry.is_real == 1).then_some([0b1010, 0b1100]);
        let mut grids = BTreeSet::new();
        for (case, classes) in [1e-6, 0.03, 3.0, 300.0].into_iter().enumerate() {
            let sets = InstructionSet::available();
            let (set, block) = (sets[case % sets.len()], [[32, 8], [3, 1], [128, 2], [1, 1]][case]);
            let [count, cells] = set.run(RandomPoints(&slice, &family, set, classes, block));
            assert!(count > 100, "{field:?} {classes}: {count}");
            grids.insert(cells);
        }
        assert!(grids.len() > 1 && grids.contains(&0), "{field:?}: {grids:?}");
    }
}
