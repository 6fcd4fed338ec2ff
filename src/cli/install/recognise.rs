//! Tells which server an entry in a client's file starts. The entry's key is no guide, because
//! people choose their own.

use std::fs;
use std::path::Path;

use serde_json::Value;

/// Our program, and the TypeScript server's package.
pub const NAME: &str = "shortcuts-mcp";
/// Our npm package, and the command that it installs.
const PACKAGE: &str = "shortcuts-mcp-server";
const REPOSITORY: &str = "foxtrottwist/shortcuts-mcp";
/// The scripts by which the versions of the TypeScript server were started.
const SCRIPTS: [&str; 5] = [
    "dist/server.js",
    "dist/index.js",
    "src/server.ts",
    "src/index.ts",
    "scripts/launch.sh",
];
const PACKAGE_RUNNERS: [&str; 7] = ["npx", "pnpx", "bunx", "npm", "pnpm", "yarn", "bun"];
const SCRIPT_RUNNERS: [&str; 6] = ["node", "tsx", "env", "sh", "bash", "zsh"];
const RUNNER_SUBCOMMANDS: [&str; 4] = ["dlx", "exec", "x", "run"];

#[derive(Clone, Copy, PartialEq)]
pub enum Server {
    Ours,
    TypeScript,
    Unrelated,
}

/// Returns which server `entry` starts. `program` is the running binary, which may have been
/// renamed.
pub fn server_of(entry: &Value, program: &str) -> Server {
    let Some(command) = entry["command"].as_str() else {
        return Server::Unrelated;
    };
    let words = command_words(command, entry);
    if command == program
        || [NAME, PACKAGE].contains(&file_name(words[0]))
        || arguments_after_package(entry).is_some()
    {
        return Server::Ours;
    }
    // Only what is started counts: a file server may be given the checkout as an argument.
    let Some(position) = words.iter().position(|word| !leads_to_program(word)) else {
        return Server::Unrelated;
    };
    let (runners, started) = (&words[..position], words[position]);
    let is_from_npm = runners
        .iter()
        .any(|word| PACKAGE_RUNNERS.contains(&file_name(word)));
    let script = Path::new(entry["cwd"].as_str().unwrap_or_default()).join(started);
    if (is_from_npm && is_typescript_package(started)) || is_typescript_script(&script) {
        Server::TypeScript
    } else {
        Server::Unrelated
    }
}

/// Returns the arguments meant for the server, if a package runner such as npx starts our package.
pub fn arguments_after_package(entry: &Value) -> Option<Vec<&str>> {
    let words = command_words(entry["command"].as_str()?, entry);
    let position = words.iter().position(|word| !leads_to_program(word))?;
    let is_ours = words[position].split('@').next() == Some(PACKAGE);
    (position > 0 && is_ours).then(|| words[position + 1..].to_vec())
}

pub fn arguments(entry: &Value) -> impl Iterator<Item = &str> {
    let values = entry["args"].as_array().into_iter().flatten();
    values.filter_map(Value::as_str)
}

/// Returns the words of an entry's command and arguments. Cursor takes a whole command line as
/// `command`, and a shell takes one after `-c`, so those are split.
fn command_words<'a>(command: &'a str, entry: &'a Value) -> Vec<&'a str> {
    let split_if_command_line = |text: &'a str| match text.split_once(' ') {
        Some((first, _)) if is_runner(first) || first == "exec" => text
            .split_whitespace()
            .map(|word| word.trim_matches(['"', '\'']))
            .collect(),
        _ => vec![text],
    };
    std::iter::once(command)
        .chain(arguments(entry))
        .flat_map(split_if_command_line)
        .collect()
}

fn leads_to_program(word: &str) -> bool {
    is_runner(word)
        || RUNNER_SUBCOMMANDS.contains(&word)
        || word.starts_with('-')
        || word.contains('=')
}

fn is_runner(word: &str) -> bool {
    let name = file_name(word);
    PACKAGE_RUNNERS.contains(&name) || SCRIPT_RUNNERS.contains(&name)
}

fn is_typescript_package(specifier: &str) -> bool {
    specifier.split('@').next() == Some(NAME) || is_typescript_repository(specifier)
}

fn is_typescript_repository(address: &str) -> bool {
    let address = address.split('#').next().unwrap_or_default().to_lowercase();
    address
        .trim_end_matches(".git")
        .strip_suffix(REPOSITORY)
        .is_some_and(|host| host.is_empty() || host.ends_with(['/', ':']))
}

fn is_typescript_script(script: &Path) -> bool {
    if !SCRIPTS.iter().any(|known| script.ends_with(known)) {
        return false;
    }
    let checkout = script.ancestors().nth(2).unwrap_or(script);
    // A relative path depends on where the client starts, so it cannot be looked at from here.
    let package = checkout
        .is_absolute()
        .then(|| read_json(&checkout.join("package.json")))
        .flatten();
    match package {
        // Other people's packages have this name too, so the repository is checked.
        Some(package) => {
            let repository = &package["repository"];
            let address = repository.as_str().or(repository["url"].as_str());
            package["name"] == NAME && address.is_none_or(is_typescript_repository)
        }
        // With no `package.json` to read, the folder's name decides. A clone has the first name,
        // and GitHub's zip the second.
        None => checkout.ends_with(NAME) || checkout.ends_with(format!("{NAME}-main")),
    }
}

pub fn read_json(path: &Path) -> Option<Value> {
    serde_json::from_slice(&fs::read(path).ok()?).ok()
}

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}
