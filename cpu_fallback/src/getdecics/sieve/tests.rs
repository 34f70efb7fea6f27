//! What whole units in a test do not reach: very wide tuples, tuples in pieces, many families with
//! the same tuples, and stops.

use martinet::getdecics::{Backend, Batch, Position, Region, Thresholds, Unit};
use martinet::{Control, Element};

use super::pipeline::{BUFFER_LENGTH, FamilySearch, tuples_key};
use super::segments::Segments;
use super::{SEGMENTS_AT_A_TIME, Sieve};
use crate::getdecics::reference::Reference;
use crate::simd::InstructionSet;

#[test]
fn rows_of_thousands_of_points_are_exact() {
    let text = "x^2 - 2\n[2]\n[Mat([[2, [0, 1]~, 2, 1, 1], 7]), 1000000000000000000, \
                [[1, 1]~, [5, 9]~, [0, 0]~, [1, 3]~, [3363, 2378]~]]\n1\n0\n0\n0\n0\n0\n0\n0\n0\n";
    let region = Region::new(Unit::parse(text).unwrap().0).unwrap();
    let (field, lattice) = (region.unit().field, region.lattice());
    let batch = region.batches(Position::START).next(f64::INFINITY).unwrap();
    let mut family = batch.families().next().unwrap();
    (family.a3_corner, family.a3_box) = (Element::ZERO, [1, 1]);

    // The modulus has the basis (16, 0), (0, 8), and no coordinate exceeds the larger size.
    let reach =
        family.thresholds.a4_size.into_iter().max().unwrap() / Thresholds::UNIT / 16 * 16 + 16;
    assert!(reach > 30_000, "{reach}");
    let mut quintic = family.quintic(lattice, Element::ZERO, 0, 0);
    let mut expected = 0;
    for v in (3 - reach..reach).step_by(8) {
        for u in (1 - reach..reach).step_by(16) {
            quintic.0[3] = Element::new(u, v);
            expected += u64::from(family.thresholds.admits_a4(field, &quintic));
        }
    }
    assert!(expected > 1_000_000, "{expected}");
    let counts =
        |set| Sieve::new(set, false).count_by_stage(&region, &family, &Control::default()).unwrap();
    for set in InstructionSet::available() {
        assert_eq!(counts(set).inspected, expected, "{set}");
        assert_eq!(counts(set), counts(InstructionSet::default()), "{set}");
    }
}

fn first_batch(text: &str) -> Batch {
    let region = Region::new(Unit::parse(text).unwrap().0).unwrap();
    region.batches(Position::START).next(1e7).unwrap()
}

#[test]
fn cutting_tuples_into_pieces_changes_nothing() {
    let (mut passed, mut left_by_rows) = (0, 0);
    for text in [
        include_str!("../../../../test_wus/real.dat"),
        include_str!("../../../../test_wus/dense-real.dat"),
        include_str!("../../../../test_wus/dense-imaginary.dat"),
    ] {
        let batch = first_batch(text);
        for set in InstructionSet::available() {
            let sieve = |long, counts_only| {
                set.run(FamilySearch {
                    region: batch.region(),
                    families: &mut batch.families(),
                    control: &Control::default(),
                    segments: Segments::new(long),
                    audit: false,
                    counts_only,
                })
                .unwrap()
            };
            let counts = sieve(SEGMENTS_AT_A_TIME, true).0;
            let quintics = sieve(SEGMENTS_AT_A_TIME, false).1;
            for long in [0, 7, 40] {
                assert_eq!(sieve(long, true).0, counts, "{set} {long}");
                assert_eq!(sieve(long, false).1, quintics, "{set} {long}");
            }
            passed = passed.max(quintics.len());
            left_by_rows = left_by_rows.max(counts.left_by_rows);
        }
    }
    assert!(passed > 10 && left_by_rows > 1000, "{passed} {left_by_rows}");
}

#[test]
fn a_stopped_search_leaves_nothing_to_the_next() {
    let batch = first_batch(include_str!("../../../../test_wus/sparse.dat"));
    let (region, sieve) = (batch.region(), Sieve::default());
    let whole = || sieve.sieve(region, &mut batch.families(), false, &Control::default()).unwrap();
    let expected = whole();
    for last in [0, BUFFER_LENGTH, 2 * BUFFER_LENGTH, 3 * BUFFER_LENGTH] {
        let control = Control::default();
        let mut families = batch.families().enumerate().map(|(index, family)| {
            if index == last {
                control.stop();
            }
            family
        });
        assert!(sieve.sieve(region, &mut families, false, &control).is_err());
        assert_eq!(whole(), expected, "stopped at family {last}");
    }
}

#[test]
fn families_that_share_tuples_give_what_each_gives_alone() {
    // Vectors that differ only in a4, one of them twice, among vectors that differ from them in one
    // other entry.
    let vectors = [
        "[0, 0]~, [0, 0]~, [0, 0]~, [0, 0]~, [0, 0]~",
        "[0, 0]~, [0, 0]~, [0, 0]~, [3, 1]~, [0, 0]~",
        "[0, 0]~, [0, 0]~, [1, 2]~, [3, 1]~, [0, 0]~",
        "[0, 0]~, [0, 0]~, [0, 0]~, [4, 5]~, [0, 0]~",
        "[0, 0]~, [2, 1]~, [0, 0]~, [4, 5]~, [0, 0]~",
        "[1, 0]~, [0, 0]~, [0, 0]~, [4, 5]~, [0, 0]~",
        "[0, 0]~, [0, 0]~, [0, 0]~, [4, 5]~, [1, 0]~",
        "[0, 0]~, [0, 0]~, [0, 0]~, [3, 1]~, [0, 0]~",
        "[0, 0]~, [0, 0]~, [0, 0]~, [7, 0]~, [0, 0]~",
    ];
    let vectors = vectors.join("], [");
    for (field, d) in [("x^2 - 2", 20_000_000), ("x^2 + 1", 100_000_000)] {
        let text = format!("{field}\n[2]\n[Mat([[8, 0; 0, 8], 1]), {d}, [{vectors}]]");
        let (batch, control) = (first_batch(&text), Control::default());
        let (region, families) = (batch.region(), batch.families().collect::<Vec<_>>());
        let buffer = &families[..families.len().min(BUFFER_LENGTH)];
        let sharing =
            |family| buffer.iter().filter(|f| tuples_key(f) == tuples_key(family)).count();
        assert_eq!(
            buffer.iter().map(sharing).max(),
            Some(5),
            "{field}: {} families",
            families.len()
        );

        let result = |backend: &dyn Backend| backend.start(&batch, &control).unwrap()().unwrap();
        let expected = result(&Reference);
        assert!(expected.passed.len() > 10, "{field}: {expected:?}");
        for set in InstructionSet::available() {
            let sieve = Sieve::new(set, false);
            assert_eq!(result(&sieve), expected, "{field} {set}");
            let left =
                |family| sieve.count_by_stage(region, family, &control).unwrap().left_by_rows;
            let together = sieve.sieve(region, &mut batch.families(), true, &control);
            let alone: u64 = families.iter().map(left).sum();
            assert_eq!(together.unwrap().0.left_by_rows, alone, "{field} {set}");
        }
    }
}

#[test]
fn a_class_with_no_points_does_not_affect_those_that_share_its_tuples() {
    // The modulus is so coarse that a tuple's box misses many classes of a4.
    let vector = |k: i32| format!("[0, 0, 0, [{}, {}]~, 1]", k * 23 % 64, k * 37 % 64);
    let vectors: Vec<String> = (0..40).map(|k| vector(k + 1)).collect();
    let vectors = vectors.join(", ");
    let text = format!("x^2 + 1\n[2]\n[Mat([[64, 0; 0, 64], 1]), 300000000, {vectors}]");
    let (batch, control) = (first_batch(&text), Control::default());
    let result = |backend: &dyn Backend| backend.start(&batch, &control).unwrap()().unwrap();
    let expected = result(&Reference);
    assert!(expected.inspected > 0);
    for set in InstructionSet::available() {
        assert_eq!(result(&Sieve::new(set, false)), expected, "{set}");
    }
}
