//! Joins the dumps of all files, so that each object and each event is there once.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::BuildHasher;

use fnv::FnvBuildHasher;

use super::{Citation, Dump, Event, Format, Lines, Listing, Object, Reference, is_cluster_scoped};

/// All objects and events of an incident, in the order in which they were first printed.
#[derive(Debug, Default)]
pub(crate) struct Objects {
    pub objects: Vec<Object>,
    pub events: Vec<Event>,
    pub listings: Vec<Listing>,
    /// How many objects and events were not kept.
    pub dropped: u64,
    /// Indexes into `objects`.
    by_name: BTreeMap<Name, usize>,
    /// Indexes into `events`, by the name of their object.
    events_by_name: BTreeMap<Name, Vec<usize>>,
    /// The index of the last of `listings` for each kind and namespace.
    last_listings: BTreeMap<(String, Option<String>), usize>,
    /// Every sighting, by file and first line. The bool tells an event from an object.
    sightings: BTreeMap<(usize, bool, u64), Sighting>,
}

/// A kind and a name, and then a namespace, so that the namesakes of all namespaces sort together.
type Name = ((String, String), Option<String>);

/// [`Objects::is_gone`] looks at this many of an object's last events.
const MAX_EVENTS_COMPARED: usize = 64;

#[derive(Debug)]
struct Sighting {
    last_line: u64,
    index: usize,
}

/// What a line belongs to, as it is after all its sightings.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Printed<'a> {
    Object(&'a Object),
    Event(&'a Event),
}

/// The items in order. Their list shrinks as they go, so that a large dump is never in memory twice.
fn freeing<T>(mut items: Vec<T>) -> impl Iterator<Item = T> {
    items.reverse();
    std::iter::from_fn(move || {
        if items.len() < items.capacity() / 8 * 7 {
            items.shrink_to_fit();
        }
        items.pop()
    })
}

impl Objects {
    /// Each dump comes with a number for its file, which its citations then carry.
    pub(crate) fn merge(dumps: impl IntoIterator<Item = (usize, Dump)>) -> Self {
        let mut dumps: Vec<_> = dumps.into_iter().collect();
        fill_namespaces(&mut dumps);
        let (mut all, mut known_events) = (Self::default(), BTreeMap::new());
        for (file, dump) in dumps {
            all.dropped += dump.dropped;
            for mut object in freeing(dump.objects) {
                object.for_each_citation(&mut |citation| citation.file = file);
                let lines = object.lines;
                let index = all.add_object(object);
                all.sight(file, false, lines, index);
            }
            for mut event in dump.events {
                event.at.file = file;
                let lines = event.lines;
                // A hash is the key, so that no message is held twice.
                let hash = FnvBuildHasher::default().hash_one(identity(&event));
                let known = all.events.get(*known_events.entry(hash).or_insert(all.events.len()));
                let is_known = known.is_some_and(|known| identity(known) == identity(&event));
                let index = if is_known { known_events[&hash] } else { all.events.len() };
                all.add_event(index, event);
                all.sight(file, true, lines, index);
            }
            for mut listing in dump.listings {
                listing.at.file = file;
                all.last_listings
                    .insert((listing.kind.clone(), listing.namespace.clone()), all.listings.len());
                all.listings.push(listing);
            }
        }
        all
    }

    fn sight(&mut self, file: usize, is_event: bool, lines: Lines, index: usize) {
        self.sightings.insert((file, is_event, lines.first), Sighting { last_line: lines.last, index });
    }

    fn add_object(&mut self, mut object: Object) -> usize {
        let name = (key(&object.id), object.id.namespace.clone());
        let index = *self.by_name.entry(name).or_insert(self.objects.len());
        match self.objects.get_mut(index) {
            Some(known) => {
                if object.follows(known) {
                    std::mem::swap(known, &mut object);
                }
                known.absorb(object);
            }
            None => self.objects.push(object),
        }
        index
    }

    fn add_event(&mut self, index: usize, mut event: Event) {
        let Some(known) = self.events.get_mut(index) else {
            self.events_by_name
                .entry((key(&event.about), event.about.namespace.clone()))
                .or_default()
                .push(index);
            return self.events.push(event);
        };
        // Of two sightings, the one that counted further is the later.
        if (event.count, event.last, event.format) > (known.count, known.last, known.format) {
            std::mem::swap(known, &mut event);
        }
        known.container = known.container.take().or(event.container);
        known.first = known.first.into_iter().chain(event.first).min();
        known.last = known.last.max(event.last);
        known.first_age = known.first_age.max(event.first_age);
        known.last_age = known.last_age.into_iter().chain(event.last_age).min();
    }

    /// A namespace that is not known, on either side, matches if only one object has the name.
    pub(crate) fn find(&self, kind: &str, namespace: Option<&str>, name: &str) -> Option<&Object> {
        let key = (kind.to_owned(), name.to_owned());
        let index = self.by_name.get(&(key.clone(), namespace.map(str::to_owned))).or_else(|| {
            let mut namesakes = self.by_name.range((key.clone(), None)..).take_while(|(it, _)| it.0 == key);
            let ((_, own), index) = namesakes.next()?;
            (own.is_none() || (namespace.is_none() && namesakes.next().is_none())).then_some(index)
        });
        self.objects.get(*index?)
    }

    pub(crate) fn get(&self, id: &Reference) -> Option<&Object> {
        self.find(&id.kind, id.namespace.as_deref(), &id.name)
    }

    pub(crate) fn of_kind<'a>(&'a self, kind: &'a str) -> impl Iterator<Item = &'a Object> {
        self.objects.iter().filter(move |object| object.id.kind == kind)
    }

    /// The events about an object. A namespace that is not known, on either side, matches any.
    pub(crate) fn events_about<'a>(
        &'a self,
        id: &Reference,
    ) -> impl DoubleEndedIterator<Item = &'a Event> + use<'a> {
        let key = key(id);
        let lists: Vec<&Vec<usize>> = match &id.namespace {
            Some(_) => {
                let names = [None, id.namespace.clone()].map(|namespace| (key.clone(), namespace));
                names.iter().filter_map(|name| self.events_by_name.get(name)).collect()
            }
            None => {
                let namesakes = self.events_by_name.range((key.clone(), None)..);
                namesakes.take_while(|(name, _)| name.0 == key).map(|(_, list)| list).collect()
            }
        };
        lists.into_iter().flatten().map(|&index| &self.events[index])
    }

    /// The last list that holds every object of this kind in this namespace.
    pub(crate) fn listing(&self, kind: &str, namespace: Option<&str>) -> Option<&Listing> {
        let last = |namespace: Option<&str>| {
            self.last_listings.get(&(kind.to_owned(), namespace.map(str::to_owned)))
        };
        self.listings.get(*last(None).max(last(namespace))?)
    }

    /// Whether a whole list lacks the object, and nothing that tells of it is newer than that list. A list
    /// that a job printed before it deployed anything does not show that a pod is gone.
    pub(crate) fn is_gone(&self, id: &Reference) -> bool {
        let listing = self.listing(&id.kind, id.namespace.as_deref()).filter(|_| !id.name.is_empty());
        let Some(listing) = listing else { return false };
        let is_above = |at: &Citation| at.file == listing.at.file && at.line < listing.at.line;
        let is_older = |event: &Event| match (event.last.zip(listing.seen), listing.outdated_from) {
            (Some((last, listed)), _) => is_above(&event.at) || last <= listed,
            (None, Some(line)) => event.at.file == listing.at.file && event.at.line < line,
            (None, None) => true,
        };
        match self.get(id) {
            Some(object) => is_above(&object.at),
            None if self.events_about(id).next().is_some() => {
                self.events_about(id).rev().take(MAX_EVENTS_COMPARED).all(is_older)
            }
            None => listing.outdated_from.is_none(),
        }
    }

    /// What is printed on a line. An event within a description counts as the event.
    pub(crate) fn at_line(&self, file: usize, line: u64) -> Option<Printed<'_>> {
        let index = |is_event| {
            let (_, sighting) =
                self.sightings.range((file, is_event, 0)..=(file, is_event, line)).next_back()?;
            (line <= sighting.last_line).then_some(sighting.index)
        };
        let event = index(true).map(|index| Printed::Event(&self.events[index]));
        event.or_else(|| index(false).map(|index| Printed::Object(&self.objects[index])))
    }
}

/// Two sightings that agree in this are of one event.
fn identity(event: &Event) -> (&Reference, &str, &str) {
    (&event.about, &event.reason, &event.message)
}

fn key(id: &Reference) -> (String, String) {
    (id.kind.clone(), id.name.clone())
}

/// A table often has no namespace. If other sightings put that kind and name in just one, it is that one.
fn fill_namespaces(dumps: &mut [(usize, Dump)]) {
    fn ids(dumps: &mut [(usize, Dump)]) -> impl Iterator<Item = &mut Reference> {
        let all = dumps.iter_mut().flat_map(|(_, dump)| {
            let objects = dump.objects.iter_mut().map(|object| &mut object.id);
            objects.chain(dump.events.iter_mut().map(|event| &mut event.about))
        });
        all.filter(|id| !is_cluster_scoped(&id.kind))
    }
    let mut candidates: BTreeMap<_, BTreeSet<String>> =
        ids(dumps).filter(|id| id.namespace.is_none()).map(|id| (key(id), BTreeSet::new())).collect();
    for id in ids(dumps) {
        if let Some((found, namespace)) = candidates.get_mut(&key(id)).zip(id.namespace.as_ref()) {
            found.insert(namespace.clone());
        }
    }
    for id in ids(dumps).filter(|id| id.namespace.is_none()) {
        id.namespace =
            candidates.get(&key(id)).filter(|found| found.len() == 1).and_then(BTreeSet::first).cloned();
    }
    // Such a table of events is of one namespace, so the rows of objects that are gone share it too.
    let is_next_row =
        |one: &Event, next: &Event| one.format == Format::Table && one.lines.last + 1 == next.lines.first;
    for table in dumps.iter_mut().flat_map(|(_, dump)| dump.events.chunk_by_mut(is_next_row)) {
        let known: BTreeSet<&String> =
            table.iter().filter_map(|event| event.about.namespace.as_ref()).collect();
        let Some(only) = known.first().filter(|_| known.len() == 1).map(|only| (*only).clone()) else {
            continue;
        };
        for event in table.iter_mut().filter(|event| !is_cluster_scoped(&event.about.kind)) {
            event.about.namespace.get_or_insert_with(|| only.clone());
        }
    }
}
