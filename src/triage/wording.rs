//! The pieces of a triage that read the same in every format, as plain text.

use super::confinement::Confinement;
use super::run::Kind;
use super::{Example, Group, Triage};
use crate::words::{counted, number, shortened};

impl Triage {
    /// The answer in a sentence or two.
    pub(super) fn headline(&self) -> String {
        let runs = counted(self.total as u64, "run");
        let sum = |groups: &[Group]| number(groups.iter().map(|group| group.count as u64).sum());
        match self.groups.as_slice() {
            _ if self.read_nothing() => "No run could be read.".to_owned(),
            [] if self.total == 0 => "There are no runs.".to_owned(),
            [] => format!("{runs}, and no failure to group."),
            groups @ [_, _, _, _, ..] => format!(
                "{} of {runs} fall into {} groups. The first 3 account for {}.",
                sum(groups),
                number(groups.len() as u64),
                sum(&groups[..3])
            ),
            [_] if self.total == 1 => "The one run shows a problem.".to_owned(),
            [Group { count: 1, .. }] => format!("1 of {runs} shows a problem."),
            groups => {
                format!("{} of {runs} fall into {}.", sum(groups), counted(groups.len() as u64, "group"))
            }
        }
    }

    /// When the runs were, and how many do not tell.
    pub(super) fn coverage(&self) -> Option<String> {
        let period = self.period.as_ref()?;
        let untimed = match self.total - period.counts.iter().sum::<usize>() {
            0 => String::new(),
            count => format!(" Left out of the trends: {} with no time.", counted(count as u64, "run")),
        };
        Some(format!("{} UTC.{untimed}", span(&period.from, &period.to)))
    }

    /// The lists of runs that are in no group and are not empty, each with its label.
    pub(super) fn ungrouped(&self) -> Vec<(&'static str, &[String])> {
        let lists =
            [("No failure of the cluster", &self.no_failure), ("Not enough to go on", &self.insufficient)];
        lists
            .into_iter()
            .filter(|(_, runs)| !runs.is_empty())
            .map(|(label, runs)| (label, runs.as_slice()))
            .collect()
    }
}

impl Group {
    /// `38%`
    pub(super) fn percent(&self) -> String {
        match self.share * 100.0 {
            ..1.0 => "<1%".to_owned(),
            99.0..100.0 => "99%".to_owned(),
            percent => format!("{percent:.0}%"),
        }
    }

    /// The title, which for an outage must not read as if the cluster were still down.
    pub(super) fn heading(&self) -> String {
        match self.kind {
            Kind::Disruption => format!("{}, and the cluster recovers", self.title),
            _ => self.title.clone(),
        }
    }

    /// Its id for a ranking. Suspects share their headings, so theirs comes with some of the line.
    pub(super) fn caption(&self) -> String {
        match self.evidence.as_ref().filter(|_| self.kind == Kind::Suspect) {
            Some(line) => format!("{} · {}", self.id, shortened(line, 48)),
            None => self.id.clone(),
        }
    }

    pub(super) fn seen(&self) -> Option<String> {
        Some(span(self.first_seen.as_ref()?, self.last_seen.as_ref()?))
    }

    /// `kind v0.20.0 (in 12 of its 40 runs)`
    pub(super) fn confinements(&self) -> Vec<String> {
        let words = |one: &Confinement| {
            let whose = if one.values.len() == 1 { "its" } else { "their" };
            let (own, all) = (number(one.count as u64), number(one.runs as u64));
            format!("{} {} (in {own} of {whose} {all} runs)", one.name, one.values.join(" or "))
        };
        self.confined_to.iter().map(words).collect()
    }

    /// Only a cause has a fix.
    pub(super) fn remedy_label(&self) -> &'static str {
        if self.kind == Kind::Cause { "Fix" } else { "Next" }
    }

    /// A bar for each step of the period, or nothing if there is only one.
    pub(super) fn sparkline(&self) -> String {
        const BARS: [char; 9] = ['·', '▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
        match self.counts.iter().max() {
            Some(&most) if most > 0 && self.counts.len() > 1 => {
                self.counts.iter().map(|count| BARS[(count * 8).div_ceil(most)]).collect()
            }
            _ => String::new(),
        }
    }
}

impl Example {
    /// Its time, job and commit, as far as they are known.
    pub(super) fn particulars(&self) -> Vec<String> {
        let commit = self.commit.as_ref().map(|commit| commit.chars().take(10).collect());
        [self.time.as_deref().map(minute), self.job.clone(), commit].into_iter().flatten().collect()
    }
}

/// `2026-01-02 03:04`
fn minute(time: &str) -> String {
    time.rsplit_once(':').map_or(time, |(minute, _)| minute).replace('T', " ")
}

fn span(from: &str, to: &str) -> String {
    let (from, to) = (minute(from), minute(to));
    if from == to { from } else { format!("{from} to {to}") }
}
