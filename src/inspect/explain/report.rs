//! Puts the page together, with as much of the record as fits.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use crate::inspect::Ending;
use fanjet_runtime::heap::{Collection, CollectionEvent};
use serde::{Serialize, Serializer};
use serde_json::{Value as Json, json};
use target_lexicon::Triple;

use super::findings::Finding;
use super::profile::{Activity, Times};
use super::{Recorder, milliseconds};

const HEAD: &str = concat!(include_str!("page/head.html"), "<style>\n", include_str!("page/style.css"), "</style>\n");
const SCRIPT: &str = concat!(
    "<script>\n'use strict';\n",
    include_str!("page/data.js"),
    include_str!("page/words.js"),
    include_str!("page/findings.js"),
    include_str!("page/summary.js"),
    include_str!("page/source.js"),
    include_str!("page/layout.js"),
    include_str!("page/graph.js"),
    include_str!("page/compile.js"),
    include_str!("page/main.js"),
    "</script>\n"
);

/// Bytes of the page for the stages of compiles, and for source text.
const STAGES_BUDGET: usize = 11 << 20;
const SOURCE_BUDGET: usize = 3 << 20;
/// About how many bytes each unit of `Stages::size` becomes.
const BYTES_PER_UNIT: usize = 60;
const LONGEST_LINE: usize = 4000;
const MOST_COLLECTIONS: usize = 3000;
/// The timeline's resolution.
const SLICES: usize = 240;

/// JSON that can stand in any element, since it has no `<` or `&`. It is ASCII, which a browser reads faster.
pub fn embed(json: &Json) -> String {
    let (json, mut text) = (json.to_string(), String::new());
    for character in json.chars() {
        if character.is_ascii() && !matches!(character, '<' | '&') {
            text.push(character);
        } else {
            text.extend(character.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")));
        }
    }
    text
}

fn round(milliseconds: f64) -> f64 {
    (milliseconds * 1e3).round() / 1e3
}

pub fn rounded<S: Serializer>(times: &Times, serializer: S) -> Result<S::Ok, S::Error> {
    times.map(round).serialize(serializer)
}

impl Recorder {
    pub(super) fn page(
        &mut self,
        mut collections: Vec<CollectionEvent>,
        findings: &[Finding],
        ending: Ending,
    ) -> String {
        let duration = self.now();
        let mut slices = vec![Times::default(); SLICES];
        let mut lines: BTreeMap<(usize, u32), f64> = BTreeMap::new();
        for tick in &self.profile.ticks {
            let slice = (milliseconds(tick.at - self.start) / duration * SLICES as f64) as usize;
            slices[slice.min(SLICES - 1)][tick.activity as usize] += tick.milliseconds;
            let (function, place) = tick.spot.map_or((0, None), |spot| self.places.of_spot(spot));
            if !matches!(tick.activity, Activity::Compiler | Activity::Recording) {
                self.places.functions[function].times[tick.activity as usize] += tick.milliseconds;
            }
            if let Some(compile) = tick.serial.and_then(|serial| self.compiles.get_mut(serial as usize - 1)) {
                compile.time = round(compile.time + tick.milliseconds);
            }
            if let Some(place) = place {
                *lines.entry((place.source, place.line_column().line)).or_default() += tick.milliseconds;
            }
        }

        let collecting = milliseconds(collections.iter().map(|collection| collection.duration).sum());
        collections.sort_by_key(|collection| Reverse(collection.duration));
        self.omitted.collections = collections.drain(MOST_COLLECTIONS.min(collections.len())..).count();
        let collections = collections.iter().map(|it| {
            let start = milliseconds(it.start - self.start);
            (start, milliseconds(it.duration), it.kind == Collection::Major, it.live_bytes)
        });
        let collections: Vec<_> = collections.collect();

        let (stages, sources) = (self.stages(), self.sources(lines.keys().copied().collect()));
        let run = embed(&json!({
            "host": Triple::host().architecture.to_string(), "duration": duration,
            "samples": self.profile.ticks.len(),
            "slices": slices.iter().map(|times| times.map(round)).collect::<Vec<_>>(),
            "lines": lines.iter().map(|(&(source, line), &time)| (source, line, round(time))).collect::<Vec<_>>(),
            "collections": collections, "collecting": collecting,
            "sources": sources, "functions": self.places.functions,
            "compiles": self.compiles, "deopts": self.deopts, "notes": self.notes.iter().collect::<Vec<_>>(),
            "omitted": self.omitted, "ending": ending.words(),
            "findings": findings.iter().map(|it| (&it.place, it.label, it)).collect::<Vec<_>>(),
        }));
        // The stages are nearly all of the page. They come last, so that the summary is drawn before they are read.
        format!("{HEAD}<body>\n<script type=\"application/json\" id=\"run\">{run}</script>\n{SCRIPT}{stages}")
    }

    /// An element for each compile that fits, taking in turn the hottest and those that deoptimized.
    /// The browser parses one only when it is shown.
    fn stages(&mut self) -> String {
        let heat = |&index: &usize| {
            let compile = &self.compiles[index];
            Reverse(((compile.time + self.places.functions[compile.function].times.iter().sum::<f64>()) * 1e3) as u64)
        };
        let mut hottest: Vec<usize> = (0..self.compiles.len()).collect();
        hottest.sort_by_key(heat);
        let failed: BTreeSet<usize> = self.deopts.iter().map(|deopt| deopt.compile).collect();
        let mut failed = hottest.iter().filter(|&index| failed.contains(index));
        let mut html = String::new();
        for &index in hottest.iter().flat_map(|index| [Some(index), failed.next()]).flatten() {
            let room = STAGES_BUDGET.saturating_sub(html.len());
            let stages = self.compiles[index].stages.take().filter(|it| it.size() * BYTES_PER_UNIT <= room / 2);
            if let Some(json) = stages.map(|stages| stages.render()).filter(|json| json.len() <= room) {
                let _ = writeln!(html, "<template id=\"stages-{index}\">{json}</template>");
                self.compiles[index].has_stages = true;
            }
        }
        self.omitted.stages = self.compiles.iter().filter(|compile| !compile.has_stages).count();
        html
    }

    /// Each source's name and its lines by number. Those that the page points to have the first claim.
    fn sources(&mut self, mut wanted: BTreeSet<(usize, u32)>) -> Vec<Json> {
        let places = self.deopts.iter().map(|deopt| &deopt.place).chain(self.compiles.iter().map(|it| &it.place));
        let places = places.flatten().chain(self.notes.keys().map(|note| &note.place));
        wanted.extend(places.map(|place| (place.source, place.line_column().line)));

        let sources = &self.places.sources;
        let length = |index: usize| sources[index].line_column(u32::MAX).line;
        let all = (0..sources.len()).flat_map(|index| (1..=length(index)).map(move |line| (index, line)));
        let (mut kept, mut size) = (vec![BTreeMap::new(); sources.len()], 0);
        for (index, number) in wanted.iter().copied().chain(all.filter(|line| !wanted.contains(line))) {
            if size >= SOURCE_BUDGET {
                self.omitted.lines += 1;
                continue;
            }
            let line = sources[index].line(number);
            let end = line.floor_char_boundary(LONGEST_LINE);
            let text = Json::from(format!("{}{}", &line[..end], if end < line.len() { " … (cut short)" } else { "" }));
            size += embed(&text).len() + "\"100000\":,".len();
            kept[index].insert(number, text);
        }
        let describe = |(index, lines): (usize, _)| json!({ "name": sources[index].name, "lines": lines });
        kept.into_iter().enumerate().map(describe).collect()
    }
}
