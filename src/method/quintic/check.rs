//! Checks a quintic result part by part, and the blocks of a certificate.

use std::sync::Arc;

use martinet::quintic::{Report, Unit};
use martinet::{BaseField, Control};

use super::files::Opened;
use super::plan::search_of;
use super::{Quintic, part};
use crate::error::{Error, Result};
use crate::gpu::Gpu;
use crate::method::native::{check_parts, parts_difference};
use crate::method::{BackendOptions, BlockLine, Checking, Effort, StatedBlock, TestModes};
use crate::os::gp;
use crate::scope::Scope;

impl Checking for Quintic {
    /// The decics are confirmed only with their parts, and again when they are named.
    fn check(
        opened: &Opened,
        report: &Report,
        effort: Effort,
        control: &Control,
    ) -> Result<String> {
        let again = |index| part::search(opened, index, control);
        // The planner makes the parts of a unit equal.
        check_parts(&report.parts, &vec![1; opened.unit.parts()], effort, |_| Ok(()), again)
    }

    fn test_modes(options: &BackendOptions, gpu: Option<&Gpu>) -> TestModes {
        if gpu.is_some() {
            return Ok(Vec::new());
        }
        gp::evaluate("", &["print(1)".into()], &Control::default())
            .map_err(|_| "which need PARI/GP")?;
        Ok(vec![("", options.clone())])
    }

    fn difference([(name_a, a), (name_b, b)]: [(&str, &Report); 2]) -> Option<String> {
        parts_difference(a.unit == b.unit, [(name_a, &a.parts), (name_b, &b.parts)])
    }

    /// A line has no setting, and its end is a position.
    fn tile(scope: &Scope, base_field: &BaseField, lines: &[String]) -> Result<Vec<StatedBlock>> {
        let (search, mut start) = (Arc::new(search_of(scope).map_err(Error::Invalid)?), 0);
        let mut blocks = Vec::new();
        for text in lines {
            let line = BlockLine::parse(text).filter(|line| line.setting.is_none());
            let end = line.as_ref().and_then(|line| line.end.parse().ok());
            let bad = || format!("the block {text:?} cannot be read, or is out of order");
            let (line, end) =
                line.zip(end.filter(|&end| end >= start)).ok_or_else(|| Error::Invalid(bad()))?;
            let unit = Unit { question: search.question().clone(), cuts: vec![start, end] }.into();
            let seconds = search.plan().cost(start..end).seconds;
            blocks.push(StatedBlock::new::<Self>(
                Opened { unit, search: search.clone() },
                seconds,
                &line,
            ));
            start = end;
        }
        let end = if scope.may_contain(base_field) { search.end() } else { 0 };
        let cause =
            || Error::Invalid(format!("its blocks end at {start}, and the search at {end}"));
        (start == end).then_some(blocks).ok_or_else(cause)
    }
}
