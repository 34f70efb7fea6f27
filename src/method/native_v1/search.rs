//! Searches a native unit. A batch is a range of its parts.

use std::ops::Range;

use martinet::Control;
use martinet::native::{Backend, Region, Report};

use super::NativeV1;
use crate::error::Result;
use crate::gpu::Gpu;
use crate::method::native::Native;
use crate::method::{BackendOptions, Batches, Cut, Done, Parts, Pending, Searching, known_units};
use crate::words::count;

impl Searching for NativeV1 {
    type Found = Parts;
    type Batch = (Region, Range<usize>);
    type Backend = dyn Backend + Send;

    const KNOWN_UNITS: &[[&str; 3]] = known_units!("native/imaginary", "native/real");

    fn backend(
        options: &BackendOptions,
        gpu: Option<Gpu>,
        threads: usize,
    ) -> Result<Box<Self::Backend>> {
        Native::backend(options, gpu, threads)
    }

    fn batch_cost(backend: &Self::Backend) -> f64 {
        backend.batch_cost()
    }

    fn batches(region: &Region, found: &Parts) -> Batches<Self> {
        let (region, mut next, count) = (region.clone(), found.count(), region.part_count());
        Box::new(move |_, wanted| {
            let start = Some(next).filter(|&start| start < count)?;
            let cost = |end| region.microseconds(start..end) as f64;
            // The longest run of parts within the cost, but at least one.
            let ends = (start + 2..=count).take_while(|&end| cost(end) <= wanted);
            next = ends.last().unwrap_or(start + 1);
            let batch = (region.clone(), start..next);
            Some(Cut { batch, cost: cost(next), is_last: next == count })
        })
    }

    fn start<'a>(
        backend: &'a Self::Backend,
        (region, parts): Self::Batch,
        control: &'a Control,
    ) -> Result<Pending<'a, Self>> {
        let (count, pending) = (parts.len(), backend.start(&region, parts, control)?);
        Ok(Box::new(move || {
            let outcomes = pending()?;
            assert_eq!(outcomes.len(), count, "each part has one outcome");
            Ok(Parts::new(&outcomes))
        }))
    }

    fn done(region: &Region, found: &Parts) -> Done {
        let whole = region.microseconds(0..region.part_count());
        Done {
            share: region.microseconds(0..found.count()) as f64 / whole.max(1) as f64,
            polynomials: region.candidates(0..found.count()),
            words: count(found.count(), "part"),
        }
    }

    fn report(region: &Region, found: Parts, seconds: u64) -> Report {
        Report { unit: region.unit().digest(), parts: found.outcomes(), seconds }
    }

    fn fault(region: &Region, found: &Parts, is_finished: bool) -> Option<&'static str> {
        found.fault(region.part_count(), is_finished)
    }
}
