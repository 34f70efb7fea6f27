//! Suspend, resume, quit, abort, a lost client, and the progress that the client is shown.

use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread::{self, sleep};
use std::time::Duration;

use super::client::{Slot, Task};
use crate::common::{assert_expected, effort, shared, units_in};
use crate::process::{await_checkpoint, saved_count, wait_for};
use crate::samples;

/// The promise is a second. CPU time is what a loaded machine cannot stretch.
const PROMPT: Duration = Duration::from_secs(1);

/// Starts a worker, and waits until it has done some work that no checkpoint holds.
fn start_working(slot: &Slot, arguments: &str) -> Task {
    let starts = slot.log().matches("back end:").count();
    let mut task = slot.start(arguments);
    slot.await_search(starts + 1);
    task.worker.await_cpu_time(Duration::from_millis(100));
    task
}

#[test]
fn suspended_task_uses_no_core() {
    for backend in ["cpu", "reference"] {
        let slot = Slot::new(&samples::endless()).with("ncpus", 3);
        let mut task = start_working(&slot, &format!("--backend {backend}"));
        let before = task.worker.cpu_time();
        task.send("suspend");
        task.await_idle();
        assert!(task.worker.cpu_time() - before < 3 * PROMPT, "{backend}");
        task.send("resume");
        task.worker.await_cpu_time(Duration::from_millis(100));
    }
}

/// Opening a pipe that nobody reads blocks, as a stalled disk does.
#[test]
fn suspension_is_obeyed_while_a_checkpoint_waits_for_the_disk() {
    let slot = Slot::new(&samples::endless());
    let mut mkfifo = std::process::Command::new("mkfifo");
    assert!(mkfifo.arg(slot.path("checkpoint.tmp")).status().unwrap().success());
    let mut task = start_working(&slot, "--checkpoint-interval 0.001 --batch-cost 1000");
    task.worker.await_cpu_time(Duration::from_millis(200));
    let before = task.worker.cpu_time();
    task.send("suspend");
    task.await_idle();
    assert!(task.worker.cpu_time() - before < PROMPT);
    assert!(task.worker.ended().is_none() && !slot.path("checkpoint").exists());
}

/// The library reads ten requests a second, so many tasks run side by side.
#[test]
fn throttling_by_hundreds_of_suspensions_leaves_the_result_identical() {
    let cycles = AtomicUsize::new(0);
    let throttle = |seed: u64| {
        let sample = [&samples::MEDIUM, &samples::NATIVE][seed as usize % 2];
        let mut rng = fastrand::Rng::with_seed(seed);
        while cycles.load(Ordering::Relaxed) < 200 * effort() {
            let slot = Slot::new(&sample.unit).with("ncpus", rng.u8(1..=3));
            let mut task = slot.start("--checkpoint-interval 0.25");
            loop {
                sleep(Duration::from_millis(rng.u64(..120)));
                task.send("suspend");
                sleep(Duration::from_millis(rng.u64(..120)));
                if slot.result().is_some() || task.worker.ended().is_some() {
                    break;
                }
                task.send("resume");
                cycles.fetch_add(1, Ordering::Relaxed);
            }
            sample.check(&slot.await_result(task));
        }
    };
    thread::scope(|scope| {
        for seed in 0..10 {
            scope.spawn(move || throttle(seed));
        }
    });
}

#[test]
fn task_does_not_outlive_its_client() {
    let slot = Slot::new(&samples::endless());
    let mut saved = 0;
    for suspended in [false, true, false] {
        let mut task = start_working(&slot, "--batch-cost 1e5");
        if suspended {
            task.send("suspend");
        }
        let at_death = task.worker.cpu_time();
        task.client.kill();
        let (status, cpu_time) = task.await_end();
        assert_eq!(status.code(), Some(0));
        assert!(cpu_time - at_death < PROMPT);
        assert!(saved == 0 || slot.log().contains(&format!("resuming after {saved} ")));
        saved = await_checkpoint(&slot.path("checkpoint"), saved);
    }
    assert!(!slot.log().contains("lockfile"), "{}", slot.log());
    assert!(!slot.path("boinc_finish_called").exists() && slot.result().is_none());
}

/// No periodic checkpoint is due here, so only the one made on quitting keeps the work.
#[test]
fn short_run_slices_each_advance_the_work() {
    let slot = Slot::new(&samples::endless());
    let mut saved = 0;
    for slice in 0..4 {
        let mut task = slot.start("");
        task.worker.await_cpu_time(PROMPT / 2);
        if slice % 2 == 1 {
            task.send("suspend");
        }
        task.send("quit");
        let at_request = task.worker.cpu_time();
        let (status, cpu_time) = task.await_end();
        assert_eq!(status.code(), Some(0));
        assert!(cpu_time.saturating_sub(at_request) < PROMPT);
        let now = saved_count(&slot.path("checkpoint"));
        assert!(now > saved, "{}", slot.log());
        saved = now;
    }
    assert!(!slot.path("boinc_finish_called").exists() && slot.result().is_none());
}

#[test]
fn abort_exits_with_its_status_and_no_result() {
    for requests in [&["abort"][..], &["suspend", "abort"]] {
        let slot = Slot::new(&samples::endless());
        let mut task = start_working(&slot, "");
        requests.iter().for_each(|request| task.send(request));
        assert_eq!(task.worker.wait().code(), Some(194));
        assert_eq!(slot.result(), None);
    }
}

#[test]
fn sigterm_saves_the_work_and_asks_for_a_restart() {
    let slot = Slot::new(&samples::endless());
    let mut task = start_working(&slot, "--batch-cost 1e5");
    task.worker.signal(libc::SIGTERM);
    assert_eq!(task.worker.wait().signal(), Some(libc::SIGTERM));
    assert!(saved_count(&slot.path("checkpoint")) > 0);
}

#[test]
fn first_status_shows_progress_cold_and_resumed_and_checkpoints_follow_the_client() {
    let slot = Slot::new(&samples::endless()).with("checkpoint_period", 1);
    let mut shown = 0.0;
    for _ in 0..2 {
        let mut task = slot.start("");
        let first = wait_for("progress", || task.status().filter(|s| s.fraction_done > 0.0));
        assert!(first.fraction_done >= shown && first.cpu_time < 2.5, "{first:?}");
        let saved = wait_for("news of a checkpoint", || {
            task.status().filter(|status| status.checkpoint_cpu_time > 0.0)
        });
        assert!(slot.path("checkpoint").exists());
        assert!((first.fraction_done..1.0).contains(&saved.fraction_done));
        shown = saved.fraction_done;
        task.send("quit");
        task.worker.wait();
    }
}

/// Runs a unit, sets its progress against its CPU time, and gives its result.
fn run_with_steady_progress(unit: &Path) -> String {
    let slot = Slot::new(unit);
    let mut task = slot.start("");
    let mut statuses = Vec::new();
    let status = wait_for("the end", || {
        let ended = task.worker.ended();
        statuses.extend(task.status());
        ended
    });
    assert_eq!(status.code(), Some(0));
    let last = statuses.last().unwrap();
    assert_eq!(last.fraction_done, 1.0);
    let rises = statuses.is_sorted_by_key(|status| status.fraction_done);
    let gaps = statuses.iter().map(|s| (s.fraction_done - s.cpu_time / last.cpu_time).abs());
    let widest_gap = gaps.fold(0.0, f64::max);
    println!("{}: progress is within {widest_gap:.2} of time", unit.display());
    assert!(rises && widest_gap < 0.3, "{statuses:?}");
    slot.result().unwrap()
}

#[test]
fn progress_is_monotonic_and_near_linear_for_time_estimates() {
    samples::LONG.check(&run_with_steady_progress(&samples::LONG.unit));
}

/// More effort takes more of the production units. With `GETDECICS_TEST_EFFORT=12`, the progress on
/// all 25 was within 0.26 of the share of the time, and on 19 within 0.1.
#[test]
fn progress_is_monotonic_and_near_linear_on_real_units() {
    let Some(shared) = shared() else { return };
    let mut units = units_in(&shared.join("workunits/production"));
    fastrand::Rng::with_seed(4).shuffle(&mut units);
    units.truncate(effort());
    units.extend(units_in(&shared.join("workunits/sparse")));
    for unit in units {
        assert_expected(&unit, &run_with_steady_progress(&unit));
    }
}
