//! Mutated texts never panic, and give a program exactly when they give no error. That program runs.
//!
//! `KARRI_SEEDS=0..100000` tries more.

use karri_data::Domains;
use karri_process::Interpreter;
use karri_testkit::naive::explore;
use karri_testkit::seeds;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::support::{Project, text};

/// Blanks set the tokens apart, so that a mutation moves whole ones.
const MAIN: &str = "module main ( data ) is
    channel Pair is ( n : Nat , c : Colour ) , ( ) end channel
    process P [ G : Pair , H : any , E : exit ] ( in var n : Nat , out k : Idx ) is
      require n < 3 raise E ;
      var c : Colour , m : Msg , r : Row in
        r := Row ( red ) ;
        loop L in
          alt G ( n , ? c ) where c != blue ; r [ n ] := c
          [] H ( ? ack ( n ) ) where n < 2
          [] m := any Msg where m < ack ( 1 ) ; H ( m . { id -> 1 } )
          [] only if n > 0 then break L elsif r [ 0 ] == green then i end if
          end alt
        end loop ; eval swap ( !? n , ? k ) ;
        disrupt G ; m := data ( n , red ) by H ( { 2 , 1 } of Bag ) end disrupt
      end var
    end process
    process MAIN [ A : Pair , B : any ] is
      var x , y : Idx in
        hide C : any in
          par C in trap X : exit -> x := 1 in P [ A , C , X ] ( 0 , ? x ) end trap
          || B -> C ( ack ( size ( { 1 } ) ) ) ; y := Idx ( 2 ) ; B ( \"s\" , 'c' , 1.5 , -1 )
          end par
        end hide ;
        case x , y in 0 , any | any , 0 -> stop | any -> B ( Even ( 2 ) ) end case
      end var
    end process end module";

const DATA: &str = "module data with \"get\" is !nat_sup 3
    type Colour is red , green , blue with == , != end type
    type Msg is ack ( id : Nat ) , data ( id : Nat , c : Colour ) with < , set end type
    type Idx is range 0 .. 2 of Nat end type type Row is array [ 0 .. 2 ] of Colour end type
    type Bag is sorted set of Nat with member end type type Even is v : Nat where v mod 2 == 0 end type
    function size ( b : Bag ) : Nat is ensure result >= 0 ;
      case b in var t : Bag , h : Nat in nil -> return 0
      | cons ( h as 1 , t ) where member ( h , b ) -> return 1 + size ( t ) | any -> raise UNEXPECTED end case
    end function
    function half [ E : none ] ( n : Nat ) : Nat is assert n > 0 raise E ; return n div 2 end function
    function swap ( in out n : Nat , out k : Idx ) is
      var j : Nat in for j := 0 while j < n by j := j + 1 loop use j end loop end var ;
      trap exception Z is n := 0 in n := half [ Z ] ( n ) end trap ; k := Idx ( n )
    end function end module";

const ROOT: &str = "P [ U , V , W ] ( 1 , ? any )";
const TERM: &str = "size ( { 1 , 2 } ) + half ( 2 )";
const JUNK: [&str; 12] = [
    "(*",
    "--",
    "_",
    "\u{e9}",
    "\0",
    "\"",
    "'",
    "...",
    "[]",
    "!external",
    "1e999",
    "0xFFFFFFFFFFFFFFFFF",
];

fn mutate(text: &str, random: &mut ChaCha8Rng) -> String {
    let pool = Vec::from_iter(text.split_whitespace());
    let mut words = pool.clone();
    for _ in 0..random.random_range(1..3) {
        let (at, other) = (random.random_range(0..words.len()), random.random_range(0..pool.len()));
        match random.random_range(0..12) {
            0 => words.insert(at, JUNK.choose(random).unwrap()),
            1 => words[at] = "",
            2 => words[at] = pool[other],
            3 => words.truncate(at + 1),
            // A word that has the same neighbour mostly keeps the syntax, and reaches the checker.
            _ => {
                let is_alike = |window: &&[&str]| match other % 2 {
                    0 => at > 0 && window[0] == words[at - 1],
                    _ => words.get(at + 1) == Some(&window[2]),
                };
                let alike = Vec::from_iter(pool.windows(3).filter(is_alike));
                words[at] = alike.choose(random).map_or(words[at], |window| window[1]);
            }
        }
    }
    words.join(" ")
}

#[test]
fn mutated_texts_are_explained_or_run() {
    let whole = text(MAIN).file("data.lnt", DATA);
    whole.accepted();
    let (mut tried, mut run) = (0, 0);
    for seed in seeds(0..400) {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let project = match seed % 16 {
            0 => whole.root(&mutate(ROOT, &mut random)),
            1 => Project { term: Some(mutate(TERM, &mut random)), ..whole.clone() },
            2..8 => whole.clone().file("data.lnt", mutate(DATA, &mut random)),
            _ => whole.clone().file("main.lnt", mutate(MAIN, &mut random)),
        };
        let outcome = std::panic::catch_unwind(|| is_run(&project));
        run += usize::from(outcome.unwrap_or_else(|_| panic!("seed {seed}")));
        tried += 1;
    }
    assert!(10 * run > tried, "only {run} of {tried} get past the checker");
}

fn is_run(project: &Project) -> bool {
    let (sources, loaded) = project.load();
    let has_error = loaded.diagnostics.iter().any(|message| message.is_error());
    assert_eq!(loaded.specification.is_none(), has_error);
    let unsupported = loaded.specification.iter().flat_map(|it| &it.unsupported);
    for message in loaded.diagnostics.iter().chain(unsupported) {
        assert!(message.render(&sources, false).contains("-->"), "{}", message.message);
    }
    let runnable = loaded.specification.filter(|it| it.unsupported.is_empty() && it.term.is_none());
    let Some(specification) = runnable else { return false };
    explore(&Interpreter::new(specification.program, Domains::default()), 10);
    true
}
