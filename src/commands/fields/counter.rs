//! Counts the fields among decics while a search is still finding them.

use std::collections::HashSet;
use std::iter;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::{self, JoinHandle};

use anyhow::Result;
use martinet::Decic;

use super::Names;
use super::pari::{self, Canonical, Invariants};
use crate::max_disc::MaxDisc;

/// Has PARI/GP name the decics on a thread of its own, so the count may lag behind them.
pub struct FieldCounter {
    seen: HashSet<Decic>,
    unnamed: Sender<Decic>,
    state: Arc<State>,
    thread: JoinHandle<Names>,
}

#[derive(Default)]
struct State {
    fields: AtomicUsize,
    ended: AtomicBool,
}

impl FieldCounter {
    /// A counter of the fields within the bound, if there is one.
    pub fn start(bound: Option<MaxDisc>) -> Self {
        let (unnamed, receiver) = mpsc::channel();
        let state = Arc::<State>::default();
        Self {
            seen: HashSet::new(),
            unnamed,
            state: state.clone(),
            thread: thread::spawn(move || {
                let mut names = Names::new();
                // If PARI/GP fails, the count stands still, and the table will say why.
                let _ = count(&receiver, bound, &state, &mut names);
                names
            }),
        }
    }

    pub fn add(&mut self, decics: Vec<Decic>) {
        for decic in decics.into_iter().filter(|&decic| self.seen.insert(decic)) {
            let _ = self.unnamed.send(decic);
        }
    }

    /// The number of fields, up to isomorphism, among the decics named so far.
    pub fn count(&self) -> usize {
        self.state.fields.load(Ordering::Relaxed)
    }

    /// Ends the count, and gives what the table need not ask PARI/GP again.
    pub fn finish(self) -> Names {
        self.state.ended.store(true, Ordering::Relaxed);
        drop(self.unnamed);
        (self.thread.join()).unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }
}

fn count(
    unnamed: &Receiver<Decic>,
    bound: Option<MaxDisc>,
    state: &State,
    names: &mut Names,
) -> Result<()> {
    let mut fields = HashSet::new();
    while let Ok(first) = unnamed.recv()
        && !state.ended.load(Ordering::Relaxed)
    {
        let waiting = iter::once(first).chain(unnamed.try_iter());
        let decics: Vec<_> = waiting.take(pari::CHUNK).collect();
        let answers: Vec<Canonical> = pari::call_once("canonical", &decics)?;
        let new: Vec<_> = (answers.iter())
            .filter_map(|answer| match *answer {
                Canonical::Field(field) => fields.insert(field).then_some(Decic(field)),
                _ => None,
            })
            .collect();
        names.extend(decics.into_iter().zip(answers));
        let within = match &bound {
            Some(bound) if !new.is_empty() => {
                let answers: Vec<Invariants> = pari::call_once("invariants", &new)?;
                answers.iter().filter(|field| !field.exceeds(bound)).count()
            }
            _ => new.len(),
        };
        state.fields.fetch_add(within, Ordering::Relaxed);
    }
    Ok(())
}
