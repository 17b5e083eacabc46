//! Formatting changes only white space, is stable, and gives the layout of the files beside this one.

mod laws;

use std::fs;
use std::path::{Path, PathBuf};

use karri::Loader;
use karri::formatting::keywords;
use karri_corpus::in_checkout;
use karri_testkit::random::{self, Dice};
use karri_testkit::seeds;

use crate::laws::{check_laws, format, respaced};

fn sources_in(folders: &[&str]) -> Vec<(PathBuf, String)> {
    let entries = folders.iter().flat_map(|folder| fs::read_dir(in_checkout(folder)).unwrap());
    let paths = entries.map(|entry| entry.unwrap().path()).filter(|it| !keywords(it).is_empty());
    let mut sources: Vec<_> =
        paths.map(|it| (it.clone(), fs::read_to_string(it).unwrap())).collect();
    sources.sort();
    assert!(sources.len() >= 3);
    sources
}

/// One file for each language, with all its constructs.
fn forms() -> Vec<(PathBuf, String)> {
    sources_in(&["crates/corpus/tests/formatting"])
}

/// With any white space between any two tokens, and a comment in `percent` of the gaps.
fn scrambled(path: &Path, text: &str, seed: u64, percent: u32) -> String {
    let mut dice = Dice::new(seed);
    let breaks = dice.pick(&[0, 3, 40]);
    let line_comment = if path.extension().unwrap() == "lnt" { "-- é \n" } else { "(* é *)\n" };
    let comments =
        ["(* a *)", "(*! b *)", "(* c\n   d *)", "(* some more words than most *)", line_comment];
    respaced(path, text, |_| {
        let mut gap = String::new();
        loop {
            let spaces =
                if dice.percent(breaks) { ["\n", "\n\n\n", " \n\t "] } else { [" ", " ", "\t  "] };
            gap += dice.pick(&spaces);
            if !dice.percent(percent) {
                return gap;
            }
            gap += dice.pick(&comments);
        }
    })
}

#[track_caller]
fn check(name: &str, input: &str, expected: &str) {
    assert_eq!(check_laws(Path::new(name), input), expected);
}

#[test]
fn the_forms_come_back_from_one_line() {
    for (path, text) in forms() {
        assert_eq!(check_laws(&path, &respaced(&path, &text, |_| " ".into())), text);
    }
}

#[test]
fn the_examples_come_back_from_any_indentation() {
    let mut dice = Dice::new(0);
    for (path, text) in sources_in(&["examples"]) {
        let shuffled = respaced(&path, &text, |old| match old.matches('\n').count() {
            0 => old.repeat(2),
            lines => "\n".repeat(lines) + &" ".repeat(5 * dice.between(1, 4)),
        });
        assert_eq!(format(&path, &text), text, "{}", path.display());
        // Where a comment stood tells what it is about, so only the code must be the same.
        let [old, new] = [text, format(&path, &shuffled)];
        let is_comment = |line: &&str| ["(*", "--"].iter().any(|it| line.trim().starts_with(it));
        assert!(old.lines().zip(new.lines()).all(|it| it.0 == it.1 || is_comment(&it.0)), "{new}");
    }
}

#[test]
fn the_examples_and_libraries_keep_the_laws() {
    let folders =
        ["examples", "crates/lnt/library", "crates/lotos/library", "crates/mcl/libraries"];
    for (seed, (path, text)) in (0..).zip(sources_in(&folders)) {
        check_laws(&path, &text);
        check_laws(&path, &scrambled(&path, &text, seed, 5));
    }
}

#[test]
fn comments_may_stand_between_any_two_tokens() {
    for (path, text) in forms() {
        for seed in seeds(0..12) {
            check_laws(&path, &scrambled(&path, &text, seed, [0, 2, 10, 60][seed as usize % 4]));
        }
    }
}

#[test]
fn random_programs_keep_the_laws() {
    for seed in seeds(0..12) {
        let texts = [
            ("r.lotos", random::lotos(seed)),
            ("r.lnt", random::lnt(seed).to_string()),
            ("r.mcl", random::formula(seed).text(seed)),
        ];
        for (name, text) in texts {
            check_laws(
                name.as_ref(),
                &scrambled(name.as_ref(), &text, seed, 4 * (seed % 3) as u32),
            );
        }
    }
}

/// The body of a macro is any text, so the rules of MCL must take any.
#[test]
fn a_macro_of_any_tokens_keeps_the_laws() {
    let words = "( ) [ ] { } < > . , | * + ? ! : := -> @ -| - if then else elsif end let in case loop \
                 repeat until while do for mu exists where not and true X 2 \"a\" é ...";
    let words: Vec<_> = words.split_whitespace().collect();
    for seed in seeds(0..400) {
        let mut dice = Dice::new(seed);
        let body = Vec::from_iter((0..dice.between(0, 60)).map(|_| dice.pick(&words))).join(" ");
        let path = Path::new("m.mcl");
        check_laws(path, &scrambled(path, &format!("macro M () = {body} end_macro"), seed, 3));
    }
}

#[test]
fn a_mutated_text_is_refused_or_keeps_the_laws() {
    let mut kept = 0;
    for (path, text) in forms() {
        let words: Vec<_> = text.split_whitespace().collect();
        for seed in seeds(0..60) {
            let (mut dice, mut words) = (Dice::new(seed), words.clone());
            let at = dice.between(0, words.len() - 1);
            words[at] = if dice.percent(50) { "" } else { dice.pick(&words) };
            match Loader::default().format_text(&path, &words.join(" ")) {
                Ok(_) => kept += check_laws(&path, &words.join(" ")).len().min(1),
                Err(report) => assert!(report.diagnostics[0].span().is_some(), "{seed}"),
            }
        }
    }
    assert!(kept > 10);
}

#[test]
fn comments_stay_by_their_code() {
    let input = "module m is process P [A: any] is -- why\n\n\n-- first\nA(1);  -- one\n\
                 \x20      -- more\nA(100);-- two\nalt A\n-- other\n[] (* rare *) i\n-- last\nend alt \
                 end process (* of Q *) process Q is null end process end module -- bye";
    let expected = "\
module m is

process P [A: any] is -- why

   -- first
   A (1); -- one
          -- more
   A (100); -- two
   alt
      A
   -- other
   [] (* rare *) i
      -- last
   end alt
end process

(* of Q *) process Q is
   null
end process

end module -- bye
";
    check("m.lnt", input, expected);
    let headed = "(* 1 *) process P : noexit :=\n  stop\nendproc\n";
    check("p.lib", headed, headed);
}

#[test]
fn trailing_comments_line_up_and_a_drawing_keeps_its_place() {
    let input = "type T is sorts S opns a:->S (* one *)\nlonger:->S     (* two *)\n\
                 \x20 (* +-+\n     +-+ *)\nb(*! constructor *):->S endtype";
    let expected = "\
type T is
  sorts S
  opns a : -> S      (* one *)
       longer : -> S (* two *)
  (* +-+
     +-+ *)
       b (*! constructor *) : -> S
endtype
";
    check("t.lib", input, expected);
}

#[test]
fn a_construct_stays_open_or_closed_as_it_was_written() {
    let process = |body: &str| format!("process P [A] : noexit :=\n  {body}\nendproc\n");
    check("p.lib", &process("A;stop[]i;stop"), &process("A; stop [] i; stop"));
    check("p.lib", &process("A;stop\n[]i;stop"), &process("A; stop\n  []\n  i; stop"));
    let short = "process P : noexit := stop endproc\n";
    check("p.lib", &format!("\n{short}"), short);
    check("p.lib", &process("A !f (1\n,\n2); stop"), &process("A !f (1, 2); stop"));
}

#[test]
fn tokens_that_would_join_keep_a_space() {
    let function = |value| {
        format!(
            "module m is\n\nfunction f: Int is\n   return {value}\nend function\n\nend module\n"
        )
    };
    check("m.lnt", &function("- -1 + ( * (2, 3))"), &function("- -1 + ( * (2, 3))"));
}

#[test]
fn a_byte_order_mark_and_line_ends_are_kept() {
    for end in ["\r\n", "\r"] {
        let (input, expected) =
            ("\u{feff}(* a\nb *)\n\n\n<true>true", "\u{feff}(* a\nb *)\n\n< true > true\n");
        assert_eq!(
            format("p.mcl".as_ref(), &input.replace('\n', end)),
            expected.replace('\n', end)
        );
    }
}

#[test]
fn the_result_grows_linearly_with_depth_and_length() {
    let lnt = |body| format!("module m is process P [A: any] is {body} end process end module");
    let lotos = |body| format!("specification S [A] : noexit behaviour {body} endspec");
    let texts = |n: usize| {
        let nest = |open: &str, inner, close: &str| open.repeat(n) + inner + &close.repeat(n);
        [
            ("m.lnt", lnt(nest("loop A; ", "A", " end loop"))),
            ("m.lnt", lnt(format!("A ({})", nest("cons (1, ", "nil", ")")))),
            ("m.lnt", lnt(format!("A ({})", nest("1 + ", "1", "")))),
            ("s.lotos", lotos(nest("A; (stop [] ", "stop", ")"))),
            ("s.lotos", lotos(format!("A !{}; stop", nest("Succ (", "0", ")")))),
            ("p.mcl", nest("< true > (false or ", "true", ")")),
        ]
    };
    for ((name, small), (_, large)) in texts(200).into_iter().zip(texts(2000)) {
        let [small, large] = [check_laws(name.as_ref(), &small), format(name.as_ref(), &large)];
        assert!(large.len() < 14 * small.len(), "{small}");
    }
}
