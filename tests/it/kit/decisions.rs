//! `Policy::decide`, against the table in `docs/settings.md`.

use proptest::prelude::*;
use shortcuts_mcp::macos::App;
use shortcuts_mcp::policy::Effect::{self, Delete, Read, Run, Script, Send, Unknown, Write};
use shortcuts_mcp::policy::{
    Callee, Caution, Content, Decision, Plan, Policy, ShortcutUse, Subject,
};

use crate::support::seeded;

#[derive(Debug, PartialEq, PartialOrd)]
enum Verdict {
    Allow,
    Ask,
    Deny,
}

use Verdict::{Allow, Ask, Deny};

fn plan(effects: &[Effect]) -> Plan {
    let mut plan = Plan::new(effects[0], "Do it");
    plan.add_app(App::new("Chat", "example.chat"));
    for effect in effects {
        plan.add_effect(*effect);
    }
    plan
}

/// The lists are ALLOW, ASK and DENY, each with spaces between its entries.
fn verdict(lists: [&str; 3], plan: &Plan) -> Verdict {
    let [allow, ask, deny] =
        lists.map(|list| Vec::from_iter(list.split_whitespace().map(str::to_owned)));
    let policy = Policy::new(&allow, &ask, &deny, &["chat.do", "other.do"]).expect("rules");
    let action = Callee {
        id: "chat.do",
        usual_effect: Write,
        app: None,
    };
    let subject = Subject {
        action,
        plan,
        shortcut: None,
        is_step: false,
    };
    match policy.with_reading_globs(["chat.*"]).decide(&subject) {
        Decision::AllowByDefault | Decision::AllowByRule => Allow,
        Decision::AskByDefault { .. } | Decision::AskByRule { .. } => Ask,
        Decision::Deny { .. } => Deny,
    }
}

#[test]
fn each_row_of_the_table_holds() {
    let rows: &[(&[Effect], [&str; 3], Verdict)] = &[
        (&[Read], ["", "", ""], Allow),
        (&[Write], ["", "", ""], Allow),
        (&[Run], ["", "", ""], Allow),
        (&[Unknown], ["", "", ""], Ask),
        (&[Delete], ["", "", ""], Ask),
        (&[Send], ["", "", ""], Ask),
        (&[Script], ["", "", ""], Deny),
        (&[Write], ["write", "app:Chat", ""], Ask),
        (&[Write], ["write", "write", "chat.do"], Deny),
        (&[Write, Send], ["send", "", ""], Allow),
        (&[Write, Send], ["send", "", "write"], Deny),
        (&[Delete, Send], ["send", "", ""], Ask),
        (&[Delete, Send], ["delete", "", ""], Ask),
        (&[Delete, Send], ["delete send", "", ""], Allow),
        (&[Delete, Send], ["chat.do", "", ""], Allow),
        (&[Unknown, Send], ["unknown", "", ""], Ask),
        (&[Unknown, Script], ["script", "", ""], Allow),
        (&[Script], ["chat.do app:Chat", "", ""], Deny),
        (&[Script], ["", "script", ""], Ask),
        (&[Script], ["script", "", "app:Other"], Deny),
        (&[Send], ["chat.*", "", ""], Ask),
    ];
    for (effects, lists, expected) in rows {
        assert_eq!(
            verdict(*lists, &plan(effects)),
            *expected,
            "{effects:?} under {lists:?}"
        );
    }
}

#[test]
fn a_send_is_allowed_by_its_recipients_only_if_all_match() {
    let to = |recipients: &[&str]| {
        plan(&[Write])
            .add_recipients(recipients.iter().map(|to| (*to).to_owned()))
            .clone()
    };
    let lists = ["to:*@home.example", "", ""];
    assert_eq!(
        verdict(lists, &to(&["a@home.example", "B@HOME.example"])),
        Allow
    );
    assert_eq!(
        verdict(lists, &to(&["a@home.example", "b@else.example"])),
        Ask
    );
    assert_eq!(
        verdict(lists, to(&["a@home.example"]).add_effect(Delete)),
        Ask
    );
    assert_eq!(verdict(lists, &plan(&[Send])), Ask);
    let (rule, look_alike) = ("to:*@my-home.example", to(&["a@my–home.example"]));
    assert_eq!(verdict([rule, "", ""], &look_alike), Ask);
    assert_eq!(verdict(["send", "", rule], &look_alike), Deny);
}

#[test]
fn a_look_alike_name_does_not_allow_a_shortcuts_steps() {
    let policy = Policy::new(&["shortcut: Ana's Report".to_owned()], &[], &[], &[]).expect("rules");
    for (name, is_allowed) in [("ana's report", true), ("Ana’s Report", false)] {
        let used = ShortcutUse {
            name: name.to_owned(),
            id: None,
            takes_input: false,
        };
        let step = Subject {
            action: Callee {
                id: "shortcuts.run",
                usual_effect: Run,
                app: None,
            },
            plan: &plan(&[Send]),
            shortcut: Some(&used),
            is_step: true,
        };
        assert_eq!(policy.decide(&step) == Decision::AllowByRule, is_allowed);
    }
}

#[test]
fn an_app_that_is_off_by_default_opens_to_its_glob_for_reading_only() {
    let guarded = |effect| {
        plan(&[effect])
            .add_caution(Some(Caution::DenyUnless("chat.*")))
            .clone()
    };
    assert_eq!(verdict(["read app:Chat", "", ""], &guarded(Read)), Deny);
    assert_eq!(verdict(["chat.*", "", ""], &guarded(Read)), Allow);
    assert_eq!(verdict(["chat.*", "", ""], &guarded(Unknown)), Ask);
}

#[test]
fn a_plan_that_says_nothing_of_its_result_counts_as_others_words() {
    assert_eq!(plan(&[Read]).content(), Content::Others);
}

fn rules() -> impl Strategy<Value = String> {
    let entries = "read write run unknown delete send script chat.do chat.* other.* app:Chat app:Other to:* shortcut:*";
    let entries = Vec::from_iter(entries.split(' '));
    prop::sample::subsequence(entries, 0..4).prop_map(|chosen| chosen.join(" "))
}

fn effects() -> impl Strategy<Value = Vec<Effect>> {
    prop::sample::subsequence(Effect::ALL.to_vec(), 1..4)
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn denying_more_never_allows_more(lists in [rules(), rules(), rules()], more in rules(), effects in effects()) {
        let [allow, ask, deny] = &lists;
        let plan = plan(&effects);
        let stricter = format!("{deny} {more}");
        prop_assert!(verdict([allow, ask, &stricter], &plan) >= verdict([allow, ask, deny], &plan));
    }

    #[test]
    fn no_rule_allows_an_effect_that_is_denied(allow in rules(), ask in rules(), effects in effects(), guess in effects()) {
        let mut plan = plan(&effects);
        plan.add_possible_effect(guess[0]);
        for effect in plan.effects().iter().chain([&guess[0]]) {
            prop_assert_eq!(verdict([&allow, &ask, &effect.to_string()], &plan), Deny);
        }
    }

    #[test]
    fn declaring_a_possible_effect_never_allows_more(lists in [rules(), rules(), rules()], effects in effects(), guess in effects()) {
        let lists = lists.each_ref().map(String::as_str);
        prop_assert!(verdict(lists, plan(&effects).add_possible_effect(guess[0])) >= verdict(lists, &plan(&effects)));
    }
}
