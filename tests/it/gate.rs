//! Rules that no Shortcuts action can trigger, tried with a stand-in action on the real dispatcher.

use std::sync::Arc;

use serde::Deserialize;
use serde_json::{Value, json};
use shortcuts_mcp::action::{
    Action, AppLocks, Catalog, Context, Dispatcher, Output, Planned, ToolSelection,
};
use shortcuts_mcp::error::Result;
use shortcuts_mcp::journal::Journal;
use shortcuts_mcp::macos::{App, System};
use shortcuts_mcp::policy::{Content, Effect, Gate, Plan, Policy, ShortcutUse};
use shortcuts_mcp::store::Store;

use crate::support::{Mac, assert_has};

#[derive(Default, Deserialize)]
#[serde(default)]
struct Wish {
    effect: String,
    to: Vec<String>,
    items: usize,
    reads: bool,
    deletes_too: bool,
    feeds: Option<String>,
    warns: Option<String>,
    /// An app, an action and how many items it changes there.
    steps: Vec<(String, String, usize)>,
}

async fn plan(wish: Wish, _: Context) -> Result<Planned> {
    let effect = Effect::ALL
        .into_iter()
        .find(|effect| effect.to_string() == wish.effect)
        .expect("an effect");
    let mut plan = Plan::new(effect, "Do it");
    plan.add_recipients(wish.to).changes_items(wish.items);
    if !wish.reads {
        plan.returns(Content::Own);
    }
    if wish.deletes_too {
        plan.add_effect(Effect::Delete);
    }
    if let Some(name) = wish.feeds {
        plan.add_shortcut(ShortcutUse {
            name,
            id: None,
            takes_input: true,
        });
    }
    if let Some(warning) = wish.warns {
        plan.add_warning(warning);
    }
    for (app, action, items) in wish.steps {
        let mut step = Plan::new(Effect::Write, "A step");
        step.add_app(App::new(&app, &app)).same_as(action);
        plan.add_steps([step.changes_items(items).clone()]);
    }
    Ok(plan.commit(async { Ok(Output::default()) }))
}

fn dispatcher(mac: &Mac, allow: &[&str], deny: &[&str]) -> Arc<Dispatcher> {
    let list = |entries: &[&str]| {
        entries
            .iter()
            .map(|entry| (*entry).to_owned())
            .collect::<Vec<_>>()
    };
    let policy = Policy::new(&list(allow), &[], &list(deny), &["test.do"]).expect("policy");
    let catalog = Catalog::new(
        vec![Action::with_schema(
            "test.do",
            Effect::Script,
            "",
            || json!({"type": "object", "additionalProperties": true}),
            plan,
        )],
        ToolSelection::default(),
    );
    Dispatcher::new(
        catalog,
        Gate::new(
            policy,
            Arc::new(System::new(mac.root().into(), mac.home(""))),
        ),
        AppLocks::new(Arc::new(Store::new(&mac.home("")))),
        Journal::new(Arc::new(Store::new(&mac.home(""))), 0, None),
    )
}

/// What became of each wish, with a user who answers Allow.
async fn outcomes(allow: &[&str], deny: &[&str], wishes: &[Value]) -> Vec<&'static str> {
    let mac = Mac::described(json!({"dialog": "Allow"}));
    let dispatcher = dispatcher(&mac, allow, deny);
    let mut outcomes = Vec::new();
    for wish in wishes {
        let asked_before = mac.log("dialogs").len();
        outcomes.push(
            match dispatcher
                .run("test.do", wish.clone(), dispatcher.context(usize::MAX))
                .await
            {
                Err(_) => "denied",
                Ok(_) if mac.log("dialogs").len() > asked_before => "asked",
                Ok(_) => "allowed",
            },
        );
    }
    outcomes
}

#[tokio::test]
async fn each_effect_has_its_default() {
    let wishes = Effect::ALL.map(|effect| json!({"effect": effect}));
    assert_eq!(
        outcomes(&[], &[], &wishes).await,
        [
            "allowed", "allowed", "allowed", "asked", "asked", "asked", "denied"
        ]
    );
}

#[tokio::test]
async fn a_default_denial_is_lifted_only_by_name() {
    for (rule, outcome) in [
        ("*", "denied"),
        ("test.*", "denied"),
        ("script", "allowed"),
        ("test.do", "allowed"),
    ] {
        assert_eq!(
            outcomes(&[rule], &[], &[json!({"effect": "script"})]).await,
            [outcome],
            "{rule}"
        );
    }
}

#[tokio::test]
async fn every_recipient_must_be_allowed_and_one_denied_is_enough() {
    let send = |to: &[&str]| json!({"effect": "send", "to": to});
    let wishes = [
        send(&["A@home.test", "mum@x.test"]),
        send(&["a@home.test", "b@else.test"]),
        send(&[]),
        send(&["a@home.test", "ex@home.test"]),
    ];
    assert_eq!(
        outcomes(&["to:*@home.test", "to:mum@x.test"], &["to:ex@*"], &wishes).await,
        ["allowed", "asked", "asked", "denied"]
    );
}

#[tokio::test]
async fn small_changes_add_up_to_a_question() {
    let wishes = [20, 5, 0, 1].map(|items| json!({"effect": "write", "items": items}));
    assert_eq!(
        outcomes(&[], &[], &wishes).await,
        ["allowed", "allowed", "allowed", "asked"]
    );
}

#[tokio::test]
async fn steps_are_summed_by_app_and_kind_and_a_warning_is_shown() {
    let mac = Mac::described(json!({"dialog": "Allow"}));
    let dispatcher = dispatcher(&mac, &[], &[]);
    let steps = json!([
        ["Mail", "mail.move", 15],
        ["Finder", "finder.rename", 8],
        ["Finder", "finder.trash", 1],
        ["Mail", "mail.move", 2]
    ]);
    let wish = json!({"effect": "write", "steps": steps, "warns": "It may\nhave gone."});
    let context = || dispatcher.context(usize::MAX);
    let preview = dispatcher.preview("test.do", wish.clone(), context()).await;
    let preview = preview.expect("a preview").value;
    assert_eq!(preview["asks_user"], true);
    assert_eq!(preview["warnings"], json!(["It may\nhave gone."]));
    let ran = dispatcher.run("test.do", wish, context()).await;
    ran.expect("it is approved");
    assert_has(
        mac.log("dialogs")[0]["text"].as_str().expect("text"),
        "Do it?\nFinder: 8 items (rename), 1 item (trash)\nMail: 17 items (move)\n\nIt may have gone.\n\n",
    );
}

#[tokio::test]
async fn after_reading_content_input_to_each_shortcut_asks_once() {
    let feed = |name: &str| json!({"effect": "run", "feeds": name});
    let wishes = [
        feed("A"),
        json!({"effect": "read", "reads": true}),
        feed("A"),
        feed("A"),
        feed("B"),
        feed("Trusted"),
    ];
    assert_eq!(
        outcomes(&["shortcut:Trusted"], &[], &wishes).await,
        ["allowed", "allowed", "asked", "allowed", "asked", "allowed"]
    );
}

#[tokio::test]
async fn a_call_with_two_effects_needs_both_allowed() {
    let wishes = [json!({"effect": "send", "deletes_too": true})];
    assert_eq!(outcomes(&["send"], &[], &wishes).await, ["asked"]);
    assert_eq!(
        outcomes(&["send", "delete"], &[], &wishes).await,
        ["allowed"]
    );
}

#[tokio::test]
async fn a_denied_host_covers_its_addresses_and_an_allowed_one_does_not() {
    let wishes = ["a@Bad.test", "a@notbad.test", "a@good.test"]
        .map(|to| json!({"effect": "send", "to": [to]}));
    assert_eq!(
        outcomes(&["to:good.test"], &["to:bad.test"], &wishes).await,
        ["denied", "asked", "asked"]
    );
}
