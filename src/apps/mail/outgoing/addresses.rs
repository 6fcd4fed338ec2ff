//! Whom a new message is from, and whom it is to.

use std::collections::HashSet;

use super::Kind;
use crate::apps::contacts::Lookup;
use crate::apps::mail::directory::{Account, Directory, owner};
use crate::apps::mail::email::Person;
use crate::apps::mail::fetch::Fetched;
use crate::error::{Error, Result};
use crate::macos::apple_events::{Op, Session};
use crate::text::{given, handle, one_line, quoted};

const MAX_RECIPIENTS: usize = 500;

/// The addresses for To, Cc and Bcc, each once: those that a reply implies, and then those `named`.
pub async fn recipients(
    named: &[Vec<String>; 3],
    original: Option<&(Kind, Fetched)>,
    directory: &Directory,
    lookup: &mut Lookup,
) -> Result<[Vec<String>; 3]> {
    let mut lists = implied_recipients(original, directory)?;
    for (list, named) in lists.iter_mut().zip(named) {
        for entry in named {
            list.extend(entries_in(entry)?);
        }
    }
    if lists.iter().flatten().count() > MAX_RECIPIENTS {
        return Err(Error::bad_input(format!(
            "A message may have at most {MAX_RECIPIENTS} recipients."
        )));
    }
    let mut seen = HashSet::new();
    for list in &mut lists {
        for entry in std::mem::take(list) {
            let found = lookup.recipient(&entry, &[handle::Kind::Email], None);
            let address = found.await?.handle;
            list.extend(seen.insert(address.to_ascii_lowercase()).then_some(address));
        }
    }
    Ok(lists)
}

/// Returns the entry itself if it is a name, or else each address in it. Anything that could be
/// read in two ways is refused.
fn entries_in(entry: &str) -> Result<Vec<String>> {
    if !entry.contains('@') {
        return Ok(Vec::from_iter(given(entry).map(str::to_owned)));
    }
    let addresses = Vec::from_iter(Person::all_in(entry).into_iter().map(|it| it.address));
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

/// Returns a reply's recipients. Mail does not choose them, as the user must see them before the
/// reply is composed.
fn implied_recipients(
    original: Option<&(Kind, Fetched)>,
    directory: &Directory,
) -> Result<[Vec<String>; 3]> {
    let Some((kind, Fetched { email, .. })) = original.filter(|(kind, _)| kind.is_reply()) else {
        return Ok(Default::default());
    };
    let own = directory.accounts.iter().flat_map(|it| &it.addresses);
    let is_own = |person: &Person| own.clone().any(|own| person.is(own));
    let mut to: Vec<&Person> = match (email.from.iter().any(is_own), email.reply_to.is_empty()) {
        (true, true) => email.to.iter().collect(),
        (_, false) => email.reply_to.iter().collect(),
        (false, true) => email.from.iter().collect(),
    };
    if !to.iter().all(|person| is_own(person)) {
        to.retain(|person| !is_own(person));
    }
    let cc =
        email.to.iter().chain(&email.cc).filter(|person| {
            *kind == Kind::ReplyAll && !is_own(person) && !person.address.is_empty()
        });
    // Text with no @ would be looked up in Contacts, which would let the sender choose a recipient.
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

/// The sender that was asked for, or else the address that the original came to, or else the
/// account's primary one. It is never a hidden account's.
pub async fn sender(
    session: &mut Session,
    directory: &Directory,
    asked: Option<&str>,
    original: Option<&Fetched>,
    primary: Option<&str>,
) -> Result<Person> {
    let can_send = |account: &&Account| !account.disabled && !account.addresses.is_empty();
    let usable = || directory.visible_accounts().filter(can_send);
    let holds = |account: &&Account, address: &str| {
        (account.addresses.iter()).any(|own| own.eq_ignore_ascii_case(address))
    };
    let person = asked.and_then(|text| Person::all_in(text).pop());
    let bare = person.as_ref().map(|it| it.address.as_str());
    let asked = bare.filter(|address| address.contains('@')).or(asked);
    let (account, preferred): (_, Vec<&str>) = match (asked, original) {
        (Some(asked), _) => (
            Some(directory.account(asked)?).filter(can_send),
            vec![asked],
        ),
        (None, Some(fetched)) if !fetched.mailbox.account.is_empty() => {
            let (email, id) = (&fetched.email, &fetched.mailbox.account);
            let people = email.from.iter().chain(&email.to).chain(&email.cc);
            let addresses = people.map(|person| person.address.as_str());
            (usable().find(|it| it.id == *id), addresses.collect())
        }
        _ => {
            let account = usable().find(|it| primary.is_some_and(|primary| holds(it, primary)));
            (account.or_else(|| usable().next()), Vec::new())
        }
    };
    let account = account.ok_or_else(|| {
        Error::bad_input("That account cannot send. Give `from`: mail.accounts lists the choices.")
    })?;
    let mut preferred = preferred.into_iter().chain(primary);
    let address = match preferred.find(|it| holds(&account, it)) {
        Some(address) => address,
        None => login_address(session, account).await?,
    };
    Ok(Person::new(&account.full_name, address))
}

/// The address that an account signs in with, or else its first. Mail lists aliases in no useful
/// order, and a user name may lack its domain.
async fn login_address<'a>(session: &mut Session, account: &'a Account) -> Result<&'a str> {
    let (addresses, first) = (&account.addresses, &account.addresses[0]);
    if addresses.len() == 1 {
        return Ok(first);
    }
    let read = Op::get(owner(&account.id).to("user name")).may_fail();
    let login = session
        .all_or_null(&[read])
        .await?
        .pop()
        .unwrap_or_default();
    let login = login.text().unwrap_or_default();
    let is_login = |address: &&String| {
        let name = address.split('@').next().unwrap_or_default();
        address.eq_ignore_ascii_case(login) || name.eq_ignore_ascii_case(login)
    };
    Ok(addresses.iter().find(is_login).unwrap_or(first))
}
