//! Units with known results, for self-tests and benchmarks.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, bail, ensure};
use martinet::{Backend, Control, Position, Region, Report, Unit};

use crate::driver::{self, Progress, Search, Settings, drive};
use crate::failure::BadInput;
use crate::gpu::DeviceError;
use crate::input::{read_region, read_report};
use crate::kind;

/// A unit and its result.
pub struct Known {
    /// The file's name, less the extension.
    pub name: String,
    unit: Unit,
    /// The result.
    pub report: Report,
}

macro_rules! built_in {
    ($($name:literal),*) => {
        vec![$(Known {
            name: $name.into(),
            unit: Unit::parse(include_str!(concat!("../test_wus/", $name, ".dat"))).expect($name).0,
            report: Report::parse(include_str!(concat!("../test_wus/", $name, ".out"))).expect($name),
        }),*]
    };
}

impl Known {
    /// A moment's work, with many polynomials that pass.
    pub fn small() -> Vec<Self> {
        built_in!("imaginary", "real", "split")
    }

    /// Work of the shapes that real searches have.
    pub fn large() -> Vec<Self> {
        built_in!("dense-imaginary", "dense-real", "sparse")
    }

    /// The unit `NAME.dat`, with the result `NAME.out` beside it.
    pub fn read(path: &Path) -> Result<Self> {
        let (kind::Region::GetDecics(region), kind::Report::GetDecics(report)) = (
            read_region(path)?,
            read_report(&path.with_extension("out"))?,
        ) else {
            let cause = "expected a GetDecics unit with its result, not a native one";
            bail!(BadInput(format!("{}: {cause}", path.display())));
        };
        Ok(Self {
            name: path.file_stem().unwrap_or_default().display().to_string(),
            unit: region.unit().clone(),
            report,
        })
    }

    fn region(&self) -> Region {
        Region::new(self.unit.clone()).expect("a known unit is in range")
    }

    /// Searches the unit `repeats` times over, and fails unless every result is the known one.
    pub fn check(&self, backend: &dyn Backend, threads: usize, repeats: usize) -> Result<()> {
        let search = || Search::new(kind::Region::GetDecics(self.region()));
        let jobs = (0..repeats).map(|_| (Arc::new(search()), ()));
        let settings = Settings {
            threads,
            batch_cost: None,
        };
        let (backend, control) = (driver::Backend::GetDecics(backend), Control::default());
        drive(backend, settings, &control, jobs, |(), search| {
            let Progress::GetDecics(found) = search.progress() else {
                unreachable!("the progress of a unit is of its kind");
            };
            let (name, known) = (&self.name, &self.report);
            ensure!(
                found.counts == known.counts,
                "{name} gave {:?}, but has {:?}",
                found.counts,
                known.counts
            );
            ensure!(
                found.decics == known.decics,
                "{name} gave the wrong polynomials"
            );
            Ok(())
        })
    }
}

/// Fails unless a card finds in each small unit as many polynomials, and as many that pass the
/// first test, as there are. The search itself proves each of those to be a true one.
pub fn self_test(card: &dyn Backend) -> Result<()> {
    let control = Control::default();
    for known in Known::small() {
        let (mut batches, mut found) = (known.region().batches(Position::START), (0, 0));
        while let Some(batch) = batches.next(f64::INFINITY) {
            let harvest = card.start(&batch, &control)?()?;
            found = (
                found.0 + harvest.inspected,
                found.1 + harvest.passed.len() as u64,
            );
        }
        let Known { name, report, .. } = known;
        let expected = (report.counts.inspected, report.counts.square_discriminant);
        if found != expected {
            let problem = format!(
                "the self-test {name} counted {found:?} polynomials and passes, not {expected:?}"
            );
            return Err(DeviceError::wrong_answer(problem).into());
        }
    }
    Ok(())
}
