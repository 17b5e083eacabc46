//! Channels: their declarations, and which may stand for which.

use cranelift_entity::entity_impl;
use karri_source::{Diagnostic, Span};

use super::body::Event;
use super::callables::{Callable, CallableId, Meaning};
use super::{Checker, Outcome, refuse};
use crate::syntax::{Declaration, Mode, Name};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ChannelId(u32);
entity_impl!(ChannelId, "channel");

impl ChannelId {
    pub const ANY: ChannelId = ChannelId(0);
    pub const NONE: ChannelId = ChannelId(1);
    pub const EXIT: ChannelId = ChannelId(2);
}

pub struct Channel {
    pub name: Name,
    pub profiles: Vec<CallableId>,
}

impl Checker<'_> {
    pub(super) fn declare_channels(&mut self) {
        let built_in = |text: &str| Name { text: text.into(), span: Span::default() };
        self.declare_channel(&built_in("any"), &[]);
        self.declare_channel(&built_in("none"), &[Vec::new()]);
        self.declare_channel(&built_in("exit"), &[]);
        for module in &self.syntax.modules {
            self.module = module;
            module
                .channels
                .iter()
                .for_each(|channel| self.declare_channel(&channel.name, &channel.profiles));
        }
    }

    fn declare_channel(&mut self, name: &Name, profiles: &[Vec<Declaration>]) {
        let profiles = profiles.iter().map(|fields| {
            let parameters = fields.iter().map(|field| self.parameter(Mode::In, field)).collect();
            let (name, result) = (name.clone(), self.predefined.nothing);
            self.callables.push(Callable { name, parameters, result, meaning: Meaning::Profile })
        });
        let channel = Channel { name: name.clone(), profiles: profiles.collect() };
        let earlier = self.channels.insert(name.key(), self.profiles.push(channel));
        if let Some(earlier) = earlier.filter(|&earlier| earlier > ChannelId::EXIT) {
            self.report_twice("channel", name, self.profiles[earlier].name.span);
        }
    }

    /// `any` if there is none.
    pub(super) fn channel(&mut self, name: &Name) -> ChannelId {
        let found: Outcome<_> = self
            .channels
            .get(&name.key())
            .copied()
            .map_or_else(|| self.unknown("channel", name), Ok);
        let channel = self.accept(found).unwrap_or(ChannelId::ANY);
        self.index.refer(name.span, self.profiles[channel].name.span);
        channel
    }

    pub(super) fn compare_channels(
        &self,
        (formal, wanted): &(Name, ChannelId),
        actual: &Name,
        event: Event,
    ) -> Outcome<()> {
        let channels = [*wanted, event.channel];
        let is_bare = |&channel: &ChannelId| {
            self.profiles[channel]
                .profiles
                .iter()
                .all(|&id| self.callables[id].parameters.is_empty())
        };
        let [left, right] = channels.map(|channel| &self.profiles[channel]);
        let is_alike = |(&one, &other): (&CallableId, &CallableId)| {
            self.callables[one].has_profile_of(&self.callables[other])
        };
        let are_alike = left.profiles.len() == right.profiles.len()
            && left.profiles.iter().zip(&right.profiles).all(is_alike);
        if channels.contains(&ChannelId::ANY) || channels.iter().all(is_bare) || are_alike {
            return Ok(());
        }
        let message = format!(
            "gate `{}` has channel `{}`, but `{}` is needed",
            actual.text, right.name.text, left.name.text
        );
        refuse(
            Diagnostic::error(message)
                .at(actual.span, "")
                .at(formal.span, "it is given for this")
                .help("declare both with the same channel"),
        )
    }
}
