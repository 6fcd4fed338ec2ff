//! Holds a shortcut that this server made to the rules that its steps would meet as calls.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::sync::Arc;

use super::Shortcuts;
use super::deed::Deed;
use super::listing::{Listing, Shortcut};
use super::marks::effect_in;
use super::origin;
use super::origin::Origin;
use super::renames;
use crate::action::Context;
use crate::error::{Error, Result};
use crate::policy::{Caution, Effect, ShortcutUse};
use crate::policy::{Content, Plan};
use crate::text::quoted;

const PASSES_CONTENT_ON: Caution = Caution::Ask(
    "One step reads private content and another gives input to a shortcut, which can send it anywhere.",
);

/// What a shortcut is known to do.
struct Known {
    deeds: Vec<Deed>,
    /// The user built or copied it, so it may do anything else too.
    is_users_own: bool,
}

impl Shortcuts {
    /// For a plan that runs these shortcuts, each with the output of the one before it.
    pub(super) async fn bind_runs(
        &self,
        plan: &mut Plan,
        shortcuts: &[Shortcut],
        context: &Context,
    ) -> Result<()> {
        let mut steps: Vec<Plan> = Vec::new();
        for shortcut in shortcuts {
            let known = self.known_of(shortcut).await?;
            if known.is_users_own && steps.iter().any(reads_content) {
                steps.push(Deed::running(shortcut, true).draft(&*self.step_rules));
            }
            for mut step in self.plans_for(known.deeds, context).await? {
                if step.shortcuts().is_empty() {
                    step.add_shortcut(shortcut.used(false));
                }
                steps.push(step);
            }
        }
        if steps.iter().any(reads_content) {
            plan.returns(Content::Others);
        }
        settle(&mut steps);
        let mut shown = HashSet::new();
        let notable = steps
            .iter()
            .filter(|step| step.is_notable())
            .map(Plan::summary);
        plan.add_targets("Step", notable.filter(|summary| shown.insert(*summary)));
        plan.add_steps(steps);
        Ok(())
    }

    /// The plans of a new shortcut's steps, with the strongest effect first.
    pub async fn plan_steps(&self, deeds: Vec<Deed>, context: &Context) -> Result<Vec<Plan>> {
        let mut steps = self.plans_for(deeds, context).await?;
        settle(&mut steps);
        Ok(steps)
    }

    /// With the deeds of the created shortcuts that these run, as the library is now.
    async fn plans_for(&self, mut deeds: Vec<Deed>, context: &Context) -> Result<Vec<Plan>> {
        let (mut parts, mut followed) = (Vec::new(), HashSet::new());
        while let Some(mut deed) = deeds.get(parts.len()).cloned() {
            self.check_hidden(&deed)?;
            // An intent's effect and its app's actions change with releases, so the record has neither.
            if let Some(id) = deed.intent()
                && let Ok(intent) = context.catalog().resolve(id).await
            {
                deed.strengthen(intent.effect);
            }
            let mut part = deed.draft(&*self.step_rules);
            for app in deed.apps.iter().filter(|_| deed.intent().is_some()) {
                context.bind_to_actions_of(app, &mut part);
            }
            if let Some(used) = &deed.runs {
                for inner in reached_by(used, &*self.library.listing().await?)? {
                    // A rule may name it by the name that it has now.
                    part.add_shortcut(inner.used(used.takes_input));
                    if followed.insert(inner.key().to_owned()) {
                        deeds.extend(self.known_of(&inner).await?.deeds);
                    }
                }
            }
            parts.push(part);
        }
        Ok(parts)
    }

    async fn known_of(&self, shortcut: &Shortcut) -> Result<Known> {
        let listing = self.library.listing().await?;
        let (own, rules) = (shortcut.clone(), Arc::clone(&self.step_rules));
        let reading = self.store.off_thread(move |store| {
            if let Err(error) = renames::follow(store, &listing) {
                tracing::warn!("{error}");
            }
            let recorded = origin::recorded(store, &own)?;
            Ok(if recorded.is_empty() {
                (origin::copied(store, &own, &*rules)?, false)
            } else {
                (recorded, true)
            })
        });
        // A broken store must not stop the user's own shortcuts, and ours still have their names.
        let read = match self.store.may_have_created() {
            true => reading.await,
            false => Ok((Vec::new(), false)),
        };
        let (origins, is_recorded) = read.unwrap_or_else(|error| {
            tracing::warn!("{error}");
            (Vec::new(), false)
        });
        let marked = effect_in(&shortcut.name).filter(|_| !is_recorded);
        let mut deeds =
            Vec::from_iter(marked.map(|effect| Deed::unrecorded(&shortcut.name, effect)));
        for origin in origins {
            match origin {
                Origin::Steps { deeds: more, .. } => deeds.extend(more),
                Origin::Wrapper => {
                    return Err(Error::refused(format!(
                        "{} was made to run one of an app's intents, and runs only through that intent's action.",
                        quoted(&shortcut.name)
                    )));
                }
            }
        }
        Ok(Known {
            deeds,
            is_users_own: !is_recorded && marked.is_none(),
        })
    }

    fn check_hidden(&self, deed: &Deed) -> Result<()> {
        if self.step_rules.could_reach_hidden(deed) {
            return Err(Error::refused(format!(
                "Nothing was done, because this step could reach what SHORTCUTS_MCP_HIDE hides: {}.",
                deed.summary
            )));
        }
        Ok(())
    }
}

/// A Run Shortcut step holds an id and a name, and Shortcuts may go by either.
fn reached_by(used: &ShortcutUse, listing: &Listing) -> Result<Vec<Shortcut>> {
    let by_id: Vec<_> = used.id.iter().flat_map(|id| listing.lookup(id)).collect();
    let reached = if by_id.is_empty() {
        listing.lookup(&used.name).collect()
    } else {
        by_id
    };
    if reached.iter().any(|inner| !inner.is_visible) {
        return Err(Error::refused(
            "Nothing was done, because a step runs a shortcut that SHORTCUTS_MCP_SHORTCUTS does not allow.",
        ));
    }
    Ok(reached.into_iter().cloned().collect())
}

/// The strongest comes first, as the dialog gives one reason.
fn settle(steps: &mut [Plan]) {
    let any_reads_content = steps.iter().any(reads_content);
    for step in steps.iter_mut() {
        if any_reads_content && step.shortcuts().iter().any(|used| used.takes_input) {
            step.add_caution(Some(PASSES_CONTENT_ON));
        }
    }
    steps.sort_by_key(|step| Reverse(step.strongest_effect()));
}

fn reads_content(step: &Plan) -> bool {
    step.content() != Content::Own
}
