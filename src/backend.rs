//! The flags that choose a back end.

use std::fmt;
use std::num::NonZeroUsize;

use anyhow::Result;
use getdecics_cpu::{InstructionSet, Reference, Sieve};
use log::Level;
use martinet::{Backend, native};

use crate::driver;
use crate::gpu::{
    self, Api, Choice, DeviceErrorKind, DeviceFlag, Gpu, GpuSearch, NativeSearch, Watch,
    discriminant,
};
use crate::kind::Kind;
use crate::known;

/// A back end, by name.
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

impl BackendKind {
    /// Says so if a card was chosen, which a back end on the processor has no use for.
    pub fn warn_of_unused_card<D: DeviceFlag>(self, card: &Choice<D>) {
        let device = card.device.as_ref().is_some_and(D::names_a_card);
        let flags = [
            ("--device", device),
            ("--platform", card.platform.is_some()),
        ];
        for (flag, _) in flags.iter().filter(|flag| flag.1) {
            log::warn!("{flag} is unused: --backend {self} searches on the processor alone");
        }
    }
}

impl fmt::Display for BackendKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = clap::ValueEnum::to_possible_value(self).expect("each has a name");
        f.write_str(name.get_name())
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

/// The flags that choose a back end.
#[derive(Clone, Debug, Default, clap::Args)]
#[command(about = None, long_about = None)]
pub struct BackendOptions<D: DeviceFlag = usize> {
    /// What searches. One that is named never falls back to another
    #[arg(long, value_enum, default_value_t)]
    pub backend: BackendKind,

    #[command(flatten)]
    pub card: Choice<D>,

    /// Compute the exact discriminant of every polynomial, as an audit of the sieve (GetDecics units only)
    #[arg(long)]
    pub no_sieve: bool,

    /// The processor's vector instructions: portable, avx2, avx512 or neon [default: the fastest]
    #[arg(long, value_name = "SET", value_parser = instruction_set)]
    pub simd: Option<InstructionSet>,

    /// The most entries in each of a card's buffers, to test what happens when they are full
    #[arg(long, hide = true, value_name = "N")]
    pub buffer_capacity: Option<NonZeroUsize>,
}

fn instruction_set(name: &str) -> Result<InstructionSet, String> {
    let available = InstructionSet::available();
    let names: Vec<_> = available.iter().map(ToString::to_string).collect();
    let index = names.iter().position(|known| known == name);
    index
        .map(|i| available[i])
        .ok_or_else(|| format!("this processor has {}", names.join(", ")))
}

/// A back end that is ready for units of one kind.
pub enum Opened {
    GetDecics(Box<dyn Backend + Send>),
    Native(Box<dyn native::Backend + Send>),
}

impl Opened {
    pub fn get(&self) -> driver::Backend<'_> {
        match self {
            Self::GetDecics(backend) => driver::Backend::GetDecics(&**backend),
            Self::Native(backend) => driver::Backend::Native(&**backend),
        }
    }
}

impl<D: DeviceFlag> BackendOptions<D> {
    /// The same settings for one device.
    pub fn for_device(
        &self,
        backend: BackendKind,
        platform: Option<usize>,
        device: Option<usize>,
    ) -> BackendOptions {
        BackendOptions {
            backend,
            card: Choice {
                platform,
                device,
                vendor: None,
                memory: self.card.memory,
                watch: Watch::default(),
            },
            no_sieve: self.no_sieve,
            simd: self.simd,
            buffer_capacity: self.buffer_capacity,
        }
    }
}

impl BackendOptions {
    /// The tuned sieve with its usual settings.
    pub fn cpu() -> Self {
        Self {
            backend: BackendKind::Cpu,
            ..Self::default()
        }
    }

    /// Opens the back end for units of this kind, and for use by this many threads.
    pub fn open_for(&self, kind: Kind, threads: usize) -> Result<Opened> {
        match kind {
            Kind::GetDecics => self.open(threads).map(Opened::GetDecics),
            Kind::Native => self.open_native(threads).map(Opened::Native),
        }
    }

    /// Opens the back end for native units, for use by this many threads.
    pub fn open_native(&self, threads: usize) -> Result<Box<dyn native::Backend + Send>> {
        if self.no_sieve {
            log::warn!(
                "--no-sieve does not apply to native units, whose results the sieve defines"
            );
        }
        self.open_tested(
            |gpu| self.untested_native(gpu, threads),
            |card| known::native_self_test(&**card),
        )
    }

    /// Opens the back end for GetDecics units.
    pub fn open(&self, threads: usize) -> Result<Box<dyn Backend + Send>> {
        self.open_tested(
            |gpu| self.untested(gpu, threads),
            |card| known::self_test(&**card),
        )
    }

    /// A card must first pass its self-tests.
    fn open_tested<B>(
        &self,
        untested: impl Fn(Option<Gpu>) -> Result<B>,
        self_test: impl Fn(&B) -> Result<()>,
    ) -> Result<B> {
        let tested = |gpu: Gpu| {
            let note = |error: &anyhow::Error| self.card.watch.note_fault(error);
            (discriminant::self_test(&gpu).map_err(Into::into)).inspect_err(note)?;
            let backend = untested(Some(gpu))?;
            self_test(&backend).inspect_err(note)?;
            Ok(backend)
        };
        match self.gpu()?.map(tested) {
            Some(Err(error)) if self.backend == BackendKind::Auto => {
                log::warn!("no usable GPU: {error:#}")
            }
            Some(outcome) => return outcome,
            None => {}
        }
        self.card.watch.forget_fault();
        untested(None)
    }

    /// The card that the flags ask for, if any. Only `auto` may find none and go on.
    pub fn gpu(&self) -> gpu::Result<Option<Gpu>> {
        match self.backend {
            BackendKind::Cpu | BackendKind::Reference => {
                self.backend.warn_of_unused_card(&self.card);
                Ok(None)
            }
            BackendKind::Cuda => Gpu::open(Api::Cuda, &self.card).map(Some),
            BackendKind::Opencl => Gpu::open(Api::OpenCl, &self.card).map(Some),
            BackendKind::Auto => Ok(Gpu::auto(&self.card)
                .inspect_err(|error| {
                    // Having no card is ordinary, unless one was asked for.
                    let asked = self.card.device.or(self.card.platform).is_some();
                    let ordinary = error.kind == DeviceErrorKind::Missing && !asked;
                    log::log!(
                        if ordinary { Level::Debug } else { Level::Warn },
                        "no usable GPU: {error}"
                    );
                })
                .ok()),
        }
    }

    /// The back end on this card, or on the processor.
    pub fn untested(&self, gpu: Option<Gpu>, threads: usize) -> Result<Box<dyn Backend + Send>> {
        let most = self.buffer_capacity.map_or(usize::MAX, NonZeroUsize::get);
        Ok(match gpu {
            Some(gpu) => Box::new(GpuSearch::new(gpu, threads, self.no_sieve, most)?),
            None if self.backend == BackendKind::Reference => Box::new(Reference),
            None => Box::new(Sieve::new(self.simd.unwrap_or_default(), self.no_sieve)),
        })
    }

    /// The same for native units.
    pub fn untested_native(
        &self,
        gpu: Option<Gpu>,
        threads: usize,
    ) -> Result<Box<dyn native::Backend + Send>> {
        let most = self.buffer_capacity.map_or(usize::MAX, NonZeroUsize::get);
        Ok(match gpu {
            Some(gpu) => Box::new(NativeSearch::new(gpu, threads, most)?),
            None if self.backend == BackendKind::Reference => {
                Box::new(getdecics_cpu::native::Reference)
            }
            None => Box::new(getdecics_cpu::native::Sieve::new(
                self.simd.unwrap_or_default(),
            )),
        })
    }
}
