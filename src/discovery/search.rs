//! Finding an action from a few words.

use std::collections::HashSet;
use std::sync::{Arc, OnceLock};

use serde_json::{Value, json};

use super::classifier::Classifier;
use crate::action::BoxFuture;
use crate::action::{Action, Catalog, Dispatcher};
use crate::macos::App;
use crate::policy::Effect;
use crate::text::fold_accents;
use crate::text::rank::{Ranker, missing_words, words};

/// A suggestion must match clearly better than an action written for the job, above all in that
/// action's own app.
const SUGGESTION_BOOST: f32 = 0.7;
const COVERED_APP_BOOST: f32 = 0.45;

/// The classifier picks this many results, ahead of those that merely share words with the request.
const GUESSES: usize = 3;

/// A suggestion is a ready-made call to a general action, such as one command in an app's
/// dictionary.
pub struct Suggestion {
    pub action: &'static str,
    pub app: App,
    pub term: String,
    pub description: String,
    pub effect: Effect,
    pub arguments: Value,
}

pub struct Found {
    pub action: Arc<Action>,
    suggestion: Option<Arc<Suggestion>>,
}

type SuggestionLoader = Box<dyn Fn() -> BoxFuture<Vec<Arc<Suggestion>>> + Send + Sync>;

pub struct Discovery {
    /// The classifier learns from these lines, each of which has an action's id, a tab and a
    /// request.
    phrases: &'static str,
    /// It is trained at the first search, so that start-up does not pay for it.
    classifier: OnceLock<Classifier>,
    /// This loads the ready-made calls, which are too many or too costly to be actions.
    suggestions: SuggestionLoader,
}

impl Discovery {
    pub fn new(
        phrases: &'static str,
        suggestions: impl Fn() -> BoxFuture<Vec<Arc<Suggestion>>> + Send + Sync + 'static,
    ) -> Self {
        Self {
            phrases,
            classifier: OnceLock::new(),
            suggestions: Box::new(suggestions),
        }
    }

    /// Returns the index of the action that an unknown name most likely means.
    pub fn guess(&self, actions: &[Arc<Action>], name: &str) -> Option<usize> {
        self.classifier(actions)
            .classify(name)
            .likeliest
            .first()
            .copied()
    }

    fn classifier(&self, actions: &[Arc<Action>]) -> &Classifier {
        self.classifier
            .get_or_init(|| Classifier::new(actions, self.phrases))
    }

    /// Returns the matches, best first, or every action for an empty query. What the user has
    /// denied is left out.
    pub async fn search(&self, dispatcher: &Dispatcher, query: &str) -> Vec<Found> {
        let catalog = dispatcher.catalog();
        let is_overview = query.trim().is_empty();
        let mut all = allowed(
            dispatcher,
            catalog.actions().iter().cloned().map(Found::from),
        );
        let fixed_count = all.len();
        for family in catalog
            .families()
            .iter()
            .filter(|family| family.is_listed || !is_overview)
        {
            // If a family cannot be loaded, a call to a member gives the error, and a search finds the rest.
            let members = catalog.members(family, None).await.unwrap_or_default();
            all.extend(allowed(
                dispatcher,
                members.iter().cloned().map(Found::from),
            ));
        }
        if is_overview {
            return all;
        }
        let usable = |suggestion: Arc<Suggestion>| {
            Some(Found {
                action: Arc::clone(catalog.get(suggestion.action).ok()?),
                suggestion: Some(suggestion),
            })
        };
        let suggested = (self.suggestions)().await.into_iter().filter_map(usable);
        all.extend(allowed(dispatcher, suggested));
        let order = rank(
            catalog,
            self.classifier(catalog.actions()),
            query,
            &all,
            fixed_count,
        );
        let mut unranked: Vec<_> = all.into_iter().map(Some).collect();
        order
            .into_iter()
            .filter_map(|index| unranked[index].take())
            .collect()
    }
}

/// Returns the fixed action with this id, unless the user has denied it.
pub(super) fn allowed_action(dispatcher: &Dispatcher, id: &str) -> Option<Found> {
    let action = dispatcher.catalog().get(id).ok()?;
    dispatcher.refuse_if_barred(action).ok()?;
    Some(Arc::clone(action).into())
}

fn allowed(dispatcher: &Dispatcher, all: impl Iterator<Item = Found>) -> Vec<Found> {
    let gate = dispatcher.gate();
    all.filter(|found| {
        gate.refuse_if_barred(Some(&found.action.id), found.app())
            .is_ok()
    })
    .collect()
}

/// Returns indexes into `all`, best first, and may repeat some. The first `fixed_count` of `all`
/// are the fixed actions, which are the only ones that the classifier knows.
fn rank(
    catalog: &Catalog,
    classifier: &Classifier,
    query: &str,
    all: &[Found],
    fixed_count: usize,
) -> Vec<usize> {
    let covered: HashSet<&str> = catalog
        .actions()
        .iter()
        .filter_map(|action| Some(&*action.app.as_ref()?.bundle_id))
        .collect();
    let is_covered = |app: &App| covered.contains(&*app.bundle_id);
    let mut ranker = Ranker::new(query);
    for (index, found) in all.iter().enumerate() {
        let boost = match found.app().filter(|_| index >= fixed_count) {
            Some(app) if is_covered(app) => COVERED_APP_BOOST,
            Some(_) => SUGGESTION_BOOST,
            None => 1.0,
        };
        ranker.add(found.texts(), boost);
    }
    let close = ranker.close_matches();
    let by_words = ranker.finish();
    let classification = classifier.classify(query);
    let index_of = |id: &str| {
        all.iter()
            .position(|found| found.is_action() && found.action.id.eq_ignore_ascii_case(id))
    };
    let index_of_action = |&position: &usize| index_of(&catalog.actions()[position].id);
    let mut by_classifier = classification.likeliest.iter().filter_map(index_of_action);
    let clauses = classifier.clauses(query);
    let by_clause = clauses.into_iter().take(GUESSES).filter_map(|clause| {
        let classification = classifier.classify(clause);
        classification.likeliest.iter().find_map(index_of_action)
    });
    let names_other_app = |&index: &usize| {
        let app = all[index].app();
        app.is_some_and(|app| {
            fold_accents(query).contains(&fold_accents(&app.name)) && !is_covered(app)
        })
    };
    // The classifier cannot pick an intent or a suggestion. One of those goes first if the request
    // names its app, or shares a word with it that no example has.
    let leads = |&index: &usize| {
        if all[index].app().is_none() {
            // An action with no app is the user's own, such as a saved workflow, and goes first
            // only as the best word match.
            return by_words.first() == Some(&index);
        }
        let has_unknown_word = |(_, text): &(f32, &str)| {
            words(&fold_accents(text))
                .any(|word| classification.unknown.iter().any(|unknown| unknown == word))
        };
        names_other_app(&index) || all[index].texts()[1..].iter().any(has_unknown_word)
    };
    let best = by_words.iter().copied().take(GUESSES * 2);
    let mut best = best.filter(|&index| index >= fixed_count);
    let lead = best.clone().find(leads);
    let of_named_app = best_pair(query, all, best.clone().filter(names_other_app));
    // Any other intent or workflow must match closely, and then it comes after the classifier's
    // best guess.
    let runner_up = best.find(|index| {
        let found = &all[*index];
        found.is_action() && close.contains(index) && !found.app().is_some_and(is_covered)
    });
    index_of(query.trim())
        .into_iter()
        .chain(lead)
        .chain(of_named_app)
        .chain(by_classifier.next())
        .chain(runner_up)
        .chain(by_clause)
        .chain(by_classifier.take(GUESSES - 1))
        .chain(by_words.iter().copied())
        .collect()
}

/// Returns the best candidate and one more. The second is, if possible, one that has a word of the
/// request which the first lacks.
fn best_pair(query: &str, all: &[Found], indexes: impl Iterator<Item = usize>) -> Vec<usize> {
    let mut indexes: Vec<_> = indexes.collect();
    if let [first, rest @ ..] = &mut indexes[..] {
        let missing = |index: usize| missing_words(&all[index].texts().map(|it| it.1), query);
        let wanted = missing(*first);
        rest.sort_by_cached_key(|&index| {
            let missing = missing(index);
            wanted.iter().all(|word| missing.contains(word))
        });
    }
    indexes.truncate(2);
    indexes
}

/// An intent's id holds a bundle id, whose `com.apple` says nothing of what it does.
fn searchable_part(id: &str) -> &str {
    match id.rsplit_once('.') {
        Some((start, end)) if start.contains('.') => end,
        _ => id,
    }
}

impl From<Arc<Action>> for Found {
    fn from(action: Arc<Action>) -> Self {
        Self {
            action,
            suggestion: None,
        }
    }
}

impl Found {
    fn app(&self) -> Option<&App> {
        let suggested = self.suggestion.as_ref().map(|suggestion| &suggestion.app);
        suggested.or(self.action.app.as_ref())
    }

    /// Returns the texts that a search looks in, with their weights. The name comes first.
    fn texts(&self) -> [(f32, &str); 3] {
        let action = &self.action;
        match &self.suggestion {
            None => [
                (3.0, searchable_part(&action.id)),
                (2.5, &action.keywords),
                (1.5, &action.description),
            ],
            Some(found) => [
                (3.0, &found.app.name),
                (3.0, &found.term),
                (1.5, &found.description),
            ],
        }
    }

    pub fn effect(&self) -> Effect {
        self.suggestion
            .as_ref()
            .map_or(self.action.effect, |suggestion| suggestion.effect)
    }

    /// Returns the first sentence of the description.
    pub fn headline(&self) -> String {
        self.description()
            .split(". ")
            .next()
            .unwrap_or_default()
            .trim_end_matches('.')
            .to_owned()
    }

    /// Returns false for a suggestion, which is only a ready-made call to an action.
    pub(super) fn is_action(&self) -> bool {
        self.suggestion.is_none()
    }

    pub(super) fn describe(&self, signature: String) -> Value {
        self.with([("signature", json!(signature))])
    }

    pub fn describe_with_schemas(&self) -> Value {
        let result = self.action.result_schema();
        let schemas = [
            ("input_schema", Some(self.action.schema())),
            ("output_schema", result),
        ];
        self.with(
            schemas
                .into_iter()
                .filter_map(|(key, schema)| Some((key, schema?.clone()))),
        )
    }

    fn with(&self, shapes: impl IntoIterator<Item = (&'static str, Value)>) -> Value {
        let lead = [
            ("id", json!(self.action.id)),
            ("effect", json!(self.effect())),
            ("description", json!(self.description())),
        ];
        let example = self
            .suggestion
            .iter()
            .map(|found| ("example", found.arguments.clone()));
        lead.into_iter().chain(shapes).chain(example).collect()
    }

    fn description(&self) -> String {
        match self.suggestion.as_deref() {
            Some(Suggestion {
                app,
                term,
                description,
                ..
            }) => format!("{}, `{term}`: {description}", app.name)
                .trim_end_matches([':', ' '])
                .to_owned(),
            None => self.action.description.clone(),
        }
    }
}
