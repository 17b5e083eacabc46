//! Signature refinement.

mod blocks;
mod group;
mod sign;
mod sources;

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;

use karri_lts::{Budget, Columns, Limit, array};

use crate::keys::mix;
use blocks::Blocks;
use group::Grouper;
use sign::Signer;
use sources::{Marks, Sources};

pub(crate) struct Refined {
    pub block: Vec<u32>,
    /// A bound on the numbers of blocks.
    pub blocks: usize,
    pub is_finished: bool,
}

pub(crate) fn refine(
    rows: &Columns,
    layers: Option<&[Range<u32>]>,
    budget: &Budget,
) -> Result<Refined, Limit> {
    let env =
        |name: &str, default: usize| std::env::var(name).map_or(default, |v| v.parse().unwrap());
    let (log, sweep_at, dense_share) = (env("LOG", 0) > 0, env("SWEEP", 2), env("DENSE", 4));
    let states = rows.states();
    let (mut signer, mut grouper) = (Signer::new(rows, layers)?, Grouper::new(states)?);
    let (mut blocks, mut marks) = (Blocks::new(states)?, Marks::new(states)?);
    let mut dirty = array::with_capacity::<u32>(states + 1)?;
    dirty.extend(0..states as u32);
    let mut sources = None;
    let (mut debt, mut active, mut round) = (0, states, 0);
    let start = std::time::Instant::now();
    while !dirty.is_empty() {
        let signed = dirty.len();
        if round == sweep_at {
            if sources.is_none() {
                sources = Some(Sources::new(rows, layers.is_some())?);
            }
            let sources = sources.as_ref().unwrap();
            if log {
                eprintln!("sources {:?}", start.elapsed());
            }
            let mut sizes = vec![0u32; blocks.count()];
            blocks.block.iter().for_each(|&b| sizes[b as usize] += 1);
            let mut least =
                (0..sizes.len()).filter(|&b| sizes[b] > 0).min_by_key(|&b| sizes[b]).unwrap()
                    as u32;
            if env("INIT", 0) > 0 {
                least = blocks.block[0];
            }
            let mut seen = Marks::new(states)?;
            (0..states as u32).for_each(|s| seen.add_if(s, blocks.block[s as usize] == least));
            let mut level = 0u64;
            while !seen.list.is_empty() {
                level += 1;
                seen.close(sources, |_, _| true);
                seen.list.iter().for_each(|&s| marks.add_if(s, true));
                seen.list.clear();
                marks.drain_into(&mut dirty);
                for &s in &dirty {
                    let b = &mut blocks.block[s as usize];
                    *b = (mix(level << 32 | *b as u64) >> 32) as u32;
                }
                signer.sign(&dirty, &blocks.block, budget)?;
                for &s in &dirty {
                    blocks.block[s as usize] =
                        (signer.hashes()[s as usize].load(Relaxed) >> 32) as u32;
                    sources.visible(s).iter().for_each(|&p| seen.add_if(p, true));
                }
            }
            if log {
                eprintln!("swept {level} levels {:?}", start.elapsed());
            }
            dirty.clear();
            dirty.extend(0..states as u32);
            signer.sign(&dirty, &blocks.block, budget)?;
            blocks.unite();
            debt = states;
        } else {
            signer.sign(&dirty, &blocks.block, budget)?;
        }
        let t1 = start.elapsed();
        grouper.group(&dirty, signer.hashes());
        let t2 = start.elapsed();
        debt += blocks.split(&mut dirty, &grouper.leaders);
        round += 1;
        if log && round < 80 {
            eprintln!(
                "{round}: signed {signed} moved {} blocks {} sign {t1:?} group {t2:?} split {:?}",
                dirty.len(),
                blocks.count(),
                start.elapsed()
            );
        }
        if dirty.is_empty() && debt < states {
            break;
        }
        if dirty.len() > active / dense_share || debt >= states {
            dirty.clear();
            (0..states as u32)
                .for_each(|state| array::push_if(&mut dirty, state, blocks.can_split(state)));
            (debt, active) = (0, dirty.len());
            continue;
        }
        if sources.is_none() {
            sources = Some(Sources::new(rows, layers.is_some())?);
        }
        let sources = sources.as_ref().unwrap();
        let block = &blocks.block;
        for &moved in &dirty {
            sources.visible(moved).iter().for_each(|&source| marks.add_if(source, true));
            for &source in sources.internal(moved) {
                marks.add_if(source, block[source as usize] != block[moved as usize]);
            }
        }
        marks.close(sources, |source, target| block[source as usize] == block[target as usize]);
        marks.drain_into(&mut dirty);
        dirty.retain(|&state| blocks.can_split(state));
    }
    if log {
        eprintln!("{round} rounds {:?}", start.elapsed());
    }
    Ok(Refined { blocks: blocks.count(), block: blocks.block, is_finished: true })
}
