//! A BOINC client calls outside hosts and Slurm listens for them, so they run only where there are
//! none.

use std::process::Command;
use std::{env, fs, thread};

/// In the second run of a test: the network namespace of the first.
const OUTER_NETWORK: &str = "GETDECICS_TEST_OUTER_NETWORK";

/// `unshare`, in a user namespace unless we are root.
pub fn unshare() -> Command {
    let mut command = Command::new("unshare");
    if !is_root() {
        command.arg("--map-root-user");
    }
    command
}

pub fn is_root() -> bool {
    use std::os::unix::fs::MetadataExt;
    fs::metadata("/proc/self").unwrap().uid() == 0
}

/// Runs `test` with only a loopback interface, by starting the calling test again in new
/// namespaces. One is for process ids, so that nothing it starts outlives it.
pub fn on_loopback_only(test: impl FnOnce()) {
    let network = fs::read_link("/proc/self/ns/net").unwrap();
    if let Some(outer) = env::var_os(OUTER_NETWORK) {
        assert_ne!(network, outer, "still in the outer network namespace");
        let ip = |args: &[&str]| {
            let path = format!("{}:/usr/sbin:/sbin", env::var("PATH").unwrap());
            let output = Command::new("ip").env("PATH", path).args(args).output();
            let output = output.expect("this test needs ip (Debian: iproute2)");
            assert!(output.status.success(), "{output:?}");
            String::from_utf8(output.stdout).unwrap()
        };
        ip(&["link", "set", "lo", "up"]);
        let links = ip(&["-oneline", "link", "show", "up"]);
        assert_eq!(links.lines().count(), 1, "more than loopback: {links}");
        return test();
    }
    let output = unshare()
        .args(["--net", "--pid", "--mount-proc", "--kill-child"])
        .arg(env::current_exe().unwrap())
        .args(["--exact", thread::current().name().unwrap(), "--nocapture"])
        .env(OUTER_NETWORK, network)
        .output()
        .expect("this test needs unshare (Debian: util-linux)");
    let log = [output.stdout, output.stderr].concat();
    let log = String::from_utf8_lossy(&log);
    assert!(output.status.success() && log.contains("1 passed"), "{log}");
    eprintln!("{log}");
}
