use proptest::prelude::*;
use serde_json::json;

use super::{edit_content, links};
use crate::support::ErrorKind::*;
use crate::support::{Mac, assert_has, seeded};

fn set_locale(mac: &Mac, locale: &str) {
    let plist =
        format!("<plist><dict><key>AppleLocale</key><string>{locale}</string></dict></plist>");
    mac.write("Library/Preferences/.GlobalPreferences.plist", plist);
}

#[test]
fn a_number_becomes_e164_by_the_macs_region_or_is_refused() {
    let mac = Mac::sample().set("ALLOW", "send");
    let mut client = mac.connect();
    for (locale, to, expected) in [
        ("en_US", "1 (202) 555-0143", Ok("+12025550143")),
        ("en_US", "011 44 20 7946 0958", Ok("+442079460958")),
        ("en_US", "tel:+44 (0)20 7946 0958", Ok("+442079460958")),
        ("en_US", "＋１ ２０２ ５５５ ０１４３", Ok("+12025550143")),
        ("en_US@rg=gbzzzz", "020 7946 0958", Ok("+442079460958")),
        ("it_IT", "02 1234 5678", Ok("+390212345678")),
        ("ru_RU", "8 812 123-45-67", Ok("+78121234567")),
        ("de_DE", "0151 23456789", Ok("+4915123456789")),
        ("zh-Hans_CN", "131 2345 6789", Ok("+8613123456789")),
        ("en_US", "555-0199", Err("would be a guess")),
        ("en_US", "020 7946 0958", Err("would be a guess")),
        ("de_DE", "8912345", Err("would be a guess")),
        ("en_US", "0 202 555 0143", Err("would be a guess")),
        ("es_ES", "0 612 345 678", Err("would be a guess")),
        ("en_001", "202 555 0143", Err("region is not known")),
        ("en_US", "+1 202 555", Err("not a whole")),
        ("en_US", "+1 202 555 0143 x12", Err("extension")),
        ("en_US", "*21*2025550143#", Err("cannot be dialled")),
        ("en_US", "sam@acme.example", Err("FaceTime")),
    ] {
        set_locale(&mac, locale);
        let reply = client.action("calls.start", json!({"to": to}));
        match expected {
            Ok(number) => assert_eq!(reply.json()["to"], number),
            Err(reason) => assert_has(&reply.fails(BadInput), reason),
        }
    }
    assert_eq!(links(&mac).len(), 9);
    assert!(!mac.events().contains("event "));
}

#[test]
fn a_name_that_fits_several_people_or_numbers_calls_no_one() {
    let mac = Mac::sample().set("ALLOW", "send");
    let mut client = mac.connect();
    for (to, expected, kind) in [
        ("Sam", "has no phone number", BadInput),
        (
            "ines",
            "+14155550132 (mobile), +442079460958 (work)",
            BadInput,
        ),
        ("Marg", "No contact", NotFound),
        ("Corner Pizza", "would be a guess", BadInput),
    ] {
        assert_has(
            &client.action("calls.start", json!({"to": to})).fails(kind),
            expected,
        );
    }
    assert!(links(&mac).is_empty());
    edit_content(&mac, |content| {
        let mut twin = content["people"][2].clone();
        (twin["id"], twin["phones"][0]["value"]) = (json!("2:ABPerson"), json!("+1 202 555 0143"));
        content["people"].as_array_mut().expect("people").push(twin);
    });
    client
        .action("calls.start", json!({"to": "ines", "label": "Work"}))
        .ok();
    client
        .action("calls.start", json!({"to": "sam lee", "label": "cell"}))
        .ok();
    client
        .action(
            "calls.start",
            json!({"to": "a?b#c@example.com", "kind": "video"}),
        )
        .ok();
    assert_eq!(
        links(&mac),
        [
            "tel://+442079460958",
            "tel://+12025550143",
            "facetime://a%3Fb%23c@example.com"
        ]
    );
}

#[test]
fn a_call_asks_with_its_number_and_rules_see_that_number() {
    let mac = Mac::sample().set("ALLOW", "to:+1202*");
    let mut client = mac.connect();
    client
        .action("calls.start", json!({"to": "Mom"}))
        .fails(Refused);
    assert_has(&mac.log("dialogs")[0].to_string(), "+13125550177");
    client.action("calls.start", json!({"to": "Sam Lee"})).ok();
    assert_eq!(links(&mac), ["tel://+12025550143"]);
}

#[test]
fn contacts_is_not_read_against_the_policy_and_a_number_needs_no_reading() {
    for (setting, rule) in [
        ("DENY", "app:Contacts"),
        ("DENY", "contacts.*"),
        ("ASK", "app:Contacts"),
    ] {
        let mac = Mac::sample().set("ALLOW", "send").set(setting, rule);
        let mut client = mac.connect();
        client
            .action("calls.start", json!({"to": "+12025550143"}))
            .ok();
        client
            .action("calls.start", json!({"to": "Mom"}))
            .fails(Refused);
        client
            .action("contacts.update", json!({"id": "Mom", "remove": ["1"]}))
            .fails(Refused);
        assert!(!mac.events().contains(" Contacts "), "{}", mac.events());
        assert_eq!(links(&mac).len(), 1);
        mac.edit(|mac| mac["dialog"] = json!("Allow"));
        client.action("calls.start", json!({"to": "Mom"}));
        assert_eq!(mac.events().contains(" Contacts "), setting == "ASK");
    }
}

/// Our guards against guessing, such as the one for local numbers, must pass every whole number.
#[test]
fn every_regions_example_numbers_keep_their_digits() {
    use rlibphonenumber::{PHONE_NUMBER_UTIL, PhoneNumberFormat, PhoneNumberType};
    let (mut tried, mut refused) = (0, Vec::new());
    for region in PHONE_NUMBER_UTIL.get_supported_regions() {
        for kind in [PhoneNumberType::Mobile, PhoneNumberType::FixedLine] {
            let Ok(example) =
                PHONE_NUMBER_UTIL.get_example_number_for_type_and_region(region, kind)
            else {
                continue;
            };
            let whole = example.format_as(PhoneNumberFormat::E164).into_owned();
            let national = example.format_as(PhoneNumberFormat::National).into_owned();
            for spelling in [&whole, &national] {
                tried += 1;
                match shortcuts_mcp::text::handle::e164(spelling, Some(region)) {
                    Ok(number) => assert_eq!(number, whole, "{spelling} in {region}"),
                    Err(_) => refused.push(format!("{spelling} in {region}")),
                }
            }
        }
    }
    assert!(tried > 900 && refused.is_empty(), "{tried}: {refused:?}");
}

#[test]
fn no_spelling_of_a_number_reaches_another() {
    let mac = Mac::sample();
    let client = std::cell::RefCell::new(mac.connect());
    proptest!(seeded(), |(gaps in prop::collection::vec("[ ().\u{a0}\u{2011}\u{202c}-]{0,2}", 11), tail in "[*#,;?&x]?")| {
        let spelt: String = "12025550143".chars().zip(&gaps).map(|(digit, gap)| format!("{digit}{gap}")).collect();
        let arguments = json!({"action": "calls.start", "arguments": {"to": format!("+{spelt}{tail}")}, "preview": true});
        let reply = client.borrow_mut().call("run_action", arguments);
        if tail.is_empty() {
            assert_has(&reply.ok(), "To: +12025550143\"");
        } else {
            assert_has(&reply.fails(BadInput), "cannot be dialled");
        }
    });
}
