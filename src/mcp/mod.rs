//! Serves MCP over stdio. This is the only module that knows rmcp.

mod jobs;
mod prompt;
mod reply;
mod request_limits;
mod resources;
mod stdio;
mod toolbox;
mod tools;
mod transport;

#[cfg(fuzzing)]
pub use self::request_limits::RequestScanner;

use std::sync::Arc;
use std::time::Duration;

use rmcp::model::*;
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{RoleServer, ServerHandler, ServiceExt};
use serde_json::Value;
use tokio_util::sync::CancellationToken;

use crate::action::{Dispatcher, Output};
use crate::discovery::Discovery;
use crate::error::{Error, ErrorKind};
use crate::mcp::toolbox::Toolbox;

/// After stdin closes, calls get this long to answer. Clients send SIGTERM after 2 s.
const EOF_GRACE: Duration = Duration::from_millis(900);

struct Server {
    toolbox: Toolbox,
    tools: Vec<toolbox::Tool>,
    /// The same tools, as `tools/list` gives them.
    listed: Vec<Tool>,
}

/// Serves until the client closes stdin. The caller then shuts the dispatcher down.
pub async fn serve(
    dispatcher: Arc<Dispatcher>,
    discovery: Arc<Discovery>,
    job_after: Duration,
) -> anyhow::Result<()> {
    let toolbox = Toolbox::new(Arc::clone(&dispatcher), discovery, job_after);
    let mut tools = toolbox.tools().await;
    let listed = tools.iter_mut().map(tools::definition).collect();
    let closed = CancellationToken::new();
    let transport = transport::stdio(closed.clone())?;
    let server = Server {
        toolbox,
        tools,
        listed,
    };
    let service = async {
        match server.serve(transport).await {
            Ok(running) => Ok(running.waiting().await.map(drop)?),
            // A client that only probes with `server/discover` leaves like this.
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            // rmcp's text for this error would put the client's message in the log.
            Err(ServerInitializeError::ExpectedInitializeRequest(_)) => Err(anyhow::anyhow!(
                "The client's first message did not start an MCP session."
            )),
            Err(error) => Err(error.into()),
        }
    };
    // rmcp would wait 5 s for running calls, and the client would kill us with children alive.
    let give_up = async {
        closed.cancelled().await;
        tokio::time::sleep(EOF_GRACE).await;
        dispatcher.cancel_calls().await;
        tokio::time::sleep(Duration::from_millis(100)).await;
    };
    tokio::select! {
        ended = service => ended,
        () = give_up => Ok(()),
    }
}

impl Server {
    /// Runs an action for a resource, the prompt or a completion, so that the policy binds those
    /// too.
    async fn read(
        &self,
        action: &str,
        arguments: Value,
        request: &RequestContext<RoleServer>,
    ) -> Result<Output, ErrorData> {
        let dispatcher = self.toolbox.dispatcher();
        let run = dispatcher.run(action, arguments, dispatcher.context(usize::MAX));
        let result = request.ct.run_until_cancelled(run).await;
        result
            .unwrap_or_else(|| Err(Error::cancelled_before_start()))
            .map_err(|error| match error.kind {
                ErrorKind::BadInput | ErrorKind::NotFound | ErrorKind::Refused => {
                    ErrorData::invalid_params(error.message, None)
                }
                _ => ErrorData::internal_error(error.message, None),
            })
    }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        let capabilities = ServerCapabilities::builder()
            .enable_completions()
            .enable_prompts()
            .enable_resources()
            .enable_tools();
        ServerConfig::new(capabilities.build())
            .with_server_info(Implementation::new("Shortcuts", env!("CARGO_PKG_VERSION")))
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(self.listed.clone()))
    }

    async fn call_tool(
        &self,
        call: CallToolRequestParams,
        request: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let Some(tool) = self.tools.iter().find(|tool| tool.name == call.name) else {
            return Err(self.unknown_tool(&call.name));
        };
        Ok(self.run(tool, call.arguments, &request).await.into())
    }

    async fn list_resources(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListResourcesResult, ErrorData> {
        Ok(ListResourcesResult::with_all_items(resources::listed()))
    }

    async fn list_resource_templates(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListResourceTemplatesResult, ErrorData> {
        Ok(ListResourceTemplatesResult::with_all_items(vec![
            resources::runs_template(),
        ]))
    }

    async fn read_resource(
        &self,
        read: ReadResourceRequestParams,
        request: RequestContext<RoleServer>,
    ) -> Result<ReadResourceResponse, ErrorData> {
        Ok(ReadResourceResult::new(vec![self.resource(&read.uri, &request).await?]).into())
    }

    async fn list_prompts(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListPromptsResult, ErrorData> {
        Ok(ListPromptsResult::with_all_items(vec![prompt::listed()]))
    }

    async fn get_prompt(
        &self,
        get: GetPromptRequestParams,
        request: RequestContext<RoleServer>,
    ) -> Result<GetPromptResponse, ErrorData> {
        Ok(self.recommendation(get, &request).await?.into())
    }

    async fn complete(
        &self,
        typed: CompleteRequestParams,
        request: RequestContext<RoleServer>,
    ) -> Result<CompleteResult, ErrorData> {
        self.complete_name(&typed, &request).await
    }
}
