//! Tells the lines that a person wrote, such as a script, a comment or a commit's title, from a program's output.

use crate::text::{Entry, Level};

/// What the lines so far say about the next one.
#[derive(Clone, Default)]
pub(super) struct Quotations {
    passage: Passage,
    /// The command in the last heading of a step.
    heading: Vec<u8>,
    /// Whether the file is TAP, as bats prints it. A test's output then starts with `#`.
    is_tap: bool,
    has_begun: bool,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Passage {
    #[default]
    Output,
    /// `##[group]Run make test`, with which GitHub Actions opens a step.
    ScriptHeading,
    /// The step's script and environment, which follow.
    EchoedScript,
    /// The whole file is a script.
    ScriptFile,
    /// An entry of `git log`, whose message is indented.
    Commit,
}

impl Quotations {
    /// Whether the last line was part of a script. The line that announces one is not.
    pub(super) fn is_in_script(&self) -> bool {
        matches!(self.passage, Passage::EchoedScript | Passage::ScriptFile)
    }

    /// Whether the file has begun, and no quotation is under way.
    #[inline]
    pub(super) fn is_at_rest(&self) -> bool {
        self.has_begun && self.passage == Passage::Output
    }

    /// Whether a person wrote the line, and not a program that ran.
    pub(super) fn is_quotation(&mut self, entry: &Entry<'_>, text: &[u8]) -> bool {
        // No command, comment or title opens with a level.
        if entry.level != Level::Unknown && self.is_at_rest() {
            return false;
        }
        let message = entry.message;
        let is_first = !std::mem::replace(&mut self.has_begun, true);
        self.passage = match self.passage {
            _ if is_first && text.starts_with(b"#!/") && entry.time.is_none() => Passage::ScriptFile,
            // A bug report may open with the script, and go on with what it printed.
            Passage::ScriptFile if text.starts_with(b"Creating cluster") || text.starts_with(b"ERROR: ") => {
                Passage::Output
            }
            Passage::ScriptFile if entry.level == Level::Unknown && entry.time.is_none() => {
                Passage::ScriptFile
            }
            _ if let Some(command) = message.strip_prefix(b"##[group]Run ") => {
                command.clone_into(&mut self.heading);
                Passage::ScriptHeading
            }
            Passage::ScriptHeading if is_the_runners_group(&self.heading, message) => Passage::EchoedScript,
            Passage::EchoedScript if !message.starts_with(b"##[") => Passage::EchoedScript,
            _ if text.strip_prefix(b"commit ").is_some_and(starts_with_commit_id) => Passage::Commit,
            Passage::Commit if is_part_of_commit(text) => Passage::Commit,
            _ => Passage::Output,
        };
        self.is_tap |=
            matches!(text, [b'1', b'.', b'.', b'0'..=b'9', ..] | [b'o', b'k', b' ', b'0'..=b'9', ..])
                || text.starts_with(b"not ok ");
        self.passage != Passage::Output
            || matches!(message, [b'+', b' ', ..] | [b'+', b'+', b' ', ..])
            || (!self.is_tap && is_comment(message))
            || is_commit_title(message)
            || is_title_variable(message)
    }
}

/// A script may open a group of its own, with a title in plain words such as "Run tests". The runner's group
/// is named after a command, which it then repeats.
fn is_the_runners_group(heading: &[u8], next: &[u8]) -> bool {
    let is_prose = heading.iter().all(|byte| byte.is_ascii_alphanumeric() || b" -,".contains(byte));
    !next.starts_with(b"##[") && (!is_prose || next == heading || matches!(next, b"with:" | b"env:"))
}

/// A comment, or root's prompt. People also comment out the output that they paste, so a line that goes
/// on as a program's would is none.
fn is_comment(message: &[u8]) -> bool {
    let Some(rest) = message.strip_prefix(b"# ") else { return false };
    let rest = Entry::parse(rest);
    let opens_as_error = rest.message.get(..6).is_some_and(|word| word.eq_ignore_ascii_case(b"error:"));
    rest.level == Level::Unknown && rest.time.is_none() && !opens_as_error
}

/// Seven to twelve or forty hexadecimal digits, as git abbreviates a commit or spells it out.
fn starts_with_commit_id(text: &[u8]) -> bool {
    let id = text.iter().take_while(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f')).count();
    matches!(id, 7..=12 | 40) && text.get(id).is_none_or(|next| b" ].".contains(next))
}

fn is_part_of_commit(text: &[u8]) -> bool {
    let openings = ["    ", "Author", "Date:", "Merge:", "Commit"];
    text.is_empty() || openings.iter().any(|opening| text.starts_with(opening.as_bytes()))
}

/// ```text
/// HEAD is now at 1a2b3c4 Fix "too many open files" in watcher (#123)
/// 1a2b3c4 Fix "too many open files" in watcher (#123)
/// [main 1a2b3c4] Fix "too many open files" in watcher (#123)
/// Commit message: "Fix 'too many open files' in watcher"
/// ```
fn is_commit_title(message: &[u8]) -> bool {
    let opens = |opening: &str| message.starts_with(opening.as_bytes());
    match message.first() {
        // A table of containers starts with an id too, but has wide gaps. A plain number is no id.
        Some(b'0'..=b'9' | b'a'..=b'f') if starts_with_commit_id(message) => {
            let mut words = message.split(|&byte| byte == b' ');
            let is_number = words.next().is_some_and(|id| id.iter().all(u8::is_ascii_digit));
            !is_number && words.next().is_some_and(|word| !word.is_empty())
        }
        Some(b'[') => {
            let inside = message.split(|&byte| byte == b']').next().unwrap_or_default();
            let id = inside.rsplit(|&byte| byte == b' ').next().filter(|id| id.len() < inside.len());
            id.is_some_and(|id| {
                starts_with_commit_id(id) && !id.contains(&b'.') && !id.iter().all(u8::is_ascii_digit)
            })
        }
        Some(b'H' | b'P' | b'C' | b'M') => {
            ["HEAD is now at ", "Previous HEAD position was ", "Commit message: ", "Merge pull request #"]
                .into_iter()
                .any(opens)
        }
        _ => false,
    }
}

/// The variables in which CI systems pass a title on, as `env` prints them: `CI_COMMIT_TITLE=Fix it`.
fn is_title_variable(message: &[u8]) -> bool {
    let name =
        &message[..message.iter().take_while(|&&byte| byte.is_ascii_uppercase() || byte == b'_').count()];
    let endings = ["_TITLE", "_BODY", "COMMIT_MESSAGE", "COMMIT_DESCRIPTION", "SOURCEVERSIONMESSAGE"];
    matches!(message.get(name.len()), Some(b'=' | b':'))
        && endings.iter().any(|end| name.ends_with(end.as_bytes()))
}
