//! Apple's functions for the responsible process, as a library for Linux's `LD_PRELOAD`.
//!
//! `MACSIM_RESPONSIBLE` is the program that a process inherits as its responsible one. With
//! `MACSIM_SETEXEC_FAILS`, replacing a process fails.
#![cfg(target_os = "linux")]

use std::ffi::{CStr, CString, c_char, c_int, c_short, c_void};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{env, mem, ptr};

const SETEXEC: c_short = 0x40;
const RTLD_NEXT: isize = -1;
const EPERM: c_int = 1;
/// Stands in for the kernel's record of the responsible program's path, which outlives an `exec`.
const DISCLAIMED: &str = "MACSIM_DISCLAIMED";

static DISCLAIMING_ATTRIBUTES: AtomicUsize = AtomicUsize::new(0);

type Text = *const c_char;
type Opaque = *const c_void;
type Spawn = unsafe extern "C" fn(Opaque, Text, Opaque, Opaque, *const Text, *const Text) -> c_int;

unsafe extern "C" {
    fn dlsym(handle: isize, name: Text) -> Opaque;
    fn execve(path: Text, arguments: *const Text, variables: *const Text) -> c_int;
    fn posix_spawnattr_getflags(attributes: Opaque, flags: *mut c_short) -> c_int;
}

#[unsafe(no_mangle)]
extern "C" fn responsibility_spawnattrs_setdisclaim(attributes: Opaque, disclaim: c_int) -> c_int {
    let address = if disclaim == 0 { 0 } else { attributes.addr() };
    DISCLAIMING_ATTRIBUTES.store(address, Ordering::Relaxed);
    0
}

/// Only the path is played, so this fails if it is asked for either id.
#[unsafe(no_mangle)]
unsafe extern "C" fn responsibility_get_responsible_for_pid(
    _pid: c_int,
    id: *mut c_int,
    unique_id: *mut u64,
    size: *mut usize,
    buffer: *mut u8,
) -> c_int {
    let recorded = env::var_os(DISCLAIMED).or_else(|| env::var_os("MACSIM_RESPONSIBLE"));
    let mut path = recorded.unwrap_or_default().into_encoded_bytes();
    if path.is_empty() || !id.is_null() || !unique_id.is_null() {
        return -1;
    }
    path.push(0);
    // SAFETY: the caller's buffer holds `size` bytes.
    unsafe {
        if path.len() > *size {
            return -1;
        }
        ptr::copy_nonoverlapping(path.as_ptr(), buffer, path.len());
    }
    0
}

#[unsafe(no_mangle)]
unsafe extern "C" fn posix_spawn(
    pid: Opaque,
    path: Text,
    actions: Opaque,
    attributes: Opaque,
    arguments: *const Text,
    variables: *const Text,
) -> c_int {
    // SAFETY: the caller keeps to the contract of the C library's function of this name.
    unsafe {
        let mut flags = 0;
        if !attributes.is_null() {
            posix_spawnattr_getflags(attributes, &mut flags);
        }
        if flags & SETEXEC == 0 {
            let spawn = mem::transmute::<Opaque, Spawn>(dlsym(RTLD_NEXT, c"posix_spawn".as_ptr()));
            return spawn(pid, path, actions, attributes, arguments, variables);
        }
        if env::var_os("MACSIM_SETEXEC_FAILS").is_none() {
            let given = (0..).map(|index| *variables.add(index));
            let mut all: Vec<_> = given.take_while(|text| !text.is_null()).collect();
            let record = [DISCLAIMED.as_bytes(), b"=", CStr::from_ptr(path).to_bytes()].concat();
            let record = CString::new(record).unwrap_or_default();
            if DISCLAIMING_ATTRIBUTES.load(Ordering::Relaxed) == attributes.addr() {
                all.push(record.as_ptr());
            }
            all.push(ptr::null());
            execve(path, arguments, all.as_ptr());
        }
        EPERM
    }
}
