//! Takes the units of one method through the devices.
//!
//! The searching threads are started anew whenever a card is dropped, or a unit comes back from
//! another process. In between nothing searches, and the writer holds every unit that is open.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::Instant;

use log::info;
use martinet::Control;

use super::unit::{Loaded, RunningUnit};
use super::writer::{Message, TICK, Writer};
use crate::directory::Listed;
use crate::engine::{BackendSummary, OpenDevices, run_detached};
use crate::error::Result;
use crate::method::Method;
use crate::words::count;

/// How far the search may run ahead of the writing of results, in messages.
const BACKLOG: usize = 256;

pub type Units<'a> = Box<dyn Iterator<Item = Result<Listed>> + Send + 'a>;

/// Searches the units of the writer's method, and gives back the others. If that ends early, the units
/// under way are saved.
pub fn search<M: Method>(mut writer: Writer<M>, units: Units) -> Result<Vec<Listed>> {
    let mut devices = None;
    if let Err(reason) = search_all(&mut writer, Box::new(units.fuse()), &mut devices) {
        let distrusted = writer.distrust_results(&reason);
        // One that cannot be saved must not cost the others their work.
        let saved = writer.running.iter_mut().map(|unit| unit.save_after(&reason));
        return saved.fold(distrusted, Result::and).and(Err(reason));
    }
    writer.counts.ended = Some(Instant::now());
    devices.inspect(OpenDevices::log_shares);
    Ok(writer.others)
}

fn search_all<'a, M: Method>(
    writer: &mut Writer<'a, M>,
    mut unopened: Units,
    devices: &mut Option<OpenDevices<'a, M>>,
) -> Result<()> {
    let mut has_waited = false;
    loop {
        writer.run.monitor.check()?;
        if !writer.running.is_empty() {
            // Opening a card takes a while, so a bad or finished unit does not wait for it.
            let devices = match devices {
                Some(devices) => devices,
                None => devices.insert(open_devices(writer)?),
            };
            let summaries = run_threads(writer, &mut unopened, devices)?;
            if let Some(reason) = devices.drop_failed_cards(summaries)? {
                writer.distrust_results(&reason)?;
                writer.running.iter_mut().try_for_each(|unit| unit.recover_from(&reason))?;
            }
        } else if let Some(unit) = unopened.next() {
            writer.add(Loaded::new(unit, writer.out_dir)?);
        } else if let Some(out_dir) = writer.out_dir.filter(|_| !writer.claimed.is_empty()) {
            // The run ends only when every unit has its result, and the other process may die.
            let is_free = |unit: &mut Listed| !out_dir.is_claimed(&unit.path);
            let free = Vec::from_iter(writer.claimed.extract_if(.., is_free));
            if free.is_empty() {
                if !std::mem::replace(&mut has_waited, true) {
                    let units = count(writer.claimed.len(), "unit");
                    info!("waiting for {units} that other processes are searching");
                }
                writer.report_progress();
                thread::sleep(2 * TICK);
            }
            unopened = Box::new(free.into_iter().map(Ok));
        } else {
            return Ok(());
        }
    }
}

/// Time counts from when they are open.
fn open_devices<'a, M: Method>(writer: &mut Writer<'a, M>) -> Result<OpenDevices<'a, M>> {
    let devices = OpenDevices::open(&writer.run.devices, &writer.run.monitor)?;
    writer.counts.begin(M::KIND);
    writer.running.iter_mut().for_each(RunningUnit::start_clock);
    Ok(devices)
}

/// Searches until no unit is left, or a card fails.
fn run_threads<M: Method>(
    writer: &mut Writer<M>,
    unopened: &mut Units,
    devices: &OpenDevices<M>,
) -> Result<Vec<BackendSummary>> {
    let open = Vec::from_iter(writer.running.iter().map(|unit| unit.job.clone()));
    let (out_dir, control) = (writer.out_dir, Arc::<Control>::default());
    let ((sender, messages), is_stopping) = (mpsc::sync_channel(BACKLOG), AtomicBool::new(false));
    thread::scope(|scope| {
        let searching = scope.spawn(|| {
            // Owned here, so that the end of the search, or a panic, closes the channel.
            let sender = sender;
            // A send fails only once the writer has given up, which ends the search.
            let loaded = unopened.map_while(|unit| {
                control.check().ok()?;
                let loaded = Loaded::<M>::new(unit, out_dir);
                let job = match &loaded {
                    Ok(Loaded::Running(unit)) => Some(unit.job.clone()),
                    _ => None,
                };
                sender.send(Message::Loaded(loaded)).ok().map(|()| job)
            });
            let finished = |job| drop(sender.send(Message::Finished(job)));
            // Only the writer knows of a request to stop: a hang stops the search too.
            let is_stopping = || is_stopping.load(Ordering::Relaxed);
            let jobs = open.into_iter().chain(loaded.flatten());
            run_detached(devices, &control, is_stopping, jobs, finished)
        });
        let stop = || {
            is_stopping.store(true, Ordering::Relaxed);
            control.stop();
        };
        let written = writer.handle_all(messages, stop);
        stop();
        written.and(searching.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}
