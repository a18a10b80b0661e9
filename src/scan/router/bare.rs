//! Routes the rows of a loose file that have no journal's prefix, such as those of a job's log.
//!
//! Whose such a line is depends on the lines before it, and the readers want it. So each becomes a record,
//! except in a run of quiet lines, which can change neither.

use std::ops::Range;

use super::Router;
use crate::extract::Quiet;
use crate::record::Author;
use crate::scan::Mark;
use crate::scan::matcher::Matcher;
use crate::scan::parsed::{Message, ParsedBlock};
use crate::text::{Texts, Time};

/// What the rows of one burst share.
#[derive(Clone, Copy)]
struct Shared<'b> {
    parsed: &'b ParsedBlock,
    time: Option<Time>,
    /// Left out if some row is not UTF-8.
    texts: Option<Texts<'b>>,
}

impl Router<'_> {
    #[inline(never)]
    pub(super) fn bare_rows(
        &mut self,
        parsed: &ParsedBlock,
        Range { start: mut row, end }: Range<usize>,
        time: Option<Time>,
        matcher: &mut Matcher<'_>,
    ) {
        let shared = Shared { parsed, time, texts: parsed.block.texts(&parsed.spans[row..end]) };
        while row < end {
            let quiet_end = row + parsed.messages[row..end].iter().take_while(|it| it.is_quiet).count();
            // The row after the quiet ones is taken in the same round.
            while row < end.min(quiet_end + 1) {
                row += self.quiet_rows(shared, row..quiet_end);
                if row < end {
                    self.bare_row(shared, row, matcher);
                    row += 1;
                }
            }
        }
    }

    /// Takes the leading ones of some quiet rows, as far as they only need to be counted and kept. Returns how
    /// many it took.
    #[inline(always)]
    fn quiet_rows(&mut self, Shared { parsed, time, texts }: Shared<'_>, rows: Range<usize>) -> usize {
        let is_possible = !rows.is_empty() && self.parser.is_at_rest() && self.readers.is_at_rest();
        let Some(texts) = texts.filter(|_| is_possible) else { return 0 };
        let (first, spans) = (self.number, &parsed.spans[rows.clone()]);
        let author = Author { host: None, component: self.layout.default };
        let tracker = self.sections.select(author, Mark { line: spans[0].number(first), time });
        let taken = tracker.routine(spans, &parsed.outcomes[rows.clone()], time, first);
        for (span, &Message { range, prefix, cues, .. }) in spans[..taken].iter().zip(&parsed.messages[rows])
        {
            let (prefix, text) = texts.at(span.range).split_at(prefix.into());
            let (number, message) = (span.number(first), parsed.block.at(range));
            self.readers.quiet(Quiet { number, time, prefix: prefix.as_bytes(), text, message, cues });
        }
        taken
    }

    #[inline(always)]
    fn bare_row(
        &mut self,
        Shared { parsed, time, texts }: Shared<'_>,
        row: usize,
        matcher: &mut Matcher<'_>,
    ) {
        let (line, entry) = parsed.row(row, self.number, time);
        let Message { prefix, cues, .. } = parsed.messages[row];
        let record = self.parser.bare_line(&line, &entry, prefix.into());
        match texts {
            Some(texts) => {
                self.readers.prepared(&record, &texts.at(parsed.spans[row].range)[prefix.into()..], cues)
            }
            None => self.readers.record(&record),
        }
        let known = Some(&parsed.outcomes[row]).filter(|_| record.component == self.layout.default);
        let author = Author { host: None, component: record.component };
        self.sections.select(author, Mark { line: line.number, time });
        self.sections.scan(&line, &record.entry(), known, matcher);
    }
}
