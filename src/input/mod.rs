//! Turns inputs into byte streams, each tagged with its place in an export.
//!
//! Containers are told by content. Nothing is unpacked to disk. Only [`disk`] uses the file system.

mod budget;
mod decompress;
mod disk;
mod format;
mod inflate;
#[cfg(feature = "web")]
pub(crate) mod lent;
pub(crate) mod manifest;
mod place;
mod read_ahead;
mod read_at;
mod salvage;
mod stream;
mod tar;
mod walk;
mod zip;

use std::io::Read;
use std::path::PathBuf;
use std::sync::Arc;

pub(crate) use self::budget::Progress;
pub(crate) use self::disk::{Disk, Scratch};
pub(crate) use self::format::is_report;
pub(crate) use self::place::{FileKind, Place, Pod, decompressed_name};
pub(crate) use self::walk::read;
use self::walk::{Location, Walk, largest_first};
use crate::report::Unread;

/// Something to diagnose: a folder, an archive, a log or a kind config.
#[derive(Clone, Debug)]
pub struct Input(Source);

#[derive(Clone, Debug)]
enum Source {
    Path(PathBuf),
    Stdin,
    /// A file that stands in for a stream of this name.
    Copy(String, PathBuf),
    Bytes(String, Arc<[u8]>),
    #[cfg(feature = "web")]
    Lent(Arc<lent::Lent>),
}

impl Input {
    /// A file or folder. A kind config in it is checked together with the kubelet's drop-in files that
    /// its `extraMounts` name, wherever on this machine those are. [`Self::bytes`] reads no other file.
    pub fn path(path: impl Into<PathBuf>) -> Self {
        Self(Source::Path(path.into()))
    }

    /// A file that holds what a stream gave. It is called by the stream's name.
    pub(crate) fn copy_of(name: String, file: PathBuf) -> Self {
        Self(Source::Copy(name, file))
    }

    /// Standard input.
    pub fn stdin() -> Self {
        Self(Source::Stdin)
    }

    /// A file's contents, which the report calls `name`.
    pub fn bytes(name: impl Into<String>, bytes: impl Into<Arc<[u8]>>) -> Self {
        Self(Source::Bytes(name.into(), bytes.into()))
    }

    /// How many of its bytes the caller holds in memory.
    pub(crate) fn held(&self) -> usize {
        if let Source::Bytes(_, bytes) = &self.0 { bytes.len() } else { 0 }
    }

    /// What a report calls it.
    pub(crate) fn name(&self) -> String {
        match &self.0 {
            Source::Path(path) if cfg!(windows) => path.to_string_lossy().replace('\\', "/"),
            Source::Path(path) => path.to_string_lossy().into_owned(),
            Source::Stdin => "stdin".to_owned(),
            Source::Bytes(name, _) | Source::Copy(name, _) => name.clone(),
            #[cfg(feature = "web")]
            Source::Lent(lent) => lent.name.clone(),
        }
    }
}

/// One file of an input.
#[derive(Clone, Debug)]
pub(crate) struct Member {
    /// Its path, starting with the input's own.
    pub path: String,
    /// Its path as reports give it: inside the input, unless that would be ambiguous.
    pub shown: String,
    pub place: Place,
    /// Is there if `path` is a file of this machine, rather than a member of an archive or a stream.
    pub disk: Option<Disk>,
}

/// Reads a member, which ends early if it is damaged, or says why it is of no use.
pub(crate) type Visitor<'a, T> = &'a (dyn Fn(&Member, &mut dyn Read) -> Result<T, Unfit> + Sync);

/// Why a visitor made nothing of a member.
#[derive(Debug)]
pub(crate) enum Unfit {
    /// It holds no logs, for this reason.
    Skipped(&'static str),
    /// It may hold logs, but cannot be read for this reason. The verdict is then never `no-failure`.
    Damaged(&'static str),
    /// It is past this limit, which ends the whole diagnosis.
    PastLimit(&'static str),
}

/// What the visitor made of each member, in order of path, and what could not be read.
pub(crate) struct Contents<T> {
    pub members: Vec<(Member, T)>,
    pub bytes: u64,
    /// Files that hold no logs.
    pub skipped: Vec<Unread>,
    /// Files that may hold logs, and were not read to their end.
    pub damaged: Vec<Unread>,
}
