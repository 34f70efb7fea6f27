//! A row as a stored table has it, which may be false.

use martinet::{Decic, SyntaxError};
use rug::Integer;

use super::column::Column;
use super::field::{Field, Invariants, parse_group, parse_signature};
use super::input::Input;
use crate::error::Error;
use crate::scope::pasted::PastedPolynomial;

#[derive(Default)]
pub struct Row {
    /// Its line, or in JSON its own number, after the word for that.
    pub place: (&'static str, usize),
    /// Of the first six columns. One that is missing is empty.
    pub cells: [String; 6],
    pub found_in: Vec<String>,
    /// The LMFDB's, or nothing.
    pub label: String,
}

impl Row {
    pub fn error(&self, input: &Input, cause: String) -> Error {
        input.bad(format!("{}{}: {cause}", self.place.0, self.place.1))
    }

    /// A cell, unless it is empty or a spreadsheet has rounded it to the like of `5.12E+12`.
    fn stated(&self, column: Column) -> Option<&str> {
        let text = &*self.cells[column as usize];
        let is_rounded = || text.replace(',', ".").parse::<f64>().is_ok();
        (!(text.is_empty() || text.contains(['E', 'e']) && is_rounded())).then_some(text)
    }

    pub fn polynomial(&self) -> Result<Decic, String> {
        let pasted = || {
            let PastedPolynomial::<10>(all) = self.cells[0].parse().ok()?;
            all.iter().map(Integer::to_i64).collect::<Option<Vec<_>>>()?.try_into().ok().map(Decic)
        };
        let own = self.cells[0].parse();
        own.or_else(|SyntaxError { cause, .. }| pasted().ok_or(format!("polredabs: {cause}")))
    }

    /// Whether its polynomial is a decic whose coefficients do not fit a [`Decic`].
    pub fn is_oversized(&self) -> bool {
        self.polynomial().is_err() && self.cells[0].parse::<PastedPolynomial<10>>().is_ok()
    }

    pub fn has_invariants(&self) -> bool {
        Column::INVARIANTS.iter().all(|&column| self.stated(column).is_some())
    }

    pub fn invariants(&self) -> Result<Invariants, String> {
        let [_, discriminant, factorisation, signature, group, _] = &self.cells;
        let discriminant: Integer = (discriminant.parse())
            .map_err(|_| format!("discriminant: expected an integer, found {discriminant:?}"))?;
        Ok(Invariants {
            factors: factors(factorisation, &discriminant)
                .ok_or("factorisation: it is not that of the discriminant")?,
            real_places: parse_signature(signature)
                .map_err(|cause| format!("signature: {cause}"))?[0],
            group: parse_group(group).map_err(|cause| format!("group: {cause}"))?,
            discriminant,
        })
    }

    /// This field, with the results that the row names, and its label if that fits.
    pub fn field(&self, name: Decic, invariants: Invariants) -> Result<Field, String> {
        let label = Some(self.label.clone()).filter(|label| !label.is_empty());
        if let Some(label) = &label {
            let start =
                format!("10.{}.{}.", invariants.real_places, *invariants.discriminant.as_abs());
            if label.strip_prefix(&start).is_none_or(|index| index.parse::<u32>().is_err()) {
                return Err(format!("label: expected {start}N for this field, not {label:?}"));
            }
        }
        let results = self.cells[Column::Results as usize].parse().unwrap_or(self.found_in.len());
        let found_in = self.found_in.clone();
        Ok(Field { results, found_in, label, ..Field::new(name, invariants, None) })
    }

    /// Fails if the row states an invariant that its field does not have.
    pub fn agrees_with(&self, field: &Field) -> Result<(), String> {
        let is_true = |column, text: &str| match column {
            // A spreadsheet may group the digits, or add a point.
            Column::Discriminant => {
                let is_mark = |c: char| c.is_whitespace() || ",.'".contains(c);
                let digits = text.trim_end_matches(".0").replace(is_mark, "").replace('−', "-");
                digits.parse::<Integer>().is_ok_and(|it| it == *field.discriminant())
            }
            Column::Factorisation => {
                factors(text, field.discriminant()).is_some_and(|it| it == field.invariants.factors)
            }
            Column::Signature => parse_signature(text) == Ok(field.signature()),
            _ => parse_group(text) == Ok(field.group()),
        };
        for &column in &Column::INVARIANTS[1..] {
            if let Some(text) = self.stated(column).filter(|text| !is_true(column, text)) {
                let (name, own) = (column.name(), column.of(field));
                return Err(format!("{name}: the field has {own}, not {text:?}"));
            }
        }
        Ok(())
    }
}

fn factors(text: &str, discriminant: &Integer) -> Option<Vec<(String, u32)>> {
    let (mut rest, mut factors) = (discriminant.clone().abs(), Vec::new());
    for power in text.trim_start_matches(['-', '−']).split('*') {
        let (p, exponent) = power.split_once('^').unwrap_or((power, "1"));
        let p = p.trim().parse::<Integer>().ok().filter(|p| *p > 1)?;
        let exponent = exponent.trim().parse().ok()?;
        (rest.remove_factor_mut(&p) == exponent)
            .then(|| factors.push((p.to_string(), exponent)))?;
    }
    (rest == 1).then_some(factors)
}
