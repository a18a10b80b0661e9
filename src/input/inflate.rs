//! Inflates a zip's member with an inflater that the caller keeps for the next one.
//!
//! The zip crate makes a new one for each member. Those leave holes in the heap that the next does not fit,
//! which for 40,000 members come to a gigabyte.

use std::io::{self, BufRead, ErrorKind, Read};

use flate2::{Crc, Decompress, FlushDecompress, Status};

pub(super) struct Inflating<'a, R> {
    packed: R,
    inflater: &'a mut Decompress,
    has_ended: bool,
    crc: Crc,
    /// What the zip's directory gives.
    expected_crc: u32,
}

impl<'a, R: BufRead> Inflating<'a, R> {
    pub(super) fn new(packed: R, inflater: &'a mut Decompress, expected_crc: u32) -> Self {
        inflater.reset(false);
        Self { packed, inflater, has_ended: false, crc: Crc::new(), expected_crc }
    }
}

impl<R: BufRead> Read for Inflating<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while !self.has_ended && !buffer.is_empty() {
            let (packed, before) =
                (self.packed.fill_buf()?, (self.inflater.total_in(), self.inflater.total_out()));
            let status = self.inflater.decompress(packed, buffer, FlushDecompress::None);
            let (taken, made) =
                (self.inflater.total_in() - before.0, (self.inflater.total_out() - before.1) as usize);
            self.packed.consume(taken as usize);
            let status =
                status.map_err(|_| io::Error::new(ErrorKind::InvalidInput, "corrupt deflate stream"))?;
            self.has_ended = status == Status::StreamEnd;
            if made > 0 {
                self.crc.update(&buffer[..made]);
                return Ok(made);
            } else if taken == 0 && !self.has_ended {
                return Err(io::Error::new(ErrorKind::UnexpectedEof, "incomplete deflate stream"));
            }
        }
        match self.has_ended && self.crc.sum() != self.expected_crc {
            true => Err(io::Error::new(ErrorKind::InvalidData, "Invalid checksum")),
            false => Ok(0),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_inflater_serves_whole_and_damaged_members_in_turn() {
        let (text, mut packed, mut crc) = ("a line\n".repeat(9000), Vec::new(), Crc::new());
        let mut encoder = flate2::read::DeflateEncoder::new(text.as_bytes(), Default::default());
        encoder.read_to_end(&mut packed).unwrap();
        crc.update(text.as_bytes());
        let mut inflater = Decompress::new(false);
        let mut read = |packed, crc| {
            io::read_to_string(Inflating::new(packed, &mut inflater, crc)).map_err(|error| error.kind())
        };
        assert_eq!(read(&packed[..packed.len() / 2], crc.sum()), Err(ErrorKind::UnexpectedEof));
        assert_eq!(read(&[0xff; 9], crc.sum()), Err(ErrorKind::InvalidInput));
        assert_eq!(read(&packed, !crc.sum()), Err(ErrorKind::InvalidData));
        assert_eq!(read(&packed, crc.sum()), Ok(text));
    }
}
