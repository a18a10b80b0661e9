//! Does the work on a block that needs no other block, so that any thread can do it.
//!
//! It takes a pass each to cut, to parse and to match. In a short loop the processor
//! overlaps the cache misses of several lines.

use super::matcher::{Key, Matcher, Outcome};
use crate::component::Component;
use crate::extract::{CueSearch, Cues};
use crate::record::Layout;
use crate::text::{self, Block, ByteRange, Entry, LastStamp, Level, Line, LineSpan, Origin, Prefix, Time};

/// After a block in which few messages were repeats, so many do without the memos.
const BLOCKS_WITHOUT_MEMOS: u32 = 63;

/// A block, with what each of its lines says.
#[derive(Default)]
pub(super) struct ParsedBlock {
    pub block: Block,
    /// How many lines end in the block. Left out if they are too many to have rows.
    pub lines: Option<u64>,
    pub bursts: Vec<Burst>,
    /// These three have one entry, a row, for each line.
    pub spans: Vec<LineSpan>,
    pub messages: Vec<Message>,
    pub outcomes: Vec<Outcome>,
    keys: Vec<Key>,
}

/// Consecutive rows from one program in one second.
pub(super) struct Burst {
    /// Left out if the rows have only their spans: they need cleaning, or what they mean depends
    /// on the lines before them.
    pub source: Option<LineSource>,
    pub rows: std::ops::Range<usize>,
}

/// Who wrote a burst, and when.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct LineSource {
    pub time: Option<Time>,
    pub host: Option<ByteRange>,
    pub component: Component,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Message {
    pub range: ByteRange,
    level: Level,
    /// The rest is only for a bare line of a loose file. This is the length of its CI system's prefix.
    pub prefix: u16,
    pub cues: Cues,
    /// Whether it is a klog line below the level of an error, in which no reader can find anything to start.
    pub is_quiet: bool,
}

impl Message {
    /// That of a bare line of a loose file, after a CI system's prefix of this length.
    #[inline(always)]
    fn bare(
        block: &Block,
        prefix: usize,
        (level, message): (Level, &[u8]),
        cues: Cues,
        is_klog: bool,
    ) -> Self {
        let is_quiet = is_klog && matches!(level, Level::Info | Level::Warning) && cues.is_quiet(message);
        // A whole line is shorter than a window.
        Self { range: block.range_of(message), level, prefix: prefix as u16, cues, is_quiet }
    }
}

impl ParsedBlock {
    /// Replaces the rows with those of the block.
    pub(super) fn fill(&mut self, layout: Layout, matcher: &mut Matcher<'_>) {
        self.lines = self.block.cut(&mut self.spans);
        self.block.uncolour(&mut self.spans);
        self.parse(layout, &matcher.cue_search);
        match matcher.blocks_without_memos.checked_sub(1) {
            Some(left) => {
                matcher.blocks_without_memos = left;
                self.work_out(matcher);
            }
            None => {
                let (before, rows) = (matcher.misses, self.messages.len());
                self.recall(matcher);
                // The first blocks of a log have only new messages, whatever follows.
                let is_in_vain = before > 10 * rows && (matcher.misses - before) * 8 > rows * 7;
                matcher.blocks_without_memos = if is_in_vain { BLOCKS_WITHOUT_MEMOS } else { 0 };
            }
        }
    }

    /// A row of a burst that has this `time`. `first` is the number of the block's first line.
    #[inline(always)]
    pub(super) fn row(&self, row: usize, first: u64, time: Option<Time>) -> (Line<'_>, Entry<'_>) {
        let Message { range, level, .. } = self.messages[row];
        (self.block.line(self.spans[row], first), Entry { time, level, ..Entry::bare(self.block.at(range)) })
    }

    #[inline(never)]
    fn parse(&mut self, layout: Layout, search: &CueSearch) {
        let Self { block, bursts, spans, messages, .. } = self;
        bursts.clear();
        messages.clear();
        let mut stamp = LastStamp::default();
        while let Some(&span) = spans.get(messages.len()) {
            let start = messages.len();
            let source = match read(block, span, layout, &mut stamp) {
                None => {
                    messages.push(Message::default());
                    None
                }
                Some((source, entry, prefix)) => {
                    let later = spans[start + 1..].iter().take_while(|span| span.is_clean);
                    let (first, later) =
                        ((entry.level, entry.message), later.map(|span| block.at(span.range)));
                    if layout.mixed && entry.origin == Origin::Unknown {
                        messages.push(read_bare(block, search, block.at(span.range), first));
                        messages
                            .extend(later.map_while(|line| {
                                read_stamped(block, search, line, source.time, &mut stamp)
                            }));
                    } else {
                        let message = |(level, text)| Message {
                            range: block.range_of(text),
                            level,
                            ..Message::default()
                        };
                        messages.push(message(first));
                        messages.extend(later.map_while(|line| prefix.read(line)).map(message));
                    }
                    Some(source)
                }
            };
            // Bursts of one host share one place for its name, so that routing reads that from its own cache.
            let last_host = bursts.last().and_then(|last| last.source?.host);
            let source = source.map(|source| match last_host.zip(source.host) {
                Some((last, own)) if block.at(last) == block.at(own) => {
                    LineSource { host: last_host, ..source }
                }
                _ => source,
            });
            match bursts.last_mut() {
                Some(last) if last.source == source => last.rows.end = messages.len(),
                _ => bursts.push(Burst { source, rows: start..messages.len() }),
            }
        }
    }

    /// Finds the outcomes where most messages are repeats.
    #[inline(never)]
    fn recall(&mut self, matcher: &mut Matcher<'_>) {
        let Self { block, bursts, messages, outcomes, keys, .. } = self;
        keys.clear();
        for burst in &*bursts {
            let key = |message: &Message| match burst.source {
                Some(source) => matcher.key(block.at(message.range), source.component, message.level),
                None => Key::default(),
            };
            keys.extend(messages[burst.rows.clone()].iter().map(key));
        }
        // No branch waits for the cache here, so they all come from memory at once.
        outcomes.clear();
        outcomes.extend(keys.iter().map(|key| *matcher.guess(*key)));
        for burst in &*bursts {
            let Some(LineSource { component, .. }) = burst.source else { continue };
            for row in burst.rows.clone() {
                if keys[row] != outcomes[row].key {
                    let Message { range, level, .. } = messages[row];
                    outcomes[row] = matcher.outcome(keys[row], block.at(range), component, level);
                }
            }
        }
    }

    #[inline(never)]
    fn work_out(&mut self, matcher: &mut Matcher<'_>) {
        let Self { block, bursts, messages, outcomes, .. } = self;
        outcomes.clear();
        for Burst { source, rows } in &*bursts {
            let message = |&Message { range, cues, level, .. }| (block.at(range), cues, level);
            match source {
                Some(source) => {
                    matcher.search(messages[rows.clone()].iter().map(message), source.component, outcomes)
                }
                None => outcomes.resize(rows.end, Outcome::default()),
            }
        }
        matcher.settle(|row| block.at(messages[row].range), outcomes);
    }
}

/// Parses a line that can be understood alone.
#[inline]
fn read<'b>(
    block: &'b Block,
    span: LineSpan,
    layout: Layout,
    stamp: &mut LastStamp,
) -> Option<(LineSource, Entry<'b>, Prefix<'b>)> {
    let (entry, prefix) = span.is_clean.then(|| Entry::parse_with_prefix(block.at(span.range), stamp))?;
    let (host, component) = layout.speaker(entry.origin)?;
    let needs_context = entry.partial || layout.may_carry_lines(&entry);
    let source = LineSource { time: entry.time, host: host.map(|host| block.range_of(host)), component };
    (!needs_context && !entry.message.is_empty()).then_some((source, entry, prefix))
}

/// Adds the cues to what [`read`] has found in a bare line of a loose file.
#[inline(always)]
fn read_bare(block: &Block, search: &CueSearch, line: &[u8], found: (Level, &[u8])) -> Message {
    let printed = text::as_printed(line);
    let body = printed.trim_ascii_start();
    let logged = text::klog(body).map(|(_, logged)| logged);
    let searched = logged.unwrap_or(body);
    // The message may start before that, as it does under the name of a job that opens with a bracket.
    let cues = if searched.as_ptr() <= found.1.as_ptr() { search.cues(searched) } else { Cues::default() };
    Message::bare(block, line.len() - printed.len(), found, cues, logged.is_some())
}

/// Does the work of both for most lines of a long job's log: those that the runner stamped in the second `time`, and
/// that have no other prefix and no other output in them.
#[inline(always)]
fn read_stamped(
    block: &Block,
    search: &CueSearch,
    line: &[u8],
    time: Option<Time>,
    stamp: &mut LastStamp,
) -> Option<Message> {
    let (_, printed) = stamp.read(line).filter(|(own, _)| Some(*own) == time)?;
    let (prefix, body) = (line.len() - printed.len(), printed.trim_ascii_start());
    if let Some(found) = text::klog(body.trim_ascii_end()) {
        let cues = search.cues(found.1);
        return cues.lacks_output.then(|| Message::bare(block, prefix, found, cues, true));
    }
    let (level, message) = Entry::unprefixed(body).filter(|(_, message)| !message.is_empty())?;
    let cues = search.cues(body);
    let may_carry_lines = (!cues.lacks_output || message.starts_with(b"{"))
        && Layout::default().may_carry_lines(&Entry::bare(message));
    (!may_carry_lines).then(|| Message::bare(block, prefix, (level, message), cues, false))
}
