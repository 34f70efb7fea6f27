//! A search, from the flags of `getdecics search`.

use std::path::PathBuf;

use getdecics::run::Run;
use getdecics::{Scope, Threads};
use pyo3::prelude::*;

use crate::certificate::Certificate;
use crate::errors::{BadInput, parsed, raised};
use crate::flags::{self, RunFlags, SearchFlags};
use crate::table::Table;
use crate::watch::watched;

#[derive(clap::Args)]
struct Flags {
    #[command(flatten)]
    search: SearchFlags,
    #[command(flatten)]
    run: RunFlags,
}

#[pyclass(frozen, module = "getdecics._native")]
pub struct Search {
    search: getdecics::Search,
    threads: Threads,
    /// Searches with the same one can share a directory.
    #[pyo3(get)]
    identity: String,
}

#[pymethods]
impl Search {
    #[new]
    fn new(flags: Vec<String>) -> PyResult<Self> {
        let Flags { search: asked, run } = parsed(flags)?;
        let Run { devices, shard, checkpoint_interval, .. } = run.run().map_err(raised)?;
        if shard.is_some() {
            return Err(BadInput::new_err("a shard has no table: search it with the command"));
        }
        let identity = format!("{} {:?}", asked.scope().map_err(raised)?, asked.task_size);
        let (threads, search) = (devices.threads, asked.search().map_err(raised)?);
        let search = search.devices(devices).checkpoint_interval(checkpoint_interval);
        Ok(Self { search, threads, identity })
    }

    /// In words, and the units, bytes and seconds of a core, and why it is too large if it is.
    fn estimate(&self, py: Python) -> PyResult<(String, [f64; 3], Option<String>)> {
        let search = self.search.clone();
        let estimate =
            watched(py.None().bind(py), self.threads, |it| search.monitor(it.clone()).estimate())?;
        let total = estimate.total();
        Ok((estimate.to_string(), [total.units, total.bytes, total.seconds], estimate.refusal))
    }

    /// With a time it is a survey, which has no certificate.
    fn run(
        &self,
        directory: PathBuf,
        survey: Option<&str>,
        count_fields: bool,
        progress: &Bound<PyAny>,
    ) -> PyResult<(Table, Option<Certificate>)> {
        let time = survey.map(flags::time).transpose();
        let time = time.map_err(|why| BadInput::new_err(format!("--survey: {why}")))?;
        watched(progress, self.threads, |monitor| {
            let search = self.search.clone().count_fields(count_fields).monitor(monitor.clone());
            match time {
                Some(time) => Ok((search.survey(directory, time)?.into(), None)),
                None => search.run(directory).map(|(it, own)| (it.into(), Some(Certificate(own)))),
            }
        })
    }
}

/// In words, and as JSON.
pub fn spelt(scope: &Scope) -> (String, String) {
    (scope.to_string(), serde_json::to_string(scope).expect("a scope is plain data"))
}
