//! A signature's regex, whose prefilter and automaton are each made on first use.

use std::sync::OnceLock;

use regex_automata::meta::{self, Regex};
use regex_automata::util::syntax;
use regex_automata::{Anchored, Input, PatternID};

use super::prefilter::{Filtered, Prefilter};

/// Builds a signature's regex, in which `.` and classes match bytes. The error is one line.
pub(super) fn compile(source: &str) -> Result<Regex, String> {
    /// The most that one thread keeps of one regex's lazy DFA.
    const MAX_CACHE: usize = 128 << 10;
    meta::Builder::new()
        .syntax(syntax::Config::new().unicode(false).utf8(false))
        .configure(meta::Config::new().utf8_empty(false).hybrid_cache_capacity(MAX_CACHE))
        .build(source)
        .map_err(|error| {
            let text = error.syntax_error().map_or_else(|| "it is too large".to_owned(), ToString::to_string);
            text.lines().last().unwrap_or_default().trim_start_matches("error: ").to_owned()
        })
}

/// Each method takes the regex's source, which must be the same every time.
#[derive(Default)]
pub(super) struct Lazy {
    prefilter: OnceLock<Prefilter>,
    compiled: OnceLock<Option<Regex>>,
}

impl Lazy {
    pub(super) fn is_match(&self, source: &str, text: &[u8]) -> bool {
        match self.filter(source, text) {
            Filtered::NotBefore(start) => {
                self.compiled(source).is_some_and(|regex| regex.is_match(Input::new(text).range(start..)))
            }
            decided => decided == Filtered::Match,
        }
    }

    pub(super) fn group_names(&self, source: &str) -> impl Iterator<Item = &str> + use<'_> {
        let names = self.compiled(source).map(|regex| regex.group_info().pattern_names(PatternID::ZERO));
        names.into_iter().flatten().flatten()
    }

    /// Visits the named groups of the first match, and returns whether there is one.
    pub(super) fn for_each_group(
        &self,
        source: &str,
        text: &[u8],
        visit: &mut dyn FnMut(&str, &[u8]),
    ) -> bool {
        let start = match self.filter(source, text) {
            Filtered::NoMatch => return false,
            Filtered::Match => 0,
            Filtered::NotBefore(start) => start,
        };
        let Some(regex) = self.compiled(source) else { return false };
        // The regex's own type for groups would allocate, and touch a count that all threads share.
        let (mut few, mut many, groups) = ([None; 16], Vec::new(), regex.group_info());
        let slots = few.get_mut(..groups.slot_len()).unwrap_or_else(|| {
            many.resize(groups.slot_len(), None);
            &mut many
        });
        let input = Input::new(text).range(start..);
        let mut search = |anchored| regex.search_slots(&input.clone().anchored(anchored), slots).is_some();
        // Most matches start at the first literal, and a search that knows its start takes one pass, not three.
        if !((start > 0 && search(Anchored::Yes)) || search(Anchored::No)) {
            return false;
        }
        for (name, ends) in groups.pattern_names(PatternID::ZERO).zip(slots.as_chunks().0) {
            if let (Some(name), [Some(start), Some(end)]) = (name, ends) {
                visit(name, &text[start.get()..end.get()]);
            }
        }
        true
    }

    fn filter(&self, source: &str, text: &[u8]) -> Filtered {
        #[cfg(feature = "compare")]
        if super::compare::is_off("prefilter") {
            return Filtered::NotBefore(0);
        }
        self.prefilter.get_or_init(|| Prefilter::new(source)).filter(text)
    }

    /// Validation has already refused a regex that does not compile.
    fn compiled(&self, source: &str) -> Option<&Regex> {
        self.compiled.get_or_init(|| compile(source).ok()).as_ref()
    }
}
