//! Reads a tar archive, member by member.

use std::cell::Cell;
use std::io::{self, BufRead, BufReader, Read};

use super::stream::skip_zeros;
use super::{Location, Walk, stream};

/// The `tar` crate holds a long name or an extended header in memory, whatever size it claims.
const MAX_HEADERS: u64 = 1 << 20;

/// A reader that fails once an allowance is used up.
struct Rationed<'a> {
    reader: &'a mut dyn Read,
    allowance: &'a Cell<u64>,
}

impl Read for Rationed<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.reader.read(buffer)?;
        let left = self.allowance.get().checked_sub(read as u64);
        self.allowance.set(left.ok_or_else(|| io::Error::other("a header of over 1 MiB"))?);
        Ok(read)
    }
}

/// Also reads the archives that `cat` has put after the first. Reading to the end makes a decompressor
/// verify its checksum.
pub(super) fn read<T: Send>(walk: &Walk<'_, T>, at: &Location, reader: &mut dyn Read) -> io::Result<()> {
    let mut reader = BufReader::new(reader);
    loop {
        read_one(walk, at, &mut reader)?;
        if walk.budget.is_spent() {
            return Ok(());
        }
        // `read_one` has taken the first of two closing blocks, or met the end of an archive that was cut
        // between two members.
        if reader.fill_buf()?.is_empty() {
            return Err(io::Error::other("it has no end mark"));
        }
        skip_zeros(&mut reader)?;
        if reader.fill_buf()?.is_empty() {
            return Ok(());
        }
    }
}

fn read_one<T: Send>(walk: &Walk<'_, T>, at: &Location, reader: &mut dyn Read) -> io::Result<()> {
    let name = walk.path(at);
    let allowance = Cell::new(MAX_HEADERS);
    let mut archive = tar::Archive::new(Rationed { reader, allowance: &allowance });
    for entry in archive.entries()? {
        let mut entry = entry?;
        if !walk.budget.admit(&name, 1, entry.size()) {
            return Ok(());
        }
        allowance.set(entry.size().saturating_add(MAX_HEADERS));
        let path = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
        if !walk.budget.admit_name(&name, &path) {
            return Ok(());
        }
        let kind = entry.header().entry_type();
        let mut data: Box<dyn Read> = match kind.is_gnu_sparse() {
            // Its holes come from nothing, as a decompressor's bytes do.
            true => Box::new(walk.budget.unpacked(name.clone(), &mut entry)),
            false => Box::new(&mut entry),
        };
        // A link's target, if it is in the archive, is read under its own name.
        if (kind.is_file() || kind.is_gnu_sparse()) && !stream::is_litter(&path) && !path.ends_with('/') {
            stream::read(walk, &at.join(&path), &mut data);
        }
        io::copy(&mut data, &mut io::sink())?;
        allowance.set(MAX_HEADERS);
    }
    Ok(())
}
