//! The syntax of a setting's value.
//!
//! An MCP bundle offers only switches and text fields, pastes them into variables, and leaves
//! `${user_config.NAME}` where one has no value. So an entry can have a condition that a switch
//! fills in, and both an empty value and a leftover placeholder count as unset.

use std::ffi::OsStr;
use std::ops::Deref;
use std::str::FromStr;

use anyhow::{Result, bail};
use clap::builder::{PossibleValue, TypedValueParser};
use clap::error::ErrorKind;
use clap::{Arg, Command};

fn is_unset(text: &str) -> bool {
    text.trim().is_empty() || text.contains("${user_config.")
}

/// A list is separated by commas, and `\,` is a comma inside an entry. It holds only the entries
/// whose conditions hold.
#[derive(Clone, Default)]
pub struct List(Vec<String>);

impl FromStr for List {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        let mut entries = Vec::new();
        for written in written_entries(text) {
            let written = written.replace("\\,", ",");
            entries.extend(if_it_applies(&written)?.map(str::to_owned));
        }
        Ok(Self(entries))
    }
}

/// Splits a list into its entries, which keep their escapes and conditions.
pub fn written_entries(list: &str) -> Vec<String> {
    // No argument or variable can hold a NUL, so it can stand in for the escaped commas.
    let marked = list.replace("\\,", "\0");
    let entries = marked.split(',').filter(|entry| !is_unset(entry));
    Vec::from_iter(entries.map(|entry| entry.trim().replace('\0', "\\,")))
}

impl Deref for List {
    type Target = [String];

    fn deref(&self) -> &[String] {
        &self.0
    }
}

/// Returns the entry without its conditions, or None if one of them does not hold.
fn if_it_applies(written: &str) -> Result<Option<&str>> {
    let (mut entry, mut applies) = (written, true);
    while let Some((before, last)) = entry.rsplit_once(':')
        && let Some((word, value)) = last.to_ascii_lowercase().split_once('=')
    {
        applies &= match (word.trim(), value.trim()) {
            ("if", "true") | ("unless", "false") => true,
            ("if", "false") | ("unless", "true") => false,
            // Taken as part of a name, `app:Mail:unles=false` would deny nothing, in silence.
            ("if" | "unless", _) | (_, "true" | "false") => bail!(
                "\"{written}\" has a condition other than if=true, if=false, unless=true or unless=false"
            ),
            _ => break,
        };
        entry = before.trim_end();
    }
    if entry.is_empty() {
        bail!("\"{written}\" has nothing before its condition");
    }
    Ok(applies.then_some(entry))
}

/// Parses a setting that holds one value. If it is unset, the default counts.
#[derive(Clone)]
pub struct OrDefault<Parser>(pub Parser);

impl<Parser: TypedValueParser> TypedValueParser for OrDefault<Parser> {
    type Value = Parser::Value;

    fn parse_ref(
        &self,
        command: &Command,
        setting: Option<&Arg>,
        given: &OsStr,
    ) -> Result<Self::Value, clap::Error> {
        let value = match setting.and_then(|setting| setting.get_default_values().first()) {
            Some(default) if given.to_str().is_some_and(is_unset) => default,
            _ => given,
        };
        self.0.parse_ref(command, setting, value)
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        self.0.possible_values()
    }
}

/// Parses a choice that is written as a [`List`], so that a switch can make it.
#[derive(Clone)]
pub struct Choice<Parser>(pub Parser);

impl<Parser: TypedValueParser> TypedValueParser for Choice<Parser> {
    type Value = Parser::Value;

    fn parse_ref(
        &self,
        command: &Command,
        setting: Option<&Arg>,
        given: &OsStr,
    ) -> Result<Self::Value, clap::Error> {
        let entries = List::from_str.parse_ref(command, setting, given)?;
        if entries.len() > 1 {
            let flag = setting.map(Arg::to_string).unwrap_or_default();
            let problem = format!("'{flag}' takes one value, not {}", entries.join(" and "));
            return Err(command.clone().error(ErrorKind::TooManyValues, problem));
        }
        let chosen = entries.first().map_or("", String::as_str);
        OrDefault(self.0.clone()).parse_ref(command, setting, chosen.as_ref())
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        self.0.possible_values()
    }
}
