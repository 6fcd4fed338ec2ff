//! Whom a new message is from, and whom it is to.

use super::directory::{Account, Directory};
use super::fetch::Fetched;
use super::letter::Person;
use super::outgoing::Kind;
use crate::error::{Error, Result};
use crate::text::{one_line, quoted};

/// A name as it is, or each address in the text. Anything that could be read in two ways is refused.
pub fn entries_in(entry: &str) -> Result<Vec<String>> {
    if !entry.contains('@') {
        return Ok(Vec::from_iter(
            Some(entry.to_owned()).filter(|name| !name.trim().is_empty()),
        ));
    }
    let addresses: Vec<_> = Person::all_in(entry)
        .into_iter()
        .map(|person| person.address)
        .collect();
    let is_clear = addresses.len() == entry.matches('@').count()
        && addresses.iter().all(|address| address.contains('@'))
        && !entry.trim().contains(char::is_control);
    match is_clear {
        true => Ok(addresses),
        false => Err(Error::bad_input(format!(
            "{} is not a clear address. Give each recipient as an item of its own.",
            quoted(&one_line(entry))
        ))),
    }
}

/// Worked out here and not left to Mail, so that the user sees them before anything is composed.
pub fn implied_recipients(
    original: Option<&(Kind, Fetched)>,
    directory: &Directory,
) -> Result<[Vec<String>; 3]> {
    let Some((kind, Fetched { letter, .. })) = original.filter(|(kind, _)| kind.is_reply()) else {
        return Ok(Default::default());
    };
    let is_own = |person: &Person| {
        directory
            .accounts
            .iter()
            .flat_map(|account| &account.addresses)
            .any(|own| person.is(own))
    };
    let mut to: Vec<&Person> = match (letter.from.iter().any(is_own), letter.reply_to.is_empty()) {
        (true, true) => letter.to.iter().collect(),
        (_, false) => letter.reply_to.iter().collect(),
        (false, true) => letter.from.iter().collect(),
    };
    if !to.iter().all(|person| is_own(person)) {
        to.retain(|person| !is_own(person));
    }
    let cc =
        letter.to.iter().chain(&letter.cc).filter(|person| {
            *kind == Kind::ReplyAll && !is_own(person) && !person.address.is_empty()
        });
    // Text with no @ would be looked up in Contacts, on a stranger's word.
    let address = |person: &Person| match person.address.contains('@') {
        true => Ok(person.address.clone()),
        false => Err(Error::bad_input(
            "That message names someone with no usable address, so write a new message instead.",
        )),
    };
    Ok([
        to.into_iter().map(address).collect::<Result<_>>()?,
        cc.map(address).collect::<Result<_>>()?,
        Vec::new(),
    ])
}

/// As asked; or the address that the original came to; or Mail's first. Never a hidden account's.
pub fn sender(
    directory: &Directory,
    asked: Option<&str>,
    original: Option<&Fetched>,
    primary: Option<&str>,
) -> Result<Person> {
    let usable = || {
        directory
            .visible_accounts()
            .filter(|account| account.enabled && !account.addresses.is_empty())
    };
    let holds = |account: &&Account, address: &str| {
        account
            .addresses
            .iter()
            .any(|own| own.eq_ignore_ascii_case(address))
    };
    let bare = asked.map(|text| {
        Person::all_in(text)
            .pop()
            .map(|person| person.address)
            .filter(|address| address.contains('@'))
            .unwrap_or_else(|| text.to_owned())
    });
    let (account, preferred): (_, Vec<&str>) = match (&bare, original) {
        (Some(asked), _) => {
            let named = directory.account(asked)?;
            (usable().find(|account| account.id == named.id), vec![asked])
        }
        (
            None,
            Some(Fetched {
                mailbox, letter, ..
            }),
        ) if !mailbox.account.is_empty() => {
            let people = letter.from.iter().chain(&letter.to).chain(&letter.cc);
            (
                usable().find(|account| account.id == mailbox.account),
                people.map(|person| person.address.as_str()).collect(),
            )
        }
        _ => (
            usable()
                .find(|account| primary.is_some_and(|primary| holds(account, primary)))
                .or_else(|| usable().next()),
            Vec::from_iter(primary),
        ),
    };
    let account = account.ok_or_else(|| {
        Error::bad_input("That account cannot send. Give `from`: mail.accounts lists the choices.")
    })?;
    let address = preferred
        .into_iter()
        .find(|address| holds(&account, address));
    Ok(Person::new(
        &account.full_name,
        address.unwrap_or(&account.addresses[0]),
    ))
}
