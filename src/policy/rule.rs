//! One entry of ALLOW, ASK or DENY, and the calls that it covers.

use anyhow::bail;
use wildmatch::WildMatch;

use super::effect::Effect;
use super::plan::{Plan, ShortcutUse};
use crate::macos::App;
use crate::text::{fold, fold_look_alikes, is_uuid, rank};

pub(super) struct Rule {
    /// The entry as the user wrote it.
    pub written: String,
    pub scope: Scope,
}

pub(super) enum Scope {
    Effect(Effect),
    Action(WildMatch),
    App(String),
    Shortcut(WildMatch),
    Recipient(WildMatch),
}

/// What the rules need to know of the action that is called.
#[derive(Clone, Copy)]
pub struct Callee<'a> {
    pub id: &'a str,
    /// The effect that the action is listed with. A call's own effects are in its plan.
    pub usual_effect: Effect,
    /// The app that the action always uses, if there is one.
    pub app: Option<&'a App>,
}

/// One thing to judge: a call, one of its steps, or the use that either makes of one shortcut.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub action: Callee<'a>,
    pub plan: &'a Plan,
    pub shortcut: Option<&'a ShortcutUse>,
    /// Whether `plan` is a step of a created shortcut, which `action` creates or runs.
    pub is_step: bool,
}

impl<'a> Subject<'a> {
    /// Returns the subject for a call itself, apart from its steps and shortcuts.
    pub(super) fn whole(action: Callee<'a>, plan: &'a Plan) -> Self {
        Self {
            action,
            plan,
            shortcut: None,
            is_step: false,
        }
    }
}

impl Rule {
    pub fn parse(written: &str, action_ids: &[&str]) -> anyhow::Result<Self> {
        const FORMS: &str = "an effect (read, write, run, unknown, delete, send, script), an action \
            such as shortcuts.run or shortcuts.*, app:NAME, shortcut:GLOB or to:GLOB";
        let folded = fold_look_alikes(written);
        let effect = Effect::ALL.into_iter().find(|it| it.to_string() == folded);
        let parts = folded.split_once(':');
        let scope = match (
            effect,
            parts.map(|(kind, value)| (kind.trim(), value.trim())),
        ) {
            (Some(effect), _) => Scope::Effect(effect),
            (_, Some((_, ""))) => bail!("\"{written}\" has nothing after the colon"),
            (_, Some(("app", name))) => Scope::App(name.trim_end_matches(".app").to_owned()),
            (_, Some(("shortcut", glob))) if glob.ends_with("/*") => {
                bail!("\"{written}\" names a folder, and only SHORTCUTS_MCP_SHORTCUTS takes those")
            }
            (_, Some(("shortcut", glob))) => Scope::Shortcut(WildMatch::new(glob)),
            (_, Some(("to", glob))) => Scope::Recipient(WildMatch::new(glob)),
            _ => match action_glob(written, action_ids) {
                Ok(glob) => Scope::Action(glob),
                Err(cause) => bail!("{cause} Each entry is {FORMS}."),
            },
        };
        Ok(Self {
            written: written.to_owned(),
            scope,
        })
    }

    pub fn is_written_as(&self, entry: &str) -> bool {
        self.written.eq_ignore_ascii_case(entry)
    }

    /// Whether the rule is about what the subject is known to do.
    pub fn matches(&self, subject: &Subject) -> bool {
        let plan = subject.plan;
        match &self.scope {
            Scope::Effect(effect) => plan.has(*effect),
            Scope::Action(glob) => matches_id(glob, subject.action.id),
            Scope::App(name) => {
                !plan.apps().is_empty() && plan.apps().iter().all(|app| app.is_called(name))
            }
            Scope::Shortcut(glob) => subject.shortcut.is_some_and(|used| {
                ShortcutUse::spellings(&used.name, used.id.as_deref()).any(|it| glob.matches(&it))
            }),
            Scope::Recipient(glob) => {
                (plan.recipients().iter()).any(|to| glob.matches(&fold_look_alikes(to)))
            }
        }
    }

    /// Whether the rule, in ASK or DENY, covers the subject. Unlike [`Self::matches`], this
    /// includes what a call might do.
    pub fn restricts(&self, subject: &Subject) -> bool {
        let plan = subject.plan;
        // Nobody can tell which apps or shortcuts a script will use.
        let reaches_anything = plan.has(Effect::Script) || plan.is_opaque();
        let might_match = match &self.scope {
            Scope::Effect(effect) => plan.may_have(*effect),
            Scope::Action(glob) => {
                plan.is_opaque() || plan.actions_done().any(|id| matches_id(glob, id))
            }
            Scope::App(name) => {
                reaches_anything || plan.apps().iter().any(|app| app.is_called(name))
            }
            Scope::Shortcut(glob) => {
                let might_be = |used: &ShortcutUse| {
                    // macOS 12 gives no ids, so there any shortcut might be the one that an id
                    // names.
                    (used.id.is_none() && is_uuid(&glob.to_string()))
                        || (used.title())
                            .is_some_and(|title| glob.matches(&fold_look_alikes(title)))
                };
                reaches_anything || subject.shortcut.is_some_and(might_be)
            }
            Scope::Recipient(glob) => {
                // Whoever bars a host does not mean to let mail go to it.
                let addresses = plan
                    .recipients()
                    .iter()
                    .filter_map(|to| to.rsplit_once('@'));
                let mut hosts = addresses
                    .map(|(_, domain)| domain)
                    .chain(plan.linked_host());
                plan.possible_effects().contains(&Effect::Send)
                    || hosts.any(|host| glob.matches(&fold_look_alikes(host)))
            }
        };
        might_match || self.matches(subject)
    }

    /// Whether this rule alone allows the whole subject. A rule about an effect or a recipient
    /// never does, as a call can have several of each.
    ///
    /// The assistant chooses a created shortcut's name and steps, so a glob over actions or
    /// shortcuts does not allow what those steps do.
    pub fn permits(&self, subject: &Subject) -> bool {
        let same_action = subject.plan.same_action();
        let only_runs = same_action.is_some() && subject.plan.strongest_effect() == Effect::Run;
        match &self.scope {
            Scope::Effect(_) | Scope::Recipient(_) => false,
            Scope::Action(glob) if subject.is_step => {
                same_action.is_some_and(|id| matches_id(glob, id))
            }
            Scope::Shortcut(_) if subject.is_step && !only_runs => subject
                .shortcut
                .is_some_and(|used| self.names_exactly(used)),
            _ => self.matches(subject),
        }
    }

    /// Whether this is a `to:` rule that covers `recipient`. A look-alike address does not count,
    /// since it may be someone else's.
    pub fn allows_recipient(&self, recipient: &str) -> bool {
        matches!(&self.scope, Scope::Recipient(glob) if glob.matches(&fold(recipient)))
    }

    /// Whether the rule gives this shortcut's exact name or id. No wildcard or look-alike character
    /// counts, since the assistant could pick a name to fit.
    fn names_exactly(&self, used: &ShortcutUse) -> bool {
        let named = fold(self.written.split_once(':').unwrap_or_default().1);
        ShortcutUse::names(&used.name, used.id.as_deref()).any(|name| fold(&name) == named)
    }
}

pub(super) fn matches_id(glob: &WildMatch, id: &str) -> bool {
    glob.matches(&id.to_lowercase())
}

/// Parses a glob, and fails unless it matches at least one action. An id that ends in `*` stands
/// for a whole family.
pub fn action_glob(written: &str, action_ids: &[&str]) -> anyhow::Result<WildMatch> {
    let folded = fold(written);
    let glob = WildMatch::new(&folded);
    let is_within = |id: &str| {
        id.strip_suffix('*')
            .is_some_and(|it| folded.starts_with(it))
    };
    if (action_ids.iter()).any(|id| matches_id(&glob, id) || is_within(id)) {
        return Ok(glob);
    }
    match rank::nearest(written, action_ids.iter().copied()).first() {
        Some(&index) => bail!(
            "\"{written}\" matches no action. The nearest is {}.",
            action_ids[index]
        ),
        None => bail!("\"{written}\" matches no action."),
    }
}
