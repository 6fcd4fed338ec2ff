//! What a call would do. The preview, the rules and the dialog all read this one description.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::effect::{Effect, Effects};
use super::excerpt::{self, Excerpt};
use crate::macos::App;
use crate::text::{fold_look_alikes, is_invisible, one_line, shorten};

/// How much the dialog can hold of targets and of a text that is to be sent, together.
const SENT_CHARS: usize = 1600;
/// A target takes a line of the dialog, however short it is.
const LINE_CHARS: usize = 60;
/// How much code the dialog can hold beside a few arguments.
const WHOLE_CODE_CHARS: usize = 900;

/// A description of a call, built as a `std::process::Command` is. A planner can add to what a plan
/// does, but never take an effect away, and what it leaves unsaid has the stricter meaning: see
/// [`Self::new`].
#[derive(Clone)]
pub struct Plan {
    summary: String,
    effects: Effects,
    possible_effects: Effects,
    caution: Option<Caution>,
    content: Content,
    items_changed: Option<usize>,
    apps: Vec<App>,
    acts_as: Vec<String>,
    same_as: Option<String>,
    is_opaque: bool,
    steps: Vec<Plan>,
    shortcuts: Vec<ShortcutUse>,
    recipients: Vec<String>,
    linked_host: Option<String>,
    targets: Vec<Target>,
    warnings: Vec<String>,
    repeatable: Vec<Repeatable>,
    excerpt: Option<Excerpt>,
    outline: Vec<String>,
    uploads_outline: bool,
}

#[derive(Clone)]
struct Target {
    label: &'static str,
    text: String,
    is_item: bool,
}

/// One labelled line of a preview or the dialog.
#[derive(Clone, Copy)]
pub(super) struct Line<'a> {
    pub label: &'a str,
    pub text: &'a str,
    /// Whether it is one item of a batch, which the dialog may leave out and count.
    pub is_item: bool,
}

/// The kind of call that the user may allow for good, within one action and app. The store keeps
/// this, so it is part of the store's format.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Repeatable {
    /// The intent that the action is.
    Intent,
    /// A command of the app's dictionary.
    Command(String),
    /// Making an object of this class.
    Create(String),
    Set {
        class: String,
        property: String,
    },
    /// Fetching a page from exactly this host.
    Host(String),
}

/// Whose words a call's result holds. From this the dispatcher both marks the result and has the
/// gate remember that private content has been read.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Content {
    /// The result holds only our words and the caller's, such as a volume or an id. It is neither
    /// marked nor remembered.
    Own,
    /// The result holds names that others may have chosen but nothing private, as with tracks. It is
    /// marked, and not remembered.
    Names,
    /// Others may have written the result, as with a mail, a note or a page. It is marked and
    /// remembered.
    Others,
    /// The caller's own script made the result. It is remembered, as the script may have read
    /// anything, but is returned exactly as it is, since scripts use control characters to separate
    /// values.
    ScriptOutput,
}

/// A default that is stricter than the effect's own.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Caution {
    /// Ask, and give the user this reason.
    Ask(&'static str),
    /// Deny, unless the user's rules name the action itself or have this glob.
    DenyUnless(&'static str),
}

/// A shortcut that a call uses. The record of a created shortcut stores this, so its fields are
/// part of the store's format.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ShortcutUse {
    pub name: String,
    pub id: Option<String>,
    /// Whether the caller's text or files reach the shortcut.
    pub takes_input: bool,
}

/// What a planner declares.
impl Plan {
    /// `summary` is one sentence for the user, such as `Run the shortcut "Shrink"`.
    ///
    /// Until the planner says otherwise, the result counts as other people's words, and a `write`
    /// or a `delete` counts as changing one item.
    pub fn new(effect: Effect, summary: impl Into<String>) -> Self {
        Self {
            summary: summary.into(),
            effects: Effects::from([effect]),
            possible_effects: Effects::new(),
            caution: None,
            content: Content::Others,
            items_changed: None,
            apps: Vec::new(),
            acts_as: Vec::new(),
            same_as: None,
            is_opaque: false,
            steps: Vec::new(),
            shortcuts: Vec::new(),
            recipients: Vec::new(),
            linked_host: None,
            targets: Vec::new(),
            warnings: Vec::new(),
            repeatable: Vec::new(),
            excerpt: None,
            outline: Vec::new(),
            uploads_outline: false,
        }
    }

    /// Adds an effect that the call will have. Each must be allowed, so deleting a meeting that has
    /// invitees needs both `delete` and `send`.
    pub fn add_effect(&mut self, effect: Effect) -> &mut Self {
        if effect != Effect::Read {
            self.effects.remove(&Effect::Read);
            self.effects.insert(effect);
        }
        self
    }

    /// Adds an effect that the call may turn out to have. Rules that ask or deny it bind the call,
    /// and for `send` so does every `to:` rule, since the recipients are not known.
    pub fn add_possible_effect(&mut self, effect: Effect) -> &mut Self {
        self.possible_effects.insert(effect);
        self
    }

    /// Adds words to the end of the summary, unless it has them already.
    pub fn extend_summary(&mut self, more: &str) -> &mut Self {
        if !self.summary.contains(more) {
            self.summary += more;
        }
        self
    }

    /// Adds a caution. Of several, one that denies wins, and otherwise the last does.
    pub fn add_caution(&mut self, caution: Option<Caution>) -> &mut Self {
        if !matches!(self.caution, Some(Caution::DenyUnless(_))) {
            self.caution = caution.or(self.caution);
        }
        self
    }

    pub fn returns(&mut self, content: Content) -> &mut Self {
        self.content = content;
        self
    }

    /// Sets how many items the call makes, changes or removes. Only a passing change, such as the
    /// volume, and a call with nothing to do count as none.
    pub fn changes_items(&mut self, count: usize) -> &mut Self {
        self.items_changed = Some(count);
        self
    }

    /// Adds an app that the call uses. The dispatcher adds the action's own.
    pub fn add_app(&mut self, app: App) -> &mut Self {
        if !self.apps.contains(&app) {
            self.apps.push(app);
        }
        self
    }

    /// Declares that the call also does the work of `action`, so that the rules that ask or deny
    /// that action bind the call.
    pub fn acts_as(&mut self, action: impl Into<String>) -> &mut Self {
        self.acts_as.push(action.into());
        self
    }

    /// Declares that a shortcut's step does no more than `action`, so that allowing the action
    /// allows the step. Most of Shortcuts' own steps do more than any action of ours.
    pub fn same_as(&mut self, action: impl Into<String>) -> &mut Self {
        self.same_as = Some(action.into());
        self
    }

    /// Declares that nobody can tell which apps, actions or shortcuts the call uses, so that a rule
    /// that asks or denies any of them binds it.
    pub fn mark_opaque(&mut self) -> &mut Self {
        self.is_opaque = true;
        self
    }

    /// Adds steps that happen in one go, as a shortcut's do. Each must pass the rules on its own.
    /// Steps that change items are counted, and shown by app and kind, in place of the plan itself.
    pub fn add_steps(&mut self, steps: impl IntoIterator<Item = Self>) -> &mut Self {
        self.steps.extend(steps);
        self
    }

    pub fn add_shortcut(&mut self, shortcut: ShortcutUse) -> &mut Self {
        self.shortcuts.push(shortcut);
        self
    }

    /// Adds addresses or hosts that the call reaches. Any recipient makes the call a `send`.
    pub fn add_recipients(&mut self, recipients: impl IntoIterator<Item = String>) -> &mut Self {
        for recipient in recipients {
            self.add_effect(Effect::Send);
            if !self.recipients.contains(&recipient) {
                self.recipients.push(recipient);
            }
        }
        self
    }

    /// Declares that the call stores a link to `host` but fetches nothing. It is no send, yet the
    /// `to:` rules that ask or deny that host bind it.
    pub fn link_to(&mut self, host: String) -> &mut Self {
        self.linked_host = Some(host);
        self
    }

    /// Adds a line that the user is always shown whole, such as a destination or an attachment.
    pub fn add_target(&mut self, label: &'static str, text: impl Into<String>) -> &mut Self {
        self.add_targets(label, [text])
    }

    pub fn add_targets(
        &mut self,
        label: &'static str,
        texts: impl IntoIterator<Item: Into<String>>,
    ) -> &mut Self {
        self.add_lines(label, texts, false)
    }

    /// Adds items of a batch. If they do not fit the dialog, it shows the first few and counts the
    /// rest.
    pub fn add_items(
        &mut self,
        label: &'static str,
        texts: impl IntoIterator<Item: Into<String>>,
    ) -> &mut Self {
        self.add_lines(label, texts, true)
    }

    fn add_lines(
        &mut self,
        label: &'static str,
        texts: impl IntoIterator<Item: Into<String>>,
        is_item: bool,
    ) -> &mut Self {
        self.targets.extend(texts.into_iter().map(|text| Target {
            label,
            text: text.into(),
            is_item,
        }));
        self
    }

    /// Adds a sentence that the preview and any dialog show. It does not make the call ask.
    pub fn add_warning(&mut self, text: impl Into<String>) -> &mut Self {
        self.warnings.push(text.into());
        self
    }

    /// Declares the kind of call that this is, so that its dialog can offer Always Allow. A call of
    /// several kinds needs an answer for each. The policy still withholds the offer from a grave one.
    pub fn repeats_as(&mut self, kind: Repeatable) -> &mut Self {
        self.repeatable.push(kind);
        self
    }

    /// Shows the start of a text, and says what that leaves out.
    pub fn show_excerpt(&mut self, label: &'static str, text: &str) -> &mut Self {
        self.excerpt = Some(Excerpt::new(label, text));
        self
    }

    /// Shows a script, and takes the result to be its output. The commit must run this same text.
    pub fn show_code(&mut self, code: &str) -> &mut Self {
        // The dialog joins lines, and then a comment would seem to cover the code after it.
        let code = code.trim().replace("\r\n", "\n");
        let code = code.replace(['\n', '\r', '\u{2028}', '\u{2029}'], " ⏎ ");
        if code.chars().count() > WHOLE_CODE_CHARS {
            self.show_excerpt("Only the start of the code", &code);
        } else {
            self.add_target("Code", code);
        }
        self.returns(Content::ScriptOutput)
    }

    /// Gives a preview these steps in plain words.
    pub fn show_outline(&mut self, outline: Vec<String>) -> &mut Self {
        self.outline = outline;
        self
    }

    /// Declares that Apple may receive the outline's steps, with whatever text the caller put in
    /// them.
    pub fn uploads_outline(&mut self) -> &mut Self {
        self.uploads_outline = true;
        self
    }
}

/// What has been declared.
impl Plan {
    pub fn summary(&self) -> &str {
        &self.summary
    }

    pub fn effects(&self) -> &Effects {
        &self.effects
    }

    pub fn possible_effects(&self) -> &Effects {
        &self.possible_effects
    }

    pub fn has(&self, effect: Effect) -> bool {
        self.effects.contains(&effect)
    }

    pub fn may_have(&self, effect: Effect) -> bool {
        self.has(effect) || self.possible_effects.contains(&effect)
    }

    /// Returns the strongest of the plan's own effects, leaving out those of its steps.
    pub fn strongest_effect(&self) -> Effect {
        *self.effects.last().expect("a plan starts with an effect")
    }

    pub fn caution(&self) -> Option<Caution> {
        self.caution
    }

    pub fn content(&self) -> Content {
        self.content
    }

    pub fn apps(&self) -> &[App] {
        &self.apps
    }

    /// Returns the actions declared by [`Self::acts_as`], and then any by [`Self::same_as`].
    pub fn actions_done(&self) -> impl Iterator<Item = &str> {
        self.acts_as.iter().chain(&self.same_as).map(String::as_str)
    }

    pub fn is_opaque(&self) -> bool {
        self.is_opaque
    }

    pub fn steps(&self) -> &[Self] {
        &self.steps
    }

    pub fn shortcuts(&self) -> &[ShortcutUse] {
        &self.shortcuts
    }

    pub fn targets(&self) -> impl Iterator<Item = (&str, &str)> {
        self.targets.iter().map(|it| (it.label, &*it.text))
    }

    pub fn recipients(&self) -> &[String] {
        &self.recipients
    }

    /// Whether the defaults would ask about the call or deny it.
    pub fn is_restricted_by_default(&self) -> bool {
        !self.strongest_effect().is_allowed_by_default() || self.caution.is_some()
    }

    pub fn changes_anything(&self) -> bool {
        self.all_effects().any(|effect| effect != Effect::Read)
    }

    pub(super) fn same_action(&self) -> Option<&str> {
        self.same_as.as_deref()
    }

    /// Returns the start of the steps that Apple may receive, if the call uploads any.
    pub(super) fn uploaded_steps(&self) -> Option<String> {
        (self.uploads_outline).then(|| shorten(&self.outline.join(" "), excerpt::USUAL_CHARS))
    }

    pub(super) fn linked_host(&self) -> Option<&str> {
        self.linked_host.as_deref()
    }

    pub(super) fn repeatable(&self) -> &[Repeatable] {
        &self.repeatable
    }

    /// Returns how many items the call makes, changes or removes: the sum of its steps' if they have
    /// any, and otherwise its own.
    pub fn items_changed(&self) -> usize {
        let is_edit = self.has(Effect::Write) || self.has(Effect::Delete);
        match self.steps.iter().map(Self::items_changed).sum() {
            0 => self.items_changed.unwrap_or(usize::from(is_edit)),
            in_steps => in_steps,
        }
    }

    /// Returns the plans whose items make up [`Self::items_changed`], and whether each is a step.
    pub(super) fn counted_parts(&self) -> impl Iterator<Item = (&Self, bool)> {
        let counts = |plan: &&Self| plan.items_changed() > 0;
        let own = Some(self).filter(|own| counts(own) && !self.steps.iter().any(|it| counts(&it)));
        let steps = self.steps.iter().filter(counts).map(|step| (step, true));
        steps.chain(own.map(|own| (own, false)))
    }

    /// Returns the sure and the possible effects of the plan and of its steps.
    pub(super) fn all_effects(&self) -> impl Iterator<Item = Effect> {
        let plans = self.steps.iter().chain([self]);
        plans.flat_map(|plan| plan.effects.union(&plan.possible_effects).copied())
    }
}

/// How a plan is put into words.
impl Plan {
    /// Returns the recipients, targets and items, in the order in which the user should read them.
    pub(super) fn lines(&self) -> impl Iterator<Item = Line<'_>> {
        let recipients = self.recipients.iter().map(|to| Line::whole("To", to));
        recipients.chain(self.targets.iter().map(|target| Line {
            label: target.label,
            text: &target.text,
            is_item: target.is_item,
        }))
    }

    /// Returns the excerpt's lines. Words that others will read get the room that the targets leave.
    pub(super) fn excerpt_lines(&self) -> Vec<(&'static str, String)> {
        let taken = self
            .lines()
            .map(|line| line.text.chars().count().max(LINE_CHARS));
        let room = match self.has(Effect::Send) {
            true => SENT_CHARS.saturating_sub(taken.sum()),
            false => 0,
        };
        let count = room.clamp(excerpt::USUAL_CHARS, excerpt::MOST_CHARS);
        Vec::from_iter(self.excerpt.iter().flat_map(|it| it.lines(count)))
    }

    /// Returns the warnings of the plan and of its steps, without repeats.
    pub(super) fn warnings(&self) -> Vec<&str> {
        let mut seen = HashSet::new();
        let plans = [self].into_iter().chain(&self.steps);
        let all = plans.flat_map(|plan| &plan.warnings).map(String::as_str);
        all.filter(|warning| seen.insert(*warning)).collect()
    }

    /// Returns the summary with enough detail to tell similar changes apart.
    pub fn headline(&self) -> String {
        let excerpt = self.excerpt_lines();
        let excerpt = excerpt
            .first()
            .map(|(label, text)| Line::whole(label, text));
        let details = self.lines().take(2).chain(excerpt);
        let details = details.map(|line| format!(". {}: {}", line.label, shorten(line.text, 60)));
        one_line(&format!("{}{}", self.summary, details.collect::<String>()))
            .replace(is_invisible, "")
    }

    pub fn preview(&self) -> Map<String, Value> {
        let excerpt = self.excerpt_lines();
        let excerpt = excerpt.iter().map(|(label, text)| Line::whole(label, text));
        let lines = self.lines().chain(excerpt);
        let details = Vec::from_iter(lines.map(|line| format!("{}: {}", line.label, line.text)));
        let plans = self.steps.iter().chain([self]);
        let strongest = plans.map(Self::strongest_effect).max();
        let mut preview = Map::new();
        preview.insert("would".into(), json!(self.summary));
        preview.insert("effect".into(), json!(strongest));
        if !self.outline.is_empty() {
            preview.insert("steps".into(), json!(self.outline));
        }
        if !details.is_empty() {
            preview.insert("details".into(), json!(details));
        }
        let warnings = self.warnings();
        if !warnings.is_empty() {
            preview.insert("warnings".into(), json!(warnings));
        }
        preview
    }
}

impl<'a> Line<'a> {
    fn whole(label: &'a str, text: &'a str) -> Self {
        Self {
            label,
            text,
            is_item: false,
        }
    }
}

impl ShortcutUse {
    /// Returns a created shortcut's name without its effect in brackets, since `Hi [read]` can be
    /// run as `Hi` too.
    pub(super) fn title(&self) -> Option<&str> {
        let without = |effect| self.name.strip_suffix(&format!(" [{effect}]"));
        Effect::ALL.into_iter().find_map(without)
    }

    /// Returns each way in which a setting may name a shortcut, folded by [`fold_look_alikes`].
    pub fn spellings(name: &str, id: Option<&str>) -> impl Iterator<Item = String> {
        Self::names(name, id).map(|spelling| fold_look_alikes(&spelling))
    }

    pub(super) fn names(name: &str, id: Option<&str>) -> impl Iterator<Item = String> {
        let with_id = id.map(|id| [id.to_owned(), format!("{name} ({id})")]);
        with_id.into_iter().flatten().chain([name.to_owned()])
    }
}
