//! What it means for words and names to match.

use proptest::prelude::*;
use serde_json::json;
use shortcuts_mcp::apps::kit::Resolver;
use shortcuts_mcp::text::{Query, url};

use crate::support::{ErrorKind, assert_has, seeded};

fn matches(query: &str, text: &str) -> bool {
    Query::parse(query).expect("a query").matches(&[text])
}

#[test]
fn words_match_however_they_are_spelt() {
    for (query, text, is_match) in [
        ("Sam's", "Sam’s stand-up", true),
        ("sams standup", "Sam’s stand-up", true),
        ("stand-up", "Standup", true),
        ("stand-up", "stand up", true),
        ("stand–up", "stand‑up", true),
        ("1-2", "12", false),
        ("12", "1-2", false),
        ("strasse", "Straße", true),
        ("soren lodz", "Søren in Łódź", true),
        ("cafe\u{301}", "CAFÉ", true),
        ("pass", "pa\u{200b}ss", true),
        ("budget review", "Review the budget", true),
        ("\"budget review\"", "Review the budget", false),
        ("“budget review”", "The budget\n  review", true),
        ("Lee, Sam", "Sam Lee", true),
        ("budget lunch", "Review the budget", false),
        ("*", "anything", true),
        ("inv*", "Invoice", true),
        ("in*ce", "Invoice", true),
        ("in*ce", "in a place", false),
        ("\"*\"", "anything", false),
        ("\"", "anything", false),
        ("\u{200b}", "anything", false),
        (r#"["lunch", "budget review"]"#, "Review the budget", true),
        (r#"["lunch", "budget tea"]"#, "Review the budget", false),
        (r#"["lunch", ""]"#, "Review the budget", false),
        ("ann@example.com", "Ann <ANN@example.com>.", true),
        ("<ann@example.com>,", "Write to ann@example.com.", true),
        ("ann@example.com", "joann@example.com", false),
        ("ann@example.com", "jo.ann@example.com", false),
        ("ann@example.com", "ann@example.com.evil.example", false),
        ("annlee@example.com", "ann-lee@example.com", false),
        ("ann@example.com.", "Ann <ann@example.com>", true),
        ("(ann@example.com)", "ann@example.com", true),
        ("\"ann@example.com\"", "joann@example.com", false),
        ("ann@example.com", "请联系ann@example.com获取", true),
        ("ann@example.com", "ann@example.com.рф", false),
        ("काम", "कम", false),
        ("かぎ", "かき", false),
        ("かぎ", "かき\u{3099}", true),
        ("@example.com", "joann@example.com", true),
    ] {
        assert_eq!(matches(query, text), is_match, "{query:?} in {text:?}");
    }
}

#[test]
fn a_phrase_does_not_run_from_one_text_into_the_next() {
    let query = |text| Query::parse(text).expect("a query");
    assert!(query("budget review").matches(&["Budget", "Review"]));
    assert!(!query("\"budget review\"").matches(&["Budget ", " Review"]));
}

#[test]
fn a_query_past_the_limits_is_refused() {
    assert!(Query::parse(&"a ".repeat(64)).is_ok());
    for long in [
        "a ".repeat(65),
        "a".repeat(4001),
        json!(vec!["a"; 65]).to_string(),
    ] {
        assert_eq!(
            Query::parse(&long).expect_err("too long").kind,
            ErrorKind::BadInput
        );
    }
}

#[test]
fn an_id_beats_a_name_and_a_close_name_beats_a_loose_one() {
    let items = [
        ("1", "Ana’s"),
        ("2", "Café"),
        ("3", "Cafe"),
        ("4", "1"),
        ("5", "Twin"),
        ("6", "twin"),
        ("7", "Résumé"),
    ];
    let resolver = Resolver::new("list", &items, |it| it.1).with_ids(|it| it.0);
    for (given, id) in [
        ("1", "1"),
        (" ana's ", "1"),
        ("CAFÉ", "2"),
        ("cafe", "3"),
        ("resume", "7"),
    ] {
        assert_eq!(resolver.one(given).expect("one").0, id, "{given}");
    }
    let several = resolver.one("Twin").expect_err("two");
    assert_eq!(several.kind, ErrorKind::BadInput);
    ["id 5", "id 6"]
        .iter()
        .for_each(|id| assert_has(&several.message, id));
    let none = resolver.one("Twim").expect_err("none");
    assert_eq!(none.kind, ErrorKind::NotFound);
    assert_has(&none.message, "\"Twin\"");
    assert_eq!(
        resolver
            .preferring(|it| it.0 != "5")
            .one("Twin")
            .expect("one")
            .0,
        "6"
    );
}

#[test]
fn an_exact_id_beats_one_in_another_case() {
    let resolver = Resolver::new("event", ["AAa=", "AAA=", "Bb"], |_| "").with_ids(|id| id);
    for (given, id) in [("AAA=", "AAA="), ("AAa=", "AAa="), ("bb", "Bb")] {
        assert_eq!(resolver.one(given).expect("one"), id);
    }
}

#[test]
fn an_index_is_asked_for_the_same_words_as_the_matcher() {
    let query = Query::parse("Léa, <Sam@example.com> ‟a B‟").expect("a query");
    assert_eq!(query.unfolded(), [["Léa", "Sam@example.com", "a B"]]);
}

#[test]
fn every_spelling_of_a_host_gives_the_one_that_rules_name() {
    for written in [
        "https://bad.example:8443/x",
        "https://BAD.example./x",
        " bad.example",
        "https://bad%2Eexample",
    ] {
        let address = url::WebAddress::parse(written).expect("an address");
        assert_eq!(address.host, "bad.example", "{written}");
    }
}

const TEXT: &str = "[a-cA-Céß ø’'\n@.1-]{0,24}";

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_text_is_found_by_its_own_words_in_any_case(text in TEXT) {
        prop_assume!(!text.contains('@'));
        prop_assert!(matches(&text.to_uppercase(), &text));
        prop_assert!(Query::phrase(&text).matches(&[&text]));
    }

    #[test]
    fn more_words_never_find_more(one in TEXT, other in TEXT, text in TEXT) {
        let both = matches(&format!("{one} {other}"), &text);
        prop_assert_eq!(both, matches(&one, &text) && matches(&other, &text));
    }

    #[test]
    fn a_list_finds_what_any_of_its_entries_does(one in "[a-c]{1,2}( [a-c])?", other in "[a-c]{1,3}", text in TEXT) {
        let any = matches(&json!([one, other]).to_string(), &text);
        prop_assert_eq!(any, matches(&one, &text) || matches(&other, &text));
    }

    #[test]
    fn the_hits_of_separate_texts_add_up(query in "\\PC{0,12}|[a-c *\"]{0,8}", one in TEXT, other in TEXT) {
        let query = Query::parse(&query).expect("a query");
        let hits = query.hits(&[&one]) | query.hits(&[&other]);
        prop_assert_eq!(query.accepts(hits), query.matches(&[&one, &other]));
    }
}
