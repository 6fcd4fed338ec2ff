//! What we write has the structure of what the Shortcuts editor saves.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::{create, plants, willing};
use crate::support::{Mac, assert_has, assert_lacks, outside_data};

const BUILT_IN: &str = "is.workflow.actions.";

/// The shapes that were seen at each place. A place is `action key`, or `reference`.
#[derive(Default)]
struct Shapes(BTreeMap<String, BTreeSet<String>>);

impl Shapes {
    fn read(&mut self, workflow: &Value) {
        for (key, value) in workflow.as_object().expect("a workflow") {
            let shape = if value.is_array() {
                json!([])
            } else {
                self.shape(value)
            };
            self.note(format!("top {key}"), shape);
        }
        for action in workflow["WFWorkflowActions"].as_array().expect("actions") {
            let id = action["WFWorkflowActionIdentifier"]
                .as_str()
                .expect("an id");
            let name = id
                .strip_prefix(BUILT_IN)
                .or(id.rsplit('.').next())
                .expect("a name");
            for (key, value) in action["WFWorkflowActionParameters"]
                .as_object()
                .expect("parameters")
            {
                let shape = self.shape(value);
                self.note(format!("{name} {key}"), shape);
            }
        }
    }

    fn note(&mut self, place: String, shape: Value) {
        self.0.entry(place).or_default().insert(shape.to_string());
    }

    /// Keeps keys, types and tags, and drops content.
    fn shape(&mut self, value: &Value) -> Value {
        match value {
            Value::String(_) => json!("string"),
            Value::Bool(_) => json!("bool"),
            Value::Number(number) => json!(if number.is_f64() { "real" } else { "integer" }),
            Value::Array(items) => self.distinct(items.iter()),
            Value::Object(fields) => {
                let mut shape = BTreeMap::new();
                for (key, field) in fields {
                    let field = match key.as_str() {
                        "Type" | "WFSerializationType" | "WFItemType" => field.clone(),
                        "Aggrandizements" => {
                            for one in field.as_array().expect("a list") {
                                let one = self.shape(one);
                                self.note("aggrandizement".to_owned(), one);
                            }
                            continue;
                        }
                        "attachmentsByRange" => {
                            assert_offsets(value);
                            self.distinct(field.as_object().expect("ranges").values())
                        }
                        _ => self.shape(field),
                    };
                    shape.insert(key, field);
                }
                let is_reference = value["Type"]
                    .as_str()
                    .is_some_and(|kind| !kind.starts_with("WF"));
                if is_reference && value.get("Variable").is_none() {
                    self.note("reference".to_owned(), json!(shape));
                    return json!("reference");
                }
                json!(shape)
            }
            Value::Null => panic!("a property list has no null"),
        }
    }

    fn distinct<'a>(&mut self, items: impl Iterator<Item = &'a Value>) -> Value {
        let shapes: BTreeSet<_> = items.map(|item| self.shape(item).to_string()).collect();
        json!(shapes)
    }
}

fn assert_offsets(tokens: &Value) {
    let units = tokens["string"].as_str().expect("text").encode_utf16();
    let places = units.enumerate().filter(|(_, unit)| *unit == 0xfffc);
    let wanted: BTreeSet<_> = places.map(|(at, _)| format!("{{{at}, 1}}")).collect();
    let ranges = tokens["attachmentsByRange"].as_object().expect("ranges");
    assert_eq!(ranges.keys().cloned().collect::<BTreeSet<_>>(), wanted);
}

fn ours() -> Shapes {
    let mac = willing();
    let steps = json!([
        {"do": "get_dictionary", "from": "{{input}}", "as": "given"},
        {"do": "text", "text": "😀 {{given.a}} é {{input.b}}", "as": "words"},
        {"do": "count", "from": "{{words}}", "as": "n"},
        {"do": "get_value", "from": "{{given}}", "key": "{{words}}"},
        {"do": "dictionary", "items": {"a": "{{words}}", "b": "c"}},
        {"do": "split", "text": "{{words}}", "separator": ",", "as": "parts"},
        {"do": "combine", "items": "{{parts}}", "separator": "&"},
        {"do": "math", "number": "{{n}}", "operation": "-", "operand": 1},
        {"do": "adjust_date", "date": "{{now}}", "hours": 6, "as": "later"},
        {"do": "set_variable", "name": "kept", "value": "{{words}}"},
        {"do": "run_shortcut", "name": "Echo", "input": "{{kept}}"},
        {"do": "new_reminder", "title": "{{kept}}"},
        {"do": "repeat", "times": "{{n}}", "steps": [
            {"do": "if", "value": "{{index}}", "at_most": "{{n}}", "then": [{"do": "stop"}], "else": []},
        ]},
        {"do": plants("PlantEntity"), "query": "{{words}}", "as": "found"},
        {"do": "repeat", "each": "{{found}}", "steps": [
            {"do": plants("WaterPlantIntent"), "plant": "{{item}}", "millilitres": 200, "fertiliser": true},
            {"do": plants("CareTipIntent"), "species": "{{item.species}}"},
        ]},
        {"do": plants("CompostPlantsIntent"), "entities": "{{found}}"},
        {"do": plants("SetLightIntent"), "level": "full"},
        {"do": plants("ScheduleFeedingIntent"), "when": "{{later}}"},
        {"do": plants("IdentifyPlantIntent"), "photo": "{{input}}"},
        {"do": plants("MistIntent"), "duration": 60},
        {"do": "output", "text": "{{words}}"},
    ]);
    create(&mut mac.connect(), "Everything", steps).ok();
    let mut shapes = Shapes::default();
    shapes.read(&mac.log("imports")[0]["workflow"]);
    shapes
}

#[test]
fn a_note_s_properties_have_their_older_names() {
    let sample = Mac::sample();
    let diary = sample.root().join(
        "Applications/Plant Diary.app/Contents/Resources/Metadata.appintents/extract.actionsdata",
    );
    let as_notes = std::fs::read_to_string(&diary)
        .expect("metadata")
        .replace("PlantEntity", "NoteEntity")
        .replace("\"species\"", "\"content\"");
    std::fs::write(&diary, as_notes).expect("metadata");
    let bundle =
        json!({"path": "Applications/Jots.app", "id": "com.apple.mobilenotes", "metadata": diary});
    let mac = Mac::described(json!({"bundles": [bundle]}));
    let steps = json!([
        {"do": "intent.com.apple.mobilenotes.NoteEntity", "query": "a", "as": "found"},
        {"do": "get_item", "from": "{{found}}", "as": "one"},
        {"do": "output", "text": "{{one.content}}"},
    ]);
    create(&mut mac.connect(), "Note", steps).ok();
    let written = mac.log("imports")[0]["workflow"].to_string();
    assert_has(&written, r#""PropertyName":"Name""#);
    assert_has(&written, r#""PropertyName":"Body""#);
    assert_has(&written, r#""PropertyUserInfo":"contents""#);
    assert_lacks(&written, r#""name""#);
}

#[test]
#[ignore = "needs ../shared"]
fn parameters_blocks_and_offsets_are_as_the_editor_writes_them() {
    let ours = ours();
    let folder = outside_data("workflows");
    let mut editors = Shapes::default();
    for file in std::fs::read_dir(folder).expect("samples") {
        let path = file.expect("a sample").path();
        if path.extension().is_some_and(|extension| extension != "md") {
            editors.read(&plist::from_file(&path).expect("a property list"));
        }
    }
    let kinds = [
        ("CareTipIntent species", "GetSentencesFromTextIntent text"),
        ("WaterPlantIntent fertiliser", "AskIntent newChat"),
        ("WaterPlantIntent millilitres", "WaitMilliseconds duration"),
        ("WaterPlantIntent plant", "CloseTab target"),
        (
            "WaterPlantIntent AppIntentDescriptor",
            "CloseTab AppIntentDescriptor",
        ),
        ("WaterPlantIntent ShowWhenRun", "AskIntent ShowWhenRun"),
        ("CompostPlantsIntent entities", "DeleteAlarmIntent entities"),
        ("SetLightIntent level", "LogMessageIntent category"),
        (
            "ScheduleFeedingIntent when",
            "MTCreateAlarmIntent dateComponents",
        ),
        ("IdentifyPlantIntent photo", "InvertImages images"),
        ("MistIntent duration", "adjustdate WFDuration"),
        (
            "PlantEntity AppIntentDescriptor",
            "TabEntity AppIntentDescriptor",
        ),
        (
            "PlantEntity WFContentItemFilter",
            "MTGetAlarmsIntent WFContentItemFilter",
        ),
    ];
    let shared = ours.0.keys().filter(|place| editors.0.contains_key(*place));
    let pairs: Vec<_> = shared
        .map(|place| (&**place, &**place))
        .chain(kinds)
        .collect();
    for needed in [
        "conditional WFInput",
        "repeat.each WFInput",
        "repeat.count WFRepeatCount",
        "reference",
        "aggrandizement",
    ] {
        assert!(
            pairs.contains(&(needed, needed)),
            "{needed} was not compared"
        );
    }
    for (own, theirs) in pairs {
        let (own_shapes, their_shapes) = (&ours.0[own], &editors.0[theirs]);
        assert!(
            own_shapes.is_subset(their_shapes),
            "{own}: {own_shapes:?} is not in {their_shapes:?}"
        );
    }
}
