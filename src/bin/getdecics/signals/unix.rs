//! Linux and macOS. A driver may replace any handler, as PoCL's compiler does. So there are none:
//! every thread blocks the signals, and one thread waits for them.

#![allow(unsafe_code)]

use std::{io, mem, ptr, thread};

use getdecics::os::ENDING_SIGNALS as SIGNALS;
use libc::{SIGHUP, c_int, sigset_t};

fn set_of(signals: &[c_int]) -> sigset_t {
    // SAFETY: a set is plain data, and both calls touch only this one.
    unsafe {
        let mut set = mem::zeroed();
        libc::sigemptyset(&mut set);
        signals.iter().for_each(|&signal| _ = libc::sigaddset(&mut set, signal));
        set
    }
}

fn is_ignored(signal: c_int) -> bool {
    // SAFETY: an action is plain data, and the call only fills it in.
    unsafe {
        let mut action: libc::sigaction = mem::zeroed();
        libc::sigaction(signal, ptr::null(), &mut action) == 0
            && action.sa_sigaction == libc::SIG_IGN
    }
}

/// Calls `put_off` with each signal, and dies of that unless it returns true.
pub fn listen(put_off: fn(c_int) -> bool) -> io::Result<()> {
    let set = set_of(SIGNALS);
    let ignored = Vec::from_iter(SIGNALS.iter().copied().filter(|&it| is_ignored(it)));
    // SAFETY: the set is valid. Every later thread inherits the mask.
    unsafe { libc::pthread_sigmask(libc::SIG_BLOCK, &set, ptr::null_mut()) };
    let wait = move || {
        let mut signal = 0;
        // SAFETY: both pointers are to values of this thread.
        while unsafe { libc::sigwait(&set, &mut signal) } == 0 {
            // Under `nohup` a search goes on. A shell makes its background jobs ignore SIGINT and
            // SIGQUIT too, but whoever sends those to a search means them.
            let is_ignored = ignored.contains(&signal);
            if is_ignored && signal == SIGHUP {
                continue;
            } else if !put_off(signal) && !is_ignored {
                die_of(signal);
            }
        }
    };
    thread::Builder::new().stack_size(256 << 10).spawn(wait).map(drop)
}

/// Ends as if the signal had not been put off.
pub fn die_of(signal: c_int) -> ! {
    // SAFETY: the calls touch no memory but a valid set.
    unsafe {
        libc::signal(signal, libc::SIG_DFL);
        libc::pthread_sigmask(libc::SIG_UNBLOCK, &set_of(&[signal]), ptr::null_mut());
        libc::raise(signal);
    }
    // The first process of a container cannot die of its own signal.
    exit_at_once(128 + signal)
}

/// Ends the process without running exit handlers.
pub fn exit_at_once(status: c_int) -> ! {
    // SAFETY: the call touches no memory.
    unsafe { libc::_exit(status) }
}
