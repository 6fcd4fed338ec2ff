//! Converts the toolbox's tools, calls and replies to and from rmcp's types.

use base64::prelude::{BASE64_STANDARD, Engine};
use rmcp::RoleServer;
use rmcp::model::{
    CallToolResult, ContentBlock, ErrorData, JsonObject, ProgressNotificationParam,
    ResourceContents, Tool, ToolAnnotations,
};
use rmcp::service::RequestContext;
use serde_json::{Value, json};
use tokio::sync::mpsc;

use super::{Server, toolbox};
use crate::mcp::jobs::Waiter;
use crate::mcp::reply::{Part, Reply};
use crate::policy::Effect;
use crate::text::quoted;

/// The key in a failed result's `_meta` by which a program can tell errors apart.
const ERROR_KIND: &str = "shortcuts-mcp/error";

impl Server {
    pub(super) async fn run(
        &self,
        tool: &toolbox::Tool,
        arguments: Option<JsonObject>,
        request: &RequestContext<RoleServer>,
    ) -> CallToolResult {
        let token = request.meta.get_progress_token();
        let (sender, mut statuses) = mpsc::unbounded_channel();
        let waiter = Waiter {
            cancel: &request.ct,
            progress: token.is_some().then_some(sender),
        };
        let forward = async {
            let mut count = 0.0;
            while let Some((status, token)) = statuses.recv().await.zip(token.clone()) {
                count += 1.0;
                // A client that has gone needs no progress.
                let _ = request
                    .peer
                    .notify_progress(
                        ProgressNotificationParam::new(token, count).with_message(status),
                    )
                    .await;
            }
        };
        let arguments = arguments.map_or(Value::Null, Value::Object);
        result(tokio::join!(self.toolbox.call(tool, arguments, waiter), forward).0)
    }

    pub(super) fn unknown_tool(&self, name: &str) -> ErrorData {
        let names: Vec<&str> = self.listed.iter().map(|tool| &*tool.name).collect();
        let advice = match self.toolbox.dispatcher().catalog().get(name) {
            Ok(action) if names.contains(&"run_action") => format!(
                "Call run_action with {{\"action\":\"{}\",\"arguments\":{{…}}}}",
                action.id
            ),
            _ => format!("The tools are {}", names.join(", ")),
        };
        ErrorData::invalid_params(
            format!("There is no tool {}. {advice}.", quoted(name)),
            None,
        )
    }
}

/// Returns the tool's entry in `tools/list`. The schema is moved out of `tool`, as nothing else
/// needs it.
pub(super) fn definition(tool: &mut toolbox::Tool) -> Tool {
    let hints = ToolAnnotations::new()
        .read_only(tool.effect == Effect::Read)
        .open_world(tool.open_world);
    Tool::new(
        tool.name.clone(),
        tool.description.clone(),
        tool.schema
            .as_object_mut()
            .map(std::mem::take)
            .unwrap_or_default(),
    )
    .with_annotations(hints)
}

fn result(reply: Reply) -> CallToolResult {
    let block = |part| match part {
        Part::Text(text) => ContentBlock::text(text),
        Part::Image(image) => {
            ContentBlock::image(BASE64_STANDARD.encode(image.bytes), image.mime_type)
        }
        Part::Resource(resource, text) => ContentBlock::resource(
            ResourceContents::text(text, resource.uri).with_mime_type(resource.mime_type),
        ),
    };
    let content = reply.parts.into_iter().map(block).collect();
    let Some(kind) = reply.error else {
        return CallToolResult::success(content);
    };
    let meta = JsonObject::from_iter([(ERROR_KIND.to_owned(), json!(kind))]);
    CallToolResult::error(content).with_meta(Some(meta.into()))
}
