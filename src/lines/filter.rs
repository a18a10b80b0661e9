//! A query whose names and times are resolved, ready to be tried on a line.

use regex::bytes::Regex;

use super::Query;
use super::catalog::{Catalog, File, KnownPod};
use super::mentions::Mentions;
use super::range::Range;
use super::select::Candidate;
use crate::record::PodName;
use crate::text::{self, Level};
use crate::{Error, Input};

pub(super) struct Filter<'q> {
    query: &'q Query,
    ranges: Vec<Range>,
    namespace: Option<Mentions>,
    pod: Option<Mentions>,
}

pub(super) struct Scratch {
    /// Threads that share one regex take turns at its cache.
    grep: Option<Regex>,
    unescaped: Vec<u8>,
}

impl<'q> Filter<'q> {
    pub(super) fn new(query: &'q Query, catalog: &Catalog, inputs: &[Input]) -> Result<Self, Error> {
        let ranges = Range::all_of(query, catalog, inputs)?;
        let namespace = query.namespace.as_deref().map(|namespace| {
            // As the kubelet, containerd, the controllers, the API server and kubectl write one.
            let words = [
                "{}/",
                "_{}(",
                "_{}_",
                "amespace:{},",
                "amespace={}",
                "amespace: {}",
                "namespaces/{}",
                "-n {}",
            ];
            let quoted = [
                "amespace:\"{}\"",
                "amespace=\"{}\"",
                "amespace \"{}\"",
                "amespace\":\"{}\"",
                "amespace\": \"{}\"",
            ];
            let quoted = quoted.into_iter().flat_map(|form| [form.to_owned(), form.replace('"', "\\\"")]);
            let forms =
                words.into_iter().map(str::to_owned).chain(quoted).map(|form| form.replace("{}", namespace));
            let own = catalog.pods.iter().filter(|pod| pod.namespace.as_deref() == Some(namespace));
            Mentions::new(forms, true, own)
        });
        let pod = query.pod.as_deref().map(|start| {
            let is_near = |pod: &&KnownPod| {
                query.namespace.is_none() || pod.namespace.is_none() || pod.namespace == query.namespace
            };
            let own = catalog.pods.iter().filter(|pod| pod.name.starts_with(start)).filter(is_near);
            Mentions::new([start.to_owned()].into_iter(), false, own)
        });
        Ok(Self { query, ranges, namespace, pod })
    }

    /// One that every line passes.
    pub(super) fn none(query: &'q Query) -> Self {
        Self { query, ranges: Vec::new(), namespace: None, pod: None }
    }

    /// Whether a file may have a line that passes, so that it is worth reading.
    pub(super) fn may_pass(&self, file: &File) -> bool {
        let has_one_author = !file.layout.mixed && file.pod.is_some();
        let is_node = file.node.is_none()
            || self.query.node.as_ref().is_none_or(|node| file.node.as_ref() == Some(node));
        let is_component = !has_one_author
            || self.query.component.as_ref().is_none_or(|name| name == file.layout.default.name());
        is_node && is_component && self.ranges.iter().all(|range| range.may_hold(file))
    }

    /// What one thread needs of its own to try lines.
    pub(super) fn scratch(&self) -> Scratch {
        Scratch { grep: self.query.grep.clone(), unescaped: Vec::new() }
    }

    pub(super) fn admits_level(&self, level: Level) -> bool {
        self.query.level.is_none_or(|least| level >= least)
    }

    /// Whether a line is in the log of the wanted namespace and pod, or mentions them. `pod` is whose log it is in.
    #[inline]
    pub(super) fn admits_subject(&self, pod: Option<&PodName>, text: &[u8]) -> bool {
        let is_of_namespace = || pod.is_some_and(|pod| pod.namespace == self.query.namespace);
        let is_of_pod =
            || pod.zip(self.query.pod.as_deref()).is_some_and(|(pod, start)| pod.name.starts_with(start));
        self.namespace.as_ref().is_none_or(|mentions| is_of_namespace() || mentions.are_in(text))
            && self.pod.as_ref().is_none_or(|mentions| is_of_pod() || mentions.are_in(text))
    }

    pub(super) fn passes(&self, line: &Candidate<'_>, scratch: &mut Scratch) -> bool {
        let query = self.query;
        self.ranges.iter().all(|range| range.holds(line))
            && self.admits_level(line.level)
            && query.node.as_ref().is_none_or(|node| line.node == Some(node.as_bytes()))
            && query.component.as_ref().is_none_or(|name| name == line.component.name())
            && self.admits_subject(line.pod, line.text)
            // A report quotes a line with its escapes undone, and people search for what they see there.
            && scratch.grep.as_ref().is_none_or(|regex| {
                regex.is_match(line.text)
                    || (memchr::memchr(b'\\', line.text).is_some()
                        && regex.is_match(text::unescape(line.text, &mut scratch.unescaped)))
            })
    }
}
