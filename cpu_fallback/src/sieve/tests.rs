//! Single tuples far wider than whole units can have in a test.

use martinet::{Control, Element, Position, Region, Thresholds, Unit};

use super::Sieve;
use crate::InstructionSet;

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
