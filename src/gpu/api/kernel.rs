//! Kernels, their launch shapes and their typed wrappers.

use bytemuck::Pod;

use super::interface::{EntryPoint, KernelProperties, RawArgument};
use super::records::MAX_GROUP_SIZE;
use super::watchdog::Watched;
use super::{Buffer, DeviceError, DeviceErrorKind, Gpu, LaunchShape, Result, Stream};

/// Groups this small still fill every card, and leave little idle at the end of a launch.
const USUAL_GROUP_SIZE: u32 = 128;

/// For kernels that give a group few items at a time, such as the rows of one tuple.
const SMALL_GROUP_SIZE: u32 = 32;

/// Replaces the usual group size, as far as each kernel allows.
const GROUP_SIZE_VARIABLE: &str = "GETDECICS_GROUP_SIZE";

/// A kernel on one card. It is launched through a wrapper declared with [`kernel!`].
pub struct Kernel {
    name: &'static str,
    entry_point: Watched<dyn EntryPoint>,
    properties: KernelProperties,
    forced_group_size: Option<u32>,
    gpu: Gpu,
}

impl Gpu {
    /// The names of all the kernels.
    pub fn kernel_names() -> impl Iterator<Item = &'static str> {
        env!("GETDECICS_KERNELS").split(',')
    }

    /// The kernel of that name.
    pub fn kernel(&self, name: &'static str) -> Result<Kernel> {
        let (entry_point, mut properties) =
            self.device.call("loading a kernel", |it| it.entry_point(name))?;
        let entry_point = self.watchdog().own(entry_point);
        properties.max_group_size = properties.max_group_size.clamp(1, MAX_GROUP_SIZE);
        let forced_group_size = forced_group_size()?;
        Ok(Kernel { name, entry_point, properties, forced_group_size, gpu: self.clone() })
    }
}

fn forced_group_size() -> Result<Option<u32>> {
    let Ok(text) = std::env::var(GROUP_SIZE_VARIABLE) else {
        return Ok(None);
    };
    match text.parse() {
        Ok(size @ 1..) => Ok(Some(size)),
        _ => Err(DeviceError::new(
            DeviceErrorKind::Unsuitable,
            format!("{GROUP_SIZE_VARIABLE} must be a positive integer, not {text:?}"),
        )),
    }
}

impl Kernel {
    /// What the driver says of the kernel.
    pub fn properties(&self) -> KernelProperties {
        self.properties
    }

    /// A thread for each of `items`, but no more than fill the card several times over: kernels
    /// stride over what is left.
    pub fn shape(&self, items: u64) -> LaunchShape {
        const GROUPS_PER_COMPUTE_UNIT: u32 = 32;
        let full = self.resident_groups(GROUPS_PER_COMPUTE_UNIT);
        self.narrowed(full, items.div_ceil(full.group_size.into()))
    }

    /// A group for each of `items`, of the smallest size that wastes no threads, and again no
    /// more than fill the card several times over.
    pub fn small_groups(&self, items: u64) -> LaunchShape {
        const GROUPS_PER_COMPUTE_UNIT: u32 = 128;
        self.narrowed(self.full(GROUPS_PER_COMPUTE_UNIT, SMALL_GROUP_SIZE), items)
    }

    /// So many groups of the usual size for each compute unit, for a kernel whose groups take their
    /// work from a counter.
    pub fn resident_groups(&self, each: u32) -> LaunchShape {
        self.full(each, USUAL_GROUP_SIZE)
    }

    /// So many groups for each compute unit, as near to this size as suits the kernel.
    fn full(&self, each: u32, size: u32) -> LaunchShape {
        let KernelProperties { max_group_size, group_size_multiple, .. } = self.properties;
        let size = size.next_multiple_of(group_size_multiple.max(1));
        let group_size = self.forced_group_size.unwrap_or(size).min(max_group_size);
        LaunchShape { groups: each * self.gpu.properties().compute_units.max(1), group_size }
    }

    /// The shape with no more groups than are wanted. A processor keeps them all, since PoCL before
    /// version 7 can abort when a launch overlaps a narrower one of the same kernel.
    fn narrowed(&self, mut shape: LaunchShape, wanted: u64) -> LaunchShape {
        if self.gpu.properties().is_gpu {
            shape.groups = wanted.clamp(1, shape.groups.into()) as u32;
        }
        shape
    }

    /// Queues a launch, with arguments that must match the kernel's parameters. For [`kernel!`].
    pub fn launch_untyped(
        &self,
        stream: &Stream,
        shape: LaunchShape,
        arguments: &[RawArgument],
    ) -> Result<()> {
        assert!(self.gpu.is(stream.gpu()), "a kernel of another card");
        assert!(shape.groups > 0);
        assert!((1..=self.properties.max_group_size).contains(&shape.group_size));
        log::trace!("launching {}: {shape:?}", self.name);
        let launch = stream.enqueue(|queue| queue.launch(&*self.entry_point, shape, arguments));
        let timer = launch.map_err(|error| {
            DeviceError::new(error.kind, format!("kernel {}: {error}", self.name))
        })?;
        stream.keep_timer(self.name, timer);
        Ok(())
    }
}

/// What a kernel's parameter can be: a buffer for a `GLOBAL` pointer, a number, or a reference to
/// a record, which is passed by value. OpenCL promises 1,024 bytes for all arguments together.
pub trait Argument {
    /// The argument as a launch on `stream` passes it.
    fn raw(&self, stream: &Stream) -> RawArgument<'_>;
}

impl<T> Argument for &Buffer<T> {
    fn raw(&self, stream: &Stream) -> RawArgument<'_> {
        RawArgument::Memory(self.memory_for(stream))
    }
}

impl<T: Pod> Argument for &T {
    fn raw(&self, _: &Stream) -> RawArgument<'_> {
        RawArgument::Value(bytemuck::bytes_of(*self))
    }
}

macro_rules! numbers_are_arguments {
    ($($number:ty),*) => {$(
        impl Argument for $number {
            fn raw(&self, _: &Stream) -> RawArgument<'_> {
                RawArgument::Value(bytemuck::bytes_of(self))
            }
        }
    )*};
}
numbers_are_arguments!(u32, u64);

/// Declares the typed wrapper of a kernel, with the parameters of its source in order:
///
/// ```text
/// kernel! {
///     /// What it does.
///     struct Scale = scale(values: &Buffer<u32>, count: u64);
/// }
/// let scale = Scale::load(&gpu)?;
/// scale.launch(&stream, scale.shape(count), &values, count)?;
/// ```
macro_rules! kernel {
    ($(#[$doc:meta])* $vis:vis struct $wrapper:ident =
        $name:ident($($parameter:ident: $type:ty),* $(,)?);) => {
        $(#[$doc])*
        $vis struct $wrapper($crate::gpu::api::Kernel);

        impl $wrapper {
            /// Finds the kernel on a card.
            $vis fn load(gpu: &$crate::gpu::api::Gpu) -> $crate::gpu::api::Result<Self> {
                gpu.kernel(stringify!($name)).map(Self)
            }

            /// Queues a launch.
            #[allow(clippy::too_many_arguments)]
            $vis fn launch(
                &self,
                stream: &$crate::gpu::api::Stream,
                shape: $crate::gpu::api::LaunchShape,
                $($parameter: $type),*
            ) -> $crate::gpu::api::Result<()> {
                let arguments = [$($crate::gpu::api::Argument::raw(&$parameter, stream)),*];
                self.0.launch_untyped(stream, shape, &arguments)
            }
        }

        impl std::ops::Deref for $wrapper {
            type Target = $crate::gpu::api::Kernel;

            fn deref(&self) -> &Self::Target {
                &self.0
            }
        }
    };
}
pub(crate) use kernel;
