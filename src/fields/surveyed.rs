//! What the results of a survey say of its table.

use std::path::{Path, PathBuf};

use martinet::Decic;
use martinet::native::v2::Unit;

use super::completeness::{Completeness, PARTIAL};
use crate::directory::manifest::UNITS;
use crate::directory::unfinished;
use crate::method::kind_of;
use crate::method::native::Survey;
use crate::os::{durable, text};
use crate::scope::Scope;

/// A survey, with the gains of the checkpoints that have been counted.
pub struct Surveyed {
    pub scope: Scope,
    share: f64,
}

impl Surveyed {
    pub fn new(scope: Scope) -> Self {
        Self { scope, share: 0.0 }
    }

    /// Counts a checkpoint and gives its decics, if it and its unit can be read.
    pub fn unfinished(&mut self, checkpoint: &Path) -> Option<Vec<Decic>> {
        let (results, name) = (durable::folder(checkpoint), checkpoint.with_extension("dat"));
        let unit: PathBuf = results.join("..").join(UNITS).join(name.file_name()?);
        let text = text::read(&unit).ok().filter(|_| !checkpoint.with_extension("out").exists())?;
        let (done, decics) = unfinished(kind_of(&text), &unit, &results)?;
        self.share += done * Survey::gain(&Unit::parse(&text).ok()?)?;
        Some(decics)
    }

    fn statement() -> String {
        format!("{PARTIAL}: a survey is not complete.")
    }

    /// What is said of a survey's results that have no note beside them.
    pub fn unknown() -> Completeness {
        Completeness::partial(Self::statement())
    }

    /// What is said of its table, given the gain of its results.
    pub fn conclude(self, gain: f64) -> Completeness {
        let (scope, share) = (self.scope, self.share + gain);
        // The model knows nothing of these conditions.
        if scope.min_disc().is_some()
            || !scope.groups().is_empty()
            || !scope.real_places().is_empty()
        {
            let statement =
                format!("{} It holds an unknown share of the {scope}.", Self::statement());
            return Completeness { scope: Some(scope), ..Completeness::partial(statement) };
        }
        let part = match 100.0 * share {
            ..1.0 => "under 1".into(),
            99.0.. => "over 99".into(),
            percent => format!("about {percent:.0}"),
        };
        let statement =
            format!("{} It is estimated to hold {part} % of the {scope}.", Self::statement());
        let estimated_share = Some((1e4 * share.min(1.0)).floor() / 1e4);
        Completeness { scope: Some(scope), estimated_share, ..Completeness::partial(statement) }
    }
}
