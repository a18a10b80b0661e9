//! Finds a few short literals in a line. Unlike an automaton, it costs next to nothing to build.

use aho_corasick::Span;
use aho_corasick::packed::Searcher;
use memchr::memmem::Finder;

const BITS: usize = 1 << 14;

pub(crate) struct Literals {
    literals: Vec<Box<[u8]>>,
    /// Finds where one of four bytes or more starts, unless the processor is too simple or they are too many.
    searcher: Option<Searcher>,
    /// Serves otherwise: one bit for the hash of each literal's first four bytes.
    openings: Vec<u64>,
    /// The literals that have no four bytes.
    tiny: Vec<(usize, Finder<'static>)>,
}

fn bit(opening: [u8; 4]) -> usize {
    (u32::from_le_bytes(opening).wrapping_mul(0x9E37_79B1) >> (32 - BITS.trailing_zeros())) as usize
}

impl Literals {
    pub(crate) fn new<'a>(literals: impl IntoIterator<Item = &'a str>) -> Self {
        let literals: Vec<Box<[u8]>> = literals.into_iter().map(|text| text.as_bytes().into()).collect();
        let (mut openings, mut tiny) = (vec![0; BITS / 64], Vec::new());
        for (index, literal) in literals.iter().enumerate() {
            match literal.first_chunk().copied().map(bit) {
                Some(bit) => openings[bit / 64] |= 1 << (bit % 64),
                None => tiny.push((index, Finder::new(literal).into_owned())),
            }
        }
        let searcher = Searcher::new(literals.iter().filter(|literal| literal.len() >= 4));
        Self { literals, searcher, openings, tiny }
    }

    /// The index of each literal that `text` holds, perhaps more than once.
    pub(crate) fn find<'a>(&'a self, text: &'a [u8]) -> impl Iterator<Item = usize> {
        let starts = std::iter::successors(self.next_start(text, 0), |at| self.next_start(text, at + 1));
        let starting_at = move |at: usize| {
            let is_there = move |literal: &[u8]| {
                literal.first_chunk::<4>() == text[at..].first_chunk() && text[at..].starts_with(literal)
            };
            (0..self.literals.len()).filter(move |&index| is_there(&self.literals[index]))
        };
        let tiny = self.tiny.iter().filter_map(|(index, finder)| finder.find(text).map(|_| *index));
        starts.flat_map(starting_at).chain(tiny)
    }

    fn next_start(&self, text: &[u8], from: usize) -> Option<usize> {
        if let Some(searcher) = &self.searcher {
            return searcher.find_in(text, Span { start: from, end: text.len() }).map(|found| found.start());
        }
        let may_open = |opening: &[u8; 4]| {
            let bit = bit(*opening);
            self.openings[bit / 64] >> (bit % 64) & 1 != 0
        };
        text[from..].array_windows().position(may_open).map(|at| from + at)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn literals_are_found_up_to_the_last_byte() {
        let mut literals = Literals::new(["fail", "failed", "ok", "absent", "ailed"]);
        for _ in ["with the searcher", "without"] {
            for padding in 0..70 {
                let text = format!("{}ok, it failed", "-".repeat(padding));
                assert_eq!(literals.find(text.as_bytes()).collect::<Vec<_>>(), [0, 1, 4, 2]);
            }
            literals.searcher = None;
        }
    }
}
