//! The installed dictionaries' commands and classes, as calls that a search can offer.

use std::sync::Arc;

use parking_lot::Mutex;

use super::examples::{Examples, usable_commands};
use super::scriptable::{is_shortcuts, visible};
use crate::apps::kit::Mac;
use crate::discovery::Suggestion;
use crate::macos::App;
use crate::macos::apple_events::dictionary::{Dictionary, Term};
use crate::policy::Effect;
use crate::policy::risk::command_runs_code;

/// What each app's dictionary gave, kept for as long as the app and its dictionary are the same.
#[derive(Default)]
pub struct Suggestions(Mutex<Vec<Cached>>);

type Cached = (App, Arc<Dictionary>, Vec<Arc<Suggestion>>);

impl Suggestions {
    /// Returns the suggestions for all apps. The first call reads every dictionary, and an app
    /// whose dictionary cannot be read is left out.
    pub fn all(&self, mac: &Arc<Mac>) -> Vec<Arc<Suggestion>> {
        let mut cache = self.0.lock();
        let mut earlier = std::mem::take(&mut *cache);
        let apps = mac.installed.all();
        for installed in apps
            .iter()
            .filter(|one| one.dictionary.is_some() && !is_shortcuts(&one.app))
        {
            let Ok(dictionary) = mac.installed.dictionary(installed) else {
                continue;
            };
            let same = earlier.iter().position(|(app, known, _)| {
                Arc::ptr_eq(known, &dictionary) && *app == installed.app
            });
            cache.push(match same {
                Some(at) => earlier.remove(at),
                None => {
                    let own = suggestions_for(&installed.app, &dictionary);
                    (installed.app.clone(), dictionary, own)
                }
            });
        }
        cache.iter().flat_map(|(.., own)| own).cloned().collect()
    }
}

fn suggestions_for(app: &App, dictionary: &Dictionary) -> Vec<Arc<Suggestion>> {
    let mut all = Vec::new();
    let examples = Examples::of(&app.name, dictionary);
    let mut suggest = |effect, name: &str, term: &Term, arguments| {
        all.push(Arc::new(Suggestion {
            action: match effect {
                Effect::Read => "apps.get",
                _ => "apps.command",
            },
            app: app.clone(),
            term: name.to_owned(),
            description: term.description.clone(),
            effect,
            arguments,
        }));
    };
    for class in dictionary.classes.iter().filter(|class| !class.term.hidden) {
        let Some(mut arguments) = examples.get_arguments(class) else {
            continue;
        };
        if (arguments["path"].as_str()).is_some_and(|path| path.ends_with(&class.plural)) {
            suggest(Effect::Read, &class.plural, &class.term, arguments);
            continue;
        }
        // The class has a single object, so its properties are settings that people ask for by
        // name.
        for term in visible(&class.properties).map(|field| &field.term) {
            arguments["properties"] = serde_json::json!([term.name]);
            suggest(Effect::Read, &term.name, term, arguments.clone());
        }
    }
    // Commands come last, so that a request that matches only the app's name is offered a read.
    for command in usable_commands(dictionary) {
        let (term, arguments) = (&command.term, examples.command_arguments(command));
        let effect = if command_runs_code(app, &term.name) {
            Effect::Script
        } else {
            Effect::Unknown
        };
        suggest(effect, &term.name, term, arguments);
    }
    all
}
