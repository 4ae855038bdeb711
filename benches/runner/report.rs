//! The tables: times, peak memory, and programs set against their twins.

use crate::Row;
use crate::engine::{Engine, Measurement};
use crate::program::Kind;

impl Row {
    fn measurement(&self, engine: usize) -> Option<Measurement> {
        self.cells[engine].clone()?.ok()
    }
}

pub fn print(engines: &[Engine], rows: &[Row]) {
    let plain: Vec<&Row> = rows.iter().filter(|row| row.program.without.is_none()).collect();
    let figure = |value: f64| format!("{value:.*}", if value < 10.0 { 2 } else { 0 });
    if rows[0].program.kind == Kind::Octane {
        table("Score", engines, &plain, |run| run.cost, |cost| figure(1.0 / cost));
    } else {
        table("Time, ms", engines, &plain, |run| run.cost, figure);
    }
    table("Peak memory, MB", engines, &plain, |run| run.peak_megabytes, figure);
    twins(rows);
    for row in rows {
        for (engine, cell) in engines.iter().zip(&row.cells) {
            if let Some(Err(failure)) = cell {
                println!("\n{} FAILED on {}: {failure}", row.program.name, engine.name);
            }
        }
    }
}

/// Each engine's figure, then the first engine's cost divided by each other's. Below 1, the first is better.
fn table(title: &str, engines: &[Engine], rows: &[&Row], cost: fn(Measurement) -> f64, show: impl Fn(f64) -> String) {
    let line = |name: &str, figures: Vec<String>, ratios: Vec<String>| {
        println!("{name:<22}{}", figures.iter().chain(&ratios).map(|cell| format!("{cell:>10}")).collect::<String>());
    };
    let others = || 1..engines.len();
    let ratio = |row: &Row, other: usize| Some(cost(row.measurement(0)?) / cost(row.measurement(other)?));
    let show_ratio = |ratio: Option<f64>| ratio.map_or("-".to_owned(), |ratio| format!("{ratio:.2}"));
    println!();
    let names = engines.iter().map(|engine| engine.name.clone());
    line(title, names.clone().collect(), names.skip(1).map(|name| format!("÷ {name}")).collect());
    for row in rows {
        let figures = row.cells.iter().map(|cell| match cell {
            Some(Ok(run)) => show(cost(*run)),
            Some(Err(_)) => "FAILED".to_owned(),
            None => "-".to_owned(),
        });
        line(&row.program.name, figures.collect(), others().map(|other| show_ratio(ratio(row, other))).collect());
    }
    // A summary that left out a failed program would flatter, so then there is none.
    let summary = |name: &str, combine: fn(&[f64]) -> f64| {
        let ratios = |other| rows.iter().map(|row| ratio(row, other)).collect::<Option<Vec<f64>>>();
        let cells = others().map(|other| show_ratio(ratios(other).map(|ratios| combine(&ratios))));
        line(name, vec![String::new(); engines.len()], cells.collect());
    };
    if rows.len() > 1 && engines.len() > 1 {
        summary("geometric mean", |ratios| {
            (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp()
        });
        summary("worst", |ratios| ratios.iter().copied().fold(0.0, f64::max));
    }
}

/// `NAME-modern` against `NAME-plain`, and a program without a pass against itself, on the first engine.
fn twins(rows: &[Row]) {
    let cost = |name: &str| Some(rows.iter().find(|row| row.program.name == name)?.measurement(0)?.cost);
    let mut gap = "\n";
    for name in rows.iter().map(|row| &row.program.name) {
        let twin =
            name.split_once(" without ").map_or(name.replace("-modern", "-plain"), |(whole, _)| whole.to_owned());
        if let Some((own, other)) = cost(name).zip(cost(&twin)).filter(|_| twin != *name) {
            println!("{}{name} takes {own:.0} ms, {:.2} times {twin}", std::mem::take(&mut gap), own / other);
        }
    }
}
