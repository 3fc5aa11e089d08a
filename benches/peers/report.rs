//! Prints a table as the figures come, and at the end a line `ratio GROUP NAME VALUE` for each.

use std::fmt::Display;
use std::time::Duration;

pub struct Report {
    ratios: Vec<String>,
}

impl Report {
    pub fn start() -> Self {
        println!("A_vs_B is a speed-up: higher is better.");
        println!("A_over_B is a multiple of time and A_of_B a share: lower is better.\n");
        print_row(["group", "figure", "irpack", "against", "ratio"]);
        Self { ratios: Vec::new() }
    }

    /// How many times faster `ours` is.
    pub fn speed_up(&mut self, group: &str, name: &str, ours: Duration, other: Duration) {
        let ratio = other.div_duration_f64(ours);
        self.row(group, name, [ours, other].map(show_time), ratio);
    }

    /// How many times longer `ours` takes.
    pub fn cost(&mut self, group: &str, name: &str, ours: Duration, other: Duration) {
        let ratio = ours.div_duration_f64(other);
        self.row(group, name, [ours, other].map(show_time), ratio);
    }

    /// A count of bytes or pages as a share of another.
    pub fn share(&mut self, group: &str, name: &str, ours: usize, other: usize) {
        let counts = [ours, other].map(|count| count.to_string());
        self.row(group, name, counts, ours as f64 / other as f64);
    }

    pub fn left_out(&self, what: &str, reason: impl Display) {
        println!("left out: {what}: {reason}");
    }

    pub fn finish(self) {
        for line in self.ratios {
            println!("{line}");
        }
    }

    fn row(&mut self, group: &str, name: &str, [ours, other]: [String; 2], ratio: f64) {
        let ratio = format!("{ratio:.3}");
        print_row([group, name, &ours, &other, &ratio]);
        self.ratios.push(format!("ratio {group} {name} {ratio}"));
    }
}

fn print_row([group, name, ours, other, ratio]: [&str; 5]) {
    println!("{group:<12} {name:<36} {ours:>11} {other:>11} {ratio:>9}");
}

fn show_time(time: Duration) -> String {
    format!("{time:.2?}")
}
