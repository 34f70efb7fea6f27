//! What the results of a survey say of its table.

use std::path::Path;

use martinet::Decic;
use martinet::native::v2::Unit;

use super::completeness::{Completeness, PARTIAL};
use crate::directory::manifest::UNITS;
use crate::directory::unfinished;
use crate::method::kind_of;
use crate::method::native::Survey;
use crate::os::{durable, text};
use crate::scope::Scope;

/// The gain of a checkpoint and its decics, if it and its unit can be read.
pub fn checkpoint(path: &Path) -> Option<(f64, Vec<Decic>)> {
    let (results, name) = (durable::folder(path), path.with_extension("dat"));
    let unit = results.join("..").join(UNITS).join(name.file_name()?);
    let text = text::read(&unit).ok().filter(|_| !path.with_extension("out").exists())?;
    let (done, decics) = unfinished(kind_of(&text), &unit, &results)?;
    Some((done * Survey::gain(&Unit::parse(&text).ok()?)?, decics))
}

/// What is said of a table, given the sum of the gains. Only a note beside the results has the scope.
pub fn conclude(scope: Option<Scope>, share: f64) -> Completeness {
    let mut own = Completeness::partial(format!("{PARTIAL}: a survey is not complete."));
    let Some(scope) = scope else { return own };
    // The model knows nothing of these conditions.
    if scope.min_disc().is_some() || !scope.groups().is_empty() || !scope.real_places().is_empty() {
        own.statement += &format!(" It holds an unknown share of the {scope}.");
    } else {
        let part = match 100.0 * share {
            ..1.0 => "under 1".into(),
            99.0.. => "over 99".into(),
            percent => format!("about {percent:.0}"),
        };
        own.statement += &format!(" It is estimated to hold {part} % of the {scope}.");
        own.estimated_share = Some((1e4 * share.min(1.0)).floor() / 1e4);
    }
    Completeness { scope: Some(scope), ..own }
}
