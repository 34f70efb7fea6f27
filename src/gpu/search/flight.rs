//! A batch on its way through a lane.
//!
//! The host holds no more of its families than the lane has room for. Batches are sized so that
//! one load and one pass mostly take them all.

use anyhow::Result;
use getdecics_cpu::Census;
use martinet::{Batch, Control, Families, Harvest, Pending, Quintic, Region, Stage};

use super::GpuSearch;
use super::lane::Lane;
use super::plan::{Part, Plan};
use super::sample::Sample;
use crate::gpu::DeviceError;

pub struct Flight<'a> {
    search: &'a GpuSearch,
    control: &'a Control,
    lane: Lane,
    region: Region,
    /// The cost of the batch.
    cost: f64,
    /// The families that the lane has not taken yet, unless it is known that there are none.
    families: Option<Families>,
    inspected: u64,
    passed: Vec<(u64, Quintic)>,
}

/// The families that are in the lane.
struct Load {
    plan: Plan,
    sample: Option<Sample>,
    /// The part that the card is working on.
    launched: Option<Part>,
}

impl<'a> Flight<'a> {
    /// Launches the first pass of a batch.
    pub fn start(
        search: &'a GpuSearch,
        lane: Lane,
        batch: &Batch,
        control: &'a Control,
    ) -> Result<Pending<'a>> {
        let mut flight = Self {
            search,
            control,
            lane,
            region: batch.region().clone(),
            cost: batch.cost(),
            families: Some(batch.families()),
            inspected: 0,
            passed: Vec::new(),
        };
        let mut next = flight.load()?;
        Ok(Box::new(move || {
            while let Some(load) = next {
                // The flight's buffers are freed on the way out, which a faulty card may not allow.
                (flight.finish(load)).inspect_err(|error| search.gpu.watch().note_fault(error))?;
                next = flight.load()?;
            }
            search.idle.lock().unwrap().push(flight.lane);
            Ok(Harvest::sorted(flight.inspected, flight.passed))
        }))
    }

    /// Fills the lane with the next families, if any are left, and launches their first part.
    fn load(&mut self) -> Result<Option<Load>> {
        let Some(mut rest) = self.families.take() else {
            return Ok(None);
        };
        Stage::Bounds.enter();
        let before = rest.share_done();
        let families = self.lane.take(&mut rest)?;
        let plan = Plan::new(families, self.cost * (rest.share_done() - before));
        let mut load = Load {
            sample: self.search.sampler.choose(&self.region, families, &plan),
            plan,
            launched: None,
        };
        self.families = (families.len() == self.search.capacity.families).then_some(rest);
        Stage::Waiting.enter();
        self.lane
            .upload(&self.region, &load.plan, self.search.audit)?;
        self.launch(&mut load)?;
        Ok(Some(load))
    }

    /// Launches the next part, if any is left.
    fn launch(&mut self, load: &mut Load) -> Result<()> {
        let search = self.search;
        // A batch is cut to the limit, give or take a family, and the limit moves meanwhile.
        load.launched = load
            .plan
            .next_part(1.5 * search.pace.limit(), search.capacity);
        if let Some(part) = &load.launched {
            self.control.check()?;
            let watched = load.sample.as_ref().map_or(0..0, |it| it.slots.clone());
            self.lane
                .launch(search, &self.region, &load.plan, part, watched)?;
        }
        Ok(())
    }

    /// Sees all parts of a load through.
    fn finish(&mut self, mut load: Load) -> Result<()> {
        let (search, mut census) = (self.search, Census::default());
        while let Some(part) = &load.launched {
            Stage::Waiting.enter();
            let (counters, timings) = self.lane.wait()?;
            let filled = |entries: u64, capacity: usize| entries as f64 / capacity as f64;
            let capacity = search.capacity;
            let fullest = filled(load.plan.families_of(part).len() as u64, capacity.families)
                .max(filled(part.slot_count(), capacity.tuples))
                .max(filled(counters.candidates.into(), capacity.candidates))
                .max(filled(counters.survivors.into(), capacity.survivors));
            search.pace.learn(load.plan.cost(part), fullest, &timings);
            if counters.overflowed != 0 {
                let halves = part
                    .halves()
                    .ok_or_else(|| DeviceError::wrong_answer("one point filled a buffer"))?;
                load.plan.parts.extend(halves);
            } else {
                self.inspected +=
                    u64::from(counters.inspected[1]) << 32 | u64::from(counters.inspected[0]);
                census.inspected += u64::from(counters.watched_inspected);
                census.left_by_rows += u64::from(counters.watched_left);
                let found = self.lane.passed(&self.region, &load.plan, counters)?;
                self.accept(found)?;
            }
            self.launch(&mut load)?;
        }
        if let Some(sample) = &load.sample {
            Stage::Sieve.enter();
            search
                .sampler
                .check(&self.region, sample, census, &search.sieve, self.control)?;
        }
        Ok(())
    }

    /// Keeps what the card passed, once the host has proved it too. The field tests assume all
    /// this. It comes from the quintic, not the decic.
    fn accept(&mut self, found: Vec<(u64, Quintic)>) -> Result<()> {
        Stage::ExactTest.enter();
        for (vector, quintic) in &found {
            if !self.region.contains(*vector as usize, quintic)
                || !self.region.field_tests().has_square_discriminant(quintic)
            {
                return Err(DeviceError::wrong_answer(format!("it passed {quintic:?}")).into());
            }
        }
        self.passed.extend(found);
        Ok(())
    }
}
