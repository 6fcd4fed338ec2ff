//! What an intent might do, and which rules bind it. No metadata says so dependably, so this judges
//! by its protocols, its words and its app.

use std::path::Path;

use super::app_action::{AppAction, Task};
use super::model::AppIdentity;
use super::strings::in_words;
use crate::action::Context;
use crate::apps::kit::Mac;
use crate::error::{ErrorKind, Result};
use crate::macos::App;
use crate::macos::apple_events::Installed;
use crate::policy::risk::{self, GuessedEffects, WordSource};
use crate::policy::{Content, Effect, FileRules, Plan};

/// Apple spreads an app's intents over bundles with ids of their own. Each row has a word that
/// marks such an id, and the name and bundle id of the app whose rules bind it.
const APPLE_APPS: [(&str, &str, &str); 15] = [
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

/// Returns the app with every name that a rule might use for it.
pub fn app_for(identity: &AppIdentity, installed: &Installed) -> App {
    let id = identity.bundle_id.to_lowercase();
    let apples = APPLE_APPS
        .iter()
        .find(|(word, ..)| id.starts_with("com.apple.") && id.contains(word));
    let (name, bundle_id) = apples.map_or((&*identity.name, &*identity.bundle_id), |found| {
        (found.1, found.2)
    });
    if App::shortcuts().is_called(bundle_id) {
        return App::shortcuts();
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

impl AppAction {
    pub fn effect(&self) -> Effect {
        self.guess().map_or(Effect::Read, |guess| guess.effect())
    }

    /// Guesses the intent's effects. Returns None for a Find action, which only reads.
    fn guess(&self) -> Option<GuessedEffects> {
        let Task::Run(intent) = self.task() else {
            return None;
        };
        let names = [&*intent.title, &in_words(&intent.identifier)];
        let mut guess = GuessedEffects::from_words(WordSource::Intent, names);
        let deletes = intent.protocols.iter().any(|own| own == "DeleteEntity");
        guess.sure.extend(deletes.then_some(Effect::Delete));
        guess.runs_code_if(risk::is_terminal(&self.app));
        // Whatever its words say, it is still an app's code that we cannot see.
        guess.possible.insert(Effect::Unknown);
        Some(guess)
    }

    /// Refuses it where the settings put its app out of reach.
    pub fn refuse_if_barred(&self, mac: &Mac, context: &Context) -> Result<()> {
        context.refuse_denied_app(&App::shortcuts())?;
        mac.refuse_closed_route(&self.app, context)
    }

    /// Adds to a plan all that the policy must know of it, apart from its arguments.
    pub fn judge(&self, mac: &Mac, plan: &mut Plan) {
        if let Some(guess) = self.guess() {
            guess.add_to(plan);
        }
        // Its result, its errors and the candidates for a name all come from the app.
        plan.returns(Content::Others);
        mac.bind_route(&self.app, plan);
    }
}

/// Returns the effect that handing an app this URL may have.
pub fn of_url(url: &str, files: &FileRules) -> Result<Option<Effect>> {
    check_text(url, files)?;
    risk::of_url(url, files)
}

/// An app may fetch a web address, even one that is given for a parameter that takes any text.
pub fn of_text(text: &str) -> Option<Effect> {
    matches!(risk::scheme(text.trim()).as_deref(), Some("http" | "https")).then_some(Effect::Send)
}

/// An app may open a file that it is handed.
pub fn of_file(path: &Path) -> Option<Effect> {
    risk::is_executable(path).then_some(Effect::Script)
}

/// Refuses a text that leads to Shortcuts or to a forbidden file, as an app may take any text for a
/// path or a URL.
pub fn check_text(text: &str, files: &FileRules) -> Result<()> {
    let text = text.trim();
    let scheme = risk::scheme(text).filter(|_| text.contains(":/"));
    if scheme.is_some() {
        risk::refuse_shortcuts_url(text)?;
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
