//! Prints a table as the figures come, and at the end a line for each:
//! `ratio GROUP NAME VALUE`, or `value GROUP NAME VALUE` for what is no comparison.

use std::fmt::Display;
use std::time::Duration;

pub struct Report {
    ratios: Vec<String>,
    values: Vec<String>,
}

impl Report {
    pub fn start() -> Self {
        println!("A_vs_B is a speed-up: higher is better.");
        println!("A_over_B is a multiple of time and A_of_B a share: lower is better.\n");
        print_row(["group", "figure", "irpack", "against", "ratio"]);
        Self {
            ratios: Vec::new(),
            values: Vec::new(),
        }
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

    /// Megabytes a second.
    pub fn speed(&mut self, group: &str, name: &str, bytes: usize, time: Duration) {
        let counts = [bytes.to_string(), show_time(time)];
        self.row(group, name, counts, bytes as f64 / 1e6 / time.as_secs_f64());
    }

    /// A number whose unit ends its name.
    pub fn value(&mut self, group: &str, name: &str, value: impl Display) {
        self.values.push(format!("value {group} {name} {value}"));
    }

    /// The time that one contender takes, and its peak memory.
    pub fn cost_of(&mut self, group: &str, name: &str, time: Duration, peak: Option<usize>) {
        let memory = peak.map(|bytes| format!("{:.1} MB", bytes as f64 / 1e6));
        print_row([
            group,
            name,
            &show_time(time),
            &memory.unwrap_or_default(),
            "",
        ]);
        self.value(group, &format!("{name}/ns"), time.as_nanos());
        if let Some(peak) = peak {
            self.value(group, &format!("{name}/peak_bytes"), peak);
        }
    }

    pub fn left_out(&self, what: &str, reason: impl Display) {
        println!("left out: {what}: {reason}");
    }

    pub fn finish(self) {
        for line in self.values.iter().chain(&self.ratios) {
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
    println!("{group:<12} {name:<40} {ours:>11} {other:>11} {ratio:>9}");
}

fn show_time(time: Duration) -> String {
    format!("{time:.2?}")
}
