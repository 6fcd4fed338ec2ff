//! Labels as people write them, and the wrapped form in which Contacts keeps its built-in ones.

use crate::text::fold_accents;

#[rustfmt::skip]
const BUILT_IN: &[(&str, &str)] = &[
    ("Home", "home"), ("Work", "work"), ("Other", "other"), ("Mobile", "mobile"), ("Main", "main"),
    ("HomeFAX", "home fax"), ("WorkFAX", "work fax"), ("OtherFAX", "other fax"),
    ("Pager", "pager"), ("School", "school"), ("HomePage", "homepage"),
    ("Spouse", "spouse"), ("Wife", "wife"), ("Husband", "husband"), ("Partner", "partner"),
    ("Parent", "parent"), ("Mother", "mother"), ("Father", "father"),
    ("Child", "child"), ("Daughter", "daughter"), ("Son", "son"),
    ("Sister", "sister"), ("Brother", "brother"),
    ("Friend", "friend"), ("Assistant", "assistant"), ("Manager", "manager"),
];

pub fn shown(stored: &str) -> String {
    let Some(inner) = stored
        .strip_prefix("_$!<")
        .and_then(|rest| rest.strip_suffix(">!$_"))
    else {
        return stored.to_owned();
    };
    let known = BUILT_IN.iter().find(|(name, _)| *name == inner);
    known.map_or_else(|| inner.to_lowercase(), |(_, word)| (*word).to_owned())
}

/// Returns a label as Contacts stores it. A built-in label must be wrapped, or it would be a custom
/// label that other devices neither translate nor recognise.
pub fn stored(given: &str) -> String {
    let given = given.trim();
    let known = BUILT_IN
        .iter()
        .find(|(_, word)| word.eq_ignore_ascii_case(given));
    known.map_or_else(|| given.to_owned(), |(name, _)| format!("_$!<{name}>!$_"))
}

/// Whether a number with the shown label `own` is what someone means by `wanted`.
pub fn fits(own: &str, wanted: &str) -> bool {
    let (own, wanted) = (fold_accents(own), fold_accents(wanted));
    let is_mobile = |label: &str| ["mobile", "cell", "iphone"].contains(&label);
    own == wanted || (wanted != "iphone" && is_mobile(&wanted) && is_mobile(&own))
}
