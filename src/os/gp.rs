//! One run of `gp`. Nothing but integers that we parsed is ever written to it.

use std::io::{self, ErrorKind, Seek, Write};
use std::path::PathBuf;
use std::process::Stdio;
use std::sync::OnceLock;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use martinet::Control;

use crate::error::{Context, Error, Result};
use crate::os;

const INSTALL: &str = if cfg!(windows) {
    "install it with galdata from https://pari.math.u-bordeaux.fr/download.html, and add the \
     folder of gp.exe to the PATH"
} else if cfg!(target_os = "macos") {
    "run `brew install pari pari-galdata`"
} else {
    "on Debian or Ubuntu, run `apt install pari-gp pari-galdata`; on Fedora, `dnf install pari-gp \
     pari-galdata`; on Arch, `pacman -S pari pari-galdata`; without root, `conda install -c \
     conda-forge pari pari-galdata`"
};

/// Comes before every script, as an older one would fail on their syntax.
const VERSION_CHECK: &str = "if (lex(version()[1..2], [2, 13]) < 0, error(\"too old\"));\n";

const PAUSE: Duration = Duration::from_millis(50);

static PROGRAM: OnceLock<PathBuf> = OnceLock::new();

/// Has this process run that program from now on, and not the `gp` on the PATH. The first call counts.
pub fn use_program(path: PathBuf) {
    PROGRAM.get_or_init(|| path);
}

/// The line that each call of one of these functions prints.
pub fn evaluate(functions: &str, calls: &[String], control: &Control) -> Result<Vec<String>> {
    control.check()?;
    let files = || {
        let (mut script, complaints) = (tempfile::tempfile()?, tempfile::tempfile()?);
        script.write_all((VERSION_CHECK.to_owned() + functions).as_bytes())?;
        script.write_all((calls.join(";\n") + ";\n").as_bytes())?;
        script.rewind()?;
        io::Result::Ok((script, complaints.try_clone()?, complaints))
    };
    let (script, stderr, mut complaints) = files().map_err(os::temporary)?;

    // `--fast` skips the user's gprc, which could change what is printed.
    let settings = "parisizemax=1G debugmem=0 nbthreads=1 recover=0 factor_proven=1";
    let started = os::command(PROGRAM.get().map_or("gp".as_ref(), PathBuf::as_path))
        .args(["--quiet", "--fast"])
        .args(settings.split(' ').flat_map(|setting| ["-D", setting]))
        .stdin(script)
        .stdout(Stdio::piped())
        .stderr(stderr)
        .spawn();
    let mut gp = match started {
        Err(error) if error.kind() == ErrorKind::NotFound && PROGRAM.get().is_none() => {
            let cause = "this needs PARI/GP, but `gp` is not on the PATH";
            return Err(Error::Failed(format!("{cause}: {INSTALL}")));
        }
        other => other.context(|| "cannot start PARI/GP (`gp`)")?,
    };
    let (stdout, (sender, receiver)) = (gp.stdout.take().expect("it is piped"), mpsc::channel());
    thread::spawn(move || sender.send(io::read_to_string(stdout)));
    let printed = loop {
        match receiver.recv_timeout(PAUSE) {
            Err(RecvTimeoutError::Timeout) if control.check().is_ok() => {}
            Ok(Ok(printed)) => break printed,
            _ => break gp.kill().map(|()| String::new())?,
        }
    };
    // A caller that ignores SIGCHLD gets no status.
    let status = gp.wait().ok();
    control.check()?;

    complaints.rewind()?;
    let complaint = io::read_to_string(os::text::decoded(complaints))?;
    let lines: Vec<_> = printed.lines().map(String::from).collect();
    let failure = if complaint.contains("galois file") {
        format!(
            "PARI/GP lacks its package galdata, which names the Galois groups: {INSTALL}. If it is \
             in a folder of your own, name that in GP_DATA_DIR, as no gprc is read"
        )
    } else if complaint.contains("user error: too old") {
        format!("this needs PARI/GP 2.13 or later, and `gp` is older: {INSTALL}")
    } else if let Some(call) = calls.get(lines.len()) {
        // A terminal or a job scheduler signals `gp` too, which can die before the stop is known here.
        if complaint.contains("user interrupt") || status.is_none_or(|it| it.code().is_none()) {
            (0..40).try_for_each(|_| control.check().map(|()| thread::sleep(PAUSE)))?;
        }
        let status = status.map_or("no exit status".into(), |status| status.to_string());
        format!("PARI/GP failed on {call:.300} ({status}):\n{complaint}")
    } else {
        return Ok(lines);
    };
    Err(Error::Failed(failure))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stop_ends_a_call_that_never_returns_also_if_its_signal_reaches_gp_first() {
        for signal in ["0", "INT", "TERM"] {
            let control = std::sync::Arc::<Control>::default();
            let stopper = control.clone();
            thread::spawn(move || (thread::sleep(Duration::from_millis(300)), stopper.stop()));
            let call = format!("system(\"(sleep 0.05; kill -{signal} $PPID) &\"); while(1, )");
            assert!(matches!(evaluate("", &[call], &control), Err(Error::Stopped)), "{signal}");
        }
    }
}
