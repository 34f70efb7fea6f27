//! Lists of any length. Each is held in memory while it is short, and then in a temporary file.

use std::borrow::Cow;
use std::convert::Infallible;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::marker::PhantomData;
use std::sync::Mutex;
use std::{fmt, iter};

use rayon::prelude::*;
use serde::de::{self, DeserializeOwned, SeqAccess};
use serde::ser::{self, SerializeSeq};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use tempfile::SpooledTempFile;

use crate::error::{Error, Result};
use crate::monitor::Monitor;
use crate::os::temporary;

/// The most bytes of a list that stay in memory.
const HELD: usize = 1 << 20;
/// The bytes that are sorted at a time.
const RUN: usize = 32 << 20;
/// The most sorted runs, each an open file, before they are merged into one.
const MOST_RUNS: usize = 400;
const BUFFER: usize = 1 << 16;
/// So many items are shared among threads at a time.
const BATCH: usize = 1 << 13;

pub const POISONED: &str = "another thread panicked";

/// A list that grows at its end, and can be read any number of times. Each item is a line of JSON.
pub struct Spool<T> {
    file: Option<File>,
    /// What follows the file.
    tail: Vec<u8>,
    len: usize,
    item: PhantomData<fn() -> T>,
}

impl<T> Default for Spool<T> {
    fn default() -> Self {
        Self { file: None, tail: Vec::new(), len: 0, item: PhantomData }
    }
}

impl<T: Serialize + DeserializeOwned> Spool<T> {
    pub fn of(items: impl Iterator<Item = Result<T>>) -> Result<Self> {
        let mut spool = Self::default();
        for item in items {
            spool.push(&item?)?;
        }
        Ok(spool)
    }

    pub fn push(&mut self, item: &T) -> Result<()> {
        serde_json::to_writer(&mut self.tail, item).map_err(temporary)?;
        self.end_line()
    }

    fn end_line(&mut self) -> Result<()> {
        self.tail.push(b'\n');
        self.len += 1;
        if self.tail.len() > if self.file.is_some() { BUFFER } else { HELD } {
            let file = match &mut self.file {
                Some(file) => file,
                None => self.file.insert(tempfile::tempfile().map_err(temporary)?),
            };
            (file.seek(SeekFrom::End(0)).and_then(|_| file.write_all(&self.tail)))
                .map_err(temporary)?;
            self.tail.clear();
        }
        Ok(())
    }

    pub fn len(&self) -> usize {
        self.len
    }

    fn lines(&self) -> impl Iterator<Item = Result<Vec<u8>>> + '_ {
        let lines =
            BufReader::with_capacity(BUFFER, At(self.file.as_ref(), 0).chain(&self.tail[..]));
        let mut lines = lines.split(b'\n');
        (0..self.len).map(move |_| lines.next().unwrap_or(Ok(Vec::new())).map_err(temporary))
    }

    pub fn iter(&self) -> impl Iterator<Item = Result<T>> + '_ {
        self.lines().map(|line| parse(&line?))
    }

    /// The same, but it fails once the work is to stop.
    pub fn watched(&self, monitor: &Monitor) -> impl Iterator<Item = Result<T>> {
        self.iter().map(|item| monitor.check().and(item))
    }

    /// A function of each item, in order, worked out on the threads of the current pool.
    pub fn map<U: Send>(
        &self,
        function: impl Fn(T) -> Result<U> + Sync,
    ) -> impl Iterator<Item = Result<U>> {
        in_parallel(self.lines(), move |line| function(parse(line)?))
    }
}

fn parse<T: DeserializeOwned>(json: &[u8]) -> Result<T> {
    serde_json::from_slice(json).map_err(temporary)
}

/// A reader with a place of its own, since threads and forked processes share that of the file.
struct At<'a>(Option<&'a File>, u64);

impl Read for At<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let Some(file) = self.0 else { return Ok(0) };
        crate::os::read_at(file, buffer, self.1).inspect(|&count| self.1 += count as u64)
    }
}

impl<T: Serialize + DeserializeOwned> Serialize for Spool<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serialize_all(self.iter(), serializer)
    }
}

/// Serialises a stream as a list.
pub fn serialize_all<S: Serializer>(
    items: impl Iterator<Item = Result<impl Serialize>>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    let mut list = serializer.serialize_seq(None)?;
    for item in items {
        list.serialize_element(&item.map_err(ser::Error::custom)?)?;
    }
    list.end()
}

impl<'de, T: Serialize + DeserializeOwned> Deserialize<'de> for Spool<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(Self::default())
    }
}

impl<'de, T: Serialize + DeserializeOwned> de::Visitor<'de> for Spool<T> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a list")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut list: A) -> Result<Self, A::Error> {
        while let Some(item) = list.next_element()? {
            self.push(&item).map_err(de::Error::custom)?;
        }
        Ok(self)
    }
}

/// Sorts items by their keys, as text, and gathers those of one key in the order given.
pub struct Sorter<T>(Mutex<grenad::Sorter<Runs, Runs>>, PhantomData<T>);

/// How sorted runs are stored and merged.
struct Runs;

impl grenad::ChunkCreator for Runs {
    type Chunk = SpooledTempFile;
    type Error = Infallible;

    fn create(&self) -> Result<Self::Chunk, Infallible> {
        Ok(SpooledTempFile::new(HELD))
    }
}

impl grenad::MergeFunction for Runs {
    type Error = Infallible;

    fn merge<'a>(&self, _: &[u8], values: &[Cow<'a, [u8]>]) -> Result<Cow<'a, [u8]>, Infallible> {
        Ok(if let [one] = values { one.clone() } else { values.join(&b',').into() })
    }
}

impl<T: Serialize + DeserializeOwned> Sorter<T> {
    pub fn new() -> Self {
        let mut builder = grenad::Sorter::builder(Runs);
        builder.dump_threshold(RUN).max_nb_chunks(MOST_RUNS).block_size(BUFFER / 4);
        Self(builder.chunk_creator(Runs).build().into(), PhantomData)
    }

    /// From any thread.
    pub fn push(&self, key: &str, item: &T) -> Result<()> {
        let item = serde_json::to_vec(item).map_err(temporary)?;
        self.0.lock().expect(POISONED).insert(key, item).map_err(unsorted)
    }

    /// Each key, with its items as a list in JSON.
    fn lists(self) -> Result<impl Iterator<Item = Result<(String, Vec<u8>)>>> {
        let sorter = self.0.into_inner().expect(POISONED);
        let mut merged = sorter.into_stream_merger_iter().map_err(unsorted)?;
        let owned = |(key, items): (&[u8], &[u8])| {
            (String::from_utf8_lossy(key).into(), [b"[", items, b"]"].concat())
        };
        Ok(iter::from_fn(move || Some(merged.next().map_err(unsorted).transpose()?.map(owned))))
    }

    /// The list of what `join` makes of the items of each key, on the threads of the current pool.
    pub fn joined<U: Serialize + DeserializeOwned>(
        self,
        join: impl Fn(Vec<T>) -> Result<Option<U>> + Sync,
    ) -> Result<Spool<U>> {
        let line = |(_, list): &(_, Vec<u8>)| {
            join(parse(list)?)?.map(|item| serde_json::to_vec(&item).map_err(temporary)).transpose()
        };
        let mut spool = Spool::default();
        for line in in_parallel(self.lists()?, line).filter_map(Result::transpose) {
            spool.tail.extend(line?);
            spool.end_line()?;
        }
        Ok(spool)
    }

    pub fn finish(self) -> Result<impl Iterator<Item = Result<(String, Vec<T>)>>> {
        Ok(self.lists()?.map(|next| next.and_then(|(key, list)| Ok((key, parse(&list)?)))))
    }
}

/// Looks up rising keys in a stream that is in the order of its own.
pub fn seeker<T>(
    items: impl Iterator<Item = Result<(String, T)>>,
) -> impl FnMut(&str) -> Result<Option<T>> {
    let mut items = items.peekable();
    move |key| {
        let mut last = None;
        while let Some(next) = items.next_if(|it| !it.as_ref().is_ok_and(|it| *it.0 > *key)) {
            last = Some(next?);
        }
        Ok(last.filter(|(own, _)| own == key).map(|(_, item)| item))
    }
}

/// Applies a function to a stream. The threads of the current pool share a long one.
fn in_parallel<T: Sync, U: Send>(
    items: impl Iterator<Item = Result<T>>,
    function: impl Fn(&T) -> Result<U> + Sync,
) -> impl Iterator<Item = Result<U>> {
    batches(items, BATCH).flat_map(move |batch| match batch {
        Ok(batch) if batch.len() == BATCH => batch.par_iter().map(&function).collect(),
        Ok(batch) => batch.iter().map(&function).collect(),
        Err(error) => vec![Err(error)],
    })
}

/// Reads a stream in batches of at most this size.
pub fn batches<T>(
    mut items: impl Iterator<Item = Result<T>>,
    size: usize,
) -> impl Iterator<Item = Result<Vec<T>>> {
    iter::repeat_with(move || items.by_ref().take(size).collect::<Result<Vec<_>>>())
        .take_while(|batch| !batch.as_ref().is_ok_and(Vec::is_empty))
}

fn unsorted(error: grenad::Error) -> Error {
    temporary(io::Error::other(error))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_that_outgrows_the_memory_is_read_twice_at_once() {
        let item = |i: usize| format!("{i:0>999}\n");
        let spool = Spool::of((0..3000).map(|i| Ok(item(i)))).unwrap();
        assert!(spool.file.is_some());
        let pairs = spool.iter().zip(spool.iter().skip(1)).map(|(a, b)| (a.unwrap(), b.unwrap()));
        assert!(pairs.eq((1..3000).map(|i| (item(i - 1), item(i)))));
        // A forked process would move the file's own place between a seek and a read.
        let mut file = spool.file.as_ref().unwrap();
        file.seek(SeekFrom::Start(7)).unwrap();
        assert_eq!(spool.iter().next().unwrap().unwrap(), item(0));
        assert!(cfg!(windows) || file.stream_position().unwrap() == 7);
    }

    #[test]
    fn threads_keep_the_order_of_a_long_list() {
        let (sorter, count) = (Sorter::new(), 2 * BATCH + 7);
        let push = |i: usize| sorter.push(&format!("{:09}", i / 2), &i);
        (0..2 * count).into_par_iter().try_for_each(push).unwrap();
        let join = |pair: Vec<usize>| Ok(Some(pair[0] + pair[1]).filter(|sum| sum % 100 != 1));
        let spool = sorter.joined(join).unwrap();
        let halves = spool.map(|sum| Ok(sum / 4)).map(Result::unwrap);
        assert!(halves.eq((0..count).filter(|i| i % 25 != 0)));
    }

    #[test]
    fn equal_keys_keep_their_order_through_several_runs() {
        let (sorter, padding) = (Sorter::new(), "k".repeat(RUN / 400));
        for i in 0..1000usize {
            sorter.push(&format!("{}{padding}", i * 7 % 10), &i).unwrap();
        }
        let groups = sorter.finish().unwrap().map(|group| group.unwrap().1);
        assert!(
            groups.eq((0..10).map(|key| Vec::from_iter((0..1000).filter(|i| i * 7 % 10 == key))))
        );
    }
}
