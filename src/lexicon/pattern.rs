//! The regular expressions of rule files.

use std::collections::BTreeMap;
use std::error::Error;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use regex_automata::Input;
use regex_automata::hybrid::dfa::{Cache, DFA};
use regex_automata::nfa::thompson::pikevm::PikeVM;
use regex_automata::nfa::thompson::{Compiler, Config};
use regex_automata::util::pool::Pool;
use regex_automata::util::syntax;
use serde::{Deserialize, Serialize};

const LARGEST_AUTOMATON: usize = 10 << 20;
const CHECKED: &str = "the tests compile built-in patterns, and the config reader the user's";

thread_local! {
    /// A compiler has large tables, which it can use again.
    static COMPILER: Compiler = Compiler::new().configure(Config::new().nfa_size_limit(Some(LARGEST_AUTOMATON))).clone();
}

/// Named parts of patterns, which stand in them as `{name}`. One may hold another whose name sorts after its own.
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
}

/// Ready in a fraction of the time of a `Regex`, which prepares for long texts.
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
        self.compile().map(drop).map_err(|cause| cause.to_string())
    }

    fn compile(&self) -> Result<Matcher, Box<dyn Error>> {
        let parsed = syntax::parse(&self.source())?;
        let nfa = COMPILER.with(|compiler| compiler.build_from_hir(&parsed).map_err(Box::new))?;
        Ok(Matcher { automaton: DFA::builder().build_from_nfa(nfa)?, caches: Pool::new(|| None) })
    }

    fn matcher(&self) -> &Matcher {
        self.matcher.get_or_init(|| Arc::new(self.compile().expect(CHECKED)))
    }

    pub fn is_match(&self, text: &str) -> bool {
        !self.alternatives.is_empty() && {
            let Matcher { automaton, caches } = self.matcher();
            let mut cache = caches.get();
            let cache = cache.get_or_insert_with(|| automaton.create_cache());
            automaton.try_search_fwd(cache, &Input::new(text).earliest(true)).is_ok_and(|found| found.is_some())
        }
    }

    /// The first match, and then each group that took part in it. Empty if there is none.
    pub fn groups(&self, text: &str) -> Vec<Range<usize>> {
        if !self.is_match(text) {
            return Vec::new();
        }
        let engine = PikeVM::new_from_nfa(self.matcher().automaton.get_nfa().clone()).expect(CHECKED);
        let mut captures = engine.create_captures();
        engine.captures(&mut engine.create_cache(), text, &mut captures);
        captures.iter().flatten().map(|group| group.range()).collect()
    }
}
