//! Writes `problem.toml`.

use crate::model::text::clipped;
use crate::model::units::{self, MIB};
use crate::model::{Compare, Objective, Protocol, Settings};
use std::time::Duration;
use toml::Value;

/// The comment that opens the file.
pub fn heading(title: &str) -> String {
    format!("# {}", clipped(title.split_whitespace().collect::<Vec<_>>().join(" "), 200))
}

fn time(time: Duration) -> Value {
    units::time_limit(time).replace(' ', "").into()
}

fn size(bytes: u64) -> Value {
    if bytes.is_multiple_of(MIB) { format!("{}MiB", bytes / MIB) } else { format!("{bytes}B") }.into()
}

/// The two limits, and whatever else an import can set that is not at its default.
pub fn render(title: &str, settings: &Settings) -> String {
    let default = Settings::default();
    let compare = match settings.compare {
        Compare::Lines => None,
        Compare::Tokens => Some("tokens"),
        Compare::Exact => Some("exact"),
        Compare::Kattis => Some("kattis"),
    };
    let objective =
        settings.objective.map(|objective| if objective == Objective::Min { "min" } else { "max" });
    let keys: [(&str, Option<Value>); 12] = [
        ("url", settings.url.as_deref().map(Into::into)),
        ("time_limit", Some(time(settings.time_limit))),
        ("memory_limit", Some(size(settings.memory_limit))),
        (
            "output_limit",
            (settings.output_limit != default.output_limit).then(|| size(settings.output_limit)),
        ),
        (
            "helper_time_limit",
            (settings.helper_time_limit != default.helper_time_limit)
                .then(|| time(settings.helper_time_limit)),
        ),
        ("input_file", settings.input_file.as_deref().map(Into::into)),
        ("output_file", settings.output_file.as_deref().map(Into::into)),
        ("interactive", settings.interactive.then_some(true.into())),
        ("compare", compare.map(Into::into)),
        ("ignore_case", settings.ignore_case.then_some(true.into())),
        ("checker_protocol", (settings.protocol == Protocol::Kattis).then(|| "kattis".into())),
        ("objective", objective.map(Into::into)),
    ];
    let assignment = |(key, value): (&str, Option<Value>)| Some(format!("{key} = {}", value?));
    let mut lines: Vec<String> = (!title.trim().is_empty()).then(|| heading(title)).into_iter().collect();
    lines.extend(keys.into_iter().filter_map(assignment));
    // The whole problem has the empty name, so its keys come before the first table.
    for (group, arguments) in &settings.arguments {
        let keys = [("checker_args", &arguments.checker), ("validator_args", &arguments.validator)];
        let keys = keys.map(|(key, words)| (key, words.clone().map(Value::from)));
        if !group.is_empty() && keys.iter().any(|(_, value)| value.is_some()) {
            lines.push(format!("\n[groups.{}]", serde_json::Value::from(group.as_str())));
        }
        lines.extend(keys.into_iter().filter_map(assignment));
    }
    lines.join("\n") + "\n"
}
