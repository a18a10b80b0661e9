//! Turns the lines of one file into records.

use super::PodName;
use super::author::{Author, Authors};
use super::embedded::Embedded;
use super::{Form, Layout, MAX_JOINED, Record, Sink, journal};
use crate::text::{self, Entry, Line, Origin};

pub(crate) struct Parser {
    layout: Layout,
    authors: Authors,
    embedded: Embedded,
    /// The pieces so far of a line on a container's standard output, and of one on its standard error.
    pieces: [Vec<u8>; 2],
    last_line: u64,
}

impl Parser {
    /// `pod` is the one whose log the file is, if its path tells that and its layout does not.
    pub(crate) fn new(layout: Layout, pod: Option<PodName>) -> Self {
        let authors = Authors::new(layout, pod);
        Self { layout, authors, embedded: Embedded::default(), pieces: Default::default(), last_line: 0 }
    }

    /// Whether a line with a whole prefix of its own means the same here as anywhere, so that a
    /// caller may leave it out.
    #[inline]
    pub(crate) fn is_between_lines(&self) -> bool {
        self.pieces.iter().all(Vec::is_empty)
    }

    /// Whether a bare line that has a level, and is no heading of a pod's log, would be the file's own and change
    /// nothing here. A caller may leave such a line out.
    #[inline]
    pub(crate) fn is_at_rest(&self) -> bool {
        self.authors.is_at_rest()
    }

    /// Whether the file has held the logs of pods under the headings of `kubectl cluster-info dump`.
    pub(crate) fn has_dumped_logs(&self) -> bool {
        self.authors.has_dumped_logs()
    }

    /// Who would have written a line, were it the next.
    pub(crate) fn author_of<'e>(&self, entry: &Entry<'e>) -> Author<'e> {
        self.authors.clone().next(entry, entry.message)
    }

    pub(crate) fn line(&mut self, line: &Line<'_>, sink: &mut impl Sink) {
        match line.continued {
            true => self.give(line, &Entry::bare(line.text), Form::Plain, sink),
            false => self.parsed_line(line, Entry::parse(line.text), sink),
        }
    }

    /// As [`Self::line`], for a caller that has parsed the line already.
    #[inline]
    pub(crate) fn parsed_line(&mut self, line: &Line<'_>, entry: Entry<'_>, sink: &mut impl Sink) {
        self.last_line = line.number;
        if entry.partial || !self.pieces[usize::from(entry.stderr)].is_empty() {
            self.give(line, &entry, Form::Carrier, sink);
            return self.join(line, entry, sink);
        }
        if !self.layout.may_carry_lines(&entry) {
            return self.give(line, &entry, Form::Plain, sink);
        }
        if let Some(logged) = journal::Json::parse(entry.message) {
            self.give(line, &entry, Form::Carrier, sink);
            logged.entries().for_each(|inner| self.give(line, &inner, Form::Carried, sink));
        } else if self.layout.mixed
            && let Some(output) = self.embedded.output(&entry)
        {
            self.give(line, &entry, Form::Carrier, sink);
            for text in output.split_terminator(['\n', '\r']).map(str::as_bytes) {
                let inner = Entry::parse(text);
                let inner = Entry { time: inner.time.or(entry.time), ..inner };
                sink.record(&self.record(line, &inner, Form::Carried, (&[], text::as_printed(text))));
            }
        } else {
            self.give(line, &entry, Form::Plain, sink);
        }
    }

    /// The record of a line that is known to be whole, to carry no others and to have no journal's prefix.
    /// It must come between lines. Its first `prefix` bytes are those that [`text::as_printed`] takes off.
    #[inline(always)]
    pub(crate) fn bare_line<'r>(
        &'r mut self,
        line: &'r Line<'_>,
        entry: &Entry<'r>,
        prefix: usize,
    ) -> Record<'r> {
        self.last_line = line.number;
        self.record(line, entry, Form::Plain, line.text.split_at(prefix))
    }

    fn join(&mut self, line: &Line<'_>, entry: Entry<'_>, sink: &mut impl Sink) {
        let mut joined = std::mem::take(&mut self.pieces[usize::from(entry.stderr)]);
        // Parsing has trimmed the last piece, whose first character may be a space between words.
        let piece =
            if entry.partial { entry.message } else { text::cri_payload(line.text).unwrap_or(entry.message) };
        joined.extend_from_slice(piece);
        if entry.partial && joined.len() < MAX_JOINED {
            self.pieces[usize::from(entry.stderr)] = joined;
        } else {
            let mut whole = Entry { message: &joined, ..entry };
            whole.take_level();
            self.give(line, &whole, Form::Carried, sink);
        }
    }

    #[inline]
    fn give(&mut self, line: &Line<'_>, entry: &Entry<'_>, form: Form, sink: &mut impl Sink) {
        let printed = match (form, entry.origin) {
            (Form::Carried, _) => (&[][..], entry.message),
            _ if line.continued => (&[][..], line.text),
            (_, Origin::Journal { .. }) => (&[][..], entry.message),
            _ => line.text.split_at(line.text.len() - text::as_printed(line.text).len()),
        };
        sink.record(&self.record(line, entry, form, printed));
    }

    #[inline(always)]
    fn record<'r>(
        &'r mut self,
        line: &'r Line<'_>,
        entry: &Entry<'r>,
        form: Form,
        (prefix, text): (&'r [u8], &'r [u8]),
    ) -> Record<'r> {
        let author = match line.continued || (form == Form::Carrier && !self.layout.mixed) {
            true => self.authors.last(),
            false => self.authors.next(entry, text),
        };
        Record {
            line: line.number,
            time: entry.time,
            host: author.host,
            component: author.component,
            in_script: self.authors.quotations.is_in_script(),
            pod: self.authors.pod(),
            level: entry.level,
            prefix,
            text,
            message: entry.message,
            continued: line.continued,
            form,
            raw: line,
        }
    }

    /// Gives what is left: a container may die in mid-line.
    pub(crate) fn finish(&mut self, sink: &mut impl Sink) {
        for pieces in std::mem::take(&mut self.pieces).iter().filter(|pieces| !pieces.is_empty()) {
            let mut entry = Entry::bare(pieces);
            entry.take_level();
            self.give(&Line::alone(self.last_line, pieces), &entry, Form::Carried, sink);
        }
    }
}
