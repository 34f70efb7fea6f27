//! A table, and a stream of its rows.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use getdecics::os::durable::Destination;
use getdecics::{Field, Lookup, Result, Sources, Threads};
use pyo3::prelude::*;

use crate::certificate::Certificate;
use crate::commands::fields::FilterFlags;
use crate::errors::{Invalid, parsed, raised};
use crate::flags::ThreadFlag;
use crate::layout::Layout;
use crate::search::spelt;
use crate::watch::watched;

#[pyclass(frozen, module = "getdecics._native")]
pub struct Table(Arc<getdecics::Table>);

impl From<getdecics::Table> for Table {
    fn from(table: getdecics::Table) -> Self {
        Self(table.into())
    }
}

#[pymethods]
impl Table {
    #[staticmethod]
    fn read(
        paths: Vec<PathBuf>,
        manifest: Option<PathBuf>,
        unchecked: bool,
        flags: Vec<String>,
        show: &Bound<PyAny>,
    ) -> PyResult<Self> {
        let (threads, mut sources) = (parsed::<ThreadFlag>(flags)?.get(), Sources::new(paths));
        (sources.manifest, sources.unchecked) = (manifest, unchecked);
        watched(show, threads, |monitor| {
            let table = sources.read(monitor)?;
            crate::layout::refusals(&table).and(Ok(table.into()))
        })
    }

    fn __len__(&self) -> usize {
        self.0.len()
    }

    fn rows(&self) -> Rows {
        Rows(Stream::new(self.0.clone(), |table| Box::new(table.fields())).into())
    }

    fn statement(&self) -> String {
        let origin = self.0.origin() + ".";
        Vec::from_iter([origin].into_iter().chain(self.0.statement())).join(" ")
    }

    fn scope(&self) -> Option<(String, String)> {
        self.0.completeness()?.scope.as_ref().map(spelt)
    }

    fn is_complete(&self) -> bool {
        self.0.completeness().is_some_and(|it| it.whole_scope().is_some())
    }

    fn estimated_share(&self) -> Option<f64> {
        self.0.completeness()?.estimated_share
    }

    fn digest(&self, show: &Bound<PyAny>) -> PyResult<String> {
        watched(show, Threads::default(), |monitor| self.0.digest(monitor))
    }

    fn select(&self, flags: Vec<String>, show: &Bound<PyAny>) -> PyResult<Self> {
        let filter = parsed::<FilterFlags>(flags)?.get().map_err(raised)?;
        watched(show, Threads::default(), |it| self.0.copy(it)?.select(&filter, it)).map(Self::from)
    }

    fn without(&self, other: &Self, show: &Bound<PyAny>) -> PyResult<Self> {
        watched(show, Threads::default(), |it| self.0.copy(it)?.without(&other.0, it))
            .map(Self::from)
    }

    fn find(&self, polynomial: String, show: &Bound<PyAny>) -> PyResult<Option<Row>> {
        Ok(watched(show, Threads::default(), |it| self.0.find(&polynomial, it))?.map(Row::from))
    }

    fn explain(&self, polynomial: String, show: &Bound<PyAny>) -> PyResult<String> {
        match watched(show, Threads::default(), |it| self.0.look_up(&[polynomial], it))?.remove(0) {
            missed @ Lookup::Missed(_) => Err(Invalid::new_err(missed.to_string())),
            other => Ok(other.to_string()),
        }
    }

    fn text(&self, flags: Vec<String>, show: &Bound<PyAny>) -> PyResult<String> {
        let (layout, mut text) = (parsed::<Layout>(flags)?, Vec::new());
        watched(show, Threads::default(), |monitor| layout.write(&self.0, &mut text, monitor))?;
        Ok(String::from_utf8_lossy(&text).into())
    }

    fn save(&self, path: PathBuf, flags: Vec<String>, show: &Bound<PyAny>) -> PyResult<()> {
        let (layout, file) = (parsed::<Layout>(flags)?, Destination::new(&path));
        watched(show, Threads::default(), |it| file.write(|out| layout.write(&self.0, out, it)))
    }

    fn certificate(&self, show: &Bound<PyAny>) -> PyResult<Certificate> {
        let make = |monitor: &_| match self.0.certificate_path() {
            Some(path) => getdecics::Certificate::read(path),
            None => getdecics::Certificate::of(&self.0, monitor),
        };
        watched(show, Threads::default(), make).map(Certificate)
    }
}

type Fields<'a> = Box<dyn Iterator<Item = Result<Field>> + Send + 'a>;

self_cell::self_cell!(
    struct Stream {
        owner: Arc<getdecics::Table>,
        #[covariant]
        dependent: Fields,
    }
);

#[pyclass(frozen, module = "getdecics._native")]
pub struct Rows(Mutex<Stream>);

#[pymethods]
impl Rows {
    fn __iter__(this: PyRef<Self>) -> PyRef<Self> {
        this
    }

    fn __next__(&self, py: Python) -> PyResult<Option<Row>> {
        // A caller such as `islice` runs no Python code between two rows.
        py.check_signals()?;
        let mut stream = self.0.lock().expect("reading never panics");
        let field = stream.with_dependent_mut(|_, fields| fields.next());
        Ok(field.transpose().map_err(raised)?.map(Row::from))
    }
}

/// A field as a dictionary, with its large integers in decimal.
#[derive(IntoPyObject)]
struct Row {
    polynomial: String,
    /// From the highest down.
    coefficients: [i64; 11],
    discriminant: String,
    factors: Vec<(String, u32)>,
    signature: (u32, u32),
    group: u32,
    group_order: u32,
    lmfdb_label: Option<String>,
}

impl From<Field> for Row {
    fn from(field: Field) -> Self {
        Self {
            polynomial: field.polynomial().to_string(),
            coefficients: field.polynomial().0,
            discriminant: field.discriminant().to_string(),
            factors: field.factors().map(|(p, e)| (p.to_string(), e)).collect(),
            signature: field.signature().into(),
            group: field.group(),
            group_order: field.group_order(),
            lmfdb_label: field.lmfdb_label().map(String::from),
        }
    }
}
