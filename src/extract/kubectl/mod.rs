//! Reads what kubectl prints: tables, descriptions, JSON and YAML.
//!
//! These may fill a file or stand in the middle of a CI log. The reader waits for a line that opens
//! one, then gives the following lines to that block until it ends. Every line of a log comes by, so
//! the checks for an opening look at a line's last byte first, and allocate nothing.

mod command;
mod describe;
mod json;
pub(super) mod kinds;
mod manifest;
mod margin;
mod passage;
mod status;
mod store;
mod table;
#[cfg(test)]
mod tests;
mod values;
mod yaml;

use std::sync::LazyLock;

use memchr::memmem::Finder;

use self::command::Commands;
use self::describe::Description;
use self::json::Json;
use self::margin::Margin;
use self::store::Store;
use self::table::Table;
use self::yaml::Yaml;
use super::{Cues, Quiet};
use crate::model::object::{Dump, Reference};
use crate::record::{Form, Record};
use crate::text::{OVERLAP, Time};

/// A block survives this many foreign lines in a row, such as warnings on kubectl's standard error.
const MAX_STRAYS: u32 = 3;
/// The events of a description may be this far apart, since a message can have many lines.
const MAX_MESSAGE_LINES: u64 = 40;

static GAP: LazyLock<Finder<'static>> = LazyLock::new(|| Finder::new("  "));

#[derive(Default)]
pub(super) struct Reader {
    open: Option<Open>,
    context: Context,
    /// Whether the file opens with kubectl's output. It is then no pod's log, even if it is named after one.
    is_dump: bool,
}

/// What all blocks share.
#[derive(Default)]
struct Context {
    store: Store,
    commands: Commands,
    /// The object whose `Events:` are being printed, and the last line of those so far.
    described: Option<(Reference, u64)>,
}

impl Context {
    /// Takes a line that is neither a command nor a part of an object.
    #[inline(always)]
    fn other_line(&mut self, line: Line<'_>) {
        self.store.other_line(line);
        self.commands.other_line(line, &mut self.store);
    }
}

struct Open {
    block: Box<dyn Block>,
    margin: Margin,
    strays: u32,
}

/// A table, a description or a document that has begun.
trait Block: Send {
    fn line(&mut self, line: Line<'_>, context: &mut Context) -> Fit;

    /// Takes more of a line that is too long to be given whole.
    fn more(&mut self, _line: Line<'_>, _context: &mut Context) {}

    fn finish(self: Box<Self>, context: &mut Context);
}

/// What a line is to the open block.
#[derive(Clone, Copy, PartialEq)]
enum Fit {
    Taken,
    /// Not its own, but the block may go on after it.
    Stray,
    /// The block ended before this line.
    Ended,
}

/// A line without its margin.
#[derive(Clone, Copy)]
struct Line<'a> {
    number: u64,
    time: Option<Time>,
    text: &'a [u8],
}

impl<'a> Line<'a> {
    fn of(record: &Record<'_>, text: &'a [u8]) -> Self {
        Self::new(record.line, record.time, text)
    }

    fn new(number: u64, time: Option<Time>, text: &'a [u8]) -> Self {
        Self { number, time: time.filter(|time| time.has_year()), text }
    }

    fn indent(self) -> usize {
        self.text.len() - self.text.trim_ascii_start().len()
    }
}

impl Reader {
    #[inline]
    pub(super) fn record(&mut self, record: &Record<'_>, cues: Cues) {
        if record.pod.is_some() && record.line > 1 && !self.is_dump {
            // A pod's log may quote objects that are long out of date.
            self.close();
        } else if record.form == Form::Carrier && Json::opens(record.text, record.message).is_none() {
            // The lines that it carries follow.
        } else if record.continued {
            if let (Some(open), Some(text)) = (&mut self.open, record.text.get(OVERLAP..)) {
                open.block.more(Line::of(record, text), &mut self.context);
            }
        } else if record.in_script {
            self.close();
            self.context.commands.script_line(record.message);
        } else if !self.goes_on(record) {
            self.look_at(record, cues);
        }
    }

    pub(super) fn is_at_rest(&self) -> bool {
        self.open.is_none()
    }

    #[inline(always)]
    pub(super) fn quiet(&mut self, line: &Quiet<'_>) {
        self.context.other_line(Line::new(line.number, line.time, line.message));
    }

    pub(super) fn finish(mut self) -> Dump {
        self.close();
        self.context.store.finish()
    }

    /// Whether the open block takes the line.
    fn goes_on(&mut self, record: &Record<'_>) -> bool {
        let Some(open) = &mut self.open else { return false };
        let fit = open.block.line(Line::of(record, open.margin.strip(record.text)), &mut self.context);
        open.strays = if fit == Fit::Taken { 0 } else { open.strays + 1 };
        if fit == Fit::Ended || open.strays > MAX_STRAYS {
            self.close();
        }
        fit == Fit::Taken
    }

    fn close(&mut self) {
        if let Some(open) = self.open.take() {
            open.block.finish(&mut self.context);
        }
    }

    /// Takes a line that is no part of a block so far.
    fn look_at(&mut self, record: &Record<'_>, Cues { lacks_output, .. }: Cues) {
        let message = record.message.strip_prefix(b"# ").unwrap_or(record.message).trim_ascii_start();
        if message.is_empty() {
            return;
        }
        let text = record.text.trim_ascii_end();
        let has_gap = !lacks_output && GAP.find(message).is_some();
        let opening = (Table::opens(text))
            .or_else(|| Json::opens(text, message))
            .or_else(|| (!lacks_output).then(|| Yaml::opens(text)).flatten())
            .or_else(|| has_gap.then(|| Description::opens(text)).flatten());
        if let Some((at, mut block)) = opening {
            self.close();
            self.is_dump |= record.line == 1 && record.pod.is_some();
            block.line(Line::of(record, &record.text[at..]), &mut self.context);
            self.open = Some(Open { block, margin: Margin::new(&text[..at]), strays: 0 });
        } else if command::is_echo(message) || (!lacks_output && command::names_kubectl(message)) {
            self.close();
            self.context.described = None;
            self.context.commands.echo(message);
        } else if !(has_gap && table::read_lone_row(Line::of(record, message), &mut self.context)) {
            self.context.other_line(Line::of(record, message));
        }
    }
}

/// A block that a line opens, and where in the line it starts.
type Opening = Option<(usize, Box<dyn Block>)>;
