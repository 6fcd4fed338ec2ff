//! What an intent might do, and which rules bind it. No metadata says so dependably, so this judges
//! by its protocols, its words and its app.

use std::path::Path;

use super::model::{AppIdentity, Intent};
use super::offer::{Offer, Task};
use super::strings::in_words;
use crate::action::{Context, Planned};
use crate::apps::kit::Mac;
use crate::apps::{messages, terminal};
use crate::error::{Error, ErrorKind, Result};
use crate::macos::App;
use crate::macos::apple_events::Installed;
use crate::policy::Plan;
use crate::policy::risk;
use crate::policy::risk::{UrlRisk, mentions};
use crate::policy::{Effect, FileRules};

#[rustfmt::skip]
const CODE_WORDS: &[&str] = &[
    "script", "javascript", "java script", "applescript", "shell", "execute", "macro", "keystroke", "run command",
    "js", "run curl", "curl command", "run plug in", "run shortcut", "run shortcuts", "type text", "paste text",
];
#[rustfmt::skip]
const DELETING_WORDS: &[&str] = &[
    "delete", "remove", "erase", "clear", "empty", "discard", "wipe", "purge", "destroy", "reset",
];
#[rustfmt::skip]
const SENDING_WORDS: &[&str] = &[
    "send", "share", "upload", "publish", "invite", "reply", "respond", "unsubscribe", "edit sent",
];
/// Also nouns, so they count only as the first word.
#[rustfmt::skip]
const SENDING_VERBS: &[&str] = &[
    "post", "forward", "email", "mail", "message", "call", "dial", "tweet", "toot", "submit", "pay",
];

/// Apple spreads an app's intents over bundles with ids of their own. With a word that marks such
/// an id, these are the apps whose rules bind them.
const APPLES: [(&str, &str, &str); 15] = [
    ("shortcuts", "Shortcuts", "com.apple.shortcuts"),
    ("workflow", "Shortcuts", "com.apple.shortcuts"),
    ("notes", "Notes", "com.apple.Notes"),
    ("reminder", "Reminders", "com.apple.reminders"),
    (".ical", "Calendar", "com.apple.iCal"),
    ("calendar", "Calendar", "com.apple.iCal"),
    (".mobilecal", "Calendar", "com.apple.iCal"),
    ("mail", "Mail", "com.apple.mail"),
    ("mobilesms", "Messages", "com.apple.MobileSMS"),
    ("message", "Messages", "com.apple.MobileSMS"),
    ("chat", "Messages", "com.apple.MobileSMS"),
    ("contacts", "Contacts", "com.apple.AddressBook"),
    ("safari", "Safari", "com.apple.Safari"),
    ("facetime", "FaceTime", "com.apple.FaceTime"),
    ("finder", "Finder", "com.apple.finder"),
];

/// The app under every name that a rule might use for it.
pub fn app_for(identity: &AppIdentity, installed: &Installed) -> App {
    let id = identity.bundle_id.to_lowercase();
    let apples = APPLES
        .iter()
        .find(|(mark, ..)| id.starts_with("com.apple.") && id.contains(mark));
    let (name, bundle_id) = apples.map_or((&*identity.name, &*identity.bundle_id), |found| {
        (found.1, found.2)
    });
    if crate::shortcuts::app().is_called(bundle_id) {
        return crate::shortcuts::app();
    }
    let mut app = App::new(name, bundle_id);
    app.aliases = vec![identity.name.clone(), identity.bundle_id.clone()];
    let file_name = identity.path.file_stem().unwrap_or_default();
    app.aliases.push(file_name.to_string_lossy().into_owned());
    // A helper inside an app answers to that app's rules too.
    for found in installed.all().iter().filter(|found| {
        found.app.bundle_id.eq_ignore_ascii_case(bundle_id)
            || identity.path.starts_with(&found.bundle)
    }) {
        let names = [&found.app.name, &found.app.bundle_id];
        app.aliases
            .extend(found.app.aliases.iter().chain(names).cloned());
    }
    app
}

impl Offer {
    pub fn effect(&self) -> Effect {
        self.effects().into_iter().max().unwrap_or(Effect::Read)
    }

    fn effects(&self) -> Vec<Effect> {
        let Task::Run(intent) = self.task() else {
            return Vec::new();
        };
        let names = names(intent);
        let says = |words| names.iter().any(|name| mentions(name, words));
        let starts_by_sending =
            |name: &String| mentions(name.split(' ').next().unwrap_or(name), SENDING_VERBS);
        let has_protocol = |wanted: &str| intent.protocols.iter().any(|own| own == wanted);
        let deletes = has_protocol("DeleteEntity") || says(DELETING_WORDS);
        let calls = says(&[
            "start",
            "place",
            "make",
            "create",
            "phone",
            "facetime",
            "face time",
        ]) && says(&["call"]);
        let clicks = says(&["click", "perform clicks"]) && !says(&["click up", "clickup"]);
        let sends = calls || says(SENDING_WORDS) || names.iter().any(starts_by_sending);
        [
            (Effect::Unknown, true),
            (Effect::Delete, deletes),
            (Effect::Send, sends),
            (
                Effect::Script,
                says(CODE_WORDS) || clicks || risk::is_terminal(&self.app),
            ),
        ]
        .into_iter()
        .filter_map(|(effect, holds)| holds.then_some(effect))
        .collect()
    }

    /// Refuses it where the settings put its app out of reach.
    pub fn screen(&self, mac: &Mac, context: &Context) -> Result<()> {
        context.refuse_denied_app(&self.app)?;
        context.refuse_denied_app(&crate::shortcuts::app())?;
        let name = &self.app.name;
        if mac.hides_things_in(&self.app) {
            return Err(Error::refused(format!(
                "While SHORTCUTS_MCP_HIDE is set, the intents of {name} do not run, as they could reach what is hidden. Use the actions written for {name}."
            )));
        }
        Ok(())
    }

    /// Adds to a plan all that the policy must know of it, apart from its arguments.
    pub fn judge(&self, plan: &mut Plan) {
        plan.add_effect(self.effect());
        for effect in self.effects() {
            plan.add_possible_effect(effect);
        }
        plan.caution = risk::caution(&self.app).or(plan.caution);
        // Its result, its errors and the candidates for a name all come from the app.
        plan.reads_content = true;
        if risk::is_terminal(&self.app) {
            plan.acts_as(terminal::READ);
        }
        if let Task::Run(intent) = self.task()
            && risk::may_send(&names(intent).each_ref().map(String::as_str))
        {
            plan.add_possible_effect(Effect::Send);
        }
        if plan.may_have(Effect::Send) {
            let own = [
                ("com.apple.MobileSMS", messages::SEND),
                ("com.apple.mail", "mail.send"),
            ];
            let done = own.iter().filter(|(app, _)| self.app.is_called(app));
            for (_, action) in done {
                plan.acts_as(*action);
            }
        }
    }
}

fn names(intent: &Intent) -> [String; 2] {
    [intent.title.clone(), in_words(&intent.identifier)]
}

/// What handing an app this URL may do.
pub fn of_url(url: &str, files: &FileRules) -> Result<Option<Effect>> {
    check_text(url, files)?;
    Ok(risk::of_url(url, files)?.map(|risk| match risk {
        UrlRisk::Sends => Effect::Send,
        UrlRisk::Code | UrlRisk::Shortcuts => Effect::Script,
    }))
}

/// An app may open a file that it is handed.
pub fn of_file(path: &Path) -> Option<Effect> {
    risk::is_executable(path).then_some(Effect::Script)
}

/// An app may take any text for a path or a URL.
pub fn check_text(text: &str, files: &FileRules) -> Result<()> {
    let text = text.trim();
    let scheme = risk::scheme(text).filter(|_| text.contains(":/"));
    if matches!(scheme.as_deref(), Some("shortcuts" | "workflow")) {
        return Err(Error::refused(
            "A Shortcuts URL would get around the rules for shortcuts. Use shortcuts.run.",
        ));
    }
    let is_path = (text.starts_with('/') || text.starts_with("~/"))
        && !text.contains('\n')
        && risk::names_hidden_place(text);
    if is_path || scheme.as_deref() == Some("file") {
        let refusal = files.existing(text).err();
        return refusal
            .filter(|error| error.kind == ErrorKind::Refused)
            .map_or(Ok(()), Err);
    }
    Ok(())
}
