//! Arranging texts as node does: on one line, one to a line, or in columns. And quoting strings.

use std::fmt::Write;

use icu_normalizer::ComposingNormalizerBorrowed;
use icu_properties::props::{BinaryProperty, EastAsianWidth, EmojiPresentation, EnumeratedProperty, GeneralCategory};

use super::Style;

/// How many columns of a terminal the text takes. Colour sequences take none.
pub(crate) fn display_width(text: &str) -> usize {
    let composed = ComposingNormalizerBorrowed::new_nfc().normalize(text);
    let mut parts = composed.split("\x1b[");
    let first = parts.next().unwrap_or_default();
    let rest = parts.map(|part| part.split_once(|c: char| c.is_ascii_alphabetic()).map_or("", |(_, after)| after));
    rest.chain([first]).flat_map(str::chars).map(character_width).sum()
}

fn character_width(character: char) -> usize {
    use GeneralCategory::{Control, EnclosingMark, Format, NonspacingMark};
    const SOFT_HYPHEN: char = '\u{AD}';
    let is_wide = matches!(EastAsianWidth::for_char(character), EastAsianWidth::Wide | EastAsianWidth::Fullwidth);
    if is_wide || EmojiPresentation::for_char(character) {
        return 2;
    }
    let is_invisible =
        matches!(GeneralCategory::for_char(character), Control | Format | EnclosingMark | NonspacingMark);
    usize::from(!is_invisible || character == SOFT_HYPHEN)
}

/// The length that JavaScript would report.
fn length(text: &str) -> usize {
    if text.is_ascii() { text.len() } else { text.encode_utf16().count() }
}

pub(super) fn plural(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// A string literal, in the first kind of quote that needs no escape.
pub(super) fn quote(units: &[u16]) -> String {
    let has = |character: u8| units.contains(&character.into());
    let has_placeholder = || units.windows(2).any(|pair| pair == b"${".map(u16::from));
    let mark = match () {
        () if !has(b'\'') => '\'',
        () if !has(b'"') => '"',
        () if !has(b'`') && !has_placeholder() => '`',
        () => '\'',
    };
    format!("{mark}{}{mark}", escaped(units, mark))
}

pub(super) fn escaped(units: &[u16], mark: char) -> String {
    let mut text = String::new();
    for decoded in char::decode_utf16(units.iter().copied()) {
        let _ = match decoded {
            Ok('\n') => text.write_str("\\n"),
            Ok('\t') => text.write_str("\\t"),
            Ok('\r') => text.write_str("\\r"),
            Ok('\x08') => text.write_str("\\b"),
            Ok('\x0c') => text.write_str("\\f"),
            Ok(c) if c == mark || c == '\\' => write!(text, "\\{c}"),
            Ok(c) if c.is_control() => write!(text, "\\x{:02X}", c as u32),
            Ok(c) => text.write_char(c),
            Err(lone) => write!(text, "\\u{:04x}", lone.unpaired_surrogate()),
        };
    }
    text
}

/// Puts many short items in rows of aligned columns, aiming at a block about as wide as it is high.
/// The first `count` items take part; one more, such as "... 5 more items", keeps a row to itself.
pub(super) fn in_columns(
    items: Vec<String>,
    count: usize,
    align_right: bool,
    indent: usize,
    style: &Style,
) -> Vec<String> {
    const SEPARATOR: usize = ", ".len();
    const MOST_COLUMNS: usize = 15;
    const COLUMNS_PER_LEVEL: usize = 4;
    /// A character is about this many times as high as it is wide.
    const ASPECT: f64 = 2.5;
    let line = style.line_width;
    let widths: Vec<usize> = items[..count].iter().map(|item| display_width(item)).collect();
    let widest = widths.iter().max().unwrap_or(&0) + SEPARATOR;
    let total = (widths.iter().sum::<usize>() + SEPARATOR * count) as f64;
    let one_item_dominates = total / widest as f64 <= 5.0 && widest > 6 + SEPARATOR;
    if widest * 3 + indent >= line || one_item_dominates {
        return items;
    }
    let slack = (widest as f64 - total / items.len() as f64).sqrt();
    let cell = (widest as f64 - 3.0 - slack).max(1.0);
    let square = ((ASPECT * cell * count as f64).sqrt() / cell).round() as usize;
    let columns =
        square.min((line - indent) / widest).min(COLUMNS_PER_LEVEL * style.compact_levels as usize).min(MOST_COLUMNS);
    if columns <= 1 {
        return items;
    }
    let column_width = |column| widths.iter().skip(column).step_by(columns).copied().max().unwrap_or(0);
    let column_widths: Vec<usize> = (0..columns).map(column_width).collect();
    let rows = items[..count].chunks(columns).zip(widths.chunks(columns)).map(|(row, widths)| {
        let cells = row.iter().enumerate().map(|(column, item)| {
            let padding = " ".repeat(column_widths[column] - widths[column]);
            match (align_right, column + 1 == row.len()) {
                (true, true) => format!("{padding}{item}"),
                (true, false) => format!("{padding}{item}, "),
                (false, true) => item.clone(),
                (false, false) => format!("{item}, {padding}"),
            }
        });
        cells.collect()
    });
    rows.chain(items[count..].iter().cloned()).collect()
}

/// What goes around the items of an object, as in `<ref *1> [Function: f] {` and `}`.
#[derive(Default)]
pub(super) struct Frame {
    /// What the object is apart from its properties, such as a function's name or an error's stack.
    pub base: String,
    pub open: String,
    pub close: &'static str,
}

impl Frame {
    pub fn fits_one_line(&self, items: &[String], indent: usize, line: usize) -> bool {
        // Room for a key in front and a comma behind.
        const MARGIN: usize = 10;
        let items_length: usize = items.iter().map(|item| length(item) + ", ".len()).sum();
        items_length + indent + length(&self.open) + length(&self.base) + MARGIN <= line
            && !items.iter().chain([&self.base]).any(|text| text.contains('\n'))
    }

    /// Joins the items with `space` in front of each, and `last_space` in front of the closing bracket.
    pub fn around(&self, items: &[String], space: &str, last_space: &str) -> String {
        let Frame { base, open, close } = self;
        let gap = if base.is_empty() { "" } else { " " };
        format!("{base}{gap}{open}{space}{}{last_space}{close}", items.join(&format!(",{space}")))
    }
}
