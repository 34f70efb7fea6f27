//! What can go wrong with a card.

use std::sync::atomic::{AtomicBool, Ordering};

use super::properties::Properties;
pub use crate::error::{DeviceError, DeviceErrorKind};

/// Likely causes that both APIs give for several of their errors.
pub(super) const BREAKDOWN: &str = "the card is too hot, overclocked or short of power, or its \
    driver is faulty or has reset it (update the driver, and restart the computer)";
pub(super) const HOST_DENIES: &str = "/tmp is read-only or full (a hardened service needs \
    ReadWritePaths=/tmp), the driver may not use the card's files in /dev, or memory is short";
pub(super) const NO_ACCESS: &str = "the card's driver is not installed or not loaded, or this \
    user or service may not use the card (on Linux, see the groups video and render)";
pub(super) const OUR_FAULT: &str = "a fault in the driver or in getdecics (update the driver, \
    and if that does not help, report it with the output of `getdecics devices --verbose`)";

/// The result of an operation on a card.
pub type Result<T> = std::result::Result<T, DeviceError>;

impl DeviceError {
    /// An error of the given kind.
    pub fn new(kind: DeviceErrorKind, message: impl Into<String>) -> DeviceError {
        DeviceError { kind, message: message.into() }
    }

    /// An error of the kind [`DeviceErrorKind::Missing`].
    pub fn missing(message: impl Into<String>) -> DeviceError {
        DeviceError::new(DeviceErrorKind::Missing, message)
    }

    /// The card cannot be used, for this reason.
    pub fn unsuitable(card: &Properties, shortcoming: &str) -> DeviceError {
        let message = format!("{card} cannot be used: {shortcoming}");
        DeviceError::new(DeviceErrorKind::Unsuitable, message)
    }

    /// The same error, with what its reader should look into.
    pub(super) fn with_causes(mut self, causes: &str) -> DeviceError {
        self.message += &format!(". Likely causes: {causes}");
        self
    }

    /// The card's result is not the true one.
    pub fn wrong_answer(what: impl std::fmt::Display) -> DeviceError {
        DeviceError::new(DeviceErrorKind::Wrong, format!("the card gave a wrong answer: {what}")).with_causes(
            "the card is too hot, overclocked or defective, or its driver compiles wrongly (update \
             the driver)",
        )
    }

    /// An error of the kind [`DeviceErrorKind::Failed`].
    pub fn failed(message: impl Into<String>) -> DeviceError {
        DeviceError::new(DeviceErrorKind::Failed, message)
    }
}

/// Whether a release has failed since a card was last opened.
pub(super) static RELEASE_FAILED: AtomicBool = AtomicBool::new(false);

/// Reports a failure in a destructor, which has nobody to return it to. After a crash on the card
/// every release fails alike, so only the first is a warning.
pub(super) fn report_release(result: Result<()>) {
    if let Err(error) = result {
        let is_first = !RELEASE_FAILED.swap(true, Ordering::Relaxed);
        let level = if is_first { log::Level::Warn } else { log::Level::Debug };
        log::log!(level, "while releasing the card: {error}");
    }
}
