//! What PARI/GP is asked about fields, on the threads of the current pool.

use std::path::{Path, PathBuf};

use martinet::Decic;
use rayon::prelude::*;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::field::{Invariants, Subfields};
use super::spool::{Sorter, Spool, batches, seeker};
use crate::error::{Error, Result};
use crate::monitor::Monitor;
use crate::os::{cache, gp};

const FUNCTIONS: &str = include_str!("functions.gp");

/// The most calls for one `gp` process: up to a second of work, against 10 ms to start it.
const CHUNK: usize = 64;

/// What a function of `functions.gp` says of a decic.
pub trait Answer: DeserializeOwned + Send {
    const FUNCTION: &str;
}

/// What a decic defines.
#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Canonical {
    /// A field, given by its `polredabs` polynomial: equal exactly for isomorphic fields.
    Field([i64; 11]),
    /// The same, with all else, which is quick to prove of most decics of a quintic search.
    Wreath([i64; 11], Invariants, Subfields),
    /// No field.
    Reducible,
    /// A field whose discriminant is far beyond any search, and too hard to factor.
    Oversized,
}

impl Canonical {
    /// The name of the field of this decic, or why it has none.
    pub fn name(self, decic: Decic) -> Result<Decic, String> {
        match self {
            Self::Field(name) | Self::Wreath(name, ..) => Ok(Decic(name)),
            Self::Reducible => Err(format!("{decic} is reducible")),
            Self::Oversized => {
                Err(format!("the field of {decic} has a discriminant far beyond any search"))
            }
        }
    }
}

impl Answer for Canonical {
    const FUNCTION: &str = "canonical";
}

impl Answer for Invariants {
    const FUNCTION: &str = "invariants";
}

impl Answer for Subfields {
    const FUNCTION: &str = "subfields";
}

/// Asks PARI/GP about decics. All but [`Canonical`] must be asked of the names of fields.
pub struct Pari {
    /// The file of the answers that are kept.
    names: Option<PathBuf>,
    pub monitor: Monitor,
}

impl Pari {
    /// Keeps the answers in the directory, if there is one and it can be written.
    pub fn new(directory: Option<&Path>, monitor: &Monitor) -> Self {
        Self { names: directory.map(|it| it.join(cache::NAMES)), monitor: monitor.clone() }
    }

    /// Fails, with advice, unless PARI/GP and its Galois data are installed.
    pub fn check_installed() -> Result<()> {
        let field = Decic([1, 0, 0, 0, 0, 0, 0, 0, 0, 0, -5]);
        Self::new(None, &Monitor::default()).ask::<Invariants>(&[field]).map(drop)
    }

    /// So many decics keep all threads busy for a few seconds.
    pub fn batch_size() -> usize {
        4 * CHUNK * rayon::current_num_threads()
    }

    /// Works through a list in batches of that size, as a step of the monitor unless it is empty.
    pub fn in_batches<T: Serialize + DeserializeOwned>(
        &self,
        list: &Spool<T>,
        [activity, items]: [&'static str; 2],
        mut work: impl FnMut(&mut [T]) -> Result<()>,
    ) -> Result<()> {
        if list.len() == 0 {
            return Ok(());
        }
        let step = self.monitor.step(activity, items, list.len() as u64);
        for batch in batches(list.iter(), Self::batch_size()) {
            let mut batch = batch?;
            work(&mut batch)?;
            step.advance(batch.len() as u64)?;
        }
        Ok(())
    }

    pub fn ask<T: Answer>(&self, decics: &[Decic]) -> Result<Vec<T>> {
        self.ask_unless(decics, |_| Ok(None))
    }

    /// Asks only those calls for which `kept` has no answer.
    pub fn ask_unless<T: Answer>(
        &self,
        decics: &[Decic],
        mut kept: impl FnMut(&str) -> Result<Option<String>>,
    ) -> Result<Vec<T>> {
        let (mut answers, mut open) = (Vec::new(), Vec::new());
        for call in decics.iter().map(call::<T>) {
            let answer = kept(&call)?.and_then(|line| parse(&line).ok());
            open.extend(answer.is_none().then_some(call));
            answers.push(answer);
        }
        let mut new = self.evaluate(&open)?.into_iter();
        Ok(answers.into_iter().filter_map(|answer| answer.or_else(|| new.next())).collect())
    }

    /// Like [`Self::ask`], for decics that come in the order of their [`key`]s. The answers that
    /// are kept are sorted likewise at the first call, and so need not fit in memory.
    pub fn in_order<T: Answer>(&self) -> impl FnMut(&[Decic]) -> Result<Vec<T>> {
        let mut kept = None;
        move |decics| {
            let kept = match &mut kept {
                Some(kept) => kept,
                None => kept.insert(seeker(self.kept(T::FUNCTION)?.finish()?)),
            };
            self.ask_unless(decics, |call| Ok(kept(call)?.and_then(|mut answers| answers.pop())))
        }
    }

    fn kept(&self, function: &str) -> Result<Sorter<String>> {
        let (sorter, mut sorted) = (Sorter::new(), Ok(()));
        if let Some(path) = &self.names {
            cache::each(path, function, |call, answer| {
                if sorted.is_ok() {
                    sorted = self.monitor.check().and_then(|()| sorter.push(call, &answer.into()));
                }
            });
        }
        sorted.and(Ok(sorter))
    }

    /// The answer to each call of a function of `functions.gp`.
    pub fn evaluate<T: DeserializeOwned + Send>(&self, calls: &[String]) -> Result<Vec<T>> {
        let chunk = calls.len().div_ceil(rayon::current_num_threads()).clamp(1, CHUNK);
        let answers = calls.par_chunks(chunk).map(|calls| {
            let lines = gp::evaluate(FUNCTIONS, calls, self.monitor.control())?;
            let answers = lines.iter().map(|line| parse(line)).collect::<Result<Vec<T>>>()?;
            if let Some(path) = &self.names {
                cache::append(path, &Vec::from_iter(calls.iter().cloned().zip(lines)));
            }
            Ok(answers)
        });
        Ok(answers.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
    }
}

/// A decic as PARI/GP is given it.
pub fn key(Decic(coefficients): &Decic) -> String {
    format!("{coefficients:?}")
}

pub fn call<T: Answer>(decic: &Decic) -> String {
    format!("{}({})", T::FUNCTION, key(decic))
}

fn parse<T: DeserializeOwned>(line: &str) -> Result<T> {
    let unread =
        |_| Error::Failed(format!("PARI/GP gave an answer that cannot be read: {line:.300}"));
    serde_json::from_str(line).map_err(unread)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fields::Field;
    use crate::fields::naming::Named;

    #[test]
    fn what_comes_with_the_name_of_an_even_decic_is_what_is_found_without() {
        // The quintics have the groups C5, D5, F5, A5 and S5. The last decic has no transposition.
        let quintics = [
            [1, 16, 98, 285, 390, 199],
            [1, 8, 26, 43, 36, 13],
            [1, 10, 40, 80, 80, 30],
            [1, 5, 10, 10, 25, 37],
            [1, 10, 40, 80, 79, 29],
            [1, 0, 0, 0, 0, -5],
        ];
        let decics =
            quintics.map(|h| Decic(std::array::from_fn(|k| if k % 2 == 0 { h[k / 2] } else { 0 })));
        let pari = Pari::new(None, &Monitor::default());
        let answers = pari.ask::<Canonical>(&decics).unwrap().into_iter().zip(decics);
        let rows = Vec::from_iter(answers.filter_map(|(it, decic)| match Named::by(it, decic) {
            Ok(Named::Field(row)) => Some(row),
            _ => None,
        }));
        assert_eq!(Vec::from_iter(rows.iter().map(Field::group)), [14, 23, 29, 36, 39]);
        let names = Vec::from_iter(rows.iter().map(Field::polynomial));
        assert_eq!(
            rows,
            Field::described(&names, pari.ask(&names).unwrap(), pari.ask(&names).unwrap())
        );
    }

    /// Trial division leaves the order of the third short of the maximal one.
    #[test]
    fn the_order_that_is_reduced_is_maximal() {
        let call = |f| format!("my(f = {f}); print(discriminant(f, integers(f)) == nfdisc(f))");
        let calls = [
            "charpoly(Mod(x + 3*x^2 - 2*x^3 + x^7, x^10 - 5))",
            "x^10 - 5 * 65537^10",
            "x^10 - 65537^2 * 65539",
            "x^10 - 2 * 65537^3",
        ];
        assert_eq!(
            gp::evaluate(FUNCTIONS, &calls.map(call), &Default::default()).unwrap(),
            ["1"; 4]
        );
    }
}
