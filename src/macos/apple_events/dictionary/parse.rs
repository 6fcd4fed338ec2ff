//! Reads an `.sdef` file.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::ensure;
use percent_encoding::percent_decode_str;
use roxmltree::{Document, Node, ParsingOptions};

use super::inherit::Work;
use super::{Class, Command, Dictionary, Field, Term, Type, Types};
use crate::macos::System;

const MAX_FILE_MB: u64 = 16;
const MAX_FILES: usize = 32;
const MAX_NODES: u32 = 500_000;
/// How many other entities the XML parser lets one entity refer to.
const ENTITY_FAN_OUT: usize = 255;
const ID_CODE: &str = "ID  ";

struct Loader<'a> {
    system: &'a System,
    dictionary: Dictionary,
    /// Names by their `id` attribute, which a type may use in place of the name.
    names_by_id: HashMap<String, String>,
    /// The files read so far. Each is read once, which also ends a cycle of includes.
    read: Vec<PathBuf>,
    work: Work,
}

impl Dictionary {
    pub fn load(file: &Path, system: &System) -> anyhow::Result<Self> {
        let mut loader = Loader {
            system,
            dictionary: Self::default(),
            names_by_id: HashMap::new(),
            read: Vec::new(),
            work: Work::default(),
        };
        loader.file(file, &[])?;
        let Loader {
            mut dictionary,
            names_by_id,
            mut work,
            ..
        } = loader;
        dictionary.commands.reverse();
        dictionary.name_types(&names_by_id);
        dictionary.inherit(&mut work)?;
        Ok(dictionary)
    }

    fn name_types(&mut self, names_by_id: &HashMap<String, String>) {
        let mut names: Vec<&mut String> = Vec::new();
        let mut types: Vec<&mut Types> = self
            .records
            .values_mut()
            .flatten()
            .map(|field| &mut field.types)
            .collect();
        for class in &mut self.classes {
            names.extend(
                class
                    .ancestors
                    .iter_mut()
                    .chain(&mut class.elements)
                    .chain(&mut class.responds_to),
            );
            types.extend(
                class
                    .properties
                    .iter_mut()
                    .map(|property| &mut property.types),
            );
        }
        for command in &mut self.commands {
            types.extend(
                command
                    .direct
                    .iter_mut()
                    .chain(&mut command.parameters)
                    .map(|field| &mut field.types),
            );
            types.extend(&mut command.result);
        }
        for name in names.into_iter().chain(
            types
                .into_iter()
                .flat_map(|types| &mut types.0)
                .map(|kind| &mut kind.name),
        ) {
            if let Some(real) = names_by_id.get(name) {
                name.clone_from(real);
            }
        }
    }
}

impl Loader<'_> {
    fn file(&mut self, path: &Path, left_out: &[&str]) -> anyhow::Result<()> {
        if self.read.iter().any(|read| read == path) {
            return Ok(());
        }
        ensure!(
            self.read.len() < MAX_FILES,
            "it includes more than {MAX_FILES} files"
        );
        self.read.push(path.to_owned());
        ensure!(
            path.metadata()?.len() <= MAX_FILE_MB << 20,
            "it is over {MAX_FILE_MB} MB"
        );
        let bytes = std::fs::read(path)?;
        let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
        if text.contains("<!ENTITY") {
            let declared = text.rfind("<dictionary").unwrap_or(text.len());
            let uses = text.matches('&').count();
            self.work.add(uses * declared * ENTITY_FAN_OUT)?;
        }
        let document = Document::parse_with_options(
            &text,
            ParsingOptions {
                allow_dtd: true,
                nodes_limit: MAX_NODES,
                ..ParsingOptions::default()
            },
        )?;
        let top = document.root_element().children();
        for node in top.flat_map(|node| {
            if node.has_tag_name("suite") {
                node.children().collect()
            } else {
                vec![node]
            }
        }) {
            if !left_out.contains(&node.attribute("name").unwrap_or_default()) {
                self.definition(node, path)?;
            }
        }
        Ok(())
    }

    fn definition(&mut self, node: Node, file: &Path) -> anyhow::Result<()> {
        let term = term(node);
        if let Some(id) = node.attribute("id").filter(|_| !term.name.is_empty()) {
            self.names_by_id.insert(id.to_owned(), term.name.clone());
        }
        match node.tag_name().name() {
            "include" => self.include(node, file),
            "class" | "class-extension" => self.class(node, term)?,
            "command" => self.dictionary.commands.push(Command {
                term,
                direct: children(node, "direct-parameter").next().map(field),
                parameters: children(node, "parameter").map(field).collect(),
                result: children(node, "result").next().map(types),
            }),
            "enumeration" => self
                .dictionary
                .enumerations
                .entry(term.name)
                .or_default()
                .extend(children(node, "enumerator").map(self::term)),
            "record-type" => self
                .dictionary
                .records
                .entry(term.name)
                .or_default()
                .extend(children(node, "property").map(field)),
            _ => {}
        }
        Ok(())
    }

    /// Reads an included file. Of XPointer, Apple's files use only "the suites" and "all but the
    /// commands with these names".
    fn include(&mut self, node: Node, from: &Path) {
        let href =
            percent_decode_str(node.attribute("href").unwrap_or_default()).decode_utf8_lossy();
        let location = href
            .trim_start_matches("file://")
            .trim_start_matches("localhost");
        let path = if location.starts_with('/') {
            self.system.path(location)
        } else {
            from.with_file_name(location)
        };
        let exceptions = node
            .attribute("xpointer")
            .and_then(|pointer| pointer.split_once("not("))
            .map_or("", |(_, rest)| rest);
        let left_out: Vec<&str> = exceptions.split(['\'', '"']).skip(1).step_by(2).collect();
        if let Err(cause) = self.file(&path, &left_out) {
            self.dictionary.missing.push(format!(
                "{} ({cause})",
                path.file_name().unwrap_or_default().display()
            ));
        }
    }

    /// Adds a class. Its extensions, and its repeats in other suites, merge into one class.
    fn class(&mut self, node: Node, mut term: Term) -> anyhow::Result<()> {
        if let Some(extended) = node.attribute("extends") {
            term.name = self
                .names_by_id
                .get(extended)
                .map_or(extended, String::as_str)
                .to_owned();
        }
        let attributes = |tag, names: [&'static str; 2]| {
            children(node, tag)
                .filter_map(|child| names.iter().find_map(|name| child.attribute(*name)))
                .map(str::to_owned)
                .collect()
        };
        let members = Class {
            ancestors: node
                .attribute("inherits")
                .map(str::to_owned)
                .into_iter()
                .collect(),
            properties: children(node, "property")
                .chain(children(node, "contents"))
                .map(field)
                .collect(),
            elements: attributes("element", ["type"; 2]),
            responds_to: attributes("responds-to", ["command", "name"]),
            ..Class::default()
        };
        let classes = &mut self.dictionary.classes;
        self.work.add(classes.len())?;
        let position = classes
            .iter()
            .position(|class| class.term.name == term.name)
            .unwrap_or_else(|| {
                classes.push(Class {
                    plural: format!("{}s", term.name),
                    term: term.clone(),
                    ..Class::default()
                });
                classes.len() - 1
            });
        let class = &mut classes[position];
        if node.has_tag_name("class") {
            class.term = Term {
                hidden: term.hidden && class.term.hidden,
                ..term
            };
        }
        if let Some(plural) = node.attribute("plural") {
            plural.clone_into(&mut class.plural);
        }
        class.absorb(members, &mut self.work)
    }
}

fn children<'a, 'input>(
    node: Node<'a, 'input>,
    tag: &'static str,
) -> impl Iterator<Item = Node<'a, 'input>> {
    node.children().filter(move |child| child.has_tag_name(tag))
}

fn term(node: Node) -> Term {
    let unnamed = if node.has_tag_name("contents") {
        "contents"
    } else {
        ""
    };
    Term {
        name: node.attribute("name").unwrap_or(unnamed).to_owned(),
        description: node
            .attribute("description")
            .unwrap_or_default()
            .trim()
            .to_owned(),
        synonyms: children(node, "synonym")
            .filter_map(|synonym| synonym.attribute("name"))
            .map(str::to_owned)
            .collect(),
        hidden: node
            .ancestors()
            .any(|outer| outer.attribute("hidden") == Some("yes")),
    }
}

fn field(node: Node) -> Field {
    Field {
        term: term(node),
        types: types(node),
        read_only: node.attribute("access") == Some("r"),
        optional: node.attribute("optional") == Some("yes"),
        is_id: node.attribute("code") == Some(ID_CODE),
    }
}

fn types(node: Node) -> Types {
    let kind = |node: Node| {
        Some(Type {
            name: node.attribute("type")?.to_owned(),
            is_list: node.attribute("list") == Some("yes"),
        })
    };
    let found: Vec<_> = [node]
        .into_iter()
        .chain(children(node, "type"))
        .filter_map(kind)
        .collect();
    Types(if found.is_empty() {
        vec![Type {
            name: "any".to_owned(),
            is_list: false,
        }]
    } else {
        found
    })
}
