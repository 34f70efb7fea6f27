//! The flags that several commands share.

use std::num::NonZeroUsize;
use std::time::Duration;

use getdecics::fields::{parse_group, parse_signature};
use getdecics::gpu::CardChoice;
use getdecics::method::BackendOptions;
use getdecics::run::Run;
use getdecics::{
    BackendKind, Bound, Devices, Error, InstructionSet, MemoryKind, Result, Scope, Search, Shard,
    Subfield, Threads, first_primes,
};
use jiff::{Span, SpanRelativeTo, Unit};

use crate::progress;

/// Those of one item of a list. The parser of flags would take `Vec` for several items.
pub type Primes = Vec<u32>;

/// The flags that say which search is wanted.
#[derive(clap::Args)]
#[command(about = None, long_about = None, group = clap::ArgGroup::new("scope").multiple(true).required(true))]
pub struct SearchFlags {
    /// The primes that may ramify, such as 2,3 or 2..300 [default: any, up to --max-disc]
    #[arg(long, group = "scope", value_delimiter = ',', value_parser = first_primes)]
    pub primes: Vec<Primes>,

    /// Search every set of N of those primes
    #[arg(long, value_name = "N", requires = "primes")]
    num_primes: Option<usize>,

    /// The subfield that the fields must have
    #[arg(long, value_enum, default_value_t, value_name = "KIND")]
    subfield: Subfield,

    /// Search only over this quadratic field, such as 'x^2 + 1'. May be repeated [default: over
    /// every one]
    #[arg(long, value_name = "POLY", allow_hyphen_values = true, requires = "scope")]
    field: Vec<String>,

    /// Search only for fields with |disc| up to N, such as 1e15 or 2^8*5^15 (native searches only)
    #[arg(long, value_name = "N", allow_hyphen_values = true, group = "scope")]
    pub max_disc: Option<Bound>,

    /// Search only for fields with |disc| at least N
    #[arg(long, value_name = "N", allow_hyphen_values = true, requires = "scope")]
    min_disc: Option<Bound>,

    /// Search only for fields with this signature, such as 10,0. May be repeated
    #[arg(long, value_name = "R1,R2", value_parser = parse_signature, requires = "scope")]
    signature: Vec<[u32; 2]>,

    /// Search only for fields with one of these Galois groups, such as 10T40,10T41
    #[arg(long, value_name = "GROUPS", value_delimiter = ',', value_parser = parse_group, requires = "scope")]
    group: Vec<u32>,

    /// Make units that take about as long as this many polynomials [default: 1e13 by primes,
    /// 1e9 by discriminant, 1e10 for quintic subfields alone and for GetDecics]
    #[arg(long, value_name = "POLYNOMIALS", requires = "scope")]
    pub task_size: Option<f64>,
}

impl SearchFlags {
    /// The refusal of too many sets of primes names a part that no other limit refuses.
    pub fn scope(&self) -> Result<Scope> {
        let primes = self.primes.concat();
        self.scope_of(&primes).map_err(|error| {
            let fewer = self.num_primes.and_then(|count| Scope::fewer_primes(&primes, count));
            let search = |scope| Search::new(scope).task_size(self.task_size);
            match fewer.map(|it| search(self.scope_of(&it)?).largest_part()) {
                Some(Ok(advice)) => Error::BadInput(format!("{error}.{advice}")),
                _ => error,
            }
        })
    }

    fn scope_of(&self, primes: &[u32]) -> Result<Scope> {
        let (least, most) = (self.min_disc.clone(), self.max_disc.clone());
        let count = self.num_primes.unwrap_or(usize::MAX);
        let (scope, flag) = match (primes, &most) {
            ([], Some(bound)) => (Scope::discriminant_up_to(bound.clone()), "--max-disc"),
            _ => (Scope::unramified_outside_some(primes.to_vec(), count), "--primes"),
        };
        let scope = scope.map_err(|it| it.context(flag))?.with_subfield(self.subfield)?;
        let scope = scope.containing(&self.field).map_err(|it| it.context("--field"))?;
        let scope =
            scope.with_signatures(self.signature.clone())?.with_groups(self.group.clone())?;
        if most.is_some() && least > most {
            return Err(Error::BadInput("--min-disc is above --max-disc".into()));
        }
        let scope = least.into_iter().fold(scope, Scope::at_least);
        Ok(most.into_iter().fold(scope, Scope::up_to))
    }

    pub fn search(&self) -> Result<Search> {
        Ok(Search::new(self.scope()?).task_size(self.task_size).monitor(progress::monitor()))
    }
}

/// The flags that choose a card, but for its number.
#[derive(Clone, clap::Args)]
#[command(about = None, long_about = None)]
pub struct DriverFlags {
    /// What searches. One that is named never falls back to another
    #[arg(long, value_enum, default_value_t)]
    backend: BackendKind,

    /// The OpenCL platform, as `getdecics devices` lists it
    #[arg(long, value_name = "N")]
    platform: Option<usize>,

    /// How CUDA allocates the memory that host and card share
    #[arg(long, value_enum, default_value_t)]
    memory: MemoryKind,
}

/// The flags that choose one device.
#[derive(Clone, clap::Args)]
#[command(about = None, long_about = None)]
pub struct DeviceFlags {
    #[command(flatten)]
    driver: DriverFlags,

    /// The card, as `getdecics devices` lists it
    #[arg(long, value_name = "N")]
    device: Option<usize>,
}

impl DeviceFlags {
    pub fn options(&self, sieve: &SieveFlags) -> BackendOptions {
        let DriverFlags { backend, platform, memory } = self.driver;
        let SieveFlags { no_sieve, simd, buffer_capacity } = *sieve;
        let card = CardChoice { platform, device: self.device, memory, ..CardChoice::default() };
        BackendOptions { backend, card, no_sieve, simd, buffer_capacity }
    }
}

/// The flags that change how a back end works.
#[derive(Clone, Default, clap::Args)]
#[command(about = None, long_about = None)]
pub struct SieveFlags {
    /// Compute the exact discriminant of every polynomial, as an audit of the sieve (GetDecics
    /// units only)
    #[arg(long)]
    no_sieve: bool,

    /// The processor's vector instructions: portable, avx2, avx512 or neon [default: the fastest]
    #[arg(long, value_name = "SET", value_parser = instruction_set)]
    simd: Option<InstructionSet>,

    /// The most entries in each of a card's buffers, to test what happens when they are full
    #[arg(long, hide = true, value_name = "N")]
    buffer_capacity: Option<NonZeroUsize>,
}

fn instruction_set(name: &str) -> Result<InstructionSet, String> {
    let available = InstructionSet::available();
    let names: Vec<_> = available.iter().map(ToString::to_string).collect();
    let index = names.iter().position(|known| known == name);
    index.map(|i| available[i]).ok_or_else(|| format!("this processor has {}", names.join(", ")))
}

/// The flag `--threads`.
#[derive(Clone, Copy, clap::Args)]
#[command(about = None, long_about = None)]
pub struct ThreadFlag {
    /// Threads of the processor [default: one for each CPU]
    #[arg(long, value_name = "N")]
    threads: Option<Threads>,
}

impl ThreadFlag {
    pub fn get(self) -> Threads {
        self.threads.unwrap_or_default()
    }
}

/// The flags that say how to search units.
#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub struct RunFlags {
    #[command(flatten)]
    driver: DriverFlags,

    /// The cards, as `getdecics devices` lists them: N, a list such as 0,2, or `all`. Add `cpu`, as
    /// in all,cpu, to search on the processor too. May be repeated
    #[arg(long, value_name = "LIST")]
    device: Vec<String>,

    #[command(flatten)]
    sieve: SieveFlags,

    #[command(flatten)]
    threads: ThreadFlag,

    /// Search only the Ith of N shares of about equal cost, counting from 0
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,

    /// Time between the checkpoints of a unit, with --out-dir
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = seconds)]
    checkpoint_interval: Duration,

    /// The cost of one batch, in place of the back end's own choice
    #[arg(long, hide = true, value_name = "COST")]
    batch_cost: Option<f64>,

    /// The time before the first line of progress, where there is no bar
    #[arg(long, hide = true, value_name = "SECONDS", default_value = "10", value_parser = seconds)]
    first_progress_line: Duration,
}

impl RunFlags {
    pub fn run(&self) -> Result<Run> {
        let mut devices = Devices::default();
        DriverFlags {
            backend: devices.backend,
            platform: devices.platform,
            memory: devices.memory,
        } = self.driver;
        SieveFlags {
            no_sieve: devices.no_sieve,
            simd: devices.simd,
            buffer_capacity: devices.buffer_capacity,
        } = self.sieve;
        (devices.threads, devices.batch_cost) = (self.threads.get(), self.batch_cost);
        if !self.device.is_empty() {
            let list = self.device.join(",").parse();
            devices.list = list.map_err(|error: Error| error.context("--device"))?;
        }
        let Self { shard, checkpoint_interval, first_progress_line, .. } = *self;
        let monitor = progress::monitor_after(first_progress_line);
        Ok(Run { devices, shard, checkpoint_interval, monitor })
    }
}

/// Reads a time such as that of `--checkpoint-interval`.
pub fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().filter(|&seconds| seconds > 0.0);
    seconds
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok())
        .ok_or("expected a positive number of seconds, such as 60 or 0.5")
}

/// Reads a time such as `2h`, `1h30m` or `90`, which is in seconds. It may be 0.
pub fn time(text: &str) -> Result<Duration, &'static str> {
    let spelt = || {
        let span: Span = text.trim().parse().ok()?;
        span.total((Unit::Second, SpanRelativeTo::days_are_24_hours())).ok()
    };
    (text.trim().parse().ok().or_else(spelt))
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok())
        .ok_or("expected a time such as 30s, 10m, 1.5h or 2d")
}
