//! The constants and records of `cuda/records.rs`, for the host.
//!
//! [`Pod`] allows no padding, so a record has the same layout in the kernels' language.

use bytemuck::{Pod, Zeroable};
use martinet::native::{self, RowSieve, tile};

macro_rules! shared {
    (
        constants { $($(#[$constant_doc:meta])* const $constant:ident: $constant_type:ty = $value:expr;)* }
        $($(#[$doc:meta])* struct $record:ident { $($(#[$field_doc:meta])* $field:ident: $type:ty,)* })*
    ) => {
        $($(#[$constant_doc])* #[allow(dead_code)] pub const $constant: $constant_type = $value;)*
        $(
            $(#[$doc])*
            #[derive(Clone, Copy, Pod, Zeroable)]
            #[repr(C)]
            pub struct $record { $($(#[$field_doc])* pub $field: $type,)* }
        )*
    };
}

include!("../../cuda/records.rs");

const fn are_equal(x: &[f32], y: &[f32]) -> bool {
    match (x, y) {
        ([a, x @ ..], [b, y @ ..]) => *a == *b && are_equal(x, y),
        _ => x.is_empty() && y.is_empty(),
    }
}

const _: () = assert!(
    BUDGET == native::BUDGET
        && are_equal(&SLOPES, &native::SLOPES)
        && MAX_CONGRUENCES == native::MAX_CONGRUENCES
        && MAX_IDEALS == native::MAX_IDEALS
        && RowSieve::MAX_IDEALS < 1 << TYPE_BITS
        && RowSieve::MAX_IDEALS / 2 * TYPE_BITS <= u64::BITS as usize
        && TILE_ROUNDING == tile::ROUNDING
        && TILE_SAFETY == tile::SAFETY
        && TILE_SETTLED == tile::SETTLED
        && TILE_STEPS == tile::MOST_STEPS
        && are_equal(TILE_START.as_flattened(), tile::START.as_flattened())
);
