//! Gathers the fields of the decics of one search. Every list that can be long is sorted on the disk.

use std::collections::BTreeMap;
use std::sync::Mutex;

use martinet::Decic;
use rayon::prelude::*;

use super::field::{Field, Invariants, Subfields};
use super::naming::{Proved, with_subfields};
use super::pari::{self, Canonical, Pari};
use super::spool::{Sorter, Spool, batches};
use crate::error::Result;
use crate::scope::Scope;

/// The numbers of the files that list a decic or a field.
pub type Files = Vec<usize>;

/// Fields by their keys, each with some of its files.
pub type Rows = Mutex<Sorter<(Field, Files)>>;

/// Why each file is false, by its number.
pub type Faults = BTreeMap<usize, String>;

pub struct Gathering<'a> {
    scope: Option<&'a Scope>,
    pari: &'a Pari,
    rows: &'a Rows,
    /// What is left for PARI/GP: decics to name, and names of fields to describe.
    decics: Mutex<Sorter<Files>>,
    names: Mutex<Sorter<Files>>,
    faults: Mutex<Faults>,
}

const POISONED: &str = "another thread panicked";

impl<'a> Gathering<'a> {
    pub fn new(scope: Option<&'a Scope>, pari: &'a Pari, rows: &'a Rows) -> Self {
        let [decics, names] = [(); 2].map(|()| Sorter::new().into());
        Self { scope, pari, rows, decics, names, faults: Mutex::default() }
    }

    /// Takes in decics, each with the number of a file.
    pub fn add(&self, mut listed: Vec<(Decic, usize)>) -> Result<()> {
        listed.par_sort_unstable_by_key(|&(decic, file)| (decic.0, file));
        listed.par_chunk_by(|a, b| a.0 == b.0).try_for_each(|same| {
            self.pari.monitor.check()?;
            let (decic, files) = (same[0].0, same.iter().map(|it| it.1).collect());
            match Proved::of(&decic) {
                Proved::Field(field) => self.add_field(field, files),
                Proved::Name(name) => Sorter::share(&self.names, &pari::key(&name), &files),
                Proved::Nothing => Sorter::share(&self.decics, &pari::key(&decic), &files),
            }
        })
    }

    fn add_field(&self, field: Field, files: Files) -> Result<()> {
        if let Some(why) = self.scope.and_then(|scope| field.foreign_to(scope)) {
            let name = field.polynomial();
            self.blame(&files, format!("it holds the field of {name}, {why}: not in this search"));
            return Ok(());
        }
        // A search up to a bound also meets some fields beyond it, but not all of them.
        match self.scope.is_none_or(|scope| field.is_within(scope)) {
            true => Sorter::share(self.rows, &field.key(), &(field, files)),
            false => Ok(()),
        }
    }

    /// Of several causes the first in order is kept, whichever thread meets it.
    fn blame(&self, files: &[usize], cause: String) {
        let mut faults = self.faults.lock().expect(POISONED);
        for &file in files {
            if faults.get(&file).is_none_or(|other| cause < *other) {
                faults.insert(file, cause.clone());
            }
        }
    }

    /// Has PARI/GP do what is left.
    pub fn finish(self) -> Result<Faults> {
        self.in_batches(&self.decics, ["naming", "polynomials"], || {
            let (mut ask, this) = (self.pari.in_order::<Canonical>()?, &self);
            Ok(move |decics: Vec<Decic>, files: Vec<Files>| {
                for ((answer, &decic), files) in ask(&decics)?.into_iter().zip(&decics).zip(files) {
                    if let Some(field) = answer.row() {
                        this.add_field(field, files)?;
                        continue;
                    }
                    match answer.name(decic) {
                        Ok(name) => Sorter::share(&this.names, &pari::key(&name), &files)?,
                        Err(why) => this.blame(&files, why),
                    }
                }
                Ok(())
            })
        })?;
        self.in_batches(&self.names, ["finding the groups of", "fields"], || {
            let (mut invariants, this) = (self.pari.in_order::<Invariants>()?, &self);
            let mut subfields = self.pari.in_order::<Subfields>()?;
            Ok(move |names: Vec<Decic>, files: Vec<Files>| {
                let fields = with_subfields(&names, invariants(&names)?, &mut subfields)?;
                fields.into_iter().zip(files).try_for_each(|(it, files)| this.add_field(it, files))
            })
        })?;
        Ok(self.faults.into_inner().expect(POISONED))
    }

    /// Empties a list in the order of its keys, into a function that is made only if it is needed.
    fn in_batches<F: FnMut(Vec<Decic>, Vec<Files>) -> Result<()>>(
        &self,
        list: &Mutex<Sorter<Files>>,
        [activity, items]: [&'static str; 2],
        make: impl FnOnce() -> Result<F>,
    ) -> Result<()> {
        let list = std::mem::replace(&mut *list.lock().expect(POISONED), Sorter::new());
        let list: Spool<(String, Vec<Files>)> = Spool::of(list.finish()?)?;
        if list.len() == 0 {
            return Ok(());
        }
        let (step, mut take) =
            (self.pari.monitor.step(activity, items, list.len() as u64), make()?);
        for batch in batches(list.iter(), Pari::batch_size()) {
            let (decics, files): (Vec<_>, _) =
                batch?.iter().map(|(key, files)| (pari::from_key(key), files.concat())).unzip();
            let count = decics.len() as u64;
            take(decics, files)?;
            step.advance(count)?;
        }
        Ok(())
    }
}
