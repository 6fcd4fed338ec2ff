//! Holds a shortcut that this server made to the rules that its steps would meet as calls.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::sync::Arc;

use super::Shortcuts;
use super::deed::Deed;
use super::listing::{Listing, Shortcut};
use super::marks::effect_in;
use super::origin::{self, Origin};
use super::renames;
use crate::actions::{Catalog, Caution, Effect, Error, Plan, Result, ShortcutUse};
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
        catalog: &Catalog,
    ) -> Result<()> {
        for shortcut in shortcuts {
            let known = self.known_of(shortcut).await?;
            if known.is_users_own && plan.reads_content {
                plan.parts
                    .push(Deed::running(shortcut, true).draft(&*self.step_rules));
            }
            for mut part in self.parts_for(known.deeds, catalog).await? {
                if part.shortcuts.is_empty() {
                    part.shortcuts.push(shortcut.used(false));
                }
                plan.reads_content |= part.reads_content;
                plan.parts.push(part);
            }
        }
        settle(&mut plan.parts);
        for part in plan.parts.iter().filter(|part| part.is_notable()) {
            let line = ("Step", part.summary.clone());
            if !plan.targets.contains(&line) {
                plan.targets.push(line);
            }
        }
        Ok(())
    }

    /// For a plan that creates a shortcut with these deeds. Gives the strongest of their effects.
    pub async fn bind_steps(
        &self,
        plan: &mut Plan,
        deeds: Vec<Deed>,
        catalog: &Catalog,
    ) -> Result<Effect> {
        plan.parts = self.parts_for(deeds, catalog).await?;
        settle(&mut plan.parts);
        Ok(plan.parts.first().map_or(Effect::Read, |part| part.effect))
    }

    /// With the deeds of the created shortcuts that these run, as the library is now.
    async fn parts_for(&self, mut deeds: Vec<Deed>, catalog: &Catalog) -> Result<Vec<Plan>> {
        let (mut parts, mut followed) = (Vec::new(), HashSet::new());
        while let Some(deed) = deeds.get(parts.len()).cloned() {
            self.check_hidden(&deed)?;
            let mut part = deed.draft(&*self.step_rules);
            // Not kept in the record, since an app's actions and an intent's effect change with releases.
            if self.step_rules.is_intent(&deed) {
                deed.apps.iter().for_each(|app| part.stand_in(app, catalog));
                if let Some(id) = deed.acts_as.last()
                    && let Ok(intent) = catalog.resolve(id).await
                    && intent.effect > part.effect
                {
                    part.may_also.push(part.effect);
                    part.effect = intent.effect;
                }
            }
            if let Some(used) = &deed.runs {
                for inner in reached_by(used, &*self.library.listing().await?)? {
                    // A rule may name it by the name that it has now.
                    part.shortcuts.push(inner.used(used.takes_input));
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
fn settle(parts: &mut [Plan]) {
    let reads_content = parts.iter().any(|part| part.reads_content);
    for part in parts.iter_mut() {
        if reads_content && part.shortcuts.iter().any(|used| used.takes_input) {
            part.caution = Some(PASSES_CONTENT_ON);
        }
    }
    parts.sort_by_key(|part| Reverse(part.effect));
}
