//! One pattern, ready to be tried on a message.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use memchr::memmem::Finder;

use super::labels::Labels;
use super::lazy::Lazy;
use super::model::{Course, Definition, MinLevel, PatternDefinition, Role, Scope};
use super::{Condition, SignatureId, template};
use crate::component::Component;
use crate::text::{self, Entry, Level};

/// The values of a regex's named groups.
pub(crate) type Captures = BTreeMap<String, String>;

/// A value longer than this is no label, flag or path, and would swamp a title.
const MAX_CAPTURE: usize = 512;

pub(crate) struct Pattern {
    pub signature: SignatureId,
    pub role: Role,
    pub course: Course,
    pub definition: PatternDefinition,
    pub requires: Vec<Condition>,
    pub unless: Vec<Condition>,
    /// The role and the scope of its signature, which decide the captures that keep hits apart.
    of: (Role, Option<Scope>),
    is_keyed: OnceLock<bool>,
    /// The components whose lines it is tried on, as a set of [`Component::bit`].
    pub components: u32,
    floor: Level,
    is_only_anchor: bool,
    /// Every way to name a group has a `<`, so a regex without one need not be built to be asked.
    may_have_groups: bool,
    needs_unescaping: bool,
    regex: Lazy,
    except: Lazy,
    labels: OnceLock<Labels>,
    anchor: OnceLock<Box<Finder<'static>>>,
}

impl Pattern {
    pub(super) fn new(
        signature: SignatureId,
        of: &Definition,
        definition: PatternDefinition,
        requires: Vec<Condition>,
        unless: Vec<Condition>,
    ) -> Self {
        let role = definition.role.unwrap_or(of.role);
        let components = match (definition.components.as_slice(), role) {
            ([], Role::Fact) => Component::Workload.bit() - 1,
            ([], _) => Component::Config.bit() - 1,
            // A bare line may be any program's: the diagnosis decides, from the lines around it.
            (listed, _) => listed.iter().fold(0, |set, component| {
                let bare = if component.is_evidence() { Component::Output.bit() } else { 0 };
                set | component.bit() | bare
            }),
        };
        Self {
            signature,
            role,
            course: definition.course.unwrap_or(of.course),
            needs_unescaping: [&definition.regex, &definition.except]
                .into_iter()
                .flatten()
                .any(|source| !is_plain(source))
                || definition
                    .labels
                    .values()
                    .flatten()
                    .any(|label| label.contains(['"', '\'', '\\', '<', '>', '&'])),
            floor: match definition.level {
                None => Level::Info,
                Some(MinLevel::Warning) => Level::Warning,
                Some(MinLevel::Error) => Level::Error,
                Some(MinLevel::Fatal) => Level::Fatal,
            },
            is_only_anchor: definition.regex.is_none()
                && definition.except.is_none()
                && definition.labels.is_empty()
                && definition.shows.is_none(),
            may_have_groups: definition.regex.as_ref().is_some_and(|source| source.contains('<')),
            definition,
            requires,
            unless,
            of: (of.role, of.scope),
            is_keyed: OnceLock::new(),
            components,
            regex: Lazy::default(),
            except: Lazy::default(),
            labels: OnceLock::new(),
            anchor: OnceLock::new(),
        }
    }

    /// Whether hits with different captures are kept apart, as those about two pods must be.
    pub(crate) fn is_keyed(&self) -> bool {
        *self.is_keyed.get_or_init(|| {
            let (role, scope) = self.of;
            let is_key = |name: &str| match name {
                "subject" | "node" | "namespace" => true,
                "webhook" | "service" if scope == Some(Scope::Workload) => true,
                _ => role == Role::Fact,
            };
            self.definition.labels.contains_key("subject") || self.group_names().any(is_key)
        })
    }

    /// Whether [`Self::is_keyed`] is known to hold. Asking that may cost the building of a regex.
    pub(crate) fn is_known_as_keyed(&self) -> bool {
        self.is_keyed.get() == Some(&true)
    }

    /// The names of its regex's groups.
    pub(super) fn group_names(&self) -> impl Iterator<Item = &str> {
        self.regex_with_groups().into_iter().flat_map(|source| self.regex.group_names(source))
    }

    fn regex_with_groups(&self) -> Option<&str> {
        self.definition.regex.as_deref().filter(|_| self.may_have_groups)
    }

    /// Whether a line of this component and level may match.
    pub(crate) fn admits(&self, component: Component, level: Level) -> bool {
        self.components & component.bit() != 0 && (level == Level::Unknown || level >= self.floor)
    }

    /// Whether every line that holds its anchor matches, and captures nothing.
    pub(crate) fn is_only_anchor(&self) -> bool {
        self.is_only_anchor
    }

    /// Whether a hit counts only once the diagnosis has checked its context.
    pub(crate) fn is_conditional(&self) -> bool {
        !self.requires.is_empty() || !self.unless.is_empty() || self.definition.min_count > 1
    }

    /// Whether the escapes of a message matter to it. They do not to words that Go and JSON leave as they are.
    pub(crate) fn needs_unescaping(&self) -> bool {
        self.needs_unescaping
    }

    /// A message from the anchor on, if much comes before that. The kubelet puts 300 bytes of bookkeeping
    /// before the error of a volume.
    pub(crate) fn past_preamble<'m>(&self, message: &'m [u8]) -> &'m [u8] {
        const LONGEST_PREAMBLE: usize = 200;
        let anchor = self.anchor.get_or_init(|| Box::new(Finder::new(&self.definition.anchor).into_owned()));
        &message[anchor.find(message).filter(|&at| at > LONGEST_PREAMBLE).unwrap_or(0)..]
    }

    /// Tries the regexes on an unescaped message that holds the anchor.
    pub(crate) fn accepts(&self, message: &[u8]) -> bool {
        self.regex_matches(message) && !self.is_excepted(message)
    }

    fn is_excepted(&self, message: &[u8]) -> bool {
        self.definition.except.as_deref().is_some_and(|except| self.except.is_match(except, message))
    }

    pub(crate) fn regex_matches(&self, message: &[u8]) -> bool {
        self.definition.regex.as_deref().is_none_or(|regex| self.regex.is_match(regex, message))
    }

    pub(crate) fn captures(&self, message: &[u8]) -> Captures {
        let mut captures = Captures::new();
        self.for_each_capture(message, |name, value| {
            captures.insert(name.to_owned(), String::from_utf8_lossy(value).into_owned());
        });
        self.fill(&mut captures);
        captures
    }

    /// Adds the words of its `fills`. One that has a placeholder with no value is left out.
    pub(crate) fn fill(&self, captures: &mut Captures) {
        for (name, words) in &self.definition.fills {
            let values = |name: &str| captures.get(name).cloned();
            if template::is_complete(words, &values) {
                let words = template::text(words, &values);
                captures.insert(name.clone(), words);
            }
        }
    }

    pub(crate) fn for_each_capture(&self, message: &[u8], visit: impl FnMut(&str, &[u8])) {
        self.visit_captures(message, |_| true, visit);
    }

    /// As [`Self::accepts`] and then [`Self::for_each_capture`], with one search where they take two.
    /// Labels that are not wanted are not searched for.
    pub(crate) fn accepts_with_captures(
        &self,
        message: &[u8],
        is_wanted: impl Fn(&str) -> bool,
        visit: impl FnMut(&str, &[u8]),
    ) -> bool {
        (self.regex_with_groups().is_some() || self.regex_matches(message))
            && self.visit_captures(message, is_wanted, visit)
            && !self.is_excepted(message)
    }

    /// Returns false if its regex has groups and does not match.
    fn visit_captures(
        &self,
        message: &[u8],
        is_wanted: impl Fn(&str) -> bool,
        mut visit: impl FnMut(&str, &[u8]),
    ) -> bool {
        let mut visit = |name: &str, value: &[u8]| {
            if (1..=MAX_CAPTURE).contains(&value.len()) {
                visit(name, value);
            }
        };
        if !self.definition.labels.is_empty() {
            let labels = self.labels.get_or_init(|| Labels::new(&self.definition.labels));
            labels.for_each(message, &is_wanted, &mut visit);
        }
        self.regex_with_groups().is_none_or(|source| {
            self.regex.for_each_group(source, message, &mut |name, value| {
                if is_wanted(name) {
                    visit(name, value)
                }
            })
        })
    }

    /// The message of its first example that holds the anchor. See [`super::Database::with_examples`].
    pub(crate) fn example(&self) -> Option<String> {
        let anchor = &self.definition.anchor;
        let line = self
            .definition
            .matches
            .iter()
            .flat_map(|example| example.lines())
            .find(|line| line.contains(anchor))?;
        Some(text::excerpt(Entry::parse(line.as_bytes()).message, anchor))
    }
}

/// Whether a regex can match only characters that Go and JSON leave as they are, as `no (?:such|more) file\.` can.
fn is_plain(regex: &str) -> bool {
    let mut bytes = regex.bytes();
    while let Some(byte) = bytes.next() {
        let is_plain = match byte {
            b'\\' => bytes.next() == Some(b'.'),
            _ => byte.is_ascii_alphanumeric() || b" -_:,|()?".contains(&byte),
        };
        if !is_plain {
            return false;
        }
    }
    true
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pattern(role: &str, regex: &str) -> Pattern {
        let file = format!("title = 'T'\nrole = '{role}'\n[[pattern]]\nanchor = 'host'\nregex = '{regex}'");
        let mut definition: Definition = toml::from_str(&file).unwrap();
        let own = definition.patterns.remove(0);
        Pattern::new(0, &definition, own, Vec::new(), Vec::new())
    }

    #[test]
    fn hits_are_kept_apart_by_real_groups_however_they_are_written() {
        for (role, regex, is_keyed) in [
            ("fact", r"host (?P<private_host>\S+)", true),
            ("fact", r"host (?<private_host>\S+)", true),
            ("fact", r"host \(?P<none>", false),
            ("cause", r"host in (?<namespace>\S+)", true),
            ("cause", r"host <subject> (?<port>\d+)", false),
        ] {
            assert_eq!(pattern(role, regex).is_keyed(), is_keyed, "{regex}");
        }
    }

    #[test]
    fn only_plain_words_do_without_unescaping() {
        assert!(!pattern("cause", r"no (?:such|more) host\.").needs_unescaping());
        for regex in [
            r#"host "a"#,
            "host .a",
            r"host \S",
            "host [^a]",
            "host é",
            "host <a",
            r"host \\a",
            r"host \x22",
            r"\bhost",
            "host=",
        ] {
            assert!(pattern("cause", regex).needs_unescaping(), "{regex}");
        }
    }

    #[test]
    fn the_prefilter_changes_no_match_of_any_example() {
        let database = crate::Database::built_in().unwrap().with_examples();
        for pattern in &database.patterns {
            let Some(source) = &pattern.definition.regex else { continue };
            let regex = crate::signature::lazy::compile(source).unwrap();
            for example in pattern.definition.matches.iter().chain(&pattern.definition.rejects) {
                let text = example.as_bytes();
                assert_eq!(pattern.regex_matches(text), regex.is_match(text), "{source}");
            }
        }
    }
}
