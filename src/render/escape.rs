//! Keeps text from the input from being taken for anything else.

/// Whether a character moves a terminal's cursor, reorders text or hides.
pub(super) fn is_unsafe(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{61c}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}')
}

/// One line that neither a terminal nor a CI runner acts on. Odd characters are shown as escapes.
pub(crate) fn printable(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '\t' => out.push(' '),
            c if is_unsafe(c) => out.extend(c.escape_default()),
            c => out.push(c),
        }
    }
    // GitHub and Azure obey these anywhere in a line, and `::name::` after nothing but white space.
    let out =
        out.replace("##[", "##\\[").replace("##vso[", "##vso\\[").replace("##teamcity[", "##teamcity\\[");
    match out.trim_start().strip_prefix("::") {
        Some(rest) => format!("{}:\\:{rest}", &out[..out.len() - rest.len() - 2]),
        None => out,
    }
}

/// A Markdown code span, in which nothing is a link or a mention.
pub(crate) fn code_span(text: &str) -> String {
    let text = printable(text);
    let ticks = "`".repeat(longest_run_of_ticks(&text) + 1);
    let pad = if text.contains('`') || text.is_empty() { " " } else { "" };
    format!("{ticks}{pad}{text}{pad}{ticks}")
}

/// A row of a Markdown table. The cells are Markdown already, but in a table a bar ends even a code span.
pub(crate) fn table_row(cells: &[String]) -> String {
    let cells = cells.iter().map(|cell| cell.replace("\\|", "|").replace('|', "\\|"));
    format!("| {} |", cells.collect::<Vec<_>>().join(" | "))
}

/// A fenced Markdown block that its contents cannot close.
pub(crate) fn code_block(language: &str, text: &str) -> String {
    let text = text.lines().map(printable).collect::<Vec<_>>().join("\n");
    let fence = "`".repeat(longest_run_of_ticks(&text).max(2) + 1);
    format!("{fence}{language}\n{text}\n{fence}\n")
}

fn longest_run_of_ticks(text: &str) -> usize {
    text.split(|c| c != '`').map(str::len).max().unwrap_or(0)
}

/// One line of Markdown prose. Words in backticks, and words that GitHub would turn into a mention,
/// a reference or a link, become code spans; all other punctuation is escaped.
pub(crate) fn markdown_prose(text: &str) -> String {
    let text = printable(text.trim_start());
    let is_paired = text.matches('`').count().is_multiple_of(2) && !text.contains("``");
    let pieces: Vec<&str> = if is_paired { text.split('`').collect() } else { vec![&text] };
    let mut out = String::new();
    let push_code = |out: &mut String, code: &str| {
        // Two spans that touch would be read as one longer opening.
        if out.ends_with('`') {
            out.push(' ');
        }
        out.push_str(&code_span(code));
    };
    for (index, piece) in pieces.into_iter().enumerate() {
        if index % 2 == 1 {
            push_code(&mut out, piece);
            continue;
        }
        for word in piece.split_inclusive(' ') {
            let core = word.trim_end_matches([' ', '.', ',', ';', ':', ')']);
            let lower = core.to_ascii_lowercase();
            // GitHub reads `GH-12` as it does `#12`.
            let is_issue =
                lower.split("gh-").skip(1).any(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
            let is_live = is_issue || ["@", "#", "://", "www."].iter().any(|sign| lower.contains(sign));
            let plain = if is_live {
                push_code(&mut out, core);
                &word[core.len()..]
            } else {
                word
            };
            for (at, c) in plain.char_indices() {
                let ends_number = matches!(c, '.' | ')')
                    && plain[at + 1..].trim_start().is_empty()
                    && !out.is_empty()
                    && out.bytes().all(|byte| byte.is_ascii_digit());
                let opens_block = ends_number || out.is_empty() && matches!(c, '-' | '+' | '=');
                if opens_block || "\\`*_[]<>|~&$!".contains(c) {
                    out.push('\\');
                }
                out.push(c);
            }
        }
    }
    out.trim_start().to_owned()
}

/// Whether text is a web address that is safe to link to, with nothing in it that could end a link.
pub(crate) fn is_web_url(url: &str) -> bool {
    (url.starts_with("https://") || url.starts_with("http://"))
        && url.bytes().all(|byte| byte.is_ascii_graphic() && !b"<>\"\\`[]".contains(&byte))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_reaches_a_terminal_or_a_runner() {
        assert_eq!(printable("a\x1b[2J\r\u{202e}b ##[error]x"), r"a\u{1b}[2J\r\u{202e}b ##\[error]x");
        assert_eq!(printable("  ::error::x [::1]"), r"  :\:error::x [::1]");
    }

    #[test]
    fn markdown_stays_text() {
        assert_eq!(markdown_prose("ask @octo, <b> | run `a|b`"), r"ask `@octo`, \<b\> \| run `a|b`");
        assert_eq!(table_row(&[markdown_prose("a|b `c|d`"), "e".to_owned()]), r"| a\|b `c\|d` | e |");
        assert_eq!(markdown_prose("1. see GH-12"), r"1\. see `GH-12`");
        assert_eq!(markdown_prose(" - 1.5 GB"), r"\- 1.5 GB");
        assert_eq!(markdown_prose("`x`@octo"), "`x` `@octo`");
        assert_eq!(code_block("text", "```\n@a"), "````text\n```\n@a\n````\n");
    }
}
