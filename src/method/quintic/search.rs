//! Searches a quintic unit, always on the processor. A batch is one part.

use martinet::quintic::Report;
use martinet::{Control, Device};

use super::files::Opened;
use super::{Quintic, part};
use crate::error::Result;
use crate::gpu::Gpu;
use crate::method::{BackendOptions, Batches, Cut, Done, Parts, Pending, Searching, known_units};
use crate::words::count;

pub struct Processor;

impl Device for Processor {
    fn describe(&self) -> String {
        "the processor, with PARI/GP".into()
    }
}

impl Searching for Quintic {
    type Found = Parts;
    type Batch = (Opened, usize);
    type Backend = Processor;

    const KNOWN_UNITS: &[[&str; 3]] = known_units!("quintic/primes", "quintic/band");
    const USES_CARDS: bool = false;

    fn backend(_: &BackendOptions, _: Option<Gpu>, _: usize) -> Result<Box<Processor>> {
        Ok(Box::new(Processor))
    }

    fn batch_cost(_: &Processor) -> f64 {
        1.0
    }

    fn batches(opened: &Opened, found: &Parts) -> Batches<Self> {
        let (opened, mut left) = (opened.clone(), found.count()..opened.unit.parts());
        Box::new(move |_, _| {
            let batch = (opened.clone(), left.next()?);
            Some(Cut { batch, cost: 1.0, is_last: left.is_empty() })
        })
    }

    fn start<'a>(
        _: &'a Processor,
        (opened, index): Self::Batch,
        control: &'a Control,
    ) -> Result<Pending<'a, Self>> {
        Ok(Box::new(move || Ok(Parts::new(&[part::search(&opened, index, control)?]))))
    }

    fn done(Opened { unit, search }: &Opened, found: &Parts) -> Done {
        Done {
            share: found.count() as f64 / unit.parts() as f64,
            polynomials: search.plan().cost(unit.cuts[0]..unit.cuts[found.count()]).candidates,
            words: format!("{} of {}", found.count(), count(unit.parts(), "part")),
        }
    }

    fn report(opened: &Opened, found: Parts, seconds: u64) -> Report {
        Report { unit: (*opened.unit).clone(), parts: found.outcomes(), seconds }
    }

    fn fault(opened: &Opened, found: &Parts, is_finished: bool) -> Option<&'static str> {
        found.fault(opened.unit.parts(), is_finished)
    }
}
