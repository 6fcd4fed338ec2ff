//! Reads from the log of tccd, macOS's permission service, whom it held responsible for a program.

use std::collections::BTreeSet;
use std::process::Command;
use std::time::Duration;

use anyhow::Result;

use super::machine::within;
use crate::workspace::output_of;

const DEADLINE: Duration = Duration::from_mins(3);
/// Gatekeeper asks about Developer Tools when a new binary first starts, which is before the server
/// can restart itself. The service is on another line, so the request is known by who made it.
const FROM_GATEKEEPER: &str = "requesting={TCCDProcess: identifier=com.apple.syspolicyd,";

/// What was logged in the last `seconds`.
pub fn log(seconds: u64) -> Result<String> {
    let mut show = Command::new("/usr/bin/log");
    show.args(["show", "--info", "--style", "compact"])
        .args(["--last", &format!("{seconds}s")])
        .args(["--predicate", r#"process == "tccd""#]);
    within(DEADLINE, move || output_of(&mut show))
}

/// The paths held responsible in the requests that involve `program`.
pub fn responsible_for<'a>(log: &'a str, program: &'a str) -> BTreeSet<&'a str> {
    let involved = format!("binary_path={program}}}");
    let responsible = |line: &'a str| match line.split_once("responsible_path=") {
        Some((_, rest)) => Some(rest.split_once(", binary_path=")?.0),
        // tccd leaves the field out for a process that is responsible for itself.
        None => Some(program),
    };
    log.lines()
        .filter(|line| line.contains("AUTHREQ_ATTRIBUTION") && line.contains(&involved))
        .filter(|line| !line.contains(FROM_GATEKEEPER))
        .filter_map(responsible)
        .collect()
}

pub fn automation_prompt(log: &str) -> Option<&str> {
    log.lines().find(|line| {
        line.contains("Prompting for access to indirect object")
            || (line.contains("AUTHREQ_PROMPTING") && line.contains("kTCCServiceAppleEvents"))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_requests_that_involve_the_program_count() {
        let log = "\
AUTHREQ_ATTRIBUTION: msgID=1.1, attribution={responsible={TCCDProcess: identifier=com.apple.sh, pid=7, responsible_path=/bin/sh, binary_path=/a b/one}, accessing={TCCDProcess: pid=8, binary_path=/usr/bin/osascript}, },
AUTHREQ_ATTRIBUTION: msgID=1.2, attribution={accessing={TCCDProcess: pid=9, binary_path=/a b/two}, },
AUTHREQ_SUBJECT: msgID=1.3, subject=/a b/three,";
        assert_eq!(responsible_for(log, "/a b/one"), ["/bin/sh"].into());
        assert_eq!(responsible_for(log, "/a b/two"), ["/a b/two"].into());
        assert!(responsible_for(log, "/a b/three").is_empty());
        assert!(responsible_for(log, "/a b/on").is_empty());
    }

    #[test]
    fn gatekeepers_request_before_the_restart_does_not_count() {
        let log = "\
AUTHREQ_CTX: msgID=4.1, function=<private>, service=kTCCServiceDeveloperTool, preflight=yes,
AUTHREQ_ATTRIBUTION: msgID=4.1, attribution={responsible={TCCDProcess: identifier=com.apple.sh, pid=7, responsible_path=/bin/sh, binary_path=/ours}, accessing={TCCDProcess: pid=7, binary_path=/ours}, requesting={TCCDProcess: identifier=com.apple.syspolicyd, pid=4, binary_path=/usr/libexec/syspolicyd}, },
AUTHREQ_ATTRIBUTION: msgID=5.1, attribution={accessing={TCCDProcess: pid=7, binary_path=/ours}, requesting={TCCDProcess: identifier=com.apple.sandboxd, pid=5, binary_path=/usr/libexec/sandboxd}, },";
        assert_eq!(responsible_for(log, "/ours"), ["/ours"].into());
    }
}
