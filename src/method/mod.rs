//! The ways to search. Each is a folder here, with a type that is a [`Method`], and a line in
//! `list.rs`. All other code is generic over that trait.

mod backend;
pub mod discriminant;
pub mod getdecics;
mod interface;
mod kind;
mod known;
mod list;
mod listing;
pub mod native;
pub mod native_v1;
pub mod quintic;
pub mod result;
pub mod sample;
mod saved;
mod size;

pub use self::backend::{BackendKind, BackendOptions};
pub use self::interface::{
    Batches, Checking, Cut, Cutter, Done, Effort, Extent, Files, Method, Pending, Place,
    PlannedUnit, Planning, Searching, StatedBlock,
};
pub use self::kind::Kind;
pub use self::known::{KnownUnit, open, search_whole};
pub use self::list::{KINDS, kind_of, quickest};
pub use self::listing::{Identity, Listing};
pub use self::size::{Estimate, Size};
