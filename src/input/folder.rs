//! Reads files and folders of this machine.

use std::fs::{self, File};
use std::path::Path;
use std::sync::atomic::Ordering::Relaxed;

use walkdir::WalkDir;

use super::format::{self, Format};
use super::{Location, Walk, largest_first, place, stream, zip};
use crate::error::describe;

pub(super) fn read_path<T: Send>(walk: &Walk<'_, T>, at: &Location, path: &Path) {
    match fs::metadata(path) {
        Err(error) => walk.damage(at, describe(&error)),
        Ok(metadata) if metadata.is_dir() => read_folder(walk, at, path),
        Ok(metadata) => {
            walk.budget.progress.total.fetch_add(metadata.len(), Relaxed);
            if walk.budget.admit(&walk.path(at), 0, metadata.len()) {
                read_file(walk, at, path, metadata.is_file());
            }
        }
    }
}

fn read_folder<T: Send>(walk: &Walk<'_, T>, at: &Location, root: &Path) {
    let inside = |path: &Path| at.join(&path.strip_prefix(root).unwrap_or(path).to_string_lossy());
    let real_root = fs::canonicalize(root).unwrap_or_else(|_| root.to_owned());
    let name = walk.path(at);
    let mut files = Vec::new();
    let entries = WalkDir::new(root).min_depth(1).into_iter();
    for entry in entries.filter_entry(|entry| !stream::is_litter(&entry.file_name().to_string_lossy())) {
        let entry = match entry {
            Ok(entry) if entry.file_type().is_dir() => continue,
            Ok(entry) => entry,
            Err(error) => {
                let reason = error.io_error().map_or_else(|| error.to_string(), describe);
                walk.damage(&inside(error.path().unwrap_or(root)), reason);
                continue;
            }
        };
        let at = inside(entry.path());
        match entry.path_is_symlink().then(|| fs::canonicalize(entry.path())) {
            Some(Ok(to)) if !to.starts_with(&real_root) && place::is_of_export(&walk.path(&at)) => {
                walk.damage(&at, "a link that leads out of the input; copy the folder with `cp -RL`");
                continue;
            }
            Some(to) if !to.as_ref().is_ok_and(|to| to.starts_with(&real_root)) => {
                walk.skip(&at, "a link that leads out of the input, or nowhere");
                continue;
            }
            _ => {}
        }
        match fs::metadata(entry.path()) {
            // A linked folder is inside the input, so it is read under its own name.
            Ok(metadata) if metadata.is_dir() => {}
            Ok(metadata) if !metadata.is_file() => walk.skip(&at, "not a regular file"),
            Ok(metadata) if !walk.budget.admit(&name, 1, metadata.len()) => return,
            Ok(metadata) => files.push((metadata.len(), (at, entry.into_path()))),
            Err(error) => walk.damage(&at, describe(&error)),
        }
    }
    walk.budget.progress.total.fetch_add(files.iter().map(|(size, _)| size).sum(), Relaxed);
    largest_first(files, |(at, path)| read_file(walk, at, path, true));
}

/// Only a `regular` file can be read at any offset, as a zip needs.
fn read_file<T: Send>(walk: &Walk<'_, T>, at: &Location, path: &Path, regular: bool) {
    let file = match File::open(path) {
        Ok(file) => file,
        Err(error) => return walk.damage(at, describe(&error)),
    };
    if !regular {
        return stream::read_input(walk, at, &file, true);
    }
    let (head, reader) = stream::peek(&file);
    match format::sniff(&head) {
        Format::Zip => zip::read(walk, at, &file, true),
        format => stream::read_input(walk, at, reader, format != Format::Plain && at.inner.is_empty()),
    }
}
