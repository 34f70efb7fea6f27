//! The back ends on graphics cards. The folders are those of the kernels in `cuda/`.
//!
//! | Folder | Holds |
//! |---|---|
//! | [`api`] | Opening a card through CUDA or OpenCL, and running any kernel on it. |
//! | [`common`] | What both searches use: exact discriminants, and the sizing of passes. |
//! | [`getdecics`] | The search of GetDecics' units. |
//! | [`native`] | The native search. |

mod api;
mod common;
pub mod getdecics;
pub mod native;

#[cfg(test)]
pub use api::testing::open_edited;
pub use api::{
    Api, Assignment, CHECK_INTERVAL, CardChoice, DeviceError, DeviceErrorKind, Gpu, MemoryKind,
    Properties, Result, TimeLimit, Watchdog, cuda_is_installed, driver_is_loaded, spawn_for_driver,
    under_first_working_driver,
};
pub use common::{discriminant, multiply_add};
