//! The first stage for all δ together against the last, and the walk of large planes against the reference.

use fastrand::Rng;
use martinet::Control;
use martinet::native::{Backend, Family, Region, SLABS, SLOPES, Slice};

use super::unit;
use crate::native::cover::polygons::Sides;
use crate::native::reference::Reference;
use crate::native::sieve::Sieve;
use crate::native::sieve::blocks::BlockSieve;
use crate::native::sieve::plane_box::{PlaneBox, point};
use crate::native::sieve::points::PointSieve;
use crate::simd::{Floats, InstructionSet, Vectorised};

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
