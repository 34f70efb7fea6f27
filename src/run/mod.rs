//! Takes units from their files to their results.
//!
//! `schedule.rs` takes the units of one method after another through the engine, and `writer.rs`
//! writes their checkpoints and results.

mod counts;
mod schedule;
mod survey;
mod unit;
mod writer;

use std::iter;
use std::path::PathBuf;
use std::time::Duration;

use self::counts::Counts;
pub use self::counts::Outcome;
use self::schedule::Units;
use self::writer::Writer;
use crate::directory::{Listed, OutDir, Shard, Total, inputs, with_costs};
use crate::engine::Devices;
use crate::error::{Error, Result};
use crate::fields::FieldCounter;
use crate::method::kind_of;
use crate::monitor::{Event, Monitor};
use crate::with_method;

/// How to search units. None of this changes a result.
#[derive(Clone)]
pub struct Run {
    pub devices: Devices,
    pub shard: Option<Shard>,
    pub checkpoint_interval: Duration,
    pub monitor: Monitor,
}

impl Run {
    /// Searches the units of these files and directories. Only a single one needs no `out_dir`.
    pub fn search_files(&self, paths: Vec<PathBuf>, out_dir: Option<PathBuf>) -> Result<Outcome> {
        let (units, bad) = inputs::list(paths)?;
        if out_dir.is_none() && units.len() + bad.len() > 1 {
            let cause = "several units need --out-dir DIR for their results";
            return Err(Error::BadInput(cause.into()));
        }
        let (units, mut total) = with_costs(units, self.shard)?;
        total.units += bad.len();
        let units = bad.into_iter().map(Err).chain(units.into_iter().map(Ok));
        self.search([units], total, out_dir.map(OutDir::open).transpose()?.as_ref(), None)
    }

    /// Searches the units that are not finished, opening each when its turn comes. `fields` gets
    /// their decics as they are found. A group is not looked at until those before it are finished.
    pub(crate) fn search(
        &self,
        groups: impl IntoIterator<Item: Iterator<Item = Result<Listed>> + Send>,
        total: Total,
        out_dir: Option<&OutDir>,
        fields: Option<FieldCounter>,
    ) -> Result<Outcome> {
        let mut counts = Counts::new(total, fields);
        let search_all = |group| {
            let mut units: Units = Box::new(group);
            // The first unit decides the method. Those of the others are left for later turns.
            while let Some(mut first) = units.next() {
                let kind = kind_of(first.as_mut().ok().and_then(Listed::peek).unwrap_or_default());
                let all = Box::new(iter::once(first).chain(units));
                let others = with_method!(kind, M => {
                    schedule::search(Writer::<M>::new(self, out_dir, &mut counts), all)
                })?;
                units = Box::new(others.into_iter().map(Ok));
            }
            Ok(())
        };
        let searched: Result<()> = groups.into_iter().try_for_each(search_all);
        self.monitor.report(&Event::Ended);
        let searched = searched.map(|()| counts.log_summary());
        counts.fields.into_iter().for_each(FieldCounter::finish);
        searched.map(|()| counts.outcome)
    }
}
