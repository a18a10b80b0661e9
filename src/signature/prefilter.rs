//! Decides most lines by a regex's literals, so that the regex is seldom run and often never built.
//!
//! `port (?<port>\d+) in use` cannot match a line without `port ` and ` in use`, and `cannot (?:get|list) it`
//! needs no regex at all. Building regexes is much of the time of a small export. The benchmark's part
//! `crates` measures the gain.

use memchr::memmem::Finder;

use super::shape::{self, Part};

/// A shorter literal is in too many lines to be worth a search.
const MIN_LITERAL: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Filtered {
    Match,
    NoMatch,
    /// Only the regex can tell, but no match starts before this offset.
    NotBefore(usize),
}

/// One alternative of a regex.
enum Branch {
    /// It is one of some literals, then one of some others, and so on.
    Exact { first: Vec<Finder<'static>>, rest: Vec<Vec<String>> },
    Loose {
        /// Every match holds one literal of each of these.
        required: Vec<Vec<Finder<'static>>>,
        /// How many bytes of a match precede that of the first, if that is fixed.
        lead: Option<usize>,
        /// The text must end with one of these, if there are any.
        endings: Vec<String>,
    },
}

pub(super) struct Prefilter(Vec<Branch>);

impl Prefilter {
    pub(super) fn new(regex: &str) -> Self {
        let branches = shape::of(regex).unwrap_or_else(|| vec![vec![Part::Other]]);
        Self(branches.iter().map(|parts| Branch::new(parts)).collect())
    }

    /// What the literals tell of a text.
    pub(super) fn filter(&self, text: &[u8]) -> Filtered {
        let mut from = None;
        for branch in &self.0 {
            match branch.filter(text) {
                Filtered::Match => return Filtered::Match,
                Filtered::NoMatch => {}
                Filtered::NotBefore(start) => {
                    from = Some(from.map_or(start, |other: usize| other.min(start)))
                }
            }
        }
        from.map_or(Filtered::NoMatch, Filtered::NotBefore)
    }
}

impl Branch {
    fn new(parts: &[Part]) -> Self {
        let finders =
            |literals: &[String]| literals.iter().map(|one| Finder::new(one).into_owned()).collect();
        let literals: Vec<_> = parts.iter().map_while(Part::literals).collect();
        // The bound keeps the search for a way through the choices short.
        let ways = literals.iter().try_fold(1usize, |ways, choice| ways.checked_mul(choice.len()));
        if let [first, rest @ ..] = &literals[..]
            && literals.len() == parts.len()
            && ways.is_some_and(|ways| ways <= 64)
        {
            return Self::Exact {
                first: finders(first),
                rest: rest.iter().map(|one| one.to_vec()).collect(),
            };
        }
        fn telling(part: &Part) -> Option<&[String]> {
            part.held().filter(|(_, length)| *length >= MIN_LITERAL).map(|(literals, _)| literals)
        }
        let bytes = parts.iter().take_while(|part| matches!(part, Part::Byte)).count();
        Self::Loose {
            required: parts.iter().filter_map(telling).map(finders).collect(),
            lead: parts.get(bytes).filter(|part| part.literals().is_some()).and_then(telling).map(|_| bytes),
            endings: if let [.., Part::Literals(last), Part::End] = parts {
                last.clone()
            } else {
                Vec::new()
            },
        }
    }

    fn filter(&self, text: &[u8]) -> Filtered {
        match self {
            Self::Exact { first, rest } => {
                let is_there = |literal: &Finder<'_>| {
                    let mut from = 0;
                    while let Some(at) = text.get(from..).and_then(|text| literal.find(text)) {
                        if goes_on(&text[from + at + literal.needle().len()..], rest) {
                            return true;
                        }
                        from += at + 1;
                    }
                    false
                };
                if first.iter().any(is_there) { Filtered::Match } else { Filtered::NoMatch }
            }
            Self::Loose { required, lead, endings } => {
                if !endings.is_empty() && !endings.iter().any(|ending| text.ends_with(ending.as_bytes())) {
                    return Filtered::NoMatch;
                }
                let (mut others, mut first) = (required.iter(), Some(0));
                if lead.is_some() {
                    first = others.next().and_then(|any| any.iter().filter_map(|one| one.find(text)).min());
                }
                let Some(first) = first else { return Filtered::NoMatch };
                if others.all(|any| any.iter().any(|one| one.find(&text[first..]).is_some())) {
                    Filtered::NotBefore(first.saturating_sub(lead.unwrap_or(0)))
                } else {
                    Filtered::NoMatch
                }
            }
        }
    }
}

/// Whether text starts with one literal of each choice in turn.
fn goes_on(text: &[u8], choices: &[Vec<String>]) -> bool {
    let [choice, later @ ..] = choices else { return true };
    let may_start = |one: &&String| one.as_bytes().first().is_none_or(|first| text.first() == Some(first));
    choice
        .iter()
        .filter(may_start)
        .any(|one| text.strip_prefix(one.as_bytes()).is_some_and(|rest| goes_on(rest, later)))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    #[test]
    fn literals_decide_where_they_can() {
        let prefilter = Prefilter::new(r"failed\. again|port (?P<port>\d+) in use");
        assert_eq!(prefilter.filter(b"it failed. again"), Filtered::Match);
        assert_eq!(prefilter.filter(b"port 80 is free"), Filtered::NoMatch);
        assert_eq!(prefilter.filter(b"a port x in use"), Filtered::NotBefore(2));
        let choice = Prefilter::new("cannot (?:get|list) it");
        assert_eq!(choice.filter(b"cannot say, cannot list it"), Filtered::Match);
        assert_eq!(choice.filter(b"cannot say, list it"), Filtered::NoMatch);
        let held = Prefilter::new("(?:.bad|time-?out) now");
        assert_eq!(held.filter(b"a timeout now"), Filtered::NotBefore(0));
        assert_eq!(held.filter(b"all is well now"), Filtered::NoMatch);
        assert_eq!(Prefilter::new(r"\S+ created$").filter(b"it created one"), Filtered::NoMatch);
        assert_eq!(Prefilter::new("[Nn]ame:").filter(b"its name:"), Filtered::NotBefore(4));
    }

    #[test]
    fn a_decision_is_the_regexs_own() {
        let pieces = [
            "aab",
            "abb",
            "a",
            "|",
            "(",
            ")",
            "(?:",
            "(?:aab|abb)",
            "(?:a|)",
            "(?:.aab|abb?a)",
            "(?:a?abb|aab)",
            "(?P<x>a|b)",
            "(?i)",
            "?",
            "*",
            "+",
            "{0,2}",
            "[ab]",
            "[^|]",
            r"\.",
            r"\|",
            r"\b",
            ".",
            "^",
            "$",
        ];
        let regex = prop::collection::vec(prop::sample::select(pieces.to_vec()), 0..7)
            .prop_map(|pieces| pieces.concat());
        let config = Config {
            cases: 3000,
            rng_seed: RngSeed::Fixed(7),
            failure_persistence: None,
            ..Config::default()
        };
        proptest!(config, |(regex in regex, text in "(aab|abb|a|b|A|[.|]){0,5}")| {
            if let Ok(real) = regex::bytes::RegexBuilder::new(&regex).unicode(false).build() {
                let found = real.find(text.as_bytes());
                match Prefilter::new(&regex).filter(text.as_bytes()) {
                    Filtered::NotBefore(start) => prop_assert!(found.is_none_or(|found| found.start() >= start)),
                    decided => prop_assert_eq!(decided == Filtered::Match, found.is_some()),
                }
            }
        });
    }
}
