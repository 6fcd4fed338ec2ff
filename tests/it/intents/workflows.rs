use serde_json::json;

use super::running::clicks;
use super::{allowing, arrived, diary, edit_plants, id};
use crate::support::{assert_has, assert_lacks};

#[test]
fn a_workflow_calls_intents_as_their_signatures_say() {
    let mac = allowing();
    let mut client = mac.connect();
    let code = "const diary = intent.org.example.plantdiary, seen = [];
        for (const plant of await diary.ThirstyPlantsIntent()) seen.push(plant.name);
        const {done, result} = await diary.WaterPlantIntent({plant: seen[2], millilitres: 100});
        return [seen.length, done, typeof result, (await diary.CountPlantsIntent()).result];";
    assert_eq!(client.workflow(code).json(), json!([6, true, "string", 42]));
    assert_eq!(arrived(&mac), json!({}));
    let plant = "{name: string, species?: string, height?: number|string, thirsty?: boolean|string, \
                 lastWatered?: string, light?: string, room?: string}[]";
    for (name, wanted) in [
        ("WaterPlantIntent", "*/ plant: string, ".to_owned()),
        ("WaterPlantIntent", "*/ millilitres?: number, ".to_owned()),
        (
            "WaterPlantIntent",
            "Promise<{done: boolean, result?: string, change?: string}>".to_owned(),
        ),
        (
            "SetLightIntent",
            r#"level: "shade"|"partial"|"full""#.to_owned(),
        ),
        (
            "ThirstyPlantsIntent",
            format!("Promise<{{done: boolean, result: {plant}, now?: string, change?: string}}>"),
        ),
        (
            "PlantEntity",
            format!(
                "Promise<{{total?: number, partial?: string, items: {plant}, next_cursor?: string, now?: string}}>"
            ),
        ),
    ] {
        let found = client
            .call("find_actions", json!({"query": id(name)}))
            .json();
        let signature = found["actions"][0]["signature"]
            .as_str()
            .expect("a signature");
        assert!(
            signature.starts_with(&format!("{}({{", id(name))),
            "{signature}"
        );
        assert_has(signature, &wanted);
    }
    let types = mac.cli(&["actions", "--types", "thirsty plants"]).ok();
    assert_has(
        &types,
        &format!(
            "Listing<{{done: boolean, result: {plant}, now?: string, change?: string}}, \"result\">"
        ),
    );
}

#[test]
fn a_find_reaches_every_item_and_never_gives_a_part_as_the_total() {
    let mac = allowing();
    let plant = |n| json!({"id": format!("P{n}"), "name": format!("{n} {}", "leaf ".repeat(60))});
    edit_plants(&mac, |plants| *plants = (0..450).map(plant).collect());
    let mut client = mac.connect();
    let first = diary(&mut client, "PlantEntity", json!({})).json();
    assert_eq!(
        (first.get("total"), &first["next_cursor"]),
        (None, &json!("50"))
    );
    assert!(first["partial"].is_string());
    let page = diary(&mut client, "PlantEntity", json!({"cursor": "150"})).json();
    assert_eq!(page.get("partial"), None);
    assert_eq!(
        (&page["total"], &page["next_cursor"]),
        (&json!(450), &json!("200"))
    );
    let code = format!(
        "const all = await {}(); [all.total, all.length]",
        id("PlantEntity")
    );
    assert_eq!(client.workflow(&code).json(), json!([450, 450]));
    assert_eq!(clicks(&mac), 1);
}

#[test]
fn a_preview_signs_nothing_and_reads_only_through_a_wrapper_that_is_there() {
    let mac = allowing();
    let mut client = mac.connect();
    let code = format!(
        "for (const {{name}} of await {}({{query: 'fern'}})) await {}({{plant: name}})",
        id("PlantEntity"),
        id("WaterPlantIntent")
    );
    let preview = json!({"code": code, "preview": true});
    let reply = client.call("run_workflow", preview.clone()).ok();
    assert_has(&reply, "Ask the user to add a shortcut");
    assert_lacks(&mac.events(), " sign ");
    assert_eq!(clicks(&mac), 0);
    diary(&mut client, "PlantEntity", json!({})).ok();
    assert_has(&client.call("run_workflow", preview).ok(), "Fern Junior");
    assert_eq!((clicks(&mac), mac.log("intents").len()), (1, 0));
}
