//! `--profile`: the findings for a terminal, or as one line of JSON.

use std::fmt::Write;

use serde_json::json;

use super::findings::Finding;
use crate::inspect::Ending;
use crate::options::ProfileFormat;

const MOST_SHOWN: usize = 10;

pub fn render(format: ProfileFormat, findings: &[Finding], ending: Ending) -> String {
    if format == ProfileFormat::Json {
        return json!({ "ended": ending, "findings": findings, "other": remainder(findings) }).to_string();
    }
    let shown = &findings[..findings.len().min(MOST_SHOWN)];
    let mut text = format!("Profile: {}.\n", ending.words());
    for Finding { file, line, function, share, cause, advice, .. } in shown {
        let _ = write!(
            text,
            "\n{:5.1}%  {file}:{line}, in {function}\n        {cause}.\n        {advice}.\n",
            100.0 * share
        );
    }
    let _ = write!(text, "\n{:5.1}%  Other lines, and loading", 100.0 * remainder(shown));
    text
}

fn remainder(findings: &[Finding]) -> f64 {
    let rest = 1.0 - findings.iter().map(|finding| finding.share).sum::<f64>();
    (rest.max(0.0) * 1e4).round() / 1e4
}
