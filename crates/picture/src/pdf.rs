//! Writes PDF.

use std::io::Write;
use std::slice;

use flate2::Compression;
use flate2::write::ZlibEncoder;
use pdf_writer::types::{SystemInfo, UnicodeCmap};
use pdf_writer::{Filter, Name, Pdf, Rect, Ref, Str, TextStr};

use crate::font::Alphabet;
use crate::glyphs::LATIN;
use crate::installed::{EM, Outline};
use crate::page::Page;
use crate::typecase::Typecase;
use crate::{Scene, visible};

/// A shorter page is not compressed, so that it can be read and compared.
const LONGEST_PLAIN: usize = 64 << 10;

pub(crate) fn write(scenes: &[Scene]) -> Vec<u8> {
    let mut pdf = Pdf::new();
    // The version that pdfTeX includes without a warning.
    pdf.set_version(1, 4);
    let mut next = Ref::new(1);
    let [catalog, tree, about] = [(); 3].map(|()| next.bump());
    pdf.catalog(catalog).pages(tree);
    let title = visible(scenes.first().map_or("", |scene| &scene.title));
    pdf.document_info(about).title(TextStr(&title)).producer(TextStr("karri"));

    let mut typecase = Typecase::new(scenes);
    let pages: Vec<Page> =
        scenes.iter().map(|scene| Page::paint(slice::from_ref(scene), &mut typecase)).collect();
    let mut fonts: Vec<(String, Ref)> = Vec::new();
    for &alphabet in &typecase.alphabets {
        let id = match alphabet {
            Alphabet::Embedded(block) => embedded_font(&mut pdf, &mut next, &typecase, block),
            _ => standard_font(&mut pdf, next.bump(), alphabet),
        };
        fonts.push((alphabet.name(), id));
    }
    let mut kids = Vec::new();
    for Page { size, content } in pages {
        let (id, stream) = (next.bump(), next.bump());
        if content.len() > LONGEST_PLAIN {
            pdf.stream(stream, &compressed(&content)).filter(Filter::FlateDecode);
        } else {
            pdf.stream(stream, &content);
        }
        let mut page = pdf.page(id);
        page.parent(tree).contents(stream);
        page.media_box(Rect::new(0.0, 0.0, size.width as f32, size.height as f32));
        page.resources().fonts().pairs(fonts.iter().map(|(name, id)| (Name(name.as_bytes()), *id)));
        kids.push(id);
    }
    pdf.pages(tree).count(kids.len() as i32).kids(kids);
    pdf.finish()
}

fn compressed(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::new(2));
    encoder.write_all(bytes).and_then(|()| encoder.finish()).expect("writing to memory cannot fail")
}

fn standard_font(pdf: &mut Pdf, id: Ref, alphabet: Alphabet) -> Ref {
    let mut font = pdf.type1_font(id);
    font.base_font(Name(alphabet.base_font().as_bytes()));
    match alphabet {
        Alphabet::Ascii(_) => {
            font.encoding_predefined(Name(b"WinAnsiEncoding"));
        }
        Alphabet::Latin(_) => {
            let names = LATIN.iter().map(|glyph| Name(glyph.1.as_bytes()));
            font.encoding_custom().differences().consecutive(0, names);
        }
        Alphabet::Symbol | Alphabet::Embedded(_) => {}
    }
    id
}

/// With a map back to the characters, so that its text can be searched and copied.
fn embedded_font(pdf: &mut Pdf, next: &mut Ref, typecase: &Typecase, block: u32) -> Ref {
    let (id, map_id) = (next.bump(), next.bump());
    let system = SystemInfo { registry: Str(b"Adobe"), ordering: Str(b"UCS"), supplement: 0 };
    let mut map = UnicodeCmap::<u8>::new(Name(b"Characters"), system);
    let (mut glyphs, mut widths) = (Vec::new(), Vec::new());
    for (code, character, Outline { advance, path, bounds, .. }) in typecase.block(block) {
        let ([left, bottom, right, top], glyph) = (bounds, next.bump());
        let fill = if path.is_empty() { "" } else { "f" };
        let program = format!("{advance} 0 {left} {bottom} {right} {top} d1\n{path}{fill}");
        pdf.stream(glyph, program.as_bytes());
        map.pair(code, character);
        glyphs.push((code, format!("u{:04X}", u32::from(character)), glyph));
        widths.resize(usize::from(code), 0.0);
        widths.push(*advance);
    }
    pdf.stream(map_id, &map.finish());
    let mut font = pdf.type3_font(id);
    font.bbox(Rect::new(-EM, -EM, 2.0 * EM, 2.0 * EM));
    font.matrix([1.0 / EM, 0.0, 0.0, 1.0 / EM, 0.0, 0.0]).to_unicode(map_id);
    font.first_char(0).last_char((widths.len() - 1) as u8).widths(widths);
    font.char_procs().pairs(glyphs.iter().map(|(_, name, glyph)| (Name(name.as_bytes()), *glyph)));
    let mut encoding = font.encoding_custom();
    let mut differences = encoding.differences();
    for (code, name, _) in &glyphs {
        differences.consecutive(*code, [Name(name.as_bytes())]);
    }
    id
}
