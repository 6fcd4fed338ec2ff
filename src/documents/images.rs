//! Prepares an image file for a model, converting and shrinking it if need be.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::time::Duration;

use crate::action::Image;
use crate::macos::{System, private_folder};

const SHOWN_AS_THEY_ARE: [&str; 4] = ["image/png", "image/jpeg", "image/gif", "image/webp"];
/// The sizes to try for a preview's longest side, in pixels, until the file is small enough.
const PREVIEW_SIDES: [&str; 3] = ["1568", "800", "400"];
/// The longest side allowed, in pixels. Once a conversation has many images, Claude refuses a
/// larger image, and every later request too.
const MAX_SIDE: usize = 2000;
const SIPS_DEADLINE: Duration = Duration::from_secs(20);

/// Returns the file itself if clients accept its type and dimensions and it fits in `bytes`, or
/// else a preview.
pub async fn show(
    system: &System,
    path: &Path,
    mime_type: &'static str,
    bytes: usize,
) -> Option<Image> {
    let is_taken = |file: &Vec<u8>| {
        SHOWN_AS_THEY_ARE.contains(&mime_type)
            && imagesize::blob_size(file).is_ok_and(|size| size.width.max(size.height) <= MAX_SIDE)
    };
    match read_within(path, bytes).filter(is_taken) {
        Some(bytes) => Some(Image { mime_type, bytes }),
        None => preview(system, path, bytes).await,
    }
}

pub fn image_type(path: &Path) -> io::Result<Option<&'static str>> {
    let mut start = Vec::new();
    if path.metadata()?.is_file() {
        File::open(path)?.take(256).read_to_end(&mut start)?;
    }
    // Some signatures are plain letters, and a table that starts with "BMI" is no bitmap.
    Ok(infer::get(&start)
        .filter(|_| start.iter().any(|byte| *byte < b'\t'))
        .map(|kind| kind.mime_type())
        .filter(|mime_type| mime_type.starts_with("image/")))
}

fn read_within(path: &Path, bytes: usize) -> Option<Vec<u8>> {
    let size = path.metadata().ok()?.len();
    (1..=bytes as u64)
        .contains(&size)
        .then(|| std::fs::read(path).ok())?
}

/// Returns a JPEG of at most `bytes`, made by `sips`, which reads HEIC and TIFF too. The file
/// itself is untouched.
pub async fn preview(system: &System, path: &Path, bytes: usize) -> Option<Image> {
    let folder = private_folder().ok()?;
    let jpeg = folder.path().join("preview.jpg");
    for side in PREVIEW_SIDES {
        let sips = system
            .program("sips")
            .args(["-s", "format", "jpeg", "-Z", side])
            .arg(path)
            .arg("--out")
            .arg(&jpeg);
        sips.run(SIPS_DEADLINE)
            .await
            .ok()
            .filter(|finished| finished.status.success())?;
        if let Some(bytes) = read_within(&jpeg, bytes) {
            return Some(Image {
                mime_type: "image/jpeg",
                bytes,
            });
        }
    }
    None
}
