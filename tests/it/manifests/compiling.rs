//! Properties of the compiler.

use proptest::prelude::*;
use proptest::test_runner::{Config, TestRunner};
use serde_json::json;
use shortcuts_mcp::macos::source_form;
use shortcuts_mcp::macos::source_form::Value;
use shortcuts_mcp::scripts::manifests::{Parameter, compile};
use shortcuts_mcp::scripts::string_literal;

use super::trying;
use crate::support::{Mac, seeded};

/// Full of what means something to AppleScript, but never a whole placeholder.
const AWKWARD: &str =
    r#"(["\\\n\r\t&¬#|«»$}é💡 a]|--|\(\*|\*\)|\$\{ |end run|do shell script){1,20}"#;

fn parameters() -> Vec<Parameter> {
    serde_json::from_value(json!([{"name": "x"}])).expect("parameters")
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn literal_text_survives_compiling(before in AWKWARD, after in AWKWARD) {
        let template = format!("return {}", string_literal(&format!("{before}${{x}}{after}")));
        let script = compile(&template, &mut parameters()).expect("compiles").script;
        let sum = script.lines().find_map(|line| line.strip_prefix("return  (")?.strip_suffix(") "));
        let list = format!("{{{}}}", sum.expect("the statement").replace(" & mcp_text_1 & ", ","));
        prop_assert_eq!(source_form::parse(&list), Ok(Value::List(vec![Value::Text(before), Value::Text(after)])));
    }

    #[test]
    fn any_template_is_refused_or_loses_its_placeholders(
        template in r#"(["\\\n\r¬|«»(): ]|--|\(\*|\*\)|\$\{x\}|on |run|end|tell |to |if |then|property |script|open location|a){0,12}"#
    ) {
        if let Ok(compiled) = compile(&template, &mut parameters()) {
            prop_assert!(!compiled.script.contains("${x}"), "{}", compiled.script);
        }
    }
}

#[test]
fn no_argument_changes_the_script_that_runs() {
    let template = r#"{${x}, "<${x}>"}"#;
    let mac = trying(template, json!([{"name": "x"}]));
    // Stands in for osascript, to keep the script that it is given. Another Mac runs it.
    let osascript = mac.root().join("usr/bin/osascript");
    let other = Mac::sample();
    let real = other.root().join("usr/bin/osascript");
    let kept = mac.root().join("kept");
    std::fs::remove_file(&osascript).expect("the link");
    let wrapper = format!("#!/bin/sh\n/bin/cp \"$4\" {kept:?}\nexec {real:?} \"$@\"\n");
    let source = mac.write("wrapper", wrapper);
    // Copied by another process: one that we wrote could still be open in a sibling test's fork.
    let installed = std::process::Command::new("install")
        .arg(source)
        .arg(&osascript)
        .status();
    assert!(installed.expect("install").success());

    let expected = compile(template, &mut parameters())
        .expect("compiles")
        .script;
    let client = std::cell::RefCell::new(mac.connect());
    let mut runner = TestRunner::new(Config {
        cases: 24,
        ..seeded()
    });
    let outcome = runner.run(&AWKWARD, |text| {
        let reply = client.borrow_mut().action("card.try", json!({"x": text}));
        prop_assert_eq!(&reply.json()["result"], &json!([text, format!("<{text}>")]));
        prop_assert_eq!(
            &std::fs::read_to_string(&kept).expect("the script"),
            &expected
        );
        Ok(())
    });
    assert_eq!(outcome, Ok(()));
}

#[test]
fn a_value_in_a_shell_command_is_quoted_for_the_quotes_around_it() {
    let cases = [
        (r#""say ${x}""#, Some(r#""""#)),
        (r#""say " & ${x}"#, Some(r#""""#)),
        (r#""echo 'it is ${x}'""#, Some(r#""'""#)),
        (r#""echo 'a' \"b ${x}\"""#, Some(r#""\"""#)),
        (r#""say " & quoted form of "${x}""#, None),
        (r#""${x}""#, None),
        (r#"tool & ${x}"#, Some(r#""""#)),
        (r#""a " & (n as text) & " ${x}""#, Some(r#""""#)),
        (r#""a " & short user name of me & " ${x}""#, Some(r#""""#)),
        (r#""echo \"$(cat ${x})\"""#, Some(r#""""#)),
        (r#""echo \"$(date) $((1)) ${x}\"""#, Some(r#""\"""#)),
        (r#""cat <<< ${x}""#, Some(r#""""#)),
        (r#""a '" & (do shell script "b ${x}") & "'""#, Some(r#""""#)),
        (r#""a " & quoted form of ("b" & ${x})"#, None),
        (r#""a" user name "${x}""#, None),
    ];
    for (command, quote) in cases {
        let script = compile(&format!("do shell script {command}"), &mut parameters())
            .expect("compiles")
            .script;
        let added = script
            .split_once(" & (quoted form of mcp_text_1) & ")
            .and_then(|(_, rest)| rest.split(')').next());
        assert_eq!(added, quote, "{script}");
    }
}

#[test]
fn text_is_refused_where_the_shell_ignores_quotes() {
    for command in [
        "echo `cat ${x}`",
        "cat <<E\n${x}\nE",
        "echo $((${x}))",
        "a # ${x}",
        "a \\${x}",
        "a $${x}",
    ] {
        let template = format!("do shell script {}", string_literal(command));
        assert!(compile(&template, &mut parameters()).is_err(), "{command}");
    }
}

#[test]
fn only_text_that_reaches_the_shell_is_quoted() {
    for (template, kind, wanted) in [
        (
            r#"(do shell script "a") & "${x}""#,
            "string",
            "&  mcp_text_1",
        ),
        (
            r#"do shell script "a $((${x}))""#,
            "integer",
            "& mcp_text_1 &",
        ),
        (
            r#"do shell script "a " & POSIX path of ${x}"#,
            "filePath",
            "quoted form of mcp_text_1",
        ),
    ] {
        let mut parameters: Vec<Parameter> =
            serde_json::from_value(json!([{"name": "x", "type": kind}])).expect("parameters");
        let script = compile(template, &mut parameters).expect("compiles").script;
        assert!(
            script.contains(wanted) && !script.contains("path of"),
            "{script}"
        );
    }
}
