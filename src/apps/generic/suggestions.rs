//! The installed dictionaries' commands and classes, as calls that a search can offer.

use std::sync::Arc;

use parking_lot::Mutex;

use super::describe::{Routes, usable_commands};
use super::is_shortcuts;
use crate::apps::kit::Mac;
use crate::discovery::Suggestion;
use crate::macos::App;
use crate::macos::apple_events::dictionary::Dictionary;
use crate::policy::Effect;
use crate::policy::risk::command_runs_code;

/// What each app's dictionary gave, kept for as long as the app and its dictionary are the same.
#[derive(Default)]
pub struct Suggestions(Mutex<Vec<Kept>>);

type Kept = (App, Arc<Dictionary>, Vec<Arc<Suggestion>>);

impl Suggestions {
    /// Reads every dictionary the first time. One that cannot be read costs only itself.
    pub fn all(&self, mac: &Arc<Mac>) -> Vec<Arc<Suggestion>> {
        let mut kept = self.0.lock();
        let mut earlier = std::mem::take(&mut *kept);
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
            kept.push(match same {
                Some(at) => earlier.remove(at),
                None => {
                    let own = of(&installed.app, &dictionary);
                    (installed.app.clone(), dictionary, own)
                }
            });
        }
        kept.iter().flat_map(|(.., own)| own).cloned().collect()
    }
}

fn of(app: &App, dictionary: &Dictionary) -> Vec<Arc<Suggestion>> {
    let mut all = Vec::new();
    let routes = Routes::of(dictionary);
    let suggest = |action, effect, term: &str, description: &str, arguments| {
        Arc::new(Suggestion {
            action,
            app: app.clone(),
            term: term.to_owned(),
            description: description.to_owned(),
            effect,
            arguments,
        })
    };
    for class in dictionary.classes.iter().filter(|class| !class.term.hidden) {
        let Some(reading) = routes.reading(&app.name, dictionary, class) else {
            continue;
        };
        if reading["path"]
            .as_str()
            .is_some_and(|path| path.ends_with(&class.plural))
        {
            all.push(suggest(
                "apps.get",
                Effect::Read,
                &class.plural,
                &class.term.description,
                reading,
            ));
            continue;
        }
        // There is only one of it, so its properties are settings that people ask for by name.
        all.extend(
            class
                .properties
                .iter()
                .filter(|field| !field.term.hidden)
                .map(|field| {
                    let mut arguments = reading.clone();
                    arguments["properties"] = serde_json::json!([field.term.name]);
                    suggest(
                        "apps.get",
                        Effect::Read,
                        &field.term.name,
                        &field.term.description,
                        arguments,
                    )
                }),
        );
    }
    // Last, so that a request that matches only the app's name is offered a read.
    all.extend(usable_commands(dictionary).map(|command| {
        let effect = if command_runs_code(app, &command.term.name) {
            Effect::Script
        } else {
            Effect::Unknown
        };
        suggest(
            "apps.command",
            effect,
            &command.term.name,
            &command.term.description,
            routes.sending(&app.name, dictionary, command),
        )
    }));
    all
}
