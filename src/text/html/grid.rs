//! Puts each cell of a table in its column, so that a merged cell shifts none of the others.

use htmd::node::Node;

use super::{BLOCKS, among};
use crate::text::markdown::Line;

/// Cells are merged only within this many columns, which bounds the empty cells that are added.
const MAX_MERGED_COLUMNS: usize = 32;

#[derive(Default)]
pub struct Grid {
    rows: Vec<Vec<Line>>,
    /// For each column, how many rows its cells so far reach down to.
    depths: [usize; MAX_MERGED_COLUMNS],
}

impl Grid {
    pub fn start_row(&mut self) {
        self.rows.push(Vec::new());
        self.skip_merged();
    }

    /// Adds a cell. The other places that it covers are left empty.
    pub fn add(&mut self, cell: &Node, text: Line) {
        let span = |name| cell.attr(name).and_then(|it| it.trim().parse::<u16>().ok());
        let [across, down] = ["colspan", "rowspan"].map(|it| span(it).unwrap_or(1).max(1));
        let count = self.rows.len();
        let Some(row) = self.rows.last_mut() else {
            return;
        };
        let covered = self.depths.iter_mut().skip(row.len()).take(across.into());
        covered.for_each(|depth| *depth = count + usize::from(down) - 1);
        row.push(text);
        self.skip_merged();
    }

    fn skip_merged(&mut self) {
        let count = self.rows.len();
        if let Some(row) = self.rows.last_mut() {
            let rest = self.depths.iter().skip(row.len());
            row.extend(rest.take_while(|it| **it >= count).map(|_| Line::new()));
        }
    }

    pub fn into_rows(self) -> Vec<Vec<Line>> {
        self.rows
    }
}

/// Whether a table holds data rather than layout: its rows are of equal width, and it has no
/// pictures, tables or blocks other than paragraphs.
pub fn is_grid(table: &Node) -> bool {
    let (mut grid, mut cells, mut has_heading) = (Grid::default(), 0, false);
    let has_layout = table.find(|node| {
        let tag = node.tag_name().unwrap_or_default();
        match tag {
            "thead" => has_heading = true,
            "tr" => grid.start_row(),
            "td" | "th" => {
                grid.add(node, Line::new());
                cells += 1;
            }
            _ => {}
        }
        node != table && (among("table img", tag) || (tag != "p" && among(BLOCKS, tag)))
    });
    let rows = grid.into_rows();
    has_layout.is_none()
        && table.attr("role").is_none_or(|role| role != "presentation")
        && (has_heading || (rows.len() > 1 && cells > rows.len()))
        && rows.iter().all(|row| row.len() == rows[0].len())
}
