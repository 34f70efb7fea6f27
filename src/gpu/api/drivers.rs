//! Tries the drivers of one card in turn.

use std::fmt::Display;

use super::{DeviceErrorKind, Properties};

/// The first success of `attempt`, which is given each place in `drivers`. There must be at least one.
///
/// If there is none, the error is the first of the gravest kind, because the kind decides whether a
/// task is postponed and whether its checkpoint is set aside.
pub fn under_first_working_driver<T, E: Display>(
    drivers: &[Properties],
    kind: impl Fn(&E) -> DeviceErrorKind,
    mut attempt: impl FnMut(usize) -> Result<T, E>,
) -> Result<T, E> {
    let mut errors = Vec::new();
    for (turn, driver) in drivers.iter().enumerate() {
        match attempt(turn) {
            Ok(success) => return Ok(success),
            Err(error) => errors.push(error),
        }
        let error = &errors[turn];
        // A card that is busy is so under every driver.
        if turn + 1 == drivers.len() || kind(error) == DeviceErrorKind::Busy {
            break;
        }
        log::warn!("{driver}: {error:#}; trying its next driver");
    }
    let gravest = errors.into_iter().min_by_key(|error| match kind(error) {
        DeviceErrorKind::Failed | DeviceErrorKind::Wrong => 0,
        DeviceErrorKind::Hung | DeviceErrorKind::Busy | DeviceErrorKind::Denied => 1,
        DeviceErrorKind::Unsuitable | DeviceErrorKind::Missing => 2,
    });
    Err(gravest.expect("there is a driver"))
}

#[test]
fn the_first_success_or_else_the_gravest_error_is_given() {
    use DeviceErrorKind::{Busy, Denied, Failed, Unsuitable};

    use super::error::DeviceError;

    for (outcomes, expected) in [
        ([Err(Failed), Ok(1), Ok(2)], Ok(1)),
        ([Err(Unsuitable), Err(Denied), Ok(2)], Ok(2)),
        ([Err(Busy), Ok(1), Ok(2)], Err(Busy)),
        ([Err(Denied), Err(Failed), Err(Unsuitable)], Err(Failed)),
        ([Err(Unsuitable), Err(Denied), Err(Unsuitable)], Err(Denied)),
    ] {
        let drivers = [0, 1, 2].map(|platform| Properties::of_sound_card(platform, 0));
        let attempt = |turn: usize| outcomes[turn].map_err(|kind| DeviceError::new(kind, ""));
        let outcome = under_first_working_driver(&drivers, |it: &DeviceError| it.kind, attempt);
        assert_eq!(outcome.map_err(|it| it.kind), expected);
    }
}
