//! `judge listen`: connections, bursts, and the requests that it refuses.

use crate::listen::{Listener, problem, request, status, status_of_reply};
use crate::support::{Project, wait_until};
use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};
use std::io::Write;
use std::net::{Ipv4Addr, Ipv6Addr, TcpListener, TcpStream};
use std::thread;

/// One problem of a contest of `size`.
fn contest_problem(number: usize, size: usize) -> Value {
    let url = format!("https://codeforces.com/contest/9/problem/A{number}");
    problem(json!({"url": url, "batch": {"id": "contest", "size": size}}))
}

fn assert_saved(project: &Project, count: usize) {
    for number in 0..count {
        assert_eq!(project.read(&format!("cases/9a{number}/sample-2.out")), "10\n");
        assert!(project.read("solutions/Cargo.toml").contains(&format!("\"9a{number}.rs\"")));
    }
}

#[test]
fn once_takes_a_whole_burst_over_both_loopback_addresses() {
    const SIZE: usize = 26;
    let project = Project::empty();
    let listener = Listener::start(&project, &["--once"]);
    let has_ipv6 = TcpListener::bind((Ipv6Addr::LOCALHOST, 0)).is_ok();
    assert_eq!(listener.addresses.len(), 1 + usize::from(has_ipv6));
    assert!(listener.addresses.iter().all(|address| address.ip().is_loopback()));
    thread::scope(|scope| {
        for (number, &address) in (0..SIZE).zip(listener.addresses.iter().cycle()) {
            let request = request("", &contest_problem(number, SIZE).to_string());
            scope.spawn(move || assert_eq!(status(address, &request), 200));
        }
    });
    listener.finish().exits(0);
    assert_saved(&project, SIZE);
}

#[test]
fn a_lone_problem_does_not_end_an_unfinished_contest() {
    let project = Project::empty();
    let listener = Listener::start(&project, &["--once"]);
    listener.post(&contest_problem(0, 2));
    listener.post(&problem(json!({"batch": null})));
    wait_until("the lone problem is saved", || project.path("cases/p/sample-2.in").exists());
    listener.post(&contest_problem(1, 2));
    listener.finish().exits(0);
    assert_saved(&project, 2);
}

#[test]
fn whatever_was_answered_is_saved_after_an_interrupt() {
    let project = Project::empty();
    let listener = Listener::start(&project, &[]);
    (0..10).for_each(|number| listener.post(&contest_problem(number, 10)));
    kill_process(Pid::from_child(&listener.child), Signal::INT).unwrap();
    listener.finish().exits(130);
    assert_saved(&project, 10);
}

#[test]
fn bad_requests_are_refused_and_listening_goes_on() {
    let project = Project::empty();
    let listener = Listener::start(&project, &["--once"]);
    let body = contest_problem(0, 1).to_string();
    let good = request("", &body);
    for (request, wanted) in [
        (request("Origin: https://example.org\r\n", &body), 403),
        (request("origin: null\r\n", &body), 403),
        (request("Origin: http://localhost:8000\r\n", &body), 403),
        (good.replace("localhost", "localhost.example.org"), 403),
        (good.replace("POST", "OPTIONS"), 405),
        (request("Transfer-Encoding: chunked\r\n", &body), 411),
        (request("Content-Length: 1\r\n", &body), 400),
        (request("", &" ".repeat((16 << 20) + 1)), 413),
        (request(&format!("Cookie: {}\r\n", "x".repeat(100_000)), &body), 431),
        (request("", &body[..50]), 400),
        (request("", &format!("[{body}]")), 400),
        (request("", "{\"name\": \"no tests\"}"), 400),
        (request("", &format!("{{\"tests\": {}", "[".repeat(100_000))), 400),
        ("\x16\x03\x01 not HTTP\r\n\r\n".to_owned(), 400),
    ] {
        assert_eq!(status(listener.addresses[0], &request), wanted, "{request:.100}");
    }
    let from_extension = request("Origin: moz-extension://0-0\r\n", &problem(json!({})).to_string());
    assert_eq!(status(listener.addresses[0], &from_extension), 200);
    listener
        .finish()
        .exits(0)
        .says("it came from a web page (https://example.org)")
        .says("larger than 16 MiB");
    assert_eq!(project.files("solutions"), ["Cargo.toml", "p.rs"]);
}

#[test]
fn stalled_connections_are_ended_and_keep_no_problem_out() {
    let project = Project::empty();
    let listener = Listener::start(&project, &["--once"]);
    let connect = || TcpStream::connect(listener.addresses[0]).unwrap();
    let _idle: Vec<TcpStream> = (0..110).map(|_| connect()).collect();
    let mut stalled = connect();
    stalled.write_all(b"POST / HTTP/1.1\r\nContent-Length: 9\r\n\r\n{").unwrap();
    listener.post(&contest_problem(0, 2));
    assert_eq!(status_of_reply(stalled), 408);
    listener.post(&contest_problem(1, 2));
    listener.finish().exits(0).says("it stalled");
    assert_saved(&project, 2);
}

#[test]
fn a_port_in_use_is_an_error() {
    let taken = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
    let port = taken.local_addr().unwrap().port().to_string();
    Project::empty().judge(&["listen", "--port", &port]).exits(2).says(&format!("port {port} is in use"));
}
