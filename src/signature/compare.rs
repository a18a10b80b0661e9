//! Lets the benchmark run kinddx with a crate in place of one of our own searches.
//!
//! Only a build with the feature `compare` has this module. `KINDDX_WITHOUT` names the search to replace.

use std::sync::LazyLock;

use aho_corasick::AhoCorasick;

use super::{Pattern, PatternId};

pub(super) fn is_off(search: &str) -> bool {
    #[expect(clippy::disallowed_methods, reason = "only the benchmark builds this")]
    static WITHOUT: LazyLock<Option<String>> = LazyLock::new(|| std::env::var("KINDDX_WITHOUT").ok());
    WITHOUT.as_deref() == Some(search)
}

/// Does the work of [`super::Anchors`] with one automaton.
pub(super) struct Automaton(AhoCorasick, Vec<PatternId>);

impl Automaton {
    pub(super) fn new(patterns: Vec<(PatternId, &Pattern)>) -> Self {
        let automaton = AhoCorasick::new(patterns.iter().map(|(_, pattern)| &pattern.definition.anchor));
        let automaton = automaton.expect("the benchmark's anchors fit in an automaton");
        Self(automaton, patterns.into_iter().map(|(id, _)| id).collect())
    }

    pub(super) fn find(&self, message: &[u8], found: &mut Vec<PatternId>) {
        found.extend(self.0.find_overlapping_iter(message).map(|one| self.1[one.pattern().as_usize()]));
    }
}
