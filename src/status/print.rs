//! The status, for people to read.

use std::fmt;

use super::answer::{Status, Workload};
use crate::words::{aligned, count, time};

/// More processes than this are only counted.
const MOST_PROCESSES: usize = 16;

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "The search for {}.\n", self.scope)?;
        let titles = "base field\tdone\trunning\tleft\tdone\trunning\tleft\tshare";
        let mut lines = vec!["\tunits\t\t\ttime on a core".into(), titles.into()];
        lines.extend(self.base_fields.iter().map(|it| it.workload.row(&it.polynomial)));
        if self.base_fields.len() > 1 {
            lines.push(self.total.row(&format!("all {}", self.base_fields.len())));
        }
        writeln!(f, "{}", aligned(&lines))?;
        self.write_rate(f)?;
        self.write_fields(f)
    }
}

impl Status {
    fn write_rate(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let units = self.total.units;
        if units.running + units.left == 0 {
            return writeln!(f, "Every unit has its result.");
        }
        match self.processes.len() {
            0 => return writeln!(f, "No process is searching."),
            1 => writeln!(f, "1 process is searching.")?,
            n => writeln!(f, "{n} processes are searching.")?,
        }
        for process in self.processes.iter().filter(|_| self.processes.len() <= MOST_PROCESSES) {
            let shard = process.shard.as_ref().map(|shard| format!(", shard {shard}"));
            let name =
                format!("{}, process {}{}", process.host, process.pid, shard.unwrap_or_default());
            // A notice is a file like any other, and must not steer the terminal.
            writeln!(f, "  {}: as fast as {:.1} cores", name.escape_debug(), process.cores)?;
        }
        match self.seconds_left {
            Some(seconds) => writeln!(
                f,
                "Rate: {:.1e} polynomials a second, as fast as {:.1} cores.\nTime left: {}.",
                self.polynomials_a_second,
                self.cores,
                time(seconds)
            ),
            None => writeln!(f, "The rate and the time left are not known yet."),
        }
    }

    fn write_fields(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lacking = [
            (self.unread_results, "result", "read"),
            (self.unnamed_polynomials, "polynomial", "named"),
        ];
        let lacking: Vec<_> = (lacking.iter().filter(|(n, ..)| *n > 0))
            .map(|(n, noun, verb)| format!("{} not yet {verb}", count(*n, noun)))
            .collect();
        match lacking.is_empty() {
            true => writeln!(f, "Fields so far: {}.", self.fields)?,
            false => writeln!(
                f,
                "Fields so far: at least {}, with {}. Each call goes further, and --exact to the end.",
                self.fields,
                lacking.join(" and ")
            )?,
        }
        if self.unchecked_results > 0 {
            let results = count(self.unchecked_results, "result");
            writeln!(f, "There was no time to read {results} again; --exact does.")?;
        }
        if self.damaged_results > 0 {
            let results = count(self.damaged_results, "damaged result");
            writeln!(f, "{results} will be set aside and searched again.")?;
        }
        Ok(())
    }
}

impl Workload {
    fn row(&self, name: &str) -> String {
        let Self { units, core_seconds: cost } = self;
        // Rounded down, so that 100 % means all.
        let share = match units.running + units.left {
            0 => 1000.0,
            _ => (1000.0 * cost.done / (cost.done + cost.running + cost.left)).min(999.0),
        };
        let counts = format!("{}\t{}\t{}", units.done, units.running, units.left);
        let times = [cost.done, cost.running, cost.left].map(time).join("\t");
        format!("{name}\t{counts}\t{times}\t{:.1}%", share.floor() / 10.0)
    }
}
