//! The proleptic Gregorian calendar, and the local time zone.

use std::cell::RefCell;

use jiff::Timestamp;
use jiff::tz::{AmbiguousOffset, Offset, TimeZone};

use crate::heap::{Trace, Tracer};
use crate::vm::{Extension, Vm};

pub const MS_PER_DAY: i64 = 86_400_000;
const MAX_TIME: f64 = 8.64e15;
/// The calendar, weekdays included, repeats every 400 years.
const DAYS_PER_ERA: i64 = 146_097;
/// From the first of March of year 0 to 1970. Years that start in March have their leap day last.
const EPOCH_DAY: i64 = 719_468;

pub const MONTHS: [&str; 12] = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];
pub const WEEKDAYS: [&str; 7] = ["Sun", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat"];

/// Year, month from 0, day from 1, hour, minute, second and millisecond.
pub type Fields<T> = [T; 7];

/// Days from the start of an era to the first of March of one of its years.
fn days_before(year: i64) -> i64 {
    365 * year + year / 4 - year / 100 + year / 400
}

/// The fields of a finite time value.
pub fn split(time: f64) -> Fields<i64> {
    let (days, ms) = ((time as i64).div_euclid(MS_PER_DAY) + EPOCH_DAY, (time as i64).rem_euclid(MS_PER_DAY));
    let (era, day) = (days.div_euclid(DAYS_PER_ERA), days.rem_euclid(DAYS_PER_ERA));
    let year = day / 365 - i64::from(days_before(day / 365) > day);
    let day = day - days_before(year);
    let month = (5 * day + 2) / 153;
    let (year, day) = (400 * era + year + (month + 2) / 12, day - (153 * month + 2) / 5 + 1);
    [year, (month + 2) % 12, day, ms / 3_600_000, ms / 60_000 % 60, ms / 1000 % 60, ms % 1000]
}

pub fn weekday(time: f64) -> usize {
    ((time as i64).div_euclid(MS_PER_DAY) + 4).rem_euclid(7) as usize
}

/// MakeDate of MakeDay and MakeTime. Fields out of range carry over.
pub fn join(fields: Fields<f64>) -> f64 {
    let [year, month, day, hour, minute, second, ms] = fields.map(f64::trunc);
    if !fields.iter().all(|field| field.is_finite()) || year.abs() > 1e6 || month.abs() > 1e7 {
        return f64::NAN;
    }
    let months = 12 * year as i64 + month as i64 - 2;
    let (era, year, month) = (months.div_euclid(4800), months.rem_euclid(4800) / 12, months.rem_euclid(12));
    let days = DAYS_PER_ERA * era + days_before(year) + (153 * month + 2) / 5 - EPOCH_DAY;
    (days as f64 + day - 1.0) * MS_PER_DAY as f64 + (hour * 3_600_000.0 + minute * 60_000.0 + second * 1000.0 + ms)
}

/// TimeClip.
pub fn clip(time: f64) -> f64 {
    if time.abs() <= MAX_TIME { time.trunc() + 0.0 } else { f64::NAN }
}

/// The system's time zone, read when a script first needs it.
pub struct Zone {
    rules: RefCell<TimeZone>,
}

impl Default for Zone {
    fn default() -> Zone {
        Zone { rules: RefCell::new(zone_of(std::env::var("TZ").ok().as_deref())) }
    }
}

impl Trace for Zone {
    fn trace(&self, _: &mut Tracer) {}
}

impl Extension for Zone {}

/// What node takes a value of `TZ` to mean. jiff's own reading differs, and cannot follow a change.
fn zone_of(setting: Option<&str>) -> TimeZone {
    let without = |name, prefix| str::rsplit_once(name, prefix).map_or(name, |(_, rest)| rest);
    let name = ["zoneinfo/", "posix/", "right/"].into_iter().fold(setting.unwrap_or("/"), without);
    let name = name.trim_start_matches(':');
    let zone = match name.trim_start_matches(char::is_alphabetic).parse::<i8>() {
        _ if let Some(zone) = TimeZone::get(name).ok().filter(|zone| zone.iana_name() == Some(name)) => Ok(zone),
        Ok(hours_west) => TimeZone::posix(&format!("LOCAL{hours_west}")),
        _ if !name.starts_with('/') && !name.contains(char::is_numeric) => TimeZone::posix("LOCAL0"),
        _ => TimeZone::tzif("system", &std::fs::read("/etc/localtime").unwrap_or_default()),
    };
    zone.unwrap_or(TimeZone::UTC)
}

/// Makes local time follow this value of `TZ`. `None` is the system's zone.
pub fn set_time_zone(vm: &mut Vm, setting: Option<&str>) {
    vm.extension::<Zone>().rules.replace(zone_of(setting));
    vm.last_local_date.0 = f64::NAN;
}

/// An instant within jiff's 10,000 years at which any zone has the same rules.
fn equivalent(time: f64) -> Timestamp {
    const ERA: i64 = DAYS_PER_ERA * 86_400;
    let second = (time as i64).div_euclid(1000).max(-4 * ERA);
    Timestamp::from_second(if second > 2 * ERA { ERA + second % ERA } else { second }).unwrap_or_default()
}

fn milliseconds(offset: Offset) -> f64 {
    f64::from(offset.seconds()) * 1000.0
}

impl Zone {
    /// LocalTime.
    pub fn local(&self, time: f64) -> f64 {
        time + milliseconds(self.rules.borrow().to_offset(equivalent(time)))
    }

    /// UTC. A local time that is skipped or repeated takes the offset from before the change.
    pub fn universal(&self, local: f64) -> f64 {
        let (AmbiguousOffset::Unambiguous { offset }
        | AmbiguousOffset::Gap { before: offset, .. }
        | AmbiguousOffset::Fold { before: offset, .. }) =
            self.rules.borrow().to_ambiguous_timestamp(Offset::UTC.to_datetime(equivalent(local))).offset();
        local - milliseconds(offset)
    }

    /// The English name of the zone, for the best known abbreviations.
    pub fn name(&self, time: f64) -> Option<&'static str> {
        let zone = self.rules.borrow();
        let info = zone.to_offset_info(equivalent(time));
        Some(match (info.abbreviation(), info.offset().seconds() / 60) {
            ("UTC", 0) => "Coordinated Universal Time",
            ("GMT", 0) => "Greenwich Mean Time",
            ("BST", 60) => "British Summer Time",
            ("WET", 0) => "Western European Standard Time",
            ("WEST", 60) => "Western European Summer Time",
            ("CET", 60) => "Central European Standard Time",
            ("CEST", 120) => "Central European Summer Time",
            ("EET", 120) => "Eastern European Standard Time",
            ("EEST", 180) => "Eastern European Summer Time",
            ("MSK", 180) => "Moscow Standard Time",
            ("IST", 330) => "India Standard Time",
            ("CST", 480) => "China Standard Time",
            ("JST", 540) => "Japan Standard Time",
            ("KST", 540) => "Korean Standard Time",
            ("AEST", 600) => "Australian Eastern Standard Time",
            ("AEDT", 660) => "Australian Eastern Daylight Time",
            ("NZST", 720) => "New Zealand Standard Time",
            ("NZDT", 780) => "New Zealand Daylight Time",
            ("EST", -300) => "Eastern Standard Time",
            ("EDT", -240) => "Eastern Daylight Time",
            ("CST", -360) => "Central Standard Time",
            ("CDT", -300) => "Central Daylight Time",
            ("MST", -420) => "Mountain Standard Time",
            ("MDT", -360) => "Mountain Daylight Time",
            ("PST", -480) => "Pacific Standard Time",
            ("PDT", -420) => "Pacific Daylight Time",
            _ => return None,
        })
    }
}
