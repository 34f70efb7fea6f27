//! A time limit on every call of a card's driver.
//!
//! A call that blocks cannot be cancelled. So the calling thread only notes that it is in the
//! driver, another thread checks those notes, and a thread that is overdue is left where it is.

use std::ops::Deref;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};
use std::{env, panic, thread};

use super::error::{DeviceError, DeviceErrorKind, Result, report_release};

/// The time between checks of the calls under way.
pub const CHECK_INTERVAL: Duration = Duration::from_millis(50);

/// A longer gap between two checks counts only as this much: the process or the machine was asleep.
const LONGEST_GAP: Duration = Duration::from_millis(200);

/// A launch takes about 10 ms, but any call may be the one in which a driver compiles the kernels.
const USUAL_LIMIT: Duration = Duration::from_secs(300);
const LIMIT_VARIABLE: &str = "GETDECICS_CARD_TIMEOUT";

/// The limit that the environment sets, or the usual one.
fn working_limit() -> Duration {
    let Ok(text) = env::var(LIMIT_VARIABLE) else {
        return USUAL_LIMIT;
    };
    if let Ok(Ok(limit)) = text.parse().map(Duration::try_from_secs_f64)
        && !limit.is_zero()
    {
        return limit;
    }
    log::warn!("{LIMIT_VARIABLE} is ignored: {text:?} is not a positive number of seconds");
    USUAL_LIMIT
}

/// How long one call of the driver may take.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TimeLimit {
    /// While its result is needed.
    Working,
    /// While the card is being closed, on which no result depends.
    Closing,
    /// Once the search has been told to stop.
    Stopping,
}

impl TimeLimit {
    /// This limit, or [`TimeLimit::Stopping`] if that applies.
    pub fn unless_stopping(self, is_stopping: bool) -> TimeLimit {
        if is_stopping { TimeLimit::Stopping } else { self }
    }
}

/// Times the calls of one card's driver that are under way. Clones share them.
#[derive(Clone, Debug, Default)]
pub struct Watchdog(Arc<Mutex<State>>);

#[derive(Debug, Default)]
struct State {
    calls: Vec<Call>,
    begun: u64,
    working_limit: Option<Duration>,
    /// The first sign that the card is faulty. The thread that saw it may hang before it can tell.
    fault: Option<DeviceError>,
}

#[derive(Debug)]
struct Call {
    number: u64,
    /// What the card is doing, in words that follow "while it was" in the error.
    activity: &'static str,
    last_seen: Option<Instant>,
    waited: Duration,
}

/// A call that is under way. Dropping it takes the call off the list.
struct CallGuard<'a>(&'a Watchdog, u64);

impl Drop for CallGuard<'_> {
    fn drop(&mut self) {
        self.0.state().calls.retain(|call| call.number != self.1);
    }
}

impl Watchdog {
    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap()
    }

    fn enter(&self, activity: &'static str) -> CallGuard<'_> {
        let mut state = self.state();
        state.begun += 1;
        let number = state.begun;
        state.calls.push(Call { number, activity, last_seen: None, waited: Duration::ZERO });
        CallGuard(self, number)
    }

    /// Calls the driver on this thread.
    pub(super) fn call<T>(
        &self,
        activity: &'static str,
        call: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        let _guard = self.enter(activity);
        call().inspect_err(|error| self.note(error))
    }

    /// Wraps an object of the driver's, so that its calls and its release are timed.
    pub(super) fn own<T: ?Sized>(&self, object: Box<T>) -> Watched<T> {
        Watched { object: Some(object), watchdog: self.clone() }
    }

    fn note(&self, error: &DeviceError) {
        if error.kind.is_fault() {
            self.state().fault.get_or_insert_with(|| error.clone());
        }
    }

    /// Remembers an error that shows the card to be faulty, so that no later hang can hide it.
    pub fn note_fault(&self, error: &anyhow::Error) {
        if let Some(error) = error.downcast_ref() {
            self.note(error);
        }
    }

    /// The first sign that the card is faulty, if there has been one.
    pub fn fault(&self) -> Option<DeviceError> {
        self.state().fault.clone()
    }

    /// Forgets that sign, when another device takes the place of a card that could not be used.
    pub fn forget_fault(&self) {
        self.state().fault = None;
    }

    /// Fails if a call is overdue. Time counts only while this is called every [`CHECK_INTERVAL`].
    pub fn check(&self, limit: TimeLimit) -> Result<()> {
        let working = *self.state().working_limit.get_or_insert_with(working_limit);
        let limit = match limit {
            TimeLimit::Working => working,
            // These end sooner, since a second thread may be checking with that limit.
            TimeLimit::Closing => Duration::from_secs(10).min(working / 2),
            TimeLimit::Stopping => Duration::from_secs(1).min(working / 2),
        };
        self.check_at(Instant::now(), limit)
    }

    fn check_at(&self, now: Instant, limit: Duration) -> Result<()> {
        let mut state = self.state();
        for call in &mut state.calls {
            let last_seen = call.last_seen.replace(now).unwrap_or(now);
            call.waited += now.duration_since(last_seen).min(LONGEST_GAP);
        }
        let Some(call) = state.calls.iter().find(|call| call.waited >= limit) else {
            return Ok(());
        };
        let (seconds, activity) = (limit.as_secs_f64(), call.activity);
        let hang = format!("the card did not respond for {seconds} s while it was {activity}");
        Err(match &state.fault {
            Some(fault) => DeviceError::new(fault.kind, format!("{fault}. After that, {hang}")),
            None => DeviceError::new(DeviceErrorKind::Hung, hang).with_causes(&format!(
                "the driver has crashed (restart the computer), the card is too hot or \
                 overclocked, or it is very slow (raise {LIMIT_VARIABLE})"
            )),
        })
    }

    /// Does work with the card on another thread, and fails if a call is overdue meanwhile.
    pub fn run<T: Send + 'static>(&self, work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
        self.run_within(|| TimeLimit::Working, work)
    }

    /// The same, with a limit that is asked for anew at each check.
    pub fn run_within<T: Send + 'static>(
        &self,
        limit: impl Fn() -> TimeLimit,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T> {
        let (running, ended) = mpsc::channel::<()>();
        let thread = spawn_for_driver(move || {
            let _running = running;
            work()
        })?;
        while ended.recv_timeout(CHECK_INTERVAL) == Err(RecvTimeoutError::Timeout) {
            self.check(limit())?;
        }
        Ok(thread.join().unwrap_or_else(|it| panic::resume_unwind(it)))
    }

    /// Drops what holds the card, and only warns if the driver does not let go of it.
    pub fn close(&self, limit: impl Fn() -> TimeLimit, holder: impl Send + 'static) {
        report_release(self.run_within(limit, move || drop(holder)));
    }
}

/// Starts a thread that may open a card. It has as much stack as a main thread on Linux, since
/// drivers run their compilers on it.
pub fn spawn_for_driver<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<thread::JoinHandle<T>> {
    thread::Builder::new().stack_size(8 << 20).spawn(work).map_err(|error| {
        DeviceError::new(DeviceErrorKind::Denied, format!("cannot start a thread: {error}"))
    })
}

/// An object of the driver's, whose release is watched like any other call.
pub(super) struct Watched<T: ?Sized> {
    object: Option<Box<T>>,
    pub watchdog: Watchdog,
}

impl<T: ?Sized> Watched<T> {
    /// Calls the driver through the object.
    pub fn call<R>(&self, activity: &'static str, call: impl FnOnce(&T) -> Result<R>) -> Result<R> {
        self.watchdog.call(activity, || call(self))
    }
}

impl<T: ?Sized> Deref for Watched<T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.object.as_ref().expect("an object until the drop")
    }
}

impl<T: ?Sized> Drop for Watched<T> {
    fn drop(&mut self) {
        let _guard = self.watchdog.enter("releasing its resources");
        self.object = None;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEST_LIMIT: Duration = Duration::from_secs(1);

    /// Checks so many times at this interval, and gives the first failure.
    fn checks(
        watchdog: &Watchdog,
        now: &mut Instant,
        count: u32,
        interval: Duration,
    ) -> Result<()> {
        (0..count).try_for_each(|_| {
            *now += interval;
            watchdog.check_at(*now, TEST_LIMIT)
        })
    }

    #[test]
    fn each_call_has_its_own_time_and_sleep_does_not_count() {
        let (watchdog, now) = (Watchdog::default(), &mut Instant::now());
        for _ in 0..10 {
            let _guard = watchdog.enter("adding");
            checks(&watchdog, now, 20, CHECK_INTERVAL).unwrap();
        }
        let _guard = watchdog.enter("counting");
        checks(&watchdog, now, 3, Duration::from_secs(86_400)).unwrap();
        let error = checks(&watchdog, now, 20, CHECK_INTERVAL).unwrap_err();
        assert_eq!(error.kind, DeviceErrorKind::Hung);
        assert!(error.message.contains("1 s while it was counting"));
    }

    #[test]
    fn a_hang_does_not_hide_a_wrong_answer() {
        let watchdog = Watchdog::default();
        watchdog.note_fault(&DeviceError::wrong_answer("five").into());
        let _guard = watchdog.enter("adding");
        let error = checks(&watchdog, &mut Instant::now(), 30, CHECK_INTERVAL).unwrap_err();
        assert_eq!(error.kind, DeviceErrorKind::Wrong);
        for words in ["wrong answer: five", "After that, the card did not respond"] {
            assert!(error.message.contains(words), "{error}");
        }
    }
}
