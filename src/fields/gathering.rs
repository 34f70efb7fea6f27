//! Gathers the fields of the decics of one search. Every list that can be long is sorted on the disk.

use std::collections::BTreeMap;
use std::mem::replace;
use std::sync::Mutex;

use martinet::Decic;
use rayon::prelude::*;

use super::field::Field;
use super::naming::{Named, with_subfields};
use super::pari::{self, Pari};
use super::spool::{POISONED, Sorter, Spool};
use crate::error::Result;
use crate::scope::Scope;

/// The numbers of the files that list a decic or a field.
type Files = Vec<usize>;

/// Fields by their keys, each with some of its files.
pub type Rows = Sorter<(Field, Files)>;

/// Why each file is false, by its number.
type Faults = BTreeMap<usize, String>;

pub struct Gathering<'a> {
    scope: Option<&'a Scope>,
    pari: &'a Pari,
    rows: &'a Rows,
    /// What is left for PARI/GP: decics to name, and names of fields to describe.
    decics: Sorter<Files>,
    names: Sorter<Files>,
    faults: Mutex<Faults>,
}

impl<'a> Gathering<'a> {
    pub fn new(scope: Option<&'a Scope>, pari: &'a Pari, rows: &'a Rows) -> Self {
        let (decics, names) = (Sorter::new(), Sorter::new());
        Self { scope, pari, rows, decics, names, faults: Mutex::default() }
    }

    /// Takes in decics, each with the number of a file.
    pub fn add(&self, mut listed: Vec<(Decic, usize)>) -> Result<()> {
        listed.par_sort_unstable_by_key(|&(decic, file)| (decic.0, file));
        listed.par_chunk_by(|a, b| a.0 == b.0).try_for_each(|same| {
            self.pari.monitor.check()?;
            let (decic, files) = (same[0].0, same.iter().map(|it| it.1).collect());
            match Named::proved(&decic) {
                Some(named) => self.add_named(named, files),
                None => self.decics.push(&pari::key(&decic), &files),
            }
        })
    }

    fn add_named(&self, named: Named, files: Files) -> Result<()> {
        let field = match named {
            Named::Field(field) => field,
            Named::Name(name) => return self.names.push(&pari::key(&name), &files),
        };
        if let Some(why) = self.scope.and_then(|scope| field.foreign_to(scope)) {
            let name = field.polynomial();
            self.blame(&files, format!("it holds the field of {name}, {why}: not in this search"));
        } else if self.scope.is_none_or(|scope| field.is_within(scope)) {
            // A search up to a bound also meets some fields beyond it, but not all of them.
            self.rows.push(&field.key(), &(field, files))?;
        }
        Ok(())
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
    pub fn finish(mut self) -> Result<Faults> {
        let pari = self.pari;
        let (decics, mut ask) = (emptied(&mut self.decics)?, pari.in_order());
        pari.in_batches(&decics, ["naming", "polynomials"], |batch| {
            let (decics, files) = unzipped(batch);
            for ((answer, decic), files) in ask(&decics)?.into_iter().zip(decics).zip(files) {
                match Named::by(answer, decic) {
                    Ok(named) => self.add_named(named, files)?,
                    Err(why) => self.blame(&files, why),
                }
            }
            Ok(())
        })?;
        // This frees their room on the disk.
        drop((decics, ask));
        let names = emptied(&mut self.names)?;
        let (mut invariants, mut subfields) = (pari.in_order(), pari.in_order());
        pari.in_batches(&names, ["finding the groups of", "fields"], |batch| {
            let (names, files) = unzipped(batch);
            let fields = with_subfields(&names, invariants(&names)?, &mut subfields)?;
            let mut fields = fields.into_iter().map(Named::Field).zip(files);
            fields.try_for_each(|(field, files)| self.add_named(field, files))
        })?;
        Ok(self.faults.into_inner().expect(POISONED))
    }
}

/// The key of a decic, with each list of files that was given for it.
type Listed = (String, Vec<Files>);

fn emptied(sorter: &mut Sorter<Files>) -> Result<Spool<Listed>> {
    Spool::of(replace(sorter, Sorter::new()).finish()?)
}

fn unzipped(batch: &[Listed]) -> (Vec<Decic>, Vec<Files>) {
    let decic = |key| Decic(serde_json::from_str(key).expect("a key is a list of coefficients"));
    batch.iter().map(|(key, files)| (decic(key), files.concat())).unzip()
}
