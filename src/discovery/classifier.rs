//! Guesses the action from how a request is worded. People rarely say "calendar" or "search", so
//! this counts the words and word pairs of example requests: a naive Bayes classifier.

use std::sync::Arc;

use foldhash::HashMap;
use rust_stemmers::{Algorithm, Stemmer};

use crate::action::Action;
use crate::text::rank;
use crate::text::rank::MAX_QUERY_WORDS;
use crate::text::{fold_accents, split_chars};

/// Each action's counts are smoothed with this many words from other examples. `FAMILY_SHARE` of
/// those come from its app's other actions, and the rest from all actions.
const SMOOTHING: f32 = 200.0;
const FAMILY_SHARE: f32 = 0.35;
/// Commoner actions have more examples, though not in full proportion.
const PRIOR_WEIGHT: f32 = 2.0;
/// A pair repeats the evidence of its words, so it counts for less.
const PAIR_WEIGHT: f32 = 0.6;
/// A word can start a clause only if at least this many examples start with it.
const USUAL_START: usize = 5;

/// A stem is an index into [`Classifier::uses`]. Index 0 stands for the start of a request.
type Stem = usize;
const START: Stem = 0;

pub struct Classifier {
    stemmer: Stemmer,
    stems: HashMap<String, Stem>,
    /// Each stem has an entry for each use in an example, which holds the action and the stem
    /// before it.
    uses: Vec<Vec<(u32, u32)>>,
    /// Each action has a count of its examples, and a count of the stems and pairs in them.
    sizes: Vec<(f32, f32)>,
    /// Each action has the index of the first action whose id has the same part before the dot.
    families: Vec<usize>,
}

pub struct Classification {
    /// These are indexes of actions, likeliest first. There are none if every known word is a
    /// filler.
    pub likeliest: Vec<usize>,
    /// These words of the request are in no example.
    pub unknown: Vec<String>,
}

impl Classifier {
    /// `phrases` has lines of an action's id, a tab and a request. Each action's own description
    /// and keywords count as examples too.
    pub fn new(actions: &[Arc<Action>], phrases: &str) -> Self {
        let mut firsts: HashMap<_, usize> = HashMap::default();
        let mut positions: HashMap<&str, usize> = HashMap::default();
        let mut classifier = Self {
            stemmer: Stemmer::create(Algorithm::English),
            stems: HashMap::default(),
            uses: vec![Vec::new()],
            sizes: vec![(0.0, 0.0); actions.len()],
            families: Vec::new(),
        };
        let mut stem_cache = HashMap::default();
        for (position, action) in actions.iter().enumerate() {
            let family = firsts.entry(action.id.split('.').next());
            classifier.families.push(*family.or_insert(position));
            positions.insert(&action.id, position);
            for text in [&*action.id, &*action.description, &*action.keywords] {
                classifier.learn(position, text, &mut stem_cache);
            }
        }
        for (id, text) in phrases.lines().filter_map(|line| line.split_once('\t')) {
            if let Some(&position) = positions.get(id) {
                classifier.learn(position, text, &mut stem_cache);
            }
        }
        classifier
    }

    /// `stem_cache` maps each word as written to its stems, so that it is folded and stemmed only
    /// once.
    fn learn<'a>(
        &mut self,
        action: usize,
        text: &'a str,
        stem_cache: &mut HashMap<&'a str, Vec<Stem>>,
    ) {
        self.sizes[action].0 += 1.0;
        let mut before = START;
        for written in text.split_ascii_whitespace() {
            let stems = stem_cache.entry(written).or_insert_with(|| {
                let words = words(written);
                words.iter().map(|word| self.add_stem(word)).collect()
            });
            for &stem in stems.iter() {
                self.sizes[action].1 += 2.0;
                self.uses[stem].push((action as u32, before as u32));
                before = stem;
            }
        }
    }

    fn add_stem(&mut self, word: &str) -> Stem {
        let stem = self.stemmer.stem(word).into_owned();
        *self.stems.entry(stem).or_insert_with(|| {
            self.uses.push(Vec::new());
            self.uses.len() - 1
        })
    }

    pub fn classify(&self, request: &str) -> Classification {
        let prior = |(examples, _): &(f32, f32)| PRIOR_WEIGHT * examples.ln();
        let mut scores: Vec<f32> = self.sizes.iter().map(prior).collect();
        let (mut unknown, mut has_known_word, mut before) = (Vec::new(), false, Some(START));
        for word in words(split_chars(request, 500).0)
            .into_iter()
            .take(MAX_QUERY_WORDS)
        {
            let text = self.stemmer.stem(&word);
            let exact = self.stems.get(&*text).copied();
            let stem = exact.or_else(|| self.correct_typo(&text));
            has_known_word |= stem.is_some() && !rank::is_filler(&word);
            if let Some(stem) = stem {
                self.weigh(&self.uses[stem], 1.0, &mut scores);
                let mut pairs = self.uses[stem].clone();
                pairs.retain(|(_, its)| Some(*its as Stem) == before);
                self.weigh(&pairs, PAIR_WEIGHT, &mut scores);
            }
            unknown.extend(exact.is_none().then_some(word));
            before = stem;
        }
        let scored = scores.into_iter().zip(0..).filter(|_| has_known_word);
        Classification {
            likeliest: rank::best_first(scored.collect()),
            unknown,
        }
    }

    /// Splits a request for several things into its clauses, and returns none for a single thing. A
    /// clause must start as examples do, so "and Lee Jones" is not one.
    pub fn clauses<'a>(&self, request: &'a str) -> Vec<&'a str> {
        let is_clause = |part: &&str| match &words(part)[..] {
            [first, _, ..] => self.starts_examples(first),
            _ => false,
        };
        let parts = split_chars(request, 500).0.split([',', ';']);
        let parts = parts.flat_map(|part| part.split(" and "));
        let clauses: Vec<_> = parts.filter(is_clause).collect();
        if clauses.len() > 1 {
            clauses
        } else {
            Vec::new()
        }
    }

    fn starts_examples(&self, word: &str) -> bool {
        let stem = self.stems.get(&*self.stemmer.stem(word));
        let uses = stem.into_iter().flat_map(|stem| &self.uses[*stem]);
        let starts = uses.filter(|(_, before)| *before as Stem == START);
        !rank::is_filler(word) && starts.count() >= USUAL_START
    }

    /// Adds the evidence of one stem or pair to each action's score.
    fn weigh(&self, uses: &[(u32, u32)], weight: f32, scores: &mut [f32]) {
        if uses.is_empty() {
            return;
        }
        let mut counts = vec![0.0; scores.len()];
        for (action, _) in uses {
            counts[*action as usize] += 1.0;
        }
        let (mut by_family, mut total) = (vec![(0.0, 0.0); scores.len()], 0.0);
        for ((&family, count), (_, size)) in self.families.iter().zip(&counts).zip(&self.sizes) {
            by_family[family].0 += count;
            by_family[family].1 += size;
            total += size;
        }
        let in_all = uses.len() as f32 / total;
        for (action, score) in scores.iter_mut().enumerate() {
            let (in_family, family_size) = by_family[self.families[action]];
            let borrowed = FAMILY_SHARE * in_family / family_size + (1.0 - FAMILY_SHARE) * in_all;
            let count = counts[action] + SMOOTHING * borrowed;
            *score += weight * (count / (self.sizes[action].1 + SMOOTHING)).ln();
        }
    }

    /// Returns the commonest stem that `typed` could be a typo for.
    fn correct_typo(&self, typed: &str) -> Option<Stem> {
        let is_near = |(known, _): &(&String, _)| {
            known.chars().next() == typed.chars().next() && rank::is_typo(typed, known)
        };
        let near = self.stems.iter().filter(is_near);
        near.max_by_key(|(known, stem)| (self.uses[**stem].len(), *known))
            .map(|(_, stem)| *stem)
    }
}

/// Drops apostrophes before splitting, so that `what's` and `whats` are the same word.
fn words(text: &str) -> Vec<String> {
    rank::words(&fold_accents(&text.replace(['\'', '’'], "")))
        .map(str::to_owned)
        .collect()
}
