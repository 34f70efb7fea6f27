//! A table, and a stream of its rows.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use getdecics::os::durable::Destination;
use getdecics::{Field, Lookup, Result, Sources};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyInt, PyTuple};

use crate::certificate::Certificate;
use crate::commands::fields::FilterFlags;
use crate::errors::{Invalid, parsed, raised};
use crate::flags::ThreadFlag;
use crate::layout::Layout;
use crate::search::spelt;
use crate::watch::{watch, watched};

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
        progress: &Bound<PyAny>,
    ) -> PyResult<Self> {
        let (threads, mut sources) = (parsed::<ThreadFlag>(flags)?.get(), Sources::new(paths));
        (sources.manifest, sources.unchecked) = (manifest, unchecked);
        watched(progress, threads, |monitor| {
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

    fn at(&self, place: usize, py: Python) -> PyResult<Py<PyAny>> {
        let mut fields = self.0.fields().map(|it| py.check_signals().and(it.map_err(raised)));
        fields.by_ref().take(place).try_for_each(|it| it.map(drop))?;
        converted(py, fields.next().expect("the place is within the table")?)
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

    fn digest(&self, py: Python) -> PyResult<String> {
        watch(py, |monitor| self.0.digest(monitor))
    }

    fn select(&self, flags: Vec<String>, py: Python) -> PyResult<Self> {
        let filter = parsed::<FilterFlags>(flags)?.get().map_err(raised)?;
        watch(py, |it| self.0.copy(it)?.select(&filter, it)).map(Self::from)
    }

    fn without(&self, other: &Self, py: Python) -> PyResult<Self> {
        watch(py, |it| self.0.copy(it)?.without(&other.0, it)).map(Self::from)
    }

    fn find(&self, polynomial: String, py: Python) -> PyResult<Option<Py<PyAny>>> {
        watch(py, |it| self.0.find(&polynomial, it))?.map(|it| converted(py, it)).transpose()
    }

    fn explain(&self, polynomial: String, py: Python) -> PyResult<String> {
        match watch(py, |it| self.0.look_up(&[polynomial], it))?.remove(0) {
            missed @ Lookup::Missed(_) => Err(Invalid::new_err(missed.to_string())),
            other => Ok(other.to_string()),
        }
    }

    fn text(&self, flags: Vec<String>, py: Python) -> PyResult<String> {
        let (layout, mut text) = (parsed::<Layout>(flags)?, Vec::new());
        watch(py, |monitor| layout.write(&self.0, &mut text, monitor))?;
        Ok(String::from_utf8_lossy(&text).into())
    }

    fn save(&self, path: PathBuf, flags: Vec<String>, py: Python) -> PyResult<()> {
        let (layout, file) = (parsed::<Layout>(flags)?, Destination::new(&path));
        watch(py, |it| file.write(|out| layout.write(&self.0, out, it)))
    }

    fn certificate(&self, py: Python) -> PyResult<Certificate> {
        let make = |monitor: &_| match self.0.certificate_path() {
            Some(path) => getdecics::Certificate::read(path),
            None => getdecics::Certificate::of(&self.0, monitor),
        };
        watch(py, make).map(Certificate)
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

    fn __next__(&self, py: Python) -> PyResult<Option<Py<PyAny>>> {
        // A caller such as `islice` looks for no signal between two rows.
        py.check_signals()?;
        // No Python code may run under the lock, as that could pass the GIL to a thread that waits for it.
        let field =
            self.0.lock().expect("reading never panics").with_dependent_mut(|_, it| it.next());
        field.map(|it| converted(py, it.map_err(raised)?)).transpose()
    }
}

/// As the package's `Field`.
fn converted(py: Python, field: Field) -> PyResult<Py<PyAny>> {
    static CLASS: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    let int = |digits: String| py.get_type::<PyInt>().call1((digits,));
    let factors = field.factors().map(|(p, exponent)| Ok((int(p.to_string())?, exponent)));
    let members = (
        field.polynomial().to_string(),
        PyTuple::new(py, field.polynomial().0.into_iter().rev())?,
        int(field.discriminant().to_string())?,
        PyTuple::new(py, factors.collect::<PyResult<Vec<_>>>()?)?,
        <(u32, u32)>::from(field.signature()),
        format!("10T{}", field.group()),
        field.group_order(),
        field.lmfdb_label(),
    );
    Ok(CLASS.import(py, "getdecics._field", "Field")?.call1(members)?.unbind())
}
