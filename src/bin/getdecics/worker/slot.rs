//! The files that BOINC's library keeps in a slot.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Seek, SeekFrom};

use boinc_rs::STDERR_FILE;
use getdecics::os::durable::{Destination, cannot_write};
use getdecics::{Error, Result};

/// The log is shortened at a start that finds it longer than this. BOINC reports 63 KiB.
const LONGEST_LOG: u64 = 16 << 10;
/// How much of each end of it is then kept.
const KEPT_LOG: usize = 4 << 10;
/// The file by which BOINC's library keeps a second process out of the slot.
const LOCK_FILE: &str = "boinc_lockfile";

/// Fails unless BOINC's library can write its files. It would say so only in the log that it
/// cannot write.
pub fn check_writable() -> Result<()> {
    let slot = std::env::current_dir().unwrap_or_default();
    for name in [STDERR_FILE, LOCK_FILE] {
        let path = slot.join(name);
        match File::options().append(true).open(name) {
            Err(error) if error.kind() == ErrorKind::NotFound => Destination::new(&path).check()?,
            Err(error) => return Err(Error::from(error).context(cannot_write(&path))),
            Ok(_) => {}
        }
    }
    Ok(())
}

/// Drops the middle of a log that many restarts have made long. The file is rewritten in place,
/// since stderr appends to it.
pub fn shorten_log() {
    let shorten = || -> io::Result<()> {
        let length = fs::metadata(STDERR_FILE)?.len();
        if length <= LONGEST_LOG {
            return Ok(());
        }
        let (mut log, [mut head, mut tail]) = (File::open(STDERR_FILE)?, [[0; KEPT_LOG]; 2]);
        log.read_exact(&mut head)?;
        log.seek(SeekFrom::Start(length - KEPT_LOG as u64))?;
        log.read_exact(&mut tail)?;
        fs::write(STDERR_FILE, [&head[..], b"\n[earlier restarts left out]\n", &tail].concat())
    };
    // A log that cannot be shortened is no reason to fail the task.
    let _ = shorten();
}
