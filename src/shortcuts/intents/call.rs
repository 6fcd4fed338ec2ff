//! Calls an app's action: plans the call, gets its wrapper added, runs it and reads the answer.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use jiff::ZonedDateTime;
use serde_json::{Map, Value, json};

use super::app_action::{AppAction, TIMEOUT, Task};
use super::arguments::Arguments;
use super::entity_lookup::AFTER_NAME;
use super::model::{Entity, Intent, ValueType};
use super::wrapper::{self, FIRST_FEW};
use super::wrapper_io::{
    self, LABEL, Miss, NONCE_KEY, NONCE_PREFIX, Row, VALUE, WrapperReply, flag_key, text_in,
    value_key,
};
use super::{Intents, schema};
use crate::action::{Action, Change, Context, Inverse, Outcome, Output, Planned};
use crate::apps::kit::{Page, Query, Resolver};
use crate::error::{Error, ErrorKind, Result};
use crate::policy::{Effect, Plan, Repeatable};
use crate::shortcuts::created::import::{self, NewShortcut};
use crate::shortcuts::created::record::Origin;
use crate::shortcuts::library::Shortcut;
use crate::shortcuts::{INTENT_PREFIX, run};
use crate::task::blocking;
use crate::text::{Name, NameMatch, dates, fold, quoted};

const DEFAULT_LIMIT: usize = 50;
const MAX_LABELS: usize = 20;
const MAX_LABEL_BYTES: usize = 400;

type Given = Map<String, Value>;

struct Call {
    intents: Arc<Intents>,
    action: AppAction,
    timeout: Duration,
    context: Context,
    /// This is random, so that nothing an app returns can pass for the wrapper's own output.
    nonce: String,
}

pub fn action(intents: &Arc<Intents>, action: &AppAction) -> Action {
    let (intents, planned) = (Arc::clone(intents), action.clone());
    let (taking, giving) = (action.clone(), action.clone());
    Action::with_schema(
        &action.id(),
        action.effect(),
        &action.description(),
        move || schema::of_input(&taking),
        move |given, context| plan(Arc::clone(&intents), planned.clone(), given, context),
    )
    .with_result_schema(move || schema::of_result(&giving))
    .in_app(action.app.clone())
    .keywords(action.keywords())
}

async fn plan(
    intents: Arc<Intents>,
    action: AppAction,
    all: Given,
    context: Context,
) -> Result<Planned> {
    let mac = Arc::clone(&intents.shortcuts.mac);
    action.refuse_if_barred(&mac, &context)?;
    let seconds = all.get(TIMEOUT).filter(|_| action.takes_timeout());
    let seconds = seconds.and_then(Value::as_u64);
    let (title, app) = (quoted(&action.title()), &action.provider.app.name);
    let mut plan = Plan::new(action.effect(), format!("Run {title} in {app}"));
    plan.repeats_as(Repeatable::Intent);
    let call = Call {
        timeout: run::timeout(seconds),
        nonce: format!("{NONCE_PREFIX}{:016x}", fastrand::u64(..)),
        action: action.clone(),
        intents,
        context: context.clone(),
    };
    let mut planned = match action.task() {
        Task::Run(intent) => {
            let (files, read) = (Arc::clone(&mac.files), action.clone());
            let arguments = blocking(move || Arguments::read(&read, &all, &files)).await??;
            // Nobody can tell what an intent changes, so each run counts as one item.
            arguments.add_to(plan.changes_items(1));
            plan.commit(call.run(intent.clone(), arguments))
        }
        Task::Find(entity) => {
            let query = Query::parse(text_in(&all, "query"))?;
            let limit = all.get("limit").and_then(Value::as_u64);
            let limit = limit.map_or(DEFAULT_LIMIT, |limit| limit as usize);
            let page = Page::new(Some(text_in(&all, "cursor")), limit, context.budget())?;
            // A bad cursor is refused before the user is asked anything.
            page.start()?;
            plan.commit(call.find(entity.clone(), query, page))
        }
    };
    action.judge(&mac, planned.plan_mut());
    context.bind_to_actions_of(&action.app, planned.plan_mut());
    Ok(planned)
}

impl Call {
    async fn run(self, intent: Intent, mut arguments: Arguments) -> Result<Output> {
        let (mut notes, mut respelt) = (Vec::new(), BTreeSet::new());
        let (mut output, rows) = loop {
            let output = self.through_wrapper(&arguments, &mut notes).await?;
            let miss = match wrapper_io::read(&output.value, &self.nonce) {
                Some(WrapperReply::Missed(miss)) => miss,
                Some(WrapperReply::Done(rows)) => break (output, Some(rows)),
                None => break (output, None),
            };
            // The intent has not run, so it is safe to try once more with the app's own spelling.
            if !respelt.insert((miss.index, miss.position))
                || !self.respell(&mut arguments, &miss).await
            {
                let error = self.miss_error(&mut arguments, &miss);
                return Err(with_notes(error, &[output.notes, notes].concat()));
            }
        };
        output = output.with_notes(notes).with_inverse(Inverse::Irreversible);
        let printed = output.value.take();
        let kind = intent.output.as_ref();
        let mut items: Vec<Value> = match (rows, kind) {
            (Some(_), None) => Vec::new(),
            (Some(rows), Some(kind)) => rows
                .iter()
                .map(|row| wrapper_io::item(row, kind.member(), &self.action.provider))
                .collect(),
            (None, Some(kind)) if *kind.member() == ValueType::File && !printed.is_null() => {
                wrapper_io::files(printed, kind.is_array())
            }
            (None, _) => return Err(with_notes(self.no_reply_error(), &output.notes)),
        };
        output.value = json!({"done": true});
        if items.len() > 1 || kind.is_some_and(ValueType::is_array) {
            output.value["result"] = items.into();
        } else if let Some(only) = items.pop() {
            output.value["result"] = only;
        } else {
            return Ok(output);
        }
        Ok(self.with_time(output))
    }

    /// A wrapper compares names exactly, apart from their case. This replaces a name that missed with
    /// that of the one item that looks the same, such as `Ana’s` for `Ana's`, and says whether it did.
    async fn respell(&self, arguments: &mut Arguments, miss: &Miss) -> bool {
        let names = arguments.names(miss.index).to_vec();
        let Some(wanted) = names.get(miss.position).and_then(Value::as_str) else {
            return false;
        };
        let mut spellings = look_alikes(wanted, miss);
        // The app's filter may have dropped the look-alike. Asking for a word of the name, with a
        // label that no item has, lists more candidates and cannot run the intent.
        if spellings.is_empty() && wanted.contains(|c: char| c != ' ' && !c.is_alphanumeric()) {
            let mut probe = arguments.clone();
            probe.names(miss.index)[miss.position] =
                json!([longest_word(wanted), AFTER_NAME, &self.nonce].concat());
            if let Ok(output) = self.through_wrapper(&probe, &mut Vec::new()).await
                && let Some(WrapperReply::Missed(wider)) =
                    wrapper_io::read(&output.value, &self.nonce)
            {
                spellings = look_alikes(wanted, &wider);
            }
        }
        let given = Vec::from_iter(names.iter().filter_map(Value::as_str).map(fold));
        match &spellings[..] {
            [only] if !given.contains(&fold(only)) => {
                arguments.names(miss.index)[miss.position] = json!(only);
                true
            }
            _ => false,
        }
    }

    async fn find(self, entity: Entity, query: Query, page: Page) -> Result<Output> {
        let start = page.start()?;
        let mut few_will_do =
            query.is_empty() && start.saturating_add(page.limit()) < FIRST_FEW as usize;
        // The app filters by one piece of text, so it gets a word that every match has.
        let mut filter = match &query.written_alternatives()[..] {
            [only] => longest_word(only).to_owned(),
            _ => String::new(),
        };
        let mut notes = Vec::new();
        let (mut output, rows, is_cut_short) = loop {
            let flag = |holds| json!(if holds { "yes" } else { "no" });
            let mut arguments = Arguments::default();
            arguments.input = Given::from_iter([
                (flag_key(0), flag(!filter.is_empty())),
                (flag_key(1), flag(few_will_do)),
                (value_key(0), json!(filter)),
            ]);
            let output = self.through_wrapper(&arguments, &mut notes).await?;
            let output = output.with_notes(&notes);
            if output.is_preview {
                return Ok(output);
            }
            let mut rows = self.rows_in(&output, &query)?;
            let is_cut_short = few_will_do && rows.len() == FIRST_FEW as usize;
            rows.retain(|row| query.matches(&[text_in(row, VALUE)]));
            if !rows.is_empty() || filter.is_empty() {
                break (output, rows, is_cut_short);
            }
            // The app's filter may not take `cafe` for `Café`, so "none" is checked without it.
            (filter, few_will_do) = (String::new(), true);
        };
        // Shortcuts gives an entity no id, so a page is known only by its position.
        let kind = ValueType::Entity(entity.type_name);
        let item = |row| schema::EntityRow(wrapper_io::item(row, &kind, &self.action.provider));
        let items = rows.iter().skip(start).map(item);
        let cut_short = is_cut_short.then(|| match query.is_empty() {
            true => format!("There are at least {FIRST_FEW}, and the rest were not counted."),
            false => format!(
                "The app found none, and only its first {FIRST_FEW} were checked for other accents and hyphens."
            ),
        });
        output.value = json!(page.list_by_position(rows.len(), items)?.partial(cut_short));
        Ok(self.with_time(output))
    }

    fn rows_in(&self, output: &Output, query: &Query) -> Result<Vec<Row>> {
        let Some(WrapperReply::Done(rows)) = wrapper_io::read(&output.value, &self.nonce) else {
            return Err(with_notes(self.no_reply_error(), &output.notes));
        };
        let lacks_names = !rows.is_empty() && rows.iter().all(|row| text_in(row, VALUE).is_empty());
        if lacks_names && !query.is_empty() {
            let why = "Shortcuts gave the items without their names, so `query` cannot be checked. \
                Leave it out.";
            return Err(with_notes(Error::failed(why), &output.notes));
        }
        Ok(rows)
    }

    fn with_time(&self, mut output: Output) -> Output {
        if self.action.gives_times() {
            output.value["now"] = dates::describe_now(&ZonedDateTime::now()).into();
        }
        output
    }

    /// Runs the wrapper, and first has the user add it if it is missing. Remarks about adding it go
    /// into `notes`.
    async fn through_wrapper(
        &self,
        arguments: &Arguments,
        notes: &mut Vec<String>,
    ) -> Result<Output> {
        let mut result = self.try_wrapper(arguments, notes).await;
        // The wrapper was removed between the listing and the run, so nothing ran.
        if matches!(&result, Err(error) if error.kind == ErrorKind::NotFound) {
            result = self.try_wrapper(arguments, notes).await;
        }
        let mut output = result.map_err(|error| with_notes(error, notes))?;
        if output.value.is_null() {
            // The runner's advice about a missing output is meant for the author of a shortcut.
            output.notes.clear();
        }
        Ok(output)
    }

    async fn try_wrapper(&self, arguments: &Arguments, notes: &mut Vec<String>) -> Result<Output> {
        let Some(wrapper) = self.wrapper(&arguments.present, notes).await? else {
            return Ok(self.preview_of_add());
        };
        let mut input = Value::Object(arguments.input.clone());
        input[NONCE_KEY] = json!(self.nonce);
        let gives_files = matches!(self.action.task(), Task::Run(Intent { output: Some(kind), .. })
            if *kind.member() == ValueType::File);
        let (runner, files) = (&self.intents.shortcuts.runner, &arguments.files);
        runner
            .run_wrapper(
                &wrapper,
                &input,
                files,
                gives_files,
                self.timeout,
                &self.context,
            )
            .await
    }

    /// Asks the user to add the wrapper, unless they have. In a preview it asks nothing, and gives None.
    async fn wrapper(&self, present: &[bool], notes: &mut Vec<String>) -> Result<Option<Shortcut>> {
        let shortcuts = &self.intents.shortcuts;
        let signer = self.intents.signer(&self.action).await?;
        let (file, name) = wrapper::build_named(&self.action, &signer, present)?;
        let existing = import::find_added(shortcuts, &name).await?;
        if existing.is_some() || self.context.is_preview {
            return Ok(existing);
        }
        let new = NewShortcut {
            name,
            plist: file.to_plist()?,
            uuid_start: file.uuid_start().to_owned(),
            origin: Origin::Wrapper,
            wraps: Some(
                self.context
                    .catalog()
                    .resolve(&self.action.id())
                    .await?
                    .effect,
            ),
        };
        let added = import::add(shortcuts, new, self.timeout, &self.context).await?;
        notes.extend(added.notes);
        notes.push(format!(
            "This runs through the shortcut {}, which was new or had been removed, so the user has \
             added it. While it stays, such calls need no click.",
            quoted(&added.shortcut.name)
        ));
        Ok(Some(added.shortcut))
    }

    /// A workflow's preview makes its reads, but adding a wrapper is a change.
    fn preview_of_add(&self) -> Output {
        let summary = format!(
            "Ask the user to add a shortcut for {}, and then run it. Its result is not known yet",
            quoted(&self.action.title())
        );
        let preview = Given::from_iter([
            ("would".to_owned(), json!(summary)),
            ("effect".to_owned(), json!(Effect::Read)),
            ("asks_user".to_owned(), json!(true)),
        ]);
        self.context.record(|| Change {
            action: self.action.id(),
            summary,
            outcome: Outcome::Previewed(preview),
        });
        Output {
            is_preview: true,
            ..Output::default()
        }
    }

    fn miss_error(&self, arguments: &mut Arguments, miss: &Miss) -> Error {
        let (parameters, index) = (self.action.parameters(), miss.index);
        let wanted = arguments
            .names(index)
            .get(miss.position)
            .and_then(Value::as_str);
        let (Some(parameter), Some(wanted)) = (parameters.get(index), wanted) else {
            return self.no_reply_error();
        };
        let (label, key) = (quoted(wanted), &parameter.name);
        let (mut names, mut duplicates) = (Vec::new(), Vec::new());
        for row in &miss.candidates {
            match (text_in(row, VALUE), text_in(row, LABEL)) {
                (name, "") => names.push(name),
                (name, own) if [fold(name), fold(own)].contains(&fold(wanted)) => {
                    duplicates.push(own)
                }
                _ => {}
            }
        }
        if duplicates.len() > 1 {
            return Error::bad_input(format!(
                "Nothing was done: for `{key}`, {} items are called {label}. {}",
                duplicates.len(),
                choices(&duplicates)
            ));
        }
        let ValueType::Entity(type_name) = parameter.kind.member() else {
            return self.no_reply_error();
        };
        let app = &self.action.provider.app.bundle_id;
        let advice = format!("{INTENT_PREFIX}{app}.{type_name} lists them.");
        let resolver = Resolver::new("item", names, |name| name).with_advice(&advice);
        Error::not_found(format!(
            "Nothing was done, because of `{key}`. {}",
            resolver.none(wanted)
        ))
    }

    fn no_reply_error(&self) -> Error {
        Error::outcome_unknown(format!(
            "{} ended without its answer, so the outcome is unknown. On a first run, Shortcuts may ask the user \
                 for permission: ask them to look for its prompt and choose Always Allow. Check before running it again.",
            quoted(&self.action.title())
        ))
    }
}

/// Returns the distinct names among the candidates that look the same as `wanted`.
fn look_alikes(wanted: &str, miss: &Miss) -> Vec<String> {
    let wanted = Name::new(wanted);
    let names = miss.candidates.iter().map(|row| text_in(row, VALUE));
    let alike = names.filter(|name| wanted.name_match(name) >= Some(NameMatch::LookAlike));
    Vec::from_iter(BTreeSet::from_iter(alike.map(str::to_owned)))
}

fn longest_word(text: &str) -> &str {
    let words = text.split(|c: char| !c.is_alphanumeric());
    words.max_by_key(|word| word.len()).unwrap_or_default()
}

/// Tells the caller how to choose among items of one name. Only a label that no other has will do.
fn choices(labels: &[&str]) -> String {
    let folded: Vec<_> = labels.iter().map(|label| fold(label)).collect();
    let mut usable = Vec::new();
    for (label, own) in labels.iter().zip(&folded).take(MAX_LABELS) {
        if label.len() <= MAX_LABEL_BYTES
            && folded.iter().filter(|other| *other == own).count() == 1
        {
            usable.push(json!(label).to_string());
        }
    }
    if usable.is_empty() {
        return "Nothing tells them apart, so ask the user to rename one.".to_owned();
    }
    let rest = if usable.len() < labels.len() {
        " For any other, ask the user to rename it."
    } else {
        ""
    };
    format!(
        "Give one of these whole as the name: {}.{rest}",
        usable.join(", ")
    )
}

fn with_notes(mut error: Error, notes: &[String]) -> Error {
    error
        .message
        .extend(notes.iter().flat_map(|note| ["\n", note]));
    error
}
