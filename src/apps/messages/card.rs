//! A message's `payload_data`: the card that Messages draws for a link, a payment, a poll or any
//! other app. It is an `NSKeyedArchiver` property list.

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD_INDIFFERENT;
use percent_encoding::percent_decode_str;
use plist::Value;
use serde::Deserialize;

use crate::macos::property_list;
use crate::text::given;

/// The texts of an app's card, from the top down.
const CAPTIONS: [&str; 6] = [
    "image-title",
    "image-subtitle",
    "caption",
    "subcaption",
    "secondary-subcaption",
    "tertiary-subcaption",
];

#[derive(Default)]
pub struct Card {
    pub app: String,
    /// The line that stands for the card in the list of chats, such as "Sent $5 with Apple Pay."
    pub summary: String,
    /// What else the card says: a page's title and description, or an app's captions.
    pub preview: String,
    /// The web address that the card opens.
    pub link: String,
    pub poll: Poll,
}

/// What a poll, or a vote in one, keeps in its URL.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Poll {
    title: String,
    #[serde(rename = "orderedPollOptions")]
    pub options: Vec<PollOption>,
    /// All that one person has chosen, and so nothing once they take their vote back.
    pub votes: Option<Vec<Vote>>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct PollOption {
    #[serde(rename = "optionIdentifier")]
    pub id: String,
    pub text: String,
}

#[derive(Deserialize)]
pub struct Vote {
    #[serde(rename = "voteOptionIdentifier")]
    pub option: String,
}

impl Card {
    /// Returns None for a payload in another format, as handwriting has.
    pub fn parse(payload: &[u8]) -> Option<Self> {
        let archive = property_list::from_bytes(payload)?;
        let archive = archive.as_dictionary()?;
        let root = Object {
            all: archive.get("$objects")?.as_array()?,
            value: archive.get("$top")?,
        }
        .get("root")?;
        let page = root.get("richLinkMetadata").or(root.get("metadata"));
        let url = page.and_then(|page| page.get("originalURL").or(page.get("URL")));
        let url = url.or(root.get("URL")).map_or("", Object::text);
        let poll = Poll::in_url(url).unwrap_or_default();
        let summary = root.text_at("ldtext");
        let mut lines = vec![poll.title.as_str()];
        if let Some(page) = page {
            lines.extend(["title", "summary"].map(|key| page.text_at(key)));
        } else if let Some(layout) = root.get("userInfo") {
            lines.extend(CAPTIONS.map(|key| layout.text_at(key)));
        }
        let app = root.text_at("an");
        lines.retain(|line| !summary.contains(line) && *line != app);
        let is_web = url.starts_with("https://") || url.starts_with("http://");
        Some(Self {
            app: app.to_owned(),
            summary: summary.to_owned(),
            preview: lines.join("\n"),
            link: if is_web { url } else { "" }.to_owned(),
            poll,
        })
    }
}

impl Poll {
    /// The URL is `data:,`, then JSON in Base64, and then perhaps a query.
    fn in_url(url: &str) -> Option<Self> {
        #[derive(Deserialize)]
        struct Versioned {
            item: Poll,
        }
        let encoded = url.strip_prefix("data:,")?.split('?').next()?;
        let encoded = Vec::from_iter(percent_decode_str(encoded));
        let json = STANDARD_NO_PAD_INDIFFERENT.decode(encoded).ok()?;
        Some(serde_json::from_slice::<Versioned>(&json).ok()?.item)
    }
}

/// One of an archive's objects, which name each other by their positions in `all`.
#[derive(Clone, Copy)]
struct Object<'a> {
    all: &'a [Value],
    value: &'a Value,
}

impl<'a> Object<'a> {
    /// Returns a field of an object, or an entry of an `NSDictionary`, unless it is nil.
    fn get(self, key: &str) -> Option<Self> {
        let fields = self.value.as_dictionary()?;
        let Some(keys) = fields.get("NS.keys") else {
            return self.follow(fields.get(key)?);
        };
        let is_it = |own: &Value| self.follow(own).and_then(|it| it.value.as_string()) == Some(key);
        let at = keys.as_array()?.iter().position(is_it)?;
        self.follow(fields.get("NS.objects")?.as_array()?.get(at)?)
    }

    fn follow(self, value: &'a Value) -> Option<Self> {
        // A property list that has been through XML spells a reference as a dictionary.
        let spelled = || value.as_dictionary()?.get("CF$UID")?.as_unsigned_integer();
        let value = match value.as_uid().map(|uid| uid.get()).or_else(spelled) {
            Some(0) => return None,
            Some(at) => self.all.get(usize::try_from(at).ok()?)?,
            None => value,
        };
        Some(Self { value, ..self })
    }

    /// The text of a string, an `NSMutableString` or an `NSURL`.
    fn text(self) -> &'a str {
        let inner = self.get("NS.string").or(self.get("NS.relative"));
        let text = inner.unwrap_or(self).value.as_string();
        text.and_then(given).unwrap_or_default().trim()
    }

    fn text_at(self, key: &str) -> &'a str {
        self.get(key).map_or("", Self::text)
    }
}
