//! Runs the driver on threads that borrow nothing, so that those of a hung card can be left behind.

use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::{iter, panic, thread};

use anyhow::Result;
use martinet::{Control, Stopped};

use crate::backend::Opened;
use crate::driver::{Search, Worked, drive_all};
use crate::gpu::{DeviceErrorKind, LOOK_INTERVAL, Limit, Watch};

/// A back end, as one stretch of a run uses it.
pub struct Assigned {
    pub backend: Arc<Opened>,
    pub threads: usize,
    pub watch: Watch,
}

enum Message {
    WantsSearch,
    Finished(Arc<Search>),
    /// All threads of the back end with this index have ended.
    Ended(usize, Worked),
}

/// Does what [`drive_all`] does, and gives what each back end did. A card that hangs stops the
/// others, and counts as failed. Once `is_stopping`, cards get only a moment to answer.
pub fn drive(
    assigned: Vec<Assigned>,
    batch_cost: Option<f64>,
    control: &Arc<Control>,
    is_stopping: impl Fn() -> bool,
    mut searches: impl Iterator<Item = Arc<Search>>,
    finished: impl Fn(Arc<Search>),
) -> Result<Vec<Worked>> {
    let watches: Vec<Watch> = assigned.iter().map(|it| it.watch.clone()).collect();
    let ((sender, messages), (give, given)) = (mpsc::channel(), mpsc::channel());
    let its_control = Arc::clone(control);
    let driver = thread::spawn(move || {
        // A send fails only when this thread has been left behind.
        let send = |message| drop(sender.send(message));
        let backends: Vec<_> = (assigned.iter().map(|it| (it.backend.get(), it.threads))).collect();
        let jobs = iter::from_fn(move || {
            send(Message::WantsSearch);
            let search: Option<Arc<Search>> = given.recv().ok()?;
            search.map(|search| (search.clone(), search))
        });
        let finished = |search, _: &Search| {
            send(Message::Finished(search));
            Ok(())
        };
        let ended = |index, worked| send(Message::Ended(index, worked));
        drive_all(&backends, batch_cost, &its_control, jobs, finished, ended)
    });

    let mut worked: Vec<Option<Worked>> = watches.iter().map(|_| None).collect();
    let mut has_hung = false;
    while !has_hung || worked.iter().any(Option::is_none) {
        match messages.recv_timeout(LOOK_INTERVAL) {
            // After a hang the units that have not been opened must stay, for the other cards.
            Ok(Message::WantsSearch) => {
                let _ = give.send(if has_hung { None } else { searches.next() });
            }
            Ok(Message::Finished(search)) => finished(search),
            Ok(Message::Ended(index, done)) => _ = worked[index].get_or_insert(done),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => {
                (driver.join()).unwrap_or_else(|it| panic::resume_unwind(it))?;
                break;
            }
        }
        let limit = Limit::Working.unless_stopping(is_stopping());
        for (watch, worked) in watches.iter().zip(&mut worked) {
            if worked.is_none()
                && let Err(error) = watch.look(limit)
            {
                let failure = match error.kind {
                    DeviceErrorKind::Hung if limit == Limit::Stopping => Stopped.into(),
                    _ => error.into(),
                };
                *worked = Some(Worked {
                    cost: 0.0,
                    failure: Some(failure),
                });
                has_hung = true;
                control.stop();
            }
        }
    }
    Ok(worked.into_iter().map(Option::unwrap_or_default).collect())
}
