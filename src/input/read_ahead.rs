//! Overlaps the reading of a stream with its scanning.

use std::io::{self, Read};
use std::sync::mpsc::{Receiver, Sender, channel, sync_channel};

use crate::text::{ALIGNMENT, padding};

const BLOCK: usize = 256 << 10;
const BLOCKS_AHEAD: usize = 8;

/// Gives `consume` the bytes of `reader`, which another thread reads.
pub(super) fn read_ahead(mut reader: impl Read + Send, consume: impl FnOnce(&mut dyn Read)) {
    let (send_full, full) = sync_channel(BLOCKS_AHEAD);
    let (send_empty, empty) = channel::<Vec<u8>>();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            loop {
                let mut block = empty.try_recv().unwrap_or_default();
                block.resize(ALIGNMENT + BLOCK, 0);
                let start = padding(&block);
                let (filled, fault) = fill(&mut reader, &mut block[start..start + BLOCK]);
                block.truncate(start + filled);
                if send_full.send(Ok((block, start))).is_err() || filled < BLOCK {
                    // The consumer may be gone, and then has no use for the fault.
                    let _ = fault.map(|fault| send_full.send(Err(fault)));
                    return;
                }
            }
        });
        consume(&mut Queue { full, send_empty, block: Vec::new(), taken: 0 });
    });
}

fn fill(reader: &mut impl Read, block: &mut [u8]) -> (usize, Option<io::Error>) {
    let mut filled = 0;
    while filled < block.len() {
        match reader.read(&mut block[filled..]) {
            Ok(0) => break,
            Ok(read) => filled += read,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return (filled, Some(error)),
        }
    }
    (filled, None)
}

struct Queue {
    /// Each block, and where its bytes start.
    full: Receiver<io::Result<(Vec<u8>, usize)>>,
    send_empty: Sender<Vec<u8>>,
    block: Vec<u8>,
    taken: usize,
}

impl Read for Queue {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.taken == self.block.len() {
            let Ok(next) = self.full.recv() else { return Ok(0) };
            let (block, start) = next?;
            // After the last block nobody waits for empty ones.
            let _ = self.send_empty.send(std::mem::replace(&mut self.block, block));
            self.taken = start;
        }
        let read = (&self.block[self.taken..]).read(buffer)?;
        self.taken += read;
        Ok(read)
    }
}
