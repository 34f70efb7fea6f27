//! The directory of results: which of its units are finished, and which other processes have.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock};

use martinet::Decic;

use super::record::{self, Record, Recorder};
use super::sharing::{Activity, Claim, Presence};
use super::{decic_index, inputs};
use crate::engine::{Checkpoint, CheckpointFile, lock};
use crate::error::{Context, Error, Result};
use crate::method::{Files, Findings, Kind, Listing, Method, Searching, result};
use crate::os::durable::{self, Survives};
use crate::os::text;
use crate::with_method;

pub struct OutDir {
    path: PathBuf,
    /// Entered for the first unit that is not finished. Until then nothing is written.
    presence: OnceLock<Presence>,
    record: Mutex<Record>,
    /// Claimed for the first result that does not name its unit.
    recorder: Mutex<Option<Recorder>>,
}

/// Where one unfinished unit's checkpoint and result go. No other process takes the unit meanwhile.
pub struct UnitFiles<M: Method> {
    pub checkpoint: CheckpointFile<M>,
    input: PathBuf,
    claim: Claim,
}

/// How far a unit has come.
pub enum UnitState<M: Method> {
    /// With the decics of its result.
    Finished(Vec<Decic>),
    /// Another process is searching it.
    Claimed,
    /// Its files cannot be used, which is no reason to leave the other units.
    Unusable(Error),
    /// It is now this process's to search, from that point on.
    Begun(UnitFiles<M>, Checkpoint<M>),
}

/// The decics of a unit's result, or why a file is not that result.
type Stored = Result<Vec<Decic>, String>;

impl OutDir {
    pub fn open(path: PathBuf) -> Result<Self> {
        fs::create_dir_all(&path).context(|| cannot_keep(&path))?;
        let (presence, record, recorder) = Default::default();
        let out_dir = Self { path, presence, record, recorder };
        out_dir.update_record().map(|()| out_dir)
    }

    /// Tells `status` how the search is going.
    pub fn report(&self, activity: Activity) {
        if let Some(presence) = self.presence.get() {
            presence.report(activity);
        }
    }

    fn update_record(&self) -> Result<()> {
        lock(&self.record).update(&self.path, |path, unreadable| {
            durable::set_aside(path, &format!("{}: {unreadable}", path.display()))?;
            record::open(path).map(drop)
        })
    }

    fn file(&self, input: &Path, ending: &str) -> PathBuf {
        durable::with_suffix(&self.path.join(inputs::name(input)), ending)
    }

    /// Whether a living process has claimed the unit.
    pub fn is_claimed(&self, input: &Path) -> bool {
        self.presence.get().is_some_and(|it| it.is_claimed(inputs::name(input).as_encoded_bytes()))
    }

    /// Claims a unit, unless it is finished or another process has.
    pub fn begin<M: Method>(&self, input: &Path, unit: &M::Unit) -> Result<UnitState<M>> {
        let checkpoint = self.file(input, ".checkpoint");
        let finished = |decics| {
            // One that cannot be removed is never read.
            let _ = durable::remove(&checkpoint);
            Ok(UnitState::Finished(decics))
        };
        // A claim is several writes, which a finished unit does not need.
        if let Ok(Some(Ok(decics))) = self.result::<M>(input, unit) {
            return finished(decics);
        }
        let presence =
            Presence::once(&self.presence, &self.path).context(|| cannot_keep(&self.path))?.clone();
        let Some(claim) = presence.claim(inputs::name(input).as_encoded_bytes())? else {
            return Ok(UnitState::Claimed);
        };
        let begin = || {
            match self.result::<M>(input, unit)? {
                Some(Ok(decics)) => return finished(decics),
                // Left in place, it would pass for this unit's result if the run were interrupted.
                Some(Err(why)) => self.set_aside_result(input, &why)?,
                None => {}
            }
            let replace =
                move |path: &Path, text: &[u8]| presence.replace(path, text, Survives::PowerCut);
            let (checkpoint, start) =
                CheckpointFile::open(checkpoint.clone(), unit, Box::new(replace))?;
            Ok(UnitState::Begun(UnitFiles { checkpoint, input: input.to_owned(), claim }, start))
        };
        Ok(begin().unwrap_or_else(UnitState::Unusable))
    }

    /// Moves a unit's result out of the way, so that the unit is searched again.
    pub fn set_aside_result(&self, input: &Path, why: &str) -> Result<()> {
        durable::set_aside(&self.file(input, ".out"), why)
    }

    /// What there is under the name of the unit's result, if anything.
    fn result<M: Method>(&self, input: &Path, unit: &M::Unit) -> Result<Option<Stored>> {
        let path = self.file(input, ".out");
        let name = path.display();
        let text = match text::read_own(&path).context(|| format!("cannot read {name}"))? {
            Some(Ok(text)) => text,
            Some(Err(unreadable)) => return Ok(Some(Err(format!("{name}: {unreadable}")))),
            None => return Ok(None),
        };
        let is_tied = || lock(&self.record).ties(&M::fingerprint(unit), &text);
        // Another process may have finished the unit since the record was read.
        if !(M::KIND.has_parts || is_tied() || self.update_record().map(|()| is_tied())?) {
            let why = format!("{name}: not known to be the whole result of {}", input.display());
            return Ok(Some(Err(why)));
        }
        let own = |listing: Listing| match listing.foreign_to(M::KIND, M::identity(unit)) {
            Some(why) => Err(format!("{name}: {why}")),
            None => Ok(listing.decics),
        };
        Ok(Some(result::parse(&path, &text).map_err(|why| why.to_string()).and_then(own)))
    }

    /// Records and writes the result, then drops the checkpoint. With `index`, its decics are
    /// listed for `status`.
    pub fn finish<M: Method>(
        &self,
        UnitFiles { checkpoint, input, claim }: UnitFiles<M>,
        (unit, report): (&M::Unit, &M::Report),
        index: bool,
    ) -> Result<()> {
        let text = report.to_string();
        // Waiting for the disk can take longer than a small unit, which a power cut only makes us
        // search again. So wait only for a unit that was worth a checkpoint.
        let survives = if checkpoint.exists() { Survives::PowerCut } else { Survives::Kill };
        if !M::KIND.has_parts {
            let recorder = &mut *lock(&self.recorder);
            let recorder = match recorder {
                Some(recorder) => recorder,
                None => recorder.insert(Recorder::claim(&self.path, &claim.presence)?),
            };
            recorder.append(&M::fingerprint(unit), &text, survives)?;
        }
        claim.presence.replace(&self.file(&input, ".out"), text.as_bytes(), survives)?;
        if let Some(unit) = inputs::name(&input).to_str().filter(|_| index) {
            let key = decic_index::Key { unit, size: text.len() as u64 };
            decic_index::add(&self.path, [(key, &*M::listing(report).decics)]);
        }
        checkpoint.remove()
    }
}

/// The share of a unit that its checkpoint in `results` holds, with the decics there.
pub fn unfinished(kind: &Kind, unit: &Path, results: &Path) -> Option<(f64, Vec<Decic>)> {
    let text = text::read_own(unit).ok()??.ok()?;
    let path = durable::with_suffix(&results.join(inputs::name(unit)), ".checkpoint");
    with_method!(kind, M => {
        let unit = M::parse_unit(unit, &text).ok()?;
        let found = Checkpoint::<M>::read(&path, &unit).ok()??.ok()?.found;
        Some((M::done(&unit, &found).share, found.decics_since(&mut 0)))
    })
}

fn cannot_keep(path: &Path) -> String {
    format!("cannot keep results in {}", path.display())
}
