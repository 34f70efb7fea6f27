//! The blocks of a certificate. The setting of a line is its number of ideals, and its end is a
//! position, with commas between its numbers.

use martinet::BaseField;
use martinet::native::Outcome;
use martinet::native::v2::{Block, Position, check_tiling};

use super::{Question, Ranged};
use crate::error::{Error, Result};
use crate::method::{BlockLine, StatedBlock};
use crate::scope::Scope;

/// The line of a part of a result, as a block of its own.
pub fn line((part, &Outcome { witnesses, hash, .. }): (&Block, &Outcome)) -> String {
    let end = &Vec::from_iter(part.until.0.iter().map(i32::to_string)).join(",");
    BlockLine { setting: Some(&part.ideals.to_string()), witnesses, hash, end }.to_string()
}

fn read(text: &str) -> Option<(Block, BlockLine<'_>)> {
    let line = BlockLine::parse(text)?;
    let numbers = line.end.split_terminator(',').map(|number| number.parse().ok());
    let until = Position(numbers.collect::<Option<_>>()?);
    Some((Block { ideals: line.setting?.parse().ok()?, until }, line))
}

/// Proves that the blocks tile the search over a base field. Only their costs come from the planner.
pub fn tile<Q: Question>(
    scope: &Scope,
    field: &BaseField,
    lines: &[String],
) -> Result<Vec<StatedBlock>> {
    let Some(plan) = Ranged::<Q>::whole_plan(scope, field).map_err(Error::Failed)? else {
        let cause = || Error::Invalid("it has blocks, though its bound allows no field".into());
        return lines.is_empty().then(Vec::new).ok_or_else(cause);
    };
    let (mut from, mut before, mut ranges, mut blocks) = (Position::START, 0.0, vec![], vec![]);
    for text in lines {
        let bad = |cause| Error::Invalid(format!("the block {text:?}: {cause}"));
        let (part, line) = read(text).ok_or_else(|| bad("it cannot be read".into()))?;
        let unit = plan.unit_between(std::mem::replace(&mut from, part.until.clone()), vec![part]);
        unit.check().map_err(bad)?;
        let after = plan.seconds_before(&unit.range().end);
        ranges.push(unit.range());
        blocks.push(StatedBlock::new::<Ranged<Q>>(unit.into(), after - before, &line));
        before = after;
    }
    check_tiling(ranges).map_err(Error::Invalid)?;
    Ok(blocks)
}
