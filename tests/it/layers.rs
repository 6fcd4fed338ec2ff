//! Imports run one way: between the layers, between the apps, and between the files of a folder.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

/// A module may use only those before it. `lib.rs` joins them, and only `cli` uses that.
const LAYERS: &str = "error finding task text macos store policy journal action discovery documents apps changes shortcuts \
    scripts workflows settings install doctor mcp fuzzing lib cli main";

/// What an app may use inside `apps`, besides the kit. `Owners` and `Recipient` are what a
/// `Lookup` answers with.
const BETWEEN_APPS: [(&str, &str); 8] = [
    ("calendar", "eventkit"),
    ("reminders", "eventkit"),
    ("calendar", "contacts::Lookup"),
    ("calls", "contacts::Lookup"),
    ("mail", "contacts::Lookup"),
    ("messages", "contacts::Lookup"),
    ("messages", "contacts::Owners"),
    ("messages", "contacts::Recipient"),
];

/// An action can call others through its context, so the context leads back to the dispatcher.
const RECURSIVE: &str = "action::context";

/// A module's path from the crate's root.
type Module = Vec<String>;

#[test]
fn a_module_uses_only_the_layers_beneath_it() {
    let level = |module: &Module| {
        // The doctor checks what `install` wrote, so that part of `cli` is a layer of its own.
        let skipped = usize::from(module.starts_with(&path("cli::install")));
        let name = module.get(skipped).map_or("lib", String::as_str);
        let position = |name| LAYERS.split_whitespace().position(|layer| layer == name);
        position(name).or(position("lib"))
    };
    let mut faults = Vec::new();
    for (module, used) in imports() {
        let is_known = module
            .first()
            .is_none_or(|top| LAYERS.split_whitespace().any(|it| it == top));
        assert!(is_known, "{module:?} is in no layer");
        let above = used.iter().filter(|used| level(used) > level(&module));
        faults.extend(above.map(|used| fault(&module, used)));
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn an_app_uses_the_kit_and_no_other_apps_internals() {
    let mut faults = Vec::new();
    for (module, used) in imports() {
        let Some(app) = module.get(1).filter(|_| module[0] == "apps") else {
            continue;
        };
        let shared = BETWEEN_APPS.iter().filter(|(user, _)| user == app);
        let allowed = shared.map(|(_, used)| *used).chain(["kit", app]);
        let allowed = Vec::from_iter(allowed.map(|part| path(&format!("apps::{part}"))));
        let is_allowed = |used: &Module| allowed.iter().any(|start| used.starts_with(start));
        let others = used
            .iter()
            .filter(|used| used[0] == "apps" && !is_allowed(used));
        faults.extend(others.map(|used| fault(&module, used)));
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn the_files_of_a_folder_import_each_other_in_no_circle() {
    let imports = imports();
    let mut edges = BTreeSet::new();
    for (module, used) in &imports {
        for used in used {
            let shared = module.iter().zip(used).take_while(|(a, b)| a == b).count();
            if let (Some(from), Some(to)) = (module.get(..=shared), used.get(..=shared))
                && shared > 0
                && *module != path(RECURSIVE)
                && imports.contains_key(to)
            {
                edges.insert((from.join("::"), to.join("::")));
            }
        }
    }
    assert!(edges.len() > 100, "only {} imports were seen", edges.len());
    // Whatever is left once the ends of all chains have been cut off is part of a circle.
    loop {
        let before = edges.clone();
        edges.retain(|(from, to)| {
            before.iter().any(|(next, _)| next == to) && before.iter().any(|(_, last)| last == from)
        });
        if edges.len() == before.len() {
            break;
        }
    }
    assert!(edges.is_empty(), "{edges:#?}");
}

fn fault(module: &Module, used: &Module) -> String {
    format!("{} uses {}", module.join("::"), used.join("::"))
}

fn path(text: &str) -> Module {
    text.split("::").map(str::to_owned).collect()
}

/// Each module in `src`, with every path in its code that starts with `crate` or `super`.
fn imports() -> BTreeMap<Module, Vec<Module>> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let read = |file: PathBuf| {
        let name = file.strip_prefix(&root).expect("inside").with_extension("");
        let mut module = Module::from_iter(name.iter().map(|part| part.display().to_string()));
        module.pop_if(|last| last == "mod" || last == "lib");
        let code = fs::read_to_string(&file).expect("source");
        let code = code
            .split("#[cfg(test)]\nmod tests {")
            .next()
            .expect("code");
        let lines = code.lines().filter(|line| !line.trim().starts_with("//"));
        let code = lines.collect::<Vec<_>>().join("\n");
        let starts = code
            .match_indices("crate::")
            .chain(code.match_indices("super::"));
        let starts = starts.filter(|(at, _)| !code[..*at].ends_with("::"));
        let written = starts.flat_map(|(at, _)| expand(&code[at..]).0);
        let used = written.map(|written| absolute(&module, written)).collect();
        (module, used)
    };
    sources(&root).into_iter().map(read).collect()
}

/// The paths that the text starts with, as `a::{b, c::d}` stands for two, and the text after them.
fn expand(text: &str) -> (Vec<Module>, &str) {
    let text = text.trim_start();
    if let Some(mut rest) = text.strip_prefix('{') {
        let mut paths = Vec::new();
        while !rest.trim_start().starts_with('}') {
            let (inner, after) = expand(rest);
            paths.extend(inner);
            let end = after.find([',', '}']).expect("a whole group");
            rest = after[end..].trim_start_matches(',');
        }
        return (paths, &rest.trim_start()[1..]);
    }
    let end = text.find(|c: char| !c.is_alphanumeric() && c != '_');
    let (word, rest) = text.split_at(end.unwrap_or(text.len()));
    let (mut paths, rest) = rest
        .strip_prefix("::")
        .map_or((vec![Vec::new()], rest), expand);
    paths
        .iter_mut()
        .for_each(|path| path.insert(0, word.to_owned()));
    (paths, rest)
}

fn absolute(module: &Module, written: Module) -> Module {
    let mut path = module.clone();
    for part in written {
        match part.as_str() {
            "crate" => path.clear(),
            "super" => drop(path.pop()),
            _ => path.push(part),
        }
    }
    path
}

fn sources(folder: &Path) -> Vec<PathBuf> {
    let within = |path: PathBuf| match path.extension() {
        None if path.is_dir() => sources(&path),
        Some(kind) if kind == "rs" => vec![path],
        _ => Vec::new(),
    };
    let entries = fs::read_dir(folder).expect("folder");
    entries
        .flat_map(|entry| within(entry.expect("entry").path()))
        .collect()
}
