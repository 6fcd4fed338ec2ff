//! The responsible process: the one whose permissions macOS checks when we, or a program that we
//! start, reach for something private. It is inherited from the parent unless that is disclaimed.

use std::ffi::{CStr, CString, OsStr, OsString, c_char, c_int, c_short, c_void};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};
use std::{env, io, iter, mem, ptr};

const RESTARTED: &str = "_SHORTCUTS_MCP_RESTARTED";
/// These variables concern this process alone, so no child inherits them.
pub(super) const VARIABLES: [&str; 2] = ["SHORTCUTS_MCP_OWN_PERMISSIONS", RESTARTED];

/// Apple's flag that makes `posix_spawn` replace the calling process, as `exec` does.
const POSIX_SPAWN_SETEXEC: c_short = 0x40;
const MAX_PATH_BYTES: usize = 4096;

pub struct Responsible {
    /// The path that macOS recorded when the process became responsible, which outlives an `exec`.
    program: PathBuf,
    pub is_this_process: bool,
}

impl Responsible {
    /// None if macOS does not say.
    pub fn find() -> Option<Self> {
        let program = call_macos(Request::Find).ok()?;
        // Process ids cannot tell, because after a shell's `exec` we have the id of the shell.
        let is_this_process = env::current_exe()
            .is_ok_and(|own| own == program || own.canonicalize().is_ok_and(|own| own == program));
        Some(Self {
            program,
            is_this_process,
        })
    }

    /// What System Settings lists: the outermost app around the program, or else the program.
    pub fn path(&self) -> &Path {
        self.app().unwrap_or(&self.program)
    }

    pub fn name(&self) -> String {
        let name = self.app().map_or(self.program.file_name(), Path::file_stem);
        name.unwrap_or_default().display().to_string()
    }

    fn app(&self) -> Option<&Path> {
        let is_app = |path: &&Path| path.extension().is_some_and(|kind| kind == "app");
        self.program.ancestors().filter(is_app).last()
    }
}

/// The row in System Settings that holds our permissions, as words for a sentence.
pub fn row() -> String {
    Responsible::find().map_or_else(
        || "shortcuts-mcp or the app that started it".to_owned(),
        |responsible| responsible.name(),
    )
}

/// Replaces this process with the same program, responsible for itself. The process id, open
/// files, arguments, ignored signals and environment carry over. Call it before reading stdin.
///
/// It returns only if that has been done already, or cannot be done.
pub fn restart_as_responsible() -> io::Result<()> {
    if env::var_os(RESTARTED).is_some() {
        return Ok(());
    }
    let variables = env::vars_os()
        .chain([(RESTARTED.into(), "1".into())])
        .map(|(name, value)| [name, value].join(OsStr::new("=")));
    let (arguments, variables) = (c_strings(env::args_os())?, c_strings(variables)?);
    let program = CString::new(env::current_exe()?.into_os_string().into_vec())?;
    call_macos(Request::Restart(&program, &arguments, &variables)).map(drop)
}

fn c_strings(texts: impl Iterator<Item = OsString>) -> io::Result<Vec<CString>> {
    texts
        .map(|text| Ok(CString::new(text.into_vec())?))
        .collect()
}

fn null_terminated(texts: &[CString]) -> Vec<*mut c_char> {
    let pointers = texts.iter().map(|text| text.as_ptr().cast_mut());
    pointers.chain(iter::once(ptr::null_mut())).collect()
}

enum Request<'a> {
    Find,
    /// Holds the program, its arguments and its variables. If this succeeds, the call never returns.
    Restart(&'a CStr, &'a [CString], &'a [CString]),
}

type SetDisclaim = unsafe extern "C" fn(*mut libc::posix_spawnattr_t, c_int) -> c_int;
/// Takes a process id, then optional places for the responsible process's id and unique id, then a
/// buffer's size and the buffer. Apple's swcagent, in its Security sources, calls it as we do.
type ResponsibleFor =
    unsafe extern "C" fn(libc::pid_t, *mut libc::pid_t, *mut u64, *mut usize, *mut u8) -> c_int;

/// All of the program's unsafe code. The `responsibility_` functions are private to Apple, so they
/// are looked up by name: where one is missing, the result is an error and not a failure to launch.
fn call_macos(request: Request) -> io::Result<PathBuf> {
    // SAFETY: each address is not null, and is given the type of the C function of that name. Every
    // pointer passed outlives its call, both lists end in null, the buffer's length goes with it,
    // and the attributes are used only between their `init` and their `destroy`.
    unsafe {
        let find = |name: &CStr| match libc::dlsym(libc::RTLD_DEFAULT, name.as_ptr()) {
            address if address.is_null() => Err(io::ErrorKind::Unsupported),
            address => Ok(address),
        };
        if let Request::Restart(program, arguments, variables) = request {
            let disclaim = find(c"responsibility_spawnattrs_setdisclaim")?;
            let disclaim = mem::transmute::<*mut c_void, SetDisclaim>(disclaim);
            let (argv, envp) = (null_terminated(arguments), null_terminated(variables));
            let mut attributes = mem::zeroed();
            checked(libc::posix_spawnattr_init(&mut attributes))?;
            let outcome = checked(libc::posix_spawnattr_setflags(
                &mut attributes,
                POSIX_SPAWN_SETEXEC,
            ))
            .and_then(|()| checked(disclaim(&mut attributes, 1)))
            .and_then(|()| {
                let (path, argv, envp) = (program.as_ptr(), argv.as_ptr(), envp.as_ptr());
                checked(libc::posix_spawn(
                    &mut 0,
                    path,
                    ptr::null(),
                    &attributes,
                    argv,
                    envp,
                ))
            });
            libc::posix_spawnattr_destroy(&mut attributes);
            outcome?;
        }
        let responsible_for = find(c"responsibility_get_responsible_for_pid")?;
        let responsible_for = mem::transmute::<*mut c_void, ResponsibleFor>(responsible_for);
        let (mut path, mut size) = ([0; MAX_PATH_BYTES], MAX_PATH_BYTES);
        let (no_id, no_unique_id) = (ptr::null_mut(), ptr::null_mut());
        let status = responsible_for(
            libc::getpid(),
            no_id,
            no_unique_id,
            &mut size,
            path.as_mut_ptr(),
        );
        match CStr::from_bytes_until_nul(&path) {
            Ok(path) if status == 0 && !path.is_empty() => {
                Ok(OsStr::from_bytes(path.to_bytes()).into())
            }
            _ => Err(io::ErrorKind::NotFound.into()),
        }
    }
}

/// The `posix_spawn` functions return their error number.
fn checked(status: c_int) -> io::Result<()> {
    match status {
        0 => Ok(()),
        number => Err(io::Error::from_raw_os_error(number)),
    }
}
