//! What is said of a table's completeness.

use serde::{Deserialize, Serialize};

use crate::scope::Scope;

/// How the statement of a partial table begins. Readers of TSV know such a table by it.
pub const PARTIAL: &str = "The table is partial";

/// How much of a search has gone into a [`Table`](crate::Table). JSON holds it as `search`.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Completeness {
    /// No unit is outstanding, and no result was refused.
    pub complete: bool,
    /// What the table does and does not hold, in words.
    pub statement: String,
    /// The number of the search's units, or 0 if that is not known.
    pub units: usize,
    /// The names of those that have no result.
    pub outstanding: Vec<String>,
    /// The number of units whose results were taken on trust.
    pub on_trust: usize,
    /// The search's method can miss a field, as the statement explains.
    pub gap: bool,
    /// Rows have been dropped since, by a filter.
    pub selected: bool,
    /// What the search asks for, unless rows have been selected or merged since.
    pub scope: Option<Scope>,
    /// The [digest](crate::Table::digest) of the table as the search gave it, likewise.
    pub table_sha256: Option<String>,
    /// If it is from a survey, the share of the fields of its scope that it is estimated to hold.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub estimated_share: Option<f64>,
    /// Rows have been dropped, but it still [proves minima](Self::proves_minima).
    #[serde(skip)]
    pub(super) keeps_minima: bool,
}

impl Completeness {
    pub(super) fn partial(statement: String) -> Self {
        Self { statement, ..Self::default() }
    }

    pub(super) fn complete(statement: String) -> Self {
        Self { complete: true, statement, ..Self::default() }
    }

    /// The scope, if the table is proved to hold all of it.
    pub fn whole_scope(&self) -> Option<&Scope> {
        self.scope.as_ref().filter(|_| self.complete && self.on_trust == 0 && !self.gap)
    }

    /// That of a merge of tables, of which these are known. One partial table makes it partial.
    pub(super) fn of_merge(known: Vec<Self>, tables: usize) -> Option<Self> {
        if tables == 1 {
            return known.into_iter().next();
        }
        let partial = known.iter().filter(|it| !it.complete).count();
        (partial > 0).then(|| Self {
            units: known.iter().fold(0, |sum, it| sum.saturating_add(it.units)),
            on_trust: known.iter().fold(0, |sum, it| sum.saturating_add(it.on_trust)),
            outstanding: known.into_iter().flat_map(|it| it.outstanding).collect(),
            ..Self::partial(format!("{PARTIAL}, like {partial} of the {tables} that it merges."))
        })
    }

    /// Whether the table has every decic field that is smaller than one of its own with the same
    /// group and signature. The group decides which degrees the subfields have.
    pub(super) fn proves_minima(&self) -> bool {
        let has_all_below = |scope: &Scope| {
            scope.primes().is_empty() && scope.has_every_base_field() && scope.min_disc().is_none()
        };
        self.keeps_minima || self.whole_scope().is_some_and(has_all_below)
    }

    /// The statement as the text of a comment of one line.
    pub(super) fn comment(&self) -> String {
        let text = self.statement.replace(|c: char| c.is_control() || c == '\\', " ");
        if self.complete || text.starts_with(PARTIAL) { text } else { format!("{PARTIAL}. {text}") }
    }
}
