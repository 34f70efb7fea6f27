//! The open back ends of a run: which they are, how they share the threads, and the dropping of a
//! card.

use std::sync::Arc;

use log::{info, warn};
use martinet::Device;

use super::cards::cards;
use super::devices::Devices;
use super::pool::BackendSummary;
use crate::error::{DeviceErrorKind, Error, Result};
use crate::gpu::TimeLimit;
use crate::method::{self, BackendKind, BackendOptions, Method};
use crate::monitor::Monitor;

pub struct Opened<M: Method> {
    pub options: BackendOptions,
    pub backend: Arc<M::Backend>,
    /// The cost of the batches that it has done.
    done: f64,
}

/// Dropping this releases every card, without waiting long for any.
pub struct OpenDevices<'a, M: Method> {
    pub(super) devices: &'a Devices,
    monitor: &'a Monitor,
    /// The processor comes last.
    pub(super) opened: Vec<Opened<M>>,
}

/// The devices that are meant.
fn choose(devices: &Devices) -> Result<Vec<BackendOptions>> {
    let Devices { backend, list, platform, .. } = devices;
    let on_processor = matches!(backend, BackendKind::Cpu | BackendKind::Reference);
    if on_processor || !list.all && !list.cpu && list.numbers.len() <= 1 {
        let device = list.numbers.first().copied().or(list.all.then_some(0));
        return Ok(vec![devices.one(*backend, *platform, device)]);
    }
    let mut chosen = match (list.all || !list.numbers.is_empty()).then(|| cards(devices)) {
        Some(Err(error)) if list.cpu || *backend == BackendKind::Auto => {
            warn!("no usable GPU: {error}");
            Vec::new()
        }
        cards => cards.transpose()?.unwrap_or_default(),
    };
    if list.cpu || chosen.is_empty() {
        chosen.push(devices.one(BackendKind::Cpu, None, None));
    }
    Ok(chosen)
}

impl<'a, M: Method> OpenDevices<'a, M> {
    /// Opens each device, and leaves out the cards that cannot be opened.
    pub fn open(devices: &'a Devices, monitor: &'a Monitor) -> Result<Self> {
        let mut all = Self { devices, monitor, opened: Vec::new() };
        let processor = || devices.one(BackendKind::Cpu, None, None);
        let mut chosen = if M::USES_CARDS { choose(devices)? } else { vec![processor()] };
        let mut falls_back = devices.backend == BackendKind::Auto;
        while let Some(options) = chosen.get(all.opened.len()).cloned() {
            let (own, threads) = (options.clone(), all.share(all.opened.len(), chosen.len()));
            let limit = || TimeLimit::Working.unless_stopping(monitor.is_stopped());
            let opened =
                options.card.watchdog.run_within(limit, move || method::open::<M>(&own, threads));
            match opened.unwrap_or_else(|hang| monitor.check().and(Err(hang.into()))) {
                Ok(backend) => {
                    info!("back end: {}", backend.describe());
                    all.opened.push(Opened { options, backend: backend.into(), done: 0.0 });
                }
                Err(Error::Stopped) => return Err(Error::Stopped),
                Err(error) if chosen.len() == 1 && !falls_back => return Err(error),
                Err(error) => {
                    let number = options.card.device.unwrap_or_default();
                    warn!("{} device {number} is left out: {error}", options.backend);
                    chosen.remove(all.opened.len());
                    if chosen.is_empty() {
                        falls_back = false;
                        chosen.push(processor());
                    }
                }
            }
        }
        Ok(all)
    }

    fn close(&mut self, index: usize) {
        let Opened { options, backend, .. } = self.opened.remove(index);
        let limit = || TimeLimit::Closing.unless_stopping(self.monitor.is_stopped());
        options.card.watchdog.close(limit, backend);
    }

    /// An equal share of the host threads, for one of so many devices.
    fn share(&self, index: usize, count: usize) -> usize {
        let threads = self.devices.threads.get();
        (threads / count + usize::from(index < threads % count)).max(1)
    }

    /// The back ends, each with its threads. The processor gets all that the cards leave.
    pub(super) fn assigned(&self) -> Vec<(Arc<M::Backend>, usize)> {
        let mut left = self.devices.threads.get();
        let with_threads = |(index, Opened { options, backend, .. }): (usize, &Opened<M>)| {
            let threads = match options.backend {
                BackendKind::Cpu => left.max(1),
                _ => self.share(index, self.opened.len()).min(backend.most_threads()),
            };
            left = left.saturating_sub(threads);
            (backend.clone(), threads)
        };
        self.opened.iter().enumerate().map(with_threads).collect()
    }

    /// Records what each back end did. Drops the cards that failed, and gives the
    /// gravest of their failures. Fails itself if the run cannot go on.
    pub fn drop_failed_cards(&mut self, summaries: Vec<BackendSummary>) -> Result<Option<Error>> {
        let (mut failures, mut fatal) = (Vec::new(), None);
        for (index, BackendSummary { cost, failure }) in summaries.into_iter().enumerate() {
            self.opened[index].done += cost;
            match failure {
                Some(error @ Error::Device(_)) => failures.push((index, error)),
                // The caller sees a stop for itself, once the failed cards are dealt with.
                Some(Error::Stopped) | None => {}
                Some(error) => fatal = Some(error),
            }
        }
        let is_last = failures.len() == self.opened.len();
        for (index, error) in failures.iter().rev() {
            let name = self.opened[*index].backend.describe();
            if !is_last {
                warn!("{name} is dropped, and the others take its work: {error}");
            } else if failures.len() > 1 {
                warn!("{name} has failed: {error}");
            }
            self.close(*index);
        }
        let gravity =
            |it: &Error| (it.device_kind() == Some(DeviceErrorKind::Wrong), it.is_faulty_card());
        let gravest = failures.into_iter().map(|(_, error)| error).max_by_key(gravity);
        match (gravest, fatal) {
            (Some(error), fatal) if is_last || fatal.is_some() => Err(error),
            (_, Some(error)) => Err(error),
            (gravest, None) => Ok(gravest),
        }
    }

    /// Says how the work was divided, if there are several devices.
    pub fn log_shares(&self) {
        let whole: f64 = self.opened.iter().map(|it| it.done).sum();
        for it in self.opened.iter().filter(|_| self.opened.len() > 1 && whole > 0.0) {
            info!("{:.0}% of the work on {}", 100.0 * it.done / whole, it.backend.describe());
        }
    }
}

impl<M: Method> Drop for OpenDevices<'_, M> {
    fn drop(&mut self) {
        (0..self.opened.len()).for_each(|_| self.close(0));
    }
}
