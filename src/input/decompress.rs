//! Decompresses gzip, zstd and xz, and gives all that precedes a fault before the fault.

use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use flate2::bufread::GzDecoder;
use ruzstd::decoding::errors::{FrameDecoderError, ReadFrameHeaderError};
use ruzstd::decoding::{BlockDecodingStrategy, FrameDecoder};

use super::budget::{Budget, PACKED_BOMB};
use super::format::Format;
use super::stream::{skip_zeros, split};

const BUFFER: usize = 64 << 10;
/// `xz -9` needs 65 MiB. The zstd decoder has the same bound.
const XZ_MEMORY_KIB: u32 = 128 << 10;
const TOO_WIDE: &str = "it takes over 128 MiB to decompress; unpack it and give the folder";

/// What `reader` holds, counted against `budget`.
///
/// To scan 1 GiB takes far longer than to decompress it. So once the stream looks like passing the
/// limit on the ratio, its start is decompressed again, unscanned, to see whether it will.
pub(super) fn open<R: Read>(budget: &Budget<'_>, path: String, format: Format, reader: R) -> impl Read {
    let (start, rest) = split(reader, PACKED_BOMB);
    let start: Arc<[u8]> = start.into();
    let taken = Arc::new(AtomicU64::new(0));
    let count = Arc::clone(&taken);
    let packed = budget.metered(Cursor::new(Arc::clone(&start)).chain(rest), move |bytes| {
        count.fetch_add(bytes, Relaxed);
    });
    let decoder = Decoder::new(format, packed);
    let mut trial = Some(start);
    let name = path.clone();
    let mut produced = 0;
    let watch = move |bytes| {
        produced += bytes;
        if let Some(start) = trial.take_if(|_| Budget::looks_like_bomb(taken.load(Relaxed), produced)) {
            let room = budget.room_to_unpack(0).saturating_add(produced);
            let mut again = Decoder::new(format, &start[..]).take(room.saturating_add(1));
            // The start of a longer stream ends in a fault.
            let _ = io::copy(&mut again, &mut io::BufWriter::with_capacity(BUFFER, io::sink()));
            if again.limit() == 0 {
                budget.refuse_ratio(&name);
            }
        }
    };
    budget.unpacked(path, budget.metered(decoder, watch))
}

enum Decoder<R: Read> {
    /// `None` after the last member.
    Gzip(Option<Box<GzDecoder<BufReader<R>>>>),
    Xz(Box<lzma_rust2::XzReader<BufReader<R>>>),
    Zstd(Box<Zstd<BufReader<R>>>),
}

impl<R: Read> Decoder<R> {
    fn new(format: Format, reader: R) -> Self {
        let reader = BufReader::with_capacity(BUFFER, reader);
        match format {
            Format::Xz => {
                Self::Xz(Box::new(lzma_rust2::XzReader::new_mem_limit(reader, true, XZ_MEMORY_KIB)))
            }
            Format::Zstd => Self::Zstd(Box::new(Zstd { frame: FrameDecoder::new(), reader, fault: None })),
            _ => Self::Gzip(Some(Box::new(GzDecoder::new(reader)))),
        }
    }
}

impl<R: Read> Read for Decoder<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let (name, result) = match self {
            _ if buffer.is_empty() => return Ok(0),
            Self::Gzip(member) => ("gzip", read_gzip(member, buffer)),
            Self::Xz(reader) => ("xz", reader.read(buffer)),
            Self::Zstd(reader) => ("zstd", reader.read(buffer)),
        };
        result.map_err(|error| match error.kind() {
            io::ErrorKind::OutOfMemory => io::Error::other(TOO_WIDE),
            _ => io::Error::other(format!("the {name} data is cut short or corrupt")),
        })
    }
}

/// A gzip file is any number of members. Zeros after one are padding, as they are to `gunzip`.
fn read_gzip<R: BufRead>(member: &mut Option<Box<GzDecoder<R>>>, buffer: &mut [u8]) -> io::Result<usize> {
    while let Some(decoder) = member {
        let read = decoder.read(buffer)?;
        if read > 0 {
            return Ok(read);
        }
        let rest = decoder.get_mut();
        skip_zeros(rest)?;
        let goes_on = !rest.fill_buf()?.is_empty();
        *member = member.take().filter(|_| goes_on).map(|ended| Box::new(GzDecoder::new(ended.into_inner())));
    }
    Ok(0)
}

/// A zstd file is any number of frames, some of them only padding; the decoder knows one at a time.
struct Zstd<R> {
    frame: FrameDecoder,
    reader: R,
    /// Held back until what was decoded before it has been read.
    fault: Option<io::ErrorKind>,
}

impl<R: BufRead> Zstd<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.frame.can_collect() == 0 {
            if let Some(fault) = self.fault {
                return Err(fault.into());
            } else if !self.frame.is_finished() {
                self.next_block();
            } else if !self.next_frame()? {
                return Ok(0);
            }
        }
        self.frame.read(buffer)
    }

    fn next_block(&mut self) {
        /// An empty last block, and room for a checksum.
        const END: &[u8] = &[1, 0, 0, 0, 0, 0, 0];
        if self.frame.decode_blocks(&mut self.reader, BlockDecodingStrategy::UptoBlocks(1)).is_err() {
            self.fault = Some(io::ErrorKind::InvalidData);
            // The decoder keeps a window of megabytes to itself until the frame ends.
            let _ = self.frame.decode_blocks(END, BlockDecodingStrategy::UptoBlocks(1));
        }
    }

    /// Returns whether there was more to read.
    fn next_frame(&mut self) -> io::Result<bool> {
        let stated = self.frame.get_checksum_from_data();
        if stated.is_some() && stated != self.frame.get_calculated_checksum() {
            return Err(io::ErrorKind::InvalidData.into());
        }
        if self.reader.fill_buf()?.is_empty() {
            return Ok(false);
        }
        match self.frame.reset(&mut self.reader) {
            Err(FrameDecoderError::ReadFrameHeaderError(ReadFrameHeaderError::SkipFrame {
                length, ..
            })) => io::copy(&mut (&mut self.reader).take(length.into()), &mut io::sink()).map(|_| true),
            Err(FrameDecoderError::WindowSizeTooBig { .. }) => Err(io::ErrorKind::OutOfMemory.into()),
            other => other.map(|()| true).map_err(io::Error::other),
        }
    }
}
