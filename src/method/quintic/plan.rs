//! Plans a search in quintic units.

use std::ops::Range;

use martinet::quintic::{Cost, Question, Report, Search, Unit};
use martinet::{BaseField, Control};

use super::Quintic;
use crate::error::{Error, Result};
use crate::method::{Cutter, Estimate, Extent, Files, Place, Planning, Size};
use crate::monitor::Monitor;
use crate::scope::Scope;

/// A task of so many polynomials is one part.
const TASK_OF_A_PART: u64 = 100_000_000;

/// Past so many parts they get longer.
const MAX_PARTS: u64 = 1 << 24;

/// The search of a scope, or the reason for refusing it.
pub fn search_of(scope: &Scope) -> Result<Search, String> {
    let listed = |list: &[u32]| (!list.is_empty()).then(|| list.to_vec());
    let [min_disc, max_disc] =
        [scope.min_disc(), scope.max_disc()].map(|it| Some(it?.get().clone()));
    let (primes, real_places) = (listed(scope.primes()), listed(scope.real_places()));
    let num_primes = scope.num_primes();
    Search::new(Question { primes, num_primes, min_disc, max_disc, real_places })
}

/// The size of the search in units of about `task_size` polynomials.
fn size(search: &Search, task_size: u64) -> Size {
    let parts = search.plan().parts(MAX_PARTS);
    let units = parts.div_ceil((task_size / TASK_OF_A_PART).clamp(1, Unit::MAX_PARTS as u64));
    let Cost { candidates: polynomials, decics, seconds } = search.plan().cost(0..search.end());
    let (units, parts) = (units as f64, parts as f64);
    let bytes = 8192.0 * units + 50.0 * parts + 60.0 * decics;
    Size { units, pieces: [parts, 0.0], polynomials, bytes, seconds }
}

impl Planning for Quintic {
    fn estimate(scope: &Scope, task_size: u64, _: &Monitor) -> Result<Estimate> {
        let advice = "Bound the discriminant with a lower --max-disc.";
        let beyond = |why| format!("It is beyond the range of this program: {why}. {advice}");
        let search = search_of(scope).map_err(beyond);
        let own = search.as_ref().ok().filter(|_| scope.may_contain(&BaseField::rational()));
        let size = own.map_or(Size::default(), |it| size(it, task_size));
        let estimate = Estimate::new(Self::KIND, scope.base_fields(), |_| size);
        Ok(Estimate { refusal: search.err(), ..estimate })
    }

    fn cutter(scope: &Scope, _: &BaseField, _: u64) -> Result<Box<dyn Cutter>> {
        Ok(Box::new(search_of(scope).map_err(Error::BadInput)?))
    }

    fn stated(text: &str) -> Option<(String, Extent)> {
        let unit = Unit::parse(text).or_else(|_| Report::parse(text).map(|it| it.unit)).ok()?;
        Some((unit.to_string(), extent(&unit.question, unit.cuts[0]..unit.cuts[unit.parts()])))
    }
}

impl Cutter for Search {
    fn whole(&self) -> Extent {
        extent(self.question(), 0..self.end())
    }

    fn place_at(&self, share: f64) -> Place {
        place(self.plan().cut(share))
    }

    fn share_before(&self, place: &Place) -> f64 {
        let seconds = |end| self.plan().cost(0..end).seconds;
        seconds(position(place)) / seconds(self.end()).max(f64::MIN_POSITIVE)
    }

    fn unit(&self, shares: Range<f64>, range: Range<Place>, _: &Control) -> Result<String> {
        let (from, until) = (position(&range.start), position(&range.end));
        let (width, all) = (shares.end - shares.start, self.plan().parts(MAX_PARTS) as f64);
        let parts = (width * all).round().clamp(1.0, Unit::MAX_PARTS as f64);
        let cut = |part| self.plan().cut(shares.start + width * f64::from(part) / parts);
        let inner = (1..parts as u32).map(|part| cut(part).clamp(from, until));
        let cuts = [from].into_iter().chain(inner).chain([until]).collect();
        Ok(Unit { question: self.question().clone(), cuts }.to_string())
    }
}

fn extent(question: &Question, Range { start, end }: Range<u64>) -> Extent {
    let search = Unit { question: question.clone(), cuts: Vec::new() }.to_string();
    Extent { search, range: place(start)..place(end) }
}

/// No search ends as late as 2⁶³ − 1.
fn place(position: u64) -> Place {
    vec![position.try_into().unwrap_or(i64::MAX)]
}

fn position(place: &Place) -> u64 {
    place[0].unsigned_abs()
}
