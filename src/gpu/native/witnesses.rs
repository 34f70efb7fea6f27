//! From the survivors that a card reports to the witnesses and decics of each part.

use std::cell::Cell;

use anyhow::{Result, ensure};
use martinet::native::{Outcome, Span};
use martinet::{Control, Stage, Verdict};

use super::buffers::CardSurvivor;
use crate::gpu::api::DeviceError;

/// The outcomes of a span, from its survivors. What the card passed is proved again.
/// What it rejected, in the sieve or in the first field test, is not.
pub fn outcomes_of(
    span: &Span,
    passed: &mut [CardSurvivor],
    control: &Control,
) -> Result<Vec<Outcome>> {
    Stage::ExactTest.enter();
    let wrong = |passed: &CardSurvivor| {
        DeviceError::wrong_answer(format!("it passed {:?}", passed.quintic()))
    };
    if span.slice.band.is_some() {
        passed
            .iter()
            .try_for_each(|it| span.admits(&it.quintic()).then_some(()).ok_or_else(|| wrong(it)))?;
        return Ok(span.outcomes(passed.iter().map(|it| it.quintic()).collect(), control)?);
    }
    passed.sort_unstable_by_key(|passed| passed.quintic().0);
    let mut witnesses: Vec<&CardSurvivor> = Vec::new();
    // A quintic may pass for several δ.
    for passed in passed.chunk_by(|x, y| x.coefficients == y.coefficients).map(|same| &same[0]) {
        control.check()?;
        let g = &passed.quintic();
        ensure!(span.admits(g), wrong(passed));
        if span.slice.accepts(g) {
            let classes = span.slice.classes_by_sieve(g);
            ensure!(classes != 0 && span.slice.passes_power_test(g), wrong(passed));
            witnesses.extend(span.passes_local_tests(g, || classes).then_some(passed));
        }
    }
    let (quintics, refuted): (Vec<_>, _) =
        (witnesses.iter().map(|passed| passed.quintic()).collect(), Cell::new(None));
    let outcomes = span.outcomes_by(&quintics, control, |tests, i, generator| {
        // The card tested the decic of the witness, which is not always that of its generator.
        let is_tested = *generator == quintics[i] && witnesses[i].is_square.is_some();
        if is_tested && witnesses[i].is_square == Some(false) {
            return false;
        }
        let is_square = tests.has_square_discriminant(generator);
        if is_tested && !is_square {
            refuted.set(Some(i));
        }
        is_square && tests.judge(generator) == Verdict::Unramified
    })?;
    refuted.get().map_or(Ok(outcomes), |i| Err(wrong(witnesses[i]).into()))
}
