//! The report for a bug or a comment, which a maintainer reads in thirty seconds.

use super::escape::{code_block, code_span, is_web_url, markdown_prose as prose, table_row};
use super::outline;
use crate::report::REPORT_MARK;
use crate::report::{Cause, Evidence, Remedy, Report};
use crate::words::{listed, number};

/// GitHub refuses a comment of more than 65,536 characters, and a bot adds a little of its own.
const MAX_BYTES: usize = 60_000;

/// The report as GitHub-flavoured Markdown that fits in a comment.
pub fn markdown(report: &Report) -> String {
    markdown_within(report, MAX_BYTES)
}

/// Drops detail until the report fits. The verdict and the first fix always stay.
pub(crate) fn markdown_within(report: &Report, max_bytes: usize) -> String {
    let mut text = String::new();
    for limit in [30, 10, 3, 1, 0] {
        let mut writer = Writer { out: format!("{REPORT_MARK}\n"), report, limit };
        writer.answer();
        writer.environment();
        writer.details();
        writer.paragraph(&format!(
            "<sub>kinddx {} read {}. {}</sub>",
            env!("CARGO_PKG_VERSION"),
            outline::volume(report),
            prose(&outline::redactions(report))
        ));
        text = format!("{}\n", writer.out.trim_end());
        if text.len() <= max_bytes {
            break;
        }
    }
    text
}

struct Writer<'a> {
    out: String,
    report: &'a Report,
    /// The most items that any list may have.
    limit: usize,
}

impl Writer<'_> {
    fn paragraph(&mut self, markdown: &str) {
        if !markdown.is_empty() {
            self.out.push_str(markdown.trim_end());
            self.out.push_str("\n\n");
        }
    }

    fn list(&mut self, items: impl Iterator<Item = String>) {
        let items: Vec<_> = items.take(self.limit).map(|item| format!("- {item}")).collect();
        self.paragraph(&items.join("\n"));
    }

    /// The cells are Markdown already.
    fn table(&mut self, heading: &[&str], rows: impl Iterator<Item = Vec<String>>) {
        let rows: Vec<_> = rows.take(self.limit).map(|row| table_row(&row)).collect();
        if !rows.is_empty() {
            self.paragraph(&format!(
                "| {} |\n|{}\n{}",
                heading.join(" | "),
                " --- |".repeat(heading.len()),
                rows.join("\n")
            ));
        }
    }

    fn evidence(&mut self, evidence: &Evidence) {
        self.paragraph(&code_block(
            "text",
            &format!("{}\n{}", super::printable(&outline::place(evidence)), super::printable(&evidence.text)),
        ));
    }

    fn remedy(&mut self, label: &str, remedy: &Remedy) {
        self.paragraph(&format!("{label}{}", prose(&remedy.text)));
        remedy.command.iter().for_each(|command| self.paragraph(&code_block("sh", command)));
    }

    fn chain(&mut self, cause: Option<&Cause>) {
        let links: Vec<_> = outline::chain(self.report, cause, false)
            .iter()
            .map(|link| format!("→ {}", prose(link)))
            .collect();
        self.paragraph(&links.join(" "));
    }

    fn answer(&mut self) {
        let report = self.report;
        self.paragraph(&format!("### {} {}", outline::symbol(report.verdict), prose(&report.summary)));
        if report.environment.clusters.len() > 1 {
            let clusters = report.environment.clusters.iter();
            let row = |one: &crate::report::Cluster| {
                vec![
                    prose(one.name.as_deref().unwrap_or("-")),
                    one.verdict.as_str().to_owned(),
                    prose(&one.summary),
                ]
            };
            self.table(&["cluster", "verdict", "answer"], clusters.map(row));
        }
        if report.causes.len() > 1 {
            let row = |one: &Cause| {
                vec![
                    code_span(&one.finding.id),
                    one.confidence.as_str().to_owned(),
                    prose(&listed(&one.finding.nodes, "node")),
                ]
            };
            self.table(&["cause", "confidence", "nodes"], report.causes.iter().map(row));
        }
        for (index, cause) in report.causes.iter().take(self.limit.clamp(1, 5)).enumerate() {
            if index > 0 {
                self.paragraph(&format!("#### Also: {}", prose(&cause.finding.title)));
            }
            self.cause(cause);
        }
        if let Some(symptom) = report.symptoms.first().filter(|_| report.causes.is_empty()) {
            symptom.evidence.iter().take(1).for_each(|evidence| self.evidence(evidence));
            self.chain(None);
        }
        let (suspects, few) = outline::suspects(report);
        self.suspects(&suspects[..suspects.len().min(few)]);
        for (index, step) in report.next_steps.iter().take(self.limit.max(1)).enumerate() {
            self.remedy(if index == 0 { "**Next:** " } else { "" }, step);
        }
        for hint in report.hints.iter().take(self.limit.min(3)) {
            self.paragraph(&format!(
                "A hint, which nothing here proves: {}",
                prose(&outline::sentence(hint))
            ));
            hint.remedies.iter().take(1).for_each(|remedy| self.remedy("**Worth trying:** ", remedy));
        }
        let asides = outline::asides(report).into_iter().map(|(label, finding)| {
            let line = finding
                .evidence
                .first()
                .filter(|_| label == outline::OWN_JOB)
                .map(|line| format!(" {}", code_span(&line.text)));
            format!(
                "**{}:** {}{}",
                prose(&label),
                prose(&outline::sentence(finding)),
                line.unwrap_or_default()
            )
        });
        let lost = report
            .inputs
            .damaged
            .iter()
            .map(|lost| format!("**Lost:** {}: {}.", code_span(&lost.file), prose(&lost.reason)));
        self.list(lost.take(5).chain(report.notes.iter().map(|note| prose(note))).chain(asides));
    }

    fn cause(&mut self, cause: &Cause) {
        let finding = &cause.finding;
        self.paragraph(&format!(
            "Cause {}, {}. {}",
            code_span(&finding.id),
            cause.confidence.as_str(),
            prose(&outline::grounds(cause))
        ));
        let shown = finding
            .evidence
            .iter()
            .enumerate()
            .filter(|(index, evidence)| *index == 0 || evidence.column.is_some());
        shown.take(2).for_each(|(_, evidence)| self.evidence(evidence));
        self.chain(Some(cause));
        for (index, remedy) in finding.remedies.iter().take(self.limit.clamp(1, 2)).enumerate() {
            self.remedy(if index == 0 { "**Fix:** " } else { "" }, remedy);
        }
    }

    fn suspects(&mut self, suspects: &[&Evidence]) {
        for suspect in suspects.iter().take(self.limit) {
            self.paragraph(&format!("**Suspect:** {}", prose(suspect.reason.as_deref().unwrap_or_default())));
            self.evidence(suspect);
        }
    }

    fn environment(&mut self) {
        let facts = outline::environment(self.report).into_iter();
        self.table(&["environment", ""], facts.map(|(name, value)| vec![name.to_owned(), prose(&value)]));
    }

    fn details(&mut self) {
        let (report, before) = (self.report, self.out.len());
        self.paragraph("<details><summary>Details</summary>");
        let empty = self.out.len();
        for cause in report.causes.iter().take(self.limit.min(5)) {
            self.paragraph(&format!("**Why:** {}", prose(&cause.why)));
            cause.finding.remedies.iter().skip(2).for_each(|remedy| self.remedy("", remedy));
            // A link to an issue would leave a cross-reference there with every report that is posted.
            let link = |url: &String| {
                format!(
                    "<{}>",
                    url.replacen(
                        "https://github.com/",
                        "https://redirect.github.com/",
                        usize::from(url.contains("/issues/") || url.contains("/pull/"))
                    )
                )
            };
            self.list(cause.finding.references.iter().filter(|url| is_web_url(url)).map(link));
        }
        let (suspects, few) = outline::suspects(report);
        self.suspects(suspects.get(few..).unwrap_or_default());
        let symptoms = report.symptoms.iter().map(|one| {
            let place = one
                .evidence
                .first()
                .map(|evidence| code_span(&format!("{}:{}", evidence.file, evidence.line)));
            vec![
                prose(&one.title),
                prose(&if one.nodes.is_empty() { String::new() } else { listed(&one.nodes, "node") }),
                place.unwrap_or_default(),
            ]
        });
        self.table(&["symptom", "nodes", "line"], symptoms);
        let mut nodes: Vec<_> = report.environment.nodes.iter().collect();
        nodes.sort_by_key(|node| node.state == "ready");
        let nodes = nodes.into_iter();
        self.table(
            &["node", "state", "Kubernetes"],
            nodes.map(|node| {
                vec![
                    prose(&node.name),
                    prose(&node.state),
                    prose(node.kubernetes.as_deref().unwrap_or_default()),
                ]
            }),
        );
        let dismissed = report.dismissed.iter().take(10);
        self.table(
            &["dismissed", "lines", "because"],
            dismissed.map(|one| vec![code_span(&one.id), number(one.count), prose(&one.reason)]),
        );
        self.table(
            &["skipped", "because"],
            report.inputs.skipped.iter().map(|one| vec![code_span(&one.file), prose(&one.reason)]),
        );
        match self.out.len() == empty {
            true => self.out.truncate(before),
            false => self.paragraph("</details>"),
        }
    }
}
