//! Colours by their meaning, each with a value for light paper and one for dark.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Colour {
    Paper,
    Panel,
    Border,
    Muted,
    Ink,
    Accent,
    AccentSoft,
    Good,
    GoodSoft,
    Bad,
    BadSoft,
    Warn,
    WarnSoft,
    Mark,
    Blue,
    Purple,
    Orange,
    Pink,
    Sky,
    /// Invisible, but the pointer hits it.
    Clear,
}

impl Colour {
    /// The name, the light value and the dark value.
    fn entry(self) -> (&'static str, u32, u32) {
        match self {
            Colour::Paper => ("paper", 0xffffff, 0x171b1d),
            Colour::Panel => ("panel", 0xf5f7f6, 0x1e2326),
            Colour::Border => ("border", 0xb3bdba, 0x4f5a60),
            Colour::Muted => ("muted", 0x576462, 0x9daaa9),
            Colour::Ink => ("ink", 0x1c2524, 0xe1e7e6),
            Colour::Accent => ("accent", 0x0b6e6b, 0x5cc9c0),
            Colour::AccentSoft => ("accent-soft", 0xd8eeec, 0x1c3d3d),
            Colour::Good => ("good", 0x1a6e33, 0x74d18d),
            Colour::GoodSoft => ("good-soft", 0xe2f4e6, 0x19321f),
            Colour::Bad => ("bad", 0xb3261e, 0xff958a),
            Colour::BadSoft => ("bad-soft", 0xfdebe9, 0x3f211f),
            Colour::Warn => ("warn", 0x805400, 0xecc062),
            Colour::WarnSoft => ("warn-soft", 0xfdf3d9, 0x382e16),
            Colour::Mark => ("mark", 0xffe9a3, 0x54461a),
            Colour::Blue => ("blue", 0x1c5bb8, 0x86b7ff),
            Colour::Purple => ("purple", 0x7d35b2, 0xcda4f7),
            Colour::Orange => ("orange", 0xc25400, 0xf5a970),
            Colour::Pink => ("pink", 0xc2187a, 0xff9ccb),
            Colour::Sky => ("sky", 0x0480a8, 0x6fd6f7),
            Colour::Clear => ("clear", 0, 0),
        }
    }

    pub(crate) fn name(self) -> &'static str {
        self.entry().0
    }

    /// As `#rrggbb`, on light paper.
    pub fn light(self) -> String {
        format!("#{:06x}", self.entry().1)
    }

    /// The same on dark paper.
    pub fn dark(self) -> String {
        format!("#{:06x}", self.entry().2)
    }

    /// Red, green and blue from 0 to 1, on light paper.
    pub(crate) fn components(self) -> [f32; 3] {
        let [_, channels @ ..] = self.entry().1.to_be_bytes();
        channels.map(|channel| (f32::from(channel) / 0.255).round() / 1000.0)
    }
}
