//! The files of a search: its units and their manifest, its results and checkpoints, and the claims
//! by which processes share them.

mod costs;
pub mod decic_index;
pub mod inputs;
mod limits;
pub mod manifest;
mod numbering;
pub mod record;
mod results;
mod round;
mod search;
mod shard;
pub mod sharing;
mod supply;
pub mod tiling;
mod units;

pub use self::costs::{Listed, Total, with_costs};
pub use self::limits::admit;
pub use self::numbering::left;
pub use self::results::{OutDir, UnitFiles, UnitState, unfinished};
pub use self::round::Round;
pub use self::search::{SearchDirectory, find_manifest, header_in, results_in};
pub use self::shard::Shard;
pub use self::supply::Folders;
pub use self::units::generate;
