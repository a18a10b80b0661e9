//! Cuts a block into lines.

use memchr::{memchr_iter, memchr2, memchr3, memrchr};

use super::clean::{strip_colours, strip_escapes};

/// A longer line is given as overlapping windows of this size. A container runtime's partial line,
/// 16 KiB and a prefix, must fit in one.
pub(super) const WINDOW: usize = 17 << 10;
pub(crate) const OVERLAP: usize = 2 << 10;
/// How much of what precedes a line stays in reach, as its context.
pub(super) const HISTORY: usize = 1 << 10;
/// The lines of a block are listed only up to this many, so that the list stays smaller than the block.
const MAX_LISTED: usize = 8192;
const ESC: u8 = 0x1b;

/// A part of a stream. Its lines are in `bytes[start..end]`. An unfinished last one is left to the next block.
#[derive(Default)]
pub(crate) struct Block {
    pub(super) bytes: Vec<u8>,
    /// Where the text before its first line starts. That text is kept as context.
    pub(super) history: usize,
    pub(super) start: usize,
    pub(super) end: usize,
    /// Whether it starts with a later window of a long line.
    pub(super) continued: bool,
    pub(super) is_last: bool,
}

/// Where some bytes are in a block.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct ByteRange {
    start: u32,
    end: u32,
}

/// A line, or a window of a long one, as it is in its block.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct LineSpan {
    pub range: ByteRange,
    /// How many lines of the block end before it.
    index: u32,
    continued: bool,
    /// Whether it is a whole line, free of colour codes, carriage returns and zero bytes.
    pub is_clean: bool,
}

impl LineSpan {
    /// `first` is the number of the block's first line.
    pub(crate) fn number(self, first: u64) -> u64 {
        first + u64::from(self.index)
    }
}

/// A line with no colour codes and no line end.
pub(crate) struct Line<'a> {
    pub number: u64,
    pub text: &'a [u8],
    /// Whether this is a later window of a long line.
    pub continued: bool,
    /// The stream up to the line, as far as the block holds it.
    history: &'a [u8],
}

impl<'a> Line<'a> {
    /// A line with nothing before it.
    pub(crate) fn alone(number: u64, text: &'a [u8]) -> Self {
        Self { number, text, continued: false, history: &[] }
    }

    /// The line before this one, if it is short enough to be in reach.
    pub(crate) fn previous(&self) -> Option<Vec<u8>> {
        let reach = &self.history[self.history.len().saturating_sub(HISTORY)..];
        let before = reach.strip_suffix(b"\n")?;
        let start = memrchr(b'\n', before)
            .map(|at| at + 1)
            .or((self.number == 2 && reach.len() < HISTORY).then_some(0))?;
        let mut clean = Vec::new();
        strip_escapes(&before[start..], &mut clean);
        Some(clean)
    }
}

/// A part of a block that is known to be UTF-8.
#[derive(Clone, Copy)]
pub(crate) struct Texts<'a> {
    start: u32,
    text: &'a str,
}

impl<'a> Texts<'a> {
    /// The text of one of its spans.
    #[inline(always)]
    pub(crate) fn at(self, range: ByteRange) -> &'a str {
        &self.text[(range.start - self.start) as usize..(range.end - self.start) as usize]
    }
}

impl Block {
    #[inline]
    pub(crate) fn at(&self, range: ByteRange) -> &[u8] {
        &self.bytes[range.start as usize..range.end as usize]
    }

    /// The range of `part`, which is a slice of this block.
    #[inline]
    pub(crate) fn range_of(&self, part: &[u8]) -> ByteRange {
        let start = part.as_ptr().addr().wrapping_sub(self.bytes.as_ptr().addr()) as u32;
        ByteRange { start, end: start.wrapping_add(part.len() as u32) }
    }

    /// Replaces `spans` with those of its lines, and returns how many lines ended. Refuses a block whose lines
    /// are so short that a list of them would be many times its size.
    pub(crate) fn cut(&self, spans: &mut Vec<LineSpan>) -> Option<u64> {
        spans.clear();
        let ended = self.for_each_span(|span| {
            if spans.len() < MAX_LISTED {
                spans.push(span);
            }
        });
        if spans.len() == MAX_LISTED {
            spans.clear();
            return None;
        }
        Some(ended)
    }

    /// Cleans, where they are, the whole lines of `spans` that have colour codes. Zeros fill what that
    /// frees, and [`Line::previous`] drops those.
    pub(crate) fn uncolour(&mut self, spans: &mut [LineSpan]) {
        let mut clean = Vec::new();
        for span in spans.iter_mut().filter(|span| !span.is_clean && !span.continued) {
            let (before, after) = self.bytes[..self.end].split_at_mut(span.range.end as usize);
            let line = &mut before[span.range.start as usize..];
            if matches!(after, [b'\n', ..] | [b'\r', b'\n', ..]) && strip_colours(line, &mut clean) {
                let (text, freed) = line.split_at_mut(clean.len());
                text.copy_from_slice(&clean);
                freed.fill(0);
                (span.range.end, span.is_clean) = (span.range.start + clean.len() as u32, !line.is_empty());
            }
        }
    }

    /// Visits the block's lines in order, and returns how many ended in it.
    #[inline(always)]
    pub(crate) fn for_each_span(&self, mut visit: impl FnMut(LineSpan)) -> u64 {
        let (bytes, base) = (&self.bytes[..self.end], self.start as u32);
        // Most blocks have none of these bytes, so one search answers for all of their lines.
        let next_unclean = |from: u32| {
            memchr3(b'\r', ESC, 0, &bytes[from as usize..]).map_or(u32::MAX, |at| from + at as u32)
        };
        let (mut start, mut index, mut continued) = (base, 0, self.continued);
        let mut unclean = next_unclean(base);
        for at in memchr_iter(b'\n', &bytes[self.start..]).map(|at| base + at as u32) {
            let mut is_clean = !continued;
            if (at - start) as usize >= WINDOW {
                (start, continued) = cut_windows(&bytes[..at as usize], start, continued, index, &mut visit);
                is_clean = false;
            }
            let mut end = at;
            if unclean < at {
                end -= u32::from(at > start && bytes[at as usize - 1] == b'\r');
                is_clean &= unclean >= end;
                unclean = next_unclean(at);
            }
            visit(LineSpan { range: ByteRange { start, end }, index, continued, is_clean });
            (start, index, continued) = (at + 1, index + 1, false);
        }
        (start, continued) = cut_windows(bytes, start, continued, index, &mut visit);
        if self.is_last {
            visit(LineSpan {
                range: ByteRange { start, end: self.end as u32 },
                index,
                continued,
                is_clean: false,
            });
        }
        index.into()
    }

    /// Where [`Self::cut`] stops, and whether that is inside a long line.
    pub(super) fn stop(&self) -> (usize, bool) {
        let newline = memrchr(b'\n', &self.bytes[self.start..self.end]);
        let (start, continued) =
            newline.map_or((self.start, self.continued), |at| (self.start + at + 1, false));
        let (stop, continued) = cut_windows(&self.bytes[..self.end], start as u32, continued, 0, &mut drop);
        (stop as usize, continued)
    }

    /// A span as it is. `first` is the number of the block's first line.
    #[inline]
    pub(crate) fn line(&self, span: LineSpan, first: u64) -> Line<'_> {
        let (text, history) = (self.at(span.range), &self.bytes[self.history..span.range.start as usize]);
        Line { number: span.number(first), text, continued: span.continued, history }
    }

    /// Some consecutive spans as text, if they are all UTF-8. One check of them all costs far less than one of each.
    pub(crate) fn texts(&self, spans: &[LineSpan]) -> Option<Texts<'_>> {
        let range = ByteRange { start: spans.first()?.range.start, end: spans.last()?.range.end };
        Some(Texts { start: range.start, text: simdutf8::basic::from_utf8(self.at(range)).ok()? })
    }

    /// A span, cleaned. One that carriage returns divide, as a spinner's do, is given piece by
    /// piece under one number.
    pub(crate) fn lines(
        &self,
        span: LineSpan,
        first: u64,
        scratch: &mut Vec<u8>,
        mut visit: impl FnMut(&Line<'_>),
    ) {
        let line = self.line(span, first);
        if span.is_clean {
            return visit(&line);
        }
        let mut start = 0;
        for end in memchr_iter(b'\r', line.text).chain([line.text.len()]) {
            let mut text = &line.text[start..end];
            if memchr2(ESC, 0, text).is_some() {
                strip_escapes(text, scratch);
                text = scratch;
            }
            if !text.is_empty() || (start == 0 && end == line.text.len() && end > 0) {
                visit(&Line { text, ..line });
            }
            start = end + 1;
        }
    }
}

/// Cuts windows off a line that runs to the end of `bytes`, until the rest is shorter than one. Returns
/// where that starts, and whether it continues a window.
#[cold]
fn cut_windows(
    bytes: &[u8],
    mut start: u32,
    mut continued: bool,
    index: u32,
    visit: &mut impl FnMut(LineSpan),
) -> (u32, bool) {
    while let Some(window) = bytes[start as usize..].get(..WINDOW) {
        // A long line with only carriage returns is cut at one of them.
        let (length, step) = memrchr(b'\r', window).map_or((WINDOW, WINDOW - OVERLAP), |at| (at, at + 1));
        let range = ByteRange { start, end: start + length as u32 };
        visit(LineSpan { range, index, continued, is_clean: false });
        (start, continued) = (start + step as u32, length == WINDOW);
    }
    (start, continued)
}
