//! Keeps what one program's lines say of each pod: its containers' runs, and the errors about it.
//!
//! A hit is too heavy to have one for each of 20,000 pods, so the patterns that have a `shows` field are
//! kept here in a few bytes each. containerd names a container only when it creates it:
//!
//! ```text
//! RunPodSandbox for name:"cart-0" uid:"1f" namespace:"shop" returns sandbox id "2e"
//! CreateContainer within sandbox "2e" for name:"cart" attempt:1 returns container id "3d"
//! received exit event container_id:"3d" id:"3d" pid:9 exit_status:137
//! ```

use std::hash::BuildHasher;

use foldhash::HashMap;
use foldhash::fast::FixedState;

use super::matcher::Match;
use super::{Mark, Quote};
use crate::signature::{Pattern, PatternId, Shows};
use crate::text::{self, Class};

/// How many pods, notes and kills for memory one track keeps. Lines about further ones are counted.
const MAX_KEPT: usize = 100_000;
/// How many sandboxes and runs a pod keeps: its latest.
const MAX_SANDBOXES: usize = 8;
const MAX_RUNS: usize = 24;
/// How many errors of one pattern the pods of one name keep: those that came last. A StatefulSet's pod has a
/// new uid, and so new notes, each time that it is replaced.
const MAX_ERRORS: usize = 16;

/// The first 16 digits of a container's or a sandbox's id, or of a pod's uid.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct ShortId(u64);

impl ShortId {
    /// How the start of it looks in a line: as a container's id, and as a uid.
    pub(crate) fn spellings(self) -> [String; 2] {
        let digits = format!("{:016x}", self.0);
        [digits[..12].to_owned(), format!("{}-{}", &digits[..8], &digits[8..12])]
    }

    pub(crate) fn new(text: &[u8]) -> Option<Self> {
        const HEX: Class<3> = Class([(b'0', b'9'), (b'a', b'f'), (b'A', b'F')]);
        // No branch tells letters from figures, since an id has them in any order.
        let add = |id: u64, byte: &u8| id << 4 | u64::from((byte & 15) + 9 * (byte >> 6));
        if let Some(digits) = text.first_chunk::<16>().filter(|digits| HEX.leading(*digits) == 16) {
            return Some(Self(digits.iter().fold(0, add)));
        }
        let mut digits =
            text.iter().filter(|&&byte| byte != b'-').take(16).take_while(|byte| byte.is_ascii_hexdigit());
        let first = add(0, digits.next()?);
        Some(Self(digits.fold(first, add)))
    }
}

#[derive(Debug, Default)]
pub(crate) struct PodLog {
    pub pods: Vec<PodLines>,
    pub notes: Vec<Note>,
    /// systemd tells of these too, and never names the container.
    pub out_of_memory: Vec<(ShortId, Quote)>,
    /// How many lines were past the limit.
    pub dropped: u64,
}

/// containerd's lines about the pods of one name.
#[derive(Debug)]
pub(crate) struct PodLines {
    pub namespace: Box<str>,
    pub name: Box<str>,
    pub sandboxes: Vec<Sandbox>,
    pub runs: Vec<ContainerRun>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Sandbox {
    pub id: ShortId,
    pub uid: Option<ShortId>,
    pub started: Mark,
    pub stopped: Option<Mark>,
}

#[derive(Debug)]
pub(crate) struct ContainerRun {
    pub id: ShortId,
    pub sandbox: ShortId,
    pub container: Box<str>,
    /// How many runs of this container came before it.
    pub number: u32,
    pub created: Mark,
    /// The kubelet's request to stop it, while it ran.
    pub stop: Option<Box<Quote>>,
    /// The line of its end. Its text is kept only for a run that failed by itself.
    pub end: Option<Box<Quote>>,
    pub exit_code: Option<i32>,
}

/// The lines that say the same of one object.
#[derive(Debug)]
pub(crate) struct Note {
    pub pattern: PatternId,
    /// Each of these three is empty if the line does not give it.
    pub namespace: Box<str>,
    pub name: Box<str>,
    pub container: Box<str>,
    pub uid: Option<ShortId>,
    /// The message of its first line, if it is an error.
    pub text: Box<str>,
    pub first: Mark,
    pub last: Mark,
    pub count: u64,
}

impl Note {
    #[inline]
    pub(super) fn repeat(&mut self, mark: Mark) {
        self.count += u64::from(self.count == 0 || mark.line != self.last.line);
        self.last = mark;
    }
}

/// The values that a pattern captured in one line.
#[derive(Default)]
struct Fields {
    namespace: String,
    name: String,
    container: String,
    uid: Option<ShortId>,
    id: Option<ShortId>,
    sandbox: Option<ShortId>,
    run: u32,
    /// containerd leaves out an exit code of 0.
    code: i32,
}

#[derive(Default)]
pub(super) struct PodTracker {
    pub log: PodLog,
    /// Indexes into the log's pods.
    by_name: HashMap<(Box<str>, Box<str>), usize>,
    by_id: HashMap<ShortId, usize>,
    /// The notes of errors that give a uid, by a hash of their pattern and their pod's and container's names.
    errors: HashMap<u64, Vec<(u32, Match)>>,
    unescaped: Vec<u8>,
}

impl PodTracker {
    fn fields(&mut self, pattern: &Pattern, message: &[u8]) -> Fields {
        let mut fields = Fields::default();
        let message =
            if pattern.needs_unescaping() { text::unescape(message, &mut self.unescaped) } else { message };
        pattern.for_each_capture(message, |name, value| {
            let text = || str::from_utf8(value).unwrap_or_default();
            match name {
                "namespace" => fields.namespace = text().to_owned(),
                "object" | "subject" => fields.name = text().to_owned(),
                "container" => fields.container = text().to_owned(),
                "uid" => fields.uid = ShortId::new(value),
                "id" => fields.id = ShortId::new(value),
                "sandbox" => fields.sandbox = ShortId::new(value),
                "run" => fields.run = text().parse().unwrap_or(0),
                "code" => fields.code = text().parse().unwrap_or(-1),
                _ => {}
            }
        });
        if let Some((namespace, name)) = fields.name.split_once('/') {
            (fields.namespace, fields.name) = (namespace.to_owned(), name.to_owned());
        }
        fields
    }

    /// Starts a note. Returns its index, and the match whose note had to make room for it.
    pub(super) fn note(
        &mut self,
        found: Match,
        pattern: &Pattern,
        message: &[u8],
        mark: Mark,
    ) -> Option<(u32, Option<Match>)> {
        if self.log.notes.len() >= MAX_KEPT {
            self.log.dropped += 1;
            return None;
        }
        let fields = self.fields(pattern, message);
        let is_error = pattern.definition.shows == Some(Shows::ObjectError);
        let note = Note {
            pattern: found.pattern.into(),
            namespace: fields.namespace.into(),
            name: fields.name.into(),
            container: fields.container.into(),
            uid: fields.uid,
            text: if is_error { quote_error(pattern, message).into() } else { "".into() },
            first: mark,
            last: mark,
            count: 0,
        };
        let (next, notes) = (self.log.notes.len() as u32, &mut self.log.notes);
        if is_error && note.uid.is_some() {
            let names = (note.pattern, &note.namespace, &note.name, &note.container);
            let errors = self.errors.entry(FixedState::default().hash_one(names)).or_default();
            if errors.len() >= MAX_ERRORS {
                let (index, of) =
                    errors.iter_mut().min_by_key(|(index, _)| notes[*index as usize].last.line)?;
                notes[*index as usize] = note;
                return Some((*index, Some(std::mem::replace(of, found))));
            }
            errors.push((next, found));
        }
        notes.push(note);
        Some((next, None))
    }

    /// Takes a line about a sandbox or a container.
    #[inline(never)]
    pub(super) fn step(&mut self, pattern: &Pattern, message: &[u8], mark: Mark) {
        let fields = self.fields(pattern, message);
        let (Some(id), Some(shows)) = (fields.id, pattern.definition.shows) else { return };
        let quote = || Quote { mark, text: text::excerpt(message, ""), ..Quote::default() };
        match shows {
            Shows::SandboxStarted => return self.start_sandbox(id, fields, mark),
            Shows::ContainerCreated => return self.create_container(id, fields, mark),
            Shows::ContainerOutOfMemory if self.log.out_of_memory.len() >= MAX_KEPT => self.log.dropped += 1,
            Shows::ContainerOutOfMemory => self.log.out_of_memory.push((id, quote())),
            _ => {}
        }
        let Some(pod) = self.by_id.get(&id).map(|&index| &mut self.log.pods[index]) else { return };
        match (shows, pod.runs.iter_mut().rfind(|run| run.id == id)) {
            (Shows::SandboxStopped, _) => {
                for sandbox in pod.sandboxes.iter_mut().filter(|sandbox| sandbox.id == id) {
                    sandbox.stopped.get_or_insert(mark);
                }
            }
            (Shows::ContainerStopping, Some(run)) if run.end.is_none() && run.stop.is_none() => {
                run.stop = Some(Box::new(quote()));
            }
            (Shows::ContainerExited, Some(run)) if run.exit_code.is_none() => {
                let has_failed = fields.code != 0 && run.stop.is_none();
                run.end =
                    Some(Box::new(if has_failed { quote() } else { Quote { mark, ..Quote::default() } }));
                run.exit_code = Some(fields.code);
            }
            (Shows::ContainerEnded, Some(run)) if run.end.is_none() => {
                run.end = Some(Box::new(Quote { mark, ..Quote::default() }));
            }
            _ => {}
        }
    }

    pub(super) fn finish(self) -> Option<Box<PodLog>> {
        let mut log = self.log;
        log.pods.shrink_to_fit();
        log.notes.shrink_to_fit();
        let is_empty = log.pods.is_empty() && log.notes.is_empty() && log.out_of_memory.is_empty();
        (!is_empty).then(|| Box::new(log))
    }

    fn start_sandbox(&mut self, id: ShortId, fields: Fields, started: Mark) {
        let (key, pods) = ((fields.namespace.into(), fields.name.into()), &mut self.log.pods);
        if pods.len() >= MAX_KEPT && !self.by_name.contains_key(&key) {
            self.log.dropped += 1;
            return;
        }
        let index = *self.by_name.entry(key).or_insert_with_key(|(namespace, name)| {
            let (namespace, name) = (namespace.clone(), name.clone());
            pods.push(PodLines { namespace, name, sandboxes: Vec::new(), runs: Vec::new() });
            pods.len() - 1
        });
        let sandbox = Sandbox { id, uid: fields.uid, started, stopped: None };
        if let Some(oldest) = push_latest(&mut pods[index].sandboxes, sandbox, MAX_SANDBOXES) {
            self.by_id.remove(&oldest.id);
        }
        self.by_id.insert(id, index);
    }

    fn create_container(&mut self, id: ShortId, fields: Fields, created: Mark) {
        let Some((sandbox, &index)) = fields.sandbox.and_then(|id| Some((id, self.by_id.get(&id)?))) else {
            return;
        };
        let (container, number) = (fields.container.into(), fields.run);
        let run =
            ContainerRun { id, sandbox, container, number, created, stop: None, end: None, exit_code: None };
        let runs = &mut self.log.pods[index].runs;
        // A container that crashes must not push out the only run of its neighbour.
        if runs.len() >= MAX_RUNS {
            let oldest =
                runs.remove(runs.iter().position(|other| other.container == run.container).unwrap_or(0));
            self.by_id.remove(&oldest.id);
        }
        runs.reserve_exact(1);
        runs.push(run);
        self.by_id.insert(id, index);
    }
}

fn quote_error(pattern: &Pattern, message: &[u8]) -> String {
    let error = pattern.past_preamble(message);
    let text = text::excerpt(error, &pattern.definition.anchor);
    if error.len() < message.len() { ["…", &text].concat() } else { text }
}

/// Most of these lists have one item, so they grow by one. Returns the item that had to make room.
fn push_latest<T>(list: &mut Vec<T>, item: T, limit: usize) -> Option<T> {
    let oldest = (list.len() >= limit).then(|| list.remove(0));
    list.reserve_exact(1);
    list.push(item);
    oldest
}
