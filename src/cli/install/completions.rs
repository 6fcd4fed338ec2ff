//! The scripts that teach a shell our commands.

use clap_complete::Shell;

pub fn completions(shell: Shell, mut command: clap::Command) -> String {
    // The script goes into a buffer, because the generator panics if stdout is a closed pipe.
    let mut script = Vec::new();
    let name = command.get_name().to_owned();
    clap_complete::generate(shell, &mut command, name, &mut script);
    // clap_complete 4.6 spells our hyphen in two ways for bash, so nothing after a subcommand
    // would complete.
    String::from_utf8_lossy(&script).replace("shortcuts__subcmd__mcp", "shortcuts__mcp")
}
