//! The one way in which items are changed: check that each is still as it was planned, write it,
//! read it back, and give its result and its inverse.
//!
//! The dispatcher holds the app's lock from planning to the end of the commit, except during the
//! plan's dialog.

use std::collections::HashSet;
use std::hash::Hash;

use super::batch::{Batch, check_batch_size, require_any};
use crate::action::{Context, Inverse, Output};
use crate::error::{Error, Result};
use crate::macos::Backoff;

/// How one app checks, writes and reads back one kind of change. It usually holds a session.
pub trait Editor: Send {
    /// What the planner decided for one item.
    type Change: Send + Sync;
    /// The item's entry in the result.
    type Done: Send;

    /// Whether one read of all the items costs far less than a read of each. If so, all are written
    /// before any is read back, and [`Self::read_all`] runs before the checks and again before the
    /// reading back.
    const READS_IN_BULK: bool = false;

    fn read_all(&mut self, _changes: &[&Self::Change]) -> impl Future<Output = Result<()>> + Send {
        async { Ok(()) }
    }

    /// Whether the rest of a batch is not worth trying after this error.
    fn is_halted_by(&self, error: &Error) -> bool {
        error.concerns_app()
    }

    /// Returns whether the item is still what the planner saw and the user agreed to, as a dialog
    /// can stand open for minutes. The editor may note in `change` what it read, such as old
    /// values.
    fn is_current(
        &mut self,
        change: &mut Self::Change,
    ) -> impl Future<Output = Result<bool>> + Send;

    /// Sends the change. The editor may note in `change` what the app answered, such as a new id.
    fn write(&mut self, change: &mut Self::Change) -> impl Future<Output = Result<()>> + Send;

    /// Reads the item again. Apps fail in silence, so only this decides whether the change was
    /// made.
    fn read_back(
        &mut self,
        change: &Self::Change,
    ) -> impl Future<Output = Result<ReadBack<Self::Done>>> + Send;
}

pub enum ReadBack<Done> {
    Applied(Done, Inverse),
    /// The change was made, and there are notes for the caller.
    Noted(Done, Inverse, Vec<String>),
    /// The app did not keep the change.
    Ignored(Error),
    /// The app may still be at work, so the item is read again. The error is reported if the change
    /// never shows.
    Pending(Error),
}

/// The planned changes of one call. An item that could not be planned holds its error, and does not
/// stop the others.
pub struct Edit<Change> {
    names: Vec<String>,
    changes: Vec<Result<Change>>,
}

type Outcome<Done> = Result<Output<Done>>;

impl<Change: Send + Sync> Edit<Change> {
    /// Fails if no item can be changed, so that the user is not asked about nothing. `names` are
    /// what the caller called the items.
    pub fn new(names: Vec<String>, changes: Vec<Result<Change>>) -> Result<Self> {
        check_batch_size(changes.len())?;
        require_any(&names, &changes)?;
        Ok(Self { names, changes })
    }

    /// Fails each repeated mention of an item, so that the item is changed once and each mention
    /// has a result.
    pub fn without_repeats<Id: Hash + Eq>(mut self, id: impl Fn(&Change) -> Id) -> Self {
        let mut seen = HashSet::new();
        for change in &mut self.changes {
            if change.as_ref().is_ok_and(|change| !seen.insert(id(change))) {
                *change = Err(Error::bad_input("It is given twice."));
            }
        }
        self
    }

    /// Returns the changes that were planned without an error.
    pub fn changes(&self) -> impl Iterator<Item = &Change> + Clone {
        self.changes.iter().flatten()
    }

    /// Makes the changes in order. `open` makes an editor for a context. If the editor reads in
    /// bulk, `open` is called again after a cancel, so that what was written is still read back.
    pub async fn apply<E, Opening>(
        self,
        context: &Context,
        open: impl Fn(Context) -> Opening + Send + Sync,
    ) -> Result<Output<Batch<E::Done>>>
    where
        E: Editor<Change = Change>,
        Opening: Future<Output = Result<E>> + Send,
    {
        let Self { names, changes } = self;
        let mut editor = open(context.clone()).await?;
        let mut progress = Progress::new(context, changes.len());
        let mut outcomes = Vec::new();
        if E::READS_IN_BULK {
            editor
                .read_all(&Vec::from_iter(changes.iter().flatten()))
                .await?;
            let mut written = Vec::new();
            for change in changes {
                let change = check_and_write(&mut editor, progress.admit(change)).await;
                written.push(progress.observe(&editor, change));
            }
            outcomes = confirm_in_bulk(editor, context, open, &written).await;
        } else {
            for change in changes {
                let outcome = match check_and_write(&mut editor, progress.admit(change)).await {
                    Ok(change) => confirm(&mut editor, &change, &[&change]).await,
                    Err(error) => Err(error),
                };
                outcomes.push(progress.observe(&editor, outcome));
            }
        }
        let (mut inverses, mut notes) = (Vec::new(), Vec::new());
        let mut unpack = |item: Output<E::Done>| {
            inverses.extend(item.inverses);
            notes.extend(item.notes);
            item.value
        };
        let outcomes = Vec::from_iter(outcomes.into_iter().map(|it| it.map(&mut unpack)));
        let mut output = Batch::output(&names, outcomes)?;
        output.inverses = inverses;
        Ok(output.with_notes(notes))
    }
}

/// Does what [`Edit::apply`] does, for an action that takes one item and returns no batch.
pub async fn apply_one<E: Editor>(mut editor: E, change: E::Change) -> Result<Output<E::Done>> {
    editor.read_all(&[&change]).await?;
    let change = check_and_write(&mut editor, Ok(change)).await?;
    editor
        .read_all(&[&change])
        .await
        .map_err(Error::unconfirmed)?;
    confirm(&mut editor, &change, &[&change]).await
}

/// The error for an item that is no longer what the planner saw.
pub fn changed_meanwhile() -> Error {
    Error::failed("It changed in the meantime, so nothing was done to it. Look it up again.")
}

async fn check_and_write<E: Editor>(
    editor: &mut E,
    change: Result<E::Change>,
) -> Result<E::Change> {
    let mut change = change?;
    if !editor.is_current(&mut change).await? {
        return Err(changed_meanwhile());
    }
    editor.write(&mut change).await?;
    Ok(change)
}

/// Reads `change` back until it is no longer pending or time runs out. Each retry reads `all` the
/// changes again, because a bulk read replaces what the previous read found.
async fn confirm<E: Editor>(
    editor: &mut E,
    change: &E::Change,
    all: &[&E::Change],
) -> Outcome<E::Done> {
    let mut backoff = Backoff::default();
    backoff.wait().await;
    loop {
        match editor.read_back(change).await.map_err(Error::unconfirmed)? {
            ReadBack::Applied(done, inverse) => return Ok(Output::new(done).with_inverse(inverse)),
            ReadBack::Noted(done, inverse, notes) => {
                return Ok(Output::new(done).with_inverse(inverse).with_notes(notes));
            }
            ReadBack::Ignored(error) => return Err(error),
            ReadBack::Pending(error) if !backoff.wait().await => return Err(error),
            ReadBack::Pending(_) => editor.read_all(all).await.map_err(Error::unconfirmed)?,
        }
    }
}

async fn confirm_all<E: Editor>(
    editor: &mut E,
    written: &[Result<E::Change>],
) -> Vec<Outcome<E::Done>> {
    let changes = Vec::from_iter(written.iter().flatten());
    if let Err(error) = editor.read_all(&changes).await {
        return unconfirmed(written, error);
    }
    let mut outcomes = Vec::new();
    for change in written {
        outcomes.push(match change {
            Ok(change) => confirm(editor, change, &changes).await,
            Err(error) => Err(error.clone()),
        });
    }
    outcomes
}

/// Reads back all that was written, with a new editor if the call is cancelled. A caller who
/// cancels during the writes or these reads still has to learn which items were changed.
async fn confirm_in_bulk<E: Editor, Opening: Future<Output = Result<E>> + Send>(
    mut editor: E,
    context: &Context,
    open: impl Fn(Context) -> Opening + Send + Sync,
    written: &[Result<E::Change>],
) -> Vec<Outcome<E::Done>> {
    let outcomes = if context.cancel.is_cancelled() {
        unconfirmed(written, Error::cancelled_before_start())
    } else {
        confirm_all(&mut editor, written).await
    };
    let is_open = |(change, outcome): (&Result<_>, &Result<_>)| change.is_ok() && outcome.is_err();
    if !context.cancel.is_cancelled() || !written.iter().zip(&outcomes).any(is_open) {
        return outcomes;
    }
    drop(editor);
    let (context, grace) = context.after_cancel();
    let confirming = async { Ok(confirm_all(&mut open(context).await?, written).await) };
    let again = match tokio::time::timeout(grace, confirming).await {
        Ok(again) => again.unwrap_or_else(|error| unconfirmed(written, error)),
        Err(_) => return outcomes,
    };
    let both = outcomes.into_iter().zip(again);
    both.map(|(first, second)| first.or(second)).collect()
}

fn unconfirmed<Change, Done>(written: &[Result<Change>], cause: Error) -> Vec<Outcome<Done>> {
    let cause = cause.unconfirmed();
    let error_for = |change: &Result<Change>| Err(change.as_ref().err().unwrap_or(&cause).clone());
    written.iter().map(error_for).collect()
}

/// Reports how far a batch has got, and stops it once it is cancelled or the app is in trouble.
struct Progress<'a> {
    context: &'a Context,
    total: usize,
    started: usize,
    has_halted: bool,
    is_tried: bool,
}

impl<'a> Progress<'a> {
    fn new(context: &'a Context, total: usize) -> Self {
        Self {
            context,
            total,
            started: 0,
            has_halted: false,
            is_tried: false,
        }
    }

    /// Passes the next change through, or fails it if the batch is cancelled or halted.
    fn admit<Change>(&mut self, change: Result<Change>) -> Result<Change> {
        self.started += 1;
        self.is_tried = change.is_ok();
        let change = change?;
        if self.context.cancel.is_cancelled() {
            return Err(Error::cancelled("Not tried, as the call was cancelled."));
        }
        if self.has_halted {
            return Err(Error::failed("Not tried, after the earlier error."));
        }
        if self.total > 1 {
            self.context
                .set_status(format!("Changing item {} of {}", self.started, self.total));
        }
        Ok(change)
    }

    /// Passes an outcome through, and halts the batch if its error calls for that. An error from
    /// planning concerns only its own item, so it halts nothing.
    fn observe<T>(&mut self, editor: &impl Editor, outcome: Result<T>) -> Result<T> {
        let halts = |error| editor.is_halted_by(error);
        self.has_halted |= self.is_tried && outcome.as_ref().is_err_and(halts);
        outcome
    }
}
