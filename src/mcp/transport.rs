//! Wraps rmcp's stdio transport, which neither signals the end of input nor answers every request
//! that it drops. This wrapper signals the end, and answers an oversized request with an error.

use std::io::{self, Cursor};
use std::sync::Arc;

use futures_util::stream;
use memchr::memmem;
use parking_lot::Mutex;
use rmcp::RoleServer;
use rmcp::model::{
    ClientJsonRpcMessage, ClientRequest, ErrorData, JsonObject, RequestId, ServerJsonRpcMessage,
};
use rmcp::transport::Transport;
use rmcp::transport::async_rw::AsyncRwTransport;
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;
use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncReadExt, BufReader};
use tokio::sync::mpsc;
use tokio_util::io::StreamReader;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use super::request_limits::{MAX_BYTES, RequestScanner};
use super::stdio;
use crate::text::replace_lone_surrogates;

const PIECE_BYTES: usize = 64 << 10;

struct LimitedTransport<Inner> {
    inner: Inner,
    refusals: mpsc::Receiver<ServerJsonRpcMessage>,
    refusing: TaskTracker,
    /// The id and the arguments that `lift_arguments` took out of the latest line.
    lifted: Arc<Mutex<Option<(RequestId, JsonObject)>>>,
}

/// Returns the transport over stdin and stdout, which cancels `closed` at the end of input.
pub fn stdio(
    closed: CancellationToken,
) -> io::Result<impl Transport<RoleServer, Error = io::Error>> {
    let (stdin, stdout) = (stdio::input()?, stdio::output()?);
    let (refuse, refusals) = mpsc::channel(1);
    let reader = BufReader::with_capacity(PIECE_BYTES, stdin);
    let lifted = Arc::new(Mutex::new(None));
    let state = (reader, refuse, Arc::clone(&lifted), closed.drop_guard());
    let lines = stream::try_unfold(state, |mut state| async {
        let (reader, refuse, lifted, _) = &mut state;
        let mut line = next_line(reader, refuse).await?;
        *lifted.lock() = line.as_mut().and_then(lift_arguments);
        io::Result::Ok(line.map(|line| (Cursor::new(line), state)))
    });
    let inner = AsyncRwTransport::new_server(StreamReader::new(Box::pin(lines)), stdout);
    Ok(LimitedTransport {
        inner: inner.with_max_line_length(usize::MAX),
        refusals,
        refusing: TaskTracker::new(),
        lifted,
    })
}

/// Returns the next line that is within the limits, and sends a refusal for each line that is not.
async fn next_line(
    reader: &mut (impl AsyncBufRead + Unpin),
    refuse: &mpsc::Sender<ServerJsonRpcMessage>,
) -> io::Result<Option<Vec<u8>>> {
    let (mut line, mut outline) = (Vec::new(), RequestScanner::default());
    loop {
        let start = line.len().min(MAX_BYTES);
        line.truncate(start);
        let mut piece = reader.take(PIECE_BYTES as u64);
        let at_end = piece.read_until(b'\n', &mut line).await? == 0;
        outline.add(&line[start..]);
        if at_end && line.is_empty() {
            return Ok(None);
        } else if at_end {
            line.push(b'\n');
        } else if !line.ends_with(b"\n") {
            continue;
        }
        let Some(excess) = outline.excess() else {
            replace_lone_surrogates(&mut line);
            return Ok(Some(without_null_parameters(&line).unwrap_or(line)));
        };
        let error = ErrorData::invalid_request(excess, None);
        let refusal = ServerJsonRpcMessage::error(error, outline.id());
        refuse.send(refusal).await.map_err(io::Error::other)?;
        (line, outline) = Default::default();
    }
}

/// Drops each parameter that is `null`, such as `arguments`. Some clients write that for a
/// parameter that they leave out, and rmcp refuses it. Returns `None` if there is none to drop.
fn without_null_parameters(line: &[u8]) -> Option<Vec<u8>> {
    // A line is long because of its arguments, and parsing those twice would be slow.
    memmem::find(line, b"null").filter(|_| line.len() <= PIECE_BYTES)?;
    let mut request: JsonObject = serde_json::from_slice(line).ok()?;
    match request.get_mut("params")? {
        Value::Null => drop(request.shift_remove("params")),
        Value::Object(given) if given.values().any(Value::is_null) => {
            given.retain(|_, value| !value.is_null());
        }
        _ => return None,
    }
    Some(format!("{}\n", Value::Object(request)).into_bytes())
}

/// Takes a long call's arguments out of its line, as rmcp would copy them six times over.
fn lift_arguments(line: &mut Vec<u8>) -> Option<(RequestId, JsonObject)> {
    #[derive(Deserialize)]
    struct Call<'a> {
        id: RequestId,
        method: &'a str,
        params: Params<'a>,
    }
    #[derive(Deserialize)]
    struct Params<'a> {
        #[serde(borrow)]
        arguments: &'a RawValue,
    }
    let long = Some(&*line).filter(|line| line.len() > PIECE_BYTES)?;
    let call = serde_json::from_slice(long).ok();
    let Call { id, params, .. } = call.filter(|call: &Call| call.method == "tools/call")?;
    let written = params.arguments.get();
    let arguments = serde_json::from_str(written).ok()?;
    let start = written.as_ptr().addr() - line.as_ptr().addr();
    *line = [&line[..start], b"{}", &line[start + written.len()..]].concat();
    Some((id, arguments))
}

impl<Inner: Transport<RoleServer>> Transport<RoleServer> for LimitedTransport<Inner> {
    type Error = Inner::Error;

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = Result<(), Self::Error>> + Send + 'static {
        self.inner.send(message)
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        let mut message = loop {
            tokio::select! {
                biased;
                // The refusal is sent from a task, since this future may be dropped at any time.
                Some(refusal) = self.refusals.recv() => drop(self.refusing.spawn(self.inner.send(refusal))),
                message = self.inner.receive() => break message,
            }
        };
        if message.is_none() {
            // The last line may have been refused.
            if let Ok(refusal) = self.refusals.try_recv() {
                self.refusing.spawn(self.inner.send(refusal));
            }
            self.refusing.close();
            self.refusing.wait().await;
        }
        if let Some(ClientJsonRpcMessage::Request(sent)) = &mut message
            && let ClientRequest::CallToolRequest(call) = &mut sent.request
            && let Some((_, arguments)) = self.lifted.lock().take_if(|(id, _)| *id == sent.id)
        {
            call.params.arguments = Some(arguments);
        }
        message
    }

    fn close(&mut self) -> impl Future<Output = Result<(), Self::Error>> + Send {
        self.inner.close()
    }
}
