//! Adds to a generic call's plan all that the policy must know of it.

use std::path::Path;

use super::Scriptable;
use super::reference::Reference;
use super::values::Converter;
use crate::action::Planned;
use crate::apps::{messages, terminal};
use crate::error::{Error, Result};
use crate::macos::apple_events::dictionary::Class;
use crate::macos::apple_events::{Step, Value};
use crate::policy::Effect;
use crate::policy::Plan;
use crate::policy::risk::{
    UrlRisk, caution, is_executable, is_file_manager, is_messages, is_terminal, may_delete,
    may_send, names_hidden_place, of_url, runs_code,
};

impl Scriptable {
    pub(super) fn judge_read(&self, plan: &mut Plan, reference: &Reference, properties: &[&str]) {
        plan.apps.push(self.app.clone());
        plan.reads_content = true;
        plan.caution = caution(&self.app);
        if is_terminal(&self.app) {
            plan.acts_as(terminal::READ);
        }
        let reads_whole_windows = || {
            reference.through.iter().any(|class| class.is_a("process"))
                && (properties.contains(&"entire contents")
                    || reference
                        .path
                        .0
                        .contains(&Step::Key("entireContents".to_owned())))
        };
        if self.scripts_other_apps(&reference.through) || reads_whole_windows() {
            plan.add_effect(Effect::Script);
        }
        self.context.bind_to_actions_of(&self.app, plan);
    }

    /// `terms` are the command with its parameters, or the class that is made.
    pub(super) fn judge_change(
        &self,
        plan: &mut Plan,
        terms: &[&str],
        subject: Option<&Reference>,
        values: &Converter,
    ) -> Result<()> {
        let references = || subject.into_iter().chain(&values.references);
        let classes = || {
            references()
                .flat_map(|reference| &reference.through)
                .map(|class| &*class.term.name)
        };
        let words = || {
            terms
                .iter()
                .copied()
                .chain(values.fields.iter().map(String::as_str))
        };
        let mut is_script = words().chain(classes()).any(runs_code)
            || references().any(|reference| self.scripts_other_apps(&reference.through))
            || values
                .files
                .iter()
                .any(|file| is_executable(Path::new(file)));
        let mut may_send = may_send(&words().chain(classes()).collect::<Vec<_>>());
        if self.manages_files() {
            references().try_for_each(refuse_hidden_places)?;
            // Only a file given by its path has been seen not to be a program.
            let opens = terms
                .first()
                .is_some_and(|command| command.starts_with("open"));
            is_script |= opens
                && (terms.len() > 1 || values.files.is_empty() || references().next().is_some());
        }
        for url in &values.urls {
            match of_url(url, &self.mac.files)? {
                Some(UrlRisk::Shortcuts) => {
                    return Err(Error::refused(
                        "A Shortcuts URL would get around the rules for shortcuts. Use shortcuts.run.",
                    ));
                }
                Some(UrlRisk::Code) => is_script = true,
                Some(UrlRisk::Sends) => may_send = true,
                None => {}
            }
            plan.targets.push(("Address", url.trim().to_owned()));
        }
        plan.add_effect(if is_script {
            Effect::Script
        } else {
            Effect::Unknown
        });
        if plan.has(Effect::Script) {
            plan.summary += ", which could run code, press keys or start a program";
        }
        plan.add_possible_effect(Effect::Write);
        if may_send {
            plan.add_possible_effect(Effect::Send);
        }
        if may_send && is_messages(&self.app) {
            plan.acts_as(messages::SEND);
        }
        if may_delete(terms) {
            plan.add_possible_effect(Effect::Delete);
        }
        plan.apps.push(self.app.clone());
        self.context.bind_to_actions_of(&self.app, plan);
        // Its result and its errors name objects and old values, so it is a read too.
        plan.caution = caution(&self.app);
        plan.reads_content = true;
        plan.targets
            .extend(values.files.iter().map(|file| ("File", file.clone())));
        for place in &values.destinations {
            self.mac.files.judge_output(plan, Path::new(place))?;
        }
        Ok(())
    }

    /// Below a process, System Events reads and presses the windows of every other app.
    fn scripts_other_apps(&self, through: &[Class]) -> bool {
        let is_process = |class: &Class| class.is_a("process");
        self.app.is_called("com.apple.systemevents")
            && through.iter().any(|class| {
                !is_process(class)
                    && (class.is_a("UI element")
                        || ["action", "attribute", "window"].contains(&&*class.term.name))
            })
    }

    pub(super) fn manages_files(&self) -> bool {
        is_file_manager(&self.app)
    }
}

/// The file rules, as far as a path of objects shows where it leads.
fn refuse_hidden_places(reference: &Reference) -> Result<()> {
    let is_closed = |step: &Step| match step {
        Step::Name(name) | Step::Id(Value::Text(name)) => names_hidden_place(name),
        Step::Key(key) => [
            "libraryFolder",
            "preferencesFolder",
            "applicationSupportFolder",
        ]
        .contains(&&**key),
        _ => false,
    };
    if reference.path.0.iter().any(is_closed) {
        return Err(Error::refused(format!(
            "`{}` leads to a hidden place. Give the file's full path, which SHORTCUTS_MCP_FOLDERS can allow.",
            reference.path
        )));
    }
    Ok(())
}
