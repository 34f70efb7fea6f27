//! What can go wrong with a card.

use std::sync::atomic::{AtomicBool, Ordering};

/// The result of an operation on a card.
pub type Result<T> = std::result::Result<T, DeviceError>;

/// A card could not do what was asked.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct DeviceError {
    /// What the caller can do about it.
    pub kind: DeviceErrorKind,
    /// The call that failed, and the driver's name for the failure.
    pub message: String,
}

/// The failures that callers treat differently.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DeviceErrorKind {
    /// There is no such card, or no driver for it.
    Missing,
    /// The card is taken or out of memory. It may work later.
    Busy,
    /// The card or its driver broke down, or gave a wrong answer.
    Failed,
}

impl DeviceError {
    /// An error of the given kind.
    pub fn new(kind: DeviceErrorKind, message: impl Into<String>) -> DeviceError {
        DeviceError {
            kind,
            message: message.into(),
        }
    }

    /// An error of the kind [`DeviceErrorKind::Missing`].
    pub fn missing(message: impl Into<String>) -> DeviceError {
        DeviceError::new(DeviceErrorKind::Missing, message)
    }

    /// The card's result is not the true one.
    pub fn wrong_answer(what: impl std::fmt::Display) -> DeviceError {
        DeviceError::failed(format!("the card gave a wrong answer: {what}"))
    }

    /// An error of the kind [`DeviceErrorKind::Failed`].
    pub fn failed(message: impl Into<String>) -> DeviceError {
        DeviceError::new(DeviceErrorKind::Failed, message)
    }
}

/// Reports a failure in a destructor, which has nobody to return it to. After a crash on the card
/// every release fails alike, so only the first is a warning.
pub(super) fn report_release(result: Result<()>) {
    static WARNED: AtomicBool = AtomicBool::new(false);
    if let Err(error) = result {
        let level = match WARNED.swap(true, Ordering::Relaxed) {
            false => log::Level::Warn,
            true => log::Level::Debug,
        };
        log::log!(level, "while releasing the card: {error}");
    }
}
