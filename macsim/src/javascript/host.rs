//! All that the JavaScript can ask of the world: a name and JSON in, JSON out.

use std::collections::HashMap;
use std::fs;
use std::io::{self, BufRead, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use serde_json::{Value, from_str, json};

use super::content::Contents;
use super::{Outcome, Task, mail_store, source};
use crate::dictionary::{Dictionary, Includes};
use crate::embedded::{self, ModelledApp};
use crate::mac::bundles::Bundle;
use crate::mac::config::Config;
use crate::mac::consent::{self, Consent};
use crate::mac::terms::Term;
use crate::mac::watched::Watched;
use crate::mac::{CONFIG_FILE, Mac, chat_db, eventkit, files, processes, strike};

pub struct Host {
    mac: Mac,
    config_file: Watched,
    task: String,
    contents: Contents,
    /// By the key that found them, with the path of their `behaviour.js`.
    found_apps: HashMap<String, (Bundle, Option<String>)>,
    pub outcome: Option<Outcome>,
}

impl Host {
    pub fn new(root: &Path, task: &Task) -> Result<Self> {
        Ok(Self {
            mac: Mac {
                root: root.to_owned(),
                config: Config::default(),
            },
            config_file: Watched::new(root.join(CONFIG_FILE)),
            task: serde_json::to_string(task)?,
            contents: Contents::default(),
            found_apps: HashMap::new(),
            outcome: None,
        })
    }

    pub fn answer(&mut self, name: &str, json: &str) -> Result<String> {
        let root = &self.mac.root;
        let text = || from_str::<String>(json);
        let reply = match name {
            "task" => return Ok(self.task.clone()),
            "lockContent" => return self.contents.lock(root, text()?),
            "source" => json!(source(&text()?)?),
            "hasSource" => json!(embedded::text(&text()?).is_some()),
            "readStdin" => read_stdin()?,
            "readFile" => json!(fs::read_to_string(text()?).ok()),
            "writeFile" => {
                let (path, contents): (PathBuf, String) = from_str(json)?;
                let is_full = self.current()?.config.disk_is_full;
                let fitting = if is_full {
                    contents.len() / 2
                } else {
                    contents.len()
                };
                json!(fs::write(path, &contents.as_bytes()[..fitting]).is_ok() && !is_full)
            }
            "listFolder" => json!(files::list(Path::new(&text()?))),
            "modified" => json!(files::modified(Path::new(&text()?))),
            "trash" => {
                let trash = root.join(crate::mac::HOME).join(".Trash");
                json!(files::trash(Path::new(&text()?), &trash).ok())
            }
            "move" => {
                let (from, to): (PathBuf, PathBuf) = from_str(json)?;
                json!(!to.exists() && files::relocate(&from, &to).is_ok())
            }
            "findApp" => self.find_app(text()?)?,
            "dictionary" => json!(dictionary_of(root, &text()?)?),
            "processes" => json!(processes::running(root)?),
            "mailStoreState" => json!(mail_store::state(root)),
            "faults" => json!(self.current()?.config.faults_of(&text()?)),
            "strike" => json!(strike::event(self.current()?, &text()?)?),
            "sharedItems" => json!(self.current()?.config.shared_items),
            "servers" => json!(self.current()?.config.servers),
            "macos" => json!(self.current()?.config.macos),
            "shortcuts" => json!(Mac::open(root)?.config.shortcuts),
            "permission" => {
                let (id, may_prompt): (String, bool) = from_str(json)?;
                json!(permission(self.current()?, &id, may_prompt)?)
            }
            "zoneOffset" => {
                let (zone, time): (String, _) = from_str(json)?;
                json!(crate::mac::schedule_stores::zone_offset(&zone, time)?)
            }
            "doubts" => json!(self.current()?.config.doubts),
            "eventKitStatus" => {
                let (entity, asks) = from_str(json)?;
                json!(eventkit::status(self.current()?, entity, asks)?)
            }
            _ => self.act(name, json).map(|()| Value::Null)?,
        };
        Ok(reply.to_string())
    }

    /// The calls that give nothing back.
    fn act(&mut self, name: &str, json: &str) -> Result<()> {
        let root = &self.mac.root;
        let text = || from_str::<String>(json);
        match name {
            "finish" => self.outcome = Some(from_str(json)?),
            "fail" => bail!(text()?),
            "makeFolder" => fs::create_dir(text()?)?,
            "saveContent" => {
                strike::note_change();
                self.contents.save(json)?;
            }
            "erase" => files::erase(Path::new(&text()?))?,
            "unlockContent" => self.contents.unlock(),
            "writeStdout" => strike::output(self.current()?, text()?.as_bytes())?,
            "writeStderr" => io::stderr().write_all(text()?.as_bytes())?,
            "logTerm" => from_str::<Term>(json)?.log(root)?,
            "writeMailStore" => mail_store::write(root, from_str(json)?)?,
            "logEvent" => {
                let (ms, app, what): (u64, String, String) = from_str(json)?;
                let cost = Duration::from_millis(ms);
                self.mac.logs().event(cost, &app, &what)?;
            }
            "logFramework" => {
                let (ms, what): (u64, String) = from_str(json)?;
                self.mac
                    .logs()
                    .framework(Duration::from_millis(ms), &what)?;
            }
            "changeProcess" => {
                let (id, change): (String, _) = from_str(json)?;
                processes::change(root, &id, change)?;
            }
            "createChatDatabase" => {
                let (large, messages): (usize, Vec<_>) = from_str(json)?;
                chat_db::create(root, large, &messages)?;
            }
            "addToChatDatabase" => chat_db::add(root, &from_str::<Vec<_>>(json)?)?,
            "sleep" => std::thread::sleep(Duration::try_from_secs_f64(from_str(json)?)?),
            "saveToNoteStore" => crate::mac::note_store::save(root, &from_str::<Vec<_>>(json)?)?,
            "writeAddressBook" => crate::mac::address_book::write(root, &from_str(json)?)?,
            "writeScheduleStore" => {
                let (is_calendar, file, tables): (_, String, _) = from_str(json)?;
                crate::mac::schedule_stores::write(root, is_calendar, &file, &tables)?;
            }
            "crash" => strike::die(),
            "hang" => strike::hang(),
            _ => bail!("the host has no answer to {name} {json}"),
        }
        Ok(())
    }

    /// The Mac as `mac.json` describes it now.
    fn current(&mut self) -> Result<&Mac> {
        if let Some(text) = self.config_file.changed()? {
            let config = Config::parse(text.as_bytes());
            self.mac.config = config.with_context(|| format!("cannot use {CONFIG_FILE}"))?;
        }
        Ok(&self.mac)
    }

    fn find_app(&mut self, mut key: String) -> Result<Value> {
        let root = &self.mac.root;
        if let Ok(pid) = key.parse::<u32>() {
            let mut running = processes::running(root)?.into_iter();
            let found = running.find(|(_, process)| process.pid == pid);
            key = found.map_or(key, |(id, _)| id);
        }
        let known = self.found_apps.get(&key);
        if !known.is_some_and(|(bundle, _)| bundle.path.exists()) {
            let Some(bundle) = Bundle::find(root, &key) else {
                return Ok(Value::Null);
            };
            let modelled = ModelledApp::all()?.into_iter().find(|a| a.id == bundle.id);
            let behaviour = modelled.and_then(|app| app.file("behaviour.js"));
            self.found_apps.insert(key.clone(), (bundle, behaviour));
        }
        let (bundle, behaviour) = &self.found_apps[&key];
        Ok(json!({
            "id": bundle.id,
            "name": bundle.name,
            "path": bundle.path,
            "scriptable": bundle.dictionary.is_some(),
            "behaviour": behaviour,
        }))
    }
}

fn dictionary_of(root: &Path, id: &str) -> Result<Dictionary> {
    match Bundle::with_id(root, id).and_then(|bundle| bundle.dictionary) {
        Some(file) => Dictionary::read(&file, Includes::UnderRoot(root)),
        None => Ok(Dictionary::empty()),
    }
}

/// Whether an event would reach the app: 0, or the error that it would meet.
fn permission(mac: &Mac, id: &str, may_prompt: bool) -> Result<i32> {
    if mac.config.permission_query_hangs {
        return Ok(-1712);
    }
    if !processes::running(&mac.root)?.contains_key(id) {
        return Ok(-600);
    }
    Ok(match consent::to_automate(mac, id, may_prompt)? {
        Consent::Granted => 0,
        Consent::Denied => -1743,
        Consent::NotAsked => -1744,
        Consent::Unanswered => -1712,
    })
}

/// Whatever has arrived. If that ends inside a character, it has a length but no text.
fn read_stdin() -> Result<Value> {
    let mut stdin = io::stdin().lock();
    let bytes = stdin.fill_buf()?;
    let length = bytes.len();
    let chunk = json!({"text": str::from_utf8(bytes).ok(), "length": length});
    stdin.consume(length);
    Ok(chunk)
}
