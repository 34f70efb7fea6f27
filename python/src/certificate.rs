//! A certificate, and its check.

use std::path::PathBuf;
use std::time::Duration;

use getdecics::Sampling;
use pyo3::prelude::*;

use crate::commands::validate::fraction;
use crate::errors::parsed;
use crate::flags::{self, ThreadFlag};
use crate::search::spelt;
use crate::watch::{watch, watched};

#[derive(clap::Args)]
struct Flags {
    #[arg(long, value_parser = fraction)]
    sample: Option<f64>,
    #[arg(long, value_parser = flags::seconds, conflicts_with = "sample")]
    seconds: Option<Duration>,
    #[arg(long, value_parser = flags::time)]
    survey: Option<Duration>,
    #[command(flatten)]
    threads: ThreadFlag,
}

#[pyclass(frozen, module = "getdecics._native")]
pub struct Certificate(pub getdecics::Certificate);

#[pymethods]
impl Certificate {
    #[staticmethod]
    fn read(path: PathBuf, table: Option<PathBuf>, py: Python) -> PyResult<Self> {
        let own = watch(py, |_| getdecics::Certificate::read(path))?;
        Ok(Self(table.into_iter().fold(own, getdecics::Certificate::with_table)))
    }

    fn scope(&self) -> (String, String) {
        spelt(self.0.scope())
    }

    fn citation(&self) -> String {
        self.0.citation()
    }

    fn save(&self, path: PathBuf, py: Python) -> PyResult<()> {
        watch(py, |_| self.0.save(path))
    }

    /// The verdict, and whether it is exact.
    fn check(&self, flags: Vec<String>, progress: &Bound<PyAny>) -> PyResult<(String, bool)> {
        let Flags { sample, seconds, survey, threads } = parsed(flags)?;
        let sampling = sample.map(Sampling::Share).or(seconds.map(Sampling::Time));
        let verdict = watched(progress, threads.get(), |it| {
            self.0.check_with_survey(sampling.unwrap_or_default(), survey, it)
        })?;
        Ok((verdict.to_string(), verdict.is_exact()))
    }
}
