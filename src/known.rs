//! Built-in units with known results, for self-tests and benchmarks.

use std::sync::Arc;

use anyhow::{Result, ensure};
use martinet::{Backend, Control, Region, Report, Unit};

use crate::driver::{Progress, Search, Settings, drive};
use crate::gpu::DeviceError;

/// A unit of `test_wus/`, and its result.
#[derive(Clone, Copy)]
pub struct Known {
    /// The file's name, less the extension.
    pub name: &'static str,
    unit: &'static str,
    result: &'static str,
}

macro_rules! known {
    ($($name:literal),*) => {
        [$(Known {
            name: $name,
            unit: include_str!(concat!("../test_wus/", $name, ".dat")),
            result: include_str!(concat!("../test_wus/", $name, ".out")),
        }),*]
    };
}

/// A moment's work, with many polynomials that pass.
pub const SMALL: [Known; 3] = known!("imaginary", "real", "split");

/// Work of the shapes that real searches have.
pub const LARGE: [Known; 3] = known!("dense-imaginary", "dense-real", "sparse");

impl Known {
    fn region(&self) -> Result<Region> {
        Ok(Region::new(Unit::parse(self.unit)?.0)?)
    }

    /// The known result.
    pub fn report(&self) -> Result<Report> {
        Ok(Report::parse(self.result)?)
    }

    /// Searches the unit `repeats` times over, and fails unless every result is the known one.
    pub fn check(&self, backend: &dyn Backend, threads: usize, repeats: usize) -> Result<()> {
        let expected = self.report()?;
        let job = |_| {
            Ok((
                Arc::new(Search::new(self.region()?, Progress::default())),
                (),
            ))
        };
        let jobs = (0..repeats).map(job).collect::<Result<Vec<_>>>()?;
        let settings = Settings {
            threads,
            batch_cost: None,
        };
        drive(
            backend,
            settings,
            &Control::default(),
            jobs.into_iter(),
            |(), found| {
                ensure!(
                    found.counts == expected.counts && found.decics == expected.decics,
                    "the unit {} gave {:?}, but has {:?}",
                    self.name,
                    found.counts,
                    expected.counts
                );
                Ok(())
            },
        )
    }
}

/// Fails unless a card finds in each small unit as many polynomials, and as many that pass the
/// first test, as there are. The search itself proves each of those to be a true one.
pub fn self_test(card: &dyn Backend) -> Result<()> {
    let control = Control::default();
    for known in SMALL {
        let (counts, mut batches) = (
            known.report()?.counts,
            known.region()?.batches(Progress::default().next),
        );
        let mut found = (0, 0);
        while let Some(batch) = batches.next(f64::INFINITY) {
            let harvest = card.start(&batch, &control)?()?;
            found = (
                found.0 + harvest.inspected,
                found.1 + harvest.passed.len() as u64,
            );
        }
        let expected = (counts.inspected, counts.square_discriminant);
        if found != expected {
            let name = known.name;
            let problem = format!(
                "the self-test {name} counted {found:?} polynomials and passes, not {expected:?}"
            );
            return Err(DeviceError::wrong_answer(problem).into());
        }
    }
    Ok(())
}
