//! A regex that is cheap to build.
//!
//! A run uses some dozens of regexes on a few lines each, so building them is most of their cost.
//! `regex::Regex` prepares several engines and a prefilter. The anchor has filtered already, and one
//! automaton is enough: a lazy DFA says whether a line matches, and a backtracker finds the captures.

use regex_automata::Input;
use regex_automata::hybrid::dfa::{Cache, DFA};
use regex_automata::nfa::thompson::backtrack::BoundedBacktracker;
use regex_automata::nfa::thompson::pikevm::PikeVM;
use regex_automata::nfa::thompson::{self, NFA};
use regex_automata::util::captures::Captures;
use regex_automata::util::pool::Pool;
use regex_automata::util::syntax;

const MAX_AUTOMATON: usize = 1 << 20;
const MAX_CACHE: usize = 128 << 10;

pub(super) struct Regex {
    dfa: DFA,
    /// The states found so far, for each thread.
    caches: Pool<Option<Cache>>,
}

impl Regex {
    /// The error is one line.
    pub(super) fn new(pattern: &str) -> Result<Self, String> {
        let last_line = |error: &dyn std::error::Error| {
            let text = error.source().unwrap_or(error).to_string();
            text.lines().last().unwrap_or_default().trim_start_matches("error: ").to_owned()
        };
        let nfa = NFA::compiler()
            .syntax(syntax::Config::new().unicode(false).utf8(false))
            .configure(thompson::Config::new().utf8(false).nfa_size_limit(Some(MAX_AUTOMATON)))
            .build(pattern)
            .map_err(|error| last_line(&error))?;
        let config = DFA::config().cache_capacity(MAX_CACHE).skip_cache_capacity_check(true);
        let dfa = DFA::builder().configure(config).build_from_nfa(nfa).map_err(|error| last_line(&error))?;
        Ok(Self { dfa, caches: Pool::new(|| None) })
    }

    pub(super) fn is_match(&self, text: &[u8], from: usize) -> bool {
        let mut cache = self.caches.get();
        let cache = cache.get_or_insert_with(|| self.dfa.create_cache());
        // A search fails only if it is configured to give up, which this one is not.
        self.dfa
            .try_search_fwd(cache, &Input::new(text).range(from..).earliest(true))
            .is_ok_and(|end| end.is_some())
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        self.dfa.get_nfa().group_info().all_names().filter_map(|(_, _, name)| name)
    }

    /// The named groups that took part in the first match.
    pub(super) fn captures<'a>(
        &'a self,
        text: &'a [u8],
        from: usize,
    ) -> impl Iterator<Item = (&'a str, &'a [u8])> {
        let found = self.names().next().and_then(|_| self.search(Input::new(text).range(from..)));
        self.names().filter_map(move |name| Some((name, &text[found.as_ref()?.get_group_by_name(name)?])))
    }

    fn search(&self, text: Input<'_>) -> Option<Captures> {
        let nfa = self.dfa.get_nfa();
        let backtracker = BoundedBacktracker::new_from_nfa(nfa.clone()).ok()?;
        let mut found = backtracker.create_captures();
        // The backtracker refuses a text too long for its bounded memory.
        if backtracker.try_captures(&mut backtracker.create_cache(), text.clone(), &mut found).is_err() {
            let machine = PikeVM::new_from_nfa(nfa.clone()).ok()?;
            machine.captures(&mut machine.create_cache(), text, &mut found);
        }
        Some(found)
    }
}

#[cfg(test)]
mod tests {
    use super::super::sieve::{Sieve, Sifted};
    use super::*;

    #[test]
    fn it_agrees_with_the_regex_crate_on_every_example() {
        let database = crate::Database::built_in().unwrap().with_examples();
        for pattern in &database.patterns {
            let Some(source) = &pattern.definition.regex else { continue };
            let theirs = regex::bytes::RegexBuilder::new(source).unicode(false).build().unwrap();
            let ours = Regex::new(source).unwrap();
            for example in pattern.definition.matches.iter().chain(&pattern.definition.rejects) {
                let found = theirs.captures(example.as_bytes());
                let value = |name| Some((name, found.as_ref()?.name(name)?.as_bytes()));
                let expected: Vec<_> = theirs.capture_names().flatten().filter_map(value).collect();
                let wrong = if found.is_some() { Sifted::NoMatch } else { Sifted::Match };
                assert_ne!(Sieve::new(source).sift(example.as_bytes()), wrong, "{source}");
                assert_eq!(ours.is_match(example.as_bytes(), 0), found.is_some(), "{source}");
                assert_eq!(ours.captures(example.as_bytes(), 0).collect::<Vec<_>>(), expected, "{source}");
            }
        }
    }
}
