//! An offer as an action: plans the call, gets its wrapper added, runs it and reads the answer.

use std::sync::Arc;
use std::time::Duration;

use jiff::ZonedDateTime;
use serde_json::{Map, Value, json};

use super::answer;
use super::answer::{Answer, CALL, LABEL, MARK_START, Row, VALUE, text_in};
use super::arguments::Arguments;
use super::offer::{Offer, Task};
use super::wrapper::{FIRST_FEW, flag_key, value_key};
use super::{Intents, schema};
use crate::action::{Action, Change, Context, Outcome, Output, Planned};
use crate::apps::kit::legacy::Page;
use crate::error::{Error, ErrorKind, Result};
use crate::policy::Effect;
use crate::shortcuts::file_format::model::{Entity, Intent, ValueType};
use crate::shortcuts::intents::INTENT_PREFIX;
use crate::task::blocking;
use crate::text::{dates, rank};
use crate::text::{fold, fold_accents, given, quoted};

const DEFAULT_TIMEOUT_SECONDS: u64 = 120;
const CANDIDATES: usize = 20;
const LABEL_BYTES: usize = 400;

type Given = Map<String, Value>;

struct Call {
    intents: Arc<Intents>,
    offer: Offer,
    timeout: Duration,
    context: Context,
    /// Random, so that nothing an app returns can pass for the wrapper's own words.
    mark: String,
}

pub fn action(intents: &Arc<Intents>, offer: &Offer) -> Action {
    let (intents, planned) = (Arc::clone(intents), offer.clone());
    let (taking, giving) = (offer.clone(), offer.clone());
    Action::with_schema(
        &offer.id(),
        offer.effect(),
        &offer.description(),
        move || schema::of_input(&taking),
        move |given, context| plan(Arc::clone(&intents), planned.clone(), given, context),
    )
    .with_result_schema(move || schema::of_result(&giving))
    .in_app(offer.app.clone())
    .keywords(offer.keywords())
}

async fn plan(
    intents: Arc<Intents>,
    offer: Offer,
    all: Given,
    context: Context,
) -> Result<Planned> {
    let mac = Arc::clone(&intents.mac);
    offer.screen(&mac, &context)?;
    let seconds = all.get(schema::TIMEOUT).filter(|_| offer.takes_timeout());
    let seconds = seconds.and_then(Value::as_u64);
    let (title, app) = (quoted(&offer.title()), &offer.provider.app.name);
    let mut plan = Planned::legacy_draft(offer.effect(), format!("Run {title} in {app}"));
    let call = Call {
        timeout: Duration::from_secs(seconds.unwrap_or(DEFAULT_TIMEOUT_SECONDS)),
        mark: format!("{MARK_START}{:016x}", fastrand::u64(..)),
        offer: offer.clone(),
        intents,
        context: context.clone(),
    };
    let mut plan = match offer.task() {
        Task::Run(intent) => {
            let (files, read) = (Arc::clone(&call.intents.mac.files), offer.clone());
            let arguments = blocking(move || Arguments::read(&read, &all, &files)).await??;
            arguments.add_to(&mut plan);
            plan.committing(call.run(intent.clone(), arguments))
        }
        Task::Find(entity) => {
            let text = |key| given(text_in(&all, key)).map(str::trim);
            let limit = all.get("limit").and_then(Value::as_u64).unwrap_or(50);
            let page = Page::new(text("cursor"), limit as usize, &call.context)?;
            plan.committing(call.find(entity.clone(), text("query").map(str::to_owned), page))
        }
    };
    offer.judge(&mac, &mut plan);
    context.bind_to_actions_of(&offer.app, &mut plan);
    Ok(plan)
}

impl Call {
    async fn run(self, intent: Intent, arguments: Arguments) -> Result<Output> {
        let mut output = self.through_wrapper(&arguments).await?;
        let printed = output.value.take();
        let kind = intent.output.as_ref();
        let mut items: Vec<Value> = match (answer::read(&printed, &self.mark), kind) {
            (
                Some(Answer::Missed {
                    place,
                    position,
                    candidates,
                }),
                _,
            ) => {
                let error = self.missed(&arguments, place, position, &candidates);
                return Err(with_notes(error, &output.notes));
            }
            (Some(Answer::Done(_)), None) => Vec::new(),
            (Some(Answer::Done(rows)), Some(kind)) => rows
                .iter()
                .map(|row| answer::item(row, kind.member(), &self.offer.provider))
                .collect(),
            (None, Some(kind)) if *kind.member() == ValueType::File && !printed.is_null() => {
                answer::files(printed, kind.is_array())
            }
            (None, _) => return Err(with_notes(self.unanswered(), &output.notes)),
        };
        output.value = json!({"done": true});
        if items.len() > 1 || kind.is_some_and(ValueType::is_array) {
            output.value["result"] = items.into();
        } else if let Some(only) = items.pop() {
            output.value["result"] = only;
        } else {
            return Ok(output);
        }
        Ok(self.with_results(output))
    }

    async fn find(self, entity: Entity, query: Option<String>, page: Page) -> Result<Output> {
        let (start, limit) = page.window();
        let few_will_do = query.is_none() && start.saturating_add(limit) < FIRST_FEW as usize;
        let flag = |holds| json!(if holds { "yes" } else { "no" });
        let mut arguments = Arguments::default();
        arguments.input = Given::from_iter([
            (flag_key(0), flag(query.is_some())),
            (flag_key(1), flag(few_will_do)),
            (value_key(0), json!(query.as_deref().unwrap_or_default())),
        ]);
        let mut output = self.through_wrapper(&arguments).await?;
        if output.is_preview {
            return Ok(output);
        }
        let Some(Answer::Done(mut rows)) = answer::read(&output.value, &self.mark) else {
            return Err(with_notes(self.unanswered(), &output.notes));
        };
        if let Some(part) = query.as_deref().map(fold_accents) {
            if !rows.is_empty() && rows.iter().all(|row| text_in(row, VALUE).is_empty()) {
                let why = "Shortcuts gave the items without their names, so `query` cannot be checked. Leave it out.";
                return Err(with_notes(Error::failed(why), &output.notes));
            }
            // Shortcuts may have ignored the filter.
            rows.retain(|row| fold_accents(text_in(row, VALUE)).contains(&part));
        }
        let kind = ValueType::Entity(entity.type_name);
        let mut result = Given::new();
        if few_will_do && rows.len() == FIRST_FEW as usize {
            let note = format!("There are at least {FIRST_FEW}, and the rest were not counted.");
            output.notes.push(note);
        } else {
            result.insert("total".to_owned(), rows.len().into());
        }
        let (items, next_cursor) = page.take(rows.iter(), |row| {
            answer::item(row, &kind, &self.offer.provider)
        });
        result.insert("items".to_owned(), items.into());
        result.extend(next_cursor.map(|cursor| ("next_cursor".to_owned(), cursor.into())));
        output.value = result.into();
        Ok(self.with_results(output))
    }

    fn with_results(&self, mut output: Output) -> Output {
        if self.offer.gives_times() {
            output.value["now"] = dates::describe_now(&ZonedDateTime::now()).into();
        }
        output.written_by_others()
    }

    async fn through_wrapper(&self, arguments: &Arguments) -> Result<Output> {
        let Self {
            intents,
            offer,
            timeout,
            context,
            ..
        } = self;
        let mut input = Value::Object(arguments.input.clone());
        input[CALL] = json!(self.mark);
        let gives_files = matches!(offer.task(), Task::Run(Intent { output: Some(kind), .. })
            if *kind.member() == ValueType::File);
        let mut notes = Vec::new();
        let attempt = async |notes: &mut Vec<String>| {
            let added = intents
                .wrapper_for(offer, &arguments.present, *timeout, context)
                .await?;
            let Some(added) = added else {
                return Ok(self.put_off());
            };
            notes.extend(added.notes);
            let files = arguments.files.clone();
            let shortcuts = &intents.shortcuts;
            shortcuts
                .run_wrapper(
                    &added.shortcut,
                    &input,
                    files,
                    gives_files,
                    *timeout,
                    context,
                )
                .await
        };
        let mut result = attempt(&mut notes).await;
        // It went between the listing and the run, so nothing ran.
        if matches!(&result, Err(error) if error.kind == ErrorKind::NotFound) {
            result = attempt(&mut notes).await;
        }
        let mut output = result.map_err(|error| with_notes(error, &notes))?;
        if output.value.is_null() {
            // Its advice is for the author of a shortcut.
            output.notes.clear();
        }
        Ok(output.with_notes(notes))
    }

    /// A workflow's preview makes its reads, but adding a wrapper is a change.
    fn put_off(&self) -> Output {
        let summary = format!(
            "Ask the user to add a shortcut for {}, and then run it. Its result is not known yet",
            quoted(&self.offer.title())
        );
        let preview = Given::from_iter([
            ("would".to_owned(), json!(summary)),
            ("effect".to_owned(), json!(Effect::Read)),
            ("asks_user".to_owned(), json!(true)),
        ]);
        self.context.record(|| Change {
            action: self.offer.id(),
            summary,
            outcome: Outcome::Previewed(preview),
        });
        Output {
            is_preview: true,
            ..Output::default()
        }
    }

    fn missed(
        &self,
        arguments: &Arguments,
        place: usize,
        position: usize,
        candidates: &[Row],
    ) -> Error {
        let parameters = self.offer.parameters();
        let names = arguments.input.get(&value_key(place));
        let wanted = names.and_then(|names| names.get(position).unwrap_or(names).as_str());
        let (Some(parameter), Some(wanted)) = (parameters.get(place), wanted) else {
            return self.unanswered();
        };
        let (label, key) = (quoted(wanted), &parameter.name);
        let (mut names, mut twins) = (Vec::new(), Vec::new());
        for row in candidates {
            match (text_in(row, VALUE), text_in(row, LABEL)) {
                (name, "") => names.push(name),
                (name, own) if [fold(name), fold(own)].contains(&fold(wanted)) => twins.push(own),
                _ => {}
            }
        }
        if twins.len() > 1 {
            return Error::bad_input(format!(
                "Nothing was done: for `{key}`, {} items are called {label}. {}",
                twins.len(),
                choices(&twins)
            ));
        }
        let nearest = match names.len() {
            count @ ..=CANDIDATES => (0..count).collect(),
            _ => rank::nearest(wanted, names.iter().copied()),
        };
        let nearest: Vec<_> = nearest.into_iter().map(|at| quoted(names[at])).collect();
        let advice = match (&nearest[..], parameter.kind.member()) {
            ([], ValueType::Entity(name)) => {
                let app = &self.offer.provider.app.bundle_id;
                format!("{INTENT_PREFIX}{app}.{name} lists them.")
            }
            _ => format!("The candidates: {}.", nearest.join(", ")),
        };
        Error::not_found(format!(
            "Nothing was done: for `{key}`, no item is called exactly {label}. {advice}"
        ))
    }

    fn unanswered(&self) -> Error {
        Error::new(
            ErrorKind::OutcomeUnknown,
            format!(
                "{} ended without its answer, so the outcome is unknown. On a first run, Shortcuts may ask the user \
                 for permission: ask them to look for its prompt and choose Always Allow. Check before running it again.",
                quoted(&self.offer.title())
            ),
        )
    }
}

/// How to choose among namesakes. Only a label that no other has can do it.
fn choices(labels: &[&str]) -> String {
    let folded: Vec<_> = labels.iter().map(|label| fold(label)).collect();
    let mut usable = Vec::new();
    for (label, own) in labels.iter().zip(&folded).take(CANDIDATES) {
        if label.len() <= LABEL_BYTES && folded.iter().filter(|other| *other == own).count() == 1 {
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
