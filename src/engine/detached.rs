//! Searches on threads that borrow nothing, so that those of a hung card can be left behind.
//!
//! A thread that waits inside a driver cannot be ended, and so must never be joined. The searching
//! threads therefore get their units, and hand them back, by messages.

use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::{iter, panic, thread};

use martinet::Control;

use super::job::Job;
use super::opened::OpenDevices;
use super::pool::{BackendSummary, run_jobs_on_several};
use crate::error::{DeviceErrorKind, Error, Result};
use crate::gpu::{CHECK_INTERVAL, TimeLimit};
use crate::method::Method;

enum Message<M: Method> {
    WantsJob,
    Finished(Arc<Job<M>>),
    /// All threads of the back end with this index have ended.
    Ended(usize, BackendSummary),
}

/// Does what [`run_jobs_on_several`] does, and gives what each back end did. A card that hangs
/// stops the others, and counts as failed. Once `is_stopping`, cards get only a moment to answer.
pub fn run_detached<M: Method>(
    open: &OpenDevices<M>,
    control: &Arc<Control>,
    is_stopping: impl Fn() -> bool,
    mut jobs: impl Iterator<Item = Arc<Job<M>>>,
    finished: impl Fn(Arc<Job<M>>),
) -> Result<Vec<BackendSummary>> {
    let (assigned, batch_cost) = (open.assigned(), open.devices.batch_cost);
    let ((sender, messages), (give, given)) = (mpsc::channel(), mpsc::channel());
    let its_control = Arc::clone(control);
    let pool = thread::spawn(move || {
        // A send fails only when this thread has been left behind.
        let send = |message| drop(sender.send(message));
        let backends: Vec<_> = (assigned.iter().map(|(it, threads)| (&**it, *threads))).collect();
        let requested = iter::from_fn(move || {
            send(Message::WantsJob);
            given.recv().ok()?
        });
        let finished = |job| {
            send(Message::Finished(job));
            Ok(())
        };
        let ended = |index, summaries| send(Message::Ended(index, summaries));
        run_jobs_on_several(&backends, batch_cost, &its_control, requested, finished, ended)
    });

    let mut summaries: Vec<Option<BackendSummary>> = open.opened.iter().map(|_| None).collect();
    let mut has_hung = false;
    while !has_hung || summaries.iter().any(Option::is_none) {
        match messages.recv_timeout(CHECK_INTERVAL) {
            // After a hang the units that have not been opened must stay, for the other cards.
            Ok(Message::WantsJob) => {
                let _ = give.send(if has_hung { None } else { jobs.next() });
            }
            Ok(Message::Finished(job)) => finished(job),
            Ok(Message::Ended(index, done)) => _ = summaries[index].get_or_insert(done),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => {
                (pool.join()).unwrap_or_else(|it| panic::resume_unwind(it))?;
                break;
            }
        }
        let limit = TimeLimit::Working.unless_stopping(is_stopping());
        for (opened, summary) in open.opened.iter().zip(&mut summaries) {
            if summary.is_none()
                && let Err(error) = opened.options.card.watchdog.check(limit)
            {
                let failure = match error.kind {
                    DeviceErrorKind::Hung if limit == TimeLimit::Stopping => Error::Stopped,
                    _ => error.into(),
                };
                *summary = Some(BackendSummary { cost: 0.0, failure: Some(failure) });
                has_hung = true;
                control.stop();
            }
        }
    }
    Ok(summaries.into_iter().map(Option::unwrap_or_default).collect())
}
