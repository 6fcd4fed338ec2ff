//! `mail.save_attachments`. A file's name is the sender's choice, so it is never used as a path.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::fetch::Fetched;
use super::{Mail, emlx};
use crate::action::{Context, Output, Planned};
use crate::apps::kit::legacy::Batch;
use crate::apps::kit::legacy::batch::halts;
use crate::error::{Error, Result};
use crate::macos::apple_events::{Op, Value};
use crate::policy::Effect;
use crate::task::blocking;
use crate::text::{fold, given, is_invisible, quoted};

/// With room for a number, under the 255 that a file's name may have.
const MAX_NAME_BYTES: usize = 200;

#[derive(Deserialize, JsonSchema)]
pub struct Input {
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
pub struct Saved {
    name: String,
    path: String,
}

pub async fn plan(mail: Arc<Mail>, input: Input, context: Context) -> Result<Planned> {
    let folders = given(&input.folder)
        .map(str::to_owned)
        .into_iter()
        .collect();
    let folder = mail.mac.files.all_existing(folders).await?.pop();
    if folder.as_ref().is_some_and(|folder| !folder.is_dir()) {
        return Err(Error::bad_input("`folder` must be a folder, not a file."));
    }
    super::admit_reading(&context).await?;
    let (fetched, names, chosen) = choose(&mail, &input.id, &input.name, &context).await?;
    if let Some(folder) = &folder {
        let rules = Arc::clone(&mail.mac.files);
        let place = |at: &usize| folder.join(safe_name(&names[*at]));
        let files: Vec<_> = chosen.iter().map(place).collect();
        let check = move |file: &PathBuf| rules.check_change(file, &file.to_string_lossy());
        blocking(move || files.iter().try_for_each(check)).await??;
    }
    let mut plan = Planned::legacy_draft(Effect::Write, "Save attachments from Mail");
    plan.targets
        .extend(chosen.iter().map(|at| ("File", safe_name(&names[*at]))));
    plan.targets.extend(
        folder
            .iter()
            .map(|folder| ("In", folder.display().to_string())),
    );
    if let Some(folder) = &folder {
        for at in &chosen {
            let file = folder.join(safe_name(&names[*at]));
            mail.mac.files.judge_write(&mut plan, &file, None);
        }
    }
    plan.reads_content = true;
    Ok(plan.committing(async move {
        let folder = match folder {
            Some(folder) => folder,
            None => mail.mac.files.result_folder().map_err(cannot_save)?.keep(),
        };
        let mut outcomes = Vec::new();
        for &at in &chosen {
            let save = async {
                halts(&outcomes)?;
                let file = mail
                    .save_attachment(&fetched, at, &folder, &context)
                    .await?;
                mail.mac.files.note_returned(&file);
                Ok(Saved {
                    name: names[at].clone(),
                    path: file.display().to_string(),
                })
            };
            let outcome = save.await;
            outcomes.push(outcome);
        }
        let names: Vec<_> = chosen.iter().map(|at| safe_name(&names[*at])).collect();
        Ok(Output::of(&Batch::of(&names, outcomes)?).written_by_others())
    }))
}

/// The message, the names of all its attachments, and the positions of those called `name`.
pub async fn choose(
    mail: &Mail,
    id: &str,
    name: &str,
    context: &Context,
) -> Result<(Fetched, Vec<String>, Vec<usize>)> {
    let fetched = mail
        .fetch(mail.locate_one(id, context).await?, context)
        .await?;
    let names: Vec<String> = fetched
        .letter
        .attachments
        .iter()
        .map(|file| file.name.clone())
        .collect();
    let is_wanted = |own: &str| {
        given(name).is_none_or(|wanted| fold(&safe_name(wanted)) == fold(&safe_name(own)))
    };
    let chosen: Vec<usize> = (0..names.len())
        .filter(|at| is_wanted(&names[*at]))
        .collect();
    if chosen.is_empty() {
        let names: Vec<_> = names.iter().map(|name| quoted(&safe_name(name))).collect();
        return Err(Error::not_found(match names.is_empty() {
            true => "This message has no attachments.".to_owned(),
            false => format!(
                "This message has no such attachment. It has: {}.",
                names.join(", ")
            ),
        }));
    }
    Ok((fetched, names, chosen))
}

pub fn cannot_save(cause: io::Error) -> Error {
    Error::failed(format!("The attachment could not be saved: {cause}."))
}

impl Mail {
    /// From the source, or the file beside it, or else through Mail, which may download it.
    pub async fn save_attachment(
        &self,
        fetched: &Fetched,
        at: usize,
        folder: &Path,
        context: &Context,
    ) -> Result<PathBuf> {
        let attachment = &fetched.letter.attachments[at];
        let (beside, part) = (fetched.stored.attachments.clone(), attachment.part.clone());
        let mut bytes = attachment.bytes.clone();
        if bytes.is_none() {
            bytes =
                blocking(move || fs::read(emlx::attachment_file(&beside?, &part)?).ok()).await?;
        }
        let bytes = match bytes {
            Some(bytes) => bytes,
            None => self.bytes_through_mail(fetched, at, context).await?,
        };
        let (folder, name) = (folder.to_owned(), safe_name(&attachment.name));
        blocking(move || write_new(&folder, &name, &bytes))
            .await?
            .map_err(cannot_save)
    }

    async fn bytes_through_mail(
        &self,
        fetched: &Fetched,
        at: usize,
        context: &Context,
    ) -> Result<Vec<u8>> {
        let files = &fetched.letter.attachments;
        let name = &files[at].name;
        let unavailable = || {
            Error::failed(format!(
                "Mail could not give {}. It may not have been downloaded: open the message in Mail, and try again. With Full Disk Access (see `shortcuts-mcp doctor`), Mail's own copy can be read.",
                quoted(&safe_name(name))
            ))
        };
        let directory = self.fresh_directory(context).await?;
        let mut session = self.session(context).await?;
        let listed = self
            .reach(&mut session, &directory, fetched.locator)
            .await?
            .to("mail attachments");
        let names = session
            .each(&[Op::get(listed.to("name"))])
            .await?
            .pop()
            .and_then(|names| names.ok())
            .unwrap_or_default();
        let namesakes_before = files[..at].iter().filter(|file| file.name == *name).count();
        let mut namesakes = names
            .items()
            .iter()
            .enumerate()
            .filter(|(_, own)| own.text().is_some_and(|own| fold(own) == fold(name)));
        let (position, _) = namesakes.nth(namesakes_before).ok_or_else(unavailable)?;
        let scratch = self.mac.files.result_folder().map_err(cannot_save)?;
        let file = scratch.path().join(safe_name(name));
        let save = Op::command(
            "save",
            Some(listed.at(position).into()),
            [("in", Value::File(file.display().to_string()))],
        );
        session
            .each(&[save.changing()])
            .await?
            .pop()
            .and_then(|saved| saved.ok())
            .ok_or_else(unavailable)?;
        blocking(move || fs::read(file))
            .await?
            .ok()
            .filter(|bytes| !bytes.is_empty())
            .ok_or_else(unavailable)
    }
}

/// One visible name, which is not a hidden file's.
pub fn safe_name(name: &str) -> String {
    let visible = name.chars().filter(|c| !is_invisible(*c));
    let name: String = visible
        .map(|c| {
            if c.is_control() || "/\\:".contains(c) {
                '_'
            } else {
                c
            }
        })
        .collect();
    // The end is kept, for its extension.
    let end = &name[name.ceil_char_boundary(name.len().saturating_sub(MAX_NAME_BYTES))..];
    match end
        .trim_start_matches(|c: char| c == '.' || c.is_whitespace())
        .trim_end()
    {
        "" => "attachment".to_owned(),
        name => name.to_owned(),
    }
}

/// Numbers the name until it is free, so that nothing is overwritten.
fn write_new(folder: &Path, name: &str, bytes: &[u8]) -> io::Result<PathBuf> {
    let (stem, extension) = name.split_at(name.rfind('.').unwrap_or(name.len()));
    let (mut path, mut number) = (folder.join(name), 1);
    let mut file = loop {
        match File::create_new(&path) {
            Err(cause) if cause.kind() == io::ErrorKind::AlreadyExists => {
                number += 1;
                path = folder.join(format!("{stem} {number}{extension}"));
            }
            created => break created?,
        }
    };
    // As Mail does, so that Gatekeeper checks it when it is opened. Some volumes keep no attributes.
    let mark = format!(
        "0081;{:08x};shortcuts-mcp;",
        jiff::Timestamp::now().as_second()
    );
    let _ = rustix::fs::fsetxattr(
        &file,
        "com.apple.quarantine",
        mark.as_bytes(),
        rustix::fs::XattrFlags::empty(),
    );
    file.write_all(bytes).map(|()| path)
}
