//! From results to a table.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use martinet::Decic;

use super::completeness::Completeness;
use super::expected::ExpectedResults;
use super::field::Field;
use super::gathering::{Gathering, Rows};
use super::input::Input;
use super::pari::Pari;
use super::results::Results;
use super::surveyed;
use super::table::{About, Table, digest};
use crate::error::Result;
use crate::scope::Scope;
use crate::words::count;

/// The results of one search or survey, or of none that is known.
#[derive(Default)]
pub struct Lot {
    pub search: Option<ExpectedResults>,
    pub survey: Option<Scope>,
    pub results: Vec<Input>,
    pub checkpoints: Vec<PathBuf>,
}

impl Lot {
    /// Moves some of its files to a new one.
    pub fn split_off(&mut self, is_taken: impl Fn(&Path) -> bool) -> Self {
        let results = self.results.extract_if(.., |it| is_taken(&it.path)).collect();
        let checkpoints = self.checkpoints.extract_if(.., |it| is_taken(it)).collect();
        Self { results, checkpoints, ..Self::default() }
    }
}

/// The fields of the results, but for those that are refused, and of unfinished units.
pub fn tabulate(lots: Vec<Lot>, pari: &Pari) -> Result<Table> {
    Pari::check_installed()?;
    let (rows, mut about, mut searches) = (Rows::new(), About::default(), Vec::new());
    let (merged, mut unfinished, mut evidence) = (lots.len(), 0, None);
    // The path of each file that is not refused, by its number.
    let mut paths: Vec<Option<String>> = Vec::new();
    for Lot { search, survey, results, checkpoints } in lots {
        let scope = search.as_ref().map(|it| &it.header.scope).or(survey.as_ref());
        let (gathering, first) = (Gathering::new(scope, pari, &rows), paths.len());
        let take = |listed: Vec<(Decic, usize)>| {
            gathering.add(listed.into_iter().map(|(decic, index)| (decic, first + index)).collect())
        };
        let mut results = Results::read(results, search.as_ref(), take, &pari.monitor)?;
        // Checkpoints are numbered after the results, and are never refused.
        let (mut resumed, mut share) = (Vec::new(), 0.0);
        for path in checkpoints {
            pari.monitor.check()?;
            let own = match &search {
                Some(search) => search.unfinished(&path).map(|decics| (0.0, decics)),
                None => survey.as_ref().and_then(|_| surveyed::checkpoint(&path)),
            };
            let Some((gain, decics)) = own else { continue };
            let index = results.files.len() + resumed.len();
            take(decics.into_iter().map(|decic| (decic, index)).collect())?;
            resumed.push(path);
            share += gain;
        }
        let faults = gathering.finish()?;
        search.iter().for_each(|search| search.refuse_together(&mut results));
        faults.iter().for_each(|(number, cause)| results.refuse(vec![number - first], cause));

        let own = results.paths().chain(resumed.iter().map(Some));
        paths.extend(own.map(|it| Some(it?.to_string_lossy().into())));
        about.refused += results.refused();
        unfinished += resumed.len();
        if let Some(search) = search {
            let (completeness, own) = search.conclude(results);
            searches.push(completeness);
            evidence = (merged == 1).then_some(own);
        } else if survey.is_some() || results.gain().is_some() {
            searches.push(surveyed::conclude(survey, share + results.gain().unwrap_or(0.0)));
        }
    }

    let fields = rows.joined(|mut rows| {
        pari.monitor.check()?;
        let numbers = BTreeSet::from_iter(rows.iter().flat_map(|(_, files)| files));
        let found_in = Vec::from_iter(numbers.into_iter().filter_map(|&it| paths[it].clone()));
        let field = Field { results: found_in.len(), found_in, ..rows.swap_remove(0).0 };
        Ok(Some(field).filter(|field| field.results > 0))
    })?;
    about.completeness = Completeness::of_merge(searches, merged);
    if let Some(own) = about.completeness.as_mut().filter(|_| merged == 1) {
        own.table_sha256 = Some(digest(&fields, &pari.monitor)?);
        about.scopes.extend(own.whole_scope().cloned());
    }
    let accepted = count(paths.len() - about.refused - unfinished, "result");
    about.all = fields.len();
    about.origin = format!("{} in {accepted}", count(about.all, "field"));
    if unfinished > 0 {
        about.origin += &format!(" and {}", count(unfinished, "checkpoint"));
    }
    about.doubt = Some("The table may be partial, as no one manifest lists its units.");
    Ok(Table { fields, about, evidence })
}
