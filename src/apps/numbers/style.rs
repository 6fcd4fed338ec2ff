//! How cells look, as a caller says it and as Numbers does.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::lines::Lines;
use crate::error::{Error, Result};
use crate::macos::apple_events::Value;
use crate::text::{given, quoted};

/// Takes a colour's channel from 8 bits to the 16 that Numbers uses.
const CHANNEL_SCALE: f64 = 257.0;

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
    /// The argument's.
    pub name: &'static str,
    pub term: &'static str,
    pub value: Value,
    /// Set if it belongs to whole rows or columns.
    pub lines: Option<Lines>,
    /// Indexes into the range, if it is for only some of the cells.
    pub cells: Vec<usize>,
}

impl Style {
    /// A checkbox, for one, replaces what its cell held.
    pub fn converts_values(&self) -> bool {
        let only_shows = [
            "automatic",
            "number",
            "currency",
            "percent",
            "fraction",
            "scientific",
        ];
        self.format
            .as_deref()
            .and_then(given)
            .is_some_and(|format| !only_shows.contains(&format))
    }

    /// All but `bold` and `italic`, which depend on the font.
    pub fn settings(&self) -> Result<Vec<Setting>> {
        let text = |text: &Option<String>| text.as_deref().and_then(given).map(Value::from);
        let colour =
            |text: &Option<String>| text.as_deref().and_then(given).map(colour).transpose();
        let all = [
            ("format", "format", text(&self.format), None),
            ("font", "font name", text(&self.font), None),
            (
                "font_size",
                "font size",
                self.font_size.map(Value::from),
                None,
            ),
            ("text_color", "text color", colour(&self.text_color)?, None),
            (
                "background_color",
                "background color",
                colour(&self.background_color)?,
                None,
            ),
            ("alignment", "alignment", text(&self.alignment), None),
            (
                "vertical_alignment",
                "vertical alignment",
                text(&self.vertical_alignment),
                None,
            ),
            ("wrap", "text wrap", self.wrap.map(Value::from), None),
            (
                "row_height",
                "height",
                self.row_height.map(Value::from),
                Some(Lines::Rows),
            ),
            (
                "column_width",
                "width",
                self.column_width.map(Value::from),
                Some(Lines::Columns),
            ),
        ];
        Ok(all
            .into_iter()
            .filter_map(|(name, term, value, lines)| {
                Some(Setting {
                    name,
                    term,
                    value: value?,
                    lines,
                    cells: Vec::new(),
                })
            })
            .collect())
    }
}

impl Setting {
    /// In the form of the argument. A colour may come as fractions or as 16-bit channels.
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
        let bytes: Vec<u8> = channels
            .iter()
            .map(|channel| (channel * scale).round() as u8)
            .collect();
        json!(format!("#{}", hex::encode_upper(bytes)))
    }

    /// The text and number formats read back as null.
    pub fn is_met_by(&self, shown: &Json) -> bool {
        *shown == self.show(&self.value)
            || (shown.is_null() && matches!(self.value.text(), Some("text" | "number")))
    }
}

fn colour(given: &str) -> Result<Value> {
    let bytes = hex::decode(given.trim().trim_start_matches('#'))
        .ok()
        .filter(|bytes| bytes.len() == 3);
    let bytes = bytes.ok_or_else(|| {
        Error::bad_input(format!(
            "{} is not a colour. Write it as #RRGGBB.",
            quoted(given)
        ))
    })?;
    Ok(Value::List(
        bytes
            .into_iter()
            .map(|byte| Value::Number(f64::from(byte) * CHANNEL_SCALE))
            .collect(),
    ))
}

/// Numbers has no such properties: a weight and a slant are part of a font's PostScript name.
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
