//! `mail.read_attachment` and `mail.save_attachments`, and getting at an attachment's bytes. A
//! file's name is the sender's choice, so it is never used as a path.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::Timestamp;
use rustix::fs::{XattrFlags, fsetxattr};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::edit::Access;
use super::email::Attachment;
use super::fetch::Fetched;
use super::{APP, Mail, emlx};
use crate::action::{Action, Context, Inverse, Planned};
use crate::apps::kit::{Batch, Edit, Editor, ReadBack, Resolver, made_file};
use crate::documents::reader::{self, Document, Request};
use crate::error::{Error, Result};
use crate::macos::apple_events::{Op, Value};
use crate::macos::write_new_file;
use crate::policy::{Effect, Plan};
use crate::task::blocking;
use crate::text::{choices, fold, given, is_invisible, quoted};

const READ: &str = "mail.read_attachment";
const SAVE: &str = "mail.save_attachments";
/// A file's name may have 255 bytes, and this leaves room to number it.
const MAX_NAME_BYTES: usize = 200;

pub fn read_action(mail: &Arc<Mail>) -> Action {
    let description = "Read a text, PDF, Word or image file that is attached to an email.";
    Action::new(READ, Effect::Read, description, mail, read)
        .keywords("attached enclosed says summarise")
}

#[derive(Deserialize, JsonSchema)]
struct ReadInput {
    /// The message's id, or `selected`.
    id: String,
    /// The attachment's name, if there are several.
    #[serde(default)]
    name: String,
    /// For plain text that is not Unicode, such as windows-1252.
    #[serde(default)]
    encoding: String,
    #[serde(default)]
    cursor: String,
}

/// Reads an attachment through a private copy, which is gone when the call ends.
async fn read(mail: Arc<Mail>, input: ReadInput, context: Context) -> Result<Planned<Document>> {
    let mut plan = APP.read_plan("Read an attachment in Mail");
    Ok(plan.acts_as("mail.read").commit(async move {
        let fetched = mail.fetch_by_id(&input.id, &context).await?;
        let chosen = choose(&fetched, &input.name)?;
        let [at] = chosen[..] else {
            let names = chosen.iter().map(|at| quoted(&file_name(&fetched, *at)));
            return Err(Error::bad_input(format!(
                "Give the `name` of one of: {}. If they share a name, use mail.save_attachments \
                 and finder.read.",
                choices(names)
            )));
        };
        let folder = mail.mac.files.result_folder().map_err(cannot_save)?;
        let file = save(&mail, &fetched, at, folder.path(), &context).await?;
        let request = Request {
            cursor: input.cursor,
            encoding: input.encoding,
        };
        reader::read(&mail.mac.system, &mail.mac.engine, &file, request, &context).await
    }))
}

pub fn save_action(mail: &Arc<Mail>) -> Action {
    let description = "Save an email's attachments as files.";
    Action::new(SAVE, Effect::Write, description, mail, plan)
        .keywords("e-mail download extract attached pdf document photo invoice")
}

#[derive(Deserialize, JsonSchema)]
struct Input {
    /// The message's id, or `selected`.
    id: String,
    /// One attachment's name. By default, all are saved.
    #[serde(default)]
    name: String,
    /// An existing folder, such as ~/Downloads. By default, a private one that is kept for a week.
    #[serde(default)]
    folder: String,
}

#[derive(Serialize, JsonSchema)]
struct Saved {
    name: String,
    path: String,
}

async fn plan(mail: Arc<Mail>, input: Input, context: Context) -> Result<Planned<Batch<Saved>>> {
    let folders = Vec::from_iter(given(&input.folder).map(str::to_owned));
    let folder = mail.mac.files.all_existing(folders).await?.pop();
    if folder.as_ref().is_some_and(|folder| !folder.is_dir()) {
        return Err(Error::bad_input("`folder` must be a folder, not a file."));
    }
    APP.authorize_lookup(&context).await?;
    let fetched = mail.fetch_by_id(&input.id, &context).await?;
    let directory = mail.directory(&context).await?;
    mail.note_places(&directory, fetched.locator, &context)
        .await?;
    let chosen = choose(&fetched, &input.name)?;
    let names = Vec::from_iter(chosen.iter().map(|at| file_name(&fetched, *at)));
    let mut plan = Plan::new(Effect::Write, "Save attachments from Mail");
    plan.changes_items(names.len()).add_items("File", &names);
    if let Some(folder) = &folder {
        plan.add_target("In", folder.display().to_string());
        let rules = Arc::clone(&mail.mac.files);
        let files = Vec::from_iter(names.iter().map(|name| folder.join(name)));
        for file in &files {
            rules.add_write_effects(&mut plan, file, None);
        }
        (mail.mac.add_sharing_effects(&mut plan, folder, &context)).await?;
        let check = move |file: &PathBuf| rules.check_change(file, &file.to_string_lossy());
        blocking(move || files.iter().try_for_each(check)).await??;
    }
    let changes = chosen.into_iter().map(|at| Ok((at, PathBuf::new())));
    let edit = Edit::new(names, changes.collect())?;
    Ok(plan.commit(async move {
        let (is_temporary, mut temporary) = (folder.is_none(), None);
        let folder = match folder {
            Some(folder) => folder,
            None => {
                let made = mail.mac.files.result_folder().map_err(cannot_save)?;
                temporary.insert(made).path().to_owned()
            }
        };
        let (mail, fetched, folder) = (&*mail, &fetched, &*folder);
        let open = |context| async move {
            Ok(Saver {
                mail,
                fetched,
                folder,
                is_temporary,
                context,
            })
        };
        let saved = edit.apply(&context, open).await?;
        let _ = temporary.map(tempfile::TempDir::keep);
        Ok(saved)
    }))
}

struct Saver<'a> {
    mail: &'a Mail,
    fetched: &'a Fetched,
    folder: &'a Path,
    /// Whether the folder is our own, which is removed after a week.
    is_temporary: bool,
    context: Context,
}

impl Editor for Saver<'_> {
    /// The attachment's position, and its file once it is saved.
    type Change = (usize, PathBuf);
    type Done = Saved;

    /// A message's attachments never change, and no file is overwritten.
    async fn is_current(&mut self, _: &mut Self::Change) -> Result<bool> {
        Ok(true)
    }

    async fn write(&mut self, (at, file): &mut Self::Change) -> Result<()> {
        *file = save(self.mail, self.fetched, *at, self.folder, &self.context).await?;
        Ok(())
    }

    /// The server wrote the file itself, so no app can have dropped it.
    async fn read_back(&mut self, (at, file): &Self::Change) -> Result<ReadBack<Saved>> {
        self.mail.mac.files.note_returned(file);
        let name = self.fetched.email.attachments[*at].name.clone();
        let path = file.display().to_string();
        let inverse = match self.is_temporary {
            true => Inverse::NOTHING,
            false => {
                let file = file.clone();
                blocking(move || made_file(&file)).await?
            }
        };
        Ok(ReadBack::Applied(Saved { name, path }, inverse))
    }
}

/// The positions of the attachments that are called `name`, or of all if that is empty.
fn choose(fetched: &Fetched, name: &str) -> Result<Vec<usize>> {
    let all = 0..fetched.email.attachments.len();
    match given(name) {
        _ if all.is_empty() => Err(Error::not_found("This message has no attachments.")),
        Some(name) => {
            Resolver::new("attachment", all, |at| file_name(fetched, at)).some(&safe_name(name))
        }
        None => Ok(all.collect()),
    }
}

fn file_name(fetched: &Fetched, at: usize) -> String {
    safe_name(&fetched.email.attachments[at].name)
}

pub fn cannot_save(cause: io::Error) -> Error {
    Error::failed(format!("The attachment could not be saved: {cause}."))
}

/// Saves an attachment in `folder`, and returns its path. The bytes come from the source, or from
/// the file that Mail keeps beside it, or else through Mail, which may download them.
pub async fn save(
    mail: &Mail,
    fetched: &Fetched,
    at: usize,
    folder: &Path,
    context: &Context,
) -> Result<PathBuf> {
    let attachment = &fetched.email.attachments[at];
    let (beside, part) = (fetched.stored.attachments.clone(), attachment.part.clone());
    let mut bytes = attachment.bytes.clone();
    if bytes.is_none() {
        bytes = blocking(move || fs::read(emlx::attachment_file(&beside?, &part)?).ok()).await?;
    }
    let bytes = match bytes {
        Some(bytes) => bytes,
        None => bytes_through_mail(mail, fetched, at, context).await?,
    };
    let (folder, name) = (folder.to_owned(), file_name(fetched, at));
    let written = blocking(move || write_new(&folder, &name, &bytes)).await?;
    written.map_err(cannot_save)
}

async fn bytes_through_mail(
    mail: &Mail,
    fetched: &Fetched,
    at: usize,
    context: &Context,
) -> Result<Vec<u8>> {
    let files = &fetched.email.attachments;
    let name = &files[at].name;
    let unavailable = || {
        Error::failed(format!(
            "Mail could not give {}. It may not have been downloaded: open the message in Mail, \
             and try again. With Full Disk Access (use the doctor with `full_disk_access`), Mail's own copy \
             can be read.",
            quoted(&safe_name(name))
        ))
    };
    let mut access = Access::open(mail, context.clone()).await?;
    let listed = access.reach(fetched.locator).await?.to("mail attachments");
    let read = [Op::get(listed.to("name")).may_fail()];
    let names = access.session.all_or_null(&read).await?;
    // Mail's list need not be in the order of the parts, so the file is found by its name.
    // Files without one count as namesakes, which Mail lists under names of its own.
    let given_name = |file: &Attachment| file.is_named.then(|| fold(&file.name));
    let given_names = Vec::from_iter(files.iter().map(given_name));
    let wanted = &given_names[at];
    let is_namesake = |own: &Value| {
        let own = own.text().map(fold);
        own == *wanted || (wanted.is_none() && !given_names.contains(&own))
    };
    let namesakes = (names[0].items().iter().enumerate()).filter(|(_, own)| is_namesake(own));
    let namesakes = Vec::from_iter(namesakes.map(|(position, _)| position));
    let count_in = |names: &[_]| names.iter().filter(|it| *it == wanted).count();
    let is_sure = wanted.is_some() || namesakes.len() == count_in(&given_names);
    let position = namesakes.get(count_in(&given_names[..at]));
    let position = *position.filter(|_| is_sure).ok_or_else(unavailable)?;
    let scratch = mail.mac.files.result_folder().map_err(cannot_save)?;
    let file = scratch.path().join(safe_name(name));
    let place = [("in", Value::File(file.display().to_string()))];
    let save = Op::command("save", Some(listed.at(position).into()), place);
    let saved = access.session.try_one(save.changing()).await?;
    saved.map_err(|_| unavailable())?;
    let bytes = blocking(move || fs::read(file)).await?.ok();
    bytes.filter(|it| !it.is_empty()).ok_or_else(unavailable)
}

/// Turns the name that a sender gave a file into a name that is neither a path nor hidden.
pub fn safe_name(name: &str) -> String {
    let name = name.replace(is_invisible, "");
    let name = name.replace(|c: char| c.is_control() || "/\\:".contains(c), "_");
    // The end is kept, for its extension.
    let end = &name[name.ceil_char_boundary(name.len().saturating_sub(MAX_NAME_BYTES))..];
    let end = end.trim_start_matches(|c: char| c == '.' || c.is_whitespace());
    match end.trim_end() {
        "" => "attachment".to_owned(),
        name => name.to_owned(),
    }
}

/// Writes a new file, numbering the name until it is free so that nothing is overwritten.
fn write_new(folder: &Path, name: &str, bytes: &[u8]) -> io::Result<PathBuf> {
    let (stem, extension) = name.split_at(name.rfind('.').unwrap_or(name.len()));
    let (mut path, mut number) = (folder.join(name), 1);
    let file = loop {
        match write_new_file(&path, bytes) {
            Err(cause) if cause.kind() == io::ErrorKind::AlreadyExists => {
                number += 1;
                path = folder.join(format!("{stem} {number}{extension}"));
            }
            created => break created?,
        }
    };
    // Mail quarantines its files too, so that Gatekeeper checks them when they are opened. This may
    // fail, as some volumes keep no attributes.
    let mark = format!("0081;{:08x};shortcuts-mcp;", Timestamp::now().as_second());
    let flags = XattrFlags::empty();
    let _ = fsetxattr(&file, "com.apple.quarantine", mark.as_bytes(), flags);
    Ok(path)
}
