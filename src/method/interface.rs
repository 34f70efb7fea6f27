//! What a method must do: keep its files, plan units, search them, and check results.

use std::fmt::Display;
use std::ops::Range;
use std::path::Path;

use martinet::native::v2::Plan;
use martinet::{BaseField, Control, Decic, Device, SyntaxError};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{BackendOptions, Estimate, Identity, Kind, Listing, Size, StatedBlock};
use crate::error::{Error, Result};
use crate::gpu::Gpu;
use crate::monitor::Monitor;
use crate::scope::Scope;

/// One way to search.
pub trait Method: Planning + Checking {}

impl<M: Planning + Checking> Method for M {}

/// The units and the results of a method.
pub trait Files: Sized + 'static {
    const KIND: &'static Kind;

    /// A unit, ready to be searched. A clone shares what has been prepared.
    type Unit: Clone + Send + Sync;

    /// A result. It displays as the text of its file.
    type Report: Display + Send + Sync;

    /// Reads a unit, and checks that it is within range. Messages name the path.
    fn parse_unit(path: &Path, text: &str) -> Result<Self::Unit>;

    /// Reads a complete result.
    fn parse_report(text: &str) -> Result<Self::Report, SyntaxError>;

    /// A digest of what a unit means, whatever its spelling. Checkpoints hold it.
    fn fingerprint(unit: &Self::Unit) -> [u8; 32];

    /// A unit in a few words, for a log.
    fn describe(unit: &Self::Unit) -> String;

    /// The number of its parts, if the method [has parts](Kind::has_parts). In any case the memory of a
    /// unit is proportional to it.
    fn size(unit: &Self::Unit) -> usize;

    /// What a result says, in the terms that all methods share.
    fn listing(report: &Self::Report) -> Listing;

    /// All that a result can show of its unit.
    fn identity(unit: &Self::Unit) -> Option<Identity> {
        Self::KIND.has_parts.then(|| Identity::new(Self::fingerprint(unit), Self::size(unit)))
    }
}

/// A unit of a method that is not ranged.
pub struct PlannedUnit {
    pub text: String,
    /// Its number among the units of its base field.
    pub number: u64,
    /// The number of its parts, if the method has parts.
    pub parts: Option<u64>,
    pub size: Size,
}

/// Takes planned units in order, a few at a time.
pub type Take<'a> = &'a mut dyn FnMut(Vec<PlannedUnit>) -> Result<()>;

/// Gives the plan over a base field as one unit, or the reason for refusing it. There is none if the
/// scope allows no field there.
pub type WholePlan = fn(&Scope, &BaseField) -> Result<Option<Plan>, String>;

/// From a scope to units that hold a generator of each of its fields.
pub trait Planning: Files {
    /// If the method makes surveys, the search that they shorten.
    const SURVEYED: Option<WholePlan> = None;

    /// The size of the search, in units of about `task_size` polynomials.
    fn estimate(scope: &Scope, task_size: u64, monitor: &Monitor) -> Result<Estimate>;

    /// Logs what whoever asks for these units should know.
    fn remark(_: &Scope) {}

    /// If the method is not [ranged](Kind::is_ranged), gives the units of a task size over one base
    /// field. The estimate must have had no refusal.
    fn plan(_: &Scope, _: u64, _: &BaseField, _: Take) -> Result<()> {
        Err(Error::Failed(format!("a {} search is cut on demand", Self::KIND)))
    }

    /// If it is ranged, what cuts the search over a base field into about so many units.
    fn cutter(_: &Scope, _: &BaseField, _: u64) -> Result<Box<dyn Cutter>> {
        Err(Error::Failed(format!("a {} search has no ranges", Self::KIND)))
    }

    /// The text and the extent of the unit that a text is, or is the whole result of, if the method
    /// is ranged.
    fn stated(_: &str) -> Option<(String, Extent)> {
        None
    }
}

/// A position in the search of any ranged method. They are compared as in a dictionary.
pub type Place = Vec<i64>;

/// A range of the search over one base field.
pub struct Extent {
    /// Tells that search from every other.
    pub search: String,
    pub range: Range<Place>,
}

/// Makes a unit of any range of the search over one base field. Its estimates decide only how even
/// the units and their parts are.
pub trait Cutter: Send + Sync {
    fn whole(&self) -> Extent;

    /// The place before which about this share of the time lies.
    fn place_at(&self, share: f64) -> Place;

    /// About the share of the time that lies before a place of this search.
    fn share_before(&self, place: &Place) -> f64;

    /// The text of the unit with this range, which lies about between these shares.
    fn unit(&self, shares: Range<f64>, range: Range<Place>, control: &Control) -> Result<String>;
}

/// A batch that has been cut from a unit.
pub struct Cut<B> {
    pub batch: B,
    /// In the measure of [`Searching::batch_cost`].
    pub cost: f64,
    /// Whether it ends its unit.
    pub is_last: bool,
}

/// Each call cuts the next batch, for this back end and of about the cost given.
pub type Batches<M> =
    Box<dyn FnMut(&<M as Searching>::Backend, f64) -> Option<Cut<<M as Searching>::Batch>> + Send>;

/// How far the search of a unit has come.
pub struct Done {
    /// The estimated share of the unit's time.
    pub share: f64,
    pub polynomials: f64,
    /// Such as `12 parts`.
    pub words: String,
}

/// A batch under way. Calling it waits for what it finds; dropping it abandons the batch.
pub type Pending<'a, M> = Box<dyn FnOnce() -> Result<<M as Searching>::Found> + 'a>;

/// What a batch finds, or all batches up to some place. By default that is the start of a unit. A
/// checkpoint holds its members.
pub trait Findings:
    Clone + Default + PartialEq + Send + Sync + Serialize + DeserializeOwned
{
    /// Adds what the next batch has found.
    fn append(&mut self, next: Self);

    /// The decics that have come since the last call with this `cursor`, which starts at 0.
    fn decics_since(&self, cursor: &mut usize) -> Vec<Decic>;
}

/// The search of a unit, in batches that mean the same to every back end.
pub trait Searching: Files {
    type Found: Findings;
    type Batch: Send;
    type Backend: Device + Send + ?Sized;

    /// The units of the self-test, each with its name and its result.
    const KNOWN_UNITS: &[[&str; 3]];

    /// If not, it searches on the processor whatever devices are asked for.
    const USES_CARDS: bool = true;

    /// The back end on this card, or else on the processor, for use by so many threads.
    fn backend(
        options: &BackendOptions,
        gpu: Option<Gpu>,
        threads: usize,
    ) -> Result<Box<Self::Backend>>;

    /// The cost that suits the back end for its next batch.
    fn batch_cost(backend: &Self::Backend) -> f64;

    /// Cuts what comes after `found` into batches.
    fn batches(unit: &Self::Unit, found: &Self::Found) -> Batches<Self>;

    fn start<'a>(
        backend: &'a Self::Backend,
        batch: Self::Batch,
        control: &'a Control,
    ) -> Result<Pending<'a, Self>>;

    fn done(unit: &Self::Unit, found: &Self::Found) -> Done;

    /// The result of a unit that took so long.
    fn report(unit: &Self::Unit, found: Self::Found, seconds: u64) -> Self::Report;

    /// The version of a checkpoint with this content.
    fn version(_: &Self::Found) -> u32 {
        Self::KIND.checkpoint_versions[0]
    }

    /// Why a unit cannot be in the state that a checkpoint holds, if it cannot.
    fn fault(unit: &Self::Unit, found: &Self::Found, is_finished: bool) -> Option<&'static str>;
}

/// How much of a unit is searched again.
#[derive(Clone, Copy)]
pub enum Effort {
    /// Nothing.
    Quick,
    /// This share, chosen at random.
    Sample(f64),
    /// As much as the method needs for a sound verdict.
    Usual,
}

/// The settings under which a device is tested in full, each with words to follow the name of a unit;
/// or why it is not tested.
pub type TestModes = Result<Vec<(&'static str, BackendOptions)>, String>;

/// The checking of results from strangers.
pub trait Checking: Searching {
    /// Checks a result of this unit on the threads of the current pool, and says how much was
    /// searched again. A false one gives [`Error::Invalid`].
    fn check(
        unit: &Self::Unit,
        report: &Self::Report,
        effort: Effort,
        control: &Control,
    ) -> Result<String>;

    fn test_modes(options: &BackendOptions, gpu: Option<&Gpu>) -> TestModes;

    /// A further test of a card, after the known units. A failure is an [`Error::Invalid`].
    fn test_card(_: &Self::Backend) -> Result<()> {
        Ok(())
    }

    /// The first difference between two named results, their times apart.
    fn difference(reports: [(&str, &Self::Report); 2]) -> Option<String>;

    /// Proves that the blocks of a certificate tile the search over a base field, or gives
    /// [`Error::Invalid`]. Each of a result's [`Listing::parts`] is such a block.
    fn tile(_: &Scope, _: &BaseField, _: &[String]) -> Result<Vec<StatedBlock>> {
        Err(Error::Invalid(format!("a {} search has no such blocks", Self::KIND)))
    }
}

/// [`Searching::KNOWN_UNITS`], from `test_wus/`.
macro_rules! known_units {
    ($($name:literal),*) => {
        &[$([
            $name,
            include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/test_wus/", $name, ".dat")),
            include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/test_wus/", $name, ".out")),
        ]),*]
    };
}
pub(super) use known_units;
