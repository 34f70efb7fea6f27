//! From results to a table.

use std::collections::BTreeSet;
use std::path::PathBuf;

use martinet::Decic;

use super::completeness::Completeness;
use super::expected::ExpectedResults;
use super::field::Field;
use super::gathering::{Gathering, Rows};
use super::input::Input;
use super::pari::Pari;
use super::results::{Results, keep_each_file_once};
use super::spool::Sorter;
use super::surveyed::Surveyed;
use super::table::{Table, digest};
use crate::error::Result;
use crate::method::Listing;
use crate::words::count;

/// The results of one search, or of none that is known.
pub struct Lot {
    pub search: Option<ExpectedResults>,
    pub survey: Option<Surveyed>,
    pub results: Vec<Input>,
    pub checkpoints: Vec<PathBuf>,
}

/// The fields of the results, but for those that are refused, and of unfinished units.
pub fn tabulate(lots: Vec<Lot>, pari: &Pari) -> Result<Table> {
    Pari::check_installed()?;
    let (rows, mut searches, mut evidence) = (Rows::new(Sorter::new()), Vec::new(), None);
    let (merged, mut accepted, mut refused, mut unfinished) = (lots.len(), 0, 0, 0);
    // The path of each file that is not refused, by its number.
    let mut paths: Vec<Option<String>> = Vec::new();
    for Lot { search, mut survey, results: mut files, checkpoints } in lots {
        let search_of = search.as_ref();
        keep_each_file_once(&mut files, |path| search_of.map(|it| it.index(path)));
        let check = |file: &Input, listing: &Listing| {
            search_of.map(|it| it.check(file, listing, &pari.monitor)).transpose()
        };
        let surveyed = survey.as_ref().map(|it| it.scope.clone());
        let scope = search_of.map(|it| &it.header.scope).or(surveyed.as_ref());
        let gathering = Gathering::new(scope, pari, &rows);
        let first = paths.len();
        let take = |listed: Vec<(Decic, usize)>| {
            gathering.add(listed.into_iter().map(|(decic, index)| (decic, first + index)).collect())
        };
        let mut results = Results::read(files, check, take, &pari.monitor)?;
        // Checkpoints are numbered after the results, and are never refused.
        let mut resumed = Vec::new();
        for path in checkpoints {
            pari.monitor.check()?;
            let own = search_of.and_then(|it| it.unfinished(&path));
            if let Some(own) = own.or_else(|| survey.as_mut()?.unfinished(&path)) {
                let index = results.files.len() + resumed.len();
                take(own.into_iter().map(|decic| (decic, index)).collect())?;
                resumed.push(path);
            }
        }
        let faults = gathering.finish()?;
        search_of.inspect(|search| search.refuse_together(&mut results));
        faults.iter().for_each(|(number, cause)| results.refuse(&[number - first], cause));

        let own = results.files.iter().enumerate();
        let own = own.map(|(index, file)| results.is_accepted(index).then_some(&file.path));
        paths.extend(
            own.chain(resumed.iter().map(Some)).map(|it| Some(it?.to_string_lossy().into())),
        );
        accepted += results.accepted().count();
        refused += results.refused();
        unfinished += resumed.len();
        if let Some(survey) = survey {
            searches.push(survey.conclude(results.gain().unwrap_or(0.0)));
        } else if let Some(search) = search {
            let (completeness, own) = search.conclude(results);
            searches.push(completeness);
            evidence = (merged == 1).then_some(own);
        } else {
            searches.extend(results.gain().map(|_| Surveyed::unknown()));
        }
    }

    let fields = rows.into_inner().expect("another thread panicked").joined(|mut rows| {
        pari.monitor.check()?;
        let numbers = BTreeSet::from_iter(rows.iter().flat_map(|(_, files)| files));
        let found_in = Vec::from_iter(numbers.into_iter().filter_map(|&it| paths[it].clone()));
        let field = Field { results: found_in.len(), found_in, ..rows.swap_remove(0).0 };
        Ok(Some(field).filter(|field| field.results > 0))
    })?;
    let mut completeness = Completeness::of_merge(searches, merged);
    if let Some(own) = completeness.as_mut().filter(|_| merged == 1) {
        own.table_sha256 = Some(digest(&fields, &pari.monitor)?);
    }
    let mut origin = format!("{} in {}", count(fields.len(), "field"), count(accepted, "result"));
    if unfinished > 0 {
        origin += &format!(" and {}", count(unfinished, "checkpoint"));
    }
    let doubt = Some("The table may be partial, as no one manifest lists its units.");
    Ok(Table {
        all: fields.len(),
        promised: Vec::new(),
        scopes: completeness.iter().filter_map(|it| it.whole_scope().cloned()).collect(),
        fields,
        origin,
        refused,
        doubt,
        completeness,
        evidence,
        certificate: None,
        has_labels: false,
    })
}
