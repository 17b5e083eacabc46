//! Shapes and text, written as SVG, PDF or PostScript.
