//! A table of TTCN-2, drawn with ruled columns (GR) or written with keywords (MP).

use std::io::{self, Write};

/// A longer cell pushes its own row out, and widens no other.
const MAX_WIDTH: usize = 120;

/// The fields that hold prose, which MP puts between `/*` and `*/`.
const PROSE: [&str; 9] = [
    "Comment",
    "Description",
    "Objective",
    "PICS_PIXITref",
    "PICSref",
    "PIXITref",
    "StandardsRef",
    "TestMethods",
    "TestPurpose",
];

/// A caption in GR, and a keyword in MP.
pub(crate) type Heading = (&'static str, &'static str);

/// One kind of table.
pub(crate) struct Form {
    pub title: Heading,
    /// What stands above the columns.
    pub fields: &'static [Heading],
    /// In MP, the keywords around all rows, if any, and around each.
    pub around: [&'static str; 2],
    pub columns: &'static [Heading],
}

#[derive(Clone)]
pub(crate) enum Row {
    Cells(Vec<String>),
    /// A line of behaviour, whose second cell is at this depth.
    Line(usize, Vec<String>),
    /// The name of the local tree that follows.
    Header(String),
}

pub(crate) struct Sheet<'a> {
    pub out: &'a mut dyn Write,
    pub is_machine: bool,
}

impl Sheet<'_> {
    /// A group of tables. GR shows only those with a caption.
    pub fn part(
        &mut self,
        (caption, keyword): Heading,
        write: impl FnOnce(&mut Self) -> io::Result<()>,
    ) -> io::Result<()> {
        if self.is_machine {
            writeln!(self.out, "${keyword}")?;
        } else if !caption.is_empty() {
            writeln!(self.out, "{caption}\n{}\n", "=".repeat(caption.len()))?;
        }
        write(self)?;
        if self.is_machine { writeln!(self.out, "$End_{keyword}") } else { Ok(()) }
    }

    /// GR goes through the rows twice, so that they are never all in memory.
    pub fn table(
        &mut self,
        form: &Form,
        fields: &[&str],
        rows: impl Iterator<Item = Row> + Clone,
    ) -> io::Result<()> {
        if self.is_machine { self.list(form, fields, rows) } else { self.draw(form, fields, rows) }
    }

    pub fn field(&mut self, keyword: &str, value: &str) -> io::Result<()> {
        match value {
            _ if keyword.is_empty() => writeln!(self.out, "{value}"),
            _ if PROSE.contains(&keyword) => writeln!(self.out, "${keyword} /* {value} */"),
            "" => writeln!(self.out, "${keyword}"),
            _ => writeln!(self.out, "${keyword} {value}"),
        }
    }

    fn list(
        &mut self,
        form: &Form,
        fields: &[&str],
        rows: impl Iterator<Item = Row>,
    ) -> io::Result<()> {
        let Form { title: (_, title), around: [all, each], .. } = *form;
        writeln!(self.out, "$Begin_{title}")?;
        form.fields.iter().zip(fields).try_for_each(|(it, value)| self.field(it.1, value))?;
        let write_rows = |sheet: &mut Self| {
            for row in rows {
                let cells = match row {
                    Row::Header(name) => {
                        sheet.field("Header", &name)?;
                        continue;
                    }
                    Row::Cells(cells) => cells,
                    Row::Line(depth, mut cells) => {
                        cells[1] = format!("[{depth}] {}", cells[1]);
                        cells
                    }
                };
                let mut cells = form.columns.iter().zip(&cells);
                sheet.part(("", each), |sheet| {
                    cells.try_for_each(|(it, cell)| sheet.field(it.1, cell))
                })?;
            }
            Ok(())
        };
        if all.is_empty() { write_rows(self) } else { self.part(("", all), write_rows) }?;
        writeln!(self.out, "$End_{title}")
    }

    fn draw(
        &mut self,
        form: &Form,
        fields: &[&str],
        rows: impl Iterator<Item = Row> + Clone,
    ) -> io::Result<()> {
        let is_numbered = matches!(rows.clone().next(), Some(Row::Line(..)));
        let captions =
            is_numbered.then_some("Nr").into_iter().chain(form.columns.iter().map(|it| it.0));
        let captions: Vec<_> = captions.map(String::from).collect();
        let rows = rows.scan(0, |number, row| Some(drawn(row, number)));
        let mut widths: Vec<_> = captions.iter().map(String::len).collect();
        let mut is_empty = true;
        for cells in rows.clone() {
            is_empty = false;
            widths
                .iter_mut()
                .zip(cells)
                .for_each(|(it, cell)| *it = cell.len().clamp(*it, MAX_WIDTH));
        }
        let widest = form.fields.iter().map(|it| it.0.len()).max().unwrap_or(0);
        let fields = form.fields.iter().zip(fields).filter(|(_, value)| !value.is_empty());
        let fields: Vec<_> =
            fields.map(|(it, value)| format!("{:widest$} : {value}", it.0)).collect();
        let columns = widths.iter().map(|width| width + 3).sum::<usize>() - 3;
        let longest = fields.iter().map(String::len).chain([form.title.0.len()]).max();
        let whole = longest.unwrap_or(0).min(MAX_WIDTH).max(columns);
        *widths.last_mut().expect("a table has a column") += whole - columns;
        let rule = format!("+{}+", "-".repeat(whole + 2));
        writeln!(self.out, "{rule}\n| {:^whole$} |\n{rule}", form.title.0)?;
        if !fields.is_empty() {
            fields.iter().try_for_each(|field| writeln!(self.out, "| {field:whole$} |"))?;
            writeln!(self.out, "{rule}")?;
        }
        if !is_empty {
            self.draw_row(&captions, &widths)?;
            writeln!(self.out, "{rule}")?;
            rows.into_iter().try_for_each(|cells| self.draw_row(&cells, &widths))?;
            writeln!(self.out, "{rule}")?;
        }
        writeln!(self.out)
    }

    fn draw_row(&mut self, cells: &[String], widths: &[usize]) -> io::Result<()> {
        let mut line = String::new();
        for (cell, width) in cells.iter().zip(widths) {
            line.extend(["| ", cell, &" ".repeat(width.saturating_sub(cell.len()) + 1)]);
        }
        writeln!(self.out, "{line}|")
    }
}

/// Its cells in GR. `number` counts the lines of behaviour.
fn drawn(row: Row, number: &mut usize) -> Vec<String> {
    match row {
        Row::Cells(cells) => cells,
        Row::Header(name) => ["", "", &name, "", "", ""].map(String::from).into(),
        Row::Line(depth, mut cells) => {
            *number += 1;
            cells[1].insert_str(0, &"  ".repeat(depth));
            cells.insert(0, number.to_string());
            cells
        }
    }
}
