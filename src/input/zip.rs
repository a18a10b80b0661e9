//! Reads a zip's members in parallel, through its central directory.

use std::io::{self, BufReader, Read};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use flate2::Decompress;
use regex_automata::util::pool::Pool;
use zip::{CompressionMethod, ZipArchive};

use super::inflate::Inflating;
use super::read_at::{Buffered, Cursor, ReadAt};
use super::{Location, Scratch, Walk, largest_first, salvage, stream};
use crate::error::describe;

pub(super) const ENCRYPTED: &str = "an encrypted zip; unpack it with its password and give the folder";
pub(super) const OTHER_METHOD: &str =
    "packed by a zip method other than deflate; unpack the zip and give the folder";
const METHODS: [CompressionMethod; 2] = [CompressionMethod::STORE, CompressionMethod::DEFLATE];

/// Reads a zip that arrives as a stream. It must be kept whole first, since its directory is at its end.
pub(super) fn spool<T: Send>(walk: &Walk<'_, T>, at: &Location, reader: &mut dyn Read) {
    if !walk.budget.descend(&walk.path(at), at.depth + 1) {
        return;
    }
    let mut copy = Scratch::new(walk.inputs[at.input].held());
    if let Err(error) = io::copy(reader, &mut copy) {
        walk.damage(at, format!("the zip is cut short: {}", describe(&error)));
    }
    copy.with_contents(|contents| read(walk, at, contents, false));
}

/// If `is_input`, the file's bytes have not been counted yet.
pub(super) fn read<T: Send>(walk: &Walk<'_, T>, at: &Location, file: &dyn ReadAt, is_input: bool) {
    let at = Location { depth: at.depth + 1, ..at.clone() };
    let name = walk.path(&at);
    let size = file.size();
    // Bytes that are read twice, as those of overlapping members are, count once.
    let uncounted = AtomicU64::new(if is_input { size } else { 0 });
    let count = |bytes: u64| {
        let left = uncounted.fetch_update(Relaxed, Relaxed, |left| Some(left.saturating_sub(bytes)));
        walk.budget.count_packed(bytes.min(left.unwrap_or(0)));
    };
    let cursor = Cursor { file, size, position: 0, count: &count };
    let declared = declared_members(cursor);
    if !walk.budget.descend(&name, at.depth) || !walk.budget.foresee(&name, declared) {
        return;
    }
    let mut archive = match ZipArchive::new(Buffered(BufReader::new(cursor))) {
        // The crate keeps one member of each name.
        Ok(archive) if archive.offset() == 0 && (archive.len() as u64) < declared => {
            if salvage::read(walk, &at, BufReader::new(cursor)) < declared {
                walk.damage(&at, "the zip has fewer members than its directory lists");
            }
            return;
        }
        // A later start is the directory of a zip that is stored inside a damaged one.
        Ok(archive) if archive.offset() == 0 => archive,
        _ => {
            walk.damage(
                &at,
                "the zip is cut short or corrupt: it has no directory, so members may be missing",
            );
            salvage::read(walk, &at, BufReader::new(cursor));
            return;
        }
    };
    let mut members = Vec::new();
    for index in 0..archive.len() {
        let path = archive.name_for_index(index).and_then(Result::ok).unwrap_or_default().into_owned();
        match archive.by_index_raw(index) {
            Ok(entry) if !walk.budget.admit(&name, 1, entry.size()) => return,
            _ if !walk.budget.admit_name(&name, &path) => return,
            Ok(entry) if entry.is_dir() || entry.is_symlink() || stream::is_litter(&path) => {}
            Ok(entry) if entry.encrypted() => walk.damage(&at, ENCRYPTED),
            Ok(entry) if !METHODS.contains(&entry.compression()) => {
                walk.damage(&at.join(&path), OTHER_METHOD)
            }
            Ok(entry) => members.push((entry.size(), (index, at.join(&path)))),
            Err(error) => walk.damage(&at.join(&path), format!("corrupt in the zip: {error}")),
        }
    }
    if members.iter().map(|(size, _)| size).sum::<u64>() > walk.budget.room_to_unpack(uncounted.load(Relaxed))
    {
        return walk.budget.refuse_ratio(&name);
    }
    let inflaters = Pool::new(|| Decompress::new(false));
    largest_first(members, |(index, at)| match archive.clone().by_index_raw(*index) {
        Ok(entry) if entry.compression() == zip::CompressionMethod::Deflated && entry.size() > 0 => {
            let (crc, mut inflater) = (entry.crc32(), inflaters.get());
            let entry = Inflating::new(BufReader::with_capacity(32 << 10, entry), &mut inflater, crc);
            stream::read(walk, at, &mut walk.budget.unpacked(walk.path(at), entry));
        }
        _ => match archive.clone().by_index(*index) {
            Ok(entry) => stream::read(walk, at, &mut walk.budget.unpacked(walk.path(at), entry)),
            Err(error) => walk.damage(at, format!("corrupt in the zip: {error}")),
        },
    });
}

/// The count in the end record, or 0 if a long comment hides that.
fn declared_members(mut cursor: Cursor<'_>) -> u64 {
    cursor.position = cursor.size.saturating_sub(1024);
    let mut tail = Vec::new();
    // A fault is met again, and reported, when the directory is read.
    let _ = cursor.read_to_end(&mut tail);
    let count = || {
        let (before, end) = tail.split_at(memchr::memmem::rfind(&tail, b"PK\x05\x06")?);
        // A Zip64 record with no locator before the end record is that of a stored member.
        if !before.last_chunk::<20>().is_some_and(|locator| locator.starts_with(b"PK\x06\x07")) {
            return Some(u16::from_le_bytes(*end.get(10..)?.first_chunk()?).into());
        }
        let record = memchr::memmem::rfind(before, b"PK\x06\x06")?;
        Some(u64::from_le_bytes(*before.get(record + 32..)?.first_chunk()?))
    };
    count().unwrap_or(0)
}
