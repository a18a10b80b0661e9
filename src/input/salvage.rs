//! Reads what is left of a zip that has lost its central directory, by its local headers.
//!
//! The `zip` crate's streaming reader cannot do this: it stops at the first fault, and at a member
//! whose size follows its data.

use std::io::{self, BufRead, Read, Seek, SeekFrom};

use flate2::bufread::DeflateDecoder;

use super::{Location, Walk, stream, zip};

const LOCAL_HEADER: &[u8] = b"PK\x03\x04";
const STORED: u16 = 0;
const DEFLATED: u16 = 8;
const FLAG_ENCRYPTED: u16 = 1;
const FLAG_SIZE_FOLLOWS: u16 = 8;

struct Header {
    name: String,
    flags: u16,
    method: u16,
    packed_size: u32,
}

/// Returns how many members it met.
pub(super) fn read<T: Send>(walk: &Walk<'_, T>, at: &Location, mut reader: impl BufRead + Seek) -> u64 {
    let (name, mut met) = (walk.path(at), 0);
    while let Ok(header) = next_header(&mut reader) {
        if !walk.budget.admit(&name, 1, 0) || !walk.budget.admit_name(&name, &header.name) {
            break;
        }
        let member = at.join(&header.name);
        let read = |data: &mut dyn Read| {
            let mut data = walk.budget.unpacked(walk.path(&member), data);
            if !header.name.ends_with(['/', '\\']) && !stream::is_litter(&header.name) {
                stream::read(walk, &member, &mut data);
            }
            // The member's reader has reported any fault. This only finds the end of its data.
            let _ = io::copy(&mut data, &mut io::sink());
        };
        match header.method {
            _ if header.flags & FLAG_ENCRYPTED != 0 => walk.damage(at, zip::ENCRYPTED),
            DEFLATED => read(&mut DeflateDecoder::new(&mut reader)),
            STORED => match stored_size(&header, &mut reader) {
                Ok(size) => read(&mut (&mut reader).take(size)),
                Err(_) => break,
            },
            _ => walk.damage(&member, zip::OTHER_METHOD),
        }
        met += 1;
    }
    met
}

fn next_header(reader: &mut impl BufRead) -> io::Result<Header> {
    skip_past(reader, LOCAL_HEADER)?;
    let mut fixed = [0; 26];
    reader.read_exact(&mut fixed)?;
    let number = |at: usize| u16::from_le_bytes([fixed[at], fixed[at + 1]]);
    let mut name = vec![0; number(22).into()];
    reader.read_exact(&mut name)?;
    io::copy(&mut reader.take(number(24).into()), &mut io::sink())?;
    Ok(Header {
        name: String::from_utf8_lossy(&name).into_owned(),
        flags: number(2),
        method: number(4),
        packed_size: u32::from(number(14)) | u32::from(number(16)) << 16,
    })
}

/// Stored data of no stated size ends at its descriptor, or with the file.
fn stored_size(header: &Header, reader: &mut (impl BufRead + Seek)) -> io::Result<u64> {
    if header.flags & FLAG_SIZE_FOLLOWS == 0 && header.packed_size != u32::MAX {
        return Ok(header.packed_size.into());
    }
    let start = reader.stream_position()?;
    let mark: &[u8] = if header.flags & FLAG_SIZE_FOLLOWS == 0 { LOCAL_HEADER } else { b"PK\x07\x08" };
    let mark_size = skip_past(reader, mark).map_or(0, |()| mark.len() as u64);
    let size = reader.stream_position()? - mark_size - start;
    reader.seek(SeekFrom::Start(start))?;
    Ok(size)
}

/// `mark` starts with a byte that it does not repeat.
fn skip_past(reader: &mut impl BufRead, mark: &[u8]) -> io::Result<()> {
    let mut matched = 0;
    while matched < mark.len() {
        if matched == 0 {
            match reader.skip_until(mark[0])? {
                0 => return Err(io::ErrorKind::UnexpectedEof.into()),
                _ => matched = 1,
            }
        } else if *reader.fill_buf()?.first().ok_or(io::ErrorKind::UnexpectedEof)? == mark[matched] {
            reader.consume(1);
            matched += 1;
        } else {
            matched = 0;
        }
    }
    Ok(())
}
