//! `Date`. Its one internal slot is the time value.

mod calendar;
mod format;
mod parse;

use std::time::{SystemTime, UNIX_EPOCH};

pub use calendar::set_time_zone;
use calendar::{Fields, Zone, clip};
pub use format::iso_string;

use super::locale::require_default_locale;
use crate::builtins::prelude::*;
use crate::builtins::support::{constructor, throw_incompatible};
use crate::call::create_from;
use crate::conversions::{self, PrimitiveHint, ordinary_to_primitive, to_number};
use crate::function::new_native;
use crate::object::{self, define_value};

/// The place after the last of the `Fields`.
const WEEKDAY: usize = 7;

pub static DATE: Spec = Spec::function(
    Shape::Constructor("Date", 7, construct, Intrinsic::DatePrototype),
    &[&[
        Member::Method("now", 0, |_, _| Ok(now().into())),
        Member::Method("parse", 1, |vm, call| parse_value(vm, call.arg(0)).map(Value::from)),
        Member::Method("UTC", 7, |vm, call| Ok(clip(from_arguments(vm, call)?).into())),
    ]],
);

pub static DATE_PROTOTYPE: Spec = Spec::object(&[MEMBERS, FIELD_MEMBERS]);

const MEMBERS: &[Member] = &[
    constructor(Intrinsic::Date),
    Member::Method("toString", 0, |vm, call| show_local(vm, call, format::full)),
    Member::Method("toDateString", 0, |vm, call| show_local(vm, call, format::date)),
    Member::Method("toTimeString", 0, |vm, call| show_local(vm, call, format::clock)),
    Member::Method("toISOString", 0, to_iso_string),
    Member::Method("toUTCString", 0, |vm, call| show(vm, call, |_, time| format::utc(time))),
    Member::Alias("toGMTString", "toUTCString"),
    Member::Method("toLocaleString", 0, |vm, call| show_in_locale(vm, call, format::locale_full)),
    Member::Method("toLocaleDateString", 0, |vm, call| show_in_locale(vm, call, format::locale_date)),
    Member::Method("toLocaleTimeString", 0, |vm, call| show_in_locale(vm, call, format::locale_clock)),
    Member::Method("toJSON", 1, to_json),
    Member::Method("getDay", 0, |vm, call| local_field(vm, call, WEEKDAY)),
    Member::Method("getUTCDay", 0, |vm, call| utc_field(vm, call, WEEKDAY)),
    Member::Method("getYear", 0, get_year),
    Member::Method("setYear", 1, set_year),
    known(RuntimeFn::DateGetTime, &Member::Method("getTime", 0, |vm, call| Ok(this_date(vm, call)?.1.into()))),
    Member::Method("setTime", 1, set_time),
    Member::Method("getTimezoneOffset", 0, timezone_offset),
    known(RuntimeFn::DateGetTime, &Member::Method("valueOf", 0, |vm, call| Ok(this_date(vm, call)?.1.into()))),
    Member::Custom(|vm, prototype| {
        let method = new_native(vm, "[Symbol.toPrimitive]", 1, to_primitive, &[]);
        define_value(vm, prototype, vm.names.symbol_to_primitive, method, Attributes::CONFIGURABLE)
    }),
];

/// A field's name and place, and how many fields its setters take.
macro_rules! field_members {
    ($($name:literal $place:literal $count:literal,)*) => {
        &[$(
            Member::Method(concat!("get", $name), 0, |vm, call| local_field(vm, call, $place)),
            Member::Method(concat!("getUTC", $name), 0, |vm, call| utc_field(vm, call, $place)),
            Member::Method(concat!("set", $name), $count, |vm, call| set_fields(vm, call, true, $place, $count)),
            Member::Method(concat!("setUTC", $name), $count, |vm, call| set_fields(vm, call, false, $place, $count)),
        )*]
    };
}

const FIELD_MEMBERS: &[Member] = field_members! {
    "FullYear" 0 3, "Month" 1 2, "Date" 2 1, "Hours" 3 4, "Minutes" 4 3, "Seconds" 5 2, "Milliseconds" 6 1,
};

fn now() -> f64 {
    match SystemTime::now().duration_since(UNIX_EPOCH) {
        Ok(since) => since.as_millis() as u64 as f64,
        Err(before) => 0.0 - before.duration().as_millis() as f64,
    }
}

fn parse_value(vm: &mut Vm, text: Value) -> Result<f64> {
    Ok(clip(match parse::parse(to_string(vm, text)?.units(vm)) {
        Some(written) if written.offset.is_some() => written.time(),
        Some(written) => vm.extension::<Zone>().universal(written.time()),
        None => f64::NAN,
    }))
}

/// MakeFullYear.
fn full_year(year: f64) -> f64 {
    if (0.0..=99.0).contains(&year.trunc()) { 1900.0 + year.trunc() } else { year }
}

fn from_arguments(vm: &mut Vm, call: &Call<'_>) -> Result<f64> {
    let mut fields: Fields<f64> = [f64::NAN, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0];
    for (field, &arg) in fields.iter_mut().zip(call.args) {
        *field = to_number(vm, arg)?;
    }
    fields[0] = full_year(fields[0]);
    Ok(calendar::join(fields))
}

fn construct(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    if call.new_target.is_undefined() {
        let text = format::full(&vm.extension(), now());
        return Ok(new_string(vm, &text).into());
    }
    let time = match *call.args {
        [] => now(),
        [value] if let Some((_, time)) = as_date(value) => time,
        [value] => match conversions::to_primitive(vm, value, PrimitiveHint::Default)? {
            text if text.is_string() => parse_value(vm, text)?,
            number => to_number(vm, number)?,
        },
        _ => vm.extension::<Zone>().universal(from_arguments(vm, call)?),
    };
    let date = create_from(vm, call.new_target, Class::Date, Intrinsic::DatePrototype)?;
    store(vm, date, time).map(|_| date.into())
}

fn as_date(value: Value) -> Option<(Gc<Object>, f64)> {
    let date = value.as_object().filter(|object| object.class() == Class::Date)?;
    Some((date, date.internal(0).as_number()?))
}

fn this_date(vm: &mut Vm, call: &Call<'_>) -> Result<(Gc<Object>, f64)> {
    as_date(call.this).ok_or_else(|| vm.throw_type_error("this is not a Date object."))
}

fn store(vm: &mut Vm, date: Gc<Object>, time: f64) -> Result<Value> {
    date.set_internal(vm, 0, clip(time));
    Ok(date.internal(0))
}

fn fields_and_weekday(time: f64) -> [i32; 8] {
    let fields = calendar::split(time);
    std::array::from_fn(|place| if place == WEEKDAY { calendar::weekday(time) as i32 } else { fields[place] as i32 })
}

fn utc_field(vm: &mut Vm, call: &Call<'_>, place: usize) -> Result<Value> {
    let (_, time) = this_date(vm, call)?;
    Ok(if time.is_nan() { Value::NAN } else { Value::int(fields_and_weekday(time)[place]) })
}

#[inline(always)]
fn local_field(vm: &mut Vm, call: &Call<'_>, place: usize) -> Result<Value> {
    let (_, time) = this_date(vm, call)?;
    if time.is_nan() {
        return Ok(Value::NAN);
    }
    if time != vm.last_local_date.0 {
        note_local_date(vm, time);
    }
    Ok(Value::int(vm.last_local_date.1[place]))
}

#[inline(never)]
fn note_local_date(vm: &mut Vm, time: f64) {
    vm.last_local_date = (time, fields_and_weekday(vm.extension::<Zone>().local(time)));
}

fn get_year(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    Ok(local_field(vm, call, 0)?.as_int().map_or(Value::NAN, |year| Value::int(year - 1900)))
}

fn timezone_offset(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let (_, time) = this_date(vm, call)?;
    Ok((((time - vm.extension::<Zone>().local(time)) / 60_000.0).trunc() + 0.0).into())
}

fn set_time(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let ((date, _), time) = (this_date(vm, call)?, to_number(vm, call.arg(0))?);
    store(vm, date, time)
}

fn set_year(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let (date, year) = (this_date(vm, call)?, to_number(vm, call.arg(0))?);
    change(vm, date, true, 0, &[full_year(year)])
}

fn set_fields(vm: &mut Vm, call: &Call<'_>, is_local: bool, first: usize, most: usize) -> Result<Value> {
    let (date, mut values) = (this_date(vm, call)?, [0.0; 4]);
    let values = &mut values[..call.args.len().clamp(1, most)];
    for (index, value) in values.iter_mut().enumerate() {
        *value = to_number(vm, call.arg(index))?;
    }
    change(vm, date, is_local, first, values)
}

/// Replaces fields from `first` on. Only a year can make an invalid date valid.
fn change(vm: &mut Vm, (date, time): (Gc<Object>, f64), is_local: bool, first: usize, values: &[f64]) -> Result<Value> {
    if time.is_nan() && first != 0 {
        return Ok(Value::NAN);
    }
    let zone = if is_local { Some(vm.extension::<Zone>()) } else { None };
    let before = if time.is_nan() { 0.0 } else { zone.as_ref().map_or(time, |zone| zone.local(time)) };
    let mut fields = calendar::split(before).map(|field| field as f64);
    fields[first..first + values.len()].copy_from_slice(values);
    let after = calendar::join(fields);
    store(vm, date, zone.map_or(after, |zone| zone.universal(after)))
}

fn show(vm: &mut Vm, call: &Call<'_>, format: impl FnOnce(&mut Vm, f64) -> String) -> Result<Value> {
    let (_, time) = this_date(vm, call)?;
    let text = if time.is_nan() { "Invalid Date".to_owned() } else { format(vm, time) };
    Ok(new_string(vm, &text).into())
}

fn show_local(vm: &mut Vm, call: &Call<'_>, format: fn(&Zone, f64) -> String) -> Result<Value> {
    show(vm, call, |vm, time| format(&vm.extension(), time))
}

fn show_in_locale(vm: &mut Vm, call: &Call<'_>, format: fn(&Zone, f64) -> String) -> Result<Value> {
    require_default_locale(vm, call, 0)?;
    show_local(vm, call, format)
}

fn to_iso_string(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let text = iso_string(this_date(vm, call)?.1).ok_or_else(|| vm.throw_range_error("Invalid time value"))?;
    Ok(new_string(vm, &text).into())
}

fn to_json(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let object = to_object(vm, call.this)?;
    if conversions::to_primitive(vm, object.into(), PrimitiveHint::Number)?
        .as_number()
        .is_some_and(|time| !time.is_finite())
    {
        return Ok(Value::NULL);
    }
    let method = object::get(vm, object, "toISOString")?;
    vm.call(method, object.into(), &[])
}

fn to_primitive(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let Some(object) = call.this.as_object() else {
        return Err(throw_incompatible(vm, "Date.prototype [ @@toPrimitive ]", call.this));
    };
    match call.arg(0).as_string().map(|hint| vm.key(hint)) {
        Some(hint) if hint == vm.names.number => ordinary_to_primitive(vm, object, PrimitiveHint::Number),
        Some(hint) if hint == vm.names.string || hint == vm.names.default => {
            ordinary_to_primitive(vm, object, PrimitiveHint::String)
        }
        _ => {
            let shown = vm.describe(call.arg(0));
            Err(vm.throw_type_error(format!("Invalid hint: {shown}")))
        }
    }
}
