//! What the server does to the pipes and sockets that it is started with, which others may share.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::process::{Child, Command, Stdio};

use rustix::fs::{OFlags, fcntl_getfl, fcntl_setfl};
use rustix::process::{Pid, Signal, kill_process};

use crate::support::{Mac, assert_has, eventually};

/// The end to read from, and the end to write to.
type Ends = (OwnedFd, OwnedFd);

fn pipe() -> Ends {
    let (reader, writer) = io::pipe().expect("pipe");
    (reader.into(), writer.into())
}

fn socket() -> Ends {
    let (reader, writer) = UnixStream::pair().expect("socket");
    (reader.into(), writer.into())
}

fn copy(end: &OwnedFd) -> OwnedFd {
    end.try_clone().expect("copy")
}

fn blocks(end: &OwnedFd) -> bool {
    !fcntl_getfl(end).expect("flags").contains(OFlags::NONBLOCK)
}

/// Starts a server and waits for its first answer, by when it has set up both streams.
fn answering(mac: &Mac, input: &Ends, output: &Ends, log: Stdio) -> Child {
    let mut command = mac.command();
    command.stdin(copy(&input.0)).stdout(copy(&output.1));
    let server = command.stderr(log).spawn().expect("start");
    let hello = r#"{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"tests","version":"1"}}}"#;
    writeln!(File::from(copy(&input.1)), "{hello}").expect("write");
    let mut lines = BufReader::new(File::from(copy(&output.0))).lines();
    assert_has(
        &lines.next().expect("an answer").expect("read"),
        "serverInfo",
    );
    server
}

fn assert_exits(mut server: Child) {
    eventually("the server exits", || {
        server.try_wait().expect("wait").is_some()
    });
    assert!(server.wait().expect("wait").success());
}

#[test]
fn a_clients_streams_are_polled_and_then_left_as_they_were_found() {
    let mac = Mac::sample();
    for make in [pipe, socket] {
        for is_signalled in [false, true] {
            let (input, output) = (make(), make());
            let server = answering(&mac, &input, &output, Stdio::null());
            assert!(!blocks(&input.0) && !blocks(&output.1));
            if is_signalled {
                kill_process(Pid::from_child(&server), Signal::TERM).expect("signal");
            } else {
                drop(input.1);
            }
            assert_exits(server);
            assert!(blocks(&input.0) && blocks(&output.1));
        }
    }
}

#[test]
fn an_output_that_the_log_shares_keeps_its_mode() {
    let mac = Mac::sample();
    for make in [pipe, socket] {
        for flags in [OFlags::empty(), OFlags::NONBLOCK] {
            let (input, output) = (make(), make());
            fcntl_setfl(&output.1, flags).expect("flags");
            let server = answering(&mac, &input, &output, copy(&output.1).into());
            assert_eq!(blocks(&output.1), flags.is_empty());
            drop(input.1);
            assert_exits(server);
            assert_eq!(blocks(&output.1), flags.is_empty());
        }
    }
}

#[test]
fn a_named_pipe_is_not_polled_and_its_end_stops_the_server() {
    let mac = Mac::sample();
    let path = mac.home("requests");
    assert!(
        Command::new("mkfifo")
            .arg(&path)
            .status()
            .expect("mkfifo")
            .success()
    );
    // Opening either end waits for the other.
    let input: Ends = std::thread::scope(|scope| {
        let writer = scope.spawn(|| File::create(&path).expect("writer"));
        let reader = File::open(&path).expect("reader");
        (reader.into(), writer.join().expect("thread").into())
    });
    let output = pipe();
    let server = answering(&mac, &input, &output, Stdio::null());
    assert!(blocks(&input.0));
    drop(input.1);
    assert_exits(server);
}
