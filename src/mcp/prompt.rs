//! The prompt "Recommend a Shortcut", which gives the model the user's task, the best candidates
//! and their statistics.

use rmcp::RoleServer;
use rmcp::model::{
    ErrorData, GetPromptRequestParams, GetPromptResult, Prompt, PromptArgument, PromptMessage, Role,
};
use rmcp::service::RequestContext;
use serde_json::{Value, json};

use super::Server;
use crate::text::quoted;
use crate::text::rank::MAX_QUERY_WORDS;
use crate::text::shorten;

const NAME: &str = "Recommend a Shortcut";
const MAX_QUERY_CHARS: usize = 1000;
const CANDIDATES: usize = 10;
/// How many shortcuts are shown when no word of the task matches, and the model must judge alone.
const UNRANKED_CANDIDATES: usize = 50;

pub fn listed() -> Prompt {
    let arguments = vec![
        PromptArgument::new("task_description")
            .with_description("What you want to get done")
            .with_required(true),
        PromptArgument::new("context")
            .with_description("The input that you have, or the output that you need")
            .with_required(false),
    ];
    Prompt::new(
        NAME,
        Some(
            "Choose the best of your shortcuts for a task, by name, past purposes and track record.",
        ),
        Some(arguments),
    )
}

impl Server {
    pub(super) async fn recommendation(
        &self,
        get: GetPromptRequestParams,
        request: &RequestContext<RoleServer>,
    ) -> Result<GetPromptResult, ErrorData> {
        if get.name != NAME {
            return Err(ErrorData::invalid_params(
                format!("There is no prompt {}, only \"{NAME}\".", quoted(&get.name)),
                None,
            ));
        }
        let arguments = get.arguments.unwrap_or_default();
        let argument = |name| {
            arguments
                .get(name)
                .and_then(Value::as_str)
                .filter(|text| !text.trim().is_empty())
        };
        let task = argument("task_description").ok_or_else(|| {
            ErrorData::invalid_params("The argument `task_description` is missing.", None)
        })?;

        // A search refuses a long query, and would rank by its first words anyway.
        let words = Vec::from_iter(task.split_whitespace().take(MAX_QUERY_WORDS));
        let query = shorten(&words.join(" "), MAX_QUERY_CHARS);
        let mut found = self
            .read(
                "shortcuts.list",
                json!({"query": query, "limit": CANDIDATES}),
                request,
            )
            .await?
            .value;
        if found["total"] == 0 {
            found = self
                .read(
                    "shortcuts.list",
                    json!({"limit": UNRANKED_CANDIDATES}),
                    request,
                )
                .await?
                .value;
        }
        let usage = self
            .read(
                "shortcuts.usage",
                json!({"resources": ["statistics"], "limit": u32::MAX}),
                request,
            )
            .await?
            .value;
        let statistics = &usage["statistics"];

        let mut lines = vec![format!("Task: {task}")];
        lines.extend(argument("context").map(|context| format!("Context: {context}")));
        lines.push("\nCandidates from my Shortcuts, with their records (times in ms):".to_owned());
        let candidates = found["shortcuts"].as_array().into_iter().flatten();
        lines.extend(candidates.map(|candidate| {
            with_record(candidate.clone(), &statistics["per-shortcut"]).to_string()
        }));
        lines.push(format!(
            "\nIt is {}. Usually run at this hour, with how often: {}",
            statistics["now"].as_str().unwrap_or_default(),
            statistics["usual-at-this-hour"]
        ));
        lines.push(
            "\nRecommend the one that fits best, by its exact name, and say what input it needs. Between equals, prefer \
             the one that succeeds more often. If none clearly fits, search with list_shortcuts or ask me."
                .to_owned(),
        );
        Ok(GetPromptResult::new(vec![PromptMessage::new_text(
            Role::User,
            lines.join("\n"),
        )]))
    }
}

fn with_record(mut candidate: Value, records: &Value) -> Value {
    let text = |key: &str| candidate[key].as_str().unwrap_or_default();
    // Shortcuts that share a name are filed under name and id.
    let record = records
        .get(format!("{} ({})", text("name"), text("id")))
        .or(records.get(text("name")))
        .cloned();
    if let Some(record) = record {
        candidate["record"] = record;
    }
    candidate
}
