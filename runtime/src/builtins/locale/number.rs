//! `toLocaleString` of numbers and BigInts. Like ICU, it rounds a number's shortest digits, not its exact value.

use super::Options;
use crate::bigint::{self, BigInt};
use crate::builtins::number::decimal::Decimal;
use crate::builtins::prelude::*;
use crate::conversions::to_boolean;
use crate::string::{MAX_STRING_LENGTH, throw_string_too_long};

/// The currencies that English writes with a symbol, and not with their code.
const SYMBOLS: &str = "AUD:A$ BRL:R$ CAD:CA$ CNY:CN¥ EUR:€ GBP:£ HKD:HK$ ILS:₪ INR:₹ JPY:¥ KRW:₩ MXN:MX$ NZD:NZ$ \
    PHP:₱ TWD:NT$ USD:$ VND:₫ XAF:FCFA XCD:EC$ XCG:Cg. XOF:F\u{202F}CFA XPF:CFPF XXX:¤";

/// The currencies that do not have two decimal places.
const PLACES: [(i32, &str); 3] = [
    (
        0,
        "ADP AFN ALL BIF BYR CLP COP DJF ESP GNF HUF IDR IQD IRR ISK ITL JPY KMF KPW KRW LAK LBP LUF MGA MGF MMK MRO \
        PKR PYG RWF SLL SOS STD SYP TMM TRL UGX UYI VND VUV XAF XOF XPF YER ZMK ZWD",
    ),
    (3, "BHD JOD KWD LYD OMR TND"),
    (4, "CLF UYW"),
];

/// The names of the powers of 1,000.
type Scales = [&'static str; 5];

const SHORT_SCALES: Scales = ["", "K", "M", "B", "T"];
const LONG_SCALES: Scales = ["", " thousand", " million", " billion", " trillion"];

/// The least and the most digits to show.
#[derive(Clone, Copy)]
enum Precision {
    Places(i32, i32),
    Significant(i32, i32),
    /// No places, but two significant digits.
    Compact,
}

struct Format {
    is_percent: bool,
    /// Empty unless the style is "currency".
    currency: String,
    is_accounting: bool,
    scales: Option<Scales>,
    integer_digits: usize,
    precision: Precision,
    /// How many whole digits it takes to get commas.
    grouped_from: usize,
    sign_display: &'static str,
}

pub fn format_number(vm: &mut Vm, call: &Call<'_>, number: f64) -> Result<Gc<JsString>> {
    let format = read_format(vm, call, "Number")?;
    let text = if number.is_finite() {
        format.finite(number.is_sign_negative(), Decimal::shortest(number))
    } else {
        format.adorn(number < 0.0, number.is_nan(), false, if number.is_nan() { "NaN" } else { "∞" })
    };
    Ok(new_string(vm, &text))
}

pub fn format_bigint(vm: &mut Vm, call: &Call<'_>, value: Gc<BigInt>) -> Result<Gc<JsString>> {
    let format = read_format(vm, call, "BigInt")?;
    let text = format.finite(value.is_negative(), Decimal::from_integer(&bigint::to_text(vm, value, 10)?));
    if text.len() > MAX_STRING_LENGTH { Err(throw_string_too_long(vm)) } else { Ok(new_string(vm, &text)) }
}

impl Format {
    fn finite(&self, negative: bool, mut decimal: Decimal) -> String {
        if self.is_percent && !decimal.is_zero() {
            decimal.exponent += 2;
        }
        let scale_of = |decimal: &Decimal| if self.scales.is_some() { (decimal.exponent / 3).clamp(0, 4) } else { 0 };
        let scale = scale_of(&decimal);
        let places = match self.precision {
            Precision::Places(_, most) => most - 3 * scale,
            Precision::Significant(_, most) => most - 1 - decimal.exponent,
            Precision::Compact => (1 - decimal.exponent).max(-3 * scale),
        };
        decimal.round_to_places(places);
        // Rounding may have carried into the next scale.
        let scale = scale_of(&decimal);
        decimal.exponent -= 3 * scale;
        let least_places = match self.precision {
            Precision::Places(least, _) => least,
            Precision::Significant(least, _) => least - 1 - decimal.exponent,
            Precision::Compact => 0,
        };
        let plain = decimal.plain(decimal.places().max(least_places).max(0) as usize);
        let (whole, fraction) = plain.split_at(plain.find('.').unwrap_or(plain.len()));
        let whole = format!("{whole:0>width$}", width = self.integer_digits);
        let mut text = String::new();
        for (index, digit) in whole.chars().enumerate() {
            if index > 0 && (whole.len() - index).is_multiple_of(3) && whole.len() >= self.grouped_from {
                text.push(',');
            }
            text.push(digit);
        }
        text.extend([fraction, self.scales.map_or("", |scales| scales[scale as usize])]);
        self.adorn(negative, decimal.is_zero(), scale > 0, &text)
    }

    /// Adds the sign and the unit. NaN counts as zero.
    fn adorn(&self, negative: bool, is_zero: bool, is_scaled: bool, digits: &str) -> String {
        let (before, after) = match self.sign_display {
            "never" => ("", ""),
            "exceptZero" | "negative" if is_zero => ("", ""),
            _ if negative && self.is_accounting && !is_scaled => ("(", ")"),
            _ if negative => ("-", ""),
            "always" | "exceptZero" => ("+", ""),
            _ => ("", ""),
        };
        let ends_in_word = self.currency.ends_with(|last: char| last.is_ascii_alphabetic() || last == '.');
        let gap = if ends_in_word && digits.as_bytes()[0].is_ascii_digit() { "\u{A0}" } else { "" };
        [before, &self.currency, gap, digits, if self.is_percent { "%" } else { "" }, after].concat()
    }
}

fn read_format(vm: &mut Vm, call: &Call<'_>, class: &'static str) -> Result<Format> {
    let options = Options::read(vm, call, class, 0)?;
    let style = options.choice(vm, "style", &["decimal", "percent", "currency"], &["unit"])?;
    let code = read_currency(vm, &options, style == "currency")?;
    let shows_code = options.choice(vm, "currencyDisplay", &["symbol", "code"], &["narrowSymbol", "name"])? == "code";
    let is_accounting = options.choice(vm, "currencySign", &["standard", "accounting"], &[])? == "accounting";
    let notation = options.choice(vm, "notation", &["standard", "compact"], &["scientific", "engineering"])?;
    let is_compact = notation == "compact";
    let integer_digits = options.integer(vm, "minimumIntegerDigits", 1, 21)?.unwrap_or(1) as usize;
    let default_places = match style {
        "currency" if !is_compact => {
            let places = PLACES.iter().find(|(_, codes)| codes.contains(&code)).map_or(2, |&(places, _)| places);
            (places, places)
        }
        "percent" => (0, 0),
        _ => (0, 3),
    };
    let precision = read_precision(vm, &options, default_places, is_compact)?;
    options.require_defaults(
        vm,
        &[
            ("numberingSystem", "latn"),
            ("roundingIncrement", "1"),
            ("roundingMode", "halfExpand"),
            ("roundingPriority", "auto"),
            ("trailingZeroDisplay", "auto"),
        ],
    )?;
    let is_long = options.choice(vm, "compactDisplay", &["short", "long"], &[])? == "long";
    let scales = if is_long && code.is_empty() { LONG_SCALES } else { SHORT_SCALES };
    let symbol = SYMBOLS.split(' ').find_map(|entry| entry.strip_prefix(&code)?.strip_prefix(':'));
    Ok(Format {
        is_percent: style == "percent",
        is_accounting: is_accounting && !code.is_empty(),
        currency: if shows_code { code } else { symbol.map_or(code, str::to_owned) },
        scales: if is_compact { Some(scales) } else { None },
        integer_digits,
        precision,
        grouped_from: read_grouping(vm, &options, is_compact)?,
        sign_display: options.choice(vm, "signDisplay", &["auto", "never", "always", "exceptZero", "negative"], &[])?,
    })
}

/// The code in capitals, or nothing if the style does not use it.
fn read_currency(vm: &mut Vm, options: &Options<'_>, is_used: bool) -> Result<String> {
    match options.text(vm, "currency")? {
        None if is_used => Err(vm.throw_type_error("Currency code is required with currency style.")),
        Some(code) if code.len() != 3 || !code.bytes().all(|letter| letter.is_ascii_alphabetic()) => {
            Err(vm.throw_range_error(format!("Invalid currency code : {code}")))
        }
        Some(code) if is_used => Ok(code.to_ascii_uppercase()),
        _ => Ok(String::new()),
    }
}

fn read_precision(vm: &mut Vm, options: &Options<'_>, default: (i32, i32), is_compact: bool) -> Result<Precision> {
    let least = options.integer(vm, "minimumSignificantDigits", 1, 21)?;
    let most = options.integer(vm, "maximumSignificantDigits", least.unwrap_or(1) as u8, 21)?;
    if least.or(most).is_some() {
        return Ok(Precision::Significant(least.unwrap_or(1), most.unwrap_or(21)));
    }
    let least = options.integer(vm, "minimumFractionDigits", 0, 100)?;
    let most = options.integer(vm, "maximumFractionDigits", least.unwrap_or(0) as u8, 100)?;
    if is_compact && least.or(most).is_none() {
        return Ok(Precision::Compact);
    }
    let least = least.unwrap_or(default.0.min(most.unwrap_or(default.0)));
    Ok(Precision::Places(least, most.unwrap_or(default.1.max(least))))
}

fn read_grouping(vm: &mut Vm, options: &Options<'_>, is_compact: bool) -> Result<usize> {
    let choice = match options.get(vm, "useGrouping")? {
        Some(Value::TRUE) => "always",
        Some(value) if !to_boolean(value) => return Ok(usize::MAX),
        _ => options.choice(vm, "useGrouping", &["true", "false", "auto", "always", "min2"], &[])?,
    };
    Ok(match choice {
        "auto" | "always" => 4,
        _ if choice == "min2" || is_compact => 5,
        _ => 4,
    })
}
