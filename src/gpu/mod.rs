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

#[cfg(feature = "boinc")]
pub use api::spawn_for_driver;
pub use api::{
    Api, CHECK_INTERVAL, CardChoice, DeviceError, DeviceErrorKind, DeviceFlag, Gpu, Properties,
    Result, TimeLimit, Watchdog, ask_for_few_queues, limit_exit, under_first_working_driver,
};
pub use common::{discriminant, multiply_add};
