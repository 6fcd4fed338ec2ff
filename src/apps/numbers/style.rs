//! Converts the look of cells between a caller's arguments and Numbers' properties.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::area::Lines;
use crate::error::{Error, Result};
use crate::macos::apple_events::Value;
use crate::text::{given, quoted};

/// Takes a colour's channel from 8 bits to the 16 that Numbers uses.
const CHANNEL_SCALE: f64 = 257.0;
const FORMATS_THAT_KEEP_VALUES: &str = "automatic number currency percent fraction scientific";

/// Each setting's name as an argument, and its property in Numbers.
pub const SETTINGS: [(&str, &str); 10] = [
    ("format", "format"),
    ("font", "font name"),
    ("font_size", "font size"),
    ("text_color", "text color"),
    ("background_color", "background color"),
    ("alignment", "alignment"),
    ("vertical_alignment", "vertical alignment"),
    ("wrap", "text wrap"),
    ("row_height", "height"),
    ("column_width", "width"),
];

#[derive(Deserialize, JsonSchema)]
pub struct Style {
    #[schemars(extend("enum" = ["automatic", "number", "currency", "percent", "fraction", "scientific", "text", "date and time", "duration", "checkbox", "rating", "slider", "stepper", "pop up menu", "numeral system"]))]
    format: Option<String>,
    /// A PostScript name, such as HelveticaNeue.
    font: Option<String>,
    #[schemars(range(min = 1, max = 1000))]
    font_size: Option<f64>,
    pub bold: Option<bool>,
    pub italic: Option<bool>,
    /// #RRGGBB.
    text_color: Option<String>,
    /// #RRGGBB.
    background_color: Option<String>,
    #[schemars(extend("enum" = ["auto align", "left", "center", "right", "justify"]))]
    alignment: Option<String>,
    #[schemars(extend("enum" = ["top", "center", "bottom"]))]
    vertical_alignment: Option<String>,
    wrap: Option<bool>,
    /// In points.
    #[schemars(range(min = 1))]
    row_height: Option<f64>,
    /// In points.
    #[schemars(range(min = 1))]
    column_width: Option<f64>,
}

pub struct Setting {
    /// The name of the argument that gives this setting.
    pub name: &'static str,
    pub term: &'static str,
    pub value: Value,
    /// The indexes of the cells that the setting is for, or none if it is for the whole range.
    pub cells: Vec<usize>,
}

impl Style {
    /// Whether the format may replace what a cell holds, as a checkbox does.
    pub fn converts_values(&self) -> bool {
        let format = self.format.as_deref().and_then(given);
        format.is_some_and(|format| !FORMATS_THAT_KEEP_VALUES.split(' ').any(|it| it == format))
    }

    /// All the settings but `bold` and `italic`, which depend on the font.
    pub fn settings(&self) -> Result<Vec<Setting>> {
        let text = |text: &Option<String>| text.as_deref().and_then(given).map(Value::from);
        let colour =
            |text: &Option<String>| text.as_deref().and_then(given).map(colour).transpose();
        let number = |number: Option<f64>| number.map(Value::from);
        let values = [
            text(&self.format),
            text(&self.font),
            number(self.font_size),
            colour(&self.text_color)?,
            colour(&self.background_color)?,
            text(&self.alignment),
            text(&self.vertical_alignment),
            self.wrap.map(Value::from),
            number(self.row_height),
            number(self.column_width),
        ];
        let if_given =
            |((name, term), value): ((_, _), Option<_>)| Some(Setting::new(name, term, value?));
        let all = SETTINGS.into_iter().zip(values);
        Ok(all.filter_map(if_given).collect())
    }
}

impl Setting {
    /// Returns the setting that has this name, with a value in the form that [`Self::show`] gives.
    pub fn named(name: &str, shown: &Json) -> Result<Self> {
        let found = SETTINGS.into_iter().find(|(own, _)| *own == name);
        let unknown = || Error::failed(format!("There is no setting {}.", quoted(name)));
        let (name, term) = found.ok_or_else(unknown)?;
        let value = match shown {
            Json::String(text) if name.ends_with("color") => colour(text)?,
            Json::String(text) => text.as_str().into(),
            Json::Bool(flag) => Value::Bool(*flag),
            other => other.as_f64().map_or(Value::Null, Value::Number),
        };
        Ok(Self::new(name, term, value))
    }

    pub fn new(name: &'static str, term: &'static str, value: Value) -> Self {
        Self {
            name,
            term,
            value,
            cells: Vec::new(),
        }
    }

    /// Returns whether the setting applies to whole rows or to whole columns, or `None` for cells.
    pub fn lines(&self) -> Option<Lines> {
        match self.term {
            "height" => Some(Lines::Rows),
            "width" => Some(Lines::Columns),
            _ => None,
        }
    }

    /// Returns a value in its argument's form. A colour may come as fractions or as 16-bit
    /// channels.
    pub fn show(&self, value: &Value) -> Json {
        let channels: Vec<f64> = value.items().iter().filter_map(Value::number).collect();
        if !self.name.ends_with("color") || channels.len() != 3 {
            return value.to_json();
        }
        let scale = if channels.iter().all(|channel| *channel <= 1.0) {
            255.0
        } else {
            1.0 / CHANNEL_SCALE
        };
        let bytes = Vec::from_iter(channels.iter().map(|it| (it * scale).round() as u8));
        json!(format!("#{}", hex::encode_upper(bytes)))
    }

    /// Returns whether `shown` is the wanted value. The text and number formats read back as null.
    pub fn is_met_by(&self, shown: &Json) -> bool {
        *shown == self.show(&self.value)
            || (shown.is_null() && matches!(self.value.text(), Some("text" | "number")))
    }
}

fn colour(given: &str) -> Result<Value> {
    let bytes = hex::decode(given.trim().trim_start_matches('#')).unwrap_or_default();
    if bytes.len() != 3 {
        let message = format!("{} is not a colour. Write it as #RRGGBB.", quoted(given));
        return Err(Error::bad_input(message));
    }
    let channel = |byte: u8| Value::Number(f64::from(byte) * CHANNEL_SCALE);
    Ok(Value::List(bytes.into_iter().map(channel).collect()))
}

/// Returns the font's name with bold and italic set as given. Numbers has no such properties, so
/// they go in the PostScript name.
pub fn font_with(font: &str, bold: Option<bool>, italic: Option<bool>) -> String {
    // ArialMT becomes Arial-BoldMT.
    let (font, maker) = font
        .strip_suffix("MT")
        .map_or((font, ""), |font| (font, "MT"));
    let (family, face) = font.split_once('-').unwrap_or((font, ""));
    let slant = if matches!(family, "Helvetica" | "Courier") {
        "Oblique"
    } else {
        "Italic"
    };
    let part = |wanted: Option<bool>, word| {
        if wanted.unwrap_or(face.contains(word)) {
            word
        } else {
            ""
        }
    };
    let name = format!(
        "{}-{}{}",
        family.replace(' ', ""),
        part(bold, "Bold"),
        part(italic, slant)
    );
    format!("{}{maker}", name.trim_end_matches('-'))
}
