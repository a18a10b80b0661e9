//! Tells who wrote each line of a file that mixes several programs' output.
//!
//! A line is evidence only where it can be a program's own word. A command, a comment or a commit's
//! title that mentions an error is not that error, and a user's pod does not speak for the host.

use memchr::memmem;

use super::quotation::Quotations;
use super::{Layout, PodName};
use crate::component::Component;
use crate::text::{Entry, Origin};

/// Who wrote a line.
#[derive(Clone, Copy)]
pub(crate) struct Author<'a> {
    pub host: Option<&'a [u8]>,
    pub component: Component,
}

/// What the lines so far say about the next one.
#[derive(Clone)]
pub(super) struct Authors {
    layout: Layout,
    /// Who wrote the last line.
    last: Component,
    pub quotations: Quotations,
    /// The pod of the last line, and whether that holds for the next one that has no prefix.
    pod: Option<(PodName, bool)>,
    /// The last pod in which kind itself ran. A CI job's pod is no workload of the cluster that it makes.
    runs_kind: Option<String>,
    has_dumped_logs: bool,
}

impl Authors {
    pub(super) fn new(layout: Layout, pod: Option<PodName>) -> Self {
        Self {
            layout,
            last: layout.default,
            quotations: Quotations::default(),
            pod: pod.map(|pod| (pod, true)),
            runs_kind: None,
            has_dumped_logs: false,
        }
    }

    pub(super) fn has_dumped_logs(&self) -> bool {
        self.has_dumped_logs
    }

    /// Whether the last line was outside any pod's log and any quotation.
    #[inline]
    pub(super) fn is_at_rest(&self) -> bool {
        self.pod.is_none() && self.quotations.is_at_rest()
    }

    /// The author of the last line.
    pub(super) fn last(&self) -> Author<'static> {
        Author { host: None, component: self.last }
    }

    /// The pod of the last line.
    pub(super) fn pod(&self) -> Option<&PodName> {
        let is_pods = self.last == Component::Workload || self.last.is_system_pod();
        self.pod.as_ref().filter(|_| is_pods).map(|(pod, _)| pod)
    }

    /// `text` is the line with its indentation.
    #[inline]
    pub(super) fn next<'e>(&mut self, entry: &Entry<'e>, text: &[u8]) -> Author<'e> {
        let (host, component) = match (self.layout.speaker(entry.origin), entry.origin) {
            (_, Origin::Unknown) if self.layout.mixed => (None, self.of_bare_line(entry, text)),
            (None, Origin::Container { namespace, pod, container }) => {
                let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
                let name = PodName {
                    namespace: namespace.map(text),
                    name: text(pod),
                    container: Some(text(container)),
                };
                self.pod = Some((name, false));
                (None, self.of_pods_line(entry.message))
            }
            (speaker, _) => speaker.unwrap_or((None, self.layout.default)),
        };
        self.last = component;
        Author { host, component }
    }

    fn of_bare_line(&mut self, entry: &Entry<'_>, text: &[u8]) -> Component {
        let message = entry.message;
        // kubectl adds no line break to a log that lacks its last.
        if message.ends_with(b"====") {
            if let Some(pod) = PodName::of_heading(message) {
                (self.pod, self.has_dumped_logs) = (Some((pod, true)), true);
                return Component::Script;
            } else if memchr::memmem::find(message, b"==== END logs for container ").is_some() {
                self.pod = None;
                return Component::Script;
            }
        }
        // A CI system's own line ends a dump that was cut short.
        self.pod.take_if(|(_, goes_on)| !*goes_on || message.starts_with(b"##["));
        if self.pod.is_some() {
            return self.of_pods_line(message);
        }
        if self.quotations.is_quotation(entry, text) { Component::Script } else { self.layout.default }
    }

    fn of_pods_line(&mut self, message: &[u8]) -> Component {
        let Some((pod, _)) = &self.pod else { return self.layout.default };
        let component = pod.component();
        if component != Component::Workload {
            return component;
        }
        if self.runs_kind.as_ref() != Some(&pod.name) && is_kinds(message) {
            self.runs_kind = Some(pod.name.clone());
        }
        if self.runs_kind.as_ref() == Some(&pod.name) { Component::Output } else { Component::Workload }
    }
}

/// Whether a message is one that only kind prints.
pub(super) fn is_kinds(message: &[u8]) -> bool {
    let holds = |words: &str| memmem::find(message, words.as_bytes()).is_some();
    ["Creating cluster", "Command Output", "failed to create cluster"].into_iter().any(holds)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The first letter of each line's component.
    fn authors(path: &str, log: &str) -> String {
        let layout = Layout::default();
        let mut authors = Authors::new(layout, PodName::of_path(path));
        let author = |line: &str| authors.next(&Entry::parse(line.as_bytes()), line.as_bytes()).component;
        log.lines().map(author).map(|component| &component.name()[..1]).collect()
    }

    #[test]
    fn what_people_write_is_no_programs_word() {
        for (log, expected) in [
            (
                "HEAD is now at 1a2b3c4 Fix it\n1a2b3c4 Fix it\n[main 1a2b3c4] Fix it\nPULL_TITLE=Fix it\nit failed",
                "sssso",
            ),
            ("commit 1a2b3c4d5e\nAuthor: A\n\n    Fix it\nit failed\n    again", "ssssoo"),
            ("1a2b3c4d5e6f   kindest/node   Exited\n20260102 it failed\n[  7 1234567] it failed", "ooo"),
            ("make\nI0102 03:04:05.678901       7 effaced.go:1] it failed", "oo"),
            ("# it failed once\n# ERROR: it failed\n+ make\nit failed", "soso"),
            ("1..2\nnot ok 1 it\n# it failed", "ooo"),
            ("#!/bin/sh\necho it failed\nERROR: it failed", "sso"),
            ("##[group]Run make\nmake\necho it failed\n##[endgroup]\nit failed", "sssoo"),
            ("##[group]Run tests\nit failed", "so"),
            ("##[group]Run # ===\necho it failed\n##[endgroup]\nit failed", "ssoo"),
        ] {
            assert_eq!(authors("job.log", log), expected, "{log}");
        }
    }

    #[test]
    fn a_pods_lines_are_its_own_in_every_form() {
        let dump = "==== START logs for container etcd of pod kube-system/etcd-kind-control-plane ====\nx\n\
                    ==== START logs for container etcd of pod shop/etcd-0 ====\nx\n\
                    ==== END logs for container etcd of pod shop/etcd-0 ====\nx";
        for (path, log, expected) in [
            ("dump.txt", dump, "seswso"),
            ("a.txt", "[pod/etcd-kind-control-plane/etcd] x\n[pod/etcd-0/etcd] x\nx", "ewo"),
            (
                "stern.txt",
                "etcd-kind-control-plane etcd x\ncart-6d9f7c8b5-x7k2p cart x\ncart-0 is down",
                "ewo",
            ),
            ("stern.txt", "kube-system kube-proxy-x7k2p kube-proxy x\nshop etcd-x7k2p etcd x", "kw"),
            ("dump/kube-system/etcd-kind-control-plane/logs.txt", "x", "e"),
            ("dump/shop/cart-6d9f7c-x7k2p/logs.txt", "x", "w"),
            ("b/cluster-resources/pods/logs/shop/db/db-previous.log", "x", "w"),
            ("cart-6d9f7c-x7k2p.log", "x", "w"),
            ("artifacts/run-1/logs.txt", "x", "o"),
            ("runner-6d9f7c-x7k2p.log", "x\nCreating cluster \"kind\" ...\nx", "woo"),
        ] {
            assert_eq!(authors(path, log), expected, "{path}: {log}");
        }
    }
}
