//! The prefixes that CI systems and wrappers put before another program's line.

use memchr::memchr;

use super::header::has_shape;
use super::time::leading_digits;
use super::{Class, Origin, Time, is_generated_name};

/// What a prefix says about the line.
#[derive(Default)]
pub(super) struct Wrapper<'a> {
    pub time: Option<Time>,
    pub container: Option<Origin<'a>>,
}

/// Takes one prefix off the line, if it has one. `dated` is what [`Time::rfc3339`] makes of the line.
#[inline]
pub(super) fn strip<'a>(line: &'a [u8], dated: Option<(Time, &'a [u8])>) -> Option<(Wrapper<'a>, &'a [u8])> {
    let bare = |rest| Some((Wrapper::default(), rest));
    if let Some((time, rest)) = dated {
        let rest = spaced(rest)?;
        return Some((Wrapper { time: Some(time), container: None }, gitlab_stream(rest).unwrap_or(rest)));
    }
    match line {
        // The GitHub runner repeats the byte order mark in mid-file.
        [0xef, 0xbb, 0xbf, rest @ ..] | [b'>', b' ', rest @ ..] | [b'>', rest @ ..] => bare(rest),
        [b'[', ..] => bracketed(line),
        // Before any other message the mark stays, since it may be all that says it is an error.
        [b'#', ..] if let Some(rest) = line.strip_prefix(b"##[error]") => {
            Time::journal(rest).and_then(|_| bare(rest))
        }
        [b'I' | b'W', ..] if let Some(found) = prow(line) => Some(found),
        [b'a'..=b'z', ..] if let Some(found) = stern(line) => Some(found),
        _ => clock(line).or_else(|| named(line)).or_else(|| gh_run_view(line)).and_then(bare),
    }
}

/// The line without the prefix that a CI system or a container runtime gives every line. Unlike
/// [`strip`], it leaves indentation and all that the program printed itself.
#[inline]
pub(crate) fn as_printed(line: &[u8]) -> &[u8] {
    past_runners_stamp(line).unwrap_or_else(|| past_any_stamp(line))
}

/// What follows `2026-01-02T03:04:05.1234567Z `, as GitHub's runner stamps every line, unless the stamp may
/// be only the start of another prefix. It looks at the shape, and not at the time.
#[inline(always)]
pub(super) fn past_runners_stamp(line: &[u8]) -> Option<&[u8]> {
    let (stamp, rest) = line.split_first_chunk::<29>()?;
    let is_stamp = has_shape(stamp, 0, b"2___-__-")
        && stamp[10] == b'T'
        && stamp[20..].first_chunk().is_some_and(|fraction| leading_digits(fraction) == 7)
        && matches!(stamp, [.., b'.', _, _, _, _, _, _, _, b'Z', b' ']);
    (is_stamp && !rest.starts_with(b"std") && gitlab_stream(rest).is_none()).then_some(rest)
}

fn past_any_stamp(line: &[u8]) -> &[u8] {
    let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line);
    let line =
        if line.first().is_some_and(u8::is_ascii_digit) { line } else { gh_run_view(line).unwrap_or(line) };
    match (Time::rfc3339(line), line) {
        // Programs put a space between date and time, or a tab after it. CI systems do neither.
        (Some((_, rest @ ([] | [b' ', ..]))), _) if line[10] == b'T' => {
            let rest = spaced(rest).unwrap_or(rest);
            let payload = rest.starts_with(b"std").then(|| super::cri_payload(line)).flatten();
            payload.or_else(|| gitlab_stream(rest)).unwrap_or(rest)
        }
        (_, [b'[', b'0'..=b'9', ..]) => bracketed(line).map_or(line, |(_, rest)| rest),
        (_, [b'I' | b'W', ..]) => prow(line).map_or(line, |(_, rest)| rest),
        _ => line,
    }
}

fn spaced(text: &[u8]) -> Option<&[u8]> {
    match text {
        [] => Some(text),
        [b' ' | b'\t', rest @ ..] => Some(rest),
        _ => None,
    }
}

/// GitLab's `00O ` after the time: a stream number, its kind, and `+` on a continued line.
fn gitlab_stream(text: &[u8]) -> Option<&[u8]> {
    let [a, b, b'O' | b'E', b' ' | b'+', rest @ ..] = text else { return None };
    (a.is_ascii_hexdigit() && b.is_ascii_hexdigit()).then_some(rest)
}

/// Jenkins's `[2026-01-02T03:04:05.678Z] ` and `[03:04:05] `, and `[pod/NAME/CONTAINER] `.
fn bracketed(line: &[u8]) -> Option<(Wrapper<'_>, &[u8])> {
    let close = memchr(b']', &line[..line.len().min(400)])?;
    let (inside, after) = (&line[1..close], &line[close + 1..]);
    // Envoy's next field follows its time with no space: `[2026-01-02 03:04:05.678][7][info]`.
    let is_joined = after.starts_with(b"[") && Time::rfc3339(inside).is_some();
    let rest = if is_joined { after } else { spaced(after)? };
    let prefix = match (Time::rfc3339(inside), inside.strip_prefix(b"pod/")) {
        (Some((time, _)), _) => Wrapper { time: Some(time), container: None },
        (_, Some(pod)) => Wrapper { time: None, container: container(pod) },
        _ => clock(inside).map(|_| Wrapper::default())?,
    };
    Some((prefix, rest))
}

/// `NAME/CONTAINER`
fn container(path: &[u8]) -> Option<Origin<'_>> {
    let slash = memchr(b'/', path)?;
    Some(Origin::Container { namespace: None, pod: &path[..slash], container: &path[slash + 1..] })
}

/// stern's `POD CONTAINER `, which with several namespaces is `NAMESPACE POD CONTAINER `. Nothing marks
/// it but the names, so the pod's must hold the container's.
fn stern(line: &[u8]) -> Option<(Wrapper<'_>, &[u8])> {
    fn name(text: &[u8]) -> Option<(&[u8], &[u8])> {
        const NAME: Class<3> = Class([(b'a', b'z'), (b'0', b'9'), (b'-', b'.')]);
        let (name, rest) = text.split_at(NAME.leading(text));
        Some((name, spaced(rest)?)).filter(|_| !name.is_empty())
    }
    fn after<'a>(namespace: Option<&'a [u8]>, text: &'a [u8]) -> Option<(Wrapper<'a>, &'a [u8])> {
        let (pod, rest) = name(text).filter(|(pod, _)| pod.contains(&b'-'))?;
        let (container, rest) = name(rest)?;
        let program = container.strip_suffix(b"-cni").unwrap_or(container);
        let is_named_after = matches!(pod.strip_prefix(program), Some([b'-', ..]))
            || (is_generated_name(pod)
                && container.len() > 3
                && memchr::memmem::find(pod, container).is_some());
        let container = Some(Origin::Container { namespace, pod, container });
        is_named_after.then_some((Wrapper { time: None, container }, rest))
    }
    let (first, rest) = name(line)?;
    after(None, line).or_else(|| after(Some(first), rest))
}

/// Prow's `I0102 03:04:05.678] `, which unlike klog's header has no source file.
fn prow(line: &[u8]) -> Option<(Wrapper<'_>, &[u8])> {
    let time = Time::klog(&line[1..])?;
    let [b'.', _, _, _, b']', rest @ ..] = &line[14..] else { return None };
    Some((Wrapper { time: Some(time), container: None }, spaced(rest)?))
}

/// `03:04:05 ` or `03:04:05.678 `.
fn clock(line: &[u8]) -> Option<&[u8]> {
    let [b'0'..=b'9', b'0'..=b'9', b':', b'0'..=b'9', b'0'..=b'9', b':', rest @ ..] = line else {
        return None;
    };
    let seconds = rest.iter().take_while(|&&byte| byte.is_ascii_digit() || byte == b'.').count();
    spaced(&rest[seconds..]).filter(|_| seconds >= 2)
}

/// `docker compose`'s `service-1  | `, and `file_test.go:12: ` from Go's `t.Log`.
fn named(line: &[u8]) -> Option<&[u8]> {
    const NAME: Class<5> = Class([(b'a', b'z'), (b'A', b'Z'), (b'0', b'9'), (b'-', b'.'), (b'_', b'_')]);
    let name = NAME.leading(line);
    if let [b':', rest @ ..] = &line[name..] {
        let digits = rest.iter().take_while(|byte| byte.is_ascii_digit()).count();
        return spaced(rest[digits..].strip_prefix(b":")?)
            .filter(|_| digits > 0 && line[..name].ends_with(b".go"));
    }
    let rest = line[name..].strip_prefix(b" ")?.trim_ascii_start().strip_prefix(b"|")?;
    // A single letter is the level of an etcd line.
    spaced(rest).filter(|_| name > 1)
}

/// `gh run view --log`'s job and step, before the runner's time.
fn gh_run_view(line: &[u8]) -> Option<&[u8]> {
    let step = &line[memchr(b'\t', line)? + 1..];
    let rest = &step[memchr(b'\t', step)? + 1..];
    let rest = rest.strip_prefix("\u{feff}".as_bytes()).unwrap_or(rest);
    Time::rfc3339(rest).map(|_| rest)
}
