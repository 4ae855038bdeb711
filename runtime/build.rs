//! Lists the emoji as plain text. The crate's own tables are full of pointers, which the loader would
//! have to relocate at every start.

use std::path::PathBuf;

use emojis::{Emoji, EmojiVersion};

/// That of ICU4X's data. The `emojis` crate may know a later one.
const VERSION: EmojiVersion = EmojiVersion::new(17, 0);

fn main() -> std::io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    let mut all: Vec<&Emoji> = Vec::new();
    for emoji in emojis::iter() {
        match emoji.skin_tones() {
            Some(tones) => all.extend(tones),
            None => all.push(emoji),
        }
    }
    let lines: Vec<&str> = all.into_iter().filter(|it| it.emoji_version() <= VERSION).map(Emoji::as_str).collect();
    let folder = PathBuf::from(std::env::var_os("OUT_DIR").expect("Cargo sets this"));
    std::fs::write(folder.join("emoji.txt"), lines.join("\n"))
}
