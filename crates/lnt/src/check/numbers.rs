//! The predefined types, and the pragmas that bound their numbers.

use foldhash::HashMap;
use karri_data::{Notation, Scalar, SortId, Style};
use karri_source::{Diagnostic, Span};
use karri_types::{MAX_BOUND, Order, Types};

use crate::syntax::Syntax;

const DEFAULT_BITS: i128 = 8;
/// About C code and storage, which karri has none of.
const IGNORED: [&str; 6] =
    ["STRING_CARD", "NUM_BITS", "NUM_CARD", "UPDATE", "VERSION", "IMPLEMENTEDBY"];

#[derive(Clone, Copy)]
pub struct Predefined {
    pub boolean: SortId,
    pub natural: SortId,
    pub integer: SortId,
    pub real: SortId,
    pub character: SortId,
    pub string: SortId,
    /// The result of a procedure.
    pub nothing: SortId,
    /// Stands for a type that was reported as unknown.
    pub unknown: SortId,
}

impl Predefined {
    pub fn all(self) -> [SortId; 6] {
        [self.boolean, self.natural, self.integer, self.real, self.character, self.string]
    }
}

/// By name in upper case: its number and its place.
struct Settings(HashMap<String, (i128, Span)>);

pub fn predefined(syntax: &Syntax, diagnostics: &mut Vec<Diagnostic>) -> (Types, Predefined) {
    let (settings, mut types) = (Settings::read(syntax, diagnostics), Types::new("Bool", "Nat"));
    let [integer, real, character, string, nothing, unknown] =
        ["Int", "Real", "Char", "String", "nothing", "unknown"]
            .map(|name| types.signature.add_sort(name, Span::default()));
    let natural = types.natural;

    let size = 1 << settings.get("NAT_BITS", DEFAULT_BITS);
    let (low, high) = settings.bounds("NAT", (0, size - 1), diagnostics);
    types.bound_naturals(low, high);
    if settings.get("NAT_CHECK", 1) == 0 {
        types.wrap(natural, 0, high.max((size - 1).min(MAX_BOUND.into()) as i64));
    }

    let size = 1 << settings.get("INT_BITS", DEFAULT_BITS);
    let first = if settings.get("INT_SIGN", 1) == 0 { 0 } else { -size / 2 };
    let (low, high) = settings.bounds("INT", (first, first + size - 1), diagnostics);
    types.make_scalar(integer, Scalar { low, high, style: Style::Signed });
    if settings.get("INT_CHECK", 1) == 0 {
        types.wrap(integer, low, high);
    }

    types.make_real(real);
    types.make_scalar(character, Scalar { low: 0, high: u8::MAX.into(), style: Style::Character });
    types.make_list(string, character, Order::AsBuilt, Notation::Text);
    let boolean = types.boolean;
    (types, Predefined { boolean, natural, integer, real, character, string, nothing, unknown })
}

impl Settings {
    fn read(syntax: &Syntax, diagnostics: &mut Vec<Diagnostic>) -> Settings {
        let mut settings = HashMap::<String, (i128, Span)>::default();
        for pragma in syntax.modules.iter().flat_map(|module| &module.pragmas) {
            let (key, name, span) = (pragma.name.key(), &pragma.name.text, pragma.name.span);
            let allowed = match key.as_str() {
                "NAT_BITS" | "INT_BITS" => 1..=64,
                "NAT_CHECK" | "INT_CHECK" | "INT_SIGN" => 0..=1,
                "NAT_INF" | "NAT_SUP" => 0..=u64::MAX.into(),
                "INT_INF" | "INT_SUP" => i64::MIN.into()..=i64::MAX.into(),
                known if IGNORED.contains(&known) => continue,
                _ => {
                    diagnostics.push(
                        Diagnostic::warning(format!(
                            "karri does not know the pragma `!{name}`, and ignores it"
                        ))
                        .at(span, ""),
                    );
                    continue;
                }
            };
            let Some(number) = pragma.number.filter(|number| allowed.contains(number)) else {
                let message = format!(
                    "`!{name}` takes a number from {} to {}",
                    allowed.start(),
                    allowed.end()
                );
                diagnostics.push(Diagnostic::error(message).at(span, ""));
                continue;
            };
            let &mut (first, place) = settings.entry(key.to_string()).or_insert((number, span));
            if first != number {
                let error = Diagnostic::error(format!("`!{name}` is both {first} and {number}"))
                    .at(span, "");
                diagnostics.push(
                    error
                        .at(place, "first set here")
                        .help("all modules share their numbers, so set it once"),
                );
            }
        }
        Settings(settings)
    }

    fn get(&self, name: &str, default: i128) -> i128 {
        self.0.get(name).map_or(default, |setting| setting.0)
    }

    fn bounds(
        &self,
        family: &str,
        (low, high): (i128, i128),
        diagnostics: &mut Vec<Diagnostic>,
    ) -> (i64, i64) {
        let [inf, sup] = ["INF", "SUP"].map(|end| format!("{family}_{end}"));
        let held = |bound: i128| bound.clamp((-MAX_BOUND - 1).into(), MAX_BOUND.into()) as i64;
        let (low, high) = (held(self.get(&inf, low)), held(self.get(&sup, high)));
        if let Some(&(_, span)) = self.0.get(&inf).or(self.0.get(&sup)).filter(|_| low > high) {
            diagnostics.push(
                Diagnostic::error(format!("no number is between {low} and {high}"))
                    .at(span, "")
                    .help("raise the `sup`, or lower the `inf`"),
            );
        }
        (low, high.max(low))
    }
}
