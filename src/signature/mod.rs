//! Loads and validates the database of signatures.

mod anchors;
#[cfg(feature = "compare")]
mod compare;
mod condition;
mod defaults;
mod files;
mod labels;
mod lazy;
mod lookup;
mod model;
mod pattern;
mod prefilter;
mod raised;
mod sampler;
mod shape;
pub(crate) mod template;
mod validate;
mod versions;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

pub(crate) use self::anchors::Anchors;
pub(crate) use self::anchors::Literals;
pub(crate) use self::condition::{Condition, compare_versions};
pub(crate) use self::lookup::Matched;
pub(crate) use self::model::{
    Blame, Confidence, Course, Definition, Milestone, Needs, RemedyDefinition, Role, Scope, Shows, Step,
    Versions,
};
pub(crate) use self::pattern::{Captures, Pattern};
pub(crate) use self::raised::Raised;
use self::validate::Flaw;
use crate::Error;
use crate::component::Component;

/// An index into the database's signatures.
pub(crate) type SignatureId = usize;
/// An index into the database's patterns.
pub(crate) type PatternId = usize;

/// A signature, with the ids that it names resolved.
pub(crate) struct Signature {
    pub id: String,
    /// The file's contents, less its patterns.
    pub definition: Definition,
    pub patterns: std::ops::Range<PatternId>,
    pub explains: Vec<SignatureId>,
    pub overrides: Vec<SignatureId>,
    pub cleared_by: Vec<SignatureId>,
    pub disabled: bool,
}

impl Signature {
    pub(crate) fn scope(&self) -> Scope {
        self.definition.scope.unwrap_or(Scope::Cluster)
    }

    pub(crate) fn blame(&self) -> Blame {
        self.definition.blame.unwrap_or(match self.scope() {
            Scope::Cluster => Blame::Infrastructure,
            Scope::Workload => Blame::Workload,
            Scope::Job => Blame::Unknown,
        })
    }

    /// The title, with no particular incident in mind.
    pub(crate) fn title(&self) -> String {
        template::text(&self.definition.title, &|_| None)
    }

    /// The explanation, as one paragraph.
    pub(crate) fn why(&self) -> String {
        crate::words::one_line(&self.definition.why)
    }
}

/// What kinddx knows about failures: the built-in signatures, and any of your own.
pub struct Database {
    pub(crate) signatures: Vec<Signature>,
    pub(crate) patterns: Vec<Pattern>,
    pub(crate) anchors: Anchors,
    pub(crate) versions: Versions,
    /// The ids of the signatures that came from a user's files.
    custom: Vec<String>,
}

impl std::fmt::Debug for Database {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Database({} signatures)", self.signatures.len())
    }
}

impl Database {
    /// The signatures that are compiled in.
    pub fn built_in() -> Result<Self, Error> {
        Self::load(&[], &[])
    }

    /// The built-in signatures and the `<area>/<name>.toml` files in `folders`, which replace
    /// built-in ones of the same id, less those whose id is in `disabled`.
    pub fn load(folders: &[PathBuf], disabled: &[String]) -> Result<Self, Error> {
        let blob = include_bytes!(concat!(env!("OUT_DIR"), "/signatures.bin"));
        let built_in: model::BuiltIn = postcard::from_bytes(blob)
            .map_err(|error| Error::internal(format!("the built-in signatures are damaged: {error}")))?;
        let mut definitions: BTreeMap<_, _> = built_in.signatures.into_iter().collect();
        let mut files = BTreeMap::new();
        for folder in folders {
            for (id, file, mut definition) in files::read_folder(folder)? {
                defaults::fill(&id, &mut definition, definitions.get(&id));
                definitions.insert(id.clone(), definition);
                files.insert(id, file);
            }
        }
        if let Some(id) = disabled.iter().find(|id| !definitions.contains_key(*id)) {
            return Err(unknown_id(id, definitions.keys()));
        }
        let locate = |flaw: Flaw| match files.get(&flaw.id) {
            Some(file) => file.error(&flaw.near, &flaw.message),
            None => Error::signature(format!("signature {}: {}", flaw.id, flaw.message)),
        };
        let database = Self::link(definitions, disabled, built_in.versions).map_err(locate)?;
        // A test validates the built-in ones, which spares every run the compiling of their regexes.
        for id in files.keys().filter_map(|id| database.find(id)) {
            validate::signature(&database, id).map_err(locate)?;
        }
        Ok(Self { custom: files.into_keys().collect(), ..database })
    }

    fn link(
        definitions: BTreeMap<String, Definition>,
        disabled: &[String],
        versions: Versions,
    ) -> Result<Self, Flaw> {
        let ids: Vec<String> = definitions.keys().cloned().collect();
        let find = |id: &str| ids.binary_search_by(|other| other.as_str().cmp(id)).ok();
        let mut signatures = Vec::with_capacity(ids.len());
        let mut patterns = Vec::with_capacity(definitions.values().map(|file| file.patterns.len()).sum());
        for (id, mut definition) in definitions {
            let resolve = |names: &[String]| -> Result<Vec<SignatureId>, Flaw> {
                let unknown = |name| Flaw::new(&id, name, format!("no signature has the id {name}"));
                names.iter().map(|name| find(name).ok_or_else(|| unknown(name))).collect()
            };
            let first = patterns.len();
            let own = std::mem::take(&mut definition.patterns);
            let names: Vec<_> = own.iter().map(|pattern| pattern.name.clone()).collect();
            let parse = |text: &String| {
                Condition::parse(text, &names, first, find).map_err(|message| Flaw::new(&id, text, message))
            };
            for pattern in own {
                let requires = pattern.requires.iter().map(parse).collect::<Result<_, _>>()?;
                let unless = pattern.unless.iter().map(parse).collect::<Result<_, _>>()?;
                patterns.push(Pattern::new(signatures.len(), &definition, pattern, requires, unless));
            }
            signatures.push(Signature {
                patterns: first..patterns.len(),
                explains: resolve(&definition.explains)?,
                overrides: resolve(&definition.overrides)?,
                cleared_by: resolve(&definition.cleared_by)?,
                disabled: disabled.contains(&id),
                id,
                definition,
            });
        }
        if let Some(past) = patterns.get(usize::from(u16::MAX)) {
            return Err(Flaw::new(
                &signatures[past.signature].id,
                "",
                "there are more than 65,535 patterns".to_owned(),
            ));
        }
        let anchors = Anchors::new(enabled(&signatures, &patterns), b"");
        Ok(Self { signatures, patterns, anchors, versions, custom: Vec::new() })
    }

    /// The anchors for the lines of one component, of which `sample` is typical.
    pub(crate) fn anchors_for(&self, component: Component, sample: &[u8]) -> Anchors {
        let enabled = enabled(&self.signatures, &self.patterns);
        Anchors::new(enabled.filter(|(_, pattern)| pattern.components & component.bit() != 0), sample)
    }

    /// Adds the examples of the built-in signatures, which a diagnosis has no need to load.
    pub(crate) fn with_examples(mut self) -> Self {
        let blob = include_bytes!(concat!(env!("OUT_DIR"), "/examples.bin"));
        for (id, examples) in postcard::from_bytes::<model::Examples>(blob).unwrap_or_default() {
            let Some(signature) = self.find(&id).filter(|_| !self.custom.contains(&id)) else { continue };
            let patterns = &mut self.patterns[self.signatures[signature].patterns.clone()];
            for (pattern, (matches, rejects)) in patterns.iter_mut().zip(examples) {
                (pattern.definition.matches, pattern.definition.rejects) = (matches, rejects);
            }
        }
        self
    }

    pub(crate) fn patterns_of(&self, signature: &Signature) -> &[Pattern] {
        &self.patterns[signature.patterns.clone()]
    }

    pub(crate) fn signature_of(&self, pattern: PatternId) -> &Signature {
        &self.signatures[self.patterns[pattern].signature]
    }

    pub(crate) fn find(&self, id: &str) -> Option<SignatureId> {
        self.signatures.binary_search_by(|signature| signature.id.as_str().cmp(id)).ok()
    }

    /// The signature that a user asked for by its id.
    pub(crate) fn get(&self, id: &str) -> Result<&Signature, Error> {
        let found = self.find(id).map(|index| &self.signatures[index]);
        found.ok_or_else(|| unknown_id(id, self.signatures.iter().map(|signature| &signature.id)))
    }

    /// Those of the signatures that follow from none of the others.
    pub(crate) fn innermost(&self, among: impl Iterator<Item = SignatureId>) -> BTreeSet<SignatureId> {
        let among: BTreeSet<_> = among.collect();
        let following = among.iter().flat_map(|&id| self.consequences(id)).collect();
        &among - &following
    }

    /// Everything that follows from a signature, nearest first.
    pub(crate) fn consequences(&self, of: SignatureId) -> Vec<SignatureId> {
        let mut found = self.signatures[of].explains.clone();
        let mut next = 0;
        while let Some(&id) = found.get(next) {
            for further in &self.signatures[id].explains {
                if !found.contains(further) {
                    found.push(*further);
                }
            }
            next += 1;
        }
        found
    }
}

fn enabled<'a>(
    signatures: &[Signature],
    patterns: &'a [Pattern],
) -> impl Iterator<Item = (PatternId, &'a Pattern)> {
    patterns.iter().enumerate().filter(|(_, pattern)| !signatures[pattern.signature].disabled)
}

fn unknown_id<'a>(id: &str, known: impl Iterator<Item = &'a String>) -> Error {
    let likeness = |other: &&String| {
        let bonus = if other.contains(id) { 1.0 } else { 0.0 };
        ((strsim::normalized_levenshtein(id, other) + bonus) * 100.0) as u32
    };
    let advice = match known.max_by_key(likeness).filter(|best| likeness(best) >= 60) {
        Some(best) => format!("did you mean {best}?"),
        None => "`kinddx signatures list` shows them".to_owned(),
    };
    Error::signature(format!("no signature has the id {id}; {advice}"))
}
