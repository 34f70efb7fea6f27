//! Makes Rust of the `records.rs` in each folder of `cuda/`.
//!
//! [`bytemuck::Pod`] allows no padding, so a record has the same layout in the kernels' language.

macro_rules! records {
    (
        constants { $($(#[$constant_doc:meta])* const $constant:ident: $constant_type:ty = $value:expr;)* }
        $($(#[$doc:meta])* struct $record:ident { $($(#[$field_doc:meta])* $field:ident: $type:ty,)* })*
    ) => {
        $($(#[$constant_doc])* #[allow(dead_code)] pub const $constant: $constant_type = $value;)*
        $(
            $(#[$doc])*
            #[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
            #[repr(C)]
            pub struct $record { $($(#[$field_doc])* pub $field: $type,)* }
        )*
    };
}

pub(crate) use records;

include!("../../../cuda/api/records.rs");
