//! Random behaviours of control alone, in which most actions need several ε-steps at once: nested
//! choices of parallel operators, disablers and silent enablings.

use super::dice::Dice;

pub(super) fn write(seed: u64) -> String {
    let dice = &mut Dice::new(seed);
    let mut system = "P [a, b, c]".to_owned();
    for _ in 0..dice.between(1, 2) {
        system = format!("({system} {} {})", parallel(dice), behaviour(dice, 3));
    }
    let again = dice.pick(&["exit", "P [b, a, c]", "a; P [a, b, c]"]);
    format!(
        "(* exit *) {system} where process P [a, b, c] : exit :=
           exit [] ({} >> (*! atomic *) {again}) endproc",
        behaviour(dice, 2)
    )
}

fn parallel(dice: &mut Dice) -> &'static str {
    dice.pick(&["||", "||", "|[a]|", "|[a, b]|", "|||"])
}

/// It can exit, as far as its functionality tells.
fn behaviour(dice: &mut Dice, depth: usize) -> String {
    if depth == 0 || dice.percent(15) {
        let faulty = "(b; [before (0) = 0] -> exit)";
        let leaves =
            [(20, "exit"), (30, "(a; exit)"), (10, "(b; exit)"), (5, "(c; a; exit)"), (1, faulty)];
        return dice.weighted(&leaves).into();
    }
    let meeting = parallel(dice);
    let operator = dice.weighted(&[(5, "[]"), (5, meeting), (1, "[>"), (3, ">> (*! atomic *)")]);
    format!("({} {operator} {})", behaviour(dice, depth - 1), behaviour(dice, depth - 1))
}
