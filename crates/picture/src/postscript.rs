//! Writes PostScript, level 2, by the Document Structuring Conventions.

use std::slice;

use crate::font::Alphabet;
use crate::glyphs::LATIN;
use crate::installed::{EM, Outline};
use crate::page::Page;
use crate::typecase::Typecase;
use crate::{Scene, Size};

/// The operators of PDF that a page uses. PostScript has one colour, where PDF has two.
const PROLOG: &str = "\
/karri 60 dict def karri begin
/q /gsave load def /Q /grestore load def /cm { 6 array astore concat } bind def
/w /setlinewidth load def /j /setlinejoin load def /d /setdash load def
/m /moveto load def /l /lineto load def /c /curveto load def /h /closepath load def
/rg { 3 array astore /filling exch def } bind def
/RG { 3 array astore /stroking exch def } bind def
/f { filling aload pop setrgbcolor fill } bind def
/S { stroking aload pop setrgbcolor stroke } bind def
/B { gsave f grestore S } bind def
/BT { filling aload pop setrgbcolor } bind def /ET /newpath load def
/Td /moveto load def /Tf /selectfont load def /Tj /show load def
/recode { exch findfont dup length dict begin
  { 1 index /FID ne { def } { pop pop } ifelse } forall
  /Encoding exch def currentdict end definefont pop } bind def
/ascii StandardEncoding 256 array copy dup 39 /quotesingle put dup 96 /grave put def
% Asks for a sheet of the page's size. On a printer that has none, the page shrinks to fit.
/sheet { /tall exch def /wide exch def
  mark { << /PageSize [wide tall] >> setpagedevice } stopped cleartomark
  currentpagedevice /PageSize get aload pop tall div exch wide div
  2 copy gt { exch } if pop dup 0.99 lt { 0.92 mul 18 18 translate dup scale } { pop } ifelse
} bind def
";

pub(crate) fn write(scenes: &[Scene]) -> String {
    document(scenes, scenes.iter().map(slice::from_ref), false)
}

pub(crate) fn write_encapsulated(scenes: &[Scene]) -> String {
    document(scenes, [scenes].into_iter(), true)
}

fn document<'a>(
    scenes: &[Scene],
    pages: impl Iterator<Item = &'a [Scene]>,
    encapsulated: bool,
) -> String {
    let mut typecase = Typecase::new(scenes);
    let pages: Vec<Page> = pages.map(|scenes| Page::paint(scenes, &mut typecase)).collect();
    let longest = |side: fn(&Page) -> f64| pages.iter().map(side).fold(0.0, f64::max);
    let (width, height) = (longest(|page| page.size.width), longest(|page| page.size.height));
    let kind = if encapsulated { " EPSF-3.0" } else { "" };
    let title = string(scenes.first().map_or("", |scene| &scene.title));
    let mut out = format!(
        "%!PS-Adobe-3.0{kind}\n%%Creator: karri\n%%Title: {title}\n\
         %%BoundingBox: 0 0 {width} {height}\n%%LanguageLevel: 2\n%%Pages: {}\n%%EndComments\n\
         %%BeginProlog\n{PROLOG}end\n%%EndProlog\n%%BeginSetup\nkarri begin\n{}%%EndSetup\n",
        pages.len(),
        fonts(&typecase),
    );
    for (number, Page { size: Size { width, height }, content }) in (1..).zip(pages) {
        out += &format!("%%Page: {number} {number}\n%%PageBoundingBox: 0 0 {width} {height}\n");
        if !encapsulated {
            out += &format!("%%BeginPageSetup\n{width} {height} sheet\n%%EndPageSetup\n");
        }
        out += &String::from_utf8_lossy(&content);
        out += "\nshowpage\n";
    }
    out + "%%Trailer\nend\n%%EOF\n"
}

fn fonts(typecase: &Typecase) -> String {
    let (mut out, alphabets) = (String::new(), &typecase.alphabets);
    if alphabets.iter().any(|alphabet| matches!(alphabet, Alphabet::Latin(_))) {
        out += "/latin [\n";
        for glyphs in LATIN.chunks(8) {
            out.extend(glyphs.iter().map(|glyph| format!("/{}", glyph.1)));
            out += "\n";
        }
        out += &format!("{} {{ /.notdef }} repeat ] def\n", 256 - LATIN.len());
    }
    for alphabet in alphabets {
        let encoding = match alphabet {
            Alphabet::Ascii(_) => "ascii",
            Alphabet::Latin(_) => "latin",
            Alphabet::Symbol => "/Symbol findfont /Encoding get",
            &Alphabet::Embedded(block) => {
                out += &embedded_font(typecase, block);
                continue;
            }
        };
        out += &format!("/{} /{} {encoding} recode\n", alphabet.name(), alphabet.base_font());
    }
    out
}

fn embedded_font(typecase: &Typecase, block: u32) -> String {
    let glyph = |(code, _, Outline { advance, path, bounds, .. }): (u8, char, &Outline)| {
        let [left, bottom, right, top] = bounds;
        format!("{code} {{ {advance} 0 {left} {bottom} {right} {top} setcachedevice\n{path}}}\n")
    };
    format!(
        "/{} << /FontType 3 /FontMatrix [{scale} 0 0 {scale} 0 0] /FontBBox [0 0 0 0]\n\
         /Encoding StandardEncoding /BuildChar {{ exch /Glyphs get exch get exec fill }}\n\
         /Glyphs <<\n{}>> >> definefont pop\n",
        Alphabet::Embedded(block).name(),
        typecase.block(block).map(glyph).collect::<String>(),
        scale = 1.0 / EM,
    )
}

/// The start of a text, as a string that keeps to one line.
fn string(text: &str) -> String {
    let escape = |byte: u8| match byte {
        b' '..=b'~' if !b"()\\".contains(&byte) => char::from(byte).to_string(),
        _ => format!("\\{byte:03o}"),
    };
    format!("({})", text.bytes().take(60).map(escape).collect::<String>())
}
