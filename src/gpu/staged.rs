//! Memory on a card that the host fills or empties.

use bytemuck::Pod;

use super::{Buffer, Result, Stream, UnifiedBuffer};

/// A buffer on the card, with unified memory to fill or empty it through.
pub struct Staged<T> {
    pub host: UnifiedBuffer<T>,
    pub card: Buffer<T>,
}

impl<T: Pod> Staged<T> {
    pub fn new(stream: &Stream, len: usize) -> Result<Self> {
        Ok(Self {
            host: stream.unified(len)?,
            card: stream.gpu().buffer(len)?,
        })
    }

    /// Queues a copy to the card of the first elements that the host filled in.
    pub fn send(&self, stream: &Stream, count: usize) -> Result<()> {
        self.host.publish(count)?;
        stream.copy(&self.host, &self.card, count)
    }
}
