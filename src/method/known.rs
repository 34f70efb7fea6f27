//! Units with known results, for self-tests and benchmarks.

use std::path::Path;

use martinet::Control;

use super::{BackendOptions, Checking, Findings};
use crate::error::{DeviceError, Error, Result};

/// The text of a unit, and its result.
pub struct KnownUnit<M: Checking> {
    pub name: String,
    text: String,
    pub report: M::Report,
}

impl<M: Checking> KnownUnit<M> {
    /// The units of a table such as [`Searching::KNOWN_UNITS`](super::Searching::KNOWN_UNITS).
    pub fn built_in(table: &[[&str; 3]]) -> Vec<Self> {
        let known = |&[name, unit, result]: &[&str; 3]| Self {
            name: name.into(),
            ..Self::new(name.as_ref(), unit, result).expect(name)
        };
        table.iter().map(known).collect()
    }

    /// The unit of this file, with the text of its result.
    pub fn new(path: &Path, unit: &str, result: &str) -> Result<Self> {
        M::parse_unit(path, unit)?;
        let report = M::parse_report(result)
            .map_err(|it| Error::located(&path.with_extension("out"), it))?;
        let name = path.file_stem().unwrap_or_default().display().to_string();
        Ok(Self { name, text: unit.into(), report })
    }

    /// The unit, with nothing prepared yet.
    pub fn unit(&self) -> M::Unit {
        M::parse_unit(self.name.as_ref(), &self.text).expect("it has been read before")
    }

    /// Fails unless this is what the unit holds.
    pub fn confirm(&self, found: &M::Report) -> Result<()> {
        as_known(&self.name, [found, &self.report], M::difference)
    }

    /// Searches the unit on this thread, as [`search_whole`] does, and confirms the result.
    pub fn check(&self, backend: &M::Backend, cost: Option<f64>) -> Result<()> {
        self.confirm(&search_whole::<M>(&self.unit(), backend, cost, &Control::default())?)
    }
}

/// Fails if what was found in a named unit differs from what is known of it.
pub(super) fn as_known<T: ?Sized>(
    name: &str,
    [found, known]: [&T; 2],
    difference: impl Fn([(&str, &T); 2]) -> Option<String>,
) -> Result<()> {
    let why = difference([("its search", found), ("its known result", known)]);
    why.map_or(Ok(()), |why| Err(Error::Invalid(format!("{name} gave another result: {why}"))))
}

/// Searches a unit on this thread, in batches of this cost or else the back end's own.
pub fn search_whole<M: Checking>(
    unit: &M::Unit,
    backend: &M::Backend,
    cost: Option<f64>,
    control: &Control,
) -> Result<M::Report> {
    let mut found = M::Found::default();
    let mut batches = M::batches(unit, &found);
    while let Some(cut) = batches(backend, cost.unwrap_or_else(|| M::batch_cost(backend))) {
        found.append(M::start(backend, cut.batch, control)?()?);
    }
    Ok(M::report(unit, found, 0))
}

/// Fails unless a card gives the known result of each small unit.
pub(super) fn self_test<M: Checking>(card: &M::Backend) -> Result<()> {
    let check = |known: &KnownUnit<M>| known.check(card, Some(f64::INFINITY));
    let checked = KnownUnit::built_in(M::KNOWN_UNITS).iter().try_for_each(check);
    match checked.and_then(|()| M::test_card(card)) {
        Err(Error::Invalid(why)) => {
            Err(DeviceError::wrong_answer(format!("the self-test {why}")).into())
        }
        outcome => outcome,
    }
}

/// Opens a back end for use by so many threads. A card must first pass the self-test.
pub fn open<M: Checking>(options: &BackendOptions, threads: usize) -> Result<Box<M::Backend>> {
    if !M::USES_CARDS {
        return M::backend(options, None, threads);
    }
    options.open_tested(|gpu| M::backend(options, gpu, threads), |card| self_test::<M>(card))
}
