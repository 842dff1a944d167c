//! Titled tables, for the terminal, Markdown and LaTeX.

use crate::report::Table;

/// The first lines, by which a file is known to be ours.
pub const MARKDOWN_START: &str = "<!-- Written by polywalk -->";
pub const LATEX_START: &str = "% Written by polywalk";

/// The first column holds the names of the rows.
pub struct Sheet {
    title: String,
    /// The first is the header.
    rows: Vec<Vec<String>>,
}

impl Sheet {
    pub fn new(title: &str, corner: &str, header: impl IntoIterator<Item = String>) -> Sheet {
        let mut sheet = Sheet { title: title.to_owned(), rows: Vec::new() };
        sheet.add(corner, header);
        sheet
    }

    pub fn add(&mut self, name: &str, cells: impl IntoIterator<Item = String>) {
        self.rows.push([name.to_owned()].into_iter().chain(cells).collect());
    }

    pub fn transposed(self, corner: &str) -> Sheet {
        let column = |index: usize| self.rows.iter().map(|row| row[index].clone()).collect();
        let mut rows: Vec<Vec<String>> = (0..self.rows[0].len()).map(column).collect();
        rows[0][0] = corner.to_owned();
        Sheet { title: self.title, rows }
    }

    /// Each row, with its cells escaped and joined.
    fn lines(&self, escape: fn(&str) -> String, separator: &str) -> Vec<String> {
        self.rows.iter().map(|row| row.iter().map(|cell| escape(cell)).collect::<Vec<_>>().join(separator)).collect()
    }
}

pub fn terminal(sheets: &[Sheet]) -> String {
    let show = |sheet: &Sheet| {
        let mut table = Table::new(&sheet.rows[0].iter().map(String::as_str).collect::<Vec<_>>());
        sheet.rows[1..].iter().for_each(|row| table.add(row.clone()));
        format!("{}\n{table}", sheet.title)
    };
    sheets.iter().map(show).collect::<Vec<_>>().join("\n")
}

fn markdown_text(text: &str) -> String {
    let escape = |letter: char| "\\`*_[]<>|&~$#!@:".contains(letter).then_some('\\').into_iter().chain([letter]);
    text.chars().flat_map(escape).collect()
}

pub fn markdown(sheets: &[Sheet]) -> String {
    let show = |sheet: &Sheet| {
        let mut lines = sheet.lines(markdown_text, " | ");
        lines.insert(1, format!("---{}", " | --:".repeat(sheet.rows[0].len() - 1)));
        format!("\n### {}\n\n| {} |\n", markdown_text(&sheet.title), lines.join(" |\n| "))
    };
    format!("{MARKDOWN_START}\n{}", sheets.iter().map(show).collect::<String>())
}

fn latex_text(text: &str) -> String {
    let escape = |letter: char| match letter {
        '#' | '$' | '%' | '&' | '_' | '{' | '}' => format!("\\{letter}"),
        '\\' => "\\textbackslash{}".to_owned(),
        '~' => "\\textasciitilde{}".to_owned(),
        '^' => "\\textasciicircum{}".to_owned(),
        '<' => "\\textless{}".to_owned(),
        '>' => "\\textgreater{}".to_owned(),
        '|' => "\\textbar{}".to_owned(),
        // At the start of a row, these would be arguments of the line break before it.
        '[' | '*' => format!("{{{letter}}}"),
        '–' => "--".to_owned(),
        _ => letter.to_string(),
    };
    text.chars().map(escape).collect()
}

/// Floats that need no package.
pub fn latex(sheets: &[Sheet]) -> String {
    let show = |sheet: &Sheet| {
        let (lines, columns) = (sheet.lines(latex_text, " & "), "r".repeat(sheet.rows[0].len() - 1));
        format!(
            "\n\\begin{{table}}\n\\centering\n\\caption{{{}}}\n\\begin{{tabular}}{{l{columns}}}\n\\hline\n{} \\\\\n\\hline\n\
             {} \\\\\n\\hline\n\\end{{tabular}}\n\\end{{table}}\n",
            latex_text(&sheet.title),
            lines[0],
            lines[1..].join(" \\\\\n")
        )
    };
    format!("{LATEX_START}\n{}", sheets.iter().map(show).collect::<String>())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_stay_text() {
        let mut sheet = Sheet::new("50%", "", ["a|b <i>".to_owned()]);
        sheet.add("[x]_\\input{y}&", ["1".to_owned()]);
        let sheets = [sheet];
        assert!(
            markdown(&sheets).ends_with("|  | a\\|b \\<i\\> |\n| --- | --: |\n| \\[x\\]\\_\\\\input{y}\\& | 1 |\n")
        );
        assert!(latex(&sheets).contains("\\caption{50\\%}"));
        assert!(latex(&sheets).contains("\n{[}x]\\_\\textbackslash{}input\\{y\\}\\& & 1 \\\\\n"));
    }
}
