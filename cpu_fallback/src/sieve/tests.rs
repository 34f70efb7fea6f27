//! Single tuples far wider than whole units can have in a test.

use martinet::{Control, Element, Position, Region, Unit};

use super::Sieve;
use crate::InstructionSet;

/// With a5 a power of a unit, a4 lies in a thin strip that is thousands of steps long.
#[test]
fn rows_are_exact_where_a4_reaches_the_limit_of_its_steps() {
    let text = "x^2 - 2\n[2]\n[Mat([[2, [0, 1]~, 2, 1, 1], 6]), 1000000000000000000, \
                [[0, 0]~, [0, 0]~, [0, 0]~, [1, 3]~, [3363, 2378]~]]\n1\n0\n0\n0\n0\n0\n0\n0\n0\n";
    let region = Region::new(Unit::parse(text).unwrap().0).unwrap();
    let (field, lattice) = (region.unit().field, region.lattice());
    let batch = region.batches(Position::START).next(f64::INFINITY).unwrap();
    let mut family = batch.families().next().unwrap();
    assert!(family.size_reach[0] > 15_000.0, "{:?}", family.size_reach);
    (family.a3_corner, family.a3_box) = (Element::ZERO, [1, 1]);

    // At the second embedding |a4| < 2⁸, which leaves few steps along each row.
    assert!(family.thresholds.a4_size[1] < 1 << 40);
    let mut expected = 0;
    for v in (3 - (1 << 18)..1 << 18).step_by(8) {
        let centre = (v as f64 * 2_f64.sqrt()) as i64 / 8 * 8 + 1;
        for u in (centre - 272..centre + 272).step_by(8) {
            let mut quintic = family.quintic(lattice, Element::ZERO, 0, 0);
            quintic.0[3] = Element::new(u, v);
            expected += u64::from(family.thresholds.admits_a4(field, &quintic));
        }
    }
    assert!(expected > 1000, "{expected}");
    let census = |set| {
        Sieve::new(set, false)
            .census(&region, &family, &Control::default())
            .unwrap()
    };
    for set in InstructionSet::available() {
        assert_eq!(census(set).inspected, expected, "{set}");
        assert_eq!(census(set), census(InstructionSet::default()), "{set}");
    }
}
