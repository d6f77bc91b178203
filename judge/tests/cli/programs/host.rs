//! The interactor for `guesser.rs`, in either convention. Its input is `MODE SECRET`.

use std::process::exit;

fn main() {
    let arguments: Vec<String> = std::env::args().collect();
    let (accepted, rejected) = if arguments[3].ends_with('/') { (42, 43) } else { (0, 1) };
    let input = std::fs::read_to_string(&arguments[1]).unwrap();
    let (mode, secret) = input.trim().split_once(' ').unwrap();
    let secret: u32 = secret.parse().unwrap();
    println!("{mode}");
    for (line, asked) in std::io::stdin().lines().zip(1..) {
        match line.unwrap().parse().unwrap() {
            _ if mode == "host-crashes" => std::process::abort(),
            _ if mode == "host-hangs" => std::thread::sleep(std::time::Duration::from_secs(3600)),
            0 => {
                if mode == "wrong-and-told" {
                    println!("-1");
                    // Long enough for the solution to be dead before this program is.
                    let told = std::time::Instant::now();
                    while told.elapsed().as_millis() < 50 {}
                }
                eprintln!("0 is out of range");
                exit(rejected);
            }
            guess if guess == secret => {
                println!("right");
                if accepted == 0 {
                    std::fs::write(&arguments[2], asked.to_string()).unwrap();
                }
                exit(accepted);
            }
            guess => println!("{}", if guess < secret { "higher" } else { "lower" }),
        }
    }
    eprintln!("the solution stopped asking");
    exit(rejected);
}
