//! Where `shortcuts run` puts a shortcut's results.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result};
use image::ImageFormat;

use super::arguments::Run;
use crate::library::content::Content;
use crate::{not_modelled, pictures};

/// A Mac knows these types, so it may convert text to them rather than drop it.
const DOCUMENT_EXTENSIONS: [&str; 12] = [
    "csv", "html", "jpeg", "jpg", "json", "md", "pdf", "plist", "png", "rtf", "tiff", "xml",
];

/// Writes any files, and returns what is left for stdout.
pub fn deliver(results: Vec<Content>, request: &Run) -> Result<Vec<u8>> {
    let mut outputs = Vec::new();
    flatten(results, &mut outputs)?;
    match request.output_type {
        None => {}
        Some("public.plain-text") if outputs.iter().all(|output| output.is_text) => {}
        Some(other) => return Err(not_modelled(format!("converting these results to {other}"))),
    }
    let Some(path) = request.output.filter(|path| *path != "-").map(Path::new) else {
        if outputs.len() > 1 {
            return Err(not_modelled("several results on stdout; give -o a path"));
        }
        return Ok(outputs.pop().map(|only| only.bytes).unwrap_or_default());
    };
    let written = match &outputs[..] {
        [] => Ok(()),
        [only] if !path.is_dir() => write_file(only, path, request),
        _ => write_directory(&outputs, path),
    };
    written.with_context(|| format!("cannot write {}", path.display()))?;
    Ok(Vec::new())
}

struct Output {
    name: PathBuf,
    bytes: Vec<u8>,
    is_text: bool,
}

fn flatten(results: Vec<Content>, outputs: &mut Vec<Output>) -> Result<()> {
    let text = |name: &str, text: String| Output {
        name: name.into(),
        bytes: text.into_bytes(),
        is_text: true,
    };
    for result in results {
        match result {
            Content::List(items) => flatten(items, outputs)?,
            Content::Text(value) | Content::Date(value) => outputs.push(text("Text.txt", value)),
            Content::Number(value) => outputs.push(text("Text.txt", value.to_string())),
            Content::Boolean(value) => outputs.push(text("Text.txt", value.to_string())),
            Content::Dictionary(fields) => {
                outputs.push(text("Dictionary.json", serde_json::to_string(&fields)?));
            }
            Content::File(file) | Content::Data { file, .. } => outputs.push(Output {
                name: file.file_name().unwrap_or_default().into(),
                bytes: fs::read(&file)
                    .with_context(|| format!("cannot read {}", file.display()))?,
                is_text: extension(&file) == "txt",
            }),
        }
    }
    Ok(())
}

/// The path's extension chooses the format.
fn write_file(output: &Output, path: &Path, request: &Run) -> Result<()> {
    let wanted = extension(path);
    let as_text = output.is_text && (wanted == "txt" || request.output_type.is_some());
    if as_text || wanted == extension(&output.name) {
        return Ok(fs::write(path, &output.bytes)?);
    }
    if output.is_text && !DOCUMENT_EXTENSIONS.contains(&wanted.as_str()) {
        // Text is dropped, with no word of it, when the extension is unknown.
        return Ok(());
    }
    match (
        pictures::decode(&output.bytes)?,
        ImageFormat::from_extension(&wanted),
    ) {
        (Some(picture), Some(format)) => Ok(fs::write(path, pictures::encode(&picture, format)?)?),
        _ => Err(not_modelled(format!(
            "converting {} to {wanted:?}",
            output.name.display()
        ))),
    }
}

fn write_directory(outputs: &[Output], directory: &Path) -> Result<()> {
    if !directory.is_dir() {
        fs::create_dir(directory)?;
    }
    // Remembering each name's last number keeps a long list from taking quadratic time.
    let mut copies: HashMap<&Path, usize> = HashMap::new();
    for output in outputs {
        let copy = copies.entry(&output.name).or_default();
        let path = loop {
            *copy += 1;
            let path = directory.join(numbered(&output.name, *copy));
            if !path.exists() {
                break path;
            }
        };
        // APFS stamps each file to the nanosecond, and those times tell the results' order. Linux
        // gives one time to all the files of a clock tick.
        let mut file = File::create(path)?;
        file.write_all(&output.bytes)?;
        file.set_modified(SystemTime::now())?;
    }
    Ok(())
}

fn numbered(name: &Path, copy: usize) -> PathBuf {
    if copy == 1 {
        return name.to_owned();
    }
    let mut numbered = name.file_stem().unwrap_or_default().to_owned();
    numbered.push(format!(" {copy}"));
    PathBuf::from(numbered).with_added_extension(name.extension().unwrap_or_default())
}

fn extension(path: &Path) -> String {
    let extension = path.extension().unwrap_or_default();
    extension.to_string_lossy().to_lowercase()
}
