//! Gives each class the members of its extensions and ancestors.

use std::collections::HashMap;

use anyhow::ensure;

use super::{Class, Dictionary, Field};

/// Work is counted in comparisons of members and in bytes copied. Real dictionaries need far less.
const MAX_WORK: usize = 50_000_000;

/// The work spent on loading a dictionary. Entities and inheritance multiply, so without a limit a
/// small file could take minutes and gigabytes.
#[derive(Default)]
pub(super) struct Work(usize);

impl Work {
    pub fn add(&mut self, amount: usize) -> anyhow::Result<()> {
        self.0 = self.0.saturating_add(amount);
        ensure!(self.0 <= MAX_WORK, "it defines or inherits too much");
        Ok(())
    }
}

impl Dictionary {
    pub(super) fn inherit(&mut self, work: &mut Work) -> anyhow::Result<()> {
        let declared: HashMap<String, Class> = self
            .classes
            .iter()
            .map(|class| (class.term.name.clone(), class.clone()))
            .collect();
        for class in &mut self.classes {
            // A class that extends its namesake in another suite names itself as its parent.
            class.ancestors.retain(|parent| *parent != class.term.name);
            let mut next = 0;
            while let Some(name) = class.ancestors.get(next).cloned() {
                next += 1;
                if let Some(parent) = declared.get(&name) {
                    class.absorb(parent.clone(), work)?;
                }
            }
        }
        Ok(())
    }
}

impl Class {
    fn members(&self) -> usize {
        self.properties.len() + self.elements.len() + self.responds_to.len() + self.ancestors.len()
    }

    /// Adds the members of `other` that this class does not have yet.
    pub(super) fn absorb(&mut self, other: Class, work: &mut Work) -> anyhow::Result<()> {
        let bytes = |field: &Field| size_of::<Field>() + field.term.description.len();
        work.add(other.properties.iter().map(bytes).sum())?;
        work.add((self.members() + other.members()).saturating_mul(other.members()))?;
        for property in other.properties {
            if !self
                .properties
                .iter()
                .any(|own| own.term.name == property.term.name)
            {
                self.properties.push(property);
            }
        }
        let lists = [
            (&mut self.elements, other.elements),
            (&mut self.responds_to, other.responds_to),
            (&mut self.ancestors, other.ancestors),
        ];
        for (own, theirs) in lists {
            for name in theirs {
                if !own.contains(&name) {
                    own.push(name);
                }
            }
        }
        Ok(())
    }
}
