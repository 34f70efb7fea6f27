//! The directory of a search: its units, its manifest and its list of jobs.
//!
//! The two lists get their names only after every unit is on disk, the manifest last.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use martinet::Unit;
use martinet::generation::Work;
use sha2::{Digest, Sha256};

use crate::failure::BadInput;
use crate::manifest::{self, Entry, Header, Manifest};

/// The input for BOINC's `create_work --stdin`.
const JOBS: &str = "jobs.txt";

/// A search that is being written.
pub struct Directory {
    path: PathBuf,
    /// Goes into the names of the units, which thus differ from those of any other search.
    search: Sha256,
    manifest: manifest::Writer<BufWriter<File>>,
    jobs: BufWriter<File>,
}

impl Directory {
    /// Starts to write a search. The directory may hold the same one, whole or not, but no other.
    pub fn create(path: &Path, header: &Header) -> Result<Self> {
        fs::create_dir_all(path)
            .map_err(|error| BadInput(format!("{}: {error}", path.display())))?;
        let [manifest, jobs] = [manifest::FILE_NAME, JOBS].map(|name| path.join(name));
        let holds_this = |file: &Path| Manifest::open(file).is_ok_and(|m| m.header() == header);
        let holds_this = holds_this(&manifest) || holds_this(&partial(&manifest));
        let start = || -> Result<Self> {
            for file in fs::read_dir(path)? {
                let file = file?.path();
                let unit = file.extension().is_some_and(|extension| extension == "dat");
                if !holds_this && (unit || file == manifest || file == jobs) {
                    bail!(BadInput(format!(
                        "{} is not of this search: choose another --out-dir",
                        file.display()
                    )));
                }
            }
            let create = |file| File::create(partial(file)).map(BufWriter::new);
            let mut writer = manifest::Writer::new(create(&manifest)?, header)?;
            writer.flush()?;
            for list in [&manifest, &jobs].into_iter().filter(|list| list.exists()) {
                fs::remove_file(list)?;
            }
            Ok(Self {
                path: path.to_owned(),
                search: Sha256::new_with_prefix(serde_json::to_vec(header)?),
                manifest: writer,
                jobs: create(&jobs)?,
            })
        };
        start().with_context(|| cannot_write(path))
    }

    /// Writes a unit, which has this number among those of its base field.
    pub fn write_unit(
        &self,
        unit: &Unit,
        work: Work,
        base_field: usize,
        number: u64,
    ) -> Result<Entry> {
        let text = unit.to_string();
        let sha256 = Sha256::digest(&text);
        let tag = format!("{:x}", self.search.clone().chain_update(sha256).finalize());
        let primes: Vec<_> = unit.primes.iter().map(u32::to_string).collect();
        let discriminant = unit.field.discriminant().to_string().replace('-', "m");
        let name = format!(
            "S{}_K{discriminant}_{number:07}_{}",
            primes.join("-"),
            &tag[..12]
        );

        let path = self.path.join(format!("{name}.dat"));
        let write = || {
            let mut file = File::create(&path)?;
            file.write_all(text.as_bytes())?;
            file.sync_data()
        };
        write().with_context(|| cannot_write(&path))?;
        Ok(Entry {
            name,
            base_field,
            sha256: format!("{sha256:x}"),
            polynomials: work.polynomials.round() as u64,
            microseconds: (work.seconds() * 1e6).ceil() as u64,
        })
    }

    /// Adds a unit to both lists.
    pub fn list(&mut self, entry: &Entry) -> Result<()> {
        (self.manifest.push(entry))
            .and_then(|()| writeln!(self.jobs, "--wu_name {0} {0}.dat", entry.name))
            .with_context(|| cannot_write(&self.path))
    }

    /// Declares the search whole.
    pub fn finish(self) -> Result<()> {
        let install = |list: BufWriter<File>, name| -> io::Result<()> {
            list.into_inner()?.sync_data()?;
            let file = self.path.join(name);
            fs::rename(partial(&file), file)?;
            File::open(&self.path)?.sync_all()
        };
        install(self.jobs, JOBS)
            .and_then(|()| install(self.manifest.finish()?, manifest::FILE_NAME))
            .with_context(|| cannot_write(&self.path))
    }
}

/// The bytes free where a directory is or would be made, if the system tells.
pub fn free_space(path: &Path) -> Option<f64> {
    let path = std::path::absolute(path).ok()?;
    let system = path
        .ancestors()
        .find_map(|path| rustix::fs::statvfs(path).ok())?;
    Some(system.f_bavail as f64 * system.f_frsize as f64)
}

fn partial(file: &Path) -> PathBuf {
    let mut name = file.as_os_str().to_owned();
    name.push(".partial");
    name.into()
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write to {}", path.display())
}
