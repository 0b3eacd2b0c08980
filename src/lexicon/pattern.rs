//! The regular expressions of rule files.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use regex::Regex;
use regex_automata::Input;
use regex_automata::hybrid::dfa::{Cache, DFA};
use regex_automata::nfa::thompson::{Compiler, Config, WhichCaptures};
use regex_automata::util::pool::Pool;
use serde::{Deserialize, Serialize};

const CHECKED: &str = "the tests compile built-in patterns, and the config reader the user's";

thread_local! {
    /// A compiler has large tables, which it can use again.
    static COMPILER: Compiler = Compiler::new().configure(Config::new().which_captures(WhichCaptures::None)).clone();
}

/// Named parts of patterns, which stand in them as `{name}`.
pub type Sets = BTreeMap<String, String>;

/// Regular expressions, any of which may match. `\b` and `\d` are ASCII.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(transparent)]
pub struct Pattern {
    alternatives: Vec<String>,
    #[serde(skip)]
    sets: Arc<Sets>,
    #[serde(skip)]
    matcher: OnceLock<Arc<Matcher>>,
    #[serde(skip)]
    regex: OnceLock<Regex>,
}

/// Only says whether there is a match, and so is ready in a fraction of the time of a `Regex`.
#[derive(Debug)]
struct Matcher {
    automaton: DFA,
    caches: Pool<Option<Cache>>,
}

impl Pattern {
    pub fn new(source: String) -> Self {
        Self { alternatives: vec![source], ..Self::default() }
    }

    pub(super) fn use_sets(&mut self, sets: &Arc<Sets>) {
        self.sets = sets.clone();
    }

    fn source(&self) -> String {
        let mut source = self.alternatives.join("|");
        for (name, set) in self.sets.iter() {
            source = source.replace(&format!("{{{name}}}"), &format!("(?:{})", set.replace('\n', "")));
        }
        source.replace(r"\b", r"(?-u:\b)").replace(r"\d", "[0-9]")
    }

    pub(super) fn validate(&self) -> Result<(), String> {
        Regex::new(&self.source()).map_err(|cause| cause.to_string())?;
        DFA::new(&self.source()).map(drop).map_err(|cause| cause.to_string())
    }

    pub fn regex(&self) -> &Regex {
        self.regex.get_or_init(|| Regex::new(&self.source()).expect(CHECKED))
    }

    pub fn is_match(&self, text: &str) -> bool {
        let build = || {
            Arc::new(Matcher {
                automaton: DFA::builder()
                    .build_from_nfa(COMPILER.with(|compiler| compiler.build(&self.source()).expect(CHECKED)))
                    .expect(CHECKED),
                caches: Pool::new(|| None),
            })
        };
        !self.alternatives.is_empty() && {
            let Matcher { automaton, caches } = &**self.matcher.get_or_init(build);
            let mut cache = caches.get();
            let found = automaton.try_search_fwd(
                cache.get_or_insert_with(|| automaton.create_cache()),
                &Input::new(text).earliest(true),
            );
            found.is_ok_and(|found| found.is_some())
        }
    }
}
