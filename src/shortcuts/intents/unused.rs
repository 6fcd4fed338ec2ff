//! `intents.unused`: the wrappers in the user's library that no intent needs any more.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Serialize;

use super::wrapper::{name_for, shared_bits};
use super::{AppAction, Intents};
use crate::action::{Action, Context, Output, Planned};
use crate::apps::kit::{Listed, Listing, Search};
use crate::error::Result;
use crate::macos::App;
use crate::policy::{Content, Effect, Plan};
use crate::text::fold;

const DEFAULT_LIMIT: usize = 100;
const ADVICE: &str = "Only the user can delete a shortcut, in the Shortcuts app. Another Mac of \
    theirs may still use these.";

#[derive(Serialize, JsonSchema)]
struct Unused {
    #[serde(flatten)]
    unused: Listing<WrapperName>,
    in_use: usize,
}

/// Its name in the Shortcuts app.
#[derive(Serialize, JsonSchema)]
struct WrapperName(String);

impl Listed for WrapperName {
    const KEY: &'static str = "unused";
}

pub fn action(intents: &Arc<Intents>) -> Action {
    let description = "List the wrapper shortcuts that were added for App Intents and are no \
        longer needed.";
    Action::new("intents.unused", Effect::Read, description, intents, plan)
        .in_app(App::shortcuts())
        .keywords("stale leftover obsolete helper mcp")
}

async fn plan(intents: Arc<Intents>, input: Search, context: Context) -> Result<Planned<Unused>> {
    let page = input.paging.page(DEFAULT_LIMIT, &context)?;
    let mut plan = Plan::new(Effect::Read, "List the unused wrappers");
    Ok(plan.returns(Content::Own).commit(async move {
        let library = intents.shortcuts.library.get().await?;
        let wrappers = library.all().filter(|one| one.is_wrapper);
        let names = Vec::from_iter(wrappers.map(|one| &*one.name));
        let mut unused = unused_among(&intents, &names).await?;
        let in_use = names.len() - unused.len();
        unused.retain(|name| input.query.matches(&[name]));
        unused.sort_unstable();
        let advice = (!unused.is_empty()).then_some(ADVICE);
        let unused = page.list(&unused, |name| name, |name| WrapperName((*name).to_owned()))?;
        Ok(Output::new(Unused { unused, in_use }).with_notes(advice))
    }))
}

/// Returns the second copies, and the wrappers that no installed intent would use as it is now.
async fn unused_among<'a>(intents: &Arc<Intents>, names: &[&'a str]) -> Result<Vec<&'a str>> {
    let mut names = Vec::from_iter(names.iter().map(|name| (fold(name), *name)));
    names.sort();
    // Shortcuts puts a number after the name of a second copy.
    let (mut unused, mut firsts) = (Vec::new(), Vec::<(String, &str)>::new());
    for (folded, name) in names {
        match firsts.last() {
            Some((first, _)) if first.ends_with(']') && folded.starts_with(first) => {
                unused.push(name)
            }
            _ => firsts.push((folded, name)),
        }
    }
    for action in &intents.inventory(None).await?.app_actions {
        let start = name_start(action, 0, 0);
        let has_wrapper = || firsts.iter().any(|(name, _)| name.starts_with(&start));
        if action.why_not_an_action().is_none() && has_wrapper() {
            let shared = shared_bits(action, &intents.signer(action).await?)?;
            let start = name_start(action, shared, 8);
            firsts.retain(|(name, _)| !name.starts_with(&start));
        }
    }
    unused.extend(firsts.into_iter().map(|(_, name)| name));
    Ok(unused)
}

/// Returns a wrapper's folded name, cut after the first `digits` digits of its fingerprint.
fn name_start(action: &AppAction, fingerprint: u64, digits: usize) -> String {
    let mut name = fold(&name_for(action, fingerprint));
    let at = name.rfind(&format!("{fingerprint:016x}"));
    name.truncate(at.map_or(name.len(), |at| at + digits));
    name
}
