//! Finds families that differ only in the class of a4.
//!
//! They have the same tuples, with the same bands and the same tables. In a sparse unit, where a
//! tuple has few points of any one class, these are most of the work.

use martinet::getdecics::Family;

/// How many consecutive families are compared. Those that share their tuples come from vectors that
/// lie close together.
pub const BUFFER_LENGTH: usize = 256;

/// Some consecutive families of one region.
#[derive(Default)]
pub struct FamilyBuffer(Vec<Family>);

impl FamilyBuffer {
    /// Takes the next families in place of the last. Returns false if there are none.
    pub fn refill(&mut self, families: &mut dyn Iterator<Item = Family>) -> bool {
        self.0.clear();
        self.0.extend(families.take(BUFFER_LENGTH));
        !self.0.is_empty()
    }

    /// The families, with those that share their tuples next to each other.
    pub fn sorted(&self) -> Vec<&Family> {
        let mut families: Vec<&Family> = self.0.iter().collect();
        families.sort_by_key(|family| key(family));
        families
    }
}

pub fn share_tuples(first: &Family, second: &Family) -> bool {
    key(first) == key(second)
}

/// Within a region, this decides all of a family but `vector`, `a4_origin` and `origin`. The
/// families of one vector are already in this order.
#[inline(always)]
fn key(family: &Family) -> impl Ord + use<> {
    let elements = [family.a1, family.a5, family.a2, family.a3_corner];
    (elements, family.a3_box)
}
