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
use crate::text::rank::{Ranker, lacked_by, words};

/// A suggestion must match clearly better than an action written for the job, above all in that
/// action's own app.
const SUGGESTION_BOOST: f32 = 0.7;
const COVERED_APP_BOOST: f32 = 0.45;

/// How many places go to the classifier, before what merely shares words with the request.
const GUESSES: usize = 3;

/// A ready-made call to a general action, such as one command in an app's dictionary.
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

type Source = Box<dyn Fn() -> BoxFuture<Vec<Arc<Suggestion>>> + Send + Sync>;

/// Searches a catalog.
pub struct Discovery {
    /// Example requests to learn from: lines of an action's id, a tab and a request.
    phrases: &'static str,
    /// Trained at the first search, so that start-up does not pay for it.
    classifier: OnceLock<Classifier>,
    /// Gives ready-made calls, which are too many or too costly to be actions.
    suggestions: Source,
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

    /// The position of the action that a name which matches none most likely means.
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

    /// Best first. An empty query gives every action. What the user has denied is left out.
    pub async fn search(&self, dispatcher: &Dispatcher, query: &str) -> Vec<Found> {
        let catalog = dispatcher.catalog();
        let is_overview = query.trim().is_empty();
        let mut all = allowed(
            dispatcher,
            catalog.actions().iter().cloned().map(Found::from),
        );
        let taught = all.len();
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
            taught,
        );
        let mut unranked: Vec<_> = all.into_iter().map(Some).collect();
        order
            .into_iter()
            .filter_map(|index| unranked[index].take())
            .collect()
    }
}

/// One of the fixed actions, unless the user has denied it.
pub(super) fn allowed_action(dispatcher: &Dispatcher, id: &str) -> Option<Found> {
    let action = dispatcher.catalog().get(id).ok()?;
    dispatcher.screen(action).ok()?;
    Some(Arc::clone(action).into())
}

fn allowed(dispatcher: &Dispatcher, all: impl Iterator<Item = Found>) -> Vec<Found> {
    let gate = dispatcher.gate();
    all.filter(|found| gate.screen(Some(&found.action.id), found.app()).is_ok())
        .collect()
}

/// Positions in `all`, best first, some of them twice. The classifier knows the first `taught`.
fn rank(
    catalog: &Catalog,
    classifier: &Classifier,
    query: &str,
    all: &[Found],
    taught: usize,
) -> Vec<usize> {
    let covered: HashSet<&str> = catalog
        .actions()
        .iter()
        .filter_map(|action| Some(&*action.app.as_ref()?.bundle_id))
        .collect();
    let is_covered = |app: &App| covered.contains(&*app.bundle_id);
    let mut ranker = Ranker::new(query);
    for (place, found) in all.iter().enumerate() {
        let boost = match found.app().filter(|_| place >= taught) {
            Some(app) if is_covered(app) => COVERED_APP_BOOST,
            Some(_) => SUGGESTION_BOOST,
            None => 1.0,
        };
        ranker.add(found.texts(), boost);
    }
    let close = ranker.close_matches();
    let by_words = ranker.finish();
    let verdict = classifier.classify(query);
    let place_of = |id: &str| {
        all.iter()
            .position(|found| found.is_action() && found.action.id.eq_ignore_ascii_case(id))
    };
    let place_at = |&position: &usize| place_of(&catalog.actions()[position].id);
    let mut by_wording = verdict.likeliest.iter().filter_map(place_at);
    let clauses = classifier.clauses(query);
    let by_clause = clauses.into_iter().take(GUESSES).filter_map(|clause| {
        let verdict = classifier.classify(clause);
        verdict.likeliest.iter().find_map(place_at)
    });
    let names_other_app = |&place: &usize| {
        let app = all[place].app();
        app.is_some_and(|app| {
            fold_accents(query).contains(&fold_accents(&app.name)) && !is_covered(app)
        })
    };
    // The examples know only the fixed actions, so another leads where the request points past those.
    let leads = |&place: &usize| {
        if all[place].app().is_none() {
            // The user's own, such as a saved workflow.
            return by_words.first() == Some(&place);
        }
        let has_unknown_word = |(_, text): &(f32, &str)| {
            words(&fold_accents(text))
                .any(|word| verdict.unknown.iter().any(|unknown| unknown == word))
        };
        names_other_app(&place) || all[place].texts()[1..].iter().any(has_unknown_word)
    };
    let best = by_words.iter().copied().take(GUESSES * 2);
    let mut best = best.filter(|&place| place >= taught);
    let lead = best.clone().find(leads);
    let of_named_app = best_pair(query, all, best.clone().filter(names_other_app));
    // In common words, only a close match earns a place, and that is behind our own best guess.
    let runner_up = best.find(|place| {
        let found = &all[*place];
        found.is_action() && close.contains(place) && !found.app().is_some_and(is_covered)
    });
    place_of(query.trim())
        .into_iter()
        .chain(lead)
        .chain(of_named_app)
        .chain(by_wording.next())
        .chain(runner_up)
        .chain(by_clause)
        .chain(by_wording.take(GUESSES - 1))
        .chain(by_words.iter().copied())
        .collect()
}

/// The first two places, preferring for the second one that has a word of the request which the first lacks.
fn best_pair(query: &str, all: &[Found], places: impl Iterator<Item = usize>) -> Vec<usize> {
    let mut places: Vec<_> = places.collect();
    if let [first, rest @ ..] = &mut places[..] {
        let lacked = |place: usize| lacked_by(&all[place].texts().map(|it| it.1), query);
        let wanted = lacked(*first);
        rest.sort_by_cached_key(|&place| {
            let lacked = lacked(place);
            wanted.iter().all(|word| lacked.contains(word))
        });
    }
    places.truncate(2);
    places
}

/// An intent's id holds a bundle id, whose `com.apple` says nothing of what it does.
fn telling_part(id: &str) -> &str {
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

    /// The texts that a search looks in, with their weights. Its name comes first.
    fn texts(&self) -> [(f32, &str); 3] {
        let action = &self.action;
        match &self.suggestion {
            None => [
                (3.0, telling_part(&action.id)),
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

    /// The first sentence of the description.
    pub fn headline(&self) -> String {
        self.description()
            .split(". ")
            .next()
            .unwrap_or_default()
            .trim_end_matches('.')
            .to_owned()
    }

    /// Whether it is an action itself, and not a ready-made call to one.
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
