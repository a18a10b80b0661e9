//! Sends the records of one file to its tracks and to the readers.
//!
//! [`Router::line`] is the plain way. For the rows of a parsed block there are short cuts, which tests
//! compare with it: a row's matches and cues are worked out already, and rows that only need counting are
//! counted together.

mod bare;
mod rejoined;

use std::collections::VecDeque;

use super::matcher::Matcher;
use super::parsed::{LineSource, ParsedBlock};
use super::sections::Sections;
use super::{Mark, Section};
use crate::extract::{Extracted, Readers};
use crate::record::{Author, Form, Layout, Parser, PodName, Record, Sink};
use crate::signature::Database;
use crate::text::{Line, Wrapped};

/// What is known of a file's lines before the first is read.
#[derive(Default)]
pub(super) struct Context {
    /// The lines that a terminal may have wrapped, in order.
    pub wrapped: Vec<Wrapped>,
    /// The pod whose log it is, by the path of a loose file.
    pub pod: Option<PodName>,
}

pub(super) struct Router<'a> {
    layout: Layout,
    /// The number of the next block's first line.
    number: u64,
    parser: Parser,
    sections: Sections<'a>,
    readers: Readers,
    /// The lines still to come that a terminal may have wrapped.
    wrapped: VecDeque<Wrapped>,
}

/// Where the parser's records go.
struct Targets<'t, 'a, 'm> {
    sections: &'t mut Sections<'a>,
    /// Only a loose file has them.
    readers: Option<&'t mut Readers>,
    matcher: &'t mut Matcher<'m>,
}

impl Sink for Targets<'_, '_, '_> {
    #[inline]
    fn record(&mut self, record: &Record<'_>) {
        if let Some(readers) = self.readers.as_mut().filter(|_| record.host.is_none()) {
            if record.form == Form::Carried { readers.carried(record) } else { readers.record(record) }
        }
        if record.form == Form::Carrier || record.message.is_empty() {
            return;
        }
        if !record.continued {
            let author = Author { host: record.host, component: record.component };
            self.sections.select(author, Mark { line: record.line, time: record.time });
        }
        self.sections.scan(record.raw, &record.entry(), None, self.matcher);
    }
}

impl<'a> Router<'a> {
    pub(super) fn new(database: &'a Database, layout: Layout, context: Context) -> Self {
        Self {
            layout,
            number: 1,
            parser: Parser::new(layout, context.pod),
            sections: Sections::new(database, layout.mixed),
            readers: Readers::default(),
            wrapped: context.wrapped.into(),
        }
    }

    /// Takes the file's next block.
    pub(super) fn block(&mut self, parsed: &ParsedBlock, matcher: &mut Matcher<'_>) {
        let (block, first, mut scratch) = (&parsed.block, self.number, Vec::new());
        for burst in &parsed.bursts {
            let mut rows = burst.rows.clone();
            while let Some(mut row) = rows.next() {
                let is_free = self.wrapped.is_empty() && self.parser.is_between_lines();
                let Some(LineSource { time, host, component }) = burst.source.filter(|_| is_free) else {
                    block.lines(parsed.spans[row], first, &mut scratch, |line| self.line(line, matcher));
                    continue;
                };
                if self.layout.mixed && host.is_none() {
                    self.bare_rows(parsed, row..rows.end, time, matcher);
                    break;
                }
                let author = Author { host: host.map(|host| block.at(host)), component };
                let tracker =
                    self.sections.select(author, Mark { line: parsed.spans[row].number(first), time });
                row += tracker.routine(
                    &parsed.spans[row..rows.end],
                    &parsed.outcomes[row..rows.end],
                    time,
                    first,
                );
                if row < rows.end {
                    let (line, entry) = parsed.row(row, first, time);
                    self.sections.scan(&line, &entry, Some(&parsed.outcomes[row]), matcher);
                }
                rows.start = row + 1;
            }
        }
        self.number += parsed.lines.unwrap_or_else(|| {
            block
                .for_each_span(|span| block.lines(span, first, &mut scratch, |line| self.line(line, matcher)))
        });
    }

    #[inline(never)]
    fn line(&mut self, line: &Line<'_>, matcher: &mut Matcher<'_>) {
        if !line.continued {
            self.rejoined(line, matcher);
        }
        let (parser, mut targets) = self.split(matcher);
        parser.line(line, &mut targets);
    }

    fn split<'t, 'm>(&'t mut self, matcher: &'t mut Matcher<'m>) -> (&'t mut Parser, Targets<'t, 'a, 'm>) {
        let readers = self.layout.mixed.then_some(&mut self.readers);
        (&mut self.parser, Targets { sections: &mut self.sections, readers, matcher })
    }

    pub(super) fn finish(mut self, matcher: &mut Matcher<'_>) -> (Vec<Section>, Extracted) {
        let (parser, mut targets) = self.split(matcher);
        parser.finish(&mut targets);
        let extracted = Extracted { has_pod_logs: self.parser.has_dumped_logs(), ..self.readers.finish() };
        (self.sections.finish(), extracted)
    }
}
