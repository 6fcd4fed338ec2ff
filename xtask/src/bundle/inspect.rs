//! Checks the universal binary for what macOS needs to start it and to prompt for it.

use anyhow::{Context, Result, ensure};
use object::LittleEndian;
use object::macho::{LC_CODE_SIGNATURE, LinkeditDataCommand, PLATFORM_MACOS};
use object::read::macho::{FatArch, LoadCommandVariant, MachOFatFile32, MachOFile64};
use object::{Architecture, Object, ObjectSection};
use plist::{Dictionary, Value};

use super::signature::Signature;
use super::{IDENTIFIER, MINIMUM_MACOS};

const USAGE_DESCRIPTIONS: [&str; 6] = [
    "NSAppleEventsUsageDescription",
    "NSCalendarsFullAccessUsageDescription",
    "NSCalendarsUsageDescription",
    "NSContactsUsageDescription",
    "NSRemindersFullAccessUsageDescription",
    "NSRemindersUsageDescription",
];

/// Under the hardened runtime, macOS never prompts for a permission whose entitlement is missing.
const ENTITLEMENTS: [&str; 4] = [
    "com.apple.security.automation.apple-events",
    "com.apple.security.personal-information.addressbook",
    "com.apple.security.personal-information.calendars",
    "com.apple.security.personal-information.reminders",
];

type Program<'a> = MachOFile64<'a, LittleEndian>;

pub fn universal_binary(binary: &[u8]) -> Result<()> {
    let universal = MachOFatFile32::parse(binary).context("the binary is not universal")?;
    for (name, architecture) in [
        ("arm64", Architecture::Aarch64),
        ("x86_64", Architecture::X86_64),
    ] {
        let mut slices = universal.arches().iter();
        let slice = slices
            .find(|slice| slice.architecture() == architecture)
            .with_context(|| format!("the binary has no {name} slice"))?
            .data(binary)?;
        let findings = check_slice(slice).with_context(|| format!("the {name} slice is bad"))?;
        println!("{name}: {findings}");
    }
    Ok(())
}

fn check_slice(slice: &[u8]) -> Result<String> {
    let program = Program::parse(slice)?;
    check_minimum_macos(&program)?;
    let (libraries, signature_offset) = read_load_commands(&program)?;
    for library in &libraries {
        // Anything else is a framework, or is missing from a user's Mac.
        ensure!(library.starts_with("/usr/lib/"), "it links {library}");
    }
    let info_plist = program
        .section_by_name("__info_plist")
        .filter(|section| section.segment_name() == Ok(Some("__TEXT")))
        .context("it has no Info.plist")?
        .data()?;
    check_info_plist(&plist::from_bytes(info_plist).context("its Info.plist is malformed")?)?;

    let (code, signature) = signature_offset
        .and_then(|offset| slice.split_at_checked(offset))
        .context("it is not signed")?;
    let signature = Signature::verify(signature, code, info_plist)?;
    check_signature(&signature)?;
    Ok(format!(
        "{} bytes, macOS {MINIMUM_MACOS}, links {}, signed {} as {IDENTIFIER} with the hardened \
         runtime, Info.plist and {} entitlements",
        slice.len(),
        libraries.join(" "),
        if signature.is_ad_hoc {
            "ad hoc"
        } else {
            "by certificate"
        },
        signature.entitlements.len(),
    ))
}

fn check_minimum_macos(program: &Program) -> Result<()> {
    let (build, _tools) = program
        .build_version()?
        .filter(|(build, _)| build.platform.get(LittleEndian) == PLATFORM_MACOS)
        .context("it is not built for macOS")?;
    let [_, major, minor, _] = build.minos.get(LittleEndian).0.to_be_bytes();
    let minimum = format!("{major}.{minor}");
    ensure!(
        minimum == MINIMUM_MACOS,
        "it needs macOS {minimum}, not {MINIMUM_MACOS}"
    );
    Ok(())
}

/// The libraries that it links, and where its signature starts.
fn read_load_commands(program: &Program) -> Result<(Vec<String>, Option<usize>)> {
    let (mut libraries, mut signature_offset) = (Vec::new(), None);
    let mut commands = program.macho_load_commands()?;
    while let Some(command) = commands.next()? {
        if let LoadCommandVariant::Dylib(library) = command.variant()? {
            let path = command.string(LittleEndian, library.dylib.name)?;
            libraries.push(String::from_utf8_lossy(path).into_owned());
        } else if command.cmd() == LC_CODE_SIGNATURE {
            let place: &LinkeditDataCommand<_> = command.data()?;
            signature_offset = Some(place.dataoff.get(LittleEndian) as usize);
        }
    }
    Ok((libraries, signature_offset))
}

fn check_info_plist(info: &Dictionary) -> Result<()> {
    let text = |key| info.get(key).and_then(Value::as_string).unwrap_or_default();
    let version = env!("CARGO_PKG_VERSION").split(['-', '+']).next();
    for (key, wanted) in [
        ("CFBundleIdentifier", IDENTIFIER),
        ("CFBundleShortVersionString", version.unwrap_or_default()),
        ("LSMinimumSystemVersion", MINIMUM_MACOS),
    ] {
        ensure!(text(key) == wanted, "its {key} is not {wanted}");
    }
    for key in USAGE_DESCRIPTIONS {
        ensure!(!text(key).is_empty(), "its Info.plist lacks {key}");
    }
    Ok(())
}

fn check_signature(signature: &Signature) -> Result<()> {
    ensure!(
        signature.identifier == IDENTIFIER,
        "it is signed as {}, not {IDENTIFIER}",
        signature.identifier
    );
    ensure!(signature.is_hardened, "it lacks the hardened runtime");
    for name in ENTITLEMENTS {
        let granted = signature.entitlements.get(name) == Some(&Value::Boolean(true));
        ensure!(granted, "it lacks the entitlement {name}");
    }
    Ok(())
}
