//! Follows the kubectl commands that a log echoes.
//!
//! A table has no namespace without `-A`, and never says whether a selector narrowed it. Only the
//! command does: `+ kubectl get pods -n shop`.

use std::sync::LazyLock;

use memchr::memmem::Finder;

use super::passage::cite;
use super::store::Store;
use super::{Line, kinds};
use crate::model::object::is_cluster_scoped;
use crate::text::{Class, FewWords};

/// An echoed command says nothing of a table that comes after this many other lines.
const MAX_DISTANCE: u32 = 5;
const MAX_COMMANDS: usize = 64;

static KUBECTL: LazyLock<Finder<'static>> = LazyLock::new(|| Finder::new("kubectl "));

/// The commands whose output may come next.
#[derive(Default)]
pub(super) struct Commands {
    /// Only the last one, except that GitHub Actions echoes a step's whole script before it runs any of it.
    pending: Vec<Command>,
    from_script: bool,
    distance: u32,
}

#[derive(Default, PartialEq)]
struct Command {
    kinds: Vec<&'static str>,
    namespace: Option<String>,
    all_namespaces: bool,
    /// Whether a name, a selector or a pipe may leave objects out.
    narrowed: bool,
}

/// What a list covers.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Scope {
    pub namespace: Option<String>,
    /// Whether it holds every object of its kind in `namespace`, or else in the cluster.
    pub is_whole: bool,
}

pub(super) fn is_echo(message: &[u8]) -> bool {
    matches!(message, [b'+', b' ' | b'+', ..] | [b'$', b' ', ..]) || message.starts_with(b"##[group]Run ")
}

pub(super) fn names_kubectl(message: &[u8]) -> bool {
    KUBECTL.find(message).is_some()
}

impl Commands {
    pub(super) fn script_line(&mut self, message: &[u8]) {
        self.from_script = true;
        if self.pending.len() < MAX_COMMANDS {
            self.pending.extend(Command::parse(message));
        }
    }

    pub(super) fn echo(&mut self, message: &[u8]) {
        let (command, is_traced) = (Command::parse(message), message.starts_with(b"+"));
        if message.starts_with(b"##[") || (command.is_some() && (is_traced || !self.from_script)) {
            *self = Self { pending: Vec::from_iter(command), ..Self::default() };
        } else if is_traced && !self.from_script && !message.windows(5).any(|word| word == b" tee ") {
            // `set -x` echoes each command of a pipeline on a line of its own.
            self.pending.iter_mut().for_each(|command| command.narrowed = true);
        }
    }

    /// Takes a line that is neither a command nor a part of an object.
    #[inline(always)]
    pub(super) fn other_line(&mut self, line: Line<'_>, store: &mut Store) {
        if self.pending.is_empty() || self.from_script {
            return;
        }
        if line.text.starts_with(b"No resources found") {
            self.found_none(line, store);
        }
        self.distance += 1;
        if self.distance > MAX_DISTANCE {
            self.pending.clear();
        }
    }

    #[cold]
    fn found_none(&mut self, line: Line<'_>, store: &mut Store) {
        for &kind in self.pending.iter().flat_map(|command| &command.kinds) {
            store.list(kind, self.scope(kind).unwrap_or_default(), cite(line.number, line.text), line.time);
        }
        self.pending.clear();
    }

    /// What the commands say of a list of this kind, if any asks for one.
    pub(super) fn scope(&self, kind: &str) -> Option<Scope> {
        let mut scopes = self.pending.iter().filter(|command| command.kinds.contains(&kind)).map(|command| {
            let is_everywhere = command.all_namespaces || is_cluster_scoped(kind);
            let namespace = command.namespace.clone().filter(|_| !is_everywhere);
            Scope { is_whole: !command.narrowed && (is_everywhere || namespace.is_some()), namespace }
        });
        let first = scopes.next()?;
        Some(scopes.fold(first, |one, other| Scope {
            is_whole: one.is_whole && one == other,
            namespace: one.namespace.filter(|own| other.namespace.as_ref() == Some(own)),
        }))
    }

    /// Of kinds whose tables look alike, the one that was asked for.
    pub(super) fn choose(&self, kinds: &[&'static str]) -> Option<&'static str> {
        let mut asked = kinds.iter().copied().filter(|kind| self.scope(kind).is_some());
        asked.next().filter(|_| asked.next().is_none())
    }
}

/// The words of a command, without their quotes.
fn words(mut rest: &str) -> impl Iterator<Item = &str> {
    const SPACE: Class<3> = Class([(b' ', b' '), (b'\t', b'\n'), (0x0c, b'\r')]);
    let is_quote = |byte: &u8| matches!(byte, b'"' | b'\'' | b'`');
    std::iter::from_fn(move || {
        let text = rest.trim_ascii_start();
        let word;
        (word, rest) = text.split_at(SPACE.find(text.as_bytes()).unwrap_or(text.len()));
        let is_quoted = is_quote(word.as_bytes().first()?) || is_quote(word.as_bytes().last()?);
        Some(if is_quoted { word.trim_matches(['"', '\'', '`']) } else { word })
    })
}

impl Command {
    /// Reads `kubectl get` and `kubectl events`.
    fn parse(message: &[u8]) -> Option<Self> {
        let command = &message[KUBECTL.find(message)?..];
        // Tests echo many commands, and few of them are these.
        static VERBS: LazyLock<FewWords> = LazyLock::new(|| FewWords::new(&["get", "events"]));
        VERBS.find(command, 0)?;
        let text = crate::text::lossy(command);
        let mut words = words(&text).skip(1);
        let (mut command, mut arguments) = (Self::default(), Vec::new());
        while let Some(word) = words.next() {
            let (flag, value) = match memchr::memchr(b'=', word.as_bytes()) {
                Some(at) => (&word[..at], Some(&word[at + 1..])),
                None if word.len() > 2 && word.starts_with("-n") => ("-n", word.get(2..)),
                None => (word, None),
            };
            let mut value = || value.or_else(|| words.next());
            match flag {
                "||" | "&&" | ";" | "#" | "2>&1" | "2>/dev/null" => break,
                "|" => {
                    command.narrowed |= value() != Some("tee");
                    break;
                }
                "-n" | "--namespace" => {
                    let name = value().map(|name| name.trim_end_matches(';'));
                    command.namespace = name.filter(|name| super::values::is_name(name)).map(str::to_owned);
                }
                "-A" | "--all-namespaces" => command.all_namespaces = true,
                "-o" | "--output" | "--context" | "--kubeconfig" | "--sort-by" | "-L"
                | "--request-timeout" => {
                    value();
                }
                "-owide" | "-ojson" | "-oyaml" | "--show-labels" | "--show-kind" | "--ignore-not-found" => {}
                // `-l`, `--field-selector`, `--watch`, and whatever else is not known to be harmless.
                _ if flag.starts_with('-') => command.narrowed = true,
                _ => arguments.push(word.trim_end_matches(';')),
            }
            if word.ends_with(';') {
                break;
            }
        }
        let (resources, names) = match arguments[..] {
            ["events", ref names @ ..] => ("events", names),
            ["get", resources, ref names @ ..] => (resources, names),
            _ => return None,
        };
        command.narrowed |= !names.is_empty() || resources.contains('/');
        for resource in resources.split(',').take(32) {
            match resource.split('/').next().unwrap_or_default() {
                "all" => command.kinds.extend(kinds::ALL),
                name => command.kinds.extend(kinds::named(name)),
            }
        }
        Some(command)
    }
}
