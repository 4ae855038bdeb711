//! Valid time values as text.

use super::calendar::{MONTHS, WEEKDAYS, Zone, split, weekday};

/// What `toISOString` gives, unless the date is invalid.
pub fn iso_string(time: f64) -> Option<String> {
    if !time.is_finite() {
        return None;
    }
    let [year, month, day, hour, minute, second, ms] = split(time);
    let year = if (0..=9999).contains(&year) { format!("{year:04}") } else { format!("{year:+07}") };
    Some(format!("{year}-{:02}-{day:02}T{hour:02}:{minute:02}:{second:02}.{ms:03}Z", month + 1))
}

fn year_text(year: i64) -> String {
    format!("{}{:04}", if year < 0 { "-" } else { "" }, year.abs())
}

pub fn utc(time: f64) -> String {
    let [year, month, day, hour, minute, second, _] = split(time);
    let (weekday, month, year) = (WEEKDAYS[weekday(time)], MONTHS[month as usize], year_text(year));
    format!("{weekday}, {day:02} {month} {year} {hour:02}:{minute:02}:{second:02} GMT")
}

pub fn date(zone: &Zone, time: f64) -> String {
    let local = zone.local(time);
    let [year, month, day, ..] = split(local);
    format!("{} {} {day:02} {}", WEEKDAYS[weekday(local)], MONTHS[month as usize], year_text(year))
}

pub fn clock(zone: &Zone, time: f64) -> String {
    let local = zone.local(time);
    let [_, _, _, hour, minute, second, _] = split(local);
    let (sign, offset) = (if local < time { '-' } else { '+' }, (local - time).abs() as i64 / 60_000);
    let (hours, minutes) = (offset / 60, offset % 60);
    let name = zone.name(time).map_or_else(|| format!("GMT{sign}{hours:02}:{minutes:02}"), str::to_owned);
    format!("{hour:02}:{minute:02}:{second:02} GMT{sign}{hours:02}{minutes:02} ({name})")
}

pub fn full(zone: &Zone, time: f64) -> String {
    format!("{} {}", date(zone, time), clock(zone, time))
}

pub fn locale_date(zone: &Zone, time: f64) -> String {
    let [year, month, day, ..] = split(zone.local(time));
    format!("{}/{day}/{}", month + 1, if year > 0 { year } else { 1 - year })
}

pub fn locale_clock(zone: &Zone, time: f64) -> String {
    let [_, _, _, hour, minute, second, _] = split(zone.local(time));
    format!("{}:{minute:02}:{second:02} {}", (hour + 11) % 12 + 1, if hour < 12 { "AM" } else { "PM" })
}

pub fn locale_full(zone: &Zone, time: f64) -> String {
    format!("{}, {}", locale_date(zone, time), locale_clock(zone, time))
}
