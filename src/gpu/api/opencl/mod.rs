//! Opens devices through OpenCL, whose library is loaded at run time.

mod call;
mod discovery;
mod owned;
mod queue;
mod requirements;
mod select;

use std::sync::{Arc, Mutex};

use opencl3::context::Context;
use opencl3::kernel::Kernel;
use opencl3::program::Program;

use self::call::Checked;
use self::discovery::offered_devices;
use self::owned::{Owned, Release};
pub use self::select::Accept;
use self::select::select;
use super::interface::{Device, EntryPoint, KernelProperties, Memory, Queue};
use super::{CardChoice, DeviceError, Gpu, Properties, Result, under_first_working_driver};

pub const SOURCE: &str = include_str!(concat!(env!("OUT_DIR"), "/kernels.cl"));

pub fn list() -> Result<Vec<Properties>> {
    Ok(offered_devices()?.into_iter().map(|it| it.properties).collect())
}

/// Opens a device, with the kernels of this source.
pub fn open(choice: &CardChoice, accept: Accept, source: &str) -> Result<Gpu> {
    let offered = offered_devices()?;
    let drivers = select(&offered, choice, accept)?;
    let listed = Vec::from_iter(drivers.iter().map(|it| it.properties.clone()));
    let open = |turn: usize| {
        let id = &drivers[turn].id;
        let sides = id.max_work_item_sizes().returned_by("clGetDeviceInfo")?;
        let context = Context::from_device(id).returned_by("clCreateContext")?.owned();
        let longest_group = sides.first().copied().unwrap_or(1);
        let card =
            Card { program: build(&context, source)?, context: Arc::new(context), longest_group };
        Ok(Gpu::new(Box::new(card), &listed[turn..], choice))
    };
    under_first_working_driver(&listed, |error: &DeviceError| error.kind, open)
}

fn build(context: &Context, source: &str) -> Result<Owned<Program>> {
    let program = Program::create_from_source(context, source);
    let mut program = program.returned_by("clCreateProgramWithSource")?.owned();
    // Without -w some compilers count their warnings on standard error.
    let built = program.build(context.devices(), "-cl-std=CL1.2 -w");
    if let Err(mut error) = built.returned_by("clBuildProgram") {
        let log = program.get_build_log(context.default_device());
        error.message += &match log.as_deref().map(str::trim) {
            Ok("") | Err(_) => ". The compiler left no log".into(),
            Ok(log) => format!(". The compiler's log:\n{log}"),
        };
        return Err(error);
    }
    // The compiler has freed much memory that the search has no use for.
    crate::os::release_free_heap();
    Ok(program)
}

struct Card {
    program: Owned<Program>,
    context: Arc<Owned<Context>>,
    /// The limit on a group's first dimension, which may be below that on its size.
    longest_group: usize,
}

/// A kernel holds its arguments from their setting until the launch, so threads take turns.
impl EntryPoint for Mutex<Owned<Kernel>> {}

impl Device for Card {
    fn free_memory(&self) -> Result<Option<u64>> {
        Ok(None)
    }

    fn entry_point(&self, name: &str) -> Result<(Box<dyn EntryPoint>, KernelProperties)> {
        let kernel = Kernel::create(&self.program, name).returned_by("clCreateKernel")?.owned();
        let device = self.context.default_device();
        let describe = || -> opencl3::Result<_> {
            Ok(KernelProperties {
                max_group_size: kernel.get_work_group_size(device)?.min(self.longest_group) as u32,
                group_size_multiple: kernel.get_work_group_size_multiple(device)? as u32,
                registers: None,
                local_memory: kernel.get_local_mem_size(device)?,
                private_memory: kernel.get_private_mem_size(device)?,
            })
        };
        let properties = describe().returned_by("clGetKernelWorkGroupInfo")?;
        Ok((Box::new(Mutex::new(kernel)), properties))
    }

    fn queue(&self) -> Result<Box<dyn Queue>> {
        Ok(Box::new(queue::InOrderQueue::new(&self.context)?))
    }

    fn allocate(&self, bytes: usize) -> Result<Box<dyn Memory>> {
        Ok(Box::new(queue::Allocation::on_device(&self.context, bytes)?))
    }
}
