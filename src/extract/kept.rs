//! Keeps the first and the last lines of some output, however long it is.

use super::output::{Line, clip};
use crate::model::test::OutputLine;
use crate::text::Time;

/// The most that is kept of the first lines of some output, and again of its last.
const MAX_BYTES: usize = 12 << 10;

/// The first `FIRST` and the last `LAST` lines of some output, without its empty ones.
///
/// Every line of a job's log comes by, so they share one buffer, which is cleared out only now and then.
#[derive(Clone, Default)]
pub(super) struct Kept<const FIRST: usize, const LAST: usize> {
    text: String,
    lines: Vec<Place>,
    /// `lines[..first]` are the first lines.
    first: usize,
}

#[derive(Clone, Copy)]
struct Place {
    number: u64,
    time: Option<Time>,
    /// Where its text starts. It ends where the next one's starts.
    start: usize,
}

/// What a test or a step printed.
pub(super) type Output = Kept<0, 100>;
/// Why it says that it failed.
pub(super) type Message = Kept<20, 40>;

impl<const FIRST: usize, const LAST: usize> Kept<FIRST, LAST> {
    #[inline]
    pub(super) fn push(&mut self, line: &Line<'_>) {
        if line.body.is_empty() {
            return;
        }
        if self.lines.is_empty() {
            self.text.reserve(80 * LAST);
            self.lines.reserve(LAST / 2);
        }
        if self.first < FIRST && self.lines.len() == self.first && self.text.len() < MAX_BYTES {
            self.first += 1;
        } else if self.lines.len() > FIRST + 5 * LAST || self.text.len() > 6 * MAX_BYTES {
            self.clear_out();
        }
        self.lines.push(Place { number: line.number, time: line.time, start: self.text.len() });
        clip(line.text, &mut self.text);
    }

    fn start(&self, index: usize) -> usize {
        self.lines.get(index).map_or(self.text.len(), |line| line.start)
    }

    /// The index of the oldest of the last lines. The newest does not count towards their bytes.
    fn oldest(&self) -> usize {
        let newest = self.lines.last().map_or(0, |line| line.start);
        let small_enough = self.lines.partition_point(|line| newest - line.start > MAX_BYTES);
        small_enough.max(self.first).max(self.lines.len().saturating_sub(LAST))
    }

    /// Drops the lines between the first ones and the last ones.
    #[cold]
    fn clear_out(&mut self) {
        let oldest = self.oldest();
        let gone = self.start(self.first)..self.start(oldest);
        self.lines.drain(self.first..oldest);
        self.lines[self.first..].iter_mut().for_each(|line| line.start -= gone.len());
        self.text.drain(gone);
    }

    /// Forgets its lines, and gives its buffers to another.
    pub(super) fn recycle(&mut self) -> Self {
        let Self { mut text, mut lines, .. } = std::mem::take(self);
        text.clear();
        lines.clear();
        Self { text, lines, first: 0 }
    }

    /// Forgets the latest line.
    pub(super) fn pop(&mut self) {
        self.clear_out();
        self.text.truncate(self.lines.pop().map_or(0, |line| line.start));
        self.first = self.first.min(self.lines.len());
    }

    pub(super) fn iter(&self) -> impl DoubleEndedIterator<Item = Line<'_>> {
        (0..self.first).chain(self.oldest()..self.lines.len()).map(|index| {
            let Place { number, time, start } = self.lines[index];
            Line { time, ..Line::at(number, &self.text[start..self.start(index + 1)]) }
        })
    }

    pub(super) fn is_empty(&self) -> bool {
        self.lines.is_empty()
    }

    /// The lines, without the indentation that they share.
    pub(super) fn into_lines(self) -> Vec<OutputLine> {
        let shared = self.iter().map(|line| line.indent()).min().unwrap_or(0);
        let dedent =
            |Line { number, time, text, .. }| OutputLine { number, time, text: text[shared..].to_owned() };
        self.iter().map(dedent).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_ends_of_any_output_are_kept() {
        for (count, width) in [(1, 1), (3, 1), (5, 1), (6, 1), (1000, 1), (1000, 4000)] {
            let text = |number: u64| format!("{number:0width$}");
            let mut kept = Kept::<2, 3>::default();
            (1..=count + 1).for_each(|number| kept.push(&Line::at(number, &format!("  {}", text(number)))));
            kept.pop();
            let found: Vec<_> = kept.into_lines().into_iter().map(|line| (line.number, line.text)).collect();
            // The line that was forgotten has taken the place of one.
            let expected = (1..=count).filter(|&number| number <= 2 || number + 2 > count);
            assert_eq!(found, expected.map(|number| (number, text(number))).collect::<Vec<_>>());
        }
    }

    #[test]
    fn of_long_lines_fewer_are_kept() {
        let (mut kept, text) = (Output::default(), "x".repeat(1024));
        for number in 1..=200 {
            kept.push(&Line::at(number, &text));
            // Twelve fill the room, and the newest is kept whatever its length.
            assert!(kept.iter().map(|line| line.number).eq(number.saturating_sub(12).max(1)..=number));
        }
    }
}
