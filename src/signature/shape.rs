//! Reads the top level of a regex, at a fraction of the cost of parsing it. It takes for a literal only
//! what certainly is one.

use std::iter::Peekable;
use std::str::Chars;

#[derive(Debug, PartialEq)]
pub(super) enum Part {
    /// Any one of these.
    Literals(Vec<String>),
    /// A class, which matches one byte.
    Byte,
    Other,
}

impl Part {
    pub(super) fn literals(&self) -> Option<&[String]> {
        if let Self::Literals(literals) = self { Some(literals) } else { None }
    }
}

type Branches = Vec<Vec<Part>>;

/// The parts of each alternative, unless the regex has something that changes what its text means.
pub(super) fn of(regex: &str) -> Option<Branches> {
    // The regex parser's own limit on nesting is lower than this, and it has not always run yet.
    (regex.matches('(').count() <= 256).then(|| branches(&mut regex.chars().peekable()))?
}

/// Reads to the end of the group or of the regex.
fn branches(chars: &mut Peekable<Chars<'_>>) -> Option<Branches> {
    let (mut all, mut parts) = (Vec::new(), Vec::new());
    while let Some(c) = chars.next().filter(|&c| c != ')') {
        let part = match c {
            '|' => {
                all.push(std::mem::take(&mut parts));
                continue;
            }
            '\\' => match chars.next()? {
                // These escapes go on past their letter.
                'x' | 'u' | 'U' | 'p' | 'P' | '<' | '>' => return None,
                c if c.is_ascii_punctuation() => Err(c),
                _ => Ok(Part::Other),
            },
            '[' => Ok(class(chars)?),
            '(' => Ok(group(chars)?),
            '.' | '^' | '$' => Ok(Part::Other),
            c => Err(c),
        };
        match (part, parts.last_mut()) {
            _ if is_repeated(chars)? => parts.push(Part::Other),
            (Err(c), Some(Part::Literals(literals))) if literals.len() == 1 => literals[0].push(c),
            (Err(c), _) => parts.push(Part::Literals(vec![c.into()])),
            (Ok(part), _) => parts.push(part),
        }
    }
    all.push(parts);
    Some(all)
}

/// Takes any quantifiers.
fn is_repeated(chars: &mut Peekable<Chars<'_>>) -> Option<bool> {
    let mut is_repeated = false;
    while let Some(c) = chars.next_if(|c| matches!(c, '*' | '?' | '+' | '{')) {
        if c == '{' {
            chars.find(|&c| c == '}')?;
        }
        is_repeated = true;
    }
    Some(is_repeated)
}

fn class(chars: &mut Peekable<Chars<'_>>) -> Option<Part> {
    chars.next_if_eq(&'^');
    chars.next_if_eq(&']');
    loop {
        match chars.next()? {
            '\\' => drop(chars.next()),
            '[' => return None,
            ']' => return Some(Part::Byte),
            _ => {}
        }
    }
}

fn group(chars: &mut Peekable<Chars<'_>>) -> Option<Part> {
    if chars.next_if_eq(&'?').is_some() {
        match chars.next()? {
            ':' => {}
            'P' | '<' => drop(chars.find(|&c| c == '>')?),
            // A flag such as `(?i)`.
            _ => return None,
        }
    }
    let literals = |parts: &[Part]| match parts {
        [] => Some(vec![String::new()]),
        [only] => only.literals().map(<[_]>::to_vec),
        _ => None,
    };
    let choices: Option<Vec<_>> = branches(chars)?.iter().map(|parts| literals(parts)).collect();
    Some(choices.map_or(Part::Other, |choices| Part::Literals(choices.concat())))
}
