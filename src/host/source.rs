//! Turning a file's bytes into source text.

use std::fmt;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::rc::Rc;

use fanjet_runtime::script::{Location, Source};

const MAX_SOURCE_BYTES: u64 = 256 << 20;

/// Why there is no text, in words that name the file.
pub(crate) struct Unreadable(String);

impl Unreadable {
    pub fn new(name: impl fmt::Display, error: &io::Error) -> Unreadable {
        Unreadable(format!("cannot read {name}: {}", plain_message(error)))
    }
}

impl fmt::Display for Unreadable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// Such as "no such file or directory".
pub(super) fn plain_message(error: &io::Error) -> String {
    let message = error.to_string();
    message.split(" (os error").next().unwrap_or_default().to_lowercase()
}

/// The line of a location, before it and from it on.
pub(crate) fn split_line(location: &Location) -> (&str, &str) {
    const LINE_ENDS: [char; 4] = ['\n', '\r', '\u{2028}', '\u{2029}'];
    let text = &location.source.text;
    let (before, after) = text.split_at(text.floor_char_boundary(location.offset as usize));
    (before.rsplit(LINE_ENDS).next().unwrap_or_default(), after.split(LINE_ENDS).next().unwrap_or_default())
}

pub(crate) fn read_file(path: &Path) -> Result<Rc<Source>, Unreadable> {
    let name = path.to_string_lossy();
    read(&name, File::open(path).map_err(|error| Unreadable::new(&name, &error))?)
}

pub(crate) fn read_stdin() -> Result<Rc<Source>, Unreadable> {
    read("[stdin]", io::stdin())
}

fn read(name: &str, from: impl Read) -> Result<Rc<Source>, Unreadable> {
    let mut bytes = Vec::new();
    from.take(MAX_SOURCE_BYTES + 1).read_to_end(&mut bytes).map_err(|error| Unreadable::new(name, &error))?;
    if bytes.len() as u64 > MAX_SOURCE_BYTES {
        return Err(Unreadable(format!(
            "{name} is larger than the source size limit of {} MB",
            MAX_SOURCE_BYTES >> 20
        )));
    }
    decode(bytes).map(|text| Source::new(name, text)).map_err(|(before, problem)| {
        let location = Location { offset: before.len() as u32, source: Source::new(name, before) };
        Unreadable(format!("{location}: {problem}; save the file as UTF-8"))
    })
}

/// The text, or as much as is valid and what is wrong after it.
fn decode(mut bytes: Vec<u8>) -> Result<String, (String, String)> {
    match bytes[..] {
        [0xFF, 0xFE, 0, 0, ..] | [0, 0, 0xFE, 0xFF, ..] => return Err((String::new(), "this is UTF-32".to_owned())),
        [0xFF, 0xFE, ..] => return decode_utf16(&bytes[2..], u16::from_le_bytes),
        [0xFE, 0xFF, ..] => return decode_utf16(&bytes[2..], u16::from_be_bytes),
        [0, _, ..] | [_, 0, ..] => {
            return Err((String::new(), "a NUL byte: this is binary, or UTF-16 without a byte order mark".to_owned()));
        }
        [0xEF, 0xBB, 0xBF, ..] => drop(bytes.drain(..3)),
        _ => {}
    }
    String::from_utf8(bytes).map_err(|error| {
        let (valid, rest) = error.as_bytes().split_at(error.utf8_error().valid_up_to());
        (String::from_utf8_lossy(valid).into_owned(), format!("byte 0x{:02X} is not valid UTF-8", rest[0]))
    })
}

fn decode_utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<String, (String, String)> {
    let (pairs, odd_byte) = bytes.as_chunks();
    let mut text = String::with_capacity(pairs.len());
    for decoded in char::decode_utf16(pairs.iter().map(|&pair| unit(pair))) {
        match decoded {
            Ok(character) => text.push(character),
            Err(error) => return Err((text, format!("unit 0x{:04X} is not valid UTF-16", error.unpaired_surrogate()))),
        }
    }
    if odd_byte.is_empty() { Ok(text) } else { Err((text, "the UTF-16 text ends in half a character".to_owned())) }
}
