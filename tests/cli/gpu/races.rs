//! Races between the threads of a group, as ThreadSanitizer sees them on the stand-in driver.

use std::path::PathBuf;

use super::*;
use crate::native::assert_says;
use crate::stand_in;

/// The program, on a stand-in whose groups have four threads. It ends at the first race.
fn sanitized(arguments: &str) -> Command {
    static DIRECTORY: LazyLock<PathBuf> = LazyLock::new(|| {
        let flags = ["-DGROUP_THREADS=4", "-fsanitize=thread", "-g1"];
        stand_in::build("stand-in-races", &flags)
    });
    let mut compiler = Command::new("g++");
    let sanitizer = stdout(&compiler.arg("-print-file-name=libtsan.so").output().unwrap());
    let mut command = getdecics(arguments);
    command.args(["--backend", "cuda"]);
    command.env("LD_LIBRARY_PATH", &*DIRECTORY);
    command.env("LD_PRELOAD", sanitizer.trim());
    // The sanitizer does not know Rust's locks, so it must not watch the program itself.
    let options = "halt_on_error=1 ignore_noninstrumented_modules=1";
    command.env("TSAN_OPTIONS", options);
    command
}

/// Each search begins with its self-test, which is most of the work here.
#[test]
#[ignore = "slow"]
fn the_kernels_of_both_searches_have_no_race() {
    for name in ["version-1.dat", "native-1.dat"] {
        let unit = common::fixture(name);
        let output = sanitized("run --threads 1").arg(&unit).output().unwrap();
        common::assert_expected(&unit, &stdout(&output));
    }
}

#[test]
#[ignore = "slow"]
fn a_missing_barrier_shows_as_a_race() {
    let mut command = sanitized("run --threads 1");
    command.env("STAND_IN_SKIP_BARRIER", "sieve_runs");
    let output = command.arg(common::test_wu("native/real.dat")).output();
    let words = ["ThreadSanitizer: data race", "cuda/native/"];
    assert_says(&stderr(&output.unwrap()), &words);
}
