//! A drawing for Graphviz: a node for each state and an edge for each step, as in a graph file,
//! with the picture's colours. Places are given unless Graphviz's own layers do as well.

use std::fmt::{self, Write};

use karri_formats::dot_string;
use karri_picture::{Colour, visible};

use crate::looks::{LABEL_FONT, STATE_FONT, StateLook, StepLook};
use crate::{Accents, Drawing, Kind};

fn quoted(text: &str) -> String {
    dot_string(&visible(text))
}

fn colour(colour: Colour) -> String {
    dot_string(&colour.light())
}

impl Drawing {
    pub fn dot(&self, accents: &Accents) -> Vec<u8> {
        let mut out = String::new();
        self.write_dot(accents, &mut out).expect("writing to a string cannot fail");
        out.into_bytes()
    }

    fn write_dot(&self, accents: &Accents, out: &mut String) -> fmt::Result {
        writeln!(out, "digraph {{")?;
        if !self.is_automatic {
            writeln!(out, "  graph [layout = neato, inputscale = 72];")?;
        }
        let (state, step) = (StateLook::of(Kind::Plain, false), StepLook::of(false, false));
        let (width, size) = (self.radius / 36.0, STATE_FONT.size);
        write!(
            out,
            "  node [shape = circle, style = filled, fixedsize = true, width = {width:.2}"
        )?;
        writeln!(out, ", fontname = Helvetica, fontsize = {size}, {}];", state_colours(state))?;
        let size = LABEL_FONT.size;
        writeln!(out, "  edge [fontname = Helvetica, fontsize = {size}, {}];", step_colours(step))?;
        for (index, state) in self.figure.states.iter().enumerate() {
            match self.node_attributes(index, accents).join(", ").as_str() {
                "" => writeln!(out, "  {};", state.number)?,
                attributes => writeln!(out, "  {} [{attributes}];", state.number)?,
            }
        }
        let (steps, palette) = (&self.figure.steps, self.palette(accents));
        let mut colours = vec![None; steps.len()];
        for (index, arrow) in self.arrows.iter().enumerate() {
            arrow.steps.iter().for_each(|&step| colours[step] = palette.colour(index));
        }
        for ((step, is_lit), colour) in steps.iter().zip(accents.lights(steps.len())).zip(colours) {
            let [from, to] = [step.from, step.to].map(|state| self.figure.states[state].number);
            write!(out, "  {from} -> {to} [label = {}", quoted(&step.label))?;
            if step.hidden || is_lit || colour.is_some() {
                let look = StepLook::of(step.hidden, is_lit).in_colour(colour);
                write!(out, ", {}, penwidth = {}", step_colours(look), look.width)?;
            }
            writeln!(out, "{}];", if step.hidden { ", style = dashed" } else { "" })?;
        }
        writeln!(out, "}}")
    }

    fn node_attributes(&self, index: usize, accents: &Accents) -> Vec<String> {
        let (state, is_initial) = (&self.figure.states[index], self.figure.initial == Some(index));
        let mut attributes = Vec::new();
        let name = if accents.unnumbered { Some("") } else { state.name.as_deref() };
        attributes.extend(name.map(|name| format!("label = {}", quoted(name))));
        if is_initial {
            attributes.push("peripheries = 2".to_owned());
        }
        if is_initial || state.kind != Kind::Plain {
            attributes.push(state_colours(StateLook::of(state.kind, is_initial)));
        }
        attributes.extend(state.kind.meaning().map(|text| format!("tooltip = {}", quoted(text))));
        match state.kind {
            Kind::Faulty => attributes.push("shape = diamond, fixedsize = false".to_owned()),
            Kind::Unexplored => attributes.push("style = \"filled,dashed\"".to_owned()),
            Kind::Plain | Kind::Deadlock | Kind::Terminated => {}
        }
        if !self.is_automatic {
            let centre = self.layout.centres[index];
            attributes.push(format!("pos = \"{:.1},{:.1}!\"", centre.x, 0.0 - centre.y));
        }
        attributes
    }
}

fn state_colours(look: StateLook) -> String {
    let [ring, fill, text] = [look.ring, look.fill, look.text].map(colour);
    format!("color = {ring}, fillcolor = {fill}, fontcolor = {text}")
}

fn step_colours(look: StepLook) -> String {
    format!("color = {}, fontcolor = {}", colour(look.line), colour(look.pen().colour))
}
