//! One child process, with a timeout, bounded output and an owner that kills it.

use std::ffi::OsStr;
use std::io;
use std::path::PathBuf;
use std::process::{ExitStatus, Stdio};
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process_group};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt};
use tokio::process::{Child, Command};

use super::{PipedChild, responsible};
use crate::error::{Error, ErrorKind};
use crate::text::shorten;

pub(super) const MAX_STDOUT_MB: u64 = 128;
const MAX_STDERR_MB: u64 = 1;
const MAX_MESSAGE_CHARS: usize = 1500;

pub struct Process {
    program: PathBuf,
    command: Command,
    stdin: Option<String>,
}

#[derive(Debug)]
pub struct Finished {
    pub status: ExitStatus,
    pub stdout: String,
    pub stderr: String,
}

#[derive(Debug, thiserror::Error)]
pub enum ProcessError {
    #[error("This needs macOS 12 or later: {} is not on this computer.", .0.display())]
    NeedsMacOs(PathBuf),
    #[error("Could not start {}: {cause}.", program.display())]
    CannotStart { program: PathBuf, cause: io::Error },
    #[error("Nothing ran, because a temporary file could not be written: {0}.")]
    NoTemporaryFile(io::Error),
    #[error("{} gave no answer in {} s.", program.display(), timeout.as_secs())]
    TimedOut { program: PathBuf, timeout: Duration },
    #[error("The output is over the limit of {0} MB.")]
    TooMuchOutput(u64),
    #[error("Lost contact with a program: {0}.")]
    Lost(#[from] io::Error),
    #[error("{0} It may have done its work first, so check before trying again.")]
    Unfinished(String),
}

impl ProcessError {
    /// Returns true if the program may have done some of its work.
    pub fn started(&self) -> bool {
        !matches!(
            self,
            Self::NeedsMacOs(_) | Self::CannotStart { .. } | Self::NoTemporaryFile(_)
        )
    }
}

impl Process {
    pub(super) fn new(program: PathBuf) -> Self {
        let mut command = Command::new(&program);
        // An inherited stdin would be the MCP stream, and `shortcuts run` reads it to the end.
        command
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            // VS Code and Cursor set this, `open` passes it on, and an Electron app then quits at once.
            .env_remove("ELECTRON_RUN_AS_NODE")
            .process_group(0);
        for variable in responsible::VARIABLES {
            command.env_remove(variable);
        }
        Self {
            program,
            command,
            stdin: None,
        }
    }

    pub fn arg(mut self, argument: impl AsRef<OsStr>) -> Self {
        self.command.arg(argument);
        self
    }

    pub fn args(mut self, arguments: impl IntoIterator<Item: AsRef<OsStr>>) -> Self {
        self.command.args(arguments);
        self
    }

    pub fn stdin(mut self, text: String) -> Self {
        self.command.stdin(Stdio::piped());
        self.stdin = Some(text);
        self
    }

    /// Runs to the end. Dropping the future kills the process and its children.
    pub async fn run(mut self, timeout: Duration) -> Result<Finished, ProcessError> {
        let mut group = self.spawn()?;
        let timed_out = ProcessError::TimedOut {
            program: self.program,
            timeout,
        };
        tokio::time::timeout(timeout, group.finish(self.stdin))
            .await
            .unwrap_or(Err(timed_out))
    }

    /// Works like [`Self::run`], for a program that changes something. If that starts but gives no
    /// exit code, the error says that the outcome is unknown.
    pub async fn run_change(self, timeout: Duration) -> Result<Finished, ProcessError> {
        let program = self.program.clone();
        let cause = match self.run(timeout).await {
            Ok(finished) if finished.status.code().is_none() => {
                format!("{} ended with {}.", program.display(), finished.status)
            }
            Err(error) if error.started() => error.to_string(),
            ended => return ended,
        };
        Err(ProcessError::Unfinished(cause))
    }

    pub fn spawn_piped(mut self) -> Result<PipedChild, ProcessError> {
        self.command.stdin(Stdio::piped());
        PipedChild::new(self.spawn()?)
    }

    fn spawn(&mut self) -> Result<ProcessGroup, ProcessError> {
        let program = || self.program.clone();
        self.command
            .spawn()
            .map(ProcessGroup)
            .map_err(|cause| match cause.kind() {
                io::ErrorKind::NotFound => ProcessError::NeedsMacOs(program()),
                _ => ProcessError::CannotStart {
                    program: program(),
                    cause,
                },
            })
    }
}

impl Finished {
    /// Fails unless the program succeeded. The message is `context`, and then the program's own.
    pub fn require_success(self, context: &str) -> Result<Self, Error> {
        if self.status.success() {
            return Ok(self);
        }
        Err(Error::failed(format!(
            "{context}: {}",
            self.error_message()
        )))
    }

    /// Returns what the program said about its failure, or how it ended if it said nothing.
    pub fn error_message(&self) -> String {
        match self.stderr.trim() {
            "" => format!("it ended with {}", self.status),
            said => shorten(said.trim_start_matches("Error: "), MAX_MESSAGE_CHARS),
        }
    }
}

pub(super) struct ProcessGroup(pub Child);

impl ProcessGroup {
    async fn finish(&mut self, input: Option<String>) -> Result<Finished, ProcessError> {
        let (stdin, stdout, stderr) = (
            self.0.stdin.take(),
            self.0.stdout.take(),
            self.0.stderr.take(),
        );
        let feed = async {
            if let (Some(mut pipe), Some(text)) = (stdin, input) {
                // A program that stops reading says why in its exit status.
                let _ = pipe.write_all(text.as_bytes()).await;
            }
            Ok(())
        };
        let ((), stdout, stderr) = tokio::try_join!(
            feed,
            read_text(stdout, MAX_STDOUT_MB),
            read_text(stderr, MAX_STDERR_MB)
        )?;
        Ok(Finished {
            status: self.0.wait().await?,
            stdout,
            stderr,
        })
    }
}

impl Drop for ProcessGroup {
    fn drop(&mut self) {
        // The id is gone once the child is reaped, so a reused id is never signalled.
        if let Some(pid) = self.0.id().and_then(|id| Pid::from_raw(id.cast_signed())) {
            let _ = kill_process_group(pid, Signal::KILL);
        }
    }
}

async fn read_text(
    pipe: Option<impl AsyncRead + Unpin>,
    limit_mb: u64,
) -> Result<String, ProcessError> {
    let (mut bytes, limit) = (Vec::new(), limit_mb << 20);
    if let Some(pipe) = pipe {
        pipe.take(limit + 1).read_to_end(&mut bytes).await?;
    }
    if bytes.len() as u64 > limit {
        return Err(ProcessError::TooMuchOutput(limit_mb));
    }
    // Valid UTF-8 is not copied, as there may be 128 MB of it.
    Ok(String::from_utf8(bytes)
        .unwrap_or_else(|broken| String::from_utf8_lossy(broken.as_bytes()).into_owned()))
}

impl From<ProcessError> for Error {
    fn from(error: ProcessError) -> Self {
        let kind = match error {
            ProcessError::Unfinished(_) => ErrorKind::OutcomeUnknown,
            _ if error.started() => ErrorKind::Failed,
            _ => ErrorKind::Unavailable,
        };
        Self::new(kind, error.to_string())
    }
}
