//! Finds a number from 1 to 100 by asking. The interactor's first line tells it how to go wrong.

use std::io::{BufWriter, Write};

fn main() {
    let mut replies = std::io::stdin().lines().map(Result::unwrap);
    let mode = replies.next().unwrap();
    let mut out = BufWriter::new(std::io::stdout());
    let (mut low, mut high) = (1, 100);
    loop {
        let guess = if mode.starts_with("wrong") { 0 } else { (low + high) / 2 };
        match &mode[..] {
            "crash" => std::process::abort(),
            "quit" => return,
            _ => writeln!(out, "{guess}").unwrap(),
        }
        if mode != "no-flush" {
            out.flush().unwrap();
        }
        match replies.next().as_deref() {
            Some("higher") => low = guess + 1,
            Some("lower") => high = guess - 1,
            Some("-1") => std::process::abort(),
            None if mode == "wrong-then-crash" => std::process::abort(),
            _ => break,
        }
    }
    match &mode[..] {
        "wrong-then-spin" | "right-then-spin" => loop {
            std::hint::black_box(());
        },
        "right-then-crash" => std::process::abort(),
        _ => {}
    }
}
