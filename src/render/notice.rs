//! A report as a list of short notices that each stand alone, for formats that a CI system lays out.

use super::{outline, printable};
use crate::report::{Cause, Evidence, Finding, Remedy, Report, Verdict};
use crate::words::{capitalised, listed, shortened};

/// Enough of a line to know it by, with room left for the fix in an annotation.
const MAX_QUOTE: usize = 700;

/// Its title and its lines have passed through [`printable`].
pub(super) struct Notice<'a> {
    pub title: String,
    pub lines: Vec<String>,
    /// The line of a kind config at which to make the fix.
    pub config: Option<&'a Evidence>,
}

impl<'a> Notice<'a> {
    fn new(title: &str) -> Self {
        Self { title: printable(title), lines: Vec::new(), config: None }
    }

    /// The report's first cause goes under its summary, which also says what came of it.
    pub(super) fn of_cause(report: &Report, index: usize, cause: &'a Cause) -> Self {
        let finding = &cause.finding;
        let mut notice = Self::new(&if index == 0 { report.summary.clone() } else { heading(finding) });
        notice.say(&notice.title.clone());
        notice.say(&outline::grounds(cause));
        notice.show(finding);
        notice.chain(&outline::chain(report, Some(cause), false));
        notice.advise("Fix: ", finding.remedies.iter().take(2));
        notice.say(&format!(
            "Confidence: {}. More: kinddx explain {}",
            cause.confidence.as_str(),
            finding.id
        ));
        notice
    }

    /// The answer of a report that has no cause.
    pub(super) fn of_verdict(report: &Report) -> Self {
        let mut notice = Self::new(&report.summary);
        notice.say(&report.summary);
        report.notes.iter().for_each(|note| notice.say(note));
        let symptom = report.symptoms.first().and_then(|symptom| symptom.evidence.first());
        symptom.iter().for_each(|evidence| notice.quote(evidence));
        notice.chain(&outline::chain(report, None, false));
        let is_new = |suspect: &&Evidence| symptom.is_none_or(|symptom| symptom.text != suspect.text);
        let suspect = report.unexplained.first().filter(is_new);
        if let Some(suspect) = suspect.filter(|_| report.verdict == Verdict::Undetermined) {
            notice.say(&format!("Suspect: {}", suspect.reason.as_deref().unwrap_or("this line.")));
            notice.quote(suspect);
        }
        notice.advise("Next: ", report.next_steps.iter());
        notice
    }

    /// A finding beside the answer.
    pub(super) fn of_aside(label: &str, finding: &'a Finding) -> Self {
        let mut notice = Self::new(&format!("{label}: {}", heading(finding)));
        notice.say(&capitalised(&outline::sentence(finding)));
        notice.show(finding);
        notice.advise("Fix: ", finding.remedies.iter().take(1));
        notice
    }

    fn say(&mut self, text: &str) {
        if !text.is_empty() {
            self.lines.push(printable(text));
        }
    }

    fn show(&mut self, finding: &'a Finding) {
        self.config = finding.evidence.iter().find(|evidence| evidence.column.is_some());
        finding.evidence.iter().take(1).for_each(|evidence| self.quote(evidence));
    }

    fn quote(&mut self, evidence: &Evidence) {
        self.say(&outline::place(evidence));
        self.say(&format!("│ {}", shortened(&evidence.text, MAX_QUOTE)));
    }

    fn chain(&mut self, links: &[String]) {
        links.iter().for_each(|link| self.say(&format!("→ {link}")));
    }

    fn advise<'r>(&mut self, label: &str, remedies: impl Iterator<Item = &'r Remedy>) {
        for (index, remedy) in remedies.enumerate() {
            self.say(&format!("{}{}", if index == 0 { label } else { "" }, remedy.text));
            self.lines.extend(remedy.command.iter().flat_map(|command| command.lines()).map(printable));
        }
    }
}

/// A finding's title, and where.
pub(super) fn heading(finding: &Finding) -> String {
    match finding.nodes.as_slice() {
        [] => capitalised(&finding.title),
        nodes => format!("{} ({})", capitalised(&finding.title), listed(nodes, "node")),
    }
}
