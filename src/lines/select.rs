//! Reads one file's records, and selects those that pass the filter.

use std::collections::BTreeSet;
use std::io::Read;
use std::mem::take;

use super::Selected;
use super::catalog::File;
use super::filter::{Filter, Scratch};
use super::unusual::{Sieve, Usual};
use crate::component::Component;
use crate::record::{self, Form, PodName, Record, Sink};
use crate::text::{self, Level, OVERLAP, Time};

/// Lines go to the sorter once they hold this many bytes.
const HAND_OVER: usize = 256 << 10;
/// A paste can name any number of hosts.
const MAX_HOSTS: usize = 256;
/// A private key has no more lines than this, so a longer one has lost its end.
const MAX_KEY_LINES: u64 = 200;

/// A line, as the filter sees it.
pub(super) struct Candidate<'a> {
    pub file: usize,
    pub line: u64,
    pub time: Option<Time>,
    pub node: Option<&'a [u8]>,
    pub component: Component,
    pub pod: Option<&'a PodName>,
    pub level: Level,
    pub text: &'a [u8],
}

/// What the files held, for the message about a name that none has.
#[derive(Default)]
pub(super) struct Seen {
    pub has_passed: bool,
    pub hosts: BTreeSet<String>,
    pub components: BTreeSet<Component>,
}

impl Seen {
    pub(super) fn join(mut self, other: Self) -> Self {
        self.has_passed |= other.has_passed;
        self.hosts.extend(other.hosts);
        self.components.extend(other.components);
        self
    }
}

/// The time and the level of the last line, which the next keeps if it has none of its own.
#[derive(Default)]
struct Context {
    /// As the line gives it, and on the cluster's clock.
    time: Option<(Time, Time)>,
    level: Level,
}

impl Context {
    fn time(&mut self, file: &File, record: &Record<'_>) -> Option<Time> {
        if let Some(own) = record.time.filter(|own| self.time.is_none_or(|(last, _)| last != *own)) {
            let is_journal = record.host.is_some() || (file.node.is_some() && file.pod.is_none());
            self.time = Some((own, file.clocks[usize::from(!is_journal)].resolve(own)));
        }
        self.time.map(|(_, resolved)| resolved)
    }

    /// A line with no level goes on with the error before it if it looks like part of a stack trace.
    /// Any other is an error if it reads like one. The runtime's descriptions are no log, and have none.
    fn level(&mut self, record: &Record<'_>) -> Level {
        let goes_on = || {
            record.continued
                || record.text.first().is_some_and(u8::is_ascii_whitespace)
                || text::is_stack_frame(record.message)
        };
        if record.level != Level::Unknown || (self.level >= Level::Error && !goes_on()) {
            self.level = record.level;
        }
        match record.level {
            Level::Unknown if self.level >= Level::Error => self.level,
            Level::Unknown
                if record.component != Component::Runtime && text::has_error_word(record.message) =>
            {
                Level::Error
            }
            Level::Unknown => Level::Info,
            own => own,
        }
    }
}

/// Takes selected lines, and returns the time after which none is wanted.
pub(super) type Keep<'a> = &'a dyn Fn(Vec<Selected>) -> Option<Time>;

struct Selector<'s> {
    file: &'s File,
    filter: &'s Filter<'s>,
    scratch: Scratch,
    keep: Keep<'s>,
    /// No later line is wanted.
    horizon: Option<Time>,
    sieve: Option<Sieve<'s>>,
    context: Context,
    /// The second and the nanosecond of the last selected line.
    last: (Option<Time>, u32),
    /// The line at which a private key began.
    key: Option<u64>,
    last_component: Option<Component>,
    seen: Seen,
    selected: Vec<Selected>,
    size: usize,
    turn: u64,
}

/// With `usual`, it also notes there what each node logs.
pub(super) fn read(
    file: &File,
    filter: &Filter<'_>,
    usual: Option<&Usual<'_>>,
    reader: &mut dyn Read,
    keep: Keep<'_>,
) -> Seen {
    if usual.is_none() && !filter.may_pass(file) {
        return Seen::default();
    }
    let mut selector = Selector {
        file,
        filter,
        scratch: filter.scratch(),
        keep,
        horizon: keep(Vec::new()),
        sieve: usual.map(Sieve::new),
        context: Context::default(),
        last: (None, 0),
        key: None,
        last_component: None,
        seen: Seen::default(),
        selected: Vec::new(),
        size: 0,
        turn: 0,
    };
    record::read(file.layout, file.pod.clone().filter(|_| file.layout.mixed), reader, &mut selector);
    keep(selector.selected);
    selector.seen
}

impl Sink for Selector<'_> {
    #[inline]
    fn skips(&mut self, level: Level, message: &[u8]) -> bool {
        // A sieve wants the lines about other pods too.
        let is_wanted = || {
            self.filter.admits_level(level)
                && (self.sieve.is_some() || self.filter.admits_subject(self.file.pod.as_ref(), message))
        };
        let skips = level != Level::Unknown && !is_wanted() && !message.ends_with(b"-----");
        if skips {
            self.context.level = level;
        }
        skips
    }

    fn record(&mut self, record: &Record<'_>) {
        let time = self.context.time(self.file, record);
        if record.form == Form::Carrier || record.message.is_empty() {
            return;
        }
        let text = match record.level {
            // The parts of a long line overlap, so that no match is cut in two.
            _ if record.continued => record.text.get(OVERLAP..).unwrap_or_default(),
            Level::Unknown if record.pod.is_none() => record.text.trim_ascii_end(),
            _ => record.message,
        };
        let line = Candidate {
            file: self.file.number,
            line: record.line,
            time,
            node: record.host.or(self.file.node.as_deref().map(str::as_bytes)),
            component: record.component,
            pod: record.pod.or(self.file.pod.as_ref()),
            level: self.context.level(record),
            text,
        };
        self.note(record, &line);
        let is_key = self.follow_key(record);
        let passes = !text.is_empty() && self.filter.passes(&line, &mut self.scratch);
        self.seen.has_passed |= passes;
        // A line is compared only with those that may be selected too.
        let sieve = self.sieve.as_mut().filter(|_| self.filter.admits_level(line.level));
        if sieve.map_or(passes, |sieve| sieve.sift(&line, passes)) {
            self.select(record, &line, is_key);
        }
    }
}

impl Selector<'_> {
    fn note(&mut self, record: &Record<'_>, line: &Candidate<'_>) {
        if self.last_component.replace(line.component) != Some(line.component) {
            self.seen.components.insert(line.component);
        }
        if let Some(host) = record.host.and_then(|host| str::from_utf8(host).ok())
            && self.seen.hosts.len() < MAX_HOSTS
            && !self.seen.hosts.contains(host)
        {
            self.seen.hosts.insert(host.to_owned());
        }
    }

    /// Whether a line is inside a private key. A filter may leave out the `BEGIN` line, by which
    /// redaction would know that.
    fn follow_key(&mut self, record: &Record<'_>) -> bool {
        if record.message.ends_with(b"-----") {
            self.key = record.message.ends_with(b"PRIVATE KEY-----").then_some(record.line);
            self.key.take_if(|_| memchr::memmem::find(record.message, b"-----END").is_some());
            return false;
        }
        self.key.is_some_and(|begin| record.line - begin <= MAX_KEY_LINES && !record.message.contains(&b' '))
    }

    fn select(&mut self, record: &Record<'_>, line: &Candidate<'_>, is_key: bool) {
        if self.horizon.is_some() && line.time > self.horizon {
            self.last = (line.time, 0);
            return;
        }
        let own = record.time.and_then(|time| nanosecond(record.raw.text, time));
        let inherited = if self.last.0 == line.time { self.last.1 } else { 0 };
        self.last = (line.time, own.unwrap_or(inherited));
        let text = |bytes| text::lossy(bytes).into_owned();
        self.selected.push(Selected {
            time: line.time,
            nanosecond: self.last.1,
            is_copy: self.file.is_copy,
            file: line.file,
            turn: self.turn,
            line: line.line,
            host: record.host.map(text),
            pod: record.pod.map(|pod| pod.name.clone()),
            component: line.component,
            level: line.level,
            is_key,
            text: text(line.text),
        });
        (self.turn, self.size) = (self.turn + 1, self.size + super::sorter::size(line.text));
        if self.size >= HAND_OVER {
            self.size = 0;
            self.horizon = (self.keep)(take(&mut self.selected));
        }
    }
}

/// The scan keeps whole seconds. The fraction is in the first stamp of the line that has the same second
/// and gives one, which for a journal's line is the program's own:
///
/// ```text
/// Dec 25 13:52:19 kind-worker kubelet[250]: I1225 13:52:19.239291     250 kubelet.go:61]
/// ```
fn nanosecond(line: &[u8], time: Time) -> Option<u32> {
    const STAMPS_END: usize = 200;
    let second = (time.second_of_day() % 60) as u8;
    let wanted = [b':', b'0' + second / 10, b'0' + second % 10, b'.'];
    let at = line[..line.len().min(STAMPS_END)].array_windows().position(|found| *found == wanted)?;
    let digits = line[at + wanted.len()..].iter().map_while(|&byte| char::from(byte).to_digit(10));
    Some(digits.chain(std::iter::repeat(0)).take(9).fold(0, |value, digit| value * 10 + digit))
}

/// The time of one line of a file. The error is the number of the last line, if the file ends before it.
pub(super) fn time_at(file: &File, line: u64, reader: &mut dyn Read) -> Result<Option<Time>, u64> {
    struct Finder<'f> {
        file: &'f File,
        wanted: u64,
        context: Context,
        time: Option<Time>,
        last: u64,
    }
    impl Sink for Finder<'_> {
        fn record(&mut self, record: &Record<'_>) {
            self.last = record.line;
            if record.line <= self.wanted {
                self.time = self.context.time(self.file, record);
            }
        }

        fn is_done(&self) -> bool {
            self.last > self.wanted
        }
    }
    let mut finder = Finder { file, wanted: line, context: Context::default(), time: None, last: 0 };
    record::read(file.layout, None, reader, &mut finder);
    if (1..=finder.last).contains(&line) { Ok(finder.time) } else { Err(finder.last) }
}
