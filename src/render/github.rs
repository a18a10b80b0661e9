//! The report for GitHub Actions: workflow commands that become annotations.

use super::notice::Notice;
use super::{outline, printable};
use crate::report::{Evidence, Report, Verdict};
use crate::words::shortened;

/// GitHub shows this many annotations of each level for a step.
const MAX_OF_A_LEVEL: usize = 10;
/// The runner cuts a message after this many UTF-16 units.
const MAX_MESSAGE: usize = 4096;
const MAX_TITLE: usize = 200;

/// One line for each annotation. What failed is an error, and what else was found a warning.
pub(crate) fn annotations(report: &Report) -> String {
    let causes = report.causes.iter().enumerate();
    let mut notices: Vec<_> =
        causes.map(|(index, cause)| ("error", Notice::of_cause(report, index, cause))).collect();
    notices.truncate(MAX_OF_A_LEVEL);
    if notices.is_empty() {
        let level = match report.verdict {
            Verdict::NoFailure => "notice",
            Verdict::Insufficient => "warning",
            Verdict::Undetermined | Verdict::Diagnosed => "error",
        };
        notices.push((level, Notice::of_verdict(report)));
    }
    let asides = outline::asides(report).into_iter().take(MAX_OF_A_LEVEL - 1);
    notices.extend(asides.map(|(label, finding)| ("warning", Notice::of_aside(&label, finding))));
    notices.iter().map(|(level, notice)| command(level, notice)).collect()
}

fn command(level: &str, notice: &Notice<'_>) -> String {
    let place = notice.config.and_then(place).unwrap_or_default();
    let title = property(&format!("kinddx: {}", shortened(&notice.title, MAX_TITLE)));
    // Whole lines give way, since half a command would be another command.
    let mut room = MAX_MESSAGE;
    let fits =
        |line: &&String| room.checked_sub(line.encode_utf16().count() + 1).map(|left| room = left).is_some();
    let lines: Vec<_> = notice.lines.iter().take_while(fits).map(|line| data(line)).collect();
    format!("::{level} {place}title={title}::{}\n", lines.join("%0A"))
}

/// An annotation's file is one of the repository, which a config may be and a log is not.
fn place(config: &Evidence) -> Option<String> {
    let file = printable(config.file.trim_start_matches("./"));
    Some(format!("file={},line={},col={},", property(&file), config.line, config.column?))
}

/// The text has no line breaks left to encode.
fn data(text: &str) -> String {
    text.replace('%', "%25")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
