//! CUDA's context, in which all other objects of a card are made.
#![allow(unsafe_code)]

use std::collections::BTreeMap;
use std::ptr;
use std::sync::{Arc, Mutex, Weak};

use cust::sys::CUctx_flags::{CU_CTX_MAP_HOST, CU_CTX_SCHED_BLOCKING_SYNC};
use cust::sys::{CUcontext, CUdevice, CUlimit, CUmodule};

use super::call::call;
use crate::gpu::api::error::{Result, report_release};

/// The driver reads the image in 64-bit words.
#[repr(C, align(8))]
struct Aligned<T: ?Sized>(T);

static FATBIN: &Aligned<[u8]> =
    &Aligned(*include_bytes!(concat!(env!("OUT_DIR"), "/kernels.fatbin")));

/// An object of the driver.
#[derive(Clone, Copy)]
pub struct Handle<T>(pub T);

// SAFETY: the driver API is thread-safe, and its objects are not tied to a thread.
unsafe impl<T> Send for Handle<T> {}
// SAFETY: as for `Send`.
unsafe impl<T> Sync for Handle<T> {}

/// The driver's state for one card, with the kernels loaded. Every object made in it holds it.
pub struct Context {
    handle: Handle<CUcontext>,
    pub module: Handle<CUmodule>,
    pub managed_bytes: Mutex<usize>,
}

/// While it lives, this thread's calls go to the card. Then the thread gets back the context that
/// it had, which may be that of another library in the process.
#[must_use]
pub struct Entered(());

impl Context {
    /// The context that all users of the card share. A second one would take as much memory again,
    /// and a card in the exclusive compute mode would refuse it.
    pub fn of(device: CUdevice) -> Result<Arc<Context>> {
        // Each card has a lock of its own, so that one that hangs holds up no other.
        static OPEN: Mutex<BTreeMap<CUdevice, Arc<Mutex<Weak<Context>>>>> =
            Mutex::new(BTreeMap::new());
        let place = Arc::clone(OPEN.lock().unwrap().entry(device).or_default());
        let mut place = place.lock().unwrap();
        let context = place.upgrade().map_or_else(|| Context::new(device).map(Arc::new), Ok)?;
        *place = Arc::downgrade(&context);
        Ok(context)
    }

    fn new(device: CUdevice) -> Result<Context> {
        // Without blocking synchronisation the driver spins while it waits.
        let flags = CU_CTX_SCHED_BLOCKING_SYNC as u32 | CU_CTX_MAP_HOST as u32;
        // SAFETY: the call writes only the handle.
        let handle = Handle(unsafe { call!(cuCtxCreate_v2(_, flags, device)) }?);
        let module = Handle(ptr::null_mut());
        let mut context = Context { handle, module, managed_bytes: Mutex::new(0) };
        let _entered_by_its_creation = Entered(());
        // SAFETY: the image is a whole fat binary.
        unsafe {
            // The driver reserves a stack of 1 KiB for each thread that the card can hold. From
            // nothing, it grows to what the kernels need.
            call!(cuCtxSetLimit(CUlimit::CU_LIMIT_STACK_SIZE, 0))?;
            context.module.0 = call!(cuModuleLoadData(_, FATBIN.0.as_ptr().cast()))?;
        }
        Ok(context)
    }

    pub fn enter(&self) -> Result<Entered> {
        // SAFETY: the context lives.
        unsafe { call!(cuCtxPushCurrent_v2(self.handle.0)) }.map(Entered)
    }

    /// Releases an object of the context, from its destructor.
    pub fn release(&self, release: impl FnOnce() -> Result<()>) {
        let entered = self.enter();
        report_release(release());
        report_release(entered.map(drop));
    }

    pub fn free_memory(&self) -> Result<usize> {
        let _entered = self.enter()?;
        // SAFETY: the total goes to a temporary variable.
        unsafe { call!(cuMemGetInfo_v2(_, &mut 0)) }
    }
}

impl Drop for Entered {
    fn drop(&mut self) {
        // SAFETY: the call writes only the handle.
        report_release(unsafe { call!(cuCtxPopCurrent_v2(_)) }.map(drop));
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        // SAFETY: its objects are gone, since each held it. The module goes with it.
        report_release(unsafe { call!(cuCtxDestroy_v2(self.handle.0)) });
    }
}
