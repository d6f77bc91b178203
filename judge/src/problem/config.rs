//! Reads `problem.toml`.

use crate::model::text::{clipped, nearest};
use crate::model::{Compare, Objective, Protocol, Settings, units};
use anyhow::{Result, anyhow};
use std::collections::BTreeMap;
use std::ops::Range;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

pub const LARGEST_FILE: u64 = units::MIB;

const KEYS: [&str; 19] = [
    "url",
    "site",
    "time_limit",
    "memory_limit",
    "output_limit",
    "helper_time_limit",
    "compare",
    "ignore_case",
    "float_tolerance",
    "checker_protocol",
    "checker_args",
    "validator_args",
    "groups",
    "objective",
    "fail_score",
    "edition",
    "interactive",
    "input_file",
    "output_file",
];
const GROUP_KEYS: [&str; 2] = ["checker_args", "validator_args"];

/// What is wrong, and where in the text.
type Fault = (Range<usize>, String);

pub fn parse(text: &str, file: &str) -> Result<Settings> {
    read(text).map_err(|(span, cause)| {
        let line =
            text.as_bytes()[..span.start.min(text.len())].iter().filter(|&&byte| byte == b'\n').count();
        let source = clipped(text.lines().nth(line).unwrap_or_default().trim(), 80);
        anyhow!("{file}:{}: `{source}`: {cause}", line + 1)
    })
}

fn read(text: &str) -> Result<Settings, Fault> {
    let table = DeTable::parse(text).map_err(|error| {
        let advice = "a line reads `key = value`, with text in plain quotes, as in `time_limit = \"2s\"`";
        (error.span().unwrap_or_default(), format!("{} ({advice})", error.message()))
    })?;
    let mut settings = Settings::default();
    let mut spans = BTreeMap::new();
    for (key, value) in table.get_ref() {
        spans.insert(key.get_ref().as_ref(), key.span());
        match key.get_ref().as_ref() {
            "groups" => read_groups(&mut settings, value)?,
            name => assign(&mut settings, name, value.get_ref()).map_err(|cause| (key.span(), cause))?,
        }
    }
    match contradiction(&settings) {
        Some((key, cause)) => Err((spans[key].clone(), cause.to_owned())),
        None => Ok(settings),
    }
}

fn assign(settings: &mut Settings, key: &str, value: &DeValue) -> Result<(), String> {
    match key {
        "url" => settings.url = Some(scalar(value)?),
        "site" => settings.site = Some(scalar(value)?.to_lowercase()),
        "time_limit" => settings.time_limit = units::parse_time_limit(&scalar(value)?)?,
        "helper_time_limit" => settings.helper_time_limit = units::parse_time_limit(&scalar(value)?)?,
        "memory_limit" => settings.memory_limit = units::parse_memory_limit(&scalar(value)?)?,
        "output_limit" => settings.output_limit = units::parse_size(&scalar(value)?)?,
        "compare" => {
            use Compare::*;
            let modes = [("lines", Lines), ("tokens", Tokens), ("exact", Exact), ("kattis", Kattis)];
            settings.compare = choice(value, &modes)?;
        }
        "ignore_case" => settings.ignore_case = choice(value, &[("true", true), ("false", false)])?,
        "interactive" => settings.interactive = choice(value, &[("true", true), ("false", false)])?,
        "float_tolerance" => match number(value)? {
            tolerance if (0.0..1.0).contains(&tolerance) => settings.float_tolerance = Some(tolerance),
            _ => return Err("a tolerance is at least 0 and below 1, such as `1e-6`".to_owned()),
        },
        "checker_protocol" => {
            settings.protocol =
                choice(value, &[("testlib", Protocol::Testlib), ("kattis", Protocol::Kattis)])?;
        }
        "objective" => {
            settings.objective = Some(choice(value, &[("min", Objective::Min), ("max", Objective::Max)])?);
        }
        "fail_score" => settings.fail_score = Some(number(value)?),
        "edition" => settings.edition = choice(value, &["2015", "2018", "2021", "2024"].map(|e| (e, e)))?,
        "input_file" => settings.input_file = Some(file_name(value)?),
        "output_file" => settings.output_file = Some(file_name(value)?),
        "checker_args" | "validator_args" => assign_arguments(settings, "", key, value)?,
        _ => return Err(unknown_key(key, &KEYS)),
    }
    Ok(())
}

pub fn unknown_key(key: &str, known: &[&str]) -> String {
    format!("unknown key; the nearest is `{}`", nearest(key, known.iter().copied()).unwrap_or_default())
}

fn read_groups(settings: &mut Settings, groups: &Spanned<DeValue>) -> Result<(), Fault> {
    let not_a_table = |span| (span, "a group is written `[groups.\"FOLDER\"]`".to_owned());
    for (group, keys) in groups.get_ref().as_table().ok_or_else(|| not_a_table(groups.span()))? {
        for (key, value) in keys.get_ref().as_table().ok_or_else(|| not_a_table(group.span()))? {
            assign_arguments(settings, group.get_ref().trim_matches('/'), key.get_ref(), value.get_ref())
                .map_err(|cause| (key.span(), cause))?;
        }
    }
    Ok(())
}

fn assign_arguments(settings: &mut Settings, group: &str, key: &str, value: &DeValue) -> Result<(), String> {
    let arguments = settings.arguments.entry(group.to_owned()).or_default();
    let slot = match key {
        "checker_args" => &mut arguments.checker,
        "validator_args" => &mut arguments.validator,
        _ => return Err(unknown_key(key, &GROUP_KEYS)),
    };
    *slot = Some(match value.as_array() {
        Some(items) => items.iter().map(|item| scalar(item.get_ref())).collect::<Result<_, _>>()?,
        None => scalar(value)?.split_whitespace().map(String::from).collect(),
    });
    Ok(())
}

/// A key that would have no effect beside the others. Ignoring it would give unexpected verdicts.
fn contradiction(settings: &Settings) -> Option<(&'static str, &'static str)> {
    let relaxation = match (settings.ignore_case, settings.float_tolerance) {
        (true, _) => Some("ignore_case"),
        (_, tolerance) => tolerance.map(|_| "float_tolerance"),
    };
    match (settings.compare, relaxation) {
        (Compare::Exact, Some(key)) => Some((key, "`compare = \"exact\"` compares bytes; use \"lines\"")),
        (Compare::Kattis, Some(key)) => {
            Some((key, "`compare = \"kattis\"` takes its flags from `checker_args`"))
        }
        _ if settings.fail_score.is_some() && settings.objective.is_none() => {
            Some(("fail_score", "a scored problem also needs `objective = \"min\"` or `\"max\"`"))
        }
        _ => None,
    }
}

/// Any single value as text, so that `2`, `2.0` and `"2"` mean the same.
pub fn scalar(value: &DeValue) -> Result<String, String> {
    match value {
        DeValue::String(text) => Ok(text.trim().to_owned()),
        DeValue::Integer(integer) if integer.radix() == 10 => Ok(integer.as_str().to_owned()),
        DeValue::Float(float) => Ok(float.as_str().to_owned()),
        DeValue::Boolean(flag) => Ok(flag.to_string()),
        _ => Err("the value must be text in quotes, a decimal number, true or false".to_owned()),
    }
}

fn number(value: &DeValue) -> Result<f64, String> {
    let number = scalar(value)?.parse().ok().filter(|number: &f64| number.is_finite());
    number.ok_or_else(|| "the value must be a finite number".to_owned())
}

pub fn choice<T: Copy>(value: &DeValue, choices: &[(&str, T)]) -> Result<T, String> {
    let word = scalar(value)?;
    let names = || choices.iter().map(|&(name, _)| name);
    choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(&word)).map(|&(_, chosen)| chosen).ok_or_else(
        || {
            let near = nearest(&word, names()).unwrap_or_default();
            format!("the value is one of {}; the nearest is `{near}`", names().collect::<Vec<_>>().join(", "))
        },
    )
}

fn file_name(value: &DeValue) -> Result<String, String> {
    let name = scalar(value)?;
    super::check_name("file", &name).map_err(|error| error.to_string())?;
    Ok(name)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn error(text: &str) -> String {
        parse(text, "p.toml").unwrap_err().to_string()
    }

    #[test]
    fn every_listed_key_is_known() {
        for key in KEYS {
            assert!(!error(&format!("{key} = [[]]")).contains("unknown key"), "{key}");
        }
    }

    #[test]
    fn errors_name_the_line_and_the_remedy() {
        assert_eq!(
            error("\ntimelimit = 1"),
            "p.toml:2: `timelimit = 1`: unknown key; the nearest is `time_limit`"
        );
        for (text, wanted) in [
            ("float_tolerance = 1e6", "such as `1e-6`"),
            ("float_tolerance = nan", "finite"),
            ("time_limit = 2s", "in plain quotes"),
            ("time_limit = 2000", "\"2000ms\""),
            ("compare = 'token'", "the nearest is `tokens`"),
            ("compare = 'exact'\nignore_case = true", "p.toml:2:"),
            ("fail_score = 1", "needs `objective"),
            ("input_file = '../x'", "cannot name a file"),
            ("[groups.a]\ntime_limit = 1", "p.toml:2:"),
            ("url = 'a'\nurl = 'b'", "duplicate key"),
        ] {
            assert!(error(text).contains(wanted), "{}", error(text));
        }
    }

    #[test]
    fn deep_nesting_is_refused() {
        assert!(error(&format!("url = {}", "[".repeat(100_000))).starts_with("p.toml:1:"));
    }

    #[test]
    fn the_nearest_group_gives_the_arguments() {
        let text = "checker_args = 'a b'\n[groups.secret]\nchecker_args = ['c d', 1e-6]\nvalidator_args = []";
        let settings = parse(text, "p.toml").unwrap();
        assert_eq!(settings.checker_args("secret/deep/1"), ["c d", "1e-6"]);
        assert_eq!(settings.checker_args("secretive"), ["a", "b"]);
    }
}
