//! Reads the top level of a regex, at a fraction of the cost of parsing it. It takes for a literal only
//! what certainly is one.

use std::iter::Peekable;
use std::str::Chars;

#[derive(Debug, PartialEq)]
pub(super) enum Part {
    /// Any one of these.
    Literals(Vec<String>),
    /// Something that holds one of these.
    Holding(Vec<String>),
    /// A class, which matches one byte.
    Byte,
    /// `$`
    End,
    Other,
}

impl Part {
    pub(super) fn literals(&self) -> Option<&[String]> {
        if let Self::Literals(literals) = self { Some(literals) } else { None }
    }

    /// The literals of which it holds one, and the length of the shortest.
    pub(super) fn held(&self) -> Option<(&[String], usize)> {
        let (Self::Literals(literals) | Self::Holding(literals)) = self else { return None };
        Some((literals, literals.iter().map(String::len).min()?))
    }
}

/// What a quantifier may follow.
enum Piece {
    Char(char),
    Part(Part),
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
        let piece = match c {
            '|' => {
                all.push(std::mem::take(&mut parts));
                continue;
            }
            '\\' => match chars.next()? {
                // These escapes go on past their letter.
                'x' | 'u' | 'U' | 'p' | 'P' | '<' | '>' => return None,
                c if c.is_ascii_punctuation() => Piece::Char(c),
                _ => Piece::Part(Part::Other),
            },
            '[' => Piece::Part(class(chars)?),
            '(' => Piece::Part(group(chars)?),
            '$' => Piece::Part(Part::End),
            '.' | '^' => Piece::Part(Part::Other),
            c => Piece::Char(c),
        };
        match (piece, parts.last_mut()) {
            _ if is_repeated(chars)? => parts.push(Part::Other),
            (Piece::Char(c), Some(Part::Literals(literals))) if literals.len() == 1 => literals[0].push(c),
            (Piece::Char(c), _) => parts.push(Part::Literals(vec![c.into()])),
            (Piece::Part(part), _) => parts.push(part),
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
    let longest = |parts: &[Part]| {
        Some(parts.iter().filter_map(Part::held).max_by_key(|(_, length)| *length)?.0.to_vec())
    };
    let branches = branches(chars)?;
    let of_each = |take: &dyn Fn(&[Part]) -> Option<Vec<String>>| {
        branches.iter().map(|parts| take(parts)).collect::<Option<Vec<_>>>().map(|each| each.concat())
    };
    let part = of_each(&literals).map(Part::Literals).or_else(|| of_each(&longest).map(Part::Holding));
    Some(part.unwrap_or(Part::Other))
}
