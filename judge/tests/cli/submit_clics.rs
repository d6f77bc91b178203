//! `judge submit` against a loopback server that speaks the CLICS Contest API.

use crate::submit_support::{Response, Server, User, in_turn, reply};
use crate::support::{SUM, finish};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use std::io::{Cursor, read_to_string};

const UPLOAD: &str = "POST /api/contests/wf/submissions";

fn created() -> Response {
    reply(201, json!({"id": "s7", "time": "2026-01-01T10:00:00Z"}))
}

fn judged(verdict: &str) -> Value {
    json!([{"id": "j1", "submission_id": "s7", "judgement_type_id": verdict, "max_run_time": 0.25}])
}

fn domjudge(contests: &[&str], upload: Response, polls: &[Value]) -> Server {
    let contests: Value = contests.iter().map(|id| json!({"id": id, "name": id.to_uppercase()})).collect();
    let mut poll = in_turn(polls.iter().map(|judgements| reply(200, judgements)).collect());
    Server::start(move |request| {
        let proof = request.header("authorization").strip_prefix("Basic ").unwrap_or_default();
        let login = String::from_utf8(BASE64_STANDARD.decode(proof).unwrap()).unwrap();
        match request.line.as_str() {
            _ if login != "team1:open sesame" => {
                reply(401, json!({"message": format!("{proof} is {login}")}))
            }
            "GET /api/contests" => reply(200, &contests),
            "GET /api/contests/wf/problems" => reply(
                200,
                json!([
                    {"id": "add", "label": "P", "name": "Add\u{1b}"},
                    {"id": "p2", "label": "Q", "name": "P"},
                ]),
            ),
            "GET /api/contests/wf/languages" => reply(200, json!([{"id": "cpp"}, {"id": "rust"}])),
            "GET /api/contests/wf/judgement-types" => {
                reply(200, json!([{"id": "APE", "name": "Accepted, untidy", "solved": true}]))
            }
            "GET /api/contests/wf/judgements?submission_id=s7" => poll(),
            UPLOAD if request.header("content-type") == "application/json" => upload.clone(),
            _ => reply(404, ""),
        }
    })
}

fn user_of(server: &Server) -> User {
    let user = User::with_settings("site = 'finals'");
    user.sites(&format!("[finals]\nlike = 'domjudge'\napi = '{}/api/'", server.url));
    user.home.write(".netrc", "machine 127.0.0.1 login team1 password \"open sesame\"\n");
    user
}

#[test]
fn a_solution_is_sent_as_a_zip_and_followed_to_its_verdict() {
    let not_ours = json!([
        {"submission_id": "s7", "judgement_type_id": null},
        {"submission_id": "s7", "judgement_type_id": "WA", "current": false},
        {"submission_id": "s6", "judgement_type_id": "WA"},
    ]);
    let server = domjudge(&["wf"], created(), &[json!([]), not_ours, judged("AC")]);
    let report = user_of(&server).submit(&["--yes"]);
    report.exits(0).says("problem P (Add\\x1b) of contest wf").says("submission s7").says("running");
    report.says("Accepted on finals · slowest 250 ms");

    let [upload] = &server.received("POST")[..] else { panic!("not one upload") };
    let mut body: Value = serde_json::from_str(&upload.body).unwrap();
    let data = BASE64_STANDARD.decode(body["files"][0]["data"].take().as_str().unwrap()).unwrap();
    let files = [json!({"data": null, "mime": "application/zip"})];
    assert_eq!(body, json!({"problem_id": "add", "language_id": "rust", "files": files}));
    let mut archive = zip::ZipArchive::new(Cursor::new(data)).unwrap();
    assert_eq!(archive.len(), 1);
    assert_eq!(read_to_string(archive.by_name("p.rs").unwrap()).unwrap(), SUM);
}

#[test]
fn verdicts_keep_their_clics_meaning() {
    for (judgements, exit, text) in [
        (judged("RE"), 1, "Rejected"),
        (json!([{"submission_id": "s7", "simplified_judgement_type_id": "TLE"}]), 1, "Time Limit Exceeded"),
        (judged("APE"), 0, "Accepted, untidy"),
        (judged("XYZ"), 2, "Unknown verdict XYZ"),
    ] {
        user_of(&domjudge(&["wf"], created(), &[judgements])).submit(&["--yes"]).exits(exit).says(text);
    }
}

#[test]
fn the_contest_problem_and_language_are_never_guessed() {
    let server = domjudge(&["practice", "wf"], created(), &[judged("AC")]);
    let user = user_of(&server);
    user.submit(&["-y"]).exits(2).says("choose one with --contest: practice (PRACTICE), wf (WF)");
    user.submit(&["-y", "--contest", "wf", "--id", "z"])
        .exits(2)
        .says("no problem `z`; choose one with --id: P");
    user.sites(&format!("[finals]\nmethod = 'clics'\napi = '{}/api'\nlanguage = 'rs'", server.url));
    user.submit(&["-y", "--contest", "wf"]).exits(2).says("has no language `rs`");
    assert!(server.received("POST").is_empty());
}

#[test]
fn the_variables_of_domjudges_own_client_work() {
    let server = domjudge(&["practice", "wf"], created(), &[judged("AC")]);
    let user = user_of(&server);
    let arguments = ["--yes", "--site", "domjudge", "--id", "q"];
    user.submit(&arguments).exits(2).says("write `api = ");
    let mut command = user.command(&arguments);
    command.env("SUBMITBASEURL", &server.url).env("SUBMITCONTEST", "wf");
    finish(command, "").exits(0);
    assert!(server.received(UPLOAD)[0].body.contains("\"p2\""));
}

#[test]
fn wrong_or_missing_credentials_are_named_but_never_shown() {
    let server = domjudge(&["wf"], created(), &[judged("AC")]);
    let user = user_of(&server);
    user.home.write(".netrc", "machine other login a password b\ndefault login team1 password mistaken\n");
    user.submit(&["--yes"]).exits(2).says(".netrc has no login and password for 127.0.0.1");
    assert!(server.received("").is_empty());
    user.home.write(".netrc", "machine 127.0.0.1 login team1 password mistaken\n");
    user.submit(&["--yes"]).exits(2).says("refused the credentials").says("\"***= is team1:***\"");
}

#[test]
fn an_upload_is_never_repeated() {
    for (response, cause, outcome) in [
        (reply(429, ""), "too many requests", "nothing was submitted"),
        (
            reply(400, json!({"message": "The contest is over."})),
            "The contest is over.",
            "nothing was submitted",
        ),
        (reply(200, json!({"id": null})), "an unexpected reply", "may have arrived"),
        (reply(200, " ".repeat(9 << 20)), "a reply of over 8 MiB", "may have arrived"),
    ] {
        let server = domjudge(&["wf"], response, &[judged("AC")]);
        user_of(&server).submit(&["--yes"]).exits(2).says(cause).says(outcome);
        assert_eq!(server.received("POST").len(), 1);
    }
}
