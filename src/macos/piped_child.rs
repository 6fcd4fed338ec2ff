//! A long-lived child process that exchanges lines of text with us, and is killed on drop.

use std::io;

use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{ChildStdin, ChildStdout};
use tokio::task::JoinHandle;

use super::ProcessError;
use super::process::{MAX_STDOUT_MB, ProcessGroup};

const KEPT_STDERR_BYTES: u64 = 2000;

pub struct PipedChild {
    group: ProcessGroup,
    stdin: ChildStdin,
    stdout: BufReader<ChildStdout>,
    stderr: JoinHandle<Vec<u8>>,
}

impl PipedChild {
    pub(super) fn new(mut group: ProcessGroup) -> Result<Self, ProcessError> {
        let child = &mut group.0;
        let (Some(stdin), Some(stdout), Some(mut stderr)) =
            (child.stdin.take(), child.stdout.take(), child.stderr.take())
        else {
            return Err(io::Error::from(io::ErrorKind::BrokenPipe).into());
        };
        let stderr = tokio::spawn(async move {
            let mut start = Vec::new();
            // Only the start of stderr is kept. The rest is drained, or the child would block.
            let _ = (&mut stderr)
                .take(KEPT_STDERR_BYTES)
                .read_to_end(&mut start)
                .await;
            let _ = tokio::io::copy(&mut stderr, &mut tokio::io::sink()).await;
            start
        });
        Ok(Self {
            group,
            stdin,
            stdout: BufReader::with_capacity(64 << 10, stdout),
            stderr,
        })
    }

    pub fn is_alive(&mut self) -> bool {
        matches!(self.group.0.try_wait(), Ok(None))
    }

    pub async fn send(&mut self, line: &[u8]) -> Result<(), ProcessError> {
        Ok(self.stdin.write_all(line).await?)
    }

    /// Returns the next line. If the child has gone, the error holds the start of its stderr.
    pub async fn receive(&mut self) -> Result<Vec<u8>, ProcessError> {
        let (mut line, limit) = (Vec::new(), MAX_STDOUT_MB << 20);
        let length = (&mut self.stdout)
            .take(limit)
            .read_until(b'\n', &mut line)
            .await?;
        if line.ends_with(b"\n") {
            return Ok(line);
        }
        if length as u64 == limit {
            return Err(ProcessError::TooMuchOutput(MAX_STDOUT_MB));
        }
        let said = (&mut self.stderr).await.unwrap_or_default();
        Err(io::Error::other(
            format!("it quit. {}", String::from_utf8_lossy(&said))
                .trim_end_matches(['.', ' ', '\n']),
        )
        .into())
    }
}
