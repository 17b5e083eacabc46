//! Markdown tables, and the numbers in them.

use std::fmt;

pub struct Table {
    title: String,
    columns: Vec<String>,
    rows: Vec<Vec<String>>,
    notes: Vec<String>,
}

impl Table {
    pub fn new(title: &str, columns: &[&str]) -> Table {
        let columns = columns.iter().map(|&column| column.to_owned()).collect();
        Table { title: title.to_owned(), columns, rows: Vec::new(), notes: Vec::new() }
    }

    /// Adds a row. Cells that it lacks at the end show a dash.
    pub fn row(&mut self, cells: impl IntoIterator<Item = String>) {
        let mut row: Vec<_> = cells.into_iter().collect();
        row.resize(self.columns.len(), "-".into());
        self.rows.push(row);
    }

    pub fn note(&mut self, note: String) {
        self.notes.push(note);
    }

    /// Notes the geometric mean and the least of some ratios, if there are any.
    pub fn summarise(&mut self, subject: &str, ratios: &[f64]) {
        if let Some(least) = ratios.iter().copied().reduce(f64::min) {
            let (mean, least) = (times(geometric_mean(ratios)), times(least));
            self.note(format!("{subject}: geometric mean {mean}, least {least}."));
        }
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "### {}\n\n| {} |", self.title, self.columns.join(" | "))?;
        writeln!(f, "|---|{}", "--:|".repeat(self.columns.len() - 1))?;
        for row in &self.rows {
            writeln!(f, "| {} |", row.join(" | "))?;
        }
        self.notes.iter().try_for_each(|note| writeln!(f, "\n{note}"))
    }
}

pub fn geometric_mean(ratios: &[f64]) -> f64 {
    (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp()
}

pub fn times(ratio: f64) -> String {
    if ratio.abs() < 10.0 { format!("{ratio:.2}x") } else { format!("{ratio:.1}x") }
}

pub fn duration(seconds: f64) -> String {
    if seconds.abs() < 0.1 { format!("{:.1} ms", seconds * 1e3) } else { format!("{seconds:.2} s") }
}

pub fn megabytes(bytes: u64) -> String {
    format!("{:.0} MB", bytes as f64 / 1e6)
}

/// A count with commas between the thousands.
pub fn count(number: u64) -> String {
    match number {
        0..1000 => number.to_string(),
        _ => format!("{},{:03}", count(number / 1000), number % 1000),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_rounded_to_what_matters() {
        assert_eq!([0, 999, 1000, 16_007_216].map(count), ["0", "999", "1,000", "16,007,216"]);
        assert_eq!([0.0123, 1.5].map(duration), ["12.3 ms", "1.50 s"]);
        assert_eq!([1.596, 13.04].map(times), ["1.60x", "13.0x"]);
        assert_eq!(megabytes(384_600_000), "385 MB");
    }

    #[test]
    fn a_table_pads_its_rows_and_summarises_only_what_was_measured() {
        let mut table = Table::new("Speed", &["Model", "Ratio"]);
        table.row(["chain:3".to_owned()]);
        table.summarise("All", &[8.0, 2.0]);
        table.summarise("None", &[]);
        assert_eq!(
            table.to_string(),
            "### Speed\n\n| Model | Ratio |\n|---|--:|\n| chain:3 | - |\n\n\
             All: geometric mean 4.00x, least 2.00x.\n"
        );
    }
}
