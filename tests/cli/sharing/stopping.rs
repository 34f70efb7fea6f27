//! Units in which a single pair (a5, a2) is far more than a batch.

use std::os::unix::process::ExitStatusExt;

use getdecics_cpu::getdecics::{Reference, Sieve};
use martinet::Control;
use martinet::getdecics::{Backend, Position, Region, Unit};
use tempfile::TempDir;

use super::start;
use crate::common::fixture;
use crate::generate::expect;
use crate::native::{assert_says, directory_with, read, write};
use crate::process::{await_checkpoint, saved_count};
use crate::samples::Sample;

#[test]
fn a_pair_of_days_is_saved_and_stops_and_goes_on() {
    let directory = TempDir::new().unwrap();
    let unit = "x^2 + 1\n[2, 5]\n[Mat([[2,0;0,2],1]), 21990960000000000000, \
                [[0,0]~,[0,0]~,[0,0]~,[0,0]~,[1,0]~]]\n1\n0\n0\n0\n0\n0\n0\n0\n0\n";
    write(&directory, "u.dat", unit);
    let (checkpoint, mut saved) = (directory.path().join("r/u.checkpoint"), 0);
    for _ in 0..2 {
        let line = "run --backend cpu --threads 1 --checkpoint-interval 0.01 --out-dir r u.dat";
        let mut process = start(&directory, line, "log");
        await_checkpoint(&checkpoint, saved);
        process.signal(libc::SIGTERM);
        assert_eq!(process.wait().signal(), Some(libc::SIGTERM));
        assert_eq!(
            read(&directory, "log").contains(&format!("resuming after {saved} ")),
            saved > 0
        );
        saved = saved_count(&checkpoint);
    }
}

/// The first release that cut pairs wrote the fixture, which must never be regenerated.
#[test]
fn a_version_3_checkpoint_resumes_on_the_processor_and_on_a_card() {
    let (unit, checkpoint) = (fixture("version-3.dat"), fixture("version-3.checkpoint"));
    // The usual batches are too large for this pair to be cut.
    let uncut = Sample::of(unit.clone());
    let backends = ["cpu", "cuda"];
    for backend in &backends[..1 + usize::from(cfg!(feature = "cuda"))] {
        let directory = directory_with(&[("a.dat", &unit), ("r/a.checkpoint", &checkpoint)]);
        let line = format!("run --backend {backend} --batch-cost 3e4 --out-dir r a.dat");
        let resumed = format!("resuming after {} ", saved_count(&checkpoint));
        assert_says(&expect(0, &directory, &line).1, &[&resumed]);
        uncut.check(&read(&directory, "r/a.out"));
    }
}

#[test]
fn the_reference_and_the_sieve_agree_on_the_parts_of_a_pair() {
    let text = std::fs::read_to_string(fixture("version-3.dat")).unwrap();
    let region = Region::new(Unit::parse(&text).unwrap().0).unwrap();
    let mut batches = region.finer_batches(Position::START, None);
    let all: Vec<_> = std::iter::from_fn(|| batches.next(5e3)).collect();
    // Those at the ends of pairs, and some between.
    let chosen = (all.iter().enumerate()).filter(|(i, batch)| {
        i % (all.len() / 4) == 0 || batch.start_a3().is_none() || batch.end_a3().is_none()
    });
    let (control, mut inspected) = (Control::default(), 0);
    for (_, batch) in chosen {
        let harvest = |backend: &dyn Backend| backend.start(batch, &control).unwrap()().unwrap();
        let found = harvest(&Sieve::default());
        assert_eq!(found, harvest(&Reference));
        inspected += found.inspected;
    }
    assert!(inspected > 5000, "{inspected}");
}
