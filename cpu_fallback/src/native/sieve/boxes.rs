//! The first stage of the sieve for all δ together. Each plane is cut into boxes, which go by blocks or, if they
//! are small, by single points.
//!
//! Proof: "From a cover to lattice points" in docs/proofs.md.

use martinet::native::{Family, Slice};
use martinet::{Control, Stopped};

use super::blocks::BlockSieve;
use super::plane_box::{PlaneBox, ends};
use super::planes::{Coset, moved};
use super::points::PointSieve;
use crate::native::cover::choice::ChosenCover;
use crate::native::cover::polygons::Cover;
use crate::simd::Floats;

/// The most points along each side of a box. The tests of this crate make it small, so that a plane
/// that the reference can search has several boxes.
const BOX_SIDE: i32 = if cfg!(test) { 20 } else { 4096 };

/// The sieve of a slice.
pub(super) struct BoxSieve<'a> {
    pub blocks: BlockSieve<'a>,
    points: PointSieve,
}

impl<'a> BoxSieve<'a> {
    pub fn new(slice: &'a Slice) -> Self {
        Self { blocks: BlockSieve::new(slice), points: PointSieve::new(slice) }
    }

    /// Sieves the planes of the sheet with this a4 and d.
    #[inline(always)]
    pub fn take_sheet<F: Floats>(
        &mut self,
        cover: &ChosenCover,
        family: &Family,
        (a4, d): ([i32; 2], [f32; 2]),
        cosets: &[Coset],
        control: &Control,
    ) -> Result<(), Stopped> {
        let Some(polygon) = cover.polygon::<F>(d) else {
            return Ok(());
        };
        let Self { blocks, points } = self;
        let geometry = &blocks.last_stage.slice.geometry;
        let e = moved(family.scaled[3], &geometry.e_by_a4, a4);
        for &(a5, fits) in cosets {
            let sides = cover.measure_from(moved(e, &geometry.e_by_a5, a5), polygon);
            let [columns, rows] = ends::<F>(&sides);
            let mut y = rows[0];
            while y < rows[1] {
                let mut x = columns[0];
                while x < columns[1] {
                    control.check()?;
                    let size = [columns[1] - x, rows[1] - y].map(|rest| rest.min(BOX_SIDE));
                    let plane_box = &PlaneBox::new(geometry, a4, a5, &sides, [x, y], size);
                    if !points.sieve::<F>(&mut blocks.last_stage, family, plane_box, fits) {
                        blocks.sieve::<F>(family, plane_box, fits);
                    }
                    x += BOX_SIDE;
                }
                y += BOX_SIDE;
            }
        }
        Ok(())
    }
}
