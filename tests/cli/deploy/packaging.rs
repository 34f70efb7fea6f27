//! What `scripts/package` makes, and what it refuses.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::process::Command;

use martinet::getdecics::Report;
use tempfile::TempDir;

use super::namespace::unshare;
use super::packages::{PROGRAM, Packages, entries, package};
use super::{element, elements, repository, small_unit};
use crate::common::{assert_expected, shared};

fn read(path: impl AsRef<Path>) -> String {
    fs::read_to_string(path).unwrap()
}

fn name(path: &Path) -> &str {
    path.file_name().unwrap().to_str().unwrap()
}

/// One test, because packaging takes seconds.
#[test]
#[ignore = "slow"]
fn the_archives_are_complete() {
    let packages = Packages::all();
    declarations_match_the_files(&packages);
    licences_and_manual_are_there(&packages);
    programs_run_on_a_bare_system(&packages);
}

fn declarations_match_the_files(packages: &Packages) {
    let specification = read(packages.project.join("plan_class_spec.xml"));
    let floor: u32 = element(&specification, "min_libc_version").parse().unwrap();
    let page = read(repository().join("docs/installing.md"));
    assert!(page.contains(&format!("glibc 2.{}", floor - 200)));
    let mut classes = Vec::new();
    for folder in packages.app_versions() {
        let (platform, class) = name(&folder).split_once("__").unwrap();
        assert!(specification.contains(&format!("<name>{class}</name>")));
        classes.push(class.replace("getdecics_", ""));
        let xml = read(folder.join("version.xml"));
        assert_eq!(xml.matches("<main_program/>").count(), 1);
        assert!(element(&xml, "api_version").as_bytes()[0] >= b'7');
        let declared: BTreeSet<_> =
            elements(&xml, "physical_name").chain(["version.xml"]).collect();
        assert_eq!(declared, entries(&folder).iter().map(|path| name(path)).collect());
        for file in
            declared.iter().filter(|file| !file.ends_with(".xml") && !file.ends_with(".txt"))
        {
            assert_runs_on(&folder.join(file), platform, floor);
        }
    }
    assert_eq!(classes.contains(&"cuda".into()), cfg!(feature = "cuda"));
    classes.retain(|class| class != "cuda");
    assert_eq!(classes, ["cpu", "opencl_amd", "opencl_intel_gpu", "opencl_nvidia"]);

    let app_info = read(packages.anonymous.join("app_info.xml"));
    assert_eq!(elements(&app_info, "app_version").count(), 4);
    for version in elements(&app_info, "app_version") {
        for file in elements(version, "file_name") {
            assert!(app_info.contains(&format!("<name>{file}</name>")));
            assert_runs_on(&packages.anonymous.join(file), element(version, "platform"), floor);
        }
    }
}

/// Reads the file's own bytes, where the script asks `readelf`.
fn assert_runs_on(file: &Path, platform: &str, libc: u32) {
    let bytes = fs::read(file).unwrap();
    let machine = match platform {
        "x86_64-pc-linux-gnu" => [62, 0],
        "aarch64-unknown-linux-gnu" => [183, 0],
        _ => panic!("unknown platform {platform}"),
    };
    assert_eq!((&bytes[..5], &bytes[18..20]), (&b"\x7fELF\x02"[..], &machine[..]), "{file:?}");
    let minors = bytes.split(|&byte| byte == 0).filter_map(|text| {
        let version = str::from_utf8(text.strip_prefix(b"GLIBC_2.")?).ok()?;
        version.split('.').next()?.parse::<u32>().ok()
    });
    assert!(200 + minors.max().unwrap() <= libc, "{file:?}");
}

fn licences_and_manual_are_there(packages: &Packages) {
    for share in [&packages.project, &packages.anonymous].map(|tree| tree.join("share")) {
        let licences = read(share.join("doc/getdecics/LICENSES.txt"));
        for words in [
            "The getdecics authors",
            "GNU LESSER GENERAL PUBLIC LICENSE",
            "GNU GENERAL PUBLIC LICENSE",
            "Apache License",
            "======== BOINC",
            "======== rug",
            "======== rayon",
        ] {
            assert!(licences.contains(words), "{words}");
        }
        assert!(read(share.join("man/man1/getdecics.1")).contains(".TH"));
        assert!(read(share.join("bash-completion/completions/getdecics")).contains("fields"));
        assert!(share.join("doc/getdecics/docs/installing.md").is_file());
        assert!(share.join("doc/getdecics/tables/README.md").is_file());
    }
}

/// In a root that holds the C and C++ runtimes and nothing else.
fn programs_run_on_a_bare_system(packages: &Packages) {
    let root = packages.folder.path();
    let libraries = Command::new("ldd").arg(PROGRAM).output().unwrap().stdout;
    for path in str::from_utf8(&libraries).unwrap().split_whitespace() {
        let runtime = ["/ld-linux", "/libc.so", "/libm.so", "/libgcc_s.so", "/libstdc++.so"];
        if runtime.iter().any(|library| path.contains(library)) {
            let copy = root.join(&path[1..]);
            fs::create_dir_all(copy.parent().unwrap()).unwrap();
            fs::copy(path, copy).unwrap();
        }
    }
    fs::create_dir(root.join("proc")).unwrap(); // The loader reads $ORIGIN there.
    let unit = small_unit();
    fs::copy(&unit, root.join("unit.dat")).unwrap();
    for program in ["/project/bin/getdecics", "/anonymous/getdecics"] {
        let output = unshare()
            .args(["--pid", "--fork", "--mount-proc", "--root"])
            .arg(root)
            .args([program, "run", "/unit.dat"])
            .env_remove("LD_LIBRARY_PATH")
            .output()
            .unwrap();
        assert!(output.status.success(), "{output:?}");
        assert_expected(&unit, str::from_utf8(&output.stdout).unwrap());
    }
}

/// Packages a copy of the program after `change`, and expects a refusal with these words.
#[track_caller]
fn assert_refused(change: impl FnOnce(&Path), options: &[&str], words: &str) {
    let folder = TempDir::new().unwrap();
    let (program, out) = (folder.path().join("program"), folder.path().join("dist"));
    fs::copy(PROGRAM, &program).unwrap();
    change(&program);
    let output = package(&program, &out, options);
    let message = String::from_utf8_lossy(&output.stderr);
    assert!(!output.status.success() && message.contains(words), "{message}");
    assert!(!out.exists() || entries(&out).is_empty());
}

fn patchelf(arguments: [&str; 2]) -> impl FnOnce(&Path) {
    move |program| {
        assert!(Command::new("patchelf").args(arguments).arg(program).status().unwrap().success())
    }
}

#[test]
#[ignore = "slow"]
fn a_library_that_hosts_may_lack_is_refused() {
    for library in ["libquadmath.so.0", "libcuda.so.1"] {
        let words = format!("needs {library}, which is not on the allow-list");
        assert_refused(patchelf(["--add-needed", library]), &[], &words);
    }
}

#[test]
#[ignore = "slow"]
fn a_symbol_above_the_glibc_floor_is_refused() {
    assert_refused(|_| {}, &["--glibc", "2.17"], "above the floor GLIBC_2.17");
}

#[test]
#[ignore = "slow"]
fn a_program_for_another_platform_is_refused() {
    let (platform, machine) = if cfg!(target_arch = "x86_64") {
        ("aarch64-unknown-linux-gnu", 183)
    } else {
        ("x86_64-pc-linux-gnu", 62)
    };
    assert_refused(|_| {}, &["--platform", platform], &format!("is not for {platform}"));
    assert_refused(|_| {}, &["--platform", "x86_64-apple-darwin"], "x86_64-apple-darwin");
    let retarget = |program: &Path| {
        let mut bytes = fs::read(program).unwrap();
        bytes[18] = machine;
        fs::write(program, bytes).unwrap();
    };
    assert_refused(retarget, &[], "its header says");
    assert_refused(|program| fs::write(program, "#!/bin/sh\n").unwrap(), &[], "not an ELF file");
}

#[test]
#[ignore = "slow"]
fn a_build_of_the_wrong_kind_is_refused() {
    assert_refused(|_| {}, &["--cuda-program", "/bin/true"], "not a CUDA build");
    assert_refused(|program| drop(fs::copy("/bin/true", program)), &[], "not a BOINC application");
}

/// A client aborts a task after `rsc_fpops_bound / flops` seconds.
#[test]
fn the_templates_leave_getdecics_itself_the_time_for_its_slowest_unit() {
    let Some(shared) = shared() else { return };
    let setting = |file: &str, tag: &str| -> f64 {
        let xml = read(repository().join("boinc/deploy").join(file));
        elements(&xml, tag).map(|value| value.parse().unwrap()).reduce(f64::min).unwrap()
    };
    let fast_core = 1e10;
    let time_limit = setting("templates/GetDecics_in", "rsc_fpops_bound") / fast_core;

    let mut slowest = 0;
    for path in entries(&shared.join("workunits"))
        .iter()
        .filter(|path| path.is_dir())
        .flat_map(|path| entries(path))
    {
        if path.extension().unwrap() == "out" {
            // These are GetDecics' times, hundreds of times ours.
            slowest = slowest.max(Report::parse(&read(&path)).unwrap().seconds);
            assert!(
                100.0 * read(&path).len() as f64
                    <= setting("templates/GetDecics_out", "max_nbytes")
            );
        }
    }
    assert!(
        slowest > 1000 && time_limit > 2.0 * slowest as f64,
        "{time_limit} s against {slowest} s"
    );
}
