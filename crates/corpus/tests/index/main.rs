//! The index of names, on whole and on broken text, and the warnings that rest on it.

mod broken;
mod complete;
mod navigation;
mod unused;

use std::io;
use std::path::{Path, PathBuf};

use karri::index::{Analysis, Definition};
use karri::{FileId, Files, Loader};

/// Files in memory, by name. The first is the main one.
struct Texts<'a>(&'a [(&'a str, &'a str)]);

impl Files for Texts<'_> {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let file = self.0.iter().find(|file| Path::new(file.0) == path);
        Ok(file.ok_or(io::ErrorKind::NotFound)?.1.into())
    }

    fn list(&self, _: &Path) -> io::Result<Vec<PathBuf>> {
        Ok(self.0.iter().map(|file| file.0.into()).collect())
    }
}

const MAIN: FileId = FileId(0);

fn analyse(files: &[(&str, &str)]) -> Analysis {
    Loader { files: &Texts(files), ..Loader::default() }.analyse(files[0].0.as_ref())
}

/// Of one text, in the language that its first word tells.
fn analyse_text(text: &str) -> Analysis {
    analyse(&[(if text.starts_with("spec") { "m.lotos" } else { "m.lnt" }, text)])
}

fn messages(analysis: &Analysis) -> Vec<&str> {
    analysis.diagnostics.iter().map(|it| it.message.as_str()).collect()
}

fn errors(analysis: &Analysis) -> Vec<&str> {
    analysis.diagnostics.iter().filter(|it| it.is_error()).map(|it| it.message.as_str()).collect()
}

/// Where the main text first has `marker`.
#[track_caller]
fn offset(analysis: &Analysis, marker: &str) -> u32 {
    analysis.sources.text(MAIN).find(marker).unwrap_or_else(|| panic!("no `{marker}`")) as u32
}

/// What the name at the start of `marker` stands for.
#[track_caller]
fn meaning<'a>(analysis: &'a Analysis, marker: &str) -> &'a Definition {
    let found = analysis.index.at(MAIN, offset(analysis, marker));
    analysis.index.definition(found.unwrap_or_else(|| panic!("nothing at `{marker}`")).definition)
}

/// The local names that are visible at the start of `marker`, sorted.
#[track_caller]
fn locals(analysis: &Analysis, marker: &str) -> String {
    let visible = analysis.index.visible(MAIN, offset(analysis, marker)).into_iter();
    let local = visible.map(|id| analysis.index.definition(id)).filter(|it| it.kind.is_local());
    let mut names = Vec::from_iter(local.filter(|it| !it.is_derived).map(|it| it.name.as_str()));
    names.sort();
    names.join(" ")
}

fn examples() -> Vec<PathBuf> {
    let entries = std::fs::read_dir(karri_corpus::in_checkout("examples")).unwrap();
    let mut paths = Vec::from_iter(entries.map(|entry| entry.unwrap().path()));
    paths.retain(|path| karri::has_extension(path, &["lotos", "lnt"]));
    paths.sort();
    paths
}

/// Every form of LNT that holds a name.
const LNT: &str = r#"module m (BIT) with "get" is
-- The colours.
-- All three.
type Colour is red, green, blue with ==, != end type
type Msg is ack (id: Nat), data (id: Nat, tint: Colour) with "<", "set" end type
function size: Nat is return 2 end function
type Idx is range 0 .. size - 1 of Nat end type
type Row is array [0 .. size] of Colour end type
type Bag is sorted set of Nat with member end type
type Even is v: Nat where v mod 2 == 0 end type
(* A pair,
 * or nothing. *)
channel Pair is (n: Nat, c: Colour), () end channel
function weight (c: Colour): Nat is return ord (c) end function
function weight (m: Msg): Nat is ensure result >= m.in.id; return m.id + get_id (m) end function
function half [E: none] (n: Nat): Nat is assert n > 0 raise E; return n div 2 end function
function swap (in out n: Nat, out k: Idx) is
  trap Z: exit -> n := 0 in n := half [E -> Z] (n -> n) end trap; k := Idx (n)
end function
process P [G: Pair, H: any] (in var n: Nat, out k: Idx) is
  var c: Colour, -- The last one seen.
      m: Msg, r: Row, b: Bag in
    r := Row (red); b := {};
    loop L in
      alt G (n -> n, c -> ?c) where (c != blue) and then (n < 2); r [n] := c
      [] H (?ack (id -> n)) where member (n, b)
      [] m := any Msg where m < ack (1); H (m.{id -> weight (m)}, weight (red), Even (2))
      [] only if r [0] == green then break L end if
      end alt
    end loop; eval swap (!?n, ?k);
    case b var t: Bag, h: Nat in nil -> null | cons (h as 1, t) -> H (h, t.tail, 1 of Bit) | any -> raise UNEXPECTED end case
  end var
end process
process MAIN [G: Pair] is
  var k: Idx in hide H: any in par H in P [...] (0, ?k); use k || H -> access G; i end par end hide end var
end process
end module"#;

/// Every form of LOTOS that holds a name.
const LOTOS: &str = "specification S [a, b] : noexit library X_NATURAL, SET endlib
type Item is Boolean formalsorts Item formalopns _eq_ : Item, Item -> Bool
  formaleqns forall x : Item ofsort Bool x eq x = true; endtype
(* Lists of items. *)
type List is Item, Natural sorts List
  opns nil : -> List  cons : Item, List -> List
       has : List, Item -> Bool (* Whether it is the first. *)
       size : List -> Nat
  eqns forall x, y : Item, l : List ofsort Bool x eq y => has (cons (y, l), x) = true;
  ofsort Nat forall z : Item size (nil) = 0; size (cons (z, l)) = size (l) + 12 endtype
type Nats is List actualizedby Natural using sortnames Nat for Item Nats for List opnnames le for eq endtype
type Row is Nats renamedby sortnames Row for Nats opnnames empty for nil endtype
uniontype Frames is union nak, ack (n : Nat), data (n : Nat, ok : Bool) : Frame endtype
listtype Queues is Frames list Queue elements Frame endtype
behaviour hide c in P [a, c] (nil) |[c]| (par g in [a, b] ||| g ?f : Frame [is_ack (f) and (n (f) lt 2)]; stop)
where process P [u, v] (l : Nats) : noexit :=
  (choice k : Nat [] [has (l, k)] -> u !size (empty) !Length (nil of Queue); exit (k))
  >> accept m : Nat in let j : Frame = set_n (ack (m), 1) in Q [v] (j)
  where process Q [w] (j : Frame) : noexit := w !j; P [w, w] (cons (1, nil)) endproc
endproc endspec";
