//! The wrappers in the user's library: naming one, getting it added, and `intents.unused`.

use std::sync::Arc;
use std::time::Duration;

use schemars::JsonSchema;
use serde::Serialize;

use super::{Intents, Offer, wrapper};
use crate::action::{Context, Output, Planned};
use crate::apps::kit::legacy::words::{Search, Words};
use crate::error::Result;
use crate::policy::Effect;
use crate::shortcuts::file_format::Signer;
use crate::shortcuts::{Added, NewShortcut, Origin, wrapper_name};
use crate::text::{fold, quoted};

/// Half of a name's fingerprint is that of the wrapper with every parameter, and so is shared by
/// all that are current for one intent. The other half is its own.
const SHARED_BITS: u64 = !0 << 32;

#[serde_with::skip_serializing_none]
#[derive(Serialize, JsonSchema)]
pub struct Unused {
    total: usize,
    /// Their names in the Shortcuts app.
    unused: Vec<String>,
    in_use: usize,
    next_cursor: Option<String>,
}

impl Intents {
    /// Asks the user to add it, unless they have. In a preview it asks nothing, and gives None.
    pub(super) async fn wrapper_for(
        self: &Arc<Self>,
        offer: &Offer,
        present: &[bool],
        wait: Duration,
        context: &Context,
    ) -> Result<Option<Added>> {
        let signer = self.signer(offer).await?;
        let steps = wrapper::build(offer, &signer, &|place| present.get(place) == Some(&true))?;
        let fingerprint = shared_bits(offer, &signer)? | (steps.fingerprint() & !SHARED_BITS);
        let name = name_for(offer, fingerprint);
        if let Some(shortcut) = self.shortcuts.added(&name).await? {
            let notes = Vec::new();
            return Ok(Some(Added { shortcut, notes }));
        }
        if context.is_preview {
            return Ok(None);
        }
        let new = NewShortcut {
            name,
            plist: steps.to_plist()?,
            uuid_start: steps.uuid_start().to_owned(),
            origin: Origin::Wrapper,
        };
        let mut added = self.shortcuts.add(new, wait, context).await?;
        added.notes.push(format!(
            "This runs through the shortcut {}, which was new or had been removed, so the user has added it. \
             While it stays, such calls need no click.",
            quoted(&added.shortcut.name)
        ));
        Ok(Some(added))
    }

    async fn signer(self: &Arc<Self>, offer: &Offer) -> Result<Signer> {
        let known = self.known_for(Some(offer.id())).await?;
        let app = &offer.provider.app;
        if let Some(signer) = known.signers.lock().iter().find(|one| one.app == *app) {
            return Ok(signer.clone());
        }
        let signer = Signer::of(&self.mac.system, app).await?;
        known.signers.lock().push(signer.clone());
        Ok(signer)
    }
}

pub async fn plan(intents: Arc<Intents>, input: Search, context: Context) -> Result<Planned> {
    let page = input.page(100, &context)?;
    let commit = async move {
        let wrappers = intents.shortcuts.wrappers().await?;
        let mut names: Vec<_> = wrappers
            .iter()
            .map(|one| (fold(&one.name), &one.name))
            .collect();
        names.sort();
        // Shortcuts puts a number after the name of a second copy.
        let (mut unused, mut firsts) = (Vec::new(), Vec::<(String, &String)>::new());
        for (folded, name) in names {
            match firsts.last() {
                Some((first, _)) if first.ends_with(']') && folded.starts_with(first) => {
                    unused.push(name)
                }
                _ => firsts.push((folded, name)),
            }
        }
        for offer in &intents.known().await?.offers {
            let start = name_start(offer, 0, 0);
            if offer.obstacle().is_none() && firsts.iter().any(|(name, _)| name.starts_with(&start))
            {
                let shared = shared_bits(offer, &intents.signer(offer).await?)?;
                let start = name_start(offer, shared, 8);
                firsts.retain(|(name, _)| !name.starts_with(&start));
            }
        }
        unused.extend(firsts.into_iter().map(|(_, name)| name));
        let (in_use, mut words) = (wrappers.len() - unused.len(), Words::new(&input.query));
        unused.retain(|name| words.are_in(name));
        unused.sort();
        let (shown, next_cursor) = page.take(unused.iter(), |name| (*name).clone());
        let advice = "Only the user can delete a shortcut, in the Shortcuts app. Another Mac of theirs may still use these.";
        Ok(Output::of(&Unused {
            total: unused.len(),
            unused: shown,
            in_use,
            next_cursor,
        })
        .with_notes((!unused.is_empty()).then(|| advice.to_owned())))
    };
    Ok(Planned::legacy(
        Effect::Read,
        "List the unused wrappers",
        commit,
    ))
}

fn shared_bits(offer: &Offer, signer: &Signer) -> Result<u64> {
    Ok(wrapper::build(offer, signer, &|_| true)?.fingerprint() & SHARED_BITS)
}

fn name_for(offer: &Offer, fingerprint: u64) -> String {
    let title = format!("{} {}", offer.provider.app.name, offer.title());
    wrapper_name(&title, fingerprint)
}

/// A name, folded, up to the first `digits` of its fingerprint.
fn name_start(offer: &Offer, fingerprint: u64, digits: usize) -> String {
    let mut name = fold(&name_for(offer, fingerprint));
    let at = name.rfind(&format!("{fingerprint:016x}"));
    name.truncate(at.map_or(name.len(), |at| at + digits));
    name
}
