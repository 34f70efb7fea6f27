//! Opens a back end. A card must first pass its self-tests.

use std::fmt;
use std::num::NonZeroUsize;

use getdecics_cpu::InstructionSet;
use log::Level;

use crate::error::{DeviceErrorKind, Error, Result};
use crate::gpu::{self, Api, CardChoice, Gpu, discriminant, under_first_working_driver};

/// What searches.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum BackendKind {
    /// A usable GPU, else the processor
    #[default]
    Auto,
    /// The tuned sieve, on the processor
    Cpu,
    /// An NVIDIA card, through CUDA
    Cuda,
    /// Any card, through OpenCL
    Opencl,
    /// One polynomial at a time, straight from the definitions
    Reference,
}

impl fmt::Display for BackendKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

impl From<Api> for BackendKind {
    fn from(api: Api) -> Self {
        match api {
            Api::Cuda => Self::Cuda,
            Api::OpenCl => Self::Opencl,
        }
    }
}

/// One device, and the settings of its back ends.
#[derive(Clone, Debug, Default)]
pub struct BackendOptions {
    pub backend: BackendKind,
    pub card: CardChoice,
    /// Whether every polynomial gets its exact discriminant, as an audit of the sieve.
    pub no_sieve: bool,
    pub simd: Option<InstructionSet>,
    /// The most entries in each of a card's buffers, to test what happens when they are full.
    pub buffer_capacity: Option<NonZeroUsize>,
}

impl BackendOptions {
    /// The tuned sieve with its usual settings.
    pub fn cpu() -> Self {
        Self { backend: BackendKind::Cpu, ..Self::default() }
    }

    pub(super) fn capacity(&self) -> usize {
        self.buffer_capacity.map_or(usize::MAX, NonZeroUsize::get)
    }

    /// Opens the device, and gives what `build` makes of it. A card must compute known
    /// discriminants, and then pass `self_test`. If it does not, its further drivers are tried, and
    /// after them `auto` takes the processor.
    pub fn open_tested<B>(
        &self,
        build: impl Fn(Option<Gpu>) -> Result<B>,
        self_test: impl Fn(&B) -> Result<()>,
    ) -> Result<B> {
        let tested = |gpu: Gpu| {
            let note = |error: &Error| {
                if let Error::Device(error) = error {
                    self.card.watchdog.note_fault(&error.clone().into());
                }
            };
            let backend = build(Some(gpu.clone()))?;
            (discriminant::self_test(&gpu).map_err(Into::into)).inspect_err(note)?;
            self_test(&backend).inspect_err(note)?;
            Ok(backend)
        };
        let under_any_driver = |gpu: Gpu| {
            let drivers = [&[gpu.properties().clone()], gpu.further_drivers()].concat();
            let kind = |error: &Error| error.device_kind().unwrap_or(DeviceErrorKind::Unsuitable);
            let mut opened = Some(gpu);
            let backend = under_first_working_driver(&drivers, kind, |turn| {
                let open = || Gpu::open_listed(&drivers[turn], &self.card);
                tested(opened.take().map_or_else(open, Ok)?)
            });
            backend.inspect(|_| self.card.watchdog.forget_fault())
        };
        match self.open_gpu()?.map(under_any_driver) {
            Some(Err(error)) if self.backend == BackendKind::Auto => {
                log::warn!("no usable GPU: {error}")
            }
            Some(outcome) => return outcome,
            None => {}
        }
        self.card.watchdog.forget_fault();
        build(None)
    }

    /// The card that is asked for, if any. Only `auto` may find none and go on.
    pub fn open_gpu(&self) -> gpu::Result<Option<Gpu>> {
        let flags = [("--device", self.card.device), ("--platform", self.card.platform)];
        let mut asked = flags.iter().filter(|flag| flag.1.is_some());
        match self.backend {
            backend @ (BackendKind::Cpu | BackendKind::Reference) => {
                let why = format!("--backend {backend} searches on the processor alone");
                asked.for_each(|(flag, _)| log::warn!("{flag} is unused: {why}"));
                Ok(None)
            }
            BackendKind::Cuda => Gpu::open(Api::Cuda, &self.card).map(Some),
            BackendKind::Opencl => Gpu::open(Api::OpenCl, &self.card).map(Some),
            BackendKind::Auto => Ok(Gpu::auto(&self.card)
                .inspect_err(|error| {
                    // Having no card is ordinary, unless one was asked for.
                    let ordinary = error.kind == DeviceErrorKind::Missing && asked.next().is_none();
                    let level = if ordinary { Level::Debug } else { Level::Warn };
                    log::log!(level, "no usable GPU: {error}");
                })
                .ok()),
        }
    }
}
