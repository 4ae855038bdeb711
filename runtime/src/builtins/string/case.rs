//! The methods of strings that need to know Unicode: case, normal forms and well-formedness.

use icu_normalizer::{ComposingNormalizer, DecomposingNormalizer};

use super::this_string;
use crate::builtins::locale::require_default_locale;
use crate::builtins::prelude::*;
use crate::string::{StringBuilder, map_bytes};

pub const MEMBERS: &[Member] = &[
    Member::Method("isWellFormed", 0, |vm, call| Ok(is_well_formed(this_string(vm, call)?.units(vm)).into())),
    Member::Method("normalize", 0, normalize),
    Member::Method("toLocaleLowerCase", 0, change_locale_case::<false>),
    Member::Method("toLocaleUpperCase", 0, change_locale_case::<true>),
    known(RuntimeFn::StringToLowerCase, &Member::Method("toLowerCase", 0, change_case::<false>)),
    known(RuntimeFn::StringToUpperCase, &Member::Method("toUpperCase", 0, change_case::<true>)),
    Member::Method("toWellFormed", 0, to_well_formed),
];

fn is_well_formed(units: Units<'_>) -> bool {
    matches!(units, Units::Latin1(_)) || char::decode_utf16(units.iter()).all(|c| c.is_ok())
}

fn to_well_formed(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let string = this_string(vm, call)?;
    Ok(if is_well_formed(string.units(vm)) { string } else { new_string(vm, &string.to_string()) }.into())
}

/// Converts each run between lone surrogates, which stay as they are.
fn convert_text(vm: &mut Vm, string: Gc<JsString>, convert: fn(&str) -> String) -> Result<Gc<JsString>> {
    // The text is held in UTF-8 before and after.
    vm.reserve(4 * string.len())?;
    let (mut out, mut run) = (StringBuilder::new(vm), String::new());
    for c in char::decode_utf16(string.units(vm).iter()) {
        match c {
            Ok(c) => run.push(c),
            Err(lone) => {
                out.push_str(&convert(&std::mem::take(&mut run)));
                out.push_unit(lone.unpaired_surrogate());
            }
        }
    }
    out.push_str(&convert(&run));
    out.finish(vm)
}

#[inline]
pub fn change<const UPPER: bool>(vm: &mut Vm, string: Gc<JsString>) -> Result<Gc<JsString>> {
    let changed = |byte: &u8| if UPPER { byte.to_ascii_uppercase() } else { byte.to_ascii_lowercase() };
    match string.units(vm) {
        Units::Latin1(bytes) if bytes.iter().all(|byte| byte.is_ascii() && changed(byte) == *byte) => Ok(string),
        Units::Latin1(bytes) if bytes.is_ascii() => Ok(map_bytes(vm, bytes, changed)),
        _ => convert_text(vm, string, if UPPER { str::to_uppercase } else { str::to_lowercase }),
    }
}

fn change_case<const UPPER: bool>(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    this_string(vm, call).and_then(|string| change::<UPPER>(vm, string)).map(Value::from)
}

fn change_locale_case<const UPPER: bool>(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    require_default_locale(vm, call, 0)?;
    change_case::<UPPER>(vm, call)
}

fn normalize(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let string = this_string(vm, call)?;
    let form = if call.arg(0).is_undefined() { "NFC".to_owned() } else { to_string(vm, call.arg(0))?.to_string() };
    let convert: fn(&str) -> String = match &*form {
        "NFC" => |text| ComposingNormalizer::new_nfc().normalize(text).into_owned(),
        "NFD" => |text| DecomposingNormalizer::new_nfd().normalize(text).into_owned(),
        "NFKC" => |text| ComposingNormalizer::new_nfkc().normalize(text).into_owned(),
        "NFKD" => |text| DecomposingNormalizer::new_nfkd().normalize(text).into_owned(),
        _ => return Err(vm.throw_range_error("The normalization form should be one of NFC, NFD, NFKC, NFKD.")),
    };
    match string.units(vm) {
        Units::Latin1(bytes) if bytes.is_ascii() => Ok(string.into()),
        _ => convert_text(vm, string, convert).map(Value::from),
    }
}
