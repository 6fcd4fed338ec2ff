//! The Mac's region, which decides what a phone number with no country code means.

use std::path::Path;

use rlibphonenumber::Region;

use crate::macos::property_list;

const PREFERENCES: &str = "Library/Preferences/.GlobalPreferences.plist";

/// From a locale such as `en_GB` or `zh-Hans_CN`. In `en_US@rg=dezzzz` the user has chosen Germany.
pub(super) fn region(home: &Path) -> Option<Region> {
    let preferences = property_list::from_file(&home.join(PREFERENCES))?;
    let locale = preferences
        .as_dictionary()?
        .get("AppleLocale")?
        .as_string()?;
    let code = match locale.split_once("rg=") {
        Some((_, chosen)) => chosen.get(..2)?,
        None => locale.split('@').next()?.rsplit_once('_')?.1,
    };
    // In `en_001`, the region is the world.
    let is_country = code.bytes().all(|byte| byte.is_ascii_alphabetic());
    code.to_ascii_uppercase()
        .parse()
        .ok()
        .filter(|_| is_country)
}
