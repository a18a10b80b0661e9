//! Decides most lines by a regex's literals, so that the regex is seldom run and often never built.

use memchr::memmem::Finder;

use super::shape::{self, Part};

/// A shorter literal is in too many lines to be worth a search.
const MIN_LITERAL: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Sifted {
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
    },
}

pub(super) struct Sieve(Vec<Branch>);

impl Sieve {
    pub(super) fn new(regex: &str) -> Self {
        let branches = shape::of(regex).unwrap_or_else(|| vec![vec![Part::Other]]);
        Self(branches.iter().map(|parts| Branch::new(parts)).collect())
    }

    /// What the literals tell of a text.
    pub(super) fn sift(&self, text: &[u8]) -> Sifted {
        let mut from = None;
        for branch in &self.0 {
            match branch.sift(text) {
                Sifted::Match => return Sifted::Match,
                Sifted::NoMatch => {}
                Sifted::NotBefore(start) => from = Some(from.map_or(start, |other: usize| other.min(start))),
            }
        }
        from.map_or(Sifted::NoMatch, Sifted::NotBefore)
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
        }
    }

    fn sift(&self, text: &[u8]) -> Sifted {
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
                if first.iter().any(is_there) { Sifted::Match } else { Sifted::NoMatch }
            }
            Self::Loose { required, lead } => {
                let (mut others, mut first) = (required.iter(), Some(0));
                if lead.is_some() {
                    first = others.next().and_then(|any| any.iter().filter_map(|one| one.find(text)).min());
                }
                let Some(first) = first else { return Sifted::NoMatch };
                if others.all(|any| any.iter().any(|one| one.find(&text[first..]).is_some())) {
                    Sifted::NotBefore(first.saturating_sub(lead.unwrap_or(0)))
                } else {
                    Sifted::NoMatch
                }
            }
        }
    }
}

/// Whether text starts with one literal of each choice in turn.
fn goes_on(text: &[u8], choices: &[Vec<String>]) -> bool {
    let [choice, later @ ..] = choices else { return true };
    choice.iter().any(|one| text.strip_prefix(one.as_bytes()).is_some_and(|rest| goes_on(rest, later)))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    #[test]
    fn literals_decide_where_they_can() {
        let sieve = Sieve::new(r"failed\. again|port (?P<port>\d+) in use");
        assert_eq!(sieve.sift(b"it failed. again"), Sifted::Match);
        assert_eq!(sieve.sift(b"port 80 is free"), Sifted::NoMatch);
        assert_eq!(sieve.sift(b"a port x in use"), Sifted::NotBefore(2));
        let choice = Sieve::new("cannot (?:get|list) it");
        assert_eq!(choice.sift(b"cannot say, cannot list it"), Sifted::Match);
        assert_eq!(choice.sift(b"cannot say, list it"), Sifted::NoMatch);
        let held = Sieve::new("(?:.bad|time-?out) now");
        assert_eq!(held.sift(b"a timeout now"), Sifted::NotBefore(0));
        assert_eq!(held.sift(b"all is well now"), Sifted::NoMatch);
        assert_eq!(Sieve::new("[Nn]ame:").sift(b"its name:"), Sifted::NotBefore(4));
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
                match Sieve::new(&regex).sift(text.as_bytes()) {
                    Sifted::NotBefore(start) => prop_assert!(found.is_none_or(|found| found.start() >= start)),
                    decided => prop_assert_eq!(decided == Sifted::Match, found.is_some()),
                }
            }
        });
    }
}
