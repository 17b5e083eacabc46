//! Writes PDF.

use std::collections::BTreeSet;
use std::io::Write;
use std::slice;

use flate2::Compression;
use flate2::write::ZlibEncoder;
use pdf_writer::{Filter, Name, Pdf, Rect, Ref, TextStr};

use crate::font::Alphabet;
use crate::glyphs::LATIN;
use crate::page::Page;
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

    let mut alphabets = BTreeSet::new();
    let pages: Vec<Page> =
        scenes.iter().map(|scene| Page::paint(slice::from_ref(scene), &mut alphabets)).collect();
    let fonts: Vec<(String, Ref)> = alphabets
        .into_iter()
        .map(|alphabet| (alphabet.name(), font(&mut pdf, next.bump(), alphabet)))
        .collect();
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

fn font(pdf: &mut Pdf, id: Ref, alphabet: Alphabet) -> Ref {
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
        Alphabet::Symbol => {}
    }
    id
}
