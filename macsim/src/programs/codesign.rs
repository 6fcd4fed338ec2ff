//! `codesign -dv`, which reports on stderr, and ad hoc signing of a bare program. A signature is
//! text at the end of the file, so that it follows a copy or a rename.

use std::fs;
use std::io::Write;
use std::path::Path;
use std::process::ExitCode;

use anyhow::Result;

use super::fail_with;
use crate::mac::config::ProgramSignature;
use crate::mac::{Mac, bundles, signature};
use crate::not_modelled;

const SIGNATURE_END: &str = "\nEnd of a simulated signature\n";

pub fn main(mac: &Mac, arguments: &[String]) -> Result<ExitCode> {
    let words: Vec<_> = arguments.iter().map(String::as_str).collect();
    let path = match words[..] {
        ["-dv", path] | ["-dv", "--", path] | ["-d", "-v", path] => path,
        [
            "--sign",
            "-",
            "--force",
            "--options=runtime",
            "--identifier",
            id,
            "--entitlements",
            entitlements,
            path,
        ] => {
            return sign(path, id, entitlements);
        }
        _ => return Err(not_modelled(format!("codesign {arguments:?}"))),
    };
    let bundle = Path::new(path);
    if !bundle.exists() {
        return fail_with(1, &format!("{path}: No such file or directory"));
    }
    if bundle.is_file() {
        return display_program(mac, path);
    }
    let (id, team) = match (bundles::identifier_of(bundle), signature::team_of(bundle)) {
        (Some(id), Some(team)) => (id, team),
        (Some(id), None) if id.starts_with("com.apple.") => (id, "not set".into()),
        _ => return fail_with(1, &format!("{path}: code object is not signed at all")),
    };
    eprintln!("Executable={path}\nIdentifier={id}\nFormat=bundle with Mach-O thin (arm64)");
    eprintln!("TeamIdentifier={team}\nSealed Resources version=2 rules=13 files=9");
    Ok(ExitCode::SUCCESS)
}

fn display_program(mac: &Mac, path: &str) -> Result<ExitCode> {
    let signature = if fs::read(path)?.ends_with(SIGNATURE_END.as_bytes()) {
        ProgramSignature::AdHoc
    } else {
        mac.config.program_signature
    };
    let (flags, team) = match signature {
        ProgramSignature::Unsigned => {
            return fail_with(1, &format!("{path}: code object is not signed at all"));
        }
        ProgramSignature::Linker => ("0x20002(adhoc,linker-signed)", "not set"),
        ProgramSignature::AdHoc => ("0x10002(adhoc,runtime)", "not set"),
        ProgramSignature::DeveloperId => ("0x10000(runtime)", "A1B2C3D4E5"),
    };
    eprintln!("Executable={path}\nFormat=Mach-O thin (arm64)");
    eprintln!("CodeDirectory v=20400 size=9000 flags={flags} hashes=278+0 location=embedded");
    eprintln!("TeamIdentifier={team}");
    Ok(ExitCode::SUCCESS)
}

fn sign(path: &str, id: &str, entitlements: &str) -> Result<ExitCode> {
    let Ok(granted) = plist::from_file::<_, plist::Dictionary>(entitlements) else {
        return fail_with(1, &format!("{entitlements}: cannot read entitlement data"));
    };
    let Ok(mut file) = fs::File::options().append(true).open(path) else {
        return fail_with(1, &format!("{path}: Permission denied"));
    };
    let names: Vec<_> = granted.keys().collect();
    write!(file, "\nSigned as {id} with {names:?}{SIGNATURE_END}")?;
    Ok(ExitCode::SUCCESS)
}
