//! Ranks things against a few typed words, forgiving typos, accents and word forms.

use foldhash::{HashMap, HashSet};
use rust_stemmers::{Algorithm, Stemmer};

use crate::text::{Query, fold_accents, split_chars};

pub const MAX_QUERY_WORDS: usize = 24;
const MAX_WORD_CHARS: usize = 40;
const SAME_STEM: f32 = 0.95;

/// These stand between the parts of a word such as `stand-up` or `Sam’s`.
const JOINERS: [char; 5] = ['-', '\'', '’', '–', '‑'];

const FILLER: &[&str] = &[
    "a", "about", "all", "an", "and", "any", "are", "at", "be", "by", "can", "could", "did", "do",
    "does", "for", "from", "have", "how", "i", "in", "into", "is", "it", "its", "me", "my", "of",
    "or", "please", "s", "some", "that", "the", "this", "to", "want", "was", "what", "which",
    "with", "you",
];

/// Scores things one at a time, then orders them. There is no index to keep fresh: each distinct
/// word is compared with the query once.
pub struct Ranker<'a> {
    terms: Vec<Word>,
    stemmer: Stemmer,
    /// For each word met, the query terms that it resembles and how closely.
    similarity: HashMap<&'a str, Vec<(usize, f32)>>,
    candidates: Vec<Candidate>,
    added: usize,
}

struct Word {
    text: String,
    stem: String,
}

struct Candidate {
    index: usize,
    /// The best weighted likeness for each query term.
    matches: Vec<f32>,
    /// How many query terms the thing has with the same stem, and not merely as a near match.
    close: usize,
    boost: f32,
}

impl<'a> Ranker<'a> {
    pub fn new(query: &str) -> Self {
        let stemmer = Stemmer::create(Algorithm::English);
        let mut terms: Vec<Word> = words(query)
            .take(MAX_QUERY_WORDS)
            .map(|word| Word::new(word, &stemmer))
            .collect();
        let is_filler = |term: &Word| is_filler(&term.text);
        if !terms.iter().all(is_filler) {
            terms.retain(|term| !is_filler(term));
        }
        Self {
            terms,
            stemmer,
            similarity: HashMap::default(),
            candidates: Vec::new(),
            added: 0,
        }
    }

    /// Adds the next thing, as texts with their weights. `boost` multiplies its score.
    pub fn add(&mut self, fields: impl IntoIterator<Item = (f32, &'a str)>, boost: f32) {
        let mut matches: Vec<f32> = Vec::new();
        let mut close_terms = 0_u32;
        for (weight, text) in fields {
            // Of two texts that match alike, the shorter is more about the query.
            let weight = weight * (1.0 + 1.0 / (10.0 + text.len() as f32));
            for word in words(text).chain(compounds(text)) {
                let resembled = self.similarity.entry(word).or_insert_with(|| {
                    let word = Word::new(word, &self.stemmer);
                    let scores = self
                        .terms
                        .iter()
                        .map(|term| term.similarity(&word))
                        .enumerate();
                    scores.filter(|(_, similarity)| *similarity > 0.0).collect()
                });
                for &(term, similarity) in resembled.iter() {
                    matches.resize(self.terms.len(), 0.0);
                    matches[term] = matches[term].max(weight * similarity);
                    close_terms |= u32::from(similarity >= SAME_STEM) << term;
                }
            }
        }
        if !matches.is_empty() {
            self.candidates.push(Candidate {
                index: self.added,
                matches,
                close: close_terms.count_ones() as usize,
                boost,
            });
        }
        self.added += 1;
    }

    /// The positions of the things that have a form of at least half of the query's words.
    pub fn close_matches(&self) -> Vec<usize> {
        let is_close = |candidate: &&Candidate| candidate.close * 2 >= self.terms.len();
        let close = self.candidates.iter().filter(is_close);
        close.map(|candidate| candidate.index).collect()
    }

    /// The positions of the things that match, best first. Ties keep their order.
    pub fn finish(self) -> Vec<usize> {
        let rarity: Vec<f32> = (0..self.terms.len())
            .map(|term| {
                let holders = self
                    .candidates
                    .iter()
                    .filter(|c| c.matches[term] > 0.0)
                    .count();
                (2.0 + self.added as f32 / (1 + holders) as f32).ln()
            })
            .collect();
        let score = |candidate: &Candidate| {
            let sum: f32 = candidate
                .matches
                .iter()
                .zip(&rarity)
                .map(|(m, r)| m * r)
                .sum();
            let matched = candidate
                .matches
                .iter()
                .filter(|weight| **weight > 0.0)
                .count();
            sum * matched as f32 * candidate.boost
        };
        best_first(
            self.candidates
                .iter()
                .map(|c| (score(c), c.index))
                .collect(),
        )
    }
}

/// Returns the positions in order of score, highest first. Ties keep their order.
pub fn best_first(mut scored: Vec<(f32, usize)>) -> Vec<usize> {
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    scored.into_iter().map(|(_, index)| index).collect()
}

/// Whether `text` has a form of at least half of the words of `name`.
pub fn is_mostly_in(name: &str, text: &str) -> bool {
    let mut ranker = Ranker::new(name);
    ranker.add([(1.0, text)], 1.0);
    !ranker.close_matches().is_empty()
}

/// Returns the words of `query`, other than filler, that no text has in any form.
pub fn missing_words<'a>(texts: &[&str], query: &'a str) -> Vec<&'a str> {
    let is_lacked = |word: &&str| {
        !is_filler(&fold_accents(word)) && !texts.iter().any(|text| is_mostly_in(word, text))
    };
    words(query)
        .take(MAX_QUERY_WORDS)
        .filter(is_lacked)
        .collect()
}

impl Word {
    fn new(word: &str, stemmer: &Stemmer) -> Self {
        let mut text = fold_accents(split_chars(word, MAX_WORD_CHARS).0);
        text.retain(|c| !JOINERS.contains(&c));
        Self {
            stem: stemmer.stem(&text).into_owned(),
            text,
        }
    }

    /// How well `word` answers this query term, from 0 to 1.
    fn similarity(&self, word: &Word) -> f32 {
        let length = self.text.chars().count();
        if self.text == word.text {
            1.0
        } else if self.stem == word.stem {
            SAME_STEM
        } else if length >= 2 && word.text.starts_with(&self.text) {
            0.65
        } else if is_typo(&self.text, &word.text)
            || (self.stem.len() > 4 && is_typo(&self.stem, &word.stem))
        {
            0.55
        } else if (length >= 4 || !self.text.is_ascii()) && word.text.contains(&self.stem) {
            // This finds words in compounds, camel case, and scripts that put no spaces between
            // words.
            0.5
        } else {
            0.0
        }
    }
}

pub fn is_filler(word: &str) -> bool {
    FILLER.contains(&word)
}

/// Whether `typed` could be a misspelling of `word`. The longer it is, the more slips are forgiven.
pub fn is_typo(typed: &str, word: &str) -> bool {
    let slips = match typed.chars().count() {
        0..=3 => return false,
        4..=7 => 1,
        _ => 2,
    };
    // A slip changes the set of letters by at most two, which is far quicker to test than the
    // distance.
    let letters = |text: &str| {
        text.chars()
            .fold(0_u32, |set, c| set | 1 << (c as u32 % 32))
    };
    typed.len().abs_diff(word.len()) <= slips
        && (letters(typed) ^ letters(word)).count_ones() as usize <= 2 * slips
        && strsim::osa_distance(typed, word) <= slips
}

/// Splits text into words. Emoji and combining marks count as letters.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    let separates = |c: char| {
        if c.is_ascii() {
            !c.is_ascii_alphanumeric()
        } else {
            c.is_whitespace() || "’‘“”–—…、。".contains(c)
        }
    };
    text.split(separates).filter(|word| !word.is_empty())
}

/// Returns the words that [`words`] splits at a hyphen or an apostrophe, since people also type
/// them as one word. Digits are never joined, as `1-2` is not `12`.
fn compounds(text: &str) -> impl Iterator<Item = &str> {
    let text = if text.contains(JOINERS) { text } else { "" };
    let pieces = text.split(|c: char| !c.is_alphabetic() && !JOINERS.contains(&c));
    pieces.filter(|piece| piece.trim_matches(JOINERS).contains(JOINERS))
}

/// Ranks for each query of a list, and merges the positions: every best match comes first, then
/// every second best.
pub fn any_of(query: &Query, rank: impl Fn(&str) -> Vec<usize>) -> Vec<usize> {
    let alternatives = query.written_alternatives();
    if let [only] = &alternatives[..] {
        return rank(only);
    }
    let rankings = alternatives.iter().map(|text| rank(text));
    let mut merged = Vec::from_iter(rankings.flat_map(|ranking| ranking.into_iter().enumerate()));
    merged.sort_by_key(|(place, _)| *place);
    let mut seen = HashSet::default();
    let positions = merged.into_iter().map(|(_, position)| position);
    positions
        .filter(|position| seen.insert(*position))
        .collect()
}

/// Returns the positions of the few names most like `wanted`, a name that matched nothing.
pub fn nearest<'a>(wanted: &str, names: impl IntoIterator<Item = &'a str>) -> Vec<usize> {
    // `GetWeather` shares no word with `Get Weather`.
    let run_together =
        |name: &str| fold_accents(&words(split_chars(name, 200).0).collect::<String>());
    let (mut ranker, whole, mut alike) = (Ranker::new(wanted), run_together(wanted), Vec::new());
    for (index, name) in names.into_iter().enumerate() {
        ranker.add([(1.0, name)], 1.0);
        alike.extend(is_typo(&whole, &run_together(name)).then_some(index));
    }
    let ranked = ranker
        .finish()
        .into_iter()
        .filter(|index| !alike.contains(index));
    alike.iter().copied().chain(ranked).take(5).collect()
}
