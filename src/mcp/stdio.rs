//! Standard input and output as async streams. Tokio's own hand every read and write to another
//! thread, which a pipe or a socket does not need, and clients start a server with one of those.

use std::fs::{File, Metadata};
use std::io;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd};
use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::os::unix::net::UnixStream as StdUnixStream;
use std::pin::Pin;
use std::task::{Context, Poll};

use rustix::fs::{OFlags, fcntl_getfl, fcntl_setfl};
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::UnixStream;
use tokio::net::unix::pipe;

enum Stream {
    Pipe(File),
    /// Node.js gives its children these.
    Socket(UnixStream),
    /// Anything that must stay blocking, such as a terminal or a file.
    Other,
}

pub fn input() -> io::Result<Box<dyn AsyncRead + Send + Unpin>> {
    let (stream, mode) = open(io::stdin().as_fd())?;
    Ok(match stream {
        Stream::Pipe(file) => Box::new(mode.after(pipe::Receiver::from_file(file)?)),
        Stream::Socket(socket) => Box::new(mode.after(socket)),
        Stream::Other => Box::new(tokio::io::stdin()),
    })
}

pub fn output() -> io::Result<Box<dyn AsyncWrite + Send + Unpin>> {
    let (stream, mode) = open(io::stdout().as_fd())?;
    Ok(match stream {
        Stream::Pipe(file) => Box::new(mode.after(pipe::Sender::from_file(file)?)),
        Stream::Socket(socket) => Box::new(mode.after(socket)),
        Stream::Other => Box::new(tokio::io::stdout()),
    })
}

fn open(standard: BorrowedFd) -> io::Result<(Stream, Mode)> {
    let mode = Mode {
        standard: standard.try_clone_to_owned()?,
        flags: fcntl_getfl(standard)?,
    };
    let file = File::from(standard.try_clone_to_owned()?);
    let metadata = file.metadata()?;
    // One that came non-blocking has to be polled, as a thread's read or write would fail.
    let must_block = !mode.flags.contains(OFlags::NONBLOCK)
        && (is_named_pipe(&metadata)? || is_shared(standard, &metadata));
    let stream = match metadata.file_type() {
        _ if must_block => Stream::Other,
        kind if kind.is_fifo() => Stream::Pipe(file),
        kind if kind.is_socket() => {
            let socket = StdUnixStream::from(OwnedFd::from(file));
            socket.set_nonblocking(true)?;
            Stream::Socket(UnixStream::from_std(socket)?)
        }
        _ => Stream::Other,
    };
    Ok((stream, mode))
}

/// macOS's kqueue never reports the end of one of these. It is on its folder's device, whereas all
/// anonymous pipes share a device of their own.
fn is_named_pipe(file: &Metadata) -> io::Result<bool> {
    Ok(file.file_type().is_fifo() && file.dev() != metadata_of(io::pipe()?.0.as_fd())?.dev())
}

/// After `2>&1` the log would be non-blocking too, and would lose lines whenever the pipe is full.
fn is_shared(standard: BorrowedFd, file: &Metadata) -> bool {
    [
        io::stdin().as_fd(),
        io::stdout().as_fd(),
        io::stderr().as_fd(),
    ]
    .into_iter()
    .filter(|other| other.as_raw_fd() != standard.as_raw_fd())
    .flat_map(metadata_of)
    .any(|other| (other.dev(), other.ino()) == (file.dev(), file.ino()))
}

fn metadata_of(open: BorrowedFd) -> io::Result<Metadata> {
    File::from(open.try_clone_to_owned()?).metadata()
}

/// A standard stream's flags as we found them.
struct Mode {
    standard: OwnedFd,
    flags: OFlags,
}

impl Mode {
    fn after<S>(self, stream: S) -> Restoring<S> {
        Restoring { stream, mode: self }
    }
}

/// A shell hands the same pipe to its next command, which would fail if it were left non-blocking.
/// The flags go back only with the stream, since until then a read could block the runtime.
struct Restoring<S> {
    stream: S,
    mode: Mode,
}

impl<S> Drop for Restoring<S> {
    fn drop(&mut self) {
        // The server is ending, so a failure has nobody to go to.
        let _ = fcntl_setfl(&self.mode.standard, self.mode.flags);
    }
}

impl<S: AsyncRead + Unpin> AsyncRead for Restoring<S> {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context,
        buffer: &mut ReadBuf,
    ) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_read(context, buffer)
    }
}

impl<S: AsyncWrite + Unpin> AsyncWrite for Restoring<S> {
    fn poll_write(
        mut self: Pin<&mut Self>,
        context: &mut Context,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.stream).poll_write(context, bytes)
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_shutdown(context)
    }
}
