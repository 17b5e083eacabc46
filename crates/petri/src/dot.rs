//! The net in Graphviz's language, with a cluster for each unit.

use std::fmt::Write;

use karri_source::Sources;

use crate::captions::Caption;
use crate::{Kind, Net};

impl Net {
    /// `sources` are those of the program.
    pub fn dot(&self, title: &str, sources: &Sources) -> String {
        let mut nodes = vec![String::new(); self.units.len()];
        for (index, place) in self.places.iter().enumerate() {
            let label = if place.is_marked { "●".into() } else { place.caption(sources) };
            let (label, tooltip) = (quoted([label]), quoted([place.tooltip(sources)]));
            let shape = "shape=circle, width=0.35, fixedsize=true";
            let _ = writeln!(
                nodes[place.unit],
                "  p{index} [label={label}, tooltip={tooltip}, {shape}];"
            );
        }
        let mut arcs = String::new();
        for (index, transition) in self.transitions.iter().enumerate() {
            let label = quoted(Caption::of(transition, self).wrapped().concat());
            let style = match transition.kind {
                Kind::Visible => "solid",
                Kind::Hidden => "dashed",
                Kind::Epsilon => "dotted",
            };
            let _ = writeln!(
                nodes[self.home(transition)],
                "  t{index} [label={label}, style={style}];"
            );
            arcs.extend(transition.inputs.iter().map(|place| format!("  p{place} -> t{index};\n")));
            arcs.extend(
                transition.outputs.iter().map(|place| format!("  t{index} -> p{place};\n")),
            );
            arcs.extend(transition.resets.iter().filter_map(|&unit| {
                let (place, style) =
                    (self.first_place(unit)?, "style=dashed, color=red, arrowhead=odot");
                Some(format!("  t{index} -> p{place} [lhead=cluster_{unit}, {style}];\n"))
            }));
        }
        let mut text = format!("digraph {} {{\n  compound=true;\n", quoted([title.into()]));
        text += "  graph [fontname=Helvetica, fontsize=11, labeljust=l, style=rounded];\n";
        text += "  node [fontname=Helvetica, fontsize=10, shape=box, height=0.25];\n";
        let mut open = Vec::new();
        for (index, (unit, nodes)) in self.units.iter().zip(nodes).enumerate() {
            while open.pop_if(|last| Some(*last) != unit.parent).is_some() {
                text += "  }\n";
            }
            let label = quoted([unit.name.clone()].into_iter().chain(unit.notes()));
            text += &format!("  subgraph cluster_{index} {{\n  label={label};\n{nodes}");
            open.push(index);
        }
        text + &"  }\n".repeat(open.len()) + &arcs + "}\n"
    }
}

/// Graphviz reads escapes and entities in a string.
fn quoted(lines: impl IntoIterator<Item = String>) -> String {
    let escaped = |line: String| {
        let line = karri_picture::visible(&line);
        line.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;")
    };
    format!("\"{}\"", lines.into_iter().map(escaped).collect::<Vec<_>>().join("\\n"))
}
