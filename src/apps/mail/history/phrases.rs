//! What mail programs and their users write around a quotation, in the commoner languages. All are
//! spelt as [`crate::text::fold_accents`] gives them. A missing phrase only leaves more text in,
//! except in [`FORWARDED`] and [`ANSWERED_BELOW`].

/// `VS` is left out, since it marks a reply in Finnish and a forward in Danish and Norwegian.
#[rustfmt::skip]
pub const REPLY_PREFIXES: &[&str] = &[
    "re", "aw", "antw", "sv", "r", "rif", "res", "odp", "ynt", "va", "bls", "atb", "отв", "ответ",
    "απ", "σχετ", "השב", "رد", "回复", "回覆", "答复", "返信",
];

#[rustfmt::skip]
pub const FORWARD_PREFIXES: &[&str] = &[
    "fw", "fwd", "wg", "wtr", "tr", "rv", "enc", "i", "vs", "vb", "vl", "pd", "doorst", "ilt",
    "转发", "轉寄", "転送",
];

/// The verb that introduces a quotation.
#[rustfmt::skip]
pub const WROTE: &[&str] = &[
    "wrote", "writes", "schrieb", "a ecrit", "escribio", "ha scritto", "escreveu", "schreef",
    "skrev", "kirjoitti", "napisa", "pisze", "napsal", "yazdi", "написал", "пишет", "写道", "寫道",
    "のメール",
];

/// The first label of the headers that Outlook puts above a quotation.
#[rustfmt::skip]
pub const FROM: &[&str] = &[
    "from", "von", "de", "da", "van", "fra", "fran", "od", "lahettaja", "kimden", "felado", "от",
    "发件人", "寄件者", "差出人",
];

/// A part of the line above a forwarded message.
#[rustfmt::skip]
pub const FORWARDED: &[&str] = &[
    "forward", "weitergeleit", "transfere", "reexpedi", "reenvi", "inoltr", "encaminh",
    "doorgestuurd", "vidarebefordr", "videresend", "valitet", "przekaz", "перес", "转发",
    "轉寄", "転送",
];

/// Words that send the reader into the quotation. A space marks the edge of a word.
#[rustfmt::skip]
pub const ANSWERED_BELOW: &[&str] = &[
    " below ", " inline ", " in line ", " beneath ", " underneath ", " embedded ", " interspersed ",
    " in red ", " in blue ", " in green ", " in bold ", " in caps ", " in capitals ", " in colo",
    " highlighted ", " my answers ", " my comments ", " my responses ", " my replies ", " unten",
    " im text ", " in rot ", " in blau ", " dessous ", " plus bas ", " dans le texte ", " en rouge ",
    " en bleu ", " abajo ", " entre lineas ", " en rojo ", " en azul ", " sotto ", " in rosso ",
    " abaixo ", " hieronder ", " nedan ", " nedenfor ", " ponizej ", " ниже ", "如下",
    "下面", "下記", "インライン",
];
