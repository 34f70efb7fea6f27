//! The tables of the first stage for one δ against the discriminant.

use fastrand::Rng;
use martinet::Element;
use martinet::native::{Discriminant, Family, Ideal, Region, Slice};

use super::unit;
use crate::native::sieve::last_stage::LastStage;
use crate::native::sieve::plane_box::point;
use crate::native::sieve::tables::{IDEALS, PAIRS, Tables};
use crate::simd::{Floats, InstructionSet, MAX_LANES, Vectorised, Words};

/// Looks up random blocks whose lanes have so many columns, and whose coordinates have up to 28 bits. Gives
/// the number of points that passed all the ideals.
struct RandomBlocks<'a>(&'a Slice, &'a Family, i32);

impl Vectorised for RandomBlocks<'_> {
    type Output = usize;

    #[inline(always)]
    fn run<F: Floats>(self) -> usize {
        let (Self(slice, family, width), mut rng, mut passed) = (self, Rng::with_seed(3), 0);
        let first_stage = slice.row_sieve_of_first_class();
        let (rows, mut last_stage) =
            (&first_stage.ideals[..IDEALS], LastStage::new(slice, &first_stage));
        let mut tables = Tables::new(slice, rows, width as u32, 4 * F::LANES);
        let ideals = rows.iter().map(|row| &slice.ideals[row.index as usize]);
        let [b, c, d, e] = family.centred;
        last_stage.forget_family();
        tables.reach([1 << 16; 2]);
        for case in 0..16000 / F::LANES {
            let (reach, delta) = (1 << rng.u32(..28), rng.usize(..slice.square_classes));
            let [a4, a5] = [(); 2].map(|()| [(); 2].map(|()| rng.i32(-reach..reach)));
            let block = rng.u32(..);
            let with_quartic = |ideal| {
                let [b, c, d] = [b, c, d + wide(a4) * 625].map(|x| Ideal::residue(ideal, x));
                (ideal, Discriminant::new(ideal, b, c).quartic(ideal, d).map(i64::from))
            };
            let quartics: Vec<_> = ideals.clone().map(with_quartic).collect();
            // For each bit, how many ideals pass it before one does not.
            let passing = |bit: i32| {
                let [x, y] = [block & 0xffff, block >> 16].map(u32::cast_signed);
                let a5 = wide(point(
                    &slice.geometry,
                    a5,
                    [x + bit / 8 * width + bit % width, y + bit % 8 / width],
                ));
                let passes = |(ideal, k): &&(&Ideal, [i64; 4])| {
                    let e = i64::from(ideal.residue(e + a5 * 3125));
                    let value =
                        ideal.reduce((((3125 * e + k[3]) * e + k[2]) * e + k[1]) * e + k[0]);
                    value == 0
                        || ideal.is_non_residue(value) == (ideal.characters >> delta & 1 == 1)
                };
                quartics.iter().take_while(passes).count()
            };
            let passing: Vec<_> = (0..32 * F::LANES as i32).map(passing).collect();
            passed += passing.iter().filter(|&&count| count == IDEALS).count();

            // The first cases have ever more tables.
            if case == 0 {
                tables.take_family(slice, family);
            }
            let count = tables.fill::<F>(&mut last_stage, family, (case as u64).pow(3));
            let (sheet, mut starts) =
                (tables.for_delta(tables.sheet::<F>(a4), delta), [Default::default()]);
            tables.find::<F, IDEALS>(&sheet, a5, &[block], &mut starts);
            let mut left = [tables.left::<F, IDEALS>(&starts[0]); 2];
            if count == IDEALS {
                let pairs = tables.join::<F>(&sheet);
                tables.find::<F, PAIRS>(&pairs, a5, &[block], &mut starts);
                left[1] = tables.left::<F, PAIRS>(&starts[0]);
            }
            for left in left {
                let mut words = [0; MAX_LANES];
                left.store(&mut words);
                for (bit, &own) in passing.iter().enumerate() {
                    assert_eq!(words[bit / 32] >> (bit % 32) & 1 == 1, own >= count, "{case}");
                }
            }
        }
        passed
    }
}

fn wide([u, v]: [i32; 2]) -> Element {
    Element::new(u.into(), v.into())
}

#[test]
fn tables_and_their_pairs_pass_exactly_what_their_ideals_pass() {
    let region = Region::new(unit(8, 20, 2));
    let span = region.spans(0..1).next().unwrap();
    let mut family = span.each_family(|family| Err(Box::new(*family))).unwrap_err();
    family.centred[..2].copy_from_slice(&[Element::new(7, -3), Element::new(-2, 5)]);
    for set in InstructionSet::available() {
        for width in [1, 2, 4, 8] {
            assert!(set.run(RandomBlocks(span.slice, &family, width)) > 2, "{set} {width}");
        }
    }
}
