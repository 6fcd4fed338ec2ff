//! Standard input and output as async streams. Tokio's own hand every read and write to another
//! thread, which a pipe or a socket does not need, and clients start a server with one of those.

use std::fs::File;
use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::fs::FileTypeExt;
use std::os::unix::net::UnixStream as StdUnixStream;

use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::UnixStream;
use tokio::net::unix::pipe;

enum Stream {
    Pipe(File),
    /// Node.js gives its children these.
    Socket(UnixStream),
    /// A terminal or a file, which must stay blocking for whoever else has it open.
    Other,
}

pub fn input() -> io::Result<Box<dyn AsyncRead + Send + Unpin>> {
    Ok(match open(io::stdin())? {
        Stream::Pipe(file) => Box::new(pipe::Receiver::from_file(file)?),
        Stream::Socket(socket) => Box::new(socket),
        Stream::Other => Box::new(tokio::io::stdin()),
    })
}

pub fn output() -> io::Result<Box<dyn AsyncWrite + Send + Unpin>> {
    Ok(match open(io::stdout())? {
        Stream::Pipe(file) => Box::new(pipe::Sender::from_file(file)?),
        Stream::Socket(socket) => Box::new(socket),
        Stream::Other => Box::new(tokio::io::stdout()),
    })
}

fn open(standard: impl AsFd) -> io::Result<Stream> {
    let file = File::from(standard.as_fd().try_clone_to_owned()?);
    let kind = file.metadata()?.file_type();
    Ok(if kind.is_fifo() {
        Stream::Pipe(file)
    } else if kind.is_socket() {
        let socket = StdUnixStream::from(OwnedFd::from(file));
        socket.set_nonblocking(true)?;
        Stream::Socket(UnixStream::from_std(socket)?)
    } else {
        Stream::Other
    })
}
