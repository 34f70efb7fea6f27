//! The ways to search. Each is a folder here, with a type that is a [`Method`], and a line in
//! `list.rs`. All other code is generic over that trait.

mod backend;
mod block;
pub mod discriminant;
pub mod getdecics;
mod interface;
mod kind;
mod known;
mod list;
mod listing;
pub mod native;
pub mod native_v1;
mod parts;
pub mod quintic;
pub mod result;
pub mod sample;
mod size;

pub use self::backend::{BackendKind, BackendOptions};
pub use self::block::{BlockLine, StatedBlock};
use self::interface::known_units;
pub use self::interface::*;
pub use self::kind::Kind;
pub use self::known::{KnownUnit, open, search_whole};
pub use self::list::{KINDS, kind_of, quickest};
pub use self::listing::{Identity, Listing};
pub use self::parts::Parts;
pub use self::size::{Estimate, Size};
