//! Finds the namespaces and the objects that a test's or a command's output names.

use std::iter::successors;
use std::sync::LazyLock;

use memchr::memmem::Finder;

use super::kubectl::kinds;
use super::output::is_number;
use crate::model::test::{NamedObject, Names};
use crate::text::Class;

const MAX_NAMESPACES: usize = 8;
const MAX_OBJECTS: usize = 32;

/// Words after which "namespace shop" gives a name, unlike "wait for the namespace to go".
const BEFORE_NAMESPACE: [&str; 5] = ["--n", "in n", "reate n", "reating n", "eleting n"];
/// Words that may follow those all the same, as in "creating namespace for the test".
const NOT_NAMES: [&str; 11] = ["a", "and", "as", "failed", "for", "if", "of", "that", "the", "to", "with"];

/// What these lines name, in their order.
pub(super) fn in_lines<'a>(lines: impl IntoIterator<Item = &'a str>) -> Names {
    let mut names = Names::default();
    for line in lines {
        let mut own = Vec::new();
        add_namespaces(line, &mut own);
        add_objects(line, own.first().filter(|_| own.len() == 1), &mut names.objects);
        own.iter().for_each(|namespace| add_namespace(namespace, &mut names.namespaces));
    }
    for namespace in names.objects.iter().filter_map(|object| object.namespace.as_ref()) {
        add_namespace(namespace, &mut names.namespaces);
    }
    names
}

/// Adds the namespace of `-n shop`, `--namespace=shop`, `/namespaces/shop/` or `namespace "shop"`.
/// It sees every line of every test, so it is quick on those with none.
pub(super) fn add_namespaces(line: &str, namespaces: &mut Vec<String>) {
    if namespaces.len() >= MAX_NAMESPACES {
        return;
    }
    static FLAG: LazyLock<Finder<'_>> = LazyLock::new(|| Finder::new(" -n"));
    static WORD: LazyLock<Finder<'_>> = LazyLock::new(|| Finder::new("amespace"));
    let after = |finder: &Finder<'_>, from: usize| {
        finder.find(&line.as_bytes()[from..]).map(|at| from + at + finder.needle().len())
    };
    let ends = |finder: &'static Finder<'_>| successors(after(finder, 0), move |&end| after(finder, end));
    let mut flags = ends(&FLAG).peekable();
    if flags.peek().is_some() && ["kubectl", "helm", "ctl "].iter().any(|tool| line.contains(tool)) {
        for rest in flags.filter_map(|end| line[end..].strip_prefix([' ', '='])) {
            add_namespace(name_at(rest.trim_start_matches(['"', '\''])), namespaces);
        }
    }
    for end in ends(&WORD) {
        let (before, rest) = (&line[..end - WORD.needle().len()], &line[end..]);
        let rest =
            rest.strip_prefix('s').filter(|it| it.starts_with('/') || it.starts_with(" \"")).unwrap_or(rest);
        let Some((between, value)) = past_punctuation(rest) else { continue };
        let name = name_at(value);
        let is_announced =
            BEFORE_NAMESPACE.iter().any(|it| before.ends_with(it)) && !NOT_NAMES.contains(&name);
        if (between != " " || is_announced || name.contains('-')) && !name.contains('.') && !is_number(name) {
            add_namespace(name, namespaces);
        }
    }
}

/// Splits off the punctuation between a key and its value, as in `: "shop"`. There is no value after
/// `\n`, after the `'` of "job's", or after quotes that close.
fn past_punctuation(text: &str) -> Option<(&str, &str)> {
    let value = text.trim_start_matches([' ', '=', ':', '/', '"', '\'', '\\', '@']);
    let between = &text[..text.len() - value.len()];
    let is_past_value = between.ends_with('\\') || between == "'" || between.ends_with("\" ");
    (!between.is_empty() && !is_past_value).then_some((between, value))
}

pub(super) fn add_namespace(name: &str, namespaces: &mut Vec<String>) {
    if !name.is_empty() && namespaces.len() < MAX_NAMESPACES && !namespaces.iter().any(|known| known == name)
    {
        namespaces.push(name.to_owned());
    }
}

/// Adds the object of `deployment/web`, `pods "db-0"`, `pod shop/db-0` or `/namespaces/shop/pods/db-0`.
fn add_objects(line: &str, namespace: Option<&String>, objects: &mut Vec<NamedObject>) {
    let is_word = |c: char| c.is_ascii_alphanumeric() || matches!(c, '.' | '-' | '_');
    let mut rest = line;
    while let Some(start) = rest.find(is_word).filter(|_| objects.len() < MAX_OBJECTS) {
        let (word, after) =
            rest[start..].split_at(rest[start..].find(|c| !is_word(c)).unwrap_or(rest.len() - start));
        rest = after;
        let Some(kind) = kinds::named(word).filter(|kind| !matches!(*kind, "Namespace" | "Event")) else {
            continue;
        };
        let Some((between, value)) = past_punctuation(after) else { continue };
        let first = name_at(value);
        let second = value[first.len()..].strip_prefix('/').map(name_at).filter(|name| !name.is_empty());
        let (namespace, name) = match second {
            // `deployment.apps/web` and `/pods/db-0/log` have no namespace after the kind.
            _ if between == "/" => (namespace.cloned(), first),
            Some(name) if kinds::named(first).is_none() => (Some(first.to_owned()), name),
            Some(_) => continue,
            // A bare word is a name only if it looks like one: `pod web-0`, not `pod failed`.
            None if between.ends_with(['"', '\'']) || first.contains('-') => (namespace.cloned(), first),
            None => continue,
        };
        let is_file = [".yaml", ".yml", ".go", ".json", ".py", ".sh"].iter().any(|end| name.ends_with(end));
        let object = NamedObject { kind: kind.to_ascii_lowercase(), namespace, name: name.to_owned() };
        if !name.is_empty() && !is_file && name != object.kind && !objects.contains(&object) {
            objects.push(object);
        }
    }
}

/// The Kubernetes name that a text starts with, or nothing.
fn name_at(text: &str) -> &str {
    const NAME: Class<3> = Class([(b'a', b'z'), (b'0', b'9'), (b'-', b'.')]);
    let (name, rest) = text.split_at(NAME.leading(text.as_bytes()));
    let goes_on = rest.starts_with(|c: char| c.is_ascii_uppercase() || c == '_');
    if goes_on || name.len() > 253 || name.starts_with(['-', '.']) {
        ""
    } else {
        name.trim_end_matches(['.', '-'])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_found_in_commands_errors_and_logs() {
        for (line, namespaces, objects) in [
            ("kubectl -n shop rollout status deployment/web --timeout=9s", "shop", "deployment shop/web"),
            ("helm install shop ./chart --namespace=shop-1", "shop-1", ""),
            (r#"deployments.apps "catalog" not found"#, "", "deployment /catalog"),
            (
                r#"Get "https://[::1]:6443/api/v1/namespaces/shop/pods/db-0/log": EOF"#,
                "shop",
                "pod shop/db-0",
            ),
            (
                r#"Waiting for deployment: "kueue-system/manager""#,
                "kueue-system",
                "deployment kueue-system/manager",
            ),
            (r#""pod"="db-0" "namespace"="shop""#, "shop", "pod shop/db-0"),
            (
                "| ASSERT | ERROR | apps/v1/Deployment @ chainsaw-tidy-owl/web",
                "chainsaw-tidy-owl",
                "deployment chainsaw-tidy-owl/web",
            ),
            ("| CREATE | OK | v1/Namespace @ chainsaw-tidy-owl", "chainsaw-tidy-owl", ""),
            ("waiting for the namespace to go, as the pod failed", "", ""),
            (r#"name: "cart" namespace: "" from "config/service/cart.yaml""#, "", ""),
            ("tail -n 5 log", "", ""),
            (r"the job's pod has namespace:\n", "", ""),
            ("cannot create content in namespace shop because it is terminating", "shop", ""),
        ] {
            let names = in_lines([line]);
            let show = |it: &NamedObject| {
                format!("{} {}/{}", it.kind, it.namespace.as_deref().unwrap_or(""), it.name)
            };
            let found: Vec<_> = names.objects.iter().map(show).collect();
            assert_eq!(
                (names.namespaces.join(" "), found.join(", ")),
                (namespaces.into(), objects.into()),
                "{line}"
            );
        }
    }
}
