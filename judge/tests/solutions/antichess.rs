//! The antichess solution and its helper programs.

use crate::support::{answer, repository_path, run};

const SOLUTION: &str = "solutions/antichess.rs";
const BRUTE: &str = "cases/antichess/brute.rs";
const GENERATOR: &str = "cases/antichess/gen.rs";
const VALIDATOR: &str = "cases/antichess/validator.rs";

fn generate(seed: u64, size: u64) -> String {
    answer(GENERATOR, &[&seed.to_string(), &size.to_string()], "")
}

/// The exit status and the message of a program that must print one line on stderr and nothing else.
fn refusal(program: &str, input: &[u8]) -> (Option<i32>, String) {
    let output = run(program, &[], input);
    let message = String::from_utf8(output.stderr).unwrap();
    assert!(output.stdout.is_empty() && message.lines().count() == 1, "{program}: {message}");
    (output.status.code(), message)
}

#[test]
fn every_case_is_valid_and_solved() {
    let mut checked = 0;
    for entry in std::fs::read_dir(repository_path("cases/antichess")).unwrap() {
        let path = entry.unwrap().path();
        if path.extension().is_some_and(|extension| extension == "out") {
            let input = std::fs::read(path.with_extension("in")).unwrap();
            let expected = std::fs::read_to_string(&path).unwrap();
            assert_eq!(answer(VALIDATOR, &[], &input), "", "{path:?}");
            assert_eq!(answer(SOLUTION, &[], &input), expected, "{path:?}");
            assert_eq!(answer(BRUTE, &[], &input), expected, "{path:?}");
            checked += 1;
        }
    }
    assert!(checked >= 20, "only {checked} cases were found");
}

#[test]
fn agrees_with_the_brute_force_on_generated_positions() {
    let mut values = std::collections::BTreeSet::new();
    for seed in 0..200 {
        let input = generate(seed, (seed + 1).min(100));
        let expected = answer(BRUTE, &[], &input);
        assert_eq!(answer(VALIDATOR, &[], &input), "");
        assert_eq!(answer(SOLUTION, &[], &input), expected, "{input}");
        values.insert(expected);
    }
    assert_eq!(values.len(), 9, "the sample should hold every value from 0 to 8");
}

#[test]
fn the_generator_is_repeatable_starts_tiny_and_writes_both_forms() {
    let inputs: Vec<String> = (0..10).map(|seed| generate(seed, 1)).collect();
    assert!(inputs.iter().any(|input| input.starts_with('{')));
    assert!(inputs.iter().any(|input| input.starts_with("1\n")));
    assert!(inputs.iter().all(|input| input.matches(char::is_alphabetic).count() == 2));
    assert_eq!(generate(u64::MAX, 100), generate(u64::MAX, 100));
    assert!(refusal(GENERATOR, b"").1.contains("usage"));
}

#[test]
fn reads_both_forms_however_they_are_spaced() {
    for input in [
        "\u{feff}{\"a2\",\"e2\",\"h2\"}\r\n\"e6\"\r\n",
        "\n{ \"h2\", \"a2\",\n\"e2\" }\n\n\"e6\"\n\n",
        "{\"a2\", \"e2\", \"h2\"}, \"e6\"",
        "{a2,e2,h2} e6",
        "\u{feff}3\r\n\r\na2\r\ne2\r\nh2\r\ne6",
        "3 a2 e2 h2 e6",
    ] {
        assert_eq!(answer(SOLUTION, &[], input), "3\n", "{input:?}");
        assert_eq!(answer(BRUTE, &[], input), "3\n", "{input:?}");
        assert_eq!(answer(VALIDATOR, &[], input), "", "{input:?}");
    }
}

#[test]
fn refuses_input_that_breaks_the_constraints() {
    let oversized = format!("1 a2 a8{}", " ".repeat(1 << 20));
    let bad: [(&[u8], &str); 18] = [
        (b"", "empty"),
        (b"{} \"a8\"", "no pawns"),
        (b"0 a8", "from 1 to 8"),
        (b"{a2,b2,c2,d2,e2,f2,g2,h2,a3} a8", "more than 8"),
        (b"{\"a2\",\"b2\"}", "ends before the queen"),
        (b"{\"a2\",\"b2\" \"c5\"", "closing brace"),
        (b"3 a2 b2", "2 of 3"),
        (b"2 a2 b2", "ends before the queen"),
        (b"1 a2 b2 c5", "unexpected \"c5\""),
        (b"1 a1 c5", "ranks 2 to 7"),
        (b"1 a8 c5", "ranks 2 to 7"),
        (b"1 i2 c5", "\"i2\""),
        (b"1 a2 c9", "\"c9\""),
        (b"2 a2 a5 c5", "shares its file"),
        (b"1 c5 c5", "both on c5"),
        (b"{a\n\x1b2} c5", "a\\n\\u{1b}2"),
        (b"\xff\xfe1\0", "UTF-8"),
        (oversized.as_bytes(), "1 MiB"),
    ];
    for (input, cause) in bad {
        let (status, message) = refusal(SOLUTION, input);
        assert!(status == Some(1) && message.contains(cause), "{cause}: {status:?}, {message}");
        assert_eq!(refusal(VALIDATOR, input).0, Some(3), "{cause}");
        assert_eq!(refusal(BRUTE, input).0, Some(1), "{cause}");
    }
}
