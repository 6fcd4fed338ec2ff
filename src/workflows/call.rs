//! Makes one call for a workflow. The call goes through the dispatcher like any other, but a
//! listing's pages are gathered into one result.

use std::time::Duration;

use serde::Serialize;
use serde_json::{Map, Value, json};

use super::pool::{Request, read_json};
use super::{filters, limits};
use crate::action::schema::is_required;
use crate::action::{Action, Change, Context, OTHERS_WORDS, Outcome, Output, READ_WHOLE_KEYWORD};
use crate::apps::kit::is_position;
use crate::error::{Error, ErrorKind, Result};

/// The text that stands for the result of a change in a preview.
pub const PLACEHOLDER: &str = "‹not known in a preview›";

const CHUNK_ITEMS: usize = 1000;

pub struct CallResult {
    /// The message that settles the call's promise in the sandbox.
    pub message: Value,
    pub notes: Vec<String>,
    pub line: Option<u32>,
    pub has_failed: bool,
}

/// What the sandbox is told of a result's type.
#[derive(Default, Serialize)]
struct Shape {
    /// The key of the result's main list.
    list: Option<String>,
    fields: Option<Vec<String>>,
    item_fields: Option<Vec<String>>,
    /// Set when the list holds chunks of its items as JSON text, which takes far less of the
    /// sandbox's memory.
    is_chunked: bool,
}

enum Fetched {
    Whole(Box<Output>, Shape),
    TooMany,
    /// The result may lack items, for this reason, and the call did not accept that.
    Partial(String),
}

pub async fn answer(request: Request, context: Context) -> CallResult {
    let (id, line, name) = (request.id, request.line, request.action.clone());
    let failed = |kind: Value, message: &str| json!({"id": id, "error": {"kind": kind, "message": format!("{name}: {message}")}});
    let (settle, notes) = match fetch(request, &context).await {
        Ok(Fetched::Whole(mut output, _)) if output.is_preview => {
            // The workflow's own report says that it is a preview, and shows this call's details.
            output.notes.retain(|note| note == OTHERS_WORDS);
            (json!({"id": id, "is_unknown": true}), output.notes)
        }
        Ok(Fetched::Whole(output, shape)) => {
            let mut settle = json!({"id": id, "shape": shape});
            settle["value"] = output.value;
            (settle, output.notes)
        }
        Ok(Fetched::TooMany) => {
            let message = format!(
                "There are over {} results. Narrow the search, give a `limit`, or loop over the call with `for await`.",
                limits::ITEMS
            );
            (failed(json!("too_many"), &message), Vec::new())
        }
        Ok(Fetched::Partial(reason)) => {
            let message = format!(
                "The answer is incomplete, so it cannot be counted or acted on as a whole one. {reason} If a part will do, pass `partial: true`."
            );
            (failed(json!("partial"), &message), Vec::new())
        }
        Err(error) => {
            // If the server did not cancel the call, the user did, in a shortcut's or a script's
            // own dialog.
            if error.kind == ErrorKind::Cancelled && context.unless_halted(async {}).await.is_ok() {
                context.record_decline(error.clone());
            }
            (failed(json!(error.kind), &error.message), Vec::new())
        }
    };
    CallResult {
        has_failed: settle.get("error").is_some(),
        message: Map::from_iter([("settle".to_owned(), settle)]).into(),
        notes,
        line,
    }
}

async fn fetch(request: Request, context: &Context) -> Result<Fetched> {
    if let Some(milliseconds) = request.sleep {
        let time = Duration::try_from_secs_f64(milliseconds / 1000.0).unwrap_or(Duration::MAX);
        context.unless_halted(tokio::time::sleep(time)).await?;
        return Ok(Fetched::Whole(Box::default(), Shape::default()));
    }
    let action = context.catalog().resolve(&request.action).await?;
    if context.is_preview && request.arguments.contains(PLACEHOLDER) {
        context.refuse_if_barred(&action)?;
        return Ok(Fetched::Whole(
            Box::new(skipped(&action, context)),
            Shape::default(),
        ));
    }
    let mut arguments = filters::checked(&action, read_json(request.arguments)?)?;
    let takes_partial = arguments["partial"] == true;
    let reason_in = |page: &Output| {
        let reason = page.value["partial"].as_str().map(str::to_owned);
        reason.filter(|_| action.may_be_partial())
    };
    let keys = action.list_keys();
    let schema = action.result_schema().unwrap_or(&Value::Null);
    let is_listing = action.schema()["properties"]["cursor"].is_object()
        && !keys.is_empty()
        && arguments.is_object();
    let wants_all = is_listing && arguments["limit"].is_null() && arguments["cursor"].is_null();
    let is_read_whole =
        is_required(schema, "total") || schema["properties"]["total"][READ_WHOLE_KEYWORD] == true;
    if is_listing && request.in_chunks && is_read_whole {
        // Such a listing reads every item for each page, so one page is asked to hold them all.
        arguments["limit"] = json!(u32::MAX);
    } else if wants_all || (is_listing && request.in_chunks) {
        arguments["limit"] = json!(limits::ITEMS);
    }
    let for_more = (wants_all || (is_listing && request.in_chunks)).then(|| arguments.clone());
    let mut whole = context.call(&action.id, arguments).await?;
    let mut reason = reason_in(&whole);
    let key = keys.iter().find(|key| whole.value[key].is_array());
    if let Some((key, mut arguments)) = key.zip(for_more) {
        // A loop's changes would shift the items' positions, so pages that are addressed by
        // position are all read before the loop starts.
        let reads_on = |cursor: &str| !request.in_chunks || is_position(cursor);
        while (takes_partial || reason.is_none())
            && whole.value["next_cursor"].as_str().is_some_and(reads_on)
        {
            arguments["cursor"] = take_field(&mut whole, "next_cursor").unwrap_or_default();
            let items = whole.value[key].as_array_mut();
            let Some(items) = items.filter(|it| request.in_chunks || it.len() < limits::ITEMS)
            else {
                return Ok(Fetched::TooMany);
            };
            if context
                .workflow()
                .is_some_and(|state| state.count_call() > limits::CALLS)
            {
                return Err(too_many_calls());
            }
            let mut page = context.call(&action.id, arguments.clone()).await?;
            reason = reason.or_else(|| reason_in(&page));
            items.append(page.value[key].as_array_mut().unwrap_or(&mut Vec::new()));
            if let Some(cursor) = take_field(&mut page, "next_cursor") {
                whole.value["next_cursor"] = cursor;
            }
            whole.notes.append(&mut page.notes);
        }
    }
    if let Some(reason) = reason {
        if !takes_partial {
            return Ok(Fetched::Partial(reason));
        }
        // The reason may have come with a later page, and the code may never read that field.
        whole.value["partial"] = json!(reason);
        take_field(&mut whole, "total");
        whole.notes.push(reason);
    }
    if let Some(key) = key.filter(|_| request.in_chunks) {
        let chunks = whole.value[key]
            .as_array()
            .into_iter()
            .flat_map(|all| all.chunks(CHUNK_ITEMS));
        whole.value[key] = chunks.map(|chunk| json!(chunk).to_string()).collect();
    }
    let shape = Shape {
        is_chunked: request.in_chunks,
        list: key.map(|key| (*key).to_owned()),
        fields: fields(schema),
        item_fields: key.and_then(|key| fields(&schema["properties"][key]["items"])),
    };
    Ok(Fetched::Whole(Box::new(whole), shape))
}

/// Returns every field that an object of this schema can have, or `None` if that is not known.
fn fields(schema: &Value) -> Option<Vec<String>> {
    let extra = &schema["additionalProperties"];
    if *extra == true || extra.is_object() {
        return None;
    }
    let own = schema["properties"].as_object().into_iter().flatten();
    let mut all: Vec<_> = own.map(|(name, _)| name.clone()).collect();
    let union = schema["anyOf"].as_array().or(schema["oneOf"].as_array());
    for option in union.into_iter().flatten() {
        all.extend(fields(option)?);
    }
    (!all.is_empty()).then_some(all)
}

fn take_field(page: &mut Output, name: &str) -> Option<Value> {
    page.value.as_object_mut()?.shift_remove(name)
}

/// Records a call as previewed without planning it, because its arguments hold the result of a
/// change that was not made.
fn skipped(action: &Action, context: &Context) -> Output {
    let summary =
        "A call that uses the result of an earlier change, so its details are not known".to_owned();
    let preview = Map::from_iter([
        ("would".to_owned(), json!(summary)),
        ("effect".to_owned(), json!(action.effect)),
        ("asks_user".to_owned(), Value::Null),
    ]);
    context.record(|| Change {
        action: action.id.clone(),
        summary,
        outcome: Outcome::Previewed(preview),
    });
    Output {
        is_preview: true,
        ..Output::default()
    }
}

pub fn too_many_calls() -> Error {
    Error::failed(format!(
        "It made more than {} calls, which is the limit. Many actions take a list, such as `ids`, in one call.",
        limits::CALLS
    ))
}
