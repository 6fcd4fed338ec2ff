use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

use super::Client;
use super::client::without_change;

const SERVER: &str = env!("CARGO_BIN_EXE_shortcuts-mcp");

pub struct Mac {
    root: PathBuf,
    variables: Vec<(String, String)>,
    _folder: TempDir,
}

/// A finished command.
pub struct Ran {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Mac {
    pub fn sample() -> Self {
        Self::init(|_, _| ())
    }

    pub fn large() -> Self {
        Self::init(|init, _| _ = init.arg("--large"))
    }

    pub fn large_without_full_disk_access() -> Self {
        Self::init(|init, _| _ = init.args(["--large", "--no-full-disk-access"]))
    }

    /// The sample Mac, with its content made and its server run in this `TZ`.
    pub fn sample_in_zone(zone: &str) -> Self {
        Self::init(|init, _| _ = init.env("TZ", zone)).variable("TZ", zone)
    }

    /// With Apple's own dictionaries installed, which are [outside data](super::outside_data).
    pub fn with_real_dictionaries() -> Self {
        let folder = super::outside_data("sdef");
        Self::init(|init, _| _ = init.arg("--dictionaries").arg(folder))
    }

    pub fn described(description: Value) -> Self {
        Self::init(|init, folder| {
            let file = folder.join("description.json");
            fs::write(&file, description.to_string()).expect("description");
            init.arg("--from").arg(file);
        })
    }

    pub fn with_shortcuts(shortcuts: Value) -> Self {
        Self::described(serde_json::json!({"shortcuts": shortcuts}))
    }

    fn init(describe: impl FnOnce(&mut Command, &Path)) -> Self {
        let folder = TempDir::with_prefix("mac-").expect("folder");
        let root = folder
            .path()
            .canonicalize()
            .expect("real path")
            .join("root");
        let mut init = Command::new(Path::new(SERVER).with_file_name("macsim"));
        describe(init.arg("init").arg(&root), folder.path());
        let output = init
            .output()
            .expect("macsim is built by `cargo test --workspace`");
        assert!(
            output.status.success(),
            "{}",
            String::from_utf8_lossy(&output.stderr)
        );
        fs::create_dir(root.join("tmp")).expect("tmp");
        Self {
            root,
            variables: Vec::new(),
            _folder: folder,
        }
    }

    /// Sets `SHORTCUTS_MCP_<name>` for whatever starts from now on.
    pub fn set(self, name: &str, value: &str) -> Self {
        self.variable(&format!("SHORTCUTS_MCP_{name}"), value)
    }

    pub fn variable(mut self, name: &str, value: &str) -> Self {
        self.variables.push((name.to_owned(), value.to_owned()));
        self
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn home(&self, path: &str) -> PathBuf {
        self.root.join("Users/me").join(path)
    }

    pub fn store(&self, path: &str) -> PathBuf {
        self.home(".shortcuts-mcp").join(path)
    }

    /// Writes a file in the home folder, with any folders above it.
    pub fn write(&self, path: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.home(path);
        fs::create_dir_all(path.parent().expect("parent")).expect("folders");
        fs::write(&path, contents).expect("write");
        path
    }

    pub fn edit(&self, change: impl FnOnce(&mut Value)) {
        let (file, spare) = (self.root.join("mac.json"), self.root.join("mac.new"));
        let mut description =
            serde_json::from_slice(&fs::read(&file).expect("mac.json")).expect("JSON");
        change(&mut description);
        fs::write(&spare, description.to_string())
            .and_then(|()| fs::rename(spare, file))
            .expect("mac.json");
    }

    /// One of the simulator's logs: `runs`, `finished`, `dialogs` or `opened`.
    pub fn log(&self, name: &str) -> Vec<Value> {
        json_lines(&self.root.join(format!("{name}.jsonl")))
    }

    /// Changes how one app behaves.
    pub fn edit_app(&self, bundle_id: &str, behaviour: Value) {
        self.edit(|mac| mac["apps"][bundle_id] = behaviour);
    }

    /// What a simulated app holds.
    pub fn content(&self, bundle_id: &str) -> Value {
        let stored = fs::read(self.root.join(format!("state/{bundle_id}.json")));
        serde_json::from_slice(&stored.expect("content")).expect("JSON")
    }

    pub fn edit_content(&self, bundle_id: &str, change: impl FnOnce(&mut Value)) {
        let mut content = self.content(bundle_id);
        change(&mut content);
        let file = self.root.join(format!("state/{bundle_id}.json"));
        fs::write(file, content.to_string()).expect("content");
    }

    /// Does `status`, `launch`, `show` or `quit` as the user, and returns the app's state.
    pub fn user(&self, does: &str, bundle_id: &str) -> Value {
        let mut macsim = Command::new(Path::new(SERVER).with_file_name("macsim"));
        let output = macsim
            .arg("app")
            .arg(&self.root)
            .args([bundle_id, does])
            .output()
            .expect("macsim");
        serde_json::from_slice(&output.stdout).expect("the app's state")
    }

    /// How many processes and Apple events `work` costs.
    pub fn cost_of(&self, work: impl FnOnce()) -> (usize, usize) {
        let before = self.events().len();
        work();
        let count = |kind| {
            self.events()[before..]
                .lines()
                .filter(|line| line.starts_with(kind))
                .count()
        };
        (count("spawn"), count("event"))
    }

    pub fn events(&self) -> String {
        fs::read_to_string(self.root.join("events.log")).expect("events.log")
    }

    pub fn history(&self) -> Vec<Value> {
        json_lines(&self.store("history.jsonl"))
    }

    pub fn temporary_files(&self) -> usize {
        fs::read_dir(self.root.join("tmp")).expect("tmp").count()
    }

    pub fn command(&self) -> Command {
        let mut command = Command::new(SERVER);
        command
            .env_clear()
            .env("SHORTCUTS_MCP_SYSROOT", &self.root)
            .env("HOME", self.root.join("Users/me"))
            .env("TMPDIR", self.root.join("tmp"))
            .env("TZ", "UTC")
            .envs(self.variables.iter().cloned())
            .current_dir(self.home(""))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped());
        command
    }

    pub fn connect(&self) -> Client {
        Client::with_handshake(self.command())
    }

    pub fn cli(&self, arguments: &[&str]) -> Ran {
        self.cli_with_stdin(arguments, "")
    }

    pub fn cli_with_stdin(&self, arguments: &[&str], stdin: &str) -> Ran {
        let mut child = self
            .command()
            .args(arguments)
            .stderr(Stdio::piped())
            .spawn()
            .expect("start");
        child
            .stdin
            .take()
            .expect("stdin")
            .write_all(stdin.as_bytes())
            .expect("stdin");
        let output = child.wait_with_output().expect("wait");
        let text = |bytes| String::from_utf8(bytes).expect("UTF-8");
        Ran {
            code: output.status.code(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }
}

impl Ran {
    #[track_caller]
    pub fn ok(self) -> String {
        assert_eq!(self.code, Some(0), "{}", self.stderr);
        self.stdout
    }

    #[track_caller]
    pub fn json(self) -> Value {
        without_change(serde_json::from_str(&self.ok()).expect("JSON"))
    }

    #[track_caller]
    pub fn failed_with(self, code: i32) -> String {
        assert_eq!(
            (self.code, self.stdout.as_str()),
            (Some(code), ""),
            "{}",
            self.stderr
        );
        self.stderr
    }
}

/// Whole lines only, as a writer may be in the middle of the last.
fn json_lines(path: &Path) -> Vec<Value> {
    let text = fs::read_to_string(path).unwrap_or_default();
    let whole = text
        .split_inclusive('\n')
        .filter(|line| line.ends_with('\n'));
    whole
        .map(|line| serde_json::from_str(line).expect("a JSON line"))
        .collect()
}
