//! What the tests of this crate share.

use std::io::{ErrorKind, Write};
use std::process::{Command, Stdio};

use rug::Integer;

/// The number of cases to try: `base` times `GETDECICS_TEST_EFFORT`.
pub fn cases(base: usize) -> usize {
    let effort = std::env::var("GETDECICS_TEST_EFFORT");
    base * effort.map_or(1, |text| text.parse().expect("the effort is a number"))
}

/// Says that a test did not run, past the capture of output. In CI that is a failure.
pub fn skip(reason: &str) {
    assert!(std::env::var_os("CI").is_none(), "{reason}");
    writeln!(std::io::stderr(), "SKIPPED: {reason}").unwrap();
}

/// What a script prints. `None` if PARI/GP is not installed.
pub fn gp_text(script: String) -> Option<String> {
    let mut command = Command::new("gp");
    command.args(["-q", "-f", "-s", "64M", "-D", "recover=0"]);
    let mut child = match command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn() {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            skip("gp is not installed (Debian: pari-gp)");
            return None;
        }
        child => child.unwrap(),
    };
    let mut stdin = child.stdin.take().unwrap();
    let writer = std::thread::spawn(move || stdin.write_all(script.as_bytes()));
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success(), "gp failed");
    writer.join().unwrap().unwrap();
    Some(String::from_utf8(output.stdout).unwrap())
}

/// The integers on each line of [`gp_text`].
pub fn gp(script: String) -> Option<Vec<Vec<Integer>>> {
    let integers = |line: &str| {
        let words = line.split(['[', ']', ',', ' ']).filter(|w| !w.is_empty());
        words.map(|word| word.parse().unwrap()).collect()
    };
    Some(gp_text(script)?.lines().map(integers).collect())
}
