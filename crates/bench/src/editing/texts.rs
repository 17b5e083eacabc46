//! Long models: a chain of stages, each with a type, functions and a process that calls the next.

/// In its parts, `#` stands for a stage's number and `@` for the next.
pub struct Language {
    pub name: &'static str,
    pub file: &'static str,
    head: &'static str,
    stage: &'static str,
    tail: &'static str,
}

pub const LANGUAGES: [Language; 2] = [
    Language {
        name: "LOTOS",
        file: "stages.lotos",
        head: "specification Stages [put, get] : noexit
library BOOLEAN, NATURAL endlib
behaviour Stage0 [put, get] (0)
where
",
        stage: "
(* The étape # keeps a mode, and counts. *)
type Modes# is Boolean, Natural
  sorts Mode#
  opns idle# (*! constructor *), busy# (*! constructor *) : -> Mode#
       flip# : Mode# -> Mode#
       weight# : Mode#, Nat -> Nat
  eqns forall n : Nat
    ofsort Mode#
      flip# (idle#) = busy#;
      flip# (busy#) = idle#;
    ofsort Nat
      weight# (idle#, n) = n;
      weight# (busy#, n) = Succ (n);
endtype

process Stage# [put, get] (count : Nat) : noexit :=
  put ?mode : Mode#;
  (   [count lt 3] -> get !flip# (mode) !count;
        Stage# [put, get] (weight# (mode, count))
   [] [count ge 3] -> i;
        Stage@ [put, get] (0) )
endproc
",
        tail: "
process Stage# [put, get] (count : Nat) : noexit := put !count; get; stop endproc
endspec
",
    },
    Language {
        name: "LNT",
        file: "stages.lnt",
        head: "module stages is

process MAIN [PUT, GET: any] is Stage0 [PUT, GET] (0) end process
",
        stage: "
-- The étape # keeps a mode, and counts.
type Mode# is idle#, busy# (load: Nat) with ==, != end type

function weight# (mode: Mode#, n: Nat): Nat is
  case mode var load: Nat in
    idle# -> return n
  | busy# (load) -> return (n + load) mod 8
  end case
end function

process Stage# [PUT, GET: any] (in var count: Nat) is
  var mode: Mode# in
    while count < 3 loop
      PUT (?mode) where mode != busy# (0);
      alt
        GET (mode, count); count := weight# (mode, count)
      [] i
      end alt
    end loop;
    Stage@ [PUT, GET] (0)
  end var
end process
",
        tail: "
process Stage# [PUT, GET: any] (count: Nat) is PUT (count); GET end process

end module
",
    },
];

impl Language {
    /// Of at least that many lines.
    pub fn text(&self, lines: usize) -> String {
        let numbered = |part: &str, number: usize| {
            part.replace('#', &number.to_string()).replace('@', &(number + 1).to_string())
        };
        let count = lines.div_ceil(self.stage.lines().count());
        let stages = String::from_iter((0..count).map(|number| numbered(self.stage, number)));
        [self.head, &stages, &numbered(self.tail, count)].concat()
    }

    /// The line and column of a call of a process, in the middle of the text.
    pub fn cursor(text: &str) -> (usize, usize) {
        let mut lines = text.lines().enumerate().skip(text.lines().count() / 2);
        let call = lines.find_map(|(number, line)| Some((number, line.find("  Stage")? + 2)));
        call.expect("each stage calls the next")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_texts_have_no_error_and_no_warning() {
        let folder = tempfile::tempdir().unwrap();
        for language in LANGUAGES {
            let path = folder.path().join(language.file);
            std::fs::write(&path, language.text(100)).unwrap();
            assert_eq!(karri::Loader::default().analyse(&path).diagnostics, []);
        }
    }
}
