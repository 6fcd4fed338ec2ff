//! A shortcut's steps and blocks, and the property list that holds them.

use serde_json::{Value, json};

use super::values::{Piece, Reference, text};
use crate::error::{Error, Result};

const BUILT_IN: &str = "is.workflow.actions.";

pub struct ShortcutFile {
    steps: Vec<Value>,
    /// Every UUID in the file starts with this. The rest is a counter, so two builds differ only
    /// here.
    uuid_start: String,
    uuids: u32,
    open_repeats: usize,
}

/// A block is an If, a Repeat or a menu that is still open.
#[must_use = "a block is closed with `ShortcutFile::end`"]
pub struct Block {
    kind: &'static str,
    group: String,
    depth: usize,
    holds_notes: bool,
}

/// The values are Shortcuts' own codes, which an If and a filter share.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Comparison {
    Less = 0,
    AtMost = 1,
    Greater = 2,
    AtLeast = 3,
    Is = 4,
    IsNot = 5,
    BeginsWith = 8,
    EndsWith = 9,
    Contains = 99,
    DoesNotContain = 999,
}

pub enum Condition {
    HasValue,
    HasNoValue,
    /// The subject must be a boolean.
    Bool(bool),
    /// The subject must be text: pass a dictionary's value through [`ShortcutFile::get_text`] first.
    Text(Comparison, Vec<Piece>),
    /// The subject must be a number, and the piece is digits or a variable.
    Number(Comparison, Piece),
}

impl Default for ShortcutFile {
    fn default() -> Self {
        let digits = |bits: u32| fastrand::u32(..) >> (32 - bits);
        Self {
            steps: Vec::new(),
            uuid_start: format!(
                "{:08X}-{:04X}-4{:03X}-8{:03X}-",
                digits(32),
                digits(16),
                digits(12),
                digits(12)
            ),
            uuids: 0,
            open_repeats: 0,
        }
    }
}

impl ShortcutFile {
    /// Adds one of Shortcuts' own actions, such as `gettext`. `label` is what the editor calls its result.
    pub fn built_in(&mut self, name: &str, label: &str, parameters: Value) -> Reference {
        self.step(&format!("{BUILT_IN}{name}"), label, parameters)
    }

    /// Adds the action with this whole identifier, and gives its result.
    pub fn step(&mut self, identifier: &str, label: &str, mut parameters: Value) -> Reference {
        let uuid = self.uuid();
        let result = Reference::output(&uuid, label);
        parameters["UUID"] = uuid.into();
        self.push(identifier, parameters);
        result
    }

    pub fn get_text(&mut self, pieces: &[Piece]) -> Reference {
        self.built_in("gettext", "Text", json!({"WFTextActionText": text(pieces)}))
    }

    pub fn get_dictionary(&mut self, from: &Reference) -> Reference {
        let parameters = json!({"WFInput": from.attachment()});
        self.built_in("detect.dictionary", "Dictionary", parameters)
    }

    /// Dots in `key` make a path.
    pub fn get_value(&mut self, dictionary: &Reference, key: &str) -> Reference {
        let parameters = json!({"WFInput": dictionary.attachment(), "WFDictionaryKey": key});
        self.built_in("getvalueforkey", "Dictionary Value", parameters)
    }

    pub fn set_variable(&mut self, name: &str, value: &Reference) -> Reference {
        let parameters = json!({"WFVariableName": name, "WFInput": value.attachment()});
        self.built_in("setvariable", name, parameters)
    }

    pub fn append(&mut self, variable: &str, value: &Reference) -> Reference {
        let parameters = json!({"WFVariableName": variable, "WFInput": value.attachment()});
        self.built_in("appendvariable", variable, parameters)
    }

    pub fn first_item(&mut self, list: &Reference) -> Reference {
        let parameters = json!({"WFInput": list.attachment(), "WFItemSpecifier": "First Item"});
        self.built_in("getitemfromlist", "Item from List", parameters)
    }

    pub fn count(&mut self, items: &Reference) -> Reference {
        let parameters = json!({"Input": items.attachment(), "WFCountType": "Items"});
        self.built_in("count", "Count", parameters)
    }

    /// Adds a Stop and Output step. An entity gives nothing unless it went through
    /// [`Self::get_text`].
    pub fn output(&mut self, pieces: &[Piece]) {
        self.built_in("output", "Output", json!({"WFOutput": text(pieces)}));
    }

    pub fn begin_if(&mut self, subject: &Reference, condition: &Condition) -> Block {
        let mut parameters = match condition {
            Condition::HasValue => json!({"WFCondition": 100}),
            Condition::HasNoValue => json!({"WFCondition": 101}),
            Condition::Bool(wanted) => json!({"WFCondition": if *wanted { 4 } else { 5 }}),
            Condition::Text(comparison, pieces) => json!({
                "WFCondition": *comparison as u16,
                "WFConditionalActionString": text(pieces),
            }),
            Condition::Number(comparison, number) => json!({
                "WFCondition": *comparison as u16,
                "WFNumberValue": number.as_number(),
            }),
        };
        parameters["WFInput"] = json!({"Type": "Variable", "Variable": subject.attachment()});
        self.begin("conditional", parameters)
    }

    pub fn otherwise(&mut self, block: &Block) {
        self.push_control_flow(block, 1, json!({}));
    }

    pub fn begin_repeat_each(&mut self, items: &Reference) -> Block {
        self.open_repeats += 1;
        Block {
            holds_notes: items.holds_notes,
            ..self.begin("repeat.each", json!({"WFInput": items.attachment()}))
        }
    }

    /// `count` is a number or an attachment.
    pub fn begin_repeat(&mut self, count: Value) -> Block {
        self.open_repeats += 1;
        self.begin("repeat.count", json!({"WFRepeatCount": count}))
    }

    /// Each of `titles` then gets a [`Self::menu_item`], in order.
    pub fn begin_menu(&mut self, prompt: &[Piece], titles: &[&str]) -> Block {
        let parameters = json!({"WFMenuPrompt": text(prompt), "WFMenuItems": titles});
        self.begin("choosefrommenu", parameters)
    }

    pub fn menu_item(&mut self, block: &Block, title: &str) {
        self.push_control_flow(block, 1, json!({"WFMenuItemTitle": title}));
    }

    /// Collects these values in a list variable, since a List step would turn them into text.
    pub fn gather(&mut self, items: &[Reference]) -> Reference {
        let name = format!("List {}", self.uuids);
        for (at, item) in items.iter().enumerate() {
            // Setting it first empties what an earlier round of a Repeat left.
            match at {
                0 => self.set_variable(&name, item),
                _ => self.append(&name, item),
            };
        }
        Reference::variable(&name)
    }

    /// Gives the result of the branch that ran, or the list of each round's last result.
    pub fn end(&mut self, block: Block) -> Reference {
        let label = match block.kind {
            "conditional" => "If Result",
            "choosefrommenu" => "Menu Result",
            _ => {
                self.open_repeats -= 1;
                "Repeat Results"
            }
        };
        self.built_in(
            block.kind,
            label,
            block.control_flow_parameters(2, json!({})),
        )
    }

    /// Identifies this build. No other has it in its steps, and a copy made in Shortcuts keeps it.
    pub fn uuid_start(&self) -> &str {
        &self.uuid_start
    }

    /// Returns a hash that is the same for two builds of the same steps. It is in stored records
    /// and in the names of wrappers, so a change to what is built makes the user add each wrapper
    /// again.
    pub fn fingerprint(&self) -> u64 {
        let content = self.to_json().to_string().replace(&self.uuid_start, "");
        crate::text::fingerprint(content.as_bytes())
    }

    /// Writes a binary property list, as signing sometimes rejects XML.
    pub fn to_plist(&self) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        plist::to_writer_binary(&mut bytes, &self.to_json()).map_err(|cause| {
            Error::failed(format!("The shortcut could not be written: {cause}."))
        })?;
        Ok(bytes)
    }

    fn to_json(&self) -> Value {
        let reads_input = self.steps.iter().any(mentions_input);
        let output = format!("{BUILT_IN}output");
        let has_output = self
            .steps
            .iter()
            .any(|step| step["WFWorkflowActionIdentifier"] == output);
        json!({
            "WFWorkflowActions": self.steps,
            "WFWorkflowClientVersion": "2600",
            "WFWorkflowMinimumClientVersion": 900,
            "WFWorkflowMinimumClientVersionString": "900",
            "WFWorkflowIcon": {
                "WFWorkflowIconStartColor": 463_140_863,
                "WFWorkflowIconGlyphNumber": 61440,
            },
            "WFWorkflowTypes": [],
            "WFQuickActionSurfaces": [],
            "WFWorkflowImportQuestions": [],
            "WFWorkflowInputContentItemClasses": [
                "WFStringContentItem",
                "WFDictionaryContentItem",
                "WFGenericFileContentItem",
            ],
            "WFWorkflowOutputContentItemClasses": ["WFStringContentItem"],
            "WFWorkflowHasShortcutInputVariables": reads_input,
            "WFWorkflowHasOutputFallback": false,
            "WFWorkflowHasOutputAction": has_output,
        })
    }

    fn begin(&mut self, kind: &'static str, parameters: Value) -> Block {
        let block = Block {
            kind,
            group: self.uuid(),
            depth: self.open_repeats,
            holds_notes: false,
        };
        self.push_control_flow(&block, 0, parameters);
        block
    }

    /// Adds the step that opens a block (mode 0), or starts another of its branches (mode 1).
    fn push_control_flow(&mut self, block: &Block, mode: u8, parameters: Value) {
        let identifier = format!("{BUILT_IN}{}", block.kind);
        self.push(&identifier, block.control_flow_parameters(mode, parameters));
    }

    fn push(&mut self, identifier: &str, parameters: Value) {
        self.steps.push(json!({
            "WFWorkflowActionIdentifier": identifier,
            "WFWorkflowActionParameters": parameters,
        }));
    }

    fn uuid(&mut self) -> String {
        self.uuids += 1;
        format!("{}{:012X}", self.uuid_start, self.uuids)
    }
}

impl Block {
    /// Refers to the current item of a Repeat with Each.
    pub fn item(&self) -> Reference {
        let mut item = self.variable("Repeat Item");
        item.holds_notes = self.holds_notes;
        item
    }

    /// Refers to the number of a Repeat's current round, which counts from 1.
    pub fn index(&self) -> Reference {
        self.variable("Repeat Index")
    }

    fn variable(&self, name: &str) -> Reference {
        match self.depth {
            ..=1 => Reference::variable(name),
            depth => Reference::variable(&format!("{name} {depth}")),
        }
    }

    fn control_flow_parameters(&self, mode: u8, mut parameters: Value) -> Value {
        parameters["GroupingIdentifier"] = json!(self.group);
        parameters["WFControlFlowMode"] = json!(mode);
        parameters
    }
}

fn mentions_input(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.iter().any(mentions_input),
        Value::Object(fields) => {
            value["Type"] == "ExtensionInput" || fields.values().any(mentions_input)
        }
        _ => false,
    }
}
