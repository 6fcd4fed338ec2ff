use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, ExitStatus};
use std::sync::mpsc::{Receiver, channel};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use super::{ErrorKind, PATIENCE, eventually};

pub struct Client {
    server: Child,
    messages: Receiver<Value>,
    /// Notifications, and replies that nobody has waited for yet.
    pub unread: Vec<Value>,
    /// Sent with each request in the lifecycle that has no handshake.
    meta: Option<Value>,
    last_id: u64,
}

/// A tool's result.
pub struct Reply(pub Value);

impl Client {
    pub fn with_handshake(command: Command) -> Self {
        let mut client = Self::start(command, None);
        let hello = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "tests", "version": "1"}});
        client.result("initialize", hello);
        client.notify("notifications/initialized", json!({}));
        client
    }

    pub fn stateless(command: Command) -> Self {
        let meta = json!({
            "io.modelcontextprotocol/protocolVersion": "2026-07-28",
            "io.modelcontextprotocol/clientCapabilities": {},
            "io.modelcontextprotocol/clientInfo": {"name": "tests", "version": "1"},
        });
        Self::start(command, Some(meta))
    }

    fn start(mut command: Command, meta: Option<Value>) -> Self {
        let mut server = command.spawn().expect("start");
        let stdout = BufReader::new(server.stdout.take().expect("stdout"));
        let (sender, messages) = channel();
        std::thread::spawn(move || {
            // A line cut short by a kill is dropped; any other would be missed by the test.
            let mut parsed = stdout
                .lines()
                .map_while(|line| serde_json::from_str(&line.ok()?).ok());
            parsed.try_for_each(|message| sender.send(message))
        });
        Self {
            server,
            messages,
            unread: Vec::new(),
            meta,
            last_id: 0,
        }
    }

    pub fn write_line(&mut self, line: &str) {
        self.server
            .stdin
            .as_mut()
            .expect("stdin")
            .write_all(format!("{line}\n").as_bytes())
            .expect("send");
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.write_line(&json!({"jsonrpc": "2.0", "method": method, "params": params}).to_string());
    }

    pub fn send(&mut self, method: &str, mut params: Value) -> u64 {
        if let Some(meta) = &self.meta {
            params["_meta"] = meta.clone();
        }
        self.last_id += 1;
        self.write_line(
            &json!({"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params})
                .to_string(),
        );
        self.last_id
    }

    pub fn response(&mut self, id: u64) -> Value {
        loop {
            if let Some(position) = self.unread.iter().position(|message| message["id"] == id) {
                return self.unread.remove(position);
            }
            self.unread
                .push(self.messages.recv_timeout(PATIENCE).expect("a response"));
        }
    }

    #[track_caller]
    pub fn result(&mut self, method: &str, params: Value) -> Value {
        let id = self.send(method, params);
        let mut response = self.response(id);
        assert!(response["error"].is_null(), "{response}");
        response["result"].take()
    }

    #[track_caller]
    pub fn protocol_error(&mut self, method: &str, params: Value) -> String {
        let id = self.send(method, params);
        self.response(id)["error"]["message"]
            .as_str()
            .expect("an error")
            .to_owned()
    }

    pub fn start_call(&mut self, tool: &str, arguments: Value) -> u64 {
        self.send("tools/call", json!({"name": tool, "arguments": arguments}))
    }

    pub fn reply(&mut self, id: u64) -> Reply {
        Reply(self.response(id)["result"].take())
    }

    pub fn call(&mut self, tool: &str, arguments: Value) -> Reply {
        Reply(self.result("tools/call", json!({"name": tool, "arguments": arguments})))
    }

    pub fn action(&mut self, action: &str, arguments: Value) -> Reply {
        self.call(
            "run_action",
            json!({"action": action, "arguments": arguments}),
        )
    }

    pub fn run(&mut self, name: &str) -> Reply {
        self.call("run_shortcut", json!({"name": name}))
    }

    pub fn usage(&mut self, arguments: Value) -> Reply {
        self.call("shortcuts_usage", arguments)
    }

    pub fn tools(&mut self) -> Vec<Value> {
        self.result("tools/list", json!({}))["tools"]
            .as_array()
            .expect("tools")
            .clone()
    }

    /// How many tools start with `prefix`, and the bytes that they take in the list.
    pub fn tools_share(&mut self, prefix: &str) -> (usize, usize) {
        let mut tools = self.tools();
        tools.retain(|tool| {
            tool["name"]
                .as_str()
                .is_some_and(|name| name.starts_with(prefix))
        });
        (tools.len(), json!(tools).to_string().len())
    }

    pub fn resource(&mut self, uri: &str) -> Value {
        let read = self.result("resources/read", json!({"uri": uri}));
        serde_json::from_str(read["contents"][0]["text"].as_str().expect("text")).expect("JSON")
    }

    pub fn children(&self) -> Vec<Pid> {
        let listed = Command::new("ps")
            .args(["-A", "-o", "ppid=", "-o", "pid="])
            .output()
            .expect("ps");
        let own = self.server.id().to_string();
        let child = |line: &str| {
            let (parent, pid) = line.trim().split_once(' ')?;
            Pid::from_raw(pid.trim().parse().ok().filter(|_| parent == own)?)
        };
        String::from_utf8_lossy(&listed.stdout)
            .lines()
            .filter_map(child)
            .collect()
    }

    pub fn close_stdin(&mut self) {
        self.server.stdin.take();
    }

    pub fn pid(&self) -> Pid {
        Pid::from_child(&self.server)
    }

    pub fn signal(&self, signal: Signal) {
        kill_process(self.pid(), signal).expect("signal");
    }

    /// Waits for the server to exit, and reads all that it sent.
    pub fn exit_status(&mut self) -> ExitStatus {
        eventually("the server exits", || {
            self.server.try_wait().expect("wait").is_some()
        });
        self.unread.extend(self.messages.iter());
        self.server.wait().expect("wait")
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        self.close_stdin();
        let _ = self.server.wait();
    }
}

pub(super) fn without_change(mut result: Value) -> Value {
    if let Some(fields) = result.as_object_mut() {
        fields.shift_remove("change");
    }
    result
}

impl Reply {
    fn blocks(&self, kind: &str) -> Vec<&Value> {
        self.0["content"]
            .as_array()
            .expect("content")
            .iter()
            .filter(|block| block["type"] == kind)
            .collect()
    }

    pub fn texts(&self) -> Vec<&str> {
        self.blocks("text")
            .into_iter()
            .filter_map(|block| block["text"].as_str())
            .collect()
    }

    pub fn images(&self) -> Vec<&Value> {
        self.blocks("image")
    }

    /// All the text of a success, notes included.
    #[track_caller]
    pub fn ok(&self) -> String {
        assert_eq!(self.0["isError"], false, "{}", self.0);
        self.texts().join("\n")
    }

    /// The data of a success, without [`Self::change`], which is different each time.
    #[track_caller]
    pub fn json(&self) -> Value {
        without_change(self.whole_json())
    }

    /// The id of the change in the journal.
    #[track_caller]
    pub fn change(&self) -> String {
        let id = self.whole_json()["change"].as_str().map(str::to_owned);
        id.unwrap_or_else(|| panic!("no change in {}", self.0))
    }

    #[track_caller]
    pub fn whole_json(&self) -> Value {
        serde_json::from_str(self.texts().first().unwrap_or(&&*self.ok()))
            .unwrap_or_else(|_| panic!("not JSON: {}", self.0))
    }

    #[track_caller]
    pub fn embedded(&self, uri: &str) -> Value {
        let found = self
            .blocks("resource")
            .into_iter()
            .find(|block| block["resource"]["uri"] == uri);
        let text = found
            .and_then(|block| block["resource"]["text"].as_str())
            .unwrap_or_else(|| panic!("no {uri} in {}", self.0));
        serde_json::from_str(text).expect("JSON")
    }

    /// The text of an error, which must be of this kind.
    #[track_caller]
    pub fn fails(&self, kind: ErrorKind) -> String {
        self.fails_with_one_of(&[kind])
    }

    /// For a call whose kind of error the test cannot fix, as in a race.
    #[track_caller]
    pub fn fails_with_one_of(&self, kinds: &[ErrorKind]) -> String {
        let found = &self.0["_meta"]["shortcuts-mcp/error"];
        let is_expected = kinds.iter().any(|kind| *found == json!(kind));
        assert!(is_expected, "expected {kinds:?}, not {found}: {}", self.0);
        assert_eq!(self.0["isError"], true, "{}", self.0);
        self.texts().join("\n")
    }

    /// The job that the last text names.
    #[track_caller]
    pub fn job(&self) -> String {
        let text = self.texts().join("\n");
        text[text.rfind("job-").expect("a job id")..][..12].to_owned()
    }
}
