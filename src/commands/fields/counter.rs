//! Counts the fields among decics while a search is still finding them.

use std::collections::HashSet;
use std::iter;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::{self, JoinHandle};

use anyhow::Result;
use martinet::Decic;

use crate::manifest::Header;
use crate::pari::{self, Canonical, Pari};

/// Has PARI/GP name the decics on a thread of its own, so the count may lag behind them.
pub struct FieldCounter {
    seen: HashSet<Decic>,
    unnamed: Sender<Decic>,
    state: Arc<State>,
    thread: JoinHandle<Pari>,
}

#[derive(Default)]
struct State {
    fields: AtomicUsize,
    ended: AtomicBool,
}

impl FieldCounter {
    /// A counter of the fields within the bound of this search.
    pub fn start(search: Header, pari: Pari) -> Self {
        let (unnamed, receiver) = mpsc::channel();
        let state = Arc::<State>::default();
        Self {
            seen: HashSet::new(),
            unnamed,
            state: state.clone(),
            thread: thread::spawn(move || {
                // If PARI/GP fails, the count stands still, and the table will say why.
                let _ = count(&receiver, &search, &state, &pari);
                pari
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

    /// Ends the count, and gives back PARI/GP with the answers that it has kept.
    pub fn finish(self) -> Pari {
        self.state.ended.store(true, Ordering::Relaxed);
        drop(self.unnamed);
        (self.thread.join()).unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }
}

fn count(unnamed: &Receiver<Decic>, search: &Header, state: &State, pari: &Pari) -> Result<()> {
    let mut fields = HashSet::new();
    while let Ok(first) = unnamed.recv()
        && !state.ended.load(Ordering::Relaxed)
    {
        let waiting = iter::once(first).chain(unnamed.try_iter());
        let decics: Vec<_> = waiting.take(pari::CHUNK).collect();
        let answers = pari.canonical(&decics)?;
        let new: Vec<_> = (answers.iter())
            .filter_map(|answer| match *answer {
                Canonical::Field(field) => fields.insert(field).then_some(Decic(field)),
                _ => None,
            })
            .collect();
        let within = match search.max_disc {
            Some(_) => {
                let answers = pari.invariants(&new)?;
                answers
                    .iter()
                    .filter(|field| search.is_within(&field.discriminant))
                    .count()
            }
            None => new.len(),
        };
        state.fields.fetch_add(within, Ordering::Relaxed);
    }
    Ok(())
}
