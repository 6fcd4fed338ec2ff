//! Declares in a generic call's plan all that the policy must know about the call.

use std::path::Path;

use super::reference::Reference;
use super::scriptable::Scriptable;
use super::values::Converter;
use crate::error::{Error, Result};
use crate::macos::apple_events::dictionary::Class;
use crate::macos::apple_events::{Step, Value};
use crate::policy::risk::{self, GuessedEffects, WordSource};
use crate::policy::{Effect, Plan};
use crate::text::{Name, shorten};

/// Finder's and System Events' names for folders that are inside a Library.
const HIDDEN_FOLDERS: [&str; 3] = [
    "libraryFolder",
    "preferencesFolder",
    "applicationSupportFolder",
];

pub fn read_plan(app: &Scriptable, summary: &str, object: &Reference, properties: &[&str]) -> Plan {
    let mut plan = Plan::new(Effect::Read, summary);
    let reads_whole_windows = object.through.iter().any(|class| class.is_a("process"))
        && (properties.contains(&"entire contents")
            || (object.path.0).contains(&Step::Key("entireContents".to_owned())));
    if reaches_other_apps(app, object) || reads_whole_windows {
        plan.add_effect(Effect::Script);
    }
    bind(app, &mut plan);
    plan
}

/// Adds a change's effects, targets and rules to `plan`. `terms` are the command with its
/// parameters, or the class that is made. The result stays marked as others' words, since it names
/// objects and old values.
pub async fn declare_change(
    app: &Scriptable,
    plan: &mut Plan,
    terms: &[&str],
    subject: Option<&Reference>,
    values: &Converter<'_>,
) -> Result<()> {
    declare_by_terms(app, plan, terms, subject, values)?;
    for place in values.destinations.iter().map(Path::new) {
        app.mac.files.add_output_effects(plan, place)?;
        (app.mac.add_sharing_effects(plan, place, &app.context)).await?;
    }
    Ok(())
}

fn declare_by_terms(
    app: &Scriptable,
    plan: &mut Plan,
    terms: &[&str],
    subject: Option<&Reference>,
    values: &Converter,
) -> Result<()> {
    let references = || subject.into_iter().chain(&values.references);
    let classes = references().flat_map(|reference| &reference.through);
    let names = classes.map(|class| &class.term.name).chain(&values.fields);
    let words = names.map(String::as_str).chain(terms.iter().copied());
    let mut guess = GuessedEffects::from_words(WordSource::Dictionary, words);
    // Even where no word says so, a change may overwrite something.
    guess.possible.insert(Effect::Write);
    guess.runs_code_if(references().any(|reference| reaches_other_apps(app, reference)));
    guess.runs_code_if(values.files.iter().map(Path::new).any(risk::is_executable));
    if risk::is_file_manager(&app.app) {
        references().try_for_each(refuse_hidden_places)?;
        // Only a file given by its path has been checked for being a program.
        let opens = terms.first().is_some_and(|it| it.starts_with("open"));
        let has_only_files =
            terms.len() == 1 && !values.files.is_empty() && references().count() == 0;
        guess.runs_code_if(opens && !has_only_files);
    }
    for url in &values.urls {
        risk::refuse_shortcuts_url(url)?;
        guess.add_url(url, &app.mac.files)?;
        plan.add_target("Address", url.trim());
    }
    guess.add_to(plan);
    if plan.has(Effect::Script) {
        plan.extend_summary(", which could run code, press keys or start a program");
    }
    bind(app, plan);
    plan.add_targets("File", &values.files);
    Ok(())
}

/// Shows the user `name: value, …`, with long values cut.
pub fn show_values(plan: &mut Plan, label: &'static str, values: &[(String, Value)]) {
    let show = |(name, value): &(String, Value)| {
        format!("{name}: {}", shorten(&value.to_json().to_string(), 150))
    };
    if !values.is_empty() {
        plan.show_excerpt(label, &Vec::from_iter(values.iter().map(show)).join(", "));
    }
}

/// Makes the rules about the app, and about its own actions, bind the plan.
fn bind(app: &Scriptable, plan: &mut Plan) {
    app.mac.bind_route(&app.app, plan.add_app(app.app.clone()));
    app.context.bind_to_actions_of(&app.app, plan);
}

/// Returns whether `reference` leads inside a process in System Events, which can read and press
/// the windows of every other app.
fn reaches_other_apps(app: &Scriptable, reference: &Reference) -> bool {
    let is_in_a_process = |class: &Class| {
        !class.is_a("process")
            && (class.is_a("UI element")
                || ["action", "attribute", "window"].contains(&&*class.term.name))
    };
    app.app.is_called(risk::SYSTEM_EVENTS) && reference.through.iter().any(is_in_a_process)
}

/// Applies the file rules, as far as a path of objects shows where it leads.
fn refuse_hidden_places(reference: &Reference) -> Result<()> {
    let is_closed = |step: &Step| match step {
        // A name also finds an object that only looks like it, as `Líbrary` finds `Library`.
        Step::Name(name) | Step::Id(Value::Text(name)) => {
            risk::names_hidden_place(name) || risk::names_hidden_place(&Name::key(name))
        }
        Step::Key(key) => HIDDEN_FOLDERS.contains(&&**key),
        _ => false,
    };
    if reference.path.0.iter().any(is_closed) {
        return Err(Error::refused(format!(
            "`{}` leads to a hidden place. Give the file's full path, which SHORTCUTS_MCP_FOLDERS \
             can allow.",
            reference.path
        )));
    }
    Ok(())
}
