//! `\p{…}`. oxc has checked the names.

use icu_properties::props::{
    BasicEmoji, EmojiComponent, EmojiPresentation, GeneralCategory, GeneralCategoryGroup, Script,
};
use icu_properties::script::ScriptWithExtensions;
use icu_properties::{CodePointMapData, CodePointSetData, EmojiSetData, PropertyParser};

use super::set::Set;

/// From the `emojis` crate, one to a line.
const EMOJI: &str = include_str!(concat!(env!("OUT_DIR"), "/emoji.txt"));

/// The code points that have a property, or a value of one.
pub fn code_points(name: &str, value: Option<&str>) -> Option<Set> {
    let script = |value| PropertyParser::<Script>::new().get_strict(value);
    Some(match (name, value) {
        ("General_Category" | "gc", Some(value)) => {
            let group = PropertyParser::<GeneralCategoryGroup>::new().get_strict(value)?;
            CodePointMapData::<GeneralCategory>::new().iter_ranges_for_group(group).collect()
        }
        ("Script" | "sc", Some(value)) => CodePointMapData::new().iter_ranges_for_value(script(value)?).collect(),
        (_, Some(value)) => ScriptWithExtensions::new().get_script_extensions_ranges(script(value)?).collect(),
        ("Any", None) => Set::all(),
        ("ASCII", None) => Set::between(0, 0x7F),
        ("Assigned", None) => code_points("gc", Some("Unassigned"))?.complement(),
        ("space", None) => code_points("White_Space", None)?,
        (_, None) => CodePointSetData::new_for_ecma262(name.as_bytes())?.iter_ranges().collect(),
    })
}

/// The members of a property of strings. Each is a kind of emoji.
pub fn strings(name: &str) -> Vec<Vec<u32>> {
    let mut texts: Vec<String> = EMOJI.lines().map(String::from).collect();
    // The crate leaves out the skin tones and hair styles that stand alone.
    let components = CodePointSetData::new::<EmojiComponent>().iter_ranges().flatten().filter_map(char::from_u32);
    let (shown, basic) = (CodePointSetData::new::<EmojiPresentation>(), EmojiSetData::new::<BasicEmoji>());
    texts.extend(components.filter(|&c| shown.contains(c) && basic.contains(c)).map(String::from));
    let members = texts.iter().filter(|text| name == "RGI_Emoji" || name == kind_of_emoji(text));
    members.map(|text| text.chars().map(u32::from).collect()).collect()
}

fn kind_of_emoji(text: &str) -> &'static str {
    match text.chars().skip(1).last() {
        _ if text.contains('\u{200D}') => "RGI_Emoji_ZWJ_Sequence",
        Some('\u{20E3}') => "Emoji_Keycap_Sequence",
        Some('\u{E007F}') => "RGI_Emoji_Tag_Sequence",
        Some('\u{1F1E6}'..='\u{1F1FF}') => "RGI_Emoji_Flag_Sequence",
        Some('\u{1F3FB}'..='\u{1F3FF}') => "RGI_Emoji_Modifier_Sequence",
        _ => "Basic_Emoji",
    }
}
