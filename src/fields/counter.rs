//! Counts the fields among decics while a search is still finding them.

use std::collections::HashSet;
use std::hash::BuildHasher;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, SyncSender};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};

use martinet::Decic;

use super::field::Field;
use super::naming::{Named, with_subfields};
use super::pari::{self, Answer, Canonical, Pari};
use super::spool::{POISONED, Spool, batches};
use crate::error::Result;
use crate::monitor::Monitor;
use crate::os::cache::{self, Cache};
use crate::scope::Scope;

/// Names the decics on a thread of its own, so the count may lag behind them. All that the table
/// will need of PARI/GP is asked and kept.
pub struct FieldCounter {
    /// What waits to be named, and a call to that thread.
    waiting: Arc<Mutex<Spool<[i64; 11]>>>,
    call: SyncSender<()>,
    fields: Arc<AtomicUsize>,
    monitor: Monitor,
    thread: JoinHandle<Result<()>>,
}

impl FieldCounter {
    /// A counter of the fields within the bound of a search, which keeps its answers in `results`.
    pub fn start(scope: Scope, results: &Path) -> Self {
        let (call, calls) = mpsc::sync_channel(1);
        let (fields, monitor) = (Arc::<AtomicUsize>::default(), Monitor::default());
        let waiting = Arc::<Mutex<Spool<_>>>::default();
        let mut set = FieldSet { prepares_table: true, ..FieldSet::new(scope, results, &monitor) };
        let (count, shared) = (fields.clone(), waiting.clone());
        // If PARI/GP fails, the count stands still, and the table will say why.
        let thread = thread::spawn(move || {
            for () in calls {
                let decics = std::mem::take(&mut *shared.lock().expect(POISONED));
                for batch in batches(decics.iter().map(|it| it.map(Decic)), Pari::batch_size()) {
                    set.add(&batch?)?;
                    count.store(set.count(), Ordering::Relaxed);
                }
            }
            Ok(())
        });
        Self { waiting, call, fields, monitor, thread }
    }

    pub fn add(&mut self, decics: Vec<Decic>) {
        let mut waiting = self.waiting.lock().expect(POISONED);
        if !self.thread.is_finished() && decics.iter().all(|decic| waiting.push(&decic.0).is_ok()) {
            let _ = self.call.try_send(());
        }
    }

    /// The number of fields, up to isomorphism, among the decics named so far.
    pub fn count(&self) -> usize {
        self.fields.load(Ordering::Relaxed)
    }

    /// Ends the count, and PARI/GP with it.
    pub fn finish(self) {
        self.monitor.stop();
        drop(self.call);
        let _ = self.thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
    }
}

/// The fields of some decics, up to isomorphism. It holds PARI/GP's kept answers in memory.
pub struct FieldSet {
    scope: Scope,
    pari: Pari,
    kept: Cache,
    /// Whether to ask PARI/GP even what the count does not need.
    prepares_table: bool,
    /// The decics that PARI/GP has named.
    asked: Hashes,
    names: Hashes,
    within: usize,
}

/// A set of decics, by 64 bits of each. That is enough for a count that only shows progress.
#[derive(Default)]
struct Hashes(HashSet<u64>);

impl Hashes {
    fn insert(&mut self, decic: &Decic) -> bool {
        self.0.insert(self.0.hasher().hash_one(decic))
    }
}

impl FieldSet {
    pub fn new(scope: Scope, results: &Path, monitor: &Monitor) -> Self {
        let pari = Pari::new(Some(results), monitor);
        let kept = Cache::open(results.join(cache::NAMES));
        let (asked, names) = Default::default();
        Self { scope, pari, kept, prepares_table: false, asked, names, within: 0 }
    }

    /// Whether PARI/GP's name of its field is kept.
    pub fn has_named(&self, decic: &Decic) -> bool {
        self.kept.get(&pari::call::<Canonical>(decic)).is_some()
    }

    fn ask<T: Answer>(&self, decics: &[Decic]) -> Result<Vec<T>> {
        self.pari.ask_unless(decics, |call| Ok(self.kept.get(call)))
    }

    pub fn add(&mut self, decics: &[Decic]) -> Result<()> {
        let proved = Named::each_proved(decics, &self.pari.monitor)?;
        let open = decics.iter().zip(&proved).filter(|(_, it)| it.is_none()).map(|it| *it.0);
        let open = Vec::from_iter(open.filter(|decic| self.asked.insert(decic)));
        let answers = self.ask(&open)?.into_iter().zip(open);
        let all = proved.into_iter().flatten().chain(answers.flat_map(|it| Named::by(it.0, it.1)));
        let (mut fields, mut names) = (Vec::new(), Vec::new());
        for named in all.filter(|it| self.names.insert(&it.name())) {
            match named {
                Named::Field(field) => fields.push(field),
                Named::Name(name) => names.push(name),
            }
        }
        if self.prepares_table {
            fields.extend(with_subfields(&names, self.ask(&names)?, |open| self.ask(open))?);
        } else if self.scope.max_disc().is_some() || self.scope.has_conditions() {
            let invariants = names.iter().zip(self.ask(&names)?);
            fields.extend(invariants.map(|(&name, invariants)| Field::new(name, invariants, None)));
        } else {
            self.within += names.len();
        }
        self.within += fields.iter().filter(|field| field.is_within(&self.scope)).count();
        Ok(())
    }

    /// The number that are within the bound of the search.
    pub fn count(&self) -> usize {
        self.within
    }
}
