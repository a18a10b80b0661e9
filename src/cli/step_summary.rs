//! The summary of a GitHub Actions step.

use std::io::{self, Write};
use std::path::Path;

use crate::{Error, Report, render};

/// GitHub drops the whole of a step's summary that is larger.
const MAX_SUMMARY: u64 = 1 << 20;

/// Adds the Markdown report to the summary of the GitHub Actions step, if this is one.
pub(super) fn append(report: &Report) -> anyhow::Result<()> {
    let Some(path) = std::env::var_os("GITHUB_STEP_SUMMARY").filter(|path| !path.is_empty()) else {
        return Ok(());
    };
    let path = Path::new(&path);
    let named = |error: io::Error| Error::io(path, &error);
    let mut file = std::fs::File::options().append(true).create(true).open(path).map_err(named)?;
    let used = file.metadata().map_err(named)?.len();
    // What is there may not end its last line.
    let gap = if used > 0 { "\n\n" } else { "" };
    let room = usize::try_from(MAX_SUMMARY.saturating_sub(used)).unwrap_or(0).saturating_sub(gap.len());
    let text = render::markdown_within(report, room);
    if text.len() > room {
        super::warn(&format!("{}: the step's summary is full, so the report is not in it", path.display()));
        return Ok(());
    }
    Ok(file.write_all(format!("{gap}{text}").as_bytes()).map_err(named)?)
}
