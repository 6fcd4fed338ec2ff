//! `disclaim PROGRAM [ARGUMENT...]` starts a program as Claude Desktop starts a server: as a child
//! that macOS holds responsible for its own permissions. Elsewhere it is an ordinary parent.

use std::ffi::OsString;
use std::process::{ExitCode, ExitStatus};

use anyhow::{Result, ensure};

fn main() -> Result<ExitCode> {
    let words: Vec<OsString> = std::env::args_os().skip(1).collect();
    ensure!(!words.is_empty(), "Usage: disclaim PROGRAM [ARGUMENT...]");
    let status = run(&words)?;
    ensure!(
        status.success(),
        "{} ended with {status}",
        words[0].display()
    );
    Ok(ExitCode::SUCCESS)
}

#[cfg(not(target_os = "macos"))]
fn run(words: &[OsString]) -> Result<ExitStatus> {
    let mut child = std::process::Command::new(&words[0]);
    Ok(child.args(&words[1..]).status()?)
}

#[cfg(target_os = "macos")]
fn run(words: &[OsString]) -> Result<ExitStatus> {
    use std::ffi::{CString, c_int};
    use std::os::unix::ffi::OsStrExt;
    use std::os::unix::process::ExitStatusExt;
    use std::{io, iter, ptr};

    unsafe extern "C" {
        /// It is in libSystem, but in no public header.
        fn responsibility_spawnattrs_setdisclaim(
            attributes: *mut libc::posix_spawnattr_t,
            disclaim: c_int,
        ) -> c_int;
    }
    let succeeds = |code| match code {
        0 => Ok(()),
        code => Err(io::Error::from_raw_os_error(code)),
    };

    let words = words.iter().map(|word| CString::new(word.as_bytes()));
    let words = words.collect::<Result<Vec<_>, _>>()?;
    let pointers = words.iter().map(|word| word.as_ptr().cast_mut());
    let arguments: Vec<_> = pointers.chain(iter::once(ptr::null_mut())).collect();
    let (mut attributes, mut child, mut status) = (ptr::null_mut(), 0, 0);
    // SAFETY: the arguments end in a null and outlive the calls, the attributes are initialised
    // first, and no other thread exists to change the environment.
    unsafe {
        succeeds(libc::posix_spawnattr_init(&mut attributes))?;
        succeeds(responsibility_spawnattrs_setdisclaim(&mut attributes, 1))?;
        succeeds(libc::posix_spawn(
            &mut child,
            arguments[0],
            ptr::null(),
            &attributes,
            arguments.as_ptr(),
            *libc::_NSGetEnviron(),
        ))?;
        if libc::waitpid(child, &mut status, 0) < 0 {
            return Err(io::Error::last_os_error().into());
        }
    }
    Ok(ExitStatus::from_raw(status))
}
