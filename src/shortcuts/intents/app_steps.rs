//! Writes the steps that an app provides into a shortcut: its intents, and an entity's Find action.

use std::time::Duration;

use serde_json::{Value, json};

use super::model::{AppIdentity, Entity, Intent, NO_TEAM, Parameter, ValueType};
use crate::error::{Error, Result};
use crate::macos::System;
use crate::shortcuts::file_format::{
    Comparison, Piece, Reference, ShortcutFile, duration, serialized, text,
};

const CODESIGN_TIMEOUT: Duration = Duration::from_secs(20);

/// A few of Apple's intents keep the identifier and keys of the action that they replaced, and
/// the metadata gives no hint of it.
struct Renamed {
    /// These bundle ids are in lower case, as Apple's files differ in case.
    apps: &'static [&'static str],
    intent: &'static str,
    identifier: &'static str,
    keys: &'static [(&'static str, &'static str)],
}

const NOTES: &[&str] = &["com.apple.notes", "com.apple.mobilenotes"];
const CLOCK: &[&str] = &["com.apple.clock", "com.apple.mobiletimer"];
const RENAMED: [Renamed; 7] = [
    Renamed {
        apps: NOTES,
        intent: "CreateNoteLinkAction",
        identifier: "com.apple.mobilenotes.SharingExtension",
        keys: &[("contents", "WFCreateNoteInput")],
    },
    Renamed {
        apps: NOTES,
        intent: "AppendToNoteLinkAction",
        identifier: "is.workflow.actions.appendnote",
        keys: &[("text", "WFInput"), ("entity", "WFNote")],
    },
    Renamed {
        apps: NOTES,
        intent: "OpenNoteLinkAction",
        identifier: "is.workflow.actions.shownote",
        keys: &[("target", "WFInput")],
    },
    Renamed {
        apps: NOTES,
        intent: "NoteEntity",
        identifier: "is.workflow.actions.filter.notes",
        keys: &[("name", "Name")],
    },
    Renamed {
        apps: CLOCK,
        intent: "CreateAlarmIntent",
        identifier: "com.apple.mobiletimer-framework.MobileTimerIntents.MTCreateAlarmIntent",
        keys: &[],
    },
    Renamed {
        apps: CLOCK,
        intent: "ToggleAlarmIntent",
        identifier: "com.apple.mobiletimer-framework.MobileTimerIntents.MTToggleAlarmIntent",
        keys: &[],
    },
    Renamed {
        apps: CLOCK,
        intent: "AlarmEntity",
        identifier: "com.apple.mobiletimer-framework.MobileTimerIntents.MTGetAlarmsIntent",
        keys: &[],
    },
];

/// A step names an app together with the team that signed it.
#[derive(Debug, Clone)]
pub struct Signer {
    pub app: AppIdentity,
    pub team: String,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Argument {
    /// A literal is text, a number, a boolean, an enum's case id, a duration in seconds, or an
    /// array of those. An entity or a file has no such form.
    Literal(Value),
    Variable(Reference),
    /// Text with variables in it suits a parameter that takes text, a URL or a date.
    Text(Vec<Piece>),
}

impl Signer {
    pub async fn of(system: &System, app: &AppIdentity) -> Result<Self> {
        let codesign = system.program("codesign").arg("-dv").arg(&app.path);
        let finished = codesign.run(CODESIGN_TIMEOUT).await?;
        if finished.status.code().is_none() {
            return Err(Error::failed(format!(
                "Nothing was done, because codesign could not tell who signed {}: {}.",
                app.name,
                finished.error_message()
            )));
        }
        // It reports on stderr. Apple's own apps and unsigned ones have no team.
        let team = finished
            .stderr
            .lines()
            .find_map(|line| line.strip_prefix("TeamIdentifier="))
            .filter(|team| *team != "not set");
        Ok(Self {
            app: app.clone(),
            team: team.unwrap_or(NO_TEAM).to_owned(),
        })
    }

    fn renamed(&self, name: &str) -> Option<&'static Renamed> {
        let app = self.app.bundle_id.to_lowercase();
        RENAMED
            .iter()
            .find(|renamed| renamed.intent == name && renamed.apps.contains(&app.as_str()))
    }

    fn identifier(&self, name: &str) -> String {
        self.renamed(name).map_or_else(
            || format!("{}.{name}", self.app.bundle_id),
            |renamed| renamed.identifier.to_owned(),
        )
    }

    fn key<'a>(&self, name: &str, key: &'a str) -> &'a str {
        let keys = self.renamed(name).map_or(&[][..], |renamed| renamed.keys);
        let pair = keys.iter().find(|(new, _)| *new == key);
        pair.map_or(key, |(_, old)| old)
    }

    /// Names the app in a step. Without it, a run stops to ask the user which app is meant.
    fn descriptor(&self, name: &str) -> Value {
        json!({
            "BundleIdentifier": self.app.bundle_id,
            "AppIntentIdentifier": name,
            "Name": self.app.name,
            "TeamIdentifier": self.team,
        })
    }
}

impl Reference {
    /// Marks the reference as holding entities of this type.
    pub fn holding(mut self, app: &AppIdentity, type_name: &str) -> Self {
        self.holds_notes =
            type_name == "NoteEntity" && NOTES.contains(&&*app.bundle_id.to_lowercase());
        self
    }
}

impl ShortcutFile {
    /// A parameter that is not among `arguments` is left out of the step.
    pub fn intent(
        &mut self,
        signer: &Signer,
        intent: &Intent,
        arguments: &[(&Parameter, Argument)],
    ) -> Result<Reference> {
        let name = &intent.identifier;
        let mut parameters = json!({"ShowWhenRun": false});
        for (parameter, argument) in arguments {
            // The app's choices appear as a menu, which drops text that has a variable in it.
            let is_menu = parameter.has_dynamic_options
                && !matches!(parameter.kind, ValueType::Unsupported(_));
            let encoded = match argument {
                Argument::Variable(chosen) if is_menu => Some(chosen.attachment()),
                Argument::Text(pieces) if is_menu => Some(self.get_text(pieces).attachment()),
                _ => encode(&parameter.kind, argument),
            };
            parameters[signer.key(name, &parameter.name)] = encoded.ok_or_else(|| {
                Error::bad_input(format!(
                    "A shortcut cannot give `{}` in that form.",
                    parameter.name
                ))
            })?;
        }
        parameters["AppIntentDescriptor"] = signer.descriptor(name);
        let result = self.step(&signer.identifier(name), &intent.title, parameters);
        Ok(match intent.output.as_ref().map(ValueType::member) {
            Some(ValueType::Entity(type_name)) => result.holding(&signer.app, type_name),
            _ => result,
        })
    }

    /// Finds the entities whose given property holds the given text. Shortcuts can ignore a filter
    /// without a word, so check what comes back before acting on it.
    pub fn find(
        &mut self,
        signer: &Signer,
        entity: &Entity,
        filter: Option<(&str, &[Piece])>,
        limit: Option<u32>,
    ) -> Reference {
        let name = &entity.type_name;
        let filter = filter.map(|(property, part)| (signer.key(name, property), part));
        let mut parameters = find_parameters(filter, limit);
        parameters["AppIntentDescriptor"] = signer.descriptor(name);
        parameters["AppIntentDescriptor"]["ActionRequiresAppInstallation"] = json!(true);
        self.step(&signer.identifier(name), &entity.title, parameters)
            .holding(&signer.app, name)
    }
}

/// Builds the parameters of a Find action, whether it is an app's or one of Shortcuts' own.
/// `filter` is a property, and the text that it must hold.
pub fn find_parameters(filter: Option<(&str, &[Piece])>, limit: Option<u32>) -> Value {
    let mut parameters = json!({});
    if let Some((property, part)) = filter {
        parameters["WFContentItemFilter"] = serialized(
            "WFContentPredicateTableTemplate",
            json!({
                "WFActionParameterFilterPrefix": 1,
                "WFContentPredicateBoundedDate": false,
                "WFActionParameterFilterTemplates": [{
                    "Property": property,
                    "Operator": Comparison::Contains as u16,
                    "Removable": true,
                    "Values": {"String": text(part)},
                }],
            }),
        );
    }
    if let Some(limit) = limit {
        parameters["WFContentItemLimitEnabled"] = json!(true);
        parameters["WFContentItemLimitNumber"] = json!(f64::from(limit));
    }
    parameters
}

/// Encodes the argument in the one form that Shortcuts takes for this type, if there is one.
fn encode(kind: &ValueType, argument: &Argument) -> Option<Value> {
    use ValueType::*;
    Some(match (kind, argument) {
        (Unsupported(_), _) => return None,
        (_, Argument::Literal(value)) => literal(kind, value)?,
        (Text | Url | Date | DateComponents, Argument::Variable(reference)) => reference.in_text(),
        (Text | Url | Date | DateComponents, Argument::Text(pieces)) => text(pieces),
        (_, Argument::Text(_)) => return None,
        (Duration, Argument::Variable(reference)) => duration(&reference.clone().into(), "sec"),
        (_, Argument::Variable(reference)) => reference.attachment(),
    })
}

fn literal(kind: &ValueType, value: &Value) -> Option<Value> {
    use ValueType::*;
    match (kind, value) {
        (Text | Url | Date | DateComponents | Enum(_), Value::String(_))
        | (Bool, Value::Bool(_)) => Some(value.clone()),
        (Integer | Number, Value::Number(number)) => Some(json!(number.to_string())),
        (Duration, Value::Number(seconds)) => {
            Some(duration(&Piece::Text(seconds.to_string()), "sec"))
        }
        (Array(member), Value::Array(items)) => {
            items.iter().map(|item| literal(member, item)).collect()
        }
        _ => None,
    }
}
