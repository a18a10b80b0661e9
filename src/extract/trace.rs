//! Reads an application's own reason for ending: its last stack trace, its last errors and its last line.
//!
//! It knows the traces of Go, Python, Java (and .NET), Node and Rust. Lines come without their indentation.

use crate::scan::{Mark, Quote};
use crate::text::{self, Class, Level};

/// No more of a line than this is kept.
const MAX_LINE: usize = 1024;
/// An exception's message may take this many lines before its first frame.
const MAX_MESSAGE_LINES: u64 = 8;
/// A launcher such as npm prints up to this many lines after the trace of the program that it ran.
const MAX_LINES_AFTER: u64 = 10;

/// How a log ends.
#[derive(Debug, Default)]
pub(crate) struct LastWords {
    /// The trace that the log ends in. A program that went on after a trace did not die of it.
    pub trace: Option<Box<Trace>>,
    /// The last line that reads like an error, after the line before it if that does too.
    pub errors: Vec<Quote>,
    /// The last line, unless it has a level or is the last error.
    pub last: Option<Box<Quote>>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Trace {
    /// Whether it is Go's or Rust's, rather than an exception's.
    pub is_panic: bool,
    /// The line with its message.
    pub first: Quote,
    /// The innermost exception, if others wrap it.
    pub cause: Option<Quote>,
    /// The first frame outside the language's runtime.
    pub frame: Option<String>,
}

/// What the next line of a trace may be.
#[derive(Clone, Copy, Default, PartialEq)]
enum State {
    #[default]
    Outside,
    /// After `panic: `, and before `goroutine 1 [running]:`.
    GoMessage,
    GoFrames,
    /// After the function of the frame that was chosen.
    GoFile,
    /// In the stacks of other goroutines. Nothing follows them but the end.
    GoRest,
    PythonFrames,
    /// After `During handling of the above exception`, or `The above exception was the direct cause`.
    PythonChain,
    /// In Java's or Node's lines that begin with `at`.
    AtFrames,
    /// After `thread 'main' panicked at src/main.rs:2:5:`.
    RustMessage,
}

/// A line that may be wanted later. Its buffer is used again, since most are replaced by the next.
#[derive(Default)]
struct Held {
    mark: Mark,
    message: Vec<u8>,
}

impl Held {
    fn set(&mut self, mark: Mark, message: &[u8]) {
        self.mark = mark;
        self.message.clear();
        self.message.extend_from_slice(message);
    }

    fn quote(&self) -> Option<Quote> {
        (!self.message.is_empty()).then(|| quote(self.mark, &self.message))
    }
}

#[derive(Default)]
pub(crate) struct TraceReader {
    state: State,
    trace: Trace,
    /// The number of the trace's last line, once it is sure to be one.
    trace_end: Option<u64>,
    /// The last line that names an exception.
    exception: Held,
    errors: [Held; 2],
    last: Held,
}

impl TraceReader {
    /// Lines of the levels info and warning are never part of a trace, and need not be given.
    pub(crate) fn line(&mut self, mark: Mark, level: Level, message: &[u8], is_error: bool) {
        if matches!(level, Level::Info | Level::Warning) || message.is_empty() {
            return;
        }
        // A cut in mid-word could leave half a secret, which redaction would not know.
        let cut = |end: &[u8]| end.iter().rposition(u8::is_ascii_whitespace).unwrap_or(0);
        let message = if message.len() > MAX_LINE { &message[..cut(&message[..MAX_LINE])] } else { message };
        self.last.set(mark, message);
        if self.opens(mark, message) || self.continues(mark, message) {
            return;
        }
        if names_exception(message) {
            self.exception.set(mark, message);
        }
        if is_error {
            self.errors.swap(0, 1);
            self.errors[1].set(mark, message);
        }
    }

    fn open(&mut self, state: State, is_panic: bool, first: Quote) {
        self.trace_end = (state != State::GoMessage).then_some(first.mark.line);
        (self.state, self.trace) = (state, Trace { is_panic, first, ..Trace::default() });
    }

    /// Returns whether the line is the first of a trace, and no error in itself.
    fn opens(&mut self, mark: Mark, message: &[u8]) -> bool {
        let is_soon = |held: &Held| mark.line.saturating_sub(held.mark.line) <= MAX_MESSAGE_LINES;
        match message.first().copied().unwrap_or_default() {
            // Go repeats the message of a panic that was recovered and raised again.
            b'p' | b'f' if message.starts_with(b"panic: ") || message.starts_with(b"fatal error: ") => {
                if self.state != State::GoMessage || mark.line > self.trace.first.mark.line + 1 {
                    self.open(State::GoMessage, true, quote(mark, message));
                }
                return false;
            }
            b'T' if message == b"Traceback (most recent call last):" => {
                let earlier = (self.state == State::PythonChain).then(|| std::mem::take(&mut self.trace));
                self.open(State::PythonFrames, false, quote(mark, message));
                if let Some(earlier) = earlier {
                    (self.trace.cause, self.trace.frame) =
                        (earlier.cause.or(Some(earlier.first)), earlier.frame);
                }
            }
            b't' if message.starts_with(b"thread '")
                && let Some(place) = after(message, b" panicked at ") =>
            {
                // Before Rust 1.73 the message came first: `panicked at 'no luck', src/main.rs:2:5`.
                let state = if place.ends_with(b":") { State::RustMessage } else { State::Outside };
                self.open(state, true, quote(mark, message));
                let place = place.rsplit(|&byte| byte == b' ').next().unwrap_or(place);
                self.trace.frame = Some(text::excerpt(place.strip_suffix(b":").unwrap_or(place), ""));
            }
            b'a' if message.starts_with(b"at ")
                && is_soon(&self.exception)
                && let Some(first) = self.exception.quote() =>
            {
                self.exception.message.clear();
                self.open(State::AtFrames, false, first);
                return self.continues(mark, message);
            }
            _ => return false,
        }
        true
    }

    /// Returns whether the line is a later one of the trace.
    fn continues(&mut self, mark: Mark, message: &[u8]) -> bool {
        let opens = |words: &[&str]| words.iter().any(|word| message.starts_with(word.as_bytes()));
        let is_near = self.trace_end.is_some_and(|end| mark.line.saturating_sub(end) <= MAX_MESSAGE_LINES);
        let trace = &mut self.trace;
        match self.state {
            State::Outside
                if is_near && opens(&["During handling of the above", "The above exception was"]) =>
            {
                self.state = State::PythonChain;
            }
            State::GoMessage if opens(&["goroutine "]) => self.state = State::GoFrames,
            State::GoFrames | State::GoFile if opens(&["goroutine "]) => self.state = State::GoRest,
            // The frames above `panic(` are those of a deferred function that raised it again.
            State::GoFrames if opens(&["panic("]) => trace.frame = None,
            State::GoFrames
                if trace.frame.is_none()
                    && message.ends_with(b")")
                    && !opens(&["runtime.", "runtime/", "internal/", "log.", "sync.", "k8s.io/klog"]) =>
            {
                let name =
                    message.iter().rposition(|&byte| byte == b'(').map_or(message, |at| &message[..at]);
                (trace.frame, self.state) = (Some(text::excerpt(name, "")), State::GoFile);
            }
            State::GoFile => {
                let file = text::excerpt(message.split(|&byte| byte == b' ').next().unwrap_or(message), "");
                trace.frame = trace.frame.take().map(|function| format!("{function} ({file})"));
                self.state = State::GoFrames;
            }
            State::GoFrames | State::GoRest if text::is_stack_frame(message) || message.ends_with(b")") => {}
            State::PythonFrames if let Some(place) = message.strip_prefix(b"File ") => {
                let is_library = [&b"/lib/python"[..], b"-packages/", b"<frozen "];
                if is_library.iter().all(|part| after(place, part).is_none()) {
                    trace.frame = Some(text::excerpt(place, "").replace('"', ""));
                }
            }
            // The line after a frame is its source, and may begin with any name.
            State::PythonFrames if is_python_exception(message) => {
                (trace.first, self.state) = (quote(mark, message), State::Outside);
            }
            State::PythonFrames if is_near => return true,
            State::AtFrames if is_near && let Some(place) = message.strip_prefix(b"at ") => {
                let runtime = ["java.", "javax.", "jdk.", "sun.", "System.", "Microsoft."];
                let is_runtime = runtime.iter().any(|name| place.starts_with(name.as_bytes()))
                    || after(place, b"node:").or_else(|| after(place, b"node_modules/")).is_some();
                if trace.frame.is_none() && !is_runtime {
                    // Logback adds the name of the jar: ` ~[shop.jar:1.0]`.
                    let frame = text::excerpt(place, "");
                    trace.frame = Some(frame.split(" ~[").next().unwrap_or_default().to_owned());
                }
            }
            State::AtFrames if is_near && opens(&["Caused by: ", "[cause]: ", "---> "]) => {
                (trace.cause, trace.frame) = (Some(quote(mark, message)), None);
            }
            State::AtFrames if is_near && opens(&["... ", "Node.js v"]) => {}
            State::RustMessage => (trace.first, self.state) = (quote(mark, message), State::Outside),
            _ => return false,
        }
        self.trace_end = Some(mark.line);
        true
    }

    /// `last_line` is the number of the log's last line, whatever its level.
    pub(crate) fn finish(self, last_line: u64) -> LastWords {
        let is_last = self.trace_end.is_some_and(|end| last_line.saturating_sub(end) <= MAX_LINES_AFTER);
        let [before, error] = &self.errors;
        let before = before.quote().filter(|before| before.mark.line + 1 == error.mark.line);
        let is_last_line = self.last.mark.line == last_line && error.mark.line != last_line && !is_last;
        LastWords {
            trace: is_last.then(|| Box::new(self.trace)),
            errors: before.into_iter().chain(error.quote()).collect(),
            last: self.last.quote().filter(|_| is_last_line).map(Box::new),
        }
    }
}

fn quote(mark: Mark, message: &[u8]) -> Quote {
    Quote { mark, text: text::excerpt(message, ""), ..Quote::default() }
}

fn after<'a>(text: &'a [u8], words: &[u8]) -> Option<&'a [u8]> {
    memchr::memmem::find(text, words).map(|at| &text[at + words.len()..])
}

/// The dotted name that a line starts with, if a colon, an error code in brackets or nothing follows it.
fn leading_name(message: &[u8]) -> Option<&[u8]> {
    const NAME: Class<6> =
        Class([(b'a', b'z'), (b'A', b'Z'), (b'0', b'9'), (b'.', b'.'), (b'_', b'_'), (b'$', b'$')]);
    let (name, rest) = message.split_at(NAME.leading(message));
    matches!(rest, [] | [b':', ..] | [b' ', b'[' | b'(', ..]).then_some(name)
}

/// `java.sql.SQLException: Access denied`, `TypeError: x is not a function`, `Exception in thread "main" ...`.
fn names_exception(message: &[u8]) -> bool {
    let is_exception = |name: &[u8]| name.ends_with(b"Error") || name.ends_with(b"Exception");
    message.starts_with(b"Exception in thread ")
        || message.starts_with(b"Unhandled exception. ")
        || leading_name(message).is_some_and(is_exception)
}

/// Python's exceptions have any name: `KeyError: 'port'`, `socket.gaierror: [Errno -2]`, `Broken: no luck`.
fn is_python_exception(message: &[u8]) -> bool {
    leading_name(message).is_some_and(|name| {
        let last = name.rsplit(|&byte| byte == b'.').next().unwrap_or(name);
        let is_class = last.first().is_some_and(u8::is_ascii_uppercase);
        !message[name.len()..].starts_with(b" ")
            && (is_class || (last.len() < name.len() && name.len() < message.len()))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(log: &str) -> LastWords {
        let mut reader = TraceReader::default();
        for (message, line) in log.lines().map(|line| line.trim().as_bytes()).zip(1..) {
            reader.line(Mark { line, time: None }, Level::Unknown, message, text::has_error_word(message));
        }
        reader.finish(log.lines().count() as u64)
    }

    #[test]
    fn each_language_gives_its_message_its_cause_and_its_frame() {
        for (log, first, cause, frame) in [
            (
                "panic: nil map [recovered]\n\tpanic: nil map\n\ngoroutine 1 [running]:\nmain.guard()\n\t/a/guard.go:3 +0x1\n\
                 panic({0x1, 0x2})\n\t/go/panic.go:7 +0x1\nruntime.mapassign()\n\t/go/map.go:1 +0x1\n\
                 main.(*Cart).add(0x0)\n\t/a/cart.go:12 +0x1d\nmain.main()\n\t/a/main.go:5 +0x1",
                "panic: nil map [recovered]",
                None,
                "main.(*Cart).add (/a/cart.go:12)",
            ),
            (
                "Traceback (most recent call last):\n  File \"/app/db.py\", line 3, in open\n    connect()\n\
                 File \"/usr/lib/python3.12/socket.py\", line 9, in connect\n    sock.connect(a)\n\
                 socket.gaierror: [Errno -2] Name not known\n\nThe above exception was the direct cause of this:\n\n\
                 Traceback (most recent call last):\n  File \"/usr/lib/python3.12/runpy.py\", line 1, in run\n\
                 NoDatabase: db",
                "NoDatabase: db",
                Some("socket.gaierror: [Errno -2] Name not known"),
                "/app/db.py, line 3, in open",
            ),
            (
                "Exception in thread \"main\" java.lang.IllegalStateException: no pool\n\tat shop.Main.main(Main.java:4)\n\
                 Caused by: java.net.ConnectException: refused\n\tat java.base/sun.nio.Net.poll(Native Method)\n\
                 \tat shop.Db.open(Db.java:9)\n\t... 1 more",
                "Exception in thread \"main\" java.lang.IllegalStateException: no pool",
                Some("Caused by: java.net.ConnectException: refused"),
                "shop.Db.open(Db.java:9)",
            ),
            (
                "/app/a.js:2\nTypeError: x is not a function\n    at load (node:internal/a:1:1)\n    at run (/app/a.js:2:3)\n\nNode.js v20.1.0",
                "TypeError: x is not a function",
                None,
                "run (/app/a.js:2:3)",
            ),
            (
                "thread 'main' (1) panicked at src/main.rs:2:5:\nno luck\nnote: run with",
                "no luck",
                None,
                "src/main.rs:2:5",
            ),
            (
                "thread 'main' panicked at 'no luck', src/main.rs:2:5",
                "thread 'main' panicked at 'no luck', src/main.rs:2:5",
                None,
                "src/main.rs:2:5",
            ),
        ] {
            let trace = read(log).trace.expect(log);
            let found =
                (&*trace.first.text, trace.cause.as_ref().map(|cause| &*cause.text), trace.frame.as_deref());
            assert_eq!(found, (first, cause, Some(frame)));
        }
    }

    #[test]
    fn a_program_that_goes_on_did_not_die_of_its_trace() {
        let trace = "Error: lost\n    at run (/app/a.js:2:3)\n";
        for (lines, is_kept) in [(MAX_LINES_AFTER, true), (MAX_LINES_AFTER + 1, false)] {
            assert_eq!(
                read(&format!("{trace}{}", "serving\n".repeat(lines as usize))).trace.is_some(),
                is_kept
            );
        }
        assert!(
            read("http: panic serving 10.0.0.1:1: nil map\ngoroutine 7 [running]:\nmain.serve()")
                .trace
                .is_none()
        );
        assert!(read("fatal error: stdio.h: No such file").trace.is_none());
    }

    #[test]
    fn no_line_makes_it_panic() {
        use proptest::prelude::*;
        use proptest::test_runner::{Config, RngSeed};
        let pieces = vec![
            "panic: ",
            "panic(",
            "goroutine ",
            "Traceback (most recent call last):",
            "File ",
            "at ",
            "Caused by: ",
            "thread '",
            " panicked at ",
            "Error",
            ":",
            ")",
            "(",
            " ",
            ".",
            "é",
            "During handling of the above",
        ];
        let line = (prop::collection::vec(prop::sample::select(pieces), 0..4), prop::bool::weighted(0.1));
        let config = Config {
            cases: 300,
            rng_seed: RngSeed::Fixed(7),
            failure_persistence: None,
            ..Config::default()
        };
        proptest!(config, |(lines in prop::collection::vec(line, 0..20))| {
            let long = |is_long| if is_long { "x".repeat(MAX_LINE + 1) } else { String::new() };
            let log: String = lines.iter().map(|(pieces, is_long)| long(*is_long) + &pieces.concat() + "\n").collect();
            prop_assert!(read(&log).errors.len() <= 2);
        });
    }

    #[test]
    fn without_a_trace_the_last_errors_and_the_last_line_are_kept() {
        let words = read("an early error\nstarting\ncannot open dump.rdb\nFatal error loading\nbye");
        let errors: Vec<_> = words.errors.iter().map(|error| &*error.text).collect();
        assert_eq!(errors, ["cannot open dump.rdb", "Fatal error loading"]);
        assert_eq!(words.last.unwrap().text, "bye");
    }
}
