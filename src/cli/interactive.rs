//! `dream --interactive`: asks about each change and suggestion, and plans again after each refusal.

use std::collections::BTreeSet;

use super::output;
use super::target::Target;
use crate::error::{IoContext, Result};
use crate::host::environment;
use crate::outcome::{Finding, Remedy, Request, Rule};
use crate::plan::{Options, Plan, plan};
use crate::report::review::{self, Detail};
use crate::report::terminal::{BOLD, CYAN, DIM, paint};
use crate::report::{Status, summary};
use crate::store::Store;
use crate::store::disk::Disk;
use crate::store::state::DECLINED;

const HELP: &str = "y - make this change\nn - leave it out of this run\nN - never make it\na - make it, and every other change of its rule\nq - stop asking, and make only the changes accepted so far\n";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Answer {
    Yes,
    No,
    Never,
    All,
    Quit,
}

fn ask(question: &str) -> Result<Answer> {
    loop {
        output::status(&format!("{} ", paint(CYAN.bold(), format!("{question} [y,n,N,a,q,?]"))));
        let mut line = String::new();
        let has_ended = std::io::stdin().read_line(&mut line).cannot("read", "standard input".as_ref())? == 0;
        return Ok(match line.trim() {
            _ if has_ended => Answer::Quit,
            "y" | "yes" => Answer::Yes,
            "n" | "no" => Answer::No,
            "N" | "never" => Answer::Never,
            "a" | "all" => Answer::All,
            "q" | "quit" => Answer::Quit,
            _ => {
                output::status(HELP);
                continue;
            }
        });
    }
}

fn suggestion(finding: &Finding) -> Option<(&Finding, &Request)> {
    match &finding.remedy {
        // Which side of a conflict is right is not for a yes or no.
        Some(Remedy::Request(request)) if finding.rule != Rule::Conflict => Some((finding, request)),
        _ => None,
    }
}

/// The options for a run that makes only what the user accepted.
pub fn choose(target: &Target, is_preview: bool) -> Result<Options> {
    let (memory, mut options) = (target.read()?, target.remembering_options(false)?);
    output::status(&summary::heading(&target.report(&memory, Status::Previewed)));
    let (mut accepted, mut never, mut whole_rules) = (BTreeSet::new(), BTreeSet::new(), BTreeSet::new());
    let mut current: Plan = plan(&memory, &options)?;
    loop {
        let open = || {
            current
                .changes
                .iter()
                .filter(|change| !accepted.contains(&change.id) && !options.declined.contains(&change.id))
        };
        let (id, rule, request, text, question) = if let Some(change) = open().next() {
            let text = format!(
                "\n{} {}\n{}",
                paint(BOLD, change.rule),
                paint(DIM, format!("({} to go)", open().count())),
                review::change(change, Detail { excerpts: true, everything: true })
            );
            (change.id.clone(), change.rule, None, text, "Make this change?")
        } else if let Some((finding, request)) = current.findings.iter().find_map(suggestion) {
            let question = match request {
                Request::Date(..) => "Date it?",
                Request::Merge(..) => "Merge them?",
                Request::Archive(_) => "Archive it?",
                Request::Restore(_) => "Restore it?",
            };
            (
                finding.id.clone(),
                finding.rule,
                Some(request.clone()),
                format!("\n{}", summary::finding(finding, None)),
                question,
            )
        } else {
            break;
        };
        let answer = if whole_rules.contains(&rule) {
            Answer::Yes
        } else {
            output::status(&text);
            ask(question)?
        };
        whole_rules.extend((answer == Answer::All).then_some(rule));
        never.extend((answer == Answer::Never).then(|| id.clone()));
        match (answer, request) {
            (Answer::Quit, _) => break,
            (Answer::Yes | Answer::All, None) => drop(accepted.insert(id)),
            (Answer::Yes | Answer::All, Some(request)) => {
                options.declined.insert(id);
                options.requests.push(request);
                let asked = Options { passes: Vec::new(), ..options.clone() };
                match plan(&memory, &asked) {
                    Ok(fulfilled) => accepted.extend(fulfilled.changes.into_iter().map(|change| change.id)),
                    Err(error) => {
                        output::status(&summary::error(&error));
                        options.requests.pop();
                    }
                }
                current = plan(&memory, &options)?;
            }
            (Answer::No | Answer::Never, _) => {
                options.declined.insert(id);
                current = plan(&memory, &options)?;
            }
        }
    }
    if !never.is_empty() && !is_preview {
        let store = Store::open(&environment::state_folder()?, &memory.root, Disk::default())?;
        let mut declined = store.state.declined()?;
        declined.never.extend(never);
        store.save(DECLINED, &declined)?;
    }
    output::status("\n");
    Ok(Options { accepted: Some(accepted), ..options })
}
