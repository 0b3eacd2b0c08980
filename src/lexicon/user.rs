//! The words that the user adds or switches off.

use serde::{Deserialize, Serialize};

use super::{Language, Lexicon, dates, stale};

/// The `[words]` table of `dream.toml`.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct UserWords {
    /// Names of built-in phrases, cues and markers.
    pub off: Vec<String>,
    pub en: Additions,
    pub ja: Additions,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Additions {
    pub phrase: Vec<dates::Phrase>,
    pub cue: Vec<dates::Cue>,
    pub marker: Vec<stale::Marker>,
}

impl UserWords {
    pub fn extend(&mut self, other: Self) {
        self.off.extend(other.off);
        for (ours, theirs) in [(&mut self.en, other.en), (&mut self.ja, other.ja)] {
            ours.phrase.extend(theirs.phrase);
            ours.cue.extend(theirs.cue);
            ours.marker.extend(theirs.marker);
        }
    }

    /// Why these words cannot be used, if so.
    pub fn validate(&self) -> Result<(), String> {
        for additions in [&self.en, &self.ja] {
            let cues = additions.cue.iter().flat_map(|cue| [&cue.patterns, &cue.unless]);
            for pattern in cues.chain(additions.marker.iter().flat_map(|marker| [&marker.patterns, &marker.unless])) {
                pattern.validate()?;
            }
            if let Some(cue) = additions.cue.iter().find(|cue| cue.verdict.is_some() == cue.weight.is_some()) {
                return Err(format!("the cue `{}` needs a `verdict` or a `weight`, and not both", cue.name));
            }
            if let Some(phrase) = additions
                .phrase
                .iter()
                .find(|phrase| phrase.words.is_empty() || phrase.words.iter().any(|word| word.trim().is_empty()))
            {
                return Err(format!("the phrase `{}` needs `words`, none of them empty", phrase.name));
            }
        }
        let built_in = Lexicon::default();
        let is_known = |name: &String| {
            Language::ALL.iter().any(|&language| {
                built_in.dates(language).has_rule(name)
                    || built_in.stale(language).marker.iter().any(|marker| marker.name == *name)
            })
        };
        self.off
            .iter()
            .find(|name| !is_known(name))
            .map_or(Ok(()), |name| Err(format!("`words.off` names `{name}`, which is no built-in rule")))
    }

    pub fn added(&self) -> usize {
        [&self.en, &self.ja].iter().map(|more| more.phrase.len() + more.cue.len() + more.marker.len()).sum()
    }

    pub fn is_empty(&self) -> bool {
        self.added() == 0 && self.off.is_empty()
    }

    pub(super) fn additions(&self, language: Language) -> &Additions {
        match language {
            Language::English => &self.en,
            Language::Japanese => &self.ja,
        }
    }
}
