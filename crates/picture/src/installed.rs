//! Outlines from the fonts of this computer, for the characters that the standard fonts lack.
//!
//! They are looked for only if a picture has such a character. A file embeds them as Type 3 fonts,
//! one for each block of 256 code points, which PDF and PostScript both have.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use fontdb::{Database, FaceInfo, Style};
use skrifa::instance::{LocationRef, Size};
use skrifa::outline::{DrawSettings, OutlinePen};
use skrifa::{FontRef, MetadataProvider};

use crate::font::is_standard;

/// The size of a glyph's own coordinates.
pub(crate) const EM: f32 = 1000.0;

/// Families that look like Helvetica, best first.
const MATCHING: [&str; 5] = ["Arial", "Helvetica", "Liberation Sans", "Noto Sans", "DejaVu Sans"];

static FONTS: LazyLock<Database> = LazyLock::new(|| {
    let mut fonts = Database::new();
    fonts.load_system_fonts();
    fonts
});

#[derive(Default)]
pub(crate) struct Outline {
    pub advance: f32,
    /// In the operators of PDF.
    pub path: String,
    /// Left, bottom, right and top.
    pub bounds: [f32; 4],
    pen: [f32; 2],
}

/// The first of these characters that PDF and PostScript show as a box with its code.
pub fn unprintable(characters: impl Iterator<Item = char> + Clone) -> Option<char> {
    let found = outlines(characters.clone());
    characters.into_iter().find(|it| !is_standard(*it) && !found.contains_key(it))
}

/// Each character takes the best font that has it.
pub(crate) fn outlines(characters: impl Iterator<Item = char>) -> BTreeMap<char, Outline> {
    let mut wanted = BTreeSet::new();
    wanted.extend(characters.filter(|&it| !is_standard(it) && !needs_shaping(it)));
    let mut found = BTreeMap::new();
    if wanted.is_empty() {
        return found;
    }
    let mut faces: Vec<&FaceInfo> = FONTS.faces().collect();
    // Apple's last resort has a sign for every script in place of its letters.
    faces.retain(|face| !face.post_script_name.contains("LastResort"));
    faces.sort_by_cached_key(|face| (unlikeness(face), &face.post_script_name));
    for face in faces {
        FONTS.with_face_data(face.id, |bytes, index| {
            let Ok(font) = FontRef::from_index(bytes, index) else { return };
            found.extend(wanted.iter().filter_map(|&it| Some((it, Outline::of(&font, it)?))));
        });
        wanted.retain(|character| !found.contains_key(character));
        if wanted.is_empty() {
            break;
        }
    }
    found
}

fn unlikeness(face: &FaceInfo) -> impl Ord + use<> {
    let family = face.families.first().map_or("", |family| &family.0);
    let place = MATCHING.iter().position(|&name| name == family).unwrap_or(MATCHING.len());
    let has_serifs = !family.contains("Sans") && !family.contains("Gothic");
    (face.style != Style::Normal, face.weight.0.abs_diff(400), place, face.monospaced, has_serifs)
}

/// Hebrew, Arabic and the scripts of India join or reorder their letters. Set one by one from the
/// left, they would spell something else.
fn needs_shaping(character: char) -> bool {
    matches!(u32::from(character),
        0x590..=0xdff | 0xf00..=0x109f | 0x1780..=0x18af | 0xfb1d..=0xfdff | 0xfe70..=0xfeff)
}

impl Outline {
    fn of(font: &FontRef, character: char) -> Option<Outline> {
        let (size, location) = (Size::new(EM), LocationRef::default());
        let glyph = font.charmap().map(character).filter(|glyph| glyph.to_u32() != 0)?;
        let advance = font.glyph_metrics(size, location).advance_width(glyph)?.round();
        let mut outline = Outline { advance, ..Outline::default() };
        let settings = DrawSettings::unhinted(size, location);
        font.outline_glyphs().get(glyph)?.draw(settings, &mut outline).ok()?;
        // A font of coloured pictures has no outlines.
        (!outline.path.is_empty() || character.is_whitespace()).then_some(outline)
    }

    fn add(&mut self, points: &[[f32; 2]], operator: &str) {
        for &point in points {
            let ([x, y], [left, bottom, right, top]) = (point.map(f32::round), self.bounds);
            self.bounds = [left.min(x), bottom.min(y), right.max(x), top.max(y)];
            self.path += &format!("{x} {y} ");
            self.pen = point;
        }
        self.path.extend([operator, "\n"]);
    }
}

impl OutlinePen for Outline {
    fn move_to(&mut self, x: f32, y: f32) {
        self.add(&[[x, y]], "m");
    }

    fn line_to(&mut self, x: f32, y: f32) {
        self.add(&[[x, y]], "l");
    }

    fn quad_to(&mut self, via_x: f32, via_y: f32, x: f32, y: f32) {
        let control = |[x, y]: [f32; 2]| [(x + 2.0 * via_x) / 3.0, (y + 2.0 * via_y) / 3.0];
        self.add(&[control(self.pen), control([x, y]), [x, y]], "c");
    }

    fn curve_to(&mut self, x0: f32, y0: f32, x1: f32, y1: f32, x: f32, y: f32) {
        self.add(&[[x0, y0], [x1, y1], [x, y]], "c");
    }

    fn close(&mut self) {
        self.add(&[], "h");
    }
}
