//! The MCP resources, which have the same names as in the TypeScript server, and the completion of
//! a shortcut's name.

use jiff::ZonedDateTime;
use percent_encoding::percent_decode_str;
use rmcp::RoleServer;
use rmcp::model::{
    CompleteRequestParams, CompleteResult, CompletionInfo, ErrorData, Reference, Resource,
    ResourceContents, ResourceTemplate,
};
use rmcp::service::RequestContext;
use serde_json::{Value, json};

use super::Server;
use crate::shortcuts::{AVAILABLE, PROFILE, STATISTICS};
use crate::text::dates::local_iso;
use crate::text::{fold_accents, quoted};

const SYSTEM_STATE: &str = "context://system/current";
const RUNS: &str = "shortcuts://runs/";
const NO_LIMIT: u32 = u32::MAX;

pub fn listed() -> Vec<Resource> {
    [
        (
            AVAILABLE.uri,
            AVAILABLE.mime_type,
            "Current shortcuts list",
            "Each shortcut's id and what it has been used for.",
        ),
        (
            SYSTEM_STATE,
            "application/json",
            "Live system state",
            "The local day, time and time zone.",
        ),
        (
            STATISTICS.uri,
            STATISTICS.mime_type,
            "Execution statistics & insights",
            "Success rates, timings and trends of past runs.",
        ),
        (
            PROFILE.uri,
            PROFILE.mime_type,
            "User preferences & usage patterns",
            "Favourite shortcuts, patterns and current projects.",
        ),
    ]
    .map(|(uri, mime_type, name, about)| {
        Resource::new(uri, name)
            .with_mime_type(mime_type)
            .with_description(about)
    })
    .into()
}

pub fn runs_template() -> ResourceTemplate {
    ResourceTemplate::new(format!("{RUNS}{{name}}"), "Per-shortcut execution data")
        .with_mime_type("text/plain")
        .with_description("One shortcut's statistics and latest runs.")
}

impl Server {
    pub(super) async fn resource(
        &self,
        uri: &str,
        request: &RequestContext<RoleServer>,
    ) -> Result<ResourceContents, ErrorData> {
        let section = [AVAILABLE, STATISTICS, PROFILE]
            .into_iter()
            .find(|resource| resource.uri == uri);
        let (value, mime_type) = if let Some(section) = section {
            let mut output = self
                .read(
                    "shortcuts.usage",
                    json!({"resources": [section.key], "limit": NO_LIMIT}),
                    request,
                )
                .await?;
            let mut value = output.value[section.key].take();
            // The keys of the list are shortcuts' names, so it has no place for a note.
            if section != AVAILABLE {
                add_notes(&mut value, output.notes);
            }
            (value, section.mime_type)
        } else if let Some(name) = uri.strip_prefix(RUNS).filter(|name| !name.is_empty()) {
            let name = percent_decode_str(name).decode_utf8_lossy();
            let arguments =
                json!({"resources": ["statistics", "history"], "shortcut": name, "limit": 50});
            let mut output = self.read("shortcuts.usage", arguments, request).await?;
            add_notes(&mut output.value, output.notes);
            (output.value, "text/plain")
        } else if uri == SYSTEM_STATE {
            (system_state(), "application/json")
        } else {
            return Err(ErrorData::resource_not_found(
                format!("There is no resource {}.", quoted(uri)),
                None,
            ));
        };
        Ok(ResourceContents::text(value.to_string(), uri).with_mime_type(mime_type))
    }

    /// Completes a shortcut's name: first the names that start with the typed text, then those that
    /// contain it.
    pub(super) async fn complete_name(
        &self,
        typed: &CompleteRequestParams,
        request: &RequestContext<RoleServer>,
    ) -> Result<CompleteResult, ErrorData> {
        if !matches!(&typed.r#ref, Reference::Resource(template) if template.uri.starts_with(RUNS))
        {
            return Ok(CompleteResult::default());
        }
        let output = self
            .read(
                "shortcuts.usage",
                json!({"resources": [AVAILABLE.key]}),
                request,
            )
            .await?;
        let wanted = fold_accents(&typed.argument.value);
        let names = output.value[AVAILABLE.key]
            .as_object()
            .into_iter()
            .flat_map(|shortcuts| shortcuts.keys());
        let mut matches: Vec<_> = names
            .filter_map(|name| Some((fold_accents(name).find(&wanted)? > 0, name)))
            .collect();
        matches.sort_by_key(|(is_inside, _)| *is_inside);
        let mut completion = CompletionInfo::default();
        completion.values = matches
            .iter()
            .take(CompletionInfo::MAX_VALUES)
            .map(|(_, name)| (*name).clone())
            .collect();
        completion.total = matches.len().try_into().ok();
        completion.has_more = Some(matches.len() > completion.values.len());
        Ok(CompleteResult::new(completion))
    }
}

/// Adds the notes as `warnings`, so that a damaged store does not pass for an empty one.
fn add_notes(value: &mut Value, notes: Vec<String>) {
    if !notes.is_empty() {
        value["warnings"] = json!(notes);
    }
}

fn system_state() -> Value {
    let now = ZonedDateTime::now();
    json!({
        "dayOfWeek": now.weekday().to_sunday_zero_offset(),
        "hour": now.hour(),
        "localTime": local_iso(&now),
        "timestamp": format!("{:.3}", now.timestamp()),
        "timezone": now.time_zone().iana_name().map_or_else(|| now.offset().to_string(), str::to_owned),
    })
}
