//! What the user sees on stderr: the log, and the progress of long work. That is a bar on a
//! terminal, and elsewhere a line now and then.

use std::io::{self, IsTerminal, Write};
use std::sync::{LazyLock, Mutex};
use std::time::{Duration, Instant};

use env_logger::Env;
use getdecics::words::count;
use getdecics::{Event, Monitor, Progress};
use indicatif::{HumanDuration, MultiProgress, ProgressBar, ProgressStyle};
use log::{Level, info};

const BAR_STEPS: u64 = 10_000;

/// The time between two lines of progress doubles up to this.
const LONGEST_SILENCE: Duration = Duration::from_secs(600);

/// A step gets no bar before this time, as most are over at once.
const TIME_TO_BAR: Duration = Duration::from_millis(200);

static SCREEN: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);

/// The logger only filters. Each line is written here, whole, with any bar off the screen.
pub fn start_log() {
    let mut logger = env_logger::Builder::from_env(Env::default().default_filter_or("info"));
    logger.format(|_, record| {
        let line = match record.level() {
            Level::Error => format!("error: {}\n", record.args()),
            Level::Warn => format!("warning: {}\n", record.args()),
            Level::Info => format!("{}\n", record.args()),
            Level::Debug | Level::Trace => format!("{}: {}\n", record.target(), record.args()),
        };
        SCREEN.suspend(|| io::stderr().write_all(line.as_bytes()))
    });
    logger.init();
}

struct Display {
    bar: Option<ProgressBar>,
    /// When the last line of progress was written, and the wait for the next.
    line: (Instant, Duration),
}

/// A monitor that shows the progress.
pub fn monitor() -> Monitor {
    monitor_after(Duration::from_secs(10))
}

/// The same, with this time before the first line of progress.
pub fn monitor_after(first_line: Duration) -> Monitor {
    let wait = if io::stderr().is_terminal() { TIME_TO_BAR } else { first_line };
    let display = Mutex::new(Display { bar: None, line: (Instant::now(), wait) });
    Monitor::new(move |event| display.lock().expect("showing never panics").show(event))
}

impl Display {
    fn show(&mut self, event: &Event) {
        let is_early = self.bar.is_none() && self.line.0.elapsed() < self.line.1;
        if is_early && matches!(event, Event::Step { .. }) {
            return;
        }
        let Some((share, message)) = describe(event) else {
            return self.bar.take().into_iter().for_each(|bar| bar.finish_and_clear());
        };
        if io::stderr().is_terminal() {
            let bar = self.bar.get_or_insert_with(|| {
                let style = ProgressStyle::with_template("{wide_bar} {percent:>3}% {msg}");
                SCREEN.add(ProgressBar::new(BAR_STEPS).with_style(style.expect("it is valid")))
            });
            bar.set_position((share * BAR_STEPS as f64) as u64);
            bar.set_message(message);
        } else if self.line.0.elapsed() >= self.line.1 {
            info!("{:.1}% done, {message}", 100.0 * share);
            self.line = (Instant::now(), LONGEST_SILENCE.min(self.line.1.saturating_mul(2)));
        }
    }
}

/// The share that is done, and some words on it, unless the work has ended.
pub fn describe(event: &Event) -> Option<(f64, String)> {
    Some(match *event {
        Event::Searching(ref progress) => (progress.share, words(progress)),
        Event::Step { activity, items, done, total: 0 } => {
            (0.0, format!("{activity}: {done} {items}"))
        }
        Event::Step { activity, items, done, total } => {
            (done as f64 / total.max(done) as f64, format!("{activity}: {done}/{total} {items}"))
        }
        _ => return None,
    })
}

fn words(Progress { units_done, units, rate, fields, time_left, .. }: &Progress) -> String {
    let units = if *units == 1 { String::new() } else { format!("{units_done}/{units} units, ") };
    let fields = fields.map_or(String::new(), |n| format!("{}, ", count(n, "field")));
    let left = time_left.map_or("unknown time".into(), |left| HumanDuration(left).to_string());
    format!("{units}{rate}, {fields}{left} left")
}
