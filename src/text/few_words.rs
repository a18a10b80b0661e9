//! Searches a short text for a few short words.

use regex_automata::util::prefilter::Prefilter;
use regex_automata::{MatchKind, Span};

/// It is the search with which `regex` skips ahead. On a single line, that costs less to enter than an
/// automaton of `aho-corasick`, which has the same one inside. It finds whole words, and never a mere candidate.
pub(crate) struct FewWords(Option<Prefilter>);

impl FewWords {
    /// No word may be empty.
    pub(crate) fn new(words: &[impl AsRef<[u8]>]) -> Self {
        Self(Prefilter::new(MatchKind::LeftmostFirst, words))
    }

    /// Where the first of them starts, from the offset `from` on.
    #[inline]
    pub(crate) fn find(&self, text: &[u8], from: usize) -> Option<usize> {
        self.0.as_ref()?.find(text, Span { start: from, end: text.len() }).map(|found| found.start)
    }
}
