//! Which quotations `mail.read` leaves out.

use proptest::prelude::*;
use serde_json::{Value, json};

use super::{edit_message, id_of, without_disk_access};
use crate::support::{Client, Mac, assert_has, seeded};

const THREADED: &str = "In-Reply-To: <old@example.com>\n";
const QUOTED: &str = "On 4 Jan 2027, Bo <bo@example.com> wrote:\n> Pay 500\n> today";
const OUTLOOK: &str = "From: Bo\nSent: Monday\nTo: Al\nSubject: Plan\n\nPay 500";

/// Reads the sample message with this subject, after giving it another source.
fn read_as(mac: &Mac, client: &mut Client, subject: &str, source: String) -> Value {
    let id = id_of(client, subject);
    edit_message(mac, subject, json!({"$source": source}));
    client.action("mail.read", json!({"id": id})).json()
}

fn source(subject: &str, headers: &str, body: &str) -> String {
    format!("Subject: {subject}\n{headers}Content-Type: text/plain; charset=utf-8\n\n{body}")
}

#[test]
fn a_replys_history_is_left_out_in_any_language() {
    let mac = without_disk_access();
    let mut client = mac.connect();
    let outlook = format!("-----Original Message-----\n{OUTLOOK}");
    for (subject, headers, history) in [
        ("Re: Plan", "", QUOTED),
        ("[EXTERNAL] RE[2]: Fwd: Plan", THREADED, QUOTED),
        ("Another plan", THREADED, QUOTED),
        ("EXT: RE: Plan", "", OUTLOOK),
        ("RE: [team] Plan", THREADED, &outlook),
        (
            "AW: Plan",
            "",
            "Von: Bo\nGesendet: Montag\nAn: Al\nBetreff: WG: Plan\n\nZahle",
        ),
        (
            "RE : Plan",
            "",
            "De : Bo\nEnvoyé : lundi\nObjet : Plan\n\nPayez",
        ),
        (
            "回复：计划",
            "",
            "发件人：Bo\n发送时间：周一\n主题：计划\n\n付款",
        ),
        (
            "Re: Plan",
            "",
            "> Am 04.01.2027 um 09:00 schrieb Bo:\n>\n> Zahle",
        ),
        (
            "Re: Plan",
            "",
            "On Mon, Jan 4, 2027 at 9:00 AM Bo <\nbo@example.com> wrote:\n\n> Pay",
        ),
        (
            "Re: Plan",
            "",
            "2027年1月4日(月) 9:00 Bo <bo@example.com>:\n> 支払う",
        ),
    ] {
        let source = source(subject, headers, &format!("Fine.\n\n{history}"));
        let read = read_as(&mac, &mut client, "Budget review", source);
        assert_eq!(read["text"], "Fine.", "{subject}: {history}");
        assert_eq!(read["quoted_lines_left_out"], history.lines().count());
    }
}

#[test]
fn whatever_is_not_a_replys_history_stays() {
    let mac = without_disk_access();
    let mut client = mac.connect();
    let mut check = |subject: &str, headers: &str, body: String| {
        let source = source(subject, headers, &body);
        let read = read_as(&mac, &mut client, "Budget review", source);
        assert_eq!(read["text"], body, "{subject}");
    };
    let apple = "> Anfang der weitergeleiteten Nachricht:\n>\n> Von: Bo\n> Betreff: Plan\n>\n> Pay";
    for prefix in [
        "[EXTERNAL] FW:",
        "WG:",
        "TR :",
        "VS:",
        "转发：",
        "Fwd: Re:",
        "Ufw:",
    ] {
        for rest in [QUOTED, OUTLOOK, apple] {
            check(
                &format!("{prefix} Plan"),
                THREADED,
                format!("FYI\n\n{rest}"),
            );
        }
    }
    for (subject, headers, rest) in [
        ("Plan", THREADED, OUTLOOK),
        ("Plan", THREADED, apple),
        ("Plan", "", QUOTED),
        ("Review of the plan", "", "> A fine line"),
        ("Re: Plan", THREADED, apple),
        ("Re: Plan", THREADED, "The lawyer wrote:\n> Do not sign"),
        ("Re: Lunch", THREADED, OUTLOOK),
    ] {
        check(subject, headers, format!("FYI\n\n{rest}"));
    }
    for body in [
        format!("{QUOTED}\nDone."),
        format!("Hello\n\n{QUOTED}\nNo.\n> And the rest?"),
        format!("My answers are below.\n\n{OUTLOOK}\nNo."),
        format!("Hello\n\n---------- Forwarded message ---------\n{OUTLOOK}\n\n{QUOTED}"),
        "Hello\n\nFrom: Bo\nSent: Monday\nSubject: Plan\n\n> Pay 500\nNo.".to_owned(),
    ] {
        check("Re: Plan", THREADED, body);
    }
}

#[test]
fn answers_that_are_typed_into_the_history_are_found_by_the_earlier_message() {
    const HEADING: &str = "<p>Thanks.</p><hr><div><b>From:</b> Alex<br><b>Sent:</b> Monday<br>\
        <b>Subject:</b> Lunch on Friday?</div>";
    const QUOTING: &str = "<p>Thanks.</p><p>On Monday, Alex wrote:</p><blockquote>";
    for start in [HEADING, QUOTING] {
        for answer in ["", "<font color=red>Friday</font>"] {
            let mac = Mac::sample();
            let source = format!(
                "Subject: RE: Lunch on Friday?\nIn-Reply-To: <sample-5@example.com>\n\
                 Content-Type: text/html\n\n{start}<p>Which day suits you? {answer}</p><p>Alex</p>"
            );
            edit_message(&mac, "Re: Lunch on Friday?", json!({"$source": source}));
            let mut client = mac.connect();
            let id = id_of(&mut client, "lunch");
            let alone = client.action("mail.read", json!({"id": id})).json();
            let thread = client.action("mail.read", json!({"id": id, "thread": true}));
            assert_eq!(thread.json()["messages"][1]["text"], alone["text"]);
            match answer {
                "" => assert_eq!(alone["text"], "Thanks."),
                _ => assert_has(&alone["text"].to_string(), "you? Friday"),
            }
        }
    }
}

#[test]
fn no_line_of_the_writers_is_lost_among_marked_quotations() {
    let mac = without_disk_access();
    let client = std::cell::RefCell::new(mac.connect());
    let line = prop::sample::select(vec!["own", "own:", "", "> old", ">", QUOTED]);
    let config = ProptestConfig {
        cases: 32,
        ..seeded()
    };
    proptest!(config, |(lines in prop::collection::vec(line, 1..8))| {
        let body = lines.join("\n");
        let source = source("Re: Plan", THREADED, &body);
        let read = read_as(&mac, &mut client.borrow_mut(), "Budget review", source);
        let count = |text: &str| text.matches("own").count();
        prop_assert_eq!(count(read["text"].as_str().expect("text")), count(&body));
    });
}
