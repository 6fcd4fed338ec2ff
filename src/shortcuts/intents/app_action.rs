//! An action that an app adds to Shortcuts: an intent, or the Find action of one of its entities.

use std::sync::Arc;

use super::model::{Entity, Intent, Parameter, Provider, ValueType};
use super::strings::in_words;
use crate::action::same_name;
use crate::macos::App;
use crate::shortcuts::INTENT_PREFIX;

/// We add this argument to an intent's own parameters, unless one of those has the same name.
pub const TIMEOUT: &str = "timeout_seconds";

/// Apple declares these intents, yet Shortcuts will not import them. Each is paired with what to
/// use instead.
const REFUSED: [(&str, &str); 3] = [
    ("SetChecklistItemCheckedLinkActionv2", "the Notes app"),
    ("SetAttachmentSizeLinkAction", "the Notes app"),
    ("TTRCreateReminderAppIntent", "reminders.create"),
];

#[derive(Clone)]
pub struct AppAction {
    pub provider: Arc<Provider>,
    /// This has all of the app's names, since a rule may use any of them.
    pub app: App,
    index: TaskIndex,
}

#[derive(Clone, Copy)]
enum TaskIndex {
    Intent(usize),
    Find(usize),
}

#[derive(Clone, Copy)]
pub enum Task<'a> {
    Run(&'a Intent),
    Find(&'a Entity),
}

impl AppAction {
    pub(super) fn all_of(provider: &Arc<Provider>, app: &App) -> Vec<Self> {
        let is_found = |at: &usize| {
            let entity = &provider.entities[*at];
            let is_taken = |intent: &Intent| intent.identifier == entity.type_name;
            entity.has_find_action && !provider.intents.iter().any(is_taken)
        };
        let finds = (0..provider.entities.len()).filter(is_found);
        (0..provider.intents.len())
            .map(TaskIndex::Intent)
            .chain(finds.map(TaskIndex::Find))
            .map(|index| Self {
                provider: Arc::clone(provider),
                app: app.clone(),
                index,
            })
            .collect()
    }

    pub fn task(&self) -> Task<'_> {
        match self.index {
            TaskIndex::Intent(at) => Task::Run(&self.provider.intents[at]),
            TaskIndex::Find(at) => Task::Find(&self.provider.entities[at]),
        }
    }

    pub fn identifier(&self) -> &str {
        match self.task() {
            Task::Run(intent) => &intent.identifier,
            Task::Find(entity) => &entity.type_name,
        }
    }

    pub fn id(&self) -> String {
        let bundle_id = &self.provider.app.bundle_id;
        format!("{INTENT_PREFIX}{bundle_id}.{}", self.identifier())
    }

    /// Compares with [`Self::id`] without allocating, since every call of an intent searches them all.
    pub(super) fn has_id(&self, id: &str) -> bool {
        let app = id.strip_suffix(self.identifier());
        let app = app.and_then(|rest| rest.strip_prefix(INTENT_PREFIX)?.strip_suffix('.'));
        app == Some(&self.provider.app.bundle_id)
    }

    pub fn title(&self) -> String {
        match self.task() {
            Task::Run(intent) => intent.title.clone(),
            Task::Find(entity) => format!("Find {}", entity.title),
        }
    }

    pub(super) fn description(&self) -> String {
        let more = match self.task() {
            Task::Run(intent) => &intent.description,
            Task::Find(_) => "Lists them with their properties, or searches them by name.",
        };
        let whole = format!("{}: {}. {more}", self.provider.app.name, self.title());
        whole.trim_end().to_owned()
    }

    pub(super) fn keywords(&self) -> String {
        let more = match self.task() {
            Task::Run(intent) => intent.keywords.join(" "),
            Task::Find(_) => "list search".to_owned(),
        };
        let (app, title) = (&self.provider.app.name, self.title());
        format!("{app} {title} {} {more}", in_words(self.identifier()))
    }

    /// Returns the reason, if no shortcut of ours may hold it, whatever the arguments.
    pub fn why_unusable(&self) -> Option<String> {
        if self.app == App::shortcuts() {
            return Some("it would get around the rules for shortcuts".to_owned());
        }
        if matches!(self.task(), Task::Run(intent) if intent.lacks_host) {
            return Some("it is in a system framework that names no app to run it in".to_owned());
        }
        let refused = REFUSED.iter().find(|(own, _)| *own == self.identifier());
        refused.map(|(_, other)| format!("Shortcuts refuses to import it. Use {other}"))
    }

    /// Returns the reason, if it cannot be offered as one of our actions.
    pub fn why_not_an_action(&self) -> Option<String> {
        self.why_unusable().or_else(|| {
            let Task::Run(intent) = self.task() else {
                return None;
            };
            let mut required = intent.parameters.iter().filter(|one| one.is_required());
            required.find_map(|parameter| {
                let why = self.why_unsupported(parameter)?;
                Some(format!("it needs `{}`, which is {why}", parameter.name))
            })
        })
    }

    /// Returns the parameters that a caller can give. The rest are always left out.
    pub(super) fn parameters(&self) -> Vec<&Parameter> {
        match self.task() {
            Task::Run(intent) => intent
                .parameters
                .iter()
                .filter(|parameter| self.why_unsupported(parameter).is_none())
                .collect(),
            Task::Find(_) => Vec::new(),
        }
    }

    /// Returns true if its result can hold a date, and so should say what the time is now.
    pub(super) fn gives_times(&self) -> bool {
        let is_time = |kind: &ValueType| *kind.member() == ValueType::Date;
        let has_time = |entity: &Entity| entity.shown_properties().any(|one| is_time(&one.kind));
        match self.task() {
            Task::Find(entity) => has_time(entity),
            Task::Run(intent) => match intent.output.as_ref().map(ValueType::member) {
                Some(ValueType::Entity(name)) => self.provider.entity(name).is_some_and(has_time),
                kind => kind.is_some_and(is_time),
            },
        }
    }

    pub(super) fn takes_timeout(&self) -> bool {
        let is_taken = |one: &&Parameter| same_name(&one.name, TIMEOUT);
        !self.parameters().iter().any(is_taken)
    }

    /// Describes the parameter's type, if it is one that we cannot pass.
    fn why_unsupported(&self, parameter: &Parameter) -> Option<String> {
        match parameter.kind.member() {
            ValueType::Unsupported(what) => Some(format!("{what}, a type that is not supported")),
            ValueType::Enum(cases) if cases.is_empty() => {
                Some("a choice from a list that the app does not declare".to_owned())
            }
            ValueType::Entity(name) => match self.provider.entity(name) {
                Some(entity) if entity.has_find_action => None,
                // Shortcuts would take a bare name, but act on whatever the app makes of it.
                _ => Some(
                    "an item that has no Find action, so that a name cannot be checked. In shortcuts.create, an earlier step can give it".to_owned(),
                ),
            },
            _ => None,
        }
    }
}
