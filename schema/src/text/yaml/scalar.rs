//! What a scalar is to go-yaml v3 (`resolve.go`), and how to write one that it reads back unchanged.

use std::borrow::Cow;

use base64::{Engine, engine::general_purpose::STANDARD};

use super::{
    dialect::is_printable,
    tree::{Id, Kind, Quoting, View},
};

#[derive(Clone, Debug, PartialEq)]
pub enum Typed<'a> {
    Null,
    Bool(bool),
    Integer(i128),
    Float(f64),
    Text(Cow<'a, str>),
}

impl<'a> View<'a> {
    /// A scalar's type and value, or why it does not fit its tag.
    pub fn typed(self, id: Id) -> Result<Typed<'a>, String> {
        let id = self.resolve(id);
        let text = self.scalar(id).unwrap_or_default();
        let Some(tag) = self.tag(id) else {
            let is_plain = self[id].kind == Kind::Scalar(Quoting::Plain);
            return Ok(if is_plain { resolve(text) } else { Typed::Text(text.into()) });
        };
        let misfit = || format!("`{text}` does not fit its tag `!!{tag}`.");
        match (tag, resolve(text)) {
            ("null", typed @ Typed::Null)
            | ("bool", typed @ Typed::Bool(_))
            | ("int", typed @ Typed::Integer(_))
            | ("float", typed @ Typed::Float(_)) => Ok(typed),
            ("float", Typed::Integer(number)) => Ok(Typed::Float(number as f64)),
            ("timestamp", typed) if looks_like_date(text) => Ok(typed),
            ("null" | "bool" | "int" | "float" | "timestamp", _) => Err(misfit()),
            ("binary", _) => {
                let bytes = STANDARD.decode(text.replace(['\r', '\n'], "")).map_err(|_| misfit())?;
                Ok(Typed::Text(String::from_utf8_lossy(&bytes).into_owned().into()))
            }
            _ => Ok(Typed::Text(text.into())),
        }
    }

    pub fn is_null(self, id: Id) -> bool {
        self.scalar(id).is_some_and(is_null_word) && self.typed(id) == Ok(Typed::Null)
    }
}

fn is_null_word(text: &str) -> bool {
    matches!(text, "" | "~" | "null" | "Null" | "NULL")
}

fn resolve(text: &str) -> Typed<'_> {
    match text {
        _ if is_null_word(text) => Typed::Null,
        "true" | "True" | "TRUE" => Typed::Bool(true),
        "false" | "False" | "FALSE" => Typed::Bool(false),
        ".nan" | ".NaN" | ".NAN" => Typed::Float(f64::NAN),
        ".inf" | ".Inf" | ".INF" | "+.inf" | "+.Inf" | "+.INF" => Typed::Float(f64::INFINITY),
        "-.inf" | "-.Inf" | "-.INF" => Typed::Float(f64::NEG_INFINITY),
        _ => number(text).unwrap_or(Typed::Text(text.into())),
    }
}

fn number(text: &str) -> Option<Typed<'static>> {
    if !text.starts_with(|first: char| first.is_ascii_digit() || "+-.".contains(first)) {
        return None;
    }
    let text: Cow<'_, str> = if text.contains('_') { text.replace('_', "").into() } else { text.into() };
    let float = || text.parse().ok().filter(|number: &f64| number.is_finite());
    integer(&text).map(Typed::Integer).or_else(|| float().map(Typed::Float))
}

fn integer(text: &str) -> Option<i128> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let (radix, digits) = match unsigned.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &unsigned[2..]),
        [b'0', b'o' | b'O', ..] => (8, &unsigned[2..]),
        [b'0', b'b' | b'B', ..] => (2, &unsigned[2..]),
        [b'0', ..] => (8, unsigned),
        _ => (10, unsigned),
    };
    let magnitude = i128::from(u64::from_str_radix(digits, radix).ok().filter(|_| !digits.starts_with('+'))?);
    let number = if text.starts_with('-') { -magnitude } else { magnitude };
    (unsigned == text || i64::try_from(number).is_ok()).then_some(number)
}

fn looks_like_date(text: &str) -> bool {
    let parts: Vec<_> = text.splitn(3, '-').collect();
    matches!(parts[..], [year, _, _] if year.len() == 4)
        && parts.iter().all(|part| part.starts_with(|first: char| first.is_ascii_digit()))
}

/// The words of YAML 1.1 that go-yaml still takes where it wants a boolean, even in quotes.
pub fn older_boolean(text: &str) -> Option<bool> {
    match text {
        "y" | "Y" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" => Some(true),
        "n" | "N" | "no" | "No" | "NO" | "off" | "Off" | "OFF" => Some(false),
        _ => None,
    }
}

/// Whether every YAML reader takes the text, without quotes, as this very string.
pub(super) fn reads_as_itself(text: &str, flow: bool) -> bool {
    let is_time = text.contains(':') && text.bytes().all(|byte| byte.is_ascii_digit() || byte == b':');
    can_be_plain(text, flow)
        && matches!(resolve(text), Typed::Text(_))
        && older_boolean(text).is_none()
        && !(is_time || looks_like_date(text) || matches!(text, "<<" | "="))
}

/// Whether the text is one token without quotes, of whatever type.
pub(super) fn can_be_plain(text: &str, flow: bool) -> bool {
    let after_sign = text.strip_prefix('-').unwrap_or(text);
    after_sign.starts_with(|first| !" -?:,[]{}#&*!|>'\"%@`".contains(first))
        && !(text.ends_with([' ', ':']) || text.contains(": ") || text.contains(" #") || text.contains(needs_escape))
        && !(flow && text.contains([',', '[', ']', '{', '}', '?', ':']))
}

fn needs_escape(character: char) -> bool {
    !is_printable(character) || character.is_control() || matches!(character, '\u{2028}' | '\u{2029}' | '\u{feff}')
}

/// In the quotes asked for, unless only double ones can hold the text.
pub(super) fn quoted(text: &str, quoting: Quoting) -> String {
    if quoting == Quoting::Single && !text.contains(needs_escape) {
        return format!("'{}'", text.replace('\'', "''"));
    }
    let escaped = text.chars().map(|character| match character {
        '"' | '\\' => format!("\\{character}"),
        '\n' => "\\n".to_owned(),
        '\t' => "\\t".to_owned(),
        _ if needs_escape(character) => format!("\\u{:04X}", u32::from(character)),
        _ => character.to_string(),
    });
    format!("\"{}\"", escaped.collect::<String>())
}
